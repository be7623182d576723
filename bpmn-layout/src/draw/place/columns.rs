//! Gives each flow node its place from left to right: as early as its flows allow, and in line with its messages.

use std::collections::{BTreeMap, BTreeSet};

use super::cycles::Order;
use super::graph::{Graph, Member, Step};
use crate::canvas::Role;

/// Unconnected parts stand side by side up to this width, or that of the widest part.
const SHELF: f64 = 700.0;

pub(super) struct Columns {
    /// The centre of each member.
    pub x: Vec<f64>,
}

pub(super) fn assign(graph: &Graph, order: &Order, spacing: f64) -> Columns {
    let distances: Vec<_> = graph.steps.iter().map(|&step| distance(graph, step, spacing)).collect();
    let partners = partners(graph);
    let mut x = sweep(graph, order, &distances, &partners);
    pull_sources(graph, order, &distances, &partners, &mut x);
    shelve(graph, order, spacing, &mut x);
    Columns { x }
}

/// Half the width of a member with its label.
pub(super) fn reach(member: &Member) -> f64 {
    (member.size.width.max(member.label.width) / 2.0).ceil()
}

/// The least distance between the centres of a step's ends.
fn distance(graph: &Graph, step: Step, spacing: f64) -> f64 {
    let (from, to) = (&graph.members[step.from], &graph.members[step.to]);
    // The branches of one split start in line.
    let siblings = from.outgoing.iter().take(8).map(|&other| graph.steps[other]).filter(|other| other.seat.is_none());
    let siblings = siblings.filter(|other| step.seat.is_none() && graph.members[other.to].incoming.len() == 1);
    let gap = spacing.max(siblings.map(|other| other.label.width).fold(step.label.width, f64::max) + 18.0);
    let start = from.size.width / 2.0 - if step.seat.is_some() { 25.0 } else { 0.0 };
    let labels = (from.label.width + to.label.width) / 2.0 + 10.0;
    (start + gap + to.size.width / 2.0).max(labels).ceil()
}

/// For each member, the one that it should stand in line with, and how far to the right of that one's centre.
fn partners(graph: &Graph) -> Vec<Option<(usize, f64)>> {
    let mut partners = vec![None; graph.members.len()];
    for [a, b] in &graph.messages {
        let is_free = |&member: &usize| partners[member].is_none() && !graph.members[member].role.is_artifact();
        if let (Some(from), Some(to)) = (a.member.filter(is_free), b.member.filter(is_free)) {
            (partners[from], partners[to]) = (Some((to, b.offset - a.offset)), Some((from, a.offset - b.offset)));
        }
    }
    partners
}

/// Longest paths. A member waits for its partner for as long as anything else can go on.
fn sweep(graph: &Graph, order: &Order, distances: &[f64], partners: &[Option<(usize, f64)>]) -> Vec<f64> {
    let members = &graph.members;
    let mut x: Vec<_> = members.iter().map(reach).collect();
    let mut open: Vec<_> = members.iter().map(|member| order.forward(&member.incoming).count()).collect();
    let mut ready: Vec<_> = order.members.iter().copied().filter(|&member| open[member] == 0).collect();
    let mut is_done = vec![false; members.len()];
    let (mut waiting, mut lines) = (BTreeSet::new(), BTreeMap::new());
    let receives =
        |member: usize| members[member].messages.iter().any(|&at| graph.messages[at][1].member == Some(member));
    loop {
        let mut settled = [None; 2];
        if let Some(member) = ready.pop() {
            match partners[member] {
                Some((other, offset)) if is_done[other] => x[member] = x[member].max(x[other] + offset),
                Some((other, offset)) if waiting.remove(&(receives(other), x[other] as i64, other)) => {
                    x[member] = x[member].max(x[other] + offset);
                    x[other] = x[member] - offset;
                    settled[1] = Some(other);
                }
                Some(_) => {
                    waiting.insert((receives(member), x[member] as i64, member));
                    continue;
                }
                None => {}
            }
            settled[0] = Some(member);
        } else {
            let Some((_, _, member)) = waiting.pop_first() else { return x };
            settled[0] = Some(member);
        }
        stagger(graph, settled, &mut lines, &mut x);
        for member in settled.into_iter().flatten() {
            is_done[member] = true;
            for step in order.forward(&members[member].outgoing) {
                let to = graph.steps[step].to;
                x[to] = x[to].max(x[member] + distances[step]);
                open[to] -= 1;
                ready.extend((open[to] == 0).then_some(to));
            }
        }
    }
}

/// Half the width of each member that has a message, by its pool, whether that goes up, and its centre.
type Lines = BTreeMap<(usize, bool, i64), f64>;

/// Moves members right until none stands in the way of another's message.
fn stagger(graph: &Graph, members: [Option<usize>; 2], lines: &mut Lines, x: &mut [f64]) {
    const TRIES: usize = 4;
    let members = || members.into_iter().flatten();
    let tips = || {
        let plain = members().filter(|&member| graph.members[member].role != Role::Expanded);
        plain
            .flat_map(|at| graph.tips(at).map(move |(own, far)| (at, graph.bands[own.band].frame, far.band < own.band)))
    };
    let half = |member: usize| graph.members[member].size.width / 2.0;
    for _ in 0..TRIES {
        let lack = |(member, pool, is_up): (usize, usize, bool)| {
            let near = lines.range((pool, is_up, x[member] as i64 - 120)..(pool, is_up, x[member] as i64 + 120));
            let apart = near.map(|(line, other)| (x[member] - line.2 as f64, other.max(half(member)).max(30.0) + 20.0));
            apart.filter(|(have, need)| have.abs() < *need).map(|(have, need)| need - have).reduce(f64::max)
        };
        let Some(shift) = tips().filter_map(lack).reduce(f64::max) else { break };
        members().for_each(|member| x[member] += shift);
    }
    lines.extend(tips().map(|(member, pool, is_up)| ((pool, is_up, x[member] as i64), half(member))));
}

/// Moves what nothing holds on its left up to its successors.
fn pull_sources(graph: &Graph, order: &Order, distances: &[f64], partners: &[Option<(usize, f64)>], x: &mut [f64]) {
    let mut is_loose = vec![false; x.len()];
    for &member in &order.members {
        let mut before = order.forward(&graph.members[member].incoming).map(|step| graph.steps[step].from);
        is_loose[member] = partners[member].is_none() && before.all(|from| is_loose[from]);
    }
    for &member in order.members.iter().rev().filter(|&&member| is_loose[member]) {
        let Member { outgoing, incoming, .. } = &graph.members[member];
        // A branch stays next to its split.
        let splits = |step: usize| order.forward(&graph.members[graph.steps[step].from].outgoing).nth(1).is_some();
        if !order.forward(incoming).any(splits) {
            let latest = order.forward(outgoing).map(|step| x[graph.steps[step].to] - distances[step]);
            x[member] = latest.reduce(f64::min).unwrap_or(x[member]);
        }
    }
}

/// Moves parts that nothing connects next to each other, so that they can share rows.
fn shelve(graph: &Graph, order: &Order, spacing: f64, x: &mut [f64]) {
    let members = &graph.members;
    let right = |x: &[f64], part: &[usize]| part.iter().map(|&at| x[at] + reach(&members[at])).fold(0.0, f64::max);
    let width = right(x, &order.members).max(SHELF).max(150.0 * (order.roots.len() as f64).sqrt());
    let (mut is_seen, mut cursors) = (vec![false; x.len()], vec![0.0; graph.bands.len()]);
    for &root in &order.roots {
        if std::mem::replace(&mut is_seen[root], true) {
            continue;
        }
        let (mut part, mut next) = (vec![root], 0);
        while let Some(&member) = part.get(next) {
            part.extend(graph.neighbours(member).filter(|&other| !std::mem::replace(&mut is_seen[other], true)));
            next += 1;
        }
        let (own, cursor) = (right(x, &part), &mut cursors[members[root].band]);
        let is_tied = part.iter().any(|&at| graph.tips(at).any(|(_, far)| far.member.is_some()));
        let shift = if is_tied || *cursor + own > width { 0.0 } else { *cursor };
        part.iter().for_each(|&member| x[member] += shift);
        // What comes after a whole process starts a row of its own.
        let is_process = part.len() > 1 && members[root].role == Role::Event;
        *cursor = if is_process { width } else { shift + own + spacing };
    }
}
