//! The result of a merge, and how a caller resolves its conflicts.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use bpmn_ir::{Model, ModelError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The result of [`Editor::merge`](crate::Editor::merge). It displays as a report of its conflicts and notes.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Merge {
    #[serde(skip)]
    pub(super) model: Model,
    pub(super) conflicts: Vec<Conflict>,
    pub(super) notes: Vec<String>,
}

/// Something on which the two sides of a merge disagree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Conflict {
    pub(super) name: String,
    pub(super) kind: ConflictKind,
    pub(super) message: String,
    pub(super) base: Version,
    pub(super) ours: Version,
    pub(super) theirs: Version,
    pub(super) choices: Vec<Choice>,
    /// `None` while the conflict is unresolved.
    pub(super) choice: Option<Choice>,
}

/// What one of the three models says about a conflict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "ConflictVersion")]
pub(super) struct Version {
    pub(super) text: String,
    /// The ids that the elements concerned have in that model.
    pub(super) elements: Vec<String>,
}

/// The sort of a [`Conflict`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ConflictKind {
    /// The sides changed the same value, order or connection in two ways.
    Changed,
    /// One side changed or used what the other removed.
    Removed,
    /// Both sides inserted steps at the same place.
    Gap,
    /// The result has an error, such as a deadlock, that neither side had.
    Error,
}

/// How a [`Conflict`] is resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Choice {
    /// Take what our side has.
    Ours,
    /// Take what their side has.
    Theirs,
    /// Put their inserted steps after ours, or accept an error. Other conflicts cannot be resolved like this.
    Both,
}

/// The resolutions for the conflicts of a merge.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Choices {
    named: BTreeMap<String, Choice>,
    others: Option<Choice>,
}

impl Merge {
    /// Wraps a model that needed no merging, since only one side changed the base.
    #[doc(hidden)]
    pub fn of_one_side(model: Model) -> Self {
        Self { model, conflicts: Vec::new(), notes: Vec::new() }
    }

    /// Returns the merged model. For each unresolved conflict it has our value, and the steps that either side added or
    /// changed. To get positions in its problems, write it and read it again.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Returns the merged model, and drops the report.
    pub fn into_model(self) -> Model {
        self.model
    }

    /// Returns all conflicts, including those that the given [`Choices`] resolved.
    pub fn conflicts(&self) -> &[Conflict] {
        &self.conflicts
    }

    /// Returns whether no conflict is left unresolved.
    pub fn is_clean(&self) -> bool {
        self.conflicts.iter().all(|conflict| conflict.choice.is_some())
    }

    /// Returns messages on what the merge did by itself, such as giving an element another id.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

impl Conflict {
    /// Returns the name by which [`Choices::with`] resolves this conflict: an element's id, followed by `/` and the
    /// field or rule if it concerns only that, as in `pack/label`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns what sort of conflict this is.
    pub fn kind(&self) -> ConflictKind {
        self.kind
    }

    /// Returns a sentence on what the sides disagree about.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Returns in words what the base has, what our side made of it, and what their side did. Each may have several lines.
    pub fn texts(&self) -> [&str; 3] {
        [&self.base.text, &self.ours.text, &self.theirs.text]
    }

    /// Returns the ids of the elements concerned in the base, in our model and in theirs.
    pub fn elements(&self) -> [&[String]; 3] {
        [&self.base.elements, &self.ours.elements, &self.theirs.elements]
    }

    /// Returns the ways in which this conflict can be resolved.
    pub fn choices(&self) -> &[Choice] {
        &self.choices
    }

    /// Returns how this conflict was resolved, or `None` if it is still open.
    pub fn choice(&self) -> Option<Choice> {
        self.choice
    }
}

impl Choices {
    /// Creates choices that resolve no conflict.
    pub fn new() -> Self {
        Self::default()
    }

    /// Resolves the conflict with this [name](Conflict::name). An element's id alone resolves all of its conflicts.
    pub fn with(mut self, name: impl Into<String>, choice: Choice) -> Self {
        self.named.insert(name.into(), choice);
        self
    }

    /// Resolves each conflict that is not named and that allows this choice.
    pub fn with_others(self, choice: Choice) -> Self {
        Self { others: Some(choice), ..self }
    }

    pub(super) fn get(&self, name: &str, allows_both: bool) -> Option<Choice> {
        let choice = self.named.get(name).or_else(|| self.named.get(element_of(name))).copied().or(self.others);
        choice.filter(|choice| allows_both || *choice != Choice::Both)
    }

    /// Refuses a named choice that resolves nothing, since the caller would think that it had.
    pub(super) fn require_known(&self, conflicts: &[Conflict]) -> Result<(), ModelError> {
        for (name, choice) in &self.named {
            let named: Vec<_> =
                conflicts.iter().filter(|it| it.name == *name || element_of(&it.name) == name).collect();
            let all = || conflicts.iter().map(|it| format!("`{}`", it.name)).collect::<Vec<_>>().join(", ");
            let cause = match named[..] {
                [] if conflicts.is_empty() => format!("there is no conflict `{name}`, nor any other"),
                [] => format!("there is no conflict `{name}`; the conflicts are {}", all()),
                _ if named.iter().any(|it| it.choices.contains(choice)) => continue,
                _ => format!("`{name}` cannot keep both; take ours or theirs"),
            };
            return Err(ModelError::Arguments(cause));
        }
        Ok(())
    }
}

fn element_of(name: &str) -> &str {
    name.split_once('/').map_or(name, |(element, _)| element)
}

impl fmt::Display for Choice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Ours => "ours",
            Self::Theirs => "theirs",
            Self::Both => "both",
        })
    }
}

impl FromStr for Choice {
    type Err = ModelError;

    fn from_str(word: &str) -> Result<Self, ModelError> {
        let found = [Self::Ours, Self::Theirs, Self::Both].into_iter().find(|choice| choice.to_string() == word);
        found.ok_or_else(|| ModelError::Arguments(format!("`{word}` is no choice; take ours, theirs or both")))
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(choice) = self.choice {
            return write!(out, "took {choice} for {}: {}", self.name, self.message);
        }
        write!(out, "conflict {}: {}", self.name, self.message)?;
        for (side, text) in ["base:", "ours:", "theirs:"].into_iter().zip(self.texts()) {
            write!(out, "\n  {side:<7} {}", text.replace('\n', "\n          "))?;
        }
        Ok(())
    }
}

impl fmt::Display for Merge {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.conflicts.iter().try_for_each(|conflict| writeln!(out, "{conflict}"))?;
        self.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))
    }
}
