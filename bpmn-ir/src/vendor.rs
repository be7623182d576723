//! Vendor XML as an owned value that is independent of any model.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::syntax::Namespace;
use crate::{Element, ModelError};

/// An owned XML element from a vendor's namespace, with its attributes, text and children.
///
/// [`Transaction::add_vendor_element`](crate::Transaction::add_vendor_element) adds one to a model. It cannot contain
/// comments, and its text is written before its children.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("propertyOrdering" = ["namespace", "name", "attributes", "text", "children"]))]
#[schemars(description = "A vendor's XML element with all inside it.\n\n\
    [`Transaction::add_vendor_element`](crate::Transaction::add_vendor_element) writes one. It holds no comments, and\n\
    its text comes before its children.")]
#[must_use]
pub struct VendorElement {
    /// The URI of its namespace.
    pub(crate) namespace: String,
    /// Its name, without a prefix.
    pub(crate) name: String,
    /// Its attributes by name. One in a namespace is written `{URI}name`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) attributes: BTreeMap<String, String>,
    /// The text inside it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) text: String,
    /// The elements inside it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) children: Vec<VendorElement>,
}

impl VendorElement {
    /// Creates an empty XML element with this namespace URI and local name.
    pub fn new(namespace: impl Into<String>, name: impl Into<String>) -> Self {
        let (attributes, text, children) = Default::default();
        Self { namespace: namespace.into(), name: name.into(), attributes, text, children }
    }

    /// Makes an owned copy of the vendor XML `element` and its descendants, independent of its BPMN model. Use it on
    /// the results of [`Element::vendor_elements`].
    ///
    /// # Errors
    /// [`ModelError::Unsuitable`] if the element is more than 48 levels deep, since its JSON form would come near the
    /// depth limit of JSON parsers.
    pub fn read(element: Element<'_>) -> Result<Self, ModelError> {
        let too_deep = || ModelError::unsuitable(element, "nests too deep to copy; walk its `children` instead");
        Self::read_within(element, 48).ok_or_else(too_deep)
    }

    fn read_within(element: Element<'_>, levels: usize) -> Option<Self> {
        let levels = levels.checked_sub(1)?;
        let attributes = element.attributes().map(|a| {
            let name = a.namespace().map_or_else(|| a.name().to_owned(), |uri| format!("{{{uri}}}{}", a.name()));
            (name, a.value().to_owned())
        });
        Some(Self {
            attributes: attributes.collect(),
            text: Some(element.text()).filter(|text| !text.trim().is_empty()).unwrap_or_default().into_owned(),
            children: element.children().map(|child| Self::read_within(child, levels)).collect::<Option<_>>()?,
            ..Self::new(element.namespace(), element.local_name())
        })
    }

    /// Sets an attribute of the element. Write the name of a namespaced attribute as `{URI}name`.
    pub fn with_attribute(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.attributes.insert(name.into(), value.into());
        self
    }

    /// Sets the element's text content.
    pub fn with_text(mut self, text: impl Into<String>) -> Self {
        self.text = text.into();
        self
    }

    /// Appends a child element.
    pub fn with_child(mut self, child: Self) -> Self {
        self.children.push(child);
        self
    }

    /// Returns the URI of the element's namespace.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// Returns the element's name without a prefix.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Iterates over the element's attributes as name and value, sorted by name. A namespaced attribute is named
    /// `{URI}name`.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.attributes.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Returns the element's text content. [`VendorElement::read`] leaves it empty if the source has only white space.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the element's child elements.
    pub fn children(&self) -> &[Self] {
        &self.children
    }
}

impl<'m> Element<'m> {
    /// Iterates over the `xmlns` declarations on this element, as prefix and namespace URI. Those of the root suggest
    /// which tool or engine a file is for.
    pub fn declared_namespaces(self) -> impl Iterator<Item = (&'m str, &'m str)> {
        let tree = &self.model().tree;
        let declarations = tree.attributes_of(self.content()).iter().filter(|a| a.namespace == Namespace::XMLNS);
        declarations.map(|a| (tree.str(a.local), tree.str(a.value)))
    }
}
