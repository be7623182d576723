//! The conditions on flows, in the language of the target.

use bpmn_ir::{Handle, Kind, ModelError, SequenceFlow};
use serde_json::json;

use super::plan::Choice;
use super::{Done, Rewriter, Target, feel};

/// A condition that the compiler puts on a flow.
pub(super) enum Test<'t> {
    Rejected { key: &'t str, rounds: u32 },
    Chosen { key: &'t str, option: &'t str, several: bool },
    HasResult { keys: &'t [String] },
}

impl Rewriter<'_> {
    pub(super) fn require(&mut self, flow: Handle, test: Test<'_>) -> Done {
        let is_feel = self.target == Target::Camunda8;
        let (start, equals, no, nothing) =
            if is_feel { ("=", "=", "false", "null") } else { ("", "==", "False", "None") };
        // Both languages read a JSON string.
        let expression = match test {
            Test::Rejected { key, rounds } => format!("{key}_approved {equals} {no} and {key}_round < {rounds}"),
            Test::Chosen { key, option, several: false } => format!("{key}_choice {equals} {}", json!(option)),
            Test::Chosen { key, option, .. } if is_feel => format!("list contains({key}_choice, {})", json!(option)),
            Test::Chosen { key, option, .. } => format!("{} in {key}_choice", json!(option)),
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

    pub(super) fn translate_conditions(&mut self) -> Done {
        for flow in self.all(|element| self.target == Target::Camunda8 && element.kind() == Kind::SequenceFlow) {
            let view: SequenceFlow<'_> = self.tx.view(flow)?;
            let Some(condition) = view.condition() else { continue };
            let reason = format!(
                "has the condition {}, which cannot be put into FEEL; write it in FEEL, starting with `=`",
                bpmn_ir::text::quoted(condition.trim())
            );
            let translated = feel::from(&condition).ok_or_else(|| ModelError::unsuitable(view, reason))?;
            let part = view.child(Kind::ConditionExpression).map(|part| part.handle());
            self.tx.set_condition(flow, &translated)?;
            if let Some(part) = part {
                self.tx.set_attribute(part, "language", None)?;
            }
        }
        Ok(())
    }
}
