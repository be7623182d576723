//! The public form of a changed field: which field it is, and its old and new values.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The old and new values of one field of a BPMN element, as part of a [`Difference`](crate::Difference).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FieldChange {
    field: Field,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    path: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    keyed_path: String,
    old: Vec<FieldValue>,
    new: Vec<FieldValue>,
    /// Whether this is the key of an added or removed entry, which the keyed paths of its other values show already.
    #[serde(skip)]
    pub(crate) repeats_key: bool,
}

// The model gives only finite coordinates, so no value is NaN.
impl Eq for FieldChange {}

/// A property of a BPMN element, or of its drawing, in which two models can differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Field {
    /// An element's `id` attribute. A change to it appears in the [`Report`](crate::Report) of an edit, whereas a
    /// comparison of two models lists it in [`Diff::changed_ids`](crate::Diff::changed_ids).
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
    /// A standard BPMN attribute or text that no other variant covers, such as a condition. [`FieldChange::path`] says
    /// which one changed.
    Setting,
    /// An attribute or text of a vendor's extension, such as Camunda's `topic`. [`FieldChange::path`] says which one
    /// changed.
    Vendor,
    /// What comes directly before a flow node that was moved. The old values are the nodes that it no longer follows,
    /// and the new values are those that it now follows. All are named as they are after the change.
    Predecessors,
    /// How many consecutive flow nodes moved together, the first one included. Present only if there are several.
    MovedSteps,
    /// The position of a lane or pool among its siblings, counted from 1 and skipping siblings that only one of the two
    /// compared models has. The order is that of the drawing, or of the XML if there is no drawing.
    Order,
    /// The position of a lane or pool among its siblings in the XML, counted from 1. A change to it is reported only if
    /// the order in the drawing stayed the same.
    FileOrder,
    /// The way an element is written in XML, reported if an edit rewrote it without changing its meaning. Such a
    /// [`FieldChange`] has no old or new values.
    Spelling,
    /// The top left corner of the element's shape.
    Position,
    /// The width and height of the element's shape.
    Size,
    /// The centre of the element's label in the drawing.
    LabelPosition,
    /// Whether a sub-process is drawn expanded.
    Expanded,
    /// A colour of an element's shape or edge, as lower-case text. [`FieldChange::path`] says which colour changed:
    /// `fill`, `stroke` or `text`.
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
    /// The id of a process in a comparison of two models. Unlike other ids it has a meaning outside the file, since
    /// call activities and applications start a process by its id.
    ProcessId,
    /// The sequence flows out of an exclusive gateway, in the order in which their conditions are tested. It leaves out
    /// the default flow, and flows that only one of the two compared models has.
    ConditionOrder,
    /// The order of the entries in a vendor's list, such as input mappings or listeners. [`FieldChange::path`] says
    /// which list. Each entry is given by a value that distinguishes it, or else by its old place from 1.
    ListOrder,
    /// An attribute of an element's shape or edge that no other variant covers, such as `isHorizontal`.
    /// [`FieldChange::path`] says which one changed.
    Style,
}

/// One value that a [`Field`] of a BPMN element has in the old or the new model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[non_exhaustive]
pub enum FieldValue {
    /// A text, such as a label or a condition, at its full length.
    Text(String),
    /// The value of a vendor's attribute, or the text of a vendor's element.
    #[non_exhaustive]
    Vendor {
        /// The value of the vendor-specific XML attribute, or the text inside the vendor-specific XML element.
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
    /// A whole number: how many shapes or flow nodes a change concerns, or the position of a lane or pool among its
    /// siblings, counted from 1.
    Count(usize),
    /// The value of a yes-or-no property of an element, such as whether a sub-process is drawn expanded.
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
        let (old, new) = (Vec::from_iter(old), Vec::from_iter(new));
        Self { field, path: String::new(), keyed_path: String::new(), old, new, repeats_key: false }
    }

    pub(crate) fn at(self, path: &str) -> Self {
        Self { path: path.to_owned(), ..self }
    }

    pub(crate) fn in_entry(self, keyed_path: String) -> Self {
        Self { keyed_path, ..self }
    }

    pub(crate) fn is_in_entry(&self) -> bool {
        !self.keyed_path.is_empty()
    }

    /// Returns which property of a BPMN element this change is about, such as its label or its lane.
    pub fn field(&self) -> Field {
        self.field
    }

    /// Returns which BPMN attribute, vendor data or colour changed, as the names of the nested XML elements and the
    /// attribute in words, such as `timer time duration`. It is empty if [`FieldChange::field`] alone identifies the
    /// property, as for a label.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Returns [`FieldChange::path`] with the key of each list entry on the way in brackets, such as
    /// `ioMapping input[total] source`. An entry without a key has its place in the list, counted from 1.
    pub fn keyed_path(&self) -> &str {
        if self.is_in_entry() { &self.keyed_path } else { &self.path }
    }

    /// Returns the values that an element's property had before this change: none if it was absent, and several if it
    /// occurred more than once.
    pub fn old_values(&self) -> &[FieldValue] {
        &self.old
    }

    /// Returns the values that an element's property has after this change: none if it is absent, and several if it
    /// occurs more than once.
    pub fn new_values(&self) -> &[FieldValue] {
        &self.new
    }
}
