//! One block as a graph: boundary events and the contents of sub-processes are folded into what carries them.

use std::collections::VecDeque;
use std::ops::Range;

use bpmn_ir::Kind;
use rustc_hash::FxHashMap;

use super::Block;
use crate::canvas::{Canvas, Line, Role};
use crate::draw::measure::Measures;
use crate::geometry::Size;

#[derive(Default)]
pub(super) struct Graph {
    pub members: Vec<Member>,
    pub steps: Vec<Step>,
    pub messages: Vec<[Tip; 2]>,
    /// From the top down.
    pub bands: Vec<Band>,
}

/// An innermost lane, or a frame without lanes.
#[derive(Clone, Copy)]
pub(super) struct Band {
    pub frame: usize,
    pub lane: Option<usize>,
}

pub(super) struct Member {
    pub node: usize,
    pub role: Role,
    pub is_start: bool,
    pub size: Size,
    pub label: Size,
    pub overhang: f64,
    pub band: usize,
    pub outgoing: Vec<usize>,
    pub incoming: Vec<usize>,
    pub messages: Vec<usize>,
    /// For an artifact, the members that it is linked to, each with the distance from its centre.
    pub anchors: Vec<(usize, f64)>,
}

/// A link that orders two members.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub link: usize,
    pub from: usize,
    pub to: usize,
    /// If it starts at a boundary event, the distance of that from the centre of `from`.
    pub seat: Option<f64>,
    pub label: Size,
}

/// An end of a message flow.
#[derive(Clone, Copy)]
pub(super) struct Tip {
    /// `None` at a pool.
    pub member: Option<usize>,
    pub offset: f64,
    pub band: usize,
}

pub(super) fn build(canvas: &Canvas, measures: &Measures, block: &Block) -> Graph {
    let mut graph = Graph::default();
    let spans = graph.add_bands(canvas, block);
    let mut member_of = FxHashMap::default();
    let mut allowed = Vec::new();
    for &index in &block.nodes {
        let node = canvas.nodes[index];
        let Some(span) = node.lane.or(node.scope).and_then(|frame| spans.get(&frame)) else { continue };
        if node.role != Role::Lane && node.host.is_none() {
            member_of.insert(index, graph.members.len());
            allowed.push(span.clone());
            graph.members.push(Member {
                node: index,
                role: node.role,
                is_start: node.kind == Kind::StartEvent,
                size: node.rect.size(),
                label: node.label.size(),
                overhang: measures.overhangs[index],
                band: span.start,
                outgoing: Vec::new(),
                incoming: Vec::new(),
                messages: Vec::new(),
                anchors: Vec::new(),
            });
        }
    }
    let carrier = |mut node: usize| {
        let mut offset = 0.0;
        loop {
            if let Some(&member) = member_of.get(&node) {
                return Some((member, offset));
            }
            let outer = canvas.nodes[node].host.or(canvas.nodes[node].scope)?;
            let half = canvas.nodes[outer].rect.width() / 2.0;
            let is_seated = canvas.nodes[node].host.is_some();
            offset += if is_seated {
                half - measures.boundary_offsets[node]
            } else {
                canvas.nodes[node].rect.center().x - half
            };
            node = outer;
        }
    };
    let mut messages = Vec::new();
    for &index in &block.links {
        let link = &canvas.links[index];
        let [Some(source), Some(target)] = link.ends.map(|end| canvas.anchor(end)) else { continue };
        match (carrier(source), carrier(target)) {
            (a, b) if link.line == Line::Message => messages.push([(source, a), (target, b)]),
            (Some(a), Some(b)) if [a, b].iter().any(|end| graph.members[end.0].role.is_artifact()) => {
                graph.members[a.0].anchors.push(b);
                graph.members[b.0].anchors.push(a);
            }
            (Some((from, offset)), Some((to, _))) if canvas.is_flow(link) => {
                graph.members[from].outgoing.push(graph.steps.len());
                graph.members[to].incoming.push(graph.steps.len());
                let seat = canvas.nodes[source].host.map(|_| offset);
                let label = link.label.size();
                graph.steps.push(Step { link: index, from, to, seat, label });
            }
            _ => {}
        }
    }
    graph.spread_bands(&allowed);
    for ends in messages {
        let tips = ends.map(|(node, carrier)| match carrier {
            Some((member, offset)) => Tip { member: Some(member), offset, band: graph.members[member].band },
            None => Tip { member: None, offset: 0.0, band: spans.get(&node).map_or(0, |span| span.start) },
        });
        if graph.bands[tips[0].band].frame != graph.bands[tips[1].band].frame {
            tips.iter()
                .filter_map(|tip| tip.member)
                .for_each(|at| graph.members[at].messages.push(graph.messages.len()));
            graph.messages.push(tips);
        }
    }
    graph
}

impl Graph {
    /// The ends of a member's messages: its own, and the far one.
    pub fn tips(&self, member: usize) -> impl Iterator<Item = (Tip, Tip)> {
        let ends = self.members[member].messages.iter().map(|&message| self.messages[message]);
        ends.map(move |[a, b]| if a.member == Some(member) { (a, b) } else { (b, a) })
    }

    /// The members one step before or after a member.
    pub fn neighbours(&self, member: usize) -> impl Iterator<Item = usize> {
        let Member { outgoing, incoming, .. } = &self.members[member];
        outgoing.iter().map(|&step| self.steps[step].to).chain(incoming.iter().map(|&step| self.steps[step].from))
    }

    /// Returns the bands that each frame and lane covers.
    fn add_bands(&mut self, canvas: &Canvas, block: &Block) -> FxHashMap<usize, Range<usize>> {
        let mut lanes: FxHashMap<Option<usize>, Vec<usize>> = FxHashMap::default();
        for &lane in block.nodes.iter().filter(|&&node| canvas.nodes[node].role == Role::Lane) {
            lanes.entry(canvas.nodes[lane].scope).or_default().push(lane);
        }
        let mut spans = FxHashMap::default();
        for &frame in &block.frames {
            let lanes = lanes.remove(&Some(frame)).unwrap_or_default();
            let is_innermost =
                |&at: &usize| lanes.get(at + 1).is_none_or(|&it| canvas.nodes[it].lane != Some(lanes[at]));
            let innermost = (0..lanes.len()).filter(is_innermost).map(|at| Some(lanes[at]));
            for lane in innermost.chain(lanes.is_empty().then_some(None)) {
                let band = self.bands.len();
                self.bands.push(Band { frame, lane });
                for outer in std::iter::successors(lane, |&lane| canvas.nodes[lane].lane).chain([frame]) {
                    spans.entry(outer).or_insert(band..band).end = band + 1;
                }
            }
        }
        spans
    }

    /// A member that no innermost lane lists joins the nearest member that one does.
    fn spread_bands(&mut self, allowed: &[Range<usize>]) {
        let mut is_settled: Vec<_> = allowed.iter().map(|span| span.len() == 1).collect();
        let mut due: VecDeque<_> = (0..allowed.len()).filter(|&member| is_settled[member]).collect();
        while let Some(member) = due.pop_front() {
            let anchors = self.members[member].anchors.iter().map(|anchor| anchor.0);
            let anchors = anchors.filter(|&other| self.members[other].role.is_artifact());
            let open: Vec<_> = self.neighbours(member).chain(anchors).filter(|&other| !is_settled[other]).collect();
            for other in open {
                let span = &allowed[other];
                self.members[other].band = self.members[member].band.clamp(span.start, span.end - 1);
                is_settled[other] = true;
                due.push_back(other);
            }
        }
    }
}
