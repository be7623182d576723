//! The records that make up an outline.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{StepType, Triggers};
use crate::{Kind, LoopKind, TimerKind};

record! {
    /// One element of a process. It flows on to the next one in its list.
    ///
    /// Every field is optional, so that a step can also describe an update. An empty text then clears a field.
    Step {
        /// What it is.
        kind with_kind "type": StepType,
        /// Its id. One is made up if this is left out.
        id with_id "id": String,
        /// Its name.
        label with_label "label": String,
        /// The lane that it is in. If left out, that of the element before it.
        lane_id with_lane_id "lane_id": String,
        /// A longer description.
        documentation with_documentation "documentation": String,
        /// What an event waits for or throws.
        event_definition with_event_definition "eventDefinition": Triggers,
        /// When a timer event fires.
        timer with_timer "timer": Timer,
        /// The message, signal, error or escalation of an event, or the message of a send or receive task.
        event_reference with_event_reference "event_reference": EventReference,
        /// The condition of a conditional event or a complex gateway.
        condition with_condition "condition": String,
        /// The name that pairs two link events.
        link_name with_link_name "link_name": String,
        /// The activity that a compensation event undoes.
        activity_ref with_activity_ref "activity_ref": String,
        /// Whether a compensation event waits until that is done. True if left out.
        wait_for_completion with_wait_for_completion "wait_for_completion": bool,
        /// Whether a boundary event, or the start of an event sub-process, interrupts. True if left out.
        cancel_activity with_cancel_activity "cancel_activity": bool,
        /// How an activity repeats.
        repetition with_repetition "loop": Loop,
        /// The process that a call activity calls.
        called_element with_called_element "called_element": String,
        /// The script of a script task.
        script with_script "script": String,
        /// The language of that script.
        script_format with_script_format "script_format": String,
        /// Whether an activity runs only to undo another. It then stands outside the flow.
        for_compensation with_for_compensation "for_compensation": bool,
        /// Whether a sub-process is started by an event. It then stands outside the flow.
        triggered_by_event with_triggered_by_event "triggered_by_event": bool,
        /// What a sub-process holds.
        process with_process "process": Vec<Step>,
        /// The events on an activity's border.
        boundary_events with_boundary_events "boundary_events": Vec<Step>,
        /// What happens after a boundary event.
        path with_path "path": Vec<Step>,
        /// Whether the branches meet in a gateway of their own. If left out, only parallel ones do.
        has_join with_has_join "has_join": bool,
        /// The id of that gateway. If left out, this one's id with `-join` added.
        join_id with_join_id "join_id": String,
        /// The lane of that gateway. If left out, this one's.
        join_lane_id with_join_lane_id "join_lane_id": String,
        /// The ways out, mostly of a gateway.
        branches with_branches "branches": Branches,
        /// The element that it flows on to, in place of the next one in its list.
        next with_next "next": String,
        /// True if nothing follows it, though it is no end event.
        dead_end with_dead_end "dead_end": bool,
    }
}

record! {
    /// One way out of a gateway. After its path it goes on to `next`, or else to what follows the gateway.
    Branch {
        /// The name on the flow.
        condition with_condition "condition": String,
        /// The formal condition, which an engine evaluates.
        expression with_expression "expression": String,
        /// Whether it is taken when no other condition holds.
        is_default with_is_default "is_default": bool,
        /// The elements on it, perhaps none.
        path with_path "path": Vec<Step>,
        /// The element that it ends at, such as an earlier one.
        next with_next "next": String,
    }
}

record! {
    /// When a timer fires.
    Timer requires ["type", "value"] {
        /// How the time is given.
        kind with_kind "type": TimerKind,
        /// The time in ISO 8601, such as `P3D`.
        value with_value "value": String,
    }
}

record! {
    /// A message, signal, error or escalation. Events that give the same id or name share it.
    EventReference {
        /// Its id.
        id with_id "id": String,
        /// Its name.
        name with_name "name": String,
        /// The code of an error or escalation.
        code with_code "code": String,
    }
}

record! {
    /// How an activity repeats.
    Loop requires ["type"] {
        /// `standard` is a loop; `sequential` and `parallel` are multi-instance.
        kind with_kind "type": LoopKind,
        /// The condition under which a standard loop goes on.
        condition with_condition "condition": String,
        /// Whether that is tested before the first round.
        test_before with_test_before "test_before": bool,
        /// The most rounds of a standard loop.
        maximum with_maximum "maximum": u64,
        /// The expression for the number of instances.
        cardinality with_cardinality "cardinality": String,
        /// The condition that ends the remaining instances.
        completion_condition with_completion_condition "completion_condition": String,
    }
}

impl Step {
    /// An element of a kind.
    pub fn new(kind: Kind) -> Self {
        Self::default().with_kind(kind)
    }

    /// The start of an update to the element with this id.
    pub fn update(id: impl Into<String>) -> Self {
        Self::default().with_id(id)
    }

    /// The first key that is given and has no meaning for this kind of element.
    pub(crate) fn misfit(&self, kind: Kind) -> Option<&'static str> {
        self.given().find(|&key| !match key {
            "type" | "id" | "label" | "documentation" => true,
            "eventDefinition" | "timer" | "link_name" | "activity_ref" | "wait_for_completion" => kind.is_event(),
            "event_reference" => kind.is_event() || matches!(kind, Kind::SendTask | Kind::ReceiveTask),
            "condition" => kind.is_event() || kind == Kind::ComplexGateway,
            "cancel_activity" => matches!(kind, Kind::BoundaryEvent | Kind::StartEvent),
            "loop" | "for_compensation" | "boundary_events" => kind.is_activity(),
            "called_element" => kind == Kind::CallActivity,
            "script" | "script_format" => kind == Kind::ScriptTask,
            "triggered_by_event" | "process" => kind.is_sub_process(),
            "path" => kind == Kind::BoundaryEvent,
            "has_join" | "join_id" | "join_lane_id" => kind.is_gateway(),
            _ => kind.is_flow_node(),
        })
    }
}

impl Branch {
    /// A branch through these steps.
    pub fn new(path: impl Into<Vec<Step>>) -> Self {
        Self::default().with_path(path)
    }

    fn is_bare(&self) -> bool {
        self.extra.is_empty() && self.given().eq(["path"])
    }
}

/// The branches of a [`Step`]. If none has more than a path, as at a parallel gateway, each is written as a bare list.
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
