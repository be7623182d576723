//! Putting new nodes into the flow.

use bpmn_ir::{FlowNode, Handle, Kind, ModelError, SequenceFlow};

use super::{Done, Rewriter};

impl Rewriter<'_> {
    pub(super) fn node(&self, node: Handle) -> Done<FlowNode<'_>> {
        self.tx.view(node)
    }

    /// A new node in the scope and the lane of another. Its id is that one's with `role` added.
    pub(super) fn beside(&mut self, other: Handle, kind: Kind, role: &str, label: &str) -> Done<Handle> {
        let stem = self.tx.ensure_id(other)?;
        let view = self.node(other)?;
        let (scope, lane) = (view.parent().ok_or(ModelError::Gone)?.handle(), view.lane().map(|lane| lane.handle()));
        let id = self.tx.model().unused_id(&format!("{stem}_{role}"));
        let new = if bpmn_ir::is_legal_id(&id) {
            self.tx.add_with_id(scope, kind, &id)?
        } else {
            self.tx.add(scope, kind)?
        };
        self.tx.set_label(new, label)?;
        self.tx.set_lane(new, lane).map(|()| new)
    }

    /// Moves a node to a lane, unless it lies in a sub-process, which is in one lane as a whole.
    pub(super) fn hand_to(&mut self, node: Handle, lane: Option<Handle>) -> Done {
        let scope = self.node(node)?.scope();
        let lane = lane.filter(|&lane| self.tx.element(lane).is_ok_and(|lane| lane.scope() == scope));
        lane.map_or(Ok(()), |lane| self.tx.set_lane(node, Some(lane)))
    }

    pub(super) fn incoming(&self, node: Handle) -> Done<Vec<Handle>> {
        Ok(self.node(node)?.incoming().iter().map(|flow| flow.handle()).collect())
    }

    pub(super) fn outgoing(&self, node: Handle) -> Done<Vec<Handle>> {
        Ok(self.node(node)?.outgoing().iter().map(|flow| flow.handle()).collect())
    }

    /// Returns the single unconditional outgoing flow of a node. If the node has several flows, or one with a
    /// condition, they move to a new gateway first.
    pub(super) fn only_exit(&mut self, node: Handle) -> Done<Option<Handle>> {
        let view = self.node(node)?;
        let (flows, default) = (self.outgoing(node)?, view.default_flow().map(|flow| flow.handle()));
        let is_conditional = view.outgoing().into_iter().any(|flow| SequenceFlow::condition(flow).is_some());
        let kind = match view.kind() {
            _ if flows.len() < 2 && !is_conditional => return Ok(flows.first().copied()),
            kind if kind.is_gateway() => kind,
            _ if is_conditional || default.is_some() => Kind::InclusiveGateway,
            _ => Kind::ParallelGateway,
        };
        let split = self.beside(node, kind, "split", "")?;
        flows.into_iter().try_for_each(|flow| self.tx.set_source(flow, split))?;
        if let Some(flow) = default
            && kind.holds_default()
        {
            self.tx.set_default(flow, true)?;
        }
        self.tx.connect(node, split).map(Some)
    }

    pub(super) fn after(&mut self, node: Handle, kind: Kind, role: &str, label: &str) -> Done<Handle> {
        let new = self.beside(node, kind, role, label)?;
        self.put_after(node, new).map(|()| new)
    }

    pub(super) fn put_after(&mut self, node: Handle, new: Handle) -> Done {
        self.move_exit(node, new)?;
        self.tx.connect(node, new).map(drop)
    }

    /// Makes the outgoing flow of `from`, if there is one, start at `to` instead.
    pub(super) fn move_exit(&mut self, from: Handle, to: Handle) -> Done {
        self.only_exit(from)?.map_or(Ok(()), |flow| self.tx.set_source(flow, to))
    }

    pub(super) fn before(&mut self, node: Handle, kind: Kind, role: &str, label: &str) -> Done<Handle> {
        let (mut flows, own) = (self.incoming(node)?, self.node(node)?.kind());
        let joining = if own.is_gateway() { own } else { Kind::ExclusiveGateway };
        if flows.len() > 1 && kind != joining {
            let join = self.before(node, joining, "join", "")?;
            flows = self.outgoing(join)?;
        }
        let new = self.beside(node, kind, role, label)?;
        flows.into_iter().try_for_each(|flow| self.tx.set_target(flow, new))?;
        self.tx.connect(new, node).map(|_| new)
    }

    /// Returns a node's single outgoing flow, adding one to a new end event if there is none.
    pub(super) fn ensure_exit(&mut self, node: Handle) -> Done<Handle> {
        if let Some(flow) = self.only_exit(node)? {
            return Ok(flow);
        }
        let end = self.beside(node, Kind::EndEvent, "end", "Done")?;
        self.tx.connect(node, end)
    }
}
