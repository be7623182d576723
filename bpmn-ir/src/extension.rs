//! Extensions: a vocabulary of somebody's own that shows in outlines, briefs, schemas, checks and pictures.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use crate::json::{self, JsonError};
use crate::{Check, Decoration, Element, Handle, Kind, MaybeSend, ModelError, Transaction};

/// Data in a namespace of its own, which elements carry in the file and under one key in an outline.
pub trait Extension: MaybeSend {
    /// The XML namespace of its data.
    fn namespace(&self) -> &str;

    /// Its key on the elements of an outline. It must not be one of the outline's own. Those grow from release to
    /// release, and never start with `x_`.
    fn key(&self) -> &str;

    /// The JSON Schema of the value under that key, without `$ref`.
    fn schema(&self) -> Value;

    /// Its part of an element, if that has one. An outline leaves out what does not fit the schema, with a note.
    fn read(&self, element: Element<'_>) -> Option<Value>;

    /// Replaces its part of an element. The value fits [`Extension::schema`], or is `null` to remove the part.
    ///
    /// If an update gives only some keys of an object, the others are filled in first. New elements have their flows.
    ///
    /// # Errors
    /// If the element cannot have such a part.
    fn write(&self, tx: &mut Transaction<'_>, element: Handle, value: &Value) -> Result<(), ModelError>;

    /// A few words on an element for the brief.
    fn brief(&self, element: Element<'_>) -> Option<String> {
        self.read(element).map(|value| format!("{}={value}", self.key()))
    }

    /// Its own rules, which an editor runs beside the others.
    fn checks(&self) -> Vec<Box<dyn Check>> {
        Vec::new()
    }

    /// The markers that a picture of an element should show.
    fn decorations(&self, element: Element<'_>) -> Vec<Decoration> {
        let _ = element;
        Vec::new()
    }

    /// The starts of words, in lower case, of which a request about it has one. A small language model is offered
    /// the extension only then, since it errs less with less to choose from.
    fn keywords(&self) -> Vec<String> {
        vec![self.key().to_lowercase()]
    }

    /// What a small language model is then shown.
    fn examples(&self) -> Vec<Example> {
        Vec::new()
    }
}

/// The extensions that a host has chosen. Cheap to clone.
#[derive(Clone, Default)]
pub struct Extensions {
    all: Vec<Arc<dyn Extension>>,
}

impl Extensions {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one, in place of any with the same key.
    pub fn with(mut self, extension: impl Extension + 'static) -> Self {
        self.all.retain(|known| known.key() != extension.key());
        self.all.push(Arc::new(extension));
        self
    }

    /// All of them, in the order added.
    pub fn iter(&self) -> impl Iterator<Item = &dyn Extension> {
        self.all.iter().map(|extension| &**extension)
    }

    /// The decorations that all of them give an element.
    pub fn decorations(&self, element: Element<'_>) -> Vec<Decoration> {
        self.iter().flat_map(|extension| extension.decorations(element)).collect()
    }

    /// Adds their keys to a schema that describes elements of an outline, such as that of a batch.
    #[doc(hidden)]
    pub fn extend_schema(&self, schema: &mut Value) {
        let Some(step) = schema.pointer_mut("/$defs/Step") else { return };
        for extension in self.iter() {
            step["properties"][extension.key()] = extension.schema();
            step["propertyOrdering"].as_array_mut().into_iter().for_each(|order| order.push(extension.key().into()));
        }
    }
}

/// An extension's part of an element as far as it fits the schema, and the faults of the rest.
pub(crate) fn sifted(extension: &dyn Extension, element: Element<'_>) -> Option<(Option<Value>, JsonError)> {
    let (value, schema) = (extension.read(element)?, extension.schema());
    let (value, faults) = json::sift(value, &schema);
    let fits = faults.faults().is_empty() || json::check(&value, &schema).faults().is_empty();
    Some((fits.then_some(value), faults))
}

impl fmt::Debug for Extensions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.iter().map(Extension::key)).finish()
    }
}

/// A request in plain words about one element, and the value that it asks for. Small language models learn from these.
#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    kind: Kind,
    label: String,
    request: String,
    value: Value,
}

impl Example {
    /// A request about a lane, task or gateway with this label.
    pub fn new(kind: Kind, label: impl Into<String>, request: impl Into<String>, value: Value) -> Self {
        Self { kind, label: label.into(), request: request.into(), value }
    }

    /// The kind of the element.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Its label.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// What the user says.
    pub fn request(&self) -> &str {
        &self.request
    }

    /// What goes under the extension's key.
    pub fn value(&self) -> &Value {
        &self.value
    }
}
