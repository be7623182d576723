//! Cycle breaking: a depth-first search finds the back edges, so that all others can run from left to right.

use super::graph::Graph;

pub(super) struct Order {
    /// The vertices of flow nodes, in topological order of the forward edges.
    pub vertices: Vec<usize>,
    /// The vertices from which the others are reached, start events first.
    pub roots: Vec<usize>,
    pub is_back: Vec<bool>,
}

impl Order {
    pub fn forward<'a>(&'a self, edges: &'a [usize]) -> impl DoubleEndedIterator<Item = usize> + 'a {
        edges.iter().copied().filter(|&edge| !self.is_back[edge])
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Unvisited,
    OnStack,
    Finished,
}

pub(super) fn break_cycles(graph: &Graph) -> Order {
    let vertices = &graph.vertices;
    let mut order = Order { vertices: Vec::new(), roots: Vec::new(), is_back: vec![false; graph.edges.len()] };
    let mut roots: Vec<_> = (0..vertices.len()).filter(|&at| !vertices[at].role.is_artifact()).collect();
    roots.sort_by_key(|&at| {
        (!vertices[at].is_start, vertices[at].outgoing.is_empty(), !vertices[at].incoming.is_empty())
    });
    let mut visits = vec![Visit::Unvisited; vertices.len()];
    for root in roots {
        if visits[root] != Visit::Unvisited {
            continue;
        }
        order.roots.push(root);
        visits[root] = Visit::OnStack;
        let mut path = vec![(root, vertices[root].outgoing.iter())];
        while let Some((vertex, edges)) = path.last_mut() {
            let Some(&edge) = edges.next() else {
                visits[*vertex] = Visit::Finished;
                order.vertices.push(*vertex);
                path.pop();
                continue;
            };
            let to = graph.edges[edge].to;
            order.is_back[edge] = visits[to] == Visit::OnStack;
            if visits[to] == Visit::Unvisited {
                visits[to] = Visit::OnStack;
                path.push((to, vertices[to].outgoing.iter()));
            }
        }
    }
    order.vertices.reverse();
    order
}
