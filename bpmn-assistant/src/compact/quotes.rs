//! Holds a reply against the names that the request quotes. A small model rewords names, and forgets the end of a long
//! request.

use bpmn_ir::Model;
use serde_json::Value;

use super::language::ACTION;
use crate::words::{padded, plain, quoted, stems};

/// Gives a new name the spelling in which the request quotes it, unless the edits have that spelling elsewhere.
pub(super) fn respell(edits: &mut Value, request: &str, model: &Model) {
    let (quotes, labels, texts) = (quoted(request), labels(model), texts(edits));
    let unused: Vec<_> = quotes.iter().filter(|&quote| texts.iter().all(|text| *text != quote)).collect();
    for text in texts {
        let is_meant = |quote: &&&String| !stems(text).is_empty() && stems(quote) == stems(text);
        let is_known = quotes.contains(text) || labels.contains(&plain(text));
        if let Some(quote) = unused.iter().find(is_meant).filter(|_| !is_known) {
            // A comma before the closing mark belongs to the sentence.
            *text = quote.trim_end_matches([',', '.']).to_owned();
        }
    }
}

/// The names that the request quotes, and that neither the diagram nor the edits have. People misquote, so a name with
/// most of a quote's words will do.
pub(super) fn left_out(edits: &mut Value, request: &str, model: &Model) -> Vec<String> {
    let mut present = labels(model);
    present.extend(texts(edits).into_iter().map(|text| plain(text)));
    let has = |text: &String, quote: &str| {
        let (own, wanted) = (stems(text), stems(quote));
        padded(text).contains(&padded(quote))
            || 2 * wanted.iter().filter(|stem| own.contains(stem)).count() > wanted.len()
    };
    quoted(request).into_iter().filter(|quote| !present.iter().any(|text| has(text, quote))).collect()
}

fn labels(model: &Model) -> Vec<String> {
    model.root().descendants().filter_map(|element| element.label()).map(plain).collect()
}

/// The strings that are names or labels, as opposed to the language's own words.
fn texts(value: &mut Value) -> Vec<&mut String> {
    let is_own_word = |key: &str, value: &Value| [ACTION, "type", "then"].contains(&key) && value.is_string();
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter_mut().flat_map(texts).collect(),
        Value::Object(object) => {
            object.iter_mut().filter(|(key, value)| !is_own_word(key, value)).flat_map(|(_, it)| texts(it)).collect()
        }
        _ => Vec::new(),
    }
}
