//! Commands that change the order of existing steps.

use bpmn_edit::{MakeParallel, MakeSequential, MoveElement};
use bpmn_ir::{Element, FlowNode, Handle, Kind};

use super::places::{Gap, Subject};
use super::{Lowered, Lowering, address, addresses, flow, refusal};
use crate::compact::command::Place;

impl Lowering<'_> {
    pub(super) fn move_steps(&mut self, steps: &[String], place: &Place) -> Lowered {
        let steps: Vec<Handle> = self.nodes(steps)?.iter().map(|node| node.handle()).collect();
        self.put(Subject::Existing(steps[0]), place)?;
        for pair in steps.windows(2) {
            self.put_in(Subject::Existing(pair[1]), Gap::after(self.tx.view(pair[0])?)?)?;
        }
        Ok(())
    }

    pub(super) fn parallel(&mut self, steps: &[String]) -> Lowered {
        let nodes = self.in_flow_order(steps)?;
        if parallel_split(&nodes).is_some() {
            return Ok(());
        }
        let ids = addresses(nodes);
        self.line_up(&ids)?;
        self.apply(MakeParallel::new(&ids[0], &ids[ids.len() - 1]))
    }

    pub(super) fn sequence(&mut self, steps: &[String]) -> Lowered {
        let nodes = self.nodes(steps)?;
        let (split, sorted) = (parallel_split(&nodes).map(address), addresses(self.in_flow_order(steps)?));
        let ids = addresses(nodes);
        if let Some(split) = split {
            return self.apply(MakeSequential::new(split).with_order(ids));
        }
        // The steps stay where the earliest of them was.
        if ids[0] != sorted[0] {
            self.apply(MoveElement::new(&ids[0]).before(&sorted[0]))?;
        }
        self.line_up(&ids)
    }

    /// Moves steps so that each comes straight after the one before it.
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

/// The parallel gateway at which the paths to these nodes part.
fn parallel_split<'m>(nodes: &[FlowNode<'m>]) -> Option<FlowNode<'m>> {
    flow::nearest_common(nodes, flow::predecessors).filter(|split| split.kind() == Kind::ParallelGateway)
}
