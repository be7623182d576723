//! Reads the fields of a step that describe one element alone. A field that has its default value is left out.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::Value;

use super::non_empty;
use crate::outline::fields::{HOST_KEYS, Referent};
use crate::outline::{Branch, Direction, EventReference, Loop, Step, Timer, Triggers, is_host_key};
use crate::{
    Activity, Annotation, CallActivity, DataReference, Element, Event, Extensions, FlowNode, Gateway, Kind, LoopKind,
};
use crate::{Process, Repetition, SequenceFlow, SubProcess, Task};

/// Gives the name by which an outline refers to an element, if it shows that element.
type Namer<'n> = &'n dyn Fn(Element<'_>) -> Option<String>;

fn text(text: Option<Cow<'_, str>>) -> Option<String> {
    text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn attribute(element: Element<'_>, name: &str) -> Option<String> {
    element.attribute(name).filter(|value| !value.trim().is_empty()).map(str::to_owned)
}

pub(crate) fn host_keys(element: Element<'_>) -> BTreeMap<String, Value> {
    let stored = element
        .attribute_in(HOST_KEYS.0, HOST_KEYS.1)
        .and_then(|json| serde_json::from_str::<BTreeMap<String, Value>>(json).ok());
    stored.into_iter().flatten().filter(|(key, _)| is_host_key(key)).collect()
}

pub(crate) fn branch_of(flow: SequenceFlow<'_>) -> Branch {
    Branch {
        condition: flow.label().map(str::to_owned),
        expression: text(flow.condition()),
        is_default: (flow.is_default() && flow.source().is_some_and(|source| source.kind().holds_default()))
            .then_some(true),
        extra: host_keys(flow.element()),
        ..Branch::default()
    }
}

pub(crate) fn fields_of(element: Element<'_>, extensions: &Extensions, name: Namer<'_>) -> Step {
    let kind = element.kind();
    let mut step = Step {
        id: name(element),
        label: element.label().filter(|_| kind.holds_name()).map(str::to_owned),
        documentation: text(element.documentation()),
        text: text(element.cast().map(Annotation::text)),
        state: element.cast().and_then(DataReference::state).map(str::to_owned),
        executable: element.cast().is_some_and(Process::is_executable).then_some(true),
        // A namespace prefix means nothing outside its file, so a process in the same file is named without one.
        called_element: element.cast().and_then(CallActivity::called_element).map(|called| {
            let own = element.target_of("calledElement");
            own.and_then(|own| name(own).or(own.id().map(str::to_owned))).unwrap_or_else(|| called.to_owned())
        }),
        condition: text(element.cast().and_then(Gateway::activation_condition))
            .filter(|_| kind == Kind::ComplexGateway),
        triggered_by_event: element.cast().is_some_and(SubProcess::is_triggered_by_event).then_some(true),
        for_compensation: element.cast().is_some_and(Activity::is_for_compensation).then_some(true),
        repetition: element.cast().and_then(Activity::repetition).map(repetition),
        extra: host_keys(element),
        ..Step::new(kind)
    };
    step.extra.extend(extensions.read(element));
    match kind {
        Kind::ScriptTask => {
            (step.script, step.script_format) =
                (text(element.cast().and_then(Task::script)), attribute(element, "scriptFormat"))
        }
        Kind::SendTask | Kind::ReceiveTask | Kind::MessageFlow => {
            step.event_reference = event_reference(element, Referent::MESSAGE, name)
        }
        Kind::Association => {
            step.direction =
                Direction::ALL.into_iter().skip(1).find(|d| element.attribute("associationDirection") == Some(d.word()))
        }
        _ => {}
    }
    if let Some((source, target)) = element.ends() {
        (step.source_ref, step.target_ref) = (name(source), name(target));
    }
    if let Some(node) = element.cast::<FlowNode<'_>>() {
        let data = |reads: bool| {
            let links = node.data_associations().filter(|link| link.is_input() == reads && kind.holds(link.kind()));
            let mut names: Vec<_> =
                links.filter_map(|link| name(link.data().filter(|data| data.kind().is_data_reference())?)).collect();
            names.dedup();
            non_empty(names)
        };
        (step.reads, step.writes) = (data(true), data(false));
    }
    if let Some(event) = element.cast() {
        read_event(event, &mut step, name);
    }
    extensions.iter().for_each(|extension| extension.show_fields(element, &mut step));
    step
}

fn read_event(event: Event<'_>, step: &mut Step, name: Namer<'_>) {
    step.event_definition = non_empty(event.triggers().map(|trigger| trigger.kind()).collect()).map(Triggers);
    step.cancel_activity =
        (matches!(event.kind(), Kind::BoundaryEvent | Kind::StartEvent) && !event.is_interrupting()).then_some(false);
    step.event_reference = Referent::of(event).and_then(|(trigger, referent)| event_reference(trigger, referent, name));
    step.timer = event.trigger(Kind::TimerEventDefinition).and_then(|trigger| {
        let (kind, value) = trigger.timer()?;
        Some(Timer { kind: Some(kind), value: text(Some(value)), extra: host_keys(trigger.element()) })
    });
    step.condition = text(event.trigger(Kind::ConditionalEventDefinition).and_then(|trigger| trigger.condition()));
    // Without a name of its own, a link would be given its event's label.
    let link = event.trigger(Kind::LinkEventDefinition).filter(|link| link.label().or(event.label()).is_some());
    step.link_name = link.map(|link| link.label().unwrap_or_default().to_owned());
    if let Some(trigger) = event.trigger(Kind::CompensateEventDefinition) {
        step.activity_ref = trigger.compensated_activity().and_then(|activity| name(activity.element()));
        step.wait_for_completion = trigger.flag("waitForCompletion").filter(|waits| !waits);
    }
}

fn event_reference(holder: Element<'_>, referent: Referent, name: Namer<'_>) -> Option<EventReference> {
    let subject = holder.target_of(referent.attribute).filter(|subject| subject.kind() == referent.kind)?;
    Some(EventReference {
        id: Some(name(subject)?),
        name: attribute(subject, "name"),
        code: attribute(subject, referent.code),
        extra: host_keys(subject),
    })
}

fn repetition(repetition: Repetition<'_>) -> Loop {
    let plain = Loop { kind: Some(repetition.loop_kind()), extra: host_keys(repetition.element()), ..Loop::default() };
    match repetition.loop_kind() {
        LoopKind::Standard => Loop {
            condition: text(repetition.condition()),
            test_before: repetition.tests_before().then_some(true),
            maximum: repetition.maximum().filter(|&maximum| maximum > 0),
            ..plain
        },
        _ => Loop {
            cardinality: text(repetition.cardinality()),
            completion_condition: text(repetition.completion_condition()),
            ..plain
        },
    }
}
