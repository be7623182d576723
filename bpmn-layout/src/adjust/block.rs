//! Arranges the nodes of a fragment among themselves, in columns and rows, running to the right.
//!
//! The path from the entry to the exit is the first row. Each other branch takes the first row that is free along its
//! whole length, so that nested branches never cross.

use bpmn_ir::Point;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, DfsPostOrder, EdgeRef, Reversed};
use rustc_hash::FxHashMap;

use super::candidates::Candidate;
use super::fragment::{Fragment, host_or_self};
use crate::canvas::{Canvas, End, Line, Role, State};
use crate::geometry::{Heading, Rect, Size};
use crate::sizes::GAP;

/// The space between a new sub-process and its contents, and the space that a loop takes beside a row.
const PADDING: f64 = 35.0;

/// Nodes at their places relative to each other. The first row starts at the origin and is centred on it.
#[derive(Clone, Default)]
pub(super) struct Block {
    pub items: Vec<(usize, Rect)>,
    /// The bounding box, with the space for loops, empty branches and boundary events.
    pub extent: Rect,
    /// Half the height of the first row.
    pub half_height: f64,
}

/// A flow between two members.
struct Flow {
    is_exception: bool,
    label: f64,
}

impl Block {
    /// Arranges a fragment for a candidate position, and with it the contents of each sub-process that is being
    /// expanded.
    pub fn of(canvas: &Canvas, fragment: &Fragment, candidate: &Candidate) -> Self {
        let (members, heading) = (&fragment.members, candidate.heading);
        let mut contents: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        let mut has_old_contents = vec![false; canvas.nodes.len()];
        for (index, node) in canvas.nodes.iter().enumerate() {
            match (node.scope, node.state) {
                (Some(scope), State::Pending) if node.host.is_none() && !node.role.is_artifact() => {
                    contents.entry(scope).or_default().push(index);
                }
                (Some(scope), State::Carried(_)) if node.host.is_none() => has_old_contents[scope] = true,
                _ => {}
            }
        }
        contents.retain(|&scope, _| canvas.nodes[scope].role == Role::Expanded && !has_old_contents[scope]);
        let (mut nested, mut open) = (Vec::new(), members.to_vec());
        while let Some(node) = open.pop() {
            if let Some(inner) = contents.get(&node) {
                nested.push(node);
                open.extend(inner);
            }
        }
        let mut insides = FxHashMap::default();
        for node in nested.into_iter().rev() {
            let block = arrange(canvas, &contents[&node], [None; 2], heading, &mut insides);
            insides.insert(node, block);
        }
        let ends = [fragment.entry, fragment.exit].map(|end| end.map(|it| it.member));
        let block = arrange(canvas, members, ends, heading, &mut insides);
        if candidate.is_mirrored { block.mirrored() } else { block }
    }

    /// Returns the mirror image, which runs towards the origin.
    fn mirrored(&self) -> Self {
        let mirror = |rect: Rect| rect.mapped(|point| Point::new(self.extent.right - point.x, point.y));
        Self { items: self.items.iter().map(|&(node, rect)| (node, mirror(rect))).collect(), ..*self }
    }
}

fn arrange(
    canvas: &Canvas,
    members: &[usize],
    ends: [Option<usize>; 2],
    heading: Heading,
    insides: &mut FxHashMap<usize, Block>,
) -> Block {
    let mut graph = flow_graph(canvas, members, heading);
    let [entry, exit] = ends.map(|end| members.binary_search(&end?).ok().map(NodeIndex::new));
    let (order, has_loop) = break_loops(&mut graph, entry);
    let mut columns = vec![0; members.len()];
    for &node in &order {
        for next in graph.neighbors(node) {
            columns[next.index()] = columns[next.index()].max(columns[node.index()] + 1);
        }
    }
    let (rows, row_count) = assign_rows(&graph, &order, &columns, exit);

    let size = |node: usize| match insides.get(&node) {
        Some(inside) => inside.extent.grown(PADDING).size(),
        None => heading.local_size(canvas.nodes[node].rect.size()),
    };
    let sizes: Vec<Size> = members.iter().map(|&node| size(node)).collect();
    let column_count = columns.iter().max().map_or(0, |last| last + 1);
    let (mut widths, mut heights) = (vec![0.0_f64; column_count], vec![0.0_f64; row_count]);
    let mut gaps = vec![GAP; column_count];
    for (at, size) in sizes.iter().enumerate() {
        widths[columns[at]] = widths[columns[at]].max(size.width);
        heights[rows[at]] = heights[rows[at]].max(size.height);
    }
    for flow in graph.edge_references() {
        let gap = &mut gaps[columns[flow.source().index()]];
        *gap = gap.max(flow.weight().label + 24.0);
    }
    let (xs, ys) = (centers(&widths, |column| gaps[column]), centers(&heights, |_| GAP));
    let half_height = heights[0] / 2.0;
    let hosts_events = canvas.nodes.iter().any(|node| node.host.is_some_and(|h| members.binary_search(&h).is_ok()));
    let below = if has_loop || hosts_events { PADDING } else { 0.0 };
    let extent = Rect {
        left: 0.0,
        top: -half_height - if has_loop { PADDING } else { 0.0 },
        right: xs[column_count - 1] + widths[column_count - 1] / 2.0,
        bottom: ys[row_count - 1] + heights[row_count - 1] / 2.0 - half_height + below,
    };
    let mut items = Vec::new();
    for (at, &node) in members.iter().enumerate() {
        let rect = Rect::around(Point::new(xs[columns[at]], ys[rows[at]] - half_height), sizes[at]);
        items.push((node, rect));
        if let Some(inside) = insides.remove(&node) {
            let (dx, dy) = (rect.left + PADDING, rect.top + PADDING - inside.extent.top);
            items.extend(inside.items.into_iter().map(|(inner, rect)| (inner, rect.moved(dx, dy))));
        }
    }
    Block { items, extent, half_height }
}

fn flow_graph(canvas: &Canvas, members: &[usize], heading: Heading) -> DiGraph<(), Flow> {
    let mut graph = DiGraph::new();
    for _ in members {
        graph.add_node(());
    }
    let position = |end| members.binary_search(&host_or_self(canvas, end)?).ok().map(NodeIndex::new);
    for &member in members {
        for (_, link) in canvas.links_at(member).filter(|(_, link)| link.line != Line::Message) {
            if let [Some(from), Some(to)] = link.ends.map(position)
                && members[from.index()] == member
            {
                let label = link.label.text.map_or(0.0, |size| heading.local_size(size).width);
                graph.add_edge(from, to, Flow { is_exception: link.ends[0] != End::Node(member), label });
            }
        }
    }
    graph
}

/// Removes the back edges. Returns the nodes in topological order, and whether there was a back edge.
fn break_loops(graph: &mut DiGraph<(), Flow>, entry: Option<NodeIndex>) -> (Vec<NodeIndex>, bool) {
    let starts = entry.into_iter().chain(graph.externals(petgraph::Incoming)).chain(graph.node_indices());
    let (mut search, mut trees) = (DfsPostOrder::empty(&*graph), Vec::new());
    for start in starts {
        search.move_to(start);
        trees.extend(std::iter::from_fn(|| search.next(&*graph)));
    }
    trees.reverse();
    let mut rank = vec![0; trees.len()];
    trees.iter().enumerate().for_each(|(at, node)| rank[node.index()] = at);
    let count = graph.edge_count();
    graph
        .retain_edges(|graph, edge| graph.edge_endpoints(edge).is_some_and(|(a, b)| rank[a.index()] < rank[b.index()]));
    (trees, graph.edge_count() < count)
}

/// Returns the row of each node, and the number of rows.
fn assign_rows(
    graph: &DiGraph<(), Flow>,
    order: &[NodeIndex],
    columns: &[usize],
    exit: Option<NodeIndex>,
) -> (Vec<usize>, usize) {
    let mut reaches_exit = vec![false; order.len()];
    if let Some(exit) = exit {
        let mut search = Dfs::new(Reversed(graph), exit);
        std::iter::from_fn(|| search.next(Reversed(graph))).for_each(|node| reaches_exit[node.index()] = true);
    }
    let column = |node: NodeIndex| columns[node.index()];
    let mut rows: Vec<Option<usize>> = vec![None; order.len()];
    // For each column, the first row below all that are taken.
    let mut skyline = vec![0; order.len()];
    let mut roots: Vec<_> = graph.externals(petgraph::Incoming).collect();
    roots.sort_by_key(|root| (!reaches_exit[root.index()], *root));
    let mut branches: Vec<_> = roots.into_iter().rev().map(|root| (column(root), root)).collect();
    while let Some((first_column, head)) = branches.pop() {
        let (mut chain, mut next, mut last_column) = (Vec::new(), Some(head), first_column);
        while let Some(node) = next.take() {
            last_column = column(node);
            if rows[node.index()].is_some() {
                break;
            }
            chain.push(node);
            let mut flows: Vec<_> = graph.edges(node).collect();
            flows.sort_by_key(|flow| {
                (flow.weight().is_exception, !reaches_exit[flow.target().index()], column(flow.target()), flow.target())
            });
            let goes_on = flows.first().is_some_and(|flow| !flow.weight().is_exception) && Some(node) != exit;
            next = flows.first().filter(|_| goes_on).map(|flow| flow.target());
            branches.extend(flows[usize::from(goes_on)..].iter().rev().map(|flow| (column(node), flow.target())));
            if Some(node) == exit {
                last_column = skyline.len() - 1;
            }
        }
        let span = &mut skyline[first_column..=last_column];
        let row = span.iter().copied().max().unwrap_or(0);
        span.fill(row + 1);
        chain.into_iter().for_each(|node| rows[node.index()] = Some(row));
    }
    (rows.into_iter().map(Option::unwrap_or_default).collect(), skyline.into_iter().max().unwrap_or(1))
}

/// Returns the middles of consecutive intervals with these lengths, the first of which starts at zero.
fn centers(lengths: &[f64], gap_after: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut start = 0.0;
    let center = |(at, length): (usize, &f64)| {
        let center = start + length / 2.0;
        start += length + gap_after(at);
        center
    };
    lengths.iter().enumerate().map(center).collect()
}
