//! The activities of a diagram, and how each stands to each other.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use bpmn_ir::{Activity, Element, Event, FlowNode, Kind, LoopKind, MessageFlow, Model, SubProcess};

use super::labels::{Token, UNLABELLED};

// A relation is a set of these. Neither order is "exclusive", and both orders are "in one loop".
const BEFORE: u8 = 1;
const AFTER: u8 = 2;
const CONCURRENT: u8 = 4;

/// The relation of each pair of labelled activities, the lesser token first. An activity's own tells if it repeats.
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

    /// The F1 of the activities, times the share of relations among the common ones that agree.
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

/// What leads to what, across pools and sub-processes. Of `n` nodes, the `i`th is entered at `i` and left at `n + i`.
struct Flow(Vec<Vec<Edge>>);

#[derive(Clone)]
struct Edge {
    to: usize,
    /// Whether it is taken instead of the node's other edges, and not beside them.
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
            from.zip(to).into_iter().for_each(|(from, to)| edges[from].push(Edge { to, is_alternative }));
        };
        let link_of =
            |node: &FlowNode<'_>, kind| node.kind() == kind && node.child(Kind::LinkEventDefinition).is_some();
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
            if node
                .cast::<Activity>()
                .and_then(Activity::repetition)
                .is_some_and(|it| it.loop_kind() == LoopKind::Standard)
            {
                link(end, begin, true);
            }
            let decides = matches!(node.kind(), Kind::ExclusiveGateway | Kind::EventBasedGateway);
            for target in node.outgoing().into_iter().filter_map(|flow| flow.target()) {
                link(end, entry(target.element()), decides);
            }
            node.boundary_events().for_each(|event| link(end, entry(event.element()), event.is_interrupting()));
            if link_of(node, Kind::IntermediateThrowEvent) {
                let catches = nodes
                    .iter()
                    .filter(|other| link_of(other, Kind::IntermediateCatchEvent) && other.parent() == node.parent());
                catches
                    .filter(|catch| are_linked(*node, **catch))
                    .for_each(|catch| link(end, entry(catch.element()), false));
            }
        }
        for (source, target) in model.all::<MessageFlow>().filter_map(|flow| flow.source().zip(flow.target())) {
            link(exit(source), entry(target), false);
        }
        Self(edges)
    }

    /// Which points lie at or behind `starts`, without going on from `wall`.
    fn reach(&self, starts: impl IntoIterator<Item = usize>, wall: Option<usize>) -> Vec<bool> {
        let (mut reached, mut open) = (vec![false; self.0.len()], Vec::from_iter(starts));
        while let Some(point) = open.pop() {
            if !std::mem::replace(&mut reached[point], true) && Some(point) != wall {
                open.extend(self.0[point].iter().map(|edge| edge.to));
            }
        }
        reached
    }
}

fn are_linked<'m>(one: FlowNode<'m>, other: FlowNode<'m>) -> bool {
    let [one, other] = [one, other].map(|node| node.cast::<Event>()?.trigger(Kind::LinkEventDefinition));
    one.zip(other).is_some_and(|(one, other)| one.is_linked_to(other))
}
