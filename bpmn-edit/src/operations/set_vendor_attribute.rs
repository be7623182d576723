use bpmn_ir::{Element, ModelError, Transaction};

use crate::vendor::holder;

arguments! {
    /// Sets or removes an attribute in a vendor's namespace.
    ///
    /// The file's own prefix for the namespace is used, and one is declared if it has none. The namespaces of BPMN
    /// and XML themselves are refused.
    SetVendorAttribute {
        /// The id of the element whose vendor attribute is set or removed. `ID/loop`, `ID/event_definition` and
        /// `ID/shape` name parts of an element that have no id.
        element_id: String => "The element to change.",
        /// The XML namespace of the vendor attribute to set or remove, as a URI and not a prefix.
        namespace: String => "The URI of the vendor's namespace, not its prefix.",
        /// The name of the vendor attribute to set or remove, without a namespace prefix.
        name: String => "The attribute's name, without a prefix.",
        /// The new value of the vendor attribute. An empty value removes the attribute.
        value: String => "Its value. An empty one removes it.",
    } optional {}
}

impl SetVendorAttribute {
    pub(super) const EXAMPLE: &str = r#"{"element_id": "check", "namespace": "http://camunda.org/schema/1.0/bpmn", "name": "asyncBefore", "value": "true"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let value = Some(self.value.as_str()).filter(|value| !value.is_empty());
        let is_removed_there =
            |it: Element<'_>| value.is_none() && it.attribute_in(&self.namespace, &self.name).is_some();
        let element = holder(tx.model(), &self.element_id, (&self.namespace, &self.name), is_removed_there)?.handle();
        tx.set_vendor_attribute(element, &self.namespace, &self.name, value)
    }
}
