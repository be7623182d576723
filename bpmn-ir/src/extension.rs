//! Extensions, which make custom XML data visible in outlines, briefs, schemas, checks and pictures.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use crate::json::{self, JsonError};
use crate::{Check, Decoration, Element, Handle, Kind, MaybeSend, ModelError, Transaction};

/// Support for custom data on BPMN elements. The data is stored in the file under its own XML namespace, and appears
/// under one JSON key in an [outline](crate::outline).
pub trait Extension: MaybeSend {
    /// Returns the URI of the XML namespace in which the extension stores its data.
    fn namespace(&self) -> &str;

    /// Returns the JSON key under which the extension's data appears on the elements of an [outline](crate::outline).
    /// It must differ from the built-in keys. Later releases may add built-in keys, but never one that starts with
    /// `x_`.
    fn key(&self) -> &str;

    /// Returns the JSON Schema of the extension's data on one element. The schema must not use `$ref`.
    fn schema(&self) -> Value;

    /// Reads the extension's data from an element as JSON, or returns `None` if the element has none. Parts that do not
    /// match [`Extension::schema`] are left out of outlines, with a note.
    fn read(&self, element: Element<'_>) -> Option<Value>;

    /// Replaces the extension's data on an element. `value` matches [`Extension::schema`], or is `null` to remove the
    /// data.
    ///
    /// `value` is complete: if an update gives only some keys of an object, the others are filled in from the current
    /// data. A new element is already connected to its sequence flows when this is called.
    ///
    /// # Errors
    /// If the element cannot have this extension's data.
    fn write(&self, tx: &mut Transaction<'_>, element: Handle, value: &Value) -> Result<(), ModelError>;

    /// Summarises the extension's data on an element in a few words, for that element's line in a
    /// [`Brief`](crate::Brief). The default is `key=JSON`.
    fn brief(&self, element: Element<'_>) -> Option<String> {
        self.read(element).map(|value| format!("{}={value}", self.key()))
    }

    /// Returns the extension's validation checks, which an editor runs in addition to its others.
    fn checks(&self) -> Vec<Box<dyn Check>> {
        Vec::new()
    }

    /// Returns the markers that rendered pictures should show on this element.
    fn decorations(&self, element: Element<'_>) -> Vec<Decoration> {
        let _ = element;
        Vec::new()
    }

    /// Returns lower-case word prefixes that mark a user's request as being about this extension. A small language
    /// model is offered the extension only for such requests, since it makes fewer mistakes with fewer choices.
    fn keywords(&self) -> Vec<String> {
        vec![self.key().to_lowercase()]
    }

    /// Returns few-shot examples that show a small language model how to use this extension.
    fn examples(&self) -> Vec<Example> {
        Vec::new()
    }
}

/// The set of [`Extension`]s that an application has enabled. It is cheap to clone.
#[derive(Clone, Default)]
#[must_use]
pub struct Extensions {
    all: Vec<Arc<dyn Extension>>,
}

impl Extensions {
    /// Creates an empty set of extensions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an extension to the set, replacing any that has the same [key](Extension::key).
    pub fn with(mut self, extension: impl Extension + 'static) -> Self {
        self.all.retain(|known| known.key() != extension.key());
        self.all.push(Arc::new(extension));
        self
    }

    /// Iterates over the extensions in the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = &dyn Extension> {
        self.all.iter().map(|extension| &**extension)
    }

    /// Collects the markers that all extensions in the set draw on this element.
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
    /// Creates an example in which `request`, about a lane, task or gateway of this `kind` and `label`, is fulfilled by
    /// setting the extension's data to `value`.
    pub fn new(kind: Kind, label: impl Into<String>, request: impl Into<String>, value: Value) -> Self {
        Self { kind, label: label.into(), request: request.into(), value }
    }

    /// Returns the kind of the element that the example's request is about.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Returns the label of the element that the example's request is about.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Returns the example's request, in the words that a user would type.
    pub fn request(&self) -> &str {
        &self.request
    }

    /// Returns the extension data that fulfils the example's request.
    pub fn value(&self) -> &Value {
        &self.value
    }
}
