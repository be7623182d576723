//! The brief: a diagram as compact text, for a person or a language model to read at a glance.

mod excerpt;
mod labels;
mod lines;

use std::fmt;

use lines::Line;
use rustc_hash::FxHashMap;

use crate::outline::read::{Naming, Reader};
use crate::{Extensions, Handle, Model, ModelError};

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
    names: Vec<(String, Handle)>,
    notes: Vec<String>,
}

impl<'m> Brief<'m> {
    /// The brief of a whole model.
    ///
    /// # Errors
    /// If it is nested too deep for an [`Outline`](crate::outline::Outline).
    pub fn of(model: &'m Model, extensions: &Extensions) -> Result<Self, ModelError> {
        Self::read(model, extensions, false)
    }

    /// The brief with labels in place of ids, which small language models copy far better. Operations do not take
    /// these names: [`Brief::names`] says what each stands for. A label that is missing is made up, and one that
    /// is shared gets a number.
    ///
    /// # Errors
    /// As for [`Brief::of`].
    pub fn by_labels(model: &'m Model, extensions: &Extensions) -> Result<Self, ModelError> {
        Self::read(model, extensions, true)
    }

    fn read(model: &'m Model, extensions: &Extensions, by_labels: bool) -> Result<Self, ModelError> {
        let mut reader = Reader::new(model, extensions, Naming::Short);
        let outline = reader.outline()?;
        let print = |labels: Option<&_>| lines::of(&outline, model, &reader.elements, labels, extensions);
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

    /// What it calls each element, in the order of its lines.
    pub fn names(&self) -> impl Iterator<Item = (&str, Handle)> {
        self.names.iter().map(|(name, element)| (name.as_str(), *element))
    }

    /// What a broken file has that the brief cannot show.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

impl fmt::Display for Brief<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(out, "{line}"))
    }
}
