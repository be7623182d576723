//! A complex gateway does not show what it does, and few engines run it.

use bpmn_ir::{Element, Kind};

use super::support::{Findings, Rule, near};

pub(super) const RULE: Rule = Rule::warning("complex-gateway", check, near);

fn check(element: Element<'_>, findings: &mut Findings) {
    if element.kind() == Kind::ComplexGateway {
        let cause = format!("{element} does not show when it lets a path go on");
        findings.report(element, &[], cause, "say the same with exclusive, parallel or inclusive gateways");
    }
}
