//! Adding, removing, moving and retyping elements.

use super::Transaction;
use crate::reference::OnRemoval;
use crate::syntax::{Content, Form, Vocabulary};
use crate::vocabulary::{holds_attribute, rank};
use crate::{Element, FlowNode, Handle, Kind, ModelError};

impl Transaction<'_> {
    /// Adds an empty element of this kind to `parent`, at the last position that the BPMN schema allows, and returns
    /// it. Flow nodes, lanes and other elements that usually have an id get one in the style of the file's other ids.
    ///
    /// # Errors
    /// [`ModelError::CannotHold`] if the schema does not allow this kind of element in `parent`.
    pub fn add(&mut self, parent: Handle, kind: Kind) -> Result<Handle, ModelError> {
        let element = self.add_part(parent, kind)?;
        if kind.gets_id() {
            self.ensure_id(element)?;
        }
        Ok(element)
    }

    /// Adds an empty element of this kind, with this `id`, to `parent` at the last position that the BPMN schema
    /// allows, and returns it.
    ///
    /// # Errors
    /// If the schema does not allow this kind of element in `parent`, or the id is illegal or already in use.
    pub fn add_with_id(&mut self, parent: Handle, kind: Kind, id: &str) -> Result<Handle, ModelError> {
        self.require_free(id)?;
        let element = self.add_part(parent, kind)?;
        self.set_attribute(element, "id", Some(id))?;
        Ok(element)
    }

    /// Removes an element and everything that cannot exist without it: its flows, boundary events, associations,
    /// entries in lanes, shapes and edges. Optional references to it are cleared. Of other elements' vendor data, only an
    /// element that [refers](Element::references) to it is removed.
    ///
    /// # Errors
    /// If the element is the root, or has been removed already.
    pub fn remove(&mut self, element: Handle) -> Result<(), ModelError> {
        if self.element(element)?.parent().is_none() {
            return Err(ModelError::unsuitable(self.element(element)?, "is the document itself and cannot be removed"));
        }
        let mut to_remove = vec![element];
        while let Some(handle) = to_remove.pop() {
            let Ok(element) = self.element(handle) else { continue };
            let named = element.descendants().filter(|part| part.kind() != Kind::Foreign && part.id().is_some());
            let (mut cleared, mut ids) = (Vec::new(), Vec::new());
            for part in named {
                ids.extend(part.id().map(str::to_owned));
                for reference in part.referrers() {
                    let holder = reference.holder();
                    match reference.on_removal() {
                        OnRemoval::Keep => {}
                        OnRemoval::ClearAttribute => {
                            cleared.extend(reference.attribute().map(|a| (holder.handle(), a.to_owned())))
                        }
                        OnRemoval::RemoveHolder => to_remove.push(holder.handle()),
                        OnRemoval::RemoveParent => to_remove.push(parent_if_last(holder).handle()),
                    }
                }
            }
            // The schema requires at least one of these in their parent.
            if matches!(element.kind(), Kind::Operation | Kind::CorrelationPropertyRetrievalExpression) {
                to_remove.push(parent_if_last(element).handle());
            }
            self.retired.extend(ids);
            self.detach(handle);
            for (holder, attribute) in cleared {
                if self.element(holder).is_ok() {
                    self.set_attribute(holder, &attribute, None)?;
                }
            }
        }
        Ok(())
    }

    /// Moves an element and its descendants into `parent`: in front of the child `before`, or else where
    /// [`Transaction::add`] would put it. Sequence flows and lane membership are not updated.
    ///
    /// # Errors
    /// If the schema does not allow the element at that position, or `parent` is the element itself or lies inside it.
    pub fn relocate(&mut self, element: Handle, parent: Handle, before: Option<Handle>) -> Result<(), ModelError> {
        let (moved, holder) = (self.element(element)?, self.element(parent)?);
        if moved == holder || holder.ancestors().any(|ancestor| ancestor == moved) {
            return Err(ModelError::unsuitable(moved, "cannot be moved into itself"));
        }
        let own_rank = self.require_holds(parent, moved.kind())?;
        if let Some(sibling) = before.map(|before| self.element(before)).transpose()?
            && (sibling == moved
                || sibling.parent() != Some(holder)
                || rank(holder.kind(), sibling.kind()) != Some(own_rank))
        {
            return Err(ModelError::unsuitable(moved, format!("cannot stand in front of {sibling}")));
        }
        self.replace(element, Content { lead: None, ..*moved.content() });
        self.detach(element);
        let after = before
            .map_or_else(|| self.insertion_point(parent, own_rank), |before| self.model.tree.node(before).previous);
        self.attach(element, parent, after);
        Ok(())
    }

    /// Changes the kind of a flow node, for example from a task to a user task. Attributes and children that the new
    /// kind does not allow are dropped, and listed in [`Changes::notes`](crate::Changes::notes). Vendor data is kept,
    /// except what an enabled plug-in drops in [`Extension::prepare`](crate::Extension::prepare).
    ///
    /// # Errors
    /// If the old or the new kind is not an activity, event or gateway.
    pub fn retype(&mut self, node: Handle, kind: Kind) -> Result<(), ModelError> {
        let old: FlowNode<'_> = self.view(node)?;
        if old.kind() == kind {
            return Ok(());
        } else if [old.kind(), kind].iter().any(|kind| !(kind.is_activity() || kind.is_event() || kind.is_gateway())) {
            return Err(ModelError::unsuitable(old, format!("cannot become a `{}`", kind.name())));
        }
        let is_disallowed = |child: &Element<'_>| old.kind().holds(child.kind()) && !kind.holds(child.kind());
        let parts: Vec<_> = old.children().filter(is_disallowed).collect();
        let own = old.attributes().filter(|a| a.namespace().is_none() && !holds_attribute(kind, a.name()));
        let (attributes, mut lost): (Vec<_>, Vec<_>) =
            own.map(|a| (a.name().to_owned(), format!("{}=\"{}\"", a.name(), a.value()))).unzip();
        lost.extend(parts.iter().filter(|part| part.kind() != Kind::SequenceFlow).map(Element::to_string));
        let (parts, content): (Vec<_>, _) = (parts.iter().map(|part| part.handle()).collect(), *old.content());

        let value = self.store(kind.name())?;
        self.replace(node, Content { kind, value, edited: true, ..content });
        for name in attributes {
            self.set_attribute(node, &name, None)?;
        }
        self.remove_all(parts)?;
        if !lost.is_empty() {
            self.note(format!("{} cannot hold {}: dropped", self.element(node)?, lost.join(", ")));
        }
        self.prepare(node)
    }

    /// Lets each enabled plug-in fit its custom data to a new or retyped element.
    #[doc(hidden)]
    pub fn prepare(&mut self, element: Handle) -> Result<(), ModelError> {
        self.extensions.clone().iter().try_for_each(|extension| extension.prepare(self, element))
    }

    /// Adds an element without an id.
    pub(crate) fn add_part(&mut self, parent: Handle, kind: Kind) -> Result<Handle, ModelError> {
        let rank = self.require_holds(parent, kind)?;
        let (value, namespace) = (self.store(kind.name())?, Vocabulary::namespace(kind));
        let element = self.model.tree.create(Content { kind, namespace, value, ..Content::new(Form::Element) });
        self.attach(element, parent, self.insertion_point(parent, rank));
        Ok(element)
    }

    /// Returns the first child of a kind, adding it if there is none.
    pub(crate) fn part(&mut self, parent: Handle, kind: Kind) -> Result<Handle, ModelError> {
        match self.element(parent)?.child(kind) {
            Some(child) => Ok(child.handle()),
            None => self.add(parent, kind),
        }
    }

    pub(crate) fn remove_parts(
        &mut self,
        parent: Handle,
        should_remove: impl Fn(Element<'_>) -> bool,
    ) -> Result<(), ModelError> {
        let parts: Vec<_> =
            self.element(parent)?.children().filter(|&part| should_remove(part)).map(Element::handle).collect();
        self.remove_all(parts)
    }

    /// Removes elements, skipping those that are gone already because an earlier one took them with it.
    pub(crate) fn remove_all(&mut self, elements: impl IntoIterator<Item = Handle>) -> Result<(), ModelError> {
        for element in elements {
            if self.element(element).is_ok() {
                self.remove(element)?;
            }
        }
        Ok(())
    }

    fn require_holds(&self, parent: Handle, child: Kind) -> Result<usize, ModelError> {
        let parent = self.element(parent)?;
        rank(parent.kind(), child).ok_or_else(|| ModelError::CannotHold { parent: parent.to_string(), child })
    }

    /// Returns the child after which to insert a new child that has this rank in the schema's order.
    fn insertion_point(&self, parent: Handle, own_rank: usize) -> Option<Handle> {
        let tree = &self.model.tree;
        let parent_kind = tree.node(parent).content.kind;
        let ranked = |child: Handle| Some((child, rank(parent_kind, tree.node(child).content.kind)?));
        // Children such as `documentation` precede a scope's many flow elements, so their position is searched from the
        // front.
        let found = if rank(parent_kind, Kind::Task).is_some_and(|bulk| own_rank < bulk) {
            tree.children(parent).filter_map(ranked).take_while(|&(_, rank)| rank <= own_rank).last()
        } else {
            tree.children_reversed(parent).filter_map(ranked).find(|&(_, rank)| rank <= own_rank)
        };
        Some(self.with_trailing_comments(found?.0))
    }

    /// Returns the last of the comments that follow a child on its line, which belong to it, or else the child.
    pub(super) fn with_trailing_comments(&self, child: Handle) -> Handle {
        let tree = &self.model.tree;
        let trails = |next: &Handle| {
            let content = &tree.node(*next).content;
            content.form == Form::Markup && content.lead.is_some_and(|lead| !tree.str(lead).contains(['\n', '\r']))
        };
        std::iter::successors(Some(child), |&child| tree.node(child).next.filter(trails)).last().unwrap_or(child)
    }
}

/// Returns the element's parent if that has no other child of the same kind, and otherwise the element itself.
pub(super) fn parent_if_last(element: Element<'_>) -> Element<'_> {
    element.parent().filter(|parent| parent.children_of(element.kind()).count() == 1).unwrap_or(element)
}
