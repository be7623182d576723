//! One move of the game as data, in ids and in words.

use bpmn_ir::{Element, Handle, Kind, Model};
use schemars::JsonSchema;
use serde::Serialize;

use crate::words::{address, choice, name};
use crate::{Move, MoveKind};

/// One thing that happens in a run of a process, such as a task being done or a gateway taking a branch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "TokenStep")]
pub struct Step {
    /// The id of the node or process that acts.
    element: String,
    kind: MoveKind,
    /// What happens, in the diagram's labels.
    text: String,
    /// The flows, or the node itself, that a token leaves.
    consumed: Vec<String>,
    /// The flows, and the nodes without a flow to them, that get a token.
    produced: Vec<String>,
    /// The boundary event or event sub-process that catches what the node throws.
    #[serde(skip_serializing_if = "Option::is_none")]
    catcher: Option<String>,
    /// Whether the step is worth telling in a summary of its run.
    #[serde(skip)]
    pub(crate) is_notable: bool,
}

impl Step {
    pub(crate) fn of(model: &Model, taken: &Move<'_>) -> Self {
        let get = |handle: Handle| model.get(handle).unwrap_or(model.root());
        let (node, kind, catcher) = (get(taken.element()), taken.kind(), taken.catcher().map(get));
        let choice = choice(node, taken.produced().map(get));
        let entries = || taken.produced().map(get).filter(|entry| entry.kind().is_flow_node()).map(name);
        let is_process = node.kind() == Kind::Process;
        let text = match (kind, &choice, catcher) {
            (_, Some(choice), _) => format!("{} takes {choice}", name(node)),
            (_, _, Some(catcher)) => format!("{} throws to {}", name(node), name(catcher)),
            (MoveKind::Start, ..) if is_process && entries().count() > 0 => {
                format!("{} starts at {}", name(node), entries().collect::<Vec<_>>().join(" and "))
            }
            (MoveKind::Start, ..) => format!("{} starts", name(node)),
            (MoveKind::Complete, ..) => format!("{} completes", name(node)),
            (MoveKind::Join, ..) => format!("{} joins", name(node)),
            _ => name(node),
        };
        let is_plain = |node: Element<'_>| node.kind().is_gateway() || node.kind().is_event() && node.label().is_none();
        let is_exception = node.kind() == Kind::BoundaryEvent || catcher.is_some();
        Self {
            is_notable: choice.is_some()
                || is_exception
                || !is_process && !is_plain(node) && kind != MoveKind::Complete,
            element: address(node),
            kind,
            text,
            consumed: taken.consumed().map(get).map(address).collect(),
            produced: taken.produced().map(get).map(address).collect(),
            catcher: catcher.map(address),
        }
    }

    /// Returns the id of the flow node or process that acts in this step.
    pub fn element(&self) -> &str {
        &self.element
    }

    /// Returns whether this step starts its element, completes it, does it whole, or joins tokens at it.
    pub fn kind(&self) -> MoveKind {
        self.kind
    }

    /// Returns what happens in this step, in the diagram's labels, such as `"Approved?" takes "yes"`.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the ids of the flows and nodes from which this step takes a token.
    pub fn consumed(&self) -> &[String] {
        &self.consumed
    }

    /// Returns the ids of the flows and nodes on which this step puts a token.
    pub fn produced(&self) -> &[String] {
        &self.produced
    }

    /// Returns the id of the boundary event or event sub-process that catches what is thrown in this step, if any does.
    pub fn catcher(&self) -> Option<&str> {
        self.catcher.as_deref()
    }
}

/// Tells a run in one line, without the steps that only pass a token on.
pub(crate) fn summary(steps: &[Step]) -> String {
    let told = steps.iter().filter(|step| step.is_notable).map(|step| match step.kind {
        MoveKind::Start => step.text.trim_end_matches(" starts"),
        _ => &step.text,
    });
    told.collect::<Vec<_>>().join(" → ")
}
