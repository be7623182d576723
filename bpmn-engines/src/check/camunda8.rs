//! What Camunda 8 refuses.

use std::collections::HashSet;

use bpmn_ir::text::quoted;
use bpmn_ir::{Element, Event, FlowNode, Kind, Kind::*, SequenceFlow};

use super::findings::{Findings, Rule};
use super::juel_engines::{self as shared, check_syntax, made_up_condition};
use super::support::*;
use crate::Engine::Camunda8;
use crate::Part;
use crate::syntax::time;
use crate::table::{is_receiver, throws_message};

/// The settings that may be a fixed text or an expression.
const TEXTS: &str = "job_type retries called_process decision assignee candidate_groups candidate_users due_date \
    follow_up_date priority external_form";
/// The settings that must be an expression.
const EXPRESSIONS: &str = "script collection output_element correlation_key";
/// The extension elements that an element can have only once.
const SINGLE: &str = "taskDefinition ioMapping taskHeaders calledElement calledDecision script formDefinition \
    assignmentDefinition taskSchedule userTask";

/// The words that cannot be part of a mapping's target.
const KEYWORDS: &str = "null true false function if then else for between instance of";

pub(super) fn check<'m>(element: Element<'m>, findings: &mut Findings<'m>) {
    match element.kind() {
        Definitions if !element.children_of(Process).any(|process| is_deployed(Camunda8, process)) => {
            findings.refuse(Rule::Structure, element, "it has no executable process").hint("set `executable` on one");
        }
        Process => check_process(element, findings),
        _ => {}
    }
    if let Some(flow) = element.cast() {
        check_flow(flow, findings);
    } else if let Some(node) = element.cast() {
        check_node(node, findings);
        check_settings(element, findings);
    }
    check_listeners(element, "executionListener", "start end", findings);
    if element.kind().is_scope() {
        check_loops(element, findings);
    }
}

fn check_process<'m>(process: Element<'m>, findings: &mut Findings<'m>) {
    if starts_of(process).next().is_none() {
        findings.refuse(Rule::Structure, process, "it has no start event");
    } else if starts_of(process).filter(|start| trigger_of(*start).is_none()).count() > 1 {
        findings.refuse(Rule::Structure, process, "it has several plain start events");
    }
    if Camunda8.extensions(process, "userTaskForm").any(|form| filled(form, "id").is_none()) {
        findings.refuse(Rule::MissingSetting, process, "one of its forms has no id");
    }
}

/// Refuses a text that must be an expression and is none, or has a syntax error.
fn require_expression<'m>(element: Element<'m>, what: &str, text: &str, findings: &mut Findings<'m>) {
    if text.starts_with('=') {
        return check_syntax(element, what, text, true, findings);
    }
    let finding =
        findings.refuse(Rule::Expression, element, format!("its {what} {} does not start with `=`", quoted(text)));
    finding.hint("write it in FEEL, such as `=amount > 100`");
    if element.kind() == SequenceFlow && crate::syntax::feel::check(text).is_ok() {
        finding.set_condition(format!("={text}"));
    }
}

/// Returns the flows that a node names in its `incoming` or `outgoing` children. Camunda 8 validates only those.
fn listed(node: FlowNode<'_>, side: Kind) -> Vec<SequenceFlow<'_>> {
    node.children_of(side).filter_map(|entry| node.model().with_id(entry.text().trim()).next()?.cast()).collect()
}

fn check_flow<'m>(flow: SequenceFlow<'m>, findings: &mut Findings<'m>) {
    shared::check_ends(flow, findings);
    let is_listed = flow.source().is_some_and(|source| listed(source, Outgoing).contains(&flow));
    let decision = flow.source().filter(|source| matches!(source.kind(), ExclusiveGateway | InclusiveGateway));
    match flow.child(ConditionExpression).map(Element::text) {
        Some(condition) => {
            require_expression(*flow, "condition", condition.trim(), findings);
            if decision.is_none() {
                let cause = "only an exclusive or inclusive gateway evaluates conditions";
                findings.report(is_listed, Rule::Unsupported, *flow, cause).hint("decide at a gateway");
            }
        }
        None if !flow.is_default() && decision.is_some_and(|gateway| gateway.outgoing().len() > 1) => {
            let is_refused = is_listed && decision.is_some_and(|gateway| listed(gateway, Outgoing).len() > 1);
            findings
                .report(is_refused, Rule::MissingSetting, *flow, "it has no condition")
                .set_condition(made_up_condition(Camunda8, flow));
        }
        None => {}
    }
}

fn check_node<'m>(node: FlowNode<'m>, findings: &mut Findings<'m>) {
    let element = node.element();
    let has = |name| Camunda8.extensions(element, name).next().is_some();
    let job_type = made_up_name(element, "-");
    match node.kind() {
        ScriptTask | BusinessRuleTask if has("script") || has("calledDecision") => {
            let (key, placeholder) =
                if node.kind() == ScriptTask { ("script", "=null") } else { ("decision", &*job_type) };
            findings.require(element, key, placeholder);
            findings.require(element, "result_variable", made_up_name(element, "_"));
            if has("taskDefinition") {
                findings.refuse(Rule::InvalidSetting, element, format!("it has both a {key} and a job type"));
            }
        }
        SendTask if has("publishMessage") => {}
        ServiceTask | SendTask | ScriptTask | BusinessRuleTask => findings.require(element, "job_type", job_type),
        CallActivity => findings.require(element, "called_process", job_type),
        ReceiveTask => super::events::require_named(element, element, "messageRef", findings),
        _ if throws_message(element) && !has("publishMessage") => findings.require(element, "job_type", job_type),
        SubProcess if starts_of(element).count() != 1 => {
            _ = findings.refuse(Rule::Structure, element, "it needs exactly one start event")
        }
        AdHocSubProcess => {
            let has_event = element.children().any(|child| matches!(child.kind(), StartEvent | EndEvent));
            if has_event || !element.children().any(|child| child.kind().is_activity()) {
                findings.refuse(Rule::Structure, element, "it needs an activity, and can have no start or end event");
            }
        }
        Transaction | ComplexGateway => {
            _ = findings.refuse(Rule::Unsupported, element, "this type of element is not supported")
        }
        EventBasedGateway if listed(node, Outgoing).len() < 2 => {
            _ = findings.refuse(Rule::Structure, element, "it lists fewer than two flows as `outgoing`")
        }
        EventBasedGateway => shared::check_event_based(node, findings),
        _ => {}
    }
    if node.kind() == UserTask {
        check_user_task(element, findings);
    } else if let Some(event) = element.cast() {
        check_event(event, findings);
    }
    check_wiring(node, findings);
    check_message(element, findings);
    check_multi_instance(element, findings);
}

fn check_wiring<'m>(node: FlowNode<'m>, findings: &mut Findings<'m>) {
    let (is_entered, is_left) = (node.child(Incoming).is_some(), node.child(Outgoing).is_some());
    let is_handler = node.kind().is_task() && node.flag("isForCompensation") == Some(true);
    let cause = match node.kind() {
        BoundaryEvent if is_entered => "no flow may lead to it",
        EndEvent if is_left => "no flow may leave it",
        _ if (is_handler || node.is_event_sub_process()) && (is_entered || is_left) => "it can have no sequence flows",
        _ if is_handler && node.boundary_events().next().is_some() => {
            "a compensation handler can have no boundary event"
        }
        _ if node.kind().is_gateway()
            && node.attribute("default").is_some()
            && !node.outgoing().iter().any(|flow| flow.is_default()) =>
        {
            "its default flow does not leave it"
        }
        _ => return,
    };
    findings.refuse(Rule::Structure, *node, cause);
}

fn check_event<'m>(event: Event<'m>, findings: &mut Findings<'m>) {
    let (element, host) = (event.element(), event.host());
    let Some(trigger) = event.triggers().next() else { return };
    let is_undone = |activity: FlowNode<'_>| {
        activity.kind().is_sub_process()
            || activity.boundary_events().any(|it| it.trigger(CompensateEventDefinition).is_some())
    };
    let cause = match (event.kind(), trigger.kind()) {
        (BoundaryEvent, _) if host.is_none_or(|host| !host.kind().is_activity()) => "it is attached to no activity",
        (BoundaryEvent | StartEvent, ErrorEventDefinition) if !event.is_interrupting() => "an error always interrupts",
        (BoundaryEvent, EscalationEventDefinition)
            if !host.is_some_and(|it| it.kind().is_sub_process() || it.kind() == CallActivity) =>
        {
            "only a sub-process or call activity can escalate"
        }
        (BoundaryEvent, CompensateEventDefinition) => {
            let handlers: Vec<_> = associated(element).filter(|it| it.kind() != TextAnnotation).collect();
            let is_wired = matches!(handlers[..], [only] if only.flag("isForCompensation") == Some(true));
            let mut links = element.referrers().map(|it| it.holder()).filter(|it| it.kind() == Association);
            if is_wired && links.any(|link| link.parent() == element.parent()) && event.child(Outgoing).is_none() {
                ""
            } else {
                "it needs one association in its own scope, to an activity marked `for_compensation`"
            }
        }
        (_, CompensateEventDefinition) if trigger.flag("waitForCompletion") == Some(false) => {
            "it must wait for the compensation"
        }
        (_, CompensateEventDefinition)
            if trigger.compensated_activity().is_some_and(|activity| !is_undone(activity)) =>
        {
            "the activity that it compensates has no compensation handler"
        }
        _ => "",
    };
    if !cause.is_empty() {
        findings.refuse(Rule::Structure, element, cause);
    }
    let needs_id = match trigger.kind() {
        CompensateEventDefinition => !event.kind().is_catch_event(),
        kind => kind == LinkEventDefinition && event.kind().is_catch_event(),
    };
    if needs_id && trigger.id().is_none() {
        findings.refuse(Rule::MissingSetting, element, "its event definition has no id");
    }
    if trigger.kind() == ConditionalEventDefinition {
        require_expression(element, "condition", trigger.condition().unwrap_or_default().trim(), findings);
    }
    for name in ["name", "errorCode", "escalationCode"] {
        let Some(text) = trigger.subject().and_then(|subject| subject.attribute(name)) else { continue };
        let is_code = name != "name";
        if is_code && text.starts_with('=') && event.kind().is_catch_event() {
            findings.refuse(Rule::Expression, element, "a code that is caught cannot be an expression");
        } else if is_code || matches!(trigger.kind(), MessageEventDefinition | SignalEventDefinition) {
            check_syntax(element, &format!("`{name}`"), text, true, findings);
        }
    }
}

fn check_message<'m>(element: Element<'m>, findings: &mut Findings<'m>) {
    let starts_process = element.kind() == StartEvent && element.parent().is_some_and(|scope| scope.kind() == Process);
    if is_receiver(element) && !starts_process && Part::EventReference.of(element).is_some() {
        findings.require(element, "correlation_key", "=correlation_key");
    }
}

fn check_multi_instance<'m>(element: Element<'m>, findings: &mut Findings<'m>) {
    let Some(repetition) = Part::Loop.of(element) else { return };
    if repetition.kind() == StandardLoopCharacteristics {
        return findings.warn(Rule::Unsupported, element, "it runs only once").hint("draw the loop with a gateway");
    }
    findings.require(element, "collection", "=items");
    match ["output_collection", "output_element"].map(|key| Camunda8.text(element, key).is_some()) {
        [true, false] => findings.require(element, "output_element", "=result"),
        [false, true] => findings.require(element, "output_collection", "results"),
        _ => {}
    }
    if let Some(condition) = repetition.child(CompletionCondition).map(Element::text).filter(|it| !it.trim().is_empty())
    {
        require_expression(element, "completion condition", condition.trim(), findings);
    }
}

fn check_user_task<'m>(task: Element<'m>, findings: &mut Findings<'m>) {
    let has = |name| Camunda8.extensions(task, name).next().is_some();
    let fixed = |key| Camunda8.text(task, key).filter(|text| !text.starts_with('='));
    let address = if has("userTask") { "external_form" } else { "form_key" };
    if has("formDefinition") && Camunda8.text(task, "form").is_some() == Camunda8.text(task, address).is_some() {
        findings.refuse(Rule::InvalidSetting, task, format!("its form needs either `form` or `{address}`"));
    }
    if let Some(id) = fixed("form_key").and_then(|key| key.strip_prefix("camunda-forms:bpmn:")) {
        let mut forms = task.ancestors().flat_map(|scope| Camunda8.extensions(scope, "userTaskForm"));
        if !forms.any(|form| form.attribute("id") == Some(id)) {
            findings.warn(Rule::InvalidSetting, task, format!("its process has no form {}", quoted(id)));
        }
    }
    for key in ["due_date", "follow_up_date"] {
        if fixed(key).is_some_and(|date| !time::is_date_for(Camunda8, date)) {
            findings.refuse(
                Rule::InvalidSetting,
                task,
                format!("its `{key}` is not a date such as `2027-01-31T09:00:00Z`"),
            );
        }
    }
    if fixed("priority").is_some_and(|number| !number.trim().parse::<u8>().is_ok_and(|number| number <= 100)) {
        findings.refuse(Rule::InvalidSetting, task, "its priority is not a number from 0 to 100");
    }
    if has("taskListeners") && !has("userTask") {
        findings.refuse(Rule::InvalidSetting, task, "only a native user task can have task listeners");
    }
    let events = "creating assigning updating completing canceling create assignment update complete cancel";
    check_listeners(task, "taskListener", events, findings);
}

fn check_listeners<'m>(element: Element<'m>, name: &str, events: &str, findings: &mut Findings<'m>) {
    for listener in Camunda8.extensions(element, &format!("{name}s")).flat_map(Element::children) {
        let event = listener.attribute("eventType").unwrap_or_default();
        let is_early_only = element.kind().is_gateway()
            || element.kind() == EndEvent && trigger_kind(element) == Some(ErrorEventDefinition);
        let is_late_only = matches!(element.kind(), StartEvent | BoundaryEvent);
        if !events.split(' ').any(|known| known == event)
            || event == "end" && is_early_only
            || event == "start" && is_late_only
        {
            findings.refuse(
                Rule::InvalidSetting,
                element,
                format!("it can have no `{name}` for the event {}", quoted(event)),
            );
        }
        match filled(listener, "type") {
            Some(job_type) => check_syntax(element, "listener's job type", job_type, true, findings),
            None => _ = findings.refuse(Rule::MissingSetting, element, format!("a `{name}` has no job type")),
        }
    }
}

fn check_settings<'m>(element: Element<'m>, findings: &mut Findings<'m>) {
    for key in TEXTS.split(' ').chain(EXPRESSIONS.split(' ')) {
        let (Some(text), what) = (Camunda8.text(element, key), key.replace('_', " ")) else { continue };
        match EXPRESSIONS.contains(key) {
            true => require_expression(element, &what, text, findings),
            false => check_syntax(element, &what, text, true, findings),
        }
    }
    if let Some(name) = SINGLE.split(' ').find(|name| Camunda8.extensions(element, name).nth(1).is_some()) {
        findings.refuse(Rule::InvalidSetting, element, format!("it has `{name}` twice"));
    }
    if Camunda8.extensions(element, "taskDefinition").any(|definition| filled(definition, "type").is_none()) {
        // On a task that needs a job, the missing type is reported already.
        if !element.kind().is_task() || Camunda8.row(element, "job_type").is_none() {
            findings.refuse(Rule::InvalidSetting, element, "its `taskDefinition` has no type");
        }
    }
    match Camunda8.text(element, "binding") {
        Some("versionTag") => findings.require(element, "version_tag", "v1"),
        Some("latest" | "deployment") | None => {}
        Some(_) => {
            _ = findings.refuse(
                Rule::InvalidSetting,
                element,
                "its binding must be `latest`, `deployment` or `versionTag`",
            )
        }
    }
    let mut keys = HashSet::new();
    let mut headers = Camunda8.extensions(element, "taskHeaders").flat_map(Element::children);
    if let Some(key) = headers.find_map(|header| filled(header, "key").filter(|key| !keys.insert(*key))) {
        findings.refuse(Rule::InvalidSetting, element, format!("it has the header {} twice", quoted(key)));
    }
    for mapping in Camunda8.extensions(element, "ioMapping").flat_map(Element::children) {
        let is_name = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && !KEYWORDS.split(' ').any(|word| word == name)
        };
        let target = mapping.attribute("target").unwrap_or_default();
        if !target.split('.').all(is_name) {
            findings.refuse(
                Rule::InvalidSetting,
                element,
                format!("a mapping cannot set {}, which is no variable's name", quoted(target)),
            );
        }
        // The engine joins all mappings into one line of FEEL, of which a comment would hide the rest.
        let last_line = mapping.attribute("source").and_then(|it| it.strip_prefix('=')?.rsplit('\n').next());
        if last_line.is_some_and(|line| line.split('"').step_by(2).any(|code| code.contains("//"))) {
            findings.refuse(Rule::Expression, element, "a mapping cannot end in a comment");
        }
        match (mapping.local_name(), mapping.attribute("source").unwrap_or_default()) {
            ("input", source) => check_syntax(element, "input mapping", source, true, findings),
            (_, source) => require_expression(element, "output mapping", source, findings),
        }
    }
}

/// Refuses a loop in which nothing makes the engine wait, since it would keep the engine busy for ever.
fn check_loops<'m>(scope: Element<'m>, findings: &mut Findings<'m>) {
    let passes = |node: &FlowNode<'_>| match node.kind() {
        Task | ManualTask | ExclusiveGateway | InclusiveGateway | ParallelGateway => true,
        IntermediateThrowEvent => trigger_of(**node).is_none(),
        _ => false,
    };
    let successors = |node: FlowNode<'m>| node.outgoing().into_iter().filter_map(|flow| flow.target()).filter(passes);
    let mut seen = HashSet::new();
    for first in scope.children_as::<FlowNode<'_>>().filter(passes).filter(|node| !node.kind().is_gateway()) {
        if !seen.insert(first.handle()) {
            continue;
        }
        let (mut path, mut on_path) = (vec![(first, successors(first))], HashSet::from([first.handle()]));
        while let Some((node, rest)) = path.last_mut() {
            match rest.next() {
                Some(next) if on_path.contains(&next.handle()) => {
                    let finding =
                        findings.refuse(Rule::Structure, scope, format!("nothing waits in the loop through {next}"));
                    return finding.hint("give one of its tasks a type, such as `serviceTask` or `userTask`");
                }
                Some(next) if seen.insert(next.handle()) => {
                    on_path.insert(next.handle());
                    path.push((next, successors(next)));
                }
                Some(_) => {}
                None => {
                    on_path.remove(&node.handle());
                    path.pop();
                }
            }
        }
    }
}
