//! A run of the whole net: which step caused which, and its account in the diagram's labels.

use std::collections::BTreeMap;

use bpmn_ir::{Element, Handle, Kind, Model, RunStep};
use rustc_hash::FxHashSet;

use super::net::{Net, Place, Role, closure};
use super::trace::Happening;

/// A longer run is told by its start, its end and the steps that the finding names.
const MOST_STEPS: usize = 10;

pub(super) struct Step {
    pub(super) transition: usize,
    /// The tokens that it took or cleared: their places, and the steps that put them there.
    pub(super) taken: Vec<(Place, Option<usize>)>,
    pub(super) marked: Vec<Place>,
}

pub(super) struct Run<'a> {
    pub(super) model: &'a Model,
    net: &'a Net,
    pub(super) steps: Vec<Step>,
    /// The tokens at the end: for each marked place, the steps that put them there.
    pub(super) tokens: BTreeMap<Place, Vec<Option<usize>>>,
}

impl<'a> Run<'a> {
    pub(super) fn replay(model: &'a Model, net: &'a Net, happenings: Vec<Happening>) -> Self {
        let tokens = net.initial.iter().map(|&place| (place, vec![None])).collect();
        let mut run = Self { model, net, steps: Vec::new(), tokens };
        for happening in happenings {
            match happening {
                Happening::Fired(index) => {
                    let transition = &net.transitions[index];
                    let mut taken: Vec<_> = transition.inputs.iter().filter_map(|&place| run.take(place)).collect();
                    while let Some((&place, _)) = run.tokens.range(transition.clears.clone()).next() {
                        taken.extend(run.take(place));
                    }
                    run.steps.push(Step { transition: index, taken, marked: Vec::new() });
                }
                Happening::Marked(index, place) => {
                    let cause = run.steps.iter().rposition(|step| step.transition == index);
                    cause.into_iter().for_each(|cause| run.steps[cause].marked.push(place));
                    run.tokens.entry(place).or_default().push(cause);
                }
            }
        }
        run
    }

    fn take(&mut self, place: Place) -> Option<(Place, Option<usize>)> {
        let causes = self.tokens.get_mut(&place)?;
        let cause = causes.remove(0);
        if causes.is_empty() {
            self.tokens.remove(&place);
        }
        Some((place, cause))
    }

    pub(super) fn element(&self, handle: Handle) -> Element<'a> {
        self.model.get(handle).unwrap_or(self.model.root())
    }

    pub(super) fn node(&self, step: usize) -> Element<'a> {
        self.element(self.net.transitions[self.steps[step].transition].node)
    }

    fn flows(&self, step: usize) -> impl Iterator<Item = Element<'a>> {
        let is_flow = |place: &&Place| matches!(self.net.role(**place), Role::Flow | Role::Message);
        let marked = self.steps[step].marked.iter().filter(is_flow);
        let elements = marked.map(|&place| self.element(self.net.spots[place].element));
        elements.filter(|element| !element.kind().is_flow_node())
    }

    /// The branches that a step took, if it left others: `"Hot"`, or `the flow to "Brew tea"`.
    pub(super) fn choice(&self, step: usize) -> Option<String> {
        let all = self.node(step).cast::<bpmn_ir::FlowNode<'a>>()?.outgoing().len();
        let branch = |flow: Element<'a>| match flow.ends() {
            Some((_, target)) if flow.label().is_none() => format!("the flow to {}", name(target)),
            _ => name(flow),
        };
        let taken: Vec<_> = self.flows(step).filter(|flow| flow.kind() == Kind::SequenceFlow).map(branch).collect();
        (1..all).contains(&taken.len()).then(|| taken.join(" and "))
    }

    /// The steps that put the tokens on a place.
    pub(super) fn causes(&self, place: Place) -> impl Iterator<Item = usize> {
        self.tokens.get(&place).into_iter().flatten().flatten().copied()
    }

    /// These steps, and all that they depend on.
    pub(super) fn history(&self, steps: impl IntoIterator<Item = usize>) -> FxHashSet<usize> {
        closure(steps, |at| self.steps[at].taken.iter().filter_map(|&(_, cause)| cause))
    }

    /// The account of what led to the `last` steps. A long one keeps the steps of the nodes that are `named`.
    pub(super) fn tell(&self, last: impl IntoIterator<Item = usize>, named: &[Element<'a>]) -> Vec<RunStep> {
        let history = self.history(last);
        let mut told: Vec<(String, Vec<Element<'a>>)> = Vec::new();
        for (at, step) in self.steps.iter().enumerate().filter(|(at, _)| history.contains(at)) {
            let (transition, node, choice) = (&self.net.transitions[step.transition], self.node(at), self.choice(at));
            let catcher = transition.catcher.map(|catcher| self.element(catcher));
            let passed = std::iter::once(node).chain(catcher).filter(|e| e.kind().is_flow_node()).chain(self.flows(at));
            let is_telling = node.label().is_some() || !node.kind().is_gateway() || named.contains(&node);
            let text = match (choice, catcher) {
                (Some(choice), _) => Some(format!("{} takes {choice}", name(node))),
                (_, Some(catcher)) => Some(format!("{} throws to {}", name(node), name(catcher))),
                _ if transition.is_silent || transition.is_inclusive_join => None,
                _ => is_telling.then(|| name(node)),
            };
            match (text, told.last_mut()) {
                (Some(text), _) => told.push((text, passed.collect())),
                (None, Some((_, elements))) => elements.extend(passed),
                (None, None) => {}
            }
        }
        shortened(told, named)
    }
}

fn shortened<'a>(told: Vec<(String, Vec<Element<'a>>)>, named: &[Element<'a>]) -> Vec<RunStep> {
    let last_of = |node: &Element<'a>| told.iter().rposition(|(_, elements)| elements.first() == Some(node));
    let turning_points: Vec<_> = named.iter().filter_map(last_of).collect();
    let is_kept = |at: usize| {
        told.len() <= MOST_STEPS || at == 0 || at + MOST_STEPS / 2 > told.len() || turning_points.contains(&at)
    };
    let positions: Vec<_> = (0..told.len()).collect();
    let step = |stretch: &[usize]| {
        let text = if let [only] = stretch { told[*only].0.clone() } else { format!("({} steps)", stretch.len()) };
        RunStep::new(text, stretch.iter().flat_map(|&at| told[at].1.iter().copied()))
    };
    positions.chunk_by(|&one, &next| !is_kept(one) && !is_kept(next)).map(step).collect()
}

/// An element by its label, or else by its kind and id.
pub(super) fn name(element: Element<'_>) -> String {
    let quoted = |label: &str| format!("\"{}\"", bpmn_ir::text::one_line(label));
    element.label().map_or_else(|| element.to_string(), quoted)
}
