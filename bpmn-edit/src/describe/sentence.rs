//! Makes the sentence of a difference from its data.

use bpmn_ir::text::quoted;

use super::DifferenceKind;
use super::lines::{LEAD, LONGEST, changed_lines, shared_ends, shorten};
use crate::FieldValue::{Count, Flag, Point, Size};
use crate::{Field, FieldChange, FieldValue};

pub(super) fn sentence(kind: DifferenceKind, element: &str, fields: &[FieldChange]) -> String {
    let [first, rest @ ..] = fields else { return format!("changed {element}") };
    match (kind, first.field()) {
        (DifferenceKind::Added, _) => format!("added {}", inventory(element, fields, FieldChange::new_values)),
        (DifferenceKind::Removed, _) => format!("removed {}", inventory(element, fields, FieldChange::old_values)),
        (_, Field::Colour | Field::Style) => {
            let phrases: Vec<_> = fields.iter().map(|it| format!("{} {}", it.path(), transition(it))).collect();
            format!("{} {element}: {}", drawing_verb(first), phrases.join(", "))
        }
        (_, Field::AddedShapes | Field::RemovedShapes | Field::AdjustedShapes) => shape_counts(fields),
        (DifferenceKind::Drawing, _) => format!("{} {}", drawing_verb(first), drawing_object(element, first)),
        (_, Field::Label) => relabelled(element, first, rest.first().unwrap_or(first)),
        (_, Field::Predecessors) => moved_in_flow(element, first, !rest.is_empty()),
        (_, Field::Setting | Field::Vendor | Field::ListOrder) if !rest.is_empty() => {
            let what = if first.field() == Field::Setting { "settings" } else { "vendor data" };
            let listed = fields.iter().filter(|change| !change.repeats_key);
            let lines: String = listed.map(|change| detail(change, || transition(change))).collect();
            format!("changed the {what} of {element}:{lines}")
        }
        _ => changed(element, first),
    }
}

/// An added or removed element, where it is, and a line for each of its settings.
fn inventory(element: &str, fields: &[FieldChange], side: fn(&FieldChange) -> &[FieldValue]) -> String {
    let (mut words, mut open_entry) = (format!("{element}{}", location(fields, side)), None);
    for change in fields.iter().filter(|change| !change.repeats_key) {
        let values = join(side(change), change.field() != Field::Trigger, false);
        // The name of an annotation ends with its text, unless that is long.
        let is_in_name = change.path() == "text" && element.ends_with(&values);
        if is_in_name || !matches!(change.field(), Field::Trigger | Field::Setting | Field::Vendor) {
            continue;
        }
        // The short values of one list entry share a line.
        let in_entry = change.keyed_path().rsplit_once("] ").filter(|_| long_text(change, "").is_none());
        match in_entry {
            Some((entry, name)) if open_entry == Some(entry) => words += &format!(", {name}: {values}"),
            _ => words += &detail(change, || values),
        }
        open_entry = in_entry.map(|(entry, _)| entry);
    }
    words
}

/// The indented line for one of several fields, with its values in `words` or, if they are long, on lines of their own.
fn detail(change: &FieldChange, words: impl FnOnce() -> String) -> String {
    let name = match change.field() {
        Field::Trigger => "trigger".to_owned(),
        Field::ListOrder => format!("order of {}", change.keyed_path()),
        _ => change.keyed_path().to_owned(),
    };
    format!("\n  {name}:{}", long_text(change, "    ").unwrap_or_else(|| format!(" {}", words())))
}

/// What became of a field's values, such as `from "1" to "2"`.
fn transition(change: &FieldChange) -> String {
    let (was, now) = contrast(change);
    match (change.old_values(), change.new_values()) {
        ([], _) => format!("set to {now}"),
        (_, []) => format!("removed, was {was}"),
        _ => format!("from {was} to {now}"),
    }
}

/// The changed lines of a text that has several, or that differs in more than a sentence can show.
fn long_text(change: &FieldChange, indent: &str) -> Option<String> {
    fn text(values: &[FieldValue]) -> Option<&str> {
        match values {
            [] => Some(""),
            [FieldValue::Text(text) | FieldValue::Vendor { text, .. }] => Some(text),
            _ => None,
        }
    }
    let (was, now) = (text(change.old_values())?, text(change.new_values())?);
    let is_long = was.contains('\n') || now.contains('\n') || excerpt_start(&quoted(was), &quoted(now)).is_none();
    let lines = (is_long && was != now).then(|| changed_lines(was, now))?;
    Some(lines.iter().map(|line| format!("\n{indent}{line}")).collect())
}

/// Where an added or removed element is, such as ` from "A" to "B"`.
fn location(fields: &[FieldChange], side: fn(&FieldChange) -> &[FieldValue]) -> String {
    let phrase = |change: &FieldChange| {
        let preposition = match change.field() {
            Field::Source => "from",
            Field::Target => "to",
            Field::Host => "on",
            Field::Lane => "in lane",
            _ => return None,
        };
        Some(format!(" {preposition} {}", show(side(change))))
    };
    fields.iter().filter_map(phrase).collect()
}

/// `wording` is the text that the drawing shows, which is the label itself except for an annotation.
fn relabelled(element: &str, label: &FieldChange, wording: &FieldChange) -> String {
    let (_, now) = contrast(label);
    match (wording.old_values(), wording.new_values()) {
        ([], _) => format!("named {element} {now}"),
        (_, []) => format!("cleared the label of {element}"),
        _ => format!("renamed {element} to {now}"),
    }
}

fn moved_in_flow(element: &str, predecessors: &FieldChange, is_sequence: bool) -> String {
    let [was, now] = [predecessors.old_values(), predecessors.new_values()]
        .map(|nodes| nodes.iter().map(|node| spell(node, true, false)).collect::<Vec<_>>().join(" and "));
    let company = if is_sequence { " with the steps after it" } else { "" };
    let instead = if was.is_empty() { was } else { format!(" instead of {was}") };
    format!("moved {element}{company}: it comes after {now}{instead}")
}

fn changed(element: &str, change: &FieldChange) -> String {
    let (path, (was, now)) = (change.keyed_path(), contrast(change));
    let values = || match long_text(change, "  ") {
        Some(lines) => format!(":{lines}"),
        None => format!(" from {was} to {now}"),
    };
    match change.field() {
        Field::Id => format!("changed the id of {element} to {now}"),
        Field::ProcessId => format!("changed the id of {element} to {now}, which breaks callers that use the old id"),
        Field::ConditionOrder => format!(
            "changed the order of the conditions of {element} from {was} to {now}; the first that holds is taken"
        ),
        Field::ListOrder => format!("changed the order of the vendor data `{path}` of {element} from {was} to {now}"),
        Field::Type => format!("retyped {element} to {now}"),
        Field::Source => format!("rewired {element}: it starts at {now} instead of {was}"),
        Field::Target => format!("rewired {element}: it leads to {now} instead of {was}"),
        Field::Scope | Field::Host => format!("moved {element} from {was} to {now}"),
        Field::Lane if change.old_values().is_empty() => format!("moved {element} into lane {now}"),
        Field::Lane if change.new_values().is_empty() => format!("moved {element} out of lane {was}"),
        Field::Lane => format!("moved {element} from lane {was} to {now}"),
        Field::Order => format!("moved {element} from place {was} to place {now}"),
        Field::FileOrder => {
            format!("moved {element} from place {was} to place {now} in the file, but not in the drawing")
        }
        Field::Spelling => format!("changed how {element} is written"),
        Field::Trigger => format!("changed the trigger of {element} from {was} to {now}"),
        Field::Vendor => format!("changed the vendor data `{path}` of {element}{}", values()),
        _ => format!("changed the {path} of {element}{}", values()),
    }
}

fn shape_counts(fields: &[FieldChange]) -> String {
    let phrase = |change: &FieldChange| format!("{} {}", show(change.new_values()), drawing_verb(change));
    format!("shapes and edges: {}", fields.iter().map(phrase).collect::<Vec<_>>().join(", "))
}

/// The verb for a change to the drawing. A diff's text also groups such changes by it.
pub(super) fn drawing_verb(change: &FieldChange) -> &'static str {
    match (change.field(), change.old_values(), change.new_values()) {
        (Field::Label, ..) => "respaced",
        (Field::Position, ..) => "moved",
        (Field::Size, ..) => "resized",
        (Field::LabelPosition, ..) => "repositioned",
        (Field::Expanded, _, [Flag(true)]) => "expanded",
        (Field::Expanded, ..) => "collapsed",
        (Field::Colour, ..) => "recoloured",
        (Field::Style, ..) => "restyled",
        (Field::Waypoints, ..) => "rerouted",
        (Field::Copies, [Count(was)], [Count(now)]) if was < now => "drew",
        (Field::Copies, ..) => "erased",
        (Field::DrawingOffset, ..) => "shifted",
        (Field::AddedShapes, ..) => "added",
        (Field::RemovedShapes, ..) => "removed",
        (Field::AdjustedShapes, ..) => "adjusted",
        _ => "changed",
    }
}

/// What follows the [`drawing_verb`] in a sentence.
fn drawing_object(element: &str, change: &FieldChange) -> String {
    match (change.field(), change.old_values(), change.new_values()) {
        (Field::Label | Field::LabelPosition, ..) => format!("the label of {element}"),
        (Field::Position, [Point { x: old_x, y: old_y }], [Point { x, y }]) => {
            format!("{element} {}", direction(x - old_x, y - old_y))
        }
        (Field::Size, was, now) => format!("{element} from {} to {}", show(was), show(now)),
        (Field::Copies, [Count(was @ 1..)], [Count(now)]) if was < now => format!("{element} once more"),
        (Field::Copies, [Count(1..)], [Count(1..)]) => format!("a copy of {element}"),
        (Field::DrawingOffset, _, [Point { x, y }]) => format!("the whole drawing {}", direction(*x, *y)),
        (Field::Spelling, ..) => format!("a {element} of the drawing"),
        _ => element.to_owned(),
    }
}

/// A distance in words, such as `20 right and 30 down`.
fn direction(x: f64, y: f64) -> String {
    let axes = [(x, "left", "right"), (y, "up", "down")].into_iter().filter(|axis| axis.0.abs() > 1.0);
    let parts = axes.map(|(length, back, on)| format!("{:.0} {}", length.abs(), if length < 0.0 { back } else { on }));
    parts.collect::<Vec<_>>().join(" and ")
}

/// A field's values in words, shortened if they are long.
pub(super) fn show(values: &[FieldValue]) -> String {
    shorten(&join(values, true, false), 0)
}

/// The old and the new values in words, with enough detail that the words differ too.
fn contrast(change: &FieldChange) -> (String, String) {
    let is_quoted = !matches!(change.field(), Field::Id | Field::ProcessId | Field::Type | Field::Trigger);
    let both = |in_full| (join(change.old_values(), is_quoted, in_full), join(change.new_values(), is_quoted, in_full));
    let (was, now) = Some(both(false)).filter(|(was, now)| was != now).unwrap_or_else(|| both(true));
    match excerpt_start(&was, &now) {
        Some(skipped) => (shorten(&was, skipped), shorten(&now, skipped)),
        None => (was, now),
    }
}

/// How many characters to skip so that shortened forms of two texts show all that differs. `None` if they cannot.
fn excerpt_start(was: &str, now: &str) -> Option<usize> {
    let [was, now] = [was, now].map(|text| text.chars().collect::<Vec<_>>());
    let (start, end) = shared_ends(&was, &now);
    let skipped = if start > LONGEST - LEAD { start - LEAD } else { 0 };
    (was.len().max(now.len()) - end <= skipped + LONGEST).then_some(skipped)
}

fn join(values: &[FieldValue], is_quoted: bool, in_full: bool) -> String {
    let words: Vec<_> = values.iter().map(|value| spell(value, is_quoted, in_full)).collect();
    if words.is_empty() { "none".to_owned() } else { words.join(", ") }
}

fn spell(value: &FieldValue, is_quoted: bool, in_full: bool) -> String {
    match value {
        FieldValue::Element { name, short_name, .. } => if in_full { name } else { short_name }.clone(),
        FieldValue::Vendor { text, namespace } if in_full => format!("{} in {namespace}", quoted(text)),
        FieldValue::Text(text) if !is_quoted => text.clone(),
        FieldValue::Text(text) | FieldValue::Vendor { text, .. } if text.is_empty() => "empty".to_owned(),
        FieldValue::Text(text) | FieldValue::Vendor { text, .. } => quoted(text),
        Count(count) => count.to_string(),
        Flag(flag) => flag.to_string(),
        Point { x, y } => format!("{x:.0}, {y:.0}"),
        Size { width, height } => format!("{width:.0}×{height:.0}"),
    }
}
