//! Validation of single steps, and of the ids that they refer to.

use super::{Parent, Plan};
use crate::json::suggestion;
use crate::outline::fields::Referent;
use crate::outline::{Loop, Step, StepType};
use crate::{Kind, Lane, Model, ModelError};

/// The maximum number of keys in the JSON path of a step. It bounds the recursion of planning.
const MOST_KEYS: usize = 100;

/// Only so many unknown or ambiguous ids get suggestions, since each costs a search through all elements.
const MOST_SUGGESTIONS: usize = 50;

/// A reference by id from a step, to be resolved once all nodes are planned.
pub(super) struct Name<'s> {
    id: &'s str,
    path: String,
    expected: Expected,
}

/// The kinds that a reference may name, and their description.
pub(super) type Expected = (fn(Kind) -> bool, &'static str);

pub(super) const NODE: Expected = (Kind::is_flow_node, "a task, event or gateway");
pub(super) const LANE: Expected = (|kind| kind == Kind::Lane, "a lane");
const DATA: Expected = (Kind::is_data_reference, "a data object or store");
const ANYTHING: Expected = (|_| true, "an element");

impl<'s> Plan<'s> {
    /// Reports each id that a step refers to and that names no suitable element in the plan, or in the model that the
    /// plan is added to.
    pub(in crate::outline) fn check_names(&mut self, model: Option<&Model>) {
        let mut unresolved = 0;
        for Name { id, path, expected: (fits, description) } in std::mem::take(&mut self.names) {
            if !self.ids.contains_key(id) {
                let matches = model.map_or(0, |model| model.named(id).len());
                unresolved += usize::from(matches != 1);
                if matches != 1 && unresolved > MOST_SUGGESTIONS {
                    let who = if matches == 0 { "no element has" } else { "several elements have" };
                    self.faults.push(path, format!("{who} the id `{id}`"));
                    continue;
                }
            }
            let nearest = || {
                suggestion(id, self.nodes.iter().filter(|node| fits(node.kind)).filter_map(|node| node.id.as_deref()))
            };
            let found = match (self.ids.get(id), model.map(|model| model.find(id))) {
                (Some(&node), _) => Ok(self.nodes[node].kind),
                (None, Some(Ok(element))) => Ok(element.kind()),
                (None, Some(Err(ModelError::UnknownId { .. }))) if description == LANE.1 => {
                    let lanes = model.into_iter().flat_map(Model::all::<Lane<'_>>);
                    let lanes: Vec<_> = lanes.take(12).map(|lane| lane.to_string()).collect();
                    let lanes = if lanes.is_empty() { "none".to_owned() } else { lanes.join(", ") };
                    Err(format!("no lane has the id `{id}`; the lanes: {lanes}"))
                }
                (None, Some(Err(error))) => Err(format!("{error}{}", nearest())),
                (None, None) => Err(format!("no element has the id `{id}`{}", nearest())),
            };
            match found {
                Ok(kind) if fits(kind) => {}
                Ok(kind) => self.faults.push(
                    path,
                    format!("expected {description}, but `{id}` is of the type `{}`", StepType(kind).word()),
                ),
                Err(message) => self.faults.push(path, message),
            }
        }
    }

    pub(super) fn refer(&mut self, id: &'s str, expected: Expected, path: &str, key: &str) {
        self.names.push(Name { id, path: format!("{path}.{key}"), expected });
    }

    /// Validates a step's own fields and returns its kind. `implied` is the kind that its list requires, if any.
    pub(super) fn kind_of(&mut self, step: &Step, implied: Option<Kind>, path: &str) -> Option<Kind> {
        // Steps that were built in code have not passed the limit on JSON.
        if path.matches('.').count() > MOST_KEYS {
            self.faults.push(path, format!("is nested deeper than the limit of {MOST_KEYS} keys"));
            return None;
        }
        let Some(kind) = step.kind.or(implied.map(StepType)).filter(|kind| kind.is_known()) else {
            self.faults.push(format!("{path}.type"), "is missing, or is not one that an outline can hold");
            // The id is still registered, so that references to it are not reported as further faults.
            self.push(Kind::Task, step.id.clone(), Step::default(), Parent::Root.place(), None, path);
            return None;
        };
        if let Some(implied) = implied.filter(|&implied| implied != kind.0) {
            self.faults.push(format!("{path}.type"), format!("expected `{}`", StepType(implied).word()));
            return None;
        }
        for key in step.inapplicable_keys(kind.0) {
            self.faults.push(format!("{path}.{key}"), format!("has no meaning for the type `{}`", kind.word()));
        }
        self.contradictions(step, kind.0, path);
        Some(kind.0)
    }

    fn contradictions(&mut self, step: &Step, kind: Kind, path: &str) {
        if let Some(key) = step.repetition.as_ref().and_then(Loop::inapplicable_key) {
            self.faults.push(format!("{path}.loop.{key}"), "has no meaning for this type of loop");
        }
        if step.next.is_some() && step.dead_end == Some(true) {
            self.faults.push(format!("{path}.dead_end"), "contradicts `next`; give only one of them");
        }
        let triggers = step.implied_triggers().unwrap_or_default().0;
        let needs = [
            ("timer", step.timer.is_some(), &[Kind::TimerEventDefinition][..]),
            ("condition", step.condition.is_some(), &[Kind::ConditionalEventDefinition]),
            ("link_name", step.link_name.is_some(), &[Kind::LinkEventDefinition]),
            ("event_reference", step.event_reference.is_some(), &Referent::ALL.map(|referent| referent.trigger)),
        ];
        for (key, _, fitting) in needs.into_iter().filter(|need| need.1 && kind.is_event()) {
            if !triggers.is_empty() && !triggers.iter().any(|trigger| fitting.contains(trigger))
                || triggers.is_empty() && key == "event_reference"
            {
                let words: Vec<_> = fitting.iter().map(|kind| kind.name()).collect();
                self.faults
                    .push(format!("{path}.{key}"), format!("needs {} as the `eventDefinition`", words.join(" or ")));
            }
        }
    }

    pub(super) fn references(&mut self, step: &'s Step, kind: Kind, path: &str) {
        for (key, id) in [("source_ref", &step.source_ref), ("target_ref", &step.target_ref)] {
            match id {
                Some(id) => self.refer(id, ANYTHING, path, key),
                None if matches!(kind, Kind::MessageFlow | Kind::Association) => {
                    self.faults.push(path, format!("`{key}` is missing"))
                }
                None => {}
            }
        }
        if let Some(id) = step.activity_ref.as_ref().filter(|id| !id.is_empty()) {
            self.refer(id, NODE, path, "activity_ref");
        }
        step.reads.iter().flatten().for_each(|id| self.refer(id, DATA, path, "reads"));
        step.writes.iter().flatten().for_each(|id| self.refer(id, DATA, path, "writes"));
    }
}
