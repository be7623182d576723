//! Decides which entries the result has, and under which parent.

use std::collections::{BTreeMap, BTreeSet};

use bpmn_ir::Kind;

use super::disputes::{Disputes, Matter, path};
use super::neighbours::{Chain, chain, removals};
use super::regions::{Region, Regions, is_edited};
use super::versions::{BASE, DOCUMENT, Entry, Role, SIDES, Versions, other};
use super::{Choice, ConflictKind, three_way};
use crate::facts::brief_name;

pub(super) struct Presence {
    pub(super) is_kept: Vec<bool>,
    /// The side that has the last word on an entry's place, where a conflict was about it.
    pub(super) suppliers: Vec<Option<usize>>,
    /// For each edge, the side whose waypoints it takes.
    pub(super) routes: BTreeMap<Entry, usize>,
    /// The insertions to connect, and the steps to drop, once the tree is built.
    pub(super) chains: Vec<Chain>,
    pub(super) dropped: Vec<Entry>,
}

impl Presence {
    pub(super) fn decide(versions: &Versions<'_>, regions: &Regions, disputes: &mut Disputes) -> Self {
        let count = versions.nodes.len();
        let (routes, chains, dropped) = Default::default();
        let mut presence = Self { is_kept: vec![false; count], suppliers: vec![None; count], routes, chains, dropped };
        for region in &regions.all {
            presence.settle(versions, regions, region, disputes);
        }
        for entry in versions.entries().filter(|&entry| versions.roles[entry] == Role::Content) {
            presence.is_kept[entry] = match presence.suppliers[entry] {
                Some(side) => versions.has(entry, side),
                None => is_kept_by_both(versions, entry),
            };
        }
        presence.keep_used_definitions(versions, regions);
        let lanes = presence.lane_sides(versions, regions, disputes);
        for entry in versions.entries().filter(|&entry| versions.roles[entry] != Role::Content) {
            presence.is_kept[entry] = presence.follows(versions, regions, &lanes, entry);
        }
        // A list that one side emptied and removed is needed for what the other side added to it.
        for entry in versions.entries().filter(|&entry| versions.roles[entry] == Role::Content) {
            if presence.is_kept[entry] {
                let around = versions.ancestors(entry, presence.side_of_place(versions, entry));
                around.take_while(|&it| versions.roles[it] == Role::Wrapper).for_each(|it| presence.is_kept[it] = true);
            }
        }
        presence
    }

    /// The side on which a kept entry has the parent that it gets.
    pub(super) fn side_of_place(&self, versions: &Versions<'_>, entry: Entry) -> usize {
        let parents = || three_way(&[0, 1, 2].map(|side| versions.parent(entry, side)));
        versions.sole_side(entry).or(self.suppliers[entry]).or_else(parents).unwrap_or(1)
    }

    /// Tools remove a message or error with its last user, which says nothing against a new user on the other side.
    fn keep_used_definitions(&mut self, versions: &Versions<'_>, regions: &Regions) {
        let mut open: Vec<_> =
            regions.revived.iter().filter(|(_, user)| self.is_kept[*user]).map(|(used, _)| *used).collect();
        let mut seen = BTreeSet::new();
        while let Some(entry) = open.pop() {
            let Some(side) = versions.sole_side(entry).filter(|_| seen.insert(entry)) else { continue };
            self.is_kept[entry] = true;
            let references = versions.element(entry, side).into_iter().flat_map(|element| element.references());
            let used = references.filter_map(|reference| versions.entry(side, reference.target()?.handle()));
            open.extend(used.map(|used| versions.owner(used)).chain(versions.children(entry, side)));
        }
    }

    fn supply(&mut self, entries: impl IntoIterator<Item = Entry>, side: usize) {
        entries.into_iter().for_each(|entry| self.suppliers[entry] = Some(side));
    }

    fn settle(&mut self, versions: &Versions<'_>, regions: &Regions, region: &Region, disputes: &mut Disputes) {
        let (members, ours, theirs) = (region.members.iter().copied(), versions.ours, other(versions.ours));
        let ends = members.clone().flat_map(|it| regions.places[it]).flatten().flat_map(|place| place.ends).flatten();
        let is_part = members.clone().all(|entry| versions.owner(entry) != entry);
        let by_owner = members.clone().filter(|_| is_part).find_map(|entry| disputes.overruling(versions, entry));
        let by_error =
            || members.clone().chain(ends).find_map(|entry| disputes.overruling_place(versions.owner(entry)));
        if let Some(side) = by_owner.or_else(by_error) {
            return self.supply(members, side);
        }
        // A step says more than a flow, and a subject more than one of its parts.
        let is_minor = |entry: &&Entry| (versions.is(**entry, Kind::SequenceFlow), versions.owner(**entry) != **entry);
        let Some(&entry) = region.contested.iter().min_by_key(is_minor) else { return };
        if let Some(steps) = removals(versions, regions, region) {
            self.dropped.extend(steps);
            return self.supply(members, 1);
        }
        let chain = chain(versions, regions, region);
        let adds = |side: usize| {
            let is_own = |it: Entry| !versions.has(it, BASE) && versions.sole_side(it) == Some(side);
            members.clone().any(|it| is_own(it) && versions.any(it).is_some_and(|it| it.kind().is_flow_node()))
        };
        let kind = match versions.sole_side(entry) {
            _ if versions.is(entry, Kind::SequenceFlow) && adds(ours) && adds(theirs) => ConflictKind::Gap,
            Some(_) if versions.has(entry, BASE) => ConflictKind::Removed,
            _ => ConflictKind::Changed,
        };
        let matter = Matter::Region([&region.members[..], &region.users].concat());
        let choice = disputes.add(versions, kind, entry, &path(versions, entry, "").join("."), matter, chain.is_some());
        match (choice, chain) {
            (Some(Choice::Ours), _) => self.supply(members, ours),
            (Some(Choice::Theirs), _) => self.supply(members, theirs),
            (_, Some(chain)) => {
                self.supply(members.clone(), ours);
                let is_theirs = |it: &Entry| !versions.has(*it, BASE) && versions.sole_side(*it) == Some(theirs);
                self.supply(members.filter(is_theirs).filter(|&it| it != chain.entrance), theirs);
                self.chains.push(chain);
            }
            // Until someone decides, the file must not lose the steps that either side worked on.
            (_, None) => {
                let keeper = versions.sole_side(entry).filter(|_| kind == ConflictKind::Removed);
                let wired = [ours, theirs].into_iter().find(|&side| adds(side)).or(keeper).unwrap_or(ours);
                self.supply(members, wired);
                self.supply(unconnected(versions, regions, region, other(wired)), other(wired));
            }
        }
    }

    /// For each flow node, the side whose lanes list it.
    fn lane_sides(
        &self,
        versions: &Versions<'_>,
        regions: &Regions,
        disputes: &mut Disputes,
    ) -> BTreeMap<Entry, usize> {
        let mut sides = BTreeMap::new();
        for (&node, lanes) in regions.lanes.iter().filter(|(node, _)| self.is_kept[**node]) {
            let contested = || {
                lanes
                    .iter()
                    .flatten()
                    .filter(|&&it| versions.sole_side(it).is_some())
                    .find_map(|&it| self.suppliers[it])
            };
            let known = versions.sole_side(node).or(disputes.overruling_place(node)).or_else(contested);
            let side = known.or_else(|| three_way(lanes)).unwrap_or_else(|| {
                let names = [0, 1, 2].map(|side| {
                    let names = lanes[side].iter().filter_map(|&lane| versions.element(lane, side)).map(brief_name);
                    names.reduce(|outer, inner| format!("{outer}, {inner}")).map(|names| names.replace('"', ""))
                });
                disputes.over_value(versions, node, "lane", names)
            });
            sides.insert(node, side);
        }
        sides
    }

    /// Whether the result has an entry that depends on others.
    fn follows(
        &mut self,
        versions: &Versions<'_>,
        regions: &Regions,
        lanes: &BTreeMap<Entry, usize>,
        entry: Entry,
    ) -> bool {
        let parent = (0..3).find_map(|side| versions.parent(entry, side)).unwrap_or(DOCUMENT);
        let has = |side: usize| versions.has(entry, side);
        // A side that lacks the parent has no say on what is in it.
        let inherited = versions.sole_side(parent).map_or_else(|| is_kept_by_both(versions, entry), has);
        if versions.is(entry, Kind::Waypoint) {
            return self.routes.get(&parent).is_some_and(|&side| has(side));
        } else if versions.roles[entry] != Role::Follower {
            return inherited;
        }
        let leaders = SIDES.map(|side| versions.leader(entry, side));
        let leader = leaders.into_iter().flatten().max_by_key(|&leader| self.is_kept[leader]);
        if versions.is(entry, Kind::Edge) {
            let side = self.route(versions, regions, entry, leader);
            self.routes.insert(entry, side);
        }
        let is_in_same_lanes =
            |node| regions.lanes.get(&node).is_some_and(|lanes| lanes[0] == lanes[1] && lanes[0] == lanes[2]);
        match leader {
            Some(leader) if !self.is_kept[leader] => false,
            Some(node) if versions.is(entry, Kind::FlowNodeRef) && !is_in_same_lanes(node) => {
                lanes.get(&node).is_some_and(|&side| has(side))
            }
            Some(leader) => self.suppliers[leader].map_or(inherited, has),
            None => inherited,
        }
    }

    /// The side that rewired an edge's flow, or else the one that did more than stretch the edge.
    fn route(&self, versions: &Versions<'_>, regions: &Regions, edge: Entry, flow: Option<Entry>) -> usize {
        let points = [0, 1, 2].map(|side| Some(versions.element(edge, side)?.cast::<bpmn_ir::Edge<'_>>()?.waypoints()));
        let ends = |flow: Entry| regions.places[flow].map(|place| place.map(|place| place.ends));
        let rewirer = flow.filter(|&flow| ends(flow)[1] != ends(flow)[2]).and_then(|flow| three_way(&ends(flow)));
        let supplier = flow.and_then(|flow| self.suppliers[flow]);
        let by_bends = || three_way(&points.each_ref().map(|points| points.as_ref().map(Vec::len)));
        versions.sole_side(edge).or(supplier).or(rewirer).or_else(|| three_way(&points)).or_else(by_bends).unwrap_or(1)
    }
}

/// Whether a side added an entry, or neither removed it.
fn is_kept_by_both(versions: &Versions<'_>, entry: Entry) -> bool {
    !versions.has(entry, BASE) || SIDES.iter().all(|&side| versions.has(entry, side))
}

/// The members that only `side` has, and that it added or changed, with all that they need. They are kept without their
/// flows to the rest.
fn unconnected(versions: &Versions<'_>, regions: &Regions, region: &Region, side: usize) -> BTreeSet<Entry> {
    let own: BTreeSet<_> = region.members.iter().copied().filter(|&it| versions.sole_side(it) == Some(side)).collect();
    let is_worked_on =
        |it: &Entry| !versions.has(*it, BASE) || is_edited(versions, *it, side) || region.contested.contains(it);
    let mut open: Vec<_> = own.iter().copied().filter(is_worked_on).map(|entry| versions.owner(entry)).collect();
    let mut kept = BTreeSet::new();
    while let Some(entry) = open.pop() {
        let is_wrapper = versions.roles[entry] == Role::Wrapper;
        if !is_wrapper && (!own.contains(&entry) || versions.is(entry, Kind::SequenceFlow)) || !kept.insert(entry) {
            continue;
        }
        let references = versions.element(entry, side).into_iter().flat_map(|element| element.references());
        open.extend(references.filter_map(|reference| versions.entry(side, reference.target()?.handle())));
        open.extend(
            regions.places[entry][side].map(|place| place.parent).into_iter().chain(versions.children(entry, side)),
        );
    }
    let joins_kept = |flow: &Entry| {
        regions.places[*flow][side]
            .is_some_and(|it| it.ends[..2].iter().all(|end| end.is_some_and(|end| kept.contains(&end))))
    };
    let flows: BTreeSet<_> =
        own.iter().copied().filter(|&it| versions.is(it, Kind::SequenceFlow)).filter(joins_kept).collect();
    kept.extend(own.iter().filter(|&&part| flows.contains(&versions.owner(part))));
    &kept & &own
}
