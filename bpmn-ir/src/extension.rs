//! Extensions, which make custom XML data visible in outlines, briefs, schemas, checks and pictures.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use crate::custom_operation::is_legal_name;
use crate::json::{self, JsonError};
use crate::outline::{Branch, Outline, Step, is_host_key};
use crate::{
    Changes, Check, CustomOperation, Decoration, Element, Handle, Kind, MaybeSend, ModelError, Problem, Transaction,
};

/// A plug-in that supports custom data on BPMN elements. The data is stored in the file under its own XML namespace,
/// and appears under one JSON key in an [outline](crate::outline) (the diagram as nested JSON).
pub trait Extension: MaybeSend {
    /// Returns the URI of the XML namespace under which this plug-in stores its custom data in a BPMN file.
    fn namespace(&self) -> &str;

    /// Returns the JSON key under which this plug-in's custom data appears on the elements of an
    /// [outline](crate::outline) (the diagram as nested JSON). It must differ from the built-in keys, which will never
    /// start with `x_`.
    fn key(&self) -> &str;

    /// Returns the JSON Schema of the custom data that this plug-in stores on one BPMN element. The schema must not use
    /// `$ref`. All other assertions of draft 2020-12 are enforced, except `unevaluatedProperties` and
    /// `unevaluatedItems`; `format` is only an annotation. A `pattern` cannot use look-around, backreferences or
    /// Unicode classes. [`Extensions::try_with`] refuses a schema that does not keep to this.
    fn schema(&self) -> Value;

    /// Reads this plug-in's custom data from `element` as JSON, or returns `None` if it has none. Parts that do not
    /// match [`Extension::schema`] are left out of the diagram's [JSON form](crate::outline), with a message saying so.
    fn read(&self, element: Element<'_>) -> Option<Value>;

    /// Replaces this plug-in's custom data on `element`, as part of the transaction `tx`. `value` matches
    /// [`Extension::schema`], or is `null` to remove the data.
    ///
    /// `value` is complete: if an update gives only some keys of an object, the others are filled in from the current
    /// data. A new element is already connected to its sequence flows when this is called.
    ///
    /// # Errors
    /// If the element cannot have this extension's data.
    fn write(&self, tx: &mut Transaction<'_>, element: Handle, value: &Value) -> Result<(), ModelError>;

    /// Describes this plug-in's custom data on `element` in a few words, for that element's line in a
    /// [`Brief`](crate::Brief) (a text summary of the diagram). The default is `key=JSON`.
    fn brief(&self, element: Element<'_>) -> Option<String> {
        self.read(element).map(|value| format!("{}={value}", self.key()))
    }

    /// Returns the validators ([`Check`]s) that this plug-in brings for its custom data. An editor runs them in
    /// addition to its own.
    fn checks(&self) -> Vec<Box<dyn Check>> {
        Vec::new()
    }

    /// Returns the small icons or badges that rendered pictures should show on `element` for this plug-in's custom
    /// data.
    fn decorations(&self, element: Element<'_>) -> Vec<Decoration> {
        let _ = element;
        Vec::new()
    }

    /// Returns lower-case word prefixes that mark a user's request as being about this plug-in's custom data. A small
    /// language model is offered that data only for such requests, since it makes fewer mistakes with fewer choices.
    fn keywords(&self) -> Vec<String> {
        vec![self.key().to_lowercase()]
    }

    /// Returns few-shot examples that show a small language model how to set this plug-in's custom data on an element.
    fn examples(&self) -> Vec<Example> {
        Vec::new()
    }

    /// Returns whether this plug-in also has custom data on sequence flows and on the file as a whole. Its JSON key is
    /// then accepted on the branches of an [outline](crate::outline) (the diagram as nested JSON) and at its top level.
    /// The top level stands for the process if the file has one process and no pools, and else for the root element.
    fn covers_flows_and_file(&self) -> bool {
        false
    }

    /// Returns whether this plug-in's custom data stays when a diagram is replaced by an [outline](crate::outline) (the
    /// diagram as nested JSON) that does not mention the data. By default, data that the outline lacks is removed.
    fn keeps_unmentioned(&self) -> bool {
        false
    }

    /// Returns whether this plug-in's custom data is left out of text summaries ([`Brief`](crate::Brief)) and of
    /// prompts for language models, to keep them short, until [`Extensions::showing_all`] asks for it.
    fn is_shown_on_request(&self) -> bool {
        false
    }

    /// Corrects the built-in fields of `step`, the JSON description that was just read from `element`, for which this
    /// plug-in's XML holds the real value. An example is a called process that an engine keeps in its own element.
    fn show_fields(&self, element: Element<'_>, step: &mut Step) {
        let _ = (element, step);
    }

    /// Moves the built-in fields that this plug-in stores in its own XML out of `step`, a JSON description about to be
    /// written to `element`, and into the plug-in's key of that step. It is the inverse of [`Extension::show_fields`].
    fn take_fields(&self, element: Element<'_>, step: &mut Step) {
        let _ = (element, step);
    }

    /// Fits this plug-in's custom data to an `element` that an edit has just added or given another BPMN type: adds
    /// defaults, and drops what the type cannot have. Data that the edit itself gives is written afterwards.
    ///
    /// # Errors
    /// Any error from the transaction's methods. The edit then fails.
    fn prepare(&self, tx: &mut Transaction<'_>, element: Handle) -> Result<(), ModelError> {
        let _ = (tx, element);
        Ok(())
    }

    /// Makes the follow-up changes that this plug-in needs after an edit, which `changes` records. An editor calls it
    /// once for each edit, before it adjusts the drawing and validates the result.
    ///
    /// # Errors
    /// Any error from the transaction's methods. The edit then fails.
    fn follow_edit(&self, tx: &mut Transaction<'_>, changes: &Changes) -> Result<(), ModelError> {
        let _ = (tx, changes);
        Ok(())
    }

    /// Returns whether a validation `problem`, which some validator found at the element `culprit`, is no fault where
    /// this plug-in applies, such as a timer in an engine's own syntax. An editor does not report such problems.
    fn accepts(&self, culprit: Element<'_>, problem: &Problem) -> bool {
        let _ = (culprit, problem);
        false
    }
}

/// The set of [`Extension`]s (plug-ins for custom data on BPMN elements) that an application has enabled, and its
/// [`CustomOperation`]s. It is cheap to clone.
#[derive(Clone, Default)]
#[must_use]
pub struct Extensions {
    all: Vec<Arc<dyn Extension>>,
    operations: Vec<Arc<dyn CustomOperation>>,
    shows_all: bool,
}

impl Extensions {
    /// Creates a set with no [`Extension`]s (plug-ins for custom data on BPMN elements), which is enough for plain
    /// BPMN.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an [`Extension`] (a plug-in for custom data on BPMN elements) to the set, replacing any that has the same
    /// [JSON key](Extension::key). To have a clash of keys refused instead, use [`Extensions::try_with`].
    pub fn with(mut self, extension: impl Extension + 'static) -> Self {
        self.all.retain(|known| known.key() != extension.key());
        self.all.push(Arc::new(extension));
        self
    }

    /// Adds an [`Extension`] (a plug-in for custom data on BPMN elements) to the set, after checking that it can work
    /// there.
    ///
    /// # Errors
    /// If its [JSON key](Extension::key) already has a meaning, or its [schema](Extension::schema) cannot be enforced.
    pub fn try_with(self, extension: impl Extension + 'static) -> Result<Self, ExtensionError> {
        let key = extension.key().to_owned();
        if is_host_key(&key) || [Step::KEYS, Branch::KEYS, Outline::KEYS].iter().any(|keys| keys.contains(&&*key)) {
            return Err(ExtensionError::ReservedKey { key });
        }
        if let Some(known) = self.iter().find(|known| known.key() == key) {
            return Err(ExtensionError::KeyTaken { key, namespace: known.namespace().to_owned() });
        }
        match json::unenforceable(&extension.schema()) {
            Some(cause) => Err(ExtensionError::Schema { key, cause }),
            None => Ok(self.with(extension)),
        }
    }

    /// Adds an application's own edit operation to the set, after checking that it can work there.
    ///
    /// # Errors
    /// If its [name](CustomOperation::name) is not legal or is taken, or its [schema](CustomOperation::schema) is not
    /// that of an object or cannot be enforced.
    pub fn try_with_operation(mut self, operation: impl CustomOperation + 'static) -> Result<Self, ExtensionError> {
        let (name, schema) = (operation.name().to_owned(), operation.schema());
        if !is_legal_name(&name) {
            return Err(ExtensionError::OperationName { name });
        }
        if self.operation(&name).is_some() {
            return Err(ExtensionError::OperationTaken { name });
        }
        let no_object = (schema["type"] != "object").then(|| "its `type` must be `object`".to_owned());
        if let Some(cause) = no_object.or_else(|| json::unenforceable(&schema)) {
            return Err(ExtensionError::Schema { key: name, cause });
        }
        self.operations.push(Arc::new(operation));
        Ok(self)
    }

    /// Iterates over the application's own edit operations in the order in which they were added.
    pub fn operations(&self) -> impl Iterator<Item = &dyn CustomOperation> {
        self.operations.iter().map(|operation| &**operation)
    }

    /// Returns the application's own edit operation with this name, if the set has one.
    pub fn operation(&self, name: &str) -> Option<&dyn CustomOperation> {
        self.operations().find(|operation| operation.name() == name)
    }

    /// Iterates over the enabled [`Extension`]s (plug-ins for custom data) in the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = &dyn Extension> {
        self.all.iter().map(|extension| &**extension)
    }

    /// Makes text summaries ([`Brief`](crate::Brief)) and prompts that use this set include the custom data of every
    /// plug-in, even of those that are [shown only on request](Extension::is_shown_on_request).
    pub fn showing_all(self) -> Self {
        Self { shows_all: true, ..self }
    }

    /// Returns the plug-ins of this set whose custom data appears in text summaries ([`Brief`](crate::Brief)) and in
    /// prompts: those not [shown only on request](Extension::is_shown_on_request), or all after
    /// [`Extensions::showing_all`].
    pub fn shown(&self) -> Self {
        self.only(|extension| self.shows_all || !extension.is_shown_on_request())
    }

    pub(crate) fn only(&self, keeps: impl Fn(&dyn Extension) -> bool) -> Self {
        let all = self.all.iter().filter(|extension| keeps(&***extension)).cloned().collect();
        Self { all, operations: self.operations.clone(), ..*self }
    }

    /// Reads each extension's valid data from an element, under its key.
    pub(crate) fn read(&self, element: Element<'_>) -> impl Iterator<Item = (String, Value)> {
        self.iter().filter_map(move |by| Some((by.key().to_owned(), read_valid(by, element)?.0?)))
    }

    /// Collects the small icons or badges that the [`Extension`]s in this set draw on `element` in rendered pictures.
    pub fn decorations(&self, element: Element<'_>) -> Vec<Decoration> {
        self.iter().flat_map(|extension| extension.decorations(element)).collect()
    }

    /// Adds each extension's key to the definitions of `Step` and `Branch` in a JSON Schema, such as the schema of edit
    /// operations.
    #[doc(hidden)]
    pub fn extend_schema(&self, schema: &mut Value) {
        if let Some(step) = schema.pointer_mut("/$defs/Step") {
            self.iter().for_each(|extension| add_key(step, extension));
        }
        if let Some(branch) = schema.pointer_mut("/$defs/Branch") {
            self.extend_wide_schema(branch);
        }
    }

    /// Adds the keys of the extensions that cover flows and the file to the JSON Schema of an object.
    #[doc(hidden)]
    pub fn extend_wide_schema(&self, object: &mut Value) {
        self.iter().filter(|extension| extension.covers_flows_and_file()).for_each(|it| add_key(object, it));
    }
}

/// The reason why [`Extensions::try_with`] refused an [`Extension`] (a plug-in for custom data on BPMN elements), or
/// [`Extensions::try_with_operation`] a [`CustomOperation`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ExtensionError {
    /// The extension's JSON key is a built-in key of an [outline](crate::outline) (the diagram as nested JSON), or starts
    /// with `x-`, as an application's own keys do.
    #[error("the key `{key}` has a meaning in outlines already; choose another, such as one that starts with `x_`")]
    #[non_exhaustive]
    ReservedKey {
        /// The JSON key of the extension that was refused.
        key: String,
    },
    /// Another extension in the set has the same JSON key.
    #[error("the key `{key}` is taken by the extension for {namespace}; choose another")]
    #[non_exhaustive]
    KeyTaken {
        /// The JSON key of the extension that was refused.
        key: String,
        /// The XML namespace of the extension that already has the key.
        namespace: String,
    },
    /// The extension's JSON Schema asks for something that would not be checked.
    #[error("the schema of `{key}` cannot be enforced: {cause}")]
    #[non_exhaustive]
    Schema {
        /// The JSON key of the extension, or the name of the operation, that was refused.
        key: String,
        /// The part of the JSON Schema that cannot be enforced, in words.
        cause: String,
    },
    /// The operation's name does not have the form that [`CustomOperation::name`] asks for.
    #[error("`{name}` cannot name an operation: start with `x_`, and use at most 64 ASCII letters, digits and `_`")]
    #[non_exhaustive]
    OperationName {
        /// The name of the operation that was refused.
        name: String,
    },
    /// Another operation in the set has the same name.
    #[error("there is an operation `{name}` already; choose another name")]
    #[non_exhaustive]
    OperationTaken {
        /// The name of the operation that was refused.
        name: String,
    },
}

fn add_key(object: &mut Value, extension: &dyn Extension) {
    object["properties"][extension.key()] = extension.schema();
    if let Some(order) = object["propertyOrdering"].as_array_mut() {
        order.push(extension.key().into());
    }
}

/// Reads an extension's data from an element. Returns the part that matches the extension's schema, and the faults of
/// the rest.
pub(crate) fn read_valid(extension: &dyn Extension, element: Element<'_>) -> Option<(Option<Value>, JsonError)> {
    let (value, schema) = (extension.read(element)?, extension.schema());
    let (value, faults) = json::strip_invalid(value, &schema);
    let fits = faults.faults().is_empty() || json::check(&value, &schema).faults().is_empty();
    Some((fits.then_some(value), faults))
}

impl fmt::Debug for Extensions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list()
            .entries(self.iter().map(Extension::key))
            .entries(self.operations().map(|it| it.name()))
            .finish()
    }
}

/// A few-shot example for an [`Extension`]: a user's request about one element, and the extension data that fulfils it.
/// Small language models are shown these in their prompt.
#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    kind: Kind,
    label: String,
    request: String,
    value: Value,
}

impl Example {
    /// Creates a few-shot example for an [`Extension`] (a plug-in for custom data): the user's `request`, about a lane,
    /// task or gateway of this `kind` and `label`, is fulfilled by setting that element's custom data to `value`.
    pub fn new(kind: Kind, label: impl Into<String>, request: impl Into<String>, value: Value) -> Self {
        Self { kind, label: label.into(), request: request.into(), value }
    }

    /// Returns the BPMN type of the element that the user's request in this few-shot example is about.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Returns the label of the BPMN element that the user's request in this few-shot example is about.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Returns the request of this few-shot example, in the words that a user would type.
    pub fn request(&self) -> &str {
        &self.request
    }

    /// Returns the answer of this few-shot example: the custom data, as JSON, that the [`Extension`] (a plug-in) should
    /// store on the BPMN element that the example's user request is about.
    pub fn value(&self) -> &Value {
        &self.value
    }
}
