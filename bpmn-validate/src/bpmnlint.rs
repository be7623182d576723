//! Reads the severities in a `.bpmnlintrc`, for the rules that bpmnlint and this crate share.

use std::collections::BTreeMap;

use bpmn_ir::{Severity, json};
use serde_json::Value;

const ERROR: Option<Severity> = Some(Severity::Error);
const WARNING: Option<Severity> = Some(Severity::Warning);

/// A rule of bpmnlint, ours that is closest, and its severity in bpmnlint's sets `recommended` and `correctness`.
type Shared = (&'static str, &'static str, Option<Severity>, Option<Severity>);

const SHARED: &[Shared] = &[
    ("sub-process-blank-start-event", "event-trigger", ERROR, ERROR),
    ("event-based-gateway", "event-based-gateway", ERROR, ERROR),
    ("event-sub-process-typed-start-event", "event-sub-process", ERROR, ERROR),
    ("ad-hoc-sub-process", "ad-hoc-sub-process", ERROR, ERROR),
    ("link-event", "link-pair", ERROR, ERROR),
    ("no-disconnected", "unreachable", ERROR, None),
    ("no-implicit-start", "unreachable", ERROR, None),
    ("no-implicit-end", "dead-end", ERROR, None),
    ("start-event-required", "start-event-required", ERROR, None),
    ("end-event-required", "end-event-required", ERROR, None),
    ("single-blank-start-event", "single-plain-start", ERROR, ERROR),
    ("single-event-definition", "single-trigger", ERROR, None),
    ("superfluous-termination", "superfluous-termination", WARNING, None),
    ("conditional-flows", "missing-condition", ERROR, None),
    ("no-implicit-split", "implicit-split", ERROR, None),
    ("fake-join", "implicit-join", WARNING, None),
    ("no-gateway-join-fork", "mixed-gateway", ERROR, None),
    ("superfluous-gateway", "superfluous-gateway", WARNING, None),
    ("no-complex-gateway", "complex-gateway", ERROR, None),
    ("no-duplicate-sequence-flows", "duplicate-flow", ERROR, WARNING),
    ("label-required", "label-required", ERROR, None),
    ("global", "unused-definition", WARNING, None),
    ("no-bpmndi", "not-drawn", ERROR, None),
    ("no-overlapping-elements", "overlapping-shapes", WARNING, None),
];

/// Returns the severity, or `None` for off, of each of our rules that the file decides. Of two rules that are one of ours,
/// the stricter counts.
pub(crate) fn severities(text: &str) -> Result<BTreeMap<&'static str, Option<Severity>>, String> {
    let file = json::parse(text).map_err(|error| error.to_string())?;
    let mut theirs = BTreeMap::new();
    let sets = file["extends"].as_array().map_or(std::slice::from_ref(&file["extends"]), Vec::as_slice);
    for set in sets.iter().filter_map(Value::as_str) {
        for &(name, _, recommended, correctness) in SHARED {
            let severity = match set {
                "bpmnlint:all" => ERROR,
                "bpmnlint:recommended" => recommended,
                "bpmnlint:correctness" => correctness,
                _ => None,
            };
            theirs.extend(severity.map(|_| (name, severity)));
        }
    }
    for (name, setting) in file["rules"].as_object().into_iter().flatten() {
        let Some(&(name, ..)) = SHARED.iter().find(|rule| rule.0 == name.trim_start_matches("bpmnlint/")) else {
            continue;
        };
        // A list has the rule's options after its level.
        let level = setting.get(0).unwrap_or(setting);
        let severity = match level.as_str().map_or_else(|| level.to_string(), str::to_owned).as_str() {
            "off" | "0" => None,
            "warn" | "info" | "1" | "3" => WARNING,
            "error" | "2" => ERROR,
            other => return Err(format!(r#"`{name}` is set to {other}; a rule is "off", "info", "warn" or "error""#)),
        };
        theirs.insert(name, severity);
    }
    let mut ours = BTreeMap::new();
    for (own, severity) in SHARED.iter().filter_map(|&(name, own, ..)| Some((own, *theirs.get(name)?))) {
        let strictest = ours.entry(own).or_insert(severity);
        *strictest = severity.max(*strictest);
    }
    Ok(ours)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_of_rules_names_each_shared_one() {
        let table = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/rules.md")).unwrap();
        for (theirs, ours, ..) in SHARED {
            assert!(
                table.lines().any(|row| row.starts_with(&format!("| [{ours}]")) && row.contains(theirs)),
                "{theirs}"
            );
        }
    }

    #[test]
    fn a_rule_overrides_its_set_and_the_stricter_of_two_counts() {
        let rules = r#"{"label-required": "off", "fake-join": [2, {}], "no-disconnected": "off", "camunda/x": 7}"#;
        let found = severities(&format!(r#"{{"extends": "bpmnlint:recommended", "rules": {rules}}}"#)).unwrap();
        let levels = ["label-required", "implicit-join", "unreachable", "superfluous-gateway"].map(|rule| found[rule]);
        assert_eq!(levels, [None, ERROR, ERROR, WARNING]);
        assert!(severities(r#"{"rules": {"fake-join": "loud"}}"#).unwrap_err().contains("loud"));
    }
}
