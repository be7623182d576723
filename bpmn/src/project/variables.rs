//! The process variables that an element reads and writes. Expressions and scripts are not parsed: each name in one counts
//! as read, unless it is quoted or follows a dot.

use serde_json::{Value, json};

use super::Role;
use super::links::is_expression;
use crate::engines::Settings;
use crate::ir::{Element, Kind};

/// The settings whose value is the name of a variable that they set.
const WRITTEN: [&str; 5] =
    ["result_variable", "element_variable", "output_collection", "error_code_variable", "error_message_variable"];

pub(super) fn of(element: Element<'_>, settings: &Settings) -> Vec<(String, Role)> {
    let mut found = Vec::new();
    let settings = json!(settings);
    let mapped = ["inputs", "outputs"].into_iter().filter_map(|key| settings[key].as_array()).flatten();
    let written = WRITTEN.iter().map(|key| &settings[key]).chain(mapped.map(|mapping| &mapping["name"]));
    // A mapping may set a field of a variable.
    let written = written.filter_map(|name| name.as_str()?.split('.').next());
    found.extend(written.map(|name| (name.to_owned(), Role::Writes)));

    let fields = element.vendor_elements().flat_map(Element::descendants);
    let fields = fields.filter(|it| ["formField", "formProperty"].contains(&it.local_name()));
    found.extend(
        fields.filter_map(|it| it.attribute("variable").or(it.id())).map(|name| (name.to_owned(), Role::Writes)),
    );

    let mut read =
        |code: &str, is_script: bool| found.extend(names(code, is_script).into_iter().map(|name| (name, Role::Reads)));
    let mut open = vec![("", &settings)];
    while let Some((key, value)) = open.pop() {
        match value {
            Value::Object(fields) => open.extend(fields.iter().map(|(key, value)| (key.as_str(), value))),
            Value::Array(items) => open.extend(items.iter().map(|item| (key, item))),
            Value::String(text) if is_expression(text) || ["variable", "collection", "text"].contains(&key) => {
                read(text, key == "text" && text.trim().contains('\n'))
            }
            _ => {}
        }
    }
    let parts = element.children().filter(|part| !part.kind().is_flow_node() && part.kind() != Kind::SequenceFlow);
    for part in parts.flat_map(Element::descendants).filter(|part| is_code(part.kind())) {
        read(&part.text(), part.kind() == Kind::Script);
    }
    found.sort_by(|a, b| (&a.0, a.1 as u8).cmp(&(&b.0, b.1 as u8)));
    found.dedup();
    found
}

fn is_code(kind: Kind) -> bool {
    use Kind::*;
    matches!(
        kind,
        Script
            | ConditionExpression
            | Condition
            | ActivationCondition
            | CompletionCondition
            | LoopCondition
            | LoopCardinality
            | LoopDataInputRef
            | TimeDate
            | TimeDuration
            | TimeCycle
            | From
            | To
    )
}

/// The names in some code. A quoted one counts where it is the argument of a call such as `getVariable`.
fn names(code: &str, is_script: bool) -> Vec<String> {
    // Around `${…}` there is plain text.
    let is_template = !is_script && !code.trim_start().starts_with('=') && is_expression(code.trim_start());
    let (mut names, mut rest, mut is_inside, mut before) = (Vec::new(), code, !is_template, "");
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' | '\'' if is_inside => {
                // A quote that its line does not close is an apostrophe.
                rest[1..].lines().next().and_then(|line| line.find(first)).map_or(1, |end| end + 2)
            }
            _ if is_letter(first) => rest.find(|letter| !is_letter(letter)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let (token, done) = (&rest[..length], &code[..code.len() - rest.len()]);
        match first {
            '{' | '}' if is_template => is_inside = first == '{',
            '"' | '\'' if done.ends_with("Variable(") || done.ends_with("VariableLocal(") => {
                names.push(token.trim_matches(first).to_owned());
            }
            '"' if is_script && is_expression(token) => names.extend(self::names(token, false)),
            _ if is_inside && is_letter(first) && !first.is_numeric() && before != "." => names.push(token.to_owned()),
            _ => {}
        }
        (before, rest) = (token, &rest[length..]);
    }
    names
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_counts_unless_it_is_text_or_a_field() {
        assert_eq!(super::names(r#"=order.total > 2 * größe + "limit""#, false), ["order", "größe"]);
        assert_eq!(super::names("Dear ${customer.name}, it's #{sum}", false), ["customer", "sum"]);
        assert_eq!(super::names("execution.setVariable('paid', x)", true), ["execution", "paid", "x"]);
        assert_eq!(super::names("// don't\nsum + \"of ${y}\"", true), ["don", "t", "sum", "y"]);
    }
}
