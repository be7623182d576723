//! Tasks, pools and lanes mean nothing to a reader without a name, and nor do branches that look alike.

use bpmn_ir::{Element, FlowNode, Kind, SequenceFlow};

use super::support::{Findings, Rule, is_executable, labelled, list};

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
    if needs_one && element.label().is_none() && !is_only_code(element) {
        let way_out =
            if kind.is_activity() { "name what is done, such as \"Check order\"" } else { "name who does the work" };
        findings.report(element, &[], format!("{element} has no label"), way_out);
    }
}

/// An executable process with no drawing is read as XML, where ids serve as names.
fn is_only_code(element: Element<'_>) -> bool {
    is_executable(element) && !element.model().has_drawing()
}

/// One branch that says nothing reads as "otherwise", and answers imply their question. So it takes two such branches.
fn check_decision(gateway: Element<'_>, findings: &mut Findings) {
    let says_nothing =
        |flow: &SequenceFlow<'_>| flow.label().is_none() && flow.condition().is_none() && !flow.is_default();
    let flows = gateway.cast().map(FlowNode::outgoing).unwrap_or_default();
    let bare: Vec<_> = flows.into_iter().filter(says_nothing).map(Element::from).collect();
    if bare.len() > 1 && !is_only_code(gateway) {
        let own = if gateway.label().is_none() { "it or on " } else { "" };
        let cause = format!("{gateway} decides, but there is no label on {own}{}", list(&bare));
        findings.report(gateway, &bare, cause, "put the question on the gateway, and an answer on each branch");
    }
}
