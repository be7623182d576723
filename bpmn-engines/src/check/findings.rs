//! What the engine checks find, and how that becomes problems and fixes.

use bpmn_ir::{Element, Fix, Problem, Severity};
use serde_json::{Value, json};

use crate::Engine;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    MissingSetting,
    InvalidSetting,
    MisplacedSetting,
    TimeToLive,
    Expression,
    Timer,
    Unsupported,
    Structure,
    Schema,
}

impl Rule {
    pub(super) const ALL: [Self; 9] = [
        Self::MissingSetting,
        Self::InvalidSetting,
        Self::MisplacedSetting,
        Self::TimeToLive,
        Self::Expression,
        Self::Timer,
        Self::Unsupported,
        Self::Structure,
        Self::Schema,
    ];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::MissingSetting => "engine-missing-setting",
            Self::InvalidSetting => "engine-invalid-setting",
            Self::MisplacedSetting => "engine-misplaced-setting",
            Self::TimeToLive => "engine-time-to-live",
            Self::Expression => "engine-expression",
            Self::Timer => "engine-timer",
            Self::Unsupported => "engine-unsupported",
            Self::Structure => "engine-structure",
            Self::Schema => "engine-schema",
        }
    }
}

/// A change to the faulty element that would make the engine accept it.
#[derive(Clone, Debug)]
pub(crate) enum Remedy {
    /// The fields of a step, as `update_element` takes them.
    Fields(Value),
    /// A new condition for a sequence flow. An empty one removes the condition.
    Condition(String),
}

pub(crate) struct Finding<'m> {
    pub(super) rule: Rule,
    pub(crate) culprit: Element<'m>,
    /// Whether the engine refuses the file, as opposed to deploying it and failing or ignoring something later.
    pub(super) is_refused: bool,
    /// Whether a general rule reports the same fault.
    pub(super) is_general: bool,
    message: String,
    hint: Option<String>,
    pub(crate) remedy: Option<Remedy>,
}

pub(super) struct Findings<'m> {
    pub(super) engine: Engine,
    list: Vec<Finding<'m>>,
}

impl<'m> Findings<'m> {
    pub(super) fn new(engine: Engine) -> Self {
        Self { engine, list: Vec::new() }
    }

    /// Reports that the engine refuses the file. `cause` is a clause about the culprit, such as "it has no job type".
    pub(super) fn refuse(&mut self, rule: Rule, culprit: Element<'m>, cause: impl AsRef<str>) -> &mut Finding<'m> {
        self.report(true, rule, culprit, cause)
    }

    /// Reports something that the engine deploys, and then ignores or fails on.
    pub(super) fn warn(&mut self, rule: Rule, culprit: Element<'m>, cause: impl AsRef<str>) -> &mut Finding<'m> {
        self.report(false, rule, culprit, cause)
    }

    pub(super) fn report(
        &mut self,
        is_refused: bool,
        rule: Rule,
        culprit: Element<'m>,
        cause: impl AsRef<str>,
    ) -> &mut Finding<'m> {
        let (engine, cause) = (self.engine, cause.as_ref());
        let message = match is_refused {
            true => format!("{engine} refuses {culprit}: {cause}"),
            false => format!("{engine} deploys {culprit}, but {cause}"),
        };
        let at = self.list.len();
        self.list.push(Finding { rule, culprit, is_refused, is_general: false, message, hint: None, remedy: None });
        &mut self.list[at]
    }

    /// Refuses an element that lacks a setting, and offers `placeholder` for it.
    pub(super) fn require(&mut self, element: Element<'m>, key: &str, placeholder: impl Into<Value>) {
        if self.engine.text(element, key).is_none() {
            let cause = format!("it has no {}", key.replace('_', " "));
            self.refuse(Rule::MissingSetting, element, cause).set(json!({"engine": {key: placeholder.into()}}));
        }
    }

    pub(super) fn into_list(self) -> Vec<Finding<'m>> {
        self.list
    }
}

impl Finding<'_> {
    pub(super) fn hint(&mut self, hint: impl Into<String>) {
        self.hint = Some(hint.into());
    }

    /// Offers to update the culprit with these fields of a step.
    pub(super) fn set(&mut self, fields: Value) {
        self.remedy = Some(Remedy::Fields(fields));
    }

    /// Offers to give the culprit, a sequence flow, this condition.
    pub(super) fn set_condition(&mut self, condition: impl Into<String>) {
        self.remedy = Some(Remedy::Condition(condition.into()));
    }

    /// Returns the name and the arguments of the operation that applies the remedy.
    fn operation(&self) -> Option<(&'static str, Value)> {
        let address = self.culprit.address()?;
        Some(match self.remedy.clone()? {
            Remedy::Fields(mut fields) => {
                fields["id"] = address.into();
                ("update_element", json!({"new_element": fields}))
            }
            Remedy::Condition(text) => ("update_branch", json!({"branch_condition": address, "expression": text})),
        })
    }

    pub(crate) fn to_problem(&self, refusal: Severity) -> Problem {
        let severity = if self.is_refused { refusal } else { Severity::Warning };
        let problem = Problem::new(self.rule.name(), severity, self.culprit, &self.message);
        let operation = self.operation().map(|(name, arguments)| format!("use `{name}` with {arguments}, for example"));
        match operation.or(self.hint.clone()) {
            Some(hint) => problem.with_hint(hint),
            None => problem,
        }
    }
}

impl Remedy {
    /// Describes what the element has once the remedy is applied.
    pub(crate) fn value(&self) -> String {
        match self {
            Self::Fields(fields) => fields.get("engine").unwrap_or(fields).to_string(),
            Self::Condition(text) if text.is_empty() => "no condition".to_owned(),
            Self::Condition(text) => format!("the condition {}", bpmn_ir::text::quoted(text)),
        }
    }

    fn title(&self) -> String {
        format!("give it {}", self.value())
    }
}

/// Makes one fix of the remedies of several findings at one element. Its values are guesses, so it needs consent.
pub(super) fn fix_for(findings: &[Finding<'_>]) -> Option<Fix> {
    let titles: Vec<_> = findings.iter().filter_map(|finding| finding.remedy.as_ref()).map(Remedy::title).collect();
    let mut fix = Fix::new(titles.join(", and ")).with_consent_needed(true);
    for (name, arguments) in findings.iter().filter_map(Finding::operation) {
        fix = fix.with_operation(name, arguments);
    }
    (!fix.operations().is_empty()).then_some(fix)
}
