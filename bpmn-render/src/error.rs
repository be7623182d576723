//! Why there is no picture.

/// Why there is no picture. Faults in a model are no errors: see [`Note`](crate::Note).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The model has no such diagram.
    #[error("there is no diagram `{wanted}`; {}", offer(.choices))]
    #[non_exhaustive]
    UnknownDiagram {
        /// What was asked for.
        wanted: String,
        /// The number and the subject of each diagram that there is.
        choices: Vec<String>,
    },
    /// None of the elements to crop to is in the diagram.
    #[error("nothing to crop to: the diagram does not show `{}`; check the ids, or pick another diagram", .0.join("`, `"))]
    NothingSelected(Vec<String>),
    /// A text is not a colour.
    #[error("{0:?} is not a colour; write it as #rrggbb, as rgb(r, g, b) or by a basic name such as red")]
    BadColor(String),
    /// The scale of a PNG is not a positive number.
    #[error("{0} is not a scale; give a positive number, such as 2")]
    BadScale(f64),
    /// The picture could not be turned into pixels.
    #[error("the picture cannot be made a PNG: {0}; crop it, or use SVG")]
    Raster(String),
}

fn offer(choices: &[String]) -> String {
    if choices.is_empty() {
        "lay the model out first".to_owned()
    } else {
        format!("pick one of {}", choices.join(", "))
    }
}
