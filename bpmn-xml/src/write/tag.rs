//! Writes start and end tags. An edited tag keeps the source text of every part that did not change.

use std::borrow::Cow;

use bpmn_ir::Kind;
use bpmn_ir::syntax::{Attribute, Content, Namespace, Node};

use super::Writer;

impl<'t> Writer<'t> {
    /// Writes a start tag. Returns the element's prefix, or `None` if the tag was copied unchanged.
    pub(super) fn start_tag(&mut self, node: &Node, is_moved: bool) -> Option<Cow<'t, str>> {
        let (tree, content) = (self.tree, &node.content);
        let spelled = content.start.map(|start| tree.str(start));
        let (was_empty, is_empty) = (content.end.is_none(), content.end.is_none() && node.first.is_none());
        let is_root = self.open.len() == 1;
        if let Some(spelled) = spelled.filter(|_| !content.edited && !is_moved && !is_root && was_empty == is_empty) {
            self.out.push_str(spelled);
            return None;
        }
        let preferred = spelled.map(prefix_of).map(Cow::from).or_else(|| self.prefix_of_parent());
        let prefix = self.prefixes.for_element(content.namespace, preferred);
        self.out.push('<');
        self.name(&prefix, tree.str(content.value));
        if self.prefixes.undeclare_default(content.namespace) {
            self.out.extend([" xmlns=", self.style.quote, self.style.quote]);
        }
        for attribute in tree.attributes_of(content) {
            self.attribute(attribute, &prefix);
        }
        if is_root {
            self.root_end = self.out.len();
        }
        match spelled {
            Some(spelled) if was_empty == is_empty => {
                let open = spelled.strip_suffix("/>").unwrap_or(&spelled[..spelled.len() - 1]);
                self.out.push_str(&spelled[open.trim_ascii_end().len()..]);
            }
            _ if is_empty => self.out.push_str(self.style.empty_end),
            _ => self.out.push('>'),
        }
        Some(prefix)
    }

    pub(super) fn end_tag(&mut self, content: &Content, respelled: Option<&str>, spelled: &str) {
        let Some(prefix) = respelled else { return self.out.push_str(spelled) };
        self.out.push_str("</");
        self.name(prefix, self.tree.str(content.value));
        self.out.push_str(spelled.find(|c: char| c == '>' || c.is_ascii_whitespace()).map_or(">", |at| &spelled[at..]));
    }

    fn attribute(&mut self, attribute: &Attribute, element_prefix: &str) {
        let tree = self.tree;
        let (namespace, local, value) = (attribute.namespace, tree.str(attribute.local), tree.str(attribute.value));
        let head = attribute.head.map(|head| tree.str(head));
        let quote = head.map_or(self.style.quote, |head| &head[head.len() - 1..]);
        let needs_prefix = namespace != Namespace::NONE && namespace != Namespace::XMLNS;
        match head.filter(|head| !needs_prefix || self.prefixes.is_bound(prefix_of(head), namespace)) {
            Some(head) => self.out.push_str(head),
            None => {
                let prefix = match namespace {
                    Namespace::NONE => "".into(),
                    Namespace::XMLNS => "xmlns".into(),
                    _ => self.prefixes.for_attribute(namespace),
                };
                self.out.push(' ');
                self.name(&prefix, local);
                self.out.extend(["=", quote]);
            }
        }
        // The model stores BPMN's own types without a prefix, so the element's prefix is added here.
        if head.is_none() && (namespace, local) == (Namespace::XSI, "type") && !value.contains(':') {
            self.name(element_prefix, "");
        }
        match attribute.spelling {
            Some(spelling) => self.out.push_str(tree.str(spelling)),
            None => self.style.attribute_value(&mut self.out, value, quote),
        }
        self.out.push_str(quote);
    }

    fn name(&mut self, prefix: &str, local: &str) {
        self.out.extend([prefix, if prefix.is_empty() { "" } else { ":" }, local]);
    }

    fn prefix_of_parent(&self) -> Option<Cow<'t, str>> {
        let parent = self.open.last()?;
        let content = &self.tree.node(parent.element).content;
        let spelled = || {
            content.start.filter(|_| content.kind != Kind::Foreign).map(|start| prefix_of(self.tree.str(start)).into())
        };
        parent.respelled.clone().or_else(spelled)
    }
}

/// Returns the namespace prefix in the source text of a start tag or of an attribute.
fn prefix_of(spelling: &str) -> &str {
    let name = spelling[1..].trim_ascii_start();
    let end = name.find(|c: char| matches!(c, ':' | '=' | '/' | '>') || c.is_ascii_whitespace());
    end.filter(|&end| name[end..].starts_with(':')).map_or("", |end| &name[..end])
}
