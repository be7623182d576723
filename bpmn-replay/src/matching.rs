//! Which elements of the model each activity of the log stands for.

use std::collections::BTreeMap;

use bpmn_ir::text::{composed, folded, one_line};
use bpmn_ir::{Element, FlowNode, Handle, Model, ModelError};
use rustc_hash::FxHashMap;

/// How many labels are suggested for an activity that matches nothing.
const SUGGESTIONS: usize = 3;

/// Returns whether a node is work that a log records: an activity with no steps of its own in the game.
pub(crate) fn is_task(node: Element<'_>) -> bool {
    let has_steps = node.kind() != bpmn_ir::Kind::AdHocSubProcess && node.children().any(|it| it.kind().is_flow_node());
    node.kind().is_activity() && !has_steps
}

pub(crate) struct Matcher<'m> {
    model: &'m Model,
    by_label: FxHashMap<String, Vec<Element<'m>>>,
}

impl<'m> Matcher<'m> {
    pub(crate) fn new(model: &'m Model) -> Self {
        let mut by_label = FxHashMap::<_, Vec<_>>::default();
        for node in model.all::<FlowNode<'m>>().filter(|node| node.process().is_some()) {
            if let Some(label) = node.label() {
                by_label.entry(key(label)).or_default().push(node.element());
            }
        }
        Self { model, by_label }
    }

    /// Returns the nodes of each activity, or `None` for one that the mapping leaves out.
    pub(crate) fn all(
        &self,
        activities: &[Box<str>],
        mapping: &BTreeMap<String, Option<String>>,
    ) -> Result<Vec<Option<Vec<Handle>>>, ModelError> {
        let mut mapped = FxHashMap::default();
        for (activity, target) in mapping {
            let nodes = target.as_deref().map(|target| self.nodes(target));
            if let Some(target) = target.as_deref().filter(|_| nodes.as_ref().is_some_and(Vec::is_empty)) {
                let nearest: String =
                    self.nearest(target).first().map(|it| format!("; did you mean `{it}`?")).unwrap_or_default();
                let cause = format!("`{activity}` is mapped to `{target}`, which is no step's id or label{nearest}");
                return Err(ModelError::Arguments(cause));
            }
            mapped.insert(key(activity), nodes);
        }
        let nodes = |activity: &str| mapped.get(&key(activity)).cloned().unwrap_or_else(|| Some(self.nodes(activity)));
        Ok(activities.iter().map(|activity| nodes(activity)).collect())
    }

    /// Returns the node with this id and the tasks with this label, or else the other nodes with it. Upper and lower case
    /// differ, since some models have both `S` and `s`.
    fn nodes(&self, name: &str) -> Vec<Handle> {
        let labelled = self.by_label.get(&key(name)).map_or(&[][..], Vec::as_slice);
        let by_id =
            self.model.with_id(name).filter(|it| it.cast::<FlowNode<'m>>().is_some_and(|it| it.process().is_some()));
        let direct: Vec<_> = labelled.iter().copied().filter(|&node| is_task(node)).chain(by_id).collect();
        if direct.is_empty() { labelled } else { &direct }.iter().map(|node| node.handle()).collect()
    }

    /// Returns the labels of activities and events that are most like a name, best first.
    pub(crate) fn nearest(&self, name: &str) -> Vec<String> {
        let name = folded(name);
        let steps = self.by_label.iter().filter(|(_, nodes)| nodes.iter().any(|node| !node.kind().is_gateway()));
        let mut scored: Vec<_> = steps.map(|(label, _)| (likeness(&name, &folded(label)), label)).collect();
        scored.sort_by(|one, other| other.0.total_cmp(&one.0).then(one.1.cmp(other.1)));
        scored
            .into_iter()
            .take(SUGGESTIONS)
            .filter(|(score, _)| *score >= 0.3)
            .map(|(_, label)| label.clone())
            .collect()
    }
}

/// Shared letter pairs find the same words in another order, and edit distance finds slips in short names.
fn likeness(one: &str, other: &str) -> f64 {
    strsim::sorensen_dice(one, other).max(strsim::normalized_damerau_levenshtein(one, other))
}

/// Spaces, line ends and the way that an accent is encoded make no other name.
pub(crate) fn key(label: &str) -> String {
    composed(&one_line(label))
}
