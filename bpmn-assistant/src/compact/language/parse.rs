//! Turns sentences into the JSON that says the same. The JSON is text, so that its keys stay in the schema's order.

use serde::de::IgnoredAny;
use serde_json::json;

use super::template::Part;
use super::{ACTION, ANSWER, Form, Language};
use crate::Rejection;

/// A value as JSON, and the text that follows it.
type Parsed<'t> = Option<(String, &'t str)>;

impl Language {
    /// Any name is accepted. Whether it exists is for the command to find out.
    pub(in crate::compact) fn to_json(&self, reply: &str) -> Result<String, Rejection> {
        let mut rest = reply.trim();
        if let Some(answer) = rest.strip_prefix(ANSWER) {
            return Ok(json!({"answer": answer}).to_string());
        }
        let mut commands = Vec::new();
        while !rest.is_empty() {
            let parsed = self.commands.iter().find_map(|form| self.value(form, rest));
            let (command, after) = parsed.ok_or_else(|| Rejection::malformed(format!("this is no command: {rest}")))?;
            commands.push(command);
            rest = after.trim_start();
        }
        Ok(format!(r#"{{"edits":[{}]}}"#, commands.join(",")))
    }

    fn value<'t>(&self, form: &Form, text: &'t str) -> Parsed<'t> {
        match form {
            Form::Text | Form::Name(_) => leading_json(text).filter(|_| text.starts_with('"')),
            Form::Json(_) => leading_json(text),
            Form::Duration => {
                let (number, rest) = text.split_once(' ').filter(|(number, _)| number.parse::<f64>().is_ok())?;
                let (unit, rest) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_lowercase())?);
                Some((json!(format!("{number} {unit}")).to_string(), rest))
            }
            Form::Words(words, value) => Some((value.to_string(), text.strip_prefix(words)?)),
            Form::List { item, separator, least, .. } => {
                let item = self.definition(item)?;
                let (first, mut rest) = self.value(item, text)?;
                let mut items = vec![first];
                while let Some((next, after)) = rest.strip_prefix(separator).and_then(|rest| self.value(item, rest)) {
                    items.push(next);
                    rest = after;
                }
                (items.len() >= *least).then(|| (format!("[{}]", items.join(",")), rest))
            }
            Form::Template { action, parts } => {
                let (fields, rest) = self.fields(parts, text)?;
                let action = action.map(|action| format!(r#""{ACTION}":"{action}""#));
                Some((format!("{{{}}}", action.into_iter().chain(fields).collect::<Vec<_>>().join(",")), rest))
            }
            Form::OneOf(forms) => forms.iter().find_map(|form| self.value(form, text)),
        }
    }

    fn fields<'t>(&self, parts: &[Part], mut text: &'t str) -> Option<(Vec<String>, &'t str)> {
        let mut fields = Vec::new();
        for part in parts {
            match part {
                Part::Words(words) => text = text.strip_prefix(words.as_str())?,
                Part::Field { key, form } => {
                    let (value, rest) = self.value(self.definition(form)?, text)?;
                    fields.push(format!("{}:{value}", json!(key)));
                    text = rest;
                }
                Part::Optional(parts) => {
                    if let Some((more, rest)) = self.fields(parts, text) {
                        fields.extend(more);
                        text = rest;
                    }
                }
            }
        }
        Some((fields, text))
    }
}

fn leading_json(text: &str) -> Parsed<'_> {
    let mut parser = serde_json::Deserializer::from_str(text);
    <IgnoredAny as serde::Deserialize>::deserialize(&mut parser).ok()?;
    let (json, rest) = text.split_at(parser.into_iter::<IgnoredAny>().byte_offset());
    Some((json.to_owned(), rest))
}
