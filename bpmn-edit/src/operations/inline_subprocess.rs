use bpmn_ir::{Element, Event, Kind, ModelError, SubProcess, Transaction};

use super::delete_element::discard;
use crate::graph::{Piece, handles, lead};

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
        let is_plain = |event: &Event<'_>| event.triggers().next().is_none() && event.message_flows().next().is_none();
        let events = |kind| sub_process.children_of(kind).filter_map(Element::cast::<Event<'_>>);
        let entries: Vec<_> =
            events(Kind::StartEvent).flat_map(|start| start.outgoing()).filter_map(|flow| flow.target()).collect();
        let ([entry], true) = (&entries[..], events(Kind::StartEvent).all(|start| is_plain(&start))) else {
            return Err(ModelError::unsuitable(
                sub_process,
                "needs one plain start event with one way out to be inlined",
            ));
        };
        let (piece, entry) = (Piece::at(**sub_process)?, entry.handle());
        let ends: Vec<_> = events(Kind::EndEvent).filter(|end| piece.next.is_some() && is_plain(end)).collect();
        // The flows into plain end events, and the nodes that have no outgoing flow, will lead to the next step.
        let exits = handles(ends.iter().flat_map(|end| end.incoming()));
        let open = sub_process
            .contents()
            .nodes()
            .filter(|node| node.can_be_left() && node.can_be_entered() && node.outgoing().is_empty());
        let open = handles(open.filter(|_| piece.next.is_some()));
        let obsolete = handles(events(Kind::StartEvent).chain(ends));
        let contents = handles(sub_process.children().filter(|child| is_content(child.kind())));
        let unlisted = handles(sub_process.contents().nodes().filter(|node| node.lane().is_none()));
        let (scope, lane) =
            (sub_process.parent().ok_or(ModelError::Gone)?.handle(), sub_process.lane().map(|lane| lane.handle()));

        contents.into_iter().try_for_each(|child| tx.relocate(child, scope, None))?;
        unlisted.into_iter().try_for_each(|node| tx.set_lane(node, lane))?;
        lead(tx, &piece.entering, piece.next.filter(|_| obsolete.contains(&entry)).unwrap_or(entry))?;
        if let Some(next) = piece.next {
            lead(tx, &exits, next)?;
            open.into_iter().try_for_each(|node| tx.connect(node, next).map(drop))?;
        }
        discard(tx, &[obsolete, piece.nodes].concat())
    }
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
    let ends_scope = |end: Event<'_>| {
        end.trigger(Kind::TerminateEventDefinition).or(end.trigger(Kind::CancelEventDefinition)).is_some()
    };
    let is_scoped = |node: &Element<'_>| {
        node.cast().is_some_and(SubProcess::is_triggered_by_event) || node.cast().is_some_and(ends_scope)
    };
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
