//! Carries the name, the attributes and the text of one element.

use bpmn_ir::{Attribute, Element, Handle, Kind, ModelError};

use super::pairs::{name, text, without_prefix};
use super::{Carrier, Visit};

const XSI: &str = "http://www.w3.org/2001/XMLSchema-instance";

impl<'m> Carrier<'_, '_, 'm> {
    pub(super) fn update_values(&mut self, visit: &Visit<'m>) -> Result<(), ModelError> {
        let &Visit { new, own, is_made_up, .. } = visit;
        let old = self.old(new);
        if old.is_some_and(|old| name(old) != name(new)) {
            self.retype(own, new)?;
        }
        // The canvas may have fitted or shifted coordinates on import, so they make sense only together.
        let known = old.filter(|_| !is_made_up && !is_geometry(new));
        for attribute in new.attributes().filter(|it| !known.is_some_and(|old| old.attributes().any(|had| had == *it)))
        {
            if let Some(value) = self.value_for_file(visit, attribute)? {
                let namespace = attribute.namespace().unwrap_or_default();
                self.declare(namespace)?;
                self.tx.set_attribute_in(own, namespace, attribute.name(), Some(&value))?;
            }
        }
        for attribute in old.into_iter().flat_map(Element::attributes) {
            let namespace = attribute.namespace().unwrap_or_default();
            let stays = attribute.name() == "id"
                || attribute.name() == "labelStyle"
                || !namespace.is_empty() && self.is_replaced(new);
            if new.attribute_in(namespace, attribute.name()).is_none() && !stays {
                self.tx.set_attribute_in(own, namespace, attribute.name(), None)?;
            }
        }
        if old.filter(|_| !is_made_up).is_none_or(|old| text(old) != text(new)) {
            self.tx.set_text(own, &text(new))?;
        }
        Ok(())
    }

    /// Returns what the file must have for an attribute of the canvas, or `None` if what it has says the same.
    fn value_for_file(&self, visit: &Visit<'m>, attribute: Attribute<'m>) -> Result<Option<String>, ModelError> {
        let (new, own, name) = (visit.new, self.tx.element(visit.own)?, attribute.name());
        if let Some(number) = new.number(name).filter(|_| is_geometry(new)) {
            // bpmn-js shifts shapes and edges to a plane's origin, but not their labels.
            let is_label = new.parent().is_some_and(|parent| parent.kind() == Kind::Label);
            let shift = match name {
                "x" if !is_label => visit.offset.x,
                "y" if !is_label => visit.offset.y,
                _ => 0.0,
            };
            let is_same = own.number(name).is_some_and(|present| (present - number - shift).abs() < 1e-6);
            return Ok((!is_same).then(|| (((number + shift) * 1000.0).round() / 1000.0 + 0.0).to_string()));
        }
        // A shape keeps its id in the file, though the canvas gives a retyped node's another.
        if name == "id" && new.kind().is_drawing() && own.id().is_some() {
            return Ok(None);
        }
        let target = |holder: Element<'_>| {
            holder.references().find(|reference| reference.attribute() == Some(name))?.target().map(Element::handle)
        };
        let drawn = target(new).and_then(|it| self.after.model.get(it)).filter(|it| it.kind().is_drawing());
        if let Some(&shape) = drawn.and_then(|drawn| self.in_file.get(&self.old(drawn)?.handle())) {
            let shape = self.tx.element(shape)?;
            // Some tools name the node where its shape is meant.
            let names_node = own.attribute(name).is_some() && own.attribute(name) == shape.attribute("bpmnElement");
            let is_same = target(own) == Some(shape.handle()) || names_node;
            return Ok((!is_same).then(|| shape.id().unwrap_or(attribute.value()).to_owned()));
        }
        // The writer gives one of BPMN's own types the prefix that it has in the file.
        let is_type = (attribute.namespace(), name) == (Some(XSI), "type") && new.kind() != Kind::Foreign;
        Ok(Some(if is_type { without_prefix(attribute.value()) } else { attribute.value() }.to_owned()))
    }

    /// The canvas leaves out attributes that have their default, so it cannot tell which of them the new type lacks.
    fn retype(&mut self, own: Handle, new: Element<'m>) -> Result<(), ModelError> {
        self.tx.name_like(own, new)?;
        let attributes = self.tx.element(own)?.attributes().filter(|attribute| attribute.namespace().is_none());
        let unfit = attributes.filter(|attribute| !new.kind().holds_attribute(attribute.name()));
        let unfit: Vec<_> = unfit.map(|attribute| attribute.name().to_owned()).collect();
        unfit.iter().try_for_each(|attribute| self.tx.set_attribute(own, attribute, None))
    }

    /// Gives a vendor's namespace that is new to the file the prefix that the canvas has for it.
    pub(super) fn declare(&mut self, namespace: &str) -> Result<(), ModelError> {
        let declared = self.after.model.root().declared_namespaces().find(|&(_, uri)| uri == namespace);
        match declared.filter(|(prefix, _)| !prefix.is_empty() && !self.tx.model().may_use_namespace(namespace)) {
            Some((prefix, uri)) => self.tx.declare_namespace(prefix, uri),
            None => Ok(()),
        }
    }
}

fn is_geometry(element: Element<'_>) -> bool {
    matches!(element.kind(), Kind::Bounds | Kind::Waypoint)
}
