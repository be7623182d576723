//! Gives each flow node its x: as far left as its flows allow, and in line with the other end of its message flow.

use std::collections::{BTreeMap, BTreeSet};

use super::cycles::Order;
use super::graph::{Edge, Graph, Vertex};
use crate::canvas::Role;

/// Unconnected components stand side by side up to this width, or that of the widest component.
const SHELF_WIDTH: f64 = 700.0;

/// Returns the x of the centre of each vertex.
pub(super) fn assign(graph: &Graph, order: &Order, spacing: f64) -> Vec<f64> {
    let distances: Vec<_> = graph.edges.iter().map(|&edge| distance(graph, edge, spacing)).collect();
    let partners = partners(graph);
    let mut x = longest_paths(graph, order, &distances, &partners);
    pull_sources(graph, order, &distances, &partners, &mut x);
    pack_components(graph, order, spacing, &mut x);
    x
}

/// Returns half the width of a vertex or of its label, whichever is wider.
pub(super) fn half_width(vertex: &Vertex) -> f64 {
    (vertex.size.width.max(vertex.label.width) / 2.0).ceil()
}

/// Returns the least distance between the centres of an edge's ends.
fn distance(graph: &Graph, edge: Edge, spacing: f64) -> f64 {
    let (from, to) = (&graph.vertices[edge.from], &graph.vertices[edge.to]);
    // A lone compensation handler stands right under its event, where it is in the way of no other branch.
    if let Some(offset) = edge.boundary_offset.filter(|_| edge.is_association && graph.handlers(edge.from) == 1) {
        return offset;
    }
    // The branches of one split start in line.
    let siblings =
        from.outgoing.iter().take(8).map(|&other| graph.edges[other]).filter(|other| other.boundary_offset.is_none());
    let siblings =
        siblings.filter(|other| edge.boundary_offset.is_none() && graph.vertices[other.to].incoming.len() == 1);
    let gap = spacing.max(siblings.map(|other| other.label.width).fold(edge.label.width, f64::max) + 18.0);
    let start = from.size.width / 2.0 - if edge.boundary_offset.is_some() { 25.0 } else { 0.0 };
    let labels = (from.label.width + to.label.width) / 2.0 + 10.0;
    (start + gap + to.size.width / 2.0).max(labels).ceil()
}

/// Returns for each vertex the message partner that it should line up with, and its offset from that one's centre.
fn partners(graph: &Graph) -> Vec<Option<(usize, f64)>> {
    let mut partners = vec![None; graph.vertices.len()];
    for [a, b] in &graph.messages {
        let is_free = |&vertex: &usize| partners[vertex].is_none() && !graph.vertices[vertex].role.is_artifact();
        if let (Some(from), Some(to)) = (a.vertex.filter(is_free), b.vertex.filter(is_free)) {
            (partners[from], partners[to]) = (Some((to, b.offset - a.offset)), Some((from, a.offset - b.offset)));
        }
    }
    partners
}

/// Longest-path layering. A vertex with a message partner waits for it, as long as any other vertex can be placed.
fn longest_paths(graph: &Graph, order: &Order, distances: &[f64], partners: &[Option<(usize, f64)>]) -> Vec<f64> {
    let vertices = &graph.vertices;
    let mut x: Vec<_> = vertices.iter().map(half_width).collect();
    let mut unplaced_inputs: Vec<_> = vertices.iter().map(|vertex| order.forward(&vertex.incoming).count()).collect();
    let mut ready: Vec<_> = order.vertices.iter().copied().filter(|&vertex| unplaced_inputs[vertex] == 0).collect();
    let mut is_done = vec![false; vertices.len()];
    let (mut waiting, mut lines) = (BTreeSet::new(), BTreeMap::new());
    let receives =
        |vertex: usize| vertices[vertex].messages.iter().any(|&at| graph.messages[at][1].vertex == Some(vertex));
    loop {
        let mut settled = [None; 2];
        if let Some(vertex) = ready.pop() {
            match partners[vertex] {
                Some((other, offset)) if is_done[other] => x[vertex] = x[vertex].max(x[other] + offset),
                Some((other, offset)) if waiting.remove(&(receives(other), x[other] as i64, other)) => {
                    x[vertex] = x[vertex].max(x[other] + offset);
                    x[other] = x[vertex] - offset;
                    settled[1] = Some(other);
                }
                Some(_) => {
                    waiting.insert((receives(vertex), x[vertex] as i64, vertex));
                    continue;
                }
                None => {}
            }
            settled[0] = Some(vertex);
        } else {
            let Some((_, _, vertex)) = waiting.pop_first() else { return x };
            settled[0] = Some(vertex);
        }
        stagger(graph, settled, &mut lines, &mut x);
        for vertex in settled.into_iter().flatten() {
            is_done[vertex] = true;
            for edge in order.forward(&vertices[vertex].outgoing) {
                let to = graph.edges[edge].to;
                x[to] = x[to].max(x[vertex] + distances[edge]);
                unplaced_inputs[to] -= 1;
                ready.extend((unplaced_inputs[to] == 0).then_some(to));
            }
        }
    }
}

/// The half width of each placed vertex with a message flow. The key is its pool, whether the message flow goes up, and
/// its centre.
type MessageLines = BTreeMap<(usize, bool, i64), f64>;

/// Moves vertices to the right until none stands in the way of another's message flow.
fn stagger(graph: &Graph, vertices: [Option<usize>; 2], lines: &mut MessageLines, x: &mut [f64]) {
    const TRIES: usize = 4;
    let vertices = || vertices.into_iter().flatten();
    let message_ends = || {
        let plain = vertices().filter(|&vertex| graph.vertices[vertex].role != Role::Expanded);
        plain.flat_map(|at| {
            graph.message_ends(at).map(move |(own, far)| (at, graph.bands[own.band].frame, far.band < own.band))
        })
    };
    let half = |vertex: usize| graph.vertices[vertex].size.width / 2.0;
    for _ in 0..TRIES {
        let shortfall = |(vertex, pool, is_up): (usize, usize, bool)| {
            let near = lines.range((pool, is_up, x[vertex] as i64 - 120)..(pool, is_up, x[vertex] as i64 + 120));
            let apart = near.map(|(line, other)| (x[vertex] - line.2 as f64, other.max(half(vertex)).max(30.0) + 20.0));
            apart.filter(|(have, need)| have.abs() < *need).map(|(have, need)| need - have).reduce(f64::max)
        };
        let Some(shift) = message_ends().filter_map(shortfall).reduce(f64::max) else { break };
        vertices().for_each(|vertex| x[vertex] += shift);
    }
    lines.extend(message_ends().map(|(vertex, pool, is_up)| ((pool, is_up, x[vertex] as i64), half(vertex))));
}

/// Moves the vertices that nothing holds on their left as near to their successors as they can go.
fn pull_sources(graph: &Graph, order: &Order, distances: &[f64], partners: &[Option<(usize, f64)>], x: &mut [f64]) {
    let mut is_unanchored = vec![false; x.len()];
    for &vertex in &order.vertices {
        let mut before = order.forward(&graph.vertices[vertex].incoming).map(|edge| graph.edges[edge].from);
        is_unanchored[vertex] = partners[vertex].is_none() && before.all(|from| is_unanchored[from]);
    }
    for &vertex in order.vertices.iter().rev().filter(|&&vertex| is_unanchored[vertex]) {
        let Vertex { outgoing, incoming, .. } = &graph.vertices[vertex];
        // A branch stays next to its split.
        let splits = |edge: usize| order.forward(&graph.vertices[graph.edges[edge].from].outgoing).nth(1).is_some();
        if !order.forward(incoming).any(splits) {
            let latest = order.forward(outgoing).map(|edge| x[graph.edges[edge].to] - distances[edge]);
            x[vertex] = latest.reduce(f64::min).unwrap_or(x[vertex]);
        }
    }
}

/// Moves unconnected components next to each other, so that they can share rows.
fn pack_components(graph: &Graph, order: &Order, spacing: f64, x: &mut [f64]) {
    let vertices = &graph.vertices;
    let right = |x: &[f64], component: &[usize]| {
        component.iter().map(|&at| x[at] + half_width(&vertices[at])).fold(0.0, f64::max)
    };
    let width = right(x, &order.vertices).max(SHELF_WIDTH).max(150.0 * (order.roots.len() as f64).sqrt());
    let (mut is_seen, mut cursors) = (vec![false; x.len()], vec![0.0; graph.bands.len()]);
    for &root in &order.roots {
        if std::mem::replace(&mut is_seen[root], true) {
            continue;
        }
        let (mut component, mut next) = (vec![root], 0);
        while let Some(&vertex) = component.get(next) {
            component.extend(graph.neighbours(vertex).filter(|&other| !std::mem::replace(&mut is_seen[other], true)));
            next += 1;
        }
        let (own, cursor) = (right(x, &component), &mut cursors[vertices[root].band]);
        let has_messages = component.iter().any(|&at| graph.message_ends(at).any(|(_, far)| far.vertex.is_some()));
        let shift = if has_messages || *cursor + own > width { 0.0 } else { *cursor };
        component.iter().for_each(|&vertex| x[vertex] += shift);
        // What comes after a whole process starts a row of its own.
        let is_process = component.len() > 1 && vertices[root].role == Role::Event;
        *cursor = if is_process { width } else { shift + own + spacing };
    }
}
