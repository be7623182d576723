//! The brief: a diagram as compact text, for a person or a language model to read at a glance.

mod excerpt;
mod lines;

use std::fmt;

use lines::Line;

use crate::outline::read::{Naming, Reader};
use crate::{Extensions, Model, ModelError};

/// A diagram as indented text, one line for each element. It displays as that text.
///
/// Long ids that mean nothing give way to short names, which [`Model::find`] and so every operation accept. A short
/// name derives from its element's id, so no other edit changes it or passes it on.
///
/// ```
/// use bpmn_ir::outline::Outline;
/// use bpmn_ir::{Brief, Extensions};
///
/// let json = r#"[{"type": "startEvent", "id": "start"}, {"type": "userTask", "id": "pack", "label": "Pack order"}]"#;
/// let model = Outline::parse(json, &Extensions::new())?.to_model(&Extensions::new())?;
/// assert_eq!(Brief::of(&model, &Extensions::new())?.to_string(), "start startEvent\npack userTask \"Pack order\"\n");
/// # Ok::<(), bpmn_ir::ModelError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Brief<'m> {
    model: &'m Model,
    lines: Vec<Line>,
    notices: Vec<String>,
}

impl<'m> Brief<'m> {
    /// The brief of a whole model.
    ///
    /// # Errors
    /// If it is nested too deep for an [`Outline`](crate::outline::Outline).
    pub fn of(model: &'m Model, extensions: &Extensions) -> Result<Self, ModelError> {
        let mut reader = Reader::new(model, extensions, Naming::Short);
        let outline = reader.outline()?;
        Ok(Self { model, lines: lines::of(&outline, model, &reader.elements, extensions), notices: reader.notices })
    }

    /// What a broken file has that the brief cannot show.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }
}

impl fmt::Display for Brief<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(out, "{line}"))
    }
}
