//! Turns a plan into elements, reusing those of an earlier plan where it is given one.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::handover;
use super::plan::{Flow, InLane, Node, Parent, Plan, Target, id_path};
use super::read::{branch_of, fields_of};
use super::reconcile::{match_nodes, patch};
use super::{Added, Branch, Step, is_host_key};
use crate::json::JsonError;
use crate::{Element, FlowNode, Handle, Kind, ModelError, SequenceFlow, Transaction};

/// The place in the model where planned steps are added.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) parent: Handle,
    pub(super) lane: Option<Handle>,
    /// The node that the flow from outside the plan starts at, if that flow is to be made.
    pub(super) source: Option<Handle>,
    pub(super) onward: Option<Handle>,
}

/// The plan of the model's current contents, which the new plan replaces.
pub(super) struct Earlier<'s> {
    pub(super) plan: Plan<'s>,
    pub(super) handles: Vec<Handle>,
    /// Whether to build even what BPMN forbids.
    pub(super) is_trusted: bool,
}

pub(super) struct Builder<'b, 'm> {
    tx: &'b mut Transaction<'m>,
    plan: &'b Plan<'b>,
    site: Site,
    earlier: Option<&'b Earlier<'b>>,
    /// For each node of the plan, the matching node of the earlier plan.
    matches: Vec<Option<usize>>,
    handles: Vec<Handle>,
    /// The earlier elements that have another parent now.
    moved: FxHashSet<Handle>,
    /// The keys of hosts and extensions, by node. They are written last, since an extension may look at the flows.
    extras: Vec<(usize, BTreeMap<String, Value>)>,
    is_strict: bool,
}

impl<'b> Builder<'b, '_> {
    pub(super) fn run(
        tx: &mut Transaction<'_>,
        mut plan: Plan<'_>,
        site: Site,
        earlier: Option<&Earlier<'_>>,
    ) -> Result<Added, ModelError> {
        let matches = earlier.map_or_else(|| vec![None; plan.nodes.len()], |earlier| match_nodes(&earlier.plan, &plan));
        plan.check_names(Some(tx.model()).filter(|_| earlier.is_none()));
        for (node, _) in plan.nodes.iter().zip(&matches).filter(|(_, was)| was.is_none()) {
            if let Some(Err(taken @ ModelError::IdTaken { .. })) = node.id.as_ref().map(|id| tx.require_free(id)) {
                plan.faults.push(id_path(&node.path), taken.to_string());
            }
        }
        std::mem::take(&mut plan.faults).into_result()?;

        for id in plan.nodes.iter().filter_map(|node| node.fields.event_reference.as_ref()?.id.as_ref()) {
            tx.reserve(id);
        }

        let is_strict = !earlier.is_some_and(|earlier| earlier.is_trusted);
        let mut builder = Builder {
            tx,
            plan: &plan,
            site,
            earlier,
            matches,
            handles: Vec::new(),
            moved: FxHashSet::default(),
            extras: Vec::new(),
            is_strict,
        };
        builder.place_nodes()?;
        builder.describe_file()?;
        builder.describe_nodes()?;
        let entry = builder.connect()?;
        builder.remove_the_rest()?;
        builder.link_handlers()?;
        builder.order_lanes_and_pools()?;
        builder.write_extras()?;
        Ok(Added { entry, elements: builder.handles })
    }

    /// Returns the node of the earlier plan that matches this one, and its element.
    fn was(&self, node: usize) -> Option<(&'b Node<'b>, Handle)> {
        let (earlier, was) = self.earlier.zip(self.matches[node])?;
        Some((&earlier.plan.nodes[was], earlier.handles[was]))
    }

    fn named(&self, id: &str) -> Result<Handle, ModelError> {
        self.plan.ids.get(id).map_or_else(|| Ok(self.tx.model().find(id)?.handle()), |&node| Ok(self.handles[node]))
    }

    fn place_nodes(&mut self) -> Result<(), ModelError> {
        let mut unnamed = Vec::new();
        for (at, node) in self.plan.nodes.iter().enumerate() {
            let stays = |was: &Node<'_>| match (was.place.parent, node.place.parent) {
                (Parent::Node(old), Parent::Node(new)) => self.matches[new] == Some(old),
                (old, new) => old == new,
            };
            let handle = match self.was(at) {
                Some((was, handle)) if stays(was) => handle,
                Some((_, handle)) => {
                    let parent = self.parent_of(node, &mut unnamed)?;
                    self.moved.insert(handle);
                    self.tx.relocate(handle, parent, None).map(|()| handle)?
                }
                None => {
                    let parent = self.parent_of(node, &mut unnamed)?;
                    let handle = self.tx.add_part(parent, node.kind)?;
                    self.tx.set_attribute(handle, "id", node.id.as_deref())?;
                    unnamed.push(handle);
                    handle
                }
            };
            // Only a sub-process is retyped this early, so that it can take its contents. A node that stops being one
            // must lose its contents first.
            if node.kind.is_sub_process() {
                self.tx.retype(handle, node.kind)?;
            }
            self.handles.push(handle);
        }
        // All explicit ids are assigned by now, so no generated id can collide with one.
        unnamed.into_iter().try_for_each(|handle| self.tx.ensure_id(handle).map(drop))
    }

    fn parent_of(&mut self, node: &Node<'_>, unnamed: &mut Vec<Handle>) -> Result<Handle, ModelError> {
        let holder = match node.place.parent {
            Parent::Given => self.site.parent,
            Parent::Root => self.tx.model().root().handle(),
            Parent::Node(parent) => self.handles[parent],
            Parent::Collaboration => {
                let collaboration = self.tx.bare_collaboration()?;
                unnamed.push(collaboration);
                collaboration
            }
        };
        if node.kind != Kind::Lane {
            return Ok(holder);
        }
        let view = self.tx.element(holder)?;
        let kind = if view.kind() == Kind::Lane { Kind::ChildLaneSet } else { Kind::LaneSet };
        if let Some(set) = view.child(kind) {
            return Ok(set.handle());
        }
        let set = self.tx.add_part(holder, kind)?;
        unnamed.push(set);
        Ok(set)
    }

    /// Writes the extensions' data on the whole diagram. It comes first, since it can decide how the rest is stored.
    fn describe_file(&mut self) -> Result<(), ModelError> {
        let root = self.tx.model().root().handle();
        self.tx.set_extra(self.plan.only_process.map_or(root, |at| self.handles[at]), &self.plan.file_data)
    }

    /// Writes the fields of every node, and reports all failures together.
    fn describe_nodes(&mut self) -> Result<(), ModelError> {
        for &(pool, id) in &self.plan.shared_processes {
            self.tx.set_process(self.handles[pool], self.named(id)?)?;
        }
        // Messages come last, since they are checked against the pools.
        let (messages, others): (Vec<_>, Vec<_>) =
            self.plan.nodes.iter().enumerate().partition(|(_, node)| node.kind == Kind::MessageFlow);
        let mut faults = JsonError::default();
        for (at, node) in others.into_iter().chain(messages) {
            if let Err(error) = self.describe(at, node) {
                faults.push(&node.path, error.to_string());
            }
        }
        Ok(faults.into_result()?)
    }

    fn describe(&mut self, at: usize, node: &Node<'_>) -> Result<(), ModelError> {
        let (handle, was) = (self.handles[at], self.was(at).map(|(was, _)| was));
        if node.kind.is_flow_node() {
            self.tx.retype(handle, node.kind)?;
        }
        if let (Some(id), Some(was)) = (&node.id, was)
            && node.kind == Kind::Process
            && was.id.as_ref() != Some(id)
        {
            self.tx.rename_id(handle, id)?;
        }
        if was.is_none_or(|was| was.fields != node.fields) {
            self.set_fields(at, &node.fields, was.is_some())?;
        }
        match (node.kind, node.owner) {
            (Kind::BoundaryEvent, Some(host))
                if self.tx.element(handle)?.target_of("attachedToRef").map(Element::handle)
                    != Some(self.handles[host]) =>
            {
                self.tx.set_reference(handle, "attachedToRef", self.handles[host])?;
            }
            (Kind::Process, Some(pool))
                if was.is_none_or(|was| was.owner.is_none() || was.owner != self.matches[pool]) =>
            {
                self.tx.set_process(self.handles[pool], handle)?;
            }
            (Kind::DataObjectReference, _) if was.is_none() => {
                let parent = self.tx.element(handle)?.parent().ok_or(ModelError::Gone)?.handle();
                let definition = self.tx.add(parent, Kind::DataObject)?;
                self.tx.set_reference(handle, "dataObjectRef", definition)?;
            }
            _ => {}
        }
        let Some(view) = self.tx.element(handle)?.cast::<FlowNode<'_>>() else { return Ok(()) };
        let has_moved = view.ancestors().map(Element::handle).chain([handle]).any(|outer| self.moved.contains(&outer));
        match node.place.lane {
            lane if was.is_some_and(|was| was.place.lane == lane) && !has_moved => Ok(()),
            InLane::None => self.tx.set_lane(handle, None),
            InLane::Given => self.tx.set_lane(handle, self.site.lane),
            InLane::Named(id) => self.tx.set_lane(handle, Some(self.named(id)?)),
        }
    }

    fn set_fields(&mut self, at: usize, fields: &Step, exists: bool) -> Result<(), ModelError> {
        let (handle, mut wanted) = (self.handles[at], fields.clone());
        let lists = [&mut wanted.reads, &mut wanted.writes].into_iter().flatten().flatten();
        let singles = [&mut wanted.source_ref, &mut wanted.target_ref, &mut wanted.activity_ref].into_iter().flatten();
        // An outline uses short names for elements whose ids are unusable, so these are translated back to ids.
        for id in lists.chain(singles).filter(|id| !id.is_empty()) {
            *id = self.tx.ensure_id(self.named(id)?)?;
        }
        if exists {
            // Triggers first, since they decide which other fields there are to clear.
            let triggers =
                wanted.implied_triggers().filter(|_| self.tx.element(handle).is_ok_and(|e| e.kind().is_event()));
            self.tx.write_fields(handle, &Step { event_definition: triggers, ..Step::default() })?;
            let cleared = self.tx.extensions().only(|extension| !extension.keeps_unmentioned());
            let now = fields_of(self.tx.element(handle)?, &cleared, &|element| element.id().map(str::to_owned));
            let now = Step { event_definition: wanted.event_definition.clone(), ..now.own_fields() };
            wanted = patch(&now, &wanted).map_err(JsonError::from)?;
        }
        if !wanted.extra.is_empty() {
            self.extras.push((at, std::mem::take(&mut wanted.extra)));
        }
        if self.is_strict { self.tx.set_fields(handle, &wanted) } else { self.tx.write_fields(handle, &wanted) }
    }

    fn write_extras(&mut self) -> Result<(), ModelError> {
        // A model that is built from its outline gets no defaults, so that it says just what the outline says.
        for at in (0..self.handles.len()).filter(|&at| self.is_strict && self.matches[at].is_none()) {
            self.tx.prepare(self.handles[at])?;
        }
        let mut faults = JsonError::default();
        for (at, extra) in &self.extras {
            if let Err(error) = self.tx.set_extra(self.handles[*at], extra) {
                faults.push(&self.plan.nodes[*at].path, error.to_string());
            }
        }
        Ok(faults.into_result()?)
    }

    /// Creates the planned flows, reusing the existing flows of their sources where possible. Returns the node at which
    /// the plan is entered.
    fn connect(&mut self) -> Result<Option<Handle>, ModelError> {
        let (mut entry, mut wanted) = (None, Vec::new());
        for Flow { end, target } in &self.plan.flows {
            let target = match *target {
                Target::Node(node) => self.handles[node],
                Target::Named(id) => self.named(id)?,
                Target::Onward => self.site.onward.ok_or(ModelError::Gone)?,
            };
            match end.source.map(|source| self.handles[source]).or(self.site.source) {
                Some(source) => wanted.push((source, target, end.branch)),
                None => entry = Some(target),
            }
        }
        // Branches keep their order, whichever of them was closed first.
        wanted.sort_by_key(|&(source, _, branch)| (source, branch.map(std::ptr::from_ref)));
        let (existing, spare) = self.reuse(&wanted)?;
        for (&(source, target, branch), flow) in wanted.iter().zip(existing) {
            let is_same =
                flow.and_then(|flow| self.tx.element(flow).ok()?.ends()).is_some_and(|(_, old)| old.handle() == target);
            let has_moved = self.moved.contains(&source) || self.moved.contains(&target);
            if self.is_strict && (!is_same || has_moved) {
                self.tx.require_connectable(source, target)?;
            }
            let flow =
                flow.filter(|_| is_same && !has_moved).map_or_else(|| self.tx.force_flow(flow, source, target), Ok)?;
            self.describe_flow(flow, branch.unwrap_or(&Branch::default()))?;
        }
        spare.into_iter().try_for_each(|flow| self.tx.remove(flow)).map(|()| entry)
    }

    /// Chooses for each wanted flow an existing flow from the same source to reuse. Also returns the existing flows
    /// that are left over.
    fn reuse(
        &self,
        wanted: &[(Handle, Handle, Option<&Branch>)],
    ) -> Result<(Vec<Option<Handle>>, Vec<Handle>), ModelError> {
        let mut reused = vec![None; wanted.len()];
        let Some(earlier) = self.earlier else { return Ok((reused, Vec::new())) };
        let shown: FxHashSet<_> = earlier.handles.iter().chain(&self.handles).collect();
        let mut spare: FxHashMap<Handle, Vec<SequenceFlow<'_>>> = FxHashMap::default();
        for node in self.handles.iter().filter_map(|&handle| self.tx.view::<FlowNode<'_>>(handle).ok()) {
            let mut flows = node.outgoing();
            flows.retain(|flow| flow.target().is_some_and(|target| shown.contains(&target.handle())));
            spare.insert(node.handle(), flows);
        }
        // The best matches come first: same target and fields, same target, same fields, and then any flow.
        for (needs_target, needs_fields) in [(true, true), (true, false), (false, true), (false, false)] {
            for (&(source, target, branch), slot) in wanted.iter().zip(&mut reused).filter(|(_, slot)| slot.is_none()) {
                let Some(flows) = spare.get_mut(&source) else { continue };
                let fits = |flow: &SequenceFlow<'_>| {
                    (!needs_target || flow.target().is_some_and(|old| old.handle() == target))
                        && (!needs_fields || branch_of(*flow) == branch.map(Branch::own_fields).unwrap_or_default())
                };
                *slot = flows.iter().position(fits).map(|at| flows.remove(at).handle());
            }
        }
        let mut spare: Vec<_> = spare.into_values().flatten().map(|flow| flow.handle()).collect();
        spare.sort_unstable();
        Ok((reused, spare))
    }

    fn describe_flow(&mut self, flow: Handle, branch: &Branch) -> Result<(), ModelError> {
        let (now, wanted) = (branch_of(self.tx.view(flow)?), branch.own_fields());
        let changed = |now: Option<String>, wanted: Option<String>| (now != wanted).then(|| wanted.unwrap_or_default());
        self.tx.replace_host_keys(flow, &wanted.extra)?;
        let data = branch.extra.clone().into_iter().filter(|(key, _)| !is_host_key(key));
        let update = Branch {
            condition: changed(now.condition, wanted.condition),
            expression: changed(now.expression, wanted.expression),
            is_default: (now.is_default != wanted.is_default).then_some(wanted.is_default.is_some()),
            extra: data.collect(),
            ..Branch::default()
        };
        if self.is_strict { self.tx.describe_flow(flow, &update) } else { self.tx.write_branch(flow, &update) }
    }

    fn link_handlers(&mut self) -> Result<(), ModelError> {
        for &(event, handler) in &self.plan.handlers {
            let (event, handler) = (self.handles[event], self.handles[handler]);
            let mut targets = self.tx.element(event)?.associations().filter_map(|link| link.target());
            if !targets.any(|target| target.handle() == handler) {
                drop(targets);
                let link = self.tx.add_association(event, handler)?;
                self.tx.set_attribute(link, "associationDirection", Some("One"))?;
            }
        }
        Ok(())
    }

    fn remove_the_rest(&mut self) -> Result<(), ModelError> {
        let kept: FxHashSet<_> = self.handles.iter().collect();
        let earlier = self.earlier.iter().flat_map(|earlier| &earlier.handles);
        let rest: Vec<_> = earlier.filter(|handle| !kept.contains(handle)).copied().collect();
        match self.plan.only_process {
            Some(process) => handover::remove_all_but(self.tx, self.handles[process], &rest),
            None => self.tx.remove_all(rest),
        }
    }

    /// Reorders lanes and pools to match the plan. Unlike that of flow nodes, their order matters: it is how they are
    /// stacked.
    fn order_lanes_and_pools(&mut self) -> Result<(), ModelError> {
        let mut follower = FxHashMap::default();
        for (node, &handle) in self.plan.nodes.iter().zip(&self.handles).rev() {
            if self.earlier.is_none() || !matches!(node.kind, Kind::Lane | Kind::Participant) {
                continue;
            }
            let parent = self.tx.element(handle)?.parent().ok_or(ModelError::Gone)?;
            let Some(next) = follower.insert(parent.handle(), handle) else { continue };
            if parent.children().map(Element::handle).find(|&child| child == handle || child == next) == Some(next) {
                self.tx.relocate(handle, parent.handle(), Some(next))?;
            }
        }
        Ok(())
    }
}
