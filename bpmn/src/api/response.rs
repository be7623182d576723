//! The responses that a session gives.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::Error;
use super::markers::Marker;
use crate::edit::{self, Diff, Operation, Report};
use crate::ir::outline::Outline;
use crate::ir::{self, Change, Model, Problem};

/// The answer to a request: an object with one key, which is `error` if the request failed.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) enum Response {
    Error(Error),
    Done {},
    Xml(String),
    Engine(
        #[schemars(extend("enum" = ["camunda7", "camunda8", "operaton", "flowable", "spiff", "jbpm", null]))]
        Option<&'static str>,
    ),
    HasDrawing(bool),
    Outline {
        #[schemars(with = "Value", extend("$ref" = "#/$defs/Outline"))]
        outline: Box<Outline>,
        notes: Vec<String>,
    },
    Brief {
        text: String,
        notes: Vec<String>,
    },
    Outcome(Outcome),
    Proposal(Proposal),
    Changes(Option<Changes>),
    Problems(Vec<Problem>),
    Diff(Diff),
    #[cfg(feature = "project-requests")]
    Markdown(String),
    #[cfg(feature = "project-requests")]
    Merge(Box<edit::Merge>),
    #[cfg(feature = "project-requests")]
    ProjectCheck(super::project::ProjectCheck),
    #[cfg(feature = "project-requests")]
    Found(Vec<crate::project::Found>),
    #[cfg(feature = "project-requests")]
    Plan(crate::project::Plan),
    #[cfg(all(feature = "project-requests", feature = "render"))]
    Pages(std::collections::BTreeMap<String, String>),
    #[cfg(feature = "run-requests")]
    State(crate::tokens::State),
    #[cfg(feature = "run-requests")]
    Neighbours(crate::tokens::Neighbours),
    #[cfg(feature = "run-requests")]
    Relation(Box<crate::tokens::Relation>),
    #[cfg(feature = "run-requests")]
    Paths(crate::tokens::Paths),
    #[cfg(feature = "replay")]
    Replay(Box<super::replay::Replayed>),
    Markers(Vec<Marker>),
    Schemas(Value),
    #[cfg(feature = "render")]
    Svg(String),
    #[cfg(feature = "agentic")]
    Profile(#[schemars(with = "Value")] Option<crate::agentic::Profile>),
    #[cfg(feature = "agentic")]
    Trust(Vec<super::agentic::TrustScore>),
    #[cfg(feature = "agentic")]
    Compiled(super::agentic::Compiled),
    #[cfg(feature = "assistant")]
    Events(Vec<super::assistant::TurnEvent>),
}

/// The ids of the pools, lanes, nodes, flows and artifacts that an edit touched, in meaning or in the drawing.
#[derive(Default, Serialize, JsonSchema)]
pub(super) struct Changes {
    added: Vec<String>,
    changed: Vec<String>,
    removed: Vec<String>,
}

impl Changes {
    pub(super) fn of(changes: &ir::Changes, model: &Model) -> Self {
        let mut sorted = Self::default();
        let new: HashSet<_> = changes.iter().filter(|it| matches!(it, Change::Added(_))).map(Change::handle).collect();
        for subject in changes.subjects(model) {
            let list = match subject {
                _ if subject.is_removed() => &mut sorted.removed,
                _ if new.contains(&subject.handle()) => &mut sorted.added,
                _ => &mut sorted.changed,
            };
            list.extend(subject.id().map(str::to_owned));
        }
        sorted
    }
}

/// The result of an edit that was kept.
#[derive(Serialize, JsonSchema)]
pub(super) struct Outcome {
    /// The elements that a host has to update on its canvas.
    changes: Changes,
    /// What changed, for a person to read.
    report: Report,
    /// The report as lines of text.
    text: String,
}

impl Outcome {
    pub(super) fn of(outcome: &edit::Outcome, model: &Model) -> Self {
        let report = outcome.report().clone();
        Self { changes: Changes::of(outcome.changes(), model), text: report.to_string(), report }
    }
}

/// An edit that was tried and not kept, for the host to accept or drop.
#[derive(Serialize, JsonSchema)]
pub(super) struct Proposal {
    #[schemars(with = "Value", extend("$ref" = "#/$defs/Batch"))]
    operations: Vec<Operation>,
    report: Report,
    /// A hash of the file that the proposal was made for.
    basis: String,
}

impl Proposal {
    pub(super) fn of(proposal: &edit::Proposal) -> Self {
        let basis = proposal.basis().to_owned();
        Self { operations: proposal.operations().to_vec(), report: proposal.report().clone(), basis }
    }
}
