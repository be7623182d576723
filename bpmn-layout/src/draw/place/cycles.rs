//! Finds the steps that lead back, so that the rest can run from left to right.

use super::graph::Graph;

pub(super) struct Order {
    /// The flow nodes, each before all that a forward step leads to.
    pub members: Vec<usize>,
    /// The members from which the others are reached, start events first.
    pub roots: Vec<usize>,
    pub is_back: Vec<bool>,
}

impl Order {
    pub fn forward<'a>(&'a self, steps: &'a [usize]) -> impl DoubleEndedIterator<Item = usize> + 'a {
        steps.iter().copied().filter(|&step| !self.is_back[step])
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Due,
    Open,
    Done,
}

pub(super) fn break_cycles(graph: &Graph) -> Order {
    let members = &graph.members;
    let mut order = Order { members: Vec::new(), roots: Vec::new(), is_back: vec![false; graph.steps.len()] };
    let mut roots: Vec<_> = (0..members.len()).filter(|&at| !members[at].role.is_artifact()).collect();
    roots.sort_by_key(|&at| (!members[at].is_start, members[at].outgoing.is_empty(), !members[at].incoming.is_empty()));
    let mut visits = vec![Visit::Due; members.len()];
    for root in roots {
        if visits[root] != Visit::Due {
            continue;
        }
        order.roots.push(root);
        visits[root] = Visit::Open;
        let mut path = vec![(root, members[root].outgoing.iter())];
        while let Some((member, steps)) = path.last_mut() {
            let Some(&step) = steps.next() else {
                visits[*member] = Visit::Done;
                order.members.push(*member);
                path.pop();
                continue;
            };
            let to = graph.steps[step].to;
            order.is_back[step] = visits[to] == Visit::Open;
            if visits[to] == Visit::Due {
                visits[to] = Visit::Open;
                path.push((to, members[to].outgoing.iter()));
            }
        }
    }
    order.members.reverse();
    order
}
