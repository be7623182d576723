//! The graph edit distance.
//!
//! To substitute costs at most 1, and to delete and insert costs 2. So a cheapest edit maps every node of the smaller
//! graph to one of the larger, and the search is for the map that saves most. Savings are counted in halves.

use pathfinding::prelude::{Matrix, kuhn_munkres};

use super::graph::Graph;
use super::labels::Token;

/// For each node of the smaller graph, its node in the larger, or `OPEN`.
type Map = Vec<usize>;
const OPEN: usize = usize::MAX;

/// Returns the distance, and whether it is proven to be minimal.
pub(super) fn between(one: &Graph, other: &Graph, budget: usize) -> (f64, bool) {
    let mut search = Search::new(one, other);
    let is_exact = search.small.nodes.is_empty() || {
        let (bound, map) = search.relax(&vec![OPEN; search.small.nodes.len()]);
        // Small graphs need little annealing, and keep their steps for branch and bound, which large ones cannot
        // finish.
        let moves = (budget / 4 * 3).min((one.nodes.len() * other.nodes.len()).saturating_pow(2));
        search.anneal(map, moves, bound);
        search.steps = budget - moves;
        search.best == bound || search.branch(&mut vec![OPEN; search.small.nodes.len()])
    };
    ((one.size() + other.size()) as f64 - f64::from(search.best) / 2.0, is_exact)
}

struct Search<'g> {
    small: &'g Graph,
    large: &'g Graph,
    best: i32,
    /// How many more pairs of nodes may be weighed.
    steps: usize,
}

fn edge_saving(one: Token, other: Option<Token>) -> i32 {
    other.map_or(0, |other| if one == other { 4 } else { 2 })
}

impl<'g> Search<'g> {
    fn new(one: &'g Graph, other: &'g Graph) -> Self {
        let (small, large) = if one.nodes.len() <= other.nodes.len() { (one, other) } else { (other, one) };
        Self { small, large, best: 0, steps: 0 }
    }

    /// Returns what it saves to map `node` to `image`: on itself, and on its edges to mapped nodes other than `except`.
    fn saving(&self, map: &[usize], node: usize, image: usize, except: usize) -> i32 {
        let (one, other) = (self.small.nodes[node], self.large.nodes[image]);
        let mut saving = if one == other { 4 } else { 2 + i32::from(one.1 == other.1) };
        for (direction, edges) in self.small.edges[node].iter().enumerate() {
            // A loop is in both lists.
            for &(end, label) in edges.iter().filter(|edge| edge.0 != except && (edge.0 != node || direction == 0)) {
                saving +=
                    edge_saving(label, self.large.edge(image, direction, if end == node { image } else { map[end] }));
            }
        }
        saving
    }

    fn total(&self, map: &[usize]) -> i32 {
        let (mut partial, mut total) = (vec![OPEN; map.len()], 0);
        for (node, &image) in map.iter().enumerate().filter(|(_, image)| **image != OPEN) {
            total += self.saving(&partial, node, image, OPEN);
            partial[node] = image;
        }
        total
    }

    /// Returns an upper bound on what any completion of a map can save, and a promising completion. It solves an
    /// assignment problem in which each open pair gets half of what its edges to other open nodes could save.
    fn relax(&mut self, map: &[usize]) -> (i32, Map) {
        let mut is_free = vec![true; self.large.nodes.len()];
        map.iter().filter(|&&image| image != OPEN).for_each(|&image| is_free[image] = false);
        let rows = stars(self.small, |node| map[node] == OPEN);
        let columns = stars(self.large, |node| is_free[node]);
        let weights = Matrix::from_fn(rows.len(), columns.len(), |(row, column)| {
            let ((node, ones), (image, others)) = (&rows[row], &columns[column]);
            self.saving(map, *node, *image, OPEN) + overlap(&ones[0], &others[0]) + overlap(&ones[1], &others[1])
        });
        let (most, chosen) = kuhn_munkres(&weights);
        let mut whole = map.to_vec();
        rows.iter().zip(chosen).for_each(|((node, _), column)| whole[*node] = columns[column].0);
        self.best = self.best.max(self.total(&whole));
        (self.total(map) + most, whole)
    }

    /// Improves a complete map by simulated annealing, swapping the images of two nodes at a time.
    fn anneal(&mut self, mut map: Map, moves: usize, bound: i32) {
        let mut holders = vec![OPEN; self.large.nodes.len()];
        map.iter().enumerate().for_each(|(node, &image)| holders[image] = node);
        let (mut random, mut total) = (fastrand::Rng::with_seed(0), self.total(&map));
        // Not `usize`, whose draws differ between targets.
        let mut below = |count: usize| random.u32(..count as u32) as usize;
        for step in 0..moves {
            if self.best == bound {
                return;
            }
            let (node, direction) = (below(map.len()), below(3));
            // Two times in three, try an image that would preserve one of the node's edges.
            let edges = self.small.edges[node].get(direction).filter(|edges| !edges.is_empty());
            let beside = edges.map(|edges| &self.large.edges[map[edges[below(edges.len())].0]][1 - direction]);
            let image = match beside.filter(|edges| !edges.is_empty()) {
                Some(edges) => edges[below(edges.len())].0,
                None => below(holders.len()),
            };
            let (left, holder) = (map[node], holders[image]);
            if holder == node {
                continue;
            }
            let both = |map: &[usize]| {
                self.saving(map, node, map[node], OPEN)
                    + map.get(holder).map_or(0, |&image| self.saving(map, holder, image, node))
            };
            let place = |map: &mut Map, one, other| {
                map[node] = one;
                if let Some(image) = map.get_mut(holder) {
                    *image = other;
                }
            };
            let before = both(&map);
            place(&mut map, image, left);
            let change = both(&map) - before;
            // The chance of accepting a loss of 0.5, in thousandths.
            let chance = 480 - 360 * step / moves;
            if (change..0).all(|_| below(1000) < chance) {
                (holders[image], holders[left]) = (node, holder);
                total += change;
                self.best = self.best.max(total);
            } else {
                place(&mut map, left, image);
            }
        }
    }

    /// Searches all completions of a map by branch and bound, and returns whether the steps sufficed. The steps also
    /// bound the depth of the recursion.
    fn branch(&mut self, map: &mut Map) -> bool {
        let open = || (0..map.len()).filter(|&node| map[node] == OPEN);
        let ties = |&node: &usize| {
            let edges = self.small.edges[node].iter().flatten();
            (edges.clone().filter(|edge| map[edge.0] != OPEN).count(), edges.count())
        };
        let Some(node) = open().max_by_key(ties) else {
            self.best = self.best.max(self.total(map));
            return true;
        };
        let cost = open().count() * (open().count() + self.large.nodes.len() - map.len());
        let Some(steps) = self.steps.checked_sub(cost) else { return false };
        self.steps = steps;
        let (bound, _) = self.relax(map);
        let mut images: Vec<_> = (0..self.large.nodes.len()).filter(|image| !map.contains(image)).collect();
        images.sort_by_cached_key(|&image| -self.saving(map, node, image, OPEN));
        let is_done = images.into_iter().all(|image| {
            map[node] = image;
            bound <= self.best || self.branch(map)
        });
        map[node] = OPEN;
        is_done
    }
}

/// Returns each open node, with the sorted labels of its edges to other open nodes.
fn stars(graph: &Graph, is_open: impl Fn(usize) -> bool) -> Vec<(usize, [Vec<Token>; 2])> {
    let labels = |node: usize, direction: usize| {
        let edges = graph.edges[node][direction].iter().filter(|edge| edge.0 != node && is_open(edge.0));
        let mut labels: Vec<_> = edges.map(|edge| edge.1).collect();
        labels.sort_unstable();
        labels
    };
    (0..graph.nodes.len())
        .filter(|&node| is_open(node))
        .map(|node| (node, [labels(node, 0), labels(node, 1)]))
        .collect()
}

/// Returns half of the most that two sets of edges can save: one for each pair, and one more if its labels are equal.
fn overlap(ones: &[Token], others: &[Token]) -> i32 {
    let mut others_left = others.iter().peekable();
    let equal = ones.iter().filter(|&one| {
        while others_left.next_if(|&other| other < one).is_some() {}
        others_left.next_if_eq(&one).is_some()
    });
    (equal.count() + ones.len().min(others.len())) as i32
}

#[cfg(test)]
mod tests {
    use bpmn_ir::Kind;
    use fastrand::Rng;

    use super::*;

    fn graph(random: &mut Rng, size: usize) -> Graph {
        let mut graph = Graph::new(
            (0..size).map(|_| ([Kind::Task, Kind::UserTask][random.usize(..2)], random.usize(..3))).collect(),
        );
        (0..2 * size).for_each(|_| graph.connect(random.usize(..size), random.usize(..size), random.usize(..2)));
        graph
    }

    /// Tries every edit, also those that delete a node while they insert another.
    fn brute_force(one: &Graph, other: &Graph, map: &mut Vec<Option<usize>>) -> f64 {
        if map.len() < one.nodes.len() {
            let free: Vec<_> =
                (0..other.nodes.len()).map(Some).filter(|image| !map.contains(image)).chain([None]).collect();
            return free.into_iter().fold(f64::MAX, |least, image| {
                map.push(image);
                let cost = brute_force(one, other, map);
                map.pop();
                least.min(cost)
            });
        }
        let (mut cost, mut inserted) = (0.0, other.size());
        for (node, &image) in map.iter().enumerate() {
            inserted -= usize::from(image.is_some());
            cost += match image.map(|image| other.nodes[image]) {
                Some(image) if image == one.nodes[node] => 0.0,
                Some(image) if image.1 == one.nodes[node].1 => 0.5,
                _ => 1.0,
            };
            for &(end, label) in &one.edges[node][0] {
                let kept = image.zip(map[end]).and_then(|(source, target)| other.edge(source, 0, target));
                inserted -= usize::from(kept.is_some());
                cost += f64::from(kept != Some(label));
            }
        }
        cost + inserted as f64
    }

    #[test]
    fn the_distance_is_that_of_brute_force() {
        let mut random = Rng::with_seed(7);
        for _ in 0..200 {
            let [one, other] = [random.usize(..6), random.usize(..6)].map(|size| graph(&mut random, size));
            let least = brute_force(&one, &other, &mut Vec::new());
            assert_eq!(between(&one, &other, 100_000), (least, true));
            let (bound, is_exact) = between(&one, &other, 0);
            assert!(bound == least || bound > least && !is_exact);

            let mut unaided = Search { steps: usize::MAX, ..Search::new(&one, &other) };
            assert!(unaided.branch(&mut vec![OPEN; unaided.small.nodes.len()]));
            assert_eq!((one.size() + other.size()) as f64 - f64::from(unaided.best) / 2.0, least);
        }
    }
}
