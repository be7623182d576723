//! Ways to make a process sound: another type for a gateway, or a join that is missing.

use std::cell::Cell;

use bpmn_ir::{Element, Fix, FlowNode, Handle, Kind, Model, Problem, SequenceFlow, Transaction};
use bpmn_tokens::net::reachable;
use serde_json::json;

use super::{Soundness, processes_of};

/// How many gateways are tried with another type. Each candidate costs a search.
const MAX_GATEWAYS: usize = 12;
/// Repairing one fault may reveal another that it hid. One fix retypes up to this many gateways.
const MAX_RETYPED: usize = 4;
/// The effort that the searches for the fixes of one problem may take, after those of the first tier.
const MAX_EFFORT: usize = 20_000;

type Retype = (Handle, Kind);

pub(super) fn fixes(soundness: &Soundness, model: &Model, problem: &Problem) -> Vec<Fix> {
    if !["deadlock", "unsafe", "livelock"].contains(&problem.rule()) {
        return Vec::new();
    }
    let known = soundness.problems_around(model, [problem.culprit()]);
    let (mut copy, trial) = (model.clone(), Trial { soundness, known, spent: Cell::new(0) });
    let joins = missing_join(model, problem);
    // The first tier that helps is offered. A later one changes more of what the author has said.
    for (rank, tier) in candidates(model, problem).into_iter().enumerate() {
        let affordable = tier.into_iter().take_while(|_| rank == 0 || trial.spent.get() < MAX_EFFORT);
        let plans = affordable.filter_map(|first| trial.plan(&mut copy.transaction(), problem, first));
        // Only the join of a known split can be retyped without a guess at what was meant.
        let is_guess = |plan: &[Retype]| rank > 0 || plan[0].0 != problem.culprit();
        let fixes: Vec<_> =
            plans.filter_map(|plan| Some(retyping_fix(model, &plan)?.with_consent_needed(is_guess(&plan)))).collect();
        if !fixes.is_empty() {
            return joins.into_iter().chain(fixes).collect();
        }
    }
    joins.into_iter().collect()
}

struct Trial<'s> {
    soundness: &'s Soundness,
    known: Vec<Problem>,
    /// The effort of the searches so far.
    spent: Cell<usize>,
}

impl Trial<'_> {
    /// Returns `first` and the gateways that must be retyped with it, if that clears the problem and adds no new one.
    fn plan(&self, tx: &mut Transaction<'_>, problem: &Problem, first: Retype) -> Option<Vec<Retype>> {
        let mut plan = vec![first];
        while plan.len() <= MAX_RETYPED {
            let &(gateway, kind) = plan.last()?;
            tx.retype(gateway, kind).ok()?;
            let analysis = self.soundness.analyze_processes(tx.model(), &processes_of(tx.model(), [problem.culprit()]));
            self.spent.set(self.spent.get() + analysis.effort);
            let left = analysis.problems;
            if left.iter().any(|other| other.is_same_as(problem)) {
                return None;
            }
            let Some(new) = left.iter().find(|other| !self.known.iter().any(|known| known.is_same_as(other))) else {
                return Some(plan);
            };
            let [matching, ..] = candidates(tx.model(), new);
            let is_planned = |node: Handle| plan.iter().any(|(planned, _)| *planned == node);
            plan.push(matching.into_iter().find(|&(node, _)| node == new.culprit() && !is_planned(node))?);
        }
        None
    }
}

/// Returns three tiers of changes: a join and its split made to match; a gateway on the trace switched between
/// exclusive and parallel; and the join made inclusive or a decision made parallel.
fn candidates(model: &Model, problem: &Problem) -> [Vec<Retype>; 3] {
    const KINDS: [Kind; 3] = [Kind::ExclusiveGateway, Kind::ParallelGateway, Kind::InclusiveGateway];
    let find = |id: &String| model.find(id).ok();
    let (join, split) = (model.get(problem.culprit()), problem.elements().get(1).and_then(find));
    let retype = |node: Option<Element<'_>>, kind: Kind| {
        node.filter(|node| KINDS.contains(&node.kind()) && node.kind() != kind).map(|node| (node.handle(), kind))
    };
    // Branches with conditions, or a question, were meant as a decision.
    let keeps_meaning = |&(node, kind): &Retype| {
        kind != Kind::ParallelGateway || !model.get(node).and_then(Element::cast).is_some_and(is_decision)
    };
    let matching = [
        split.and_then(|split| retype(join, join_kind(split, problem))),
        join.filter(|join| KINDS.contains(&join.kind())).and_then(|join| retype(split, join.kind())),
    ];
    let on_trace =
        problem.run().iter().rev().flat_map(|step| step.elements()).chain(problem.elements()).filter_map(find);
    let mut gateways = Vec::new();
    for gateway in join.into_iter().chain(split).chain(on_trace).filter(|node| KINDS.contains(&node.kind())) {
        if gateways.len() < MAX_GATEWAYS && !gateways.contains(&gateway) {
            gateways.push(gateway);
        }
    }
    let first: Vec<_> = matching.into_iter().flatten().filter(keeps_meaning).collect();
    let all = gateways.iter().flat_map(|&gateway| KINDS.map(|kind| retype(Some(gateway), kind))).flatten();
    let (second, mut third): (Vec<_>, Vec<_>) = all
        .filter(|retype| !first.contains(retype))
        .partition(|retype| keeps_meaning(retype) && retype.1 != Kind::InclusiveGateway);
    third.retain(|&(node, kind)| kind != Kind::InclusiveGateway || node == problem.culprit());
    [first, second, third]
}

fn is_decision(node: FlowNode<'_>) -> bool {
    let flows = node.outgoing();
    flows.len() > 1
        && (node.label().is_some() || flows.iter().any(|flow| flow.label().is_some() || flow.condition().is_some()))
}

fn has_conditions(node: FlowNode<'_>) -> bool {
    node.outgoing().iter().any(|flow| flow.condition().is_some())
}

/// Returns the kind of gateway that joins the branches of `split`.
fn join_kind(split: Element<'_>, problem: &Problem) -> Kind {
    match split.kind() {
        Kind::InclusiveGateway | Kind::ComplexGateway => Kind::InclusiveGateway,
        kind if kind.is_activity() && split.cast().is_some_and(has_conditions) => Kind::InclusiveGateway,
        _ if problem.rule() == "unsafe" => Kind::ParallelGateway,
        _ => Kind::ExclusiveGateway,
    }
}

fn retyping_fix(model: &Model, plan: &[Retype]) -> Option<Fix> {
    let gateways: Vec<_> = plan.iter().map(|&(node, kind)| Some((model.get(node)?, kind))).collect::<Option<_>>()?;
    let words = |(gateway, kind): &(Element<'_>, Kind)| {
        let drops = *kind == Kind::ParallelGateway && gateway.cast().is_some_and(has_conditions);
        let loss = if drops { ", which drops its conditions" } else { "" };
        format!("make {gateway} {}{loss}", kind.to_string().trim_end_matches(" gateway"))
    };
    let title = gateways.iter().map(words).collect::<Vec<_>>().join(", and ");
    gateways.iter().try_fold(Fix::new(title), |fix, (gateway, kind)| {
        let arguments = json!({"new_element": {"id": gateway.address()?, "type": kind.name()}});
        Some(fix.with_operation("update_element", arguments))
    })
}

/// Returns a fix that adds a join where the branches of the split run into a task, an event, or a gateway that has
/// further incoming flows.
fn missing_join(model: &Model, problem: &Problem) -> Option<Fix> {
    let node = model.get(problem.culprit())?.cast::<FlowNode<'_>>()?;
    let split = model.find(problem.elements().get(1)?).ok()?.cast::<FlowNode<'_>>()?;
    let start = split.cast::<bpmn_ir::Event<'_>>().and_then(|event| event.host()).unwrap_or(split);
    let between = reachable([start], |at| {
        let onward = at.outgoing().into_iter().filter_map(|flow| flow.target());
        onward.chain(at.boundary_events().map(|event| *event)).filter(move |next| *next != node)
    });
    let is_branch = |flow: &SequenceFlow<'_>| flow.source().is_some_and(|source| between.contains(&source));
    let flows: Vec<_> = node.incoming().into_iter().filter(is_branch).collect();
    if flows.len() < 2 || node.kind().is_gateway() && flows.len() == node.incoming().len() {
        return None;
    }
    let kind = join_kind(split.element(), problem);
    let stem = split.id().filter(|id| bpmn_ir::is_legal_id(id)).unwrap_or("Gateway");
    let id = model.unused_id(&format!("{stem}-join"));
    let fix = Fix::new(format!("join the branches of {split} with a new {kind} before {node}")).with_operation(
        "add_element",
        json!({"element": {"type": kind.name(), "id": id}, "after_id": flows[0].address()?}),
    );
    flows[1..].iter().try_fold(fix, |fix, flow| {
        Some(fix.with_operation("redirect_branch", json!({"branch_condition": flow.address()?, "next_id": id})))
    })
}
