//! The result of holding a log against a model.

use schemars::JsonSchema;
use serde::Serialize;

use crate::Paint;

/// How well an event log fits a BPMN model. It displays as a report for a person.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[schemars(description = "How well an event log fits a model.")]
pub struct Conformance {
    pub(crate) cases: usize,
    /// The cases without a deviation.
    pub(crate) fitting_cases: usize,
    /// The cases for which the search found no optimal alignment. They count towards nothing below.
    pub(crate) undecided_cases: usize,
    /// The events that the model cannot follow and the tasks that were skipped, over all cases.
    pub(crate) deviations: usize,
    pub(crate) events: usize,
    /// The number of different orders of activities.
    pub(crate) variants: usize,
    /// Each kind of deviation, the commonest first.
    pub(crate) commonest_deviations: Vec<Deviation>,
    /// The activities of the log that match no step.
    pub(crate) unmatched: Vec<Unmatched>,
    /// The flow nodes that were passed, in document order. A skipped task does not count.
    pub(crate) nodes: Vec<Visits>,
    /// The sequence flows and message flows that were taken, in document order.
    pub(crate) flows: Vec<Visits>,
    /// What to write on the diagram.
    pub(crate) paint: Vec<Paint>,
    /// The alignment of each variant, the commonest first, if they were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) alignments: Vec<Alignment>,
    pub(crate) notes: Vec<String>,
}

/// One way in which the cases of a log depart from the model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Deviation {
    pub(crate) kind: DeviationKind,
    /// What happened, in the labels of the diagram or the log.
    pub(crate) text: String,
    /// The ids of the steps that it is about.
    pub(crate) elements: Vec<String>,
    /// How often it happened.
    pub(crate) count: usize,
    /// In how many cases it happened.
    pub(crate) cases: usize,
    /// The ids of a few of those cases.
    pub(crate) examples: Vec<String>,
}

/// How a case of an event log departs from the model at one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DeviationKind {
    /// The model needs a task, and the case has no event for it there.
    Skipped,
    /// The case has an event where the model does not allow it.
    Unexpected,
    /// The case has an event whose activity matches no step of the model.
    Unknown,
}

/// An activity of an event log that matches no step of the model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Unmatched {
    pub(crate) activity: String,
    pub(crate) events: usize,
    /// The labels in the model that are most like it, best first.
    pub(crate) nearest: Vec<String>,
}

/// How often the cases of a log passed a node or a flow of the model.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Visits {
    pub(crate) id: String,
    pub(crate) count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) waiting: Option<Waiting>,
}

/// The time from the last event before a flow to the first event after it. It displays as the median, such as `2.5 h`.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(description = "The time from the last event before a flow to the first event after it.")]
pub struct Waiting {
    pub(crate) median_seconds: f64,
    pub(crate) mean_seconds: f64,
    pub(crate) longest_seconds: f64,
    /// The steps that the flow most often lay between, in words.
    #[serde(skip)]
    pub(crate) between: String,
}

/// How the cases with one order of activities go through the model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Alignment {
    /// The ids of the cases.
    pub(crate) cases: Vec<String>,
    /// The deviations of each of the cases. It is null if they are undecided.
    pub(crate) deviations: Option<usize>,
    /// The events and the skipped tasks, in order.
    pub(crate) moves: Vec<AlignedMove>,
}

/// An event of a case, a step of the model, or the two together.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct AlignedMove {
    pub(crate) kind: AlignedMoveKind,
    /// The activity in the log, unless the step was skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) activity: Option<String>,
    /// The id of the step, unless the model cannot follow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) element: Option<String>,
}

/// Which sides take part in a move of an alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum AlignedMoveKind {
    /// The event and the step go together.
    Synchronous,
    /// The model cannot follow the event.
    Log,
    /// The case skipped the task.
    Model,
}

impl Conformance {
    /// Returns the number of cases in the log.
    pub fn cases(&self) -> usize {
        self.cases
    }

    /// Returns the number of cases that are a run of the model from start to end.
    pub fn fitting_cases(&self) -> usize {
        self.fitting_cases
    }

    /// Returns the number of cases for which the search found no optimal alignment. [`Conformance::notes`] says why.
    pub fn undecided_cases(&self) -> usize {
        self.undecided_cases
    }

    /// Returns the number of events that the model cannot follow and of tasks that were skipped, over all decided cases.
    pub fn deviations(&self) -> usize {
        self.deviations
    }

    /// Returns each kind of deviation, the commonest first.
    pub fn commonest_deviations(&self) -> &[Deviation] {
        &self.commonest_deviations
    }

    /// Returns the activities of the log that match no step of the model, the commonest first.
    pub fn unmatched(&self) -> &[Unmatched] {
        &self.unmatched
    }

    /// Returns how often each flow node was passed, in document order. A skipped task does not count.
    pub fn nodes(&self) -> &[Visits] {
        &self.nodes
    }

    /// Returns how often each sequence flow and message flow was taken, and how long that took, in document order.
    pub fn flows(&self) -> &[Visits] {
        &self.flows
    }

    /// Returns what to write on the diagram: at each step with deviations, and at each flow that was taken.
    pub fn paint(&self) -> &[Paint] {
        &self.paint
    }

    /// Returns the alignment of each variant, the commonest first, if the replayer was set to keep them.
    pub fn alignments(&self) -> &[Alignment] {
        &self.alignments
    }

    /// Returns warnings about how the log was read, and the reasons for undecided cases.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

impl Deviation {
    /// Returns whether a task was skipped, or an event was unexpected or unknown.
    pub fn kind(&self) -> DeviationKind {
        self.kind
    }

    /// Returns what happened, such as `"Pack" was skipped`.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the ids of the steps that this deviation is about. An unknown activity has none.
    pub fn elements(&self) -> &[String] {
        &self.elements
    }

    /// Returns how often this deviation happened.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Returns in how many cases this deviation happened.
    pub fn cases(&self) -> usize {
        self.cases
    }

    /// Returns the ids of up to three cases with this deviation.
    pub fn examples(&self) -> &[String] {
        &self.examples
    }
}

impl Unmatched {
    /// Returns the activity's name in the log.
    pub fn activity(&self) -> &str {
        &self.activity
    }

    /// Returns the number of events with this activity.
    pub fn events(&self) -> usize {
        self.events
    }

    /// Returns up to three labels of the model that are like this activity's name, best first.
    pub fn nearest(&self) -> &[String] {
        &self.nearest
    }
}

impl Visits {
    /// Returns the id of the node or flow.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Returns how often the node or flow was passed.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Returns how long a flow took, if there are events with times both before and after it.
    pub fn waiting(&self) -> Option<&Waiting> {
        self.waiting.as_ref()
    }
}

impl Waiting {
    /// Returns the median of the waiting times on a flow, in seconds.
    pub fn median_seconds(&self) -> f64 {
        self.median_seconds
    }

    /// Returns the mean of the waiting times on a flow, in seconds.
    pub fn mean_seconds(&self) -> f64 {
        self.mean_seconds
    }

    /// Returns the longest of the waiting times on a flow, in seconds.
    pub fn longest_seconds(&self) -> f64 {
        self.longest_seconds
    }
}

impl Alignment {
    /// Returns the ids of the cases that share this alignment.
    pub fn cases(&self) -> &[String] {
        &self.cases
    }

    /// Returns the number of deviations in each of the cases, or `None` if they are undecided.
    pub fn deviations(&self) -> Option<usize> {
        self.deviations
    }

    /// Returns the events and the skipped tasks, in order. Undecided cases have none.
    pub fn moves(&self) -> &[AlignedMove] {
        &self.moves
    }
}

impl AlignedMove {
    /// Returns whether the log, the model or both move.
    pub fn kind(&self) -> AlignedMoveKind {
        self.kind
    }

    /// Returns the activity in the log, unless this move is a skipped task.
    pub fn activity(&self) -> Option<&str> {
        self.activity.as_deref()
    }

    /// Returns the id of the step in the model, unless the model cannot follow this move's event.
    pub fn element(&self) -> Option<&str> {
        self.element.as_deref()
    }
}
