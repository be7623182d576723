use std::collections::BTreeMap;

use bpmn_ir::{Element, ModelError, Transaction, VendorElement};

use crate::vendor::holder;

arguments! {
    /// Sets, replaces or removes one of an element's extension elements, by namespace and name.
    ///
    /// One that exists is replaced whole, in its place. `extensionElements` is made when it is missing, and removed
    /// with the last element in it. The namespaces of BPMN and XML themselves are refused.
    SetVendorElement {
        /// The id of the BPMN element whose extension element is set or removed. `ID/loop` and `ID/event_definition`
        /// name parts of an element that have no id.
        element_id: String => "The element to change.",
        /// The XML namespace of the vendor's extension element to set or remove, as a URI and not a prefix.
        namespace: String => "The URI of the vendor's namespace, not its prefix.",
        /// The tag name of the vendor's extension element to set or remove, without a namespace prefix.
        name: String => "The extension element's name, without a prefix.",
    } optional {
        /// The XML attributes, by name, of the vendor's extension element that this operation writes.
        attributes with_attributes: BTreeMap<String, String> => "Its attributes by name.",
        /// The text content of the vendor's extension element that this operation writes.
        text with_text: String => "The text inside it.",
        /// The XML child elements of the vendor's extension element that this operation writes.
        children with_children: Vec<VendorElement> => "The elements inside it.",
        /// Which extension element to set or remove if the BPMN element has several with the same name, from 0. An
        /// index one past the last adds another.
        index with_index: usize => "Which of several with this name, from 0. One past the last adds another.",
        /// Whether to remove the extension element instead of setting it.
        remove with_remove: bool => "Whether to remove it.",
    }
}

impl SetVendorElement {
    pub(super) const EXAMPLE: &str = r#"{"element_id": "check", "namespace": "http://camunda.org/schema/1.0/bpmn", "name": "executionListener", "attributes": {"event": "end", "delegateExpression": "${audit}"}}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let is_removed_there = |it| self.remove == Some(true) && !matches!(self.choose(it), Ok(None));
        let element = holder(tx.model(), &self.element_id, (&self.namespace, &self.name), is_removed_there)?;
        let (old, element) = (self.choose(element)?.map(Element::handle), element.handle());
        if self.remove == Some(true) {
            if self.attributes.is_some() || self.text.is_some() || self.children.is_some() {
                return Err(ModelError::Arguments(
                    "give `remove`, or `attributes`, `text` and `children`; not both".into(),
                ));
            }
            let Some(old) = old else {
                let reason = format!("has no such `{}` in `{}` to remove", self.name, self.namespace);
                return Err(ModelError::unsuitable(tx.element(element)?, reason));
            };
            return tx.remove_vendor_element(old);
        }
        let new = VendorElement::new(&self.namespace, &self.name).with_text(self.text.clone().unwrap_or_default());
        let new = self.attributes.iter().flatten().fold(new, |new, (name, value)| new.with_attribute(name, value));
        let new = self.children.iter().flatten().cloned().fold(new, VendorElement::with_child);
        match old {
            Some(old) => tx.replace_vendor_element(old, &new).map(drop),
            None => tx.add_vendor_element(element, &new).map(drop),
        }
    }

    /// The extension element that the arguments name, if it exists.
    fn choose<'m>(&self, element: Element<'m>) -> Result<Option<Element<'m>>, ModelError> {
        let name = &self.name;
        let found: Vec<_> =
            element.vendor_elements().filter(|e| e.namespace() == self.namespace && e.local_name() == name).collect();
        let count = found.len();
        match self.index {
            None if count > 1 => {
                let choices = found.iter().enumerate().map(|(index, choice)| {
                    let attributes =
                        choice.attributes().map(|a| format!(" {}={}", a.name(), bpmn_ir::text::quoted(a.value())));
                    format!("{index} for `{name}{}`", attributes.collect::<String>())
                });
                Err(ModelError::ambiguous(format!("{element} has {count} of `{name}`, so give `index`"), choices))
            }
            Some(index) if index > count => {
                Err(ModelError::unsuitable(element, format!("has {count} of `{name}`, so `index` is at most {count}")))
            }
            index => Ok(found.get(index.unwrap_or(0)).copied()),
        }
    }
}
