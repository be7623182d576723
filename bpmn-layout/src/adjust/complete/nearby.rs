//! Finds what is near a place, so that drawing many missing shapes does not compare each with the whole drawing.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::canvas::Canvas;
use crate::geometry::{Rect, segments};

const CELL_SIZE: f64 = 256.0;
/// An item that covers more cells than this is returned by every query instead.
const MOST_CELLS: f64 = 256.0;

/// The placed solid shapes and the routed links of a canvas, and how its nodes hold each other.
pub(super) struct Nearby {
    shapes: Grid,
    links: Grid,
    /// The boundary events of each host.
    events: FxHashMap<usize, Vec<usize>>,
    /// The pools and sub-processes that have a node of this canvas inside.
    scopes: FxHashSet<usize>,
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
        Self { shapes, links, events, scopes: canvas.nodes.iter().filter_map(|node| node.scope).collect() }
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
        self.scopes.contains(&activity).then(|| canvas.extent(|at| canvas.is_in(at, activity)))?
    }
}

#[derive(Default)]
struct Grid {
    cells: FxHashMap<(i32, i32), Vec<usize>>,
    large: Vec<usize>,
}

impl Grid {
    fn add(&mut self, rect: Rect, item: usize) {
        let Some(cells) = cells_under(rect) else { return self.large.push(item) };
        for cell in cells {
            self.cells.entry(cell).or_default().push(item);
        }
    }

    fn near(&self, area: Rect) -> Vec<usize> {
        let mut items = self.large.clone();
        match cells_under(area) {
            Some(cells) => items.extend(cells.filter_map(|cell| self.cells.get(&cell)).flatten()),
            None => items.extend(self.cells.values().flatten()),
        }
        items.sort_unstable();
        items.dedup();
        items
    }
}

/// Returns `None` if there are too many.
fn cells_under(rect: Rect) -> Option<impl Iterator<Item = (i32, i32)>> {
    let span = |a: f64, b: f64| (a.min(b) / CELL_SIZE).floor() as i32..=(a.max(b) / CELL_SIZE).floor() as i32;
    let count = (rect.width().abs() / CELL_SIZE + 1.0) * (rect.height().abs() / CELL_SIZE + 1.0);
    let rows = span(rect.top, rect.bottom);
    (count <= MOST_CELLS).then(|| span(rect.left, rect.right).flat_map(move |x| rows.clone().map(move |y| (x, y))))
}
