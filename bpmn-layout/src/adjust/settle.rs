//! Makes room for a block at a spot. All here works on a canvas that is turned to the spot's heading.

use bpmn_ir::Point;

use super::block::Block;
use super::spots::Spot;
use crate::canvas::{Canvas, Line, Role};
use crate::geometry::{Rect, segments};
use crate::sizes::GAP;
use crate::space::Cut;

/// The least space before and after a block. With that much, nothing has to move.
const LEAST_GAP: f64 = 25.0;

/// The least space above and below a block.
const MARGIN: f64 = 10.0;

/// The ways in which making room can differ.
#[derive(Clone, Copy, Default)]
pub(super) struct Tactic {
    /// Moves what lies before the spot back, instead of what lies after it on.
    pub backwards: bool,
    /// Moves the rows above and below away, instead of clearing the block's whole height along its row.
    pub parts_rows: bool,
    /// Moves the successor behind the block even if it is not in the way.
    pub clears_successor: bool,
}

pub(super) struct Request<'a> {
    pub block: &'a Block,
    /// A member, which tells the lane and the scope.
    pub member: usize,
    pub spot: Spot,
    pub tactic: Tactic,
    pub successor: Option<usize>,
    /// The space that the label of the entering flow takes.
    pub lead: f64,
    /// The same for the flow that leaves it.
    pub trail: f64,
    /// Whether the block may end up outside its lane's present height, which then grows.
    pub may_overhang: bool,
}

/// Returns where the block's origin goes.
pub(super) fn make_room(canvas: &mut Canvas, request: &Request<'_>) -> Point {
    let Request { block, member, spot, tactic, .. } = *request;
    let room = canvas.room(member);
    let row = if request.may_overhang || (room.top + MARGIN..room.bottom - MARGIN).contains(&spot.row) {
        spot.row
    } else {
        row_in_room(canvas, request, room)
    };
    let (top, bottom) =
        if tactic.parts_rows { (-block.reach, block.reach) } else { (block.extent.top, block.extent.bottom) };
    let band = Rect { top: row + top - MARGIN, bottom: row + bottom + MARGIN, ..Rect::EVERYWHERE };
    let mut origin = Point::new(open_column(canvas, request, band), row);
    open_rows(canvas, request, &mut origin);
    origin
}

/// The row of the nearest node in the block's own lane, or else the lane's middle.
fn row_in_room(canvas: &Canvas, request: &Request<'_>, room: Rect) -> f64 {
    let wanted = Rect::at(Point::new(request.spot.start, request.spot.row));
    let inside =
        canvas.placed().filter(|(_, node)| node.host.is_none() && !node.role.is_frame() && room.holds(node.rect));
    let nearest = inside.map(|(_, node)| node.rect).min_by(|a, b| a.distance(wanted).total_cmp(&b.distance(wanted)));
    nearest.unwrap_or(room).center().y
}

/// Clears the block's width within `band`. Returns where it starts.
fn open_column(canvas: &mut Canvas, request: &Request<'_>, band: Rect) -> f64 {
    let Request { block, member, spot, tactic, lead, trail, .. } = *request;
    let (room, scopes) = (canvas.room(member), canvas.scopes(member).collect::<Vec<_>>());
    let mut shapes: Vec<_> =
        canvas.obstacles(&scopes).map(|(_, node)| node.rect).filter(|r| r.overlaps(band)).collect();
    shapes.sort_by(|a, b| a.left.total_cmp(&b.left));
    // The heading of a pool without lanes is part of its room.
    let mut start = spot.start.max(room.left + if room.left > spot.start { LEAST_GAP } else { 0.0 });
    start = start.min(room.right - MARGIN);
    let mut limit = room.right;
    for shape in shapes {
        if shape.left > start + 1.0 {
            limit = limit.min(shape.left);
            break;
        }
        start = start.max(shape.right).min(room.right - MARGIN);
    }
    let upright = flow_segments(canvas).filter(|line| line.height() > line.width() && line.overlaps(band));
    let successor = request.successor.filter(|_| tactic.clears_successor).map(|node| canvas.nodes[node].rect);
    let ahead = upright.chain(successor).map(|rect| rect.left).filter(|&left| left > start + 1.0);
    limit = ahead.fold(limit, f64::min);

    let (free, width) = (limit - start, block.extent.width());
    if free >= width + trail.max(LEAST_GAP) + lead.max(LEAST_GAP) {
        return (start + GAP.min((free - width) / 2.0).min(free - width - trail).max(lead)).round();
    }
    let gap = free.clamp(0.7 * GAP, GAP);
    // At the open end of a pool only the border has to move, and the nodes of other pools can stay.
    let is_open_end = limit == room.right
        && matches!(scopes[..], [pool] if canvas.nodes[pool].role == Role::Pool
            && canvas.obstacles(&[]).all(|(at, node)| node.rect.left <= start || !canvas.is_in(at, pool)));
    let at = if is_open_end { limit - MARGIN / 2.0 } else { (start + limit) / 2.0 };
    let cut = Cut::new(at, gap.max(lead) + width + gap.max(trail) - free, tactic.backwards);
    cut.open(canvas);
    (start + cut.before + gap.max(lead)).round()
}

/// Clears the block's height below and above its first row, and grows its lane, pool or sub-process to hold it.
fn open_rows(canvas: &mut Canvas, request: &Request<'_>, origin: &mut Point) {
    let Request { block, member, tactic, .. } = *request;
    let scopes: Vec<_> = canvas.scopes(member).collect();
    for is_below in [true, false] {
        // Mirrored for the side above, so that the same sums serve both.
        let sign = if is_below { 1.0 } else { -1.0 };
        let flip = |rect: Rect| rect.mapped(|point| Point::new(point.x, sign * point.y));
        let area = block.extent.moved(origin.x, origin.y);
        let (row, needed) = (sign * origin.y, flip(area).bottom);
        let shapes = canvas.obstacles(&scopes).map(|(_, node)| node.rect);
        let others =
            shapes.chain(flow_segments(canvas)).filter(|r| tactic.parts_rows && r.overlaps(area.grown(MARGIN)));
        let tops = others.map(|rect| flip(rect).top).filter(|&top| top > row + MARGIN);
        let limit = tops.fold(flip(canvas.room(member)).bottom, f64::min);
        if limit < needed + MARGIN / 2.0 {
            let cut = Cut::new(sign * (limit - 7.0), needed + LEAST_GAP - limit, tactic.backwards && !is_below);
            cut.open_level(canvas);
            origin.y += if is_below { cut.before } else { cut.after };
        }
    }
}

fn flow_segments(canvas: &Canvas) -> impl Iterator<Item = Rect> {
    let flows = canvas.routed().filter(|(_, link)| link.line != Line::Association);
    let all = flows.flat_map(|(_, link)| segments(&link.points)).map(|(a, b)| Rect::spanning(a, b));
    all.filter(|line| line.width().min(line.height()) < MARGIN)
}
