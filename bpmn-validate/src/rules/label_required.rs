//! Tasks, decisions, their branches, pools and lanes mean nothing to a reader without a name.

use bpmn_ir::{Element, FlowNode, Kind};

use super::support::{Findings, Rule, labelled, list};

pub(super) const RULE: Rule = Rule::warning("label-required", check, labelled);

fn check(element: Element<'_>, findings: &mut Findings) {
    let kind = element.kind();
    if matches!(kind, Kind::ExclusiveGateway | Kind::InclusiveGateway) {
        return check_decision(element, findings);
    }
    // Some tools give every pool one lane, which shows as the pool itself.
    let has_siblings = || element.parent().is_some_and(|set| set.children_of(Kind::Lane).nth(1).is_some());
    let needs_one = kind.is_task()
        || matches!(kind, Kind::CallActivity | Kind::Participant)
        || kind == Kind::Lane && has_siblings();
    if needs_one && element.label().is_none() {
        let way_out =
            if kind.is_activity() { "name what is done, such as \"Check order\"" } else { "name who does the work" };
        findings.report(element, &[], format!("{element} has no label"), way_out);
    }
}

fn check_decision(gateway: Element<'_>, findings: &mut Findings) {
    let flows = gateway.cast().map(FlowNode::outgoing).filter(|flows| flows.len() > 1).unwrap_or_default();
    let bare: Vec<_> =
        flows.iter().filter(|flow| flow.label().is_none() && !flow.is_default()).map(|flow| flow.element()).collect();
    let cause = match (gateway.label(), &bare[..]) {
        _ if flows.is_empty() => return,
        (Some(_), []) => return,
        (Some(_), _) => format!("{gateway} decides, but there is no label on {}", list(&bare)),
        (None, []) => format!("{gateway} decides, but has no label"),
        (None, _) => format!("{gateway} decides, but there is no label on it or on {}", list(&bare)),
    };
    findings.report(gateway, &bare, cause, "put the question on the gateway, and an answer on each branch");
}
