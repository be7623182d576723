//! Lets the one process of an outline take over from the pools and processes that it replaces.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use crate::{Diagram, Element, Handle, Kind, ModelError, Shape, Transaction};

/// Removes the elements in `rest`, and the collaborations that this empties. `process` inherits a diagram of what is
/// removed, since the file would otherwise open on an empty one.
pub(super) fn remove_all_but(tx: &mut Transaction<'_>, process: Handle, rest: &[Handle]) -> Result<(), ModelError> {
    let mut leaving: FxHashSet<_> = rest.iter().copied().collect();
    let loses_all_pools = |collaboration: &Element<'_>| {
        let mut pools = collaboration.children_of(Kind::Participant).peekable();
        pools.peek().is_some() && pools.all(|pool| leaving.contains(&pool.handle()))
    };
    let collaborations = tx.model().root().children_of(Kind::Collaboration);
    let emptied: Vec<_> = collaborations.filter(loses_all_pools).map(Element::handle).collect();
    leaving.extend(&emptied);

    hand_over_diagram(tx, process, &leaving)?;
    tx.remove_all(rest.iter().copied())?;
    emptied.into_iter().try_for_each(|collaboration| dissolve(tx, collaboration, process))
}

/// Gives `process` the diagram that shows most of it, of those whose subject is `leaving`. A process keeps a diagram of
/// its own, unless that shows nothing that stays and the other does.
fn hand_over_diagram(tx: &mut Transaction<'_>, process: Handle, leaving: &FxHashSet<Handle>) -> Result<(), ModelError> {
    let heir = tx.element(process)?;
    let is_orphaned = |diagram: &Diagram<'_>| {
        diagram.subject().is_some_and(|subject| !subject.kind().is_sub_process() && leaving.contains(&subject.handle()))
    };
    let stays = |element: &Element<'_>| element.parent() == Some(heir) && !leaving.contains(&element.handle());
    let shown = |diagram: Diagram<'_>| diagram.shapes().filter_map(Shape::subject).filter(stays).count();
    let best = tx.model().diagrams().filter(is_orphaned).min_by_key(|diagram| Reverse(shown(*diagram)));
    let is_better = |best: &Diagram<'_>| heir.diagrams().all(|own| shown(own) == 0 && shown(*best) > 0);
    let Some(plane) = best.filter(is_better).and_then(|diagram| diagram.child(Kind::Plane)) else { return Ok(()) };

    let (plane, own): (_, Vec<_>) = (plane.handle(), heir.diagrams().map(|diagram| diagram.handle()).collect());
    tx.remove_all(own)?;
    tx.set_reference(plane, "bpmnElement", process)
}

/// Removes a collaboration that has no pools, and moves its artifacts to `process`. One that holds anything else, such
/// as documentation or vendor data, only loses its diagrams.
fn dissolve(tx: &mut Transaction<'_>, collaboration: Handle, process: Handle) -> Result<(), ModelError> {
    let view = tx.element(collaboration)?;
    let (artifacts, others): (Vec<_>, Vec<_>) = view.children().partition(|child| child.kind().is_artifact());
    let artifacts: Vec<_> = artifacts.into_iter().map(Element::handle).collect();
    let unwanted = match others.is_empty() {
        true => vec![collaboration],
        false => view.diagrams().map(|diagram| diagram.handle()).collect(),
    };
    artifacts.into_iter().try_for_each(|artifact| tx.relocate(artifact, process, None))?;
    tx.remove_all(unwanted)
}
