//! Assigns flow nodes to rows, chain by chain: the main path first, then each branch where it crosses least.

use std::cmp::Reverse;

use super::artifacts;
use super::columns::half_width;
use super::cycles::Order;
use super::graph::{Edge, Graph, Vertex};
use super::nudges::Nudges;
use super::occupancy::{Occupancy, PITCH, Row, Span};
use crate::canvas::Role;

/// The room that a flow keeps on each side.
const CLEARANCE: f64 = 10.0;

/// How many rows on each side of its origin a branch tries before it goes outside all others.
const NEAR: i32 = 6;

/// The room that an item takes in a row.
#[derive(Clone, Copy)]
pub(super) struct Reservation {
    pub row: Row,
    pub span: Span,
    /// The room that the item needs above and below its centre line.
    pub up: f64,
    pub down: f64,
    pub item: RowItem,
}

#[derive(Clone, Copy)]
pub(super) enum RowItem {
    /// A vertex, and the x of its centre.
    Vertex(usize, f64),
    /// The horizontal segment of a link that goes around other nodes.
    Track(usize),
    Clearance,
}

/// The state of the assignment, while vertices get their rows.
pub(super) struct RowBuilder<'a> {
    pub graph: &'a Graph,
    order: &'a Order,
    nudges: &'a Nudges,
    pub x: Vec<f64>,
    pub rows: Vec<Option<Row>>,
    pub occupancy: Occupancy,
    pub reservations: Vec<Reservation>,
    pub spacing: f64,
    /// The result of [`lengths`].
    lengths: Vec<(bool, usize)>,
    /// For each vertex, the outgoing edge that continues its row.
    main: Vec<Option<usize>>,
    /// For each edge, whether room has been reserved for it.
    is_reserved: Vec<bool>,
}

/// `x` is the centre of each vertex. Returns everything that takes room in a row.
pub(super) fn assign(graph: &Graph, order: &Order, x: Vec<f64>, spacing: f64, nudges: &Nudges) -> Vec<Reservation> {
    let mut builder = RowBuilder {
        graph,
        order,
        nudges,
        x,
        rows: vec![None; graph.vertices.len()],
        occupancy: Occupancy::default(),
        reservations: Vec::new(),
        spacing,
        lengths: lengths(graph, order),
        main: Vec::new(),
        is_reserved: vec![false; graph.edges.len()],
    };
    builder.main = graph.vertices.iter().map(|vertex| builder.main_edge(vertex)).collect();
    let mut roots = order.roots.clone();
    roots.sort_by_key(|&root| (!graph.vertices[root].is_start, Reverse(builder.lengths[root])));
    roots.into_iter().for_each(|root| builder.place_tree(root));
    let mut rest: Vec<_> = (0..graph.edges.len()).filter(|&edge| !builder.is_reserved[edge]).collect();
    rest.sort_by_key(|&edge| (builder.x[graph.edges[edge].from] - builder.x[graph.edges[edge].to]).abs() as i64);
    rest.into_iter().for_each(|edge| builder.reserve_track(edge));
    artifacts::place(&mut builder);
    builder.reservations
}

/// Returns for each vertex whether it leads to an end and not only back, and the length of its longest path.
fn lengths(graph: &Graph, order: &Order) -> Vec<(bool, usize)> {
    let mut lengths = vec![(false, 0); graph.vertices.len()];
    for &vertex in order.vertices.iter().rev() {
        let outgoing = &graph.vertices[vertex].outgoing;
        let edges = order.forward(outgoing).map(|edge| graph.edges[edge]).filter(|edge| edge.boundary_offset.is_none());
        let (ends, length) = edges.map(|edge| lengths[edge.to]).max().unwrap_or((outgoing.is_empty(), 0));
        lengths[vertex] = (ends, length + 1);
    }
    lengths
}

impl RowBuilder<'_> {
    /// Ranks the outgoing edges of a vertex. The highest stays in its band and leads the longest way to an end.
    fn rank(&self, edge: usize) -> impl Ord + use<> {
        let Edge { from, to, .. } = self.graph.edges[edge];
        let (from, to, length) = (&self.graph.vertices[from], &self.graph.vertices[to], self.lengths[to]);
        (from.band == to.band, length, self.nudges.of(from.node, edge as i32) as u32, Reverse(edge))
    }

    fn main_edge(&self, vertex: &Vertex) -> Option<usize> {
        let own = self.order.forward(&vertex.outgoing).filter(|&edge| self.graph.edges[edge].boundary_offset.is_none());
        own.max_by_key(|&edge| self.rank(edge))
    }

    /// Places everything that a root leads to, depth first.
    fn place_tree(&mut self, root: usize) {
        let graph = self.graph;
        let mut stack = vec![(root, None)];
        while let Some((first, entry)) = stack.pop() {
            if self.rows[first].is_some() {
                if let Some(edge) = entry {
                    self.reserve_corner(edge);
                }
                continue;
            }
            // Later splits are taken first, so that inner branches lie nearer than those around them.
            let mut main = None;
            for vertex in self.place_chain(first, entry) {
                let mut edges: Vec<_> = self.order.forward(&graph.vertices[vertex].outgoing).collect();
                edges.retain(|&edge| !self.is_reserved[edge]);
                let position = |edge: usize| graph.edges[edge].boundary_offset.map_or(i64::MAX, |offset| offset as i64);
                edges.sort_by_key(|&edge| (position(edge), self.rank(edge)));
                main = edges.pop_if(|edge| self.main[vertex] == Some(*edge));
                stack.extend(edges.into_iter().map(|edge| (graph.edges[edge].to, Some(edge))));
            }
            stack.extend(main.map(|edge| (graph.edges[edge].to, Some(edge))));
        }
    }

    /// Returns the x at which an edge starts.
    fn start(&self, edge: usize) -> f64 {
        let Edge { from, boundary_offset, .. } = self.graph.edges[edge];
        self.x[from] + boundary_offset.unwrap_or(0.0)
    }

    /// Whether an edge that changes rows does so at its source and not at its target.
    fn turns_first(&self, edge: usize) -> bool {
        let Edge { from, boundary_offset, .. } = self.graph.edges[edge];
        let mut own = self.order.forward(&self.graph.vertices[from].outgoing);
        boundary_offset.is_some() || own.any(|other| other != edge && self.graph.edges[other].boundary_offset.is_none())
    }

    /// Places a vertex and its main successors in one row, as far as they are in its band and have no row yet.
    fn place_chain(&mut self, first: usize, entry: Option<usize>) -> Vec<usize> {
        let (graph, band) = (self.graph, self.graph.vertices[first].band);
        let goes_on = |&to: &usize| self.rows[to].is_none() && graph.vertices[to].band == band;
        let next = |&vertex: &usize| self.main[vertex].map(|edge| graph.edges[edge].to).filter(goes_on);
        let chain: Vec<_> = std::iter::successors(Some(first), next).collect();
        let last = chain[chain.len() - 1];
        let exit = self.main[last].filter(|&edge| !self.turns_first(edge));

        let mut span = (self.span(first).0, self.span(last).1);
        if let Some(edge) = entry.filter(|&edge| self.turns_first(edge)) {
            span.0 = span.0.min(self.start(edge) - CLEARANCE);
        }
        if let Some(edge) = exit {
            span.1 = span.1.max(self.x[graph.edges[edge].to] + CLEARANCE);
        }
        let verticals: Vec<_> = chain.iter().flat_map(|&vertex| self.verticals_at(vertex)).collect();
        let origin = entry.and_then(|edge| self.rows[graph.edges[edge].from]).filter(|row| row.0 == band);
        let is_handler = entry.is_some_and(|edge| graph.edges[edge].boundary_offset.is_some());
        let stays_below = is_handler && origin.is_some() || verticals.is_empty();
        // Handlers hang below their hosts, so those of a branch above would have to cross the row that it left.
        let has_handlers = chain.iter().any(|&vertex| graph.handlers(vertex) > 0);
        let above = match (stays_below, has_handlers) {
            (true, _) => 100.0,
            (false, true) => 3.0,
            (false, false) => 0.8,
        };
        let row = self.best_row(first, origin.map_or(0, |row| row.1), above, span, &verticals);

        self.occupancy.take(row, span);
        self.reserve(RowItem::Clearance, row, span, [CLEARANCE; 2]);
        verticals.into_iter().for_each(|(x, other)| self.occupancy.add_vertical(x, row, other));
        let inner: Vec<_> = chain[..chain.len() - 1].iter().filter_map(|&vertex| self.main[vertex]).collect();
        for edge in inner.into_iter().chain(entry) {
            self.is_reserved[edge] = true;
            self.reserve_label(edge, row);
        }
        if let Some(edge) = exit.filter(|&edge| self.rows[graph.edges[edge].to].is_some()) {
            self.is_reserved[edge] = true;
        }
        chain.iter().for_each(|&vertex| self.add_vertex(vertex, row));
        chain
    }

    /// Returns the vertical segments that will join a vertex to placed neighbours and to the other ends of its
    /// messages. Each is given by its x and the row at its other end.
    fn verticals_at(&self, vertex: usize) -> impl Iterator<Item = (f64, Row)> {
        let Vertex { incoming, outgoing, .. } = &self.graph.vertices[vertex];
        let flows = incoming.iter().chain(outgoing).filter_map(move |&edge| {
            let Edge { from, to, .. } = self.graph.edges[edge];
            let row = self.rows[if from == vertex { to } else { from }]?;
            let x = if self.turns_first(edge) { self.start(edge) } else { self.x[to] };
            Some((if self.order.is_back[edge] { self.x[vertex] } else { x }, row))
        });
        let messages = self.graph.message_ends(vertex).map(move |(own, far)| {
            (self.x[vertex] + own.offset, far.vertex.and_then(|at| self.rows[at]).unwrap_or((far.band, 0)))
        });
        flows.chain(messages)
    }

    /// Returns the free row in which the chain from `first` on crosses least and stays near `origin`. `above` is the cost
    /// of a row above that.
    fn best_row(&self, first: usize, origin: i32, above: f64, span: Span, verticals: &[(f64, Row)]) -> Row {
        let Vertex { band, node, .. } = self.graph.vertices[first];
        let (top, bottom) = self.occupancy.limits(band);
        let near = (-NEAR..=NEAR).map(|by| origin + by * PITCH).filter(|row| (top..=bottom).contains(row));
        let cost = |row: Row| {
            let distance = |other: i32| f64::from((row.1 - other).abs()) / f64::from(PITCH);
            let vertical = |&(x, other): &(f64, Row)| {
                let away = if other.0 == band { distance(other.1) } else { 0.0 };
                self.occupancy.vertical_cost(x, row, other) + 0.5 * away
            };
            let is_new = row.1 != 0 && !self.occupancy.is_used(row);
            let side = if row.1 < origin { above } else { 0.0 };
            let crossings =
                self.occupancy.horizontal_cost(row, span) + verticals.iter().take(24).map(vertical).sum::<f64>();
            crossings + side + 0.5 * distance(origin) + f64::from(is_new) + self.nudges.of(node, row.1)
        };
        if !self.occupancy.is_used((band, 0)) {
            return (band, 0);
        }
        let free = near.chain([bottom + PITCH, top - PITCH]).filter(|&row| self.occupancy.is_free((band, row), span));
        cheapest(free.map(|row| (cost((band, row)), (band, row)))).unwrap_or((band, bottom + PITCH))
    }

    /// Reserves an L-shaped route between two placed vertices, if one is free.
    fn reserve_corner(&mut self, edge: usize) {
        let Edge { from, to, boundary_offset, .. } = self.graph.edges[edge];
        let (Some(a), Some(b)) = (self.rows[from], self.rows[to]) else { return };
        let early = (b, (self.start(edge) - CLEARANCE, self.span(to).0), self.start(edge));
        let late = (a, (self.span(from).1, self.x[to] + CLEARANCE), self.x[to]);
        let is_plain = boundary_offset.is_none();
        let corners = [(is_plain || a < b).then_some(early), is_plain.then_some(late)];
        let is_free =
            |&(row, span, _): &(Row, Span, f64)| a != b && span.0 < span.1 && self.occupancy.is_free(row, span);
        if let Some((row, span, x)) = corners.into_iter().flatten().find(is_free) {
            self.occupancy.take(row, span);
            self.occupancy.add_vertical(x, a, b);
            self.reserve(RowItem::Clearance, row, span, [CLEARANCE; 2]);
            self.is_reserved[edge] = true;
        }
    }

    /// Reserves a track between the rows for a loop, or for a flow that skips others.
    fn reserve_track(&mut self, index: usize) {
        let edge = self.graph.edges[index];
        let (Some(a), Some(b)) = (self.rows[edge.from], self.rows[edge.to]) else { return };
        let (start, end) = (self.start(index), self.x[edge.to]);
        let span = (start.min(end) - CLEARANCE, start.max(end) + CLEARANCE);
        let beside = |(band, row): Row| (-2..=2).map(move |by| (band, row + by * PITCH));
        let slots = beside(a).chain(beside(b).filter(|_| a != b)).flat_map(|(band, row)| {
            let sides = [-1, 1].into_iter().filter(move |side| side * row >= 0);
            sides.map(move |side| (3..PITCH).map(move |slot| (band, row + side * slot)))
        });
        let free = slots.filter_map(|mut slots| slots.find(|&row| self.occupancy.is_free(row, span)));
        let cost = |row: Row| {
            let away =
                |end: Row| if end.0 == row.0 { f64::from((row.1 - end.1).abs()) / f64::from(PITCH) } else { 1.0 };
            let verticals = self.occupancy.vertical_cost(start, a, row) + self.occupancy.vertical_cost(end, b, row);
            let side = match edge.boundary_offset {
                Some(_) => 20.0 * f64::from(row < a),
                None => 0.1 * f64::from((row < a) != self.order.is_back[index]),
            };
            let ports =
                self.occupancy.is_port_taken(start, a, row) as u8 + self.occupancy.is_port_taken(end, b, row) as u8;
            verticals + self.occupancy.horizontal_cost(row, span) + away(a) + away(b) + side + 1.5 * f64::from(ports)
        };
        let nudge = |row: Row| self.nudges.of(self.graph.vertices[edge.from].node, row.1);
        let Some(row) = cheapest(free.map(|row| (cost(row) + nudge(row), row))) else { return };
        self.occupancy.take(row, span);
        self.occupancy.add_vertical(start, a, row);
        self.occupancy.add_vertical(end, b, row);
        let outer = CLEARANCE.max(edge.label.height + 6.0);
        let (up, down) = if row.1 < 0 { (outer, CLEARANCE) } else { (CLEARANCE, outer) };
        self.reserve(RowItem::Track(edge.link), row, span, [up, down]);
    }

    fn reserve(&mut self, item: RowItem, row: Row, span: Span, [up, down]: [f64; 2]) {
        self.reservations.push(Reservation { row, span, up, down, item });
    }

    fn reserve_label(&mut self, edge: usize, row: Row) {
        let Edge { to, label, .. } = self.graph.edges[edge];
        if label.height > 0.0 {
            let span = (self.start(edge), self.x[to] - self.graph.vertices[to].size.width / 2.0);
            self.reserve(RowItem::Clearance, row, span, [label.height + 8.0, 0.0]);
        }
    }

    /// Returns the interval that a vertex takes, with its label and the least gap.
    pub fn span(&self, vertex: usize) -> Span {
        let own = &self.graph.vertices[vertex];
        let half = (own.size.width / 2.0 + 15.0).max(half_width(own) + 3.0);
        (self.x[vertex] - half, self.x[vertex] + half)
    }

    pub fn add_vertex(&mut self, vertex: usize, row: Row) {
        let (own, x, span) = (&self.graph.vertices[vertex], self.x[vertex], self.span(vertex));
        let (half, margin) = (own.size.height / 2.0, (0.4 * self.spacing).max(15.0).round());
        let margin = if own.role.is_artifact() { 12.0 } else { margin };
        let (plain, labelled) = (half + margin, half + margin.max(own.label.height + 10.0));
        let is_over = own.role == Role::Gateway || own.role == Role::Data && row.1 < 0;
        // A message may take the side where the label would be.
        let up = if is_over || !own.messages.is_empty() { labelled } else { plain };
        let down = if is_over { plain } else { labelled };
        self.rows[vertex] = Some(row);
        self.occupancy.fill(row, (x - own.size.width / 2.0, x + own.size.width / 2.0));
        self.reserve(RowItem::Vertex(vertex, x), row, span, [up.max(half + own.headroom), down]);
        if own.overhang > 0.0 {
            let span = (span.0, span.1 + 50.0);
            self.reserve(RowItem::Clearance, row, span, [0.0, half + own.overhang + CLEARANCE]);
        }
    }
}

/// Returns the first of the options with the lowest cost.
pub(super) fn cheapest<T>(options: impl Iterator<Item = (f64, T)>) -> Option<T> {
    options.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, option)| option)
}
