//! The file as a canvas such as bpmn-js needs it, and the way back.

use super::{Document, Error};
use crate::ir::{Changes, Diagram};

impl Document {
    /// Returns the file as text that a strict canvas, such as bpmn-js, can read: without an XML declaration, with
    /// plain ids in all references, and with each expanded sub-process marked so. Give it to the canvas only, and
    /// [carry](Document::carry) its changes back.
    ///
    /// # Errors
    /// If the diagram has reached its size limit.
    pub fn canvas_xml(&self) -> Result<String, Error> {
        let mut copy = self.model().clone();
        let mut tx = copy.transaction();
        for reference in self.model().root().descendants().flat_map(|element| element.references()) {
            let id = reference.target().and_then(|target| target.id());
            // What is called is a mere text to a canvas, and it would copy a shortened one into pasted elements.
            let Some(id) = id.filter(|_| reference.attribute() != Some("calledElement")) else { continue };
            match reference.attribute() {
                Some(attribute) => tx.set_attribute(reference.holder().handle(), attribute, Some(id))?,
                None => tx.set_text(reference.holder().handle(), id)?,
            }
        }
        for shape in self.model().diagrams().flat_map(Diagram::shapes).filter(|shape| shape.is_expanded_unmarked()) {
            tx.set_expanded(shape.handle(), true)?;
        }
        tx.commit();
        let xml = crate::xml::write_string(&copy);
        let body = xml.strip_prefix("<?xml ").and_then(|rest| rest.split_once("?>")).map(|(_, body)| body.to_owned());
        Ok(body.unwrap_or(xml))
    }

    /// Carries edits that were made on a canvas into this diagram, as [`Editor::carry`](crate::edit::Editor::carry) does.
    /// `before` and `after` are the XML that the canvas wrote before and after them.
    ///
    /// # Errors
    /// If a text is not BPMN, and otherwise as for that method.
    pub fn carry(&mut self, before: &str, after: &str, renamed: &[(&str, &str)]) -> Result<Changes, Error> {
        let reader = self.options.reader();
        let (before, after) = (reader.read_str(before)?, reader.read_str(after)?);
        Ok(self.editor().carry(&before, &after, renamed)?)
    }
}
