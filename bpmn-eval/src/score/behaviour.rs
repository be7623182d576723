//! The behavioural profile of a diagram: the relation between each pair of its activities.
//!
//! It is read from the paths in the graph and not from the token game, so that unsound diagrams can be scored too.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use bpmn_ir::{Activity, Element, FlowNode, Kind, LoopKind, MessageFlow, Model, SubProcess, Trigger};

use super::labels::{Token, UNLABELLED};

// A relation is a set of these bits. No bit means "exclusive", and `BEFORE | AFTER` means "in one loop".
const BEFORE: u8 = 1;
const AFTER: u8 = 2;
const CONCURRENT: u8 = 4;

/// The relation of each pair of labelled activities, the lower token first. An activity's relation to itself says
/// whether it can repeat.
pub(super) struct Profile(BTreeMap<(Token, Token), u8>);

impl Profile {
    pub(super) fn of(model: &Model, token: impl Fn(Element<'_>) -> Token) -> Self {
        let nodes: Vec<_> = model.all::<FlowNode>().collect();
        let flow = Flow::of(model, &nodes);
        let later: Vec<_> = flow.0.iter().map(|edges| flow.reach(edges.iter().map(|edge| edge.to), None)).collect();
        let forks: Vec<Vec<_>> = (0..flow.0.len())
            .map(|fork| (fork, flow.0[fork].iter().filter(|edge| !edge.is_alternative)))
            .filter(|(_, edges)| edges.clone().count() > 1)
            .map(|(fork, edges)| edges.map(|edge| flow.reach([edge.to], Some(fork))).collect())
            .collect();
        let relation = |one: usize, other: usize| {
            let only = |ways: &[Vec<bool>], one: usize, other: usize| ways.iter().any(|way| way[one] && !way[other]);
            let order = (u8::from(later[one][other]) * BEFORE) | (u8::from(later[other][one]) * AFTER);
            let is_forked = forks.iter().any(|ways| only(ways, one, other) && only(ways, other, one));
            let are_apart = || {
                nodes[one].process().map(Element::from) != nodes[other].process().map(Element::from)
                    && !later.iter().any(|reach| reach[one] && reach[other])
            };
            match order {
                BEFORE | AFTER => order,
                _ if is_forked || order == 0 && are_apart() => CONCURRENT,
                _ => order,
            }
        };
        let steps =
            nodes.iter().enumerate().filter(|(_, node)| node.kind().is_activity() && contents(**node).is_empty());
        let steps: Vec<_> =
            steps.map(|(index, node)| (index, token(node.element()))).filter(|step| step.1 != UNLABELLED).collect();
        let mut relations = BTreeMap::new();
        for &(one, first) in &steps {
            for &(other, second) in steps.iter().filter(|step| first <= step.1) {
                *relations.entry((first, second)).or_default() |= relation(one, other);
            }
        }
        Self(relations)
    }

    /// Returns the F1 score of the activities, times the share of relations among the shared activities that agree.
    pub(super) fn similarity(&self, other: &Self) -> f64 {
        let [ones, others] = [self, other].map(|profile| profile.0.keys().map(|pair| pair.0).collect::<BTreeSet<_>>());
        let agreements: Vec<_> =
            self.0.iter().filter_map(|(pair, relation)| Some(other.0.get(pair)? == relation)).collect();
        if agreements.is_empty() {
            return f64::from(ones == others);
        }
        let f1 = 2.0 * ones.intersection(&others).count() as f64 / (ones.len() + others.len()) as f64;
        f1 * agreements.iter().filter(|&&agrees| agrees).count() as f64 / agreements.len() as f64
    }
}

/// The control flow graph, across pools and sub-processes. Of `n` nodes, the `i`th is entered at `i` and left at `n +
/// i`.
struct Flow(Vec<Vec<Edge>>);

#[derive(Clone)]
struct Edge {
    to: usize,
    /// Whether the edge is taken instead of the node's other edges, and not concurrently with them.
    is_alternative: bool,
}

fn contents(node: FlowNode<'_>) -> Vec<FlowNode<'_>> {
    node.cast::<SubProcess>().into_iter().flat_map(|sub_process| sub_process.contents().nodes()).collect()
}

impl Flow {
    fn of(model: &Model, nodes: &[FlowNode<'_>]) -> Self {
        let entries: HashMap<_, _> = nodes.iter().map(|node| node.handle()).zip(0..).collect();
        let entry = |element: Element<'_>| entries.get(&element.handle()).copied();
        let exit = |element: Element<'_>| entry(element).map(|index| index + nodes.len());
        let mut edges = vec![Vec::new(); 2 * nodes.len()];
        let mut link = |from: Option<usize>, to: Option<usize>, is_alternative| {
            if let Some((from, to)) = from.zip(to) {
                edges[from].push(Edge { to, is_alternative });
            }
        };
        for node in nodes {
            let (begin, end, inner) = (entry(node.element()), exit(node.element()), contents(*node));
            if inner.is_empty() {
                link(begin, end, false);
            }
            for inner in inner {
                if inner.incoming().is_empty() && inner.kind() != Kind::BoundaryEvent {
                    link(begin, entry(inner.element()), false);
                }
                if inner.outgoing().is_empty() {
                    link(exit(inner.element()), end, false);
                }
            }
            let repetition = node.cast::<Activity>().and_then(Activity::repetition);
            if repetition.is_some_and(|it| it.loop_kind() == LoopKind::Standard) {
                link(end, begin, true);
            }
            let decides = matches!(node.kind(), Kind::ExclusiveGateway | Kind::EventBasedGateway);
            for target in node.outgoing().into_iter().filter_map(|flow| flow.target()) {
                link(end, entry(target.element()), decides);
            }
            for event in node.boundary_events() {
                link(end, entry(event.element()), event.is_interrupting());
            }
            for catch in link_targets(*node).into_iter().flatten() {
                link(end, entry(catch), false);
            }
        }
        for (source, target) in model.all::<MessageFlow>().filter_map(|flow| flow.source().zip(flow.target())) {
            link(exit(source), entry(target), false);
        }
        Self(edges)
    }

    /// Returns for each vertex whether it can be reached from `starts`, without passing through `stop`.
    fn reach(&self, starts: impl IntoIterator<Item = usize>, stop: Option<usize>) -> Vec<bool> {
        let (mut reached, mut open) = (vec![false; self.0.len()], Vec::from_iter(starts));
        while let Some(point) = open.pop() {
            if !std::mem::replace(&mut reached[point], true) && Some(point) != stop {
                open.extend(self.0[point].iter().map(|edge| edge.to));
            }
        }
        reached
    }
}

/// Returns the catch events that a node leads to, if it is a link throw event.
fn link_targets(node: FlowNode<'_>) -> Option<impl Iterator<Item = Element<'_>>> {
    let link = node.child(Kind::LinkEventDefinition).filter(|_| node.kind() == Kind::IntermediateThrowEvent)?;
    let link = link.cast::<Trigger>()?;
    let catches = node.parent()?.children_of(Kind::IntermediateCatchEvent);
    Some(catches.filter(move |catch| {
        catch.child(Kind::LinkEventDefinition).and_then(Element::cast).is_some_and(|other| link.is_linked_to(other))
    }))
}
