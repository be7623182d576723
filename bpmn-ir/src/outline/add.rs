//! The ways to put steps into a model: beside what is there, or in place of it.

use super::build::{Builder, Earlier, Site};
use super::plan::{LooseEnd, Parent, Plan, Target};
use super::read::{Naming, Reader};
use super::{Branch, Outline, Step};
use crate::{Activity, FlowNode, Handle, Kind, ModelError, Transaction};

/// What a transaction made of some steps.
#[derive(Clone, Debug)]
pub struct Added {
    pub(super) entry: Option<Handle>,
    pub(super) elements: Vec<Handle>,
}

impl Added {
    /// Where a flow into the steps should lead. `None` if none of them can be entered, as with a start event.
    pub fn entry(&self) -> Option<Handle> {
        self.entry
    }

    /// The new elements in the order given, without sequence flows.
    pub fn elements(&self) -> &[Handle] {
        &self.elements
    }
}

const FROM_OUTSIDE: LooseEnd<'static> = LooseEnd { source: None, branch: None };

impl Transaction<'_> {
    /// Adds a step with its branches, boundary events and contents. `parent` is a process or sub-process, or a lane
    /// for a lane inside it; pools and message flows find their own place. Nodes that name no lane join `lane`, and
    /// what flows out of the step leads to `onward`. The caller connects [`Added::entry`].
    ///
    /// # Errors
    /// [`ModelError::Outline`] lists all that is wrong with the step.
    #[doc(hidden)]
    pub fn add_step(
        &mut self,
        parent: Handle,
        step: &Step,
        lane: Option<Handle>,
        onward: Option<Handle>,
    ) -> Result<Added, ModelError> {
        let mut plan = Plan::default();
        let mut open =
            plan.list(std::slice::from_ref(step), vec![FROM_OUTSIDE], Parent::Given.place(), &|_| "element".into());
        open.retain(|end| end.source.is_some());
        if onward.is_some() {
            plan.close(open, Target::Onward)
        } else {
            plan.abandon(open)
        }
        Builder::run(self, plan, Site { parent, lane, onward, source: None }, None)
    }

    /// Adds a way out of a node. Unless the branch ends or has a `next`, it leads to `onward`, or else to a new end event.
    ///
    /// # Errors
    /// [`ModelError::Outline`] lists all that is wrong with the branch.
    #[doc(hidden)]
    pub fn add_branch(&mut self, source: Handle, branch: &Branch, onward: Option<Handle>) -> Result<Added, ModelError> {
        let site = Site { onward, source: Some(source), ..site_beside(self.view(source)?)? };
        let mut plan = Plan::default();
        let open = plan.branch(branch, None, Parent::Given.place(), "branch");
        if onward.is_some() {
            plan.close(open, Target::Onward)
        } else {
            end(&mut plan, open, self.element(site.parent)?.kind())
        }
        Builder::run(self, plan, site, None)
    }

    /// Adds a boundary event with its handler, which gets an end event unless it has one or a `next`.
    ///
    /// # Errors
    /// If `host` is no activity. [`ModelError::Outline`] lists all that is wrong with the event.
    #[doc(hidden)]
    pub fn add_boundary_event(&mut self, host: Handle, event: &Step) -> Result<Added, ModelError> {
        let site = site_beside(*self.view::<Activity<'_>>(host)?)?;
        let mut plan = Plan::default();
        let open = plan.boundary_event(event, None, Parent::Given.place(), "event");
        // A compensation event reaches its handler by an association.
        if event.event_definition != Some(Kind::CompensateEventDefinition.into()) {
            end(&mut plan, open, self.element(site.parent)?.kind());
        }
        let added = Builder::run(self, plan, site, None)?;
        self.set_host(added.elements[0], host).map(|()| added)
    }

    /// Makes the smallest edit after which the model says what `outline` says. What stays keeps its bytes, vendor
    /// data and place, and so does all that an outline does not show. Elements are matched by id, and without one
    /// by type and label.
    ///
    /// # Errors
    /// [`ModelError::Outline`] lists all that is wrong with the outline.
    pub fn replace_outline(&mut self, outline: &Outline) -> Result<(), ModelError> {
        let (own, elements) = {
            let mut reader = Reader::new(self.model(), self.extensions(), Naming::Ids);
            (reader.outline()?, reader.elements)
        };
        let plan = Plan::of(&own);
        // Only the one process of a file without pools can go unnamed.
        let process = self.model().processes().next().map(|process| process.handle());
        let handles = plan.nodes.iter().map(|node| node.id.as_ref().map_or(process, |id| elements.get(id).copied()));
        let earlier =
            Earlier { handles: handles.collect::<Option<_>>().ok_or(ModelError::Gone)?, plan, is_trusted: false };
        self.rebuild(outline, &earlier)
    }

    /// Fills an empty model. Whatever an outline of a broken file says is built, and left for a check to report.
    pub(super) fn build_outline(&mut self, outline: &Outline) -> Result<(), ModelError> {
        self.rebuild(outline, &Earlier { plan: Plan::default(), handles: Vec::new(), is_trusted: true })
    }

    fn rebuild(&mut self, outline: &Outline, earlier: &Earlier<'_>) -> Result<(), ModelError> {
        let root = self.model().root().handle();
        Builder::run(
            self,
            Plan::of(outline),
            Site { parent: root, lane: None, onward: None, source: None },
            Some(earlier),
        )?;
        self.replace_host_keys(root, &outline.extra)
    }
}

fn site_beside(node: FlowNode<'_>) -> Result<Site, ModelError> {
    let parent = node.parent().ok_or(ModelError::Gone)?.handle();
    Ok(Site { parent, lane: node.lane().map(|lane| lane.handle()), onward: None, source: None })
}

/// Leads open ends into a new end event, in the lane of the last. In an ad-hoc sub-process, which may hold none, they just stop.
fn end<'s>(plan: &mut Plan<'s>, open: Vec<LooseEnd<'s>>, scope: Kind) {
    if scope == Kind::AdHocSubProcess {
        return plan.abandon(open);
    }
    let Some(last) = open.last() else { return };
    let place = last.source.map_or(Parent::Given.place(), |node| plan.nodes[node].place);
    let end = plan.push(Kind::EndEvent, None, Step::default(), place, None, "");
    plan.close(open, Target::Node(end));
}
