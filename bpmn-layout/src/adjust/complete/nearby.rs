//! Finds what is near a place, so that drawing many missing shapes does not compare each with the whole drawing.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::canvas::{Canvas, End};
use crate::geometry::{Rect, segments};

/// The side of the smallest cells, and the factor from each size to the next.
const CELL_SIZE: f64 = 128.0;
const GROWTH: f64 = 8.0;

/// The placed solid shapes and the routed links of a canvas, and how its nodes hold each other.
pub(crate) struct Nearby {
    shapes: Grid,
    links: Grid,
    /// The boundary events of each host.
    events: FxHashMap<usize, Vec<usize>>,
    /// The nodes directly inside each pool and sub-process.
    members: FxHashMap<usize, Vec<usize>>,
}

impl Nearby {
    pub fn of(canvas: &Canvas) -> Self {
        let (mut shapes, mut links, mut events) = (Grid::default(), Grid::default(), FxHashMap::<_, Vec<_>>::default());
        for (at, node) in canvas.obstacles(&[]) {
            shapes.add(node.rect, at);
        }
        for (at, link) in canvas.routed() {
            for (a, b) in segments(&link.points) {
                links.add(Rect::spanning(a, b), at);
            }
        }
        for (at, host) in canvas.nodes.iter().enumerate().filter_map(|(at, node)| Some((at, node.host?))) {
            events.entry(host).or_default().push(at);
        }
        let mut members = FxHashMap::<_, Vec<_>>::default();
        for (at, scope) in canvas.nodes.iter().enumerate().filter_map(|(at, node)| Some((at, node.scope?))) {
            members.entry(scope).or_default().push(at);
        }
        Self { shapes, links, events, members }
    }

    /// Gives a solid node its place.
    pub fn put(&mut self, canvas: &mut Canvas, node: usize, rect: Rect) {
        canvas.put(node, rect);
        self.shapes.add(rect, node);
    }

    /// Returns placed solid nodes, among which are all that overlap `area`.
    pub fn shapes(&self, area: Rect) -> Vec<usize> {
        self.shapes.near(area)
    }

    /// Returns routed links, among which are all that pass through `area`.
    pub fn links(&self, area: Rect) -> Vec<usize> {
        self.links.near(area)
    }

    pub fn boundary_events(&self, host: usize) -> &[usize] {
        self.events.get(&host).map_or(&[], Vec::as_slice)
    }

    /// Returns the bounding box of what is placed inside an activity.
    pub fn contents(&self, canvas: &Canvas, activity: usize) -> Option<Rect> {
        let (mut open, mut placed) = (self.members.get(&activity)?.clone(), Vec::new());
        while let Some(node) = open.pop() {
            placed.extend(canvas.end_rect(End::Node(node)));
            open.extend(self.members.get(&node).into_iter().flatten());
        }
        placed.into_iter().reduce(Rect::union)
    }
}

/// Grids with cells of several widths and heights. An item is kept once, in the finest grid whose cells are as large
/// as it is, so a long line or a vast frame costs no more than a task.
#[derive(Default)]
struct Grid(BTreeMap<Level, Cells>);

/// How often [`CELL_SIZE`] is multiplied by [`GROWTH`] for the width of a grid's cells, and for their height.
type Level = (i32, i32);

/// The items whose top left corner is in each column and row.
type Cells = FxHashMap<(i64, i64), Vec<(Rect, usize)>>;

impl Grid {
    fn add(&mut self, rect: Rect, item: usize) {
        let fitting = |length: f64| (0..16).find(|&level| length <= cell_size(level)).unwrap_or(16);
        let level = (fitting(rect.width()), fitting(rect.height()));
        let cell = (cell_at(rect.left, level.0), cell_at(rect.top, level.1));
        self.0.entry(level).or_default().entry(cell).or_default().push((rect, item));
    }

    /// Returns the items that overlap or touch `area`, in ascending order.
    fn near(&self, area: Rect) -> Vec<usize> {
        let mut items = Vec::new();
        let mut collect = |cell: &Vec<(Rect, usize)>| {
            items.extend(cell.iter().filter(|(rect, _)| rect.distance(area) <= 0.0).map(|&(_, item)| item));
        };
        for (&(across, down), cells) in &self.0 {
            // An item can reach into the cell after its own.
            let columns = cell_at(area.left, across) - 1..=cell_at(area.right, across);
            let rows = cell_at(area.top, down) - 1..=cell_at(area.bottom, down);
            if columns.size_hint().0.saturating_mul(rows.size_hint().0) > cells.len() {
                cells.values().for_each(&mut collect);
            } else {
                let covered = columns.flat_map(|column| rows.clone().map(move |row| (column, row)));
                covered.filter_map(|cell| cells.get(&cell)).for_each(&mut collect);
            }
        }
        items.sort_unstable();
        items.dedup();
        items
    }
}

fn cell_size(level: i32) -> f64 {
    CELL_SIZE * GROWTH.powi(level)
}

fn cell_at(coordinate: f64, level: i32) -> i64 {
    i64::from((coordinate / cell_size(level)).floor() as i32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grid_finds_what_comparing_with_every_item_finds() {
        let lengths = [0.0, 36.0, 128.0, 129.0, 1000.0, 70_000.0];
        let mut rects = Vec::new();
        for (left, top) in [(-5000.0, -130.0), (-1.0, 0.0), (127.0, 1023.0), (900.0, 64_000.0)] {
            for (width, height) in lengths.into_iter().flat_map(|width| lengths.map(|height| (width, height))) {
                rects.push(Rect { left, top, right: left + width, bottom: top + height });
            }
        }
        let mut grid = Grid::default();
        for (at, &rect) in rects.iter().enumerate() {
            grid.add(rect, at);
        }
        for area in rects.iter().map(|rect| rect.moved(100.0, 100.0)).chain([Rect::EVERYWHERE]) {
            let expected: Vec<_> = (0..rects.len()).filter(|&at| rects[at].distance(area) <= 0.0).collect();
            assert_eq!(grid.near(area), expected);
        }
    }
}
