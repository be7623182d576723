//! The subjects of one model as a graph, with hashes in place of words.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use bpmn_ir::Kind;

use crate::describe::facts::{Aspect, Facts};

pub(super) struct Node<'f> {
    /// Elements match only within a family: a task may become an event, but not a lane.
    pub(super) family: Kind,
    pub(super) id: Option<&'f str>,
    pub(super) label: Option<u64>,
    /// All that it says of itself, without ids and vendor data.
    pub(super) content: u64,
    /// Its vendor data, without ids.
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
        let around = [Aspect::Scope, Aspect::Lane].map(|aspect| hash((&aspect, true)));
        self.links.iter().all(|link| link.is_downward || around.contains(&link.role))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    /// What the other node is to this one.
    pub(super) role: u64,
    pub(super) to: usize,
    /// Whether it leads from a scope or lane to one of the many things in it.
    pub(super) is_downward: bool,
}

pub(super) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub(super) fn graph(all: &[Facts]) -> Vec<Node<'_>> {
    let places: HashMap<_, _> = all.iter().enumerate().map(|(at, facts)| (facts.handle, at)).collect();
    let mut nodes: Vec<_> = all.iter().map(node).collect();
    for (from, facts) in all.iter().enumerate() {
        let end = |aspect| places.get(&facts.named(aspect)?).copied();
        nodes[from].ends = end(&Aspect::Source).zip(end(&Aspect::Target));
        for (aspect, values) in &facts.values {
            let named = values.iter().filter_map(|value| value.named.as_ref()).filter(|named| named.is_reference);
            for &to in named.filter_map(|named| places.get(&named.subject)) {
                let is_downward = matches!(aspect, Aspect::Scope | Aspect::Lane);
                nodes[from].links.push(Link { role: hash((aspect, true)), to, is_downward: false });
                nodes[to].links.push(Link { role: hash((aspect, false)), to: from, is_downward });
            }
        }
    }
    nodes
}

fn node(facts: &Facts) -> Node<'_> {
    let label = Some(facts.wording()).filter(|label| !label.is_empty()).map(hash);
    let said = |of_vendor: bool| {
        let aspects = facts.values.iter().filter(|(aspect, _)| matches!(aspect, Aspect::Vendor(_)) == of_vendor);
        let values = aspects.filter(|(aspect, _)| **aspect != Aspect::Label).flat_map(|(aspect, values)| {
            values.iter().filter(|value| value.named.is_none()).map(move |value| (aspect, &value.text))
        });
        values.fold(0, |sum, value| hash((sum, value)))
    };
    Node {
        family: if facts.kind.is_flow_node() { Kind::Task } else { facts.kind },
        id: facts.id.as_deref(),
        label,
        content: hash((label, said(false))),
        vendor: said(true),
        ends: None,
        links: Vec::new(),
        partner: None,
    }
}

/// A hash of each node with its surroundings, up to `rounds` links away. A matched node stands for its pair alone,
/// so a difference beyond it does not show.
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
        open.iter().zip(next.collect::<Vec<_>>()).for_each(|(&at, colour)| colours[at] = colour);
    }
    colours
}

/// A hash of one word, cheap enough to take for every link in every round.
fn mix(word: u64) -> u64 {
    let product = u128::from(word) * 0x9E37_79B9_7F4A_7C15;
    (product >> 64) as u64 ^ product as u64
}
