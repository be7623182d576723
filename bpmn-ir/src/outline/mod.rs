//! The outline: a nested JSON form of a BPMN diagram, for people and language models to read and write.
//!
//! Each element is a [`Step`]. A step flows into the next one in its list, and a gateway contains its branches:
//!
//! ```
//! use bpmn_ir::outline::{Branch, Step};
//! use bpmn_ir::Kind;
//!
//! let review = Step::new(Kind::UserTask).with_label("Review order");
//! let gateway = Step::new(Kind::ExclusiveGateway)
//!     .with_has_join(true)
//!     .with_branches([Branch::new([review]).with_condition("large"), Branch::new([]).with_is_default(true)]);
//! assert_eq!(serde_json::to_value(&gateway)?["branches"][0]["path"][0]["type"], "userTask");
//! # Ok::<(), serde_json::Error>(())
//! ```

/// Declares a record of the JSON format: optional fields in the order of their keys, each with a builder method.
///
/// A field's doc comment becomes its description in the JSON Schema, unless `as "..."` gives another. Language models
/// read those descriptions, and recorded requests contain them, so they must not change.
macro_rules! record {
    (
        $(#[$meta:meta])* $name:ident $(requires $required:tt)? {
            $($(#[$doc:meta])* $field:ident $with:ident $key:literal: $type:ty $(as $description:literal)?,)*
        }
    ) => {
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        $(#[$meta])*
        #[schemars(extend("propertyOrdering" = [$($key),*], $("required" = $required,)?))]
        #[schemars(extend("additionalProperties" = false, "patternProperties" = {"^x-": {}}))]
        #[non_exhaustive]
        pub struct $name {
            $(
                $(#[$doc])*
                $(#[schemars(description = $description)])?
                #[serde(rename = $key, default, skip_serializing_if = "Option::is_none")]
                pub $field: Option<$type>,
            )*
            /// The JSON keys that have no field of their own: an application's custom keys, which start with `x-`, and
            /// the keys of [extensions](crate::Extension).
            #[serde(flatten)]
            #[schemars(skip)]
            pub extra: std::collections::BTreeMap<String, serde_json::Value>,
        }

        impl $name {
            $(
                #[doc = concat!("Sets the field [`Self::", stringify!($field), "`], whose JSON key is `", $key, "`.")]
                #[must_use]
                pub fn $with(mut self, value: impl Into<$type>) -> Self {
                    self.$field = Some(value.into());
                    self
                }
            )*

            #[allow(dead_code)]
            pub(crate) const KEYS: &[&str] = &[$($key),*];

            /// Iterates over the keys that have a value.
            #[allow(dead_code)]
            pub(crate) fn given(&self) -> impl Iterator<Item = &'static str> {
                [$(($key, self.$field.is_some())),*].into_iter().filter(|(_, is_set)| *is_set).map(|(key, _)| key)
            }
        }
    };
}

mod add;
mod build;
mod document;
mod fields;
mod handover;
mod plan;
pub(crate) mod read;
mod reconcile;
mod step;
mod words;

#[doc(hidden)]
pub use add::Added;
pub use document::Outline;
pub use step::{Branch, Branches, EventReference, Loop, Step, Timer};
pub use words::{Direction, StepType, Triggers};

/// Returns whether a JSON key is an application's own, as opposed to a built-in one or an extension's.
#[doc(hidden)]
pub fn is_host_key(key: &str) -> bool {
    key.starts_with("x-")
}
