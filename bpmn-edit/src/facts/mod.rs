//! A snapshot of one element's fields, which stays valid when the model changes. Matching and comparing read these
//! snapshots, and so ignore how the XML is spelled.

mod field;
mod parts;
mod settings;
mod value;

use bpmn_ir::text::one_line;
use bpmn_ir::{Element, Event, FlowNode, Handle, Kind, Lane};
pub use field::{Field, FieldChange, FieldValue};
use parts::Part;
pub(crate) use settings::{entry_key, is_implied};
pub(crate) use value::Value;

/// Gives the new model's handle for an element of the old one, unless it is gone.
pub(crate) type Forward<'f> = &'f dyn Fn(Handle) -> Option<Handle>;

/// The old and the new state of one element. An added element has no old state, and a removed one no new state.
pub(crate) type Pair = (Option<Facts>, Option<Facts>);

/// A field, and its path if it is a setting or vendor data.
pub(crate) type Key = (Field, String);

/// The fields of one [subject](is_subject), its parts included.
pub(crate) struct Facts {
    pub(crate) handle: Handle,
    pub(crate) kind: Kind,
    pub(crate) id: Option<String>,
    /// The element's type, label and id, as it displays.
    pub(crate) name: String,
    /// The element itself, followed by the XML elements inside it.
    parts: Vec<Part>,
    /// The lanes or pools in the element, in the order of the file.
    pub(crate) members: Vec<Member>,
    /// Whether the element is in the lane of its host or sub-process, which tools may or may not write down.
    pub(crate) inherits_lane: bool,
}

/// A lane or pool among its siblings.
pub(crate) struct Member {
    pub(crate) handle: Handle,
    pub(crate) id: Option<String>,
    pub(crate) name: String,
    /// How far down it is drawn, or how far right if it is vertical.
    pub(crate) offset: Option<f64>,
}

/// Whether an element is a subject: one that is matched and reported by itself, and not as a part of another.
pub(crate) fn is_subject(element: Element<'_>) -> bool {
    use Kind::*;
    let kind = element.kind();
    let is_listed = matches!(
        kind,
        SequenceFlow | MessageFlow | Participant | Lane | DataObject | DataInputAssociation | DataOutputAssociation
    );
    let is_conversation = matches!(kind, Conversation | SubConversation | CallConversation | ConversationLink);
    let is_top =
        kind != Foreign && !kind.is_drawing() && element.parent().is_none_or(|parent| parent.kind() == Definitions);
    is_listed || is_conversation || is_top || kind.is_flow_node() || kind.is_artifact() || kind.is_data_reference()
}

/// The subject that an element is, or is a part of.
pub(crate) fn owner(element: Element<'_>) -> Option<Element<'_>> {
    std::iter::once(element).chain(element.ancestors()).find(|owner| is_subject(*owner))
}

/// Names an element by its label, or else by its kind and id.
pub(crate) fn brief_name(element: Element<'_>) -> String {
    element.label().map_or_else(|| element.to_string(), |label| format!("\"{}\"", one_line(label)))
}

impl Facts {
    /// Takes the snapshot of a subject. Its id is not among the values, since it identifies the element.
    pub(crate) fn of(element: Element<'_>) -> Self {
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

        // An end that names no element is kept as its text.
        let or_dangling = |end: Option<Element<'_>>, name| {
            let text = || element.attribute(name).map(str::trim).filter(|text| !text.is_empty());
            end.map(Value::reference).or_else(|| text().map(Value::plain))
        };

        let mut parts = settings::settings(element, [source, target]);
        let values = &mut parts[0].values;
        let mut set = |field, value: Option<Value>| values.extend(value.map(|value| (key(field), vec![value])));
        set(Field::Type, Some(Value::plain(element.kind().to_string())));
        set(Field::Label, element.label().map(Value::plain));
        set(Field::Source, or_dangling(source, "sourceRef"));
        set(Field::Target, or_dangling(target, "targetRef"));
        set(Field::Host, or_dangling(host, "attachedToRef"));
        let collaboration = element.parent().filter(|_| element.kind() == Kind::Participant);
        set(Field::Scope, scope.or(collaboration).map(Value::reference));
        set(Field::Lane, lane.or(carrier_lane).map(|lane| Value::reference(lane.element())));
        Self {
            handle: element.handle(),
            kind: element.kind(),
            id: element.id().map(str::to_owned),
            name: element.to_string(),
            parts,
            members: members(element),
            inherits_lane: carrier.is_some() && (lane.is_none() || lane == carrier_lane),
        }
    }

    /// Puts the id among the values, so that another id counts as a change of `field`.
    pub(crate) fn add_id_field(&mut self, field: Field) {
        self.parts[0].values.extend(self.id.as_ref().map(|id| (key(field), vec![Value::plain(id)])));
    }

    /// The values of the element and of all its parts. A key occurs once for each entry of a list.
    pub(crate) fn values(&self) -> impl Iterator<Item = (&Key, &Value)> {
        let lists = self.parts.iter().flat_map(|part| &part.values);
        lists.flat_map(|(key, values)| values.iter().map(move |value| (key, value)))
    }

    /// The key of the text that the drawing shows for the element: its label, or an annotation's text.
    pub(crate) fn wording_key(&self) -> Key {
        if self.kind == Kind::TextAnnotation { (Field::Setting, "text".into()) } else { key(Field::Label) }
    }

    /// The text that the drawing shows for the element, without its line breaks.
    pub(crate) fn wording(&self) -> String {
        self.get(&self.wording_key()).first().map(|value| one_line(&value.text)).unwrap_or_default()
    }

    /// The subject that a field refers to.
    pub(crate) fn referent(&self, field: Field) -> Option<Handle> {
        Some(self.get(&key(field)).first()?.referent.as_ref()?.subject)
    }

    /// The public form of the values under a key.
    pub(crate) fn field_values(&self, key: &Key) -> Vec<FieldValue> {
        self.get(key).iter().map(Value::to_field_value).collect()
    }

    /// Each field that has other values in `new`, in the order of [`Field`].
    pub(crate) fn changes(&self, new: &Self, forward: Forward<'_>) -> Vec<FieldChange> {
        let mut changes = parts::changes([&self.parts, &new.parts], forward);
        changes.retain(|change| !(change.field() == Field::Lane && self.inherits_lane && new.inherits_lane));
        changes.sort_by_key(FieldChange::field);
        changes
    }

    /// Each field of an element that only one of two models has, in the order of [`Field`].
    pub(crate) fn one_sided(&self, is_added: bool) -> Vec<FieldChange> {
        let trees = if is_added { [&[][..], &self.parts[..]] } else { [&self.parts[..], &[][..]] };
        let mut changes = parts::changes(trees, &|_| None);
        changes.retain(|change| match change.field() {
            Field::Scope => false,
            Field::Lane => !self.inherits_lane,
            _ => true,
        });
        changes.sort_by_key(FieldChange::field);
        changes
    }

    /// The values under a key here and in `new`.
    pub(crate) fn change(&self, new: &Self, key: &Key) -> FieldChange {
        FieldChange::new(key.0, self.field_values(key), new.field_values(key)).at(&key.1)
    }

    fn get(&self, key: &Key) -> &[Value] {
        self.parts[0].get(key)
    }
}

/// The key of a field that has no path.
pub(crate) fn key(field: Field) -> Key {
    (field, String::new())
}

fn members(element: Element<'_>) -> Vec<Member> {
    let sets = element.children().filter(|child| matches!(child.kind(), Kind::LaneSet | Kind::ChildLaneSet));
    let all = sets.flat_map(|set| set.children_of(Kind::Lane)).chain(element.children_of(Kind::Participant));
    all.map(|member| Member {
        handle: member.handle(),
        id: member.id().map(str::to_owned),
        name: member.to_string(),
        offset: member.shapes().find_map(|shape| shape.bounds().map(|b| if shape.is_horizontal() { b.y } else { b.x })),
    })
    .collect()
}
