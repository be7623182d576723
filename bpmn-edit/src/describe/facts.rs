//! What one element says, as values that outlive the model's present state.

use std::collections::{BTreeMap, BTreeSet};

pub(super) use bpmn_ir::text::one_line;
use bpmn_ir::{Annotation, Element, Event, FlowNode, Handle, Kind, Lane};

use super::order::{Member, members};
use super::settings::settings;
use super::value::{Forward, Value, contrast, show};

pub(super) struct Facts {
    pub(super) handle: Handle,
    pub(super) kind: Kind,
    pub(super) id: Option<String>,
    pub(super) name: String,
    /// Repeated parts give one aspect several values.
    pub(super) values: BTreeMap<Aspect, Vec<Value>>,
    /// The lanes or pools in it.
    pub(super) members: Vec<Member>,
    /// Whether it is in the lane of its host or sub-process, which tools may or may not write down.
    is_carried: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Aspect {
    Id,
    Label,
    Type,
    Source,
    Target,
    Host,
    Scope,
    Lane,
    Trigger,
    /// Anything else of BPMN's, under the name by which it is told.
    Setting(String),
    /// Vendor data, by its path.
    Vendor(String),
}

/// Whether an element is told of in its own right, and not as a part of another.
pub(crate) fn is_subject(element: Element<'_>) -> bool {
    use Kind::*;
    let kind = element.kind();
    let is_listed = matches!(
        kind,
        SequenceFlow | MessageFlow | Participant | Lane | DataObject | DataInputAssociation | DataOutputAssociation
    );
    let is_top =
        kind != Foreign && !kind.is_drawing() && element.parent().is_none_or(|parent| parent.kind() == Definitions);
    is_listed || is_top || kind.is_flow_node() || kind.is_artifact() || kind.is_data_reference()
}

/// The subject that an element is, or is a part of.
pub(super) fn owner(element: Element<'_>) -> Option<Element<'_>> {
    std::iter::once(element).chain(element.ancestors()).find(|owner| is_subject(*owner))
}

/// An element by its label, or else by its kind and id.
pub(crate) fn brief_name(element: Element<'_>) -> String {
    element.label().map_or_else(|| element.to_string(), |label| format!("\"{}\"", one_line(label)))
}

impl Facts {
    pub(super) fn of(element: Element<'_>) -> Self {
        let end = |name| element.references().find(|reference| reference.attribute() == Some(name))?.target();
        let (source, target) =
            element.ends().map_or_else(|| (end("sourceRef"), end("targetRef")), |ends| (Some(ends.0), Some(ends.1)));
        let host = element.cast::<Event<'_>>().and_then(Event::host).map(Element::from);
        // Tools keep a note or a store in whichever process or collaboration they like.
        let floats = element.kind().is_artifact() || element.kind() == Kind::DataStoreReference;
        let scope = element.scope().filter(|scope| source.is_none() && !(floats && scope.kind() == Kind::Process));
        let carrier = host.or(scope).and_then(Element::cast::<FlowNode<'_>>);
        let carrier_lane = carrier.and_then(FlowNode::lane);
        let lane = element.cast().and_then(FlowNode::lane).or_else(|| element.cast().and_then(Lane::outer_lane));

        let mut values = settings(element);
        let mut say = |aspect, value: Option<Value>| values.extend(value.map(|value| (aspect, vec![value])));
        say(Aspect::Type, Some(Value::plain(element.kind().to_string())));
        say(Aspect::Id, element.id().map(Value::plain));
        say(Aspect::Label, element.label().map(Value::plain));
        say(Aspect::Source, source.map(Value::reference));
        say(Aspect::Target, target.map(Value::reference));
        say(Aspect::Host, host.map(Value::reference));
        say(Aspect::Scope, scope.map(Value::reference));
        say(Aspect::Lane, lane.or(carrier_lane).map(|lane| Value::reference(lane.element())));
        let mut facts = Self {
            handle: element.handle(),
            kind: element.kind(),
            id: element.id().map(str::to_owned),
            name: element.to_string(),
            values,
            members: members(element),
            is_carried: carrier.is_some() && (lane.is_none() || lane == carrier_lane),
        };
        if element.cast::<Annotation<'_>>().is_some() {
            facts.name = format!("{} {}", facts.name, show(facts.get(&Aspect::Setting("text".into())), true));
        }
        facts
    }

    /// Its name with its ends or its place.
    pub(super) fn introduction(&self) -> String {
        let parts = [("from", Aspect::Source), ("to", Aspect::Target), ("on", Aspect::Host), ("in lane", Aspect::Lane)];
        let parts = parts.iter().filter(|(_, aspect)| *aspect != Aspect::Lane || !self.is_carried);
        let told = parts.filter_map(|(word, aspect)| Some(format!(" {word} {}", show(self.values.get(aspect)?, true))));
        std::iter::once(self.name.clone()).chain(told).collect()
    }

    /// Its label, or an annotation's text, whatever the line breaks.
    pub(super) fn wording(&self) -> String {
        let aspect = if self.kind == Kind::TextAnnotation { Aspect::Setting("text".into()) } else { Aspect::Label };
        self.get(&aspect).first().map(|value| one_line(&value.text)).unwrap_or_default()
    }

    /// The element that an aspect names.
    pub(super) fn named(&self, aspect: &Aspect) -> Option<Handle> {
        Some(self.get(aspect).first()?.named.as_ref()?.subject)
    }

    /// Each aspect that differs, with its old and its new value.
    pub(super) fn differing<'f>(
        &'f self,
        new: &'f Self,
        forward: Forward<'f>,
    ) -> impl Iterator<Item = (&'f Aspect, String, String)> {
        let aspects: BTreeSet<_> = self.values.keys().chain(new.values.keys()).collect();
        let differs = move |aspect: &&Aspect| {
            let (was, now) = (self.get(aspect), new.get(aspect));
            let is_implied = **aspect == Aspect::Lane && self.is_carried && new.is_carried;
            !is_implied && (was.len() != now.len() || was.iter().zip(now).any(|(was, now)| !was.equals(now, forward)))
        };
        aspects.into_iter().filter(differs).map(|aspect| {
            let is_quoted = !matches!(aspect, Aspect::Id | Aspect::Type | Aspect::Trigger);
            let (was, now) = contrast(self.get(aspect), new.get(aspect), is_quoted);
            (aspect, was, now)
        })
    }

    fn get(&self, aspect: &Aspect) -> &[Value] {
        self.values.get(aspect).map_or(&[], Vec::as_slice)
    }
}
