//! Setting attributes and text. Setting the current value changes nothing, not even how the value is written in the
//! file.

use super::Transaction;
use crate::syntax::{Attribute, Content, Form, Namespace, Span};
use crate::{Handle, Kind, ModelError, is_legal_id};

impl Transaction<'_> {
    /// Sets an element's `name`, or the text of a text annotation. An empty string removes the label.
    ///
    /// # Errors
    /// If this kind of element has no name, or the label contains a character that XML does not allow.
    pub fn set_label(&mut self, element: Handle, label: &str) -> Result<(), ModelError> {
        let view = self.element(element)?;
        if view.kind() == Kind::TextAnnotation {
            return self.set_part_text(element, Kind::Text, label).map(drop);
        } else if label.is_empty() && view.label().is_none() {
            return Ok(());
        } else if !view.kind().holds_name() {
            return Err(ModelError::unsuitable(view, "cannot have a label"));
        }
        self.set_attribute(element, "name", Some(label).filter(|label| !label.is_empty()))
    }

    /// Sets the text of an element's first `documentation` child, which is added if necessary. An empty text removes
    /// that child.
    pub fn set_documentation(&mut self, element: Handle, text: &str) -> Result<(), ModelError> {
        self.set_part_text(element, Kind::Documentation, text).map(drop)
    }

    /// Sets an attribute that has no namespace, or removes it if `value` is `None`. Nothing else is updated, so for
    /// references prefer methods such as [`Transaction::set_target`], which also maintain `incoming` and `outgoing`.
    pub fn set_attribute(&mut self, element: Handle, name: &str, value: Option<&str>) -> Result<(), ModelError> {
        self.write_attribute(element, Namespace::NONE, name, value)
    }

    /// Sets the attribute with this namespace URI and local name, or removes it if `value` is `None`. A prefix for the
    /// namespace is chosen, and declared if necessary, when the model is written.
    pub fn set_attribute_in(
        &mut self,
        element: Handle,
        namespace: &str,
        name: &str,
        value: Option<&str>,
    ) -> Result<(), ModelError> {
        let namespace = self.namespace(namespace)?;
        self.write_attribute(element, namespace, name, value)
    }

    /// Declares an XML namespace on the root element, unless that declares it already. A number is appended to
    /// `prefix` if the root binds it to another namespace.
    ///
    /// # Errors
    /// If `prefix` is not a legal XML name.
    pub fn declare_namespace(&mut self, prefix: &str, uri: &str) -> Result<(), ModelError> {
        let root = self.model.root();
        if root.declared_namespaces().any(|(_, declared)| declared == uri) {
            return Ok(());
        }
        let is_free = |name: &String| root.declared_namespaces().all(|(taken, _)| taken != name);
        let numbered = (2..).map(|number| format!("{prefix}{number}"));
        let prefix = std::iter::once(prefix.to_owned()).chain(numbered).find(is_free).unwrap_or_default();
        let root = root.handle();
        self.namespace(uri)?;
        self.write_attribute(root, Namespace::XMLNS, &prefix, Some(uri))
    }

    /// Replaces the text directly inside an element. Comments and child elements are kept.
    pub fn set_text(&mut self, element: Handle, text: &str) -> Result<(), ModelError> {
        if self.element(element)?.text() == text {
            return Ok(());
        }
        let value = self.store(text)?;
        let tree = &self.model.tree;
        let mut old: Vec<_> =
            tree.children(element).filter(|&child| tree.node(child).content.form == Form::Text).collect();
        let kept = if text.is_empty() { None } else { old.pop() };
        old.into_iter().for_each(|piece| self.detach(piece));
        match kept {
            Some(piece) => self.replace(piece, Content { value, edited: true, ..self.model.tree.node(piece).content }),
            None if text.is_empty() => {}
            None => {
                let piece = self.model.tree.create(Content { value, ..Content::new(Form::Text) });
                self.attach(piece, element, self.model.tree.node(element).last);
            }
        }
        Ok(())
    }

    /// Sets the text of the first child of a kind, adding or removing that child as needed. Returns the child if it is
    /// new.
    pub(crate) fn set_part_text(
        &mut self,
        parent: Handle,
        kind: Kind,
        text: &str,
    ) -> Result<Option<Handle>, ModelError> {
        match self.element(parent)?.child(kind).map(|part| (part.handle(), part.text().trim() == text.trim())) {
            Some((_, true)) => {}
            Some((part, _)) if text.is_empty() => self.remove(part)?,
            Some((part, _)) => self.set_text(part, text)?,
            None if text.is_empty() => {}
            None => {
                let part = self.add_part(parent, kind)?;
                self.set_text(part, text)?;
                return Ok(Some(part));
            }
        }
        Ok(None)
    }

    /// Sets a child's text as `set_part_text` does, and marks a new child as a formal expression, since engines
    /// evaluate only those.
    pub(crate) fn set_expression(&mut self, parent: Handle, kind: Kind, text: &str) -> Result<(), ModelError> {
        match self.set_part_text(parent, kind, text)? {
            Some(new) => self.mark_formal(new),
            None => Ok(()),
        }
    }

    pub(crate) fn mark_formal(&mut self, expression: Handle) -> Result<(), ModelError> {
        self.write_attribute(expression, Namespace::XSI, "type", Some("tFormalExpression"))
    }

    /// Sets a boolean attribute if a value is given. The attribute is omitted if the value is the schema's `default`.
    pub(crate) fn set_flag(
        &mut self,
        element: Handle,
        name: &str,
        value: Option<bool>,
        default: bool,
    ) -> Result<(), ModelError> {
        let Some(value) = value else { return Ok(()) };
        if self.element(element)?.flag(name).unwrap_or(default) == value {
            return Ok(());
        }
        self.set_attribute(element, name, (value != default).then_some(if value { "true" } else { "false" }))
    }

    pub(super) fn namespace(&mut self, uri: &str) -> Result<Namespace, ModelError> {
        self.store(uri)?;
        match self.model.tree.namespace(uri) {
            Namespace::XMLNS => Err(ModelError::IllegalName(uri.to_owned())),
            namespace => Ok(namespace),
        }
    }

    /// Stores a new XML name. It must be ASCII, since no character reference can stand in for a name's letters.
    pub(super) fn store_name(&mut self, name: &str) -> Result<Span, ModelError> {
        if !name.is_ascii() || !is_legal_id(name) || name == "xmlns" {
            return Err(ModelError::IllegalName(name.to_owned()));
        }
        self.store(name)
    }

    fn write_attribute(
        &mut self,
        element: Handle,
        namespace: Namespace,
        name: &str,
        value: Option<&str>,
    ) -> Result<(), ModelError> {
        let content = *self.element(element)?.content();
        let tree = &self.model.tree;
        let mut attributes = tree.attributes_of(&content).to_vec();
        let at = attributes.iter().position(|a| a.namespace == namespace && tree.str(a.local) == name);
        match (at, value) {
            (None, None) => return Ok(()),
            (Some(at), Some(value)) if tree.str(attributes[at].value) == value => return Ok(()),
            (Some(at), None) => drop(attributes.remove(at)),
            (Some(at), Some(value)) => {
                attributes[at] = Attribute { value: self.store(value)?, spelling: None, ..attributes[at] }
            }
            (None, Some(value)) => {
                // Tools write the name right after the id.
                let id = attributes.iter().position(|a| name == "name" && tree.str(a.local) == "id");
                let (local, value) = (self.store_name(name)?, self.store(value)?);
                let new = Attribute { namespace, local, value, head: None, spelling: None };
                attributes.insert(id.map_or(attributes.len(), |id| id + 1), new);
            }
        }
        let stored = &mut self.model.tree.attributes;
        let range = Span::new(stored.len()..stored.len() + attributes.len());
        stored.extend(attributes);
        self.replace(element, Content { attributes: range, edited: true, ..content });
        Ok(())
    }
}
