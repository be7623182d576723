//! A timer that is meant for an engine gives its time in ISO 8601, or in a form that some engine takes.

use bpmn_engines::syntax::time::{impossibility, is_unreadable};
use bpmn_ir::{Element, Kind};

use super::support::{Edit, Findings, Rule, near};

pub(super) const RULE: Rule = Rule::error("timer-syntax", check, suspects);

fn suspects<'m>(edit: &Edit<'m>) -> Vec<Element<'m>> {
    let timers = near(edit).into_iter().filter(|element| element.kind().is_event()).flat_map(Element::descendants);
    timers.chain(edit.changes.iter().map(|&(element, _)| element)).collect()
}

fn check(element: Element<'_>, findings: &mut Findings) {
    let (what, example) = match element.kind() {
        Kind::TimeDate => ("date", "write it like `2027-01-31T09:00:00Z`"),
        Kind::TimeDuration => ("duration", "write it like `PT15M` or `P3D`"),
        Kind::TimeCycle => ("cycle", "write it like `R3/PT1H`, or as a cron expression such as `0 0 9 * * ?`"),
        _ => return,
    };
    if is_unreadable(element) {
        let text = element.text();
        let text = text.trim();
        let owner = element.ancestors().find(|outer| outer.kind().is_event()).or(element.parent()).unwrap_or(element);
        let fault = impossibility(text).unwrap_or_else(|| format!("is not an ISO 8601 {what}"));
        let cause = format!("{owner} has the timer `{text}`, which {fault}");
        findings.report(element, &[], cause, example);
    }
}
