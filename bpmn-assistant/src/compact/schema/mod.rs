//! The JSON schema of a compact reply, narrowed to the elements that the language model was shown.

mod commands;

use serde_json::{Map, Value, json};

use super::cues::Cues;
use super::names::Names;
use crate::dialect::Situation;

/// A description seldom spends more words than these on one step or block.
const WORDS_A_STEP: usize = 22;

pub(super) fn reply(situation: Situation<'_>, names: &Names, diagram: &str) -> Value {
    let words = json!({"type": "string", "minLength": 1, "maxLength": 600});
    let mut options = vec![object([("answer", words.clone())]), object([("ask", words)])];
    options.extend(situation.is_excerpt.then(|| object([("show", label())])));
    let mut definitions = json!({"label": {"type": "string", "minLength": 1, "maxLength": 100}});
    let cues = Cues::of(situation.request);
    if situation.is_blank() && !situation.is_read_only {
        // Given a long description, a small model tends to answer that it is too hard, so only creating is offered.
        if situation.request.split_whitespace().count() >= 2 * WORDS_A_STEP
            && !situation.request.trim_end().ends_with('?')
        {
            options.clear();
        }
        options.push(object([("process", sketch(situation.request, &mut definitions))]));
    } else if !situation.is_read_only && !cues.is_question() {
        let commands = commands::commands(situation, names, diagram, &mut definitions);
        options.push(object([("edits", list(json!({"anyOf": commands}), cues.least_edits(), 6))]));
    }
    json!({"anyOf": options, "$defs": definitions})
}

/// The schema of a new process. Blocks nest two deep and lists are short, since a small model that is free to go on may
/// never stop.
fn sketch(description: &str, definitions: &mut Value) -> Value {
    let timeout = object([("after", label()), ("do", label())]);
    let task = with_optional(object([("do", label()), ("by", label())]), "timeout", timeout);
    let simple = vec![
        task,
        object([("wait", label())]),
        object([("send", label()), ("to", label())]),
        object([("receive", label()), ("from", label())]),
    ];
    definitions["step0"] = json!({"anyOf": simple});
    for depth in 1..=2 {
        let inner = |least| list(reference(&format!("step{}", depth - 1)), least, 4);
        let branch = object([("when", label()), ("steps", inner(0)), ("then", json!({"enum": ["continue", "end"]}))]);
        let blocks = vec![
            object([("if", label()), ("branches", list(branch, 2, 3))]),
            object([("parallel", list(inner(1), 2, 3))]),
            object([("repeat", inner(1)), ("until", label())]),
        ];
        definitions[format!("step{depth}")] = json!({"anyOf": ([simple.clone(), blocks].concat())});
    }
    // A small model also tends to stop after the first sentences, so the length of the text and its bullets set a
    // minimum number of steps.
    let bullets =
        description.lines().filter(|line| ["* ", "- ", "• "].iter().any(|mark| line.starts_with(mark))).count();
    let least = (description.split_whitespace().count() / WORDS_A_STEP).max(bullets).clamp(1, 8);
    let steps = list(reference("step2"), least, 14);
    object([("title", label()), ("start", label()), ("end", label()), ("steps", steps)])
}

fn label() -> Value {
    reference("label")
}

fn reference(definition: &str) -> Value {
    json!({"$ref": format!("#/$defs/{definition}")})
}

fn list(items: Value, least: usize, most: usize) -> Value {
    json!({"type": "array", "items": items, "minItems": least, "maxItems": most})
}

/// The schema of an object whose fields are all required, and are to be written in this order.
fn object<'k>(fields: impl IntoIterator<Item = (&'k str, Value)>) -> Value {
    let (keys, schemas): (Vec<_>, Vec<_>) = fields.into_iter().map(|(key, schema)| (key.to_owned(), schema)).unzip();
    let properties: Map<_, _> = keys.iter().cloned().zip(schemas).collect();
    json!({"type": "object", "properties": properties, "propertyOrdering": keys, "required": keys, "additionalProperties": false})
}

fn with_optional(mut object: Value, key: &str, schema: Value) -> Value {
    object["properties"][key] = schema;
    if let Some(order) = object["propertyOrdering"].as_array_mut() {
        order.push(key.into());
    }
    object
}

/// Formats a value as JSON, with an object's keys in the order of its schema's `propertyOrdering`.
pub(super) fn in_order(value: &Value, schema: &Value) -> String {
    let Some(object) = value.as_object() else { return value.to_string() };
    let mut entries: Vec<_> = object.iter().collect();
    let order = schema["propertyOrdering"].as_array().map_or(&[][..], Vec::as_slice);
    entries.sort_by_key(|(key, _)| (order.iter().position(|known| known == *key).unwrap_or(usize::MAX), *key));
    let entries: Vec<_> = entries.into_iter().map(|(key, value)| format!("{}:{value}", json!(key))).collect();
    format!("{{{}}}", entries.join(","))
}
