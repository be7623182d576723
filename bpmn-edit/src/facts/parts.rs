//! The XML elements inside a subject as a tree, and how two such trees differ. Entries of a list are matched by key,
//! so a value that passes from one entry to another is a change.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Field, FieldChange, FieldValue, Forward, Key, Value};
use crate::matching::pair_lists;

/// Parts below a path of this length share it, so that paths take no more room than the file.
const LONGEST_PATH: usize = 200;
/// How many attributes are tried as names for the entries of a reordered list.
const MOST_TRIED_KEYS: usize = 8;

/// A subject, or an XML element inside it. The parts of a subject are kept in one list, parents before children.
#[derive(Default)]
pub(super) struct Part {
    /// What it adds to its parent's path. Siblings with the same word are a list.
    pub(super) word: String,
    pub(super) path: String,
    /// The name and value of the attribute that distinguishes it from the other entries of its list.
    pub(super) key: Option<(&'static str, String)>,
    pub(super) is_vendor: bool,
    /// Its attributes and text. A key has several values if, say, two namespaces have an attribute of one name.
    pub(super) values: BTreeMap<Key, Vec<Value>>,
    pub(super) children: Vec<usize>,
    /// A hash of all that is in it, without its key. It only guides the matching.
    pub(super) content: u64,
}

/// The old and the new index of a part. One is missing if only the other tree has the part.
type Match = [Option<usize>; 2];

impl Part {
    pub(super) fn get(&self, key: &Key) -> &[Value] {
        self.values.get(key).map_or(&[], Vec::as_slice)
    }

    fn key_value(&self) -> Option<&str> {
        self.key.as_ref().map(|(_, value)| value.as_str())
    }

    /// The end of the path of one of its values: the attribute's name, or nothing for its text.
    fn attribute<'k>(&self, key: &'k Key) -> &'k str {
        key.1.strip_prefix(&self.path).unwrap_or(&key.1).trim_start()
    }

    fn is_keyed_by(&self, key: &Key) -> bool {
        self.key.as_ref().is_some_and(|(name, _)| *name == self.attribute(key))
    }
}

/// Sets the [`Part::content`] of all parts.
pub(super) fn hash_contents(parts: &mut [Part]) {
    for at in (1..parts.len()).rev() {
        let (part, mut hasher) = (&parts[at], DefaultHasher::new());
        for (key, values) in part.values.iter().filter(|(key, _)| !part.is_keyed_by(key)) {
            for value in values {
                (key, value.wording()).hash(&mut hasher);
            }
        }
        for &child in &part.children {
            (&parts[child].key, parts[child].content).hash(&mut hasher);
        }
        parts[at].content = hasher.finish();
    }
}

/// Appends a word to a path.
pub(super) fn joined(path: &str, word: &str) -> String {
    format!("{path} {word}").trim().to_owned()
}

/// The path of a part that adds `word` to its parent's `path`.
pub(super) fn below(path: &str, word: &str) -> String {
    if path.len() > LONGEST_PATH { path.to_owned() } else { joined(path, word) }
}

/// Each value that differs between two trees, in the order of the file. A tree is empty if its subject is missing.
pub(super) fn changes(trees: [&[Part]; 2], forward: Forward<'_>) -> Vec<FieldChange> {
    let mut changes = Vec::new();
    let mut open = vec![(trees.map(|tree| (!tree.is_empty()).then_some(0)), String::new())];
    while let Some((found, keyed_path)) = open.pop() {
        let parts = [0, 1].map(|side| found[side].map(|at| &trees[side][at]));
        changes.extend(own_changes(parts, &keyed_path, forward));
        let first = open.len();
        for list in lists(trees, parts) {
            let matches = match_entries(trees, &list);
            let is_long = list.iter().any(|entries| entries.len() > 1);
            changes.extend(reordering(trees, &list, &matches, &keyed_path));
            for places in matches {
                let found = [0, 1].map(|side| places[side].map(|place| list[side][place]));
                // An entry is named as in the new tree, if that has it.
                let side = usize::from(found[1].is_some());
                let Some(place) = places[side] else { continue };
                let part = &trees[side][list[side][place]];
                let word = match part.key_value() {
                    Some(key) => format!("{}[{key}]", part.word),
                    None if is_long => format!("{}[{}]", part.word, place + 1),
                    None => part.word.clone(),
                };
                open.push((found, below(&keyed_path, &word)));
            }
        }
        open[first..].reverse();
    }
    changes
}

/// The differences in the attributes and the text of one part.
fn own_changes(parts: [Option<&Part>; 2], keyed_path: &str, forward: Forward<'_>) -> Vec<FieldChange> {
    let Some(part) = parts[1].or(parts[0]) else { return Vec::new() };
    let is_in_both = parts.iter().all(Option::is_some);
    let has_more_than_key = part.values.len() > 1 || part.is_vendor && !part.children.is_empty();
    let keys: BTreeSet<_> = parts.iter().flatten().flat_map(|part| part.values.keys()).collect();
    let mut changes = Vec::new();
    for key in keys {
        let [was, now] = parts.map(|part| part.map_or(&[][..], |part| part.get(key)));
        let is_same = was.len() == now.len() && was.iter().zip(now).all(|(was, now)| was.equals(now, forward));
        // An empty element has a value only to show that it exists, which is no news if both sides have it.
        let is_mere_presence = is_in_both
            && part.attribute(key).is_empty()
            && matches!((was, now), ([only], []) | ([], [only]) if only.text.is_empty() && only.referent.is_none());
        if is_same || is_mere_presence {
            continue;
        }
        let [was, now] = [was, now].map(|values| values.iter().map(Value::to_field_value));
        let mut change = FieldChange::new(key.0, was, now).at(&key.1);
        if keyed_path != part.path {
            change = change.in_entry(joined(keyed_path, part.attribute(key)));
        }
        change.repeats_key =
            !is_in_both && has_more_than_key && part.is_keyed_by(key) && keyed_path.len() <= LONGEST_PATH;
        changes.push(change);
    }
    changes
}

/// The children of an old and a new part, grouped by their word.
fn lists(trees: [&[Part]; 2], parts: [Option<&Part>; 2]) -> Vec<[Vec<usize>; 2]> {
    let (mut places, mut lists) = (HashMap::new(), Vec::<[Vec<usize>; 2]>::new());
    for (side, part) in parts.iter().enumerate() {
        for &child in part.iter().flat_map(|part| &part.children) {
            let place = *places.entry(&trees[side][child].word).or_insert(lists.len());
            lists.resize_with(lists.len().max(place + 1), Default::default);
            lists[place][side].push(child);
        }
    }
    lists
}

/// Pairs the places in an old and a new list: equal entries first, then those with one key, then those that differ
/// only in their key, and last those without a key, in order. Removed entries come first, and the rest in the new order.
fn match_entries(trees: [&[Part]; 2], list: &[Vec<usize>; 2]) -> Vec<Match> {
    type Likeness = for<'p> fn(&'p Part) -> Option<(Option<&'p str>, u64)>;
    let passes: [Likeness; 4] = [
        |part| Some((part.key_value(), part.content)),
        |part| Some((Some(part.key_value()?), 0)),
        |part| Some((None, part.content)),
        |part| part.key.is_none().then_some((None, 0)),
    ];
    let likeness = |pass: usize, side: usize, place: usize| passes[pass](&trees[side][list[side][place]]);
    let partners = pair_lists(list.each_ref().map(Vec::len), passes.len(), likeness);
    let taken: BTreeSet<_> = partners.iter().flatten().copied().collect();
    let removed = (0..list[0].len()).filter(|place| !taken.contains(place)).map(|place| [Some(place), None]);
    removed.chain(partners.into_iter().enumerate().map(|(place, partner)| [partner, Some(place)])).collect()
}

/// The change in the order of a vendor's list, if there is one. Engines run mappings and listeners in order, whereas
/// BPMN gives the order of its own lists no meaning.
fn reordering(trees: [&[Part]; 2], list: &[Vec<usize>; 2], matches: &[Match], parent: &str) -> Option<FieldChange> {
    let now: Vec<_> = matches.iter().filter_map(|[was, now]| was.zip(*now)).collect();
    let part = &trees[1][list[1][now.first()?.1]];
    if !part.is_vendor || now.is_sorted() {
        return None;
    }
    let mut was = now.clone();
    was.sort_unstable();
    let entry = |place: usize| &trees[1][list[1][place]];
    let label = |place: usize, key: &Key| Some(entry(place).get(key).first()?.text.as_str());
    let distinguishes = |key: &&Key| {
        let labels = now.iter().filter_map(|&(_, place)| label(place, key)).filter(|it| it.len() <= LONGEST_PATH);
        labels.collect::<BTreeSet<_>>().len() == now.len()
    };
    // Listeners for one event share their key, and are better known by another value, such as their class.
    let keys = part.values.keys().filter(|key| part.is_keyed_by(key)).chain(part.values.keys());
    let key = keys.take(MOST_TRIED_KEYS).find(distinguishes);
    let name = |&(old_place, new_place): &(usize, usize)| match key.and_then(|key| label(new_place, key)) {
        Some(label) => FieldValue::Text(label.to_owned()),
        None => FieldValue::Count(old_place + 1),
    };
    let change = FieldChange::new(Field::ListOrder, was.iter().map(name), now.iter().map(name)).at(&part.path);
    let keyed_path = below(parent, &part.word);
    Some(if keyed_path == part.path { change } else { change.in_entry(keyed_path) })
}
