//! The operations. Each has a file, and one line in the list below.

/// Declares the arguments of an operation: `new` takes the required ones, and each optional one has a builder method.
/// The fields are public, as those of an outline are, so that a host can vet and change a proposed batch.
///
/// Language models read the descriptions in the schema, and recorded conversations match on them, so they must not
/// change. An operation's description is its doc comment. A field's is the text after `=>`, or else its doc comment.
macro_rules! arguments {
    ($(#[$meta:meta])* $name:ident $required:tt optional $optional:tt) => {
        arguments! { @serde $(#[$meta])* $name $required optional $optional }
    };
    // Serde cannot both collect unknown keys and deny them, so here only the schema does the latter.
    ($(#[$meta:meta])* $name:ident $required:tt optional $optional:tt rest $rest:tt) => {
        arguments! { @schemars $(#[$meta])* $name $required optional $optional rest $rest }
    };
    (
        @$denier:ident $(#[$meta:meta])* $name:ident {
            $($(#[$doc:meta])* $field:ident: $type:ty $(=> $description:literal)?,)*
        } optional {
            $($(#[$optional_doc:meta])* $optional:ident $with:ident: $optional_type:ty $(=> $optional_description:literal)?,)*
        } $(rest {
            $(#[$rest_doc:meta])* $rest:ident
        })?
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[$denier(deny_unknown_fields)]
        #[schemars(inline, extend("propertyOrdering" = [$(stringify!($field),)* $(stringify!($optional),)*]))]
        #[non_exhaustive]
        #[must_use]
        pub struct $name {
            $($(#[$doc])* $(#[schemars(description = $description)])? pub $field: $type,)*
            $(
                $(#[$optional_doc])* $(#[schemars(description = $optional_description)])?
                #[serde(default, skip_serializing_if = "Option::is_none")]
                pub $optional: Option<$optional_type>,
            )*
            $(
                $(#[$rest_doc])* #[serde(flatten)] #[schemars(skip)]
                pub $rest: std::collections::BTreeMap<String, serde_json::Value>,
            )?
        }

        impl $name {
            /// Creates this edit operation from its required arguments, and leaves any optional ones unset. Convert it
            /// into an `Operation` to apply it.
            pub fn new($($field: impl Into<$type>),*) -> Self {
                Self { $($field: $field.into(),)* $($optional: None,)* $($rest: Default::default(),)? }
            }

            $(
                #[doc = concat!("Sets the operation's optional argument `", stringify!($optional), "`.")]
                $(#[$optional_doc])*
                pub fn $with(mut self, $optional: impl Into<$optional_type>) -> Self {
                    self.$optional = Some($optional.into());
                    self
                }
            )*
        }
    };
}

use std::sync::LazyLock;

use bpmn_ir::json::{self, JsonError};
use bpmn_ir::{Element, Extensions, Handle, Model, ModelError, Transaction};
use serde_json::Value;

use crate::facts::owner;

macro_rules! operations {
    ($($module:ident::$name:ident,)* @unlisted $($unlisted:ident::$unlisted_name:ident,)*) => {
        operations! { @names [$($module)*] $($module::$name,)* $($unlisted::$unlisted_name,)* }
    };
    (@names [$($listed:ident)*] $($module:ident::$name:ident,)*) => {
        $(pub use $module::$name;)*

        /// One change to a diagram.
        ///
        /// Its wire form is `{"function": "add_element", "arguments": {…}}`.
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(tag = "function", content = "arguments", rename_all = "snake_case", deny_unknown_fields)]
        #[non_exhaustive]
        #[allow(clippy::large_enum_variant, reason = "batches are short, and boxes would show in every match")]
        pub enum Operation {
            $(#[doc = concat!("The `", stringify!($module), "` operation: see [`", stringify!($name), "`].")] #[schemars(description = "")] $name($name),)*
        }

        $(impl From<$name> for Operation {
            fn from(operation: $name) -> Self {
                Self::$name(operation)
            }
        })*

        impl Operation {
            /// The `function` names in JSON, such as `add_element`, of the operations that are offered as tools. Only
            /// `sort_children` is not among them, since a language model never sees the order of the XML.
            pub const NAMES: &[&str] = &[$(stringify!($listed)),*];

            /// Returns example arguments, as JSON text, for the operation with this name. `None` if there is no
            /// such operation.
            pub fn example(name: &str) -> Option<&'static str> {
                match name {
                    $(stringify!($module) => Some($name::EXAMPLE),)*
                    _ => None,
                }
            }

            /// Returns the operation's `function` name in JSON, such as `add_element`.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$name(_) => stringify!($module),)*
                }
            }

            /// Applies this edit operation inside a transaction on a model, without adjusting the drawing or validating
            /// the result.
            ///
            /// # Errors
            /// A [`ModelError`] if an id is unknown or ambiguous, or the operation does not suit the elements. The
            /// transaction may then hold a partial edit, and should be dropped.
            pub fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
                match self {
                    $(Self::$name(operation) => operation.apply(tx),)*
                }
            }
        }
    };
}

mod add_branch;
mod add_element;
mod attach_event;
mod connect;
mod delete_element;
mod disconnect;
mod extract_subprocess;
mod inline_subprocess;
mod make_loop;
mod make_optional;
mod make_parallel;
mod make_sequential;
mod merge_tasks;
mod move_element;
mod move_to_lane;
mod redirect_branch;
mod remove_branch;
mod rename_id;
mod repair_reference;
mod replace_process;
mod set_property;
mod set_vendor_attribute;
mod set_vendor_element;
mod sort_children;
mod split_task;
mod swap_elements;
mod swimlanes;
mod tidy;
mod update_branch;
mod update_element;

operations! {
    add_element::AddElement,
    delete_element::DeleteElement,
    move_element::MoveElement,
    update_element::UpdateElement,
    redirect_branch::RedirectBranch,
    add_branch::AddBranch,
    remove_branch::RemoveBranch,
    update_branch::UpdateBranch,
    make_optional::MakeOptional,
    make_loop::MakeLoop,
    make_parallel::MakeParallel,
    make_sequential::MakeSequential,
    swap_elements::SwapElements,
    split_task::SplitTask,
    merge_tasks::MergeTasks,
    extract_subprocess::ExtractSubprocess,
    inline_subprocess::InlineSubprocess,
    connect::Connect,
    disconnect::Disconnect,
    attach_event::AttachEvent,
    move_to_lane::MoveToLane,
    rename_id::RenameId,
    replace_process::ReplaceProcess,
    set_property::SetProperty,
    set_vendor_attribute::SetVendorAttribute,
    set_vendor_element::SetVendorElement,
    repair_reference::RepairReference,
    @unlisted sort_children::SortChildren,
}

pub(crate) use tidy::tidy;

impl Operation {
    /// Parses edit operations from JSON text: an array of operations, or a single one. To accept the custom data of
    /// plug-ins on elements too, use [`Editor::parse_batch`](crate::Editor::parse_batch).
    ///
    /// # Errors
    /// A [`JsonError`] if the text is not JSON or does not fit the schema. It lists every mismatch with its path, what
    /// was expected, and the nearest valid key.
    pub fn parse_batch(text: &str) -> Result<Vec<Self>, JsonError> {
        Self::decode_batch(&json::parse(text)?, &Extensions::new())
    }

    /// Decodes edit operations from a JSON value: an array of operations, or a single one. Elements in them may carry
    /// the custom data of `extensions` (plug-ins), each under its JSON key.
    ///
    /// # Errors
    /// As for [`Operation::parse_batch`].
    pub fn decode_batch(value: &Value, extensions: &Extensions) -> Result<Vec<Self>, JsonError> {
        let schema = Self::batch_schema(extensions);
        match value {
            Value::Object(_) => json::decode(&Value::Array(vec![value.clone()]), &schema),
            _ => json::decode(value, &schema),
        }
    }

    /// Returns the JSON Schema of an array of edit operations, including the keys for custom data that `extensions`
    /// (plug-ins) add to BPMN elements.
    pub fn batch_schema(extensions: &Extensions) -> Value {
        static SCHEMA: LazyLock<Value> = LazyLock::new(json::schema_of::<Vec<Operation>>);
        let mut schema = SCHEMA.clone();
        extensions.extend_schema(&mut schema);
        // The arguments of `replace_process` are an outline's top level.
        let at = Self::NAMES.iter().position(|name| *name == "replace_process").unwrap_or_default();
        extensions.extend_wide_schema(&mut schema["$defs"]["Operation"]["anyOf"][at]["properties"]["arguments"]);
        schema
    }
}

/// Finds the element that an optional argument names.
fn find_optional(model: &Model, id: &Option<String>) -> Result<Option<Handle>, ModelError> {
    id.as_ref().map(|id| model.find(id).map(Element::handle)).transpose()
}

/// Finds an element, and refuses it if it is only a part of another, such as an event's timer.
fn find_whole<'m>(model: &'m Model, id: &str, advice: &str) -> Result<Element<'m>, ModelError> {
    let element = model.find(id)?;
    match owner(element).filter(|whole| *whole != element) {
        Some(whole) => Err(ModelError::unsuitable(element, format!("is a part of {whole}; {advice}"))),
        None => Ok(element),
    }
}
