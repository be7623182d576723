//! What follows from a batch as a whole. It waits for the batch's end, since a later operation may see to it.

use bpmn_ir::{Change, Element, Event, FlowNode, Handle, Kind, Model, ModelError, SequenceFlow, Transaction};

use super::Operation;
use super::delete_element::{discard, dissolve};
use super::redirect_branch::rejoin_handler;
use crate::graph::{handles, is_compensation_boundary, is_empty_parallel_branch, is_plain_end};

type Done = Result<(), ModelError>;

pub(crate) fn tidy(tx: &mut Transaction<'_>, batch: &[Operation]) -> Done {
    let has_move = batch.iter().any(|operation| matches!(operation, Operation::MoveElement(_)));
    // An outline says where each path ends.
    let has_outline = batch.iter().any(|operation| matches!(operation, Operation::ReplaceProcess(_)));
    for change in &tx.changes() {
        if let Change::Removed(trigger) = change {
            unwire_compensation(tx, *trigger)?;
        }
        let Ok(element) = tx.element(change.handle()) else { continue };
        let (handle, is_new) = (element.handle(), matches!(change, Change::Added(_)));
        let is_rewired = matches!(change.attribute(), Some("sourceRef" | "targetRef"));
        match element.kind() {
            Kind::SequenceFlow if has_move && is_rewired && is_empty(tx.model(), handle) => drop_branch(tx, handle)?,
            Kind::SequenceFlow if is_new || is_rewired => wire_compensation(tx, handle)?,
            Kind::CompensateEventDefinition if is_new => {
                let flows = element.parent().and_then(Element::cast).map(FlowNode::outgoing).unwrap_or_default();
                handles(flows).into_iter().try_for_each(|flow| wire_compensation(tx, flow))?;
            }
            Kind::BoundaryEvent if !has_outline && change.attribute() == Some("cancelActivity") => {
                let interrupted =
                    |model: &Model| model.get(handle).and_then(Element::cast).is_some_and(Event::is_interrupting);
                if !tx.before(interrupted) {
                    rejoin_handler(tx, handle)?;
                }
            }
            Kind::LinkEventDefinition if change.attribute() == Some("name") => rename_link(tx, handle)?,
            _ => {}
        }
    }
    Ok(())
}

fn is_empty(model: &Model, flow: Handle) -> bool {
    model.get(flow).and_then(Element::cast).is_some_and(is_empty_parallel_branch)
}

/// Drops a parallel branch that a move emptied, and its gateways too if they then have nothing to do.
fn drop_branch(tx: &mut Transaction<'_>, flow: Handle) -> Done {
    let gateways = tx.element(flow)?.ends().map(|(split, join)| handles([split, join])).unwrap_or_default();
    discard(tx, &[flow])?;
    gateways.into_iter().try_for_each(|gateway| dissolve(tx, gateway))
}

/// Turns a flow out of a compensation boundary event into what BPMN asks for: an association to a marked activity.
fn wire_compensation(tx: &mut Transaction<'_>, flow: Handle) -> Done {
    let view: SequenceFlow<'_> = tx.view(flow)?;
    let (Some(event), Some(handler)) = (view.source().filter(|it| is_compensation_boundary(**it)), view.target())
    else {
        return Ok(());
    };
    let is_own_end = |node: &FlowNode<'_>| is_plain_end(*node) && node.incoming().len() == 1;
    let after: Vec<_> = handler.outgoing().into_iter().filter_map(|flow| flow.target()).collect();
    let is_alone = event.outgoing().len() == 1 && handler.incoming().len() == 1 && after.iter().all(is_own_end);
    if !handler.kind().is_activity() || !is_alone {
        let reason = format!(
            "needs a single activity with no other flows as its handler, which {handler} is not; several steps can go \
            in a sub-process"
        );
        return Err(ModelError::unsuitable(event, reason));
    }
    let (event, handler, obsolete) = (event.handle(), handler.handle(), [handles(after), vec![flow]].concat());
    discard(tx, &obsolete)?;
    tx.set_attribute(handler, "isForCompensation", Some("true"))?;
    let link = tx.add_association(event, handler)?;
    tx.set_attribute(link, "associationDirection", Some("One"))
}

/// Lets a boundary event that was for compensation until `trigger` was removed reach its handler by a flow.
fn unwire_compensation(tx: &mut Transaction<'_>, trigger: Handle) -> Done {
    if tx.model().get(trigger).is_none_or(|it| it.kind() != Kind::CompensateEventDefinition) {
        return Ok(());
    }
    let event = tx.before(|model| Some(model.get(trigger)?.parent()?.handle())).and_then(|it| tx.element(it).ok());
    let Some(event) = event.filter(|it| it.kind() == Kind::BoundaryEvent && !is_compensation_boundary(*it)) else {
        return Ok(());
    };
    let is_own = |handler: &Element<'_>| {
        handler.flag("isForCompensation") == Some(true)
            && !handler.associations().filter_map(|it| it.source()).any(is_compensation_boundary)
    };
    let link = event.associations().find_map(|link| Some((link.handle(), link.target().filter(is_own)?.handle())));
    let (Some((link, handler)), event) = (link, event.handle()) else { return Ok(()) };
    tx.remove(link)?;
    tx.set_attribute(handler, "isForCompensation", None)?;
    tx.connect(event, handler).map(drop)
}

/// Gives the other ends of a renamed link its new name, unless it now has a partner under that name.
fn rename_link(tx: &mut Transaction<'_>, trigger: Handle) -> Done {
    let name_in = |model: &Model| model.get(trigger)?.attribute("name").map(str::to_owned);
    let (Some(old), Some(new)) = (tx.before(name_in), name_in(tx.model())) else { return Ok(()) };
    let event = tx.element(trigger)?.parent().ok_or(ModelError::Gone)?;
    let events = event.parent().into_iter().flat_map(Element::children).filter_map(Element::cast::<Event<'_>>);
    let links: Vec<_> = events.filter_map(|it| Some((it.kind(), it.trigger(Kind::LinkEventDefinition)?))).collect();
    let has_partner = links.iter().any(|(kind, link)| *kind != event.kind() && link.attribute("name") == Some(&new));
    let stale = links.iter().filter(|(_, link)| !has_partner && link.attribute("name") == Some(&old));
    let stale: Vec<_> = stale.map(|(_, link)| link.handle()).collect();
    stale.into_iter().try_for_each(|link| tx.set_attribute(link, "name", Some(&new)))
}
