//! Writes the merged tree. Its text is that of both sides, so each node keeps the spelling of the side that it came from.

use bpmn_ir::syntax::{self, Namespace, Span, Tree};
use bpmn_ir::{Handle, Model};
use rustc_hash::FxHashMap;

use super::disputes::Disputes;
use super::ids::Ids;
use super::presence::Presence;
use super::versions::{DOCUMENT, Entry, SIDES, Versions};
use super::{order, three_way};

pub(super) struct Builder<'b> {
    pub(super) versions: &'b Versions<'b>,
    pub(super) ids: &'b Ids,
    pub(super) presence: &'b Presence,
    pub(super) disputes: &'b mut Disputes,
    pub(super) tree: Tree,
    /// Where the text of each side starts in that of the tree.
    offsets: [usize; 3],
    namespaces: FxHashMap<(usize, Namespace), Namespace>,
}

/// Returns the model, and its node for each entry that it has.
pub(super) fn build(
    versions: &Versions<'_>,
    ids: &Ids,
    presence: &Presence,
    disputes: &mut Disputes,
) -> (Model, Vec<Option<Handle>>) {
    let mut tree = Tree::new();
    tree.text = SIDES.map(|side| versions.tree(side).text.as_str()).concat();
    tree.source_length = tree.text.len();
    let storage = |side: usize| (&versions.tree(side).storage.encoding, versions.tree(side).storage.byte_order_mark);
    tree.storage = versions.tree(three_way(&[0, 1, 2].map(storage)).unwrap_or(1)).storage.clone();
    let offsets = [0, 0, versions.tree(1).text.len()];
    let mut builder = Builder { versions, ids, presence, disputes, tree, offsets, namespaces: FxHashMap::default() };

    let mut handles = vec![None; versions.nodes.len()];
    let mut open = vec![(DOCUMENT, None)];
    while let Some((entry, parent)) = open.pop() {
        let lists = [0, 1, 2].map(|side| builder.kept_children(entry, side));
        let content = builder.content(entry, !lists[1].is_empty() || !lists[2].is_empty());
        let node = match parent {
            Some(parent) => {
                let node = builder.tree.create(content);
                builder.tree.link(node, parent, builder.tree.node(parent).last);
                node
            }
            None => {
                builder.tree.node_mut(Tree::DOCUMENT).content = content;
                Tree::DOCUMENT
            }
        };
        handles[entry] = Some(node);
        let children = order::children(versions, builder.disputes, (entry, content.kind), &lists);
        open.extend(children.into_iter().rev().map(|child| (child, Some(node))));
    }
    let root = handles[versions.root()].unwrap_or(Tree::DOCUMENT);
    builder.keep_used_prefixes(root);
    (syntax::model(builder.tree, root), handles)
}

impl Builder<'_> {
    /// The children that an entry has in one model, and in the result too.
    fn kept_children(&self, entry: Entry, side: usize) -> Vec<Entry> {
        let Self { versions, presence, .. } = self;
        let stays = |&child: &Entry| {
            presence.is_kept[child] && versions.parent(child, presence.side_of_place(versions, child)) == Some(entry)
        };
        versions.children(entry, side).filter(stays).collect()
    }

    /// A span of a side's text, as one of the tree's.
    pub(super) fn span(&self, side: usize, span: Span) -> Span {
        Span::new(span.range().start + self.offsets[side]..span.range().end + self.offsets[side])
    }

    pub(super) fn store(&mut self, text: &str) -> Span {
        self.tree.text.push_str(text);
        Span::new(self.tree.text.len() - text.len()..self.tree.text.len())
    }

    pub(super) fn namespace(&mut self, side: usize, namespace: Namespace) -> Namespace {
        let uri = self.versions.tree(side).uri(namespace);
        *self.namespaces.entry((side, namespace)).or_insert_with(|| self.tree.namespace(uri))
    }

    /// Declares again each prefix that one side dropped, and that a value such as `xsi:type` from the other still has.
    /// The writer sees to the prefixes of names.
    fn keep_used_prefixes(&mut self, root: Handle) {
        let mut own = self.tree.attributes_of(&self.tree.node(root).content).to_vec();
        let count = own.len();
        for side in SIDES {
            let tree = self.versions.tree(side);
            let declared = self.versions.content(self.versions.root(), side).map(|root| tree.attributes_of(root));
            for declaration in declared.into_iter().flatten().filter(|it| it.namespace == Namespace::XMLNS) {
                let prefix = tree.str(declaration.local);
                let is_declared =
                    own.iter().any(|it| it.namespace == Namespace::XMLNS && self.tree.str(it.local) == prefix);
                let has_prefix = |value: Span| self.tree.str(value).split_once(':').is_some_and(|it| it.0 == prefix);
                if !is_declared && self.tree.attributes.iter().any(|it| has_prefix(it.value)) {
                    own.push(self.attribute(side, declaration));
                }
            }
        }
        if own.len() > count {
            self.tree.node_mut(root).content.attributes = self.store_attributes(own);
        }
    }
}
