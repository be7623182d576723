use bpmn_ir::{Element, Event, FlowNode, Handle, Kind, ModelError, SubProcess, Transaction};

use super::delete_element::discard;
use crate::graph::{
    Endings, Piece, add_beside, data_clash, handles, is_plain, is_plain_end, lead_as_one, run_in_words, tie_between,
};

arguments! {
    /// Replaces a sub-process by its contents.
    ///
    /// It is refused while the sub-process has what only a sub-process can have, such as boundary events or a loop.
    InlineSubprocess {
        /// The id of the sub-process to replace by its contents.
        element_id: String => "The sub-process.",
    } optional {}
}

impl InlineSubprocess {
    pub(super) const EXAMPLE: &str = r#"{"element_id": "decide"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let sub_process: SubProcess<'_> = tx.model().find(&self.element_id)?.expect()?;
        if let Some(obstacle) = obstacle(sub_process) {
            return Err(ModelError::unsuitable(
                sub_process,
                format!("cannot be inlined while it has {obstacle}, whose meaning depends on the sub-process"),
            ));
        }
        let inner: Vec<_> = sub_process.children().collect();
        let outer: Vec<_> =
            sub_process.parent().into_iter().flat_map(Element::children).filter(|it| *it != ***sub_process).collect();
        let throw = sub_process.referrers().find(|reference| reference.attribute() == Some("activityRef"));
        let compensated =
            throw.and_then(|it| it.holder().parent()).map(|event| format!("{event} compensates it as a whole"));
        let clash = || inner.iter().find_map(|part| data_clash(*part, sub_process.parent()?));
        if let Some(tie) = compensated.or_else(|| tie_between(&inner, &outer)).or_else(clash) {
            return Err(ModelError::unsuitable(sub_process, format!("cannot be inlined: {tie}")));
        }
        let events = |kind| sub_process.children_of(kind).filter_map(Element::cast::<Event<'_>>);
        let entries: Vec<_> =
            events(Kind::StartEvent).flat_map(|start| start.outgoing()).filter_map(|flow| flow.target()).collect();
        let ([entry], true) = (&entries[..], events(Kind::StartEvent).all(is_plain)) else {
            return Err(ModelError::unsuitable(
                sub_process,
                "needs one plain start event with one way out to be inlined",
            ));
        };
        let (piece, entry) = (Piece::at(**sub_process)?, entry.handle());
        let endings = Endings::of(sub_process);
        let next = piece.next.map(|next| tx.view(next)).transpose()?;
        let needs_join = next.map_or(Ok(false), |next| needs_join(sub_process, &endings, next))?;
        let starts = handles(events(Kind::StartEvent));
        let contents = handles(sub_process.children().filter(|child| is_content(child.kind())));
        let unlisted = handles(sub_process.contents().nodes().filter(|node| node.lane().is_none()));
        let (scope, lane) =
            (sub_process.parent().ok_or(ModelError::Gone)?.handle(), sub_process.lane().map(|lane| lane.handle()));

        contents.into_iter().try_for_each(|child| tx.relocate(child, scope, None))?;
        unlisted.into_iter().try_for_each(|node| tx.set_lane(node, lane))?;
        lead_as_one(tx, &piece.entering, entry)?;
        let ends = piece.next.map_or(Ok(Vec::new()), |next| lead_on(tx, &endings.exits, next, needs_join))?;
        discard(tx, &[starts, ends, piece.nodes].concat())
    }
}

/// The triggers of end events that end all of their scope.
pub(super) const SCOPE_ENDS: [Kind; 2] = [Kind::TerminateEventDefinition, Kind::CancelEventDefinition];

/// Returns whether the paths of a sub-process need a parallel join, for `next` to run once, after all of them.
fn needs_join(sub_process: SubProcess<'_>, endings: &Endings, next: FlowNode<'_>) -> Result<bool, ModelError> {
    let reason = match &endings.early {
        Some(_) if endings.is_joinable => return Ok(true),
        _ if is_plain_end(next) => return Ok(false),
        Some(run) => format!(
            "after {}, {next} would start while other steps still run, and could run twice; join its paths first",
            run_in_words(next.model(), run)
        ),
        None if endings.is_complete || endings.exits.len() < 2 => return Ok(false),
        None => "it has too many runs to tell whether its paths can end together; join them first".to_owned(),
    };
    Err(ModelError::unsuitable(sub_process, format!("cannot be inlined: {reason}")))
}

/// Leads the paths that end at `exits` on to `next`. Returns the end events that are no longer needed.
fn lead_on(
    tx: &mut Transaction<'_>,
    exits: &[Handle],
    next: Handle,
    needs_join: bool,
) -> Result<Vec<Handle>, ModelError> {
    let target = if needs_join { add_beside(tx, next, Kind::ParallelGateway, None)? } else { next };
    let (mut obsolete, mut paths) = (Vec::new(), Vec::new());
    for &exit in exits {
        let node: FlowNode<'_> = tx.view(exit)?;
        if is_plain_end(node) {
            obsolete.push(exit);
            paths.push(handles(node.incoming()));
            continue;
        } else if node.kind() == Kind::EndEvent {
            tx.retype(exit, Kind::IntermediateThrowEvent)?;
        }
        paths.push(vec![tx.connect(exit, target)?]);
    }
    if needs_join {
        paths.iter().try_for_each(|flows| lead_as_one(tx, flows, target))?;
        tx.connect(target, next)?;
    } else {
        lead_as_one(tx, &paths.concat(), next)?;
    }
    Ok(obsolete)
}

/// Whether a child of a sub-process is one of its contents, and not a part of the activity itself.
fn is_content(kind: Kind) -> bool {
    let is_listed = matches!(kind, Kind::SequenceFlow | Kind::DataObject);
    is_listed || kind.is_flow_node() || kind.is_artifact() || kind.is_data_reference()
}

/// Names a feature of the sub-process that would lose its meaning if the sub-process were inlined.
fn obstacle(sub_process: SubProcess<'_>) -> Option<String> {
    if !sub_process.can_be_entered() {
        return Some("no place in the flow".to_owned());
    }
    let ends_scope = |end: Event<'_>| SCOPE_ENDS.iter().any(|&kind| end.trigger(kind).is_some());
    let is_scoped = |node: &Element<'_>| node.is_event_sub_process() || node.cast().is_some_and(ends_scope);
    let part = (sub_process.boundary_events().map(Element::from))
        .chain(sub_process.message_flows().map(Element::from))
        .chain(sub_process.data_associations().map(Element::from))
        .chain(sub_process.repetition().map(Element::from))
        .chain(sub_process.contents().lanes().map(Element::from))
        .chain(sub_process.children().filter(is_scoped))
        .next()?;
    let trigger = part.children().find(|inner| inner.kind().is_trigger());
    Some(trigger.map_or_else(|| part.to_string(), |trigger| format!("{part} with its {}", trigger.kind())))
}
