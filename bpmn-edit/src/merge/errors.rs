//! Finds the errors that a merge has and neither side had, and resolves them as the caller chose.

use std::collections::BTreeSet;

use bpmn_ir::{Handle, Kind, Model, ModelError, Problem, RunStep, Severity};
use rustc_hash::FxHashMap;

use super::disputes::{Matter, Overruled};
use super::versions::{Entry, SIDES, Versions, other};
use super::{Choice, ConflictKind, Draft};
use crate::pipeline::Pipeline;

/// An error's rule, and the entry at fault. For an error of a run that is the process, since the same deadlock can show
/// at another node.
type Key = (String, Option<Entry>);

struct NewError {
    key: Key,
    problem: Problem,
    culprit: Entry,
    involved: Vec<Entry>,
}

/// Makes a draft, and adds a dispute for each new error. To resolve one for a side, the elements involved are taken from
/// that side. If the error stays, their whole process is, and at last the whole file.
pub(super) fn settle(
    pipeline: &Pipeline,
    versions: &Versions<'_>,
    draft: impl Fn(&Overruled) -> Result<Draft, ModelError>,
) -> Result<Draft, ModelError> {
    let mut overruled = Overruled::default();
    let mut result = draft(&overruled)?;
    // Steps that wait for a decision are not connected, which would cause errors of its own.
    if result.disputes.list().iter().any(|it| it.choice.is_none() && matches!(it.matter, Matter::Region(_))) {
        return Ok(result);
    }
    let (mut chosen, mut accepted) = (Vec::new(), BTreeSet::new());
    for NewError { key, problem, culprit, involved } in new_errors(pipeline, versions, &result) {
        let matter = Matter::Error(problem.to_string(), involved.clone());
        match result.disputes.add(versions, ConflictKind::Error, culprit, problem.rule(), matter, true) {
            Some(Choice::Ours) => chosen.push((involved, versions.ours)),
            Some(Choice::Theirs) => chosen.push((involved, other(versions.ours))),
            _ => _ = accepted.insert(key),
        }
    }
    let disputes = result.disputes.list().to_vec();
    for reach in (0..3).take_while(|_| !chosen.is_empty()) {
        for (involved, side) in &chosen {
            let processes: BTreeSet<_> = involved.iter().filter_map(|&entry| process(versions, entry)).collect();
            let is_near =
                |entry: &Entry| reach == 2 || process(versions, *entry).is_some_and(|it| processes.contains(&it));
            let entries = if reach == 0 { involved.clone() } else { versions.entries().filter(is_near).collect() };
            // Of two choices for the whole file, the last holds.
            overruled.extend(entries.into_iter().map(|entry| (entry, *side)));
        }
        result = draft(&overruled)?;
        result.disputes.replace(disputes.clone());
        let taken = ["the elements involved", "the whole process", "the whole file"][reach];
        result.notes.push(format!("took {taken} from the chosen side, to resolve an error"));
        if new_errors(pipeline, versions, &result).iter().all(|error| accepted.contains(&error.key)) {
            break;
        }
    }
    Ok(result)
}

fn process(versions: &Versions<'_>, entry: Entry) -> Option<Entry> {
    let side = (0..3).find(|&side| versions.has(entry, side))?;
    std::iter::once(entry).chain(versions.ancestors(entry, side)).find(|&outer| versions.is(outer, Kind::Process))
}

fn errors(pipeline: &Pipeline, model: &Model) -> Vec<Problem> {
    let problems = pipeline.check(model).into_iter().map(|(_, problem)| problem);
    problems.filter(|problem| problem.severity() == Severity::Error).collect()
}

fn new_errors(pipeline: &Pipeline, versions: &Versions<'_>, draft: &Draft) -> Vec<NewError> {
    let found = errors(pipeline, &draft.model);
    if found.is_empty() {
        return Vec::new();
    }
    let key = |problem: &Problem, culprit: Option<Entry>| {
        let place = if problem.run().is_empty() { culprit } else { culprit.and_then(|it| process(versions, it)) };
        (problem.rule().to_owned(), place)
    };
    let entries: FxHashMap<Handle, Entry> =
        draft.handles.iter().enumerate().filter_map(|(entry, handle)| Some(((*handle)?, entry))).collect();
    let mut known = BTreeSet::<Key>::new();
    for side in SIDES {
        // Old errors are usually on both sides, and then one check is enough.
        if !found.iter().all(|problem| known.contains(&key(problem, entries.get(&problem.culprit()).copied()))) {
            let own = errors(pipeline, versions.models[side]);
            known.extend(own.iter().map(|problem| key(problem, versions.entry(side, problem.culprit()))));
        }
    }
    let mut new = Vec::new();
    for problem in found {
        let culprit = entries.get(&problem.culprit()).copied();
        let key = key(&problem, culprit);
        if known.insert(key.clone()) {
            let ids = problem.elements().iter().chain(problem.run().iter().flat_map(RunStep::elements));
            let named = ids.flat_map(|id| draft.model.with_id(id)).filter_map(|it| entries.get(&it.handle()).copied());
            let involved = named.chain(culprit).map(|entry| versions.owner(entry)).collect::<BTreeSet<_>>();
            let (culprit, involved) = (culprit.unwrap_or(versions.root()), Vec::from_iter(involved));
            new.push(NewError { key, problem, culprit, involved });
        }
    }
    new
}
