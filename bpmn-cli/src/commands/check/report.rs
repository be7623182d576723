//! Where the findings of a run go, and what they add up to.

use std::io;
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use bpmn::ir::{Model, Problem, Severity};

use super::json::Finding;
use super::text;
use crate::failure::Failure;
use crate::files;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Style {
    /// Messages with the source line, a hint and the fixes
    Text,
    /// One array with the findings of all files
    Json,
}

#[derive(Default)]
pub(super) struct Report {
    /// `None` if findings are printed as text, as they come.
    json: Option<Vec<Finding>>,
    /// Whether words go to standard error, since standard output has something else.
    is_aside: bool,
    checked: usize,
    failed: usize,
    /// The files that cannot be read, and that the settings ignore.
    ignored: usize,
    errors: usize,
    warnings: usize,
    denied: usize,
    fixed: usize,
    fixable: usize,
}

impl Report {
    pub(super) fn new(style: Style, is_output_taken: bool) -> Self {
        let json = (style == Style::Json).then(Vec::new);
        Self { is_aside: is_output_taken || json.is_some(), json, ..Self::default() }
    }

    pub(super) fn failure(&mut self, file: &Path, rule: &str, failure: &Failure) {
        self.failed += 1;
        failure.report();
        if let Some(all) = &mut self.json {
            all.push(Finding::of_failure(file, rule, failure));
        }
    }

    pub(super) fn ignored(&mut self) {
        self.ignored += 1;
    }

    pub(super) fn fixed(&mut self, file: &Path, titles: &[String]) -> Result<(), Failure> {
        self.fixed += titles.len();
        let line = |title| text::harmless(&format!("{}: fixed: {title}", file.display()));
        titles.iter().try_for_each(|title| self.say(&line(title)))
    }

    pub(super) fn problems(
        &mut self,
        file: &Path,
        model: &Model,
        problems: &[Problem],
        denies_warnings: bool,
    ) -> Result<(), Failure> {
        let errors = problems.iter().filter(|problem| problem.severity() == Severity::Error).count();
        self.checked += 1;
        self.errors += errors;
        self.warnings += problems.len() - errors;
        self.denied += if denies_warnings { problems.len() - errors } else { 0 };
        self.fixable +=
            problems.iter().filter(|problem| matches!(problem.fixes(), [only] if !only.needs_consent())).count();
        if let Some(all) = &mut self.json {
            all.extend(problems.iter().map(|problem| Finding::of_problem(file, problem)));
            return Ok(());
        }
        let choice = if self.is_aside { AutoStream::choice(&io::stderr()) } else { AutoStream::choice(&io::stdout()) };
        let message = |problem| text::message(file, model, problem, choice != ColorChoice::Never) + "\n";
        problems.iter().try_for_each(|problem| self.say(&message(problem)))
    }

    pub(super) fn finish(self) -> Result<(), Failure> {
        match &self.json {
            Some(all) => files::print(serde_json::to_string_pretty(all).map_err(Failure::input)? + "\n")?,
            None if self.checked + self.ignored == 0 => {}
            None => self.say(&self.summary())?,
        }
        match (self.failed, self.errors + self.denied) {
            (0, 0) => Ok(()),
            (0, _) => Err(Failure::reported(1)),
            _ => Err(Failure::reported(2)),
        }
    }

    fn summary(&self) -> String {
        let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let found = match (self.errors, self.warnings) {
            (0, 0) => "no problems".to_owned(),
            (errors, 0) => count(errors, "error"),
            (0, warnings) => count(warnings, "warning"),
            (errors, warnings) => format!("{} and {}", count(errors, "error"), count(warnings, "warning")),
        };
        let parts = [
            (1, format!("{found} in {}", count(self.checked, "file"))),
            (self.denied, "warnings are denied".to_owned()),
            (self.fixed, format!("{} fixed", count(self.fixed, "problem"))),
            (self.fixable, format!("--fix can clear at least {}", self.fixable)),
            (self.ignored, format!("{} ignored", count(self.ignored, "unreadable file"))),
            (self.failed, format!("{} could not be read or written", count(self.failed, "file"))),
        ];
        parts.into_iter().filter(|(count, _)| *count > 0).map(|(_, words)| words).collect::<Vec<_>>().join("; ")
    }

    fn say(&self, words: &str) -> Result<(), Failure> {
        if self.is_aside {
            files::tell_styled(words);
            return Ok(());
        }
        files::print_styled(&format!("{words}\n"))
    }
}
