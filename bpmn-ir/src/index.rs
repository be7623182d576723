//! Finds elements by id, and references by the id that they name. Every step of a transaction keeps it current.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::reference::{attribute_rule, is_text_reference, without_prefix};
use crate::syntax::{Form, Namespace, Tree};
use crate::{Handle, Kind};

/// Keyed by a hash of the id, so a lookup gives candidates that the caller must compare.
type Buckets = FxHashMap<u64, SmallVec<[Handle; 4]>>;

#[derive(Clone, Default)]
pub(crate) struct Index {
    ids: Buckets,
    /// Elements with a reference among their attributes, and the texts of elements that are references.
    mentions: Buckets,
    counts: FxHashMap<Kind, isize>,
}

impl Index {
    pub(crate) fn of(tree: &Tree) -> Self {
        let mut index = Self::default();
        tree.subtree(Tree::DOCUMENT).for_each(|handle| index.update(tree, handle, true));
        index
    }

    pub(crate) fn with_id(&self, id: &str) -> &[Handle] {
        self.ids.get(&key(id)).map_or(&[], |bucket| bucket)
    }

    pub(crate) fn mentions(&self, id: &str) -> &[Handle] {
        self.mentions.get(&key(id)).map_or(&[], |bucket| bucket)
    }

    pub(crate) fn has(&self, kind: Kind) -> bool {
        self.counts.get(&kind).is_some_and(|&count| count > 0)
    }

    /// Enters or withdraws one node, without its children.
    pub(crate) fn update(&mut self, tree: &Tree, handle: Handle, present: bool) {
        let node = tree.node(handle);
        let content = &node.content;
        if content.form == Form::Text && node.parent.is_some_and(|p| is_text_reference(tree.node(p).content.kind)) {
            file(&mut self.mentions, tree.str(content.value), handle, present);
        }
        *self.counts.entry(content.kind).or_default() += if present { 1 } else { -1 };
        for attribute in tree.attributes_of(content).iter().filter(|a| a.namespace == Namespace::NONE) {
            let (name, value) = (tree.str(attribute.local), tree.str(attribute.value));
            if name == "id" {
                file(&mut self.ids, value, handle, present);
            } else if attribute_rule(content.kind, name).is_some() {
                file(&mut self.mentions, value, handle, present);
            }
        }
    }
}

fn key(text: &str) -> u64 {
    FxBuildHasher.hash_one(without_prefix(text.trim()))
}

/// Buckets stay sorted, so that the order of results never depends on the history of edits.
fn file(buckets: &mut Buckets, text: &str, handle: Handle, present: bool) {
    let bucket = buckets.entry(key(text)).or_default();
    match (bucket.binary_search(&handle), present) {
        (Err(at), true) => bucket.insert(at, handle),
        (Ok(at), false) => drop(bucket.remove(at)),
        _ => {}
    }
}
