//! Governance policies in the language of the extension's authors. `docs/governance.md` has its grammar and meaning.
//!
//! A text is split into tokens, parsed, checked for its own names, and then bound to the lanes of a diagram.

mod bind;
mod declarations;
mod names;
mod policies;
mod syntax;
mod tokens;

use std::fmt;

pub(crate) use bind::{Bound, bind};
use syntax::{Body, Declarations, Definition};
use tokens::Tokens;

/// A parsed governance text: who takes part in a decision, and by which policies it is made.
///
/// ```
/// let text = "Scopes: Tasks: Merge
///     Participants: Individuals: (Agent) Ada, (Agent) Bo
///     MajorityPolicy Vote { Scope: Merge DecisionType as BooleanDecision Participant list: Ada, Cy }";
/// let error = bpmn_agentic::Governance::parse(text).unwrap_err();
/// assert_eq!(error.to_string(), "line 3: `Cy` is not declared under `Participants`");
///
/// let governance = bpmn_agentic::Governance::parse(&text.replace("Cy", "Bo"))?;
/// assert_eq!(governance.to_string(), "majority of Ada, Bo");
/// # Ok::<(), bpmn_agentic::GovernanceError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Governance {
    declarations: Declarations,
    /// The policies at the top level.
    policies: Vec<Definition>,
    /// What the text says and a merge does not act on.
    ignored: Vec<GovernanceError>,
}

/// What is wrong with a governance text, and in which of its lines.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct GovernanceError {
    line: usize,
    cause: String,
}

type Parsed<T> = Result<T, GovernanceError>;

impl GovernanceError {
    fn at(line: usize, cause: impl Into<String>) -> Self {
        Self { line, cause: cause.into() }
    }

    /// Returns the line of the governance text that is at fault, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }
}

impl Governance {
    /// Parses a governance text, such as the contents of `agentic:governance`.
    ///
    /// # Errors
    /// If the text breaks the grammar, has a value out of range, uses a name that it does not declare, or has a default or
    /// a fallback that leads back to itself.
    pub fn parse(text: &str) -> Result<Self, GovernanceError> {
        let mut tokens = Tokens::of(text)?;
        let declarations = declarations::parse(&mut tokens)?;
        let policies = policies::parse(&mut tokens)?;
        let governance = Self { declarations, policies, ignored: tokens.ignored };
        names::check(&governance)?;
        Ok(governance)
    }

    pub(crate) fn ignored(&self) -> &[GovernanceError] {
        &self.ignored
    }

    fn policy(&self, name: &str) -> Option<&Definition> {
        self.policies.iter().find(|policy| policy.name.text == name)
    }

    /// Returns the policies at the top level that no other refers to.
    fn roots(&self) -> impl Iterator<Item = &Definition> {
        let all = || self.policies.iter().flat_map(Definition::with_nested);
        let referred: Vec<_> = all().flat_map(Definition::references).map(|name| name.text.as_str()).collect();
        self.policies.iter().filter(move |policy| !referred.contains(&policy.name.text.as_str()))
    }
}

/// Sums the policies up in one line, such as `consensus of Ada, Bo, else leader-driven by Cy`.
impl fmt::Display for Governance {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.roots().map(summary).collect::<Vec<_>>().join("; "))
    }
}

fn summary(policy: &Definition) -> String {
    match &policy.body {
        Body::Composed(composed) => {
            let phases: Vec<_> = composed.phases.iter().map(summary).collect();
            format!("({})", phases.join(if composed.requires_all { ") and (" } else { ") or (" }))
        }
        Body::Single(single) => {
            let names: Vec<_> = single.participants.iter().map(|it| it.name.text.as_str()).collect();
            let otherwise = single.otherwise.as_ref().map(|link| match link {
                syntax::Link::Named(name) => format!(", else {}", name.text),
                syntax::Link::Nested(policy) => format!(", else {}", summary(policy)),
            });
            let by = if single.kind == syntax::Kind::LeaderDriven { "by" } else { "of" };
            format!("{} {by} {}{}", single.kind.rule().name(), names.join(", "), otherwise.unwrap_or_default())
        }
    }
}
