//! The table of figures that an evaluation ends with.

use std::fmt;

use serde::Serialize;

use super::Record;
use crate::Scores;

/// The results of evaluating a language model on a test suite. `Display` prints them as a table, and `Serialize` gives
/// the same figures.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    model: String,
    method: String,
    rows: Vec<Row>,
    #[serde(skip)]
    records: Vec<Record>,
}

/// One row of a benchmark's results table ([`Summary`]): how many test cases succeeded, and their mean calls, tokens
/// and time. It covers all test cases, or those that the benchmark labels `simple` or `compound`.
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

    /// Returns the figures for all test cases of this evaluation together: how many succeeded, and their mean calls,
    /// tokens and time.
    pub fn total(&self) -> &Row {
        &self.rows[self.rows.len() - 1]
    }

    /// Returns the result of each selected test case in the benchmark's order, including those from before an
    /// interrupted evaluation was resumed.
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

    /// Returns the number of test cases that this row of a benchmark's results covers.
    pub fn cases(&self) -> usize {
        self.cases
    }

    /// Returns the number of test cases in this row that succeeded.
    pub fn successes(&self) -> usize {
        self.successes
    }

    /// Returns the number of test cases in this row of a benchmark's results in which the language model changed the
    /// diagram, but not as the test case expects.
    pub fn wrongly_changed(&self) -> usize {
        self.wrongly_changed.unwrap_or(0)
    }

    /// Returns how similar the diagrams that the language model generated from text are to their reference diagrams, on
    /// average. It is `None` if there were none to compare, as in a benchmark of edits.
    pub fn scores(&self) -> Option<Scores> {
        self.scores
    }

    /// Returns how similar the reference diagrams for the same process description are to one another, averaged over
    /// the descriptions that have at least two. This is the baseline for the language model's [scores](Row::scores).
    pub fn references(&self) -> Option<Scores> {
        self.references
    }

    /// Returns each column's heading with this row's cell.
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
            for (cell, column) in cells.iter().zip(0..columns.len()) {
                write!(out, "  {cell:>0$}", width(column))?;
            }
            writeln!(out)?;
        }
        if let Some(scores) = self.total().scores {
            let count = self.records.iter().filter(|record| record.scores.is_some()).count();
            writeln!(out, "results against references ({count} of {} cases): {scores}", self.records.len())?;
        }
        self.total().references.map_or(Ok(()), |scores| writeln!(out, "references against each other: {scores}"))
    }
}
