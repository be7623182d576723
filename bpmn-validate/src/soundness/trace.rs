//! A trace of the original net: which step caused which, and its description in the diagram's labels.

use std::collections::BTreeMap;

use bpmn_ir::{Element, Handle, Model, RunStep};
use bpmn_tokens::net::{Net, Place, Role, reachable};
use bpmn_tokens::words;
pub(super) use bpmn_tokens::words::name;
use rustc_hash::FxHashSet;

use super::fragments::Effect;

/// A longer description keeps only its start, its end and the steps that the finding names.
const MAX_STEPS: usize = 10;

/// One firing of a transition. Steps go by their position in the trace.
pub(super) struct Step {
    transition: usize,
    /// The tokens that the step consumed or reset: their places, and the steps that produced them.
    pub(super) consumed: Vec<(Place, Option<usize>)>,
    pub(super) produced: Vec<Place>,
}

pub(super) struct Trace<'a> {
    model: &'a Model,
    net: &'a Net,
    pub(super) steps: Vec<Step>,
    /// The last marking: for each marked place, the steps that produced its tokens. An initial token has none.
    pub(super) marking: BTreeMap<Place, Vec<Option<usize>>>,
}

/// One line of a description, and the elements that it covers.
type Line<'a> = (String, Vec<Element<'a>>);

impl<'a> Trace<'a> {
    pub(super) fn replay(model: &'a Model, net: &'a Net, effects: Vec<Effect>) -> Self {
        let marking = net.initial.iter().map(|&place| (place, vec![None])).collect();
        let mut trace = Self { model, net, steps: Vec::new(), marking };
        for effect in effects {
            match effect {
                Effect::Fired(transition) => trace.add_step(transition),
                Effect::Marked(transition, place) => {
                    let cause = trace.steps.iter().rposition(|step| step.transition == transition);
                    if let Some(cause) = cause {
                        trace.steps[cause].produced.push(place);
                    }
                    trace.marking.entry(place).or_default().push(cause);
                }
            }
        }
        trace
    }

    fn add_step(&mut self, index: usize) {
        let transition = &self.net.transitions[index];
        let mut consumed: Vec<_> = transition.inputs.iter().filter_map(|&place| self.consume(place)).collect();
        while let Some((&place, _)) = self.marking.range(transition.resets.clone()).next() {
            consumed.extend(self.consume(place));
        }
        self.steps.push(Step { transition: index, consumed, produced: Vec::new() });
    }

    fn consume(&mut self, place: Place) -> Option<(Place, Option<usize>)> {
        let causes = self.marking.get_mut(&place)?;
        let cause = causes.remove(0);
        if causes.is_empty() {
            self.marking.remove(&place);
        }
        Some((place, cause))
    }

    fn element(&self, handle: Handle) -> Element<'a> {
        self.model.get(handle).unwrap_or(self.model.root())
    }

    pub(super) fn node(&self, step: usize) -> Element<'a> {
        self.element(self.net.transitions[self.steps[step].transition].node)
    }

    /// Returns the sequence flows and message flows that a step marked.
    fn flows(&self, step: usize) -> impl Iterator<Item = Element<'a>> {
        let is_flow = |place: &&Place| matches!(self.net.role(**place), Role::Flow | Role::Message);
        let marked = self.steps[step].produced.iter().filter(is_flow);
        let elements = marked.map(|&place| self.element(self.net.places[place].element));
        elements.filter(|element| !element.kind().is_flow_node())
    }

    /// Names the branches that a step took, if it left others untaken: `"Hot"`, or `the flow to "Brew tea"`.
    pub(super) fn choice(&self, step: usize) -> Option<String> {
        words::choice(self.node(step), self.flows(step))
    }

    /// Returns the steps that produced the tokens in a place of the last marking.
    pub(super) fn causes(&self, place: Place) -> impl Iterator<Item = usize> {
        self.marking.get(&place).into_iter().flatten().flatten().copied()
    }

    /// Returns these steps, and all steps that they causally depend on.
    pub(super) fn history(&self, steps: impl IntoIterator<Item = usize>) -> FxHashSet<usize> {
        reachable(steps, |at| self.steps[at].consumed.iter().filter_map(|&(_, cause)| cause))
    }

    /// Describes what led to the `last` steps. A long description keeps the steps of the nodes that are `named`.
    pub(super) fn describe(&self, last: impl IntoIterator<Item = usize>, named: &[Element<'a>]) -> Vec<RunStep> {
        let history = self.history(last);
        let mut lines: Vec<Line<'a>> = Vec::new();
        for step in (0..self.steps.len()).filter(|step| history.contains(step)) {
            let nodes = std::iter::once(self.node(step)).chain(self.catcher(step));
            let passed = nodes.filter(|node| node.kind().is_flow_node()).chain(self.flows(step));
            if let Some(text) = self.text(step, named) {
                lines.push((text, passed.collect()));
            } else if let Some((_, elements)) = lines.last_mut() {
                elements.extend(passed);
            }
        }
        shortened(lines, named)
    }

    fn catcher(&self, step: usize) -> Option<Element<'a>> {
        self.net.transitions[self.steps[step].transition].catcher.map(|catcher| self.element(catcher))
    }

    /// Returns the words for a step, or `None` if it is not worth a line of its own.
    fn text(&self, step: usize, named: &[Element<'a>]) -> Option<String> {
        let (transition, node) = (&self.net.transitions[self.steps[step].transition], self.node(step));
        match (self.choice(step), self.catcher(step)) {
            (Some(choice), _) => Some(format!("{} takes {choice}", name(node))),
            (_, Some(catcher)) => Some(format!("{} throws to {}", name(node), name(catcher))),
            _ if transition.is_silent || transition.is_inclusive_join => None,
            _ => (node.label().is_some() || !node.kind().is_gateway() || named.contains(&node)).then(|| name(node)),
        }
    }
}

/// Replaces each stretch of lines that need not be kept with its count.
fn shortened<'a>(lines: Vec<Line<'a>>, named: &[Element<'a>]) -> Vec<RunStep> {
    let last_of = |node: &Element<'a>| lines.iter().rposition(|(_, elements)| elements.first() == Some(node));
    let named_lines: Vec<_> = named.iter().filter_map(last_of).collect();
    let is_kept = |at: usize| {
        lines.len() <= MAX_STEPS || at == 0 || at + MAX_STEPS / 2 > lines.len() || named_lines.contains(&at)
    };
    let positions: Vec<_> = (0..lines.len()).collect();
    let step = |stretch: &[usize]| {
        let text = if let [only] = stretch { lines[*only].0.clone() } else { format!("({} steps)", stretch.len()) };
        RunStep::new(text, stretch.iter().flat_map(|&at| lines[at].1.iter().copied()))
    };
    positions.chunk_by(|&one, &next| !is_kept(one) && !is_kept(next)).map(step).collect()
}
