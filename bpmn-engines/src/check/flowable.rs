//! What Flowable refuses.

use std::collections::HashSet;

use bpmn_ir::text::quoted;
use bpmn_ir::{Element, FlowNode, Kind::*, SequenceFlow};
use serde_json::json;

use super::findings::{Findings, Rule};
use super::juel_engines::{self as shared, check_attributes, check_syntax};
use super::support::{filled, is_deployed, made_up_name, starts_of, trigger_of};
use crate::Engine::Flowable;

pub(super) fn check<'m>(element: Element<'m>, findings: &mut Findings<'m>) {
    match element.kind() {
        Definitions => return check_definitions(element, findings),
        Process => check_process(element, findings),
        DataObject if element.label().is_none() => {
            // The modelers of other engines name only the reference.
            findings.refuse(Rule::MissingSetting, element, "it has no name");
        }
        _ => {}
    }
    if let Some(flow) = element.cast() {
        check_flow(flow, findings);
    } else if let Some(node) = element.cast() {
        check_node(node, findings);
    }
    shared::check_listeners(element, "executionListener", "start end take", findings);
}

fn check_definitions<'m>(root: Element<'m>, findings: &mut Findings<'m>) {
    if !root.children_of(Process).any(|process| is_deployed(Flowable, process)) {
        findings.refuse(Rule::Structure, root, "it has no executable process").hint("set `executable` on one");
    }
    for error in root.children_of(Error).filter(|error| error.attribute("errorCode") == Some("")) {
        findings.refuse(Rule::InvalidSetting, root, format!("the code of {error} is empty"));
    }
    let mut names = HashSet::new();
    for signal in root.children_of(Signal) {
        let scope = Flowable.attribute(signal, "scope").unwrap_or("global");
        if signal.id().is_none() || !signal.label().is_some_and(|name| names.insert(name)) {
            findings.refuse(Rule::Structure, root, format!("{signal} needs an id, and a name of its own"));
        } else if !["global", "processInstance"].contains(&scope) {
            findings.refuse(
                Rule::InvalidSetting,
                root,
                format!("the scope of {signal} must be `global` or `processInstance`"),
            );
        }
    }
}

fn check_process<'m>(process: Element<'m>, findings: &mut Findings<'m>) {
    shared::check_lengths(process, findings);
    let is_plain =
        |start: &Element<'_>| trigger_of(*start).is_none() && Flowable.extensions(*start, "eventType").next().is_none();
    if starts_of(process).filter(is_plain).count() > 1 {
        findings.refuse(Rule::Structure, process, "it has several plain start events");
    }
}

fn check_flow<'m>(flow: SequenceFlow<'m>, findings: &mut Findings<'m>) {
    shared::check_ends(flow, findings);
    if let Some(gateway) = flow.source().filter(|source| source.kind() == ExclusiveGateway) {
        shared::check_exclusive_flow(flow, gateway, findings);
    }
    if findings.engine.text(*flow, "language").is_none() {
        check_syntax(*flow, "condition", &flow.condition().unwrap_or_default(), false, findings);
    }
}

fn check_node<'m>(node: FlowNode<'m>, findings: &mut Findings<'m>) {
    let element = node.element();
    match node.kind() {
        ServiceTask | SendTask => check_work(element, findings),
        ScriptTask if element.child(Script).is_none_or(|script| script.text().trim().is_empty()) => {
            let remedy = json!({"script": "${true}", "script_format": "juel"});
            findings.refuse(Rule::MissingSetting, element, "it has no script").set(remedy);
        }
        BusinessRuleTask if Flowable.text(element, "class").is_none() => {
            let finding =
                findings.refuse(Rule::Unsupported, element, "it needs Drools, which is not part of the engine");
            finding.set(json!({"type": "serviceTask", "engine": {"decision": made_up_name(element, "-")}}));
        }
        CallActivity if Flowable.text(element, "called_process").is_none() => {
            let finding = findings.warn(Rule::MissingSetting, element, "it has no called process");
            finding.set(json!({"called_element": made_up_name(element, "-")}));
        }
        UserTask => {
            check_attributes(
                element,
                element,
                "assignee candidateUsers candidateGroups dueDate formKey",
                false,
                findings,
            );
            shared::check_listeners(element, "taskListener", "create assignment complete delete all", findings);
        }
        SubProcess | Transaction if !element.is_event_sub_process() && starts_of(element).count() > 1 => {
            findings.refuse(Rule::Structure, element, "it has several start events");
        }
        SubProcess | Transaction if starts_of(element).next().is_none() => {
            findings.warn(Rule::Structure, element, "it fails without a start event");
        }
        ExclusiveGateway if node.outgoing().is_empty() => {
            _ = findings.refuse(Rule::Structure, element, "no flow leaves it")
        }
        EventBasedGateway => shared::check_event_based(node, findings),
        ComplexGateway => _ = findings.warn(Rule::Unsupported, element, "it acts as an exclusive gateway"),
        BoundaryEvent if element.target_of("attachedToRef").is_none() => {
            findings.warn(Rule::Structure, element, "it is attached to no activity");
        }
        _ => {}
    }
    if Flowable.extensions(element, "mapException").any(|mapping| filled(mapping, "errorCode").is_none()) {
        findings.refuse(Rule::MissingSetting, element, "a `mapException` has no `errorCode`");
    }
    shared::check_multi_instance(element, findings);
}

fn check_work<'m>(task: Element<'m>, findings: &mut Findings<'m>) {
    let has = |name| Flowable.attribute(task, name).is_some_and(|value| !value.is_empty());
    let has_part = |name| Flowable.extensions(task, name).next().is_some();
    let has_field = |names: &[&str]| {
        Flowable.extensions(task, "field").any(|it| it.attribute("name").is_some_and(|it| names.contains(&it)))
    };
    let is_service = task.kind() == ServiceTask;
    let has_code = is_service && (has("class") || has("delegateExpression") || has("expression"));
    let is_web_service =
        task.attribute("implementation") == Some("##WebService") && filled(task, "operationRef").is_some();
    let lacked =
        match Flowable.attribute(task, "type").filter(|kind| !kind.is_empty()).map(str::to_lowercase).as_deref() {
            Some("mail") if !has_field(&["to", "cc", "bcc"]) => "a field `to`",
            Some("mail") if !has_field(&["text", "textVar", "html", "htmlVar"]) => "a field `text` or `html`",
            Some("mail" | "camel") => "",
            Some("shell") if is_service && !has_field(&["command"]) => "a field `command`",
            Some("dmn") if !has_field(&["decisionTableReferenceKey", "decisionServiceReferenceKey"]) => "a decision",
            Some("http") if is_service && !(has_field(&["requestMethod"]) && has_field(&["requestUrl"])) => {
                "the fields `requestMethod` and `requestUrl`"
            }
            Some("case") if is_service && !has("caseDefinitionKey") => "a `caseDefinitionKey`",
            Some("send-event") if is_service && !has_part("eventType") => "an `eventType`",
            Some("send-event") if is_service && !has_part("channelKey") && !has_part("systemChannel") => {
                "a `channelKey`"
            }
            Some("external-worker" | "external") if is_service && !has("topic") => "a job type",
            Some("dmn") => "",
            Some("shell" | "http" | "case" | "send-event" | "external-worker" | "external") if is_service => "",
            Some(other) => {
                findings.refuse(Rule::InvalidSetting, task, format!("there is no task `type` {}", quoted(other)));
                ""
            }
            None if has_code || is_web_service => "",
            None => "a job type, class, delegate or expression",
        };
    if !lacked.is_empty() {
        let finding = findings.refuse(Rule::MissingSetting, task, format!("it lacks {lacked}"));
        if lacked.starts_with("a job type") {
            finding.set(json!({"type": "serviceTask", "engine": {"job_type": made_up_name(task, "-")}}));
        }
    }
    if (has("class") || has("delegateExpression")) && (has("resultVariable") || has("resultVariableName")) {
        let finding = findings.refuse(Rule::InvalidSetting, task, "a class or delegate has no result variable");
        finding.set(json!({"engine": {"result_variable": null}}));
    }
    if has("type") && (has("resultVariable") || has("resultVariableName")) {
        let finding = findings.warn(Rule::InvalidSetting, task, "only an expression sets a result variable");
        finding.set(json!({"engine": {"result_variable": null}}));
    }
    check_attributes(task, task, "expression delegateExpression skipExpression", true, findings);
    for field in Flowable.extensions(task, "field") {
        check_attributes(task, field, "expression", true, findings);
        for expression in field.children().filter(|child| Flowable.owns(*child, "expression")) {
            check_syntax(task, "field", &expression.text(), true, findings);
        }
    }
}
