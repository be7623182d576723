//! Serializes a tree. Nodes that still have their source text are copied, and the others are formatted in the file's
//! style.

mod prefixes;
mod style;
mod tag;

use std::borrow::Cow;

use bpmn_ir::Handle;
use bpmn_ir::syntax::{Content, Form, Tree};
use prefixes::Prefixes;
use style::{Style, last_line};

pub(crate) fn print(tree: &Tree) -> String {
    let document = Open { element: Tree::DOCUMENT, ..Open::default() };
    let out = String::with_capacity(tree.source_length + 1024);
    let mut writer =
        Writer { tree, out, style: Style::of(tree), prefixes: Prefixes::new(tree), open: vec![document], root_end: 0 };
    let mut cursor = tree.node(Tree::DOCUMENT).first;
    while !writer.open.is_empty() {
        cursor = match cursor {
            Some(handle) => writer.enter(handle),
            None => writer.leave(),
        };
    }
    let declarations = writer.prefixes.declarations(&writer.style);
    writer.out.insert_str(writer.root_end, &declarations);
    writer.out
}

struct Writer<'t> {
    tree: &'t Tree,
    out: String,
    style: Style<'t>,
    prefixes: Prefixes<'t>,
    open: Vec<Open<'t>>,
    /// The offset at which the root's attributes end, where further namespaces are declared.
    root_end: usize,
}

/// An element whose end tag is still to come.
struct Open<'t> {
    element: Handle,
    /// The white space before its start tag.
    lead: Cow<'t, str>,
    /// The white space before its latest child element, which a new sibling copies.
    child_lead: Option<Cow<'t, str>>,
    /// Its prefix, if its tags are written anew instead of being copied.
    respelled: Option<Cow<'t, str>>,
    /// Whether it or an element around it was moved, so that its old indentation and prefixes may not fit.
    is_moved: bool,
    has_text: bool,
    outer_bindings: usize,
}

impl Default for Open<'_> {
    fn default() -> Self {
        let (lead, child_lead, respelled) = Default::default();
        Self {
            element: Tree::DOCUMENT,
            lead,
            child_lead,
            respelled,
            is_moved: false,
            has_text: false,
            outer_bindings: 0,
        }
    }
}

impl<'t> Writer<'t> {
    /// Writes a node up to its children, and returns the node to go on with.
    fn enter(&mut self, handle: Handle) -> Option<Handle> {
        let node = self.tree.node(handle);
        let content = &node.content;
        if content.form == Form::Text {
            self.text(content);
            return node.next;
        }
        let lead = self.lead(content);
        self.out.push_str(&lead);
        if content.form == Form::Markup {
            self.out.push_str(content.start.map_or("", |span| self.tree.str(span)));
            return node.next;
        }
        let is_moved = self.parent().is_moved || content.lead.is_none() && content.start.is_some();
        self.parent().child_lead = Some(lead.clone());
        let outer_bindings = self.prefixes.enter(content);
        let respelled = self.start_tag(node, is_moved);
        self.open.push(Open { element: handle, lead, respelled, is_moved, outer_bindings, ..Open::default() });
        node.first
    }

    /// Ends the innermost open element, and returns its next sibling.
    fn leave(&mut self) -> Option<Handle> {
        let open = self.open.pop()?;
        let node = self.tree.node(open.element);
        let content = &node.content;
        self.prefixes.leave(open.outer_bindings);
        let end = content.end.map(|end| self.tree.str(end));
        let last = node.last.map(|last| &self.tree.node(last).content);
        if content.form == Form::Document {
            self.out.push_str(end.unwrap_or(self.style.line_end));
        } else if end.is_some() || last.is_some() {
            let end = end.unwrap_or_default();
            let (trail, tag) = end.split_at(end.len() - end.trim_ascii_start().len());
            let was_empty =
                trail.is_empty() && self.tree.node(node.first.unwrap_or(open.element)).content.lead.is_none();
            let is_indented = open.child_lead.as_deref().and_then(last_line).is_some();
            if last.is_some_and(|last| last.form == Form::Text) {
                // White space here would become part of the text.
            } else if is_indented && (was_empty || open.is_moved && last_line(trail).is_some()) {
                self.out.push_str(last_line(&open.lead).unwrap_or(self.style.line_end));
            } else {
                self.out.push_str(trail);
            }
            self.end_tag(content, open.respelled.as_deref(), tag);
        }
        node.next
    }

    fn parent(&mut self) -> &mut Open<'t> {
        let last = self.open.len() - 1;
        &mut self.open[last]
    }

    /// Returns the white space to write before a node: its own, or that of its siblings, or one level deeper than its
    /// parent's.
    fn lead(&self, content: &Content) -> Cow<'t, str> {
        let (tree, parent) = (self.tree, &self.open[self.open.len() - 1]);
        match content.lead.map(|lead| tree.str(lead)) {
            Some(own) if !parent.is_moved || last_line(own).is_none() => return own.into(),
            _ if parent.has_text => return "".into(),
            _ if self.open.len() == 1 => return self.style.line_end.into(),
            _ => {}
        }
        let siblings = tree.children(parent.element).map(|child| &tree.node(child).content);
        let mut spelled = siblings.filter(|c| c.form == Form::Element && !parent.is_moved).filter_map(|c| c.lead);
        let sibling = parent.child_lead.as_deref().or_else(|| spelled.next().map(|lead| tree.str(lead)));
        match (sibling, last_line(&parent.lead)) {
            (Some(sibling), _) => last_line(sibling).unwrap_or(sibling).to_owned().into(),
            (None, Some(indent)) => format!("{indent}{}", self.style.step).into(),
            (None, None) if self.open.len() == 2 => format!("{}{}", self.style.line_end, self.style.step).into(),
            (None, None) => "".into(),
        }
    }

    fn text(&mut self, content: &Content) {
        self.parent().has_text = true;
        match content.start.map(|start| self.tree.str(start)) {
            Some(spelling) if !content.edited => self.out.push_str(spelling),
            old => {
                let was_cdata = old.is_some_and(|old| old.contains("<![CDATA["));
                self.style.text(&mut self.out, self.tree.str(content.value), was_cdata);
            }
        }
    }
}
