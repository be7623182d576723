//! Comparing, measuring and wrapping labels. Widths are those of Arial, the font that BPMN modelers draw with.
//!
//! ```
//! use bpmn_ir::text;
//!
//! assert_eq!(text::wrap("Check the credit rating", 12.0, 90.0), ["Check the credit", "rating"]);
//! assert!(text::width("WWW", 12.0) > 4.0 * text::width("iii", 12.0));
//! ```

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// The distance between two lines, as a multiple of the font size.
pub const LINE_HEIGHT: f64 = 1.2;

const SOFT_HYPHEN: char = '\u{ad}';

/// Trims a text, and replaces each stretch of white space in it with one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Normalises a label for comparison, so that spacing, letter case and Unicode normalisation form do not matter.
pub fn folded(text: &str) -> String {
    // Converts to upper case first, so that `ß` and `ss` compare equal.
    composed(&one_line(text).to_uppercase().to_lowercase())
}

/// Converts a text to Unicode normalisation form C, which joins each accent to its letter.
pub fn composed(text: &str) -> String {
    text.nfc().collect()
}

/// Quotes a text as a JSON string. Unlike `{:?}`, this does not escape combining accents and vowel signs.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Returns whether a character can control a terminal, or reorder the line that it is in. Tab and line feed do not count.
pub fn is_terminal_control(c: char) -> bool {
    c.is_control() && !matches!(c, '\t' | '\n') || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Writes each character that [can control a terminal](is_terminal_control) as JSON would escape it: `\u009b`.
pub fn with_controls_escaped(text: &str) -> Cow<'_, str> {
    if !text.contains(is_terminal_control) {
        return text.into();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if is_terminal_control(c) {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

/// Returns the width in pixels of one line of text, at a font size in pixels.
pub fn width(line: &str, font_size: f64) -> f64 {
    line.chars().map(|character| f64::from(advance(character))).sum::<f64>() * font_size / 1000.0
}

/// Breaks a text into lines no wider than `max_width`: at its own line breaks, at spaces and after hyphens. A word is
/// split only if it does not fit on a line by itself. A character that is wider than `max_width` gets its own line.
pub fn wrap(text: &str, font_size: f64, max_width: f64) -> Vec<&str> {
    let mut lines = Vec::new();
    for paragraph in text.trim().lines() {
        let mut rest = paragraph.trim();
        loop {
            let (line, tail) = rest.split_at(line_end(rest, max_width * 1000.0 / font_size));
            lines.push(line.trim_end());
            rest = tail.trim_start();
            if rest.is_empty() {
                break;
            }
        }
    }
    lines
}

/// Returns the byte offset at which the first line ends, given the available width in thousandths of an em.
fn line_end(text: &str, room: f64) -> usize {
    let (mut used, mut last_break) = (0.0, None);
    for (at, character) in text.char_indices() {
        if character.is_whitespace() && character != '\u{a0}' {
            last_break = Some(at);
        }
        used += f64::from(advance(character));
        if used > room && at > 0 {
            return last_break.unwrap_or(at);
        }
        if matches!(character, '-' | SOFT_HYPHEN) {
            last_break = Some(at + character.len_utf8());
        }
    }
    text.len()
}

/// Returns a character's width in thousandths of an em. Scripts without a table get a typical width.
fn advance(character: char) -> u16 {
    match character {
        SOFT_HYPHEN | '\u{300}'..='\u{36f}' | '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}' => 0,
        ' '..='~' => ASCII[character as usize - 0x20],
        '\u{a0}'..='ÿ' => LATIN_1[character as usize - 0xa0],
        '\t' => ASCII[0],
        '‘' | '’' | '‚' => 222,
        '“' | '”' | '„' => 333,
        '\u{ff61}'..='\u{ffdc}' => 500,
        '—' | '…' | '™' | '\u{1100}'..='\u{115f}' | '\u{2600}'..='\u{27bf}' | '\u{2e80}'.. => 1000,
        _ if character.is_uppercase() => 722,
        _ => 556,
    }
}

// The advances of Liberation Sans, which has Arial's metrics.
const ASCII: [u16; 95] = [
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556, 556, 556, 556, 556,
    556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667, 611, 778, 722, 278, 500, 667, 556, 833,
    722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556,
    556, 278, 556, 556, 222, 222, 500, 222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334,
    260, 334, 584,
];
const LATIN_1: [u16; 96] = [
    278, 333, 556, 556, 556, 556, 260, 556, 333, 737, 370, 556, 584, 333, 737, 552, 400, 549, 333, 333, 333, 576, 537,
    278, 333, 333, 365, 556, 834, 834, 834, 611, 667, 667, 667, 667, 667, 667, 1000, 722, 667, 667, 667, 667, 278, 278,
    278, 278, 722, 722, 778, 778, 778, 778, 778, 584, 778, 722, 722, 722, 722, 667, 667, 611, 556, 556, 556, 556, 556,
    556, 889, 500, 556, 556, 556, 556, 278, 278, 278, 278, 556, 556, 556, 556, 556, 556, 556, 549, 611, 556, 556, 556,
    556, 500, 556, 500,
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_compare_without_case_spacing_and_the_form_of_accents() {
        assert_eq!(folded("GEPRU\u{308}FT\n STRASSE"), folded("Geprüft Straße"));
        assert_ne!(folded("geprüft"), folded("gepruft"));
    }

    #[test]
    fn widths_follow_the_glyphs() {
        assert_eq!([width("il", 10.0), width("Ü", 10.0), width("検査", 10.0)], [4.44, 7.22, 20.0]);
    }

    #[test]
    fn lines_break_at_line_ends_hyphens_and_lastly_inside_words() {
        assert_eq!(wrap("a\r\n\nb", 10.0, 100.0), ["a", "", "b"]);
        assert_eq!(wrap("follow-up", 10.0, 35.0), ["follow-", "up"]);
        assert_eq!(wrap("検査検査検", 10.0, 20.0), ["検査", "検査", "検"]);
        assert_eq!(wrap("ab", 10.0, 0.0), ["a", "b"]);
    }
}
