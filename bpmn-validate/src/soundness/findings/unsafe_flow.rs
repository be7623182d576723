//! Explains two tokens on one flow: where they were split, and where they merged.

use bpmn_ir::{Element, Kind, RunStep, Severity};
use bpmn_tokens::net::Place;

use super::{Finding, Findings, problem};
use crate::soundness::search::State;
use crate::soundness::trace::{Trace, name};

impl Findings<'_> {
    pub(super) fn unsafe_flow(&self, state: State, place: Place) -> Finding {
        let (trace, flow) = (self.trace_to(state), self.element_of(place));
        let mut causes = trace.causes(place);
        let (one, other) = (causes.next(), causes.next());
        let last_shared = trace.history(one).intersection(&trace.history(other)).max().map(|&step| trace.node(step));
        let split = last_shared.filter(|node| node.kind() != Kind::Process);
        let merge = merging_step(&trace, one, other).map_or(flow, |step| trace.node(step));

        let from = split.filter(|&split| split != merge).map(|split| format!(" of {split}")).unwrap_or_default();
        let message = format!("{merge} lets two tokens{from} through, so what follows it runs twice");
        let hint = "join the branches with a parallel or inclusive gateway, or let the split take only one";
        let named: Vec<_> = std::iter::once(merge).chain(split).collect();
        let mut steps = trace.describe(trace.causes(place), &named);
        let target = flow.ends().map_or(flow, |(_, target)| target);
        steps.push(RunStep::new(format!("two tokens reach {}", name(target)), [flow]));
        // Two tokens on a flow are legal and can run, so this is only a warning.
        (problem("unsafe", Severity::Warning, &named, message, hint).with_run(steps), split.map(Element::handle))
    }
}

/// Follows the steps that produced two tokens backwards, for as long as both came along the same flows.
fn merging_step(trace: &Trace<'_>, mut one: Option<usize>, mut other: Option<usize>) -> Option<usize> {
    let origin = |step: Option<usize>| trace.steps[step?].consumed.first().copied();
    while let (Some((one_place, one_cause)), Some((other_place, other_cause))) = (origin(one), origin(other)) {
        if one_place != other_place || one_cause.is_none() || other_cause.is_none() || one == other {
            break;
        }
        (one, other) = (one_cause, other_cause);
    }
    other
}
