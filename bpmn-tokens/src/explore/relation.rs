//! How two steps stand to each other.

use std::fmt;

use bpmn_ir::{Handle, ModelError};
use schemars::JsonSchema;
use serde::Serialize;

use super::Explorer;
use super::search::{Goal, Run, Search, Undecided};
use crate::step::summary;
use crate::words::{address, name};

/// What is possible between two steps of a model. It displays as sentences.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(description = "What is possible between two steps.")]
pub struct Relation {
    first: String,
    second: String,
    first_then_second: Finding,
    second_then_first: Finding,
    side_by_side: Finding,
    first_without_second: Finding,
    second_without_first: Finding,
    #[serde(skip)]
    names: [String; 2],
}

/// Whether something can happen in a run of a model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "Possibility")]
pub struct Finding {
    /// It is null if the search could not finish.
    is_possible: Option<bool>,
    /// A run that shows it, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<String>,
}

impl Explorer<'_> {
    /// Finds out in which orders two steps can happen, whether they can be under way together, and whether a process can
    /// finish with one and without the other. Each is given by its id or its label.
    ///
    /// # Errors
    /// If a name fits no flow node or several, or both name the same.
    pub fn relation(&self, first: &str, second: &str) -> Result<Relation, ModelError> {
        let nodes = [self.node(first)?, self.node(second)?];
        if nodes[0] == nodes[1] {
            return Err(ModelError::unsuitable(nodes[0], "is given twice; give two different steps"));
        }
        let (game, [one, other]) = (self.game_around(&nodes), nodes.map(|node| node.handle()));
        let finding = |ask: &dyn Fn(&mut Search<'_>) -> Result<Option<Run>, Undecided>| {
            let mut search = Search::new(&game, self.budget);
            let found = ask(&mut search).ok();
            let run = found.flatten().map(|run| summary(&search.steps(self.model, run)));
            Finding { is_possible: found.map(|run| run.is_some()), run }
        };
        Ok(Relation {
            first_then_second: finding(&|search| search.in_order(one, other)),
            second_then_first: finding(&|search| search.in_order(other, one)),
            side_by_side: finding(&|search| match self.encloses(one, other) || self.encloses(other, one) {
                true => Ok(None),
                false => search.beside(one, other),
            }),
            first_without_second: finding(&|search| search.without(one, other)),
            second_without_first: finding(&|search| search.without(other, one)),
            first: address(nodes[0].element()),
            second: address(nodes[1].element()),
            names: nodes.map(|node| name(node.element())),
        })
    }

    pub(super) fn encloses(&self, outer: Handle, inner: Handle) -> bool {
        self.element(inner).ancestors().any(|ancestor| ancestor.handle() == outer)
    }
}

impl Search<'_> {
    /// Finds a run in which `later` happens after `earlier`, or catches what that throws.
    pub(super) fn in_order(&mut self, earlier: Handle, later: Handle) -> Result<Option<Run>, Undecided> {
        let [first, second] = [earlier, later].map(|node| self.game.occurrences(node));
        let transitions = &self.game.net().net.transitions;
        let is_throw = |&index: &usize| transitions[index].node == earlier && transitions[index].catcher == Some(later);
        let throws: Vec<_> = first.iter().copied().filter(is_throw).collect();
        if !throws.is_empty() {
            return self.first(&[Self::START], Goal::Fires(&throws), &|_, _| true);
        }
        self.both([Goal::Fires(&first), Goal::Fires(&second)], &|_, _| true)
    }

    /// Finds a run in which `other` happens while `waiting` is under way, and stays so.
    fn beside(&mut self, waiting: Handle, other: Handle) -> Result<Option<Run>, Undecided> {
        let wanted = self.game.occurrences(other);
        for place in self.game.waiting_places(waiting) {
            let ready = self.all(&[Self::START], Goal::Marks(place), &|_, _| true)?;
            if let Some(run) = self.first(&ready, Goal::Fires(&wanted), &|_, marking| marking.contains(&place))? {
                return Ok(Some(run));
            }
        }
        Ok(None)
    }

    /// Finds a run to the end in which `present` happens and `absent` does not.
    fn without(&mut self, present: Handle, absent: Handle) -> Result<Option<Run>, Undecided> {
        let [wanted, forbidden] = [present, absent].map(|node| self.game.occurrences(node));
        self.both([Goal::Fires(&wanted), Goal::End], &|transition, _| !forbidden.contains(&transition))
    }
}

impl Relation {
    /// Returns whether the second step can happen at some time after the first.
    pub fn first_then_second(&self) -> &Finding {
        &self.first_then_second
    }

    /// Returns whether the first step can happen at some time after the second.
    pub fn second_then_first(&self) -> &Finding {
        &self.second_then_first
    }

    /// Returns whether the two steps can be under way at the same time. A sub-process is not beside its own contents.
    pub fn side_by_side(&self) -> &Finding {
        &self.side_by_side
    }

    /// Returns whether a run can reach its end with the first step and without the second.
    pub fn first_without_second(&self) -> &Finding {
        &self.first_without_second
    }

    /// Returns whether a run can reach its end with the second step and without the first.
    pub fn second_without_first(&self) -> &Finding {
        &self.second_without_first
    }
}

impl Finding {
    /// Returns whether some run does what was asked about, or `None` if the search could not finish: it ran out of its
    /// budget, or a loop can pile up tokens or messages without bound.
    pub fn is_possible(&self) -> Option<bool> {
        self.is_possible
    }

    /// Returns a run that does what was asked about, in the diagram's labels.
    pub fn run(&self) -> Option<&str> {
        self.run.as_deref()
    }
}

/// The alternate form, `{:#}`, leaves out the runs.
impl fmt::Display for Relation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [one, other] = &self.names;
        let lines = [
            (&self.first_then_second, other, "come after", one),
            (&self.second_then_first, one, "come after", other),
            (&self.side_by_side, one, "run beside", other),
            (&self.first_without_second, one, "happen without", other),
            (&self.second_without_first, other, "happen without", one),
        ];
        for (finding, subject, verb, object) in lines {
            match finding.is_possible {
                Some(true) => writeln!(out, "{subject} can {verb} {object}.")?,
                Some(false) => writeln!(out, "{subject} cannot {verb} {object}.")?,
                None => writeln!(out, "It is undecided whether {subject} can {verb} {object}.")?,
            }
            if let Some(run) = finding.run().filter(|run| !out.alternate() && !run.is_empty()) {
                writeln!(out, "  run: {run}")?;
            }
        }
        Ok(())
    }
}
