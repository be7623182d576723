//! The untyped view of an element, on which the typed ones are built.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};

use crate::syntax::{Content, Form, Namespace};
use crate::{Handle, Kind, Model, Position, View};

/// Any element of a [`Model`], vendor elements and the drawing included. [`Element::cast`] gives a typed view.
#[derive(Clone, Copy)]
pub struct Element<'m> {
    model: &'m Model,
    handle: Handle,
}

impl<'m> Element<'m> {
    pub(crate) fn new(model: &'m Model, handle: Handle) -> Self {
        Self { model, handle }
    }

    /// The model that the element belongs to.
    pub fn model(self) -> &'m Model {
        self.model
    }

    /// The key by which a transaction changes it.
    pub fn handle(self) -> Handle {
        self.handle
    }

    /// What it is.
    #[inline]
    pub fn kind(self) -> Kind {
        self.content().kind
    }

    /// A typed view, if the element is of that kind.
    pub fn cast<V: View<'m>>(self) -> Option<V> {
        V::cast(self)
    }

    /// Its id, which in a real file may be missing, illegal or shared with another element.
    pub fn id(self) -> Option<&'m str> {
        self.attribute("id").map(str::trim).filter(|id| !id.is_empty())
    }

    /// What names it in an operation: its id, or its short name if that is missing or shared.
    pub fn address(self) -> Option<Cow<'m, str>> {
        let is_its_own = |id: &&str| self.model.only_with_id(id) == Some(self);
        let short_name = || self.model.short_names().get(&self.handle).map(|name| Cow::Borrowed(name.as_str()));
        self.id().filter(is_its_own).map(Cow::Borrowed).or_else(short_name)
    }

    /// Its name, unless that is blank.
    pub fn label(self) -> Option<&'m str> {
        self.attribute("name").filter(|label| !label.trim().is_empty())
    }

    /// The text of its first `documentation`, unless that is blank.
    pub fn documentation(self) -> Option<Cow<'m, str>> {
        self.text_of(Kind::Documentation)
    }

    /// Where its start tag stood in the text that was read. `None` if it was added since.
    pub fn position(self) -> Option<Position> {
        Some(self.model.position(self.content().start?.range().start))
    }

    /// Whether it is no longer part of the model. It then keeps its last contents and parent.
    pub fn is_removed(self) -> bool {
        !self.model.tree.node(self.handle).attached
    }

    /// The element that it is written in.
    #[inline]
    pub fn parent(self) -> Option<Self> {
        self.model.get(self.model.tree.node(self.handle).parent?)
    }

    /// The elements that it is written in, from the inside out.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |element| element.parent())
    }

    /// The nearest process or sub-process around it.
    pub fn scope(self) -> Option<Self> {
        self.ancestors().find(|element| element.kind().is_scope())
    }

    /// The elements directly inside it, in document order.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.model.tree.children(self.handle).filter_map(move |handle| self.model.get(handle))
    }

    /// The children that fit a view.
    pub fn children_as<V: View<'m>>(self) -> impl Iterator<Item = V> {
        self.children().filter_map(V::cast)
    }

    /// The children of one kind.
    pub fn children_of(self, kind: Kind) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.kind() == kind)
    }

    /// The first child of one kind.
    pub fn child(self, kind: Kind) -> Option<Self> {
        self.children_of(kind).next()
    }

    /// The element itself and all elements below it, in document order.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.model.tree.subtree(self.handle).filter_map(move |handle| self.model.get(handle))
    }

    /// The characters directly inside it, with references resolved and CDATA sections joined.
    pub fn text(self) -> Cow<'m, str> {
        let mut pieces = self.texts();
        let first = Cow::Borrowed(pieces.next().unwrap_or_default());
        pieces.fold(first, |text, piece| text + piece)
    }

    /// The value of an attribute that has no namespace, as all of BPMN's own do.
    #[inline]
    pub fn attribute(self, name: &str) -> Option<&'m str> {
        let tree = &self.model.tree;
        let mut attributes = tree.attributes_of(self.content()).iter();
        attributes
            .find(|a| a.namespace == Namespace::NONE && tree.bytes(a.local) == name.as_bytes())
            .map(|a| tree.str(a.value))
    }

    /// The value of a vendor attribute.
    pub fn attribute_in(self, namespace: &str, name: &str) -> Option<&'m str> {
        self.attributes().find(|a| a.name == name && a.namespace == namespace).map(|a| a.value)
    }

    /// All attributes in the order written, without namespace declarations.
    pub fn attributes(self) -> impl Iterator<Item = Attribute<'m>> {
        let tree = &self.model.tree;
        tree.attributes_of(self.content()).iter().filter(|a| a.namespace != Namespace::XMLNS).map(|a| Attribute {
            namespace: tree.uri(a.namespace),
            name: tree.str(a.local),
            value: tree.str(a.value),
        })
    }

    /// The vendor elements in its `extensionElements`.
    pub fn vendor_elements(self) -> impl Iterator<Item = Self> {
        self.children_of(Kind::ExtensionElements).flat_map(Self::children)
    }

    /// Its namespace, by which vendor elements are told apart. Empty if it has none.
    pub fn namespace(self) -> &'m str {
        self.model.tree.uri(self.content().namespace)
    }

    /// Its name within its namespace.
    pub fn local_name(self) -> &'m str {
        self.model.tree.str(self.content().value)
    }

    /// Its description followed by its position, which tells elements with one id apart.
    pub fn located(&self) -> String {
        self.position().map_or_else(|| self.to_string(), |position| format!("{self} at {position}"))
    }

    #[inline]
    pub(crate) fn content(self) -> &'m Content {
        &self.model.tree.node(self.handle).content
    }

    pub(crate) fn texts(self) -> impl Iterator<Item = &'m str> {
        let tree = &self.model.tree;
        let contents = tree.children(self.handle).map(|child| &tree.node(child).content);
        contents.filter(|content| content.form == Form::Text).map(|content| tree.str(content.value))
    }

    pub(crate) fn text_of(self, child: Kind) -> Option<Cow<'m, str>> {
        Some(self.child(child)?.text()).filter(|text| !text.trim().is_empty())
    }

    /// An attribute as a boolean, which XML spells `true`, `false`, `1` or `0`.
    pub fn flag(self, name: &str) -> Option<bool> {
        match self.attribute(name)?.trim() {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => None,
        }
    }
}

impl PartialEq for Element<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.handle == other.handle && std::ptr::eq(self.model, other.model)
    }
}

impl Eq for Element<'_> {}

impl Hash for Element<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.handle.hash(state);
    }
}

/// The element as a message names it: `user task "Check credit" (check)`.
impl fmt::Display for Element<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.kind())?;
        if let Some(label) = self.label() {
            write!(out, " \"{}\"", crate::text::one_line(label))?;
        }
        self.id().map_or(Ok(()), |id| write!(out, " ({id})"))
    }
}

impl fmt::Debug for Element<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// One attribute of an [`Element`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Attribute<'m> {
    namespace: &'m str,
    name: &'m str,
    value: &'m str,
}

impl<'m> Attribute<'m> {
    /// Its namespace. BPMN's own attributes have none.
    pub fn namespace(self) -> Option<&'m str> {
        Some(self.namespace).filter(|namespace| !namespace.is_empty())
    }

    /// Its name within its namespace.
    pub fn name(self) -> &'m str {
        self.name
    }

    /// Its value, with references resolved.
    pub fn value(self) -> &'m str {
        self.value
    }
}
