//! The conditions on flows, in the language of the target.

use bpmn_engines::Engine;
use bpmn_ir::text::quoted;
use bpmn_ir::{Element, Handle, Kind, ModelError};
use serde_json::json;

use super::plan::Choice;
use super::translate::{Language, string_literal, translate};
use super::{Done, Rewriter};

/// A condition that the compiler puts on a flow.
pub(super) enum Test<'t> {
    Rejected { key: &'t str, rounds: u32 },
    Chosen { key: &'t str, option: &'t str, several: bool },
    HasResult { keys: &'t [String] },
    Awaits { key: &'t str, round: u32 },
}

impl Test<'_> {
    fn in_juel(&self) -> String {
        // A bare name would fail the process if its variable is not set.
        let get = |key: &str, name: &str| format!("execution.getVariable('{key}_{name}')");
        let expression = match *self {
            Self::Rejected { key, rounds } => format!("{} == false && {key}_round < {rounds}", get(key, "approved")),
            Self::Chosen { key, option, several: false } => {
                format!("{} == {}", get(key, "choice"), string_literal(option))
            }
            Self::Chosen { key, option, .. } => {
                format!("{} != null && {key}_choice.contains({})", get(key, "choice"), string_literal(option))
            }
            Self::Awaits { key, round } => format!("{} == {round}", get(key, "awaits")),
            Self::HasResult { keys } => {
                keys.iter().map(|key| format!("{} != null", get(key, "result"))).collect::<Vec<_>>().join(" || ")
            }
        };
        format!("${{{expression}}}")
    }
}

impl Rewriter<'_> {
    pub(super) fn require(&mut self, flow: Handle, test: Test<'_>) -> Done {
        let language = self.engine.map(Language::of);
        if language == Some(Language::Juel) {
            return self.tx.set_condition(flow, &test.in_juel());
        }
        let is_feel = language == Some(Language::Feel);
        let (start, equals, no, nothing) =
            if is_feel { ("=", "=", "false", "null") } else { ("", "==", "False", "None") };
        // Both languages read a JSON string.
        let expression = match test {
            Test::Rejected { key, rounds } => format!("{key}_approved {equals} {no} and {key}_round < {rounds}"),
            Test::Chosen { key, option, several: false } => format!("{key}_choice {equals} {}", json!(option)),
            Test::Chosen { key, option, .. } if is_feel => format!("list contains({key}_choice, {})", json!(option)),
            Test::Chosen { key, option, .. } => format!("{} in {key}_choice", json!(option)),
            Test::Awaits { key, round } => format!("{key}_awaits {equals} {round}"),
            Test::HasResult { keys } => {
                keys.iter().map(|key| format!("{key}_result != {nothing}")).collect::<Vec<_>>().join(" or ")
            }
        };
        self.tx.set_condition(flow, &format!("{start}{expression}"))
    }

    pub(super) fn choice(&mut self, Choice { gateway, key, branches, job }: &Choice) -> Done {
        let view = self.node(*gateway)?;
        let (several, default) = (view.kind() == Kind::InclusiveGateway, view.default_flow().map(|flow| flow.handle()));
        let label = view.label().map_or_else(|| "Choose who goes on".to_owned(), |label| format!("Answer: {label}"));
        for (flow, option) in branches.iter().filter(|(flow, _)| Some(*flow) != default) {
            self.require(*flow, Test::Chosen { key, option, several })?;
        }
        let Some(job) = job else { return Ok(()) };
        let step = self.before(*gateway, Kind::ServiceTask, "choose", &label)?;
        self.assign(step, job)
    }

    /// Puts the model's own conditions, and its timers that are computed, into the engine's language.
    pub(super) fn translate_expressions(&mut self, engine: Engine) -> Done {
        use Kind::*;
        let language = Language::of(engine);
        let is_condition = |kind| matches!(kind, ConditionExpression | Condition | CompletionCondition);
        let is_computed =
            |part: Element<'_>| [Language::Feel, Language::Juel].iter().any(|it| it.is_expression(&part.text()));
        let is_time =
            |part: Element<'_>| matches!(part.kind(), TimeDate | TimeDuration | TimeCycle) && is_computed(part);
        for part in self.all(|part| is_condition(part.kind()) || is_time(part)) {
            let view = self.tx.element(part)?;
            let (text, owner) =
                (view.text(), view.ancestors().find(|it| it.kind().is_flow_node() || it.kind() == SequenceFlow));
            let is_script = view.attribute("language").is_some_and(|name| ["groovy", "javascript"].contains(&name));
            if text.trim().is_empty() || is_script && language == Language::Juel {
                continue;
            }
            let what = if is_time(view) { "timer" } else { "condition" };
            let reason =
                format!("has the {what} {}, which cannot be put into {}", quoted(text.trim()), language.advice());
            let translated =
                translate(&text, language).ok_or_else(|| ModelError::unsuitable(owner.unwrap_or(view), reason))?;
            if translated != text.trim() {
                self.tx.set_text(part, &translated)?;
            }
            self.tx.set_attribute(part, "language", None)?;
        }
        Ok(())
    }
}
