//! Which element of one model is which of another. Passes run from the surest evidence to the weakest, each in
//! near-linear time, and none undoes a match.

mod graph;
mod passes;

use std::collections::{HashMap, HashSet};

use bpmn_ir::Kind;
use graph::{Node, graph, hash};
use passes::Matcher;

use super::facts::Facts;

/// For each new element, the place of its old self.
pub(super) fn partners(old: &[Facts], new: &[Facts]) -> Vec<Option<usize>> {
    let mut matcher = Matcher::new(graph(old), graph(new));
    let id = |node: &Node<'_>| node.id.map(hash);
    // The label of a flow, such as "yes", says too little by itself.
    let label = |node: &Node<'_>| node.label.filter(|_| node.ends.is_none());
    let content = |node: &Node<'_>| Some(node.content);

    matcher.match_unique(&|node| (node.family == Kind::Definitions).then_some(0));
    let fates = Fates::of(&matcher, &matcher.unique(&label));
    // Two elements that swapped their labels look like two ids that passed on.
    if fates.passed_on <= fates.kept.max(2) && !has_stray_ids(&matcher) {
        matcher.match_unique(&|node| id(node).filter(|_| !node.id.is_some_and(is_counter)));
    }
    matcher.match_unique(&label);
    matcher.match_twins(&|node| hash((node.content, node.vendor)));
    matcher.match_twins(&|node| node.content);
    matcher.match_by_neighbours();
    matcher.match_by_ends();

    let fates = Fates::of(&matcher, &matcher.pairs());
    let has_stable_ids = 8 * fates.passed_on + fates.dropped <= fates.kept;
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
    // Where ids last, another label with another id is another element. Elsewhere it is a new name.
    let is_alone = |node: &Node<'_>| matches!(node.family, Kind::Process | Kind::Collaboration);
    matcher.spread(&[&content, &same_label, &|node| (!has_stable_ids || is_alone(node)).then_some(0)]);
    matcher.match_by_ends();

    let is_apart = |node: &Node<'_>| node.family != Kind::Task && node.ends.is_none();
    if has_stable_ids {
        matcher.match_unique(&|node| id(node).filter(|_| is_apart(node) || node.is_unconnected()));
    }
    matcher.match_unique(&|node| content(node).filter(|_| is_apart(node)));
    matcher.match_unique(&|node| is_alone(node).then_some(0));
    matcher.match_by_ends();
    matcher.sides[1].iter().map(|node| node.partner).collect()
}

/// What became of the old ids of some pairs, which shows how far ids can be trusted.
#[derive(Default)]
struct Fates {
    kept: usize,
    /// Those that another element has now.
    passed_on: usize,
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
                Some(id) if new_ids.contains(id) => fates.passed_on += 1,
                Some(_) => fates.dropped += 1,
            }
        }
        fates
    }
}

/// Whether many ids now name something of another family, which shows that they were dealt anew even without labels.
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
