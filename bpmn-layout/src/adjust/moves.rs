//! Finds the nodes that an edit moved within the flow, by comparing each node's successors before and after.
//!
//! Added and removed nodes are skipped over, so that an insertion or a deletion moves no node. The rest falls into
//! sequences that are still connected as before. A sequence has moved if its neighbours changed at both ends.

use std::collections::{BTreeMap, BTreeSet};

use bpmn_ir::{Handle, Model, Scope, Transaction};
use petgraph::unionfind::UnionFind;

/// Finding one move compares the whole scope. Beyond this many, sequences stay where they are and only their flows
/// follow.
const MOST_MOVES: usize = 32;

/// The successors of each node of a scope.
type Successors = BTreeMap<Handle, Vec<Handle>>;

/// Returns the nodes that moved. `relocated` are the elements that have another place in the document, which decides
/// which of two swapped sequences is the one that moved.
pub(super) fn reordered(
    tx: &mut Transaction<'_>,
    scopes: &BTreeSet<Handle>,
    relocated: &BTreeSet<Handle>,
) -> Vec<Handle> {
    let before: Vec<_> = tx.before(|model| scopes.iter().map(|&scope| successors(model, scope)).collect());
    let mut moved = Vec::new();
    for (&scope, old) in scopes.iter().zip(before) {
        let new = successors(tx.model(), scope);
        let mut staying: Vec<_> = old.keys().filter(|node| new.contains_key(node)).copied().collect();
        let regrouped = &branched(&new, &old) | &branched(&old, &new);
        staying.retain(|node| !regrouped.contains(node));
        moved.extend(regrouped);
        for _ in 0..MOST_MOVES {
            let Some(sequence) = moved_sequence(&old, &new, &staying, relocated) else { break };
            staying.retain(|node| sequence.binary_search(node).is_err());
            moved.extend(sequence);
        }
    }
    moved
}

/// Returns the nodes on the branches between a split and a join that only `graph` has, where both graphs have the
/// nodes. These are parallel in `graph`, and in sequence in `other`.
fn branched(graph: &Successors, other: &Successors) -> BTreeSet<Handle> {
    let is_shared = |node: &Handle| other.contains_key(node);
    let mut found = BTreeSet::new();
    for (split, heads) in graph.iter().filter(|(node, _)| !is_shared(node)) {
        let mut open: Vec<_> = heads.iter().copied().filter(is_shared).collect();
        if open.len() < 2 {
            continue;
        }
        let (mut inside, mut exits) = (BTreeSet::new(), BTreeSet::new());
        while let Some(node) = open.pop() {
            let next = graph.get(&node).map_or(&[][..], Vec::as_slice);
            if !is_shared(&node) || next.is_empty() {
                exits.insert(node);
            } else if inside.insert(node) {
                open.extend(next);
            }
        }
        if exits.len() == 1 && exits.iter().all(|join| join != split && !is_shared(join)) {
            found.append(&mut inside);
        }
    }
    found
}

fn successors(model: &Model, scope: Handle) -> Successors {
    let scope = model.get(scope).filter(|scope| !scope.is_removed()).and_then(|scope| scope.cast::<Scope<'_>>());
    let mut graph: Successors =
        scope.into_iter().flat_map(Scope::nodes).map(|node| (node.handle(), Vec::new())).collect();
    for (source, target) in scope.into_iter().flat_map(Scope::flows).filter_map(|flow| flow.ends()) {
        graph.entry(source.handle()).and_modify(|next| next.push(target.handle()));
    }
    graph
}

/// Returns each pair of a node and its successor among `staying`, which is sorted, as positions in it.
fn pairs(graph: &Successors, staying: &[Handle]) -> BTreeSet<(usize, usize)> {
    let mut pairs = BTreeSet::new();
    for (from, node) in staying.iter().enumerate() {
        let (mut open, mut seen) = (vec![*node], BTreeSet::new());
        while let Some(at) = open.pop() {
            for &next in graph.get(&at).into_iter().flatten() {
                match staying.binary_search(&next) {
                    Ok(to) => drop(pairs.insert((from, to))),
                    Err(_) if seen.insert(next) => open.push(next),
                    Err(_) => {}
                }
            }
        }
    }
    pairs
}

/// Returns the sequence that best explains the difference: one that also moved in the document, or else the shortest.
fn moved_sequence(
    old: &Successors,
    new: &Successors,
    staying: &[Handle],
    relocated: &BTreeSet<Handle>,
) -> Option<Vec<Handle>> {
    let (old, new) = (pairs(old, staying), pairs(new, staying));
    let mut sequences = UnionFind::new(staying.len());
    for &(from, to) in old.intersection(&new) {
        sequences.union(from, to);
    }
    // For each sequence, the numbers of incoming and outgoing flows that it lost, and of those that it gained.
    let mut changes: BTreeMap<usize, [[usize; 2]; 2]> = BTreeMap::new();
    for (age, (one, other)) in [(&old, &new), (&new, &old)].into_iter().enumerate() {
        for (from, to) in one.difference(other).map(|&(from, to)| (sequences.find(from), sequences.find(to))) {
            if from != to {
                changes.entry(to).or_default()[age][0] += 1;
                changes.entry(from).or_default()[age][1] += 1;
            }
        }
    }
    changes.retain(|_, [lost, gained]| {
        let at_both_ends = lost[0] + gained[0] > 0 && lost[1] + gained[1] > 0;
        at_both_ends && *lost != [0, 0] && *gained != [0, 0]
    });
    let mut members: BTreeMap<usize, Vec<Handle>> = BTreeMap::new();
    for (at, &node) in staying.iter().enumerate().filter(|&(at, _)| changes.contains_key(&sequences.find(at))) {
        members.entry(sequences.find(at)).or_default().push(node);
    }
    members.into_values().min_by_key(|sequence| (!sequence.iter().any(|node| relocated.contains(node)), sequence.len()))
}
