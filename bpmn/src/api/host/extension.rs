//! A host's own extension. Its code turns the XML in its namespace into a value, and a value into such XML.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Line;
use crate::ir::{Anchor, Decoration, Element, Extension, Handle, ModelError, Transaction, VendorElement};

/// An extension whose data the host reads and writes itself.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CustomExtension {
    /// The key of its data on the elements of outlines and operations. Those that start with `x_` will always be free.
    key: String,
    /// The URI of the XML namespace that holds its data.
    namespace: String,
    /// The JSON Schema of its data on one element.
    schema: Map<String, Value>,
    /// Lower-case word prefixes that mark a request to a small language model as being about this data.
    keywords: Option<Vec<String>>,
    /// Any text by which the host finds the extension's code.
    callback: String,
}

/// What an element has in the extension's namespace.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Stored {
    attributes: BTreeMap<String, String>,
    elements: Vec<VendorElement>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reading {
    value: Option<Value>,
    brief: Option<String>,
    badge: Option<String>,
}

pub(crate) struct HostExtension {
    line: Line,
    custom: CustomExtension,
}

impl HostExtension {
    pub(crate) fn new(line: Line, custom: CustomExtension) -> Self {
        Self { line, custom }
    }

    fn own_elements<'m>(&self, element: Element<'m>) -> impl Iterator<Item = Element<'m>> {
        element.vendor_elements().filter(|own| own.namespace() == self.namespace())
    }

    fn stored(&self, element: Element<'_>) -> Stored {
        let attributes = element.attributes().filter(|own| own.namespace() == Some(self.namespace()));
        Stored {
            attributes: attributes.map(|own| (own.name().to_owned(), own.value().to_owned())).collect(),
            elements: self.own_elements(element).flat_map(VendorElement::read).collect(),
        }
    }

    fn call<T: serde::de::DeserializeOwned>(&self, method: &str, element: Element<'_>, data: Value) -> Option<T> {
        let request = json!({method: {"callback": self.custom.callback, "type": element.local_name(), "data": data}});
        self.line.call(format_args!("the extension `{}`, at {element},", self.key()), &request)
    }

    fn reading(&self, element: Element<'_>) -> Option<Reading> {
        let stored = Some(self.stored(element)).filter(|it| !(it.attributes.is_empty() && it.elements.is_empty()))?;
        self.call("read", element, json!(stored))
    }
}

impl Extension for HostExtension {
    fn namespace(&self) -> &str {
        &self.custom.namespace
    }

    fn key(&self) -> &str {
        &self.custom.key
    }

    fn schema(&self) -> Value {
        self.custom.schema.clone().into()
    }

    fn read(&self, element: Element<'_>) -> Option<Value> {
        self.reading(element)?.value
    }

    fn write(&self, tx: &mut Transaction<'_>, element: Handle, value: &Value) -> Result<(), ModelError> {
        let view = tx.element(element)?;
        let new = if value.is_null() { Some(Stored::default()) } else { self.call("write", view, value.clone()) };
        let new = new.ok_or_else(|| ModelError::Arguments(self.line.failure().clone().unwrap_or_default()))?;
        let (old_attributes, mut old_elements) = (
            self.stored(view).attributes,
            self.own_elements(view).map(Element::handle).collect::<Vec<_>>().into_iter(),
        );
        for name in old_attributes.keys().chain(new.attributes.keys()) {
            tx.set_vendor_attribute(element, self.namespace(), name, new.attributes.get(name).map(String::as_str))?;
        }
        for new in &new.elements {
            match old_elements.next() {
                Some(old) => tx.replace_vendor_element(old, new)?,
                None => tx.add_vendor_element(element, new)?,
            };
        }
        old_elements.try_for_each(|old| tx.remove_vendor_element(old))
    }

    fn brief(&self, element: Element<'_>) -> Option<String> {
        let Reading { value, brief, .. } = self.reading(element)?;
        brief.or_else(|| Some(format!("{}={}", self.key(), value?)))
    }

    fn decorations(&self, element: Element<'_>) -> Vec<Decoration> {
        /// Wide enough for most letters in a marker's font.
        const LETTER: f64 = 7.0;
        let badge = |text: String| {
            Decoration::new(Anchor::TopRight, LETTER * text.chars().count() as f64, 2.0 * LETTER).with_text(text)
        };
        self.reading(element).and_then(|reading| reading.badge).map(badge).into_iter().collect()
    }

    fn keywords(&self) -> Vec<String> {
        self.custom.keywords.clone().unwrap_or_else(|| vec![self.key().trim_start_matches("x_").to_lowercase()])
    }
}
