//! The public form of a changed field: which field it is, and its old and new values.

use schemars::JsonSchema;
use serde::Serialize;

/// The old and new values of one field of a BPMN element, as part of a [`Difference`](crate::Difference).
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct FieldChange {
    field: Field,
    #[serde(skip_serializing_if = "String::is_empty")]
    path: String,
    old: Vec<FieldValue>,
    new: Vec<FieldValue>,
}

// The model gives only finite coordinates, so no value is NaN.
impl Eq for FieldChange {}

/// A property of a BPMN element, or of its drawing, in which two models can differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Field {
    /// The element's `id` attribute. Only an edit's report has this field; a diff lists changed ids separately.
    Id,
    /// The element's label, which is its `name` attribute.
    Label,
    /// The element's BPMN type in words, such as `user task`.
    Type,
    /// The element at which a flow or association starts.
    Source,
    /// The element at which a flow or association ends.
    Target,
    /// The activity to which a boundary event is attached.
    Host,
    /// The process or sub-process that contains the element.
    Scope,
    /// The lane that contains the element.
    Lane,
    /// The kinds of an event's event definitions, such as `timer` or `message`.
    Trigger,
    /// A standard BPMN attribute or text that has no field of its own, such as a condition. The change's path names it.
    Setting,
    /// An attribute or text of a vendor's extension, such as Camunda's `topic`. The change's path names it.
    Vendor,
    /// The flow nodes that a moved node no longer follows (old) and now follows (new), named as in the new model.
    Predecessors,
    /// How many consecutive flow nodes moved together, the first one included. Present only if there are several.
    MovedSteps,
    /// The place of a lane or pool, from 1, among the siblings that both models have, in the order of the drawing.
    /// Without a drawing, the order of the file counts.
    Order,
    /// The place in the file of a lane or pool, from 1, when its place in the drawing is unchanged.
    FileOrder,
    /// How an element is written in XML, when an edit changed nothing else. This field has no values.
    Spelling,
    /// The top left corner of the element's shape.
    Position,
    /// The width and height of the element's shape.
    Size,
    /// The centre of the element's label in the drawing.
    LabelPosition,
    /// Whether a sub-process is drawn expanded.
    Expanded,
    /// A colour of the element's shape or edge, in lower case. The change's path is `fill`, `stroke` or `text`.
    Colour,
    /// The waypoints of the element's edge.
    Waypoints,
    /// How many shapes and edges show the element.
    Copies,
    /// The distance by which every shape in the drawing has moved. This field has only a new value.
    DrawingOffset,
    /// How many shapes and edges an edit added to the drawing. This field has only a new value.
    AddedShapes,
    /// How many shapes and edges an edit removed from the drawing. This field has only a new value.
    RemovedShapes,
    /// How many existing shapes and edges an edit moved or otherwise changed. This field has only a new value.
    AdjustedShapes,
}

/// One value that a [`Field`] of a BPMN element has in the old or the new model.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
#[non_exhaustive]
pub enum FieldValue {
    /// A text, such as a label or a condition, at its full length.
    Text(String),
    /// The value of a vendor's attribute, or the text of a vendor's element.
    #[non_exhaustive]
    Vendor {
        /// The attribute's value or the element's text.
        text: String,
        /// The URI of the vendor's XML namespace.
        namespace: String,
    },
    /// A reference to another element of the model, such as the target of a flow.
    #[non_exhaustive]
    Element {
        /// The id of the referenced element, if it has one.
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<String>,
        /// The type, label and id of the referenced element, such as `user task "Pack" (pack)`.
        name: String,
        /// The label of the referenced element in quotes, or another short description if it has no label.
        short_name: String,
    },
    /// A number of things, or a place in an order.
    Count(usize),
    /// The value of a field that is either true or false.
    Flag(bool),
    /// A point or a distance in the drawing.
    Point {
        /// The horizontal coordinate in pixels, which grows to the right.
        x: f64,
        /// The vertical coordinate in pixels, which grows downwards.
        y: f64,
    },
    /// The size of a shape in the drawing.
    Size {
        /// The shape's width in pixels.
        width: f64,
        /// The shape's height in pixels.
        height: f64,
    },
}

impl FieldChange {
    pub(crate) fn new(
        field: Field,
        old: impl IntoIterator<Item = FieldValue>,
        new: impl IntoIterator<Item = FieldValue>,
    ) -> Self {
        Self { field, path: String::new(), old: Vec::from_iter(old), new: Vec::from_iter(new) }
    }

    pub(crate) fn at(self, path: &str) -> Self {
        Self { path: path.to_owned(), ..self }
    }

    /// Returns which field of the element changed.
    pub fn field(&self) -> Field {
        self.field
    }

    /// Returns the name of the changed BPMN attribute, vendor data or colour, such as `timer time duration`: the words
    /// for the nested XML elements and the attribute, joined by spaces. It is empty where [`FieldChange::field`] says
    /// it all, as for a label.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Returns the field's values in the old model: none if it was absent, and several if it is repeated.
    pub fn old_values(&self) -> &[FieldValue] {
        &self.old
    }

    /// Returns the field's values in the new model: none if it is absent, and several if it is repeated.
    pub fn new_values(&self) -> &[FieldValue] {
        &self.new
    }
}
