//! The ways in which a setting is spelled in XML. Each is claimed only where it can be written back the same.

use bpmn_ir::Element;
use bpmn_ir::json::JsonError;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::xml::STANDARD;
use crate::{Engine, Item, Part};

/// Stands for an element's text where the name of an attribute is expected.
pub(super) const TEXT: &str = "#text";
const DECISION_FIELD: &str = "decisionTableReferenceKey";

#[derive(Clone, Copy)]
pub(crate) enum Place {
    Attribute(&'static str),
    /// An attribute of an extension element.
    Inside(&'static str, &'static str),
    /// The text of an extension element.
    Text(&'static str),
    /// Whether an extension element is there.
    Marker(&'static str),
    /// The attribute `topic`, beside a `type` with this value.
    Topic(&'static str),
    /// Flowable's decision: an injected field, beside the `type` `dmn`.
    DecisionField,
    Entries(List),
}

/// A list of extension elements of one name.
#[derive(Clone, Copy)]
pub(crate) struct List {
    /// The extension element around them, if there is one.
    container: Option<&'static str>,
    entry: &'static str,
    /// Each plain name in an entry, and the attribute that holds it.
    columns: &'static [(&'static str, &'static str)],
}

/// The items of an element, of which a setting reads and writes those on one part.
struct Items<'i> {
    all: &'i mut Vec<Item>,
    on: Part,
}

impl Items<'_> {
    /// Finds the only attribute or element of a name. Several are left alone, since engines differ on which counts.
    fn only(&self, name: &str, is_element: bool) -> Option<usize> {
        let fits = |item: &Item| item.on == self.on && item.name == name && item.is_element() == is_element;
        let at = self.all.iter().position(fits)?;
        Some(at).filter(|_| !self.all[at + 1..].iter().any(fits))
    }

    fn attribute(&self, name: &str) -> Option<&str> {
        self.all[self.only(name, false)?].value.as_deref().filter(|value| !value.is_empty())
    }

    fn take_attribute(&mut self, name: &str) -> Option<String> {
        self.attribute(name)?;
        self.all.remove(self.only(name, false)?).value
    }

    fn set_attribute(&mut self, name: &str, value: &str) {
        self.all.retain(|item| item.on != self.on || item.name != name || item.is_element());
        self.all.push(Item { on: self.on, ..Item::attribute(name, value) });
    }

    /// Takes something out of the only element of a name, and removes that element if it is then bare.
    fn take_from<T>(&mut self, name: &str, take: impl FnOnce(&mut Item) -> Option<T>) -> Option<T> {
        let at = self.only(name, true)?;
        let taken = take(&mut self.all[at])?;
        if self.all[at].is_bare() {
            _ = self.all.remove(at);
        }
        Some(taken)
    }

    /// Returns the first element of a name, which is added if there is none.
    fn element(&mut self, name: &str) -> &mut Item {
        let found = self.all.iter().position(|item| item.on == self.on && item.name == name && item.is_element());
        let at = found.unwrap_or(self.all.len());
        if found.is_none() {
            self.all.push(Item { on: self.on, ..Item::element(name) });
        }
        &mut self.all[at]
    }
}

impl Place {
    /// Returns the names of the attributes and extension elements that this place consists of.
    pub(crate) fn names(&self) -> Vec<&'static str> {
        match *self {
            Self::Attribute(name) | Self::Inside(name, _) | Self::Text(name) | Self::Marker(name) => vec![name],
            Self::Topic(_) => vec!["topic", "type"],
            Self::DecisionField => vec!["type", "field"],
            Self::Entries(list) => vec![list.container.unwrap_or(list.entry)],
        }
    }

    /// Reads a setting that is one attribute straight from the XML element that holds it.
    pub(crate) fn text<'m>(&self, engine: Engine, holder: Element<'m>) -> Option<&'m str> {
        let text = match *self {
            Self::Attribute(name) => match name.strip_prefix(STANDARD) {
                Some(name) => holder.attribute(name),
                None => engine.attribute(holder, name),
            },
            Self::Inside(name, attribute) => engine.extensions(holder, name).next()?.attribute(attribute),
            // Flowable takes Camunda's word for the type too.
            Self::Topic(kind) => engine
                .attribute(holder, "topic")
                .filter(|_| engine.attribute(holder, "type").is_some_and(|own| own == kind || own == "external")),
            _ => None,
        };
        text.filter(|text| !text.is_empty())
    }

    /// Removes the setting from `items`, and returns its value: a text, `true` or a list.
    pub(crate) fn take(&self, items: &mut Vec<Item>, on: Part) -> Option<Value> {
        let mut items = Items { all: items, on };
        let text = match *self {
            Self::Attribute(name) => items.take_attribute(name),
            Self::Inside(name, attribute) => items.take_from(name, |element| {
                element.attributes.get(attribute).filter(|value| !value.is_empty())?;
                element.attributes.remove(attribute)
            }),
            Self::Text(name) => {
                items.take_from(name, |element| Some(std::mem::take(&mut element.text)).filter(|text| !text.is_empty()))
            }
            Self::Marker(name) => return items.take_from(name, |element| element.is_bare().then_some(json!(true))),
            Self::Topic(kind) => {
                items.attribute("topic").filter(|_| items.attribute("type") == Some(kind))?;
                items.take_attribute("type").and(items.take_attribute("topic"))
            }
            Self::DecisionField => {
                let key = |field: &Item| Some(field.children.first()?.text.clone()).filter(|key| !key.is_empty());
                let at =
                    items.all.iter().position(|field| key(field).is_some_and(|key| *field == decision_field(&key)))?;
                items.attribute("type").filter(|kind| *kind == "dmn")?;
                let key = key(&items.all.remove(at));
                items.take_attribute("type").and(key)
            }
            Self::Entries(list) => return list.take(items),
        };
        text.map(Value::from)
    }

    /// Adds the setting to `items`.
    pub(crate) fn put(&self, items: &mut Vec<Item>, on: Part, value: &Value) -> Result<(), JsonError> {
        let mut items = Items { all: items, on };
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        match *self {
            Self::Attribute(name) => items.set_attribute(name, &text),
            Self::Inside(name, attribute) => _ = items.element(name).attributes.insert(attribute.to_owned(), text),
            Self::Text(name) => items.element(name).text = text,
            Self::Marker(_) if *value == false => {}
            Self::Marker(name) => _ = items.element(name),
            Self::Topic(kind) => {
                items.set_attribute("type", kind);
                items.set_attribute("topic", &text);
            }
            Self::DecisionField => {
                items.set_attribute("type", "dmn");
                items.all.retain(|item| !is_decision_field(item));
                items.all.insert(0, decision_field(&text));
            }
            Self::Entries(list) => return list.put(items, value),
        }
        Ok(())
    }
}

pub(crate) fn is_decision_field(item: &Item) -> bool {
    item.attributes.get("name").is_some_and(|name| name == DECISION_FIELD)
}

fn decision_field(key: &str) -> Item {
    let (attributes, text) = ([("name".to_owned(), DECISION_FIELD.to_owned())].into(), key.to_owned());
    Item { attributes, children: vec![Item { text, ..Item::element("string") }], ..Item::element("field") }
}

impl List {
    pub(super) const fn of(entry: &'static str, columns: &'static [(&'static str, &'static str)]) -> Place {
        Place::Entries(Self { container: None, entry, columns })
    }

    pub(super) const fn within(
        container: &'static str,
        entry: &'static str,
        columns: &'static [(&'static str, &'static str)],
    ) -> Place {
        Place::Entries(Self { container: Some(container), entry, columns })
    }

    fn take(&self, mut items: Items<'_>) -> Option<Value> {
        let has_text_column = self.columns.iter().any(|(_, name)| *name == TEXT);
        let take = |siblings: &mut Vec<Item>, on: Part| {
            let is_entry = |item: &Item| item.on == on && item.name == self.entry && item.is_element();
            if !has_text_column && siblings.iter().any(|item| is_entry(item) && !item.text.is_empty()) {
                return None;
            }
            let entries: Vec<_> = siblings.extract_if(.., |item| is_entry(item)).map(|it| self.to_json(it)).collect();
            (!entries.is_empty()).then(|| entries.into())
        };
        match self.container {
            Some(name) => items.take_from(name, |container| take(&mut container.children, Part::Element)),
            None => take(items.all, items.on),
        }
    }

    fn to_json(self, mut item: Item) -> Value {
        let mut entry = Map::new();
        for &(key, name) in self.columns {
            let text = || Some(item.text.clone()).filter(|text| !text.is_empty());
            let value = if name == TEXT { text() } else { item.attributes.remove(name) };
            entry.extend(value.map(|value| (key.to_owned(), value.into())));
        }
        entry.extend((!item.attributes.is_empty()).then(|| ("attributes".to_owned(), json!(item.attributes))));
        entry.extend((!item.children.is_empty()).then(|| ("children".to_owned(), json!(item.children))));
        entry.into()
    }

    fn put(&self, mut items: Items<'_>, value: &Value) -> Result<(), JsonError> {
        let entries = value.as_array().into_iter().flatten().map(|entry| self.to_item(entry));
        let entries = entries.collect::<Result<Vec<_>, _>>()?;
        let Some(container) = self.container else {
            items.all.extend(entries.into_iter().map(|entry| Item { on: items.on, ..entry }));
            return Ok(());
        };
        // Camunda's schemas put inputs before outputs.
        let siblings = &mut items.element(container).children;
        let at = if self.entry.starts_with("input") { 0 } else { siblings.len() };
        siblings.splice(at..at, entries);
        Ok(())
    }

    fn to_item(self, entry: &Value) -> Result<Item, JsonError> {
        let mut item = Item::element(self.entry);
        let mut faults = JsonError::default();
        for (key, value) in entry.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            match (key.as_str(), self.columns.iter().find(|(column, _)| column == key)) {
                ("attributes", _) => item.attributes.append(&mut Deserialize::deserialize(value)?),
                ("children", _) => item.children = Deserialize::deserialize(value)?,
                (_, Some((_, TEXT))) => item.text = Deserialize::deserialize(value)?,
                (_, Some((_, name))) => {
                    _ = item.attributes.insert((*name).to_owned(), Deserialize::deserialize(value)?)
                }
                (_, None) => {
                    let known: Vec<_> = self.columns.iter().map(|(column, _)| *column).collect();
                    faults.push(key, format!("this engine has none here; give `{}`", known.join("`, `")));
                }
            }
        }
        faults.into_result().map(|()| item)
    }
}
