//! The language as a grammar in Lark syntax.

use serde_json::json;

use super::template::Part;
use super::{ANSWER, Form, Language, MISSING, MOST_COMMANDS};
use crate::compact::duration;

/// What stands between the quotes of a text.
const LETTERS: &str = r#"/([^"\\\x00-\x1F\x7F]|\\["\\]){1,100}/"#;

impl Language {
    /// Nearly all of the grammar is terminals, which compile to one fast automaton.
    pub(in crate::compact) fn lark(&self) -> String {
        let answer = format!("ANSWER: {} /[^\\x00-\\x1F\\x7F]{{1,600}}/\n", literal(ANSWER));
        if self.commands.is_empty() {
            return format!("start: ANSWER\n{answer}");
        }
        let (with_json, plain): (Vec<_>, Vec<_>) = self.commands.iter().partition(|form| self.holds_json(form));
        let plain: Vec<_> = plain.into_iter().map(|form| self.expression(form)).collect();
        let with_json: String = with_json.into_iter().map(|form| format!(" | {}", self.expression(form))).collect();
        let mut lark = format!(
            "start: ANSWER | command (\" \" command){{0,{}}}\ncommand: COMMAND{with_json}\n{answer}COMMAND: {}\n",
            MOST_COMMANDS - 1,
            plain.join(" | ")
        );
        for (name, form) in &self.definitions {
            lark += &format!("{}: {}\n", self.symbol(name), self.expression(form));
        }
        lark
    }

    fn holds_json(&self, form: &Form) -> bool {
        let is_json = |part: &Part| matches!(part, Part::Field { form, .. } if self.is_json(form));
        matches!(form, Form::Template { parts, .. } if parts.iter().any(is_json))
    }

    fn is_json(&self, name: &str) -> bool {
        matches!(self.definition(name), Some(Form::Json(_)))
    }

    /// JSON nests, so it must be a rule, which Lark tells from a terminal by its lower case.
    fn symbol(&self, name: &str) -> String {
        if self.is_json(name) { name.to_owned() } else { name.to_uppercase() }
    }

    fn expression(&self, form: &Form) -> String {
        let quote = literal("\"");
        match form {
            Form::Text => format!("{quote} {LETTERS} {quote}"),
            Form::Name(names) => {
                let known: String = names.iter().map(|name| format!("{} | ", literal(&literal(name)))).collect();
                format!("{known}{quote} {} {LETTERS} {quote}", literal(MISSING))
            }
            Form::Duration => format!("/{}/", duration::PATTERN),
            Form::Words(words, _) => literal(words),
            Form::List { item, separator, least, most } => {
                let item = self.symbol(item);
                format!("{item} ({} {item}){{{},{}}}", literal(separator), least - 1, most - 1)
            }
            Form::Template { parts, .. } => self.sequence(parts),
            Form::OneOf(forms) => forms.iter().map(|form| self.expression(form)).collect::<Vec<_>>().join(" | "),
            Form::Json(schema) => {
                let mut schema = schema.clone();
                if let Some(keywords) = schema.as_object_mut() {
                    keywords.insert("x-guidance".into(), json!({"whitespace_flexible": false, "coerce_one_of": true}));
                }
                format!("%json {}", bpmn_llm::Schema::new("data", schema))
            }
        }
    }

    fn sequence(&self, parts: &[Part]) -> String {
        let part = |part: &Part| match part {
            Part::Words(words) => literal(words),
            Part::Field { form, .. } => self.symbol(form),
            Part::Optional(parts) => format!("({})?", self.sequence(parts)),
        };
        parts.iter().map(part).collect::<Vec<_>>().join(" ")
    }
}

/// Lark's strings are written as JSON's are, and so are the names in a sentence.
fn literal(text: &str) -> String {
    json!(text).to_string()
}
