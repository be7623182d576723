//! Merges what one node says itself: its name and attributes, or its text.

use bpmn_ir::syntax::{Attribute, Content, Form, Namespace, Span};
use bpmn_ir::{Element, Kind};

use super::build::Builder;
use super::regions::END_ATTRIBUTES;
use super::versions::{Entry, Role, SIDES, other};
use super::{lines, order, three_way};
use crate::facts::is_implied;

/// What tools write of their own accord, and so is not worth a conflict.
const INCIDENTAL: [&str; 5] = ["id", "exporter", "exporterVersion", "gatewayDirection", "schemaLocation"];

/// An attribute's namespace and local name.
type Name<'m> = (&'m str, &'m str);

enum Value {
    /// The value of this side.
    Of(usize),
    Merged(String),
}

impl<'b> Builder<'b> {
    pub(super) fn content(&mut self, entry: Entry, has_children: bool) -> Content {
        let versions = self.versions;
        let contents = [0, 1, 2].map(|side| versions.content(entry, side));
        let spelled = |part: fn(&Content) -> Option<Span>| {
            [0, 1, 2].map(|side| contents[side].map(|it| part(it).map(|span| versions.tree(side).str(span))))
        };
        let sole = versions.sole_side(entry);
        let [lead, start, end] = [spelled(|it| it.lead), spelled(|it| it.start), spelled(|it| it.end)];
        let side_of = |spelling: &[_; 3]| sole.or_else(|| three_way(spelling));
        let Some(form) = contents.iter().flatten().next().map(|content| content.form) else {
            return Content::new(Form::Text);
        };

        let mut tags = side_of(&end).filter(|_| end[1] != end[2]).or(side_of(&start)).unwrap_or(1);
        if has_children && end[tags] == Some(None) && versions.has(entry, other(tags)) {
            tags = other(tags);
        }
        let text = (form == Form::Text).then(|| self.text(entry, tags));
        let (tags, named) = match &text {
            Some(Value::Of(side)) => (*side, *side),
            _ if form == Form::Element => (tags, self.side_of_name(entry)),
            _ => (tags, tags),
        };
        let (own, name) = (contents[tags].copied(), contents[named].copied());
        let (own, name) = own.zip(name).unwrap_or((Content::new(form), Content::new(form)));
        let lead_side = side_of(&lead).unwrap_or(tags);
        let mut content = Content {
            kind: name.kind,
            namespace: self.namespace(named, name.namespace),
            value: self.span(named, name.value),
            attributes: if form == Form::Element { self.attributes(entry) } else { Span::EMPTY },
            lead: contents[lead_side].and_then(|it| it.lead).map(|span| self.span(lead_side, span)),
            start: own.start.map(|span| self.span(tags, span)),
            end: own.end.map(|span| self.span(tags, span)),
            // The writer then checks each prefix, which the other side may have changed, and keeps all else.
            edited: own.edited || form == Form::Element || self.needs_respelling(tags, own.value),
            form,
        };
        if let Some(Value::Merged(text)) = text {
            (content.value, content.edited) = (self.store(&text), true);
        }
        content
    }

    fn side_of_name(&mut self, entry: Entry) -> usize {
        let versions = self.versions;
        let kinds = [0, 1, 2].map(|side| versions.element(entry, side).map(Element::kind));
        let side =
            versions.sole_side(entry).or(self.disputes.overruling(versions, entry)).or_else(|| three_way(&kinds));
        side.unwrap_or_else(|| {
            self.disputes.over_value(versions, entry, "type", kinds.map(|it| it.map(|kind| kind.to_string())))
        })
    }

    /// The text of an entry. `spelled` is the side to take if both mean the same.
    fn text(&mut self, entry: Entry, spelled: usize) -> Value {
        let (versions, ids) = (self.versions, self.ids);
        let rewritten = |side: usize| ids.rewritten(side, versions.nodes[versions.parent(entry, side)?][side]?, "");
        let values = [0, 1, 2].map(|side| rewritten(side).or(versions.text(entry, side)));
        match self.merged(entry, "", values, spelled) {
            Value::Of(side) => rewritten(side).map_or(Value::Of(side), |text| Value::Merged(text.to_owned())),
            merged => merged,
        }
    }

    /// Merges the values of an attribute, or with an empty `name` of a text.
    fn merged(&mut self, entry: Entry, name: &str, values: [Option<&str>; 3], spelled: usize) -> Value {
        let versions = self.versions;
        if let Some(side) = versions.sole_side(entry).or((values[1] == values[2]).then_some(spelled)) {
            return Value::Of(side);
        }
        let meant = values.map(|value| value.map(str::trim).filter(|value| !is_implied(name, value)));
        if let Some(side) = self.disputes.overruling(versions, entry).or(three_way(&values)).or(three_way(&meant)) {
            return Value::Of(side);
        }
        if let [Some(base), Some(first), Some(second)] = values
            && let Some(text) = lines::merge([base, first, second])
        {
            return Value::Merged(text);
        }
        // Of the drawing, only a colour is worth a conflict.
        let is_drawing = matches!(versions.roles[entry], Role::Follower | Role::Detail);
        let is_colour = ["fill", "stroke"].contains(&name) || name.ends_with("color");
        let is_incidental = INCIDENTAL.contains(&name) && !versions.is(entry, Kind::Foreign);
        if is_drawing && !is_colour || is_incidental || name == "xmlns" {
            return Value::Of(if values[1].is_some() { 1 } else { 2 });
        }
        Value::Of(self.disputes.over_value(versions, entry, name, values))
    }

    fn attributes(&mut self, entry: Entry) -> Span {
        let (versions, ids) = (self.versions, self.ids);
        let own = [0, 1, 2]
            .map(|side| versions.content(entry, side).map_or(&[][..], |it| versions.tree(side).attributes_of(it)));
        let name_of =
            |side: usize, it: &Attribute| (versions.tree(side).uri(it.namespace), versions.tree(side).str(it.local));
        let names = [0, 1, 2].map(|side| own[side].iter().map(|it| name_of(side, it)).collect::<Vec<Name<'_>>>());
        let mut merged = Vec::new();
        for name in order::interleave(&names) {
            let found = [0, 1, 2].map(|side| names[side].iter().position(|it| *it == name).map(|at| &own[side][at]));
            let rewritten =
                |side: usize| ids.rewritten(side, versions.nodes[entry][side]?, name.1).filter(|_| name.0.is_empty());
            let values = [0, 1, 2]
                .map(|side| found[side].map(|it| rewritten(side).unwrap_or(versions.tree(side).str(it.value))));
            let spellings = [0, 1, 2].map(|side| {
                found[side].map(|it| [it.head, it.spelling].map(|span| span.map(|span| versions.tree(side).str(span))))
            });
            let is_declaration = found.iter().flatten().any(|it| it.namespace == Namespace::XMLNS);
            let value = match (values[1] != values[2]).then(|| self.side_of_reference(entry, name)).flatten() {
                Some(side) => Value::Of(side),
                None => self.merged(
                    entry,
                    if is_declaration { "xmlns" } else { name.1 },
                    values,
                    three_way(&spellings).unwrap_or(1),
                ),
            };
            let (side, text) = match &value {
                Value::Of(side) => (*side, rewritten(*side)),
                Value::Merged(text) => (1, Some(text.as_str())),
            };
            let Some(mut attribute) = found[side].map(|it| self.attribute(side, it)) else { continue };
            if let Some(text) = text {
                (attribute.value, attribute.spelling) = (self.store(text), None);
            }
            merged.push(attribute);
        }
        self.store_attributes(merged)
    }

    /// The side that a reference is taken from, because a conflict over its element or its target went that way.
    fn side_of_reference(&self, entry: Entry, (namespace, name): Name<'_>) -> Option<usize> {
        let Self { versions, presence, .. } = self;
        if !namespace.is_empty() || versions.sole_side(entry).is_some() {
            return None;
        }
        let target = |side: usize| {
            let reference = versions.element(entry, side)?.references().find(|it| it.attribute() == Some(name))?;
            versions.entry(side, reference.target()?.handle()).filter(|&target| versions.sole_side(target).is_some())
        };
        let own = presence.suppliers[entry].filter(|_| END_ATTRIBUTES.contains(&name));
        own.or_else(|| SIDES.into_iter().find_map(|side| presence.suppliers[target(side)?]))
    }

    /// Whether a side's text may have letters that the result's encoding lacks.
    fn needs_respelling(&self, side: usize, text: Span) -> bool {
        let tree = self.versions.tree(side);
        tree.storage.encoding != self.tree.storage.encoding && !tree.str(text).is_ascii()
    }

    /// An attribute of a side, as one of the tree.
    pub(super) fn attribute(&mut self, side: usize, attribute: &Attribute) -> Attribute {
        Attribute {
            namespace: self.namespace(side, attribute.namespace),
            local: self.span(side, attribute.local),
            value: self.span(side, attribute.value),
            head: attribute.head.map(|span| self.span(side, span)),
            spelling: attribute
                .spelling
                .filter(|&span| !self.needs_respelling(side, span))
                .map(|span| self.span(side, span)),
        }
    }

    pub(super) fn store_attributes(&mut self, attributes: Vec<Attribute>) -> Span {
        let first = self.tree.attributes.len();
        self.tree.attributes.extend(attributes);
        Span::new(first..self.tree.attributes.len())
    }
}
