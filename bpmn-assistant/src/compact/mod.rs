//! The style for small models. They copy labels well and ids badly, follow examples better than rules, and make
//! mistakes in nested JSON. So they get flat commands that use labels, which are turned into operations here.

mod command;
mod create;
mod cues;
mod examples;
mod extensions;
mod grounding;
mod lower;
mod names;
mod schema;

use bpmn_edit::ReplaceProcess;
use bpmn_ir::ModelError;
use bpmn_ir::json::JsonError;
use bpmn_llm::Schema;
use command::Command;
use names::Names;
use serde::Deserialize;
use serde_json::Value;

use crate::dialect::{Prompt, Reply, Situation};
use crate::reply::strip_controls;
use crate::{AnswerKind, Rejection};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Said {
    Edits(Vec<Command>),
    Process(create::Sketch),
    Answer(String),
    Ask(String),
    Show(String),
}

pub(crate) fn prompt(situation: Situation<'_>, diagram: &str) -> Result<Prompt, ModelError> {
    let (system, mut examples) = match situation.is_blank() {
        true => (include_str!("create-system.txt"), examples::of_creation()?),
        false => (include_str!("edit-system.txt"), examples::of_edits()?),
    };
    for extension in extensions::called_for(situation).filter(|_| !situation.is_blank()) {
        examples.extend(extensions::examples(extension)?);
    }
    let schema = schema::reply(situation, &Names::of(situation.editor)?, diagram);
    Ok(Prompt { system: system.trim_end().to_owned(), examples, schema: Schema::new("reply", schema) })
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
    let mut notes = Vec::new();
    strip_controls(&mut value, &mut notes);
    if let Some(edits) = value.get_mut("edits") {
        grounding::respell(edits, situation.request);
    }
    let (kind, operations) = match Said::deserialize(&value).map_err(JsonError::from)? {
        Said::Answer(text) => return Ok(Reply::words(AnswerKind::Answer, text)),
        Said::Ask(text) => return Ok(Reply::words(AnswerKind::Question, text)),
        Said::Show(words) => return Ok(Reply { show: vec![words], ..Reply::default() }),
        Said::Process(sketch) => (AnswerKind::Creation, vec![ReplaceProcess::from(sketch.outline()?).into()]),
        Said::Edits(commands) => {
            let names = Names::of(situation.editor).map_err(bpmn_edit::EditError::from)?;
            if let Some(objection) = grounding::objection(situation, &names, &commands)? {
                return Ok(objection);
            }
            (AnswerKind::Edit, lower::operations(situation, names, &commands)?)
        }
    };
    Ok(Reply { kind, operations, notes, ..Reply::default() })
}
