//! What the engines ask of events. They ask much the same, so the differences stand side by side here.

use std::collections::HashSet;

use bpmn_ir::text::quoted;
use bpmn_ir::{Element, Event, FlowNode, Kind::*, TimerKind, Trigger};
use serde_json::json;

use super::findings::{Findings, Rule};
use super::support::{filled, is_deployed, made_up_name, starts_of, trigger_kind, trigger_of};
use crate::Engine::{self, Camunda8, Flowable};
use crate::engine::is_at_least;
use crate::syntax::{juel, time};

pub(super) fn check<'m>(element: Element<'m>, findings: &mut Findings<'m>) {
    if let Some(event) = element.cast() {
        check_event(event, findings);
    }
    if element.kind() == Process || element.kind().is_activity() || element.kind() == EventBasedGateway {
        check_rivals(element, findings);
    }
    if element.kind() == StartEvent && findings.engine != Camunda8 {
        check_shared_start(element, findings);
    }
    if element.kind().is_scope() && findings.engine != Flowable {
        check_links(element, findings);
    }
}

/// Returns the triggers that an engine takes on an event where it stands. `none` stands for no trigger.
fn supported(engine: Engine, event: Element<'_>) -> &'static str {
    let scope = event.parent().filter(|scope| scope.kind() != Process);
    match (event.kind(), engine) {
        (StartEvent, Flowable) if scope.is_none() => "none message timer signal",
        (StartEvent, _) if scope.is_none() => "none message timer signal conditional",
        (StartEvent, _) if !scope.is_some_and(Element::is_event_sub_process) => "none",
        (StartEvent, Camunda8 | Flowable) => "message timer signal conditional error escalation",
        (StartEvent, _) => "message timer signal conditional error escalation compensate",
        (IntermediateCatchEvent, Flowable) => "message timer signal conditional",
        (IntermediateCatchEvent, _) => "message timer signal conditional link",
        (IntermediateThrowEvent, Flowable) => "none signal escalation compensate",
        (IntermediateThrowEvent, _) => "none message signal escalation compensate link",
        (BoundaryEvent, Camunda8) => "message timer signal conditional error escalation compensate",
        (BoundaryEvent, _) => "message timer signal conditional error escalation compensate cancel",
        (_, Camunda8) => "none message signal error escalation compensate terminate",
        (_, Flowable) => "none error escalation terminate cancel",
        _ => "none message signal error escalation compensate terminate cancel",
    }
}

/// Returns whether an engine deploys an event whose trigger, named by `word`, it does not support there.
fn is_ignored(engine: Engine, event: Element<'_>, word: &str) -> bool {
    let starts_process = event.kind() == StartEvent && event.parent().is_some_and(|it| it.kind() == Process);
    match (engine, event.kind()) {
        (Camunda8, _) if ["cancel", "conditional"].contains(&word) => false,
        (Camunda8, kind) => starts_process || kind == IntermediateThrowEvent,
        (Flowable, StartEvent | IntermediateThrowEvent) => ["none", "terminate", "link"].contains(&word),
        (Flowable, kind) => kind == EndEvent,
        (_, StartEvent) if !event.parent().is_some_and(Element::is_event_sub_process) => {
            starts_process || ["cancel", "terminate", "link"].contains(&word)
        }
        (_, kind) => matches!(kind, EndEvent | IntermediateThrowEvent),
    }
}

fn check_event<'m>(event: Event<'m>, findings: &mut Findings<'m>) {
    let (engine, element, trigger) = (findings.engine, event.element(), event.triggers().next());
    let word = trigger.map_or("none", |trigger| trigger.kind().name().trim_end_matches("EventDefinition"));
    let is_own_kind = ["eventType", "variableListenerEventDefinition"]
        .iter()
        .any(|it| engine.extensions(element, it).next().is_some());
    let mut supported = supported(engine, element).to_owned();
    if engine == Camunda8 && is_at_least(element.model(), [8, 9]) != Some(true) {
        supported = supported.replace(" conditional", "");
    }
    let is_supported = supported.split(' ').any(|known| known == word) || engine == Flowable && is_own_kind;
    if !is_supported {
        let cause = if trigger.is_some() {
            format!("a `{word}` trigger is not supported here")
        } else {
            "it needs a trigger".into()
        };
        let is_refused = !is_ignored(engine, element, word);
        findings.report(is_refused, Rule::Unsupported, element, cause).hint(format!("use one of: {supported}"));
        // Flowable validates even a trigger that it ignores.
        if is_refused || engine != Flowable {
            return;
        }
    }
    if event.triggers().nth(1).is_some() {
        let mut kinds = HashSet::new();
        let has_twins = event.triggers().any(|trigger| !kinds.insert(trigger.kind()));
        let is_refused = engine == Camunda8 || has_twins && engine != Flowable;
        findings.report(is_refused, Rule::Unsupported, element, "only one of its triggers can count");
    }
    let Some(trigger) = trigger else { return };
    match trigger.kind() {
        TimerEventDefinition => check_timer(event, trigger, findings),
        MessageEventDefinition if element.kind().is_catch_event() || engine == Flowable => {
            require_named(element, *trigger, "messageRef", findings)
        }
        SignalEventDefinition
            if engine
                .attribute(*trigger, "signalExpression")
                .or(engine.attribute(*trigger, "signalName"))
                .is_none() =>
        {
            require_named(element, *trigger, "signalRef", findings);
        }
        ErrorEventDefinition => check_code(element, trigger, "errorRef", "errorCode", findings),
        EscalationEventDefinition => check_code(element, trigger, "escalationRef", "escalationCode", findings),
        CompensateEventDefinition if trigger.attribute("activityRef").is_some() && !element.kind().is_catch_event() => {
            let scopes =
                [element.parent(), element.parent().filter(|it| it.is_event_sub_process()).and_then(Element::parent)];
            if !trigger.compensated_activity().is_some_and(|it| engine == Flowable || scopes.contains(&it.parent())) {
                findings.refuse(Rule::Structure, element, "the activity that it compensates is not in its scope");
            }
        }
        CancelEventDefinition
            if event.host().map(Element::from).or(element.parent()).is_none_or(|owner| owner.kind() != Transaction) =>
        {
            findings.refuse(Rule::Unsupported, element, "only a transaction can be cancelled");
        }
        _ => {}
    }
}

/// Refuses an event or task that does not refer to a message or signal with a name.
pub(super) fn require_named<'m>(
    element: Element<'m>,
    holder: Element<'m>,
    attribute: &'static str,
    findings: &mut Findings<'m>,
) {
    let what = attribute.trim_end_matches("Ref");
    let subject = holder.target_of(attribute).filter(|subject| subject.kind().name() == what);
    let is_named_inline = findings.engine.attribute(holder, "messageExpression").is_some();
    if subject.is_none_or(|subject| subject.label().is_none()) && !is_named_inline {
        let mut reference = json!({"name": made_up_name(element, "-")});
        if let Some(id) = subject.and_then(Element::id) {
            reference["id"] = id.into();
        }
        let is_refused = match findings.engine {
            Camunda8 => true,
            Flowable => subject.is_none(),
            _ => subject.is_none_or(|subject| what == "message" || subject.attribute("name").is_none()),
        };
        findings
            .report(is_refused, Rule::MissingSetting, element, format!("it has no {what} with a name"))
            .set(json!({"event_reference": reference}));
    }
}

fn check_code<'m>(
    element: Element<'m>,
    trigger: Trigger<'m>,
    reference: &str,
    code: &str,
    findings: &mut Findings<'m>,
) {
    let (engine, is_thrown) = (findings.engine, !element.kind().is_catch_event());
    let is_dangling = trigger.subject().is_none() && filled(*trigger, reference).is_some();
    let is_bare_code = is_dangling && (engine == Flowable || engine != Camunda8 && reference == "errorRef");
    let lacks_code = trigger.subject().is_none_or(|subject| filled(subject, code).is_none());
    if !is_bare_code && (is_dangling || is_thrown && lacks_code) {
        let mut wanted = json!({"code": made_up_name(element, "_").to_uppercase()});
        if let Some(id) = trigger.subject().and_then(Element::id) {
            wanted["id"] = id.into();
        }
        let cause = format!("it has no {} with a code", reference.trim_end_matches("Ref"));
        let is_refused = if engine == Camunda8 { is_thrown } else { engine != Flowable };
        findings.report(is_refused, Rule::MissingSetting, element, cause).set(json!({"event_reference": wanted}));
    }
}

fn check_timer<'m>(event: Event<'m>, trigger: Trigger<'m>, findings: &mut Findings<'m>) {
    let (engine, element) = (findings.engine, event.element());
    // The other engines read a timer only when it is due to be scheduled, which for a process's start is at once.
    let is_read =
        engine == Camunda8 || element.kind() == StartEvent && element.parent().is_some_and(|it| it.kind() == Process);
    let timer = trigger.timer().filter(|(_, text)| !text.trim().is_empty());
    let Some((kind, text)) = timer.as_ref().map(|(kind, text)| (*kind, text.trim())) else {
        let is_refused =
            is_read || engine == Flowable || trigger.children().all(|part| !part.local_name().starts_with("time"));
        let (rule, fields) = (Rule::Timer, json!({"timer": {"type": "duration", "value": "PT1H"}}));
        return findings.report(is_refused, rule, element, "its timer has no date, duration or cycle").set(fields);
    };
    if engine == Camunda8 && kind == TimerKind::Cycle && element.kind() != StartEvent && event.is_interrupting() {
        findings
            .refuse(Rule::Timer, element, "a timer that interrupts or is waited for cannot repeat")
            .hint("give a duration");
    } else if engine == Camunda8
        && kind == TimerKind::Cycle
        && event.is_interrupting()
        && element.parent().is_some_and(Element::is_event_sub_process)
    {
        findings.refuse(Rule::Timer, element, "a timer that interrupts cannot repeat").hint("give a duration");
    }
    let is_computed = if engine == Camunda8 { text.starts_with('=') } else { juel::is_expression(text) };
    let (is_valid, example) = match kind {
        TimerKind::Date => (time::is_date_for(engine, text), "date, such as `2027-01-31T09:00:00Z`"),
        TimerKind::Cycle => (time::is_cycle_for(engine, text), "cycle, such as `R3/PT1H` or `0 0 9 * * ?`"),
        _ => (time::is_duration(text), "duration, such as `PT15M`"),
    };
    if is_computed {
        super::juel_engines::check_syntax(element, "timer", text, engine != Flowable || is_read, findings);
    } else if !is_valid && engine.attribute(*trigger, "businessCalendarName").is_none() {
        // These engines read a duration and a repeating interval with one parser.
        let is_taken = engine != Camunda8 && kind == TimerKind::Duration && text.starts_with('R');
        let fault = time::impossibility(text).unwrap_or_else(|| format!("is not a {example}"));
        let finding = findings.report(is_read && !is_taken, Rule::Timer, element, format!("{} {fault}", quoted(text)));
        finding.is_general = trigger.children().any(time::is_unreadable);
    }
}

/// Refuses two events that wait for the same thing in the same place, since the engine could not choose between them.
fn check_rivals<'m>(owner: Element<'m>, findings: &mut Findings<'m>) {
    let engine = findings.engine;
    let node = owner.cast::<FlowNode<'_>>();
    let attached: Vec<_> = node.into_iter().flat_map(FlowNode::boundary_events).map(Element::from).collect();
    let following = node.filter(|_| owner.kind() == EventBasedGateway).map(FlowNode::outgoing).unwrap_or_default();
    let following = following.into_iter().filter_map(|flow| flow.target()).map(Element::from).collect();
    let nested: Vec<_> = owner.children().filter(|child| child.is_event_sub_process()).flat_map(starts_of).collect();
    let starts: Vec<_> = starts_of(owner).filter(|_| owner.kind() == Process).collect();
    for (group, events) in [attached, following, nested, starts].into_iter().enumerate() {
        let mut seen = HashSet::new();
        for event in events {
            let Some(trigger) = trigger_of(event) else { continue };
            let subject = |name| trigger.subject().and_then(|subject| filled(subject, name)).map(str::to_owned);
            let awaited = match (trigger.kind(), engine) {
                (MessageEventDefinition, Flowable) if group == 0 || group == 3 => subject("name"),
                (CompensateEventDefinition | CancelEventDefinition, _) if group == 0 => Some(String::new()),
                (_, Flowable) => None,
                (MessageEventDefinition | SignalEventDefinition, _) => subject("name"),
                (ErrorEventDefinition, Camunda8) => subject("errorCode").or(Some(String::new())),
                (EscalationEventDefinition, _) => subject("escalationCode").or(Some(String::new())),
                (ConditionalEventDefinition, _) if group == 3 => trigger.condition().map(Into::into),
                _ => None,
            };
            if awaited.is_some_and(|awaited| !seen.insert((trigger.kind(), awaited))) {
                findings.refuse(Rule::Structure, owner, format!("{event} waits for the same as another of its events"));
            }
        }
        let escalations = seen.iter().filter(|(kind, _)| *kind == EscalationEventDefinition).count();
        if engine != Camunda8 && escalations > 1 && seen.contains(&(EscalationEventDefinition, String::new())) {
            findings.refuse(
                Rule::Structure,
                owner,
                "one of its events catches all escalations, and another a certain one",
            );
        }
    }
}

/// Refuses a start event whose message starts an earlier process of the file too.
fn check_shared_start<'m>(start: Element<'m>, findings: &mut Findings<'m>) {
    let message = |start| trigger_of(start).filter(|it| it.kind() == MessageEventDefinition)?.subject()?.label();
    let Some((name, process)) = message(start).zip(start.parent().filter(|it| it.kind() == Process)) else { return };
    let earlier = start.model().root().children_of(Process).take_while(|other| *other != process);
    let mut rivals = earlier.filter(|other| is_deployed(findings.engine, *other)).flat_map(starts_of);
    if let Some(rival) = rivals.find(|rival| message(*rival) == Some(name)) {
        findings.refuse(Rule::Structure, start, format!("its message starts another process, at {rival}"));
    }
}

fn check_links<'m>(scope: Element<'m>, findings: &mut Findings<'m>) {
    let links = |kind| scope.children_of(kind).filter(|event| trigger_kind(*event) == Some(LinkEventDefinition));
    let name = |event| trigger_of(event).and_then(|trigger| trigger.attribute("name")).unwrap_or_default();
    let mut caught = HashSet::new();
    for event in links(IntermediateCatchEvent) {
        if !caught.insert(name(event)) {
            findings.refuse(
                Rule::Structure,
                scope,
                format!("two of its events catch the link {}", quoted(name(event))),
            );
        }
    }
    for event in links(IntermediateThrowEvent).filter(|event| !caught.contains(name(*event))) {
        let is_entered = event.cast().is_some_and(|node: FlowNode<'_>| !node.incoming().is_empty());
        let cause = format!("none of its events catches the link {}", quoted(name(event)));
        findings.report(is_entered || findings.engine == Camunda8, Rule::Structure, scope, cause);
    }
}
