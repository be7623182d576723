//! Commands that change the order of existing steps.

use std::collections::HashSet;

use bpmn_edit::{MakeParallel, MakeSequential, MoveElement};
use bpmn_ir::{Element, FlowNode, Handle};

use super::places::{Gap, Subject};
use super::{Lowered, Lowering, address, addresses, flow, refusal};
use crate::compact::command::Place;

impl Lowering<'_> {
    pub(super) fn move_steps(&mut self, steps: &[String], place: &Place) -> Lowered {
        let steps: Vec<Handle> = self.nodes(steps)?.iter().map(|node| node.handle()).collect();
        self.put(Subject::Existing(steps[0]), place)?;
        self.chain(&steps)
    }

    pub(super) fn parallel(&mut self, steps: &[String]) -> Lowered {
        let nodes = self.in_flow_order(steps)?;
        if let Some(split) = flow::parallel_split(&nodes) {
            let mut taken = HashSet::new();
            let has_own_branch = |node: &FlowNode<'_>| flow::branch_of(split, *node).is_some_and(|it| taken.insert(it));
            let (_, others): (Vec<_>, Vec<_>) = nodes.into_iter().partition(has_own_branch);
            let (split, others) = (address(split), others.iter().map(|node| node.handle()).collect::<Vec<_>>());
            return others
                .into_iter()
                .try_for_each(|it| self.put_on_new_branch(Subject::Existing(it), &split, it).map(drop));
        }
        let ids = addresses(nodes);
        self.line_up(&ids)?;
        self.apply(MakeParallel::new(&ids[0], &ids[ids.len() - 1]))
    }

    pub(super) fn sequence(&mut self, steps: &[String]) -> Lowered {
        let (nodes, earliest) = (self.nodes(steps)?, self.in_flow_order(steps)?[0]);
        match flow::parallel_split(&nodes) {
            Some(split) if flow::covers(split, &nodes) => {
                let inside = nodes.into_iter().filter(|&node| flow::branch_of(split, node).is_some());
                self.apply(MakeSequential::new(address(split)).with_order(addresses(inside.collect())))
            }
            // The branches that are not named go on running in parallel.
            Some(_) => self.chain(&nodes.iter().map(|node| node.handle()).collect::<Vec<_>>()),
            None => {
                let (first, is_in_place, ids) = (nodes[0].handle(), nodes[0] == earliest, addresses(nodes));
                // The steps stay where the earliest of them was.
                if !is_in_place {
                    self.put_in(Subject::Existing(first), Gap::before(earliest)?)?;
                }
                self.line_up(&ids)
            }
        }
    }

    /// Moves each step to straight after the one before it, wherever it is.
    fn chain(&mut self, steps: &[Handle]) -> Lowered {
        for pair in steps.windows(2) {
            self.put_in(Subject::Existing(pair[1]), Gap::after(self.tx.view(pair[0])?)?)?;
        }
        Ok(())
    }

    /// Moves the steps of one sequence so that each comes straight after the one before it.
    fn line_up(&mut self, ids: &[String]) -> Lowered {
        for pair in ids.windows(2) {
            let node = |id: &str| self.model().find(id).ok().and_then(Element::cast::<FlowNode<'_>>);
            let Some((one, next)) = node(&pair[0]).zip(node(&pair[1])) else { continue };
            if flow::successors(one) == [next] {
                continue;
            } else if !flow::sequence_around(one).contains(&next) {
                return Err(refusal(format!("a gateway lies between {one} and {next}")));
            }
            self.apply(MoveElement::new(&pair[1]).after(&pair[0]))?;
        }
        Ok(())
    }
}
