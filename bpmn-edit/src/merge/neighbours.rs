//! Two changes to the same flow that can both be made: two insertions, or the removal of two steps that follow each other.

use std::collections::{BTreeMap, BTreeSet};

use bpmn_ir::{FlowNode, Handle, Kind, ModelError, Transaction};

use super::built;
use super::regions::{Region, Regions, is_edited};
use super::versions::{BASE, Entry, SIDES, Versions, other};

/// How their inserted steps come to follow ours.
#[derive(Clone, Copy)]
pub(super) struct Chain {
    /// Their flow into their steps, which the result lacks.
    pub(super) entrance: Entry,
    /// Our flow out of our steps, and their first step, to which it will lead.
    link: (Entry, Entry),
    /// Their last step and the old target, if the flow between them is the old one, which our side uses.
    missing: Option<(Entry, Entry)>,
}

impl Chain {
    pub(super) fn connect(&self, tx: &mut Transaction<'_>, handles: &[Option<Handle>]) -> Result<(), ModelError> {
        let pair = |tx: &Transaction<'_>, (one, other)| built(tx, handles, one).zip(built(tx, handles, other));
        if let Some((flow, first)) = pair(tx, self.link) {
            tx.set_target(flow, first)?;
        }
        if let Some((last, target)) = self.missing.and_then(|ends| pair(tx, ends)) {
            tx.connect(last, target)?;
        }
        Ok(())
    }
}

/// How both insertions can be kept, if a region is just two insertions into one flow.
pub(super) fn chain(versions: &Versions<'_>, regions: &Regions, region: &Region) -> Option<Chain> {
    let old: Vec<_> =
        region.members.iter().copied().filter(|&it| versions.has(it, BASE) && versions.owner(it) == it).collect();
    let [flow] = old[..] else { return None };
    let [Some(source), Some(target), _] = regions.places[flow][BASE]?.ends else { return None };
    // The only flow at one end of the gap, and the new step at its other end.
    let at = |side: usize, end: usize, node: Entry| {
        let flows = region.members.iter().filter(|&&it| versions.is(it, Kind::SequenceFlow));
        let flows = flows.filter_map(|&it| Some((it, regions.places[it][side]?.ends)));
        let [(flow, ends)] = flows.filter(|(_, ends)| ends[end] == Some(node)).collect::<Vec<_>>()[..] else {
            return None;
        };
        Some((flow, ends[1 - end].filter(|&step| !versions.has(step, BASE) && versions.sole_side(step) == Some(side))?))
    };
    let (ours, theirs) = (versions.ours, other(versions.ours));
    let ((entrance, first), (their_exit, last)) = (at(theirs, 0, source)?, at(theirs, 1, target)?);
    let (our_exit, _) = at(ours, 0, source).and(at(ours, 1, target))?;
    Some(Chain { entrance, link: (our_exit, first), missing: (their_exit == flow).then_some((last, target)) })
}

/// The steps that only the second side removed, if a region is just the removal of plain steps from a sequence. The result
/// then takes the region from the first side, and drops these.
pub(super) fn removals(versions: &Versions<'_>, regions: &Regions, region: &Region) -> Option<Vec<Entry>> {
    let is_flow = |entry: &Entry| versions.is(*entry, Kind::SequenceFlow);
    let (flows, steps): (Vec<Entry>, Vec<Entry>) =
        region.members.iter().filter(|&&it| versions.owner(it) == it).partition(|it| is_flow(it));
    let is_untouched = |part: &Entry| {
        is_flow(part)
            || versions.has(*part, BASE)
                && SIDES.iter().all(|&side| !versions.has(*part, side) || !is_edited(versions, *part, side))
    };
    let is_link = |step: &Entry| {
        let node = versions.element(*step, BASE).and_then(|it| it.cast::<FlowNode<'_>>());
        let is_removed = SIDES.iter().any(|&side| !versions.has(*step, side));
        let is_in_one_lane = regions
            .lanes
            .get(step)
            .is_none_or(|lanes| SIDES.iter().all(|&side| !versions.has(*step, side) || lanes[side] == lanes[BASE]));
        is_removed
            && is_in_one_lane
            && node.is_some_and(|node| node.incoming().len() == 1 && node.outgoing().len() == 1)
    };
    let ends = |side: usize| -> Option<BTreeSet<_>> {
        flows
            .iter()
            .filter_map(|&flow| regions.places[flow][side])
            .map(|place| place.ends[0].zip(place.ends[1]))
            .collect()
    };
    // A flow out of a step goes with it, so it must say nothing.
    let is_bare = |flow: &Entry| {
        let leaves_step =
            (0..3).any(|side| versions.target(*flow, side, "sourceRef").is_some_and(|it| steps.contains(&it)));
        let mut own = (0..3).filter_map(|side| versions.element(*flow, side));
        versions.has(*flow, BASE)
            && (!leaves_step || own.all(|it| it.label().is_none() && it.children().next().is_none()))
    };
    if !region.users.is_empty()
        || !region.members.iter().all(is_untouched)
        || !steps.iter().all(is_link)
        || !flows.iter().all(is_bare)
    {
        return None;
    }
    let old = ends(BASE)?;
    let next: BTreeMap<_, _> = old.iter().copied().collect();
    let healed = |side: usize| -> Option<BTreeSet<_>> {
        let beyond = |to: Entry| {
            std::iter::successors(Some(to), |it| next.get(it).copied())
                .take(next.len() + 1)
                .find(|&it| versions.has(it, side))
        };
        old.iter().filter(|(from, _)| versions.has(*from, side)).map(|&(from, to)| Some((from, beyond(to)?))).collect()
    };
    // A flow may change only the end whose step is gone. Two branches that swapped their targets have the same pairs of ends.
    let keeps_ends = |side: usize| {
        let places = flows.iter().filter_map(|&flow| regions.places[flow][BASE].zip(regions.places[flow][side]));
        places
            .flat_map(|(old, new)| old.ends.into_iter().zip(new.ends))
            .all(|(old, new)| old == new || old.is_some_and(|it| !versions.has(it, side)))
    };
    let is_healed =
        SIDES.into_iter().all(|side| keeps_ends(side) && healed(side).is_some() && healed(side) == ends(side));
    is_healed.then(|| steps.into_iter().filter(|&step| versions.sole_side(step) == Some(1)).collect())
}

/// Removes a step with one flow in and one out, and leads the first to where the second led.
pub(super) fn drop_step(tx: &mut Transaction<'_>, step: Handle) -> Result<(), ModelError> {
    let node: FlowNode<'_> = tx.view(step)?;
    let next = node.outgoing().first().and_then(|flow| flow.target()).map(|next| next.handle());
    if let Some((flow, next)) = node.incoming().first().map(|flow| flow.handle()).zip(next) {
        tx.set_target(flow, next)?;
    }
    tx.remove(step)
}
