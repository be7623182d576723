//! The rules that a task with cross-reflection or human reflection has a reviewer.

use bpmn_ir::{Fix, Task};
use serde_json::json;

use super::{Finding, error, guess};
use crate::agent::Reviewers;
use crate::{AgenticElement, Reflection};

pub(super) fn check<'m>(task: Task<'m>, reviewers: &mut Reviewers<'m>) -> Option<Finding> {
    let (rule, who, hint, mut lane) = match task.profile()?.reflection? {
        Reflection::Cross if reviewers.second_agent(**task).is_none() => {
            let lane = json!({"label": "Reviewing agent", "agentic": {}});
            ("agentic-second-agent", "a second agent", "add an agentic lane, or give this one `copies`", lane)
        }
        Reflection::Human if !reviewers.has_human(**task) => {
            ("agentic-human", "a human", "add a lane that is no agent, or a user task", json!({"label": "Reviewer"}))
        }
        _ => return None,
    };
    let mut fixes = vec![guess(format!("let {task} reflect on itself"), task.element(), json!({"reflection": "self"}))];
    if let Some(own) = task.lane() {
        lane["type"] = "lane".into();
        let add = Fix::new(format!("add a lane for {who}")).with_consent_needed(true);
        fixes.push(add.with_operation("add_element", json!({"element": lane, "after_id": own.address()})));
    }
    let message = format!("{task} is to be reviewed by {who}, and its process has none");
    Some((error(rule, task.element(), message, hint), fixes))
}
