//! An open diagram.

use std::hash::Hasher;

use siphasher::sip::SipHasher13;

use super::{Error, ErrorKind, Options};
use crate::edit::{Choices, Editor, Merge, Outcome};
use crate::engines::Engine;
use crate::ir::outline::Outline;
use crate::ir::{Brief, Extensions, Model, Problem};
use crate::layout::AutoLayout;

/// A BPMN diagram that is open for editing, exporting and drawing. It holds an [`Editor`] with the undo history, and
/// the [`Options`] that all its calls follow.
#[derive(Debug)]
pub struct Document {
    pub(super) editor: Editor,
    pub(super) options: Options,
}

impl Document {
    /// Opens `model` for editing, with an empty undo history. `options` say how it is edited, validated and drawn.
    pub fn new(model: Model, options: Options) -> Self {
        Self { editor: options.editor(model), options }
    }

    /// Opens an empty diagram, to be filled by edits and then completed by [`Document::finish`]. If `options` name a
    /// process engine, the diagram is marked for it, and no edit is refused for a setting that the engine still needs.
    pub fn blank(options: Options) -> Self {
        let Some(engine) = options.engine() else { return Self::new(Model::new(), options) };
        Self { editor: options.clone().with_engine(None).editor(engine.new_model()), options }
    }

    /// Completes a new diagram. If its options name a process engine, it is made executable there, with placeholders
    /// for the settings that it lacks. Returns a note on each placeholder, and the diagram's validation problems.
    /// The undo history is cleared.
    ///
    /// # Errors
    /// If the diagram says that it is for another engine, or has reached its size limit.
    pub fn finish(&mut self) -> Result<(Vec<String>, Vec<Problem>), Error> {
        let (mut model, mut notes) = (self.model().clone(), Vec::new());
        if let Some(engine) = self.options.engine() {
            let own = Engine::of(&model).filter(|own| !engine.namespaces().contains(&own.namespaces()[0]));
            if let Some(own) = own {
                let cause = format!("the diagram's `platform` is {own}, and the engine is set to {engine}");
                return Err(Error::new(ErrorKind::Refused, cause));
            }
            let mut tx = model.transaction().with_extensions(self.options.extensions().clone());
            engine.make_executable(&mut tx)?;
            notes = tx.commit().notes().to_vec();
        }
        self.editor = self.options.editor(model);
        Ok((notes, self.editor.check()))
    }

    /// Returns this document's BPMN model, with all edits made so far.
    pub fn model(&self) -> &Model {
        self.editor.model()
    }

    /// Returns this diagram's [`Editor`], with which to change it, undo changes and validate it.
    pub fn editor(&mut self) -> &mut Editor {
        &mut self.editor
    }

    /// Returns the diagram as nested JSON (an [`Outline`]), and a warning for each invalid part of the BPMN file that
    /// the JSON cannot show.
    ///
    /// # Errors
    /// If the diagram is nested too deep to be written as JSON.
    pub fn outline(&self) -> Result<(Outline, Vec<String>), Error> {
        Ok(Outline::of(self.model(), self.options.extensions())?)
    }

    /// Returns the diagram as compact text for a prompt (a [`Brief`]), and a warning for each invalid part of the BPMN
    /// file that the text cannot show. If `around` or `budget` is given, the text is cut to `budget` bytes (2,000 by
    /// default), keeping what is nearest to the elements with the ids in `around`, or else the beginning.
    ///
    /// # Errors
    /// If an id names no element, or the diagram is nested too deep to be written as text.
    pub fn brief(&self, around: &[String], budget: Option<usize>) -> Result<(String, Vec<String>), Error> {
        self.brief_with(self.options.extensions(), around, budget)
    }

    /// Returns the diagram as compact text, as [`Document::brief`] does, with each element's engine settings.
    ///
    /// # Errors
    /// As for [`Document::brief`].
    pub fn brief_with_settings(
        &self,
        around: &[String],
        budget: Option<usize>,
    ) -> Result<(String, Vec<String>), Error> {
        self.brief_with(&self.options.extensions().clone().showing_all(), around, budget)
    }

    fn brief_with(
        &self,
        extensions: &Extensions,
        around: &[String],
        budget: Option<usize>,
    ) -> Result<(String, Vec<String>), Error> {
        /// About a screen of text.
        const EXCERPT: usize = 2000;
        let brief = Brief::with_chosen_ids(self.model(), extensions)?;
        let elements = around.iter().map(|id| self.model().find(id).map(|element| element.handle()));
        let elements = elements.collect::<Result<Vec<_>, _>>()?;
        let text = match budget.or((!around.is_empty()).then_some(EXCERPT)) {
            Some(budget) => brief.excerpt(&elements, budget),
            None => brief.to_string(),
        };
        Ok((text, brief.notes().to_vec()))
    }

    /// Lays the diagram out automatically, replacing all its shapes and edges (BPMN DI) as one undo step. The process
    /// itself does not change.
    ///
    /// # Errors
    /// As for [`Editor::edit`].
    pub fn lay_out(&mut self) -> Result<Outcome, Error> {
        Ok(self.editor.edit(|tx| AutoLayout::new().draw(tx))?)
    }

    /// Lays out one `BPMNDiagram` anew, as one undo step, and leaves the others. `id` is its own, or that of the process,
    /// collaboration or sub-process that it shows.
    ///
    /// # Errors
    /// If no diagram has or shows the id, and otherwise as for [`Editor::edit`].
    pub fn lay_out_diagram(&mut self, id: &str) -> Result<Outcome, Error> {
        Ok(self.editor.edit(|tx| AutoLayout::new().draw_diagram(tx, tx.model().find_diagram(id)?.handle()))?)
    }

    /// Merges this diagram, "ours", with `theirs`, both of which were made from `base`. This diagram stays as it is.
    ///
    /// # Errors
    /// As for [`Editor::merge`].
    pub fn merge(&self, base: &Model, theirs: &Model, choices: &Choices) -> Result<Merge, Error> {
        let [old, own, other] = [base, self.model(), theirs].map(crate::xml::write);
        if (old == own || old == other || own == other) && *choices == Choices::new() {
            return Ok(Merge::of_one_side(if old == own { theirs } else { self.model() }.clone()));
        }
        // What the file's engine would refuse is a conflict, and so is a deadlock that it would deploy.
        let inferred =
            [base, self.model(), theirs].into_iter().find_map(Engine::of).filter(|it| Engine::CHECKED.contains(it));
        let engine = self.options.engine().or(inferred);
        let strict = engine.map(|_| self.options.clone().with_engine(engine).editor_with(self.model().clone(), false));
        Ok(strict.as_ref().unwrap_or(&self.editor).merge(base, theirs, choices)?)
    }

    /// Draws this diagram, cropped to the elements with the ids in `around` if there are any, and with those in
    /// `highlight` tinted blue. An id may also be the short alias that stands for it in the diagram's text summary for
    /// prompts ([`Brief`]).
    ///
    /// # Errors
    /// If an id names no element, or one that the diagram does not show.
    #[cfg(feature = "render")]
    pub fn picture(&self, around: &[String], highlight: &[String]) -> Result<crate::render::Picture, Error> {
        self.picture_of(None, around, highlight)
    }

    /// `diagram` is as for [`Renderer::with_diagram`](crate::render::Renderer::with_diagram).
    #[cfg(feature = "render")]
    pub(super) fn picture_of(
        &self,
        diagram: Option<&str>,
        around: &[String],
        highlight: &[String],
    ) -> Result<crate::render::Picture, Error> {
        use crate::render::{Color, Highlight, Renderer};
        let ids = |names: &[String]| -> Result<Vec<&str>, Error> {
            let elements = names.iter().map(|name| self.model().find(name)).collect::<Result<Vec<_>, _>>()?;
            Ok(elements.iter().filter_map(|element| element.id()).collect())
        };
        let renderer =
            diagram.into_iter().fold(self.options.renderer(), Renderer::with_diagram).with_crop(ids(around)?);
        Ok(crate::picture(self.model(), &renderer.with_highlight(ids(highlight)?, Highlight::tint(Color::BLUE)))?)
    }

    /// Returns whether a proposal with this `basis` was made for the diagram as it is now.
    pub(super) fn has_basis(&self, basis: &str) -> bool {
        basis == self.editor.basis() || basis == self.hash_of_bytes()
    }

    /// The basis that proposals of the first release carry: SipHash-1-3 of the file's length and bytes.
    fn hash_of_bytes(&self) -> String {
        let (bytes, mut hasher) = (crate::xml::write(self.model()), SipHasher13::new());
        hasher.write(&(bytes.len() as u32).to_le_bytes());
        hasher.write(&bytes);
        format!("{:016x}", hasher.finish())
    }
}
