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
use bpmn_ir::{Element, Extensions, Fix, Handle, Model, ModelError, Transaction};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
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
        #[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
        #[serde(tag = "function", content = "arguments", rename_all = "snake_case", deny_unknown_fields)]
        #[non_exhaustive]
        #[allow(clippy::large_enum_variant, reason = "batches are short, and boxes would show in every match")]
        pub enum Operation {
            $(#[doc = concat!("The `", stringify!($module), "` operation: see [`", stringify!($name), "`].")] #[schemars(description = "")] $name($name),)*
            /// A call of an application's own operation: see [`CustomCall`].
            #[serde(untagged)]
            #[schemars(skip, !untagged)]
            Custom(CustomCall),
        }

        /// Deserializes the built-in operations. With an untagged variant, serde would report every fault as "no
        /// variant matches".
        #[derive(Deserialize)]
        #[serde(remote = "Operation", tag = "function", content = "arguments", rename_all = "snake_case", deny_unknown_fields)]
        #[allow(clippy::large_enum_variant, reason = "it is never built")]
        enum BuiltIn {
            $($name($name),)*
        }

        $(impl From<$name> for Operation {
            fn from(operation: $name) -> Self {
                Self::$name(operation)
            }
        })*

        impl Operation {
            /// The `function` names in JSON, such as `add_element`, of the operations that are offered as tools. Only
            /// `sort_children` and `lay_out` are not among them, since a language model that reads a brief sees neither the
            /// order of the XML nor the drawing.
            pub const NAMES: &[&str] = &[$(stringify!($listed)),*];

            /// Returns example arguments, as JSON text, for the operation with this name. `None` if there is no
            /// such operation.
            pub fn example(name: &str) -> Option<&'static str> {
                match name {
                    $(stringify!($module) => Some($name::EXAMPLE),)*
                    _ => None,
                }
            }

            /// Returns a built-in operation's `function` name in JSON, such as `add_element`, and `custom` for any of an
            /// application's own. [`Operation::function`] gives the names of those too.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$name(_) => stringify!($module),)*
                    Self::Custom(_) => "custom",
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
                    Self::Custom(call) => call.apply(tx),
                }
            }
        }
    };
}

mod add_branch;
mod add_element;
mod attach_event;
mod connect;
mod custom;
mod delete_element;
mod disconnect;
mod extract_subprocess;
mod inline_subprocess;
mod lay_out;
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
    lay_out::LayOut,
}

pub use custom::CustomCall;
pub(crate) use tidy::tidy;

impl From<CustomCall> for Operation {
    fn from(call: CustomCall) -> Self {
        Self::Custom(call)
    }
}

impl<'de> Deserialize<'de> for Operation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let call = Value::deserialize(deserializer)?;
        let is_custom = call["function"].as_str().is_some_and(|name| name.starts_with("x_"));
        let operation =
            if is_custom { CustomCall::deserialize(call).map(Self::Custom) } else { BuiltIn::deserialize(call) };
        operation.map_err(D::Error::custom)
    }
}

impl Operation {
    /// Returns the operation's `function` name in JSON, whether it is built in or an application's own.
    pub fn function(&self) -> &str {
        match self {
            Self::Custom(call) => &call.function,
            _ => self.name(),
        }
    }

    /// Creates a [`Fix`] for a validation problem from typed operations. `title` tells the user what it does.
    ///
    /// ```
    /// use bpmn_edit::{Operation, RenameId};
    ///
    /// let fix = Operation::fix("call it `first`", [RenameId::new("1st", "first")]);
    /// assert_eq!(fix.operations()[0]["function"], "rename_id");
    /// ```
    pub fn fix(title: impl Into<String>, operations: impl IntoIterator<Item = impl Into<Self>>) -> Fix {
        let mut fix = Fix::new(title);
        for operation in operations.into_iter().map(Into::into) {
            fix = fix.with_operation(operation.function(), serde_json::json!(operation)["arguments"].take());
        }
        fix
    }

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
    /// the custom data of `extensions` (plug-ins), each under its JSON key, and the application's own operations in
    /// `extensions` may be called.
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
    /// (plug-ins) add to BPMN elements, and the application's own operations that they hold.
    pub fn batch_schema(extensions: &Extensions) -> Value {
        static SCHEMA: LazyLock<Value> = LazyLock::new(json::schema_of::<Vec<Operation>>);
        let mut schema = SCHEMA.clone();
        extensions.extend_schema(&mut schema);
        // The arguments of `replace_process` are an outline's top level.
        let at = Self::NAMES.iter().position(|name| *name == "replace_process").unwrap_or_default();
        extensions.extend_wide_schema(&mut schema["$defs"]["Operation"]["anyOf"][at]["properties"]["arguments"]);
        if let Some(options) = schema["$defs"]["Operation"]["anyOf"].as_array_mut() {
            options.extend(extensions.operations().map(custom::call_schema));
        }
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
