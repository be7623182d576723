//! What each flaw of a drawing costs, on one scale, so that routes and whole arrangements can be compared.

/// A flow through a node or out of its pool, or two shapes on top of each other.
pub(crate) const DEFECT: f64 = 5000.0;
pub(crate) const OVER_ARTIFACT: f64 = 200.0;
pub(crate) const CROSSING: f64 = 150.0;
pub(crate) const OVER_LABEL: f64 = 40.0;
pub(crate) const BEND: f64 = 25.0;
/// On top of [`BEND`], where it is close to a shape.
pub(crate) const TIGHT_BEND: f64 = 15.0;

pub(crate) const PIXEL: f64 = 0.08;
/// For each pixel close to a shape.
pub(crate) const NEAR_SHAPE: f64 = 0.15;
/// For each pixel along the border of a pool, lane or group.
pub(crate) const ALONG_BORDER: f64 = 1.0;
/// For each pixel along a flow that goes elsewhere.
pub(crate) const ALONG_FLOW: f64 = 6.0;

/// Docking where the way of the process does not suggest it.
pub(crate) const SIDE_PORT: f64 = 15.0;
pub(crate) const BACK_PORT: f64 = 45.0;
pub(crate) const OFF_CENTER_PORT: f64 = 20.0;
