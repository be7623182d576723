//! Copying an element from another model.

use super::Transaction;
use crate::syntax::{Attribute, Content, Form, Namespace, Span};
use crate::{Element, Handle, Kind, ModelError};

impl Transaction<'_> {
    /// Adds a copy of an element of another model to `parent`, with all that is in it, and returns the copy. It is written in
    /// this file's style. Its ids and references stay as they are, and it gets no shape.
    ///
    /// # Errors
    /// If the schema does not allow the element in `parent`, or this model has one of its ids already.
    pub fn add_copy(&mut self, parent: Handle, original: Element<'_>) -> Result<Handle, ModelError> {
        let parts = original.descendants().filter(|part| part.kind() != Kind::Foreign);
        if let Some(owner) = parts.filter_map(Element::id).find_map(|id| self.model.with_id(id).next()) {
            return Err(ModelError::IdTaken {
                id: owner.id().unwrap_or_default().to_owned(),
                owner: owner.to_string(),
            });
        }
        let (source, top) = (&original.model().tree, self.add_part(parent, original.kind())?);
        let content = self.copied(original, original.handle())?;
        self.replace(top, content);
        let mut open = vec![(original.handle(), top)];
        while let Some((from, to)) = open.pop() {
            for child in source.children(from) {
                let content = self.copied(original, child)?;
                let copy = self.model.tree.create(content);
                self.attach(copy, to, self.model.tree.node(to).last);
                open.push((child, copy));
            }
        }
        Ok(top)
    }

    /// What a node in the model of `original` says, without its spelling.
    fn copied(&mut self, original: Element<'_>, node: Handle) -> Result<Content, ModelError> {
        let source = &original.model().tree;
        let content = source.node(node).content;
        let mut attributes = Vec::new();
        for attribute in source.attributes_of(&content).iter().filter(|it| it.namespace != Namespace::XMLNS) {
            let (name, mut value) = (source.str(attribute.local), source.str(attribute.value));
            // The writer gives one of BPMN's own types the prefix that it has here.
            if (attribute.namespace, name) == (Namespace::XSI, "type") && content.kind != Kind::Foreign {
                value = crate::reference::without_prefix(value);
            }
            let namespace = self.namespace(source.uri(attribute.namespace))?;
            let (local, value) = (self.store(name)?, self.store(value)?);
            attributes.push(Attribute { namespace, local, value, head: None, spelling: None });
        }
        let first = self.model.tree.attributes.len();
        self.model.tree.attributes.extend(attributes);
        let markup = content.start.filter(|_| content.form == Form::Markup);
        Ok(Content {
            kind: content.kind,
            attributes: Span::new(first..self.model.tree.attributes.len()),
            namespace: self.namespace(source.uri(content.namespace))?,
            value: self.store(source.str(content.value))?,
            start: markup.map(|span| self.store(source.str(span))).transpose()?,
            ..Content::new(content.form)
        })
    }
}
