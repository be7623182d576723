//! Word matching, to find the elements that a text mentions.

use std::collections::HashMap;

use bpmn_ir::{Brief, Extension, Handle, Model};

/// Words that share this many first letters count as the same: "pack" and "packing", "approve" and "approval".
const STEM: usize = 4;
const MOST_MENTIONED: usize = 8;

/// A text in lower case, with single spaces between its words and no punctuation.
pub(crate) fn plain(text: &str) -> String {
    let text = bpmn_ir::text::folded(text);
    let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// A [`plain`] text with a space at each end, for matching whole words.
pub(crate) fn padded(text: &str) -> String {
    format!(" {} ", plain(text))
}

/// The stems of a text's words, without the shortest ones. In a script that has no spaces, each character is a stem.
pub(crate) fn stems(text: &str) -> Vec<String> {
    let stems = |word: &str| -> Vec<String> {
        if word.chars().any(|letter| letter >= '\u{2e80}') {
            return word.chars().map(String::from).collect();
        }
        let is_filler = word.len() < 3 && word.parse::<u8>().is_err();
        Vec::from_iter((!is_filler).then(|| word.chars().take(STEM).collect()))
    };
    plain(text).split(' ').flat_map(stems).collect()
}

/// Whether a request has a word that starts with one of an extension's keywords.
pub(crate) fn has_keyword(request: &str, extension: &dyn Extension) -> bool {
    let request = padded(request);
    extension.keywords().iter().any(|start| request.contains(&format!(" {start}")))
}

/// The elements whose labels match a text best, best first. Rare words count most.
pub(crate) fn mentioned(brief: &Brief<'_>, model: &Model, text: &str) -> Vec<Handle> {
    let label = |element: Handle| model.get(element).and_then(|element| element.label()).unwrap_or_default();
    let elements: Vec<_> = brief.names().map(|(name, element)| (name, element, stems(label(element)))).collect();
    let mut counts = HashMap::<&str, f64>::new();
    for stem in elements.iter().flat_map(|(_, _, stems)| stems) {
        *counts.entry(stem).or_default() += 1.0;
    }
    let (said, whole) = (stems(text), padded(text));
    let score = |(name, element, stems): &(&str, Handle, Vec<String>)| {
        let is_named = [name, label(*element)].iter().any(|name| whole.contains(&padded(name)));
        let shared: f64 = stems.iter().filter(|stem| said.contains(stem)).map(|stem| 1.0 / counts[stem.as_str()]).sum();
        (shared + f64::from(u8::from(is_named)), *element)
    };
    let mut scored: Vec<_> = elements.iter().map(score).filter(|(score, _)| *score > 0.0).collect();
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    scored.into_iter().take(MOST_MENTIONED).map(|(_, element)| element).collect()
}

/// The parts of a text that are in quotation marks of any common kind. An apostrophe within a word is not one.
pub(crate) fn quoted(text: &str) -> Vec<String> {
    const PAIRS: [(char, &str); 8] =
        [('"', "\""), ('\'', "'"), ('“', "”"), ('‘', "’"), ('„', "“”"), ('«', "»"), ('「', "」"), ('`', "`")];
    let letters: Vec<_> = text.chars().collect();
    let is_edge = |at: Option<usize>| at.and_then(|at| letters.get(at)).is_none_or(|letter| !letter.is_alphanumeric());
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(&letter) = letters.get(at) {
        let is_apostrophe = |letter: char| ['\'', '’'].contains(&letter);
        let pair = PAIRS.iter().find(|pair| pair.0 == letter && (!is_apostrophe(letter) || is_edge(at.checked_sub(1))));
        let closes = |end: &usize, marks: &str| {
            marks.contains(letters[*end]) && (!is_apostrophe(letters[*end]) || is_edge(Some(end + 1)))
        };
        if let Some(end) = pair.and_then(|(_, marks)| (at + 1..letters.len()).find(|end| closes(end, marks))) {
            let inside: String = letters[at + 1..end].iter().collect();
            found.extend(Some(inside.trim().to_owned()).filter(|inside| !inside.is_empty()));
            at = end;
        }
        at += 1;
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn quotation_marks_are_told_from_apostrophes() {
        let text = "Don't rename 'Clerk's check' to \"Prüfen\", or „Größe“ to «Taille»; it's the clerks' job";
        assert_eq!(super::quoted(text), ["Clerk's check", "Prüfen", "Größe", "Taille"]);
    }
}
