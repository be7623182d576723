//! The style for small models. They copy labels well and ids badly, follow examples better than rules, and make
//! mistakes in nested JSON. So they get flat commands that use labels, which are turned into operations here. The
//! commands are sentences where the provider enforces a grammar, and otherwise JSON.
//!
//! No rule here decides an edit by the words of a request: only its quotation marks count. An extension's keywords
//! add its command to those on offer, and the length of a description sets the least number of its steps.

mod command;
mod create;
mod duration;
mod examples;
mod extensions;
mod language;
mod lower;
mod names;
mod outcome;
mod quotes;
mod schema;
mod sketch;

use bpmn_edit::{EditError, ReplaceProcess};
use bpmn_ir::ModelError;
use bpmn_ir::json::JsonError;
use bpmn_llm::{Grammar, Schema};
use command::Command;
pub(crate) use language::ANSWER;
use language::{ACTION, Language, MISSING};
use lower::Fault;
use names::{Names, Offered};
pub(crate) use outcome::Outcome;
use serde::Deserialize;
use serde_json::Value;

use crate::dialect::{Constraint, Prompt, Reply, Situation};
use crate::reply::strip_controls;
use crate::{AnswerKind, Rejection};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Said {
    Edits(Vec<Command>),
    Process(sketch::Sketch),
    Answer(String),
    Ask(String),
    Show(String),
}

pub(crate) fn prompt(situation: Situation<'_>, diagram: &str) -> Result<Prompt, ModelError> {
    if situation.is_blank() {
        return create::prompt(situation);
    }
    let extensions = extensions::called_for(situation);
    let language = match situation.is_read_only {
        true => Language::of_answers(),
        false => Language::of_edits(Names::of(situation.editor)?.offered(situation, diagram), &extensions),
    };
    let reader = reader(situation);
    let written = |reply: &str| match situation.has_grammar {
        true => reply.to_owned(),
        false => reader.to_json(reply).unwrap_or_default(),
    };
    let mut examples = examples::of_edits(written)?;
    for extension in extensions {
        examples.extend(extensions::examples(extension, written)?);
    }
    let (system, constraint) = if situation.has_grammar {
        // The built-in model knows by the name which task it is trained for.
        let name = if situation.is_read_only { "bpmn-answer" } else { "bpmn-edits" };
        (include_str!("edit-system-sentences.txt"), Constraint::Grammar(Grammar::new(name, language.lark())))
    } else {
        (include_str!("edit-system-json.txt"), Constraint::Schema(Schema::new("reply", language.schema())))
    };
    Ok(Prompt { system: system.trim_end().to_owned(), examples, constraint })
}

/// The whole language, for reading, which checks no names.
fn reader(situation: Situation<'_>) -> Language {
    let offered = Offered { lanes: vec![String::new()], ..Offered::default() };
    Language::of_edits(offered, &extensions::called_for(situation))
}

/// The JSON that says the same as a reply in sentences.
pub(crate) fn parse(situation: Situation<'_>, sentences: &str) -> Result<Value, Rejection> {
    Ok(serde_json::from_str(&reader(situation).to_json(sentences)?).map_err(JsonError::from)?)
}

pub(crate) fn read_sentences(situation: Situation<'_>, sentences: &str) -> Result<Reply, Rejection> {
    read(situation, parse(situation, sentences)?)
}

/// Whether a reply is in the compact style. If not, it is read as a reply in the full style.
pub(crate) fn is_its_own(value: &Value) -> bool {
    ["edits", "answer", "ask"].iter().any(|key| value.get(key).is_some())
        || value["show"].is_string()
        || value["process"].is_object()
}

/// When a small model is told that a part is missing, it replies with only that part. This appends the `later` edits to
/// the `earlier` ones.
pub(crate) fn completed(earlier: &Value, later: &Value) -> Option<Value> {
    let (earlier, later) = (earlier["edits"].as_array()?, later["edits"].as_array()?);
    let edits: Vec<_> = earlier.iter().chain(later.iter().filter(|edit| !earlier.contains(edit))).collect();
    (later.len() <= earlier.len()).then(|| serde_json::json!({"edits": edits}))
}

pub(crate) fn read(situation: Situation<'_>, mut value: Value) -> Result<Reply, Rejection> {
    let (model, mut notes, mut left_out) = (situation.editor.model(), Vec::new(), Vec::new());
    strip_controls(&mut value, &mut notes);
    if let Some(edits) = value.get_mut("edits") {
        // Scripts and recordings that were made for the first release say `op`.
        for edit in edits.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
            if let Some(action) = edit.remove("op") {
                edit.insert(ACTION.to_owned(), action);
            }
        }
        quotes::respell(edits, situation.request, model);
        left_out = quotes::left_out(edits, situation.request, model);
    }
    let reply = match Said::deserialize(&value).map_err(JsonError::from)? {
        Said::Answer(text) | Said::Ask(text) if text.trim().is_empty() => {
            return Err(Rejection::malformed("it has no text"));
        }
        Said::Answer(text) => Reply::words(AnswerKind::Answer, text),
        Said::Ask(text) => Reply::words(AnswerKind::Question, text),
        Said::Show(words) => Reply { show: vec![words], ..Reply::default() },
        Said::Process(sketch) => {
            let (outline, left) = sketch.outline(situation.request)?;
            notes.extend(left);
            let operations = vec![ReplaceProcess::from(outline).into()];
            Reply { kind: AnswerKind::Creation, operations, ..Reply::default() }
        }
        Said::Edits(commands) => edit(situation, &commands, left_out)?,
    };
    Ok(Reply { notes, ..reply })
}

fn edit(situation: Situation<'_>, commands: &[Command], left_out: Vec<String>) -> Result<Reply, Rejection> {
    if commands.is_empty() {
        return Err(Rejection::malformed("it holds no change"));
    } else if commands.iter().any(|command| matches!(command, Command::StartOver { process: None })) {
        return Ok(Reply { kind: AnswerKind::Creation, starts_over: true, ..Reply::default() });
    }
    let names = || Names::of(situation.editor).map_err(EditError::from);
    match lower::lower(situation.editor, names()?, commands) {
        Ok((operations, edited)) => {
            let outcome = Outcome::of(commands, &edited, situation.editor.model(), situation.request);
            Ok(Reply { kind: AnswerKind::Edit, operations, outcome, left_out, ..Reply::default() })
        }
        Err(Fault::Absent(name)) if names()?.find(situation.editor.model(), &name).is_some() => {
            Err(EditError::from(ModelError::Arguments(format!("\"{name}\" is not there for that command"))).into())
        }
        Err(Fault::Absent(name)) => {
            let is_quoted = crate::words::quoted(situation.request).contains(&name);
            match name.strip_prefix(MISSING).or(is_quoted.then_some(&name)) {
                Some(absent) => Ok(absence(situation, absent)),
                None => Err(EditError::from(ModelError::Arguments(format!("the diagram has no \"{name}\""))).into()),
            }
        }
        Err(Fault::Rejected(rejection)) => Err(rejection),
    }
}

/// What an excerpt lacks may be elsewhere, so the language model is first shown the parts that match its name.
fn absence(situation: Situation<'_>, name: &str) -> Reply {
    match situation.is_excerpt && !situation.is_widened {
        true => Reply { show: vec![name.to_owned()], ..Reply::default() },
        false => Reply::words(AnswerKind::Answer, format!("The diagram has no \"{name}\".")),
    }
}
