//! Typed views: thin wrappers over [`Element`], reached by a checked cast.
//!
//! Each view dereferences to the next more general one. Accessors return `Option`, so that broken files can be read.

/// Declares a typed view for the element kinds that `$accepts` returns true for.
macro_rules! view {
    ($(#[$doc:meta])* $name:ident: $base:ident, $words:literal, $accepts:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name<'m>($base<'m>);

        impl<'m> $crate::View<'m> for $name<'m> {
            const DESCRIPTION: &'static str = $words;

            fn cast(element: $crate::Element<'m>) -> Option<Self> {
                let accepts: fn($crate::Kind) -> bool = $accepts;
                if accepts(element.kind()) { element.cast().map(Self) } else { None }
            }
        }

        impl<'m> $name<'m> {
            /// Returns the untyped [`Element`](crate::Element) inside this typed wrapper.
            pub fn element(self) -> $crate::Element<'m> {
                self.0.into()
            }
        }

        impl<'m> From<$name<'m>> for $crate::Element<'m> {
            fn from(view: $name<'m>) -> Self {
                view.element()
            }
        }

        impl<'m> std::ops::Deref for $name<'m> {
            type Target = $base<'m>;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl std::fmt::Display for $name<'_> {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(out)
            }
        }
    };
}

mod collaboration;
mod data;
mod drawing;
mod events;
#[doc(hidden)]
pub mod paths;
mod process;

pub use collaboration::{Collaboration, Lane, MessageFlow, Pool};
pub use data::{Annotation, Association, DataAssociation, DataReference, Group};
pub use drawing::{Diagram, Edge, Shape};
pub use events::{Event, TimerKind, Trigger};
pub use process::{
    Activity, CallActivity, FlowNode, Gateway, LoopKind, Process, Repetition, Scope, SequenceFlow, SubProcess, Task,
};

use crate::{Element, ModelError};

/// A typed, read-only wrapper around an [`Element`] of a particular kind, such as [`Task`] or [`Pool`]. Other crates
/// can implement this trait for wrappers of their own.
pub trait View<'m>: Sized {
    /// The kind of element that this typed wrapper accepts, worded for error messages: for example "a gateway".
    const DESCRIPTION: &'static str;

    /// Converts `element` to this typed wrapper, or returns `None` if the element is of another kind.
    fn cast(element: Element<'m>) -> Option<Self>;
}

impl<'m> View<'m> for Element<'m> {
    const DESCRIPTION: &'static str = "an element";

    fn cast(element: Element<'m>) -> Option<Self> {
        Some(element)
    }
}

impl<'m> Element<'m> {
    /// Converts this element to `V`, a typed wrapper such as [`Task`], with an error if it is of another kind.
    ///
    /// # Errors
    /// [`ModelError::Unsuitable`], which names the element and the kind that was expected.
    pub fn expect<V: View<'m>>(self) -> Result<V, ModelError> {
        V::cast(self).ok_or_else(|| ModelError::unsuitable(self, format!("is not {}", V::DESCRIPTION)))
    }
}
