//! What one element says, as values that outlive the model's present state.

use std::collections::{BTreeMap, BTreeSet};

use bpmn_ir::{Annotation, Element, Event, FlowNode, Handle, Kind};

pub(super) struct Facts {
    pub(super) id: Option<String>,
    pub(super) name: String,
    values: BTreeMap<Aspect, Value>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Aspect {
    Id,
    Label,
    Type,
    Source,
    Target,
    Host,
    Scope,
    Lane,
    /// Anything else, under the name by which it is told.
    Setting(String),
}

struct Value {
    text: String,
    /// The element that it names. Two such values are equal if they name one element, whatever it is called now.
    element: Option<Handle>,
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

/// An element by its label, or else by its kind and id.
pub(crate) fn brief_name(element: Element<'_>) -> String {
    element.label().map_or_else(|| element.to_string(), quoted)
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.split_whitespace().collect::<Vec<_>>().join(" "))
}

impl Facts {
    pub(super) fn of(element: Element<'_>) -> Self {
        let mut facts =
            Self { id: element.id().map(str::to_owned), name: element.to_string(), values: BTreeMap::new() };
        facts.say(Aspect::Type, element.kind().to_string());
        element.id().into_iter().for_each(|id| facts.say(Aspect::Id, id.to_owned()));
        element.label().into_iter().for_each(|label| facts.say(Aspect::Label, format!("{label:?}")));
        let end = |name| element.references().find(|reference| reference.attribute() == Some(name))?.target();
        let (source, target) =
            element.ends().map_or_else(|| (end("sourceRef"), end("targetRef")), |ends| (Some(ends.0), Some(ends.1)));
        let host = element.cast::<Event<'_>>().and_then(Event::host).map(Element::from);
        let lane = element.cast::<FlowNode<'_>>().and_then(FlowNode::lane).map(Element::from);
        let scope = element.scope().filter(|_| source.is_none());
        for (aspect, named) in [
            (Aspect::Source, source),
            (Aspect::Target, target),
            (Aspect::Host, host),
            (Aspect::Lane, lane),
            (Aspect::Scope, scope),
        ] {
            named.into_iter().for_each(|named| facts.name(aspect.clone(), named));
        }
        facts.settings(element, "", 0);
        if element.cast::<Annotation<'_>>().is_some() {
            facts.name = format!("{} {}", facts.name, facts.text(&Aspect::Setting("text".into())));
        }
        facts
    }

    /// Its name with its ends or its place.
    pub(super) fn introduction(&self) -> String {
        let parts = [("from", Aspect::Source), ("to", Aspect::Target), ("on", Aspect::Host), ("in lane", Aspect::Lane)];
        let told = parts.iter().filter_map(|(word, aspect)| Some(format!(" {word} {}", self.values.get(aspect)?.text)));
        std::iter::once(self.name.clone()).chain(told).collect()
    }

    /// Each aspect that differs, with its old and its new value.
    pub(super) fn differing<'f>(
        &'f self,
        new: &'f Self,
        same: &'f dyn Fn(Handle, Handle) -> bool,
    ) -> impl Iterator<Item = (&'f Aspect, String, String)> {
        let aspects: BTreeSet<_> = self.values.keys().chain(new.values.keys()).collect();
        let differs = move |aspect: &&Aspect| match (self.values.get(aspect), new.values.get(aspect)) {
            (Some(Value { element: Some(was), .. }), Some(Value { element: Some(now), .. })) => !same(*was, *now),
            (Some(was), Some(now)) => was.text != now.text,
            _ => true,
        };
        aspects.into_iter().filter(differs).map(|aspect| (aspect, self.text(aspect), new.text(aspect)))
    }

    fn text(&self, aspect: &Aspect) -> String {
        const LONGEST: usize = 120;
        let text = self.values.get(aspect).map_or("none", |value| &value.text);
        text.char_indices().nth(LONGEST).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
    }

    /// Notes a value. Those of repeated parts are joined.
    fn say(&mut self, aspect: Aspect, text: String) {
        let joined =
            self.values.remove(&aspect).map_or_else(|| text.clone(), |first| format!("{}, {text}", first.text));
        self.values.insert(aspect, Value { text: joined, element: None });
    }

    fn name(&mut self, aspect: Aspect, element: Element<'_>) {
        self.values.insert(aspect, Value { text: brief_name(element), element: Some(element.handle()) });
    }

    /// Notes the attributes and parts of an element, each under its path from the subject.
    fn settings(&mut self, element: Element<'_>, path: &str, depth: usize) {
        const DEEPEST: usize = 16;
        let setting = |name: &str| Aspect::Setting(format!("{path} {name}").trim().to_owned());
        for attribute in element.attributes() {
            let is_told = match (attribute.namespace(), attribute.name()) {
                (None, "id") => element.kind() != Kind::Foreign,
                (None, "name" | "sourceRef" | "targetRef" | "attachedToRef") => depth == 0,
                (Some(namespace), _) => namespace.ends_with("XMLSchema-instance"),
                _ => false,
            };
            let reference = element
                .references()
                .find(|r| attribute.namespace().is_none() && r.attribute() == Some(attribute.name()));
            match reference.and_then(|reference| reference.target()) {
                _ if is_told => {}
                Some(target) => self.name(setting(attribute.name()), target),
                None => self.say(setting(attribute.name()), format!("{:?}", attribute.value())),
            }
        }
        let text = element.text();
        if !text.trim().is_empty() {
            self.say(setting(""), format!("{:?}", text.trim()));
        }
        for part in element.children().filter(|part| !is_subject(*part) && !part.kind().is_drawing()) {
            let word = match part.kind() {
                Kind::Incoming | Kind::Outgoing | Kind::FlowNodeRef | Kind::SourceRef | Kind::TargetRef => continue,
                Kind::LaneSet | Kind::ChildLaneSet => continue,
                Kind::ExtensionElements => "vendor data".to_owned(),
                Kind::ConditionExpression => "condition".to_owned(),
                Kind::Foreign => part.local_name().to_owned(),
                kind => kind.to_string().replace(" event definition", "").replace(" characteristics", ""),
            };
            if part.kind().is_trigger() {
                self.say(setting("trigger"), word.clone());
            } else if part.attributes().next().is_none()
                && part.children().next().is_none()
                && part.text().trim().is_empty()
            {
                self.say(setting(&word), "empty".to_owned());
            }
            if depth < DEEPEST {
                self.settings(part, format!("{path} {word}").trim(), depth + 1);
            }
        }
    }
}
