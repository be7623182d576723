//! What an edit asks of the layout, beyond following its changes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Handle;

/// The direction in which the pools and flows of a new drawing run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
#[non_exhaustive]
pub enum Orientation {
    /// From left to right, with pools above each other.
    Horizontal,
    /// From top to bottom, with pools beside each other.
    Vertical,
}

/// A part of the drawing that an edit wants laid out anew. See [`Transaction::request_layout`](crate::Transaction::request_layout).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LayoutRequest {
    /// These nodes and links, and the contents of these pools, lanes and sub-processes.
    Selection(Vec<Handle>),
    /// The `BPMNDiagram` that [has or shows](crate::Model::find_diagram) an id once the edit is drawn, or with `None` the
    /// whole model. Without an orientation, the layout chooses.
    Diagram(Option<String>, Option<Orientation>),
}
