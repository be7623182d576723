//! Turns a plan into elements.

use super::plan::{InLane, LooseEnd, Place, Plan, Target};
use super::{Branch, Step};
use crate::json::suggestion;
use crate::{FlowNode, Handle, ModelError, Transaction};

/// What [`Transaction::add_step`] made.
#[derive(Clone, Debug)]
pub struct Added {
    entry: Option<Handle>,
    elements: Vec<Handle>,
}

impl Added {
    /// Where a flow into the steps should lead. `None` if none of them can be entered, as with a start event.
    pub fn entry(&self) -> Option<Handle> {
        self.entry
    }

    /// The new elements in the order given, without flows.
    pub fn elements(&self) -> &[Handle] {
        &self.elements
    }
}

/// Where planned steps go.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) scope: Handle,
    pub(super) lane: Option<Handle>,
    pub(super) onward: Option<Handle>,
}

impl Transaction<'_> {
    /// Adds a step with its branches, boundary events and contents to a process or sub-process. Nodes that name no
    /// lane join `lane`, and what flows out of the step leads to `onward`. The caller connects [`Added::entry`].
    ///
    /// # Errors
    /// [`ModelError::Outline`] lists all that is wrong with the step.
    pub fn add_step(
        &mut self,
        scope: Handle,
        step: &Step,
        lane: Option<Handle>,
        onward: Option<Handle>,
    ) -> Result<Added, ModelError> {
        let mut plan = Plan::default();
        let outside = vec![LooseEnd { source: None, branch: None }];
        let place = Place { parent: None, lane: InLane::Given };
        let mut open = plan.list(std::slice::from_ref(step), outside, place, &|_| "element".into());
        open.retain(|end| end.source.is_some());
        if onward.is_some() {
            plan.close(open, Target::Onward)
        } else {
            plan.abandon(open)
        }
        self.build(plan, Site { scope, lane, onward })
    }

    /// Gives a sequence flow the name, expression and default status that a branch has.
    pub fn describe_flow(&mut self, flow: Handle, branch: &Branch) -> Result<(), ModelError> {
        branch.condition.iter().try_for_each(|label| self.set_label(flow, label))?;
        branch.expression.iter().try_for_each(|expression| self.set_condition(flow, expression))?;
        branch.is_default.iter().try_for_each(|&is_default| self.set_default(flow, is_default))
    }

    fn build(&mut self, mut plan: Plan<'_>, site: Site) -> Result<Added, ModelError> {
        self.check_ids(&mut plan);
        std::mem::take(&mut plan.faults).into_result()?;
        // Given ids go first, so that no made-up id can take one.
        let mut elements: Vec<Handle> = Vec::new();
        for node in &plan.nodes {
            let element = self.add_part(node.place.parent.map_or(site.scope, |parent| elements[parent]), node.kind)?;
            self.set_attribute(element, "id", node.id.as_deref())?;
            elements.push(element);
        }
        elements.iter().try_for_each(|&element| self.ensure_id(element).map(drop))?;
        for (node, &element) in plan.nodes.iter().zip(&elements) {
            node.step.iter().try_for_each(|step| self.set_fields(element, step))?;
            node.host.iter().try_for_each(|&host| self.set_host(element, elements[host]))?;
            match node.place.lane {
                InLane::None => {}
                InLane::Given => self.set_lane(element, site.lane)?,
                InLane::Named(id) => self.set_lane(element, Some(self.model().find(id)?.handle()))?,
            }
        }
        let mut entry = None;
        for flow in &plan.flows {
            let target = match flow.target {
                Target::Node(node) => elements[node],
                Target::Named(id, _) => self.model().find(id)?.handle(),
                Target::Onward => site.onward.ok_or(ModelError::Gone)?,
            };
            match flow.end.source {
                Some(source) => {
                    let added = self.connect(elements[source], target)?;
                    flow.end.branch.iter().try_for_each(|branch| self.describe_flow(added, branch))?;
                }
                None => entry = Some(target),
            }
        }
        Ok(Added { entry, elements })
    }

    /// New ids must be free, and the ids that steps name must be in the plan or in the model.
    fn check_ids(&self, plan: &mut Plan<'_>) {
        let model = self.model();
        for node in &plan.nodes {
            if let Some(Err(taken @ ModelError::IdTaken { .. })) = node.id.as_ref().map(|id| self.require_free(id)) {
                plan.faults.push(format!("{}.id", node.path), taken.to_string());
            }
            if let Some(Err(error)) =
                node.step.and_then(|step| step.lane_id.as_ref()).filter(|id| !id.is_empty()).map(|id| model.find(id))
            {
                plan.faults.push(format!("{}.lane_id", node.path), error.to_string());
            }
        }
        for flow in &plan.flows {
            let Target::Named(id, path) = &flow.target else { continue };
            if plan.ids.contains_key(*id) {
                continue;
            }
            match model.find(id).and_then(|found| found.expect::<FlowNode<'_>>()) {
                Ok(node) if !node.can_be_entered() => {
                    plan.faults.push(path, format!("no flow can lead into {node}; name the element after it"));
                }
                Ok(_) => {}
                Err(error) => plan.faults.push(
                    path,
                    format!("{error}{}", suggestion(id, plan.nodes.iter().filter_map(|node| node.id.as_deref()))),
                ),
            }
        }
    }
}
