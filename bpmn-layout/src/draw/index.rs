//! Finds what lies near a rectangle, at a cost that does not grow with the drawing.

use std::cell::Cell;

use bpmn_ir::Point;
use rustc_hash::FxHashMap;

use super::place::Shapes;
use super::sheet::{Role, Sheet};
use crate::geometry::{Rect, segments};

const CELL: f64 = 160.0;

/// A cell with this many entries takes no more lines: it is past saving.
const CROWD: usize = 64;

#[derive(Clone, Copy)]
pub(super) enum Thing {
    Shape(usize),
    /// One side of a pool, lane, group or expanded sub-process.
    Wall(usize),
    /// One segment of a link.
    Line(usize),
    Label,
}

pub(super) struct Index {
    cells: FxHashMap<(i32, i32), Vec<(Rect, Thing)>>,
    /// The size of a cell, which is larger in a vast drawing.
    size: f64,
    work: Cell<usize>,
}

impl Index {
    pub fn of(sheet: &Sheet, shapes: &Shapes) -> Self {
        let extent = shapes.rects.iter().map(|rect| rect.right.max(rect.bottom)).fold(0.0, f64::max);
        let mut index = Self { cells: FxHashMap::default(), size: CELL.max(extent / 1000.0), work: Cell::new(0) };
        for (at, node) in sheet.nodes.iter().enumerate().filter(|(_, node)| node.element.is_some()) {
            let rect @ Rect { left, top, right, bottom } = shapes.rects[at];
            if node.role.is_frame() {
                let sides = [Rect { right: left, ..rect }, Rect { left: right, ..rect }];
                let ends = [Rect { bottom: top, ..rect }, Rect { top: bottom, ..rect }];
                sides.into_iter().chain(ends).for_each(|side| index.add(side, Thing::Wall(at)));
            } else {
                index.add(rect, Thing::Shape(at));
            }
            if node.role == Role::Lane || node.role == Role::Pool {
                index.add(Rect { right: left + crate::sizes::HEADER, ..rect }, Thing::Label);
            }
        }
        index
    }

    /// An empty index for the same drawing.
    pub fn like(other: &Self) -> Self {
        Self { cells: FxHashMap::default(), size: other.size, work: Cell::new(0) }
    }

    fn cell(&self, x: f64, y: f64) -> (i32, i32) {
        ((x / self.size) as i32, (y / self.size) as i32)
    }

    fn cells(&self, rect: Rect) -> impl Iterator<Item = (i32, i32)> + use<> {
        let ((left, top), (right, bottom)) = (self.cell(rect.left, rect.top), self.cell(rect.right, rect.bottom));
        (left..=right).flat_map(move |x| (top..=bottom).map(move |y| (x, y)))
    }

    pub fn add(&mut self, rect: Rect, thing: Thing) {
        for cell in self.cells(rect) {
            let entries = self.cells.entry(cell).or_default();
            if entries.len() < CROWD || !matches!(thing, Thing::Line(_)) {
                entries.push((rect, thing));
            }
        }
    }

    pub fn add_line(&mut self, link: usize, points: &[Point]) {
        segments(points).for_each(|(a, b)| self.add(Rect::spanning(a, b), Thing::Line(link)));
    }

    /// Visits once each thing that overlaps an area.
    pub fn visit(&self, area: Rect, mut visit: impl FnMut(Rect, Thing)) {
        for cell in self.cells(area) {
            let entries = self.cells.get(&cell).map_or(&[][..], Vec::as_slice);
            self.work.set(self.work.get().saturating_add(1 + entries.len()));
            for &(rect, thing) in entries {
                if rect.overlaps(area) && self.cell(rect.left.max(area.left), rect.top.max(area.top)) == cell {
                    visit(rect, thing);
                }
            }
        }
    }

    /// How many cells and entries have been looked at.
    pub fn work(&self) -> usize {
        self.work.get()
    }
}
