//! The style for capable models: every operation, by ids.

use bpmn_edit::{Operation, ReplaceProcess, SchemaStyle, Tool};
use bpmn_ir::Extensions;
use bpmn_ir::json::{check, decode};
use bpmn_ir::outline::Outline;
use bpmn_llm::Schema;
use serde_json::{Value, json};

use crate::dialect::{Constraint, Prompt, Reply, Situation, shown_extensions};
use crate::reply::{fit, legalize_ids, strip_controls};
use crate::{AnswerKind, Rejection};

/// Keys that models add to a reply, and that say nothing about the diagram.
const ASIDES: [&str; 4] = ["reasoning", "thought", "explanation", "stop"];

pub(crate) fn prompt(situation: Situation<'_>) -> Prompt {
    let extensions = shown_extensions(situation.editor, situation.request);
    let mut system = include_str!("system.txt").replace("{vocabulary}", &vocabulary(&extensions));
    if situation.is_read_only {
        system += "The diagram cannot be changed now, so neither edit nor create.\n";
    }
    Prompt {
        system,
        examples: Vec::new(),
        constraint: Constraint::Schema(Schema::new("reply", schema(situation.is_read_only, &extensions))),
    }
}

/// Returns a few kilobytes of prompt text that describe all edit operations and element types, including the JSON keys
/// for custom element data and the operations that `extensions` add.
/// Use it in a system prompt or tool description if you call a language model yourself.
/// It leaves out the extensions that are not [shown](Extensions::shown), such as the engines'.
pub fn vocabulary(extensions: &Extensions) -> String {
    let extensions = &extensions.shown();
    let line = |tool: Tool| {
        let required: Vec<_> =
            tool.parameters()["required"].as_array().into_iter().flatten().filter_map(|key| key.as_str()).collect();
        let all = tool.parameters()["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str());
        let mut optional: Vec<_> = all.filter(|key| !required.contains(key)).map(|key| format!("{key}?")).collect();
        optional.sort();
        let arguments: Vec<_> = required.iter().copied().chain(optional.iter().map(String::as_str)).collect();
        format!("- {}({}): {}\n", tool.name(), arguments.join(", "), tool.description())
    };
    let operations: String = Tool::all(SchemaStyle::Recursive, extensions).into_iter().map(line).collect();
    let keys: String = extensions
        .iter()
        .map(|extension| format!("An element may also have \"{}\": {}\n", extension.key(), extension.schema()))
        .collect();
    // The text explains the arguments of the built-in operations only.
    let parameters: String = extensions
        .operations()
        .map(|operation| format!("The parameters of {}: {}\n", operation.name(), operation.schema()))
        .collect();
    include_str!("vocabulary.txt").replace("{operations}", &operations) + &keys + &parameters
}

/// The schema of a reply's top level only. The schemas of all arguments would cost more tokens than the rest of the
/// request, and the arguments are checked locally anyway.
///
/// Some servers sort a schema's keys, so the order in which they should be written is also their alphabetical order.
/// That is why an operation has `parameters` here: `arguments` would have to be written before the `function` is chosen.
fn schema(is_read_only: bool, extensions: &Extensions) -> Value {
    let custom = extensions.operations().map(|operation| operation.name());
    let names: Vec<_> = Operation::NAMES.iter().copied().chain(custom).collect();
    let operation = json!({
        "type": "object",
        "properties": {"function": {"type": "string", "enum": names}, "parameters": {"type": "object"}},
        "required": ["function", "parameters"],
        "additionalProperties": false,
    });
    let actions = &["edit", "create", "answer", "ask", "show"][if is_read_only { 2 } else { 0 }..];
    let mut properties = json!({
        "action": {"type": "string", "enum": actions},
        "show": {"type": "array", "items": {"type": "string"}},
        "message": {"type": "string"},
    });
    if !is_read_only {
        properties["operations"] = json!({"type": "array", "items": operation});
        properties["outline"] = json!({"type": "object"});
    }
    json!({
        "type": "object",
        "properties": properties,
        "propertyOrdering": ["action", "message", "operations", "outline", "show"],
        "required": ["action"],
        "additionalProperties": false,
    })
}

pub(crate) fn read(situation: Situation<'_>, value: Value) -> Result<Reply, Rejection> {
    let (model, extensions) = (situation.editor.model(), situation.editor.extensions());
    let is_bare_outline = value.get("process").is_some() && value.get("action").is_none();
    let value = checked_envelope(value)?;
    let mut reply = Reply::words(AnswerKind::Answer, value["message"].as_str().unwrap_or_default());
    let mut mended = |mut part: Value, schema: &Value| {
        fit(&mut part, schema, schema);
        strip_controls(&mut part, &mut reply.notes);
        legalize_ids(&mut part, model, &mut reply.notes);
        part
    };
    let batch: Vec<_> = value["operations"].as_array().into_iter().flatten().map(in_wire_form).collect();
    let action = value["action"].as_str().unwrap_or_default();
    if value["outline"].as_object().is_some_and(|outline| !outline.is_empty()) {
        if !(situation.is_blank() || is_bare_outline || action == "create") {
            return Err(Rejection::malformed(
                "an outline would replace the whole diagram; give operations to change it",
            ));
        }
        let schema = Outline::schema(extensions);
        let outline: Outline = decode(&mended(value["outline"].clone(), &schema), &schema)?;
        reply.operations.push(ReplaceProcess::from(outline).into());
        reply.kind = AnswerKind::Creation;
    } else if !batch.is_empty() {
        reply.kind = if situation.is_blank() { AnswerKind::Creation } else { AnswerKind::Edit };
    } else if action == "show" {
        reply.show = serde_json::from_value(value["show"].clone()).unwrap_or_default();
    } else if action == "ask" {
        reply.kind = AnswerKind::Question;
    }
    let batch = mended(batch.into(), &Operation::batch_schema(extensions));
    reply.operations.extend(Operation::decode_batch(&batch, extensions)?);
    // The reply's message would claim a change that is not there.
    if reply.operations.is_empty() && ["edit", "create"].contains(&action) {
        return Err(Rejection::malformed(format!("its action is `{action}`, but it holds no change")));
    }
    if !reply.operations.is_empty() && ["answer", "ask", "show"].contains(&action) {
        return Err(Rejection::malformed(format!("its action is `{action}`, but it holds a change")));
    }
    if action == "show" && reply.show.is_empty() {
        return Err(Rejection::malformed("its action is `show`, but `show` names nothing"));
    }
    if reply.operations.is_empty() && reply.show.is_empty() && reply.text.trim().is_empty() {
        return Err(Rejection::malformed("it is empty; give a change, or an answer or a question in `message`"));
    }
    Ok(reply)
}

/// Puts a reply into the form of [`schema`], and checks all of it except the operations and the outline.
fn checked_envelope(value: Value) -> Result<Value, Rejection> {
    let mut envelope = schema(false, &Extensions::new());
    (envelope["required"], envelope["properties"]["operations"]["items"]) = (json!([]), json!({}));
    let mut value = wrapped(value);
    if let Some(reply) = value.as_object_mut() {
        reply.retain(|key, _| !ASIDES.contains(&key.as_str()));
    }
    fit(&mut value, &envelope, &envelope);
    check(&value, &envelope).into_result()?;
    Ok(value)
}

/// Wraps a bare batch, a single operation or a bare outline, all of which are accepted as a reply.
fn wrapped(value: Value) -> Value {
    match value {
        Value::Array(items) if items.first().is_some_and(|item| item.get("type").is_some()) => {
            json!({"outline": {"process": items}})
        }
        Value::Array(_) => json!({"operations": value}),
        Value::Object(mut call) if call.contains_key("arguments") || call.contains_key("parameters") => {
            json!({"message": call.remove("message"), "operations": [call]})
        }
        Value::Object(mut outline) if outline.contains_key("process") => {
            json!({"action": outline.remove("action"), "message": outline.remove("message"), "outline": outline})
        }
        _ => value,
    }
}

/// Gives an operation the keys that a batch has. The prompt asks for `parameters`, and models that are used to calling
/// tools say `name` for `function`.
fn in_wire_form(operation: &Value) -> Value {
    let mut operation = operation.clone();
    for (other, key) in [("name", "function"), ("parameters", "arguments")] {
        if let Some(object) = operation.as_object_mut().filter(|object| !object.contains_key(key))
            && let Some(value) = object.remove(other)
        {
            object.insert(key.to_owned(), value);
        }
    }
    operation
}
