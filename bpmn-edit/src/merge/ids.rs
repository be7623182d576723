//! The id that each element has in the result. References follow it, on whichever side they were written.

use bpmn_ir::{Handle, Kind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::disputes::Disputes;
use super::three_way;
use super::versions::{BASE, Entry, Role, Versions};

pub(super) struct Ids {
    ids: Vec<Option<String>>,
    /// The entries that gave way to another with the same id.
    displaced: Vec<Entry>,
    /// For each model, the ids and references that change, by their element and attribute. A text has no attribute.
    rewritten: [FxHashMap<Handle, Vec<(String, String)>>; 3],
}

impl Ids {
    pub(super) fn of(&self, entry: Entry) -> Option<&str> {
        self.ids[entry].as_deref()
    }

    /// The new value of an attribute, or with an empty name of the text, of an element.
    pub(super) fn rewritten(&self, side: usize, element: Handle, attribute: &str) -> Option<&str> {
        self.rewritten[side].get(&element)?.iter().find(|(name, _)| name == attribute).map(|(_, value)| value.as_str())
    }

    /// A note for each node, lane or definition that got another id, since code outside the file may use that.
    pub(super) fn notes(&self, versions: &Versions<'_>, handles: &[Option<Handle>]) -> Vec<String> {
        let kept = self.displaced.iter().filter(|&&entry| handles[entry].is_some() && versions.owner(entry) == entry);
        let elements = kept.filter_map(|&entry| Some((versions.any(entry)?, self.of(entry)?)));
        let elements = elements.filter(|(element, _)| element.kind() != Kind::SequenceFlow);
        elements.map(|(element, id)| format!("{element} is now `{id}`, since both sides gave its id away")).collect()
    }
}

pub(super) fn assign(versions: &Versions<'_>, disputes: &mut Disputes) -> Ids {
    let own = |entry: Entry| {
        [0, 1, 2]
            .map(|side| versions.element(entry, side).filter(|it| it.kind() != Kind::Foreign).and_then(|it| it.id()))
    };
    let mut wanted: Vec<Option<&str>> = Vec::new();
    for entry in versions.entries() {
        let ids = own(entry);
        let side = versions.sole_side(entry).or(disputes.overruling(versions, entry)).or_else(|| three_way(&ids));
        // Only an id that something outside the file may use is worth a conflict.
        let matters = || versions.any(entry).is_some_and(|it| it.kind().is_flow_node() || it.kind() == Kind::Process);
        wanted.push(match side {
            Some(side) => ids[side].or(ids[BASE].filter(|_| !versions.has(entry, side))),
            None if ids[BASE].is_some() && matters() => ids[disputes.over_value(versions, entry, "id", ids)],
            None => ids[1].or(ids[2]),
        });
    }

    // What a side removed gives way first, since it seldom comes back. Of two new elements a flow does, or else the one from
    // the side that added less.
    let added =
        |side: usize| versions.entries().filter(|&it| !versions.has(it, BASE) && versions.has(it, side)).count();
    let lesser = if added(1) < added(2) { 1 } else { 2 };
    let standing = |&entry: &Entry| match versions.nodes[entry] {
        [_, Some(_), Some(_)] => (0, false, false),
        [None, ..] => (1, versions.is(entry, Kind::SequenceFlow), versions.has(entry, lesser)),
        _ => (2, false, false),
    };
    let mut claimants: Vec<_> = versions.entries().filter(|&entry| wanted[entry].is_some()).collect();
    claimants.sort_by_cached_key(standing);
    let mut used: FxHashSet<String> = wanted.iter().flatten().map(|&id| id.to_owned()).collect();
    let (mut holders, mut ids, mut displaced) = (FxHashMap::default(), vec![None; wanted.len()], Vec::new());
    for (entry, id) in claimants.into_iter().filter_map(|entry| Some((entry, wanted[entry]?))) {
        let holder = *holders.entry(id).or_insert(entry);
        // A duplicate that a file has is not the merge's to repair.
        let is_duplicate = own(holder).into_iter().zip(own(entry)).any(|pair| pair == (Some(id), Some(id)));
        if holder == entry || is_duplicate {
            ids[entry] = Some(id.to_owned());
            continue;
        }
        let (stem, suffix) = id
            .strip_suffix("_di")
            .filter(|_| versions.roles[entry] == Role::Follower)
            .map_or((id, ""), |stem| (stem, "_di"));
        ids[entry] = (2..).map(|number| format!("{stem}_{number}{suffix}")).find(|free| used.insert(free.clone()));
        displaced.push(entry);
    }

    let mut rewritten: [FxHashMap<Handle, Vec<_>>; 3] = Default::default();
    for (entry, id) in ids.iter().enumerate().filter_map(|(entry, id)| Some((entry, id.as_deref()?))) {
        for (side, old) in own(entry).into_iter().enumerate() {
            let (Some(old), Some(element)) = (old.filter(|old| *old != id), versions.element(entry, side)) else {
                continue;
            };
            rewritten[side].entry(element.handle()).or_default().push(("id".to_owned(), id.to_owned()));
            for reference in element.referrers() {
                let (attribute, prefix) = (reference.attribute(), reference.text().strip_suffix(old));
                let value = (attribute.unwrap_or_default().to_owned(), format!("{}{id}", prefix.unwrap_or_default()));
                rewritten[side].entry(reference.holder().handle()).or_default().push(value);
            }
        }
    }
    Ids { ids, displaced, rewritten }
}
