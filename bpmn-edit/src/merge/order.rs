//! The order of an element's children in the result.

use std::collections::BTreeMap;
use std::hash::Hash;

use bpmn_ir::{Element, Kind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::disputes::Disputes;
use super::three_way;
use super::versions::{Entry, Versions};
use crate::facts::{brief_name, entry_key};

/// Merges three orders of the same list. It follows the side that reordered the list, and puts what only the other side
/// has after its predecessor there.
pub(super) fn interleave<T: Copy + Eq + Hash>(lists: &[Vec<T>; 3]) -> Vec<T> {
    if lists[1] == lists[2] {
        return lists[1].clone();
    }
    let lead = three_way(&shared(lists)).unwrap_or(1);
    let known: FxHashSet<_> = lists[lead].iter().copied().collect();
    let (mut followers, mut previous) = (FxHashMap::<Option<T>, Vec<T>>::default(), None);
    for &item in &lists[3 - lead] {
        if known.contains(&item) {
            previous = Some(item);
        } else {
            followers.entry(previous).or_default().push(item);
        }
    }
    let mut merged = followers.remove(&None).unwrap_or_default();
    for &item in &lists[lead] {
        merged.push(item);
        merged.extend(followers.remove(&Some(item)).into_iter().flatten());
    }
    merged
}

/// The order, in each list, of the items that all three have.
fn shared<T: Copy + Eq + Hash>(lists: &[Vec<T>; 3]) -> [Vec<T>; 3] {
    let mut counts = FxHashMap::<T, usize>::default();
    lists.iter().flatten().for_each(|&item| *counts.entry(item).or_default() += 1);
    lists.each_ref().map(|list| list.iter().copied().filter(|item| counts[item] == 3).collect())
}

/// Orders the children of `parent`, which is of this kind in the result. `lists` has those that are kept, for each model.
pub(super) fn children(
    versions: &Versions<'_>,
    disputes: &mut Disputes,
    (parent, kind): (Entry, Kind),
    lists: &[Vec<Entry>; 3],
) -> Vec<Entry> {
    let mut merged = interleave(lists);
    if lists[1] == lists[2] {
        return merged;
    }
    keep_meaningful_orders(versions, disputes, parent, lists, &mut merged);
    // Both sides may have added something after the same child, and the schema may want one of them first.
    let rank = |entry: &Entry| kind.rank_of(versions.any(*entry)?.kind());
    let is_in_order = |list: &[Entry]| list.iter().filter_map(rank).is_sorted();
    if !is_in_order(&merged) && is_in_order(&lists[1]) && is_in_order(&lists[2]) {
        // A comment stays behind the element before it.
        let mut previous = 0;
        let mut ranked: Vec<_> = merged
            .iter()
            .map(|entry| {
                previous = rank(entry).unwrap_or(previous);
                (previous, *entry)
            })
            .collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        merged = ranked.into_iter().map(|(_, entry)| entry).collect();
    }
    // Nothing may come before the XML declaration.
    let is_declaration =
        |entry: &Entry| (1..3).any(|side| versions.text(*entry, side).is_some_and(|it| it.starts_with("<?xml ")));
    if parent == super::versions::DOCUMENT {
        merged.sort_by_key(|entry| !is_declaration(entry));
    }
    merged
}

/// Merges by themselves the orders that engines or readers go by: those of a gateway's conditions, of a vendor's list, and
/// of lanes and pools.
fn keep_meaningful_orders(
    versions: &Versions<'_>,
    disputes: &mut Disputes,
    parent: Entry,
    lists: &[Vec<Entry>; 3],
    merged: &mut [Entry],
) {
    let shared = shared(lists);
    if shared[1] == shared[2] {
        return;
    }
    let group = |entry: Entry| match versions.element(entry, 1)? {
        flow if flow.kind() == Kind::SequenceFlow => {
            let gateway =
                versions.target(entry, 1, "sourceRef").filter(|&it| versions.is(it, Kind::ExclusiveGateway))?;
            flow.child(Kind::ConditionExpression).map(|_| (gateway, "conditions"))
        }
        item => {
            matches!(item.kind(), Kind::Foreign | Kind::Lane | Kind::Participant).then(|| (parent, item.local_name()))
        }
    };
    let mut groups = BTreeMap::<_, [Vec<Entry>; 3]>::new();
    for (side, list) in shared.iter().enumerate() {
        for (group, entry) in list.iter().filter_map(|&entry| Some((group(entry)?, entry))) {
            groups.entry(group).or_default()[side].push(entry);
        }
    }
    let places: FxHashMap<_, _> = merged.iter().enumerate().map(|(place, &entry)| (entry, place)).collect();
    for ((holder, name), orders) in groups {
        let side = disputes.overruling(versions, holder).or_else(|| three_way(&orders)).unwrap_or_else(|| {
            let words = |side: usize| {
                orders[side].iter().filter_map(|&it| versions.element(it, side)).map(item_name).collect::<Vec<_>>()
            };
            disputes.over_value(
                versions,
                holder,
                &format!("{name} order"),
                [0, 1, 2].map(|side| Some(words(side).join(", "))),
            )
        });
        let mut slots: Vec<_> = orders[side].iter().map(|entry| places[entry]).collect();
        slots.sort_unstable();
        slots.into_iter().zip(&orders[side]).for_each(|(slot, &entry)| merged[slot] = entry);
    }
}

fn item_name(item: Element<'_>) -> String {
    entry_key(item).map_or_else(|| brief_name(item), |(_, key)| key)
}
