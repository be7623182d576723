//! Finds the elements whose two versions differ in no one value, and still cannot be combined.

use bpmn_engines::Engine;
use bpmn_ir::{Element, Kind};
use serde_json::{Value, json};

use super::disputes::{Disputes, Matter};
use super::versions::{BASE, SIDES, Versions, other};
use super::{Choice, ConflictKind, three_way};

/// Of each of these groups of settings, an element can have one.
const ALTERNATIVES: [(&str, &[&str]); 2] = [
    ("implementation", &["job_type", "class", "delegate", "expression", "decision", "script"]),
    ("form", &["form", "form_key", "external_form"]),
];

/// Has each such element taken whole from one side.
pub(super) fn settle(versions: &Versions<'_>, disputes: &mut Disputes) {
    let engine = versions.models.into_iter().find_map(Engine::of);
    for entry in versions.entries() {
        let [Some(base), Some(first), Some(second)] = [0, 1, 2].map(|side| versions.element(entry, side)) else {
            continue;
        };
        let elements = [base, first, second];
        let Some(field) = base.kind().is_flow_node().then(|| clash(elements, engine)).flatten() else { continue };
        let choice = disputes.add(versions, ConflictKind::Changed, entry, field, Matter::Setting(field), false);
        disputes.take_whole(entry, if choice == Some(Choice::Theirs) { other(versions.ours) } else { versions.ours });
    }
}

/// Names what cannot be combined: a new type with what only the old one can have, or two ways to do one thing.
fn clash(elements: [Element<'_>; 3], engine: Option<Engine>) -> Option<&'static str> {
    let settings = || elements.map(|element| engine.map_or(Value::Null, |engine| json!(engine.settings(element))));
    let kinds = elements.map(Element::kind);
    if let Some(retyper) =
        SIDES.into_iter().find(|&side| kinds[side] != kinds[BASE] && kinds[other(side)] == kinds[BASE])
    {
        let (base, edited, kind, settings) = (elements[BASE], elements[other(retyper)], kinds[retyper], settings());
        let mut parts =
            edited.children().map(Element::kind).filter(|&part| kinds[BASE].holds(part) && !kind.holds(part));
        let mut attributes =
            edited.attributes().filter(|it| it.namespace().is_none() && !kind.holds_attribute(it.name()));
        let mut changed = settings[other(retyper)]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, value)| settings[BASE][key] != **value);
        let is_misfit =
            |key: &str| key != "other" && engine.is_some_and(|it| it.require_setting(elements[retyper], key).is_err());
        if parts.any(|part| base.child(part).is_none())
            || attributes.any(|it| base.attribute(it.name()) != Some(it.value()))
            || changed.any(|(key, _)| is_misfit(key))
        {
            return Some("type");
        }
    }
    // Reading all settings is dear, and needless unless both sides have other ones.
    let names = elements.map(|element| {
        let parts =
            element.children().filter(|part| part.kind() == Kind::ExtensionElements || part.kind().is_trigger());
        let holders = std::iter::once(element).chain(parts.flat_map(Element::descendants));
        holders.flat_map(Element::attributes).map(|it| it.name()).collect::<Vec<_>>()
    });
    let settings = three_way(&names).is_none().then(settings)?;
    let are_rivals = |keys: &[&str]| {
        three_way(&settings.each_ref().map(|own| keys.iter().position(|key| own.get(key).is_some()))).is_none()
    };
    ALTERNATIVES.into_iter().find(|(_, keys)| are_rivals(keys)).map(|(name, _)| name)
}
