//! What one diagram shows, without any geometry.

use bpmn_ir::Handle;

pub(super) use crate::canvas::{End, Line, Role};

/// A frame comes before the frames inside it.
#[derive(Default)]
pub(super) struct Sheet {
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    /// Each group with the nodes that it enclosed.
    pub groups: Vec<(usize, Vec<usize>)>,
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    /// `None` for the unseen pool of what has no pool.
    pub element: Option<Handle>,
    pub role: Role,
    /// The pool or expanded sub-process that it is drawn in.
    pub parent: Option<usize>,
    /// Its innermost lane within that parent. For a lane, the one around it.
    pub lane: Option<usize>,
    /// The activity on whose border it sits.
    pub host: Option<usize>,
    pub is_start: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub element: Handle,
    pub line: Line,
    pub ends: [End; 2],
}

impl Link {
    /// Its ends, unless one of them is on another link.
    pub fn nodes(self) -> Option<[usize; 2]> {
        Some([self.ends[0].node()?, self.ends[1].node()?])
    }
}

impl Sheet {
    /// The sub-processes and the pool around a node, from the inside out.
    pub fn frames(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.nodes[node].parent, |&frame| self.nodes[frame].parent)
    }

    /// Whether a link orders its ends: a sequence flow, or the association to a compensation handler.
    pub fn is_step(&self, link: Link) -> bool {
        let Some([from, to]) = link.nodes().map(|ends| ends.map(|end| self.nodes[end])) else { return false };
        let compensates = from.host.is_some() && matches!(to.role, Role::Activity | Role::Expanded);
        link.line == Line::Sequence || link.line == Line::Association && compensates
    }

    /// The node that stands for an end: for a link, one of its own ends, and a pool only if both are.
    pub fn anchor(&self, end: End) -> Option<usize> {
        let End::Link(link) = end else { return end.node() };
        self.links[link].nodes()?.into_iter().min_by_key(|&node| self.nodes[node].role == Role::Pool)
    }
}
