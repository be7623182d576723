//! The table that a run ends with.

use std::fmt;

use serde::Serialize;

use super::Record;
use crate::Scores;

/// The figures of a run. It displays as a table, and serialises with the same figures.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    model: String,
    method: String,
    rows: Vec<Row>,
    #[serde(skip)]
    records: Vec<Record>,
}

/// The figures of one level, or of all cases. Calls, tokens and seconds are means.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    name: String,
    cases: usize,
    successes: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    wrongly_changed: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    valid: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sound: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scores: Option<Scores>,
    #[serde(skip_serializing_if = "Option::is_none")]
    references: Option<Scores>,
    calls: f64,
    input_tokens: f64,
    output_tokens: f64,
    seconds: f64,
}

impl Summary {
    pub(super) fn new(model: &str, method: &str, records: Vec<Record>) -> Self {
        let of_level =
            |level| Row::new(level, records.iter().filter(|record| record.level.as_deref() == Some(level)).collect());
        let levels = ["simple", "compound"].into_iter().map(of_level).filter(|row| row.cases > 0);
        let rows = levels.chain([Row::new("all", records.iter().collect())]).collect();
        Self { model: model.to_owned(), method: method.to_owned(), rows, records }
    }

    /// The figures of all cases together.
    pub fn total(&self) -> &Row {
        &self.rows[self.rows.len() - 1]
    }

    /// Each case in the suite's order, also those that an earlier run finished.
    pub fn records(&self) -> &[Record] {
        &self.records
    }
}

impl Row {
    fn new(name: &str, records: Vec<&Record>) -> Self {
        let mean =
            |figure: fn(&Record) -> f64| records.iter().copied().map(figure).sum::<f64>() / records.len().max(1) as f64;
        let count =
            |flag: fn(&Record) -> Option<bool>| records.iter().map(|record| flag(record).map(usize::from)).sum();
        Self {
            name: name.to_owned(),
            cases: records.len(),
            successes: records.iter().filter(|record| record.success).count(),
            wrongly_changed: count(|record| record.wrongly_changed),
            valid: count(|record| record.valid),
            sound: count(|record| record.sound),
            scores: Scores::mean(records.iter().filter_map(|record| record.scores)),
            references: Scores::mean(records.iter().filter_map(|record| record.references)),
            calls: mean(|record| record.calls as f64),
            input_tokens: mean(|record| record.usage.input_tokens() as f64),
            output_tokens: mean(|record| record.usage.output_tokens() as f64),
            seconds: mean(|record| record.seconds),
        }
    }

    /// How many cases there are.
    pub fn cases(&self) -> usize {
        self.cases
    }

    /// How many of them succeeded.
    pub fn successes(&self) -> usize {
        self.successes
    }

    /// How many edit requests left the diagram changed, and not as they should have.
    pub fn wrongly_changed(&self) -> usize {
        self.wrongly_changed.unwrap_or(0)
    }

    /// The similarities to the references, as means over the descriptions that gave a diagram.
    pub fn scores(&self) -> Option<Scores> {
        self.scores
    }

    /// The similarities of the references to each other.
    pub fn references(&self) -> Option<Scores> {
        self.references
    }

    /// Each column's heading, and this row's cell.
    fn cells(&self) -> Vec<(&'static str, String)> {
        let share = |count: usize| format!("{count} ({:.0}%)", 100.0 * count as f64 / self.cases.max(1) as f64);
        let counts = [
            ("success", Some(self.successes)),
            ("wrongly changed", self.wrongly_changed),
            ("valid", self.valid),
            ("sound", self.sound),
        ];
        let mut cells = vec![("cases", self.cases.to_string())];
        cells.extend(counts.into_iter().filter_map(|(heading, count)| Some((heading, share(count?)))));
        cells.extend([
            ("calls", format!("{:.2}", self.calls)),
            ("tokens in", format!("{:.0}", self.input_tokens)),
            ("tokens out", format!("{:.0}", self.output_tokens)),
            ("seconds", format!("{:.1}", self.seconds)),
        ]);
        cells
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{} ({}); calls, tokens and seconds are means", self.model, self.method)?;
        let columns = self.total().cells();
        let width = |column: usize| {
            self.rows
                .iter()
                .filter_map(|row| Some(row.cells().get(column)?.1.len()))
                .fold(columns[column].0.len(), usize::max)
        };
        let headings = columns.iter().map(|(heading, _)| (*heading).to_owned()).collect::<Vec<_>>();
        let rows =
            self.rows.iter().map(|row| (row.name.as_str(), row.cells().into_iter().map(|(_, cell)| cell).collect()));
        for (name, cells) in [("", headings)].into_iter().chain(rows) {
            write!(out, "{name:8}")?;
            cells
                .iter()
                .zip(0..columns.len())
                .try_for_each(|(cell, column)| write!(out, "  {cell:>0$}", width(column)))?;
            writeln!(out)?;
        }
        if let Some(scores) = self.total().scores {
            let count = self.records.iter().filter(|record| record.scores.is_some()).count();
            writeln!(out, "results against references ({count} of {} cases): {scores}", self.records.len())?;
        }
        self.total().references.iter().try_for_each(|scores| writeln!(out, "references against each other: {scores}"))
    }
}
