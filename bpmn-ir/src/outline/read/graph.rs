//! Analysis of one scope's flow graph: reverse postorder, back edges and the dominator tree.

/// The results of the analysis. Nodes are numbered from 0, and the number after the last is a virtual root that leads
/// to every head: a node at which the search starts.
pub(super) struct FlowGraph {
    /// Each node's position in reverse postorder.
    rank: Vec<usize>,
    /// The number of forward edges into each node.
    forward_in: Vec<usize>,
    /// Whether each node is the target of a back edge.
    pub(super) is_loop_head: Vec<bool>,
    /// For each node, the joins that it immediately dominates, in order. For the root, the heads too.
    pub(super) joins: Vec<Vec<usize>>,
    /// The number of nodes that each node dominates, itself included.
    pub(super) size: Vec<usize>,
    /// For each node, the highest rank that an edge from a node that it dominates leads to.
    pub(super) reach: Vec<usize>,
}

impl FlowGraph {
    /// Analyses a graph. `heads` lists all nodes, with the best starting points first.
    pub(super) fn of(successors: &[Vec<usize>], heads: impl Iterator<Item = usize>) -> Self {
        let root = successors.len();
        let (heads, order) = reverse_postorder(successors, heads);
        let mut rank = vec![0; root + 1];
        for (at, &node) in order.iter().enumerate() {
            rank[node] = at;
        }

        let (mut predecessors, mut is_loop_head) = (vec![Vec::new(); root + 1], vec![false; root + 1]);
        for &node in &order {
            for &next in successors.get(node).unwrap_or(&heads) {
                if rank[next] <= rank[node] {
                    is_loop_head[next] = true;
                } else {
                    predecessors[next].push(node);
                }
            }
        }
        let forward_in: Vec<_> = predecessors.iter().map(Vec::len).collect();
        let dominator = immediate_dominators(&order, &rank, &predecessors);
        let (mut joins, mut size, mut reach) = (vec![Vec::new(); root + 1], vec![1; root + 1], vec![0; root + 1]);
        for &node in order[1..].iter().rev() {
            let above = dominator[node];
            if forward_in[node] > 1 || above == root {
                joins[above].push(node);
            }
            reach[node] = successors[node].iter().map(|&next| rank[next]).fold(reach[node], usize::max);
            size[above] += size[node];
            reach[above] = reach[above].max(reach[node]);
        }
        joins.iter_mut().for_each(|nodes| nodes.reverse());
        Self { rank, forward_in, is_loop_head, joins, size, reach }
    }

    /// Returns whether the edge from `node` is the only forward edge into `next`, which can then be written right after
    /// `node`.
    pub(super) fn is_only_entry(&self, node: usize, next: usize) -> bool {
        self.rank[next] > self.rank[node] && self.forward_in[next] == 1
    }

    pub(super) fn rank(&self, node: usize) -> usize {
        self.rank[node]
    }
}

/// Returns for each node the nearest common dominator of its forward `predecessors`. `order` starts with the root.
fn immediate_dominators(order: &[usize], rank: &[usize], predecessors: &[Vec<usize>]) -> Vec<usize> {
    let mut dominator = vec![order[0]; rank.len()];
    // The node for which each one was last passed. Stopping there keeps a join of many paths linear.
    let mut passed_for = vec![None; rank.len()];
    for &node in order {
        let Some((&(mut common), others)) = predecessors[node].split_first() else { continue };
        for &(mut other) in others {
            while other != common && passed_for[other] != Some(node) {
                let later = if rank[other] > rank[common] { &mut other } else { &mut common };
                passed_for[*later] = Some(node);
                *later = dominator[*later];
            }
        }
        dominator[node] = common;
    }
    dominator
}

/// Returns the `candidates` that are needed to reach all nodes, and the reverse postorder that starts with the root.
fn reverse_postorder(successors: &[Vec<usize>], candidates: impl Iterator<Item = usize>) -> (Vec<usize>, Vec<usize>) {
    let root = successors.len();
    let (mut seen, mut scratch) = (vec![false; root], Vec::new());
    let heads: Vec<_> = candidates.filter(|&head| postorder(successors, head, &mut seen, &mut scratch)).collect();
    // Searching backwards puts the first head, and the first branch of each split, first in the order.
    let (mut seen, mut order) = (vec![false; root], Vec::new());
    for &head in heads.iter().rev() {
        postorder(successors, head, &mut seen, &mut order);
    }
    order.push(root);
    order.reverse();
    (heads, order)
}

/// Appends the unseen nodes that are reachable from `head` in postorder. Returns `false` if `head` was seen already.
fn postorder(successors: &[Vec<usize>], head: usize, seen: &mut [bool], finished: &mut Vec<usize>) -> bool {
    if std::mem::replace(&mut seen[head], true) {
        return false;
    }
    let mut path = vec![(head, successors[head].iter().rev())];
    while let Some((node, onward)) = path.last_mut() {
        match onward.find(|&&next| !std::mem::replace(&mut seen[next], true)) {
            Some(&next) => path.push((next, successors[next].iter().rev())),
            None => {
                finished.push(*node);
                path.pop();
            }
        }
    }
    true
}
