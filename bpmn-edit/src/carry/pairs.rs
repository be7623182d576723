//! Pairs all XML elements of two writings of one file. Unlike a diff's matching, it never pairs two different ids.

use std::hash::{Hash, Hasher};

use bpmn_ir::{Element, Handle, Kind, Model};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use crate::matching::pair_lists;

/// A model, with a hash of what each of its elements says and holds.
pub(super) struct Hashed<'m> {
    pub(super) model: &'m Model,
    hashes: FxHashMap<Handle, u64>,
}

impl<'m> Hashed<'m> {
    pub(super) fn of(model: &'m Model) -> Self {
        let elements: Vec<_> = model.root().descendants().collect();
        let mut hashes = FxHashMap::default();
        for &element in elements.iter().rev() {
            let (mut hasher, mut unordered) = (FxHasher::default(), 0_u64);
            (name(element), attributes(element), text(element)).hash(&mut hasher);
            for child in element.children() {
                let hash: u64 = hashes[&child.handle()];
                if is_ordered(child) { hash.hash(&mut hasher) } else { unordered = unordered.wrapping_add(hash) }
            }
            unordered.hash(&mut hasher);
            hashes.insert(element.handle(), scrambled(hasher.finish()));
        }
        Self { model, hashes }
    }

    pub(super) fn hash(&self, element: Element<'_>) -> u64 {
        self.hashes[&element.handle()]
    }
}

/// FxHash is nearly linear, so without this two changes could cancel out in a sum of hashes.
fn scrambled(hash: u64) -> u64 {
    let mut hasher = std::hash::DefaultHasher::new();
    hash.hash(&mut hasher);
    hasher.finish()
}

/// Whether the place of an element among its like means something. Canvases shuffle the others as they please.
pub(super) fn is_ordered(element: Element<'_>) -> bool {
    let kind = element.kind();
    let is_entry = matches!(kind, Kind::Incoming | Kind::Outgoing | Kind::FlowNodeRef);
    let is_drawn = matches!(kind, Kind::Shape | Kind::Edge);
    let is_link = matches!(kind, Kind::SequenceFlow | Kind::MessageFlow | Kind::DataObject);
    let is_on_canvas = kind.is_flow_node() || kind.is_artifact() || kind.is_data_reference();
    let is_top_level = element.parent().is_some_and(|parent| parent.kind() == Kind::Definitions);
    !(is_entry || is_drawn || is_link || is_on_canvas || is_top_level)
}

pub(super) fn name(element: Element<'_>) -> (&str, &str) {
    (element.namespace(), element.local_name())
}

/// The text of an element, unless that is only the indentation of its children.
pub(super) fn text(element: Element<'_>) -> String {
    let text = element.text();
    if text.trim().is_empty() && element.children().next().is_some() { String::new() } else { text.into_owned() }
}

fn attributes(element: Element<'_>) -> Vec<bpmn_ir::Attribute<'_>> {
    let mut all: Vec<_> = element.attributes().collect();
    all.sort_unstable();
    all
}

/// For each element of `new` that has one, its partner in `old`.
pub(super) fn pair(old: &Hashed<'_>, new: &Hashed<'_>) -> FxHashMap<Handle, Handle> {
    let mut partners = FxHashMap::from_iter([(new.model.root().handle(), old.model.root().handle())]);
    let is_named = |element: &Element<'_>| own_id(*element).is_some() || shown_id(*element).is_some();
    let named = [old, new].map(|side| side.model.root().descendants().skip(1).filter(is_named).collect::<Vec<_>>());
    extend(&mut partners, &named, 4, |pass, _, element| {
        let diagram = || element.ancestors().find(|it| it.kind() == Kind::Diagram).and_then(shown_id);
        match pass {
            0 => Some((Some(element.kind()), own_id(element)?, shown_id(element))),
            // A new type comes with a new shape.
            1 => Some((Some(element.kind()), shown_id(element)?, diagram())),
            2 => Some((Some(element.kind()), shown_id(element).or(own_id(element))?, None)),
            _ => Some((element.kind().is_drawing().then_some(element.kind()), own_id(element)?, None)),
        }
    });
    let mut taken: FxHashSet<_> = partners.values().copied().collect();
    for parent in new.model.root().descendants().filter(|parent| parent.children().next().is_some()) {
        let Some(partner) = partners.get(&parent.handle()).and_then(|&partner| old.model.get(partner)) else {
            continue;
        };
        let lists = [
            partner.children().filter(|child| !taken.contains(&child.handle())).collect(),
            parent.children().filter(|child| !partners.contains_key(&child.handle())).collect(),
        ];
        let have_ids = lists.each_ref().map(|list: &Vec<_>| {
            list.iter().filter(|child| own_id(**child).is_some()).map(|child| child.kind()).collect::<FxHashSet<_>>()
        });
        extend(&mut partners, &lists, 3, |pass, side, child| {
            let is_rivalled = own_id(child).is_some() && have_ids[1 - side].contains(&child.kind());
            let listed = child.references().find(|reference| reference.attribute().is_none());
            let (hash, key) = match (pass, listed) {
                _ if is_rivalled || shown_id(child).is_some() && child.kind() != Kind::Plane => return None,
                (0, _) => ([old, new][side].hash(child), None),
                (_, Some(reference)) => (0, Some(without_prefix(reference.text()))),
                (1, None) => (0, Some(["id", "name", "key", "target"].iter().find_map(|key| child.attribute(key))?)),
                _ => (0, None),
            };
            Some((name(child), hash, key))
        });
        taken.extend(lists[1].iter().filter_map(|child| partners.get(&child.handle())));
    }
    partners
}

fn extend<'m, K: Hash + Eq>(
    partners: &mut FxHashMap<Handle, Handle>,
    lists: &[Vec<Element<'m>>; 2],
    passes: usize,
    likeness: impl Fn(usize, usize, Element<'m>) -> Option<K>,
) {
    let lengths = lists.each_ref().map(Vec::len);
    let places = pair_lists(lengths, passes, |pass, side, place| likeness(pass, side, lists[side][place]));
    let pairs = lists[1].iter().zip(places).filter_map(|(new, place)| Some((new.handle(), lists[0][place?].handle())));
    partners.extend(pairs);
}

/// A vendor's ids need not be unique in the file.
fn own_id(element: Element<'_>) -> Option<&str> {
    element.id().filter(|_| element.kind() != Kind::Foreign)
}

/// The id of what a shape, an edge, a plane or a diagram shows.
fn shown_id(element: Element<'_>) -> Option<&str> {
    let drawn = if element.kind() == Kind::Diagram { element.child(Kind::Plane)? } else { element };
    drawn.attribute("bpmnElement").filter(|_| drawn.kind().is_drawing()).map(without_prefix)
}

pub(super) fn without_prefix(name: &str) -> &str {
    name.rsplit_once(':').map_or(name, |(_, local)| local).trim()
}
