//! Puts conflicts into words.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use bpmn_ir::text::quoted;
use bpmn_ir::{Element, Kind};

use super::conflict::Version;
use super::disputes::{Dispute, Matter, path};
use super::versions::{BASE, Entry, SIDES, Versions, other};
use super::{Choice, Conflict, ConflictKind};
use crate::describe::changed_lines;
use crate::facts::brief_name;
use crate::{Diff, Difference, Field, diff};

pub(super) fn conflicts(versions: &Versions<'_>, disputes: Vec<Dispute>) -> Vec<Conflict> {
    let diffs = LazyCell::new(|| SIDES.map(|side| diff(versions.models[BASE], versions.models[side])));
    let conflict = |dispute: Dispute| {
        let entries = match &dispute.matter {
            Matter::Value(..) | Matter::Setting(_) => &[dispute.entry][..],
            Matter::Region(entries) | Matter::Error(_, entries) => entries,
        };
        let owners: BTreeSet<_> = entries.iter().map(|&entry| versions.owner(entry)).collect();
        let ids = |side: usize| owners.iter().filter_map(|&it| versions.element(it, side)?.id()).collect::<Vec<_>>();
        let version = |side: usize| {
            let text = match &dispute.matter {
                Matter::Value(_, values) => value(values, side),
                Matter::Error(..) if side == BASE => "no such error".to_owned(),
                Matter::Region(_) | Matter::Setting(_) if side == BASE => original(versions, dispute.entry),
                matter => changes(&diffs[side - 1], [ids(BASE), ids(side)], matches!(matter, Matter::Error(..))),
            };
            Version { text, elements: ids(side).into_iter().map(str::to_owned).collect() }
        };
        let both = dispute.allows_both.then_some(Choice::Both);
        Conflict {
            message: message(versions, &dispute),
            base: version(BASE),
            ours: version(versions.ours),
            theirs: version(other(versions.ours)),
            choices: [Choice::Ours, Choice::Theirs].into_iter().chain(both).collect(),
            name: dispute.name,
            kind: dispute.kind,
            choice: dispute.choice,
        }
    };
    disputes.into_iter().map(conflict).collect()
}

/// Names an entry: a subject, or a part of one.
fn name(versions: &Versions<'_>, entry: Entry) -> String {
    let owner = versions.any(versions.owner(entry)).map(|owner| owner.to_string()).unwrap_or_default();
    let path = path(versions, entry, "");
    if path.is_empty() { owner } else { format!("the {} of {owner}", path.join(" ")) }
}

fn message(versions: &Versions<'_>, dispute: &Dispute) -> String {
    let name = name(versions, dispute.entry);
    match (&dispute.matter, dispute.kind) {
        (Matter::Error(problem, _), _) => format!("together the changes cause {problem}"),
        (Matter::Value(field, _), _) => {
            format!("both sides changed the {field} of {}", self::name(versions, versions.owner(dispute.entry)))
        }
        (Matter::Setting("type"), _) => {
            format!("one side retyped {name}, and the other set what only its old type has")
        }
        (Matter::Setting(setting), _) => format!("each side gave {name} another sort of {setting}"),
        (_, ConflictKind::Gap) => format!("both sides inserted steps at {name}"),
        (_, ConflictKind::Removed) if versions.has(dispute.entry, versions.ours) => {
            format!("theirs removed {name}, which ours changed or used")
        }
        (_, ConflictKind::Removed) => format!("ours removed {name}, which theirs changed or used"),
        _ => format!("the sides rearranged {name} in two ways"),
    }
}

/// A value on a side. Of a long text, only the lines that the side changed are shown.
fn value(values: &[Option<String>; 3], side: usize) -> String {
    let is_long = values.iter().flatten().any(|value| value.trim().contains('\n'));
    match (&values[BASE], &values[side]) {
        (_, None) => "none".to_owned(),
        (Some(base), _) if is_long && side == BASE => format!("{} lines", base.lines().count()),
        (Some(base), Some(own)) if is_long => changed_lines(base, own).join("\n"),
        (_, Some(own)) => quoted(own.trim()),
    }
}

/// What the base has where a region is contested.
fn original(versions: &Versions<'_>, entry: Entry) -> String {
    match versions.element(entry, BASE).filter(|it| it.kind() == Kind::SequenceFlow).and_then(Element::ends) {
        Some((source, target)) => format!("{} leads to {}", brief_name(source), brief_name(target)),
        None if versions.has(entry, BASE) => name(versions, entry),
        None => "nothing".to_owned(),
    }
}

/// What a side did to the elements with these old and new ids. With `or_all`, that is all it did, if it left those alone.
fn changes(diff: &Diff, [old, new]: [Vec<&str>; 2], or_all: bool) -> String {
    let is_among = |id: Option<&str>, ids: &[&str]| id.is_some_and(|id| ids.contains(&id));
    let mut own: Vec<_> =
        diff.differences().iter().filter(|it| is_among(it.old_id(), &old) || is_among(it.new_id(), &new)).collect();
    if own.is_empty() && or_all {
        own.extend(diff.differences());
    }
    // The flows around a new or removed step go without saying.
    let is_wiring = |it: &&Difference| it.fields().iter().any(|it| matches!(it.field(), Field::Source | Field::Target));
    if !own.iter().all(is_wiring) {
        own.retain(|it| !is_wiring(it));
    }
    own.iter()
        .map(ToString::to_string)
        .reduce(|all, line| format!("{all}\n{line}"))
        .unwrap_or_else(|| "changed how it is written".into())
}
