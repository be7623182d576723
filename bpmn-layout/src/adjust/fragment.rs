//! Groups pending nodes into fragments, which are placed as one, and finds what each hangs on.

use std::collections::BTreeMap;

use bpmn_ir::Point;
use petgraph::unionfind::UnionFind;

use crate::canvas::{Canvas, End, Line, Link, Node, State};
use crate::geometry::Rect;

/// Pending flow nodes of one lane that flows connect, or one artifact. Boundary events count with their hosts.
pub(super) struct Fragment {
    /// In ascending order.
    pub members: Vec<usize>,
}

/// How a fragment is tied to what has its place.
#[derive(Default)]
pub(super) struct Ties {
    /// The link that leads in, or for an artifact any link.
    pub entry: Option<Tie>,
    /// The flow on which the process goes on.
    pub exit: Option<Tie>,
    /// The course of the flow that the fragment was inserted into.
    pub guide: Vec<Point>,
    /// Whether it has neighbours at all, placed or not.
    pub is_connected: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Tie {
    pub link: usize,
    pub member: usize,
    pub other: End,
    /// Where `other` is.
    pub rect: Rect,
}

/// The node itself, or the host of a boundary event.
pub(super) fn bearer(canvas: &Canvas, end: End) -> Option<usize> {
    end.node().map(|node| canvas.nodes[node].host.unwrap_or(node))
}

/// The fragments whose scope has its place.
pub(super) fn fragments(canvas: &Canvas) -> Vec<Fragment> {
    let nodes = &canvas.nodes;
    let is_due = |node: &Node| {
        node.state == State::Pending
            && node.host.is_none()
            && node.scope.is_none_or(|scope| nodes[scope].state == State::Placed)
    };
    let flows = || canvas.links.iter().filter(|link| link.line == Line::Sequence);
    let mut degrees = vec![[0; 2]; nodes.len()];
    for (side, end) in flows().flat_map(|link| link.ends.into_iter().enumerate()) {
        end.node().into_iter().for_each(|node| degrees[node][side] += 1);
    }
    // A flow from a split right to a join skips or repeats something. If that has its place, the two belong on
    // either side of it.
    let is_detour = |link: &Link| (0..2).all(|side| link.ends[side].node().is_some_and(|at| degrees[at][side] > 1));
    let mut sets = UnionFind::new(nodes.len());
    for link in flows().filter(|link| !is_detour(link)) {
        if let [Some(a), Some(b)] = link.ends.map(|end| bearer(canvas, end))
            && is_due(&nodes[a])
            && is_due(&nodes[b])
            && (nodes[a].scope, nodes[a].lane) == (nodes[b].scope, nodes[b].lane)
        {
            sets.union(a, b);
        }
    }
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, node) in nodes.iter().enumerate().filter(|(_, node)| is_due(node)) {
        groups.entry((node.role.is_artifact(), sets.find(index))).or_default().push(index);
    }
    groups.into_values().map(|members| Fragment { members }).collect()
}

impl Fragment {
    pub fn ties(&self, canvas: &Canvas) -> Ties {
        let is_member = |end| bearer(canvas, end).is_some_and(|node| self.members.binary_search(&node).is_ok());
        let is_artifact = canvas.nodes[self.members[0]].role.is_artifact();
        let (mut ties, mut entries, mut exits, mut others) = (Ties::default(), Vec::new(), Vec::new(), Vec::new());
        for &member in &self.members {
            for (index, link) in canvas.links_at(member) {
                let Some(side) = (0..2).find(|&side| !is_member(link.ends[side])) else { continue };
                ties.is_connected |= is_artifact || link.line == Line::Sequence;
                let other = link.ends[side];
                let list = match (link.line, side) {
                    (Line::Sequence, 0) => &mut entries,
                    (Line::Sequence, _) => &mut exits,
                    (Line::Association, _) => &mut others,
                    (Line::Message, _) => continue,
                };
                list.extend(canvas.end_rect(other).map(|rect| Tie { link: index, member, other, rect }));
            }
        }
        let course = |tie: &Tie| -> &Link { &canvas.links[tie.link] };
        let starts_at =
            |link: &Link, rect: Rect| link.points.first().is_some_and(|&p| rect.distance(Rect::at(p)) < 10.0);
        // A compensation handler hangs on its event by an association.
        let associated = others.first().filter(|_| !ties.is_connected || is_artifact);
        // Of several flows that it was inserted into, it follows the one that comes from nearest, so that none turns back.
        let heading = canvas.nodes[self.members[0]].heading;
        let run = |tie: &Tie| {
            let end = course(tie).points.last().map_or(0.0, |&end| heading.to_local(end).x);
            Some(end - heading.to_local(tie.rect.center()).x).filter(|&run| run >= 0.0).unwrap_or(f64::INFINITY)
        };
        let inserted = entries.iter().filter(|tie| starts_at(course(tie), tie.rect));
        let inserted = inserted.min_by(|a, b| run(a).total_cmp(&run(b)));
        ties.entry = inserted.or(entries.first()).or(associated).copied();
        if let Some(entry) = ties.entry.filter(|_| !is_artifact) {
            let halves = [&entry].into_iter().chain(&exits).map(course);
            ties.guide =
                halves.into_iter().find(|l| starts_at(l, entry.rect)).map(|l| l.points.clone()).unwrap_or_default();
        }
        let distance = |tie: &Tie| ties.guide.last().map_or(0.0, |&end| tie.rect.distance(Rect::at(end)));
        let is_exception = |tie: &Tie| course(tie).ends[0] != End::Node(tie.member);
        let order =
            |a: &&Tie, b: &&Tie| is_exception(a).cmp(&is_exception(b)).then(distance(a).total_cmp(&distance(b)));
        ties.exit = exits.iter().min_by(order).copied();
        ties
    }
}
