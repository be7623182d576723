//! Why a model refuses a lookup or a change.

use std::error::Error;
use std::sync::Arc;

use crate::Kind;

/// Why a [`Model`](crate::Model) refuses a lookup or a change.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// No element has the id.
    #[error("no element has the id `{id}`{}", if nearest.is_empty() { String::new() } else { format!("; the nearest: {}", nearest.join(", ")) })]
    #[non_exhaustive]
    UnknownId {
        /// The id that was asked for.
        id: String,
        /// The elements whose id or label is most like it.
        nearest: Vec<String>,
    },
    /// What was asked can be understood in several ways.
    #[error("{cause}: {}", choices.join("; "))]
    #[non_exhaustive]
    Ambiguous {
        /// What is unclear, and how to choose.
        cause: String,
        /// The candidates.
        choices: Vec<String>,
    },
    /// Arguments that make no sense, whatever the model holds.
    #[error("{0}")]
    Arguments(String),
    /// Faults in an outline or in part of one.
    #[error(transparent)]
    Outline(#[from] crate::json::JsonError),
    /// The id for a new element is in use.
    #[error("the id `{id}` is taken by {owner}; choose another, or leave it out to have one made")]
    #[non_exhaustive]
    IdTaken {
        /// The id that was asked for.
        id: String,
        /// The element that has it.
        owner: String,
    },
    /// An id or name that XML does not allow.
    #[error(
        "`{0}` is not a legal id or name: start with a letter or `_`, and go on with letters, digits, `_`, `-` or `.`"
    )]
    IllegalName(String),
    /// A text with a character that XML cannot hold.
    #[error("the text {} contains U+{:04X}, which XML cannot hold; remove it", crate::text::quoted(text), u32::from(*character))]
    #[non_exhaustive]
    IllegalCharacter {
        /// The whole text.
        text: String,
        /// The first such character.
        character: char,
    },
    /// The schema does not allow the child in that parent.
    #[error("{parent} cannot hold an element of type `{}`", child.name())]
    #[non_exhaustive]
    CannotHold {
        /// The element that was to hold it.
        parent: String,
        /// The kind of the child.
        child: Kind,
    },
    /// The element is not of a kind, or not in a state, that allows the change.
    #[error("{element} {reason}")]
    #[non_exhaustive]
    Unsuitable {
        /// The element in question.
        element: String,
        /// What stands in the way.
        reason: String,
    },
    /// The handle belongs to another model, or its element was removed.
    #[error("the element is not in this model; it may have been removed earlier")]
    Gone,
    /// The changes were not the last ones made to this model.
    #[error("these changes are not the last ones made to this model; revert the later ones first")]
    Stale,
    /// The model's storage is used up.
    #[error("the model holds 4 GB of text and cannot grow; write it out and read it again")]
    Full,
    /// A host's own edit, layout or extension failed for a reason of its own.
    #[error(transparent)]
    Host(HostError),
}

/// A host's own error, on its way back to the host. It equals only its clones.
#[derive(Clone, Debug, thiserror::Error)]
#[error(transparent)]
pub struct HostError(Arc<dyn Error + Send + Sync>);

impl HostError {
    /// The error, if it is of this type.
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
    /// Carries a host's own error out of an edit, which is rolled back.
    pub fn host(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self::Host(HostError(error.into().into()))
    }

    /// A request that can be understood in several ways. The message is the cause followed by the choices.
    pub fn ambiguous(cause: impl Into<String>, choices: impl IntoIterator<Item = String>) -> Self {
        Self::Ambiguous { cause: cause.into(), choices: choices.into_iter().collect() }
    }

    /// An element that does not allow a change. The message is the element followed by the reason.
    pub fn unsuitable(element: impl std::fmt::Display, reason: impl Into<String>) -> Self {
        Self::Unsuitable { element: element.to_string(), reason: reason.into() }
    }
}
