//! The names by which a small model knows the elements of a diagram.

use bpmn_edit::Editor;
use bpmn_ir::text::one_line;
use bpmn_ir::{Brief, Element, FlowNode, Handle, Kind, Lane, Model, ModelError, SequenceFlow};
use serde_json::json;

use super::language::NEWEST;
use crate::dialect::Situation;
use crate::words::{plain, quoted};

/// In the order of the brief, and then of creation.
pub(super) struct Names(Vec<(String, Handle)>);

/// The names that a reply may use, by what they can stand for.
#[derive(Default)]
pub(super) struct Offered {
    pub(super) elements: Vec<String>,
    pub(super) nodes: Vec<String>,
    pub(super) activities: Vec<String>,
    pub(super) gateways: Vec<String>,
    /// A branch is named by its label, or by a node on it.
    pub(super) branches: Vec<String>,
    pub(super) lanes: Vec<String>,
}

impl Names {
    pub(super) fn of(editor: &Editor) -> Result<Self, ModelError> {
        let brief = Brief::by_labels(editor.model(), editor.extensions())?;
        Ok(Self(brief.names().map(|(name, handle)| (name.to_owned(), handle)).collect()))
    }

    pub(super) fn add(&mut self, name: &str, element: Handle) {
        self.0.push((name.to_owned(), element));
    }

    pub(super) fn of_element(&self, element: Handle) -> Option<&str> {
        self.0.iter().find(|(_, known)| *known == element).map(|(name, _)| name.as_str())
    }

    /// The element with this name or else, since a user's spelling may have crept in, with nearly this name. The
    /// diagram's names come before those that the reply has given.
    pub(super) fn find<'m>(&self, model: &'m Model, name: &str) -> Option<Element<'m>> {
        let present = || {
            let elements = self.0.iter().filter_map(|(name, handle)| Some((name, model.get(*handle)?)));
            elements.filter(|(_, element)| !element.is_removed())
        };
        let mut exact = present().filter(|(known, _)| *known == name);
        let exact = if name == NEWEST { exact.next_back() } else { exact.next() };
        exact.or_else(|| present().find(|(known, _)| plain(known) == plain(name))).map(|(_, element)| element)
    }

    /// The names in `diagram`, which may be an excerpt. What the request quotes is offered too, for a step that the same
    /// reply adds.
    pub(super) fn offered(&self, situation: Situation<'_>, diagram: &str) -> Offered {
        let model = situation.editor.model();
        let is_shown = |name: &String| !situation.is_excerpt || diagram.contains(&json!(name).to_string());
        let named = |fits: fn(Element<'_>) -> bool| -> Vec<String> {
            let fitting = self.0.iter().filter(|(_, handle)| model.get(*handle).is_some_and(fits));
            fitting.map(|(name, _)| name.clone()).filter(is_shown).collect()
        };
        let mut unknown = quoted(situation.request);
        unknown.retain(|quote| self.find(model, quote).is_none());
        let or_unknown = |names: Vec<String>| sorted([names, unknown.clone()].concat());
        let flows = model.all::<SequenceFlow<'_>>().filter_map(|flow| flow.label()).map(one_line).filter(is_shown);
        let is_node = |element: Element<'_>| element.kind().is_flow_node();
        let can_branch = |element: Element<'_>| {
            element.kind().is_gateway() || element.cast().is_some_and(|node: FlowNode<'_>| node.outgoing().len() > 1)
        };
        Offered {
            elements: or_unknown(named(|_| true)),
            nodes: or_unknown(named(is_node)),
            activities: or_unknown(named(|element| element.kind().is_activity())),
            gateways: or_unknown(named(can_branch)),
            branches: or_unknown(
                flows.chain(named(|it| it.kind().is_flow_node() && it.kind() != Kind::StartEvent)).collect(),
            ),
            lanes: sorted(model.all::<Lane<'_>>().filter_map(|lane| lane.label()).map(one_line).collect()),
        }
    }
}

fn sorted(mut names: Vec<String>) -> Vec<String> {
    names.sort_unstable();
    names.dedup();
    names
}
