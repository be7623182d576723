//! Steps that repeat what another tool did to its copy of the file, whether or not the schema allows it.

use super::Transaction;
use crate::syntax::{Content, Form};
use crate::{Element, Handle, ModelError};

#[doc(hidden)]
impl Transaction<'_> {
    /// Adds an empty element with the name of `like`, which is in another model, to `parent`. It follows `after`, or
    /// comes first if that is `None`.
    pub fn add_like(&mut self, parent: Handle, after: Option<Handle>, like: Element<'_>) -> Result<Handle, ModelError> {
        self.element(parent)?;
        let content = self.named_like(Content::new(Form::Element), like)?;
        let element = self.model.tree.create(content);
        self.attach(element, parent, after.map(|after| self.with_trailing_comments(after)));
        Ok(element)
    }

    /// Gives an element the name of `like`, which is in another model, and keeps all else of it.
    pub fn name_like(&mut self, element: Handle, like: Element<'_>) -> Result<(), ModelError> {
        let content = self.named_like(*self.element(element)?.content(), like)?;
        self.replace(element, Content { edited: true, ..content });
        Ok(())
    }

    /// Moves an element into `parent`. It follows `after`, or comes first if that is `None`.
    pub fn move_after(&mut self, element: Handle, parent: Handle, after: Option<Handle>) -> Result<(), ModelError> {
        let (moved, holder) = (self.element(element)?, self.element(parent)?);
        if moved == holder || holder.ancestors().any(|ancestor| ancestor == moved) {
            return Err(ModelError::unsuitable(moved, "cannot be moved into itself"));
        } else if after != Some(element) {
            self.replace(element, Content { lead: None, ..*moved.content() });
            self.detach(element);
            self.attach(element, parent, after.map(|after| self.with_trailing_comments(after)));
        }
        Ok(())
    }

    fn named_like(&mut self, content: Content, like: Element<'_>) -> Result<Content, ModelError> {
        let (namespace, value) = (self.namespace(like.namespace())?, self.store(like.local_name())?);
        Ok(Content { kind: like.kind(), namespace, value, ..content })
    }
}
