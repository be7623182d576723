//! Links other than sequence flows: messages, associations and data.

use super::Transaction;
use crate::{DataAssociation, DataReference, Element, FlowNode, Handle, Kind, ModelError, Process};

/// The name that bpmn.io gives to the placeholder property at which a data input association ends. The schema requires
/// a target.
const INPUT_PLACEHOLDER: &str = "__targetRef_placeholder";

impl Transaction<'_> {
    /// Adds a message flow from `source` to `target`, and returns it.
    ///
    /// # Errors
    /// If an end is not a pool, an activity or an event that can send or receive a message, or the ends are not in two
    /// different pools.
    pub fn add_message_flow(&mut self, source: Handle, target: Handle) -> Result<Handle, ModelError> {
        let collaboration = self.require_message_ends(source, target)?;
        self.add_link(collaboration, Kind::MessageFlow, source, target)
    }

    /// Adds an association from `source` to `target`, and returns it. Use it to attach a text annotation, or to link a
    /// compensation event to its handler.
    pub fn add_association(&mut self, source: Handle, target: Handle) -> Result<Handle, ModelError> {
        let ends = [self.element(source)?, self.element(target)?];
        let anchor = ends.into_iter().find(|end| end.kind() == Kind::TextAnnotation).unwrap_or(ends[0]);
        let parent = anchor.ancestors().find(|parent| parent.kind().holds(Kind::Association));
        let parent = parent.ok_or_else(|| ModelError::unsuitable(anchor, "cannot have an association"))?;
        self.add_link(parent.handle(), Kind::Association, source, target)
    }

    /// Adds a data association and returns it. If `source` is a data object or store reference, the flow node `target`
    /// reads it; otherwise the flow node `source` writes to `target`.
    ///
    /// # Errors
    /// If neither end is a data object or store reference, or the other end is not a flow node that can read or write
    /// data.
    pub fn add_data_association(&mut self, source: Handle, target: Handle) -> Result<Handle, ModelError> {
        let reads = self.element(source)?.kind().is_data_reference();
        let (node, data) = if reads { (target, source) } else { (source, target) };
        self.view::<DataReference<'_>>(data)?;
        let view: FlowNode<'_> = self.view(node)?;
        let kind = if reads { Kind::DataInputAssociation } else { Kind::DataOutputAssociation };
        if !view.kind().holds(kind) {
            return Err(ModelError::unsuitable(view, if reads { "cannot read data" } else { "cannot write data" }));
        }
        let placeholder =
            view.children_of(Kind::Property).find(|p| p.label() == Some(INPUT_PLACEHOLDER)).map(Element::handle);
        let link = self.add(node, kind)?;
        if !reads {
            return self.add_entry(link, Kind::TargetRef, data).map(|()| link);
        }
        let placeholder = placeholder.map_or_else(|| self.add(node, Kind::Property), Ok)?;
        self.set_label(placeholder, INPUT_PLACEHOLDER)?;
        self.add_entry(link, Kind::SourceRef, data)?;
        self.add_entry(link, Kind::TargetRef, placeholder).map(|()| link)
    }

    /// Sets the source and the target of a message flow or an association.
    ///
    /// # Errors
    /// If `link` is neither a message flow nor an association.
    pub fn set_ends(&mut self, link: Handle, source: Handle, target: Handle) -> Result<(), ModelError> {
        let view = self.element(link)?;
        if !matches!(view.kind(), Kind::MessageFlow | Kind::Association) {
            return Err(ModelError::unsuitable(view, "is not a message flow or an association"));
        }
        self.set_reference(link, "sourceRef", source)?;
        self.set_reference(link, "targetRef", target)
    }

    /// Returns the pool of `process`, creating it if there is none. A diagram that showed the process then shows the
    /// new pool's collaboration instead, unless that already has a diagram.
    pub fn ensure_pool(&mut self, process: Handle) -> Result<Handle, ModelError> {
        let view: Process<'_> = self.view(process)?;
        if let Some(pool) = view.pool() {
            return Ok(pool.handle());
        }
        let label = view.label().unwrap_or_default().to_owned();
        let collaboration = self.bare_collaboration()?;
        self.ensure_id(collaboration)?;
        let pool = self.add(collaboration, Kind::Participant)?;
        self.set_label(pool, &label)?;
        self.set_process(pool, process).map(|()| pool)
    }

    pub(crate) fn set_process(&mut self, pool: Handle, process: Handle) -> Result<(), ModelError> {
        self.set_reference(pool, "processRef", process)?;
        let collaboration = self.element(pool)?.parent().ok_or(ModelError::Gone)?;
        let plane = self.element(process)?.diagrams().next().and_then(|diagram| diagram.child(Kind::Plane));
        match plane.filter(|_| collaboration.diagrams().next().is_none()) {
            Some(plane) => self.set_reference(plane.handle(), "bpmnElement", collaboration.handle()),
            None => Ok(()),
        }
    }

    /// Returns the file's first collaboration, adding one if necessary. A new one has no id yet, and is placed before
    /// the processes as is customary.
    pub(crate) fn bare_collaboration(&mut self) -> Result<Handle, ModelError> {
        let root = self.model.root();
        if let Some(collaboration) = root.child(Kind::Collaboration) {
            return Ok(collaboration.handle());
        }
        let (root, first_process) = (root.handle(), root.child(Kind::Process).map(Element::handle));
        let collaboration = self.add_part(root, Kind::Collaboration)?;
        self.relocate(collaboration, root, first_process).map(|()| collaboration)
    }

    /// Checks that a message can flow from `source` to `target`, and returns the collaboration of the sender's pool.
    pub(crate) fn require_message_ends(&self, source: Handle, target: Handle) -> Result<Handle, ModelError> {
        let pool_of = |end: Handle, sends: bool| {
            let end = self.element(end)?;
            let kind = end.kind();
            if !(kind == Kind::Participant || kind.is_activity() || kind.is_event() && kind.is_catch_event() != sends) {
                let reason = if sends { "cannot send a message" } else { "cannot receive a message" };
                return Err(ModelError::unsuitable(end, reason));
            }
            let pool = end.cast().or_else(|| end.cast::<FlowNode<'_>>()?.process()?.pool());
            pool.ok_or_else(|| ModelError::unsuitable(end, "is in no pool, and messages pass between pools"))
        };
        let (sender, receiver) = (pool_of(source, true)?, pool_of(target, false)?);
        if sender == receiver {
            return Err(ModelError::unsuitable(sender, "holds both ends, and messages pass between pools"));
        }
        Ok(sender.parent().ok_or(ModelError::Gone)?.handle())
    }

    /// Adds and removes data associations, so that a node reads (or writes) exactly the data objects and stores in
    /// `wanted`.
    pub(crate) fn set_data(&mut self, node: Handle, reads: bool, wanted: &[Handle]) -> Result<(), ModelError> {
        let shown = |link: DataAssociation<'_>| {
            Some(link.data()?.cast::<DataReference<'_>>()?.handle()).filter(|_| link.is_input() == reads)
        };
        self.remove_parts(node, |part| part.cast().and_then(shown).is_some_and(|data| !wanted.contains(&data)))?;
        for &data in wanted {
            if !self.view::<FlowNode<'_>>(node)?.data_associations().any(|link| shown(link) == Some(data)) {
                self.view::<DataReference<'_>>(data)?;
                let (source, target) = if reads { (data, node) } else { (node, data) };
                self.add_data_association(source, target)?;
            }
        }
        Ok(())
    }

    fn add_link(&mut self, parent: Handle, kind: Kind, source: Handle, target: Handle) -> Result<Handle, ModelError> {
        let link = self.add(parent, kind)?;
        self.set_ends(link, source, target).map(|()| link)
    }
}
