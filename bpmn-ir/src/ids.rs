//! Validating ids, suggesting ids for a mistyped one, and generating ids in the style of a file.

use crate::{Element, Kind, Model};

/// Returns whether `id` is a legal XML id: a letter or `_`, followed by letters, digits, `_`, `-` and `.`.
pub fn is_legal_id(id: &str) -> bool {
    id.starts_with(is_name_start) && id.chars().all(is_name_char)
}

/// Returns whether an XML name without a prefix may start with this character.
#[inline]
pub fn is_name_start(c: char) -> bool {
    matches!(c, 'a'..='z' | 'A'..='Z' | '_' | '\u{C0}'..='\u{D6}' | '\u{D8}'..='\u{F6}' | '\u{F8}'..='\u{2FF}'
        | '\u{370}'..='\u{37D}' | '\u{37F}'..='\u{1FFF}' | '\u{200C}'..='\u{200D}' | '\u{2070}'..='\u{218F}'
        | '\u{2C00}'..='\u{2FEF}' | '\u{3001}'..='\u{D7FF}' | '\u{F900}'..='\u{FDCF}' | '\u{FDF0}'..='\u{FFFD}'
        | '\u{10000}'..='\u{EFFFF}')
}

/// Returns whether an XML name without a prefix may contain this character after its first.
#[inline]
pub fn is_name_char(c: char) -> bool {
    is_name_start(c) || matches!(c, '0'..='9' | '-' | '.' | '\u{B7}' | '\u{300}'..='\u{36F}' | '\u{203F}'..='\u{2040}')
}

/// Returns whether XML 1.0 allows this character anywhere in a document.
#[inline]
pub fn is_xml_char(c: char) -> bool {
    matches!(c, '\t' | '\n' | '\r' | ' '..='\u{FFFD}' | '\u{10000}'..)
}

/// Returns whether operations and outlines can refer to elements of this kind.
pub(crate) fn is_addressable(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Lane | Participant | MessageFlow | Process | Message | Signal | Error | Escalation)
        || kind.is_flow_element()
        || kind.is_artifact()
}

/// Describes the three elements whose id or label is most similar to `wanted`.
pub(crate) fn nearest(model: &Model, wanted: &str) -> Vec<String> {
    let fold =
        |text: &str| crate::text::folded(text).chars().filter(|c| c.is_alphanumeric()).take(80).collect::<String>();
    let wanted = fold(wanted);
    let likeness = |text: Option<&str>| text.map_or(0.0, |text| strsim::jaro_winkler(&wanted, &fold(text)));
    let elements =
        model.root().descendants().filter(|element| element.id().is_some() && is_addressable(element.kind()));
    let mut scored: Vec<_> = elements.map(|e| (likeness(e.id()).max(likeness(e.label())), e)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.iter().take(3).map(|(_, element)| element.to_string()).collect()
}

/// A pattern for generating ids: a fixed prefix, followed by a number or by random characters.
#[derive(Clone, Debug)]
pub(crate) struct Style {
    prefix: String,
    tail: Tail,
}

#[derive(Clone, Debug)]
enum Tail {
    /// The last number in use, and the minimum number of digits.
    Counter(u64, usize),
    /// An example, each of whose letters and digits is replaced from the alphabet.
    Random(String, &'static str),
}

const HEX: &str = "0123456789abcdef";
const UPPER_HEX: &str = "0123456789ABCDEF";
const BASE_36: &str = "0123456789abcdefghijklmnopqrstuvwxyz";
const BASE_62: &str = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

impl Style {
    /// Chooses the id style for a new element of this `kind`, by majority among the ids of `neighbours`.
    pub(crate) fn among<'m>(kind: Kind, neighbours: impl Iterator<Item = Element<'m>>) -> Self {
        let samples: Vec<_> = neighbours.filter_map(|e| Some((e.kind(), Self::of(e.id()?)?))).collect();
        let commonest = |fits: &dyn Fn(Kind, &Self) -> bool| {
            let styles: Vec<_> = samples.iter().filter(|(k, style)| fits(*k, style)).map(|(_, style)| style).collect();
            let votes = |style: &Self| styles.iter().filter(|other| other.resembles(style)).count();
            styles.iter().max_by_key(|style| (votes(style), style.number())).map(|&style| style.clone())
        };
        let word = type_word(kind);
        let shared = |style: &Self| samples.iter().filter(|(_, other)| other.resembles(style)).count() > 1;
        commonest(&|other, style| other == kind && (style.suits(kind) || shared(style)))
            .or_else(|| commonest(&|_, style| style.suits(kind) && (style.prefix.len() > 1 || style.prefix == "_")))
            .unwrap_or_else(|| match commonest(&|_, style| style.number().is_none()) {
                Some(style) => Self { prefix: format!("{word}_"), ..style },
                None => Self { prefix: format!("{word}_"), tail: Tail::Counter(0, 1) },
            })
    }

    /// Returns whether the prefix names this kind of element, or nothing at all. `serviceTask3` does not suit a user
    /// task and `Ship_12` suits no element, but `Activity_0x4x2yv` suits any activity.
    fn suits(&self, kind: Kind) -> bool {
        let letters = self.prefix.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_lowercase();
        let names = [kind.name().to_lowercase(), type_word(kind).to_lowercase()];
        matches!(&*letters, "" | "id" | "sid")
            || names.iter().any(|name| name.ends_with(&letters) || name.starts_with(&letters))
            || (kind.is_task() && letters == "task")
    }

    /// Infers the style of an existing id, or returns `None` if the id follows no known pattern.
    fn of(id: &str) -> Option<Self> {
        let style = |at: usize, tail| Some(Self { prefix: id[..at].to_owned(), tail });
        let is_hex = |text: &str| text.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
        let random = |at: usize| {
            let example = &id[at..];
            let upper = example.contains(|c: char| c.is_ascii_uppercase());
            let alphabet = match (example.len() > 7 && is_hex(example), upper) {
                (true, true) => UPPER_HEX,
                (true, false) => HEX,
                (false, true) => BASE_62,
                (false, false) => BASE_36,
            };
            style(at, Tail::Random(example.to_owned(), alphabet))
        };
        if !id.is_ascii() || !is_legal_id(id) {
            return None;
        }
        // A UUID, with or without its hyphens.
        if let Some(at) = [36, 32].iter().filter_map(|&n| id.len().checked_sub(n)).find(|&at| is_hex(&id[at..])) {
            return if at > 0 { random(at) } else { Self::of(&format!("_{id}")) };
        }
        if is_eclipse_id(id) {
            return style(1, Tail::Random("x".repeat(22), BASE_62));
        }
        let last_word = id.rfind(['_', '-', '.']).map_or(0, |at| at + 1);
        let digits = id.trim_end_matches(|c: char| c.is_ascii_digit()).len();
        let word = &id[last_word..];
        let is_scrambled =
            word.starts_with(|c: char| c.is_ascii_digit()) || id[last_word..digits].contains(char::is_numeric);
        // A random last word, as in bpmn.io's `Activity_0x4x2yv`.
        if last_word > 0 && word.len() >= 7 && is_scrambled && (digits > last_word || word.len() == 7) {
            return random(last_word);
        }
        let width = if id[digits..].starts_with('0') { id.len() - digits } else { 1 };
        style(digits, Tail::Counter(id[digits..].parse().ok().filter(|n| *n < u64::MAX / 2)?, width))
    }

    fn number(&self) -> Option<u64> {
        match self.tail {
            Tail::Counter(number, _) => Some(number),
            Tail::Random(..) => None,
        }
    }

    fn resembles(&self, other: &Self) -> bool {
        self.prefix == other.prefix && self.number().is_some() == other.number().is_some()
    }

    /// Generates the next candidate id. Random characters derive from `seed`, so that output is deterministic.
    pub(crate) fn next(&mut self, seed: u64) -> String {
        let tail = match &mut self.tail {
            Tail::Counter(number, width) => {
                *number += 1;
                format!("{number:0width$}")
            }
            Tail::Random(example, alphabet) => {
                let pick = |(at, c): (usize, char)| match c {
                    '-' => c,
                    // By this first digit, bpmn.io's ids are known for generated ones even if no other digit follows.
                    '0' | '1' if at == 0 && *alphabet == BASE_36 => c,
                    _ => char::from(alphabet.as_bytes()[(mix(seed, at as u64) % alphabet.len() as u64) as usize]),
                };
                example.chars().enumerate().map(pick).collect()
            }
        };
        format!("{}{tail}", self.prefix)
    }
}

/// Mixes `value` into a hash. The result is the same on every platform and in every version, which library hashers do
/// not promise.
pub(crate) fn mix(seed: u64, value: u64) -> u64 {
    let spread = |x: u64| (x ^ (x >> 31)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    spread(spread(spread(seed.wrapping_add(1)) ^ value)) >> 7
}

/// Mixes a text into a hash, as [`mix`] does a number.
pub(crate) fn mix_text(seed: u64, text: &str) -> u64 {
    text.bytes().fold(mix(seed, text.len() as u64), |hash, byte| mix(hash, byte.into()))
}

/// Returns whether an id looks made by a tool and so says nothing to a reader, as `Activity_0x4x2yv` or a UUID does.
pub(crate) fn looks_generated(id: &str) -> bool {
    let is_scrambled = |word: &str| {
        let numbers = word.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty());
        let is_bpmn_io = word.len() == 7 && word.starts_with(['0', '1']) && !word.contains(char::is_uppercase);
        let is_hex = word.len() >= 8 && word.chars().all(|c| c.is_ascii_hexdigit());
        is_bpmn_io || is_hex || numbers.clone().count() >= 3 || numbers.map(str::len).sum::<usize>() >= 6
    };
    is_eclipse_id(id) || id.split(['_', '-', '.']).any(is_scrambled)
}

/// Eclipse's ids are an underscore and 22 characters of base 64.
fn is_eclipse_id(id: &str) -> bool {
    id.len() == 23 && id.starts_with('_') && id.contains(|c: char| c.is_ascii_uppercase())
}

fn type_word(kind: Kind) -> String {
    let word = match kind {
        Kind::SequenceFlow => "Flow",
        Kind::ChildLaneSet => "LaneSet",
        _ if kind.is_activity() => "Activity",
        _ if kind.is_event() => "Event",
        _ if kind.is_gateway() => "Gateway",
        _ => kind.name(),
    };
    word[..1].to_uppercase() + &word[1..]
}
