//! Says in words how elements differ from their earlier selves: after an edit, or between two models.

mod diff;
mod facts;
mod geometry;
mod matching;
mod order;
mod places;
mod settings;
mod value;

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use bpmn_ir::{Change, Changes, Element, Handle, Kind, Model, Transaction};
pub use diff::{Diff, diff};
use facts::{Aspect, Facts, owner};
pub(crate) use facts::{brief_name, is_subject};
use schemars::JsonSchema;
use serde::Serialize;
use value::Forward;

/// One way in which a diagram differs from an earlier one. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Difference {
    kind: DifferenceKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new_id: Option<String>,
    text: String,
}

/// The sorts of [`Difference`], in the order in which they are told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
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
    /// An element is in another lane or sub-process, or at another place in the flow or among the lanes or pools.
    Moved,
    /// A flow starts or ends somewhere else.
    Rewired,
    /// A condition, trigger, loop, documentation, vendor data or another setting differs.
    Changed,
    /// Only the drawing differs.
    Drawing,
}

impl Difference {
    fn new(kind: DifferenceKind, old_id: Option<&str>, new_id: Option<&str>, text: String) -> Self {
        let (old_id, new_id) = (old_id.map(str::to_owned), new_id.map(str::to_owned));
        let id = if kind == DifferenceKind::Removed { &old_id } else { &new_id }.clone();
        Self { kind, id, old_id, new_id, text }
    }

    /// Which sort it is.
    pub fn kind(&self) -> DifferenceKind {
        self.kind
    }

    /// The id of the element concerned: its new one, unless it was removed.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The element's id in the earlier model, unless it was added or had none.
    pub fn old_id(&self) -> Option<&str> {
        self.old_id.as_deref()
    }

    /// The element's id in the later model, unless it was removed or has none.
    pub fn new_id(&self) -> Option<&str> {
        self.new_id.as_deref()
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

/// How every sentence about vendor data starts.
const VENDOR: &str = "changed the vendor data";

/// The old and the new state of one element.
type Pair = (Option<Facts>, Option<Facts>);

/// What an edit changed. Empty only if `changes` is.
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
    let pairs: Vec<_> = tx.before(facts).into_iter().zip(facts(tx.model())).collect();
    let model = tx.model();
    let mut differences =
        compare_all(&pairs, model, &|handle| model.get(handle).filter(|e| !e.is_removed()).map(Element::handle));
    differences.extend(drawing(changes, drawn));
    if differences.is_empty() {
        differences.extend(changes.iter().find_map(|change| model.get(change.handle())).map(rewritten));
    }
    differences
}

/// For an edit that no fact shows, such as a default written out or another order in the file.
fn rewritten(element: Element<'_>) -> Difference {
    if element.kind().is_drawing() {
        return Difference::new(
            DifferenceKind::Drawing,
            None,
            None,
            format!("changed a {} of the drawing", element.kind()),
        );
    }
    let subject = owner(element).unwrap_or(element);
    Difference::new(DifferenceKind::Changed, subject.id(), subject.id(), format!("changed how {subject} is written"))
}

fn with_ancestors(element: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    std::iter::once(element).chain(element.ancestors())
}

/// The element that a person would say has changed.
fn subject_of(element: Element<'_>) -> Option<Element<'_>> {
    match element.kind() {
        Kind::FlowNodeRef => element.references().next()?.target(),
        Kind::Incoming | Kind::Outgoing => None,
        _ => owner(element),
    }
}

/// The differences of all pairs, in the order in which they are told. `model` is the new one.
fn compare_all(pairs: &[Pair], model: &Model, forward: Forward<'_>) -> Vec<Difference> {
    let mut differences: Vec<_> = pairs.iter().flat_map(|pair| compare(pair, forward)).collect();
    differences.extend(places::moved(pairs, model, forward));
    differences.sort_by_key(|difference| difference.kind);
    differences
}

/// The differences between two states of one element.
fn compare((old, new): &Pair, forward: Forward<'_>) -> Vec<Difference> {
    use DifferenceKind::*;
    /// With more changes than this to an element's vendor data, they are only named.
    const MOST: usize = 3;
    let [old_id, new_id] = [old, new].map(|facts| facts.as_ref()?.id.as_deref());
    let told = |kind, text| Difference::new(kind, old_id, new_id, text);
    let (old, new) = match (old, new) {
        (Some(old), Some(new)) => (old, new),
        (None, Some(new)) => return vec![told(Added, format!("added {}", new.introduction()))],
        (Some(old), None) => return vec![told(Removed, format!("removed {}", old.introduction()))],
        (None, None) => return Vec::new(),
    };
    let name = &new.name;
    let (mut differences, mut vendor) = (Vec::new(), Vec::new());
    for (aspect, was, now) in old.differing(new, forward) {
        let changed = |what: &str| told(Changed, format!("changed the {what} of {name} from {was} to {now}"));
        differences.push(match aspect {
            Aspect::Label if old.wording() == new.wording() => told(Drawing, format!("respaced the label of {name}")),
            Aspect::Label if old.wording().is_empty() => told(Renamed, format!("named {} {now}", old.name)),
            Aspect::Label if new.wording().is_empty() => told(Renamed, format!("cleared the label of {}", old.name)),
            Aspect::Label => told(Renamed, format!("renamed {} to {now}", old.name)),
            Aspect::Id => told(Renamed, format!("changed the id of {} to {now}", old.name)),
            Aspect::Type => told(Retyped, format!("retyped {} to {now}", old.name)),
            Aspect::Scope | Aspect::Host => told(Moved, format!("moved {name} from {was} to {now}")),
            Aspect::Lane if old.named(aspect).is_none() => told(Moved, format!("moved {name} into lane {now}")),
            Aspect::Lane if new.named(aspect).is_none() => told(Moved, format!("moved {name} out of lane {was}")),
            Aspect::Lane => told(Moved, format!("moved {name} from lane {was} to {now}")),
            Aspect::Source => told(Rewired, format!("rewired {name}: it starts at {now} instead of {was}")),
            Aspect::Target => told(Rewired, format!("rewired {name}: it leads to {now} instead of {was}")),
            Aspect::Trigger => changed("trigger"),
            Aspect::Setting(what) => changed(what),
            Aspect::Vendor(what) => {
                vendor.push((what.as_str(), told(Changed, format!("{VENDOR} `{what}` of {name} from {was} to {now}"))));
                continue;
            }
        });
    }
    if vendor.len() > MOST {
        let named: Vec<_> = vendor[..MOST].iter().map(|(what, _)| format!("`{what}`")).collect();
        let (named, more) = (named.join(", "), vendor.len() - MOST);
        differences.push(told(Changed, format!("{VENDOR} of {name}: {named} and {more} more")));
    } else {
        differences.extend(vendor.into_iter().map(|(_, difference)| difference));
    }
    differences.extend(order::reordered(old, new, forward));
    differences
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
    (!parts.is_empty()).then_some(Difference::new(DifferenceKind::Drawing, None, None, text))
}
