//! Closes the gaps that removed and moved shapes leave, by taking out strips that are empty across the whole diagram.
//!
//! Only horizontal segments of flows and the insides of frames get shorter, so nothing can come to overlap or cross.

use std::collections::BTreeMap;

use bpmn_ir::Handle;

use crate::canvas::{Canvas, Gap, Line, Node, Role};
use crate::geometry::{Heading, Rect, SLANT, segments};
use crate::sizes::{BAND, GAP, HEADER};
use crate::space::Cut;

/// The least space that stays behind a shape, a bend and a label.
const AFTER_SHAPE: f64 = 30.0;
const AFTER_BEND: f64 = 20.0;
const AFTER_LABEL: f64 = 10.0;

/// How much of the space behind a shape goes with it.
const TRAILING_SPACE: f64 = 3.0 * GAP;

/// A narrower strip is not worth moving anything for.
const NARROWEST: f64 = 25.0;

/// The left and the right side of a vertical strip.
type Span = [f64; 2];

#[derive(Clone, Copy, PartialEq)]
enum Closing {
    Column,
    Row,
    Pool,
}

/// Closes the canvas's gaps. `rerouted` are the links that the edit changed. Their labels only narrow the strip that is
/// taken out, while any other label keeps the gap open.
pub(super) fn close_gaps(canvas: &mut Canvas, rerouted: &BTreeMap<Handle, [bool; 2]>) {
    let frames: Vec<_> = canvas.gaps.iter().filter(|gap| gap.role.is_frame()).map(|gap| gap.rect).collect();
    canvas.gaps.retain(|gap| !frames.iter().any(|&frame| frame != gap.rect && frame.holds(gap.rect)));
    let directions: Vec<_> = canvas.gaps.iter().map(|gap| direction_at(canvas, gap.rect)).collect();
    for closing in [Closing::Column, Closing::Row, Closing::Pool] {
        for heading in Heading::ALL {
            let is_relevant = |(gap, direction): &(&Gap, &Heading)| match closing {
                _ if (gap.role == Role::Pool) != (closing == Closing::Pool) => false,
                Closing::Column => heading == **direction,
                Closing::Row => heading == if direction.is_vertical() { Heading::Right } else { Heading::Down },
                Closing::Pool => matches!(heading, Heading::Right | Heading::Down),
            };
            let relevant = canvas.gaps.iter().zip(&directions).filter(is_relevant);
            let gaps: Vec<_> = relevant.map(|(gap, _)| heading.local_rect(gap.rect)).collect();
            if !gaps.is_empty() {
                canvas.turned(heading, |canvas| close(canvas, gaps, closing, heading, rerouted));
            }
        }
    }
}

/// Returns the direction of the process that is nearest to `rect`.
fn direction_at(canvas: &Canvas, rect: Rect) -> Heading {
    let nodes = canvas.placed().map(|(_, node)| node).filter(|node| !node.role.is_frame() && !node.role.is_artifact());
    nodes.min_by(|a, b| a.rect.distance(rect).total_cmp(&b.rect.distance(rect))).map_or(Heading::Right, |n| n.heading)
}

fn close(
    canvas: &mut Canvas,
    mut gaps: Vec<Rect>,
    closing: Closing,
    heading: Heading,
    rerouted: &BTreeMap<Handle, [bool; 2]>,
) {
    let is_rigid = |node: &Node| closing == Closing::Pool || !node.role.is_frame();
    let labels = canvas.routed().filter(|(_, link)| !rerouted.contains_key(&link.element) && link.label.text.is_some());
    let labels = labels.filter_map(|(_, link)| Some(Rect::at(link.label.rect?.center())));
    let shapes = canvas.placed().filter(|(_, node)| is_rigid(node)).map(|(_, node)| node.rect);
    let occupants: Vec<_> = shapes.chain(labels).collect();
    gaps.retain(|gap| !occupants.iter().any(|other| other.left < gap.right - SLANT && gap.left + SLANT < other.right));

    let mut taken = taken(canvas, heading, is_rigid);
    taken.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let (mut free, mut edge) = (Vec::new(), taken.first().map_or(0.0, |first| first[1]));
    for [left, right] in taken {
        free.extend((left > edge).then_some([edge, left]));
        edge = edge.max(right);
    }
    // From the far end, so that each cut leaves the strips that are still to go where they are.
    for [left, right] in free.into_iter().rev() {
        let inside = gaps.iter().copied().filter(|gap| gap.left < right && left < gap.right);
        let Some(gap) = inside.reduce(Rect::union) else { continue };
        let [left, right] = [left.max(gap.left), right.min(gap.right + TRAILING_SPACE)];
        let at = (left + right) / 2.0;
        let frames = canvas.placed().map(|(_, node)| node.rect).filter(|rect| rect.left < at && at < rect.right);
        let width = frames.map(|frame| frame.width() - BAND.height).fold(right - left, f64::min);
        if width >= NARROWEST && (closing != Closing::Column || is_bridged(canvas, gap, at)) {
            Cut::new(at, -width, false).open(canvas);
        }
    }
}

/// Returns the intervals in which no strip can be taken out.
fn taken(canvas: &Canvas, heading: Heading, is_rigid: impl Fn(&Node) -> bool) -> Vec<Span> {
    let mut taken: Vec<_> = canvas.labels().map(|label| [label.left, label.right + AFTER_LABEL]).collect();
    for (_, node) in canvas.placed() {
        let Rect { left, right, .. } = node.rect;
        if is_rigid(node) {
            taken.push([left, right + AFTER_SHAPE]);
        } else {
            let is_named_here = !node.role.is_solid() && node.heading.is_vertical() == heading.is_vertical();
            let inset = AFTER_BEND + if is_named_here { HEADER } else { 0.0 };
            // A drawing that runs backwards meets the name at the far side.
            let is_backwards = matches!(heading, Heading::Left | Heading::Up);
            taken.extend([[left, left + inset], [right - if is_backwards { inset } else { 0.0 }, right + AFTER_SHAPE]]);
        }
        // A viewer puts a label without bounds under its shape.
        if let (None, Some(text)) = (node.label.rect, node.label.text) {
            let middle = node.rect.center().x;
            let reach = if heading.is_vertical() { (right - left) / 2.0 + text.width } else { text.width / 2.0 };
            taken.push([middle - reach, middle + reach + AFTER_LABEL]);
        }
    }
    for (_, link) in canvas.routed() {
        taken.extend(link.points.iter().map(|point| [point.x, point.x + AFTER_BEND]));
        let parts = segments(&link.points).map(|(a, b)| Rect::spanning(a, b));
        taken.extend(parts.filter(|part| part.height() > SLANT).map(|part| [part.left, part.right]));
    }
    taken
}

/// Whether a flow of the gap's own pool or sub-process runs across it. Otherwise it is no gap in a process.
fn is_bridged(canvas: &Canvas, gap: Rect, at: f64) -> bool {
    canvas.routed().filter(|(_, link)| link.line == Line::Sequence).any(|(_, link)| {
        let scope = link.ends[0].node().and_then(|node| canvas.nodes[node].scope);
        scope.is_none_or(|scope| canvas.nodes[scope].rect.overlaps(gap))
            && segments(&link.points).any(|(a, b)| (a.x < at) != (b.x < at))
    })
}
