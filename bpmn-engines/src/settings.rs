//! The settings by their plain names, as Rust types and as a JSON Schema.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Engine, Item, Part};

/// A Rust type that a setting can have, with its JSON Schema.
trait Shape {
    fn schema() -> Value;
}

/// Declares the settings. A field's doc comment is also its description in the schema.
macro_rules! settings {
    ($($(#[doc = $doc:literal])* $field:ident $with:ident: $type:ty,)*) => {
        /// The settings that a process engine reads from one BPMN element, under plain names. They include the settings
        /// on the element's loop, event definition, message and condition and, for a pool, on its process.
        ///
        /// Every field is optional, so that the type can also describe an update. An empty text or list then removes a
        /// setting. Expressions are in the engine's own language: `=…` on Camunda 8, and `${…}` on the others.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        #[must_use]
        pub struct Settings {
            $($(#[doc = $doc])* #[serde(default, skip_serializing_if = "Option::is_none")] pub $field: Option<$type>,)*
        }

        impl Settings {
            $(
                #[doc = concat!("Sets the field [`Settings::", stringify!($field), "`].")]
                pub fn $with(mut self, value: impl Into<$type>) -> Self {
                    self.$field = Some(value.into());
                    self
                }
            )*
        }

        fn properties() -> Vec<(&'static str, Value)> {
            let described = |mut schema: Value, description: &str| {
                schema["description"] = description.trim().into();
                schema
            };
            vec![$((stringify!($field), described(<$type>::schema(), concat!($($doc),*)))),*]
        }
    };
}

settings! {
    /// The engine that the whole file is for.
    platform with_platform: Engine,
    /// The version of the engine that the whole file is for, such as `8.7.0`.
    platform_version with_platform_version: String,
    /// The XML namespace of the file's settings, if it is an older one that the engine reads too.
    namespace with_namespace: String,
    /// How many days Camunda 7 or Operaton keeps a process's history.
    time_to_live with_time_to_live: String,
    /// The job type or topic under which workers fetch a task's jobs.
    job_type with_job_type: String,
    /// How often Camunda 8 tries a task's job.
    retries with_retries: String,
    /// How often and when a failed asynchronous job is tried again, such as `R3/PT5M`.
    retry_cycle with_retry_cycle: String,
    /// The fixed values that Camunda 8 passes to a worker with each job.
    headers with_headers: Vec<Entry>,
    /// Free name-value pairs on the element, for workers and other tools.
    properties with_properties: Vec<Entry>,
    /// The Java class that does a task.
    class with_class: String,
    /// An expression that gives the Java object that does a task.
    delegate with_delegate: String,
    /// An expression whose evaluation is all that a task does.
    expression with_expression: String,
    /// The values that the engine injects into the fields of a task's Java object.
    fields with_fields: Vec<Entry>,
    /// The script of a script task, where the engine keeps it in an element of its own.
    script with_script: String,
    /// The file that holds a script task's script.
    script_resource with_script_resource: String,
    /// The variable that receives the result of a script, expression or decision.
    result_variable with_result_variable: String,
    /// The input mappings: the variables that are set for an element, or for the process that it calls.
    inputs with_inputs: Vec<Entry>,
    /// The output mappings: the process variables that are set when an element completes.
    outputs with_outputs: Vec<Entry>,
    /// The list for whose items a multi-instance activity repeats.
    collection with_collection: String,
    /// The variable in which each instance of a multi-instance activity gets its item.
    element_variable with_element_variable: String,
    /// The variable in which Camunda 8 collects the results of a multi-instance activity.
    output_collection with_output_collection: String,
    /// An expression for the result of one instance of a multi-instance activity, on Camunda 8.
    output_element with_output_element: String,
    /// An expression for the value by which Camunda 8 matches a message to the process instance that waits for it.
    correlation_key with_correlation_key: String,
    /// The text that Camunda 7 or Operaton throws with an event's error.
    error_message with_error_message: String,
    /// The variable that receives the code of a caught error.
    error_code_variable with_error_code_variable: String,
    /// The variable that receives the text of a caught error.
    error_message_variable with_error_message_variable: String,
    /// The id of the process that a call activity starts, or an expression for it.
    called_process with_called_process: String,
    /// Whether Camunda 8 copies all variables of a called process back to its caller.
    returns_all_variables with_returns_all_variables: bool,
    /// The id of the DMN decision that a task evaluates, or an expression for it.
    decision with_decision: String,
    /// How Camunda 7 or Operaton turns a decision's result into a variable, such as `singleEntry`.
    decision_result with_decision_result: String,
    /// How the version of a called process, decision or form is chosen: `latest`, `deployment`, `version` or
    /// `versionTag`.
    binding with_binding: String,
    /// The version of a called process, decision or form, where `binding` is `version`.
    version with_version: String,
    /// The version tag of a process, or that of the called process, decision or form where `binding` is `versionTag`.
    version_tag with_version_tag: String,
    /// Who does a user task.
    assignee with_assignee: String,
    /// The groups that may claim a user task, separated by commas.
    candidate_groups with_candidate_groups: String,
    /// The users who may claim a user task, separated by commas.
    candidate_users with_candidate_users: String,
    /// When a user task is due.
    due_date with_due_date: String,
    /// When someone should look at a user task again.
    follow_up_date with_follow_up_date: String,
    /// The priority of a user task.
    priority with_priority: String,
    /// The id of the deployed form of a user task or start event.
    form with_form: String,
    /// The key or address of a form that the application finds itself.
    form_key with_form_key: String,
    /// The reference to a form outside Camunda 8, for a native user task.
    external_form with_external_form: String,
    /// Whether Camunda 8 manages a user task itself, instead of offering it as a job.
    native_user_task with_native_user_task: bool,
    /// What the engine runs when an element starts or ends, or a flow is taken.
    execution_listeners with_execution_listeners: Vec<Listener>,
    /// What the engine runs when a user task is created, assigned or completed.
    task_listeners with_task_listeners: Vec<Listener>,
    /// Whether the engine saves its state before an element, and goes on in a job.
    async_before with_async_before: bool,
    /// Whether the engine saves its state after an element, and goes on in a job.
    async_after with_async_after: bool,
    /// Whether an element's job waits for the other jobs of its process instance. True if left out.
    exclusive with_exclusive: bool,
    /// The script language of a flow's or event's condition, such as `groovy`.
    language with_language: String,
    /// The engine's XML attributes and elements that have no plain name.
    other with_other: Vec<Item>,
}

/// One named value in a list of engine settings: an input or output mapping, a header, a property or a Java field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
#[must_use]
pub struct Entry {
    /// The variable that a mapping sets, or the name of a header, property or field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The entry's text, or the expression that a mapping evaluates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The variable that a mapping copies instead of evaluating an expression, on engines that can do so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variable: Option<String>,
    /// The expression that is injected into a Java field instead of a fixed text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expression: Option<String>,
    /// The entry's XML attributes that have no plain name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub attributes: BTreeMap<String, String>,
    /// The XML elements inside the entry, such as a script that computes its value.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Item>,
}

impl Entry {
    /// Creates a mapping that sets the variable `name` to the expression `value`, or a header, property or Java field
    /// with this name and value.
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { name: Some(name.into()), value: Some(value.into()), ..Self::default() }
    }
}

/// Work that a process engine does when something happens to a BPMN element, such as its start or its end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
#[must_use]
pub struct Listener {
    /// When the listener runs, in the engine's word for it, such as `start`, `end` or `complete`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<String>,
    /// The job type under which Camunda 8 offers the listener's work to workers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job_type: Option<String>,
    /// How often Camunda 8 tries the listener's job.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retries: Option<String>,
    /// The Java class that does the listener's work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    /// An expression that gives the Java object that does the listener's work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delegate: Option<String>,
    /// An expression whose evaluation is all that the listener does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expression: Option<String>,
    /// The listener's XML attributes that have no plain name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub attributes: BTreeMap<String, String>,
    /// The XML elements inside the listener, such as a script or injected fields.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Item>,
}

impl Listener {
    /// Creates a listener for an `event` such as `start`, with nothing to run yet.
    pub fn new(event: impl Into<String>) -> Self {
        Self { event: Some(event.into()), ..Self::default() }
    }
}

impl Shape for String {
    fn schema() -> Value {
        json!({"type": "string"})
    }
}

impl Shape for bool {
    fn schema() -> Value {
        json!({"type": "boolean"})
    }
}

impl Shape for Engine {
    fn schema() -> Value {
        json!({"type": "string", "enum": Self::ALL})
    }
}

/// Returns the schema of a list of objects with these text fields, and with XML attributes and children.
fn list_of(texts: &[&str]) -> Value {
    let mut properties: Value = texts.iter().map(|&key| (key, String::schema())).collect();
    properties["attributes"] = json!({"type": "object", "additionalProperties": {"type": "string"}});
    properties["children"] = json!({"type": "array", "items": {"type": "object"}});
    json!({"type": "array", "items": {"type": "object", "properties": properties, "additionalProperties": false}})
}

/// Also allows an object in place of a list, which changes entries by their names.
fn or_patch(list: Value) -> Value {
    json!({"anyOf": [list, {"type": "object"}]})
}

impl Shape for Vec<Entry> {
    fn schema() -> Value {
        or_patch(list_of(&["name", "value", "variable", "expression"]))
    }
}

impl Shape for Vec<Listener> {
    fn schema() -> Value {
        list_of(&["event", "job_type", "retries", "class", "delegate", "expression"])
    }
}

impl Shape for Vec<Item> {
    fn schema() -> Value {
        let mut list = list_of(&["name", "value", "text"]);
        list["items"]["properties"]["on"] = json!({"type": "string", "enum": Part::ALL});
        list["items"]["required"] = json!(["name"]);
        or_patch(list)
    }
}

const ABOUT: &str = "What the engine reads from this element. Settings that are left out stay, and null removes one. \
    For a list of named entries, an object such as {\"NAME\": \"VALUE\", \"OLD\": null} changes only those. \
    Expressions are `=…` on Camunda 8, and `${…}` on other engines.";

pub(crate) static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let mut properties: Value = properties().into_iter().collect();
    for key in ["time_to_live", "retries", "version", "priority"] {
        let description = properties[key]["description"].take();
        properties[key] = json!({"anyOf": [String::schema(), {"type": "integer"}], "description": description});
    }
    json!({"type": "object", "description": ABOUT, "properties": properties, "additionalProperties": false})
});
