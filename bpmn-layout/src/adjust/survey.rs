//! Works out from the changes, and the model before them, what the drawing has to follow.

use std::collections::{BTreeMap, BTreeSet};

use bpmn_ir::{Change, Changes, Element, Event, FlowNode, Handle, Kind, Model, Shape, Transaction};

use super::moves;
use crate::canvas::{Gap, Role};
use crate::geometry::Rect;

/// The work that an edit causes in the drawing.
#[derive(Default)]
pub(super) struct Work {
    /// The nodes that need a first or a new position, each with the reason.
    pub nodes: BTreeMap<Handle, Reason>,
    /// The nodes whose shape needs another size.
    pub resized: BTreeSet<Handle>,
    /// The events, gateways, data and flows whose label, which stands outside a shape, has another text.
    pub renamed: BTreeSet<Handle>,
    /// The links that need a route, and for each whether its source and its target have changed.
    pub links: BTreeMap<Handle, [bool; 2]>,
    /// The collaborations and lane sets whose pools or lanes have changed.
    pub stacks: BTreeMap<Handle, Stack>,
    /// For each diagram, where removed flow nodes and pools stood.
    pub gaps: BTreeMap<Handle, Vec<Gap>>,
    /// Whether gaps stay open, because the batch arranged shapes itself.
    pub keeps_gaps: bool,
    /// Whether the nodes are laid out on request, so that they may also stay where they are.
    pub is_selection: bool,
}

/// What happened to the pools of a collaboration, or to the lanes of a lane set.
#[derive(Default)]
pub(super) struct Stack {
    pub added: BTreeSet<Handle>,
    pub is_reordered: bool,
    pub has_lost: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    Added,
    /// The node is in another process or sub-process.
    Reparented,
    /// The node has other neighbours, or another host.
    Reordered,
    /// The node is in another lane, or the sub-process around it is gone. It stays where it is if it can.
    Reassigned,
    /// The node stays where it is, but needs more room.
    Grown,
}

/// What the changes point to, which has to be compared with the model before them.
#[derive(Default)]
struct Hints {
    /// The elements whose [`Position`] may have changed.
    changed: BTreeSet<Handle>,
    /// The nodes and links that have another place in the document.
    relocated: BTreeSet<Handle>,
    /// The scopes that lost a sequence flow.
    scopes: BTreeSet<Handle>,
    /// The removed flow nodes and pools.
    removed: Vec<Handle>,
    /// The elements whose shape was removed.
    undrawn: Vec<Handle>,
    /// The elements whose coordinates the batch set itself.
    drawn_by_batch: BTreeSet<Handle>,
    /// The elements whose label the batch placed itself.
    labelled_by_batch: BTreeSet<Handle>,
}

/// The position of an element in the model, as far as that decides where it is drawn.
#[derive(PartialEq)]
struct Position {
    role: Role,
    scope: Option<Handle>,
    /// The scope around its own, if its own is an expanded sub-process.
    outer_scope: Option<Handle>,
    lane: Option<Handle>,
    host: Option<Handle>,
    ends: Option<[Handle; 2]>,
}

/// Returns the work for the drawing, or `None` if there is none. That answer takes time in proportion to the changes.
pub(super) fn survey(tx: &mut Transaction<'_>, changes: &Changes) -> Option<Work> {
    let (mut work, mut hints) = (Work::default(), Hints::default());
    for change in changes {
        if let Some(element) = tx.model().get(change.handle()) {
            classify(change, element, &mut work, &mut hints);
        }
    }
    let Hints { mut changed, relocated, mut scopes, removed, undrawn, drawn_by_batch, labelled_by_batch } = hints;
    changed.extend(&relocated);
    if changed.is_empty()
        && removed.is_empty()
        && work.nodes.is_empty()
        && work.links.is_empty()
        && work.renamed.is_empty()
        && work.stacks.is_empty()
    {
        return None;
    }
    tx.model().diagrams().next()?;

    let before: Vec<_> = tx.before(|model| changed.iter().map(|&handle| position(model, handle)).collect());
    for (&handle, old) in changed.iter().zip(before) {
        if let (Some(old), Some(new)) = (old, position(tx.model(), handle)) {
            work.compare(tx.model(), handle, &old, &new);
        }
    }
    // A sub-process that moved may have had a plane of its own. The nodes inside it lost their shapes with that plane.
    for element in undrawn.into_iter().filter_map(|handle| tx.element(handle).ok()) {
        let is_carried = element.ancestors().any(|outer| work.nodes.get(&outer.handle()) == Some(&Reason::Reparented));
        if is_carried && is_node(element.kind()) {
            work.nodes.insert(element.handle(), Reason::Added);
        }
    }
    // Looking for moved nodes compares whole scopes, which the commonest edit can do without.
    let is_insertion = scopes.is_empty() && relocated.is_empty() && work.only_leads_to_added(tx.model(), &changed);
    let flows = work.links.keys().filter_map(|&link| tx.model().get(link)).filter(|l| l.kind() == Kind::SequenceFlow);
    scopes.extend(flows.filter_map(Element::parent).map(Element::handle));
    if !is_insertion {
        let moved = moves::reordered(tx, &scopes, &relocated);
        work.nodes.extend(moved.into_iter().map(|node| (node, Reason::Reordered)));
    }
    work.keeps_gaps = !drawn_by_batch.is_empty();
    // Restacking comes first, and would leave the old places out of date.
    if !work.keeps_gaps && work.stacks.values().all(|stack| stack.added.is_empty() && !stack.is_reordered) {
        work.gaps = tx.before(|model| gaps(model, &removed));
        work.gaps.retain(|&diagram, _| tx.model().get(diagram).is_some_and(|diagram| !diagram.is_removed()));
    }
    // What the batch drew itself stays as it drew it.
    work.nodes.retain(|node, _| !drawn_by_batch.contains(node));
    work.resized.retain(|node| !drawn_by_batch.contains(node));
    work.renamed.retain(|owner| !labelled_by_batch.contains(owner));
    work.links.retain(|link, _| !drawn_by_batch.contains(link));
    work.stacks.retain(|_, stack| !stack.added.iter().any(|band| drawn_by_batch.contains(band)));
    Some(work)
}

/// Records what one change means for the drawing, as far as the change alone can tell.
fn classify(change: &Change, element: Element<'_>, work: &mut Work, hints: &mut Hints) {
    let (handle, kind) = (element.handle(), element.kind());
    let parent = || element.parent().map(Element::handle);
    if matches!(change, Change::Removed(_)) && leaves_gap(kind) {
        hints.removed.push(handle);
    }
    match change {
        _ if is_band(kind) => work.note_band(change, element),
        Change::Removed(_) if kind == Kind::Shape => {
            hints.undrawn.extend(element.cast().and_then(Shape::subject).map(Element::handle));
        }
        Change::Added(_) if is_node(kind) => _ = work.nodes.insert(handle, Reason::Added),
        Change::Added(_) if is_link(kind) => _ = work.links.insert(handle, [true; 2]),
        Change::Removed(_) if kind == Kind::SequenceFlow => hints.scopes.extend(parent()),
        Change::Moved(_) if is_node(kind) || is_link(kind) => _ = hints.relocated.insert(handle),
        Change::Retyped(_) => _ = hints.changed.insert(handle),
        Change::Attribute { namespace: None, name, .. }
            if matches!(name.as_str(), "sourceRef" | "targetRef" | "attachedToRef") =>
        {
            hints.changed.insert(handle);
        }
        _ if change.attribute() == Some("name") && has_outer_label(kind) && !element.is_removed() => {
            work.renamed.insert(handle);
        }
        _ if kind == Kind::FlowNodeRef => {
            hints.changed.extend(element.references().filter_map(|it| it.target()).map(Element::handle));
        }
        _ if matches!(kind, Kind::SourceRef | Kind::TargetRef) => hints.changed.extend(parent()),
        _ if matches!(kind, Kind::Bounds | Kind::Waypoint) && !element.is_removed() => {
            let label = element.parent().filter(|parent| parent.kind() == Kind::Label);
            let drawn = label.unwrap_or(element).parent().into_iter().flat_map(Element::references);
            let subjects = drawn.filter(|reference| reference.attribute() == Some("bpmnElement"));
            let set = if label.is_some() { &mut hints.labelled_by_batch } else { &mut hints.drawn_by_batch };
            set.extend(subjects.filter_map(|reference| reference.target()).map(Element::handle));
        }
        _ => {}
    }
}

impl Work {
    fn note_band(&mut self, change: &Change, band: Element<'_>) {
        let Some(holder) = band.parent().filter(|holder| !holder.is_removed()).map(Element::handle) else { return };
        match change {
            Change::Added(_) => _ = self.stacks.entry(holder).or_default().added.insert(band.handle()),
            Change::Moved(_) => self.stacks.entry(holder).or_default().is_reordered = true,
            Change::Removed(_) if band.kind() == Kind::Lane => self.stacks.entry(holder).or_default().has_lost = true,
            _ => {}
        }
    }

    /// Whether at most one of the `changed` elements is an old link with other ends, and that now ends at an added node.
    fn only_leads_to_added(&self, model: &Model, changed: &BTreeSet<Handle>) -> bool {
        let mut redirected = changed.iter().filter_map(|link| Some((model.get(*link)?, *self.links.get(link)?)));
        let is_added = |node: Element<'_>| self.nodes.get(&node.handle()) == Some(&Reason::Added);
        let leads_to_added = |(link, is_new): (Element<'_>, [bool; 2])| {
            is_new == [false, true] && link.ends().is_some_and(|(_, target)| is_added(target))
        };
        redirected.next().is_none_or(leads_to_added) && redirected.next().is_none()
    }

    fn compare(&mut self, model: &Model, handle: Handle, old: &Position, new: &Position) {
        let Some(kind) = model.get(handle).map(Element::kind) else { return };
        if is_link(kind) && old.ends != new.ends {
            let differs = |side: usize| old.ends.map(|ends| ends[side]) != new.ends.map(|ends| ends[side]);
            self.links.insert(handle, [differs(0), differs(1)]);
        } else if is_node(kind) {
            let is_dissolved = old.scope.and_then(|scope| model.get(scope)).is_some_and(Element::is_removed);
            let reasons = [
                (is_dissolved && old.outer_scope == new.scope, Reason::Reassigned),
                (old.scope != new.scope, Reason::Reparented),
                (old.host != new.host, Reason::Reordered),
                (old.lane != new.lane, Reason::Reassigned),
            ];
            self.nodes.extend(reasons.into_iter().find(|(applies, _)| *applies).map(|(_, reason)| (handle, reason)));
            if old.role != new.role {
                self.resized.insert(handle);
            }
        }
    }
}

fn position(model: &Model, handle: Handle) -> Option<Position> {
    let element = model.get(handle).filter(|element| !element.is_removed())?;
    let is_expanded = |node: &Element<'_>| node.kind().is_sub_process() && node.shapes().any(Shape::is_expanded);
    Some(Position {
        role: if is_expanded(&element) { Role::Expanded } else { Role::of(element.kind()) },
        scope: element.scope().map(Element::handle),
        outer_scope: element.scope().filter(is_expanded).and_then(Element::scope).map(Element::handle),
        lane: element.cast().and_then(FlowNode::lane).map(|lane| lane.handle()),
        host: element.cast().and_then(Event::host).map(|host| host.handle()),
        ends: element.ends().map(|(source, target)| [source.handle(), target.handle()]),
    })
}

fn has_outer_label(kind: Kind) -> bool {
    kind.is_event()
        || kind.is_gateway()
        || kind.is_data_reference()
        || matches!(kind, Kind::SequenceFlow | Kind::MessageFlow)
}

fn leaves_gap(kind: Kind) -> bool {
    kind == Kind::Participant || kind.is_flow_node() && kind != Kind::BoundaryEvent
}

fn gaps(model: &Model, removed: &[Handle]) -> BTreeMap<Handle, Vec<Gap>> {
    let mut gaps: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for element in removed.iter().filter_map(|&handle| model.get(handle)) {
        for shape in element.shapes() {
            if let (Some(diagram), Some(rect)) = (shape.diagram(), shape.bounds().and_then(Rect::of)) {
                gaps.entry(diagram.handle()).or_default().push(Gap { role: Role::of(element.kind()), rect });
            }
        }
    }
    gaps
}

pub(super) fn is_node(kind: Kind) -> bool {
    kind.is_activity()
        || kind.is_event()
        || kind.is_gateway()
        || kind.is_data_reference()
        || kind == Kind::TextAnnotation
}

pub(super) fn is_band(kind: Kind) -> bool {
    matches!(kind, Kind::Participant | Kind::Lane)
}

pub(super) fn is_link(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, SequenceFlow | MessageFlow | Association | DataInputAssociation | DataOutputAssociation)
}

/// Returns every link that starts or ends at an element.
pub(super) fn links_of(element: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    let holders = element.referrers().map(|reference| reference.holder());
    let links = holders.filter_map(|holder| if is_link(holder.kind()) { Some(holder) } else { holder.parent() });
    links.chain(element.children()).filter(move |link| {
        is_link(link.kind()) && link.ends().is_some_and(|(source, target)| source == element || target == element)
    })
}
