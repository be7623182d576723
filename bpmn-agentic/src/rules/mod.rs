//! The extension's rules. `docs/agentic-rules.md` has a wrong and a right example of each.

pub(crate) mod governance;
mod reviewers;
mod teams;
mod values;

use bpmn_ir::{Check, Element, Fix, Kind, Model, Problem, Severity};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::agent::Reviewers;
use crate::team::Team;
use crate::trust::Trust;
use crate::{Agentic, NAMESPACE, xml};

const RULES: [&str; 14] = [
    "agentic-value",
    "agentic-trust",
    "agentic-host",
    "agentic-pair",
    "agentic-strategy",
    "agentic-manager",
    "agentic-second-agent",
    "agentic-human",
    "agentic-mode",
    "agentic-tie",
    "agentic-lone-agent",
    "agentic-low-trust",
    governance::FAULTY,
    governance::IGNORED,
];

/// A problem, and the fixes that may help.
type Finding = (Problem, Vec<Fix>);

impl Check for Agentic {
    fn check(&self, model: &Model) -> Vec<Problem> {
        self.findings(model).into_iter().map(|(problem, _)| problem).collect()
    }

    fn rules(&self) -> Vec<&str> {
        RULES.into()
    }

    fn fixes(&self, model: &Model, problem: &Problem) -> Vec<Fix> {
        self.fixes_for_each(model, std::slice::from_ref(problem)).concat()
    }

    fn fixes_for_each(&self, model: &Model, problems: &[Problem]) -> Vec<Vec<Fix>> {
        let findings = self.findings(model);
        // In reverse, so that the first finding of a rule at an element is the one that stays.
        let known: FxHashMap<_, _> =
            findings.iter().rev().map(|(found, fixes)| ((found.rule(), found.culprit()), fixes)).collect();
        let fixes = |problem: &Problem| known.get(&(problem.rule(), problem.culprit())).map(|&fixes| fixes.clone());
        problems.iter().map(|problem| fixes(problem).unwrap_or_default()).collect()
    }
}

impl Agentic {
    fn findings(&self, model: &Model) -> Vec<Finding> {
        if !model.may_use_namespace(NAMESPACE) {
            return Vec::new();
        }
        let hosts: Vec<_> = model.all::<Element<'_>>().filter(|&element| xml::marker(element).is_some()).collect();
        let teams = Team::all(model);
        let mut findings: Vec<_> = hosts.iter().flat_map(|&host| values::check(host)).collect();
        let mut known = Reviewers::default();
        findings.extend(hosts.iter().filter_map(|host| reviewers::check(host.cast()?, &mut known)));
        findings.extend(teams::unpaired(model, &hosts, &teams));
        findings.extend(teams.iter().flat_map(teams::check));
        findings.extend(teams.iter().filter_map(governance::check));
        findings.extend(governance::stray(model, &teams));
        // After an error the trust scores mean little, and a warning about them would be noise.
        if findings.iter().all(|(problem, _)| problem.severity() < Severity::Error) && !hosts.is_empty() {
            findings.extend(self.low_trust(model, &Trust::with_teams(model, &teams)));
        }
        findings
    }

    fn low_trust(&self, model: &Model, trust: &Trust<'_>) -> Vec<Finding> {
        let is_passed_on = |end: &Element<'_>| {
            end.message_flows().any(|flow| flow.target().is_some_and(|to| to.kind().is_flow_node()))
        };
        let ends =
            model.processes().flat_map(|process| process.children_of(Kind::EndEvent)).filter(|end| !is_passed_on(end));
        let finding = |end: Element<'_>| {
            let (score, threshold) = (trust.since_human(end)?, self.trust_threshold);
            let message =
                format!("{end} can be reached with a trust of {score}, under {threshold}, and no human on the way");
            let hint =
                "let a person check the result, add reflection, or rate the agents; `bpmn show --trust` has all scores";
            (score < threshold).then(|| (warning("agentic-low-trust", end, message, hint), Vec::new()))
        };
        ends.filter_map(finding).collect()
    }
}

fn error(rule: &str, culprit: Element<'_>, message: String, hint: impl Into<String>) -> Problem {
    Problem::new(rule, Severity::Error, culprit, message).with_hint(hint)
}

fn warning(rule: &str, culprit: Element<'_>, message: String, hint: impl Into<String>) -> Problem {
    error(rule, culprit, message, hint).with_severity(Severity::Warning)
}

/// A fix that updates an element's profile. It needs consent, since nearly all such fixes guess at what was meant.
fn guess(title: impl Into<String>, element: Element<'_>, profile: Value) -> Fix {
    Fix::new(title).with_operation("update_element", update(element, profile)).with_consent_needed(true)
}

/// The arguments of an `update_element` operation that changes an element's profile.
fn update(element: Element<'_>, profile: Value) -> Value {
    json!({"new_element": {"id": element.address(), "agentic": profile}})
}

/// A fix that removes an element's profile.
fn make_ordinary(element: Element<'_>) -> Fix {
    guess(format!("make {element} an ordinary one"), element, Value::Null)
}
