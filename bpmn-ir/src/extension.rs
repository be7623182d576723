//! Extensions, which make custom XML data visible in outlines, briefs, schemas, checks and pictures.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use crate::json::{self, JsonError};
use crate::{Check, Decoration, Element, Handle, Kind, MaybeSend, ModelError, Transaction};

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
    /// `$ref`.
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
}

/// The set of [`Extension`]s (plug-ins for custom data on BPMN elements) that an application has enabled. It is cheap
/// to clone.
#[derive(Clone, Default)]
#[must_use]
pub struct Extensions {
    all: Vec<Arc<dyn Extension>>,
}

impl Extensions {
    /// Creates a set with no [`Extension`]s (plug-ins for custom data on BPMN elements), which is enough for plain
    /// BPMN.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an [`Extension`] (a plug-in for custom data on BPMN elements) to the set, replacing any that has the same
    /// [JSON key](Extension::key).
    pub fn with(mut self, extension: impl Extension + 'static) -> Self {
        self.all.retain(|known| known.key() != extension.key());
        self.all.push(Arc::new(extension));
        self
    }

    /// Iterates over the enabled [`Extension`]s (plug-ins for custom data) in the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = &dyn Extension> {
        self.all.iter().map(|extension| &**extension)
    }

    /// Collects the small icons or badges that the [`Extension`]s in this set draw on `element` in rendered pictures.
    pub fn decorations(&self, element: Element<'_>) -> Vec<Decoration> {
        self.iter().flat_map(|extension| extension.decorations(element)).collect()
    }

    /// Adds each extension's key to the definition of `Step` in a JSON Schema, such as the schema of edit operations.
    #[doc(hidden)]
    pub fn extend_schema(&self, schema: &mut Value) {
        let Some(step) = schema.pointer_mut("/$defs/Step") else { return };
        for extension in self.iter() {
            step["properties"][extension.key()] = extension.schema();
            if let Some(order) = step["propertyOrdering"].as_array_mut() {
                order.push(extension.key().into());
            }
        }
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
        out.debug_list().entries(self.iter().map(Extension::key)).finish()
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
