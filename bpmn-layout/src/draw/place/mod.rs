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

use super::measure::Sizes;
use super::sheet::{Role, Sheet};
use crate::geometry::Rect;
use crate::sizes::MARGIN;

pub(super) struct Shapes {
    pub rects: Vec<Rect>,
    /// For a flow that goes around others, the height at which room was left for it.
    pub tracks: Vec<Option<f64>>,
}

/// What is arranged together.
#[derive(Clone, Default)]
struct Block {
    /// The pools from the top down, or the one sub-process.
    frames: Vec<usize>,
    nodes: Vec<usize>,
    /// The links that lie within it, and within no block inside it.
    links: Vec<usize>,
}

pub(super) fn place(sheet: &Sheet, sizes: &Sizes, spacing: f64) -> Shapes {
    let blocks = blocks(sheet);
    let rects = sizes.nodes.iter().map(|size| Rect { right: size.width, bottom: size.height, ..Rect::default() });
    let mut shapes = Shapes { rects: rects.collect(), tracks: vec![None; sheet.links.len()] };
    for block in blocks.iter().rev() {
        let graph = graph::build(sheet, sizes, block, &shapes);
        let order = cycles::break_cycles(&graph);
        let columns = columns::assign(&graph, &order, spacing);
        let rows = rows::assign(&graph, &order, &columns, spacing);
        let heights = heights::stack(&graph, &rows);
        frames::wrap(sheet, sizes, block, &graph, &heights, spacing, &mut shapes);
    }
    // So far, each block has coordinates of its own.
    for (at, block) in blocks.iter().enumerate() {
        let corner = shapes.rects[block.frames[0]];
        let (dx, dy) = if at == 0 { (MARGIN, MARGIN) } else { (corner.left, corner.top) };
        for &node in block.nodes.iter().chain(block.frames.iter().filter(|_| at == 0)) {
            shapes.rects[node] = shapes.rects[node].moved(dx, dy);
        }
        block.links.iter().for_each(|&link| shapes.tracks[link] = shapes.tracks[link].map(|y| y + dy));
    }
    shapes
}

/// The block of the pools, and then each other block after the one around it.
fn blocks(sheet: &Sheet) -> Vec<Block> {
    let mut blocks = vec![Block { frames: pools::order(sheet), ..Block::default() }];
    let mut inside = vec![0; sheet.nodes.len()];
    for (node, _) in sheet.nodes.iter().enumerate().filter(|(_, node)| node.role == Role::Expanded) {
        inside[node] = blocks.len();
        blocks.push(Block { frames: vec![node], ..Block::default() });
    }
    let around = |node: usize| sheet.nodes[node].parent.map_or(0, |parent| inside[parent]);
    for (index, _) in sheet.nodes.iter().enumerate().filter(|(_, node)| !matches!(node.role, Role::Pool | Role::Group))
    {
        blocks[around(index)].nodes.push(index);
    }
    for (index, link) in sheet.links.iter().enumerate() {
        let [Some(mut a), Some(mut b)] = link.ends.map(|end| sheet.anchor(end).map(around)) else { continue };
        while a != b {
            (a, b) = (a.min(b), around(blocks[a.max(b)].frames[0]));
        }
        blocks[a].links.push(index);
    }
    blocks
}
