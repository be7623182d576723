//! Writing vendor data where the schema allows it, and never in a namespace that the schema checks.

use super::Transaction;
use crate::syntax::{Content, Form, Namespace, Vocabulary};
use crate::{Element, Handle, Kind, ModelError, VendorElement};

impl Transaction<'_> {
    /// Appends a vendor element to the `extensionElements` of `parent`, which is created if necessary, and returns the
    /// new element. If `parent` is itself a vendor element, the new one is appended directly to it.
    ///
    /// # Errors
    /// If `parent` cannot hold vendor data, a name is illegal, or a namespace is one of BPMN's or XML's own.
    pub fn add_vendor_element(&mut self, parent: Handle, element: &VendorElement) -> Result<Handle, ModelError> {
        let holder = match self.element(parent)?.kind() {
            Kind::Foreign | Kind::ExtensionElements => parent,
            _ => self.part(parent, Kind::ExtensionElements)?,
        };
        let last = self.element(holder)?.children().last().map(Element::handle);
        self.write_vendor_tree(holder, last.or(self.model.tree.node(holder).last), element)
    }

    /// Replaces the vendor element `old` (XML inside `extensionElements`) with `new`, and returns the element now in
    /// its place. If the two are equal, nothing changes and `old` is returned.
    ///
    /// # Errors
    /// If `old` is not a vendor element, and otherwise as for [`Transaction::add_vendor_element`].
    pub fn replace_vendor_element(&mut self, old: Handle, new: &VendorElement) -> Result<Handle, ModelError> {
        let holder = self.vendor_holder(old)?;
        if VendorElement::read(self.element(old)?).is_ok_and(|present| present == *new) {
            return Ok(old);
        }
        let written = self.write_vendor_tree(holder, Some(old), new)?;
        self.remove(old)?;
        Ok(written)
    }

    /// Removes a vendor element. The enclosing `extensionElements` is removed too if that leaves it completely empty,
    /// without even a comment.
    ///
    /// # Errors
    /// If the element is not a vendor element.
    pub fn remove_vendor_element(&mut self, element: Handle) -> Result<(), ModelError> {
        let holder = self.vendor_holder(element)?;
        self.remove(element)?;
        let (tree, left) = (&self.model.tree, self.element(holder)?);
        let is_empty = tree.children(holder).all(|child| tree.node(child).content.form == Form::Text)
            && left.text().trim().is_empty()
            && left.attributes().next().is_none();
        if is_empty && left.kind() == Kind::ExtensionElements { self.remove(holder) } else { Ok(()) }
    }

    /// Sets a vendor's namespaced attribute on an element, or removes it if `value` is `None`. Unlike
    /// [`Transaction::set_attribute_in`], this refuses what would violate the BPMN schema.
    ///
    /// # Errors
    /// If the schema allows no vendor attributes on the element, or `namespace` is not a URI or is one of BPMN's or
    /// XML's own.
    pub fn set_vendor_attribute(
        &mut self,
        element: Handle,
        namespace: &str,
        name: &str,
        value: Option<&str>,
    ) -> Result<(), ModelError> {
        self.require_vendor_namespace(namespace)?;
        let view = self.element(element)?;
        let is_open = matches!(
            view.kind(),
            Kind::Definitions | Kind::Foreign | Kind::Plane | Kind::Shape | Kind::Edge | Kind::Label
        );
        if value.is_some() && !is_open && !view.kind().holds(Kind::ExtensionElements) {
            return Err(ModelError::unsuitable(view, "takes no vendor attributes; use the element around it"));
        }
        self.set_attribute_in(element, namespace, name, value)
    }

    /// Adds an empty element of any namespace to `parent`. Inside vendor data it follows `after`, or comes first if
    /// that is `None`. Elsewhere it must be one of BPMN's own, and goes where the schema puts it.
    #[doc(hidden)]
    pub fn add_named(
        &mut self,
        parent: Handle,
        after: Option<Handle>,
        namespace: &str,
        name: &str,
    ) -> Result<Handle, ModelError> {
        let (namespace, value) = (self.namespace(namespace)?, self.store_name(name)?);
        if !Vocabulary::is_opaque(self.element(parent)?.kind()) {
            return self.add_part(parent, Vocabulary::kind(namespace, name));
        }
        let handle = self.model.tree.create(Content { namespace, value, ..Content::new(Form::Element) });
        self.attach(handle, parent, after);
        Ok(handle)
    }

    fn vendor_holder(&self, element: Handle) -> Result<Handle, ModelError> {
        let element = self.element(element)?;
        let holder = element.parent().filter(|_| element.kind() == Kind::Foreign);
        holder.map(Element::handle).ok_or_else(|| ModelError::unsuitable(element, "is not a vendor element"))
    }

    fn write_vendor_tree(
        &mut self,
        holder: Handle,
        after: Option<Handle>,
        top: &VendorElement,
    ) -> Result<Handle, ModelError> {
        let written = self.write_vendor_tag(holder, after, top)?;
        let mut open = vec![(written, top)];
        while let Some((parent, element)) = open.pop() {
            for child in &element.children {
                open.push((self.write_vendor_tag(parent, self.model.tree.node(parent).last, child)?, child));
            }
        }
        Ok(written)
    }

    /// Writes an element without its children.
    fn write_vendor_tag(
        &mut self,
        parent: Handle,
        after: Option<Handle>,
        element: &VendorElement,
    ) -> Result<Handle, ModelError> {
        // The schema lets a vendor's own elements hold ones without a namespace.
        if !element.namespace.is_empty() || self.element(parent)?.kind() != Kind::Foreign {
            self.require_vendor_namespace(&element.namespace)?;
        }
        let handle = self.add_named(parent, after, &element.namespace, &element.name)?;
        for (name, value) in element.attributes() {
            match name.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
                Some((namespace, name)) => self.set_vendor_attribute(handle, namespace, name, Some(value))?,
                None => self.set_attribute(handle, name, Some(value))?,
            }
        }
        self.set_text(handle, &element.text)?;
        Ok(handle)
    }

    fn require_vendor_namespace(&self, uri: &str) -> Result<(), ModelError> {
        use Namespace as N;
        let reserved = [N::XMLNS, N::XML, N::XSI, N::MODEL, N::BPMNDI, N::DC, N::DI];
        let declared = || self.model.root().declared_namespaces();
        let is_uri = uri.contains(':') && !uri.contains(|c: char| c.is_whitespace() || "<>\"{}|\\^`".contains(c));
        let fault = if reserved.iter().any(|&namespace| self.model.tree.uri(namespace) == uri) {
            format!("`{uri}` belongs to BPMN or XML itself; give a vendor's namespace")
        } else if is_uri || !uri.is_empty() && declared().any(|(_, known)| known == uri) {
            return Ok(());
        } else if let Some((_, meant)) = declared().find(|(prefix, _)| !uri.is_empty() && *prefix == uri) {
            format!("`{uri}` is a prefix; give its namespace, `{meant}`")
        } else {
            format!("`{uri}` is not a namespace; give a URI, such as `http://camunda.org/schema/1.0/bpmn`")
        };
        Err(ModelError::Arguments(fault))
    }
}
