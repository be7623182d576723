//! The part of a source line that is worth showing. A whole file may be one line.

use std::ops::Range;

use super::text::harmless;

/// The most characters before the tag, and from its start on.
const BEFORE: usize = 20;
const FROM: usize = 96;

pub(super) struct Excerpt {
    pub(super) text: String,
    /// The bytes of `text` that are the start tag.
    pub(super) tag: Range<usize>,
}

impl Excerpt {
    /// The text around the start tag at `column`, which counts characters from 1.
    pub(super) fn of(line: &str, column: usize) -> Self {
        // `Chars::nth` skips many characters at a time, and `CharIndices::nth` does not.
        let offset = |text: &str, count| {
            let mut rest = text.chars();
            rest.nth(count).map_or(text.len(), |found| text.len() - rest.as_str().len() - found.len_utf8())
        };
        let (before, rest) = line.split_at(offset(line, column.saturating_sub(1)));
        let mut text = match before.char_indices().rev().nth(BEFORE) {
            Some((cut, _)) => format!("…{}", harmless(&before[cut..])),
            None => harmless(before),
        };
        let shown = harmless(&rest[..offset(rest, FROM)]);
        let tag = text.len()..text.len() + tag_length(&shown);
        text += &shown;
        text.extend(rest.chars().nth(FROM).map(|_| '…'));
        Self { text, tag }
    }
}

/// The bytes up to the `>` that is in no attribute value, or all if the tag goes on.
fn tag_length(text: &str) -> usize {
    let mut quote = None;
    for (at, c) in text.char_indices() {
        match (quote, c) {
            (None, '>') => return at + 1,
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
    }
    text.len()
}
