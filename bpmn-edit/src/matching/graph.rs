//! The subjects of one model as a graph, with hashes in place of texts.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use bpmn_ir::Kind;

use crate::facts::{Facts, Field, key};

pub(super) struct Node<'f> {
    /// Elements match only within a family: a task may become an event, but not a lane.
    pub(super) family: Kind,
    pub(super) id: Option<&'f str>,
    pub(super) label: Option<u64>,
    /// A hash of its label, type and settings, without references and vendor data.
    pub(super) content: u64,
    /// A hash of its vendor data, without values that are ids.
    pub(super) vendor: u64,
    /// The source and target of a flow or association.
    pub(super) ends: Option<(usize, usize)>,
    pub(super) links: Vec<Link>,
    /// Its counterpart in the other model.
    pub(super) partner: Option<usize>,
}

impl Node<'_> {
    /// Whether it has no neighbour but its scope and lane.
    pub(super) fn is_unconnected(&self) -> bool {
        let around = [Field::Scope, Field::Lane].map(|field| hash((key(field), true)));
        self.links.iter().all(|link| link.is_downward || around.contains(&link.role))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    /// A hash of the field that makes the link, and of whether this node or the other has that field.
    pub(super) role: u64,
    pub(super) to: usize,
    /// Whether it leads from a scope or lane to one of the many things in it.
    pub(super) is_downward: bool,
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub(super) fn graph(all: &[Facts]) -> Vec<Node<'_>> {
    let places: HashMap<_, _> = all.iter().enumerate().map(|(at, facts)| (facts.handle, at)).collect();
    let mut nodes: Vec<_> = all.iter().map(node).collect();
    for (from, facts) in all.iter().enumerate() {
        let end = |field| places.get(&facts.referent(field)?).copied();
        nodes[from].ends = end(Field::Source).zip(end(Field::Target));
        for (key, value) in facts.values() {
            let referent = value.referent.as_ref().filter(|to| to.is_reference);
            if let Some(&to) = referent.and_then(|referent| places.get(&referent.subject)) {
                let is_downward = matches!(key.0, Field::Scope | Field::Lane);
                nodes[from].links.push(Link { role: hash((key, true)), to, is_downward: false });
                nodes[to].links.push(Link { role: hash((key, false)), to: from, is_downward });
            }
        }
    }
    nodes
}

fn node(facts: &Facts) -> Node<'_> {
    let label = Some(facts.wording()).filter(|label| !label.is_empty()).map(hash);
    let hash_values = |of_vendor: bool| {
        let values = facts.values().filter(|(key, _)| (key.0 == Field::Vendor) == of_vendor && key.0 != Field::Label);
        let texts = values.filter(|(_, value)| value.referent.is_none()).map(|(key, value)| (key, &value.text));
        // A sum, so that the order of the parts in the file does not count.
        texts.map(hash).fold(0, u64::wrapping_add)
    };
    Node {
        family: if facts.kind.is_flow_node() { Kind::Task } else { facts.kind },
        id: facts.id.as_deref(),
        label,
        content: hash((label, hash_values(false))),
        vendor: hash_values(true),
        ends: None,
        links: Vec::new(),
        partner: None,
    }
}

/// Hashes each node with its surroundings, up to `rounds` links away (colour refinement). A matched node keeps one
/// colour, which only its partner shares, so a difference beyond it does not show.
pub(super) fn surroundings(
    nodes: &[Node<'_>],
    is_old: bool,
    rounds: usize,
    own: impl Fn(&Node<'_>) -> u64,
) -> Vec<u64> {
    let seed = |(at, node): (usize, &Node<'_>)| match node.partner {
        Some(partner) => hash(if is_old { at } else { partner }),
        None => own(node),
    };
    let mut colours: Vec<_> = nodes.iter().enumerate().map(seed).collect();
    let open: Vec<_> = (0..nodes.len()).filter(|&at| nodes[at].partner.is_none()).collect();
    for _ in 0..rounds {
        let next = open.iter().map(|&at| {
            let seen = nodes[at].links.iter().map(|link| mix(link.role ^ colours[link.to]));
            mix(seen.fold(colours[at].rotate_left(1), u64::wrapping_add))
        });
        for (&at, colour) in open.iter().zip(next.collect::<Vec<_>>()) {
            colours[at] = colour;
        }
    }
    colours
}

/// A hash of one word, cheap enough to take for every link in every round.
fn mix(word: u64) -> u64 {
    let product = u128::from(word) * 0x9E37_79B9_7F4A_7C15;
    (product >> 64) as u64 ^ product as u64
}
