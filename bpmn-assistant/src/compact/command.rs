//! The edit commands of the compact style. They name each element as the brief does.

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
        #[serde(default)]
        otherwise: Vec<String>,
    },
    Repeat {
        steps: Vec<String>,
        question: String,
        again_when: String,
        done_when: String,
    },
    Jump {
        after: String,
        to: String,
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
    /// Sets the keys of extensions.
    Set {
        name: String,
        #[serde(flatten)]
        keys: serde_json::Map<String, serde_json::Value>,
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
#[derive(Clone, Debug, Deserialize, Serialize)]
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
    pub(super) fn makes_branches(&self) -> bool {
        matches!(
            self,
            Self::Optional { .. }
                | Self::Repeat { .. }
                | Self::AddDecision { .. }
                | Self::AddBranch { .. }
                | Self::AddTimer { .. }
                | Self::AddError { .. }
        )
    }

    /// Whether an unknown name in this command may be that of a step or end event that the command creates.
    pub(super) fn makes_what_it_names(&self) -> bool {
        let leads_on = |then: &Then| matches!(then, Then::Goto(_));
        match self {
            Self::AddTimer { then, .. }
            | Self::AddError { then, .. }
            | Self::AddBranch { way: Way { then, .. }, .. } => leads_on(then),
            Self::AddDecision { branches, .. } => branches.iter().any(|way| leads_on(&way.then)),
            _ => false,
        }
    }

    /// The elements that this command changes or removes, without those that only give a position.
    pub(super) fn subjects(&self) -> &[String] {
        match self {
            Self::Delete { steps }
            | Self::SetType { steps, .. }
            | Self::Merge { steps, .. }
            | Self::SetLane { steps, .. }
            | Self::Optional { steps, .. }
            | Self::Repeat { steps, .. }
            | Self::Parallel { steps } => steps,
            Self::Rename { name: step, .. }
            | Self::Set { name: step, .. }
            | Self::Move { step, .. }
            | Self::Swap { step, .. }
            | Self::Replace { step, .. }
            | Self::AddTimer { on: step, .. }
            | Self::AddError { on: step, .. } => std::slice::from_ref(step),
            _ => &[],
        }
    }
}
