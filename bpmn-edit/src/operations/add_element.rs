use bpmn_ir::outline::Step;
use bpmn_ir::{Element, FlowNode, Handle, Kind, Lane, Model, ModelError, Pool, Process, Scope, Transaction};

use super::{find_optional, swimlanes};
use crate::graph::Spot;

arguments! {
    /// Adds an element to the flow, which may be a whole gateway with its branches; or a pool, lane, data object or note.
    ///
    /// A new node joins its anchor's lane unless it names one, and without an `id` it gets one in the file's style.
    /// A data object or store is written by the node in `after_id` and read by the one in `before_id`. An annotation is
    /// attached to its anchor. A pool or lane stands after or before its anchor, and else last. A pool without a
    /// `process` is a black box, and one with the `process_id` of an existing process is put around that. The first lane
    /// of a pool or of a lane takes all its nodes.
    AddElement {
        /// The BPMN element to add: its type, label and other properties, and any elements nested in it.
        element: Step => "The new element.",
    } optional {
        /// The id of the element that the new element follows, or of the flow on which it is inserted.
        after_id after: String => "The element that it follows, or the flow that it goes on.",
        /// The id of the element in front of which the new element is inserted. If a predecessor (`after_id`) is given
        /// too, the new element goes on the sequence flow between the two.
        before_id before: String
            => "The element that it precedes. With `after_id`, it goes on the flow between the two.",
        /// The label or condition of a gateway's outgoing flow, to insert the new element at the start of that branch.
        /// If several gateways have such a flow, give the gateway's id as the argument `after_id`.
        branch_condition on_branch: String
            => "The name of the branch that it goes first on, also an empty one. `after_id` may then name the gateway.",
        /// The id of the pool, lane or sub-process in which to put the new element, unconnected. Use it instead of
        /// naming a predecessor or successor.
        parent_id inside: String
            => "The pool, lane or sub-process that it goes in, if it has no anchor. It is then connected to nothing.",
    }
}

impl AddElement {
    pub(super) const EXAMPLE: &str =
        r#"{"element": {"type": "sendTask", "label": "Confirm order"}, "branch_condition": "yes"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let find = |id| find_optional(tx.model(), id);
        let (after, before, parent) = (find(&self.after_id)?, find(&self.before_id)?, find(&self.parent_id)?);
        let is_anchored = after.or(before).is_some() || self.branch_condition.is_some();
        match self.element.kind.map_or(Kind::Task, |kind| kind.0) {
            Kind::Participant => swimlanes::add_pool(tx, &self.element, after, before),
            Kind::Lane => swimlanes::add_lane(tx, &self.element, parent, after, before),
            Kind::BoundaryEvent => Err(ModelError::Arguments("a boundary event is added with `attach_event`".into())),
            Kind::MessageFlow | Kind::Association => {
                Err(ModelError::Arguments("a link is added with `connect`".into()))
            }
            Kind::Process => tx.add_step(tx.model().root().handle(), &self.element, None, None).map(drop),
            kind if !kind.is_flow_node() => self.add_data_or_note(tx, kind, parent, after, before),
            _ if is_anchored || parent.is_none() && tx.model().all::<FlowNode<'_>>().next().is_some() => {
                let spot = Spot::find(
                    tx.model(),
                    self.before_id.as_deref(),
                    self.after_id.as_deref(),
                    self.branch_condition.as_deref(),
                )?;
                let added = tx.add_step(spot.scope, &self.element, spot.lane, spot.next)?;
                added.entry().map_or(Ok(()), |entry| spot.enter(tx, entry))
            }
            _ => {
                let scope = scope_of(tx.model(), parent)?;
                let named = parent.and_then(|parent| tx.view::<Lane<'_>>(parent).ok());
                let lane = named.or_else(|| scope.cast::<Scope<'_>>()?.lanes().next());
                let lane = lane.map(|lane| swimlanes::first_innermost(lane).handle());
                tx.add_step(scope.handle(), &self.element, lane, None).map(drop)
            }
        }
    }

    /// Adds data or an annotation beside its anchors, and links it to them.
    fn add_data_or_note(
        &self,
        tx: &mut Transaction<'_>,
        kind: Kind,
        parent: Option<Handle>,
        after: Option<Handle>,
        before: Option<Handle>,
    ) -> Result<(), ModelError> {
        let beside = after
            .or(before)
            .and_then(|anchor| tx.element(anchor).ok()?.ancestors().find(|outer| outer.kind().holds(kind)));
        let scope = beside.map_or_else(|| scope_of(tx.model(), parent), Ok)?.handle();
        let new = tx.add_step(scope, &self.element, None, None)?.elements()[0];
        let links = after.map(|after| (after, new)).into_iter().chain(before.map(|before| (new, before)));
        for (source, target) in links {
            if kind.is_data_reference() {
                tx.add_data_association(source, target)?;
            } else {
                tx.add_association(source, target)?;
            }
        }
        Ok(())
    }
}

/// The process or sub-process that a pool, lane or sub-process stands for, or else the file's only process.
pub(super) fn scope_of(model: &Model, parent: Option<Handle>) -> Result<Element<'_>, ModelError> {
    let Some(parent) = parent.and_then(|parent| model.get(parent)) else {
        return match model.processes().collect::<Vec<_>>()[..] {
            [only] => Ok(only.element()),
            [] => Err(ModelError::Arguments("the file has no process yet; give it one with `replace_process`".into())),
            ref all => {
                let name = |process: &Process<'_>| process.pool().map_or(process.element(), Element::from).to_string();
                Err(ModelError::ambiguous("there are several processes; give one as `parent_id`", all.iter().map(name)))
            }
        };
    };
    let scope = match parent.kind() {
        Kind::Participant => parent.cast().and_then(Pool::process).map(Element::from),
        Kind::Lane => parent.scope(),
        kind => kind.is_scope().then_some(parent),
    };
    let reason = if parent.kind() == Kind::Participant {
        "is a black box; give it a `process` with `update_element` first"
    } else {
        "cannot hold elements"
    };
    scope.ok_or_else(|| ModelError::unsuitable(parent, reason))
}
