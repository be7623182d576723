//! The problems of many files, in the forms that continuous integration reads.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::ir::{Fix, Position, Problem, RunStep, Severity};

/// A problem with its file, or a file that could not be read or written. In JSON, every key is always there.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Finding {
    pub(super) file: String,
    pub(super) rule: String,
    severity: Severity,
    pub(super) elements: Vec<String>,
    message: String,
    hint: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
    run: Vec<RunStep>,
    fixes: Vec<Fix>,
}

impl Finding {
    /// Creates the finding for a problem of a file.
    pub fn of_problem(file: &str, problem: &Problem) -> Self {
        Self {
            severity: problem.severity(),
            elements: problem.elements().to_vec(),
            hint: problem.hint().map(str::to_owned),
            run: problem.run().to_vec(),
            fixes: problem.fixes().to_vec(),
            ..Self::of_failure(file, problem.rule(), problem.message(), problem.position())
        }
    }

    /// Creates an error that is about a whole file, under a rule such as `unreadable`.
    pub fn of_failure(file: &str, rule: &str, message: &str, position: Option<Position>) -> Self {
        Self {
            file: file.to_owned(),
            rule: rule.to_owned(),
            severity: Severity::Error,
            elements: Vec::new(),
            message: message.to_owned(),
            hint: None,
            line: position.map(Position::line),
            column: position.map(Position::column),
            run: Vec::new(),
            fixes: Vec::new(),
        }
    }

    /// Returns the name of the file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Returns the name of the rule, such as `unresolved-call`.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// Returns whether this is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// Returns the message with its hint and the run that shows it, on up to three lines.
    pub fn text(&self) -> String {
        let run = self.run.iter().map(RunStep::text).collect::<Vec<_>>().join(" → ");
        let lines = [Some(self.message.clone()), self.hint.clone(), (!run.is_empty()).then(|| format!("run: {run}"))];
        lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }

    /// The file's name without a leading `./`, as code hosts want it.
    fn path(&self) -> &str {
        self.file.trim_start_matches("./")
    }
}

/// Returns findings as a SARIF 2.1.0 log. Their files should be named relative to the repository.
pub fn sarif(findings: &[Finding]) -> Value {
    let rules = Vec::from_iter(findings.iter().map(Finding::rule).collect::<BTreeSet<_>>());
    let result = |finding: &Finding| {
        let mut place = json!({"artifactLocation": {"uri": super::url_path(finding.path())}});
        place["region"] = json!({"startLine": finding.line.unwrap_or(1), "startColumn": finding.column.unwrap_or(1)});
        let elements = finding.elements.iter().take(1).map(|id| json!({"name": id, "kind": "element"}));
        // SARIF gives brackets and braces in a message a meaning.
        let text = finding.text().replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}");
        json!({
            "ruleId": finding.rule,
            "ruleIndex": rules.binary_search(&finding.rule()).unwrap_or_default(),
            "level": finding.severity,
            "message": {"text": text},
            "locations": [{"physicalLocation": place, "logicalLocations": elements.collect::<Value>()}],
        })
    };
    let rules: Value =
        rules.iter().map(|rule| json!({"id": rule, "shortDescription": {"text": rule.replace('-', " ")}})).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "bpmn", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(result).collect::<Value>(),
        }],
    })
}

/// Returns findings as the workflow commands with which GitHub Actions marks lines, one a line.
pub fn github_annotations(findings: &[Finding]) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let line = |it: &Finding| {
        let place =
            it.line.zip(it.column).map(|(line, column)| format!(",line={line},col={column}")).unwrap_or_default();
        format!(
            "::{} file={}{place},title={}::{}\n",
            it.severity,
            property(it.path()),
            property(&it.rule),
            data(&it.text())
        )
    };
    findings.iter().map(line).collect()
}
