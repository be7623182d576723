//! One cluster as a graph. A boundary event is folded into its host, and the contents of a sub-process into that.

use std::collections::VecDeque;
use std::ops::Range;

use bpmn_ir::Kind;
use rustc_hash::FxHashMap;

use super::Cluster;
use crate::canvas::{Canvas, Line, Role};
use crate::draw::measure::Measures;
use crate::geometry::Size;

#[derive(Default)]
pub(super) struct Graph {
    pub vertices: Vec<Vertex>,
    pub edges: Vec<Edge>,
    pub messages: Vec<[MessageEnd; 2]>,
    /// The bands, from the top down.
    pub bands: Vec<Band>,
}

/// An innermost lane, or a frame without lanes.
#[derive(Clone, Copy)]
pub(super) struct Band {
    pub frame: usize,
    pub lane: Option<usize>,
}

pub(super) struct Vertex {
    pub node: usize,
    pub role: Role,
    pub is_start: bool,
    pub size: Size,
    pub label: Size,
    pub overhang: f64,
    pub headroom: f64,
    pub band: usize,
    pub outgoing: Vec<usize>,
    pub incoming: Vec<usize>,
    pub messages: Vec<usize>,
    /// For an artifact, the vertices that it is linked to, each with the link's offset from that vertex's centre.
    pub anchors: Vec<(usize, f64)>,
}

/// A sequence flow, or the association to a compensation handler.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub link: usize,
    pub from: usize,
    pub to: usize,
    /// If the edge starts at a boundary event, how far that lies right of the centre of `from`.
    pub boundary_offset: Option<f64>,
    pub is_association: bool,
    pub label: Size,
}

/// An end of a message flow.
#[derive(Clone, Copy)]
pub(super) struct MessageEnd {
    /// The vertex, or `None` if the message flow ends on a pool.
    pub vertex: Option<usize>,
    pub offset: f64,
    pub band: usize,
}

pub(super) fn build(canvas: &Canvas, measures: &Measures, cluster: &Cluster) -> Graph {
    let mut graph = Graph::default();
    let spans = graph.add_bands(canvas, cluster);
    let mut vertex_of = FxHashMap::default();
    let mut allowed = Vec::new();
    for &index in &cluster.nodes {
        let node = canvas.nodes[index];
        let Some(span) = node.lane.or(node.scope).and_then(|frame| spans.get(&frame)) else { continue };
        if node.role != Role::Lane && node.host.is_none() {
            vertex_of.insert(index, graph.vertices.len());
            allowed.push(span.clone());
            graph.vertices.push(Vertex {
                node: index,
                role: node.role,
                is_start: node.kind == Kind::StartEvent,
                size: node.rect.size(),
                label: node.label.size(),
                overhang: measures.overhangs[index],
                headroom: measures.headrooms[index],
                band: span.start,
                outgoing: Vec::new(),
                incoming: Vec::new(),
                messages: Vec::new(),
                anchors: Vec::new(),
            });
        }
    }
    let mut messages = Vec::new();
    for &index in &cluster.links {
        let link = &canvas.links[index];
        let [Some(source), Some(target)] = link.ends.map(|end| canvas.anchor(end)) else { continue };
        let [a, b] = [source, target].map(|node| enclosing_vertex(canvas, measures, &vertex_of, node));
        match (a, b) {
            _ if link.line == Line::Message => messages.push([(source, a), (target, b)]),
            (Some(a), Some(b)) if [a, b].iter().any(|end| graph.vertices[end.0].role.is_artifact()) => {
                graph.vertices[a.0].anchors.push(b);
                graph.vertices[b.0].anchors.push(a);
            }
            (Some((from, offset)), Some((to, _))) if canvas.is_flow(link) => {
                graph.vertices[from].outgoing.push(graph.edges.len());
                graph.vertices[to].incoming.push(graph.edges.len());
                let boundary_offset = canvas.nodes[source].host.map(|_| offset);
                let (is_association, label) = (link.line == Line::Association, link.label.size());
                graph.edges.push(Edge { link: index, from, to, boundary_offset, is_association, label });
            }
            _ => {}
        }
    }
    graph.inherit_bands(&allowed);
    for ends in messages {
        graph.add_message(ends.map(|(node, vertex)| match vertex {
            Some((vertex, offset)) => MessageEnd { vertex: Some(vertex), offset, band: graph.vertices[vertex].band },
            None => MessageEnd { vertex: None, offset: 0.0, band: spans.get(&node).map_or(0, |span| span.start) },
        }));
    }
    graph
}

/// Returns the vertex that a node is or is folded into, and how far the node lies right of that vertex's centre.
fn enclosing_vertex(
    canvas: &Canvas,
    measures: &Measures,
    vertex_of: &FxHashMap<usize, usize>,
    mut node: usize,
) -> Option<(usize, f64)> {
    let mut offset = 0.0;
    while !vertex_of.contains_key(&node) {
        let inner = &canvas.nodes[node];
        let outer = inner.host.or(inner.scope)?;
        let half = canvas.nodes[outer].rect.width() / 2.0;
        offset +=
            if inner.host.is_some() { half - measures.boundary_offsets[node] } else { inner.rect.center().x - half };
        node = outer;
    }
    Some((vertex_of[&node], offset))
}

impl Graph {
    /// Adds a message flow, unless it stays within one pool.
    fn add_message(&mut self, ends: [MessageEnd; 2]) {
        if self.bands[ends[0].band].frame != self.bands[ends[1].band].frame {
            for vertex in ends.iter().filter_map(|end| end.vertex) {
                self.vertices[vertex].messages.push(self.messages.len());
            }
            self.messages.push(ends);
        }
    }

    /// Returns the ends of each message flow at a vertex: the one at the vertex, and the other one.
    pub fn message_ends(&self, vertex: usize) -> impl Iterator<Item = (MessageEnd, MessageEnd)> {
        let ends = self.vertices[vertex].messages.iter().map(|&message| self.messages[message]);
        ends.map(move |[a, b]| if a.vertex == Some(vertex) { (a, b) } else { (b, a) })
    }

    /// Counts the edges that leave a vertex's boundary events.
    pub fn handlers(&self, vertex: usize) -> usize {
        self.vertices[vertex].outgoing.iter().filter(|&&edge| self.edges[edge].boundary_offset.is_some()).count()
    }

    /// Returns the predecessors and successors of a vertex.
    pub fn neighbours(&self, vertex: usize) -> impl Iterator<Item = usize> {
        let Vertex { outgoing, incoming, .. } = &self.vertices[vertex];
        outgoing.iter().map(|&edge| self.edges[edge].to).chain(incoming.iter().map(|&edge| self.edges[edge].from))
    }

    /// Adds the cluster's bands, and returns the range of them that each frame and lane covers.
    fn add_bands(&mut self, canvas: &Canvas, cluster: &Cluster) -> FxHashMap<usize, Range<usize>> {
        let mut lanes: FxHashMap<Option<usize>, Vec<usize>> = FxHashMap::default();
        for &lane in cluster.nodes.iter().filter(|&&node| canvas.nodes[node].role == Role::Lane) {
            lanes.entry(canvas.nodes[lane].scope).or_default().push(lane);
        }
        let mut spans = FxHashMap::default();
        for &frame in &cluster.frames {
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

    /// Puts each vertex that no innermost lane lists into the band of the nearest vertex that one does.
    fn inherit_bands(&mut self, allowed: &[Range<usize>]) {
        let mut is_settled: Vec<_> = allowed.iter().map(|span| span.len() == 1).collect();
        let mut queue: VecDeque<_> = (0..allowed.len()).filter(|&vertex| is_settled[vertex]).collect();
        while let Some(vertex) = queue.pop_front() {
            let anchors = self.vertices[vertex].anchors.iter().map(|anchor| anchor.0);
            let anchors = anchors.filter(|&other| self.vertices[other].role.is_artifact());
            let open: Vec<_> = self.neighbours(vertex).chain(anchors).filter(|&other| !is_settled[other]).collect();
            for other in open {
                let span = &allowed[other];
                self.vertices[other].band = self.vertices[vertex].band.clamp(span.start, span.end - 1);
                is_settled[other] = true;
                queue.push_back(other);
            }
        }
    }
}
