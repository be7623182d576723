use bpmn_ir::{Element, FlowNode, Handle, Kind, ModelError, SubProcess, Transaction};

use super::inline_subprocess::SCOPE_ENDS;
use super::move_element::move_to_scope;
use crate::graph::{Endings, Run, add_beside, is_plain_end, lead, run_in_words, synchronises};

arguments! {
    /// Wraps a step, or a run of steps, in a new sub-process.
    ExtractSubprocess {
        /// The id of the first of the consecutive flow nodes that go into the new sub-process.
        first_id: String => "The first step.",
        /// The label of the new sub-process that wraps the extracted flow nodes.
        label: String => "The label of the sub-process.",
    } optional {
        /// The id of the last of the consecutive flow nodes that go into the new sub-process. Leave it out to wrap just
        /// one.
        last_id until: String => "The last step, if there are several.",
        /// The id to give the new sub-process. Without it, one is generated.
        id with_id: String => "The id of the sub-process.",
    }
}

impl ExtractSubprocess {
    pub(super) const EXAMPLE: &str = r#"{"first_id": "pack", "last_id": "ship", "label": "Deliver"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let run = Run::find(tx.model(), &self.first_id, self.last_id.as_deref())?;
        let is_joined = run.whole.leaving.len() > 1 && synchronises(tx.view(run.next)?);
        let sub_process = add_beside(tx, run.first, Kind::SubProcess, Some(&self.label))?;
        if let Some(id) = &self.id {
            tx.rename_id(sub_process, id)?;
        }
        lead(tx, &run.whole.entering, sub_process)?;
        tx.connect(sub_process, run.next)?;

        let start = tx.add(sub_process, Kind::StartEvent)?;
        move_to_scope(tx, &run.carried, &run.whole.leaving, sub_process, None)?;
        let end = tx.add(sub_process, Kind::EndEvent)?;
        tx.connect(start, run.first)?;
        lead(tx, &run.whole.leaving, end)?;
        match differing_run(tx.view(sub_process)?, end, tx.view(run.next)?, is_joined) {
            Some(difference) => {
                Err(ModelError::Arguments(format!("a sub-process would change the runs: {difference}")))
            }
            None => Ok(()),
        }
    }
}

/// Describes a run that goes on differently now that the steps are in `sub_process`. `end` is its own end event, and
/// `is_joined` says that `next` waited for all the flows that now lead there.
fn differing_run(sub_process: SubProcess<'_>, end: Handle, next: FlowNode<'_>, is_joined: bool) -> Option<String> {
    let (model, endings) = (next.model(), Endings::of(sub_process));
    let words = |run: &[Handle]| {
        run_in_words(
            model,
            &run.iter().copied().filter(|&it| it != end && it != sub_process.handle()).collect::<Vec<_>>(),
        )
    };
    let terminates = |exit: Element<'_>| exit.children().any(|it| SCOPE_ENDS.contains(&it.kind()));
    let exits = endings.exits.iter().filter(|&&exit| exit != end).filter_map(|&exit| model.get(exit));
    if let Some(exit) = exits.into_iter().find(|exit| terminates(*exit) || !is_plain_end(next)) {
        let run = endings.runs.get(&exit.handle()).map_or_else(|| exit.to_string(), |run| words(run));
        let effect = if terminates(exit) {
            "end only the sub-process".into()
        } else {
            format!("lead on to {next}, or hold that up")
        };
        return Some(format!(
            "after {run} the path ends, and in a sub-process it would {effect}; choose steps whose paths all lead on"
        ));
    }
    if is_joined || is_plain_end(next) {
        return None;
    }
    if let Some(run) = endings.early {
        let run = words(&run);
        return Some(format!("after {run}, {next} starts now while other steps still run, and it would wait for them"));
    }
    // All paths lead on, so one can end before another only by passing a merge that does not wait.
    let is_merge = |node: &FlowNode<'_>| node.incoming().len() > 1 && !synchronises(*node);
    let merge = sub_process.contents().nodes().find(is_merge).filter(|_| !endings.is_complete)?;
    let merge = if merge.handle() == end { next } else { merge };
    Some(format!("these steps have too many runs to tell whether paths can pass {merge} together; choose fewer steps"))
}
