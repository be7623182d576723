//! Extensions: a vocabulary of somebody's own that shows in outlines, briefs, schemas, checks and pictures.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use crate::{Check, Element, Handle, MaybeSend, ModelError, Transaction};

/// Data in a namespace of its own, which elements carry in the file and under one key in an outline.
pub trait Extension: MaybeSend {
    /// The XML namespace of its data.
    fn namespace(&self) -> &str;

    /// Its key on the elements of an outline. It must not be one of the outline's own.
    fn key(&self) -> &str;

    /// The JSON Schema of the value under that key, without `$ref`.
    fn schema(&self) -> Value;

    /// Its part of an element, if that has one.
    fn read(&self, element: Element<'_>) -> Option<Value>;

    /// Replaces its part of an element. The value fits [`Extension::schema`], or is `null` to remove the part.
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

    /// Adds their keys to a schema that describes elements of an outline, such as that of a batch.
    pub fn extend_schema(&self, schema: &mut Value) {
        let Some(step) = schema.pointer_mut("/$defs/Step") else { return };
        for extension in self.iter() {
            step["properties"][extension.key()] = extension.schema();
            step["propertyOrdering"].as_array_mut().into_iter().for_each(|order| order.push(extension.key().into()));
        }
    }
}

impl fmt::Debug for Extensions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.iter().map(Extension::key)).finish()
    }
}

/// A marker on a shape: lines and text in a box of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Decoration {
    anchor: Anchor,
    size: (f64, f64),
    paths: Vec<String>,
    text: Option<String>,
}

/// Where on its element a [`Decoration`] stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Anchor {
    /// In the top left corner.
    TopLeft,
    /// In the top right corner.
    TopRight,
    /// In the bottom left corner.
    BottomLeft,
    /// In the middle of the bottom side.
    Bottom,
    /// In the bottom right corner.
    BottomRight,
}

impl Decoration {
    /// An empty box of this width and height in pixels.
    pub fn new(anchor: Anchor, width: f64, height: f64) -> Self {
        Self { anchor, size: (width, height), paths: Vec::new(), text: None }
    }

    /// Adds a line, as SVG path data measured from the box's top left corner.
    pub fn with_path(mut self, path: impl Into<String>) -> Self {
        self.paths.push(path.into());
        self
    }

    /// Sets the text in the middle of the box.
    pub fn with_text(mut self, text: impl Into<String>) -> Self {
        self.text = Some(text.into());
        self
    }

    /// Where it stands.
    pub fn anchor(&self) -> Anchor {
        self.anchor
    }

    /// Its width and height.
    pub fn size(&self) -> (f64, f64) {
        self.size
    }

    /// Its lines.
    pub fn paths(&self) -> &[String] {
        &self.paths
    }

    /// Its text.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }
}
