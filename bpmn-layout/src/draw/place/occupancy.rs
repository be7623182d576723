//! Which stretches of which rows are taken, and what a new one would cross.

use std::collections::BTreeMap;
use std::ops::Bound::Excluded;

/// Rows of flow nodes have multiples of this as their numbers. Tracks and artifacts take the rows between.
pub(super) const PITCH: i32 = 16;

/// How many rows or uprights one estimate looks at, which keeps large models fast.
const SAMPLE: usize = 48;

const CROSSING: f64 = 4.0;
const BLOCKED: f64 = 6.0;

/// A band, and a row in it. Row 0 holds the main path, and the numbers grow downwards.
pub(super) type Row = (usize, i32);

/// From left to right.
pub(super) type Span = (f64, f64);

#[derive(Default)]
pub(super) struct Occupancy {
    rows: BTreeMap<Row, Stretches>,
    /// The upright parts of flows by their x, each with the rows that it joins.
    uprights: BTreeMap<(i64, usize), (Row, Row)>,
}

/// Each by its left end, with its right end.
#[derive(Default)]
struct Stretches {
    taken: BTreeMap<i64, f64>,
    solid: BTreeMap<i64, f64>,
}

fn meets(stretches: &BTreeMap<i64, f64>, (left, right): Span) -> bool {
    stretches.range(..right as i64).next_back().is_some_and(|(_, &end)| end > left)
}

impl Occupancy {
    pub fn is_free(&self, row: Row, span: Span) -> bool {
        self.rows.get(&row).is_none_or(|row| !meets(&row.taken, span))
    }

    pub fn is_used(&self, row: Row) -> bool {
        self.rows.contains_key(&row)
    }

    /// The numbers of the first and last rows of flow nodes in a band, or beyond which nothing lies.
    pub fn limits(&self, band: usize) -> (i32, i32) {
        let mut rows = self.rows.range((band, i32::MIN)..=(band, i32::MAX)).map(|(row, _)| row.1);
        let first = rows.next().unwrap_or(0);
        (first / PITCH * PITCH, rows.next_back().unwrap_or(first) / PITCH * PITCH)
    }

    pub fn take(&mut self, row: Row, (left, right): Span) {
        self.rows.entry(row).or_default().taken.insert(left as i64, right);
    }

    /// Marks a shape within a stretch that is taken.
    pub fn fill(&mut self, row: Row, (left, right): Span) {
        self.rows.entry(row).or_default().solid.insert(left as i64, right);
    }

    pub fn add_upright(&mut self, x: f64, a: Row, b: Row) {
        if a != b {
            self.uprights.insert((x as i64, self.uprights.len()), (a.min(b), a.max(b)));
        }
    }

    /// The cost of what an upright between two rows would pass. One that joins others at a node crosses none of them.
    pub fn upright_cost(&self, x: f64, a: Row, b: Row) -> f64 {
        if a == b {
            return 0.0;
        }
        let passed = self.rows.range((Excluded(a.min(b)), Excluded(a.max(b)))).take(SAMPLE);
        let cost = |row: &Stretches| {
            let over = row.taken.range(..x as i64 - 12).next_back().is_some_and(|(_, &end)| end > x + 12.0);
            if meets(&row.solid, (x - 8.0, x + 8.0)) { BLOCKED } else { f64::from(over) * CROSSING }
        };
        passed.map(|(_, row)| cost(row)).sum()
    }

    /// Whether an upright already leaves the node at `x` in row `own` on the side of `other`.
    pub fn is_met(&self, x: f64, own: Row, other: Row) -> bool {
        let mut here = self.uprights.range((x as i64, 0)..(x as i64 + 1, 0)).take(SAMPLE);
        here.any(|(_, &(top, bottom))| own == if other < own { bottom } else { top })
    }

    /// The cost of the uprights that pass a stretch of a row.
    pub fn level_cost(&self, row: Row, (left, right): Span) -> f64 {
        let near = self.uprights.range((left as i64 + 12, 0)..).take_while(|(at, _)| at.0 < right as i64 - 12);
        let passing = near.take(4 * SAMPLE).filter(|(_, (top, bottom))| *top < row && row < *bottom);
        passing.count() as f64 * CROSSING
    }
}
