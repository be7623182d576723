//! The errors of rendering.

/// An error that prevents rendering a picture. Faults in the model itself are not errors: they are reported as warnings
/// ([`Note`](crate::Note)s) with the picture.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The model has no diagram that matches the one given to
    /// [`Renderer::with_diagram`](crate::Renderer::with_diagram).
    #[error("there is no diagram `{wanted}`; {}", offer(.choices))]
    #[non_exhaustive]
    UnknownDiagram {
        /// The id, name or number by which a diagram was requested for rendering, and which matches none in the BPMN
        /// model.
        wanted: String,
        /// A description of each diagram in the model: its number, and the process or other element that it shows.
        choices: Vec<String>,
    },
    /// The picture cannot be cropped, because the diagram shows none of the elements given to
    /// [`Renderer::with_crop`](crate::Renderer::with_crop). Contains their ids.
    #[error("nothing to crop to: the diagram does not show `{}`; check the ids, or pick another diagram", .0.join("`, `"))]
    NothingSelected(Vec<String>),
    /// The given text cannot be parsed as a [`Color`](crate::Color).
    #[error("{0:?} is not a colour; write it as #rrggbb, as rgb(r, g, b) or by a basic name such as red")]
    BadColor(String),
    /// The scale requested for a PNG is not a positive, finite number.
    #[error("{0} is not a scale; give a positive number, such as 2")]
    BadScale(f64),
    /// Rasterising the picture to a PNG failed. Contains the cause.
    #[error("the picture cannot be made a PNG: {0}; crop it, or use SVG")]
    Raster(String),
    /// The font file at this place in a list, counted from 0, cannot be used.
    #[error("font {} is no TrueType or OpenType font", .0 + 1)]
    BadFont(usize),
}

fn offer(choices: &[String]) -> String {
    if choices.is_empty() {
        "lay the model out first".to_owned()
    } else {
        format!("pick one of {}", choices.join(", "))
    }
}
