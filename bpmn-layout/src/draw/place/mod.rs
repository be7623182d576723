//! Places every shape. A block is one expanded sub-process, or all pools together; inner blocks come first.

mod artifacts;
mod columns;
mod cycles;
mod frames;
mod graph;
mod heights;
mod occupancy;
mod pools;
mod rows;

use super::measure::Measures;
use crate::canvas::{Canvas, Role};
use crate::geometry::Rect;
use crate::sizes::MARGIN;

/// What is arranged together.
#[derive(Clone, Default)]
struct Block {
    /// The pools from the top down, or the one sub-process.
    frames: Vec<usize>,
    nodes: Vec<usize>,
    /// The links that lie within it, and within no block inside it.
    links: Vec<usize>,
}

pub(super) fn place(canvas: &mut Canvas, measures: &Measures, spacing: f64) {
    let blocks = blocks(canvas);
    for (node, size) in canvas.nodes.iter_mut().zip(&measures.sizes) {
        node.rect = Rect { right: size.width, bottom: size.height, ..Rect::default() };
    }
    for block in blocks.iter().rev() {
        let graph = graph::build(canvas, measures, block);
        let order = cycles::break_cycles(&graph);
        let columns = columns::assign(&graph, &order, spacing);
        let rows = rows::assign(&graph, &order, &columns, spacing);
        let heights = heights::stack(&graph, &rows);
        frames::wrap(canvas, measures, block, &graph, &heights, spacing);
    }
    // So far, each block has coordinates of its own.
    for (at, block) in blocks.iter().enumerate() {
        let corner = canvas.nodes[block.frames[0]].rect;
        let (dx, dy) = if at == 0 { (MARGIN, MARGIN) } else { (corner.left, corner.top) };
        for &node in block.nodes.iter().chain(block.frames.iter().filter(|_| at == 0)) {
            canvas.nodes[node].shift(dx, dy);
        }
        block.links.iter().for_each(|&link| canvas.links[link].track = canvas.links[link].track.map(|y| y + dy));
    }
}

/// The block of the pools, and then each other block after the one around it.
fn blocks(canvas: &Canvas) -> Vec<Block> {
    let mut blocks = vec![Block { frames: pools::order(canvas), ..Block::default() }];
    let mut inside = vec![0; canvas.nodes.len()];
    for (node, _) in canvas.nodes.iter().enumerate().filter(|(_, node)| node.role == Role::Expanded) {
        inside[node] = blocks.len();
        blocks.push(Block { frames: vec![node], ..Block::default() });
    }
    let around = |node: usize| canvas.nodes[node].scope.map_or(0, |parent| inside[parent]);
    for (index, _) in canvas.nodes.iter().enumerate().filter(|(_, node)| !matches!(node.role, Role::Pool | Role::Group))
    {
        blocks[around(index)].nodes.push(index);
    }
    for (index, link) in canvas.links.iter().enumerate() {
        let [Some(mut a), Some(mut b)] = link.ends.map(|end| canvas.anchor(end).map(around)) else { continue };
        while a != b {
            (a, b) = (a.min(b), around(blocks[a.max(b)].frames[0]));
        }
        blocks[a].links.push(index);
    }
    blocks
}
