//! The brief: a diagram as compact text, for a person or a language model to read at a glance.

mod excerpt;
mod labels;
mod lines;

use std::fmt;

use lines::Line;
use rustc_hash::FxHashMap;

use crate::outline::read::{Naming, Reader};
use crate::{Extensions, Handle, Model, ModelError};

/// A compact text summary of a diagram, with one indented line for each element, meant for people and language models.
/// `Display` prints the text.
///
/// Long generated ids are replaced by short names, which [`Model::find`] and all edit operations accept. A short name
/// is a hash of its element's id, so edits to other elements do not change it or reassign it.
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
    names: Vec<(String, Handle)>,
    notes: Vec<String>,
}

impl<'m> Brief<'m> {
    /// Creates the brief (a compact text summary, one line for each element) of a whole BPMN model. The lines include
    /// the custom data that the plug-ins in `extensions` can read.
    ///
    /// # Errors
    /// [`ModelError::Unsuitable`] if sub-processes or lanes are nested more than about 50 levels deep.
    pub fn of(model: &'m Model, extensions: &Extensions) -> Result<Self, ModelError> {
        Self::read(model, extensions, Naming::Short, false)
    }

    /// Creates a brief (a compact text summary) of `model` for a reader who knows the file, with the custom data that
    /// `extensions` can read. Unlike [`Brief::of`], it gives the id of each process, keeps every id that a person seems
    /// to have chosen, however long, and escapes the characters that could control a terminal.
    ///
    /// # Errors
    /// As for [`Brief::of`].
    pub fn with_chosen_ids(model: &'m Model, extensions: &Extensions) -> Result<Self, ModelError> {
        let mut brief = Self::read(model, extensions, Naming::Chosen, false)?;
        for line in &mut brief.lines {
            line.text = crate::text::with_controls_escaped(&line.text).into_owned();
        }
        Ok(brief)
    }

    /// Creates a brief (a compact text summary) of `model`, with the custom data that `extensions` can read, that names
    /// elements by label instead of id, since small language models copy labels more reliably. A missing label is
    /// generated, and a repeated one is numbered.
    ///
    /// Edit operations do not accept these names; use [`Brief::names`] to map them back to elements.
    ///
    /// # Errors
    /// As for [`Brief::of`].
    pub fn by_labels(model: &'m Model, extensions: &Extensions) -> Result<Self, ModelError> {
        Self::read(model, extensions, Naming::Short, true)
    }

    fn read(model: &'m Model, extensions: &Extensions, naming: Naming, by_labels: bool) -> Result<Self, ModelError> {
        let extensions = &extensions.shown();
        let mut reader = Reader::new(model, extensions, naming);
        let outline = reader.outline()?;
        let print = |labels: Option<&_>| lines::of(&outline, model, &reader.elements, labels, extensions, naming);
        let mut lines = print(None);
        let shown = lines.iter().filter(|line| line.is_element).filter_map(|line| line.element);
        let names = if by_labels {
            let labels = labels::distinct(model, shown);
            lines = print(Some(&labels.iter().map(|(name, element)| (*element, name.clone())).collect()));
            labels
        } else {
            let ids: FxHashMap<_, _> = reader.elements.iter().map(|(id, element)| (element, id)).collect();
            shown.filter_map(|element| Some(((*ids.get(&element)?).clone(), element))).collect()
        };
        Ok(Self { model, lines, names, notes: reader.notes })
    }

    /// Iterates over the BPMN elements in this text summary of a diagram, in line order. Each pair is the string that
    /// identifies an element in the text (its id, a short substitute for that or, after [`Brief::by_labels`], its
    /// label) and the element's [`Handle`] (its key in the BPMN model).
    pub fn names(&self) -> impl Iterator<Item = (&str, Handle)> {
        self.names.iter().map(|(name, element)| (name.as_str(), *element))
    }

    /// Returns messages about the parts of the BPMN model that this text summary of it had to leave out or rename, such
    /// as a flow without a target.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

impl fmt::Display for Brief<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(out, "{line}"))
    }
}
