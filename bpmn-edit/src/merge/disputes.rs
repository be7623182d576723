//! Records each conflict as it is found, under a stable name, and says how the caller resolved it.

use bpmn_ir::{Element, Kind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::versions::{Entry, Versions, other};
use super::{Choice, Choices, ConflictKind};
use crate::facts::{entry_key, is_subject};

/// The subjects that are taken whole from one side, to resolve an error.
pub(super) type Overruled = FxHashMap<Entry, usize>;

/// A conflict before it is put into words.
#[derive(Clone)]
pub(super) struct Dispute {
    pub(super) name: String,
    pub(super) kind: ConflictKind,
    /// The entry that it is about.
    pub(super) entry: Entry,
    pub(super) matter: Matter,
    pub(super) allows_both: bool,
    pub(super) choice: Option<Choice>,
}

#[derive(Clone)]
pub(super) enum Matter {
    /// A field, and its value in each model.
    Value(String, [Option<String>; 3]),
    /// A setting of an element that the sides changed in ways that exclude each other.
    Setting(&'static str),
    /// The entries that the sides added, removed, rewired or used.
    Region(Vec<Entry>),
    /// A problem in words, and the entries involved.
    Error(String, Vec<Entry>),
}

pub(super) struct Disputes {
    choices: Choices,
    overruled: Overruled,
    /// The subjects whose settings, but not whose places, are taken from one side.
    whole: Overruled,
    list: Vec<Dispute>,
    names: FxHashSet<String>,
}

impl Disputes {
    pub(super) fn new(choices: &Choices, overruled: &Overruled) -> Self {
        Self {
            choices: choices.clone(),
            overruled: overruled.clone(),
            whole: Overruled::default(),
            list: Vec::new(),
            names: FxHashSet::default(),
        }
    }

    pub(super) fn list(&self) -> &[Dispute] {
        &self.list
    }

    pub(super) fn into_list(self) -> Vec<Dispute> {
        self.list
    }

    /// Puts disputes from an earlier draft in place of these.
    pub(super) fn replace(&mut self, list: Vec<Dispute>) {
        self.list = list;
    }

    /// The side that an entry is taken from because its subject is overruled.
    pub(super) fn overruling(&self, versions: &Versions<'_>, entry: Entry) -> Option<usize> {
        let owner = (!self.overruled.is_empty() || !self.whole.is_empty()).then(|| versions.owner(entry))?;
        self.overruled.get(&owner).or(self.whole.get(&owner)).copied()
    }

    /// The side that decides the flows and the lane of a subject, because it is overruled.
    pub(super) fn overruling_place(&self, subject: Entry) -> Option<usize> {
        self.overruled.get(&subject).copied()
    }

    /// Has all that a subject says taken from one side.
    pub(super) fn take_whole(&mut self, subject: Entry, side: usize) {
        self.whole.insert(subject, side);
    }

    /// Records that both sides changed a field of an entry, and returns the side to take. A text has an empty `field`.
    pub(super) fn over_value(
        &mut self,
        versions: &Versions<'_>,
        entry: Entry,
        field: &str,
        values: [Option<impl Into<String>>; 3],
    ) -> usize {
        let is_label = field == "name" && versions.owner(entry) == entry;
        let path = path(versions, entry, if is_label { "label" } else { field });
        let matter = Matter::Value(path.join(" "), values.map(|value| value.map(Into::into)));
        match self.add(versions, ConflictKind::Changed, entry, &path.join("."), matter, false) {
            Some(Choice::Theirs) => other(versions.ours),
            _ => versions.ours,
        }
    }

    /// Records a dispute, and returns the caller's choice for it. `detail` follows the element's id in its name.
    pub(super) fn add(
        &mut self,
        versions: &Versions<'_>,
        kind: ConflictKind,
        entry: Entry,
        detail: &str,
        matter: Matter,
        allows_both: bool,
    ) -> Option<Choice> {
        let owner = versions.any(versions.owner(entry));
        let element = owner.and_then(Element::address).unwrap_or("file".into());
        // A name is typed in a shell.
        let detail = detail.replace(|letter: char| !letter.is_alphanumeric() && !"._-".contains(letter), "_");
        let stem = if detail.is_empty() { element.into_owned() } else { format!("{element}/{detail}") };
        let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}/{number}")));
        let name = names.find(|name| self.names.insert(name.clone())).unwrap_or_default();
        let choice = self.choices.get(&name, allows_both);
        self.list.push(Dispute { name, kind, entry, matter, allows_both, choice });
        choice
    }
}

/// The words that lead from an entry's subject to one of its fields: `ioMapping`, `input`, `total`, `source`.
pub(super) fn path(versions: &Versions<'_>, entry: Entry, field: &str) -> Vec<String> {
    let side = (0..3).find(|&side| versions.has(entry, side)).unwrap_or_default();
    let around = std::iter::once(entry).chain(versions.ancestors(entry, side));
    let elements = around.filter_map(|entry| versions.element(entry, side));
    let parts = elements.take_while(|part| !is_subject(*part) && !matches!(part.kind(), Kind::Shape | Kind::Edge));
    let mut words = vec![field.to_owned()];
    for part in parts.filter(|part| part.kind() != Kind::ExtensionElements) {
        words.extend(entry_key(part).map(|(_, key)| key));
        words.push(part.local_name().to_owned());
    }
    words.into_iter().rev().filter(|word| !word.is_empty()).collect()
}
