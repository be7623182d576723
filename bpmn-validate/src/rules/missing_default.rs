//! A gateway that decides by conditions should have a default flow for when none holds.

use bpmn_ir::{Element, Fix, FlowNode, Kind, SequenceFlow};
use serde_json::json;

use super::support::{Findings, Rule, near};

pub(super) const RULE: Rule = Rule::warning("missing-default", check, near).with_fixes(fixes);

fn check(element: Element<'_>, findings: &mut Findings) {
    let way_out = match candidates(element)[..] {
        [] => return,
        [only] => format!("make {only}, which has no condition, the default"),
        _ => "make one of its flows the default".to_owned(),
    };
    findings.report(element, &[], format!("{element} decides by conditions and has no default flow"), &way_out);
}

/// Returns the flows that could be the default: the only one without a condition, or any if all have one. Several
/// without a condition are left to `missing-condition`.
fn candidates(element: Element<'_>) -> Vec<SequenceFlow<'_>> {
    let decides = matches!(element.kind(), Kind::ExclusiveGateway | Kind::InclusiveGateway)
        && element.attribute("default").is_none_or(|id| id.trim().is_empty());
    let flows = element.cast().filter(|_| decides).map(FlowNode::outgoing).unwrap_or_default();
    let bare: Vec<_> = flows.iter().copied().filter(|flow| flow.condition().is_none()).collect();
    match bare.len() {
        _ if flows.len() < 2 => Vec::new(),
        0 => flows,
        // An inclusive gateway always takes such a flow, and so is never stuck.
        1 if element.kind() == Kind::ExclusiveGateway => bare,
        _ => Vec::new(),
    }
}

fn fixes(gateway: Element<'_>) -> Vec<Fix> {
    let fix = |flow: SequenceFlow<'_>| {
        let instead = flow.condition().map(|condition| format!(", in place of its condition `{}`", condition.trim()));
        let arguments = json!({"branch_condition": flow.address()?, "is_default": true, "expression": ""});
        let title = format!("make {flow} the default{}", instead.unwrap_or_default());
        Some(Fix::new(title).with_operation("update_branch", arguments))
    };
    candidates(gateway).into_iter().filter_map(fix).collect()
}
