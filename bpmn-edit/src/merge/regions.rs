//! Groups what the sides added, removed and rewired into regions, each of which is taken from one side as a whole. An
//! inserted step, its new flow and the flow that now leads to it are one region.

use std::collections::{BTreeMap, BTreeSet};

use bpmn_ir::syntax::Form;
use bpmn_ir::{FlowNode, Kind};

use super::versions::{BASE, Entry, Role, SIDES, Versions, other};
use crate::facts::is_implied;

/// Where an entry is in one model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place {
    /// The nearest entry around it that is no wrapper.
    pub(super) parent: Entry,
    /// Its source, its target and its host.
    pub(super) ends: [Option<Entry>; 3],
}

pub(super) const END_ATTRIBUTES: [&str; 3] = ["sourceRef", "targetRef", "attachedToRef"];

#[derive(Default)]
pub(super) struct Region {
    /// The entries that a side added, removed or put elsewhere.
    pub(super) members: Vec<Entry>,
    /// The members on which the sides disagree.
    pub(super) contested: Vec<Entry>,
    /// The entries that stay where they are, and newly refer to a removed member.
    pub(super) users: Vec<Entry>,
}

pub(super) struct Regions {
    pub(super) all: Vec<Region>,
    /// The place of each entry in each model. Only entries with [`Role::Content`] have one.
    pub(super) places: Vec<[Option<Place>; 3]>,
    /// The definitions that a side removed, each with an entry that newly uses it on the other.
    pub(super) revived: Vec<(Entry, Entry)>,
    /// For each flow node, the lanes that list it in each model.
    pub(super) lanes: BTreeMap<Entry, [BTreeSet<Entry>; 3]>,
}

/// A place at an entry that usually holds one thing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    Outgoing,
    Incoming,
    Trigger,
    Loop,
    Time,
}

/// What each side took out of a slot, and what it put in.
#[derive(Default)]
struct Traffic {
    left: [BTreeSet<Entry>; 3],
    came: [BTreeSet<Entry>; 3],
}

struct Finder<'v> {
    versions: &'v Versions<'v>,
    regions: Regions,
    /// A union-find forest over the entries.
    groups: Vec<Entry>,
    contested: BTreeSet<Entry>,
    /// Removed entries, each with one that newly refers to it.
    uses: Vec<(Entry, Entry)>,
}

impl Regions {
    pub(super) fn of(versions: &Versions<'_>) -> Self {
        let places = versions.entries().map(|entry| [0, 1, 2].map(|side| place(versions, entry, side))).collect();
        let regions = Self { all: Vec::new(), places, revived: Vec::new(), lanes: lanes(versions) };
        let (contested, uses) = Default::default();
        let mut finder = Finder { versions, regions, groups: versions.entries().collect(), contested, uses };
        for entry in versions.entries().filter(|&entry| versions.roles[entry] == Role::Content) {
            finder.compare(entry);
            SIDES.into_iter().for_each(|side| finder.follow_references(entry, side));
        }
        finder.compare_slots();
        finder.compare_lanes();
        finder.finish()
    }

    /// Whether a side added or removed an entry, or put it elsewhere.
    pub(super) fn is_changed(&self, versions: &Versions<'_>, entry: Entry, side: usize) -> bool {
        self.differ(versions, entry, [BASE, side])
    }

    fn differ(&self, versions: &Versions<'_>, entry: Entry, sides: [usize; 2]) -> bool {
        match sides.map(|side| self.places[entry][side]) {
            [one, other] if one == other => false,
            // Tools keep a note in whichever process or collaboration they like.
            [Some(one), Some(other)] if one.ends == other.ends => {
                !versions.any(entry).is_some_and(|element| element.kind().is_artifact())
            }
            _ => true,
        }
    }
}

fn place(versions: &Versions<'_>, entry: Entry, side: usize) -> Option<Place> {
    if versions.roles[entry] != Role::Content || !versions.has(entry, side) {
        return None;
    }
    let parent = versions.ancestors(entry, side).find(|&outer| versions.roles[outer] != Role::Wrapper);
    Some(Place { parent: parent.unwrap_or(entry), ends: END_ATTRIBUTES.map(|end| versions.target(entry, side, end)) })
}

fn lanes(versions: &Versions<'_>) -> BTreeMap<Entry, [BTreeSet<Entry>; 3]> {
    let mut lanes = BTreeMap::<_, [BTreeSet<_>; 3]>::new();
    for listing in versions.entries().filter(|&entry| versions.is(entry, Kind::FlowNodeRef)) {
        for side in 0..3 {
            if let Some(node) = versions.leader(listing, side) {
                lanes.entry(node).or_default()[side].extend(versions.parent(listing, side));
            }
        }
    }
    lanes
}

/// Whether a side changed what an entry itself says, apart from its spelling and ids.
pub(super) fn is_edited(versions: &Versions<'_>, entry: Entry, side: usize) -> bool {
    let said = |side: usize| {
        let element = versions.element(entry, side)?;
        let target = |name| element.references().find(|it| it.attribute() == Some(name))?.target();
        let attributes =
            element.attributes().filter(|it| it.name() != "id" && !is_implied(it.name(), it.value().trim()));
        let values = attributes.map(|it| match target(it.name()) {
            Some(target) => (it.name(), Err(versions.entry(side, target.handle()))),
            None => (it.name(), Ok(it.value())),
        });
        Some((element.local_name(), values.collect::<BTreeSet<_>>()))
    };
    match versions.content(entry, side).map(|content| content.form) {
        Some(Form::Element) => said(side) != said(BASE),
        _ => versions.text(entry, side).map(str::trim) != versions.text(entry, BASE).map(str::trim),
    }
}

impl Finder<'_> {
    fn is_changed(&self, entry: Entry, side: usize) -> bool {
        self.regions.is_changed(self.versions, entry, side)
    }

    fn is_removed(&self, entry: Entry, side: usize) -> bool {
        self.regions.places[entry][BASE].is_some() && !self.versions.has(entry, side)
    }

    /// Whether a side added or removed an entry, or put it into another scope.
    fn is_displaced(&self, entry: Entry, side: usize) -> bool {
        let parent = |side: usize| self.regions.places[entry][side].map(|place| place.parent);
        self.is_changed(entry, side) && parent(BASE) != parent(side)
    }

    fn group(&mut self, mut entry: Entry) -> Entry {
        while self.groups[entry] != entry {
            self.groups[entry] = self.groups[self.groups[entry]];
            entry = self.groups[entry];
        }
        entry
    }

    fn join(&mut self, one: Entry, other: Entry) {
        let (one, other) = (self.group(one), self.group(other));
        self.groups[one.max(other)] = one.min(other);
    }

    /// Ties a changed entry to what it hangs on, and finds where the other side disagrees.
    fn compare(&mut self, entry: Entry) {
        let versions = self.versions;
        for side in SIDES {
            if !self.is_changed(entry, side) {
                continue;
            }
            let (rival, places) = (other(side), self.regions.places[entry]);
            let is_lost =
                self.is_removed(entry, side) && versions.has(entry, rival) && is_edited(versions, entry, rival);
            if is_lost || self.is_changed(entry, rival) && self.regions.differ(versions, entry, SIDES) {
                self.contested.insert(entry);
            }
            for place in [places[BASE], places[side]].into_iter().flatten() {
                // What is added to a sub-process goes along with it, wherever that moves.
                let parent = Some(place.parent).filter(|&it| self.regions.places[it].contains(&None));
                for anchor in place.ends.into_iter().flatten().chain(parent) {
                    if SIDES.iter().any(|&side| self.is_displaced(anchor, side)) {
                        self.join(entry, anchor);
                    }
                }
            }
            let Some(place) = places[side].filter(|_| !self.is_changed(entry, rival)) else { continue };
            let is_flow = versions.is(entry, Kind::SequenceFlow) || versions.is(entry, Kind::BoundaryEvent);
            let is_gone = |end: Entry| {
                self.is_removed(end, rival)
                    || is_flow && self.is_displaced(end, rival) && self.regions.differ(versions, end, SIDES)
            };
            let mut lost: Vec<_> = place.ends.into_iter().flatten().filter(|&end| is_gone(end)).collect();
            lost.extend(Some(place.parent).filter(|&parent| self.is_removed(parent, rival)));
            // Two sub-processes that were each moved into the other would be in no process.
            if places[BASE].is_some() && self.is_displaced(entry, side) {
                lost.extend(
                    versions.ancestors(entry, side).filter(|&outer| {
                        is_gone(outer) || self.is_displaced(outer, rival) && versions.has(outer, BASE)
                    }),
                );
            }
            for anchor in lost {
                self.join(entry, anchor);
                self.contested.insert(anchor);
            }
        }
    }

    /// Ties a removed entry to the removed definitions that it used, and finds new references to what the other side removed.
    fn follow_references(&mut self, entry: Entry, side: usize) {
        let versions = self.versions;
        let targets = |side: usize| {
            let references = versions.element(entry, side).into_iter().flat_map(|element| element.references());
            references.filter_map(move |reference| versions.entry(side, reference.target()?.handle()))
        };
        if self.is_removed(entry, side) {
            let removed: Vec<_> = targets(BASE).filter(|&target| self.is_removed(target, side)).collect();
            removed.into_iter().for_each(|target| self.join(entry, target));
        }
        let is_new = |target: &Entry| targets(BASE).all(|old| old != *target);
        let lost: Vec<_> =
            targets(side).filter(|&target| self.is_removed(target, other(side))).filter(is_new).collect();
        for target in lost {
            let owner = versions.owner(target);
            let is_top = versions.parent(owner, BASE) == Some(versions.root()) && self.is_removed(owner, other(side));
            if is_top && !versions.is(owner, Kind::Process) && !versions.is(owner, Kind::Collaboration) {
                self.regions.revived.push((owner, entry));
                continue;
            }
            self.contested.insert(target);
            if self.is_changed(entry, side) {
                self.join(entry, target);
            } else {
                self.uses.push((target, entry));
            }
        }
    }

    fn slots(&self, entry: Entry, side: usize) -> Vec<(Entry, Slot)> {
        let (Some(place), Some(element)) = (self.regions.places[entry][side], self.versions.element(entry, side))
        else {
            return Vec::new();
        };
        let slot = match element.kind() {
            Kind::SequenceFlow => {
                let ends = place.ends.into_iter().zip([Slot::Outgoing, Slot::Incoming]);
                return ends.filter_map(|(end, slot)| Some((end?, slot))).collect();
            }
            Kind::StandardLoopCharacteristics | Kind::MultiInstanceLoopCharacteristics => Slot::Loop,
            Kind::TimeDate | Kind::TimeDuration | Kind::TimeCycle => Slot::Time,
            kind if kind.is_trigger() && place.parent != self.versions.root() => Slot::Trigger,
            _ => return Vec::new(),
        };
        vec![(place.parent, slot)]
    }

    /// Ties what a side took out of a slot to what it put there, and finds the slots that the sides filled differently.
    fn compare_slots(&mut self) {
        let mut slots = BTreeMap::<_, Traffic>::new();
        for (entry, side) in self.versions.entries().flat_map(|entry| SIDES.map(|side| (entry, side))) {
            if self.is_changed(entry, side) {
                let (old, new) = (self.slots(entry, BASE), self.slots(entry, side));
                for slot in old.iter().filter(|slot| !new.contains(slot)) {
                    slots.entry(*slot).or_default().left[side].insert(entry);
                }
                for slot in new.iter().filter(|slot| !old.contains(slot)) {
                    slots.entry(*slot).or_default().came[side].insert(entry);
                }
            }
        }
        for ((holder, slot), Traffic { left, came }) in slots {
            let node = self.versions.element(holder, BASE).and_then(|it| it.cast::<FlowNode<'_>>());
            let holds_one = match slot {
                Slot::Outgoing => node.is_some_and(|it| !it.kind().is_gateway() && it.outgoing().is_empty()),
                Slot::Incoming => node.is_some_and(|it| !it.kind().is_gateway() && it.incoming().is_empty()),
                _ => true,
            };
            let vacated: Vec<_> = left[1].intersection(&left[2]).copied().collect();
            let is_crowded = holds_one && !came[1].is_empty() && !came[2].is_empty();
            let is_contested = came[1] != came[2] && (is_crowded || !vacated.is_empty());
            let mut groups = SIDES.map(|side| Vec::from_iter(&left[side] | &came[side]));
            if is_contested {
                groups = [groups.concat(), Vec::new()];
                self.contested.extend(vacated.first().or(groups[0].first()));
            }
            for (side, group) in SIDES.into_iter().zip(groups) {
                if is_contested || !left[side].is_empty() {
                    group.windows(2).for_each(|pair| self.join(pair[0], pair[1]));
                }
            }
        }
    }

    /// Finds the nodes that a side put into a lane, where the other side removed the node or the lane.
    fn compare_lanes(&mut self) {
        for (&node, lanes) in &self.regions.lanes {
            for side in SIDES {
                let entered: Vec<_> = lanes[side].difference(&lanes[BASE]).copied().collect();
                // A node in a sub-process has a lane even if none lists it.
                let old = self.versions.element(node, BASE).and_then(|it| it.cast::<FlowNode<'_>>()?.enclosing_lane());
                let stays_in = |old| lanes[side].iter().any(|&lane| self.versions.element(lane, BASE) == Some(old));
                let has_left = !lanes[BASE].is_subset(&lanes[side]) || old.is_some_and(|old| !stays_in(*old));
                let has_moved = !entered.is_empty() && has_left;
                if has_moved && self.is_removed(node, other(side)) {
                    self.contested.insert(node);
                }
                for lane in entered {
                    if self.is_removed(lane, other(side)) {
                        self.contested.insert(lane);
                        self.uses.push((lane, node));
                    }
                }
            }
        }
    }

    fn finish(mut self) -> Regions {
        let mut all = BTreeMap::<Entry, Region>::new();
        for entry in self.versions.entries() {
            if SIDES.iter().any(|&side| self.is_changed(entry, side)) {
                let region = all.entry(self.group(entry)).or_default();
                region.members.push(entry);
                region.contested.extend(self.contested.get(&entry));
            }
        }
        for (removed, user) in std::mem::take(&mut self.uses) {
            all.entry(self.group(removed)).or_default().users.push(user);
        }
        Regions { all: all.into_values().collect(), ..self.regions }
    }
}
