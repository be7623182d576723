//! Reorders horizontal pools or lanes, each with all that it holds.

use super::drawn;
use crate::canvas::{Canvas, End, Role, State};
use crate::geometry::Rect;
use crate::sizes::GAP;

/// Stacks `bands`, which are in document order. The gaps between them stay where they are in the stack.
pub(super) fn follow_document(canvas: &mut Canvas, bands: &[usize]) {
    let old = drawn(canvas, bands);
    let new: Vec<_> = bands.iter().copied().filter(|band| old.contains(band)).collect();
    if old == new {
        return;
    }
    let are_pools = canvas.nodes[old[0]].role == Role::Pool;
    let owners: Vec<_> = (0..canvas.nodes.len()).map(|node| owner(canvas, &old, node, are_pools)).collect();
    // A pool takes the annotations beside it along, and needs room for them.
    let extent = |band: usize| {
        canvas.extent(|at| at == band || are_pools && owners[at] == Some(band)).unwrap_or(canvas.nodes[band].rect)
    };
    let mut shifts = vec![0.0; canvas.nodes.len()];
    let mut top = extent(old[0]).top;
    for (at, &band) in new.iter().enumerate() {
        shifts[band] = top - extent(band).top;
        let gap = old.get(at + 1).map_or(0.0, |&next| extent(next).top - extent(old[at]).bottom);
        top += extent(band).height() + if are_pools && gap < 0.0 { GAP } else { gap };
    }
    let shift = |node: usize| owners[node].map_or(0.0, |band| shifts[band]);
    canvas.nodes.iter_mut().enumerate().for_each(|(at, node)| node.shift(0.0, shift(at)));

    for index in 0..canvas.links.len() {
        let nodes = canvas.links[index].ends.into_iter().flat_map(|end| match end {
            End::Link(link) => canvas.links[link].ends,
            end => [end; 2],
        });
        let moves: Vec<_> = nodes.filter_map(End::node).map(shift).collect();
        let dy = moves.first().copied().unwrap_or(0.0);
        canvas.links[index].shift(0.0, dy);
        let link = &canvas.links[index];
        let scopes: Vec<_> = link.end_nodes().flat_map(|node| canvas.scopes(node).chain([node])).collect();
        let is_hit = canvas.obstacles(&scopes).any(|(at, node)| shift(at) != dy && node.rect.is_cut_by(&link.points));
        let frame =
            link.end_nodes().next().and_then(|node| canvas.nodes[node].scope).map(|scope| canvas.nodes[scope].rect);
        let has_left = dy != 0.0 && frame.is_some_and(|frame| link.points.iter().any(|&p| !frame.holds(Rect::at(p))));
        if is_hit || has_left || moves.iter().any(|&other| other != dy) {
            canvas.links[index].state = State::Pending;
        }
    }
}

/// Returns the band that a node moves with: the one that it is drawn in, or for an artifact outside all pools the
/// nearest.
fn owner(canvas: &Canvas, bands: &[usize], node: usize, are_pools: bool) -> Option<usize> {
    let node = canvas.nodes[node].host.unwrap_or(node);
    let node = canvas
        .scopes(node)
        .take_while(|&scope| !bands.iter().any(|&band| canvas.is_in(band, scope)))
        .filter(|&scope| canvas.nodes[scope].role == Role::Expanded)
        .last()
        .unwrap_or(node);
    let (role, rect) = (canvas.nodes[node].role, canvas.nodes[node].rect);
    let core = if role.is_solid() { Rect::at(rect.center()) } else { rect };
    let all = || bands.iter().copied();
    let distance = |band: &usize| canvas.nodes[*band].rect.distance(rect);
    let nearest = || all().min_by(|a, b| distance(a).total_cmp(&distance(b)));
    all()
        .find(|&band| band == node || (are_pools || role == Role::Lane) && canvas.is_in(node, band))
        .or_else(|| all().find(|&band| canvas.nodes[band].rect.holds(core)))
        .or_else(|| nearest().filter(|_| are_pools && role.is_artifact()))
}
