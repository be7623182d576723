//! A spatial index of a canvas, for the router and the label placer. It is a uniform grid, so the time for a query
//! does not grow with the drawing.

use std::cell::Cell;

use bpmn_ir::Point;

use crate::canvas::Canvas;
use crate::geometry::{Rect, segments};
use crate::sizes::HEADER;

const CELL_SIZE: f64 = 160.0;

/// A cell with this many entries takes no more lines, since nothing drawn there can be read anyway.
const MOST_ENTRIES: usize = 64;

/// A hand-drawn segment that slants by no more than this many pixels counts as horizontal or vertical.
const MOST_SLANT: f64 = 7.0;

/// A longer diagonal is left out, since its bounding box would fill the index.
const LONGEST_DIAGONAL: f64 = 1000.0;

/// Something that a route or a label should avoid. The numbers are indices of nodes or links in the canvas.
#[derive(Clone, Copy)]
pub(crate) enum Obstacle {
    Shape(usize),
    /// One side of a pool, lane, group or expanded sub-process.
    Border(usize),
    /// A horizontal or vertical segment of a link.
    Segment(usize),
    /// The bounding box of any other segment of a link.
    Diagonal(usize),
    /// A label, a decoration, or the header of a pool or lane.
    Label,
}

pub(crate) struct Index {
    /// The part of the drawing that is indexed.
    pub area: Rect,
    cell_size: f64,
    /// The numbers of columns and rows.
    counts: (usize, usize),
    cells: Vec<Vec<(Rect, Obstacle)>>,
    lookups: Cell<usize>,
}

impl Index {
    /// Indexes the placed shapes, routed links and placed labels that overlap `area`.
    pub fn new(canvas: &Canvas, area: Rect) -> Self {
        // A vast or sparse drawing gets larger cells, so that their number follows the number of nodes.
        let most_cells = 256.0 + 16.0 * canvas.nodes.len() as f64;
        let (width, height) = (area.width(), area.height());
        let cell_size = CELL_SIZE.max((width * height / most_cells).sqrt()).max(width.max(height) / 1000.0);
        let counts = ((width / cell_size) as usize + 1, (height / cell_size) as usize + 1);
        let cells = vec![Vec::new(); counts.0 * counts.1];
        let mut index = Self { area, cell_size, counts, cells, lookups: Cell::new(0) };
        for (at, node) in canvas.placed() {
            let rect = node.rect;
            if node.role.is_frame() {
                rect.sides().into_iter().for_each(|side| index.add(side, Obstacle::Border(at)));
            } else {
                index.add(rect, Obstacle::Shape(at));
            }
            if node.role.is_band() && node.heading.is_vertical() {
                index.add(Rect { bottom: rect.top + HEADER, ..rect }, Obstacle::Label);
            } else if node.role.is_band() {
                index.add(Rect { right: rect.left + HEADER, ..rect }, Obstacle::Label);
            }
        }
        canvas.routed().for_each(|(at, link)| index.add_link(at, &link.points));
        canvas.labels().for_each(|label| index.add(label, Obstacle::Label));
        index
    }

    pub fn add(&mut self, rect: Rect, obstacle: Obstacle) {
        if !rect.overlaps(self.area) {
            return;
        }
        let is_line = matches!(obstacle, Obstacle::Segment(_) | Obstacle::Diagonal(_));
        for cell in self.cells_under(rect) {
            if !is_line || self.cells[cell].len() < MOST_ENTRIES {
                self.cells[cell].push((rect, obstacle));
            }
        }
    }

    pub fn add_link(&mut self, link: usize, points: &[Point]) {
        for rect in segments(points).map(|(a, b)| Rect::spanning(a, b)) {
            let Point { x, y } = rect.center();
            if rect.height() <= MOST_SLANT.min(rect.width()) {
                self.add(Rect { top: y, bottom: y, ..rect }, Obstacle::Segment(link));
            } else if rect.width() <= MOST_SLANT {
                self.add(Rect { left: x, right: x, ..rect }, Obstacle::Segment(link));
            } else if rect.width().min(rect.height()) < LONGEST_DIAGONAL {
                self.add(rect, Obstacle::Diagonal(link));
            }
        }
    }

    /// Calls `visit` once for each obstacle that overlaps `area`.
    pub fn visit(&self, area: Rect, mut visit: impl FnMut(Rect, Obstacle)) {
        for cell in self.cells_under(area) {
            self.lookups.set(self.lookups.get().saturating_add(1 + self.cells[cell].len()));
            for &(rect, obstacle) in self.cells[cell].iter().filter(|(rect, _)| rect.overlaps(area)) {
                // An obstacle can be in many cells. It is reported from the one where the overlap starts.
                let (column, row) = self.locate(rect.left.max(area.left), rect.top.max(area.top));
                if row * self.counts.0 + column == cell {
                    visit(rect, obstacle);
                }
            }
        }
    }

    /// Returns how many cells and entries all queries have looked at.
    pub fn lookups(&self) -> usize {
        self.lookups.get()
    }

    /// Returns the column and row of the cell nearest to a point.
    fn locate(&self, x: f64, y: f64) -> (usize, usize) {
        let along = |offset: f64, count: usize| (((offset / self.cell_size) as u32) as usize).min(count - 1);
        (along(x - self.area.left, self.counts.0), along(y - self.area.top, self.counts.1))
    }

    fn cells_under(&self, rect: Rect) -> impl Iterator<Item = usize> + use<> {
        let ((left, top), (right, bottom)) = (self.locate(rect.left, rect.top), self.locate(rect.right, rect.bottom));
        let columns = self.counts.0;
        (top..bottom + 1).flat_map(move |row| row * columns + left..row * columns + right + 1)
    }
}
