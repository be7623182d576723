//! The language as a JSON schema, for providers that enforce no grammar.

use serde_json::{Map, Value, json};

use super::template::Part;
use super::{ACTION, Form, Language, MISSING, MOST_COMMANDS};
use crate::compact::duration;
use crate::compact::schema::{label, list, matching, message, object, reference, with_optional};

impl Language {
    pub(in crate::compact) fn schema(&self) -> Value {
        let mut options = vec![message("answer"), message("ask")];
        if !self.commands.is_empty() {
            let commands: Vec<_> = self.commands.iter().map(schema).collect();
            options.push(object([("edits", list(json!({"anyOf": commands}), 1, MOST_COMMANDS))]));
        }
        let definitions: Map<_, _> = self.definitions.iter().map(|(name, form)| (name.clone(), schema(form))).collect();
        json!({"anyOf": options, "$defs": definitions})
    }
}

fn schema(form: &Form) -> Value {
    match form {
        Form::Text => label(),
        Form::Name(names) => {
            let missing = matching(&format!(r#"{MISSING}[^"\\]{{1,100}}"#));
            if names.is_empty() { missing } else { json!({"anyOf": [{"enum": names}, missing]}) }
        }
        Form::Duration => matching(duration::PATTERN),
        Form::Words(_, value) => json!({"const": value}),
        Form::List { item, least, most, .. } => list(reference(item), *least, *most),
        Form::Template { action, parts } => {
            with_fields(object(action.map(|action| (ACTION, json!({"const": action})))), parts, true)
        }
        Form::OneOf(forms) => json!({"anyOf": forms.iter().map(schema).collect::<Vec<_>>()}),
        Form::Json(schema) => schema.clone(),
    }
}

fn with_fields(mut object: Value, parts: &[Part], are_required: bool) -> Value {
    for part in parts {
        match part {
            Part::Words(_) => {}
            Part::Field { key, form } => {
                object = with_optional(object, key, reference(form));
                if let Some(required) = object["required"].as_array_mut().filter(|_| are_required) {
                    required.push(json!(key));
                }
            }
            Part::Optional(parts) => object = with_fields(object, parts, false),
        }
    }
    object
}
