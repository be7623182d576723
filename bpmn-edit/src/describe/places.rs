//! Which nodes have another place in the flow, worked out from the flows that differ.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use bpmn_ir::{FlowNode, Handle, Kind, Model};

use super::{Difference, DifferenceKind};
use crate::facts::{Facts, Field, FieldChange, FieldValue, Forward, Pair, Value};

/// The most nodes that one walk visits, so that the cost follows the number of differences.
const REACH: usize = 128;

/// A node, and one that comes right after it.
type Link = (Handle, Handle);

/// Which node comes right after which, among those that both states have, by their new handles.
#[derive(Default)]
struct Links {
    all: HashSet<Link>,
    onward: BTreeMap<Handle, Vec<Handle>>,
    backward: BTreeMap<Handle, Vec<Handle>>,
}

impl Links {
    fn new<'l>(links: impl Iterator<Item = &'l Link>) -> Self {
        let mut this = Self::default();
        for &(from, to) in links {
            this.all.insert((from, to));
            this.onward.entry(from).or_default().push(to);
            this.backward.entry(to).or_default().push(from);
        }
        this
    }

    fn after(&self, node: Handle) -> &[Handle] {
        self.onward.get(&node).map_or(&[], |nodes| &nodes[..nodes.len().min(REACH)])
    }

    fn before(&self, node: Handle) -> &[Handle] {
        self.backward.get(&node).map_or(&[], |nodes| &nodes[..nodes.len().min(REACH)])
    }

    /// One of the links that leads from any of `from` to any of `to`.
    fn between(&self, from: &[Handle], to: &[Handle]) -> Option<Link> {
        from.iter().flat_map(|&from| to.iter().map(move |&to| (from, to))).find(|link| self.all.contains(link))
    }
}

pub(super) fn moved(pairs: &[Pair], model: &Model, forward: Forward<'_>) -> Vec<Difference> {
    let added: HashSet<_> =
        pairs.iter().filter(|(old, _)| old.is_none()).flat_map(|(_, new)| new).map(|facts| facts.handle).collect();
    let (lost, gained) = differing_links(pairs, &added, forward);
    let nodes = gained.backward.keys().filter_map(|&handle| model.get(handle)?.cast::<FlowNode<'_>>());
    // After a new gateway or sub-process, a node has other predecessors because those were regrouped. It has not moved.
    let regroups = |node: FlowNode<'_>| {
        added.contains(&node.handle()) && (node.kind().is_gateway() || node.kind().is_sub_process())
    };
    let nodes = nodes.filter(|node| !node.incoming().iter().filter_map(|flow| flow.source()).any(regroups));
    let moves = simplest(nodes.filter_map(|node| move_from(node, &lost, &gained)).collect());
    if moves.is_empty() {
        return Vec::new();
    }

    let old_ids: HashMap<_, _> =
        pairs.iter().filter_map(|(old, new)| Some((new.as_ref()?.handle, old.as_ref()?.id.as_deref()))).collect();
    let difference = |Move { first, size, .. }| {
        let [was, now] = [&lost, &gained].map(|links| {
            let nodes = links.before(first.handle()).iter().filter_map(|&node| model.get(node));
            nodes.map(|node| Value::reference(node).to_field_value())
        });
        let mut fields = vec![FieldChange::new(Field::Predecessors, was, now)];
        if size > 1 {
            fields.push(FieldChange::new(Field::MovedSteps, [], [FieldValue::Count(size)]));
        }
        let old_id = old_ids.get(&first.handle()).map_or(first.id(), |id| *id);
        Difference::new(DifferenceKind::Moved, Some(first.to_string()), [old_id, first.id()], fields)
    };
    moves.into_iter().map(difference).collect()
}

/// Moving sequence A past B is the same as moving B past A. This keeps the shorter move, or both if they tie.
fn simplest(mut moves: Vec<Move<'_>>) -> Vec<Move<'_>> {
    moves.sort_by_key(Move::rank);
    let mut explained = HashMap::new();
    moves.retain(|next| {
        let is_explained = next.broken.iter().any(|link| explained.get(link).is_some_and(|&rank| rank < next.rank()));
        if !is_explained {
            explained.extend(next.broken.iter().map(|&link| (link, next.rank())));
        }
        !is_explained
    });
    moves
}

/// The links that only the old state has, and those that only the new one has.
fn differing_links(pairs: &[Pair], added: &HashSet<Handle>, forward: Forward<'_>) -> (Links, Links) {
    let ends = |facts: &Option<Facts>| {
        let flow = facts.as_ref().filter(|facts| facts.kind == Kind::SequenceFlow)?;
        flow.referent(Field::Source).zip(flow.referent(Field::Target))
    };
    let old = bridge(pairs.iter().filter_map(|(old, _)| ends(old)), forward);
    let new = bridge(pairs.iter().filter_map(|(_, new)| ends(new)), &|node| (!added.contains(&node)).then_some(node));
    (Links::new(old.difference(&new)), Links::new(new.difference(&old)))
}

/// The links between the nodes that both states have, skipping the others: adding or removing a step moves nothing.
fn bridge(flows: impl Iterator<Item = Link>, kept: Forward<'_>) -> BTreeSet<Link> {
    let flows = Links::new(flows.collect::<Vec<_>>().iter());
    let mut links = BTreeSet::new();
    for (source, targets) in flows.onward.iter().filter_map(|(&source, targets)| Some((kept(source)?, targets))) {
        let (mut open, mut seen) = (targets.clone(), HashSet::new());
        while let Some(node) = open.pop() {
            match kept(node) {
                Some(target) => drop(links.insert((source, target))),
                None if seen.len() < REACH && seen.insert(node) => open.extend(flows.after(node)),
                None => {}
            }
        }
    }
    links
}

/// A sequence of steps that moved together.
struct Move<'m> {
    first: FlowNode<'m>,
    size: usize,
    /// The old links that the move accounts for.
    broken: Vec<Link>,
    /// Whether it left a gap that closed, or entered one that opened. Otherwise it only has other neighbours.
    is_certain: bool,
}

impl Move<'_> {
    /// Of the moves that account for the same links, the one with the lowest rank is reported.
    fn rank(&self) -> (bool, usize) {
        (!self.is_certain, self.size)
    }
}

/// The move of the sequence that starts at a node with a new predecessor. `None` if a flow was merely rewired to it.
fn move_from<'m>(first: FlowNode<'m>, lost: &Links, gained: &Links) -> Option<Move<'m>> {
    let (mut open, mut seen, mut exits) = (vec![first], HashSet::from([first]), Vec::new());
    while let Some(node) = open.pop() {
        if !lost.after(node.handle()).is_empty() || !gained.after(node.handle()).is_empty() {
            exits.push(node.handle());
            continue;
        }
        open.extend(node.outgoing().into_iter().filter_map(|flow| flow.target()).filter(|next| seen.insert(*next)));
        if seen.len() > REACH {
            return None;
        }
    }
    let past =
        |links: &Links| exits.iter().flat_map(|&exit| links.after(exit)).copied().take(REACH).collect::<Vec<_>>();
    let (was_after, is_after) = (lost.before(first.handle()), gained.before(first.handle()));
    let (was_before, is_before) = (past(lost), past(gained));

    let has_closed_gap = gained.between(was_after, &was_before).is_some();
    let opened = lost.between(is_after, &is_before);
    // A step between two that swapped has only its neighbours mirrored.
    let is_pivot = was_after == is_before && was_before == is_after;
    let is_all_new = seen.len() == 1
        && !was_after.is_empty()
        && was_before.is_empty() == is_before.is_empty()
        && first.incoming().len() <= is_after.len()
        && !is_pivot;
    let entering = was_after.iter().map(|&from| (from, first.handle()));
    let leaving = exits.iter().flat_map(|&exit| lost.after(exit).iter().map(move |&to| (exit, to)));
    let is_certain = has_closed_gap || opened.is_some();
    (is_certain || is_all_new).then(|| Move {
        first,
        size: seen.len(),
        broken: entering.chain(leaving).chain(opened).collect(),
        is_certain,
    })
}
