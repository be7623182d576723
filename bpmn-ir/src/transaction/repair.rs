//! Repairing dangling references: those to an id that no element has.

use super::Transaction;
use super::structure::parent_if_last;
use crate::reference::OnRemoval;
use crate::{Element, Handle, Kind, ModelError};

impl Transaction<'_> {
    /// Repairs all dangling references to the id `stale` by pointing them at `target`. If `target` is `None`, the
    /// references are removed, together with the elements that cannot exist without them, such as a flow without a
    /// source.
    ///
    /// # Errors
    /// If an element has the id `stale`, nothing refers to that id, or `target` is of the wrong kind for one of the
    /// references.
    pub fn repair_reference(&mut self, stale: &str, target: Option<Handle>) -> Result<(), ModelError> {
        if let Some(owner) = self.model.with_id(stale).next() {
            return Err(ModelError::unsuitable(owner, "exists, so references to it are not stale"));
        }
        let references = self.model.stale_references(stale);
        let mut places: Vec<_> =
            references.map(|r| (r.holder().handle(), r.attribute().map(str::to_owned), r.on_removal())).collect();
        if places.is_empty() {
            return Err(ModelError::Arguments(format!("no stale reference names `{stale}`")));
        }
        // References in text, such as `incoming`, go first, so that those lists are final when a flow is repaired.
        places.sort_by_key(|(_, attribute, _)| attribute.is_some());
        for (holder, attribute, on_removal) in places {
            match target {
                _ if self.element(holder).is_err() => {}
                Some(target) => self.retarget(holder, attribute.as_deref(), target)?,
                None => self.drop_reference(holder, attribute.as_deref(), on_removal)?,
            }
        }
        Ok(())
    }

    fn retarget(&mut self, holder: Handle, attribute: Option<&str>, target: Handle) -> Result<(), ModelError> {
        let id = self.reference_to(target)?;
        let view = self.element(holder)?;
        let is_listed = |parent: Element<'_>| parent.children_of(view.kind()).any(|entry| entry.text().trim() == id);
        match (view.kind(), attribute) {
            (Kind::SequenceFlow, Some("sourceRef")) => self.set_source(holder, target)?,
            (Kind::SequenceFlow, Some("targetRef")) => self.set_target(holder, target)?,
            (_, Some(attribute)) => self.set_attribute(holder, attribute, Some(&id))?,
            _ if view.parent().is_some_and(is_listed) => return self.remove(holder),
            _ => self.set_text(holder, &id)?,
        }
        let view = self.element(holder)?;
        if view.references().any(|reference| reference.attribute() == attribute && reference.target().is_none()) {
            let place = attribute.unwrap_or(view.local_name());
            return Err(ModelError::unsuitable(self.element(target)?, format!("does not fit in `{place}`")));
        }
        Ok(())
    }

    fn drop_reference(
        &mut self,
        holder: Handle,
        attribute: Option<&str>,
        on_removal: OnRemoval,
    ) -> Result<(), ModelError> {
        let view = self.element(holder)?;
        match (on_removal, attribute) {
            (OnRemoval::ClearAttribute | OnRemoval::Keep, Some(attribute)) => {
                self.set_attribute(holder, attribute, None)
            }
            (OnRemoval::RemoveParent, _) => self.remove(parent_if_last(view).handle()),
            _ => self.remove(holder),
        }
    }
}
