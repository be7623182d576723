//! Takes a new step's lane and task type from the request, since a small model tends to leave them out.

use bpmn_ir::{Change, FlowNode, Handle, Kind, Lane};
use serde_json::json;

use super::{Lowered, Lowering, address};
use crate::words::{padded, plain, quoted};

const TYPES: [(&str, Kind); 6] = [
    ("user task", Kind::UserTask),
    ("service task", Kind::ServiceTask),
    ("manual task", Kind::ManualTask),
    ("script task", Kind::ScriptTask),
    ("send task", Kind::SendTask),
    ("business rule task", Kind::BusinessRuleTask),
];

impl Lowering<'_> {
    /// For each task that got a quoted name, sets the type that the request mentions just before that name. A new task
    /// also gets the lane mentioned there.
    pub(super) fn add_details(&mut self) -> Lowered {
        let changes = self.tx.changes();
        let named = changes.iter().filter_map(|change| match change {
            Change::Added(handle) => Some((*handle, true)),
            _ if change.attribute() == Some("name") => Some((change.handle(), false)),
            _ => None,
        });
        for (handle, is_new) in named {
            let Some(lead) = self.words_before(handle) else { continue };
            let Ok(task) = self.tx.view::<FlowNode<'_>>(handle) else { continue };
            let kind = TYPES.iter().find(|(words, _)| {
                ["", " called", " named"].iter().any(|then| lead.ends_with(&format!("{words}{then} ")))
            });
            let lanes = self
                .model()
                .all::<Lane<'_>>()
                .filter(|lane| is_new && lane.scope() == task.scope() && lane.lanes().next().is_none());
            let lane = lanes.filter_map(|lane| Some((lead.rfind(&padded(lane.label()?))?, address(lane)))).max();
            if kind.is_some() || lane.is_some() {
                let (kind, lane) = (kind.map(|(_, kind)| kind.name()), lane.map(|(_, id)| id));
                self.update(json!({"id": address(task), "type": kind, "lane_id": lane}))?;
            }
        }
        Ok(())
    }

    /// The words of the clause in which the request quotes a task's label, up to that label.
    fn words_before(&self, task: Handle) -> Option<String> {
        let label = self.model().get(task).filter(|task| task.kind().is_task())?.label()?;
        let quote = quoted(self.request).into_iter().find(|quote| plain(quote) == plain(label))?;
        let (before, _) = self.request.split_once(&quote)?;
        Some(padded(before.rsplit(['.', ',', ';', ':']).next()?))
    }
}
