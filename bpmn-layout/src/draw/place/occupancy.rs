//! Records which intervals of which rows are taken, and estimates what a new one would cross.

use std::collections::BTreeMap;
use std::ops::Bound::Excluded;

/// Rows of flow nodes have multiples of this as their numbers. Tracks and artifacts take the rows between.
pub(super) const PITCH: i32 = 16;

/// How many rows or vertical segments one estimate looks at, which keeps large models fast.
const SAMPLE: usize = 48;

const CROSSING: f64 = 4.0;
const BLOCKED: f64 = 6.0;

/// A band, and a row in it. Row 0 holds the main path, and the numbers grow downwards.
pub(super) type Row = (usize, i32);

/// An interval of x, from left to right.
pub(super) type Span = (f64, f64);

#[derive(Default)]
pub(super) struct Occupancy {
    rows: BTreeMap<Row, Intervals>,
    /// The vertical segments of flows by their x, each with the two rows that it joins.
    verticals: BTreeMap<(i64, usize), (Row, Row)>,
}

/// Maps the left end of each interval in a row to its right end. Shapes are `solid`, and lie within what is `taken`.
#[derive(Default)]
struct Intervals {
    taken: BTreeMap<i64, f64>,
    solid: BTreeMap<i64, f64>,
}

fn overlaps(intervals: &BTreeMap<i64, f64>, (left, right): Span) -> bool {
    intervals.range(..right as i64).next_back().is_some_and(|(_, &end)| end > left)
}

impl Occupancy {
    pub fn is_free(&self, row: Row, span: Span) -> bool {
        self.rows.get(&row).is_none_or(|row| !overlaps(&row.taken, span))
    }

    pub fn is_used(&self, row: Row) -> bool {
        self.rows.contains_key(&row)
    }

    /// Returns the numbers of the first and the last row of flow nodes in a band.
    pub fn limits(&self, band: usize) -> (i32, i32) {
        let mut rows = self.rows.range((band, i32::MIN)..=(band, i32::MAX)).map(|(row, _)| row.1);
        let first = rows.next().unwrap_or(0);
        (first / PITCH * PITCH, rows.next_back().unwrap_or(first) / PITCH * PITCH)
    }

    pub fn take(&mut self, row: Row, (left, right): Span) {
        self.rows.entry(row).or_default().taken.insert(left as i64, right);
    }

    /// Marks the interval that a shape covers, within one that is taken.
    pub fn fill(&mut self, row: Row, (left, right): Span) {
        self.rows.entry(row).or_default().solid.insert(left as i64, right);
    }

    pub fn add_vertical(&mut self, x: f64, a: Row, b: Row) {
        if a != b {
            self.verticals.insert((x as i64, self.verticals.len()), (a.min(b), a.max(b)));
        }
    }

    /// Returns the cost of what a vertical segment between two rows would cross. Meeting other flows at a node is free.
    pub fn vertical_cost(&self, x: f64, a: Row, b: Row) -> f64 {
        if a == b {
            return 0.0;
        }
        let passed = self.rows.range((Excluded(a.min(b)), Excluded(a.max(b)))).take(SAMPLE);
        let cost = |row: &Intervals| {
            let over = row.taken.range(..x as i64 - 12).next_back().is_some_and(|(_, &end)| end > x + 12.0);
            if overlaps(&row.solid, (x - 8.0, x + 8.0)) { BLOCKED } else { f64::from(over) * CROSSING }
        };
        passed.map(|(_, row)| cost(row)).sum()
    }

    /// Whether a vertical segment already leaves the node at `x` in row `own` on the side that faces `other`.
    pub fn is_port_taken(&self, x: f64, own: Row, other: Row) -> bool {
        let mut here = self.verticals.range((x as i64, 0)..(x as i64 + 1, 0)).take(SAMPLE);
        here.any(|(_, &(top, bottom))| own == if other < own { bottom } else { top })
    }

    /// Returns the cost of the vertical segments that cross an interval of a row.
    pub fn horizontal_cost(&self, row: Row, (left, right): Span) -> f64 {
        let near = self.verticals.range((left as i64 + 12, 0)..).take_while(|(at, _)| at.0 < right as i64 - 12);
        let passing = near.take(4 * SAMPLE).filter(|(_, (top, bottom))| *top < row && row < *bottom);
        passing.count() as f64 * CROSSING
    }
}
