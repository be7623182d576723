//! Reads and writes the extension's XML. Of its authors' two dialects, B follows the paper, and C is later and smaller.

use bpmn_ir::{Element, FlowNode, Handle, Kind, ModelError, Transaction, VendorElement};

use crate::paths::{join_of, mode_of_split};
use crate::{Mode, NAMESPACE, Profile, Reflection, Role, Strategy};

/// An attribute of the `agentic` element, with its legal values and the kinds of element that may have it.
pub(crate) struct Field {
    pub(crate) attribute: &'static str,
    /// Its key in JSON.
    pub(crate) key: &'static str,
    pub(crate) values: Values,
    pub(crate) suits: fn(Kind) -> bool,
}

pub(crate) enum Values {
    Text,
    Range(u32, u32),
    Words(&'static [&'static str]),
}

const fn field(attribute: &'static str, key: &'static str, values: Values, suits: fn(Kind) -> bool) -> Field {
    Field { attribute, key, values, suits }
}

pub(crate) const FIELDS: [Field; 7] = [
    field("trustScore", "trust", Values::Range(0, 100), |_| true),
    field("role", "role", Values::Text, |kind| kind == Kind::Lane),
    field("multiplicity", "copies", Values::Range(1, u32::MAX), |kind| kind == Kind::Lane),
    field("reflectionMode", "reflection", Values::Words(&["none", "self", "cross", "human"]), Kind::is_task),
    field("gatewayRole", "merges", Values::Words(&["diverging", "merging"]), Kind::is_gateway),
    field("collaborationMode", "collaboration", Values::Words(Mode::WORDS), |kind| kind != Kind::Lane),
    field("mergingStrategy", "strategy", Values::Words(Strategy::WORDS), |kind| {
        kind.is_gateway() || kind == Kind::MessageFlow
    }),
];

impl Field {
    pub(crate) fn is_legal(&self, value: &str) -> bool {
        match self.values {
            Values::Text => true,
            Values::Range(least, most) => value.trim().parse().is_ok_and(|number| (least..=most).contains(&number)),
            Values::Words(words) => words.contains(&value.trim()),
        }
    }
}

fn parts<'m>(element: Element<'m>, name: &'static str) -> impl Iterator<Item = Element<'m>> {
    // The search ends behind `extensionElements`, since a lane goes on with an entry for each of its nodes.
    let is_holder = |child: &Element<'m>| child.kind() == Kind::ExtensionElements;
    let holders = element.children().skip_while(move |child| !is_holder(child)).take_while(is_holder);
    holders.flat_map(Element::children).filter(move |part| part.local_name() == name && part.namespace() == NAMESPACE)
}

fn part<'m>(element: Element<'m>, name: &'static str) -> Option<Element<'m>> {
    parts(element, name).next()
}

/// The element whose presence makes its host agentic.
pub(crate) fn marker(element: Element<'_>) -> Option<Element<'_>> {
    markers(element).next()
}

pub(crate) fn markers(element: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    parts(element, "agentic")
}

/// The fields of an element whose value is illegal, each with that value.
pub(crate) fn faults(element: Element<'_>) -> impl Iterator<Item = (&'static Field, &str)> {
    let marker = marker(element);
    let given = FIELDS.iter().filter_map(move |field| Some((field, marker?.attribute(field.attribute)?)));
    given.filter(|(field, value)| !field.is_legal(value))
}

pub(crate) fn read(element: Element<'_>) -> Option<Profile> {
    let marker = marker(element)?;
    let word = |name| marker.attribute(name).map(str::trim);
    Some(Profile {
        role: word("role").map(Role::from),
        trust: word("trustScore").and_then(|score| score.parse().ok()).filter(|score| (1..=100).contains(score)),
        reflection: word("reflectionMode").and_then(Reflection::named),
        mode: word("collaborationMode").and_then(Mode::named),
        strategy: word("mergingStrategy").and_then(Strategy::named),
        merges: (word("gatewayRole") == Some("merging")).then_some(true),
        copies: word("multiplicity").and_then(|copies| copies.parse().ok()).filter(|&copies| copies > 1),
        agent_diagram: marker.attribute("agentDiagramRef").map(str::to_owned),
        governance: part(element, "governance").map(|governance| governance.text().into_owned()),
    })
}

pub(crate) fn remove(tx: &mut Transaction<'_>, host: Handle) -> Result<(), ModelError> {
    let element = tx.element(host)?;
    let parts = [marker(element), part(element, "governance")].map(|part| part.map(Element::handle));
    parts.into_iter().flatten().try_for_each(|part| tx.remove_vendor_element(part))
}

/// Writes a profile on any element that an outline can show it on. Settings that do not suit the element are written
/// too, and left for the rules to report.
pub(crate) fn write(tx: &mut Transaction<'_>, host: Handle, mut new: Profile) -> Result<(), ModelError> {
    let element = tx.element(host)?;
    let (kind, old) = (element.kind(), read(element));
    if !(kind.is_flow_node() || matches!(kind, Kind::Lane | Kind::MessageFlow) || old.is_some()) {
        let hosts = "only lanes, tasks, parallel and inclusive gateways and message flows can";
        return Err(ModelError::unsuitable(element, format!("cannot be agentic; {hosts}")));
    }
    let for_join = if kind.is_gateway() { pair(element.expect()?, old.as_ref(), &mut new) } else { None };
    let attributes = attributes(element, old.as_ref(), &new);
    let (marker, governance) = (marker(element).map(Element::handle), part(element, "governance").map(Element::handle));
    let marker = marker.map_or_else(|| tx.add_vendor_element(host, &VendorElement::new(NAMESPACE, "agentic")), Ok)?;
    attributes.iter().try_for_each(|(name, value)| tx.set_attribute(marker, name, value.as_deref()))?;
    match (governance, new.governance.filter(|text| !text.is_empty())) {
        (Some(part), Some(text)) => tx.set_text(part, &text)?,
        (Some(part), None) if old.is_none_or(|old| old.governance.is_some_and(|text| !text.is_empty())) => {
            tx.remove_vendor_element(part)?;
        }
        (None, Some(text)) => {
            _ = tx.add_vendor_element(host, &VendorElement::new(NAMESPACE, "governance").with_text(text))?
        }
        _ => {}
    }
    for_join.map_or(Ok(()), |(join, profile)| write(tx, join, profile))
}

/// Keeps a split and its merge consistent: dialect B repeats the mode on the merge, and a strategy or a policy given on the
/// split is meant for the merge. Returns the merge and its new profile, if that must change.
fn pair(gateway: FlowNode<'_>, old: Option<&Profile>, new: &mut Profile) -> Option<(Handle, Profile)> {
    let (old_mode, old_strategy) = old.map_or((None, None), |old| (old.mode, old.strategy));
    let closes = new.strategy.is_some() || new.governance.is_some() || old.is_none() && gateway.incoming().len() > 1;
    if *new.merges.get_or_insert(closes && gateway.outgoing().len() < 2) {
        if new.mode.is_none() && (old.is_none() || old_mode.is_some() || new.strategy != old_strategy) {
            new.mode = mode_of_split(gateway).or(new.strategy.map(Strategy::mode));
        }
        return None;
    }
    let join = join_of(gateway)?;
    let mut merge = read(join.element());
    let governance = new.governance.take_if(|text| old.is_none_or(|old| old.governance.as_ref() != Some(text)));
    let is_governed = governance.is_some();
    if is_governed {
        merge = Some(Profile { merges: Some(true), governance, ..merge.unwrap_or_default() });
    }
    if new.strategy.is_some() && new.strategy != old_strategy {
        let strategy = new.strategy.take();
        new.mode = new.mode.or(strategy.map(Strategy::mode));
        return Some((
            join.handle(),
            Profile { merges: Some(true), mode: new.mode, strategy, ..merge.unwrap_or_default() },
        ));
    }
    let merge = merge.filter(|merge| is_governed || old.is_some() && new.mode != old_mode && merge.merges())?;
    let fitting = |strategy| match new.mode.map(Mode::strategies) {
        Some(strategies) if !strategies.contains(&strategy) => strategies[0],
        _ => strategy,
    };
    Some((join.handle(), Profile { mode: merge.mode.and(new.mode), strategy: merge.strategy.map(fitting), ..merge }))
}

/// The attributes to set or remove. A new marker gets all that dialect B always writes, and an existing one only those
/// that change.
fn attributes(host: Element<'_>, old: Option<&Profile>, new: &Profile) -> Vec<(&'static str, Option<String>)> {
    let kind = host.kind();
    let written = |name| marker(host).and_then(|marker| marker.attribute(name));
    let is_dialect_c = matches!(written("role").map(str::trim), Some("solution" | "supervision"));
    let spelt = |profile: &Profile| {
        let role = profile.role.as_ref().map(|role| match role {
            Role::Worker if is_dialect_c => "solution".to_owned(),
            Role::Manager if is_dialect_c => "supervision".to_owned(),
            role => role.to_string(),
        });
        let reflection = profile.reflection.map(Reflection::word).or(kind.is_task().then_some("none"));
        let side = if profile.merges() { Some("merging") } else { kind.is_gateway().then_some("diverging") };
        [
            ("role", role),
            ("reflectionMode", reflection.map(str::to_owned)),
            ("gatewayRole", side.map(str::to_owned)),
            ("collaborationMode", profile.mode.map(|mode| mode.to_string())),
            ("mergingStrategy", profile.strategy.map(|strategy| strategy.to_string())),
            ("trustScore", Some(profile.trust.unwrap_or(0).to_string())),
            ("multiplicity", profile.copies.filter(|&copies| copies > 1).map(|copies| copies.to_string())),
            ("agentDiagramRef", profile.agent_diagram.clone().filter(|id| !id.is_empty())),
        ]
    };
    let Some(old) = old else { return spelt(&with_defaults(kind, new.clone())).into() };
    // An illegal value is read as the default, and stays in the file until any value is given for it.
    let is_mended = |name: &str| {
        let is_given = match name {
            "trustScore" => new.trust.is_some(),
            "multiplicity" => new.copies.is_some(),
            "gatewayRole" => true,
            _ => false,
        };
        is_given && faults(host).any(|(field, _)| field.attribute == name)
    };
    spelt(new).into_iter().zip(spelt(old)).filter(|(new, old)| new != old || is_mended(new.0)).map(|it| it.0).collect()
}

fn with_defaults(kind: Kind, mut profile: Profile) -> Profile {
    if kind == Kind::Lane {
        profile.role.get_or_insert_default();
    } else if kind.is_gateway() || kind == Kind::MessageFlow {
        let mode = *profile.mode.get_or_insert(profile.strategy.map_or(Mode::Voting, Strategy::mode));
        profile.strategy = profile.strategy.or(profile.merges().then_some(mode.strategies()[0]));
    }
    profile
}
