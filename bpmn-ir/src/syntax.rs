//! The raw tree, with each node's spelling: its exact text in the source. Only for `bpmn-xml`, and not covered by
//! semver.

use std::num::NonZeroU32;
use std::ops::Range;

use crate::handle::Stamp;
pub use crate::ids::{is_name_char, is_name_start, is_xml_char};
use crate::reclaim::Slots;
pub use crate::vocabulary::Vocabulary;
use crate::{Handle, Kind, Model, Position};

/// The maximum number of bytes of text in a tree, since spans are 32 bits wide.
pub const MAX_TEXT: usize = u32::MAX as usize - 1;

/// A range of the tree's text. Its length is stored plus one, so that `Option<Span>` is no larger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span(u32, NonZeroU32);

impl Span {
    pub const EMPTY: Self = Self(0, NonZeroU32::MIN);

    #[inline]
    pub fn new(range: Range<usize>) -> Self {
        Self(range.start as u32, NonZeroU32::MIN.saturating_add(range.len() as u32))
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.0 as usize..self.0 as usize + self.1.get() as usize - 1
    }
}

/// An interned namespace name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Namespace(pub(crate) u32);

impl Namespace {
    pub const NONE: Self = Self(0);
    pub const XMLNS: Self = Self(1);
    pub const XML: Self = Self(2);
    pub const XSI: Self = Self(3);
    pub const MODEL: Self = Self(4);
    pub const BPMNDI: Self = Self(5);
    pub const DC: Self = Self(6);
    pub const DI: Self = Self(7);

    const BUILT_IN: [&str; 8] = [
        "",
        "http://www.w3.org/2000/xmlns/",
        "http://www.w3.org/XML/1998/namespace",
        "http://www.w3.org/2001/XMLSchema-instance",
        "http://www.omg.org/spec/BPMN/20100524/MODEL",
        "http://www.omg.org/spec/BPMN/20100524/DI",
        "http://www.omg.org/spec/DD/20100524/DC",
        "http://www.omg.org/spec/DD/20100524/DI",
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Document,
    Element,
    /// A stretch of characters, references and CDATA sections.
    Text,
    /// A comment, a processing instruction or a declaration.
    Markup,
}

#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub namespace: Namespace,
    /// For a namespace declaration: the prefix, or nothing for the default namespace.
    pub local: Span,
    pub value: Span,
    /// The source text from the white space before the name to the opening quote.
    pub head: Option<Span>,
    /// The source text of the value. Cleared when the value is set.
    pub spelling: Option<Span>,
}

/// A node's own data, without its links to other nodes. It points into append-only storage, so a copy is a snapshot.
#[derive(Clone, Copy, Debug)]
pub struct Content {
    pub form: Form,
    pub kind: Kind,
    pub namespace: Namespace,
    /// An element's local name, or the characters of a text.
    pub value: Span,
    /// A range of the tree's attributes.
    pub attributes: Span,
    /// The white space before the node in the source. Cleared when the node is moved.
    pub lead: Option<Span>,
    /// The source text of the start tag, text or markup.
    pub start: Option<Span>,
    /// The source text of the end tag, with the white space before it.
    pub end: Option<Span>,
    /// Whether the node was edited, so that `start` is out of date.
    pub edited: bool,
}

impl Content {
    pub fn new(form: Form) -> Self {
        Self {
            form,
            kind: Kind::Foreign,
            namespace: Namespace::NONE,
            value: Span::EMPTY,
            attributes: Span::EMPTY,
            lead: None,
            start: None,
            end: None,
            edited: false,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub content: Content,
    /// The parent. A removed node keeps it, so that readers of `Changes` can see where the node was.
    pub parent: Option<Handle>,
    pub previous: Option<Handle>,
    pub next: Option<Handle>,
    pub first: Option<Handle>,
    pub last: Option<Handle>,
    pub attached: bool,
    pub(crate) stamp: Stamp,
}

/// How the source file was encoded.
#[derive(Clone, Debug, Default)]
pub struct Storage {
    /// The name of the character encoding in which the BPMN file was read, and is written again. `None` is UTF-8.
    pub encoding: Option<String>,
    pub byte_order_mark: bool,
}

#[derive(Clone, Debug)]
pub struct Tree {
    /// The source, followed by every string that was added since.
    pub text: String,
    pub source_length: usize,
    pub nodes: Vec<Node>,
    pub attributes: Vec<Attribute>,
    pub storage: Storage,
    pub namespaces: Vec<Box<str>>,
    /// The stamp that new nodes get.
    pub(crate) stamp: Stamp,
    pub(crate) slots: Slots,
}

/// The lengths of a tree's storage.
#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    pub(crate) nodes: usize,
    pub(crate) attributes: usize,
    pub(crate) text: usize,
    pub(crate) namespaces: usize,
}

impl Sizes {
    pub(crate) fn of(tree: &Tree) -> Self {
        let (nodes, attributes) = (tree.nodes.len(), tree.attributes.len());
        Self { nodes, attributes, text: tree.text.len(), namespaces: tree.namespaces.len() }
    }

    pub(crate) fn bytes(self) -> usize {
        self.nodes * size_of::<Node>() + self.attributes * size_of::<Attribute>() + self.text
    }
}

impl Tree {
    pub const DOCUMENT: Handle = Handle::new(0, Stamp::DOCUMENT);

    /// Creates a tree that contains only the document node.
    pub fn new() -> Self {
        let mut tree = Self {
            text: String::new(),
            source_length: 0,
            nodes: Vec::new(),
            attributes: Vec::new(),
            storage: Storage::default(),
            namespaces: Namespace::BUILT_IN.map(Box::from).to_vec(),
            stamp: Stamp::DOCUMENT,
            slots: Slots::new(),
        };
        tree.create(Content::new(Form::Document));
        tree.stamp = Stamp::fresh();
        tree
    }

    #[inline]
    pub fn node(&self, handle: Handle) -> &Node {
        &self.nodes[self.slots.of(handle.index())]
    }

    /// Returns the node of a handle, unless it was freed or is of another tree.
    #[inline]
    pub(crate) fn get(&self, handle: Handle) -> Option<&Node> {
        self.nodes.get(self.slots.of(handle.index())).filter(|node| node.stamp == handle.stamp())
    }

    /// Returns the index that the next node's handle gets.
    #[inline]
    pub(crate) fn next_index(&self) -> usize {
        self.nodes.len() + self.slots.freed
    }

    #[inline]
    pub fn node_mut(&mut self, handle: Handle) -> &mut Node {
        &mut self.nodes[self.slots.of(handle.index())]
    }

    #[inline]
    pub fn str(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    /// Returns the bytes of a span. For comparisons this is faster than [`Tree::str`].
    #[inline]
    pub fn bytes(&self, span: Span) -> &[u8] {
        &self.text.as_bytes()[span.range()]
    }

    #[inline]
    pub fn attributes_of(&self, content: &Content) -> &[Attribute] {
        &self.attributes[content.attributes.range()]
    }

    pub fn uri(&self, namespace: Namespace) -> &str {
        &self.namespaces[namespace.0 as usize]
    }

    pub(crate) fn known_namespace(&self, uri: &str) -> Option<Namespace> {
        self.namespaces.iter().position(|known| **known == *uri).map(|index| Namespace(index as u32))
    }

    pub fn namespace(&mut self, uri: &str) -> Namespace {
        let index = self.namespaces.iter().position(|known| **known == *uri).unwrap_or_else(|| {
            self.namespaces.push(uri.into());
            self.namespaces.len() - 1
        });
        Namespace(index as u32)
    }

    /// Appends a string to the tree's text.
    pub(crate) fn store(&mut self, text: &str) -> Span {
        self.text.push_str(text);
        Span::new(self.text.len() - text.len()..self.text.len())
    }

    /// Stores a new node that is not linked to a parent yet.
    #[inline]
    pub fn create(&mut self, content: Content) -> Handle {
        let (parent, previous, next, first, last) = (None, None, None, None, None);
        self.nodes.push(Node { content, parent, previous, next, first, last, attached: true, stamp: self.stamp });
        Handle::new(self.next_index() - 1, self.stamp)
    }

    /// Inserts `handle` among the children of `parent`: after the child `after`, or else as the first child.
    #[inline]
    pub fn link(&mut self, handle: Handle, parent: Handle, after: Option<Handle>) {
        let next = match after {
            Some(after) => self.node_mut(after).next.replace(handle),
            None => self.node_mut(parent).first.replace(handle),
        };
        match next {
            Some(next) => self.node_mut(next).previous = Some(handle),
            None => self.node_mut(parent).last = Some(handle),
        }
        let node = self.node_mut(handle);
        (node.parent, node.previous, node.next) = (Some(parent), after, next);
    }

    pub(crate) fn unlink(&mut self, handle: Handle, parent: Handle) {
        let node = self.node_mut(handle);
        let (previous, next) = (node.previous.take(), node.next.take());
        match previous {
            Some(previous) => self.node_mut(previous).next = next,
            None => self.node_mut(parent).first = next,
        }
        match next {
            Some(next) => self.node_mut(next).previous = previous,
            None => self.node_mut(parent).last = previous,
        }
    }

    pub fn children(&self, parent: Handle) -> impl Iterator<Item = Handle> + Clone + '_ {
        std::iter::successors(self.node(parent).first, |&child| self.node(child).next)
    }

    pub(crate) fn children_reversed(&self, parent: Handle) -> impl Iterator<Item = Handle> + '_ {
        std::iter::successors(self.node(parent).last, |&child| self.node(child).previous)
    }

    /// Iterates over `top` and its descendants in document order.
    pub fn subtree(&self, top: Handle) -> impl Iterator<Item = Handle> + Clone + '_ {
        std::iter::successors(Some(top), move |&handle| self.following(handle, top))
    }

    /// Returns the node after `handle` in document order, within the subtree of `top`.
    pub(crate) fn following(&self, mut handle: Handle, top: Handle) -> Option<Handle> {
        if let Some(first) = self.node(handle).first {
            return Some(first);
        }
        while handle != top {
            let node = self.node(handle);
            if node.next.is_some() {
                return node.next;
            }
            handle = node.parent?;
        }
        None
    }
}

impl Default for Tree {
    fn default() -> Self {
        Self::new()
    }
}

/// Wraps a finished tree, whose `definitions` element is `root`, in a model.
pub fn model(tree: Tree, root: Handle) -> Model {
    Model::from_tree(tree, root)
}

pub fn tree(model: &Model) -> &Tree {
    &model.tree
}

/// Returns the line and column of the character that follows the text `before`.
pub fn position_after(before: &str) -> Position {
    let starts = line_starts(before);
    Position::new(starts.len(), before[starts[starts.len() - 1] as usize..].chars().count() + 1)
}

pub(crate) fn line_starts(text: &str) -> Vec<u32> {
    let bytes = text.as_bytes();
    let ends_line = |&at: &usize| !bytes[at..].starts_with(b"\r\n");
    std::iter::once(0)
        .chain(memchr::memchr2_iter(b'\n', b'\r', bytes).filter(ends_line).map(|at| at as u32 + 1))
        .collect()
}
