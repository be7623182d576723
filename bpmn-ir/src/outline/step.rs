//! The records that make up an outline.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Direction, StepType, Triggers};
use crate::{Kind, LoopKind, TimerKind};

record! {
    /// One BPMN element in an [`Outline`](super::Outline) (a diagram as nested JSON). By default, a sequence flow leads
    /// from it to the next element in its list.
    ///
    /// Every field is optional, so that a step can also describe an update. An empty text then clears a field.
    #[schemars(description = "One element of a process. It flows on to the next one in its list.\n\n\
        Every field is optional, so that a step can also describe an update. An empty text then clears a field.")]
    Step {
        /// The BPMN type of the element, such as a user task.
        kind with_kind "type": StepType as "What it is.",
        /// The element's id. If it is left out, one is generated.
        id with_id "id": String as "Its id. One is made up if this is left out.",
        /// The element's name, as shown in the diagram.
        label with_label "label": String as "Its name.",
        /// The id of the lane that this element is in, or an empty string for none. Defaults to the lane of the element
        /// that precedes it in the diagram's JSON form.
        lane_id with_lane_id "lane_id": String as "The lane that it is in. If left out, that of the element before it.",
        /// The text of the element's `documentation`.
        documentation with_documentation "documentation": String as "A longer description.",
        /// The event definitions of an event, which say what it waits for or throws, such as a timer or a message.
        event_definition with_event_definition "eventDefinition": Triggers as "What an event waits for or throws.",
        /// When a timer event fires.
        timer with_timer "timer": Timer,
        /// The message, signal, error or escalation of an event, or the message of a send or receive task or a message flow.
        event_reference with_event_reference "event_reference": EventReference,
        /// The condition of a conditional event or a complex gateway.
        condition with_condition "condition": String,
        /// The name of a link event. A link throw event continues at the link catch event with the same name.
        link_name with_link_name "link_name": String as "The name that pairs two link events.",
        /// The id of the activity that a compensation event undoes.
        activity_ref with_activity_ref "activity_ref": String as "The activity that a compensation event undoes.",
        /// Whether a throwing compensation event waits for the compensation to complete. Defaults to true.
        wait_for_completion with_wait_for_completion "wait_for_completion": bool
            as "Whether a compensation event waits until that is done. True if left out.",
        /// Whether a boundary event, or the start of an event sub-process, interrupts. True if left out.
        cancel_activity with_cancel_activity "cancel_activity": bool,
        /// The loop or multi-instance settings of an activity that repeats.
        repetition with_repetition "loop": Loop as "How an activity repeats.",
        /// The id of the process that a call activity calls.
        called_element with_called_element "called_element": String as "The process that a call activity calls.",
        /// The script of a script task.
        script with_script "script": String,
        /// The language of a script task's script (`scriptFormat`).
        script_format with_script_format "script_format": String as "The language of that script.",
        /// Whether an activity is a compensation handler, which runs only to undo another and has no sequence flows.
        for_compensation with_for_compensation "for_compensation": bool
            as "Whether an activity runs only to undo another. It then stands outside the flow.",
        /// Whether a sub-process is an event sub-process, which is started by an event and has no sequence flows.
        triggered_by_event with_triggered_by_event "triggered_by_event": bool
            as "Whether a sub-process is started by an event. It then stands outside the flow.",
        /// The ids of the data objects and data stores that the element reads.
        reads with_reads "reads": Vec<String> as "The ids of the data objects and stores that it reads.",
        /// The ids of the data objects and data stores that the element writes.
        writes with_writes "writes": Vec<String> as "The ids of those that it writes.",
        /// The state of a data object or store, such as "approved".
        state with_state "state": String,
        /// The text of a text annotation.
        text with_text "text": String as "What an annotation says.",
        /// The id of the element at which a message flow or association starts.
        source_ref with_source_ref "source_ref": String as "Where a message flow or association starts.",
        /// The id of the element at which a message flow or association ends.
        target_ref with_target_ref "target_ref": String as "Where it ends.",
        /// Where an association has arrowheads.
        direction with_direction "direction": Direction,
        /// The id of a pool's process.
        process_id with_process_id "process_id": String,
        /// Whether a process, or the process of a pool, is meant to run on an engine (`isExecutable`).
        executable with_executable "executable": bool as "Whether an engine may run the process.",
        /// The lanes of a pool, or those nested in a lane. In JSON, these entries may leave out their `type` key.
        lanes with_lanes "lanes": Vec<Step> as "The lanes of a pool, or those nested in a lane. They need no `type`.",
        /// The elements inside a pool or sub-process, in flow order. A pool without this field is a black box.
        process with_process "process": Vec<Step>
            as "What a pool or sub-process holds. A pool without this is a black box.",
        /// The message flows that a pool sends. In JSON, these entries may leave out their `type` key.
        message_flows with_message_flows "message_flows": Vec<Step>
            as "The messages that a pool sends. They need no `type`.",
        /// The boundary events attached to an activity.
        boundary_events with_boundary_events "boundary_events": Vec<Step> as "The events on an activity's border.",
        /// The elements that follow a boundary event when it fires, in flow order.
        path with_path "path": Vec<Step> as "What happens after a boundary event.",
        /// Whether this gateway's branches meet in a joining gateway. By default, only those of a parallel gateway do.
        has_join with_has_join "has_join": bool
            as "Whether the branches meet in a gateway of their own. If left out, only parallel ones do.",
        /// The id of the gateway that joins this gateway's branches. Defaults to this gateway's id followed by `-join`.
        join_id with_join_id "join_id": String
            as "The id of that gateway. If left out, this one's id with `-join` added.",
        /// The id of the lane of the gateway that joins this gateway's branches. Defaults to this gateway's lane.
        join_lane_id with_join_lane_id "join_lane_id": String as "The lane of that gateway. If left out, this one's.",
        /// The element's outgoing branches, one for each sequence flow. Mostly used on gateways.
        branches with_branches "branches": Branches as "The ways out, mostly of a gateway.",
        /// The id of the element that this element's outgoing sequence flow leads to. Defaults to the element that
        /// follows this one in the JSON array that lists it.
        next with_next "next": String as "The element that it flows on to, in place of the next one in its list.",
        /// Whether the element has no outgoing sequence flow, although it is not an end event.
        dead_end with_dead_end "dead_end": bool as "True if nothing follows it, though it is no end event.",
    }
}

record! {
    /// One outgoing branch of a gateway: a sequence flow, and the elements that follow it (`path`). After those, it
    /// leads to the element whose id is in `next`, or else to whatever follows the gateway.
    #[schemars(description = "One way out of a gateway. \
        After its path it goes on to `next`, or else to what follows the gateway.")]
    Branch {
        /// The label of the sequence flow that leaves the gateway on this branch, such as "yes".
        condition with_condition "condition": String as "The name on the flow.",
        /// The `conditionExpression` of the sequence flow that leaves the gateway on this branch, which an engine
        /// evaluates.
        expression with_expression "expression": String as "The formal condition, which an engine evaluates.",
        /// Whether this branch is the default flow, which is taken when no other branch's condition holds.
        is_default with_is_default "is_default": bool as "Whether it is taken when no other condition holds.",
        /// The BPMN elements on this branch of a gateway, in flow order. The list may be empty.
        path with_path "path": Vec<Step> as "The elements on it, perhaps none.",
        /// The id of the element that this branch of a gateway leads to after its own elements, such as an earlier
        /// element to form a loop. Defaults to whatever follows the gateway.
        next with_next "next": String as "The element that it ends at, such as an earlier one.",
    }
}

record! {
    /// The time at which a timer event fires: a duration, a date or a cycle in ISO 8601.
    #[schemars(description = "When a timer fires.")]
    Timer requires ["type", "value"] {
        /// Whether the timer's value is a duration, a date or a cycle.
        kind with_kind "type": TimerKind as "How the time is given.",
        /// The timer's duration, date or cycle in ISO 8601, such as `P3D` for three days.
        value with_value "value": String as "The time in ISO 8601, such as `P3D`.",
    }
}

record! {
    /// The message, signal, error or escalation that an event refers to. Events that give the same id or name refer to
    /// the same one.
    #[schemars(description = "A message, signal, error or escalation. Events that give the same id or name share it.")]
    EventReference {
        /// The id of the message, signal, error or escalation that an event refers to.
        id with_id "id": String as "Its id.",
        /// The name of the message, signal, error or escalation that an event refers to.
        name with_name "name": String as "Its name.",
        /// The code of an error or escalation.
        code with_code "code": String,
    }
}

record! {
    /// The loop or multi-instance settings of an activity that repeats.
    #[schemars(description = "How an activity repeats.")]
    Loop requires ["type"] {
        /// Whether a repeating activity is a standard loop, a sequential multi-instance or a parallel multi-instance.
        kind with_kind "type": LoopKind as "`standard` is a loop; `sequential` and `parallel` are multi-instance.",
        /// The condition under which a standard loop goes on.
        condition with_condition "condition": String,
        /// Whether a standard loop tests its condition before each iteration instead of after it.
        test_before with_test_before "test_before": bool as "Whether that is tested before the first round.",
        /// The maximum number of iterations of a standard loop, or 0 for no limit.
        maximum with_maximum "maximum": u64 as "The most rounds of a standard loop. 0 means no limit.",
        /// The expression for the number of instances of a multi-instance activity (`loopCardinality`).
        cardinality with_cardinality "cardinality": String as "The expression for the number of instances.",
        /// The condition that cancels the remaining instances of a multi-instance activity (`completionCondition`).
        completion_condition with_completion_condition "completion_condition": String
            as "The condition that ends the remaining instances.",
    }
}

impl Step {
    /// Creates a step (the JSON description of one BPMN element) for an element of this kind, with no other field set.
    pub fn new(kind: Kind) -> Self {
        Self::default().with_kind(kind)
    }

    /// Creates a step (the JSON description of one BPMN element) with only its id set, to describe an update to the
    /// existing element with that id. Set the fields to change with the `with_*` methods.
    pub fn update(id: impl Into<String>) -> Self {
        Self::default().with_id(id)
    }

    /// Returns whether the step describes more than its own element: branches, contents, boundary events or where the
    /// flow continues.
    #[doc(hidden)]
    pub fn has_structure(&self) -> bool {
        let own = Self { kind: self.kind, id: self.id.clone(), lane_id: self.lane_id.clone(), ..self.own_fields() };
        self.given().count() > own.given().count()
    }

    /// Returns the fields that describe the step's own element, except for its type, id and lane.
    pub(crate) fn own_fields(&self) -> Self {
        let mut own = Self { kind: None, id: None, lane_id: None, process_id: None, ..self.clone() };
        (own.lanes, own.process, own.message_flows, own.boundary_events, own.path, own.branches) = Default::default();
        (own.has_join, own.join_id, own.join_lane_id, own.next, own.dead_end) = Default::default();
        own
    }

    pub(crate) fn lists_mut(&mut self) -> impl Iterator<Item = &mut Vec<Self>> {
        let paths = self.branches.iter_mut().flat_map(|branches| &mut branches.0).map(|branch| &mut branch.path);
        [&mut self.lanes, &mut self.process, &mut self.message_flows, &mut self.boundary_events, &mut self.path]
            .into_iter()
            .chain(paths)
            .flatten()
    }

    /// Returns whether the sequence flow skips this step, wherever it is in its list.
    pub(crate) fn is_outside_flow(&self) -> bool {
        let is_outside =
            |kind: Kind| !super::plan::is_in_flow(self, kind) && !matches!(kind, Kind::Participant | Kind::Process);
        self.kind.is_some_and(|kind| is_outside(kind.0)) && self.next.is_none() && self.branches.is_none()
    }

    /// Returns the event definitions of a step that describes an event in full: those that it names, or else those that
    /// its fields imply.
    pub(crate) fn implied_triggers(&self) -> Option<Triggers> {
        let implied = [
            (self.timer.is_some(), Kind::TimerEventDefinition),
            (self.condition.is_some(), Kind::ConditionalEventDefinition),
            (self.link_name.is_some(), Kind::LinkEventDefinition),
            (self.activity_ref.is_some() || self.wait_for_completion.is_some(), Kind::CompensateEventDefinition),
        ];
        self.event_definition
            .clone()
            .or(Some(Triggers(implied.into_iter().filter(|pair| pair.0).map(|pair| pair.1).collect())))
    }

    /// Iterates over the keys that are set but do not apply to this kind of element.
    pub(crate) fn inapplicable_keys(&self, kind: Kind) -> impl Iterator<Item = &'static str> {
        self.given().filter(move |&key| !match key {
            "type" | "id" | "documentation" => true,
            "label" => kind.holds_name() || kind == Kind::TextAnnotation,
            "reads" => kind.is_flow_node() && kind.holds(Kind::DataInputAssociation),
            "writes" => kind.is_flow_node() && kind.holds(Kind::DataOutputAssociation),
            "state" => kind.is_data_reference(),
            "text" => kind == Kind::TextAnnotation,
            "source_ref" | "target_ref" => matches!(kind, Kind::MessageFlow | Kind::Association),
            "direction" => kind == Kind::Association,
            "process_id" | "message_flows" => kind == Kind::Participant,
            "executable" => matches!(kind, Kind::Participant | Kind::Process),
            "process" => kind == Kind::Participant || kind.is_scope(),
            "lanes" => matches!(kind, Kind::Participant | Kind::Lane) || kind.is_scope(),
            "eventDefinition" | "timer" | "link_name" | "activity_ref" | "wait_for_completion" => kind.is_event(),
            "event_reference" => {
                kind.is_event() || matches!(kind, Kind::SendTask | Kind::ReceiveTask | Kind::MessageFlow)
            }
            "condition" => kind.is_event() || kind == Kind::ComplexGateway,
            "cancel_activity" => matches!(kind, Kind::BoundaryEvent | Kind::StartEvent),
            "loop" | "for_compensation" | "boundary_events" => kind.is_activity(),
            "called_element" => kind == Kind::CallActivity,
            "script" | "script_format" => kind == Kind::ScriptTask,
            "triggered_by_event" => kind.is_sub_process(),
            "path" => kind == Kind::BoundaryEvent,
            "has_join" | "join_id" | "join_lane_id" => kind.is_gateway(),
            _ => kind.is_flow_node(),
        })
    }
}

impl Loop {
    /// Returns the first key that is set but does not apply to this type of loop.
    pub(crate) fn inapplicable_key(&self) -> Option<&'static str> {
        let keys: &[&str] = match self.kind {
            None | Some(LoopKind::None) => &[],
            Some(LoopKind::Standard) => &["condition", "test_before", "maximum"],
            Some(_) => &["cardinality", "completion_condition"],
        };
        self.given().find(|key| *key != "type" && !keys.contains(key))
    }
}

impl Branch {
    /// Creates an outgoing branch of a gateway that runs through the BPMN elements in `path`, in that order.
    pub fn new(path: impl Into<Vec<Step>>) -> Self {
        Self::default().with_path(path)
    }

    /// Returns the fields that describe the branch's sequence flow, normalised as they are when read from a model.
    pub(crate) fn own_fields(&self) -> Self {
        Self {
            condition: self.condition.clone().filter(|label| !label.trim().is_empty()),
            expression: self.expression.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned),
            is_default: self.is_default.filter(|&is| is),
            extra: self.extra.clone().into_iter().filter(|(key, _)| super::is_host_key(key)).collect(),
            ..Self::default()
        }
    }

    fn is_bare(&self) -> bool {
        self.extra.is_empty() && self.given().eq(["path"])
    }
}

/// The outgoing branches of a gateway or other flow node, one for each sequence flow. Each is serialized as a JSON
/// object or, if all consist only of their elements (no label, condition or other setting), as an array of those.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Branches(pub Vec<Branch>);

impl<T: Into<Vec<Branch>>> From<T> for Branches {
    fn from(branches: T) -> Self {
        Self(branches.into())
    }
}

impl Serialize for Branches {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.iter().all(Branch::is_bare) {
            serializer.collect_seq(self.0.iter().map(|branch| &branch.path))
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Branches {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "a branch, or a list of elements")]
        enum Written {
            Bare(Vec<Step>),
            Whole(Branch),
        }
        let branch = |written| match written {
            Written::Bare(path) => Branch::new(path),
            Written::Whole(branch) => branch,
        };
        Ok(Self(Vec::deserialize(deserializer)?.into_iter().map(branch).collect()))
    }
}

impl JsonSchema for Branches {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Branches".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "array", "items": {"anyOf": [generator.subschema_for::<Branch>(), generator.subschema_for::<Vec<Step>>()]}})
    }
}
