//! The passes that pair the nodes of two graphs.

use std::collections::{HashMap, VecDeque};

use super::graph::{Node, hash, surroundings};

/// What two nodes must agree in. `None` leaves a node out.
type Key<'k> = &'k dyn Fn(&Node<'_>) -> Option<u64>;

/// The old and the new nodes that share a key, in document order.
type Group = [Vec<usize>; 2];

pub(super) struct Matcher<'f> {
    /// The old nodes and the new ones.
    pub(super) sides: [Vec<Node<'f>>; 2],
}

impl<'f> Matcher<'f> {
    pub(super) fn new(old: Vec<Node<'f>>, new: Vec<Node<'f>>) -> Self {
        Self { sides: [old, new] }
    }

    pub(super) fn pairs(&self) -> Vec<(usize, usize)> {
        self.sides[0].iter().enumerate().filter_map(|(at, node)| Some((at, node.partner?))).collect()
    }

    /// The pairs of unmatched nodes whose key occurs exactly once on each side.
    pub(super) fn unique(&self, key: Key<'_>) -> Vec<(usize, usize)> {
        self.group_all(|side, at| key(&self.sides[side][at])).iter().filter_map(only_pair).collect()
    }

    pub(super) fn match_unique(&mut self, key: Key<'_>) {
        self.join_unique(&self.group_all(|side, at| key(&self.sides[side][at])));
    }

    /// Matches nodes whose content, flows and neighbours together are unique on each side.
    pub(super) fn match_by_neighbours(&mut self) {
        let colours = self.surroundings(2, &|node| node.content);
        let groups = self.group_all(|side, at| self.sides[side][at].ends.is_none().then_some(colours[side][at]));
        self.join_unique(&groups);
    }

    /// Matches flows whose ends are matched: those with the same content first.
    pub(super) fn match_by_ends(&mut self) {
        for by_content in [true, false] {
            let groups = self.group_all(|side, at| {
                let node = &self.sides[side][at];
                let as_old =
                    |end: usize| self.sides[side][end].partner.map(|other| if side == 0 { end } else { other });
                Some(hash((as_old(node.ends?.0)?, as_old(node.ends?.1)?, by_content.then_some(node.content))))
            });
            for pair in groups.into_iter().flat_map(|[old, new]| old.into_iter().zip(new)) {
                self.join(pair);
            }
        }
    }

    /// Matches nodes that are alike up to `RADIUS` links away. Where several are, as in equal branches, it picks one
    /// pair and matches that pair's neighbours before the next, so that all its choices fit together.
    pub(super) fn match_twins(&mut self, own: &dyn Fn(&Node<'_>) -> u64) {
        const RADIUS: usize = 32;
        let colours = self.surroundings(RADIUS, own);
        let (mut fresh, mut ties) = (Vec::new(), [Vec::new(), Vec::new()]);
        // Ties along a flow are broken first, since nodes that merely share a scope may follow different nodes.
        let mut groups: Vec<_> =
            self.group_all(|side, at| Some(colours[side][at])).into_iter().map(|g| (g, 1)).collect();
        loop {
            for (group, rank) in groups.drain(..) {
                match only_pair(&group) {
                    Some(pair) if self.is_free(pair) => {
                        self.join(pair);
                        fresh.push(pair);
                    }
                    Some(_) => {}
                    None => ties[rank].push(self.by_preference(group)),
                }
            }
            let mut choose = || ties.iter_mut().find_map(|ties| self.next_choice(ties));
            let Some(pair) = fresh.pop().or_else(&mut choose) else { return };
            self.join(pair);
            for is_downward in [false, true] {
                let near = self.group_around(pair, is_downward, |side, at| Some(colours[side][at]));
                groups.extend(near.into_iter().map(|group| (group, usize::from(is_downward))));
            }
        }
    }

    /// Matches nodes whose key no other in their scope or lane has.
    pub(super) fn match_within(&mut self, key: Key<'_>) {
        for pair in self.pairs() {
            let groups = self.group_around(pair, true, |side, at| key(&self.sides[side][at]));
            self.join_unique(&groups);
        }
    }

    /// Matches the neighbours of pairs, and theirs in turn, where one of the keys leaves no choice.
    pub(super) fn spread(&mut self, keys: &[Key<'_>]) {
        let mut open = VecDeque::from(self.pairs());
        while let Some(pair) = open.pop_front() {
            for key in keys {
                let groups = self.group_around(pair, false, |side, at| key(&self.sides[side][at]));
                for found in groups.iter().filter_map(only_pair) {
                    if self.is_free(found) {
                        self.join(found);
                        open.push_back(found);
                    }
                }
            }
        }
    }

    fn is_free(&self, (old, new): (usize, usize)) -> bool {
        self.sides[0][old].partner.is_none() && self.sides[1][new].partner.is_none()
    }

    fn join(&mut self, (old, new): (usize, usize)) {
        (self.sides[0][old].partner, self.sides[1][new].partner) = (Some(new), Some(old));
    }

    /// Matches the groups that have exactly one node on each side.
    fn join_unique(&mut self, groups: &[Group]) {
        for pair in groups.iter().filter_map(only_pair) {
            self.join(pair);
        }
    }

    fn surroundings(&self, rounds: usize, own: &dyn Fn(&Node<'_>) -> u64) -> [Vec<u64>; 2] {
        [0, 1].map(|side| surroundings(&self.sides[side], side == 0, rounds, own))
    }

    /// Sorts a group so that popping gives its pairs: by id if both sides have the same ids, else as in the file.
    fn by_preference(&self, mut group: Group) -> Group {
        let ids = |side: usize| {
            let mut ids: Vec<_> = group[side].iter().map(|&at| self.sides[side][at].id).collect();
            ids.sort_unstable();
            ids
        };
        let has_same_ids = ids(0) == ids(1);
        for (nodes, members) in self.sides.iter().zip(&mut group) {
            members.sort_by_key(|&at| std::cmp::Reverse((nodes[at].id.filter(|_| has_same_ids), at)));
        }
        group
    }

    /// The next two unmatched nodes of the latest group that still has any.
    fn next_choice(&self, ties: &mut Vec<Group>) -> Option<(usize, usize)> {
        loop {
            let group = ties.last_mut()?;
            let [old, new] = [0, 1].map(|side| {
                std::iter::from_fn(|| group[side].pop()).find(|&at| self.sides[side][at].partner.is_none())
            });
            if let Some(pair) = old.zip(new) {
                return Some(pair);
            }
            ties.pop();
        }
    }

    fn group_all(&self, key: impl Fn(usize, usize) -> Option<u64>) -> Vec<Group> {
        self.group((0..2).flat_map(|side| (0..self.sides[side].len()).map(move |at| (side, at, 0))), key)
    }

    fn group_around(
        &self,
        (old, new): (usize, usize),
        is_downward: bool,
        key: impl Fn(usize, usize) -> Option<u64>,
    ) -> Vec<Group> {
        let links = [old, new].into_iter().enumerate().flat_map(|(side, at)| {
            let links = self.sides[side][at].links.iter().filter(move |link| link.is_downward == is_downward);
            links.map(move |link| (side, link.to, link.role))
        });
        self.group(links, key)
    }

    /// Groups unmatched nodes, given as side, index and role, by family, role and key. One-sided groups are left out.
    fn group(
        &self,
        nodes: impl Iterator<Item = (usize, usize, u64)>,
        key: impl Fn(usize, usize) -> Option<u64>,
    ) -> Vec<Group> {
        let (mut places, mut groups) = (HashMap::new(), Vec::<Group>::new());
        for (side, at, role) in nodes.filter(|&(side, at, _)| self.sides[side][at].partner.is_none()) {
            let Some(key) = key(side, at) else { continue };
            let place = *places.entry((self.sides[side][at].family, role, key)).or_insert(groups.len());
            groups.resize_with(groups.len().max(place + 1), Group::default);
            groups[place][side].push(at);
        }
        groups.retain(|group| group.iter().all(|side| !side.is_empty()));
        groups
    }
}

fn only_pair([old, new]: &Group) -> Option<(usize, usize)> {
    (old.len() == 1 && new.len() == 1).then(|| (old[0], new[0]))
}
