//! Pools, lanes and the messages between pools.

use crate::{Element, FlowNode, Kind, Process};

view! {
    /// A set of pools and the messages between them.
    Collaboration: Element, "a collaboration", |kind| kind == Kind::Collaboration
}

impl<'m> Collaboration<'m> {
    /// Its pools.
    pub fn pools(self) -> impl Iterator<Item = Pool<'m>> {
        self.0.children_as()
    }

    /// Its message flows.
    pub fn message_flows(self) -> impl Iterator<Item = MessageFlow<'m>> {
        self.0.children_as()
    }
}

view! {
    /// A participant.
    Pool: Element, "a pool", |kind| kind == Kind::Participant
}

impl<'m> Pool<'m> {
    /// Its process. A black box has none.
    pub fn process(self) -> Option<Process<'m>> {
        self.target_of("processRef")?.cast()
    }
}

view! {
    /// A lane.
    Lane: Element, "a lane", |kind| kind == Kind::Lane
}

impl<'m> Lane<'m> {
    /// The flow nodes that it lists. Tools differ on whether that includes those of nested lanes.
    pub fn nodes(self) -> impl Iterator<Item = FlowNode<'m>> {
        self.children_of(Kind::FlowNodeRef).filter_map(|entry| entry.text_target()?.cast())
    }

    /// The lanes nested directly in it.
    pub fn lanes(self) -> impl Iterator<Item = Self> {
        self.children_of(Kind::ChildLaneSet).flat_map(Element::children_as)
    }

    /// The lane that it is nested in.
    pub fn outer_lane(self) -> Option<Self> {
        self.parent()?.parent()?.cast()
    }
}

view! {
    /// A message from one pool to another.
    MessageFlow: Element, "a message flow", |kind| kind == Kind::MessageFlow
}

impl<'m> MessageFlow<'m> {
    /// The pool or flow node that sends.
    pub fn source(self) -> Option<Element<'m>> {
        self.target_of("sourceRef")
    }

    /// The pool or flow node that receives.
    pub fn target(self) -> Option<Element<'m>> {
        self.target_of("targetRef")
    }

    /// The message that it carries.
    pub fn message(self) -> Option<Element<'m>> {
        self.target_of("messageRef")
    }
}

impl<'m> Element<'m> {
    /// The message flows that start here, and then those that end here.
    pub fn message_flows(self) -> impl Iterator<Item = MessageFlow<'m>> {
        ["sourceRef", "targetRef"]
            .into_iter()
            .flat_map(move |end| self.referrers_by(Kind::MessageFlow, end))
            .map(MessageFlow)
    }
}
