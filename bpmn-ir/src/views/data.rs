//! Data and artifacts.

use std::borrow::Cow;

use crate::{Element, FlowNode, Kind};

view! {
    /// Typed, read-only access to a data object reference or data store reference: one appearance of a piece of data in
    /// a process.
    DataReference: Element, "a data object or data store", Kind::is_data_reference
}

impl<'m> DataReference<'m> {
    /// Returns the data object or data store that this reference points to. Several references may share it.
    pub fn definition(self) -> Option<Element<'m>> {
        self.target_of("dataObjectRef").or_else(|| self.target_of("dataStoreRef"))
    }

    /// Returns the name of this reference's data state, such as "approved".
    pub fn state(self) -> Option<&'m str> {
        self.child(Kind::DataState)?.label()
    }
}

view! {
    /// Typed, read-only access to a data input or output association, which links a flow node to data that it reads or
    /// writes.
    DataAssociation: Element, "a data association", |kind| matches!(kind, Kind::DataInputAssociation | Kind::DataOutputAssociation)
}

impl<'m> DataAssociation<'m> {
    /// Returns `true` for a data input association (the node reads the data), and `false` for an output association.
    pub fn is_input(self) -> bool {
        self.kind() == Kind::DataInputAssociation
    }

    /// Returns the flow node that owns this association, and so reads or writes the data.
    pub fn node(self) -> Option<FlowNode<'m>> {
        self.parent()?.cast()
    }

    /// Returns the data that is read or written through this association. This is usually a [`DataReference`], but can
    /// be a property, or a data input or output of the process.
    pub fn data(self) -> Option<Element<'m>> {
        self.child(if self.is_input() { Kind::SourceRef } else { Kind::TargetRef })?.text_target()
    }
}

view! {
    /// Typed, read-only access to a `textAnnotation` element: a note on the diagram.
    Annotation: Element, "an annotation", |kind| kind == Kind::TextAnnotation
}

impl<'m> Annotation<'m> {
    /// Returns the text of this annotation, which is empty if it has none.
    pub fn text(self) -> Cow<'m, str> {
        self.text_of(Kind::Text).unwrap_or_default()
    }
}

view! {
    /// Typed, read-only access to an `association` element: a dotted line to a text annotation, or from a compensation
    /// event to its handler.
    Association: Element, "an association", |kind| kind == Kind::Association
}

impl<'m> Association<'m> {
    /// Returns the element at which this association starts.
    pub fn source(self) -> Option<Element<'m>> {
        self.target_of("sourceRef")
    }

    /// Returns the element at which this association ends.
    pub fn target(self) -> Option<Element<'m>> {
        self.target_of("targetRef")
    }
}

view! {
    /// Typed, read-only access to a `group` element: a frame drawn around other elements, with no effect on the flow.
    Group: Element, "a group", |kind| kind == Kind::Group
}

impl<'m> Group<'m> {
    /// Returns the heading of this group, which BPMN stores as the group's category value.
    pub fn heading(self) -> Option<&'m str> {
        self.target_of("categoryValueRef")?.attribute("value")
    }
}

impl<'m> Element<'m> {
    /// Returns the associations that start at this element, followed by those that end at it.
    pub fn associations(self) -> impl Iterator<Item = Association<'m>> {
        ["sourceRef", "targetRef"]
            .into_iter()
            .flat_map(move |end| self.referrers_by(Kind::Association, end))
            .map(Association)
    }

    /// Returns the source and target of this element if it is a sequence flow, message flow, association or data
    /// association. For a data association they are the data and the flow node, in the direction of the arrow.
    pub fn ends(self) -> Option<(Self, Self)> {
        let Some(link) = self.cast::<DataAssociation<'m>>() else {
            return self.target_of("sourceRef").zip(self.target_of("targetRef"));
        };
        if link.is_input() { link.data().zip(link.parent()) } else { link.parent().zip(link.data()) }
    }
}
