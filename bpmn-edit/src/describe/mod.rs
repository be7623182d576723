//! Says in words what an edit changed, by comparing the elements that it touched with their earlier selves.

mod facts;

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use bpmn_ir::{Change, Changes, Element, Handle, Kind, Model, Transaction};
use facts::{Aspect, Facts};
pub(crate) use facts::{brief_name, is_subject};
use serde::Serialize;

/// One way in which a diagram differs from an earlier one. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Difference {
    kind: DifferenceKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    text: String,
}

/// The sorts of [`Difference`], in the order in which they are told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DifferenceKind {
    /// An element is new.
    Added,
    /// An element is gone.
    Removed,
    /// An element has another label or id.
    Renamed,
    /// An element is of another type.
    Retyped,
    /// An element is in another lane or sub-process, or at another place in the flow.
    Moved,
    /// A flow starts or ends somewhere else.
    Rewired,
    /// A condition, trigger, loop, documentation, vendor data or another setting differs.
    Changed,
    /// Only the drawing differs.
    Drawing,
}

impl Difference {
    /// Which sort it is.
    pub fn kind(&self) -> DifferenceKind {
        self.kind
    }

    /// The id of the element concerned: its new one, unless it was removed.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

pub(crate) fn describe(tx: &mut Transaction<'_>, changes: &Changes) -> Vec<Difference> {
    let (mut subjects, mut drawn) = (BTreeSet::new(), HashSet::new());
    for element in changes.iter().filter_map(|change| tx.model().get(change.handle())) {
        if element.kind().is_drawing() {
            drawn.extend(
                with_ancestors(element).find(|e| matches!(e.kind(), Kind::Shape | Kind::Edge)).map(Element::handle),
            );
        } else {
            subjects.extend(subject_of(element).map(Element::handle));
        }
    }
    let facts = |model: &Model| -> Vec<_> {
        subjects.iter().map(|&handle| model.get(handle).filter(|e| !e.is_removed()).map(Facts::of)).collect()
    };
    let pairs = tx.before(facts).into_iter().zip(facts(tx.model()));
    let mut differences: Vec<_> =
        pairs.flat_map(|(old, new)| compare(old.as_ref(), new.as_ref(), &|a, b| a == b)).collect();
    differences.sort_by_key(|difference| difference.kind);
    differences.extend(drawing(changes, drawn));
    differences
}

fn with_ancestors(element: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    std::iter::once(element).chain(element.ancestors())
}

/// The element that a person would say has changed.
fn subject_of(element: Element<'_>) -> Option<Element<'_>> {
    match element.kind() {
        Kind::FlowNodeRef => element.references().next()?.target(),
        Kind::Incoming | Kind::Outgoing => None,
        _ => with_ancestors(element).find(|owner| facts::is_subject(*owner)),
    }
}

/// The differences between two states of one element. `same` tells whether two handles stand for one element.
fn compare(old: Option<&Facts>, new: Option<&Facts>, same: &dyn Fn(Handle, Handle) -> bool) -> Vec<Difference> {
    let told = |kind, facts: &Facts, text| Difference { kind, id: facts.id.clone(), text };
    let (old, new) = match (old, new) {
        (Some(old), Some(new)) => (old, new),
        (None, Some(new)) => return vec![told(DifferenceKind::Added, new, format!("added {}", new.introduction()))],
        (Some(old), None) => {
            return vec![told(DifferenceKind::Removed, old, format!("removed {}", old.introduction()))];
        }
        (None, None) => return Vec::new(),
    };
    let name = &new.name;
    let changed = old.differing(new, same).map(|(aspect, was, now)| match aspect {
        Aspect::Label => told(DifferenceKind::Renamed, new, format!("renamed {} to {now}", old.name)),
        Aspect::Id => told(DifferenceKind::Renamed, new, format!("changed the id of {} to {now}", old.name)),
        Aspect::Type => told(DifferenceKind::Retyped, new, format!("retyped {} to {now}", old.name)),
        Aspect::Scope | Aspect::Host => told(DifferenceKind::Moved, new, format!("moved {name} from {was} to {now}")),
        Aspect::Lane => told(DifferenceKind::Moved, new, format!("moved {name} from lane {was} to {now}")),
        Aspect::Source => {
            told(DifferenceKind::Rewired, new, format!("rewired {name}: it starts at {now} instead of {was}"))
        }
        Aspect::Target => {
            told(DifferenceKind::Rewired, new, format!("rewired {name}: it leads to {now} instead of {was}"))
        }
        Aspect::Setting(what) => {
            told(DifferenceKind::Changed, new, format!("changed the {what} of {name} from {was} to {now}"))
        }
    });
    changed.collect()
}

fn drawing(changes: &Changes, mut touched: HashSet<Handle>) -> Option<Difference> {
    let (mut added, mut removed) = (0, 0);
    for change in changes {
        match change {
            Change::Added(handle) if touched.remove(handle) => added += 1,
            Change::Removed(handle) if touched.remove(handle) => removed += 1,
            _ => {}
        }
    }
    let counts = [(added, "added"), (removed, "removed"), (touched.len(), "adjusted")];
    let parts: Vec<_> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, verb)| format!("{count} {verb}")).collect();
    let text = format!("shapes and edges: {}", parts.join(", "));
    (!parts.is_empty()).then_some(Difference { kind: DifferenceKind::Drawing, id: None, text })
}
