//! The vocabulary of edits. Each operation has a file, and one line in the list below.

/// Declares the arguments of an operation: `new` takes the required ones, and each optional one has a builder method.
/// The fields are public, as those of an outline are, so that a host can vet and change a proposed batch.
macro_rules! arguments {
    (
        $(#[$meta:meta])* $name:ident {
            $($(#[$doc:meta])* $field:ident: $type:ty,)*
        } optional {
            $($(#[$optional_doc:meta])* $optional:ident $with:ident: $optional_type:ty,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        #[schemars(inline, extend("propertyOrdering" = [$(stringify!($field),)* $(stringify!($optional),)*]))]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$doc])* pub $field: $type,)*
            $($(#[$optional_doc])* #[serde(default, skip_serializing_if = "Option::is_none")] pub $optional: Option<$optional_type>,)*
        }

        impl $name {
            /// The operation with its required arguments.
            pub fn new($($field: impl Into<$type>),*) -> Self {
                Self { $($field: $field.into(),)* $($optional: None,)* }
            }

            $(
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
use bpmn_ir::{Extensions, ModelError, Transaction};
use serde_json::Value;

macro_rules! operations {
    ($($module:ident::$name:ident,)*) => {
        $(pub use $module::$name;)*

        /// One change to a diagram.
        ///
        /// Its wire form is `{"function": "add_element", "arguments": {…}}`.
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(tag = "function", content = "arguments", rename_all = "snake_case", deny_unknown_fields)]
        #[non_exhaustive]
        #[allow(clippy::large_enum_variant, reason = "batches are short, and boxes would show in every match")]
        pub enum Operation {
            $(#[doc = concat!("See [`", stringify!($name), "`].")] #[schemars(description = "")] $name($name),)*
        }

        $(impl From<$name> for Operation {
            fn from(operation: $name) -> Self {
                Self::$name(operation)
            }
        })*

        impl Operation {
            /// The names of all operations.
            pub const NAMES: &[&str] = &[$(stringify!($module)),*];

            /// The JSON of an example's arguments for the operation with this name.
            pub fn example(name: &str) -> Option<&'static str> {
                match name {
                    $(stringify!($module) => Some($name::EXAMPLE),)*
                    _ => None,
                }
            }

            /// Its name on the wire, such as `add_element`.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$name(_) => stringify!($module),)*
                }
            }

            /// Carries it out inside a transaction, with no layout and no checks.
            ///
            /// # Errors
            /// Names what stands in the way. The transaction should then be dropped.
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
mod bands;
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
mod split_task;
mod swap_elements;
mod update_branch;
mod update_element;

mod set_property;
mod set_vendor_attribute;
mod set_vendor_element;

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
}

impl Operation {
    /// Reads a batch: a JSON array of operations, or a single one.
    /// [`Editor::parse_batch`](crate::Editor::parse_batch) also knows the keys of an editor's extensions.
    ///
    /// # Errors
    /// Lists every fault with its path, what was expected, and the nearest valid key.
    pub fn parse_batch(text: &str) -> Result<Vec<Self>, JsonError> {
        Self::decode_batch(&json::parse(text)?, &Extensions::new())
    }

    /// Reads a batch from JSON that is parsed already.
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

    /// The JSON Schema of a batch, with the keys of these extensions.
    pub fn batch_schema(extensions: &Extensions) -> Value {
        static SCHEMA: LazyLock<Value> = LazyLock::new(json::schema_of::<Vec<Operation>>);
        let mut schema = SCHEMA.clone();
        extensions.extend_schema(&mut schema);
        schema
    }
}
