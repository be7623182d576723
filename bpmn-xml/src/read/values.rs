//! Decodes the source text of attribute values and character data.

use std::ops::Range;

use bpmn_ir::syntax::{Span, is_xml_char};
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::BytesRef;

use super::Parser;
use crate::ReadError;

pub(super) const BARE_AMPERSAND: &str = "a `&` that starts no reference must be written `&amp;`";

impl Parser<'_> {
    pub(super) fn value(&self, span: Span) -> &str {
        match span.range() {
            range if range.end <= self.source.len() => &self.source[range],
            range => &self.decoded[range.start - self.source.len()..range.end - self.source.len()],
        }
    }

    pub(super) fn attribute_value(&mut self, raw: Range<usize>) -> Result<Span, ReadError> {
        let spelling = &self.source[raw.clone()];
        if !spelling.bytes().fold(false, |special, byte| special | (byte < b' ') | (byte == b'&') | (byte == b'<')) {
            return Ok(Span::new(raw));
        }
        if let Some(at) = spelling.find('<') {
            return Err(self.malformed(raw.start + at, "a `<` inside an attribute must be written `&lt;`"));
        }
        let start = self.decoded.len();
        self.unescape(raw, |literal| unify_line_ends(literal).replace(['\n', '\t'], " "))?;
        Ok(self.decoded_since(start))
    }

    pub(super) fn text_value(&mut self, run: Range<usize>) -> Result<Span, ReadError> {
        if !self.source[run.clone()].bytes().any(|byte| matches!(byte, b'&' | b'<' | b'>' | b'\r')) {
            return Ok(Span::new(run));
        }
        let (start, mut rest) = (self.decoded.len(), &self.source[run]);
        while !rest.is_empty() {
            // The only markup inside character data is CDATA sections, which the tokeniser has already found to be
            // closed.
            let (plain, section) = rest.split_at(rest.find('<').unwrap_or(rest.len()));
            if let Some(at) = plain.find("]]>") {
                return Err(self.malformed(self.range_of(plain).start + at, "`]]>` must be written `]]&gt;`"));
            }
            self.unescape(self.range_of(plain), unify_line_ends)?;
            let (data, after) =
                section.get("<![CDATA[".len()..).and_then(|inside| inside.split_once("]]>")).unwrap_or_default();
            self.decoded.push_str(&unify_line_ends(data));
            rest = after;
        }
        Ok(self.decoded_since(start))
    }

    /// Resolves references, and passes the literal text between them through `normalise`.
    fn unescape(&mut self, raw: Range<usize>, normalise: fn(&str) -> String) -> Result<(), ReadError> {
        let mut rest = &self.source[raw];
        while let Some((literal, after)) = rest.split_once('&') {
            self.decoded.push_str(&normalise(literal));
            let at = self.range_of(literal).end;
            let (name, after) = after.split_once(';').ok_or_else(|| self.malformed(at, BARE_AMPERSAND))?;
            match (resolve_xml_entity(name), BytesRef::new(name).resolve_char_ref()) {
                (Some(text), _) => self.decoded.push_str(text),
                (_, Ok(Some(character))) if is_xml_char(character) => self.decoded.push(character),
                _ if name.starts_with('#') => {
                    return Err(self.malformed(at, format!("`&{name};` is not a character that XML allows")));
                }
                _ if !bpmn_ir::is_legal_id(name) => return Err(self.malformed(at, BARE_AMPERSAND)),
                _ if self.has_doctype => self.decoded.extend(["&", name, ";"]),
                _ => {
                    let cause = format!("the entity `&{name};` is unknown in XML; write the character itself");
                    return Err(self.malformed(at, cause));
                }
            }
            rest = after;
        }
        self.decoded.push_str(&normalise(rest));
        Ok(())
    }

    fn decoded_since(&self, start: usize) -> Span {
        Span::new(self.source.len() + start..self.source.len() + self.decoded.len())
    }
}

fn unify_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
