//! Freeing the storage that neither the document nor its undo history uses.
//!
//! Handles keep their numbers, and no number is used twice, so later edits give the same result as if nothing had been
//! freed. What was read from the file is never freed, since positions and the writer's style come from it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::changes::Step;
use crate::index::Index;
use crate::model::Identity;
use crate::syntax::{Attribute, Content, Namespace, Node, Sizes, Span, Tree};
use crate::{Changes, Handle, Model};

/// Maps the index of a handle to its node's slot in storage. The two are equal until nodes are freed.
#[derive(Clone, Debug)]
pub(crate) struct Slots {
    /// Indices below this are their own slots.
    unmoved: usize,
    /// The slots of the later nodes that were kept when storage was last freed.
    kept: FxHashMap<usize, usize>,
    /// The first index that was given out since then.
    first_recent: usize,
    /// How many nodes were freed in all.
    pub(crate) freed: usize,
}

impl Slots {
    pub(crate) fn new() -> Self {
        Self { unmoved: usize::MAX, kept: FxHashMap::default(), first_recent: 0, freed: 0 }
    }

    /// Returns the slot of a node. For one that was freed, it is past the end of any storage.
    #[inline]
    pub(crate) fn of(&self, index: usize) -> usize {
        if index < self.unmoved { index } else { self.of_moved(index) }
    }

    fn of_moved(&self, index: usize) -> usize {
        if index >= self.first_recent { index - self.freed } else { *self.kept.get(&index).unwrap_or(&usize::MAX) }
    }
}

impl Model {
    /// Frees the storage that neither the document nor `history` uses, if storage has doubled since that was last done.
    /// The cost is thereby spread over the edits. Other [`Changes`] can then no longer be reverted, and the elements
    /// that they removed may no longer be readable.
    #[doc(hidden)]
    pub fn reclaim<'c>(&mut self, history: impl Iterator<Item = &'c mut Changes>) {
        if Sizes::of(&self.tree).bytes() < 2 * self.bytes_in_use {
            return;
        }
        let mut history: Vec<_> = history.collect();
        let used = used_nodes(&self.tree, &history);
        drop_other_nodes(&mut self.tree, self.original.nodes, &used);

        self.identity = Identity::fresh();
        let mut packer = Packer::new(&self.tree, self.original);
        let contents: Vec<_> = self.tree.nodes.iter().map(|node| packer.content(node.content)).collect();
        for changes in &mut history {
            changes.model = self.identity.0;
            for step in &mut changes.steps {
                if let Step::Replace { old, new, .. } = step {
                    (*old, *new) = (packer.content(*old), packer.content(*new));
                }
            }
        }
        let Packer { text, attributes, namespaces, .. } = packer;
        (self.tree.text, self.tree.attributes, self.tree.namespaces) = (text, attributes, namespaces);
        for (node, content) in self.tree.nodes.iter_mut().zip(contents) {
            node.content = content;
        }
        self.index = Index::default();
        self.bytes_in_use = Sizes::of(&self.tree).bytes();
    }
}

/// Returns the nodes of the document, and all that undo or redo can put back into it.
fn used_nodes(tree: &Tree, history: &[&mut Changes]) -> FxHashSet<Handle> {
    let mut open = vec![Tree::DOCUMENT];
    for step in history.iter().flat_map(|changes| &changes.steps) {
        match *step {
            Step::Link { node, parent, after, .. } => open.extend([node, parent].into_iter().chain(after)),
            Step::Replace { node, .. } => open.push(node),
        }
    }
    let mut used = FxHashSet::default();
    while let Some(handle) = open.pop() {
        if used.insert(handle) {
            open.extend(tree.node(handle).parent.into_iter().chain(tree.children(handle)));
        }
    }
    used
}

/// Keeps the first `original` nodes in their slots, and of the later ones only those in `used`.
fn drop_other_nodes(tree: &mut Tree, original: usize, used: &FxHashSet<Handle>) {
    let mut nodes = tree.nodes[..original].to_vec();
    for (index, node) in nodes.iter_mut().enumerate() {
        if !used.contains(&Handle::new(index, node.stamp)) {
            let parent = node.parent.filter(|parent| parent.index() < original);
            *node = Node { parent, previous: None, next: None, first: None, last: None, ..*node };
        }
    }
    let mut later: Vec<_> = used.iter().copied().filter(|handle| handle.index() >= original).collect();
    later.sort_unstable();
    let kept = later.iter().enumerate().map(|(at, handle)| (handle.index(), original + at)).collect();
    nodes.extend(later.iter().map(|&handle| *tree.node(handle)));

    let first_recent = tree.next_index();
    tree.slots = Slots { unmoved: original, kept, first_recent, freed: first_recent - nodes.len() };
    tree.nodes = nodes;
}

/// Copies the text, attributes and namespaces that are in use into new storage. What was shared stays shared.
struct Packer<'t> {
    old: &'t Tree,
    original: Sizes,
    text: String,
    attributes: Vec<Attribute>,
    namespaces: Vec<Box<str>>,
    moved_texts: FxHashMap<Span, Span>,
    moved_attributes: FxHashMap<Span, Span>,
    moved_namespaces: FxHashMap<Namespace, Namespace>,
}

impl<'t> Packer<'t> {
    fn new(old: &'t Tree, original: Sizes) -> Self {
        Self {
            old,
            original,
            text: old.text[..original.text].to_owned(),
            attributes: old.attributes[..original.attributes].to_vec(),
            namespaces: old.namespaces[..original.namespaces].to_vec(),
            moved_texts: FxHashMap::default(),
            moved_attributes: FxHashMap::default(),
            moved_namespaces: FxHashMap::default(),
        }
    }

    fn content(&mut self, content: Content) -> Content {
        let [lead, start, end] = [content.lead, content.start, content.end].map(|span| Some(self.text(span?)));
        let (namespace, value) = (self.namespace(content.namespace), self.text(content.value));
        Content { namespace, value, attributes: self.attributes(content.attributes), lead, start, end, ..content }
    }

    fn attributes(&mut self, span: Span) -> Span {
        if span.range().end <= self.original.attributes {
            return span;
        }
        if let Some(&moved) = self.moved_attributes.get(&span) {
            return moved;
        }
        let start = self.attributes.len();
        for attribute in &self.old.attributes[span.range()] {
            let [local, value] = [attribute.local, attribute.value].map(|span| self.text(span));
            let [head, spelling] = [attribute.head, attribute.spelling].map(|span| Some(self.text(span?)));
            let namespace = self.namespace(attribute.namespace);
            self.attributes.push(Attribute { namespace, local, value, head, spelling });
        }
        let moved = Span::new(start..self.attributes.len());
        self.moved_attributes.insert(span, moved);
        moved
    }

    fn text(&mut self, span: Span) -> Span {
        if span.range().end <= self.original.text {
            return span;
        }
        *self.moved_texts.entry(span).or_insert_with(|| {
            let start = self.text.len();
            self.text.push_str(self.old.str(span));
            Span::new(start..self.text.len())
        })
    }

    fn namespace(&mut self, namespace: Namespace) -> Namespace {
        if (namespace.0 as usize) < self.original.namespaces {
            return namespace;
        }
        *self.moved_namespaces.entry(namespace).or_insert_with(|| {
            self.namespaces.push(self.old.uri(namespace).into());
            Namespace(self.namespaces.len() as u32 - 1)
        })
    }
}
