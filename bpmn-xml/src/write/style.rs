//! Detects a file's formatting conventions, which new nodes follow, and escapes new text.

use std::fmt::Write;

use bpmn_ir::syntax::{Form, Node, Tree};

use crate::encoding::highest_literal;

/// The conventions are detected from this many nodes at the start of the file.
const SAMPLE: usize = 200;

pub(super) struct Style<'t> {
    pub(super) line_end: &'static str,
    /// One level of indentation.
    pub(super) step: &'t str,
    pub(super) quote: &'t str,
    /// The end of a tag that closes itself.
    pub(super) empty_end: &'static str,
    highest_literal: char,
}

impl<'t> Style<'t> {
    pub(super) fn of(tree: &'t Tree) -> Self {
        let source = &tree.text[..tree.source_length];
        let is_from_source = |node: &&Node| node.content.form == Form::Element && node.content.start.is_some();
        let sample = || tree.nodes.iter().take(SAMPLE).filter(is_from_source);
        let indent = |node: &Node| Some(last_line(tree.str(node.content.lead?))?.trim_start_matches(['\r', '\n']));
        let step = sample().find_map(|node| {
            let outer = indent(tree.node(node.parent?)).unwrap_or_default();
            indent(node)?.strip_prefix(outer).filter(|step| !step.is_empty())
        });
        let is_flat = sample().skip(1).any(|node| node.content.lead.is_some());
        let head = sample().flat_map(|node| tree.attributes_of(&node.content)).filter_map(|a| a.head).next_back();
        let empty = sample().filter(|node| node.content.end.is_none()).find_map(|node| node.content.start);
        Self {
            line_end: match source.find(['\r', '\n']).map(|at| &source[at..]) {
                Some(rest) if rest.starts_with("\r\n") => "\r\n",
                Some(rest) if rest.starts_with('\r') => "\r",
                _ => "\n",
            },
            step: step.unwrap_or(if is_flat { "" } else { "  " }),
            quote: head.map(|head| tree.str(head)).map_or("\"", |head| &head[head.len() - 1..]),
            empty_end: if empty.is_none_or(|tag| tree.str(tag).ends_with(" />")) { " />" } else { "/>" },
            highest_literal: highest_literal(tree.storage.encoding.as_deref()),
        }
    }

    pub(super) fn attribute_value(&self, out: &mut String, value: &str, quote: &str) {
        for character in value.chars() {
            match character {
                '"' if quote == "\"" => out.push_str("&quot;"),
                '\'' if quote == "'" => out.push_str("&apos;"),
                // A parser would turn these into spaces.
                '\n' | '\t' => reference(out, character),
                _ => self.character(out, character),
            }
        }
    }

    pub(super) fn text(&self, out: &mut String, value: &str, as_cdata: bool) {
        // A CDATA section cannot hold references, so it suits only what every encoding can write.
        if as_cdata && value.is_ascii() && !value.contains("]]>") && !value.contains('\r') {
            return out.extend(["<![CDATA[", &value.replace('\n', self.line_end), "]]>"]);
        }
        for character in value.chars() {
            match character {
                '\n' => out.push_str(self.line_end),
                _ => self.character(out, character),
            }
        }
    }

    fn character(&self, out: &mut String, character: char) {
        match character {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '\r' | '\u{80}'..='\u{9F}' => reference(out, character),
            _ if character > self.highest_literal => reference(out, character),
            _ => out.push(character),
        }
    }
}

fn reference(out: &mut String, character: char) {
    // Writing to a string cannot fail.
    let _ = write!(out, "&#{};", u32::from(character));
}

/// Returns the last line break in some white space, with the indentation that follows it.
pub(super) fn last_line(space: &str) -> Option<&str> {
    let at = space.bytes().rposition(|byte| byte == b'\n' || byte == b'\r')?;
    Some(&space[at - usize::from(at > 0 && space[at - 1..].starts_with("\r\n"))..])
}
