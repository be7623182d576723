//! The families of elements that can have a setting.

use bpmn_ir::{Element, Event, Kind, Kind::*};

#[derive(Clone, Copy)]
pub(crate) struct Hosts {
    pub(super) includes: fn(Element<'_>) -> bool,
    /// The family in words, for a message.
    pub(crate) words: &'static str,
}

macro_rules! hosts {
    ($($name:ident $words:literal |$element:ident| $test:expr;)*) => {
        $(pub(super) const $name: Hosts = Hosts { includes: |$element| $test, words: $words };)*
    };
}

hosts! {
    ANY "any element" |_it| true;
    PROCESS "a process" |it| matches!(it.kind(), Process | Participant);
    NODE "an activity, event or gateway" |it| it.kind().is_flow_node();
    ACTIVITY "an activity" |it| it.kind().is_activity();
    ACTIVITY_OR_EVENT "an activity or event" |it| it.kind().is_activity() || it.kind().is_event();
    NODE_OR_PROCESS "an activity, event, gateway or process" |it| it.kind().is_flow_node() || (PROCESS.includes)(it);
    NODE_FLOW_OR_PROCESS "an activity, event, gateway, flow or process"
        |it| it.kind() == SequenceFlow || (NODE_OR_PROCESS.includes)(it);
    USER_TASK "a user task" |it| it.kind() == UserTask;
    FORM_HOST "a user task or start event" |it| matches!(it.kind(), UserTask | StartEvent);
    START "a start event" |it| it.kind() == StartEvent;
    SCRIPT_TASK "a script task" |it| it.kind() == ScriptTask;
    RULE_TASK "a business rule task" |it| it.kind() == BusinessRuleTask;
    SERVICE_TASK "a service task" |it| it.kind() == ServiceTask;
    CALL "a call activity" |it| it.kind() == CallActivity;
    CALL_OR_EVENT "a call activity or event" |it| it.kind() == CallActivity || it.kind().is_event();
    AD_HOC "an ad-hoc sub-process" |it| it.kind() == AdHocSubProcess;
    RECEIVER "a receive task or an event that catches a message" |it| is_receiver(it);
    ERROR_EVENT "an error event" |it| has_trigger(it, ErrorEventDefinition);
    CONDITION_HOST "a flow or conditional event" |it| it.kind() == SequenceFlow || has_trigger(it, ConditionalEventDefinition);
    JAVA_TASK "a service, send or business rule task" |it| matches!(it.kind(), ServiceTask | SendTask | BusinessRuleTask);
    JAVA_WORK "a service, send or business rule task, or an event that throws a message,"
        |it| (JAVA_TASK.includes)(it) || throws_message(it);
    JAVA_WORK_OR_SCRIPT "a service, send, script or business rule task, or an event that throws a message,"
        |it| (JAVA_WORK.includes)(it) || it.kind() == ScriptTask;
    JOB "a service, send, script or business rule task, an ad-hoc sub-process, or an event that throws a message,"
        |it| (JAVA_WORK_OR_SCRIPT.includes)(it) || it.kind() == AdHocSubProcess;
    MAPPED "an activity, or an event other than a start or boundary event,"
        |it| it.kind().is_activity() || matches!(it.kind(), IntermediateCatchEvent | IntermediateThrowEvent | EndEvent);
}

fn has_trigger(element: Element<'_>, kind: Kind) -> bool {
    element.cast().and_then(|event: Event<'_>| event.triggers().next()).is_some_and(|trigger| trigger.kind() == kind)
}

pub(crate) fn throws_message(element: Element<'_>) -> bool {
    !element.kind().is_catch_event() && has_trigger(element, MessageEventDefinition)
}

pub(crate) fn is_receiver(element: Element<'_>) -> bool {
    element.kind() == ReceiveTask || element.kind().is_catch_event() && has_trigger(element, MessageEventDefinition)
}
