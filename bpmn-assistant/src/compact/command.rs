//! The edit commands of the compact style. They name each element as the brief does.

use bpmn_ir::outline::StepType;
use serde::Deserialize;

use super::sketch::Sketch;

#[derive(Debug, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(super) enum Command {
    Add {
        new: Vec<New>,
        #[serde(flatten)]
        place: Place,
        /// For the steps that give no type of their own.
        #[serde(rename = "type")]
        kind: Option<Type>,
        /// For the steps that give no lane of their own.
        lane: Option<String>,
    },
    Delete {
        steps: Vec<String>,
    },
    KeepBranch {
        gateway: String,
        branch: String,
    },
    Rename {
        name: String,
        to: String,
    },
    Move {
        #[serde(alias = "step")]
        steps: OneOrMore,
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
        kind: StepType,
    },
    SetLane {
        steps: Vec<String>,
        lane: String,
    },
    SetNewLane {
        steps: Vec<String>,
        lane: String,
    },
    SetTime {
        event: String,
        duration: String,
    },
    AddLane {
        lane: String,
    },
    Replace {
        step: String,
        with: Vec<New>,
    },
    Merge {
        steps: Vec<String>,
        into: New,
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
        otherwise: Vec<New>,
    },
    /// Read but not offered, since a decision that leads back says the same.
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
        question: String,
        #[serde(flatten)]
        place: Place,
        branches: Vec<Way>,
    },
    AddBranch {
        gateway: String,
        when: String,
        #[serde(flatten)]
        path: Path,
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
    SetCondition {
        gateway: String,
        branch: String,
        expression: String,
    },
    SetDefault {
        gateway: String,
        branch: String,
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
        #[serde(flatten)]
        path: Path,
    },
    AddError {
        on: String,
        #[serde(flatten)]
        path: Path,
    },
    AddMessageEvent {
        on: String,
        name: String,
        cancels_step: bool,
        #[serde(flatten)]
        path: Path,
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
    /// Without a process, the language model is asked for one in a call of its own.
    StartOver {
        process: Option<Sketch>,
    },
}

impl Command {
    /// Whether the command changes something that the steps and their order do not show.
    pub(super) fn is_detail(&self) -> bool {
        matches!(
            self,
            Self::SetCondition { .. }
                | Self::SetDefault { .. }
                | Self::Message { .. }
                | Self::Note { .. }
                | Self::Set { .. }
        )
    }
}

/// A step to create.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "WrittenStep")]
pub(super) struct New {
    pub(super) name: String,
    pub(super) kind: Option<Type>,
    pub(super) lane: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum WrittenStep {
    Name(String),
    Wait { wait: String },
    Whole { name: String, r#type: Option<Type>, lane: Option<String> },
}

impl From<WrittenStep> for New {
    fn from(written: WrittenStep) -> Self {
        match written {
            WrittenStep::Name(name) => Self { name, ..Self::default() },
            WrittenStep::Wait { wait } => Self { name: wait, kind: Some(Type::TimerEvent), lane: None },
            WrittenStep::Whole { name, r#type, lane } => Self { name, kind: r#type, lane },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Type {
    TimerEvent,
    MessageEvent,
    #[serde(untagged)]
    Step(StepType),
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub(super) enum OneOrMore {
    One(String),
    More(Vec<String>),
}

impl OneOrMore {
    pub(super) fn names(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::More(names) => names,
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Place {
    /// After one step, or where the paths of several meet.
    After(OneOrMore),
    /// Before one step, or where the paths to several part.
    Before(OneOrMore),
    Between([String; 2]),
    ParallelTo(OneOrMore),
    OnBranch {
        gateway: String,
        branch: String,
    },
    EndOfBranch {
        gateway: String,
        branch: String,
    },
}

/// A branch of a new decision.
#[derive(Clone, Debug, Deserialize)]
pub(super) struct Way {
    pub(super) when: String,
    #[serde(flatten)]
    pub(super) path: Path,
}

/// The steps of a new branch or handler, and where it then leads.
#[derive(Clone, Debug, Deserialize)]
pub(super) struct Path {
    #[serde(default)]
    pub(super) new: Vec<New>,
    pub(super) then: Then,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Then {
    Continue,
    End,
    EndAs(String),
    Goto(String),
}
