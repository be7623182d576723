//! A spatial index of a canvas, for the router and the label placer. It is a uniform grid, so the time for a query
//! does not grow with the drawing.

use std::cell::Cell;
use std::ops::ControlFlow;

use bpmn_ir::Point;

use crate::canvas::{Canvas, Role};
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
    cells: Vec<Bucket>,
    /// The horizontal and the vertical lines between lanes. Each would be in a whole row or column of cells.
    dividers: [Dividers; 2],
    lookups: Cell<usize>,
}

/// The obstacles that reach into one cell.
#[derive(Clone, Default)]
struct Bucket {
    entries: Vec<(Rect, Obstacle)>,
    /// A bit for each of the first 64 entries, set if it begins in an earlier row. A query that has been through that
    /// row skips those, so following a bundle of long lines does not cost a look at each line in each cell.
    from_above: u64,
    /// The same for entries that begin in an earlier column.
    from_left: u64,
}

impl Bucket {
    fn push(&mut self, entry: (Rect, Obstacle), is_from_above: bool, is_from_left: bool) {
        if self.entries.len() < u64::BITS as usize {
            self.from_above |= u64::from(is_from_above) << self.entries.len();
            self.from_left |= u64::from(is_from_left) << self.entries.len();
        }
        self.entries.push(entry);
    }

    /// Returns the entries in their order, without those whose bit is set in `skipped`.
    fn entries_except(&self, skipped: u64) -> impl Iterator<Item = (Rect, Obstacle)> {
        let wanted = std::iter::successors(Some(!skipped), |bits| Some(bits & bits.wrapping_sub(1)));
        let first = wanted.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize);
        first.chain(u64::BITS as usize..).map_while(|at| self.entries.get(at).copied())
    }
}

/// Parallel sides of lanes, each with the index of its lane, in the order in which a line at right angles meets them.
struct Dividers {
    /// Returns where a rectangle begins and ends on such a line.
    span: fn(Rect) -> (f64, f64),
    lines: Vec<(Rect, usize)>,
}

impl Dividers {
    /// Returns lines among which are all that overlap `area`.
    fn near(&self, area: Rect) -> &[(Rect, usize)] {
        let (from, to) = (self.span)(area);
        let rest = &self.lines[self.lines.partition_point(|&(line, _)| (self.span)(line).0 <= from)..];
        &rest[..rest.partition_point(|&(line, _)| (self.span)(line).0 < to)]
    }
}

impl Index {
    /// Indexes the placed shapes, routed links and placed labels that overlap `area`.
    pub fn new(canvas: &Canvas, area: Rect) -> Self {
        // A vast or sparse drawing gets larger cells, so that their number follows the number of nodes.
        let most_cells = 256.0 + 16.0 * canvas.nodes.len() as f64;
        let (width, height) = (area.width(), area.height());
        let cell_size = CELL_SIZE.max((width * height / most_cells).sqrt()).max(width.max(height) / 1000.0);
        let counts = ((width / cell_size) as usize + 1, (height / cell_size) as usize + 1);
        let cells = vec![Bucket::default(); counts.0 * counts.1];
        let dividers = [
            Dividers { span: |rect| (rect.top, rect.bottom), lines: Vec::new() },
            Dividers { span: |rect| (rect.left, rect.right), lines: Vec::new() },
        ];
        let mut index = Self { area, cell_size, counts, cells, dividers, lookups: Cell::new(0) };
        for (at, node) in canvas.placed() {
            let rect = node.rect;
            if node.role == Role::Lane {
                index.add_lane(at, rect, node.heading.is_vertical());
            } else if node.role.is_frame() {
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
        for Dividers { span, lines } in &mut index.dividers {
            lines.sort_by(|a, b| span(a.0).0.total_cmp(&span(b.0).0));
        }
        canvas.routed().for_each(|(at, link)| index.add_link(at, &link.points));
        canvas.labels().for_each(|label| index.add(label, Obstacle::Label));
        index
    }

    fn add_lane(&mut self, lane: usize, rect: Rect, is_vertical: bool) {
        let [left, right, top, bottom] = rect.sides();
        let (dividers, ends) =
            if is_vertical { ([left, right], [top, bottom]) } else { ([top, bottom], [left, right]) };
        let shown = dividers.into_iter().filter(|side| side.overlaps(self.area));
        self.dividers[usize::from(is_vertical)].lines.extend(shown.map(|side| (side, lane)));
        for side in ends {
            self.add(side, Obstacle::Border(lane));
        }
    }

    pub fn add(&mut self, rect: Rect, obstacle: Obstacle) {
        if !rect.overlaps(self.area) {
            return;
        }
        let is_line = matches!(obstacle, Obstacle::Segment(_) | Obstacle::Diagonal(_));
        let (left, top) = self.locate(rect.left, rect.top);
        for (column, row) in self.cells_under(rect) {
            let cell = &mut self.cells[row * self.counts.0 + column];
            if !is_line || cell.entries.len() < MOST_ENTRIES {
                cell.push((rect, obstacle), row > top, column > left);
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
        let _ = self.visit_with(&self.dividers, area, |rect, obstacle| {
            visit(rect, obstacle);
            ControlFlow::Continue(())
        });
    }

    /// Calls `visit` once for each obstacle within `distance` of a horizontal or vertical segment, until it breaks off.
    /// The lines between lanes that lie at right angles to the segment are left out, unless `with_crossed_lanes`.
    pub fn visit_along(
        &self,
        segment: Rect,
        distance: f64,
        with_crossed_lanes: bool,
        visit: impl FnMut(Rect, Obstacle) -> ControlFlow<()>,
    ) {
        let parallel = usize::from(segment.top != segment.bottom);
        let dividers = if with_crossed_lanes { &self.dividers[..] } else { &self.dividers[parallel..=parallel] };
        let _ = self.visit_with(dividers, segment.grown(distance), visit);
    }

    fn visit_with(
        &self,
        dividers: &[Dividers],
        area: Rect,
        mut visit: impl FnMut(Rect, Obstacle) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let count = |lookups: usize| self.lookups.set(self.lookups.get().saturating_add(lookups));
        let (left, top) = self.locate(area.left, area.top);
        for (column, row) in self.cells_under(area) {
            let cell = &self.cells[row * self.counts.0 + column];
            count(1 + cell.entries.len());
            let met = if row > top { cell.from_above } else { 0 } | if column > left { cell.from_left } else { 0 };
            for (rect, obstacle) in cell.entries_except(met).filter(|(rect, _)| rect.overlaps(area)) {
                // An obstacle can be in many cells. It is reported from the one where the overlap starts.
                if self.locate(rect.left.max(area.left), rect.top.max(area.top)) == (column, row) {
                    visit(rect, obstacle)?;
                }
            }
        }
        for &(line, lane) in dividers.iter().flat_map(|dividers| dividers.near(area)) {
            count(1);
            if line.overlaps(area) {
                visit(line, Obstacle::Border(lane))?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Returns how many cells and entries all queries have covered.
    pub fn lookups(&self) -> usize {
        self.lookups.get()
    }

    /// Returns the column and row of the cell nearest to a point.
    fn locate(&self, x: f64, y: f64) -> (usize, usize) {
        let along = |offset: f64, count: usize| (((offset / self.cell_size) as u32) as usize).min(count - 1);
        (along(x - self.area.left, self.counts.0), along(y - self.area.top, self.counts.1))
    }

    /// Returns the column and row of each cell that a rectangle reaches into.
    fn cells_under(&self, rect: Rect) -> impl Iterator<Item = (usize, usize)> + use<> {
        let ((left, top), (right, bottom)) = (self.locate(rect.left, rect.top), self.locate(rect.right, rect.bottom));
        (top..bottom + 1).flat_map(move |row| (left..right + 1).map(move |column| (column, row)))
    }
}
