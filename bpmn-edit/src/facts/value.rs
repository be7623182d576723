//! One value of a field, and when values in two models are equal.

use bpmn_ir::text::quoted;
use bpmn_ir::{Element, Handle, Kind};

use super::{FieldValue, Forward, brief_name, owner};

pub(crate) struct Value {
    /// The value as it is written in the file.
    pub(crate) text: String,
    /// The namespace of vendor data, or else empty.
    pub(super) namespace: String,
    pub(crate) referent: Option<Referent>,
}

/// The element whose id a value is.
pub(crate) struct Referent {
    /// The element itself, or the subject that it is a part of.
    pub(crate) subject: Handle,
    name: String,
    short_name: String,
    is_part: bool,
    is_unnamed: bool,
    /// Whether BPMN defines the value as a reference. Other values may equal an id by chance.
    pub(crate) is_reference: bool,
}

impl Value {
    pub(super) fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), namespace: String::new(), referent: None }
    }

    pub(crate) fn reference(target: Element<'_>) -> Self {
        Self { referent: Some(Referent::of(target, true)), ..Self::plain(target.id().unwrap_or_default()) }
    }

    /// Vendor data may hold an element's id too, and a tool that makes new ids then changes both.
    pub(super) fn vendor(holder: Element<'_>, namespace: &str, text: &str) -> Self {
        let referent = holder.model().with_id(text).next().map(|target| Referent::of(target, false));
        Self { text: text.to_owned(), namespace: namespace.to_owned(), referent }
    }

    /// The value in a form that stays the same if a referenced element gets another id but keeps its label.
    pub(super) fn wording(&self) -> &str {
        self.referent.as_ref().filter(|to| to.is_reference).map_or(&self.text, |to| &to.short_name)
    }

    /// References are equal if they lead to matching elements, whatever the ids are.
    pub(super) fn equals(&self, new: &Self, forward: Forward<'_>) -> bool {
        let is_same = match (&self.referent, &new.referent) {
            (Some(was), Some(now)) => {
                let has_same_id = was.is_unnamed && now.is_unnamed && self.text == new.text;
                let is_same = forward(was.subject) == Some(now.subject) && (was.part() == now.part() || has_same_id);
                is_same || !was.is_reference && self.text == new.text
            }
            _ => self.text == new.text,
        };
        is_same && self.namespace == new.namespace
    }

    pub(crate) fn to_field_value(&self) -> FieldValue {
        let text = self.text.clone();
        match &self.referent {
            Some(Referent { name, short_name, is_reference: true, .. }) => FieldValue::Element {
                id: Some(text).filter(|id| !id.is_empty()),
                name: name.clone(),
                short_name: short_name.clone(),
            },
            _ if self.namespace.is_empty() => FieldValue::Text(text),
            _ => FieldValue::Vendor { text, namespace: self.namespace.clone() },
        }
    }
}

impl Referent {
    fn of(target: Element<'_>, is_reference: bool) -> Self {
        let subject = owner(target).unwrap_or(target);
        let is_part = subject != target;
        let is_unnamed = is_part && target.label().is_none() && target.attribute("value").is_none();
        // Only its id distinguishes an unnamed part from others of its kind, and jBPM names a variable by that id.
        let has_twin = || target.parent().is_some_and(|parent| parent.children_of(target.kind()).nth(1).is_some());
        let short_name = match target.attribute("value").filter(|_| is_part) {
            Some(value) => quoted(value),
            None if is_unnamed && target.kind() != Kind::Property && !has_twin() => {
                format!("an unnamed {}", target.kind())
            }
            None => brief_name(target),
        };
        Self { subject: subject.handle(), name: target.to_string(), short_name, is_part, is_unnamed, is_reference }
    }

    /// What distinguishes a part from the other parts of its subject.
    fn part(&self) -> Option<&str> {
        self.is_part.then_some(&self.short_name)
    }
}
