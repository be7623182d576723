//! Groups pending nodes into fragments, each of which is placed as a whole, and finds their placed neighbours.

use std::collections::BTreeMap;

use bpmn_ir::Point;
use petgraph::unionfind::UnionFind;

use crate::canvas::{Canvas, End, Line, Link, Node, State};
use crate::geometry::{Heading, Rect};

/// Pending flow nodes of one lane that flows connect, or one artifact. Boundary events count with their hosts.
pub(super) struct Fragment {
    /// The indices of the nodes, in ascending order.
    pub members: Vec<usize>,
    /// The incoming flow, or for an artifact any of its links.
    pub entry: Option<Connection>,
    /// The outgoing flow on which the process continues.
    pub exit: Option<Connection>,
    /// The waypoints of the flow that the fragment was inserted into.
    pub old_route: Vec<Point>,
    /// Whether the fragment has any neighbours, placed or not.
    pub is_connected: bool,
}

/// A link between a `member` of a fragment and an `other` end that is placed.
#[derive(Clone, Copy)]
pub(super) struct Connection {
    pub link: usize,
    pub member: usize,
    pub other: End,
    /// The bounds of `other`.
    pub rect: Rect,
}

/// Returns the node at an end, or its host if it is a boundary event.
pub(super) fn host_or_self(canvas: &Canvas, end: End) -> Option<usize> {
    end.node().map(|node| canvas.nodes[node].host.unwrap_or(node))
}

/// Returns the members of each fragment whose pool or sub-process is placed.
pub(super) fn fragments(canvas: &Canvas) -> Vec<Vec<usize>> {
    let nodes = &canvas.nodes;
    let is_pending = |node: &Node| {
        node.state == State::Pending
            && node.host.is_none()
            && node.scope.is_none_or(|scope| nodes[scope].state == State::Placed)
    };
    let flows = || canvas.links.iter().filter(|link| link.line == Line::Sequence);
    let mut degrees = vec![[0; 2]; nodes.len()];
    for (side, end) in flows().flat_map(|link| link.ends.into_iter().enumerate()) {
        if let End::Node(node) = end {
            degrees[node][side] += 1;
        }
    }
    // A flow from a split straight to a join skips or repeats other nodes. If those are placed, the split and the join
    // belong on either side of them, and so not in one fragment.
    let is_bypass = |link: &Link| (0..2).all(|side| link.ends[side].node().is_some_and(|at| degrees[at][side] > 1));
    let mut sets = UnionFind::new(nodes.len());
    for link in flows().filter(|link| !is_bypass(link)) {
        if let [Some(a), Some(b)] = link.ends.map(|end| host_or_self(canvas, end))
            && is_pending(&nodes[a])
            && is_pending(&nodes[b])
            && (nodes[a].scope, nodes[a].lane) == (nodes[b].scope, nodes[b].lane)
        {
            sets.union(a, b);
        }
    }
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, node) in nodes.iter().enumerate().filter(|(_, node)| is_pending(node)) {
        groups.entry((node.role.is_artifact(), sets.find(index))).or_default().push(index);
    }
    groups.into_values().collect()
}

impl Fragment {
    /// Finds how `members` are connected to what is placed now.
    pub fn new(canvas: &Canvas, members: Vec<usize>) -> Self {
        let is_member = |end| host_or_self(canvas, end).is_some_and(|node| members.binary_search(&node).is_ok());
        let is_artifact = canvas.nodes[members[0]].role.is_artifact();
        let (mut is_connected, mut entries, mut exits, mut associations) = (false, Vec::new(), Vec::new(), Vec::new());
        for &member in &members {
            for (index, link) in canvas.links_at(member) {
                let Some(side) = (0..2).find(|&side| !is_member(link.ends[side])) else { continue };
                is_connected |= is_artifact || link.line == Line::Sequence;
                let other = link.ends[side];
                let list = match (link.line, side) {
                    (Line::Sequence, 0) => &mut entries,
                    (Line::Sequence, _) => &mut exits,
                    (Line::Association, _) => &mut associations,
                    (Line::Message, _) => continue,
                };
                list.extend(canvas.end_rect(other).map(|rect| Connection { link: index, member, other, rect }));
            }
        }
        // A compensation handler is connected to its event by an association.
        let associated = associations.first().filter(|_| !is_connected || is_artifact);
        let entry = main_entry(canvas, &entries, canvas.nodes[members[0]].heading).or(associated).copied();
        // Either half of the flow that was split may have kept its waypoints.
        let mut halves = entry.iter().chain(&exits).map(|it| &canvas.links[it.link]);
        let old = entry.filter(|_| !is_artifact).and_then(|entry| halves.find(|link| starts_at(link, entry.rect)));
        let old_route = old.map(|link| link.points.clone()).unwrap_or_default();
        Self { exit: main_exit(canvas, &exits, &old_route), members, entry, old_route, is_connected }
    }

    /// For an artifact, returns the node that it is linked to.
    pub fn owner(&self, canvas: &Canvas) -> Option<usize> {
        self.entry?.other.node().filter(|_| canvas.nodes[self.members[0]].role.is_artifact())
    }
}

fn starts_at(link: &Link, rect: Rect) -> bool {
    link.points.first().is_some_and(|&point| rect.distance(Rect::at(point)) < 10.0)
}

/// Of the flows that a fragment was inserted into, returns the shortest forward one, so that none has to turn back.
/// If there is no such flow, returns the first of `entries`.
fn main_entry<'a>(canvas: &Canvas, entries: &'a [Connection], heading: Heading) -> Option<&'a Connection> {
    let advance = |it: &Connection| {
        let end = canvas.links[it.link].points.last().map_or(0.0, |&end| heading.to_local(end).x);
        Some(end - heading.to_local(it.rect.center()).x).filter(|&advance| advance >= 0.0).unwrap_or(f64::INFINITY)
    };
    let inserted = entries.iter().filter(|it| starts_at(&canvas.links[it.link], it.rect));
    inserted.min_by(|a, b| advance(a).total_cmp(&advance(b))).or(entries.first())
}

/// Returns the outgoing flow whose target is nearest to where the old flow ended. Those of boundary events come last.
fn main_exit(canvas: &Canvas, exits: &[Connection], old_route: &[Point]) -> Option<Connection> {
    let is_exception = |it: &Connection| canvas.links[it.link].ends[0] != End::Node(it.member);
    let distance = |it: &Connection| old_route.last().map_or(0.0, |&end| it.rect.distance(Rect::at(end)));
    exits.iter().copied().min_by(|a, b| is_exception(a).cmp(&is_exception(b)).then(distance(a).total_cmp(&distance(b))))
}
