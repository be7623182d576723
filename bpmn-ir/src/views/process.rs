//! Processes, their nodes and the flows between them.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{DataAssociation, Element, Event, Kind, Lane, Pool};

view! {
    /// Typed, read-only access to an element that contains flow nodes: a process, a sub-process or a choreography.
    Scope: Element, "a process or sub-process", Kind::is_scope
}

impl<'m> Scope<'m> {
    /// Returns the flow nodes directly inside this process, sub-process or choreography, including boundary events.
    pub fn nodes(self) -> impl Iterator<Item = FlowNode<'m>> {
        self.0.children_as()
    }

    /// Returns the sequence flows directly inside this process, sub-process or choreography.
    pub fn flows(self) -> impl Iterator<Item = SequenceFlow<'m>> {
        self.0.children_as()
    }

    /// Returns the top-level lanes of this process or sub-process, without the lanes nested in them.
    pub fn lanes(self) -> impl Iterator<Item = Lane<'m>> {
        self.0.children_of(Kind::LaneSet).flat_map(Element::children_as)
    }
}

view! {
    /// Typed, read-only access to a `process` element, which contains flow nodes, sequence flows and lanes.
    Process: Scope, "a process", |kind| kind == Kind::Process
}

impl<'m> Process<'m> {
    /// Returns the pool (participant) that refers to this process, if there is one.
    pub fn pool(self) -> Option<Pool<'m>> {
        self.referrers_by(Kind::Participant, "processRef").find_map(Element::cast)
    }

    /// Returns whether this process is marked `isExecutable`, that is, meant to run on an engine.
    pub fn is_executable(self) -> bool {
        self.flag("isExecutable") == Some(true)
    }
}

view! {
    /// Typed, read-only access to a flow node: an activity, event or gateway.
    FlowNode: Element, "a task, event or gateway", Kind::is_flow_node
}

impl<'m> FlowNode<'m> {
    /// Returns the sequence flows that end at this node. They are found by their `targetRef`, so the node's optional
    /// `incoming` list does not matter.
    pub fn incoming(self) -> Vec<SequenceFlow<'m>> {
        self.referrers_by(Kind::SequenceFlow, "targetRef").map(SequenceFlow).collect()
    }

    /// Returns the sequence flows that start at this node. They are found by their `sourceRef`, so the node's optional
    /// `outgoing` list does not matter.
    pub fn outgoing(self) -> Vec<SequenceFlow<'m>> {
        self.referrers_by(Kind::SequenceFlow, "sourceRef").map(SequenceFlow).collect()
    }

    /// Returns this node's default flow, which is taken when no condition of another outgoing flow holds.
    pub fn default_flow(self) -> Option<SequenceFlow<'m>> {
        self.target_of("default")?.cast()
    }

    /// Returns whether BPMN allows this node to have incoming sequence flows. Start events, boundary events, link catch
    /// events, event sub-processes and compensation handlers cannot have any.
    pub fn can_be_entered(self) -> bool {
        !matches!(self.kind(), Kind::StartEvent | Kind::BoundaryEvent)
            && !self.stands_apart(Kind::IntermediateCatchEvent)
    }

    /// Returns whether BPMN allows this node to have outgoing sequence flows. End events, link throw events, event
    /// sub-processes and compensation handlers cannot have any.
    pub fn can_be_left(self) -> bool {
        self.kind() != Kind::EndEvent && !self.stands_apart(Kind::IntermediateThrowEvent)
    }

    fn stands_apart(self, link_kind: Kind) -> bool {
        let event = self.cast::<Event<'m>>().filter(|event| event.kind() == link_kind);
        event.is_some_and(|event| event.trigger(Kind::LinkEventDefinition).is_some())
            || ["isForCompensation", "triggeredByEvent"].iter().any(|flag| self.flag(flag) == Some(true))
    }

    /// Returns the innermost lane that lists this node. Most files list no node that is inside a sub-process: for the
    /// lane that such a node lies in, use [`FlowNode::enclosing_lane`].
    pub fn lane(self) -> Option<Lane<'m>> {
        let lanes = self.entries(Kind::FlowNodeRef).filter_map(|entry| entry.parent()?.cast::<Lane<'m>>());
        lanes.max_by_key(|lane| lane.ancestors().count())
    }

    /// Returns the innermost lane that this node lies in: the one that lists it, or else that of the activity to which
    /// it is attached, or else that of the nearest sub-process around it that is in a lane.
    pub fn enclosing_lane(self) -> Option<Lane<'m>> {
        let of_host = || self.cast::<Event<'m>>()?.host()?.lane();
        self.lane().or_else(of_host).or_else(|| self.ancestors().find_map(|outer| outer.cast::<Self>()?.lane()))
    }

    /// Returns the process that contains this node, directly or inside sub-processes.
    pub fn process(self) -> Option<Process<'m>> {
        self.ancestors().find_map(Element::cast)
    }

    /// Returns the boundary events attached to this node.
    pub fn boundary_events(self) -> impl Iterator<Item = Event<'m>> {
        self.referrers_by(Kind::BoundaryEvent, "attachedToRef").filter_map(Element::cast)
    }

    /// Returns this node's data input and output associations, which link it to the data that it reads and writes.
    pub fn data_associations(self) -> impl Iterator<Item = DataAssociation<'m>> {
        self.0.children_as()
    }
}

view! {
    /// Typed, read-only access to an activity: a task, sub-process or call activity.
    Activity: FlowNode, "an activity", Kind::is_activity
}

impl<'m> Activity<'m> {
    /// Returns this activity's loop or multi-instance characteristics, or `None` if it does not repeat.
    pub fn repetition(self) -> Option<Repetition<'m>> {
        self.children_as().next()
    }

    /// Returns whether this activity is a compensation handler, which runs only to undo another activity.
    pub fn is_for_compensation(self) -> bool {
        self.flag("isForCompensation") == Some(true)
    }
}

view! {
    /// Typed, read-only access to a task. [`Element::kind`] gives the type: plain, user, service, script and so on.
    Task: Activity, "a task", Kind::is_task
}

impl<'m> Task<'m> {
    /// Returns the source text of the script, if this is a script task that has one.
    pub fn script(self) -> Option<Cow<'m, str>> {
        self.text_of(Kind::Script)
    }

    /// Returns the `message` element that this send or receive task refers to.
    pub fn message(self) -> Option<Element<'m>> {
        self.target_of("messageRef")
    }
}

view! {
    /// Typed, read-only access to a sub-process, which may also be a transaction or an ad-hoc sub-process.
    SubProcess: Activity, "a sub-process", Kind::is_sub_process
}

impl<'m> SubProcess<'m> {
    /// Returns this sub-process as a [`Scope`], which gives access to the nodes and flows inside it.
    pub fn contents(self) -> Scope<'m> {
        Scope(self.element())
    }

    /// Returns whether this is an event sub-process, which is started by an event instead of a sequence flow.
    pub fn is_triggered_by_event(self) -> bool {
        self.flag("triggeredByEvent") == Some(true)
    }
}

view! {
    /// Typed, read-only access to a call activity, which calls another process or a global task.
    CallActivity: Activity, "a call activity", |kind| kind == Kind::CallActivity
}

impl<'m> CallActivity<'m> {
    /// Returns the id of the process or global task that this activity calls. That element is often in another file.
    pub fn called_element(self) -> Option<&'m str> {
        self.attribute("calledElement").filter(|id| !id.is_empty())
    }
}

view! {
    /// Typed, read-only access to a gateway. [`Element::kind`] gives the type: exclusive, inclusive, parallel,
    /// event-based or complex.
    Gateway: FlowNode, "a gateway", Kind::is_gateway
}

impl<'m> Gateway<'m> {
    /// Returns the activation condition, if this is a complex gateway that has one.
    pub fn activation_condition(self) -> Option<Cow<'m, str>> {
        self.text_of(Kind::ActivationCondition)
    }
}

view! {
    /// Typed, read-only access to a `sequenceFlow` element, which connects two flow nodes in the order of execution.
    SequenceFlow: Element, "a sequence flow", |kind| kind == Kind::SequenceFlow
}

impl<'m> SequenceFlow<'m> {
    /// Returns the flow node at which this sequence flow starts, or `None` if the reference is missing or broken.
    pub fn source(self) -> Option<FlowNode<'m>> {
        self.target_of("sourceRef").map(FlowNode)
    }

    /// Returns the flow node at which this sequence flow ends, or `None` if the reference is missing or broken.
    pub fn target(self) -> Option<FlowNode<'m>> {
        self.target_of("targetRef").map(FlowNode)
    }

    /// Returns the text of this sequence flow's `conditionExpression`, which is separate from its label.
    pub fn condition(self) -> Option<Cow<'m, str>> {
        self.text_of(Kind::ConditionExpression)
    }

    /// Returns whether this sequence flow is the default flow of its source node.
    pub fn is_default(self) -> bool {
        self.source().and_then(FlowNode::default_flow) == Some(self)
    }
}

view! {
    /// Typed, read-only access to an activity's standard loop or multi-instance characteristics.
    Repetition: Element, "a loop", Kind::is_loop
}

/// How an activity repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LoopKind {
    /// The activity runs once and does not repeat.
    #[schemars(description = "Not at all.")]
    None,
    /// Again and again while a condition holds.
    Standard,
    /// Once for each item, one after the other.
    Sequential,
    /// Once for each item, all at once.
    Parallel,
}

impl<'m> Repetition<'m> {
    /// Returns whether these loop characteristics make their activity a standard loop, a sequential multi-instance or a
    /// parallel multi-instance.
    pub fn loop_kind(self) -> LoopKind {
        match self.kind() {
            Kind::StandardLoopCharacteristics => LoopKind::Standard,
            _ if self.flag("isSequential") == Some(true) => LoopKind::Sequential,
            _ => LoopKind::Parallel,
        }
    }

    /// Returns the `loopCondition` of a standard loop: the activity repeats while it holds.
    pub fn condition(self) -> Option<Cow<'m, str>> {
        self.text_of(Kind::LoopCondition)
    }

    /// Returns whether a standard loop tests its condition before each iteration instead of after it.
    pub fn tests_before(self) -> bool {
        self.flag("testBefore") == Some(true)
    }

    /// Returns the maximum number of iterations of a standard loop, if one is set.
    pub fn maximum(self) -> Option<u64> {
        self.attribute("loopMaximum")?.trim().parse().ok()
    }

    /// Returns the `loopCardinality` of a multi-instance activity: the expression for its number of instances.
    pub fn cardinality(self) -> Option<Cow<'m, str>> {
        self.text_of(Kind::LoopCardinality)
    }

    /// Returns the `completionCondition` of a multi-instance activity, which cancels the remaining instances once it
    /// holds.
    pub fn completion_condition(self) -> Option<Cow<'m, str>> {
        self.text_of(Kind::CompletionCondition)
    }
}
