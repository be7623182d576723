//! Copies an engine's attributes and elements out of a model.

use std::collections::BTreeMap;

use bpmn_ir::{Element, Kind};
use serde::{Deserialize, Serialize};

use super::Part;
use crate::Engine;
use crate::engine::is_engine_namespace;

/// The prefix of the names that are BPMN's own.
pub(crate) const STANDARD: &str = "bpmn:";
pub(super) const BPMN: &str = "http://www.omg.org/spec/BPMN/20100524/MODEL";
pub(super) const XSI: &str = "http://www.w3.org/2001/XMLSchema-instance";
/// Deeper elements are left in the file and not copied, since an outline that held them might be too deep to parse.
const DEEPEST: usize = 16;

/// BPMN's own attributes that engines read and that an outline has no field for.
pub(super) const STANDARD_ATTRIBUTES: [&str; 5] =
    ["language", "ordering", "cancelRemainingInstances", "errorRef", "signalRef"];
/// BPMN's own elements that engines read and that an outline has no field for.
pub(super) const STANDARD_ELEMENTS: [Kind; 11] = [
    Kind::LoopDataInputRef,
    Kind::LoopDataOutputRef,
    Kind::InputDataItem,
    Kind::OutputDataItem,
    Kind::HumanPerformer,
    Kind::PotentialOwner,
    Kind::CompletionCondition,
    Kind::DataObject,
    Kind::Message,
    Kind::Signal,
    Kind::Error,
];

/// An XML attribute or element that a process engine reads, as an owned value. It is an attribute if it has a `value`.
///
/// A bare name is in the engine's own namespace. BPMN's own names start with `bpmn:`, and any other is `{URI}name`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct Item {
    /// Which XML element holds this attribute or extension element: the BPMN element itself, or a part of it.
    #[serde(default, skip_serializing_if = "Part::is_element")]
    pub on: Part,
    /// The XML name of the attribute or element, with no prefix if it is in the engine's own namespace.
    pub name: String,
    /// The value, if this item is an XML attribute and not an element.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The attributes by name, if this item is an XML element.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub attributes: BTreeMap<String, String>,
    /// The text inside, if this item is an XML element.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
    /// The child elements, if this item is an XML element.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Item>,
}

impl Item {
    /// Creates an XML attribute in the engine's namespace, for the BPMN element itself.
    pub fn attribute(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { value: Some(value.into()), ..Self::element(name) }
    }

    /// Creates an empty extension element in the engine's namespace, for the BPMN element itself.
    pub fn element(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub(crate) fn is_element(&self) -> bool {
        self.value.is_none()
    }

    /// Returns whether this is an element with nothing in it.
    pub(crate) fn is_bare(&self) -> bool {
        self.is_element() && self.attributes.is_empty() && self.text.is_empty() && self.children.is_empty()
    }

    pub(super) fn copy(engine: Engine, element: Element<'_>) -> Option<Self> {
        Self::copy_within(engine, element, DEEPEST)
    }

    fn copy_within(engine: Engine, element: Element<'_>, levels: usize) -> Option<Self> {
        let levels = levels.checked_sub(1)?;
        let attribute = |attribute: bpmn_ir::Attribute<'_>| match (attribute.namespace(), attribute.value()) {
            (None, value) => (attribute.name().to_owned(), value.to_owned()),
            // The prefix of a BPMN type means nothing outside its file, and the writer adds the right one.
            (Some(XSI), value) if element.namespace() == BPMN => {
                (format!("{{{XSI}}}{}", attribute.name()), value.rsplit(':').next().unwrap_or(value).to_owned())
            }
            (Some(uri), value) => (format!("{{{uri}}}{}", attribute.name()), value.to_owned()),
        };
        let children = element.children().map(|child| Self::copy_within(engine, child, levels));
        Some(Self {
            attributes: element.attributes().map(attribute).collect(),
            text: Some(element.text()).filter(|text| !text.trim().is_empty()).unwrap_or_default().into_owned(),
            children: children.collect::<Option<_>>()?,
            ..Self::element(name_of(engine, element.namespace(), element.local_name()))
        })
    }
}

fn name_of(engine: Engine, namespace: &str, name: &str) -> String {
    match namespace {
        _ if engine.namespaces().contains(&namespace) => name.to_owned(),
        BPMN => format!("{STANDARD}{name}"),
        _ => format!("{{{namespace}}}{name}"),
    }
}

/// Copies the engines' attributes and elements of a BPMN element and its parts.
pub(crate) fn items_of(engine: Engine, element: Element<'_>) -> Vec<Item> {
    let mut items = Vec::new();
    for (on, holder) in Part::ALL.into_iter().filter_map(|part| Some((part, part.of(element)?))) {
        let attributes = attributes_of(engine, holder).map(|(name, _, value)| Item::attribute(name, value));
        let elements = elements_of(holder).filter_map(|element| Item::copy(engine, element));
        items.extend(attributes.chain(elements).map(|item| Item { on, ..item }));
    }
    items
}

/// Iterates over the attributes that engines read from `holder`: each one's item name, namespace and value.
pub(super) fn attributes_of(engine: Engine, holder: Element<'_>) -> impl Iterator<Item = (String, &str, &str)> {
    holder.attributes().filter_map(move |attribute| {
        let (name, value) = (attribute.name(), attribute.value());
        let Some(namespace) = attribute.namespace() else {
            // A reference that resolves is the outline's own; one that does not is a bare code or name.
            let own = STANDARD_ATTRIBUTES.into_iter().find(|&own| own == name)?;
            // An outline has no empty expression, so the language of one has no place there.
            if own == "language" && holder.text().trim().is_empty() && !has_settings(holder) {
                return None;
            }
            return holder.target_of(own).is_none().then(|| (format!("{STANDARD}{name}"), "", value));
        };
        // Of two attributes with one name, the engine reads that in its first namespace.
        let read = || engine.namespaces().iter().find(|uri| holder.attribute_in(uri, name).is_some());
        let is_read = || read().is_some_and(|uri| *uri == namespace);
        is_engine_namespace(namespace)
            .then(|| (if is_read() { name.to_owned() } else { format!("{{{namespace}}}{name}") }, namespace, value))
    })
}

/// Iterates over the extension elements and standard children that engines read from `holder`.
pub(super) fn elements_of(holder: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    let is_unshown = move |child: &Element<'_>| match child.kind() {
        Kind::CompletionCondition => holder.kind() == Kind::AdHocSubProcess,
        // One that has a reference is the outline's own. Flowable takes any other as a variable.
        Kind::DataObject => child.referrers().next().is_none(),
        Kind::Message | Kind::Signal | Kind::Error => {
            let users: Vec<_> = child.referrers().map(|reference| reference.holder().kind()).collect();
            users.iter().all(|kind| *kind == Kind::Foreign) && (has_settings(*child) || !users.is_empty())
        }
        kind => STANDARD_ELEMENTS.contains(&kind),
    };
    let extensions = holder.vendor_elements().filter(|element| is_engine_namespace(element.namespace()));
    extensions.chain(holder.children().filter(is_unshown))
}

fn has_settings(element: Element<'_>) -> bool {
    let of_attributes = element.attributes().filter_map(|attribute| attribute.namespace());
    of_attributes.chain(element.vendor_elements().map(Element::namespace)).any(is_engine_namespace)
}
