//! What can be wrong with a merge's governance policy. Both are warnings, so that a policy and its lanes can be edited one
//! after the other; `compile` refuses the first.

use bpmn_ir::{Element, Model};

use super::{Finding, warning};
use crate::AgenticElement;
use crate::team::Team;

pub(crate) const FAULTY: &str = "agentic-policy";
pub(super) const IGNORED: &str = "agentic-policy-ignored";

pub(super) fn check(team: &Team<'_>) -> Option<Finding> {
    let merge = team.closing;
    let problem = match team.governance.as_ref()? {
        Err(error) => {
            let message = format!("the policy of {merge} cannot decide: {error}");
            warning(FAULTY, merge, message, "correct that line of its `governance`; until then it does not compile")
        }
        Ok(bound) if bound.ignored.is_empty() => return None,
        Ok(bound) => {
            let parts: Vec<_> = bound.ignored.iter().map(ToString::to_string).collect();
            let message = format!("parts of the policy of {merge} have no effect: {}", parts.join("; "));
            warning(IGNORED, merge, message, "take them out, or draw them as steps of the process")
        }
    };
    Some((problem, Vec::new()))
}

/// Finds the policies on elements that merge nothing.
pub(crate) fn stray(model: &Model, teams: &[Team<'_>]) -> Vec<Finding> {
    let has_policy =
        |host: &Element<'_>| host.profile().and_then(|it| it.governance).is_some_and(|it| !it.trim().is_empty());
    let hosts =
        model.all::<Element<'_>>().filter(|host| has_policy(host) && teams.iter().all(|it| it.closing != *host));
    let finding = |host| {
        let message = format!("the policy of {host} has no effect, since agents' results do not merge there");
        (warning(IGNORED, host, message, "move it to the merging gateway"), Vec::new())
    };
    hosts.map(finding).collect()
}
