use bpmn_ir::{Element, FlowNode, Handle, Kind, ModelError, Task, Transaction};

use super::delete_element::discard;
use crate::graph::{Piece, handles, is_compensation_boundary, is_empty_parallel_branch};

arguments! {
    /// Turns tasks that follow one another, or that run side by side in parallel, into one.
    ///
    /// The first keeps its id, type and vendor data. It takes over the others' documentation, messages, data, notes
    /// and boundary events.
    MergeTasks {
        /// The ids of the tasks to merge, at least two.
        element_ids: Vec<String> => "The tasks.",
        /// The label of the merged task.
        label: String => "The label of the result.",
    } optional {}
}

impl MergeTasks {
    pub(super) const EXAMPLE: &str = r#"{"element_ids": ["pack", "ship"], "label": "Pack and ship"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let found = self.element_ids.iter().map(|id| tx.model().find(id)?.expect().map(|task: Task<'_>| **task));
        let tasks: Vec<FlowNode<'_>> = found.collect::<Result<_, _>>()?;
        let follows_another = |task: &FlowNode<'_>| {
            task.incoming().iter().any(|flow| flow.source().is_some_and(|source| tasks.contains(&source)))
        };
        let kept = tasks.iter().find(|task| !follows_another(task)).or(tasks.first()).map(|task| task.handle());
        let mut others = handles(tasks.iter().copied().filter(|task| Some(task.handle()) != kept));
        others.sort_unstable();
        others.dedup();
        let kept = kept
            .filter(|_| !others.is_empty())
            .ok_or_else(|| ModelError::Arguments("`element_ids` needs at least two tasks".into()))?;
        while let Some(&stray) = others.first() {
            let survivor: FlowNode<'_> = tx.view(kept)?;
            let near = others.iter().position(|&other| {
                tx.view(other).is_ok_and(|other| follows(survivor, other) || runs_beside(survivor, other))
            });
            let Some(at) = near else {
                let reason = format!("is neither reached only from {survivor} nor parallel to it; move it there first");
                return Err(ModelError::unsuitable(tx.element(stray)?, reason));
            };
            absorb(tx, kept, others.remove(at))?;
        }
        tx.set_label(kept, &self.label)
    }
}

fn follows<'m>(first: FlowNode<'m>, second: FlowNode<'m>) -> bool {
    first.outgoing().len() == 1 && first.outgoing() == second.incoming()
}

/// Whether both tasks directly follow the same parallel split.
fn runs_beside<'m>(one: FlowNode<'m>, other: FlowNode<'m>) -> bool {
    let split = |task: FlowNode<'m>| match task.incoming()[..] {
        [only] => only.source().filter(|source| source.kind() == Kind::ParallelGateway),
        _ => None,
    };
    split(one).is_some() && split(one) == split(other)
}

/// Gives `kept` the links, boundary events and documentation of `other`, and removes `other`.
fn absorb(tx: &mut Transaction<'_>, kept: Handle, other: Handle) -> Result<(), ModelError> {
    let (survivor, task): (FlowNode<'_>, FlowNode<'_>) = (tx.view(kept)?, tx.view(other)?);
    let instead = |end: Element<'_>| if end.handle() == other { kept } else { end.handle() };
    let relinked =
        |link: Element<'_>| link.ends().map(|(source, target)| (link.handle(), instead(source), instead(target)));
    let links = task.message_flows().map(Element::from).chain(task.associations().map(Element::from));
    let links: Vec<_> = links.filter_map(relinked).collect();
    let shown = task.data_associations().filter(|link| link.data().is_some_and(|data| data.kind().is_data_reference()));
    let is_new = |link: &bpmn_ir::DataAssociation<'_>| {
        !survivor.data_associations().any(|own| (own.kind(), own.data()) == (link.kind(), link.data()))
    };
    let data: Vec<_> = shown.filter(is_new).filter_map(|link| relinked(link.element())).collect();
    let texts: Vec<_> = [survivor, task].iter().filter_map(|task| task.documentation()).collect();
    let (events, documentation, piece) = (handles(task.boundary_events()), texts.join("\n\n"), Piece::at(task)?);
    if [survivor, task].iter().all(|it| it.boundary_events().any(|event| is_compensation_boundary(event.element()))) {
        let reason =
            format!("and {survivor} each have a compensation handler, and a task can have one; remove one first");
        return Err(ModelError::unsuitable(task, reason));
    }
    let throws = task.referrers().filter(|reference| reference.attribute() == Some("activityRef"));
    let throws = handles(throws.map(|reference| reference.holder()));

    links.into_iter().try_for_each(|(link, source, target)| tx.set_ends(link, source, target))?;
    data.into_iter().try_for_each(|(_, source, target)| tx.add_data_association(source, target).map(drop))?;
    events.into_iter().try_for_each(|event| tx.set_host(event, kept))?;
    for throw in throws {
        let id = tx.ensure_id(kept)?;
        tx.set_attribute(throw, "activityRef", Some(&id))?;
    }
    tx.set_documentation(kept, &documentation)?;
    piece.bypass(tx)?;
    let empty: Vec<_> =
        piece.entering.into_iter().filter(|&flow| tx.view(flow).is_ok_and(is_empty_parallel_branch)).collect();
    discard(tx, &[vec![other], empty].concat())
}
