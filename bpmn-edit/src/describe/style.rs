//! The colours and other attributes with which an element is drawn.

use std::collections::{BTreeMap, BTreeSet};

use bpmn_ir::{Element, Kind};

use crate::facts::{Field, FieldChange, FieldValue};

/// The values of each colour and other attribute of some shapes and edges. Tools write one colour in two namespaces.
pub(super) type Style = BTreeMap<(Field, String), BTreeSet<String>>;

/// The colours and vendors' attributes of these shapes and edges, and of their labels.
pub(super) fn vendor_style<'m>(drawn: impl IntoIterator<Item = Element<'m>>) -> Style {
    let mut style = Style::new();
    let holders = drawn.into_iter().flat_map(|drawn| std::iter::once(drawn).chain(drawn.children_of(Kind::Label)));
    for attribute in holders.flat_map(Element::attributes) {
        if attribute.namespace().is_none_or(|namespace| namespace.ends_with("XMLSchema-instance")) {
            continue;
        }
        let (field, path) = match attribute.name() {
            "fill" | "background-color" => (Field::Colour, "fill"),
            "stroke" | "border-color" => (Field::Colour, "stroke"),
            "color" => (Field::Colour, "text"),
            name => (Field::Style, name),
        };
        let value = if field == Field::Colour { attribute.value().to_lowercase() } else { attribute.value().into() };
        style.entry((field, path.to_owned())).or_default().insert(value);
    }
    style
}

/// The [`vendor_style`] of a shape or edge of `subject`, and the standard's attributes that change how it looks.
pub(super) fn style(drawn: Element<'_>, subject: Kind) -> Style {
    let mut style = vendor_style([drawn]);
    let flags = [
        ("isHorizontal", true, matches!(subject, Kind::Participant | Kind::Lane)),
        ("isMarkerVisible", false, subject == Kind::ExclusiveGateway),
        ("isMessageVisible", false, subject == Kind::Participant),
    ];
    for (name, default, _) in flags.into_iter().filter(|(_, _, applies)| *applies) {
        style.insert((Field::Style, name.to_owned()), [drawn.flag(name).unwrap_or(default).to_string()].into());
    }
    for name in ["participantBandKind", "messageVisibleKind"] {
        style.extend(drawn.attribute(name).map(|value| ((Field::Style, name.to_owned()), [value.to_owned()].into())));
    }
    style
}

/// The changed colours, and then the other changed attributes. Each list that is not empty makes one difference.
pub(super) fn restyled(old: &Style, new: &Style) -> [Vec<FieldChange>; 2] {
    let keys: BTreeSet<_> = old.keys().chain(new.keys()).filter(|key| old.get(key) != new.get(key)).collect();
    [Field::Colour, Field::Style].map(|field| {
        let changes = keys.iter().filter(|key| key.0 == field).map(|&key| {
            let [was, now] =
                [old, new].map(|style| style.get(key).into_iter().flatten().cloned().map(FieldValue::Text));
            FieldChange::new(field, was, now).at(&key.1)
        });
        changes.collect()
    })
}
