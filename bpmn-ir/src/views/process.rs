//! Processes, their nodes and the flows between them.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{DataAssociation, Element, Event, Kind, Lane, Pool};

view! {
    /// Anything that holds flow nodes: a process, a sub-process or a choreography.
    Scope: Element, "a process or sub-process", Kind::is_scope
}

impl<'m> Scope<'m> {
    /// The flow nodes directly inside, boundary events included.
    pub fn nodes(self) -> impl Iterator<Item = FlowNode<'m>> {
        self.0.children_as()
    }

    /// The sequence flows directly inside.
    pub fn flows(self) -> impl Iterator<Item = SequenceFlow<'m>> {
        self.0.children_as()
    }

    /// The outermost lanes.
    pub fn lanes(self) -> impl Iterator<Item = Lane<'m>> {
        self.0.children_of(Kind::LaneSet).flat_map(Element::children_as)
    }
}

view! {
    /// A process.
    Process: Scope, "a process", |kind| kind == Kind::Process
}

impl<'m> Process<'m> {
    /// The pool that shows it.
    pub fn pool(self) -> Option<Pool<'m>> {
        self.referrers_by(Kind::Participant, "processRef").find_map(Element::cast)
    }

    /// Whether it is marked as one that an engine can run.
    pub fn is_executable(self) -> bool {
        self.flag("isExecutable") == Some(true)
    }
}

view! {
    /// An activity, event or gateway.
    FlowNode: Element, "a task, event or gateway", Kind::is_flow_node
}

impl<'m> FlowNode<'m> {
    /// The flows that end here, going by the flows themselves and not by the optional `incoming` list.
    pub fn incoming(self) -> Vec<SequenceFlow<'m>> {
        self.referrers_by(Kind::SequenceFlow, "targetRef").map(SequenceFlow).collect()
    }

    /// The flows that start here, going by the flows themselves and not by the optional `outgoing` list.
    pub fn outgoing(self) -> Vec<SequenceFlow<'m>> {
        self.referrers_by(Kind::SequenceFlow, "sourceRef").map(SequenceFlow).collect()
    }

    /// The flow that is taken when no other's condition holds.
    pub fn default_flow(self) -> Option<SequenceFlow<'m>> {
        self.target_of("default")?.cast()
    }

    /// Whether BPMN lets a sequence flow end here. Start, boundary and link catch events are reached in other ways,
    /// and so are event sub-processes and compensation handlers.
    pub fn can_be_entered(self) -> bool {
        !matches!(self.kind(), Kind::StartEvent | Kind::BoundaryEvent)
            && !self.stands_apart(Kind::IntermediateCatchEvent)
    }

    /// Whether BPMN lets a sequence flow start here.
    pub fn can_be_left(self) -> bool {
        self.kind() != Kind::EndEvent && !self.stands_apart(Kind::IntermediateThrowEvent)
    }

    fn stands_apart(self, link_kind: Kind) -> bool {
        let event = self.cast::<Event<'m>>().filter(|event| event.kind() == link_kind);
        event.is_some_and(|event| event.trigger(Kind::LinkEventDefinition).is_some())
            || ["isForCompensation", "triggeredByEvent"].iter().any(|flag| self.flag(flag) == Some(true))
    }

    /// The innermost lane that lists it.
    pub fn lane(self) -> Option<Lane<'m>> {
        let lanes = self.entries(Kind::FlowNodeRef).filter_map(|entry| entry.parent()?.cast::<Lane<'m>>());
        lanes.max_by_key(|lane| lane.ancestors().count())
    }

    /// The process that it belongs to, however deep in sub-processes.
    pub fn process(self) -> Option<Process<'m>> {
        self.ancestors().find_map(Element::cast)
    }

    /// The events on its border.
    pub fn boundary_events(self) -> impl Iterator<Item = Event<'m>> {
        self.referrers_by(Kind::BoundaryEvent, "attachedToRef").filter_map(Element::cast)
    }

    /// Its links to the data that it reads and writes.
    pub fn data_associations(self) -> impl Iterator<Item = DataAssociation<'m>> {
        self.0.children_as()
    }
}

view! {
    /// A task, sub-process or call activity.
    Activity: FlowNode, "an activity", Kind::is_activity
}

impl<'m> Activity<'m> {
    /// How it repeats, if it does.
    pub fn repetition(self) -> Option<Repetition<'m>> {
        self.children_as().next()
    }

    /// Whether it runs only to undo another activity.
    pub fn is_for_compensation(self) -> bool {
        self.flag("isForCompensation") == Some(true)
    }
}

view! {
    /// A task. [`Element::kind`] tells which of the eight.
    Task: Activity, "a task", Kind::is_task
}

impl<'m> Task<'m> {
    /// The script of a script task.
    pub fn script(self) -> Option<Cow<'m, str>> {
        self.text_of(Kind::Script)
    }

    /// The message of a send or receive task.
    pub fn message(self) -> Option<Element<'m>> {
        self.target_of("messageRef")
    }
}

view! {
    /// A sub-process: plain, a transaction or ad hoc.
    SubProcess: Activity, "a sub-process", Kind::is_sub_process
}

impl<'m> SubProcess<'m> {
    /// What it holds.
    pub fn contents(self) -> Scope<'m> {
        Scope(self.element())
    }

    /// Whether it is an event sub-process, which no flow leads to.
    pub fn is_triggered_by_event(self) -> bool {
        self.flag("triggeredByEvent") == Some(true)
    }
}

view! {
    /// An activity that calls another process or a global task.
    CallActivity: Activity, "a call activity", |kind| kind == Kind::CallActivity
}

impl<'m> CallActivity<'m> {
    /// The id of what it calls, which is often in another file.
    pub fn called_element(self) -> Option<&'m str> {
        self.attribute("calledElement").filter(|id| !id.is_empty())
    }
}

view! {
    /// A gateway. [`Element::kind`] tells which of the five.
    Gateway: FlowNode, "a gateway", Kind::is_gateway
}

impl<'m> Gateway<'m> {
    /// When a complex gateway lets a token pass.
    pub fn activation_condition(self) -> Option<Cow<'m, str>> {
        self.text_of(Kind::ActivationCondition)
    }
}

view! {
    /// A sequence flow.
    SequenceFlow: Element, "a sequence flow", |kind| kind == Kind::SequenceFlow
}

impl<'m> SequenceFlow<'m> {
    /// Where it starts.
    pub fn source(self) -> Option<FlowNode<'m>> {
        self.target_of("sourceRef").map(FlowNode)
    }

    /// Where it ends.
    pub fn target(self) -> Option<FlowNode<'m>> {
        self.target_of("targetRef").map(FlowNode)
    }

    /// Its formal condition.
    pub fn condition(self) -> Option<Cow<'m, str>> {
        self.text_of(Kind::ConditionExpression)
    }

    /// Whether it is the default flow of its source.
    pub fn is_default(self) -> bool {
        self.source().and_then(FlowNode::default_flow) == Some(self)
    }
}

view! {
    /// The loop or multi-instance settings of an activity.
    Repetition: Element, "a loop", Kind::is_loop
}

/// How an activity repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LoopKind {
    /// Not at all.
    None,
    /// Again and again while a condition holds.
    Standard,
    /// Once for each item, one after the other.
    Sequential,
    /// Once for each item, all at once.
    Parallel,
}

impl<'m> Repetition<'m> {
    /// Which of the three it is.
    pub fn loop_kind(self) -> LoopKind {
        match self.kind() {
            Kind::StandardLoopCharacteristics => LoopKind::Standard,
            _ if self.flag("isSequential") == Some(true) => LoopKind::Sequential,
            _ => LoopKind::Parallel,
        }
    }

    /// The condition under which a standard loop goes on.
    pub fn condition(self) -> Option<Cow<'m, str>> {
        self.text_of(Kind::LoopCondition)
    }

    /// Whether a standard loop tests its condition before the first round.
    pub fn tests_before(self) -> bool {
        self.flag("testBefore") == Some(true)
    }

    /// The most rounds of a standard loop.
    pub fn maximum(self) -> Option<u64> {
        self.attribute("loopMaximum")?.trim().parse().ok()
    }

    /// The expression for the number of instances.
    pub fn cardinality(self) -> Option<Cow<'m, str>> {
        self.text_of(Kind::LoopCardinality)
    }

    /// The condition that ends the remaining instances.
    pub fn completion_condition(self) -> Option<Cow<'m, str>> {
        self.text_of(Kind::CompletionCondition)
    }
}
