//! The errors of looking up and editing elements.

use std::error::Error;
use std::sync::Arc;

use crate::Kind;

/// An error from looking up or editing elements of a [`Model`](crate::Model).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// No element has the requested id.
    #[error("no element has the id `{id}`{}", if nearest.is_empty() { String::new() } else { format!("; the nearest: {}", nearest.join(", ")) })]
    #[non_exhaustive]
    UnknownId {
        /// The element id that was looked up, but that no element of the BPMN model has.
        id: String,
        /// Descriptions of up to three elements whose id or label is spelt most like the id that was not found, closest
        /// first (by Jaro-Winkler similarity).
        nearest: Vec<String>,
    },
    /// An element lookup or an edit could mean several things, for example because several elements share an id.
    #[error("{cause}: {}", choices.join("; "))]
    #[non_exhaustive]
    Ambiguous {
        /// An explanation of why an element lookup or an edit is ambiguous, and of how to choose.
        cause: String,
        /// A description of each candidate that an ambiguous lookup or edit could mean, such as each element with a
        /// shared id.
        choices: Vec<String>,
    },
    /// An edit of a BPMN model was given invalid arguments. The string says why.
    #[error("{0}")]
    Arguments(String),
    /// An [outline](crate::outline) (the JSON form of a diagram), or a part of one, is invalid.
    #[error(transparent)]
    Outline(#[from] crate::json::JsonError),
    /// The id requested for a new or renamed element is already in use.
    #[error("the id `{id}` is taken by {owner}; choose another, or leave it out to have one made")]
    #[non_exhaustive]
    IdTaken {
        /// The id that was requested for a new or renamed element, but that another element already has.
        id: String,
        /// A description of the existing element whose id was requested for a new or renamed one.
        owner: String,
    },
    /// The given id or XML name is not a legal XML name.
    #[error(
        "`{0}` is not a legal id or name: start with a letter or `_`, and go on with letters, digits, `_`, `-` or `.`"
    )]
    IllegalName(String),
    /// A text contains a character that XML 1.0 does not allow.
    #[error("the text {} contains U+{:04X}, which XML cannot hold; remove it", crate::text::quoted(text), u32::from(*character))]
    #[non_exhaustive]
    IllegalCharacter {
        /// The text, such as a label, that was rejected because it contains a character that XML does not allow.
        text: String,
        /// The first character that XML does not allow in a rejected text, such as a label.
        character: char,
    },
    /// The BPMN schema does not allow an element of this kind inside the given parent.
    #[error("{parent} cannot hold an element of type `{}`", child.name())]
    #[non_exhaustive]
    CannotHold {
        /// A description of the element into which an edit tried to put a child that the BPMN schema does not allow
        /// there.
        parent: String,
        /// The kind of element that an edit tried to put into a parent where the BPMN schema does not allow it.
        child: Kind,
    },
    /// An edit or other call was refused because of the kind or current state of the BPMN element that it applies to.
    #[error("{element} {reason}")]
    #[non_exhaustive]
    Unsuitable {
        /// A description of the BPMN element whose kind or state caused an edit or other call to be refused.
        element: String,
        /// Why a BPMN element does not allow an edit or other call, worded to follow the element's description in the
        /// error message: "cannot have a label".
        reason: String,
    },
    /// The given [`Handle`](crate::Handle) (an element's key) belongs to another model, or its element was removed.
    #[error("the element is not in this model; it may have been removed earlier")]
    Gone,
    /// The changes passed to [`Model::revert`](crate::Model::revert) are not the most recent ones made to this model.
    #[error("these changes are not the last ones made to this model; revert the later ones first")]
    Stale,
    /// The BPMN model has reached its limit of 4 GB of text, or has had four billion nodes. Writing the model as XML
    /// and reading it again frees space.
    #[error(
        "the model holds 4 GB of text, or has had four billion nodes, and cannot grow; write it out and read it again"
    )]
    Full,
    /// Application code that ran during an edit, such as a custom layout or [`Extension`](crate::Extension), failed
    /// with an error of its own.
    #[error(transparent)]
    Host(HostError),
}

/// An application's own error, wrapped by [`ModelError::host`] so that it can be returned from an edit. It compares
/// equal only to its clones.
#[derive(Clone, Debug, thiserror::Error)]
#[error(transparent)]
pub struct HostError(Arc<dyn Error + Send + Sync>);

impl HostError {
    /// Returns the wrapped error if it is of type `E`.
    pub fn downcast_ref<E: Error + 'static>(&self) -> Option<&E> {
        self.0.downcast_ref()
    }
}

impl PartialEq for HostError {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for HostError {}

impl ModelError {
    /// Wraps an application's own error, so that a custom edit, layout or [`Extension`](crate::Extension) can fail with
    /// it.
    pub fn host(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self::Host(HostError(error.into().into()))
    }

    /// Creates a [`ModelError::Ambiguous`], for an element lookup or an edit that could mean several things. `cause`
    /// says what is ambiguous, and `choices` describes each candidate; the message contains both.
    pub fn ambiguous(cause: impl Into<String>, choices: impl IntoIterator<Item = String>) -> Self {
        Self::Ambiguous { cause: cause.into(), choices: choices.into_iter().collect() }
    }

    /// Creates a [`ModelError::Unsuitable`], for an element that does not allow a change. The message is `element`
    /// followed by `reason`.
    pub fn unsuitable(element: impl std::fmt::Display, reason: impl Into<String>) -> Self {
        Self::Unsuitable { element: element.to_string(), reason: reason.into() }
    }
}
