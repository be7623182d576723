//! Indexes elements by their id, and references by the id that they name. Transactions keep the index up to date.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::reference::{attribute_rule, has_text_reference, looks_like_reference, trimmed, without_prefix};
use crate::resolved::Resolved;
use crate::syntax::{Form, Namespace, Tree};
use crate::{Handle, Kind};

/// Nodes keyed by the hash of an id. A lookup gives candidates, whose ids the caller must still compare.
type Buckets = FxHashMap<u64, SmallVec<[Handle; 4]>>;

/// Each part is built on first use: following references needs only the ids, and reading and writing need none.
#[derive(Clone, Default)]
pub(crate) struct Index {
    ids: OnceLock<Buckets>,
    /// Elements with a reference among their attributes, and the texts of elements that are references.
    mentions: OnceLock<Buckets>,
    counts: OnceLock<FxHashMap<Kind, isize>>,
    namespaces: OnceLock<FxHashMap<Namespace, isize>>,
    /// Each short name depends on all the others, so any edit clears this cache.
    pub(crate) short_names: OnceLock<FxHashMap<Handle, String>>,
    /// Any edit clears this too. It holds `None` for a model with a shared id or a dangling reference.
    pub(crate) resolved: OnceLock<Option<Arc<Resolved>>>,
}

impl Index {
    pub(crate) fn with_id(&self, tree: &Tree, id: &str) -> &[Handle] {
        self.ids(tree).get(&key(id)).map_or(&[], |bucket| bucket)
    }

    /// Whether two nodes may have the same id.
    pub(crate) fn has_shared_id(&self, tree: &Tree) -> bool {
        self.ids(tree).values().any(|bucket| bucket.len() > 1)
    }

    fn ids(&self, tree: &Tree) -> &Buckets {
        self.ids.get_or_init(|| build(tree, buckets_for(tree), update_ids))
    }

    pub(crate) fn mentions(&self, tree: &Tree, id: &str) -> &[Handle] {
        let mentions = self.mentions.get_or_init(|| build(tree, buckets_for(tree), update_mentions));
        mentions.get(&key(id)).map_or(&[], |bucket| bucket)
    }

    pub(crate) fn has(&self, tree: &Tree, kind: Kind) -> bool {
        self.counts(tree).get(&kind).is_some_and(|&count| count > 0)
    }

    /// Counts the nodes of the document, without the removed ones.
    pub(crate) fn nodes(&self, tree: &Tree) -> usize {
        self.counts(tree).values().sum::<isize>().unsigned_abs()
    }

    fn counts(&self, tree: &Tree) -> &FxHashMap<Kind, isize> {
        self.counts.get_or_init(|| build(tree, FxHashMap::default(), update_counts))
    }

    pub(crate) fn uses(&self, tree: &Tree, namespace: Namespace) -> usize {
        let namespaces = self.namespaces.get_or_init(|| build(tree, FxHashMap::default(), update_namespaces));
        namespaces.get(&namespace).map_or(0, |count| count.unsigned_abs())
    }

    /// Adds one node to the index, or removes it, without its children.
    pub(crate) fn update(&mut self, tree: &Tree, handle: Handle, present: bool) {
        self.short_names.take();
        self.resolved.take();
        if let Some(ids) = self.ids.get_mut() {
            update_ids(ids, tree, handle, present);
        }
        if let Some(mentions) = self.mentions.get_mut() {
            update_mentions(mentions, tree, handle, present);
        }
        if let Some(counts) = self.counts.get_mut() {
            update_counts(counts, tree, handle, present);
        }
        if let Some(namespaces) = self.namespaces.get_mut() {
            update_namespaces(namespaces, tree, handle, present);
        }
    }
}

fn build<P>(tree: &Tree, mut part: P, update: impl Fn(&mut P, &Tree, Handle, bool)) -> P {
    tree.subtree(Tree::DOCUMENT).for_each(|handle| update(&mut part, tree, handle, true));
    part
}

/// Allocates buckets for a tree, in which about one node in three has an id.
fn buckets_for(tree: &Tree) -> Buckets {
    Buckets::with_capacity_and_hasher(tree.nodes.len() / 3, FxBuildHasher)
}

fn update_ids(ids: &mut Buckets, tree: &Tree, handle: Handle, present: bool) {
    let mut attributes = tree.attributes_of(&tree.node(handle).content).iter();
    if let Some(id) = attributes.find(|a| a.namespace == Namespace::NONE && tree.bytes(a.local) == b"id") {
        update_bucket(ids, tree.str(id.value), handle, present);
    }
}

fn update_mentions(mentions: &mut Buckets, tree: &Tree, handle: Handle, present: bool) {
    let node = tree.node(handle);
    let content = &node.content;
    if content.form == Form::Text && node.parent.is_some_and(|p| has_text_reference(tree, &tree.node(p).content)) {
        update_bucket(mentions, tree.str(content.value), handle, present);
    }
    for attribute in tree.attributes_of(content) {
        let (name, is_plain) = (tree.str(attribute.local), attribute.namespace == Namespace::NONE);
        let is_vendors = !is_plain || content.kind == Kind::Foreign;
        if is_plain && attribute_rule(content.kind, name).is_some() || is_vendors && looks_like_reference(name) {
            update_bucket(mentions, tree.str(attribute.value), handle, present);
        }
    }
}

fn update_counts(counts: &mut FxHashMap<Kind, isize>, tree: &Tree, handle: Handle, present: bool) {
    *counts.entry(tree.node(handle).content.kind).or_default() += if present { 1 } else { -1 };
}

fn update_namespaces(counts: &mut FxHashMap<Namespace, isize>, tree: &Tree, handle: Handle, present: bool) {
    let content = &tree.node(handle).content;
    let used = tree.attributes_of(content).iter().map(|a| a.namespace).chain([content.namespace]);
    for namespace in used.filter(|&namespace| namespace != Namespace::NONE) {
        *counts.entry(namespace).or_default() += if present { 1 } else { -1 };
    }
}

fn key(text: &str) -> u64 {
    FxBuildHasher.hash_one(without_prefix(trimmed(text)))
}

/// Adds `handle` to the bucket for `text`, or removes it. Buckets stay sorted, so that the order of results never
/// depends on the history of edits.
fn update_bucket(buckets: &mut Buckets, text: &str, handle: Handle, present: bool) {
    let key = key(text);
    let bucket = buckets.entry(key).or_default();
    match (bucket.binary_search(&handle), present) {
        (Err(at), true) => bucket.insert(at, handle),
        (Ok(at), false) => drop(bucket.remove(at)),
        _ => {}
    }
    // Otherwise every id that was ever tried would keep its bucket.
    if bucket.is_empty() {
        buckets.remove(&key);
    }
}
