//! Data and artifacts.

use std::borrow::Cow;

use crate::{Element, FlowNode, Kind};

view! {
    /// A data object or data store as it appears in a process.
    DataReference: Element, "a data object or data store", Kind::is_data_reference
}

impl<'m> DataReference<'m> {
    /// The object or store itself, which several references may share.
    pub fn definition(self) -> Option<Element<'m>> {
        self.target_of("dataObjectRef").or_else(|| self.target_of("dataStoreRef"))
    }

    /// The state that the data is in here, such as "approved".
    pub fn state(self) -> Option<&'m str> {
        self.child(Kind::DataState)?.label()
    }
}

view! {
    /// The link from data to a node that reads it, or from a node to the data that it writes.
    DataAssociation: Element, "a data association", |kind| matches!(kind, Kind::DataInputAssociation | Kind::DataOutputAssociation)
}

impl<'m> DataAssociation<'m> {
    /// Whether the node reads.
    pub fn is_input(self) -> bool {
        self.kind() == Kind::DataInputAssociation
    }

    /// The node that reads or writes.
    pub fn node(self) -> Option<FlowNode<'m>> {
        self.parent()?.cast()
    }

    /// What is read or written: mostly a [`DataReference`], else a property or an input or output of the process.
    pub fn data(self) -> Option<Element<'m>> {
        self.child(if self.is_input() { Kind::SourceRef } else { Kind::TargetRef })?.text_target()
    }
}

view! {
    /// A note on the diagram.
    Annotation: Element, "an annotation", |kind| kind == Kind::TextAnnotation
}

impl<'m> Annotation<'m> {
    /// What it says.
    pub fn text(self) -> Cow<'m, str> {
        self.text_of(Kind::Text).unwrap_or_default()
    }
}

view! {
    /// A dotted line: to an annotation, or from a compensation event to its handler.
    Association: Element, "an association", |kind| kind == Kind::Association
}

impl<'m> Association<'m> {
    /// Where it starts.
    pub fn source(self) -> Option<Element<'m>> {
        self.target_of("sourceRef")
    }

    /// Where it ends.
    pub fn target(self) -> Option<Element<'m>> {
        self.target_of("targetRef")
    }
}

view! {
    /// A frame around elements, with no effect on the flow.
    Group: Element, "a group", |kind| kind == Kind::Group
}

impl<'m> Group<'m> {
    /// Its heading, which is the value of its category.
    pub fn heading(self) -> Option<&'m str> {
        self.target_of("categoryValueRef")?.attribute("value")
    }
}

impl<'m> Element<'m> {
    /// The associations that start here, and then those that end here.
    pub fn associations(self) -> impl Iterator<Item = Association<'m>> {
        ["sourceRef", "targetRef"]
            .into_iter()
            .flat_map(move |end| self.referrers_by(Kind::Association, end))
            .map(Association)
    }

    /// Where a sequence flow, message flow, association or data association starts and ends, as it is drawn.
    pub fn ends(self) -> Option<(Self, Self)> {
        let Some(link) = self.cast::<DataAssociation<'m>>() else {
            return self.target_of("sourceRef").zip(self.target_of("targetRef"));
        };
        if link.is_input() { link.data().zip(link.parent()) } else { link.parent().zip(link.data()) }
    }
}
