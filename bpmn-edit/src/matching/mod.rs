//! Finds which element of one model corresponds to which element of another. Passes run from the strongest evidence
//! to the weakest, each in near-linear time, and none undoes a match.

mod graph;
mod lists;
mod passes;

use std::collections::{HashMap, HashSet};

use bpmn_ir::{Handle, Kind, Model};
pub(crate) use graph::hash;
use graph::{Node, graph};
pub(crate) use lists::pair_lists;
use passes::Matcher;

use crate::facts::{Facts, Pair, is_subject};

/// The [subjects](is_subject) of two models that share no history, each paired with its counterpart if it has one.
pub(crate) struct Matching {
    /// The new model's subjects in the order of the file, followed by those that only the old model has.
    pub(crate) pairs: Vec<Pair>,
    forward: HashMap<Handle, Handle>,
}

impl Matching {
    pub(crate) fn of(old: &Model, new: &Model) -> Self {
        let [olds, news] = [old, new]
            .map(|model| -> Vec<_> { model.root().descendants().filter(|e| is_subject(*e)).map(Facts::of).collect() });
        let partners = partners(&olds, &news);
        let mut olds: Vec<_> = olds.into_iter().map(Some).collect();
        let (mut pairs, mut forward) = (Vec::new(), HashMap::new());
        for (new, partner) in news.into_iter().zip(partners) {
            let old = partner.and_then(|at| olds[at].take());
            forward.extend(old.as_ref().map(|old| (old.handle, new.handle)));
            pairs.push((old, Some(new)));
        }
        pairs.extend(olds.into_iter().flatten().map(|old| (Some(old), None)));
        Self { pairs, forward }
    }

    /// The old and the new state of each subject that both models have.
    pub(crate) fn matched(&self) -> impl Iterator<Item = (&Facts, &Facts)> {
        self.pairs.iter().filter_map(|(old, new)| old.as_ref().zip(new.as_ref()))
    }

    /// The new model's handle for a subject of the old model, unless it was removed.
    pub(crate) fn forward(&self, old: Handle) -> Option<Handle> {
        self.forward.get(&old).copied()
    }
}

/// For each new element, the index of its counterpart in `old`.
fn partners(old: &[Facts], new: &[Facts]) -> Vec<Option<usize>> {
    let mut matcher = Matcher::new(graph(old), graph(new));
    let id = |node: &Node<'_>| node.id.map(hash);
    // The label of a flow, such as "yes", says too little by itself.
    let label = |node: &Node<'_>| node.label.filter(|_| node.ends.is_none());
    let content = |node: &Node<'_>| Some(node.content);

    matcher.match_unique(&|node| (node.family == Kind::Definitions).then_some(0));
    let fates = Fates::of(&matcher, &matcher.unique(&label));
    // Two elements that swapped their labels look like two reused ids.
    if fates.reused <= fates.kept.max(2) && !has_stray_ids(&matcher) {
        matcher.match_unique(&|node| id(node).filter(|_| !node.id.is_some_and(is_counter)));
    }
    matcher.match_unique(&label);
    matcher.match_twins(&|node| hash((node.content, node.vendor)));
    matcher.match_twins(&|node| node.content);
    matcher.match_by_neighbours();
    matcher.match_by_ends();

    let fates = Fates::of(&matcher, &matcher.pairs());
    let has_stable_ids = 8 * fates.reused + fates.dropped <= fates.kept;
    if has_stable_ids {
        matcher.match_unique(&|node| Some(hash((node.id?, node.label))).filter(|_| node.ends.is_none()));
        matcher.match_by_ends();
        matcher.spread(&[&id]);
    }
    let same_label = |node: &Node<'_>| Some(hash(node.label));
    matcher.spread(&[&content]);
    matcher.match_unique(&|node| label(node).map(|_| node.content));
    matcher.match_within(&label);
    matcher.match_unique(&label);
    matcher.match_by_ends();
    matcher.spread(&[&content, &same_label]);
    // Where ids are stable, a new label with a new id means a new element. Otherwise it means a rename.
    let is_root = |node: &Node<'_>| matches!(node.family, Kind::Process | Kind::Collaboration);
    matcher.spread(&[&content, &same_label, &|node| (!has_stable_ids || is_root(node)).then_some(0)]);
    matcher.match_by_ends();

    let is_outside_flow = |node: &Node<'_>| node.family != Kind::Task && node.ends.is_none();
    if has_stable_ids {
        matcher.match_unique(&|node| id(node).filter(|_| is_outside_flow(node) || node.is_unconnected()));
    }
    matcher.match_unique(&|node| content(node).filter(|_| is_outside_flow(node)));
    matcher.match_unique(&|node| is_root(node).then_some(0));
    matcher.match_by_ends();
    let mut partners: Vec<_> = matcher.sides[1].iter().map(|node| node.partner).collect();
    if let Some([one, other]) = crossed_flows(&matcher) {
        partners.swap(one, other);
    }
    partners
}

/// The two new flows that have one end in common and each other's old id, if no other id has changed. No tool numbers
/// only those anew, so they have exchanged their other ends.
fn crossed_flows(matcher: &Matcher<'_>) -> Option<[usize; 2]> {
    let [old, new] = &matcher.sides;
    let mut renumbered = matcher.pairs();
    renumbered.retain(|&(was, now)| old[was].id != new[now].id);
    let [(one_was, one), (other_was, other)] = renumbered[..] else { return None };
    let (ends, other_ends) = (new[one].ends?, new[other].ends?);
    let are_crossed = (old[one_was].id?, old[other_was].id?) == (new[other].id?, new[one].id?)
        && new[one].family == new[other].family
        && new[one].content == new[other].content
        && (ends.0 == other_ends.0) != (ends.1 == other_ends.1);
    are_crossed.then_some([one, other])
}

/// What became of the old ids of some pairs, which shows how far ids can be trusted.
#[derive(Default)]
struct Fates {
    kept: usize,
    /// How many of the ids another element has now.
    reused: usize,
    dropped: usize,
}

impl Fates {
    fn of(matcher: &Matcher<'_>, pairs: &[(usize, usize)]) -> Self {
        let ([old, new], mut fates) = (&matcher.sides, Self::default());
        let new_ids: HashSet<_> = new.iter().filter_map(|node| node.id).collect();
        // Flows are often numbered anew where nodes are not.
        for &(was, now) in pairs.iter().filter(|(was, _)| old[*was].ends.is_none()) {
            match old[was].id {
                None => {}
                id if id == new[now].id => fates.kept += 1,
                Some(id) if new_ids.contains(id) => fates.reused += 1,
                Some(_) => fates.dropped += 1,
            }
        }
        fates
    }
}

/// Whether many ids now name something of another family, which shows even without labels that the ids were reassigned.
fn has_stray_ids(matcher: &Matcher<'_>) -> bool {
    let [old, new] = &matcher.sides;
    let families: HashMap<_, _> = old.iter().filter_map(|node| Some((node.id?, node.family))).collect();
    let shared = || new.iter().filter_map(|node| Some((*families.get(node.id?)?, node.family)));
    4 * shared().filter(|(was, now)| was != now).count() > shared().count()
}

/// Whether an id is a word and a small number, such as `Task_3`, which a tool may give to another element next time.
fn is_counter(id: &str) -> bool {
    let number = id.trim_start_matches(|c: char| !c.is_ascii_digit());
    !number.is_empty() && number.len() < 7 && !number.contains(char::is_alphabetic)
}
