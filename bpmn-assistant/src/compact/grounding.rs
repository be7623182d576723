//! A model that may name only what exists will pick something when the user names what does not. This notices that.

use serde_json::Value;

use super::command::Command;
use super::names::Names;
use crate::AnswerKind;
use crate::dialect::{Reply, Situation};
use crate::words::{plain, quoted, shares_word};

/// The answer to give in place of the commands, if they are about something else than the request.
pub(super) fn objection(situation: Situation<'_>, names: &Names, commands: &[Command]) -> Option<Reply> {
    let model = situation.editor.model();
    let said = serde_json::to_value(commands).ok()?;
    let (mut made, mut used) = (Vec::new(), Vec::new());
    texts(&said, "", &mut |key, text| if is_new(key) { made.push(plain(text)) } else { used.push(text.to_owned()) });
    let exists = |text: &str| {
        let known = names.elements.iter().map(|(name, ..)| name).chain(&names.branches);
        known.map(|name| plain(name)).chain(made.iter().cloned()).any(|name| name.contains(&plain(text)))
    };
    let is_absent =
        |text: &String| !exists(text) && (used.contains(text) || commands.iter().any(|it| !it.subjects().is_empty()));
    if let Some(absent) = quoted(situation.request).into_iter().find(is_absent) {
        return Some(Reply::words(AnswerKind::Answer, format!("The diagram has no \"{absent}\".")));
    }
    let heard = format!("{} {}", situation.earlier, situation.request);
    let is_unheard_of = |name: &&String| {
        let label = names.find(model, name).and_then(|element| element.label());
        label.is_some_and(|label| !shares_word(&heard, label))
    };
    // A request such as "all tasks" names none, so only a single subject is doubted.
    let single = commands.iter().map(Command::subjects).filter(|subjects| subjects.len() == 1);
    let guess = single.flatten().find(is_unheard_of)?;
    Some(Reply::words(AnswerKind::Question, format!("No step has those words in its name. Do you mean \"{guess}\"?")))
}

/// Whether the text under a key of a command can be one that the diagram does not have yet.
fn is_new(key: &str) -> bool {
    !matches!(
        key,
        "steps" | "step" | "after" | "before" | "parallel_to" | "gateway" | "branch" | "on" | "goto" | "from" | "name"
    )
}

fn texts(value: &Value, key: &str, each: &mut impl FnMut(&str, &str)) {
    match value {
        Value::String(text) => each(key, text),
        Value::Array(items) => items.iter().for_each(|item| texts(item, key, each)),
        Value::Object(object) => {
            // Two keys hold a new text in most commands, and the name of an element in one.
            let meaning = |key: &'_ str| match (object.get("op").and_then(Value::as_str), key) {
                (Some("redirect" | "message"), "to") | (Some("swap"), "with") => "step".to_owned(),
                (Some("subprocess" | "message"), "name") => "new".to_owned(),
                _ => key.to_owned(),
            };
            object.iter().for_each(|(key, value)| texts(value, &meaning(key), each));
        }
        _ => {}
    }
}
