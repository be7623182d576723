//! What Camunda 7, Operaton and Flowable have in common, and the checks of flows that all engines share.

use bpmn_ir::text::{one_line, quoted};
use bpmn_ir::{Element, FlowNode, Kind, SequenceFlow};
use serde_json::json;

use super::findings::{Findings, Rule};
use super::support::{filled, made_up_name};
use crate::syntax::{feel, juel};
use crate::{Engine, Part};

/// Reports a syntax error in the expression `text`, which is the element's `what`.
pub(super) fn check_syntax<'m>(
    element: Element<'m>,
    what: &str,
    text: &str,
    is_refused: bool,
    findings: &mut Findings<'m>,
) {
    let fault = match (findings.engine, text.strip_prefix('=')) {
        (Engine::Camunda8, Some(expression)) => feel::check(expression),
        (Engine::Camunda8, None) => Ok(()),
        // Only Flowable has lambdas, and with them a wider grammar.
        (Engine::Flowable, _) if text.contains("->") => Ok(()),
        _ => juel::check(text),
    };
    if let Err(fault) = fault {
        let shown: String = one_line(text).chars().take(80).collect();
        let cause = format!("its {what} {} is not a valid expression: {fault}", quoted(&shown));
        findings.report(is_refused, Rule::Expression, element, cause);
    }
}

/// Checks the expressions in some of the engine's attributes of `holder`, which is `element` or a part of it.
pub(super) fn check_attributes<'m>(
    element: Element<'m>,
    holder: Element<'m>,
    names: &str,
    is_refused: bool,
    findings: &mut Findings<'m>,
) {
    for name in names.split(' ') {
        let own = holder.attribute(name).filter(|_| holder.kind() == Kind::Foreign);
        if let Some(text) = own.or(findings.engine.attribute(holder, name)) {
            check_syntax(element, &format!("`{name}`"), text, is_refused, findings);
        }
    }
}

/// Refuses a process with a text that is too long for its column in the engine's database.
pub(super) fn check_lengths<'m>(process: Element<'m>, findings: &mut Findings<'m>) {
    let documentation = process.documentation().filter(|_| findings.engine == Engine::Flowable);
    let texts = [
        ("id", process.id(), 255),
        ("name", process.label(), 255),
        ("documentation", documentation.as_deref(), 2000),
        ("version tag", findings.engine.text(process, "version_tag"), 64),
    ];
    for (what, text, most) in texts {
        if text.is_some_and(|text| text.trim().encode_utf16().count() > most) {
            findings.refuse(Rule::InvalidSetting, process, format!("its {what} has more than {most} characters"));
        }
    }
}

/// Makes up a condition that holds when a variable, named after the flow's source, has the flow's name.
pub(super) fn made_up_condition(engine: Engine, flow: SequenceFlow<'_>) -> String {
    let variable = flow.source().map_or_else(String::new, |source| made_up_name(source.element(), "_"));
    let value =
        json!(one_line(flow.label().or(flow.target().and_then(|it| it.label().or(it.id()))).unwrap_or_default()));
    if engine == Engine::Camunda8 { format!("={variable} = {value}") } else { format!("${{{variable} == {value}}}") }
}

/// Refuses a flow whose ends are not flow nodes of its own process or sub-process.
pub(super) fn check_ends<'m>(flow: SequenceFlow<'m>, findings: &mut Findings<'m>) {
    let ends = [flow.source(), flow.target()];
    let parents = ends.map(|end| end.and_then(|end| end.parent()));
    if ends.contains(&None) || parents != [flow.parent(); 2] {
        // Camunda 8 looks the ends up in the whole process.
        let process = |it: Element<'m>| it.ancestors().find(|outer| outer.kind() == Kind::Process);
        let is_in_process = ends.iter().all(|end| end.is_some_and(|end| process(*end) == process(*flow)));
        let cause = "its ends are not both in its own process or sub-process";
        findings.report(findings.engine != Engine::Camunda8 || !is_in_process, Rule::Structure, *flow, cause);
    }
}

/// Checks a flow out of an exclusive gateway.
pub(super) fn check_exclusive_flow<'m>(flow: SequenceFlow<'m>, gateway: FlowNode<'m>, findings: &mut Findings<'m>) {
    let (engine, flows) = (findings.engine, gateway.outgoing());
    let is_bare = |flow: &SequenceFlow<'_>| flow.child(Kind::ConditionExpression).is_none() && !flow.is_default();
    if flow.condition().is_some() && (flow.is_default() || flows.len() == 1) {
        let role = if flow.is_default() { "the default flow" } else { "the only flow out of a gateway" };
        findings.refuse(Rule::Structure, flow.element(), format!("{role} cannot have a condition")).set_condition("");
    } else if is_bare(&flow) && flows.len() > 1 {
        // One flow without a condition is taken as the default, and Flowable takes the first of several.
        let is_rivalled = gateway.default_flow().is_some() || flows.iter().filter(|flow| is_bare(flow)).count() > 1;
        if is_rivalled {
            let finding = findings.report(
                engine != Engine::Flowable,
                Rule::MissingSetting,
                flow.element(),
                "it has no condition",
            );
            finding.set_condition(made_up_condition(engine, flow));
        }
    }
}

pub(super) fn check_multi_instance<'m>(activity: Element<'m>, findings: &mut Findings<'m>) {
    let engine = findings.engine;
    let Some(repetition) = Part::Loop.of(activity) else { return };
    if repetition.kind() == Kind::StandardLoopCharacteristics {
        return findings.warn(Rule::Unsupported, activity, "it runs only once").hint("draw the loop with a gateway");
    }
    let text = |kind| repetition.child(kind).map(Element::text).filter(|text| !text.trim().is_empty());
    let has_collection = engine.text(activity, "collection").is_some()
        || text(Kind::LoopDataInputRef).is_some()
        || engine.extensions(repetition, "collection").next().is_some();
    let has_item = engine.text(activity, "element_variable").is_some()
        || repetition.child(Kind::InputDataItem).is_some_and(|item| filled(item, "name").is_some());
    if !has_collection && (text(Kind::LoopCardinality).is_none() || has_item && engine != Engine::Flowable) {
        // Flowable validates this only at the top level of a process.
        let is_refused = engine != Engine::Flowable || activity.parent().is_some_and(|it| it.kind() == Kind::Process);
        let finding = findings.report(is_refused, Rule::MissingSetting, activity, "it has no collection");
        finding.set(json!({"engine": {"collection": "${items}"}}));
    }
    for (kind, what) in [(Kind::LoopCardinality, "cardinality"), (Kind::CompletionCondition, "completion condition")] {
        let is_refused = engine != Engine::Flowable || kind == Kind::LoopCardinality;
        check_syntax(activity, what, &text(kind).unwrap_or_default(), is_refused, findings);
    }
    check_attributes(activity, repetition, "collection", true, findings);
}

/// Checks the listeners of one name on an element. `events` are those that they may listen for.
pub(super) fn check_listeners<'m>(element: Element<'m>, name: &str, events: &str, findings: &mut Findings<'m>) {
    let engine = findings.engine;
    for listener in engine.extensions(element, name) {
        let event = listener.attribute("event").unwrap_or_default();
        let has_script = listener.children().any(|child| engine.owns(child, "script"))
            && (engine != Engine::Flowable || listener.attribute("type") != Some(""));
        let is_given = |name: &&str| filled(listener, name).or(engine.attribute(listener, name)).is_some();
        let has_work = ["class", "expression", "delegateExpression"].iter().any(is_given);
        let has_timer = listener.children().any(|child| child.local_name() == "timerEventDefinition");
        if event == "timeout" && engine != Engine::Flowable && (filled(listener, "id").is_none() || !has_timer) {
            findings.refuse(Rule::MissingSetting, element, "a listener for a timeout needs an id and a timer");
        }
        if element.kind() != Kind::SequenceFlow && !events.split(' ').any(|known| known == event) {
            let is_refused =
                engine != Engine::Flowable || listener.attribute("event").is_none() && name == "taskListener";
            findings.report(
                is_refused,
                Rule::InvalidSetting,
                element,
                format!("the event of each `{name}` must be one of: {events}"),
            );
        }
        if !has_work && !has_script {
            findings.report(
                engine != Engine::Flowable || listener.attribute("type") != Some("script"),
                Rule::MissingSetting,
                element,
                format!("a `{name}` has no class, delegate, expression or script"),
            );
        }
        check_attributes(element, listener, "expression delegateExpression", engine != Engine::Flowable, findings);
    }
}

/// Refuses an event-based gateway that leads to anything but an intermediate catch event.
pub(super) fn check_event_based<'m>(gateway: FlowNode<'m>, findings: &mut Findings<'m>) {
    for target in gateway.outgoing().into_iter().filter_map(|flow| flow.target()) {
        if target.kind() != Kind::IntermediateCatchEvent {
            let cause = format!("it leads to {target}, which is not an intermediate catch event");
            findings.refuse(Rule::Unsupported, gateway.element(), cause);
        } else if findings.engine != Engine::Flowable && super::support::sources_of(target).any(|it| it != gateway) {
            let is_refused = findings.engine != Engine::Camunda8 || target.children_of(Kind::Incoming).count() > 1;
            findings.report(is_refused, Rule::Structure, *gateway, format!("{target} is also reached from elsewhere"));
        }
    }
}
