//! An open diagram.

use std::hash::{DefaultHasher, Hasher};

use super::{Error, Options};
use crate::edit::{Editor, Outcome};
use crate::ir::outline::Outline;
use crate::ir::{Brief, Model};
use crate::layout::AutoLayout;

/// An open diagram: an [`Editor`], and the calls that combine several crates under one set of [`Options`].
#[derive(Debug)]
pub struct Document {
    editor: Editor,
    pub(super) options: Options,
}

impl Document {
    /// Opens a model for editing, with an empty undo history.
    pub fn new(model: Model, options: Options) -> Self {
        Self { editor: options.editor(model), options }
    }

    /// Returns the model in its current state.
    pub fn model(&self) -> &Model {
        self.editor.model()
    }

    /// Returns the editor, to apply operations, undo them, check the model or ask the assistant.
    pub fn editor(&mut self) -> &mut Editor {
        &mut self.editor
    }

    /// Returns the diagram as nested JSON (an [`Outline`]), and a note for each thing in a broken file that the outline
    /// cannot show.
    ///
    /// # Errors
    /// If the diagram is nested too deep for an outline.
    pub fn outline(&self) -> Result<(Outline, Vec<String>), Error> {
        Ok(Outline::of(self.model(), self.options.extensions())?)
    }

    /// Returns the diagram as compact text (a [`Brief`]), and a note for each thing in a broken file that the text
    /// cannot show. With a `budget` in bytes, the text is an excerpt around the elements whose ids are in `around`.
    ///
    /// # Errors
    /// If an id names no element, or the diagram is nested too deep for a brief.
    pub fn brief(&self, around: &[String], budget: Option<usize>) -> Result<(String, Vec<String>), Error> {
        /// About a screen of text.
        const EXCERPT: usize = 2000;
        let brief = Brief::of(self.model(), self.options.extensions())?;
        let elements = around.iter().map(|id| self.model().find(id).map(|element| element.handle()));
        let elements = elements.collect::<Result<Vec<_>, _>>()?;
        let text = match budget.or((!around.is_empty()).then_some(EXCERPT)) {
            Some(budget) => brief.excerpt(&elements, budget),
            None => brief.to_string(),
        };
        Ok((text, brief.notes().to_vec()))
    }

    /// Replaces the drawing with a new one, as one undo step, and changes nothing else.
    ///
    /// # Errors
    /// As for [`Editor::edit`].
    pub fn lay_out(&mut self) -> Result<Outcome, Error> {
        Ok(self.editor.edit(|tx| AutoLayout::new().draw(tx))?)
    }

    /// Draws the main diagram, cropped to the elements with the ids in `around` if there are any, and with those in
    /// `highlight` tinted. An id may be a short name from the brief.
    ///
    /// # Errors
    /// If an id names no element, or one that the diagram does not show.
    #[cfg(feature = "render")]
    pub fn picture(&self, around: &[String], highlight: &[String]) -> Result<crate::render::Picture, Error> {
        use crate::render::{Color, Highlight};
        let ids = |names: &[String]| -> Result<Vec<&str>, Error> {
            let elements = names.iter().map(|name| self.model().find(name)).collect::<Result<Vec<_>, _>>()?;
            Ok(elements.iter().filter_map(|element| element.id()).collect())
        };
        let renderer = self.options.renderer().with_crop(ids(around)?);
        Ok(crate::picture(self.model(), &renderer.with_highlight(ids(highlight)?, Highlight::tint(Color::BLUE)))?)
    }

    /// A hash of the file, which ties a proposal to the state that it was made for.
    pub(super) fn fingerprint(&self) -> String {
        // Stored proposals carry this hash, so the length goes in as 32 bits on every platform.
        let (bytes, mut hasher) = (crate::xml::write(self.model()), DefaultHasher::new());
        hasher.write(&(bytes.len() as u32).to_le_bytes());
        hasher.write(&bytes);
        format!("{:016x}", hasher.finish())
    }
}
