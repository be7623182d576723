//! The prompt for a new process.

use bpmn_ir::ModelError;
use bpmn_llm::Schema;
use serde_json::{Value, json};

use super::schema::{label, list, matching, message, object, reference, with_optional};
use super::{duration, examples};
use crate::dialect::{Constraint, Prompt, Situation};

/// A description seldom spends more words than these on one step or block.
const WORDS_A_STEP: usize = 22;

pub(super) fn is_long(description: &str) -> bool {
    description.split_whitespace().count() >= 2 * WORDS_A_STEP
}

pub(super) fn prompt(situation: Situation<'_>) -> Result<Prompt, ModelError> {
    let (mut options, mut definitions) = (vec![message("answer"), message("ask")], json!({}));
    if !situation.is_read_only {
        // Given a long description, a small model tends to answer that it is too hard, so only creating is offered.
        if is_long(situation.request) && !situation.request.trim_end().ends_with('?') {
            options.clear();
        }
        options.push(object([("process", sketch(situation.request, &mut definitions))]));
    }
    Ok(Prompt {
        system: include_str!("create-system.txt").trim_end().to_owned(),
        examples: examples::of_creation()?,
        constraint: Constraint::Schema(Schema::new("reply", json!({"anyOf": options, "$defs": definitions}))),
    })
}

/// The schema of a new process. Blocks nest two deep and lists are short, since a small model that is free to go on may
/// never stop.
fn sketch(description: &str, definitions: &mut Value) -> Value {
    let duration = || ("duration", matching(&format!("{}|none", duration::PATTERN)));
    let timeout = object([("after", label()), duration(), ("do", label())]);
    let task = with_optional(object([("do", label()), ("by", label())]), "timeout", timeout);
    let simple = vec![
        task,
        object([("wait", label()), duration()]),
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
