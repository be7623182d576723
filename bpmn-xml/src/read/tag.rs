//! Start tags: names, attributes and namespaces.

use std::ops::Range;

use bpmn_ir::syntax::{Attribute, Content, Form, Namespace, Span, Vocabulary};
use bpmn_ir::{Kind, is_legal_id};
use quick_xml::events::attributes::{AttrError, Attributes};

use super::{Open, Parser};
use crate::{ReadError, ReadErrorKind};

impl<'s> Parser<'s> {
    pub(super) fn start_tag(
        &mut self,
        lead: Range<usize>,
        tag: Range<usize>,
        name_length: usize,
    ) -> Result<(), ReadError> {
        self.check_limit(self.open.len(), self.limits.max_depth, tag.start, "levels of nested elements")?;
        let inner = &self.source[tag.start + 1..tag.end - 1];
        let inner = inner.strip_suffix('/').unwrap_or(inner);
        let (bindings, first) = (self.bindings.len(), self.tree.attributes.len());
        self.attributes(inner, name_length)?;
        self.resolve_attributes(first)?;

        let (prefix, local) = self.split_name(&inner[..name_length])?;
        let namespace = self.resolve(prefix, tag.start)?;
        let is_root = self.open.len() == 1;
        let is_data = !is_root && Vocabulary::is_opaque(self.tree.node(self.parent()).content.kind);
        let kind = if is_data { Kind::Foreign } else { Vocabulary::kind(namespace, local) };
        let element = self.append(Content {
            kind,
            namespace,
            value: Span::new(self.range_of(local)),
            attributes: Span::new(first..self.tree.attributes.len()),
            lead: Some(Span::new(lead)),
            start: Some(Span::new(tag.clone())),
            ..Content::new(Form::Element)
        });
        self.open.push(Open { element, bindings, has_text: false });
        if is_root && self.root.replace(element).is_some() {
            return Err(self.malformed(tag.start, "there is a second root element"));
        }
        if is_root && kind != Kind::Definitions {
            let (found, wanted) = (self.tree.uri(namespace), self.tree.uri(Namespace::MODEL));
            let found = if found.is_empty() { "no namespace" } else { found };
            let cause =
                format!("this is not BPMN 2.0: the root is `{local}` in {found}, not `definitions` in {wanted}");
            return Err(ReadError::new(ReadErrorKind::NotBpmn, self.before(tag.start), cause));
        }
        Ok(())
    }

    /// Stores the attributes, and binds the prefixes that they declare. A prefixed attribute keeps its qualified name,
    /// and is marked with `Namespace::XML`, until `resolve_attributes` runs.
    fn attributes(&mut self, inner: &'s str, name_length: usize) -> Result<(), ReadError> {
        let origin = self.range_of(inner).start;
        let mut head_start = origin + name_length;
        for (attribute, count) in Attributes::new(inner, name_length).with_checks(false).zip(1..) {
            self.check_limit(count, self.limits.max_attributes, head_start, "attributes on one element")?;
            let attribute = attribute.map_err(|error| self.attribute_error(&error, origin))?;
            let (name, raw) = (self.range_of(attribute.key.as_ref()), self.range_of(&attribute.value));
            if name.start == head_start {
                return Err(self.malformed(name.start, "white space is missing between two attributes"));
            }
            let value = self.attribute_value(raw.clone())?;
            let (namespace, local) = match self.split_name(&self.source[name.clone()])? {
                ("", "xmlns") => (Namespace::XMLNS, name.end..name.end),
                ("xmlns", prefix) => (Namespace::XMLNS, self.range_of(prefix)),
                ("", _) => (Namespace::NONE, name),
                _ => (Namespace::XML, name),
            };
            if namespace == Namespace::XMLNS {
                let uri = self.value(value).to_owned();
                self.bindings.push((&self.source[local.clone()], self.tree.namespace(&uri)));
                let namespaces = self.bindings.len().max(self.tree.namespaces.len());
                self.check_limit(namespaces, self.limits.max_attributes, head_start, "namespaces")?;
            }
            let (head, spelling) = (Some(Span::new(head_start..raw.start)), Some(Span::new(raw.clone())));
            self.tree.attributes.push(Attribute { namespace, local: Span::new(local), value, head, spelling });
            head_start = raw.end + 1;
        }
        Ok(())
    }

    /// Gives prefixed attributes their namespace, which a later attribute of the same tag may have declared.
    fn resolve_attributes(&mut self, first: usize) -> Result<(), ReadError> {
        for at in first..self.tree.attributes.len() {
            let mut attribute = self.tree.attributes[at];
            let start = attribute.local.range().start;
            if attribute.namespace == Namespace::XML {
                let (prefix, local) = self.split_name(&self.source[attribute.local.range()])?;
                (attribute.namespace, attribute.local) =
                    (self.resolve(prefix, start)?, Span::new(self.range_of(local)));
                self.tree.attributes[at] = attribute;
            }
            let name = |attribute: &Attribute| (attribute.namespace, &self.source.as_bytes()[attribute.local.range()]);
            if self.tree.attributes[first..at].iter().any(|earlier| name(earlier) == name(&attribute)) {
                let local = &self.source[attribute.local.range()];
                return Err(self.malformed(start, format!("the attribute `{local}` is given twice")));
            }
        }
        Ok(())
    }

    #[inline]
    fn split_name(&self, name: &'s str) -> Result<(&'s str, &'s str), ReadError> {
        // Nearly all names consist of ASCII letters, which need no further check.
        let letters = |text: &str| text.bytes().take_while(u8::is_ascii_alphabetic).count();
        let is_legal_id = |part: &str| !part.is_empty() && letters(part) == part.len() || is_legal_id(part);
        let plain = letters(name);
        match name[plain..].bytes().position(|byte| byte == b':').map(|colon| plain + colon) {
            None if plain == name.len() && plain > 0 || is_legal_id(name) => Ok(("", name)),
            Some(colon) if is_legal_id(&name[..colon]) && is_legal_id(&name[colon + 1..]) => {
                Ok((&name[..colon], &name[colon + 1..]))
            }
            _ if name.is_empty() => {
                Err(self.malformed(self.range_of(name).start, "a `<` that opens no tag must be written `&lt;`"))
            }
            _ => Err(self.malformed(self.range_of(name).start, format!("`{name}` is not a legal XML name"))),
        }
    }

    fn resolve(&self, prefix: &str, at: usize) -> Result<Namespace, ReadError> {
        let binding = self.bindings.iter().rfind(|(bound, _)| *bound == prefix);
        let undeclared =
            || self.malformed(at, format!("the prefix `{prefix}` is not declared; add `xmlns:{prefix}` to the root"));
        binding.map(|&(_, namespace)| namespace).ok_or_else(undeclared)
    }

    fn attribute_error(&self, error: &AttrError, origin: usize) -> ReadError {
        let (at, cause) = match *error {
            AttrError::ExpectedName(at) => (at, "an attribute has no name"),
            AttrError::ExpectedEq(at) => {
                (at, "`=` is expected after an attribute's name; a quote inside a value must be written `&quot;`")
            }
            AttrError::ExpectedValue(at) | AttrError::UnquotedValue(at) => {
                (at, "an attribute's value must stand in quotes")
            }
            AttrError::ExpectedQuote(at, _) => (at, "an attribute's closing quote is missing"),
            AttrError::Duplicated(at, _) => (at, "an attribute is given twice"),
        };
        self.malformed(origin + at, cause)
    }
}
