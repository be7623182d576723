//! Checks commands against the request. A model that may name only existing elements picks one even when the user names
//! something absent. A small model also rewords names, and forgets the end of a long request.

use serde_json::Value;

use super::command::Command;
use super::cues::Cues;
use super::names::Names;
use crate::dialect::{Reply, Situation};
use crate::words::{plain, quoted, shares_word, stems};
use crate::{AnswerKind, Rejection};

/// Gives new names the spelling in which the request quotes them.
pub(super) fn respell(edits: &mut Value, request: &str) {
    let quotes = quoted(request);
    texts(edits, "", &mut |is_new, text| {
        let is_meant = |quote: &&String| is_new && !stems(text).is_empty() && stems(quote) == stems(text);
        if let Some(quote) = quotes.iter().find(is_meant).filter(|_| !quotes.contains(text)) {
            // A comma before the closing mark belongs to the sentence.
            *text = quote.trim_end_matches([',', '.']).to_owned();
        }
    });
}

/// The reply to give instead of the commands, if they do not match the request.
pub(super) fn objection(
    situation: Situation<'_>,
    names: &Names,
    commands: &[Command],
) -> Result<Option<Reply>, Rejection> {
    let (mut made, mut used) = (Vec::new(), Vec::new());
    let mut said = serde_json::to_value(commands).unwrap_or_default();
    texts(&mut said, "", &mut |is_new, text| if is_new { made.push(plain(text)) } else { used.push(text.clone()) });
    let known = names.elements.iter().map(|(name, ..)| name).chain(&names.branches).map(|name| plain(name));
    let present: Vec<_> = known.chain(made).collect();
    let mut unknown = quoted(situation.request);
    unknown.retain(|quote| !present.iter().any(|name| name.contains(&plain(quote))));
    let guess = guessed_subject(situation, names, commands);
    let is_needed = |quote: &&String| used.contains(quote) && !commands.iter().any(Command::makes_what_it_names);
    let words = |kind, text| Ok(Some(Reply::words(kind, text)));
    match (unknown.iter().find(is_needed).or(unknown.first().filter(|_| guess.is_some())), guess) {
        (Some(absent), _) => return words(AnswerKind::Answer, format!("The diagram has no \"{absent}\".")),
        (None, Some(guess)) => {
            return words(AnswerKind::Question, format!("No step is called that. Do you mean \"{guess}\"?"));
        }
        (None, None) => {}
    }
    // Beside a new branch, a quoted name may be that of an end, which no command can give.
    let is_excused = situation.is_correction && commands.iter().any(Command::makes_branches);
    match unknown.iter().find(|quote| !used.contains(quote)).filter(|_| !is_excused) {
        Some(left) => Err(Rejection::Incomplete(left.clone())),
        None => Ok(None),
    }
}

/// An element that would be changed although the request has no word that points to it.
fn guessed_subject<'c>(situation: Situation<'_>, names: &Names, commands: &'c [Command]) -> Option<&'c String> {
    let cues = Cues::of(situation.request);
    let goes_by_position = cues.has("all |every|each|both|first |second |third |last |final|next |previous|whole");
    let is_foreign = names
        .elements
        .iter()
        .any(|(name, ..)| name.contains(|letter: char| letter.is_alphabetic() && !letter.is_ascii()));
    if goes_by_position || is_foreign || !cues.is_english() {
        return None;
    }
    let heard = format!("{} {}", situation.earlier, situation.request);
    let is_heard_of = |name: &String| {
        let Some(label) = names.find(situation.editor.model(), name).and_then(|element| element.label()) else {
            return true;
        };
        let label = plain(label);
        // A verb that starts several labels points to none of them.
        match label.split_once(' ') {
            Some((verb, rest))
                if names.elements.iter().filter(|it| plain(&it.0).split(' ').next() == Some(verb)).count() > 1 =>
            {
                shares_word(&heard, rest)
            }
            _ => shares_word(&heard, &label),
        }
    };
    commands.iter().map(Command::subjects).find(|subjects| !subjects.iter().any(is_heard_of))?.first()
}

/// Calls `each` with every string in the commands, and with whether it may be a name that the diagram does not have
/// yet.
fn texts(value: &mut Value, key: &str, each: &mut impl FnMut(bool, &mut String)) {
    const NEW: [&str; 13] = [
        "new",
        "otherwise",
        "to",
        "with",
        "into",
        "lane",
        "question",
        "when",
        "do_when",
        "skip_when",
        "again_when",
        "done_when",
        "text",
    ];
    match value {
        Value::String(text) => each(NEW.contains(&key), text),
        Value::Array(items) => items.iter_mut().for_each(|item| texts(item, key, each)),
        Value::Object(object) => {
            let command = object.get("op").and_then(Value::as_str).unwrap_or_default().to_owned();
            for (key, value) in object {
                // Three keys hold a new text in some commands, and the name of an element in others.
                let meaning = match (command.as_str(), key.as_str()) {
                    ("redirect" | "message" | "jump", "to") | ("swap", "with") => "step",
                    ("subprocess" | "message", "name") => "new",
                    (_, key) => key,
                };
                texts(value, meaning, each);
            }
        }
        _ => {}
    }
}
