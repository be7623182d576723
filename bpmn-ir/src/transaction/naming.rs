//! Giving elements their ids.

use super::Transaction;
use crate::ids::{Style, mix};
use crate::reference::{is_borrowed_name, looks_like_reference};
use crate::{Element, Handle, Kind, ModelError, is_legal_id};

/// How many children at each end of a parent are sampled for their id style. Sampling all of them would make the cost
/// of an edit depend on the size of the file.
const SAMPLE: usize = 24;

impl Transaction<'_> {
    /// Returns an element's id. If it has none, it is first given one that follows the pattern of the file's other ids.
    pub fn ensure_id(&mut self, element: Handle) -> Result<String, ModelError> {
        let view = self.element(element)?;
        if let Some(id) = view.id() {
            return Ok(id.to_owned());
        }
        let kind = view.kind();
        let mut style = self.styles.get(&kind).cloned().unwrap_or_else(|| Style::among(kind, neighbours(view)));
        // The ancestors' ids go into the seed, so that two files seldom get the same id. So does the edit so
        // far, so that two branches of one file do not.
        // A handle's index counts removed nodes too, so it would give another id once the file is read again.
        let number = element.index().checked_sub(self.first_new).map_or(0, |new| self.nodes_before + new);
        let start = mix(crate::ids::mix_text(self.seed, kind.name()), number as u64);
        let around = view.ancestors().filter_map(Element::id).flat_map(str::bytes).take(80);
        let mut seed = around.fold(start, |seed, byte| mix(seed, byte.into()));
        let id = loop {
            let id = style.next(seed);
            if self.is_unused(&id) {
                break id;
            }
            seed = mix(seed, 1);
        };
        self.styles.insert(kind, style);
        self.set_attribute(element, "id", Some(&id))?;
        Ok(id)
    }

    /// Changes an element's id and updates every reference to it, including vendor attributes that have one of
    /// BPMN's own names for references, such as `errorRef`. Ids inside expressions and scripts are not updated.
    ///
    /// # Errors
    /// [`ModelError::IllegalName`] if `id` is not a legal XML id, and [`ModelError::IdTaken`] if another element has
    /// it.
    pub fn rename_id(&mut self, element: Handle, id: &str) -> Result<(), ModelError> {
        let view = self.element(element)?;
        let old = view.id().unwrap_or_default().to_owned();
        if old == id {
            return Ok(());
        }
        self.require_free(id)?;
        // Each update is an element, its attribute as namespace and name (or `None` for its text), and the new value.
        let (mut updates, mut notes) = (Vec::new(), Vec::new());
        for reference in view.referrers() {
            let prefix = reference.text().strip_suffix(&old).unwrap_or_default();
            let attribute = reference.attribute().map(|name| (String::new(), name.to_owned()));
            updates.push((reference.holder().handle(), attribute, format!("{prefix}{id}")));
        }
        if self.model.with_id(&old).count() == 1 {
            for holder in self.model.mentions(&old) {
                let vendors = holder.attributes().filter(|a| holder.kind() == Kind::Foreign || a.namespace().is_some());
                for a in vendors.filter(|a| looks_like_reference(a.name()) && a.value() == old) {
                    if is_borrowed_name(a.name()) {
                        let attribute = (a.namespace().unwrap_or_default().to_owned(), a.name().to_owned());
                        updates.push((holder.handle(), Some(attribute), id.to_owned()));
                    } else {
                        let owner = std::iter::once(holder).chain(holder.ancestors()).find(|it| it.address().is_some());
                        let (name, owner) = (a.name(), owner.unwrap_or(holder));
                        notes.push(format!("`{name}` of {owner} stays `{old}`, since it may be a key of another file"));
                    }
                }
            }
        }
        self.set_attribute(element, "id", Some(id))?;
        self.retired.insert(old);
        notes.into_iter().for_each(|note| self.note(note));
        updates.into_iter().try_for_each(|(holder, attribute, text)| match attribute {
            Some((namespace, name)) => self.set_attribute_in(holder, &namespace, &name, Some(&text)),
            None => self.set_text(holder, &text),
        })
    }

    /// Returns the id to write in a new reference to an element. Fails if another flow node in the same scope has that
    /// id.
    pub(crate) fn reference_to(&mut self, element: Handle) -> Result<String, ModelError> {
        let id = self.ensure_id(element)?;
        let view = self.element(element)?;
        let rivals = |other: &Element<'_>| other.kind().is_flow_node() && other.scope() == view.scope();
        if view.kind().is_flow_node() && self.model.with_id(&id).filter(rivals).count() > 1 {
            self.model.find(&id)?;
        }
        Ok(id)
    }

    /// Returns whether a generated id is safe to use: no element has it, no reference names it, and it is not reserved.
    pub(crate) fn is_unused(&self, id: &str) -> bool {
        let (index, tree) = (&self.model.index, &self.model.tree);
        index.with_id(tree, id).is_empty() && index.mentions(tree, id).is_empty() && !self.retired.contains(id)
    }

    /// Reserves an id that is about to be assigned, so that it is not generated for another element.
    pub(crate) fn reserve(&mut self, id: &str) {
        self.retired.insert(id.to_owned());
    }

    pub(crate) fn require_free(&self, id: &str) -> Result<(), ModelError> {
        if !is_legal_id(id) {
            return Err(ModelError::IllegalName(id.to_owned()));
        }
        match self.model.with_id(id).next() {
            Some(owner) => Err(ModelError::IdTaken { id: id.to_owned(), owner: owner.to_string() }),
            None => Ok(()),
        }
    }
}

/// Samples the siblings of an element and of its nearest ancestors.
pub(super) fn neighbours(element: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    let (model, tree) = (element.model(), &element.model().tree);
    let parents = element.ancestors().take(3).map(Element::handle);
    let siblings = parents.flat_map(move |parent| {
        let first: Vec<_> = tree.children(parent).take(SAMPLE).collect();
        let end = first.last().copied();
        let last = tree.children_reversed(parent).take_while(move |&child| Some(child) != end).take(SAMPLE);
        first.into_iter().chain(last)
    });
    siblings.filter_map(|handle| model.get(handle))
}
