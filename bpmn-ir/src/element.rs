//! The untyped view of an element, on which the typed ones are built.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};

use crate::syntax::{Content, Form, Namespace};
use crate::{Handle, Kind, Model, Position, View};

/// A read-only reference to any XML element of a [`Model`], including vendor and DI elements. [`Element::cast`]
/// converts it to a typed wrapper such as [`Task`](crate::Task).
#[derive(Clone, Copy)]
pub struct Element<'m> {
    model: &'m Model,
    handle: Handle,
}

impl<'m> Element<'m> {
    pub(crate) fn new(model: &'m Model, handle: Handle) -> Self {
        Self { model, handle }
    }

    /// Returns the BPMN model (the whole document) that this element belongs to.
    pub fn model(self) -> &'m Model {
        self.model
    }

    /// Returns this element's [`Handle`], the key that a [`Transaction`](crate::Transaction) takes to edit it.
    pub fn handle(self) -> Handle {
        self.handle
    }

    /// Returns the element's BPMN type, such as [`Kind::UserTask`].
    #[inline]
    pub fn kind(self) -> Kind {
        self.content().kind
    }

    /// Converts the element to `V`, a typed wrapper such as [`Task`](crate::Task), or returns `None` if it is of
    /// another kind.
    pub fn cast<V: View<'m>>(self) -> Option<V> {
        V::cast(self)
    }

    /// Returns the element's trimmed `id` attribute, or `None` if that is missing or blank. In real files an id may be
    /// illegal, or shared with another element.
    pub fn id(self) -> Option<&'m str> {
        self.attribute("id").map(crate::reference::trimmed).filter(|id| !id.is_empty())
    }

    /// Returns the string by which edit operations and [`Model::find`] can refer to this element: its id or, if the id
    /// is missing or not unique, a short substitute generated for it.
    pub fn address(self) -> Option<Cow<'m, str>> {
        let is_its_own = |id: &&str| self.model.only_with_id(id) == Some(self);
        let short_name = || self.model.short_names().get(&self.handle).map(|name| Cow::Borrowed(name.as_str()));
        self.id().filter(is_its_own).map(Cow::Borrowed).or_else(short_name)
    }

    /// Returns the element's `name` attribute, or `None` if that is missing or blank.
    pub fn label(self) -> Option<&'m str> {
        self.attribute("name").filter(|label| !label.trim().is_empty())
    }

    /// Returns the text of the element's first `documentation` child, or `None` if that is missing or blank.
    pub fn documentation(self) -> Option<Cow<'m, str>> {
        self.text_of(Kind::Documentation)
    }

    /// Returns the line and column of the element's start tag in the source XML, or `None` if the element was added by
    /// an edit.
    pub fn position(self) -> Option<Position> {
        Some(self.model.position(self.content().start?.range().start))
    }

    /// Returns whether the element has been removed from the model. A removed element can still be read, and keeps its
    /// last contents and parent.
    pub fn is_removed(self) -> bool {
        !self.model.tree.node(self.handle).attached
    }

    /// Returns the parent XML element, or `None` for the root.
    #[inline]
    pub fn parent(self) -> Option<Self> {
        self.model.get(self.model.tree.node(self.handle).parent?)
    }

    /// Iterates over the element's ancestors, from its parent up to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |element| element.parent())
    }

    /// Returns the nearest process, sub-process, choreography or sub-choreography that contains this element.
    pub fn scope(self) -> Option<Self> {
        self.ancestors().find(|element| element.kind().is_scope())
    }

    /// Returns whether the element is an event sub-process, which is started by an event instead of a sequence flow.
    pub fn is_event_sub_process(self) -> bool {
        self.cast().is_some_and(crate::SubProcess::is_triggered_by_event)
    }

    /// Iterates over the element's child elements in document order.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.model.tree.children(self.handle).filter_map(move |handle| self.model.get(handle))
    }

    /// Iterates over the child elements that fit `V`, a typed wrapper such as [`Task`](crate::Task), and yields them as
    /// that type.
    pub fn children_as<V: View<'m>>(self) -> impl Iterator<Item = V> {
        self.children().filter_map(V::cast)
    }

    /// Iterates over the child elements of the given kind.
    pub fn children_of(self, kind: Kind) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.kind() == kind)
    }

    /// Returns the first child element of the given kind.
    pub fn child(self, kind: Kind) -> Option<Self> {
        self.children_of(kind).next()
    }

    /// Iterates over the element itself and all its descendants, in document order.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.model.tree.subtree(self.handle).filter_map(move |handle| self.model.get(handle))
    }

    /// Returns the text directly inside the element, with entity and character references resolved and CDATA sections
    /// included.
    pub fn text(self) -> Cow<'m, str> {
        let mut pieces = self.texts();
        let first = Cow::Borrowed(pieces.next().unwrap_or_default());
        pieces.fold(first, |text, piece| text + piece)
    }

    /// Returns the value of the attribute with this name and no namespace. All of BPMN's own attributes are of this
    /// sort.
    #[inline]
    pub fn attribute(self, name: &str) -> Option<&'m str> {
        let tree = &self.model.tree;
        let mut attributes = tree.attributes_of(self.content()).iter();
        attributes
            .find(|a| a.namespace == Namespace::NONE && tree.bytes(a.local) == name.as_bytes())
            .map(|a| tree.str(a.value))
    }

    /// Returns the value of the attribute with this namespace URI and local name, such as a vendor's attribute.
    pub fn attribute_in(self, namespace: &str, name: &str) -> Option<&'m str> {
        self.attributes().find(|a| a.name == name && a.namespace == namespace).map(|a| a.value)
    }

    /// Iterates over the element's attributes in source order, skipping namespace declarations.
    pub fn attributes(self) -> impl Iterator<Item = Attribute<'m>> {
        let tree = &self.model.tree;
        tree.attributes_of(self.content()).iter().filter(|a| a.namespace != Namespace::XMLNS).map(|a| Attribute {
            namespace: tree.uri(a.namespace),
            name: tree.str(a.local),
            value: tree.str(a.value),
        })
    }

    /// Iterates over the vendor elements inside this element's `extensionElements`.
    pub fn vendor_elements(self) -> impl Iterator<Item = Self> {
        self.children_of(Kind::ExtensionElements).flat_map(Self::children)
    }

    /// Returns the element's namespace URI, or an empty string if it has none.
    pub fn namespace(self) -> &'m str {
        self.model.tree.uri(self.content().namespace)
    }

    /// Returns the element's XML name without a prefix, such as `userTask`.
    pub fn local_name(self) -> &'m str {
        self.model.tree.str(self.content().value)
    }

    /// Describes the element for a message, with its source position if it has one:
    /// `task "Pack" (pack) at line 4, column 3`. The position distinguishes elements that share an id.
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

    /// Reads an attribute as an XML boolean (`true`, `false`, `1` or `0`). Returns `None` if the attribute is missing
    /// or has another value.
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

/// Describes the element for a message by its kind, label and id: `user task "Check credit" (check)`.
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

/// An XML attribute of an [`Element`]: its namespace, name and value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Attribute<'m> {
    namespace: &'m str,
    name: &'m str,
    value: &'m str,
}

impl<'m> Attribute<'m> {
    /// Returns the attribute's namespace URI, or `None` if it has none, as with BPMN's own attributes.
    pub fn namespace(self) -> Option<&'m str> {
        Some(self.namespace).filter(|namespace| !namespace.is_empty())
    }

    /// Returns the attribute's name without a prefix.
    pub fn name(self) -> &'m str {
        self.name
    }

    /// Returns the attribute's value, with entity and character references resolved.
    pub fn value(self) -> &'m str {
        self.value
    }
}
