//! A compensation boundary event has an association to a handler beside it, and a throw names an activity in its scope.

use bpmn_ir::{Element, Event, FlowNode, Kind, Trigger};

use super::support::{Edit, Findings, Rule, error_if_executable, has_twin, is_true, near};

pub(super) const RULE: Rule = Rule::warning("compensation", check, suspects);

/// Adds to the touched elements those at the other end of an association or of an `activityRef`.
fn suspects<'m>(edit: &Edit<'m>) -> Vec<Element<'m>> {
    let near = near(edit);
    let throws = near.iter().flat_map(|element| element.referrers()).filter(|by| by.attribute() == Some("activityRef"));
    let throws = throws.filter_map(|reference| reference.holder().parent());
    near.iter().flat_map(|&element| partners(element).chain([element])).chain(throws).collect()
}

fn check(element: Element<'_>, findings: &mut Findings) {
    match element.cast::<Event<'_>>().zip(compensation(element)) {
        Some((event, _)) if event.kind() == Kind::BoundaryEvent => check_boundary(*event, findings),
        Some((event, trigger)) if !event.kind().is_catch_event() => check_throw(event.element(), trigger, findings),
        None if element.kind().is_activity() => check_handler(element, findings),
        _ => {}
    }
}

fn check_boundary(event: FlowNode<'_>, findings: &mut Findings) {
    let element = event.element();
    if let Some(&flow) = event.outgoing().first() {
        let cause = format!("{event} compensates, but {flow} leaves it, which BPMN forbids");
        let hint = "replace the flow with an association to an activity that is marked for compensation";
        return findings.report_as(error_if_executable(element), element, &[*flow], cause, hint);
    }
    let handler = partners(element).find(|partner| partner.kind().is_activity());
    let (fault, hint) = match handler {
        // An association with a broken end, or an ambiguous id, is another rule's finding.
        None if has_twin(element) || element.associations().any(|link| link.ends().is_none()) => return,
        None => ("no association leads to its handler".to_owned(), "connect it to the activity that undoes the work"),
        Some(handler) if handler.parent() != event.parent() => {
            (format!("its handler, {handler}, is in another scope"), "move the handler beside the event")
        }
        Some(handler) if !is_true(handler, "isForCompensation") => (
            format!("its handler, {handler}, is not marked for compensation"),
            "set `isForCompensation` on the handler",
        ),
        Some(_) => return,
    };
    findings.report(element, handler.as_slice(), format!("{event} compensates, but {fault}"), hint);
}

fn check_throw(event: Element<'_>, trigger: Trigger<'_>, findings: &mut Findings) {
    let Some(activity) = trigger.compensated_activity() else { return };
    // An event sub-process may compensate the activities around it.
    let outer = event.parent().filter(|scope| scope.is_event_sub_process()).and_then(Element::parent);
    if ![event.parent(), outer].contains(&activity.parent()) {
        let cause = format!("{event} compensates {activity}, which is in another scope");
        findings.report(event, &[*activity], cause, "name the sub-process around it, or move one of them");
    }
}

fn check_handler(activity: Element<'_>, findings: &mut Findings) {
    let is_linked = || {
        partners(activity).any(|partner| partner.kind().is_event())
            || activity.associations().any(|link| link.ends().is_none())
            // A flow into a handler is another finding.
            || activity.cast::<FlowNode<'_>>().is_some_and(|node| !node.incoming().is_empty())
    };
    if is_true(activity, "isForCompensation") && !activity.is_event_sub_process() && !has_twin(activity) && !is_linked()
    {
        let cause = format!("{activity} is marked for compensation, but no event has an association to it");
        findings.report(activity, &[], cause, "connect a compensation boundary event to it, or delete it");
    }
}

fn compensation(element: Element<'_>) -> Option<Trigger<'_>> {
    element.cast::<Event<'_>>()?.trigger(Kind::CompensateEventDefinition)
}

/// Returns what associations connect an element with, in either direction.
fn partners(element: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    let ends = element.associations().filter_map(|link| link.ends());
    ends.map(move |(source, target)| if source == element { target } else { source })
}
