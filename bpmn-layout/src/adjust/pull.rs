//! Closes a gap that no strip can: the rest of the branch slides back, as far as nothing else is in its way.

use std::collections::{BTreeMap, BTreeSet};

use bpmn_ir::Handle;

use crate::canvas::{Canvas, End, Line, Link, Role};
use crate::geometry::{Heading, Rect, SLANT, segments};
use crate::sizes::GAP;

/// A longer branch stays, since moving it would disturb more than the gap does.
const MOST_NODES: usize = 24;

/// A shorter slide is not worth moving anything for.
const SHORTEST: f64 = GAP;

/// What slides keeps this far from what stays.
const CLEARANCE: f64 = 20.0;

/// `rerouted` are the links that the edit changed.
pub(super) fn pull_branches(canvas: &mut Canvas, rerouted: &BTreeMap<Handle, [bool; 2]>) {
    for at in 0..canvas.links.len() {
        let link = &canvas.links[at];
        let is_bridge = link.line == Line::Sequence && rerouted.contains_key(&link.element);
        if is_bridge
            && spanned_gap(canvas, at).is_some()
            && let Some([_, head]) = link.nodes()
        {
            canvas.turned(canvas.nodes[head].heading, |canvas| pull(canvas, at, head));
        }
    }
}

/// Returns the extent of the gaps that the last segment of a flow passes through.
fn spanned_gap(canvas: &Canvas, link: usize) -> Option<Rect> {
    let (from, to) = segments(&canvas.links[link].points).last()?;
    let last = Rect::spanning(from, to).grown(1.0);
    canvas.gaps.iter().map(|gap| gap.rect).filter(|gap| gap.overlaps(last)).reduce(Rect::union)
}

fn pull(canvas: &mut Canvas, bridge: usize, head: usize) -> Option<()> {
    let (from, to) = segments(&canvas.links[bridge].points).last()?;
    let is_forward = Heading::between(from, to) == Heading::Right && (from.y - to.y).abs() <= SLANT;
    let gap = spanned_gap(canvas, bridge).filter(|_| is_forward)?;
    let kept = canvas.links[bridge].label.text.map_or(0.0, |text| text.width + 24.0).max(GAP);
    let (nodes, links) = branch(canvas, bridge, head)?;

    let sliding = extents(canvas, |node| nodes.contains(&node), |link| links.contains(&link));
    let staying = extents(canvas, |node| !nodes.contains(&node), |link| link != bridge && !links.contains(&link));
    let mut distance = to.x - gap.left.max(from.x + kept);
    for own in sliding {
        let row = Rect { left: f64::NEG_INFINITY, ..own.grown(CLEARANCE / 2.0) };
        let behind = staying.iter().filter(|other| other.grown(0.5).overlaps(row));
        distance = behind.map(|other| own.left - other.right - CLEARANCE).fold(distance, f64::min);
    }
    let dx = -Some(distance.floor()).filter(|&distance| distance >= SHORTEST)?;
    nodes.into_iter().for_each(|node| canvas.nodes[node].shift(dx, 0.0));
    links.into_iter().for_each(|link| canvas.links[link].shift(dx, 0.0));
    let bridge = &mut canvas.links[bridge];
    bridge.points.last_mut()?.x += dx;
    bridge.label.is_stale = true;
    Some(())
}

/// Returns the nodes and links that hang on `head`, or `None` if anything but the bridge ties them to the rest.
fn branch(canvas: &Canvas, bridge: usize, head: usize) -> Option<(BTreeSet<usize>, BTreeSet<usize>)> {
    let (mut nodes, mut links, mut open) = (BTreeSet::new(), BTreeSet::new(), vec![head]);
    let source = canvas.links[bridge].ends[0].node()?;
    while let Some(node) = open.pop() {
        if node == source || canvas.nodes[node].role.is_band() || nodes.len() > MOST_NODES {
            return None;
        } else if nodes.insert(node) {
            let carried = canvas.placed().filter(|(_, it)| it.host == Some(node) || it.scope == Some(node));
            open.extend(carried.map(|(at, _)| at).chain(canvas.nodes[node].host));
            for (at, link) in canvas.links_at(node).filter(|&(at, _)| at != bridge) {
                open.extend(link.nodes().filter(|_| link.line != Line::Message)?);
                links.insert(at);
            }
        }
    }
    let is_on_a_link = |link: &Link| link.ends.iter().any(|end| matches!(end, End::Link(at) if links.contains(at)));
    (!canvas.links.iter().any(is_on_a_link)).then_some((nodes, links))
}

/// Returns the shapes, labels and segments of some nodes and links. Of a frame, only the left and right sides count.
fn extents(canvas: &Canvas, has_node: impl Fn(usize) -> bool, has_link: impl Fn(usize) -> bool) -> Vec<Rect> {
    let mut all = Vec::new();
    for (_, node) in canvas.placed().filter(|&(at, _)| has_node(at)) {
        let [left, right, ..] = node.rect.sides();
        all.extend(if node.role.is_frame() { [left, right] } else { [node.rect; 2] });
        all.extend(node.label.area().filter(|_| node.role != Role::Group));
    }
    for (_, link) in canvas.routed().filter(|&(at, _)| has_link(at)) {
        all.extend(segments(&link.points).map(|(a, b)| Rect::spanning(a, b)).chain(link.label.area()));
    }
    all
}
