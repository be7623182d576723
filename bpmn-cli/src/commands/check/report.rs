//! Where the findings of a run go, and what they add up to.

use std::io;
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use bpmn::ir::{Model, Problem, Severity};

use bpmn::project::{Finding, github_annotations, sarif};

use super::known::Known;
use super::text;
use crate::commands::settings::path_from;
use crate::failure::Failure;
use crate::files;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Style {
    /// Messages with the source line, a hint and the fixes
    #[default]
    Text,
    /// One array with the findings of all files
    Json,
    /// A SARIF 2.1.0 log, for code scanning
    Sarif,
    /// Commands with which GitHub Actions marks the lines
    Github,
}

#[derive(Default)]
pub(super) struct Report {
    style: Style,
    /// What is printed at the end. Text is printed as it comes.
    findings: Vec<Finding>,
    known: Known,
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
    pub(super) fn new(style: Style, is_output_taken: bool, known: Known) -> Self {
        Self { is_aside: is_output_taken || style != Style::Text, style, known, ..Self::default() }
    }

    pub(super) fn failure(&mut self, file: &Path, rule: &str, failure: &Failure) {
        let finding =
            |name: &str, failure: &&Failure| Finding::of_failure(name, rule, failure.cause(), failure.position());
        let mut failures = vec![failure];
        // A file that is not there or cannot be written is no fault of a diagram.
        if rule == bpmn::validate::Config::UNREADABLE && file.is_file() {
            self.known.retain_new(file, &mut failures, finding);
        }
        for failure in failures {
            self.failed += 1;
            failure.report();
            self.findings.push(finding(&self.name(file), &failure));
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
        mut problems: Vec<Problem>,
        denies_warnings: bool,
    ) -> Result<(), Failure> {
        self.known.retain_new(file, &mut problems, Finding::of_problem);
        let errors = problems.iter().filter(|problem| problem.severity() == Severity::Error).count();
        self.checked += 1;
        self.errors += errors;
        self.warnings += problems.len() - errors;
        self.denied += if denies_warnings { problems.len() - errors } else { 0 };
        self.fixable +=
            problems.iter().filter(|problem| matches!(problem.fixes(), [only] if !only.needs_consent())).count();
        if self.style != Style::Text {
            let name = self.name(file);
            self.findings.extend(problems.iter().map(|problem| Finding::of_problem(&name, problem)));
            return Ok(());
        }
        let choice = if self.is_aside { AutoStream::choice(&io::stderr()) } else { AutoStream::choice(&io::stdout()) };
        let message = |problem| text::message(file, model, problem, choice != ColorChoice::Never) + "\n";
        problems.iter().try_for_each(|problem| self.say(&message(problem)))
    }

    pub(super) fn finish(self) -> Result<(), Failure> {
        self.known.finish()?;
        match self.style {
            Style::Json => files::print_json(&self.findings)?,
            Style::Sarif => files::print_json(&sarif(&self.findings))?,
            Style::Github => files::print(github_annotations(&self.findings) + &self.summary() + "\n")?,
            Style::Text if self.checked + self.ignored == 0 => {}
            Style::Text => self.say(&self.summary())?,
        }
        match (self.failed, self.errors + self.denied) {
            (0, 0) => Ok(()),
            (0, _) => Err(Failure::reported(1)),
            _ => Err(Failure::reported(2)),
        }
    }

    /// JSON names a file as it was given. Code hosts want it named from the current folder, with `/`.
    fn name(&self, file: &Path) -> String {
        match self.style {
            Style::Sarif | Style::Github if file.is_absolute() => files::name(&path_from("here".as_ref(), file)),
            Style::Sarif | Style::Github => files::name(file),
            _ => file.display().to_string(),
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
            (self.known.count, format!("{} in the baseline", self.known.count)),
            (self.known.mended(), format!("{} in it now gone, so write it again", self.known.mended())),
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
