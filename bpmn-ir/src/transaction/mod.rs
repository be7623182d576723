//! Atomic, reversible editing of a model.

mod copy;
mod drawing;
mod flow;
mod links;
mod naming;
mod repair;
mod structure;
mod values;
mod vendor;
mod verbatim;

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::changes::{Step, net_effect};
use crate::handle::Stamp;
use crate::ids::{Style, is_xml_char, mix_text};
use crate::syntax::{Content, MAX_TEXT, Sizes, Span};
use crate::{Change, Changes, Element, Extensions, Handle, Kind, LayoutRequest, Model, ModelError, Revision, View};

/// An edit of a [`Model`] that is in progress. Dropping it rolls everything back; [`Transaction::commit`] keeps it.
///
/// Its methods maintain the schema's order of children and the `incoming` and `outgoing` lists, and
/// [`Transaction::remove`] leaves no reference dangling. They do not validate the process as a whole; a
/// [`Check`](crate::Check) does that. A method that fails may have done part of its work, so drop the transaction after
/// an error.
pub struct Transaction<'m> {
    model: &'m mut Model,
    extensions: Extensions,
    steps: Vec<Step>,
    /// The net effect of `steps`. Each stage after an edit asks for it, and most stages add no step.
    effect: OnceLock<Vec<Change>>,
    notes: Vec<String>,
    layout_requests: Vec<LayoutRequest>,
    /// The sizes of the model's storage at the start.
    sizes: Sizes,
    /// The index of the first node that this transaction creates.
    first_new: usize,
    /// How many nodes the document had at the start.
    nodes_before: usize,
    /// Whether the file writes `outgoing` and `incoming` lists.
    lists_flows: [bool; 2],
    /// Ids that must not be generated: those about to be assigned, and those freed by this transaction, since a caller
    /// would take the new element for the old one.
    retired: FxHashSet<String>,
    styles: FxHashMap<Kind, Style>,
    /// A hash of what this transaction is for and of the texts that it has written, from which random-looking ids derive.
    seed: u64,
}

/// No transaction stores text once so many nodes were created. The rest of a handle's 32 bits is room to finish one.
const MAX_NODES: usize = 4_000_000_000;

impl<'m> Transaction<'m> {
    pub(crate) fn new(model: &'m mut Model) -> Self {
        let lists_flows =
            [Kind::Outgoing, Kind::Incoming].map(|list| model.has(list) || !model.has(Kind::SequenceFlow));
        model.tree.stamp = Stamp::fresh();
        let (extensions, steps, effect, notes, retired, styles) = Default::default();
        let (sizes, first_new) = (Sizes::of(&model.tree), model.tree.next_index());
        let (nodes_before, seed) = (model.index.nodes(&model.tree), 0);
        Self {
            model,
            extensions,
            steps,
            effect,
            notes,
            layout_requests: Vec::new(),
            sizes,
            first_new,
            nodes_before,
            lists_flows,
            retired,
            styles,
            seed,
        }
    }

    /// Enables `extensions` (plug-ins for custom data on BPMN elements), so that this transaction can write their data
    /// when it is given elements in [JSON form](crate::outline).
    #[must_use]
    pub fn with_extensions(mut self, extensions: Extensions) -> Self {
        self.extensions = extensions;
        self
    }

    /// Returns the plug-ins for custom data on BPMN elements that were enabled with [`Transaction::with_extensions`].
    pub fn extensions(&self) -> &Extensions {
        &self.extensions
    }

    /// Makes the random-looking ids that this transaction generates from now on depend on `purpose`, such as the label
    /// of the element to be added, or an edit as JSON. Two copies of a file that get different edits then get different
    /// ids, and can be merged. The same edit still gives the same ids on every run.
    pub fn vary_ids(&mut self, purpose: &str) {
        self.seed = mix_text(self.seed, purpose);
    }

    /// Returns the BPMN model being edited, including the changes that this transaction has made so far.
    pub fn model(&self) -> &Model {
        self.model
    }

    /// Returns the element that `handle` (an element's stable key) refers to, with this transaction's changes so far.
    ///
    /// # Errors
    /// [`ModelError::Gone`] if the element was removed or is not in this model.
    pub fn element(&self, handle: Handle) -> Result<Element<'_>, ModelError> {
        self.model.get(handle).filter(|element| !element.is_removed()).ok_or(ModelError::Gone)
    }

    /// Returns the element that `handle` (an element's stable key) refers to as `V`, a typed wrapper such as
    /// [`Task`](crate::Task).
    ///
    /// # Errors
    /// [`ModelError::Gone`] if the element was removed, and [`ModelError::Unsuitable`] if it is of another kind.
    pub fn view<'t, V: View<'t>>(&'t self, handle: Handle) -> Result<V, ModelError> {
        self.element(handle)?.expect()
    }

    /// Records a message for the user, such as that some data had to be dropped. [`Changes::notes`] returns these
    /// messages.
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// Asks for a part of the drawing to be laid out anew, once the [`Layout`](crate::Layout) has followed the edit.
    pub fn request_layout(&mut self, request: LayoutRequest) {
        self.layout_requests.push(request);
    }

    /// Removes and returns what was passed to [`Transaction::request_layout`]. A [`Layout`](crate::Layout) that serves the
    /// requests calls this. An editor refuses an edit whose requests nothing has taken.
    pub fn take_layout_requests(&mut self) -> Vec<LayoutRequest> {
        std::mem::take(&mut self.layout_requests)
    }

    /// Returns the changes that the transaction has made so far, without committing them.
    pub fn changes(&self) -> Changes {
        Changes {
            list: self.effect.get_or_init(|| net_effect(&self.model.tree, &self.steps, self.first_new)).clone(),
            notes: self.notes.clone(),
            steps: self.steps.clone(),
            model: self.model.identity.0,
            from: self.model.revision,
            to: None,
        }
    }

    /// Calls `look` with the model as it was when the transaction began, and returns the result. The changes are undone
    /// and redone for this, so the cost is proportional to their size.
    pub fn before<T>(&mut self, look: impl FnOnce(&Model) -> T) -> T {
        // The steps are taken out, so that a panic in `look` does not make `drop` undo them twice.
        let steps = std::mem::take(&mut self.steps);
        steps.iter().rev().for_each(|step| self.model.perform(&step.inverse()));
        let seen = look(self.model);
        steps.iter().for_each(|step| self.model.perform(step));
        self.steps = steps;
        seen
    }

    /// Commits the transaction and returns its changes. If they have no net effect, the model keeps its exact bytes and
    /// its revision.
    pub fn commit(mut self) -> Changes {
        let mut changes = self.changes();
        if changes.is_empty() {
            changes.steps.clear();
        } else {
            self.steps.clear();
            self.sizes = Sizes::of(&self.model.tree);
            self.model.revision = Revision::fresh();
        }
        changes.to = Some(self.model.revision);
        changes
    }

    fn perform(&mut self, step: Step) {
        self.model.perform(&step);
        self.steps.push(step);
        self.effect.take();
    }

    fn replace(&mut self, node: Handle, new: Content) {
        self.perform(Step::Replace { node, old: self.model.tree.node(node).content, new });
    }

    fn attach(&mut self, node: Handle, parent: Handle, after: Option<Handle>) {
        self.perform(Step::Link { node, parent, after, attach: true });
    }

    fn detach(&mut self, handle: Handle) {
        let node = self.model.tree.node(handle);
        if let Some(parent) = node.parent {
            self.perform(Step::Link { node: handle, parent, after: node.previous, attach: false });
        }
    }

    fn store(&mut self, text: &str) -> Result<Span, ModelError> {
        if let Some(character) = text.chars().find(|&c| !is_xml_char(c)) {
            return Err(ModelError::IllegalCharacter { text: text.to_owned(), character });
        }
        if self.model.tree.text.len() + text.len() > MAX_TEXT || self.model.tree.next_index() > MAX_NODES {
            return Err(ModelError::Full);
        }
        self.seed = mix_text(self.seed, text);
        Ok(self.model.tree.store(text))
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        self.steps.iter().rev().for_each(|step| self.model.perform(&step.inverse()));
        let tree = &mut self.model.tree;
        tree.nodes.truncate(self.sizes.nodes);
        tree.attributes.truncate(self.sizes.attributes);
        tree.text.truncate(self.sizes.text);
        tree.namespaces.truncate(self.sizes.namespaces);
    }
}

impl std::fmt::Debug for Transaction<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Transaction").field("steps", &self.steps.len()).finish_non_exhaustive()
    }
}
