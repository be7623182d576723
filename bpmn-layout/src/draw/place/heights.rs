//! Gives rows their heights: outwards from the main row of each band, each as near as what lies between allows.

use super::graph::Graph;
use super::occupancy::PITCH;
use super::rows::{Item, Rows};

/// The width of one step of a skyline.
const STEP: f64 = 5.0;

/// The least distance between two rows of flow nodes, so that a flow between them can bend.
const LEAST: f64 = 60.0;

pub(super) struct Heights {
    /// Each item with its distance from the main row of its band.
    pub items: Vec<(Item, f64)>,
    /// How far each band reaches over and under its main row.
    pub bands: Vec<(f64, f64)>,
}

pub(super) fn stack(graph: &Graph, rows: &Rows) -> Heights {
    let mut items = rows.items.clone();
    items.sort_by_key(|item| (item.row.0, item.row.1.abs(), item.row.1));
    let mut heights = Heights { items: Vec::new(), bands: vec![(0.0, 0.0); graph.bands.len()] };
    for band in items.chunk_by(|a, b| a.row.0 == b.row.0) {
        let left = band.iter().map(|item| item.span.0).fold(f64::INFINITY, f64::min);
        let right = band.iter().map(|item| item.span.1).fold(left, f64::max);
        let step = STEP.max((right - left) / 50_000.0);
        let steps = |item: &Item| {
            let first = ((item.span.0 - left) / step) as usize;
            first..first.max(((item.span.1 - left) / step).ceil() as usize)
        };
        let mut extents = [0.0_f64; 2];
        for (extent, side) in extents.iter_mut().zip([-1, 1]) {
            let mut skyline = vec![0.0_f64; ((right - left) / step) as usize + 2];
            let sides = |item: &Item| if side < 0 { (item.down, item.up) } else { (item.up, item.down) };
            let mut floor = 0.0;
            // A row of flow nodes is level, while tracks and artifacts each find their own height.
            let rows = band.chunk_by(|a, b| a.row == b.row).filter(|row| row[0].row.1 * side >= 0);
            for row in rows {
                let number = row[0].row.1;
                let least =
                    |item: &Item| skyline[steps(item)].iter().fold(floor, |a: f64, &b| a.max(b)) + sides(item).0;
                let mut levels: Vec<_> = row.iter().map(|item| least(item).max(floor + 30.0).ceil()).collect();
                if number % PITCH == 0 {
                    floor = if number == 0 { 0.0 } else { levels.iter().copied().fold(floor + LEAST, f64::max) };
                    levels.fill(floor);
                }
                for (item, level) in row.iter().zip(levels) {
                    let outer = level + sides(item).1;
                    skyline[steps(item)].iter_mut().for_each(|height| *height = height.max(outer));
                    *extent = extent.max(outer.ceil());
                    heights.items.extend((number != 0 || side > 0).then_some((*item, level * f64::from(side))));
                }
            }
        }
        heights.bands[band[0].row.0] = (extents[0], extents[1]);
    }
    heights
}
