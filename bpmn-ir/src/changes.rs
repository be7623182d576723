//! The journal of a transaction: its reversible steps, and their net effect.

use rustc_hash::FxHashSet;

use crate::reference::{attribute_rule, without_prefix};
use crate::syntax::{Content, Form, Namespace, Tree};
use crate::{Element, FlowNode, Handle, Kind, Model, ModelError, Revision};

/// One change that a transaction made to one XML element. Nested elements such as a `conditionExpression` or a
/// `waypoint` are reported in their own right.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Change {
    /// The element was added. Each new element inside it is reported separately.
    Added(Handle),
    /// The element was removed, but [`Model::get`] can still read it. Each element inside it is reported separately.
    Removed(Handle),
    /// The element was moved to another parent, or to another position among its siblings.
    Moved(Handle),
    /// A child was moved into this element, out of it, or to another position within it.
    Rearranged(Handle),
    /// The element's [`Kind`] changed, for example from a task to a user task.
    Retyped(Handle),
    /// An attribute of the element was added, changed or removed.
    #[non_exhaustive]
    Attribute {
        /// The element whose attribute changed.
        element: Handle,
        /// The attribute's namespace URI, or `None` for BPMN's own attributes.
        namespace: Option<String>,
        /// The attribute's name without a prefix.
        name: String,
    },
    /// The element's text content changed.
    Text(Handle),
}

impl Change {
    /// Returns the [`Handle`] (the stable key in the BPMN model) of the XML element that this change affected.
    pub fn handle(&self) -> Handle {
        let (Self::Added(handle)
        | Self::Removed(handle)
        | Self::Moved(handle)
        | Self::Rearranged(handle)
        | Self::Retyped(handle)
        | Self::Attribute { element: handle, .. }
        | Self::Text(handle)) = self;
        *handle
    }

    /// Returns the attribute's name if this is a change to an attribute without a namespace, as BPMN's own are.
    pub fn attribute(&self) -> Option<&str> {
        match self {
            Self::Attribute { namespace: None, name, .. } => Some(name),
            _ => None,
        }
    }
}

/// The record of what a transaction changed. Pass it to [`Model::revert`] to undo the changes.
#[derive(Clone, Debug)]
pub struct Changes {
    pub(crate) list: Vec<Change>,
    pub(crate) notes: Vec<String>,
    pub(crate) steps: Vec<Step>,
    pub(crate) model: u64,
    pub(crate) from: Revision,
    /// `None` while the transaction is open.
    pub(crate) to: Option<Revision>,
}

impl Changes {
    /// Iterates over the net changes that a transaction made to a BPMN model's XML elements, without duplicates. An
    /// element that was added and removed again does not appear.
    pub fn iter(&self) -> std::slice::Iter<'_, Change> {
        self.list.iter()
    }

    /// Returns the elements of `model` that a viewer must redraw after these changes: every pool, lane, flow node,
    /// flow, data element and artifact whose own XML, nested XML or DI changed. Removed elements are included: see
    /// [`Element::is_removed`].
    pub fn subjects<'m>(&self, model: &'m Model) -> Vec<Element<'m>> {
        let subject = |element: Element<'m>| match element.kind() {
            Kind::Shape | Kind::Edge => element.target_of("bpmnElement"),
            Kind::Participant | Kind::Lane | Kind::MessageFlow | Kind::DataInput | Kind::DataOutput => Some(element),
            Kind::DataInputAssociation | Kind::DataOutputAssociation => Some(element),
            Kind::DataObject => None,
            kind => Some(element).filter(|_| kind.is_flow_element() || kind.is_artifact()),
        };
        let mut subjects = Vec::new();
        for (change, element) in self.iter().filter_map(|change| Some((change, model.get(change.handle())?))) {
            subjects.extend(std::iter::once(element).chain(element.ancestors()).find_map(subject));
            // The markers on a flow depend on its source: on that element's kind, and on its default flow.
            let marks_flows = matches!(change, Change::Retyped(_)) || change.attribute() == Some("default");
            let flows = element.cast().filter(|_| marks_flows).map(FlowNode::outgoing).unwrap_or_default();
            subjects.extend(flows.into_iter().map(Element::from));
        }
        subjects.sort_by_key(|subject| subject.handle());
        subjects.dedup();
        subjects
    }

    /// Returns whether the transaction that these changes record left the BPMN document unchanged.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Returns the elements that an attribute referred to before these changes but no longer does, such as the former
    /// target of a flow.
    #[doc(hidden)]
    pub fn released<'m>(&self, model: &'m Model) -> Vec<Element<'m>> {
        let tree = &model.tree;
        let mut released = Vec::new();
        if self.model != model.identity.0 {
            return released;
        }
        for step in &self.steps {
            let Step::Replace { old, new, .. } = step else { continue };
            let facts = |content| tree.attributes_of(content).iter().map(|a| (tree.str(a.local), tree.str(a.value)));
            let gone = facts(old).filter(|fact| !facts(new).any(|kept| kept == *fact));
            for (_, id) in gone.filter(|(name, _)| attribute_rule(old.kind, name).is_some()) {
                released.extend(model.with_id(without_prefix(id.trim())));
            }
        }
        released
    }

    /// Returns the messages for the user that were recorded while these changes were made to a BPMN model, such as that
    /// an attribute had to be dropped.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

impl<'c> IntoIterator for &'c Changes {
    type Item = &'c Change;
    type IntoIter = std::slice::Iter<'c, Change>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// The reversible primitives, of which every change is made.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    Link { node: Handle, parent: Handle, after: Option<Handle>, attach: bool },
    Replace { node: Handle, old: Content, new: Content },
}

impl Step {
    pub(crate) fn inverse(self) -> Self {
        match self {
            Self::Link { node, parent, after, attach } => Self::Link { node, parent, after, attach: !attach },
            Self::Replace { node, old, new } => Self::Replace { node, old: new, new: old },
        }
    }
}

impl Model {
    /// Undoes `changes`, the model's most recent committed changes, and restores the document byte for byte. Returns
    /// the inverse changes; reverting those redoes the edit.
    ///
    /// # Errors
    /// [`ModelError::Stale`] unless the model is in the state that `changes` left it in.
    pub fn revert(&mut self, changes: &Changes) -> Result<Changes, ModelError> {
        if changes.model != self.identity.0 || changes.to != Some(self.revision) {
            return Err(ModelError::Stale);
        }
        // Elements that the undo removes keep their id and label, so that the caller can still describe them.
        let going: FxHashSet<_> =
            changes.iter().filter(|it| matches!(it, Change::Added(_))).map(Change::handle).collect();
        let matters = |step: &&Step| !matches!(step, Step::Replace { node, .. } if going.contains(node));
        let steps: Vec<_> = changes.steps.iter().rev().filter(matters).map(|step| step.inverse()).collect();
        steps.iter().for_each(|step| self.perform(step));
        let list = changes.iter().map(|change| match *change {
            Change::Added(handle) => Change::Removed(handle),
            Change::Removed(handle) => Change::Added(handle),
            _ => change.clone(),
        });
        let from = std::mem::replace(&mut self.revision, changes.from);
        Ok(Changes {
            list: list.collect(),
            notes: Vec::new(),
            steps,
            model: changes.model,
            from,
            to: Some(changes.from),
        })
    }

    pub(crate) fn perform(&mut self, step: &Step) {
        let (tree, index) = (&mut self.tree, &mut self.index);
        match *step {
            Step::Replace { node, new, .. } => {
                index.update(tree, node, false);
                tree.node_mut(node).content = new;
                index.update(tree, node, true);
            }
            Step::Link { node, parent, after, attach } => {
                if attach {
                    tree.link(node, parent, after);
                } else {
                    tree.unlink(node, parent);
                }
                let mut cursor = Some(node);
                while let Some(handle) = cursor {
                    tree.node_mut(handle).attached = attach;
                    index.update(tree, handle, attach);
                    cursor = tree.following(handle, node);
                }
            }
        }
    }
}

/// Computes the net effect of `steps`, which have been performed. They created the nodes from index `first_new` on.
pub(crate) fn net_effect(tree: &Tree, steps: &[Step], first_new: usize) -> Vec<Change> {
    let is_old = |handle: Handle| handle.index() < first_new;
    let is_element = |handle: Handle| tree.node(handle).content.form == Form::Element;
    let stays = |handle: Handle| is_old(handle) && tree.node(handle).attached;
    let (mut list, mut compared, mut removed) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    for step in steps {
        let (Step::Link { node, .. } | Step::Replace { node, .. }) = *step;
        match *step {
            _ if !is_element(node) => list.extend(tree.node(node).parent.filter(|&p| stays(p)).map(Change::Text)),
            Step::Link { parent, .. } if stays(node) => {
                list.push(Change::Moved(node));
                list.extend(stays(parent).then_some(Change::Rearranged(parent)));
            }
            Step::Link { attach: false, .. } if !tree.node(node).attached && removed.insert(node) => {
                list.extend(tree.subtree(node).filter(|&h| is_old(h) && is_element(h)).map(Change::Removed));
            }
            Step::Replace { old, .. } if stays(node) && compared.insert(node) => compare(tree, node, &old, &mut list),
            _ => {}
        }
    }
    let mut seen = FxHashSet::default();
    list.retain(|change| seen.insert(change.clone()));
    let new = (first_new..tree.next_index()).map(|index| Handle::new(index, tree.stamp));
    list.extend(new.filter(|&handle| tree.node(handle).attached && is_element(handle)).map(Change::Added));
    list
}

/// Lists how a node's kind and attributes differ from `old`.
fn compare(tree: &Tree, node: Handle, old: &Content, list: &mut Vec<Change>) {
    let new = &tree.node(node).content;
    if old.kind != new.kind {
        list.push(Change::Retyped(node));
    }
    let facts =
        |content| tree.attributes_of(content).iter().map(|a| (a.namespace, tree.str(a.local), tree.str(a.value)));
    for (one, other) in [(new, old), (old, new)] {
        let differing = facts(one).filter(|fact| !facts(other).any(|known| known == *fact));
        list.extend(differing.map(|(namespace, name, _)| Change::Attribute {
            element: node,
            namespace: (namespace != Namespace::NONE).then(|| tree.uri(namespace).to_owned()),
            name: name.to_owned(),
        }));
    }
}
