//! Orders pools so that few messages have to pass a pool or a lane.

use crate::canvas::{Canvas, Line, Role};

/// More pools than this keep the order of the document.
const MOST: usize = 20;

pub(super) fn order(canvas: &Canvas) -> Vec<usize> {
    let pools: Vec<_> = (0..canvas.nodes.len()).filter(|&node| canvas.nodes[node].role == Role::Pool).collect();
    // The last pool is the virtual one for what belongs to no pool, and stays last.
    let count = pools.len() - 1;
    if !(2..=MOST).contains(&count) {
        return pools;
    }
    let pool_of = |node: usize| pools.partition_point(|&pool| pool < canvas.scopes(node).last().unwrap_or(node));
    let (mut messages, mut weights) = ([[0; MOST + 1]; MOST + 1], [1; MOST + 1]);
    // For each two pools, how many lanes their messages pass if the first is on top.
    let mut lanes_passed = [[0; MOST + 1]; MOST + 1];
    let lanes: Vec<_> = (0..canvas.nodes.len()).filter(|&node| canvas.nodes[node].role == Role::Lane).collect();
    for [a, b] in canvas.links.iter().filter(|link| link.line == Line::Message).filter_map(|link| link.nodes()) {
        for (node, own, far) in [(a, pool_of(a), pool_of(b)), (b, pool_of(b), pool_of(a))] {
            messages[own][far] += 1;
            let Some(lane) = canvas.nodes[node].lane else { continue };
            let is_sibling = |other: &&usize| canvas.nodes[**other].scope == canvas.nodes[lane].scope;
            let (over, under) = lanes.split_at(lanes.partition_point(|&other| other < lane));
            lanes_passed[far][own] += over.iter().rev().take_while(is_sibling).count();
            lanes_passed[own][far] += under.iter().skip(1).take_while(is_sibling).count();
        }
    }
    (0..canvas.nodes.len()).for_each(|node| weights[pool_of(node)] += 1);
    let cost = |order: &[usize]| -> usize {
        let passed = |a: usize, b: usize| order[a + 1..b].iter().map(|&pool| 5 + weights[pool]).sum::<usize>();
        let pairs = (0..count).flat_map(|b| (0..b).map(move |a| (a, b)));
        let pairs = pairs.filter(|&(a, b)| messages[order[a]][order[b]] > 0);
        pairs.map(|(a, b)| messages[order[a]][order[b]] * passed(a, b) + 3 * lanes_passed[order[a]][order[b]]).sum()
    };
    let mut order: Vec<_> = (0..=count).collect();
    loop {
        let moved = |(from, to): (usize, usize)| {
            let mut other = order.clone();
            let pool = other.remove(from);
            other.insert(to, pool);
            other
        };
        let moves = (0..count).flat_map(|from| (0..count).map(move |to| (from, to)));
        match moves.map(moved).min_by_key(|other| cost(other)) {
            Some(better) if cost(&better) < cost(&order) => order = better,
            _ => return order.into_iter().map(|at| pools[at]).collect(),
        }
    }
}
