//! A message, signal, error or escalation that nothing refers to is usually left over from an edit.

use bpmn_ir::{Element, Kind};

use super::support::{Edit, Findings, Rule, has_twin};

pub(super) const RULE: Rule = Rule::warning("unused-definition", check, suspects);

fn suspects<'m>(edit: &Edit<'m>) -> Vec<Element<'m>> {
    edit.touched.clone()
}

fn check(element: Element<'_>, findings: &mut Findings) {
    let is_definition = matches!(element.kind(), Kind::Message | Kind::Signal | Kind::Error | Kind::Escalation);
    if is_definition && element.referrers().next().is_none() && !has_twin(element) {
        findings.report(
            element,
            &[],
            format!("nothing refers to {element}"),
            "use it in an event or a task, or delete it",
        );
    }
}
