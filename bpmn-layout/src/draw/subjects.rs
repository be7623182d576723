//! Decides which diagrams there are, and which processes each of them shows.

use bpmn_ir::{Diagram, Element, FlowNode, Handle, Kind, Model, Pool, Shape, Transaction};
use rustc_hash::FxHashSet;

/// One diagram to draw.
pub(super) struct Plan {
    pub subject: Handle,
    /// The diagram to draw into, or `None` if one has to be added.
    pub diagram: Option<Handle>,
    pub pools: Vec<PoolPlan>,
}

impl Plan {
    /// Whether this is the plan for `diagram`, or for a new one that takes over a collapsed sub-process's contents from it.
    pub(super) fn redraws(&self, model: &Model, diagram: Handle) -> bool {
        let shapes = model.get(self.subject).into_iter().flat_map(Element::shapes);
        let is_shown = || shapes.filter_map(Shape::diagram).any(|outer| outer.handle() == diagram);
        self.diagram.map_or_else(is_shown, |own| own == diagram)
    }

    /// Whether the old diagram has pools or lanes, and all of them are vertical.
    pub(super) fn was_vertical(&self, model: &Model) -> bool {
        let shapes =
            self.diagram.and_then(|it| model.get(it)?.cast::<Diagram<'_>>()).into_iter().flat_map(Diagram::shapes);
        let mut bands = shapes
            .filter(|it| it.subject().is_some_and(|it| matches!(it.kind(), Kind::Participant | Kind::Lane)))
            .peekable();
        bands.peek().is_some() && bands.all(|band| !band.is_horizontal())
    }
}

/// A horizontal strip of a diagram: a pool, the contents of a process or sub-process, or both.
#[derive(Clone, Copy)]
pub(super) struct PoolPlan {
    pub pool: Option<Handle>,
    pub scope: Option<Handle>,
}

pub(super) fn choose(tx: &mut Transaction<'_>) -> Vec<Plan> {
    let model = tx.model();
    let mut plans = Vec::new();
    let mut notes: Vec<_> = (model.root().children_of(Kind::Choreography))
        .map(|it| format!("{it} is not laid out, and keeps any drawing that it has"))
        .collect();
    let choreographies: FxHashSet<_> = model.diagrams().filter(|&d| is_choreography(d)).map(|d| d.handle()).collect();
    let mut taken = choreographies.clone();
    for (subject, pools) in subjects(model) {
        let mut diagrams: Vec<_> = subject.diagrams().filter(|it| !choreographies.contains(&it.handle())).collect();
        if diagrams.is_empty() && subject.diagrams().next().is_some() {
            continue;
        }
        if diagrams.is_empty() && !subject.kind().is_sub_process() {
            // Some tools draw a collaboration on the plane of one of its processes, or on a plane that names nothing.
            let shows = |other: Element<'_>| pools.iter().any(|planned| planned.scope == Some(other.handle()));
            let fits = |diagram: &Diagram<'_>| diagram.subject().is_none_or(|it| shows(it) || !is_subject(it));
            diagrams.extend(model.diagrams().filter(fits).find(|diagram| !taken.contains(&diagram.handle())));
        }
        let plan = |diagram| Plan { subject: subject.handle(), diagram, pools: pools.clone() };
        plans.extend(diagrams.is_empty().then(|| plan(None)));
        plans.extend(diagrams.iter().map(|d| d.handle()).filter(|&d| taken.insert(d)).map(|d| plan(Some(d))));
    }
    for diagram in model.diagrams().filter(|diagram| !taken.contains(&diagram.handle())) {
        match diagram.subject().filter(|subject| subject.kind().is_scope()) {
            Some(scope) => {
                plans.push(Plan {
                    subject: scope.handle(),
                    diagram: Some(diagram.handle()),
                    pools: without_pool(scope),
                });
            }
            None if diagram.shapes().next().is_none() => {}
            None => notes.push(format!("{diagram} is left as it is, since it shows no process")),
        }
    }
    notes.into_iter().for_each(|note| tx.note(note));
    plans
}

/// Whether a sub-process shows its contents in place.
pub(super) fn is_expanded(element: Element<'_>, diagram: Option<Handle>) -> bool {
    if !element.kind().is_sub_process() {
        return false;
    }
    let has_plane = element.diagrams().next().is_some();
    let outer = || element.shapes().filter(|shape| shape.diagram().and_then(Diagram::subject) != Some(element));
    let here = outer().find(|shape| shape.diagram().map(|diagram| diagram.handle()) == diagram);
    let Some(shape) = here.or_else(|| outer().next()) else { return !has_plane && has_contents(element) };
    shape.is_expanded() || shape.is_expanded_unmarked()
}

/// Whether a diagram shows a choreography, which is never laid out.
fn is_choreography(diagram: Diagram<'_>) -> bool {
    let is_part = |element: Element<'_>| {
        use Kind::*;
        matches!(element.kind(), Choreography | SubChoreography | ChoreographyTask | CallChoreography)
    };
    diagram.subject().is_some_and(is_part) || diagram.shapes().filter_map(Shape::subject).any(is_part)
}

fn is_subject(element: Element<'_>) -> bool {
    element.kind().is_scope() || element.kind() == Kind::Collaboration
}

fn has_contents(scope: Element<'_>) -> bool {
    let shows = |kind: Kind| kind.is_flow_node() || kind.is_data_reference() || kind.is_artifact();
    let has_lanes = |part: Element<'_>| part.kind() == Kind::LaneSet && part.child(Kind::Lane).is_some();
    scope.children().any(|part| shows(part.kind()) || has_lanes(part))
}

fn without_pool(scope: Element<'_>) -> Vec<PoolPlan> {
    vec![PoolPlan { pool: None, scope: Some(scope.handle()) }]
}

/// Returns each element that needs a diagram, with its pools. A process without a pool joins the collaboration that
/// shows it or exchanges messages with it.
fn subjects(model: &Model) -> Vec<(Element<'_>, Vec<PoolPlan>)> {
    let mut subjects = Vec::new();
    let mut shown = FxHashSet::default();
    for collaboration in model.root().children_of(Kind::Collaboration) {
        let mut here = FxHashSet::default();
        let plan = |pool: Pool<'_>| PoolPlan {
            pool: Some(pool.handle()),
            scope: pool.process().map(|process| process.handle()).filter(|&process| here.insert(process)),
        };
        let mut pools: Vec<_> = collaboration.children_as().map(plan).collect();
        let ends = collaboration.children_of(Kind::MessageFlow).filter_map(Element::ends).flat_map(|(a, b)| [a, b]);
        let drawn = collaboration.diagrams().flat_map(Diagram::shapes).filter_map(Shape::subject);
        for process in ends.chain(drawn).filter_map(|node| node.cast().and_then(FlowNode::process)) {
            if here.insert(process.handle()) && process.pool().is_none() {
                pools.extend(without_pool(process.element()));
            }
        }
        shown.extend(pools.iter().filter_map(|planned| planned.scope));
        if !pools.is_empty() || has_contents(collaboration) {
            subjects.push((collaboration, pools));
        }
    }
    for process in model.processes().map(|process| process.element()) {
        let is_only = subjects.is_empty() && model.diagrams().next().is_none();
        if !shown.contains(&process.handle()) && (is_only || has_contents(process)) {
            subjects.push((process, without_pool(process)));
        }
    }
    let parts = model.processes().flat_map(|process| process.descendants());
    for part in parts.filter(|part| part.kind().is_sub_process()) {
        let mut diagrams = part.shapes().map(|shape| shape.diagram().map(|diagram| diagram.handle()));
        if has_contents(part) && (!is_expanded(part, None) || diagrams.any(|diagram| !is_expanded(part, diagram))) {
            subjects.push((part, without_pool(part)));
        }
    }
    subjects
}
