//! The place in the flow that `before_id` and `after_id` name.

use bpmn_ir::{Element, Event, FlowNode, Handle, Kind, Model, ModelError, SequenceFlow, Transaction};

use super::{Piece, choice, find_branch, only_behind};

/// An insertion point: on a sequence flow, or next to a node that has no flow on that side.
pub(crate) struct Spot {
    pub(crate) scope: Handle,
    /// The lane of the anchor.
    pub(crate) lane: Option<Handle>,
    pub(crate) flow: Option<Handle>,
    pub(crate) previous: Option<Handle>,
    pub(crate) next: Option<Handle>,
}

impl Spot {
    /// # Errors
    /// Unless the anchors name exactly one gap.
    pub(crate) fn find(
        model: &Model,
        before_id: Option<&str>,
        after_id: Option<&str>,
        branch: Option<&str>,
    ) -> Result<Self, ModelError> {
        if let Some(branch) = branch {
            let flow = find_branch(model, after_id, branch)?;
            // With `before_id` too, the element goes further down that branch.
            return match before_id
                .map(|id| model.find(id))
                .transpose()?
                .filter(|&before| flow.target().map(Element::from) != Some(before))
            {
                Some(before) => Self::late_on(flow, before.expect()?),
                None => Self::on(flow, None),
            };
        }
        let anchor = |id: Option<&str>| id.map(|id| model.find(id)).transpose();
        match (anchor(after_id)?, anchor(before_id)?) {
            (None, None) => Err(ModelError::Arguments("give `after_id` or `before_id` to say where it goes".into())),
            (Some(after), Some(before)) => Self::between(after, before),
            (Some(anchor), None) | (None, Some(anchor)) if anchor.kind() == Kind::SequenceFlow => {
                Self::on(anchor.expect()?, None)
            }
            (Some(anchor), None) => Self::after(anchor.expect()?),
            (None, Some(anchor)) => Self::before(anchor.expect()?),
        }
    }

    pub(crate) fn after(node: FlowNode<'_>) -> Result<Self, ModelError> {
        let flows = node.outgoing();
        match flows[..] {
            [] if !node.can_be_left() => {
                Err(ModelError::unsuitable(node, "can have no flow after it; use `before_id`, or another anchor"))
            }
            [] => Self::at(node, Some(node), None),
            [flow] => Self::on(flow, Some(node)),
            _ => {
                // An outline does not show such a join, so there "after the gateway" means after its whole block.
                let implied =
                    node.id().and_then(|id| node.model().with_id(&format!("{id}-join")).next()?.cast::<FlowNode<'_>>());
                if let Some(join) = implied.filter(|join| join.kind().is_gateway()) {
                    return Self::after(join);
                }
                let join = Piece::block(node).and_then(|block| node.model().get(block.join?));
                let cause = format!("{node} has {} ways out; give one of these ids as `after_id`", flows.len());
                let after_all = join.map(|join| format!("{join}, to come after all of them"));
                Err(ModelError::ambiguous(cause, flows.into_iter().map(choice).chain(after_all)))
            }
        }
    }

    fn before(node: FlowNode<'_>) -> Result<Self, ModelError> {
        let flows = node.incoming();
        match flows[..] {
            [] if !node.can_be_entered() => {
                Err(ModelError::unsuitable(node, "can have no flow before it; use `after_id`, or another anchor"))
            }
            [] => Self::at(node, None, Some(node)),
            [flow] => Self::on(flow, Some(node)),
            _ => {
                let cause = format!("{node} has {} ways in; give one of these ids as `before_id`", flows.len());
                Err(ModelError::ambiguous(cause, flows.into_iter().map(choice)))
            }
        }
    }

    /// The point on `branch` directly before the node `before`.
    fn late_on<'m>(branch: SequenceFlow<'m>, before: FlowNode<'m>) -> Result<Self, ModelError> {
        let own = only_behind([branch]);
        let arriving: Vec<_> = before
            .incoming()
            .into_iter()
            .filter(|flow| flow.source().is_some_and(|source| own.contains(&source)))
            .collect();
        match arriving[..] {
            [flow] => Self::on(flow, None),
            _ => Err(ModelError::unsuitable(
                before,
                format!("is not reached by one flow from the branch that starts with {}", choice(branch)),
            )),
        }
    }

    /// Both anchors together name the flow from the one to the other.
    fn between(after: Element<'_>, before: Element<'_>) -> Result<Self, ModelError> {
        let from = after.cast::<FlowNode<'_>>();
        let mut flows = from.map_or_else(|| after.cast().into_iter().collect(), FlowNode::outgoing);
        flows.retain(|flow| flow.element() == before || flow.target().map(Element::from) == Some(before));
        match flows[..] {
            [flow] => Self::on(flow, from.filter(|from| !from.kind().is_gateway()).or(flow.target())),
            [] => Err(ModelError::Arguments(format!(
                "no flow leads from {after} straight to {before}; give only one of `after_id` and `before_id`"
            ))),
            _ => Err(ModelError::ambiguous(
                format!("several flows lead from {after} to {before}; give one's id as `after_id`"),
                flows.into_iter().map(choice),
            )),
        }
    }

    pub(crate) fn on<'m>(flow: SequenceFlow<'m>, anchor: Option<FlowNode<'m>>) -> Result<Self, ModelError> {
        let (source, target) = (flow.source(), flow.target());
        let anchor = anchor.or(source).or(target).ok_or_else(|| ModelError::unsuitable(flow, "joins nothing"))?;
        let scope = flow.parent().ok_or(ModelError::Gone)?.handle();
        Ok(Self { flow: Some(flow.handle()), scope, ..Self::at(anchor, source, target)? })
    }

    fn at<'m>(
        anchor: FlowNode<'m>,
        previous: Option<FlowNode<'m>>,
        next: Option<FlowNode<'m>>,
    ) -> Result<Self, ModelError> {
        // Some tools leave boundary events out of the lanes.
        let lane = anchor.lane().or_else(|| anchor.cast::<Event<'m>>()?.host()?.lane());
        Ok(Self {
            scope: anchor.parent().ok_or(ModelError::Gone)?.handle(),
            lane: lane.map(|lane| lane.handle()),
            flow: None,
            previous: previous.map(|node| node.handle()),
            next: next.map(|node| node.handle()),
        })
    }

    /// Connects what comes before the insertion point to `entry`. The old flow is reused, so that its label and
    /// condition stay with its source.
    pub(crate) fn enter(&self, tx: &mut Transaction<'_>, entry: Handle) -> Result<(), ModelError> {
        match (self.flow, self.previous) {
            (Some(flow), _) => tx.set_target(flow, entry),
            (None, Some(previous)) => tx.connect(previous, entry).map(drop),
            (None, None) => Ok(()),
        }
    }
}
