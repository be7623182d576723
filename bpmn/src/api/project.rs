//! The requests about several diagrams at once.

use std::collections::{BTreeMap, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::session::not_open;
use super::{Document, Error};
use crate::edit::{Choice, Choices, Merge};
use crate::project::{Baseline, Exports, Finding, Project, github_annotations, sarif};

/// The files of a project.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ProjectFiles {
    /// The names of open diagrams, which also serve as their paths.
    diagrams: Vec<String>,
    /// The text of each `.dmn` and `.form` file, under its path.
    resources: Option<BTreeMap<String, String>>,
}

/// Three open diagrams to merge, and how to resolve the conflicts.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MergeSides {
    base: String,
    pub(super) ours: String,
    theirs: String,
    /// The choice for each conflict, under its name.
    choices: Option<BTreeMap<String, Choice>>,
    /// The choice for all other conflicts.
    others: Option<Choice>,
}

/// The problems of a project, in three forms.
#[derive(Serialize, JsonSchema)]
pub(super) struct ProjectCheck {
    /// Those that the given baseline does not have.
    findings: Vec<Finding>,
    /// The same as a SARIF log.
    sarif: Value,
    /// The same as commands for GitHub Actions.
    annotations: String,
    /// The text of a baseline with all problems.
    baseline: String,
}

type Documents = HashMap<String, Document>;

impl ProjectFiles {
    pub(super) fn project(&self, documents: &Documents) -> Result<Project, Error> {
        let mut project = Project::new();
        for name in &self.diagrams {
            let document = documents.get(name).ok_or_else(|| not_open(name))?;
            project.add_diagram(name, document.model().clone(), document.options.clone());
        }
        for (name, text) in self.resources.iter().flatten() {
            project
                .add_resource(name, Exports::of_resource(name, text.as_bytes()).map_err(|error| error.in_file(name))?);
        }
        Ok(project)
    }
}

impl MergeSides {
    pub(super) fn documents<'d>(&self, documents: &'d Documents) -> Result<[&'d Document; 3], Error> {
        let get = |name: &String| documents.get(name).ok_or_else(|| not_open(name));
        Ok([get(&self.base)?, get(&self.ours)?, get(&self.theirs)?])
    }

    pub(super) fn merge(&self, documents: &Documents) -> Result<Merge, Error> {
        let choices = self.others.into_iter().fold(Choices::new(), Choices::with_others);
        let choices = self.choices.iter().flatten().fold(choices, |all, (name, choice)| all.with(name, *choice));
        let [base, ours, theirs] = self.documents(documents)?;
        ours.merge(base.model(), theirs.model(), &choices)
    }
}

impl ProjectCheck {
    pub(super) fn of(project: &Project, known: Option<&str>) -> Result<Self, Error> {
        let (mut known, mut all) = (known.map(Baseline::parse).transpose()?.unwrap_or_default(), Baseline::new());
        let mut findings = project.check();
        findings.iter().for_each(|finding| all.add(finding));
        findings.retain(|finding| !known.take(finding));
        Ok(Self {
            sarif: sarif(&findings),
            annotations: github_annotations(&findings),
            baseline: all.to_string(),
            findings,
        })
    }
}
