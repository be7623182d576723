//! Places every shape of a new drawing, in the manner of a layered graph drawing: cycles are broken, and nodes get
//! columns and then rows. Each expanded sub-process is a cluster that is laid out alone, from the inside out, and all
//! pools together are the outermost cluster.

mod artifacts;
mod columns;
mod cycles;
mod frames;
mod graph;
mod heights;
mod nudges;
mod occupancy;
mod pools;
mod rows;

use super::measure::Measures;
use crate::canvas::{Canvas, Role};
use crate::geometry::Rect;
use crate::sizes::MARGIN;
pub(super) use nudges::Nudges;

/// The nodes that are laid out together: the contents of one expanded sub-process, or of all pools.
#[derive(Clone, Default)]
struct Cluster {
    /// The pools from the top down, or the one sub-process.
    frames: Vec<usize>,
    nodes: Vec<usize>,
    /// The links that lie within this cluster, and within no cluster inside it.
    links: Vec<usize>,
}

pub(super) fn place(canvas: &mut Canvas, measures: &Measures, spacing: f64, nudges: &Nudges) {
    let clusters = clusters(canvas);
    for (node, size) in canvas.nodes.iter_mut().zip(&measures.sizes) {
        node.rect = Rect { right: size.width, bottom: size.height, ..Rect::default() };
    }
    for cluster in clusters.iter().rev() {
        let graph = graph::build(canvas, measures, cluster);
        let order = cycles::break_cycles(&graph);
        let centers = columns::assign(&graph, &order, spacing);
        let reservations = rows::assign(&graph, &order, centers, spacing, nudges);
        let heights = heights::stack(&graph, reservations);
        frames::wrap(canvas, measures, cluster, &graph, &heights, spacing);
    }
    // So far, each cluster has coordinates of its own.
    for (at, cluster) in clusters.iter().enumerate() {
        let corner = canvas.nodes[cluster.frames[0]].rect;
        let (dx, dy) = if at == 0 { (MARGIN, MARGIN) } else { (corner.left, corner.top) };
        for &node in cluster.nodes.iter().chain(cluster.frames.iter().filter(|_| at == 0)) {
            canvas.nodes[node].shift(dx, dy);
        }
        cluster.links.iter().for_each(|&link| canvas.links[link].track = canvas.links[link].track.map(|y| y + dy));
    }
}

/// Returns the cluster of the pools, and then each other cluster after the one around it.
fn clusters(canvas: &Canvas) -> Vec<Cluster> {
    let mut clusters = vec![Cluster { frames: pools::order(canvas), ..Cluster::default() }];
    let mut inside = vec![0; canvas.nodes.len()];
    for (node, _) in canvas.nodes.iter().enumerate().filter(|(_, node)| node.role == Role::Expanded) {
        inside[node] = clusters.len();
        clusters.push(Cluster { frames: vec![node], ..Cluster::default() });
    }
    let around = |node: usize| canvas.nodes[node].scope.map_or(0, |parent| inside[parent]);
    for (index, _) in canvas.nodes.iter().enumerate().filter(|(_, node)| !matches!(node.role, Role::Pool | Role::Group))
    {
        clusters[around(index)].nodes.push(index);
    }
    for (index, link) in canvas.links.iter().enumerate() {
        let [Some(mut a), Some(mut b)] = link.ends.map(|end| canvas.anchor(end).map(around)) else { continue };
        while a != b {
            (a, b) = (a.min(b), around(clusters[a.max(b)].frames[0]));
        }
        clusters[a].links.push(index);
    }
    clusters
}
