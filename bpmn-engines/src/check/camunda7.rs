//! What Camunda 7 and Operaton refuse.

use std::collections::HashSet;

use bpmn_ir::text::quoted;
use bpmn_ir::{Element, FlowNode, Kind::*, SequenceFlow};
use serde_json::json;

use super::findings::{Findings, Rule};
use super::juel_engines::{self as shared, check_attributes, check_syntax};
use super::support::{associated, filled, made_up_name, starts_of, trigger_kind, trigger_of};
use crate::Part;
use crate::syntax::juel;
use crate::table::throws_message;
use crate::upkeep::TIME_TO_LIVE;

/// The extension elements that an element can have only once.
const SINGLE: [&str; 4] = ["failedJobRetryTimeCycle", "inputOutput", "formData", "connector"];

pub(super) fn check<'m>(element: Element<'m>, findings: &mut Findings<'m>) {
    match element.kind() {
        Definitions => return check_definitions(element, findings),
        Process => check_process(element, findings),
        Association => return check_association(element, findings),
        Shape | Edge => return check_drawn(element, findings),
        _ => {}
    }
    if let Some(flow) = element.cast() {
        check_flow(flow, findings);
    } else if let Some(node) = element.cast() {
        check_node(node, findings);
    }
    shared::check_listeners(element, "executionListener", "start end", findings);
    check_attributes(element, element, "jobPriority taskPriority", true, findings);
    check_nested(element, findings);
}

/// Checks the mappings and scripts among an element's settings, at any depth, such as in a connector or a listener.
fn check_nested<'m>(element: Element<'m>, findings: &mut Findings<'m>) {
    let engine = findings.engine;
    for part in element.vendor_elements().flat_map(Element::descendants) {
        if engine.owns(part, "script") && filled(part, "scriptFormat").is_none() {
            findings.refuse(Rule::MissingSetting, element, "one of its scripts has no `scriptFormat`");
        } else if engine.owns(part, "inputParameter") || engine.owns(part, "outputParameter") {
            if filled(part, "name").is_none() {
                findings.refuse(Rule::MissingSetting, element, "one of its mappings has no name");
            }
            if part.children().nth(1).is_some() {
                findings.refuse(Rule::InvalidSetting, element, "one of its mappings has several values");
            }
            check_syntax(element, "mapping", &part.text(), true, findings);
        } else if engine.owns(part, "entry") || engine.owns(part, "value") && part.attribute("id").is_none() {
            check_syntax(element, "mapping", &part.text(), true, findings);
        } else if engine.owns(part, "script") {
            check_attributes(element, part, "resource", true, findings);
        }
    }
    for holder in [Part::Element, Part::Loop, Part::EventDefinition].into_iter().filter_map(|part| part.of(element)) {
        let is_repeated = |name: &&str| holder.vendor_elements().filter(|it| it.local_name() == *name).count() > 1;
        if let Some(name) = SINGLE.into_iter().find(is_repeated) {
            findings.refuse(Rule::InvalidSetting, element, format!("it has `{name}` twice"));
        }
    }
    // Only an external task's properties are read.
    if engine.text(element, "job_type").is_some() && engine.extensions(element, "properties").nth(1).is_some() {
        findings.refuse(Rule::InvalidSetting, element, "it has `properties` twice");
    }
}

fn check_definitions<'m>(root: Element<'m>, findings: &mut Findings<'m>) {
    let mut names = HashSet::new();
    for signal in root.children_of(Signal) {
        match signal.attribute("name") {
            Some(name) if !names.insert(name) => {
                _ = findings.refuse(Rule::Structure, root, format!("two signals are named {}", quoted(name)))
            }
            None => _ = findings.refuse(Rule::MissingSetting, root, format!("{signal} has no name")),
            Some(_) => {}
        }
    }
    for subject in root.children().filter(|child| matches!(child.kind(), Signal | Message | Error | Escalation)) {
        if subject.id().is_none() && subject.kind() != Message {
            findings.refuse(Rule::MissingSetting, root, format!("{} has no id", subject.located()));
        }
        if matches!(subject.kind(), Signal | Message) {
            check_syntax(
                root,
                &format!("{} name", subject.kind()),
                subject.label().unwrap_or_default(),
                true,
                findings,
            );
        }
    }
}

fn check_process<'m>(process: Element<'m>, findings: &mut Findings<'m>) {
    let days = findings.engine.text(process, "time_to_live");
    let number = days.map(|days| days.strip_prefix('P').and_then(|rest| rest.strip_suffix('D')).unwrap_or(days));
    if number.is_none_or(|number| number.parse::<u32>().is_err()) {
        let cause = "it does not say for how many days its history is kept";
        findings.refuse(Rule::TimeToLive, process, cause).set(json!({"engine": {"time_to_live": TIME_TO_LIVE}}));
    }
    shared::check_lengths(process, findings);
    let is_plain = |start: &Element<'_>| matches!(trigger_kind(*start), None | Some(TimerEventDefinition));
    if starts_of(process).next().is_none() {
        findings.refuse(Rule::Structure, process, "it has no start event");
    } else if starts_of(process).filter(is_plain).count() > 1 {
        findings.refuse(Rule::Structure, process, "it has several start events that are plain or timers");
    }
}

fn check_association<'m>(link: Element<'m>, findings: &mut Findings<'m>) {
    let is_stale = |name: &&str| link.attribute(name).is_some_and(|id| link.model().with_id(id).next().is_none());
    if link.scope().is_some() && ["sourceRef", "targetRef"].iter().any(is_stale) {
        findings.refuse(Rule::Structure, link, "one of its ends does not exist");
    }
}

fn check_drawn<'m>(drawn: Element<'m>, findings: &mut Findings<'m>) {
    if filled(drawn, "bpmnElement").is_none() || drawn.target_of("bpmnElement").is_none() {
        findings.refuse(Rule::Structure, drawn, "the element that it draws does not exist").hint("remove it");
    }
}

fn check_flow<'m>(flow: SequenceFlow<'m>, findings: &mut Findings<'m>) {
    shared::check_ends(flow, findings);
    if let Some(gateway) = flow.source().filter(|source| source.kind() == ExclusiveGateway) {
        shared::check_exclusive_flow(flow, gateway, findings);
    }
    let is_outside = |end: &FlowNode<'_>| end.is_event_sub_process() || end.flag("isForCompensation") == Some(true);
    if let Some(end) = [flow.source(), flow.target()].into_iter().flatten().find(is_outside) {
        findings.refuse(Rule::Structure, *flow, format!("{end} can have no sequence flows"));
    }
    check_condition(*flow, findings);
}

fn check_condition<'m>(element: Element<'m>, findings: &mut Findings<'m>) {
    let Some(condition) =
        Part::Expression.of(element).filter(|it| matches!(it.kind(), Condition | ConditionExpression))
    else {
        return;
    };
    let text = condition.text();
    if condition.attribute("language").is_some() {
        return;
    } else if !juel::is_expression(&text) && !["true", "false", ""].contains(&text.trim()) {
        findings.warn(Rule::Expression, element, "its condition is a fixed text").hint("write it as `${…}`");
    }
    check_syntax(element, "condition", &text, true, findings);
}

fn check_node<'m>(node: FlowNode<'m>, findings: &mut Findings<'m>) {
    let (engine, element) = (findings.engine, node.element());
    match node.kind() {
        ServiceTask | SendTask | BusinessRuleTask => check_work(element, element, findings),
        ScriptTask => check_script(element, findings),
        CallActivity => check_call(element, findings),
        ReceiveTask if element.attribute("messageRef").is_some() => {
            super::events::require_named(element, element, "messageRef", findings)
        }
        UserTask => {
            check_attributes(
                element,
                element,
                "assignee candidateUsers candidateGroups dueDate followUpDate priority",
                true,
                findings,
            );
            shared::check_listeners(
                element,
                "taskListener",
                "create assignment complete update delete timeout",
                findings,
            );
        }
        // A transaction without one fails only when it is reached.
        Transaction if starts_of(element).next().is_none() => {
            findings.warn(Rule::Structure, element, "it fails without a start event");
        }
        SubProcess | Transaction if starts_of(element).count() != 1 => {
            findings.refuse(Rule::Structure, element, "it needs exactly one start event");
        }
        AdHocSubProcess | ComplexGateway => {
            let is_connected = !node.incoming().is_empty() || !node.outgoing().is_empty();
            findings.report(is_connected, Rule::Unsupported, element, "this type of element is not supported");
        }
        ExclusiveGateway if node.outgoing().is_empty() => {
            _ = findings.refuse(Rule::Structure, element, "no flow leaves it")
        }
        EventBasedGateway => {
            shared::check_event_based(node, findings);
            if engine.text(element, "async_after") == Some("true") {
                findings
                    .refuse(Rule::InvalidSetting, element, "it cannot be asynchronous after")
                    .set(json!({"engine": {"async_after": null}}));
            }
        }
        _ => {}
    }
    if node.kind().is_event() {
        check_event(node, findings);
    }
    if matches!(node.kind(), UserTask | StartEvent) {
        check_form(element, findings);
    }
    shared::check_multi_instance(element, findings);
    check_mappings(element, findings);
}

fn check_event<'m>(event: FlowNode<'m>, findings: &mut Findings<'m>) {
    let (element, trigger) = (event.element(), trigger_of(*event));
    let host = element.target_of("attachedToRef");
    let is_in_process = |scope: Option<Element<'_>>| scope.is_some_and(|scope| scope.kind() == Process);
    let cause = match (event.kind(), trigger.map(|trigger| trigger.kind())) {
        (BoundaryEvent, _) if host.is_none_or(|host| host.parent() != element.parent()) => {
            "it is attached to no activity beside it"
        }
        (BoundaryEvent, _) if host.is_some_and(|it| it.flag("isForCompensation") == Some(true)) => {
            "a compensation handler can have no boundary event"
        }
        (BoundaryEvent, Some(EscalationEventDefinition))
            if !host
                .is_some_and(|host| host.kind().is_sub_process() || matches!(host.kind(), CallActivity | UserTask)) =>
        {
            "only a sub-process, call activity or user task can escalate"
        }
        (BoundaryEvent, Some(CompensateEventDefinition))
            if associated(element).any(|it| it.kind().is_activity() && it.flag("isForCompensation") != Some(true)) =>
        {
            "its handler is not marked `for_compensation`"
        }
        (StartEvent, Some(CompensateEventDefinition)) if is_in_process(element.parent().and_then(Element::parent)) => {
            "only a sub-process can have an event sub-process for compensation"
        }
        (StartEvent, Some(ErrorEventDefinition)) if element.flag("isInterrupting") == Some(false) => {
            "an error always interrupts"
        }
        (StartEvent, Some(MessageEventDefinition))
            if is_in_process(element.parent())
                && trigger.and_then(|it| it.subject()?.label()).is_some_and(juel::is_expression) =>
        {
            "the name of a message that starts a process cannot be an expression"
        }
        _ => "",
    };
    if !cause.is_empty() {
        findings.refuse(Rule::Structure, element, cause);
    }
    if let Some(trigger) = trigger.filter(|_| throws_message(element)) {
        check_work(element, *trigger, findings);
    }
    check_condition(element, findings);
}

/// Checks how a task or message event is done. `holder` has the attributes that say so.
fn check_work<'m>(element: Element<'m>, holder: Element<'m>, findings: &mut Findings<'m>) {
    let engine = findings.engine;
    let has = |name| engine.attribute(holder, name).is_some_and(|value| !value.trim().is_empty());
    let job_type = json!({"engine": {"job_type": made_up_name(element, "-")}});
    let has_field = |name| engine.extensions(holder, "field").any(|field| field.attribute("name") == Some(name));
    match engine.attribute(holder, "type").map(str::to_lowercase).as_deref() {
        _ if element.kind() == BusinessRuleTask && engine.attribute(holder, "decisionRef").is_some() => {
            check_binding(element, findings);
            let mappers = ["singleEntry", "singleResult", "collectEntries", "resultList"];
            if engine.text(element, "decision_result").is_some_and(|mapper| !mappers.contains(&mapper)) {
                findings.refuse(
                    Rule::InvalidSetting,
                    element,
                    format!("its decision result must be one of: {}", mappers.join(" ")),
                );
            }
        }
        Some("external") if engine.attribute(holder, "topic").is_none() => {
            findings.refuse(Rule::MissingSetting, element, "it has no job type").set(job_type)
        }
        Some("mail") if !has_field("to") || !has_field("text") && !has_field("html") => {
            findings.refuse(Rule::MissingSetting, element, "a mail needs the fields `to`, and `text` or `html`");
        }
        Some("shell") if !has_field("command") => {
            _ = findings.refuse(Rule::MissingSetting, element, "it has no field `command`")
        }
        Some("external" | "mail" | "shell") => {}
        Some(other) => {
            _ = findings.refuse(Rule::InvalidSetting, element, format!("there is no task `type` {}", quoted(other)))
        }
        None if (has("class") || engine.attribute(holder, "delegateExpression").is_some())
            && (has("resultVariable") || has("resultVariableName")) =>
        {
            findings
                .refuse(Rule::InvalidSetting, element, "a class or delegate has no result variable")
                .set(json!({"engine": {"result_variable": null}}));
        }
        None if has("class") || has("expression") || engine.attribute(holder, "delegateExpression").is_some() => {}
        None if engine.extensions(holder, "connector").next().is_some() => {
            findings.warn(Rule::Unsupported, element, "only with the plug-in for connectors");
        }
        None => {
            let cause = "it has no job type, class, delegate or expression";
            findings.report(!element.kind().is_event(), Rule::MissingSetting, element, cause).set(job_type);
        }
    }
    check_attributes(
        element,
        holder,
        "expression delegateExpression topic decisionRef decisionRefVersion",
        true,
        findings,
    );
    for field in engine.extensions(holder, "field") {
        let is_value = |child: &Element<'_>| engine.owns(*child, "string") || engine.owns(*child, "expression");
        let attributes = ["stringValue", "expression"].iter().filter(|name| field.attribute(name).is_some()).count();
        if attributes + field.children().filter(is_value).count() == 0 {
            findings.refuse(Rule::MissingSetting, element, "one of its fields has no value");
        }
        check_attributes(element, field, "expression", true, findings);
        for expression in field.children().filter(|child| engine.owns(*child, "expression")) {
            check_syntax(element, "field", &expression.text(), true, findings);
        }
    }
}

fn check_script<'m>(task: Element<'m>, findings: &mut Findings<'m>) {
    if task.child(Script).is_none() && findings.engine.text(task, "script_resource").is_none() {
        let remedy = json!({"script": "${true}", "script_format": "juel"});
        findings.refuse(Rule::MissingSetting, task, "it has no script").set(remedy);
    } else if task.attribute("scriptFormat") == Some("") {
        findings.refuse(Rule::MissingSetting, task, "its script format is empty");
    }
}

fn check_call<'m>(call: Element<'m>, findings: &mut Findings<'m>) {
    let engine = findings.engine;
    match (call.attribute("calledElement"), engine.attribute(call, "caseRef")) {
        (None, None) => findings.require(call, "called_process", made_up_name(call, "-")),
        (Some(_), Some(_)) => _ = findings.refuse(Rule::InvalidSetting, call, "it calls both a process and a case"),
        (called, _) => check_syntax(call, "called process", called.unwrap_or_default(), true, findings),
    }
    check_binding(call, findings);
    let names = "calledElementVersion calledElementVersionTag calledElementTenantId caseRef caseVersion caseTenantId";
    check_attributes(call, call, names, true, findings);
    for mapping in engine.extensions(call, "in").chain(engine.extensions(call, "out")) {
        let is_whole = mapping.attribute("variables") == Some("all") || filled(mapping, "businessKey").is_some();
        let has_source = filled(mapping, "source").or(filled(mapping, "sourceExpression")).is_some();
        if !is_whole && (!has_source || filled(mapping, "target").is_none()) {
            findings.refuse(Rule::MissingSetting, call, "one of its mappings lacks its name or its value");
        }
        check_attributes(call, mapping, "sourceExpression businessKey", true, findings);
    }
}

fn check_binding<'m>(element: Element<'m>, findings: &mut Findings<'m>) {
    match findings.engine.text(element, "binding") {
        Some("version") => findings.require(element, "version", "1"),
        Some("versionTag") => findings.require(element, "version_tag", "v1"),
        _ => {}
    }
}

fn check_form<'m>(element: Element<'m>, findings: &mut Findings<'m>) {
    let engine = findings.engine;
    if engine.text(element, "form").is_some() {
        if engine.text(element, "form_key").is_some() {
            findings.refuse(Rule::InvalidSetting, element, "it has both a form and a form key");
        } else if !matches!(engine.text(element, "binding"), Some("latest" | "deployment" | "version")) {
            let cause = "its form's binding must be `latest`, `deployment` or `version`";
            findings.refuse(Rule::MissingSetting, element, cause).set(json!({"engine": {"binding": "latest"}}));
        }
    }
    check_attributes(element, element, "formKey formRef", true, findings);
    for field in
        engine.extensions(element, "formData").flat_map(Element::children).filter(|it| engine.owns(*it, "formField"))
    {
        if filled(field, "id").is_none() {
            findings.refuse(Rule::MissingSetting, element, "one of its form fields has no id");
        } else if !matches!(field.attribute("type"), Some("string" | "long" | "boolean" | "date" | "enum")) {
            let cause = "the type of each form field must be `string`, `long`, `boolean`, `date` or `enum`";
            findings.refuse(Rule::InvalidSetting, element, cause);
        }
        check_attributes(element, field, "label defaultValue", true, findings);
    }
}

fn check_mappings<'m>(element: Element<'m>, findings: &mut Findings<'m>) {
    let engine = findings.engine;
    let Some(mappings) = engine.extensions(element, "inputOutput").next() else { return };
    let has_outputs = mappings.children().any(|mapping| engine.owns(mapping, "outputParameter"));
    let is_multi_instance = element.child(MultiInstanceLoopCharacteristics).is_some();
    if engine.is_misplaced(element, "inputOutput") || element.is_event_sub_process() {
        findings.refuse(Rule::MisplacedSetting, element, "this type of element can have no mappings");
    } else if has_outputs && (is_multi_instance || element.kind() == EndEvent) {
        let cause = "an end event or a multi-instance activity can have no output mappings";
        findings.refuse(Rule::MisplacedSetting, element, cause);
    }
}
