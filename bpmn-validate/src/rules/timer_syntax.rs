//! A timer that is meant for an engine gives its time in ISO 8601, or in a form that some engine takes.

use bpmn_engines::syntax::time::{impossibility, is_any_cycle, is_any_duration, is_date};
use bpmn_ir::{Element, Kind};

use super::support::{Edit, Findings, Rule, is_true, near};

pub(super) const RULE: Rule = Rule::error("timer-syntax", check, suspects);

const SCHEMA_INSTANCE: &str = "http://www.w3.org/2001/XMLSchema-instance";

fn suspects<'m>(edit: &Edit<'m>) -> Vec<Element<'m>> {
    let timers = near(edit).into_iter().filter(|element| element.kind().is_event()).flat_map(Element::descendants);
    timers.chain(edit.changes.iter().map(|&(element, _)| element)).collect()
}

fn check(element: Element<'_>, findings: &mut Findings) {
    let (is_valid, what, example): (fn(&str) -> bool, _, _) = match element.kind() {
        Kind::TimeDate => (is_date, "date", "write it like `2027-01-31T09:00:00Z`"),
        Kind::TimeDuration => (is_any_duration, "duration", "write it like `PT15M` or `P3D`"),
        Kind::TimeCycle => {
            (is_any_cycle, "cycle", "write it like `R3/PT1H`, or as a cron expression such as `0 0 9 * * ?`")
        }
        _ => return,
    };
    let text = element.text();
    let text = text.trim();
    // BPMN lets an informal expression be prose, as long as nothing is to run it.
    let is_formal =
        element.attribute_in(SCHEMA_INSTANCE, "type").is_some_and(|name| name.ends_with("FormalExpression"))
            || element.ancestors().any(|outer| is_true(outer, "isExecutable"));
    let is_computed = text.starts_with('=') || ["${", "#{", "{{"].iter().any(|opening| text.contains(opening));
    if is_formal && !text.is_empty() && !is_computed && !is_valid(text) {
        let owner = element.ancestors().find(|outer| outer.kind().is_event()).or(element.parent()).unwrap_or(element);
        let fault = impossibility(text).unwrap_or_else(|| format!("is not an ISO 8601 {what}"));
        let cause = format!("{owner} has the timer `{text}`, which {fault}");
        findings.report(element, &[], cause, example);
    }
}
