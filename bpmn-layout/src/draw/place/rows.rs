//! Deals flow nodes out to rows, chain by chain: the main path first, then each branch where it crosses least.

use super::artifacts;
use super::columns::{Columns, reach};
use super::cycles::Order;
use super::graph::{Graph, Member, Step};
use super::occupancy::{Occupancy, PITCH, Row, Span};
use crate::canvas::Role;

/// The room that a flow keeps on each side.
const CLEARANCE: f64 = 10.0;

/// How many rows on each side of its origin a branch tries before it goes outside all others.
const NEAR: i32 = 6;

/// Something that takes room in a row.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub row: Row,
    pub span: Span,
    /// The room that it needs over and under its centre line.
    pub up: f64,
    pub down: f64,
    pub what: What,
}

#[derive(Clone, Copy)]
pub(super) enum What {
    /// A member and its centre.
    Member(usize, f64),
    /// The level part of a link that goes around others.
    Track(usize),
    Room,
}

pub(super) struct Rows {
    pub items: Vec<Item>,
}

/// The rows while they fill.
pub(super) struct Deal<'a> {
    pub graph: &'a Graph,
    order: &'a Order,
    pub x: Vec<f64>,
    pub rows: Vec<Option<Row>>,
    pub occupancy: Occupancy,
    pub items: Vec<Item>,
    pub spacing: f64,
    /// For each member, the step that carries on its row.
    main: Vec<Option<usize>>,
    /// For each step, whether it has its room.
    is_laid: Vec<bool>,
}

pub(super) fn assign(graph: &Graph, order: &Order, columns: &Columns, spacing: f64) -> Rows {
    let lengths = lengths(graph, order);
    let rank = |step: usize| {
        let Step { from, to, .. } = graph.steps[step];
        (graph.members[from].band == graph.members[to].band, lengths[to], std::cmp::Reverse(step))
    };
    let main = |member: &Member| {
        order.forward(&member.outgoing).filter(|&step| graph.steps[step].seat.is_none()).max_by_key(|&step| rank(step))
    };
    let mut deal = Deal {
        graph,
        order,
        x: columns.x.clone(),
        rows: vec![None; graph.members.len()],
        occupancy: Occupancy::default(),
        items: Vec::new(),
        spacing,
        main: graph.members.iter().map(main).collect(),
        is_laid: vec![false; graph.steps.len()],
    };
    let mut roots = order.roots.clone();
    roots.sort_by_key(|&root| (!graph.members[root].is_start, std::cmp::Reverse(lengths[root])));
    for root in roots {
        let mut due = vec![(root, None)];
        while let Some((first, entry)) = due.pop() {
            if deal.rows[first].is_some() {
                entry.into_iter().for_each(|step| deal.lay_corner(step));
                continue;
            }
            // Later splits are taken first, so that inner branches lie nearer than those around them.
            let mut onward = None;
            for member in deal.lay_chain(first, entry) {
                let mut steps: Vec<_> = order.forward(&graph.members[member].outgoing).collect();
                steps.retain(|&step| !deal.is_laid[step]);
                steps.sort_by_key(|&step| (graph.steps[step].seat.map_or(i64::MAX, |seat| seat as i64), rank(step)));
                onward = steps.pop_if(|step| deal.main[member] == Some(*step));
                due.extend(steps.into_iter().map(|step| (graph.steps[step].to, Some(step))));
            }
            due.extend(onward.map(|step| (graph.steps[step].to, Some(step))));
        }
    }
    let mut rest: Vec<_> = (0..graph.steps.len()).filter(|&step| !deal.is_laid[step]).collect();
    rest.sort_by_key(|&step| (deal.x[graph.steps[step].from] - deal.x[graph.steps[step].to]).abs() as i64);
    rest.into_iter().for_each(|step| deal.lay_track(step));
    artifacts::lay(&mut deal);
    Rows { items: deal.items }
}

/// For each member, whether it leads to an end and not just back, and in how many steps at most.
fn lengths(graph: &Graph, order: &Order) -> Vec<(bool, usize)> {
    let mut lengths = vec![(false, 0); graph.members.len()];
    for &member in order.members.iter().rev() {
        let outgoing = &graph.members[member].outgoing;
        let steps = order.forward(outgoing).map(|step| graph.steps[step]).filter(|step| step.seat.is_none());
        let (ends, length) = steps.map(|step| lengths[step.to]).max().unwrap_or((outgoing.is_empty(), 0));
        lengths[member] = (ends, length + 1);
    }
    lengths
}

impl Deal<'_> {
    fn start(&self, step: usize) -> f64 {
        let Step { from, seat, .. } = self.graph.steps[step];
        self.x[from] + seat.unwrap_or(0.0)
    }

    /// Whether a step that changes rows does so at its start and not at its end.
    fn turns_first(&self, step: usize) -> bool {
        let Step { from, seat, .. } = self.graph.steps[step];
        let mut own = self.order.forward(&self.graph.members[from].outgoing);
        seat.is_some() || own.any(|other| other != step && self.graph.steps[other].seat.is_none())
    }

    /// Lays a member and those after it in one row, as far as they are in its band and have no row yet.
    fn lay_chain(&mut self, first: usize, entry: Option<usize>) -> Vec<usize> {
        let (graph, band) = (self.graph, self.graph.members[first].band);
        let goes_on = |&to: &usize| self.rows[to].is_none() && graph.members[to].band == band;
        let next = |&member: &usize| self.main[member].map(|step| graph.steps[step].to).filter(goes_on);
        let chain: Vec<_> = std::iter::successors(Some(first), next).collect();
        let last = chain[chain.len() - 1];
        let exit = self.main[last].filter(|&step| !self.turns_first(step));

        let mut span = (self.span(first).0, self.span(last).1);
        let mut ties = Vec::new();
        if let Some(step) = entry.filter(|&step| self.turns_first(step)) {
            span.0 = span.0.min(self.start(step) - CLEARANCE);
        }
        if let Some(step) = exit {
            span.1 = span.1.max(self.x[graph.steps[step].to] + CLEARANCE);
        }
        for &member in &chain {
            let Member { incoming, outgoing, .. } = &graph.members[member];
            for &step in incoming.iter().chain(outgoing) {
                let Step { from, to, .. } = graph.steps[step];
                let x = if self.order.is_back[step] {
                    self.x[member]
                } else if self.turns_first(step) {
                    self.start(step)
                } else {
                    self.x[to]
                };
                ties.extend(self.rows[if from == member { to } else { from }].map(|row| (x, row)));
            }
            let far_row = |band: usize, member: Option<usize>| member.and_then(|at| self.rows[at]).unwrap_or((band, 0));
            ties.extend(
                graph.tips(member).map(|(own, far)| (self.x[member] + own.offset, far_row(far.band, far.member))),
            );
        }
        let origin = entry.and_then(|step| self.rows[graph.steps[step].from]).filter(|row| row.0 == band);
        let is_handler = entry.is_some_and(|step| graph.steps[step].seat.is_some());
        let stays_under = is_handler && origin.is_some() || ties.is_empty();
        let row = self.best_row(band, origin.map_or(0, |row| row.1), stays_under, span, &ties);

        self.occupancy.take(row, span);
        self.items.push(Item { row, span, up: CLEARANCE, down: CLEARANCE, what: What::Room });
        ties.into_iter().for_each(|(x, other)| self.occupancy.add_upright(x, row, other));
        let inner: Vec<_> = chain[..chain.len() - 1].iter().filter_map(|&member| self.main[member]).collect();
        for step in inner.into_iter().chain(entry) {
            self.is_laid[step] = true;
            self.add_label_room(step, row);
        }
        exit.filter(|&step| self.rows[graph.steps[step].to].is_some())
            .into_iter()
            .for_each(|it| self.is_laid[it] = true);
        chain.iter().for_each(|&member| self.add_member(member, row));
        chain
    }

    fn best_row(&self, band: usize, origin: i32, stays_under: bool, span: Span, ties: &[(f64, Row)]) -> Row {
        let (top, bottom) = self.occupancy.limits(band);
        let near = (-NEAR..=NEAR).map(|step| origin + step * PITCH).filter(|row| (top..=bottom).contains(row));
        let cost = |row: Row| {
            let distance = |other: i32| f64::from((row.1 - other).abs()) / f64::from(PITCH);
            let tie = |&(x, other): &(f64, Row)| {
                let away = if other.0 == band { distance(other.1) } else { 0.0 };
                self.occupancy.upright_cost(x, row, other) + 0.5 * away
            };
            let is_new = row.1 != 0 && !self.occupancy.is_used(row);
            let side = if row.1 >= origin {
                0.0
            } else if stays_under {
                100.0
            } else {
                0.8
            };
            let crossings = self.occupancy.level_cost(row, span) + ties.iter().take(24).map(tie).sum::<f64>();
            crossings + side + 0.5 * distance(origin) + f64::from(is_new)
        };
        if !self.occupancy.is_used((band, 0)) {
            return (band, 0);
        }
        let free = near.chain([bottom + PITCH, top - PITCH]).filter(|&row| self.occupancy.is_free((band, row), span));
        cheapest(free.map(|row| (cost((band, row)), (band, row)))).unwrap_or((band, bottom + PITCH))
    }

    /// Reserves the way with one bend between two members that have their rows, if that is free.
    fn lay_corner(&mut self, step: usize) {
        let Step { from, to, seat, .. } = self.graph.steps[step];
        let (Some(a), Some(b)) = (self.rows[from], self.rows[to]) else { return };
        let early = (b, (self.start(step) - CLEARANCE, self.span(to).0), self.start(step));
        let late = (a, (self.span(from).1, self.x[to] + CLEARANCE), self.x[to]);
        let ways = [Some(early).filter(|_| seat.is_none() || a < b), Some(late).filter(|_| seat.is_none())];
        let is_free =
            |&(row, span, _): &(Row, Span, f64)| a != b && span.0 < span.1 && self.occupancy.is_free(row, span);
        if let Some((row, span, x)) = ways.into_iter().flatten().find(is_free) {
            self.occupancy.take(row, span);
            self.occupancy.add_upright(x, a, b);
            self.items.push(Item { row, span, up: CLEARANCE, down: CLEARANCE, what: What::Room });
            self.is_laid[step] = true;
        }
    }

    /// Reserves a track between the rows for a loop, or for a flow that skips others.
    fn lay_track(&mut self, index: usize) {
        let step = self.graph.steps[index];
        let (Some(a), Some(b)) = (self.rows[step.from], self.rows[step.to]) else { return };
        let (start, end) = (self.start(index), self.x[step.to]);
        let span = (start.min(end) - CLEARANCE, start.max(end) + CLEARANCE);
        let beside = |(band, row): Row| (-2..=2).map(move |step| (band, row + step * PITCH));
        let slots = beside(a).chain(beside(b).filter(|_| a != b)).flat_map(|(band, row)| {
            let sides = [-1, 1].into_iter().filter(move |side| side * row >= 0);
            sides.map(move |side| (3..PITCH).map(move |slot| (band, row + side * slot)))
        });
        let free = slots.filter_map(|mut slots| slots.find(|&row| self.occupancy.is_free(row, span)));
        let cost = |row: Row| {
            let away =
                |end: Row| if end.0 == row.0 { f64::from((row.1 - end.1).abs()) / f64::from(PITCH) } else { 1.0 };
            let uprights = self.occupancy.upright_cost(start, a, row) + self.occupancy.upright_cost(end, b, row);
            let side = match step.seat {
                Some(_) => 20.0 * f64::from(row < a),
                None => 0.1 * f64::from((row < a) != self.order.is_back[index]),
            };
            let ports = self.occupancy.is_met(start, a, row) as u8 + self.occupancy.is_met(end, b, row) as u8;
            uprights + self.occupancy.level_cost(row, span) + away(a) + away(b) + side + 1.5 * f64::from(ports)
        };
        let Some(row) = cheapest(free.map(|row| (cost(row), row))) else { return };
        self.occupancy.take(row, span);
        self.occupancy.add_upright(start, a, row);
        self.occupancy.add_upright(end, b, row);
        let outer = CLEARANCE.max(step.label.height + 6.0);
        let (up, down) = if row.1 < 0 { (outer, CLEARANCE) } else { (CLEARANCE, outer) };
        self.items.push(Item { row, span, up, down, what: What::Track(step.link) });
    }

    fn add_label_room(&mut self, step: usize, row: Row) {
        let Step { to, label, .. } = self.graph.steps[step];
        if label.height > 0.0 {
            let span = (self.start(step), self.x[to] - self.graph.members[to].size.width / 2.0);
            self.items.push(Item { row, span, up: label.height + 8.0, down: 0.0, what: What::Room });
        }
    }

    /// The stretch that a member takes, with its label and the least gap.
    pub fn span(&self, member: usize) -> Span {
        let own = &self.graph.members[member];
        let half = (own.size.width / 2.0 + 15.0).max(reach(own) + 3.0);
        (self.x[member] - half, self.x[member] + half)
    }

    pub fn add_member(&mut self, member: usize, row: Row) {
        let (own, x, span) = (&self.graph.members[member], self.x[member], self.span(member));
        let (half, margin) = (own.size.height / 2.0, (0.4 * self.spacing).max(15.0).round());
        let margin = if own.role.is_artifact() { 12.0 } else { margin };
        let (plain, labelled) = (half + margin, half + margin.max(own.label.height + 10.0));
        let is_over = own.role == Role::Gateway || own.role == Role::Data && row.1 < 0;
        // A message may take the side where the label would be.
        let up = if is_over || !own.messages.is_empty() { labelled } else { plain };
        let down = if is_over { plain } else { labelled };
        self.rows[member] = Some(row);
        self.occupancy.fill(row, (x - own.size.width / 2.0, x + own.size.width / 2.0));
        self.items.push(Item { row, span, up, down, what: What::Member(member, x) });
        if own.overhang > 0.0 {
            let span = (span.0, span.1 + 50.0);
            self.items.push(Item { row, span, up: 0.0, down: half + own.overhang + CLEARANCE, what: What::Room });
        }
    }
}

/// The first of the options with the lowest cost.
pub(super) fn cheapest<T>(options: impl Iterator<Item = (f64, T)>) -> Option<T> {
    options.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, option)| option)
}
