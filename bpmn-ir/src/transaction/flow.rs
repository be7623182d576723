//! Sequence flows and lanes, each of which is written in two places that must agree.

use super::Transaction;
use crate::{Element, FlowNode, Handle, Kind, Lane, ModelError, SequenceFlow};

/// An end of a sequence flow.
#[derive(Clone, Copy)]
enum End {
    Source,
    Target,
}

impl End {
    /// Returns the flow's attribute for this end, and the kind of child by which the node at this end lists the flow.
    fn names(self) -> (&'static str, Kind) {
        match self {
            Self::Source => ("sourceRef", Kind::Outgoing),
            Self::Target => ("targetRef", Kind::Incoming),
        }
    }
}

impl Transaction<'_> {
    /// Adds a sequence flow from `source` to `target`, and returns it.
    ///
    /// # Errors
    /// If the ends are not flow nodes of the same process or sub-process, `source` can have no outgoing flow, or
    /// `target` can have no incoming flow.
    pub fn connect(&mut self, source: Handle, target: Handle) -> Result<Handle, ModelError> {
        self.require_connectable(source, target)?;
        self.force_flow(None, source, target)
    }

    pub(crate) fn require_connectable(&self, source: Handle, target: Handle) -> Result<(), ModelError> {
        let (source, target) = (self.view::<FlowNode<'_>>(source)?, self.view::<FlowNode<'_>>(target)?);
        if !source.can_be_left() {
            Err(ModelError::unsuitable(source, "can have no flow after it"))
        } else if !target.can_be_entered() {
            Err(ModelError::unsuitable(target, "can have no flow before it"))
        } else if source.parent() != target.parent() {
            let reason =
                format!("is not in the same process or sub-process as {source}, and a sequence flow cannot leave one");
            Err(ModelError::unsuitable(target, reason))
        } else {
            Ok(())
        }
    }

    /// Connects `source` to `target`, reusing `flow` if it is given, without checking that BPMN allows the connection.
    pub(crate) fn force_flow(
        &mut self,
        flow: Option<Handle>,
        source: Handle,
        target: Handle,
    ) -> Result<Handle, ModelError> {
        let scope = self.view::<FlowNode<'_>>(source)?.parent().ok_or(ModelError::Gone)?.handle();
        let flow = flow.map_or_else(|| self.add(scope, Kind::SequenceFlow), Ok)?;
        if self.element(flow)?.parent().map(Element::handle) != Some(scope) {
            self.relocate(flow, scope, None)?;
        }
        self.write_end(flow, source, End::Source)?;
        self.write_end(flow, target, End::Target).map(|()| flow)
    }

    /// Reconnects a sequence flow to a new source. If it was the default flow of its old source, that setting is
    /// cleared.
    ///
    /// # Errors
    /// If `source` is not a flow node in the same process or sub-process as the flow.
    pub fn set_source(&mut self, flow: Handle, source: Handle) -> Result<(), ModelError> {
        if self.view::<SequenceFlow<'_>>(flow)?.source().is_some_and(|old| old.handle() != source) {
            self.set_default(flow, false)?;
        }
        self.set_end(flow, source, End::Source)
    }

    /// Reconnects a sequence flow to a new target.
    ///
    /// # Errors
    /// If `target` is not a flow node in the same process or sub-process as the flow.
    pub fn set_target(&mut self, flow: Handle, target: Handle) -> Result<(), ModelError> {
        self.set_end(flow, target, End::Target)
    }

    /// Sets the `conditionExpression` of a sequence flow. An empty expression removes it.
    pub fn set_condition(&mut self, flow: Handle, expression: &str) -> Result<(), ModelError> {
        self.view::<SequenceFlow<'_>>(flow)?;
        self.set_expression(flow, Kind::ConditionExpression, expression)
    }

    /// Sets whether a sequence flow is the default flow of its source. A new default replaces the previous one.
    ///
    /// # Errors
    /// If the flow's source cannot have a default flow, as a parallel gateway cannot.
    pub fn set_default(&mut self, flow: Handle, is_default: bool) -> Result<(), ModelError> {
        let view: SequenceFlow<'_> = self.view(flow)?;
        if view.is_default() == is_default {
            return Ok(());
        }
        let source = view.source().ok_or_else(|| ModelError::unsuitable(view, "has no source"))?;
        if is_default && !source.kind().holds_default() {
            return Err(ModelError::unsuitable(source, "cannot have a default flow"));
        }
        let source = source.handle();
        let id = if is_default { Some(self.reference_to(flow)?) } else { None };
        self.set_attribute(source, "default", id.as_deref())
    }

    /// Attaches the boundary event `event` to the activity `host`.
    ///
    /// # Errors
    /// If `event` is not a boundary event, or `host` is not an activity in the same process or sub-process.
    pub fn set_host(&mut self, event: Handle, host: Handle) -> Result<(), ModelError> {
        let (attached, activity) = (self.element(event)?, self.view::<crate::Activity<'_>>(host)?);
        if attached.kind() != Kind::BoundaryEvent || attached.parent() != activity.parent() {
            return Err(ModelError::unsuitable(attached, format!("is not a boundary event beside {activity}")));
        }
        self.set_reference(event, "attachedToRef", host)
    }

    /// Moves a flow node into `lane`, or out of all lanes if `lane` is `None`. If the lane is nested, each enclosing
    /// lane that already lists flow nodes lists this one too.
    ///
    /// # Errors
    /// If the lane belongs to another process.
    pub fn set_lane(&mut self, node: Handle, lane: Option<Handle>) -> Result<(), ModelError> {
        let view: FlowNode<'_> = self.view(node)?;
        if view.lane().map(|lane| lane.handle()) == lane {
            return Ok(());
        }
        let mut lanes = Vec::new();
        if let Some(lane) = lane {
            let lane: Lane<'_> = self.view(lane)?;
            if !view.ancestors().any(|scope| Some(scope) == lane.scope()) {
                return Err(ModelError::unsuitable(lane, format!("is not in the same pool as {view}")));
            }
            let lists = |outer: &Element<'_>| outer.kind() == Kind::Lane && outer.child(Kind::FlowNodeRef).is_some();
            lanes.extend(lane.ancestors().filter(lists).chain([*lane]).map(Element::handle));
        }
        let (kept, stale): (Vec<_>, Vec<_>) = view
            .entries(Kind::FlowNodeRef)
            .filter_map(|entry| Some((entry.handle(), entry.parent()?.handle())))
            .partition(|(_, lane)| lanes.contains(lane));
        lanes.retain(|lane| kept.iter().all(|(_, listing)| listing != lane));
        stale.into_iter().for_each(|(entry, _)| self.detach(entry));
        lanes.into_iter().try_for_each(|lane| self.add_entry(lane, Kind::FlowNodeRef, node))
    }

    /// Points an attribute at an element. If it already refers to that element, with or without a prefix, it is left as
    /// it is.
    pub(crate) fn set_reference(
        &mut self,
        holder: Handle,
        attribute: &'static str,
        target: Handle,
    ) -> Result<(), ModelError> {
        if self.element(holder)?.target_of(attribute).is_some_and(|old| old.handle() == target) {
            return Ok(());
        }
        let id = self.reference_to(target)?;
        self.set_attribute(holder, attribute, Some(&id))
    }

    /// Adds a child whose text refers to an element.
    pub(crate) fn add_entry(&mut self, parent: Handle, kind: Kind, target: Handle) -> Result<(), ModelError> {
        let id = self.reference_to(target)?;
        let entry = self.add_part(parent, kind)?;
        self.set_text(entry, &id)
    }

    fn set_end(&mut self, flow: Handle, node: Handle, end: End) -> Result<(), ModelError> {
        let (view, new) = (self.view::<SequenceFlow<'_>>(flow)?, self.view::<FlowNode<'_>>(node)?);
        let old = view.target_of(end.names().0);
        if old != Some(new.element()) && new.parent() != view.parent() {
            let scope = view.parent().ok_or(ModelError::Gone)?;
            let reason = format!("lies outside {scope}, which a sequence flow cannot leave");
            return Err(ModelError::unsuitable(new, reason));
        }
        self.write_end(flow, node, end)
    }

    fn write_end(&mut self, flow: Handle, node: Handle, end: End) -> Result<(), ModelError> {
        let (attribute, list) = end.names();
        let (view, new) = (self.view::<SequenceFlow<'_>>(flow)?, self.view::<FlowNode<'_>>(node)?);
        let old = view.target_of(attribute);
        if old == Some(new.element()) {
            return Ok(());
        }
        // A node that does not list its existing flows is not given an incomplete list.
        let is_listing = new.child(list).is_some()
            || self.lists_flows[end as usize] && new.referrers_by(Kind::SequenceFlow, attribute).next().is_none();
        let names_flow = |entry: &Element<'_>| {
            view.id().is_some_and(|id| crate::reference::without_prefix(entry.text().trim()) == id)
        };
        let is_listed = new.children_of(list).any(|entry| names_flow(&entry));
        if let Some(stale) = old.and_then(|old| old.children_of(list).find(names_flow)) {
            self.detach(stale.handle());
        }
        self.set_reference(flow, attribute, node)?;
        if is_listing && !is_listed {
            self.add_entry(node, list, flow)?;
        }
        Ok(())
    }
}
