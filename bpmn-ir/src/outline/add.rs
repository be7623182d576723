//! Writing steps into a model, either in addition to its contents or in place of them.

use super::build::{Builder, Earlier, Site};
use super::plan::{LooseEnd, Parent, Plan, Target};
use super::read::{Naming, Reader};
use super::{Branch, Outline, Step, is_host_key};
use crate::{Activity, FlowNode, Handle, Kind, ModelError, Transaction};

/// The BPMN elements that a transaction created from [`Step`]s (JSON descriptions of elements).
#[derive(Clone, Debug)]
pub struct Added {
    pub(super) entry: Option<Handle>,
    pub(super) elements: Vec<Handle>,
}

impl Added {
    /// Returns the first in the flow of these newly added BPMN elements, to which the caller should connect an incoming
    /// sequence flow. Returns `None` if there is no such element, as when a start event was added.
    pub fn entry(&self) -> Option<Handle> {
        self.entry
    }

    /// Returns the BPMN elements that were added, other than sequence flows, in the order of the [`Step`]s (JSON
    /// descriptions of elements) that they were created from.
    pub fn elements(&self) -> &[Handle] {
        &self.elements
    }
}

const FROM_OUTSIDE: LooseEnd<'static> = LooseEnd { source: None, branch: None };

impl Transaction<'_> {
    /// Adds a step with its branches, boundary events and contents. `parent` is a process or sub-process, or the
    /// enclosing lane of a new lane; it is ignored for pools and message flows. Nodes without a `lane_id` go into
    /// `lane`, and the step's outgoing flows lead to `onward`. The caller connects [`Added::entry`].
    ///
    /// # Errors
    /// [`ModelError::Outline`], which lists all faults in the step.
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

    /// Adds an outgoing branch to a flow node. Unless the branch ends by itself or has a `next`, it leads to `onward`,
    /// or else to a new end event.
    ///
    /// # Errors
    /// [`ModelError::Outline`], which lists all faults in the branch.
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

    /// Adds a boundary event and the path that handles it. The path gets an end event, unless it has one or has a
    /// `next`.
    ///
    /// # Errors
    /// If `host` is not an activity. [`ModelError::Outline`] lists all faults in the event.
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

    /// Edits the model to match `outline` (the whole diagram as nested JSON), changing only what differs. Elements are
    /// matched by id or, if they have none, by type and label. Matched elements keep their formatting, vendor data and
    /// position, and whatever an outline cannot express is left as it is.
    ///
    /// # Errors
    /// [`ModelError::Outline`], which lists all faults in the outline.
    pub fn replace_outline(&mut self, outline: &Outline) -> Result<(), ModelError> {
        let (own, elements) = {
            let mut reader = Reader::new(self.model(), self.extensions(), Naming::Ids);
            (reader.outline()?, reader.elements)
        };
        let plan = Plan::of(&own);
        // Only the single process of a file without pools can lack an id in the outline.
        let process = self.model().processes().next().map(|process| process.handle());
        let handles = plan.nodes.iter().map(|node| node.id.as_ref().map_or(process, |id| elements.get(id).copied()));
        let earlier =
            Earlier { handles: handles.collect::<Option<_>>().ok_or(ModelError::Gone)?, plan, is_trusted: false };
        self.rebuild(outline, &earlier)
    }

    /// Fills an empty model from an outline. Constructs that BPMN forbids are built too, and left for a check to
    /// report.
    pub(super) fn build_outline(&mut self, outline: &Outline) -> Result<(), ModelError> {
        self.rebuild(outline, &Earlier { plan: Plan::default(), handles: Vec::new(), is_trusted: true })
    }

    fn rebuild(&mut self, outline: &Outline, earlier: &Earlier<'_>) -> Result<(), ModelError> {
        let root = self.model().root().handle();
        let site = Site { parent: root, lane: None, onward: None, source: None };
        Builder::run(self, Plan::of(outline), site, Some(earlier))?;
        self.replace_host_keys(root, &outline.extra.clone().into_iter().filter(|(key, _)| is_host_key(key)).collect())
    }
}

fn site_beside(node: FlowNode<'_>) -> Result<Site, ModelError> {
    let parent = node.parent().ok_or(ModelError::Gone)?.handle();
    Ok(Site { parent, lane: node.lane().map(|lane| lane.handle()), onward: None, source: None })
}

/// Connects loose ends to a new end event, in the lane of the last one. An ad-hoc sub-process may not contain end
/// events, so there they stay unconnected.
fn end<'s>(plan: &mut Plan<'s>, open: Vec<LooseEnd<'s>>, scope: Kind) {
    if scope == Kind::AdHocSubProcess {
        return plan.abandon(open);
    }
    let Some(last) = open.last() else { return };
    let place = last.source.map_or(Parent::Given.place(), |node| plan.nodes[node].place);
    let end = plan.push(Kind::EndEvent, None, Step::default(), place, None, "");
    plan.close(open, Target::Node(end));
}
