//! The names by which a small model knows the elements of a diagram.

use bpmn_edit::Editor;
use bpmn_ir::{Brief, Element, Handle, Kind, Model, ModelError, SequenceFlow};

use crate::words::plain;

pub(super) struct Names {
    pub(super) elements: Vec<(String, Handle, Kind)>,
    pub(super) branches: Vec<String>,
}

impl Names {
    pub(super) fn of(editor: &Editor) -> Result<Self, ModelError> {
        let model = editor.model();
        let brief = Brief::by_labels(model, editor.extensions())?;
        let elements =
            brief.names().filter_map(|(name, handle)| Some((name.to_owned(), handle, model.get(handle)?.kind())));
        let mut branches: Vec<_> =
            model.all::<SequenceFlow<'_>>().filter_map(|flow| flow.label()).map(bpmn_ir::text::one_line).collect();
        branches.sort();
        branches.dedup();
        Ok(Self { elements: elements.collect(), branches })
    }

    /// The element with this name or, since a user's spelling may have crept in, with nearly this name.
    pub(super) fn find<'m>(&self, model: &'m Model, name: &str) -> Option<Element<'m>> {
        let present = || {
            let elements = self.elements.iter().rev().filter_map(|(name, handle, _)| Some((name, model.get(*handle)?)));
            elements.filter(|(_, element)| !element.is_removed())
        };
        let exact = present().find(|(known, _)| *known == name);
        exact.or_else(|| present().rfind(|(known, _)| bare(known) == bare(name))).map(|(_, element)| element)
    }
}

fn bare(name: &str) -> String {
    plain(name).split(' ').filter(|word| *word != "the").collect()
}
