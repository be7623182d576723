//! A diagram as the labelled graph that the edit distance is taken on.

use std::collections::HashMap;

use bpmn_ir::{Element, FlowNode, Kind, Model, SequenceFlow};

use super::labels::Token;

pub(super) struct Graph {
    pub(super) nodes: Vec<(Kind, Token)>,
    /// For each node, the other end and the label of the edges that leave it, and of those that enter it.
    pub(super) edges: Vec<[Vec<(usize, Token)>; 2]>,
}

impl Graph {
    pub(super) fn new(nodes: Vec<(Kind, Token)>) -> Self {
        Self { edges: vec![Default::default(); nodes.len()], nodes }
    }

    pub(super) fn of(model: &Model, token: impl Fn(Element<'_>) -> Token) -> Self {
        let mut graph = Self::new(model.all::<FlowNode>().map(|node| (node.kind(), token(node.element()))).collect());
        let index: HashMap<_, _> = model.all::<FlowNode>().map(|node| node.handle()).zip(0..).collect();
        let end = |node: Option<FlowNode<'_>>| index.get(&node?.handle()).copied();
        for flow in model.all::<SequenceFlow>() {
            if let Some((source, target)) = end(flow.source()).zip(end(flow.target())) {
                graph.connect(source, target, token(flow.element()));
            }
        }
        graph
    }

    /// Adds an edge, unless there already is one from `source` to `target`.
    pub(super) fn connect(&mut self, source: usize, target: usize, label: Token) {
        if self.edge(source, 0, target).is_none() {
            self.edges[source][0].push((target, label));
            self.edges[target][1].push((source, label));
        }
    }

    pub(super) fn edge(&self, node: usize, direction: usize, other: usize) -> Option<Token> {
        self.edges[node][direction].iter().find(|edge| edge.0 == other).map(|edge| edge.1)
    }

    /// Counts the nodes and edges, which is the distance to the empty graph.
    pub(super) fn size(&self) -> usize {
        self.nodes.len() + self.edges.iter().map(|[out, _]| out.len()).sum::<usize>()
    }
}
