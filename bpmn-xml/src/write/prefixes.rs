//! Which prefix stands for which namespace, at the place that is being written.

use std::borrow::Cow;

use bpmn_ir::is_legal_id;
use bpmn_ir::syntax::{Content, Namespace, Tree};

use super::style::Style;

pub(super) struct Prefixes<'t> {
    tree: &'t Tree,
    /// Prefixes and their namespace names, from the outside in.
    bindings: Vec<(&'t str, &'t str)>,
    /// The prefixes that the file lacks, which must be declared on the root.
    added: Vec<(String, Namespace)>,
}

impl<'t> Prefixes<'t> {
    pub(super) fn new(tree: &'t Tree) -> Self {
        Self { tree, bindings: vec![("", ""), ("xml", tree.uri(Namespace::XML))], added: Vec::new() }
    }

    /// Brings an element's namespace declarations into scope. Pass the result to [`Prefixes::leave`].
    pub(super) fn enter(&mut self, content: &Content) -> usize {
        let (tree, outer) = (self.tree, self.bindings.len());
        let declarations = tree.attributes_of(content).iter().filter(|a| a.namespace == Namespace::XMLNS);
        self.bindings.extend(declarations.map(|a| (tree.str(a.local), tree.str(a.value))));
        outer
    }

    pub(super) fn leave(&mut self, outer: usize) {
        self.bindings.truncate(outer);
    }

    pub(super) fn is_bound(&self, prefix: &str, namespace: Namespace) -> bool {
        let innermost = self.bindings.iter().rfind(|(bound, _)| *bound == prefix);
        innermost.is_some_and(|(_, uri)| *uri == self.tree.uri(namespace))
    }

    pub(super) fn for_element(&mut self, namespace: Namespace, preferred: Option<Cow<'t, str>>) -> Cow<'t, str> {
        match preferred.filter(|preferred| self.is_bound(preferred, namespace)) {
            Some(preferred) => preferred,
            None if namespace == Namespace::NONE || self.is_bound("", namespace) => "".into(),
            None => self.for_attribute(namespace),
        }
    }

    /// Returns whether an element needs `xmlns=""`, because it has no namespace while a default namespace is in scope.
    /// If so, records that declaration.
    pub(super) fn undeclare_default(&mut self, namespace: Namespace) -> bool {
        let must = namespace == Namespace::NONE && !self.is_bound("", namespace);
        if must {
            self.bindings.push(("", ""));
        }
        must
    }

    pub(super) fn for_attribute(&mut self, namespace: Namespace) -> Cow<'t, str> {
        if let Some(&(prefix, _)) =
            self.bindings.iter().find(|(prefix, _)| !prefix.is_empty() && self.is_bound(prefix, namespace))
        {
            return prefix.into();
        }
        if let Some((prefix, _)) = self.added.iter().find(|(_, added)| *added == namespace) {
            return prefix.clone().into();
        }
        let (tree, usual) = (self.tree, usual_prefix(namespace, self.tree.uri(namespace)));
        // The prefix must be unused in the whole file, or a nested element could shadow it.
        let declared = tree.attributes.iter().filter(|a| a.namespace == Namespace::XMLNS);
        let rivals = declared.filter(|a| tree.str(a.value) != tree.uri(namespace)).map(|a| tree.str(a.local));
        let taken: Vec<_> = rivals.chain(self.added.iter().map(|(prefix, _)| &**prefix)).collect();
        let mut candidates = std::iter::once(usual.clone()).chain((2..).map(|number| format!("{usual}{number}")));
        let prefix = candidates.find(|prefix| !taken.contains(&&**prefix)).unwrap_or(usual.clone());
        self.added.push((prefix.clone(), namespace));
        prefix.into()
    }

    pub(super) fn declarations(&self, style: &Style<'_>) -> String {
        let mut out = String::new();
        for (prefix, namespace) in &self.added {
            out.extend([" xmlns:", prefix, "=", style.quote]);
            style.attribute_value(&mut out, self.tree.uri(*namespace), style.quote);
            out.push_str(style.quote);
        }
        out
    }
}

/// Returns the customary prefix of a namespace. For a vendor's, that is the last distinctive word of its URI.
fn usual_prefix(namespace: Namespace, uri: &str) -> String {
    const COMMON: [&str; 12] =
        ["http", "https", "urn", "www", "com", "org", "net", "io", "schema", "bpmn", "ns", "spec"];
    let is_own = |word: &&str| is_legal_id(word) && !COMMON.contains(word) && !word.starts_with("xml");
    let uri = uri.to_ascii_lowercase();
    let prefix = match namespace {
        Namespace::MODEL => "bpmn",
        Namespace::BPMNDI => "bpmndi",
        Namespace::DC => "dc",
        Namespace::DI => "di",
        Namespace::XSI => "xsi",
        _ => uri.rsplit(|c: char| !c.is_ascii_alphanumeric()).find(is_own).unwrap_or("ext"),
    };
    prefix.to_owned()
}
