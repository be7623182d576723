//! The BPMN document, and looking up elements in it.

use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::index::Index;
use crate::lines::Lines;
use crate::syntax::{Attribute, Content, Form, Namespace, Sizes, Span, Tree};
use crate::{Diagram, Element, Handle, Kind, ModelError, Pool, Process, Transaction, View};

/// A whole BPMN document: processes, drawings, vendor data and comments.
///
/// Any well-formed file with a BPMN root can be loaded as a model, even if it breaks BPMN's rules. Change a model
/// through [`Model::transaction`].
#[derive(Clone)]
pub struct Model {
    pub(crate) tree: Tree,
    root: Handle,
    pub(crate) index: Index,
    lines: OnceLock<Lines>,
    pub(crate) identity: Identity,
    pub(crate) revision: Revision,
    /// The storage that the model had before any edit, which is never freed.
    pub(crate) original: Sizes,
    /// The bytes of storage that were left when it was last freed.
    pub(crate) bytes_in_use: usize,
}

impl Model {
    /// Creates a document that contains only an empty `definitions` element.
    pub fn new() -> Self {
        let mut tree = Tree::new();
        let value = tree.store("definitions");
        let declaration = tree.store(r#"<?xml version="1.0" encoding="UTF-8"?>"#);
        let attributes = [("id", "definitions_1"), ("targetNamespace", "http://bpmn.io/schema/bpmn")].map(|pair| {
            let (local, value) = (tree.store(pair.0), tree.store(pair.1));
            Attribute { namespace: Namespace::NONE, local, value, head: None, spelling: None }
        });
        tree.attributes.extend(attributes);
        let declaration =
            tree.create(Content { lead: Some(Span::EMPTY), start: Some(declaration), ..Content::new(Form::Markup) });
        let root = tree.create(Content {
            kind: Kind::Definitions,
            namespace: Namespace::MODEL,
            value,
            attributes: Span::new(0..attributes.len()),
            ..Content::new(Form::Element)
        });
        tree.link(declaration, Tree::DOCUMENT, None);
        tree.link(root, Tree::DOCUMENT, Some(declaration));
        Self::from_tree(tree, root)
    }

    pub(crate) fn from_tree(tree: Tree, root: Handle) -> Self {
        let (index, lines) = Default::default();
        let (identity, revision, original) = (Identity::fresh(), Revision::fresh(), Sizes::of(&tree));
        Self { tree, root, index, lines, identity, revision, original, bytes_in_use: original.bytes() }
    }

    /// Returns the document's root, the `definitions` element.
    pub fn root(&self) -> Element<'_> {
        Element::new(self, self.root)
    }

    /// Returns the element that `handle` (an element's stable key) refers to, or `None` if the model has no such
    /// element, as for a handle from another model. A removed element is still returned (see [`Element::is_removed`]),
    /// until an editor with a limit on its history has dropped the step that removed it.
    #[inline]
    pub fn get(&self, handle: Handle) -> Option<Element<'_>> {
        let node = self.tree.get(handle)?;
        (node.content.form == Form::Element).then(|| Element::new(self, handle))
    }

    /// Iterates, in document order, over all elements that fit the typed wrapper `V`, as in `model.all::<Task>()`.
    pub fn all<'m, V: View<'m>>(&'m self) -> impl Iterator<Item = V> + use<'m, V> {
        self.root().descendants().filter_map(V::cast)
    }

    /// Iterates over the model's processes in document order.
    pub fn processes(&self) -> impl Iterator<Item = Process<'_>> {
        self.root().children_as()
    }

    /// Iterates over the pools (participants) of all collaborations in document order.
    pub fn pools(&self) -> impl Iterator<Item = Pool<'_>> {
        self.root().children_of(Kind::Collaboration).flat_map(Element::children_as)
    }

    /// Iterates over the model's `BPMNDiagram` elements in document order.
    pub fn diagrams(&self) -> impl Iterator<Item = Diagram<'_>> {
        self.root().children_as()
    }

    /// Returns whether any `BPMNDiagram` in the model contains a shape.
    pub fn has_drawing(&self) -> bool {
        self.diagrams().any(|diagram| diagram.shapes().next().is_some())
    }

    /// Returns whether the model might use the XML namespace with this URI; `false` is certain, `true` is not. It does
    /// not walk the document, so a validator of vendor data can use it to return early.
    pub fn may_use_namespace(&self, namespace: &str) -> bool {
        self.tree.known_namespace(namespace).is_some()
    }

    /// Counts the elements and attributes of this model that are in the XML namespace with this URI. Only the first
    /// call walks the document.
    pub fn namespace_uses(&self, namespace: &str) -> usize {
        self.tree.known_namespace(namespace).map_or(0, |namespace| self.index.uses(&self.tree, namespace))
    }

    /// Iterates over all BPMN elements that have this id, including shapes and edges. More than one result means that
    /// the id is a duplicate.
    pub fn with_id<'m, 'i>(&'m self, id: &'i str) -> impl Iterator<Item = Element<'m>> + use<'m, 'i> {
        let candidates = self.index.with_id(&self.tree, id).iter().map(|&handle| Element::new(self, handle));
        candidates.filter(move |element| element.kind() != Kind::Foreign && element.id() == Some(id))
    }

    /// Finds the `BPMNDiagram` that has this id, or that shows the process, collaboration or sub-process with it.
    ///
    /// # Errors
    /// [`ModelError::Arguments`] if no diagram has or shows the id.
    pub fn find_diagram(&self, id: &str) -> Result<Diagram<'_>, ModelError> {
        let found = self.with_id(id).find_map(|element| {
            // A process in a pool, and a sub-process without a diagram of its own, are shown where their frame is.
            let frame = element.cast().and_then(Process::pool).map_or(element, |pool| pool.element());
            element.cast().or_else(|| element.diagrams().next()).or_else(|| frame.shapes().find_map(|it| it.diagram()))
        });
        found.ok_or_else(|| ModelError::Arguments(format!("no diagram has or shows the id `{id}`")))
    }

    /// Finds the element with this id, ignoring shapes, edges and other DI elements. Also accepts the short substitute
    /// for an id that a [`Brief`](crate::Brief) (a text summary of the diagram) prints.
    ///
    /// # Errors
    /// [`ModelError::UnknownId`] if no element matches, and [`ModelError::Ambiguous`] if several do.
    pub fn find(&self, id: &str) -> Result<Element<'_>, ModelError> {
        let found = self.named(id);
        match found[..] {
            [element] => Ok(element),
            [] => Err(ModelError::UnknownId { id: id.to_owned(), nearest: crate::ids::nearest(self, id) }),
            _ => {
                let cause =
                    format!("the id `{id}` is ambiguous, since several elements have it; give one's short name");
                let choices = found.iter().map(|element| match self.short_names().get(&element.handle()) {
                    Some(name) => format!("`{name}` for {}", element.located()),
                    None => element.located(),
                });
                Err(ModelError::ambiguous(cause, choices))
            }
        }
    }

    /// Returns the elements that [`Model::find`] chooses from.
    pub(crate) fn named(&self, id: &str) -> Vec<Element<'_>> {
        let found: Vec<_> = self.with_id(id.trim()).filter(|element| !element.kind().is_drawing()).collect();
        if found.is_empty() { crate::short_names::lookup(self, id.trim()) } else { found }
    }

    /// Returns the first free id among `stem`, `stem_2`, `stem_3` and so on. An id is free if no element has it and no
    /// dangling reference names it.
    pub fn unused_id(&self, stem: &str) -> String {
        let is_free = |id: &String| self.with_id(id).next().is_none() && self.stale_references(id).next().is_none();
        let mut ids = std::iter::once(stem.to_owned()).chain((2..).map(|twin| format!("{stem}_{twin}")));
        ids.find(is_free).unwrap_or_default()
    }

    pub(crate) fn short_names(&self) -> &rustc_hash::FxHashMap<Handle, String> {
        self.index.short_names.get_or_init(|| crate::short_names::all(self))
    }

    /// Returns the element with this id if there is exactly one, not counting DI elements.
    pub(crate) fn only_with_id(&self, id: &str) -> Option<Element<'_>> {
        let mut found = self.with_id(id).filter(|element| !element.kind().is_drawing());
        found.next().filter(|_| found.next().is_none())
    }

    /// Starts a transaction to edit the model. Its changes are rolled back unless it is committed.
    pub fn transaction(&mut self) -> Transaction<'_> {
        Transaction::new(self)
    }

    /// Returns a token that identifies this BPMN model's current state. Committing a change gives a new token, and
    /// reverting that change restores the previous one.
    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub(crate) fn has(&self, kind: Kind) -> bool {
        self.index.has(&self.tree, kind)
    }

    /// Returns a line of the XML that the model was read from, without its line ending, or `None` if there is no such
    /// line. Lines count from 1, as in [`Position`]. Edits to the model do not affect the result.
    pub fn source_line(&self, line: usize) -> Option<&str> {
        self.lines().line(self.source(), line).filter(|_| self.tree.source_length > 0)
    }

    fn source(&self) -> &str {
        &self.tree.text[..self.tree.source_length]
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::of(self.source()))
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        self.lines().position(self.source(), offset)
    }
}

impl Default for Model {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Model").field("root", &self.root()).field("revision", &self.revision).finish_non_exhaustive()
    }
}

/// A token that identifies one state of a [`Model`], for detecting changes. A clone has the same revision as its
/// original until either is edited; unrelated models never share a revision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Revision(u64);

impl Revision {
    pub(crate) fn fresh() -> Self {
        Self(Identity::fresh().0)
    }
}

/// Distinguishes a model from its clones. Their storage diverges at the first edit, so the changes made to one cannot
/// be reverted on another.
#[derive(Debug)]
pub(crate) struct Identity(pub(crate) u64);

impl Identity {
    pub(crate) fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl Clone for Identity {
    fn clone(&self) -> Self {
        Self::fresh()
    }
}

/// A line and column in the XML text that a model was read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "A place in the text that was read.")]
pub struct Position {
    line: usize,
    column: usize,
}

impl Position {
    pub(crate) fn new(line: usize, column: usize) -> Self {
        Self { line, column }
    }

    /// Returns the line number, counted from 1.
    pub fn line(self) -> usize {
        self.line
    }

    /// Returns the column in characters, counted from 1.
    pub fn column(self) -> usize {
        self.column
    }
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "line {}, column {}", self.line, self.column)
    }
}
