//! Where two tokens on one flow met, and where they parted.

use bpmn_ir::{Element, Kind, RunStep, Severity};

use super::{Finding, Findings, problem};
use crate::soundness::net::Place;
use crate::soundness::run::name;
use crate::soundness::search::State;

impl Findings<'_> {
    pub(super) fn doubled(&self, state: State, place: Place) -> Finding {
        let run = self.run(&self.search.path_to(state));
        let mut causes = run.causes(place);
        let (mut one, mut other) = (causes.next(), causes.next());
        let parting = run.history(one).intersection(&run.history(other)).max().map(|&step| run.node(step));
        // Back along both tokens, for as long as they came the same way.
        let origin = |step: Option<usize>| run.steps[step?].taken.first().copied();
        while let (Some(first), Some(second)) = (origin(one), origin(other)) {
            if first.0 != second.0 || first.1.is_none() || second.1.is_none() || one == other {
                break;
            }
            (one, other) = (first.1, second.1);
        }
        let split = parting.filter(|node| node.kind() != Kind::Process);
        let merge = other.map_or_else(|| self.element(self.net.spots[place].element), |step| run.node(step));

        let from = split.filter(|&split| split != merge).map(|split| format!(" of {split}")).unwrap_or_default();
        let message = format!("{merge} lets two tokens{from} through, so what follows it runs twice");
        let hint = "join the branches with a parallel or inclusive gateway, or let the split take only one";
        let named: Vec<_> = std::iter::once(merge).chain(split).collect();
        let mut told = run.tell(run.causes(place), &named);
        let flow = self.element(self.net.spots[place].element);
        let at = flow.ends().map_or(flow, |(_, target)| target);
        told.push(RunStep::new(format!("two tokens reach {}", name(at)), [flow]));
        // Two tokens on a flow are legal and can run, so this is advice.
        (problem("unsafe", Severity::Warning, &named, message, hint).with_run(told), split.map(Element::handle))
    }
}
