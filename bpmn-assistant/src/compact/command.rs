//! What a small model may say about a diagram. Every element is named as the brief names it.

use serde::{Deserialize, Serialize};

#[derive(Debug, Deserialize, Serialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub(super) enum Command {
    Add {
        new: Vec<String>,
        #[serde(flatten)]
        place: Place,
        #[serde(rename = "type")]
        kind: Option<String>,
        lane: Option<String>,
    },
    Delete {
        steps: Vec<String>,
    },
    Rename {
        name: String,
        to: String,
    },
    Move {
        step: String,
        #[serde(flatten)]
        place: Place,
    },
    Swap {
        step: String,
        with: String,
    },
    SetType {
        steps: Vec<String>,
        #[serde(rename = "type")]
        kind: String,
    },
    SetLane {
        steps: Vec<String>,
        lane: String,
    },
    AddLane {
        lane: String,
    },
    Replace {
        step: String,
        with: Vec<String>,
    },
    Merge {
        steps: Vec<String>,
        into: String,
    },
    Parallel {
        steps: Vec<String>,
    },
    Sequence {
        steps: Vec<String>,
    },
    Optional {
        steps: Vec<String>,
        question: String,
        do_when: String,
        skip_when: String,
    },
    AddDecision {
        after: String,
        question: String,
        branches: Vec<Way>,
    },
    AddBranch {
        gateway: String,
        #[serde(flatten)]
        way: Way,
    },
    DeleteBranch {
        gateway: String,
        branch: String,
    },
    RenameBranch {
        gateway: String,
        branch: String,
        to: String,
    },
    Redirect {
        gateway: String,
        branch: String,
        to: String,
    },
    AddTimer {
        on: String,
        duration: String,
        cancels_step: bool,
        new: Vec<String>,
        then: Then,
    },
    AddError {
        on: String,
        new: Vec<String>,
        then: Then,
    },
    Subprocess {
        steps: Vec<String>,
        name: String,
    },
    Unwrap {
        step: String,
    },
    Message {
        from: String,
        to: String,
        name: String,
    },
    Note {
        on: String,
        text: String,
    },
    StartOver {
        process: super::create::Sketch,
    },
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Place {
    After(String),
    Before(String),
    ParallelTo(String),
    OnBranch { gateway: String, branch: String },
}

/// A new branch.
#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Way {
    pub(super) when: String,
    pub(super) new: Vec<String>,
    pub(super) then: Then,
}

/// Where a new branch or handler leads.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Then {
    Continue,
    End,
    Goto(String),
}

impl Command {
    /// The elements that it alters or removes. Those that only give a place are not among them.
    pub(super) fn subjects(&self) -> &[String] {
        match self {
            Self::Delete { steps } | Self::SetType { steps, .. } | Self::Merge { steps, .. } => steps,
            Self::Rename { name: step, .. }
            | Self::Move { step, .. }
            | Self::Replace { step, .. }
            | Self::AddTimer { on: step, .. }
            | Self::AddError { on: step, .. } => std::slice::from_ref(step),
            _ => &[],
        }
    }
}
