//! Agentic message flows get ends that an engine can throw and catch, and a message that pairs them.

use bpmn_ir::outline::{EventReference, Step};
use bpmn_ir::{Element, Event, Handle, Kind, MessageFlow, ModelError, Task};

use super::plan::Merge;
use super::{Done, Rewriter};
use crate::Strategy;
use crate::agent::name;

/// The message of an event, or of a send or receive task.
pub(super) fn message_of(end: Element<'_>) -> Option<Element<'_>> {
    end.cast()
        .and_then(Task::message)
        .or_else(|| end.cast::<Event<'_>>()?.trigger(Kind::MessageEventDefinition)?.subject())
}

pub(super) fn handles_messages(end: Element<'_>) -> bool {
    let has_trigger = |event: Event<'_>| event.trigger(Kind::MessageEventDefinition).is_some();
    matches!(end.kind(), Kind::SendTask | Kind::ReceiveTask) || end.cast().is_some_and(has_trigger)
}

impl Rewriter<'_> {
    fn ends(&self, flow: Handle) -> Done<(Element<'_>, Element<'_>)> {
        self.tx.element(flow)?.ends().ok_or(ModelError::Gone)
    }

    pub(super) fn ensure_trigger(&mut self, event: Handle) -> Done<Handle> {
        let is_plain = self.tx.view::<Event<'_>>(event)?.triggers().next().is_none();
        if is_plain {
            self.tx.set_fields(event, &Step::default().with_event_definition(Kind::MessageEventDefinition))?;
        }
        Ok(event)
    }

    /// Adds the events that wait for the replies of a merge, and returns the node after which all have arrived. The
    /// replies share one message, so they may come in any order. For `fastest`, only the first is waited for here.
    pub(super) fn receiver(&mut self, merge: &Merge) -> Done<Handle> {
        let Some((&first, others)) = merge.replies.split_first() else { return Ok(merge.end) };
        let end = self.tx.element(merge.end)?;
        let asks_itself = end.kind().is_activity() && end.message_flows().any(|flow| flow.source() == Some(end));
        let mut receiver = if asks_itself && end.kind() != Kind::ReceiveTask {
            let event = self.after(merge.end, Kind::IntermediateCatchEvent, "reply", "Reply received")?;
            self.ensure_trigger(event)?
        } else {
            self.catcher(merge.end, "Reply received")?
        };
        self.retarget(first, receiver)?;
        self.message(first)?;
        let message = message_of(self.tx.element(receiver)?).map(Element::handle);
        for &reply in others {
            if merge.strategy != Strategy::Fastest {
                receiver = self.after(receiver, Kind::IntermediateCatchEvent, "next", "Next reply received")?;
                self.wait_for(receiver, message)?;
            }
            self.retarget(reply, receiver)?;
            self.message(reply)?;
        }
        Ok(receiver)
    }

    /// Makes a new catch event wait for a message, and for this one if it is known.
    pub(super) fn wait_for(&mut self, event: Handle, message: Option<Handle>) -> Done {
        self.ensure_trigger(event)?;
        message.map_or(Ok(()), |message| self.carry(event, message))
    }

    fn retarget(&mut self, flow: Handle, target: Handle) -> Done {
        self.tx.set_ends(flow, self.ends(flow)?.0.handle(), target)
    }

    /// The node itself if it can wait for a message, and else a new event before it.
    fn catcher(&mut self, node: Handle, label: &str) -> Done<Handle> {
        match self.tx.element(node)?.kind() {
            Kind::Participant | Kind::ReceiveTask => Ok(node),
            kind if kind.is_event() => self.ensure_trigger(node),
            _ => {
                let kind =
                    if self.incoming(node)?.is_empty() { Kind::StartEvent } else { Kind::IntermediateCatchEvent };
                let event = self.before(node, kind, "catch", label)?;
                self.ensure_trigger(event)
            }
        }
    }

    fn thrower(&mut self, node: Handle) -> Done<Handle> {
        match self.tx.element(node)?.kind() {
            Kind::Participant | Kind::SendTask => Ok(node),
            kind if kind.is_event() => self.ensure_trigger(node),
            _ => {
                let event = self.after(node, Kind::IntermediateThrowEvent, "throw", "Message sent")?;
                self.ensure_trigger(event)
            }
        }
    }

    pub(super) fn message(&mut self, flow: Handle) -> Done {
        let (source, target) = self.ends(flow).map(|(source, target)| (source.handle(), target.handle()))?;
        let (source, target) = (self.thrower(source)?, self.catcher(target, "Request received")?);
        self.tx.set_ends(flow, source, target)?;
        self.pair(flow)
    }

    /// Gives both ends of a flow the same message: that of its target, of its source, its own, or a new one.
    pub(super) fn pair(&mut self, flow: Handle) -> Done {
        let view: MessageFlow<'_> = self.tx.view(flow)?;
        let (source, target) = self.ends(flow)?;
        let known = message_of(target).or(message_of(source)).or(view.message()).map(Element::handle);
        let ends: Vec<_> =
            [source, target].into_iter().filter(|&end| handles_messages(end)).map(Element::handle).collect();
        let message = match known {
            Some(message) => message,
            None if ends.is_empty() => return Ok(()),
            None => self.new_message(flow)?,
        };
        ends.into_iter().try_for_each(|end| self.carry(end, message))
    }

    /// Gives each further receiver of what `sender` throws an event and a message of its own.
    pub(super) fn send_one_by_one(&mut self, sender: Handle) -> Done {
        let view = self.tx.element(sender)?;
        let is_sent =
            |flow: &MessageFlow<'_>| flow.source() == Some(view) && flow.target().is_some_and(handles_messages);
        let flows: Vec<_> = view.message_flows().filter(is_sent).skip(1).map(|flow| flow.handle()).collect();
        let is_end = view.kind() == Kind::EndEvent;
        for flow in flows {
            let add = if is_end { Self::before } else { Self::after };
            let event = add(self, sender, Kind::IntermediateThrowEvent, "throw", "Message sent")?;
            let target = self.ends(flow)?.1;
            let (is_shared, receiver) = (target.message_flows().nth(1).is_some(), target.handle());
            // A receiver with other senders must keep the message that those send.
            let kept = message_of(target).filter(|_| is_shared).map(Element::handle);
            let message = kept.map_or_else(|| self.new_message(flow), Ok)?;
            self.ensure_trigger(event)?;
            self.tx.set_ends(flow, event, receiver)?;
            [event, receiver].into_iter().try_for_each(|end| self.carry(end, message))?;
        }
        Ok(())
    }

    /// Adds a message named after `namesake`. Engines match messages by name, so the name is made unique.
    pub(super) fn new_message(&mut self, namesake: Handle) -> Done<Handle> {
        let (root, stem) = (self.tx.model().root(), name(self.tx.element(namesake)?));
        let mut names = std::iter::once(stem.clone()).chain((2..).map(|twin| format!("{stem} {twin}")));
        let name =
            names.find(|name| root.children_of(Kind::Message).all(|it| it.label() != Some(name))).unwrap_or_default();
        let message = self.tx.add(root.handle(), Kind::Message)?;
        self.tx.set_label(message, &name).map(|()| message)
    }

    pub(super) fn carry(&mut self, end: Handle, message: Handle) -> Done {
        let id = self.tx.ensure_id(message)?;
        if self.tx.element(message)?.label().is_none() {
            self.tx.set_label(message, &id)?;
        }
        self.tx.set_fields(end, &Step::default().with_event_reference(EventReference::default().with_id(id)))
    }
}
