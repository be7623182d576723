//! Commands about lanes.

use bpmn_edit::{AddElement, MoveToLane};
use bpmn_ir::outline::Step;
use bpmn_ir::{FlowNode, Handle, Kind, Lane, Process};

use super::{Fault, Lowered, Lowering, address, addresses};
use crate::compact::language::MISSING;
use crate::words::plain;

impl Lowering<'_> {
    pub(super) fn set_lane(&mut self, steps: &[String], lane: &str) -> Lowered {
        let nodes = self.nodes(steps)?;
        let (first, ids) = (nodes[0].handle(), addresses(nodes));
        let lane = self.lane(lane, Some(first))?;
        self.apply(MoveToLane::new(ids, lane))
    }

    /// A lane of this name in another pool is not meant.
    pub(super) fn set_new_lane(&mut self, steps: &[String], name: &str) -> Lowered {
        let process = self.nodes(steps)?[0].process().map(|process| process.handle());
        if self.find_lane(name, process).is_none_or(|(is_elsewhere, _)| is_elsewhere) {
            self.add_lane(name, process, true)?;
        }
        self.set_lane(steps, name)
    }

    /// The id of the lane with this name, which is added beside `step` if there is none.
    pub(super) fn lane(&mut self, name: &str, step: Option<Handle>) -> Lowered<String> {
        if name.starts_with(MISSING) {
            return Err(Fault::Absent(name.to_owned()));
        }
        let process = step.map(|step| self.tx.view::<FlowNode<'_>>(step)).transpose()?.and_then(FlowNode::process);
        let process = process.or_else(|| self.model().processes().max_by_key(|process| process.nodes().count()));
        let process = process.map(|process| process.handle());
        match self.find_lane(name, process) {
            Some((_, lane)) => Ok(lane),
            None => self.add_lane(name, process, step.is_some()),
        }
    }

    /// The id of a lane with this name, in `process` if that has one, and whether it is elsewhere.
    fn find_lane(&self, name: &str, process: Option<Handle>) -> Option<(bool, String)> {
        let named = self.model().all::<Lane<'_>>().filter(|lane| lane.label().map(plain) == Some(plain(name)));
        let is_elsewhere = |lane: Lane<'_>| !lane.ancestors().any(|outer| Some(outer.handle()) == process);
        named.map(|lane| (is_elsewhere(lane), address(lane))).min_by_key(|(is_elsewhere, _)| *is_elsewhere)
    }

    fn add_lane(&mut self, name: &str, process: Option<Handle>, is_for_some: bool) -> Lowered<String> {
        let process = process.map(|process| self.tx.view::<Process<'_>>(process)).transpose()?;
        let pool = process.and_then(|process| process.pool()).map(address);
        let has_lanes = process.is_some_and(|process| process.lanes().next().is_some());
        let add = |lane: Step| {
            let mut add = AddElement::new(lane);
            add.parent_id.clone_from(&pool);
            add
        };
        // The first lane of a process takes all its nodes, so an unnamed lane is added first to hold the others.
        if !has_lanes && is_for_some {
            self.apply(add(Step::new(Kind::Lane)))?;
        }
        let added = self.apply_adding(add(Step::new(Kind::Lane).with_label(name)))?;
        let lane = added.iter().find_map(|&added| self.tx.view::<Lane<'_>>(added).ok());
        lane.map(address).ok_or_else(|| Fault::Absent(name.to_owned()))
    }
}
