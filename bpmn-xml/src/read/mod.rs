//! Parses text into a tree. quick-xml finds the tokens; the well-formedness rules that it does not enforce are checked
//! here.

mod tag;
mod values;

use std::ops::Range;

use bpmn_ir::syntax::{self, Content, Form, MAX_TEXT, Namespace, Span, Storage, Tree, is_xml_char};
use bpmn_ir::{Handle, Model};
use quick_xml::Reader;
use quick_xml::errors::{Error, IllFormedError, SyntaxError};
use quick_xml::events::Event;

use crate::{ReadError, ReadErrorKind};

pub(crate) fn parse(mut source: String, storage: Storage, limits: &crate::Reader) -> Result<Model, ReadError> {
    // Decoding can make a text three times as long.
    if source.len() > MAX_TEXT / 4 {
        return Err(ReadError::new(ReadErrorKind::TooLarge, "", "its text is larger than the limit of 1 GB"));
    }
    let mut parser = Parser::new(&source, limits);
    let root = parser.run()?;
    let Parser { mut tree, decoded, .. } = parser;
    tree.source_length = source.len();
    source.push_str(&decoded);
    (tree.text, tree.storage) = (source, storage);
    Ok(syntax::model(tree, root))
}

struct Parser<'s> {
    source: &'s str,
    limits: &'s crate::Reader,
    tree: Tree,
    /// The decoded text of values that differ from their source text.
    decoded: String,
    /// The document node, followed by the elements whose end tag is still to come.
    open: Vec<Open>,
    bindings: Vec<(&'s str, Namespace)>,
    root: Option<Handle>,
    has_doctype: bool,
}

struct Open {
    element: Handle,
    /// The number of namespace bindings that are in scope outside the element.
    bindings: usize,
    has_text: bool,
}

impl<'s> Parser<'s> {
    fn new(source: &'s str, limits: &'s crate::Reader) -> Self {
        let mut tree = Tree::new();
        tree.nodes.reserve(source.len() / 80);
        tree.attributes.reserve(source.len() / 32);
        Self {
            source,
            limits,
            tree,
            decoded: String::new(),
            open: vec![Open { element: Tree::DOCUMENT, bindings: 0, has_text: false }],
            bindings: vec![("", Namespace::NONE), ("xml", Namespace::XML)],
            root: None,
            has_doctype: false,
        }
    }

    fn run(&mut self) -> Result<Handle, ReadError> {
        self.check_characters()?;
        let mut reader = Reader::from_str(self.source);
        reader.config_mut().check_comments = true;
        // Character data accumulates from here until the next piece of markup.
        let mut text_start = 0;
        loop {
            let start = reader.buffer_position() as usize;
            let event =
                reader.read_event().map_err(|error| self.token_error(&error, reader.error_position() as usize))?;
            if matches!(event, Event::Text(_) | Event::GeneralRef(_) | Event::CData(_)) {
                continue;
            }
            let markup = start..reader.buffer_position() as usize;
            let lead = self.characters(text_start..start)?;
            text_start = markup.end;
            match event {
                Event::Start(tag) => self.start_tag(lead, markup, tag.name().as_ref().len())?,
                Event::Empty(tag) => {
                    self.start_tag(lead, markup, tag.name().as_ref().len())?;
                    self.close(None);
                }
                Event::End(_) => self.close(Some(Span::new(lead.start..markup.end))),
                Event::Eof => return self.finish(lead),
                other => self.markup(&other, lead, markup)?,
            }
        }
    }

    fn check_characters(&self) -> Result<(), ReadError> {
        // In UTF-8, 0xEF starts U+FFFE and U+FFFF, which are forbidden, and a second byte-order mark. The compiler
        // vectorises this fold, since it has no early exit.
        let suspect = |&byte: &u8| (byte < 0x20) & (byte != b'\n') & (byte != b'\r') & (byte != b'\t') | (byte == 0xEF);
        if self.source.as_bytes().iter().fold(0, |found, byte| found | u8::from(suspect(byte))) == 0 {
            return Ok(());
        }
        match self.source.char_indices().find(|&(at, c)| !is_xml_char(c) || (at, c) == (0, '\u{FEFF}')) {
            Some((at @ ..4, '\0')) => {
                Err(self.malformed(at, "this looks like UTF-32, or UTF-16 without its mark; save the file as UTF-8"))
            }
            Some((at, c)) => {
                Err(self.malformed(at, format!("the character U+{:04X} is not allowed here", u32::from(c))))
            }
            None => Ok(()),
        }
    }

    /// Stores a stretch of character data. If it is only white space between markup, its range is returned instead, to
    /// become the leading white space of the next node.
    fn characters(&mut self, run: Range<usize>) -> Result<Range<usize>, ReadError> {
        let (raw, depth) = (&self.source[run.clone()], self.open.len());
        let indent = raw.len() - raw.trim_ascii_start().len();
        if raw.is_empty() || indent == raw.len() && !self.open[depth - 1].has_text {
            return Ok(run);
        }
        if depth == 1 {
            let cause = if self.root.is_none() {
                "this is not XML: it starts with text where `<` is expected"
            } else {
                "there is text after the root element"
            };
            return Err(self.malformed(run.start + indent, cause));
        }
        self.open[depth - 1].has_text = true;
        let value = self.text_value(run.clone())?;
        self.append(Content {
            value,
            lead: Some(Span::EMPTY),
            start: Some(Span::new(run.clone())),
            ..Content::new(Form::Text)
        });
        Ok(run.end..run.end)
    }

    fn markup(&mut self, event: &Event<'_>, lead: Range<usize>, markup: Range<usize>) -> Result<(), ReadError> {
        match event {
            Event::Decl(_) if self.tree.nodes.len() > 1 => {
                return Err(self.malformed(markup.start, "the XML declaration must come first in the file"));
            }
            Event::DocType(_) if self.root.is_some() || self.has_doctype => {
                return Err(self.malformed(markup.start, "a DOCTYPE may stand only once, before the root element"));
            }
            Event::DocType(_) => self.has_doctype = true,
            _ => {}
        }
        self.append(Content {
            lead: Some(Span::new(lead)),
            start: Some(Span::new(markup)),
            ..Content::new(Form::Markup)
        });
        Ok(())
    }

    fn parent(&self) -> Handle {
        self.open[self.open.len() - 1].element
    }

    fn append(&mut self, content: Content) -> Handle {
        let (node, parent) = (self.tree.create(content), self.parent());
        self.tree.link(node, parent, self.tree.node(parent).last);
        node
    }

    fn close(&mut self, end: Option<Span>) {
        if let Some(open) = self.open.pop() {
            self.tree.node_mut(open.element).content.end = end;
            self.bindings.truncate(open.bindings);
        }
    }

    fn finish(&mut self, trail: Range<usize>) -> Result<Handle, ReadError> {
        let cut_off = |cause: String| ReadError::new(ReadErrorKind::CutOff, self.source, cause);
        let unclosed = self.tree.node(self.parent()).content;
        if let Some(start) = unclosed.start {
            let line = syntax::position_after(&self.source[..start.range().start]).line();
            let name = &self.source[unclosed.value.range()];
            return Err(cut_off(format!("the file is cut off: `{name}` from line {line} is never closed")));
        }
        let cause = if self.source.trim().is_empty() {
            "the file is empty"
        } else {
            "the file is cut off before its root element"
        };
        let root = self.root.ok_or_else(|| cut_off(cause.to_owned()))?;
        self.close(Some(Span::new(trail)));
        Ok(root)
    }

    fn token_error(&self, error: &Error, at: usize) -> ReadError {
        match error {
            Error::Syntax(cause) if *cause != SyntaxError::InvalidBangMarkup => {
                let cause = format!("the file is cut off, or a quote or `>` is missing: {cause}");
                ReadError::new(ReadErrorKind::CutOff, self.before(at), cause)
            }
            Error::IllFormed(IllFormedError::UnclosedReference) => self.malformed(at, values::BARE_AMPERSAND),
            Error::IllFormed(cause) => self.malformed(at, cause.to_string()),
            other => self.malformed(at, other.to_string()),
        }
    }

    fn check_limit(&self, count: usize, limit: usize, at: usize, what: &str) -> Result<(), ReadError> {
        if count > limit {
            let cause = format!("there are more {what} than the limit of {limit}");
            return Err(ReadError::new(ReadErrorKind::TooLarge, self.before(at), cause));
        }
        Ok(())
    }

    fn malformed(&self, at: usize, cause: impl Into<String>) -> ReadError {
        ReadError::new(ReadErrorKind::Malformed, self.before(at), cause)
    }

    fn before(&self, at: usize) -> &'s str {
        (0..=at).rev().find_map(|end| self.source.get(..end)).unwrap_or_default()
    }

    /// Returns the byte range of a slice of the source.
    fn range_of(&self, slice: &str) -> Range<usize> {
        let start = slice.as_ptr().addr() - self.source.as_ptr().addr();
        start..start + slice.len()
    }
}
