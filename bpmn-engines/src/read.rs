//! Reads an element's settings.

use bpmn_ir::{Element, Kind};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::engine::platform_version;
use crate::settings::SCHEMA;
use crate::table::Row;
use crate::xml::items_of;
use crate::{Engine, Item, Part, Settings};

/// Settings as JSON, by their plain names.
pub(crate) type Values = Map<String, Value>;

impl Engine {
    /// Reads the settings that this engine takes from a BPMN element. For the root element, and for the only process of
    /// a file without pools, they include the platform.
    pub fn settings(self, element: Element<'_>) -> Settings {
        let mut settings = Settings::deserialize(&Value::Object(self.values(element))).unwrap_or_default();
        settings.called_process = self.text(element, "called_process").map(str::to_owned);
        settings
    }

    /// Reads one setting that is a single text, such as `job_type`, without copying it.
    #[doc(hidden)]
    pub fn text<'m>(self, element: Element<'m>, key: &str) -> Option<&'m str> {
        if key == "called_process" && self != Self::Camunda8 && element.kind() == Kind::CallActivity {
            return element.attribute("calledElement").filter(|called| !called.is_empty());
        }
        let row = self.row(element, key)?;
        row.place.text(self, row.part(element).of(element)?)
    }

    /// Finds the XML element from which this engine reads an attribute or extension element that is meant for
    /// `element`, such as the loop for a collection. Returns `None` if that is `element` itself, or unknown.
    #[doc(hidden)]
    pub fn holder<'m>(self, element: Element<'m>, name: &str) -> Option<Element<'m>> {
        self.part_for(element, name).filter(|part| !part.is_element())?.of(element)
    }

    pub(crate) fn part_for(self, element: Element<'_>, name: &str) -> Option<Part> {
        self.rows().find(|row| row.place.names().contains(&name) && row.fits(element)).map(|row| row.part(element))
    }

    /// Returns an attribute in one of this engine's namespaces.
    pub(crate) fn attribute<'m>(self, element: Element<'m>, name: &str) -> Option<&'m str> {
        self.namespaces().iter().find_map(|namespace| element.attribute_in(namespace, name))
    }

    /// Iterates over the extension elements of a name in this engine's namespaces.
    pub(crate) fn extensions<'m>(self, element: Element<'m>, name: &str) -> impl Iterator<Item = Element<'m>> {
        element.vendor_elements().filter(move |part| self.owns(*part, name))
    }

    /// Returns whether an XML element has this name in one of this engine's namespaces.
    pub(crate) fn owns(self, element: Element<'_>, name: &str) -> bool {
        element.local_name() == name && self.namespaces().contains(&element.namespace())
    }

    pub(crate) fn values(self, element: Element<'_>) -> Values {
        let mut values = self.values_in(element, items_of(self, element));
        if is_whole_file(element) {
            let model = element.model();
            let namespace = Some(self.namespace_in(model)).filter(|uri| *uri != self.namespaces()[0]);
            let file = [
                ("platform", Some(self.name())),
                ("platform_version", platform_version(model)),
                ("namespace", namespace),
            ];
            values.extend(file.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?.into()))));
        }
        values
    }

    /// Gives plain names to as many of an element's items as possible, and lists the rest under `other`.
    pub(crate) fn values_in(self, element: Element<'_>, mut items: Vec<Item>) -> Values {
        let mut values = Values::new();
        for row in self.named_rows(element) {
            if items.is_empty() {
                break;
            }
            values.extend(take(row, element, &mut items).map(|value| (row.key.to_owned(), value)));
        }
        values.extend((!items.is_empty()).then(|| ("other".to_owned(), json!(items))));
        values
    }

    /// Iterates over the settings that an element can have. Of several rows for one name, the first that fits counts.
    pub(crate) fn named_rows(self, element: Element<'_>) -> impl Iterator<Item = &'static Row> {
        let mut seen = vec![""];
        self.rows().filter(move |row| {
            let is_first = !seen.contains(&row.key) && row.fits(element);
            seen.extend(is_first.then_some(row.key));
            is_first
        })
    }
}

/// Takes a row's setting out of `items`. A flag that is neither `true` nor `false` stays there.
fn take(row: &Row, element: Element<'_>, items: &mut Vec<Item>) -> Option<Value> {
    let value = row.place.take(items, row.part(element))?;
    match value.as_str().filter(|_| SCHEMA["properties"][row.key]["type"] == "boolean").map(str::parse::<bool>) {
        None => Some(value),
        Some(Ok(flag)) => Some(flag.into()),
        Some(Err(_)) => row.place.put(items, row.part(element), &value).ok().and(None),
    }
}

/// Returns whether an element stands for the whole file in an outline.
pub(crate) fn is_whole_file(element: Element<'_>) -> bool {
    element.kind() == Kind::Definitions || Part::Definitions.of(element).is_some()
}
