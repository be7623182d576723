//! The document, and the ways to find an element in it.

use std::fmt;
use std::num::NonZeroU32;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use schemars::JsonSchema;
use serde::Serialize;

use crate::index::Index;
use crate::lines::Lines;
use crate::syntax::{Attribute, Content, Form, Namespace, Span, Tree};
use crate::{Diagram, Element, Kind, ModelError, Pool, Process, Transaction, View};

/// A whole BPMN document: processes, drawings, vendor data and comments.
///
/// Any well-formed file has a model, however wrong its BPMN is. Change it through [`Model::transaction`].
#[derive(Clone)]
pub struct Model {
    pub(crate) tree: Tree,
    root: Handle,
    pub(crate) index: Index,
    lines: OnceLock<Lines>,
    pub(crate) identity: Identity,
    pub(crate) revision: Revision,
}

impl Model {
    /// A document with nothing in it.
    pub fn new() -> Self {
        let mut tree = Tree::new();
        let mut store = |text: &str| {
            tree.text.push_str(text);
            Span::new(tree.text.len() - text.len()..tree.text.len())
        };
        let (value, declaration) = (store("definitions"), store(r#"<?xml version="1.0" encoding="UTF-8"?>"#));
        let attributes = [("id", "definitions_1"), ("targetNamespace", "http://bpmn.io/schema/bpmn")].map(|pair| {
            let (local, value) = (store(pair.0), store(pair.1));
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
        Self { tree, root, index, lines, identity: Identity::fresh(), revision: Revision::fresh() }
    }

    /// The `definitions` element.
    pub fn root(&self) -> Element<'_> {
        Element::new(self, self.root)
    }

    /// The element behind a handle. One that was removed can still be read: see [`Element::is_removed`].
    #[inline]
    pub fn get(&self, handle: Handle) -> Option<Element<'_>> {
        let node = self.tree.nodes.get(handle.index())?;
        (node.content.form == Form::Element).then(|| Element::new(self, handle))
    }

    /// Every element that fits a view, in document order: `model.all::<Task>()`.
    pub fn all<'m, V: View<'m>>(&'m self) -> impl Iterator<Item = V> + use<'m, V> {
        self.root().descendants().filter_map(V::cast)
    }

    /// The processes, in document order.
    pub fn processes(&self) -> impl Iterator<Item = Process<'_>> {
        self.root().children_as()
    }

    /// The pools of all collaborations, in document order.
    pub fn pools(&self) -> impl Iterator<Item = Pool<'_>> {
        self.root().children_of(Kind::Collaboration).flat_map(Element::children_as)
    }

    /// The drawings, in document order.
    pub fn diagrams(&self) -> impl Iterator<Item = Diagram<'_>> {
        self.root().children_as()
    }

    /// Whether any of its diagrams shows a shape.
    pub fn has_drawing(&self) -> bool {
        self.diagrams().any(|diagram| diagram.shapes().next().is_some())
    }

    /// Whether anything in it may be in a namespace. This costs nothing, so a check of vendor data can start with it.
    pub fn may_use_namespace(&self, namespace: &str) -> bool {
        self.tree.knows(namespace)
    }

    /// Every BPMN element with this id, shapes and edges included. More than one means a duplicate id.
    pub fn with_id<'m, 'i>(&'m self, id: &'i str) -> impl Iterator<Item = Element<'m>> + use<'m, 'i> {
        let candidates = self.index.with_id(&self.tree, id).iter().map(|&handle| Element::new(self, handle));
        candidates.filter(move |element| element.kind() != Kind::Foreign && element.id() == Some(id))
    }

    /// The one element with this id, leaving the drawing aside. If none has it, it may be a short name from a [`Brief`](crate::Brief).
    ///
    /// # Errors
    /// [`ModelError::UnknownId`] names the nearest ids, and [`ModelError::Ambiguous`] all that share this one.
    pub fn find(&self, id: &str) -> Result<Element<'_>, ModelError> {
        let found: Vec<_> = self.with_id(id.trim()).filter(|element| !element.kind().is_drawing()).collect();
        let found = if found.is_empty() { crate::short_names::lookup(self, id.trim()) } else { found };
        match found[..] {
            [element] => Ok(element),
            [] => Err(ModelError::UnknownId { id: id.to_owned(), nearest: crate::ids::nearest(self, id) }),
            _ => Err(ModelError::ambiguous(
                format!("the id `{id}` is ambiguous, since several elements have it; give one's short name"),
                {
                    let short = self.short_names();
                    let choice = |e: &Element<'_>| {
                        short
                            .get(&e.handle())
                            .map_or_else(|| e.located(), |name| format!("`{name}` for {}", e.located()))
                    };
                    found.iter().map(choice).collect::<Vec<_>>()
                },
            )),
        }
    }

    /// `stem`, or else the first of `stem_2`, `stem_3`… that no element has and no broken reference would seize.
    pub fn unused_id(&self, stem: &str) -> String {
        let is_free = |id: &String| self.with_id(id).next().is_none() && self.stale_references(id).next().is_none();
        let mut ids = std::iter::once(stem.to_owned()).chain((2..).map(|twin| format!("{stem}_{twin}")));
        ids.find(is_free).unwrap_or_default()
    }

    pub(crate) fn short_names(&self) -> &rustc_hash::FxHashMap<Handle, String> {
        self.index.short_names.get_or_init(|| crate::short_names::all(self))
    }

    /// The one element with this id, leaving the drawing aside.
    pub(crate) fn only_with_id(&self, id: &str) -> Option<Element<'_>> {
        let mut found = self.with_id(id).filter(|element| !element.kind().is_drawing());
        found.next().filter(|_| found.next().is_none())
    }

    /// Starts a change. Nothing of it lasts unless it is committed.
    pub fn transaction(&mut self) -> Transaction<'_> {
        Transaction::new(self)
    }

    /// Names the present state. A commit gives a new revision, and reverting it brings the old one back.
    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub(crate) fn has(&self, kind: Kind) -> bool {
        self.index.has(&self.tree, kind)
    }

    /// A line of the text that was read, as a [`Position`] counts them: decoded, without its line end, and untouched
    /// by edits. `None` if there is no such line.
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

/// The key of an element in its [`Model`]. It stays the same whatever happens to the element's id, type or place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle(NonZeroU32);

impl Handle {
    pub(crate) const fn at(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// One state of one [`Model`]. A clone has the same until either is changed, and no other model ever has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Revision(u64);

impl Revision {
    pub(crate) fn fresh() -> Self {
        Self(Identity::fresh().0)
    }
}

/// Tells a model from its clones, whose storage parts ways with its own at their first edit.
#[derive(Debug)]
pub(crate) struct Identity(pub(crate) u64);

impl Identity {
    fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl Clone for Identity {
    fn clone(&self) -> Self {
        Self::fresh()
    }
}

/// A place in the text that was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
pub struct Position {
    line: usize,
    column: usize,
}

impl Position {
    pub(crate) fn new(line: usize, column: usize) -> Self {
        Self { line, column }
    }

    /// The line, counted from 1.
    pub fn line(self) -> usize {
        self.line
    }

    /// The column in characters, counted from 1.
    pub fn column(self) -> usize {
        self.column
    }
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "line {}, column {}", self.line, self.column)
    }
}
