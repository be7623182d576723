//! Pools, lanes and the messages between pools.

use crate::{Element, FlowNode, Kind, Process};

view! {
    /// Typed, read-only access to a `collaboration` element: a set of pools and the message flows between them.
    Collaboration: Element, "a collaboration", |kind| kind == Kind::Collaboration
}

impl<'m> Collaboration<'m> {
    /// Returns the pools (participants) of this collaboration.
    pub fn pools(self) -> impl Iterator<Item = Pool<'m>> {
        self.0.children_as()
    }

    /// Returns the message flows of this collaboration.
    pub fn message_flows(self) -> impl Iterator<Item = MessageFlow<'m>> {
        self.0.children_as()
    }
}

view! {
    /// Typed, read-only access to a `participant` element, which is drawn as a pool.
    Pool: Element, "a pool", |kind| kind == Kind::Participant
}

impl<'m> Pool<'m> {
    /// Returns the process that this pool contains, or `None` for a black box pool.
    pub fn process(self) -> Option<Process<'m>> {
        self.target_of("processRef")?.cast()
    }
}

view! {
    /// Typed, read-only access to a `lane` element, which groups the flow nodes of a process, usually by who performs
    /// them.
    Lane: Element, "a lane", |kind| kind == Kind::Lane
}

impl<'m> Lane<'m> {
    /// Returns the flow nodes that this lane lists in `flowNodeRef`. Some modeling tools also list the nodes of nested
    /// lanes there, and others do not.
    pub fn nodes(self) -> impl Iterator<Item = FlowNode<'m>> {
        self.children_of(Kind::FlowNodeRef).filter_map(|entry| entry.text_target()?.cast())
    }

    /// Returns the lanes nested directly in this lane.
    pub fn lanes(self) -> impl Iterator<Item = Self> {
        self.children_of(Kind::ChildLaneSet).flat_map(Element::children_as)
    }

    /// Returns the lane that this lane is nested in, or `None` for a top-level lane.
    pub fn outer_lane(self) -> Option<Self> {
        self.parent()?.parent()?.cast()
    }
}

view! {
    /// Typed, read-only access to a `messageFlow` element, which carries a message from one pool to another.
    MessageFlow: Element, "a message flow", |kind| kind == Kind::MessageFlow
}

impl<'m> MessageFlow<'m> {
    /// Returns the pool or flow node that sends the message.
    pub fn source(self) -> Option<Element<'m>> {
        self.target_of("sourceRef")
    }

    /// Returns the pool or flow node that receives the message.
    pub fn target(self) -> Option<Element<'m>> {
        self.target_of("targetRef")
    }

    /// Returns the `message` element that this message flow refers to.
    pub fn message(self) -> Option<Element<'m>> {
        self.target_of("messageRef")
    }
}

impl<'m> Element<'m> {
    /// Returns the message flows that start at this element, followed by those that end at it.
    pub fn message_flows(self) -> impl Iterator<Item = MessageFlow<'m>> {
        ["sourceRef", "targetRef"]
            .into_iter()
            .flat_map(move |end| self.referrers_by(Kind::MessageFlow, end))
            .map(MessageFlow)
    }
}
