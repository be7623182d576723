//! Makes room for a block at a candidate position. The canvas is in the local coordinates of the candidate's heading.

use bpmn_ir::Point;

use super::block::Block;
use super::candidates::Candidate;
use super::fragment::Fragment;
use crate::canvas::{Canvas, Line, Role};
use crate::geometry::{Heading, Rect, segments};
use crate::push::push;
use crate::sizes::GAP;
use crate::space::Cut;

/// The least space before and after a block. With that much, nothing has to move.
const LEAST_GAP: f64 = 25.0;

/// The space before and after a block for which shapes are pushed aside.
const PUSHED_GAP: f64 = 30.0;

/// The least space above and below a block.
const MARGIN: f64 = 10.0;

/// How to make room.
#[derive(Clone, Copy, Default)]
pub(super) struct Strategy {
    /// Moves what lies before the position to the left, instead of what lies after it to the right.
    pub backwards: bool,
    /// Moves the rows above and below away, instead of clearing the block's whole height along its row.
    pub moves_rows: bool,
    /// Moves the successor behind the block even if it is not in the way.
    pub clears_successor: bool,
    /// Moves a whole side of the drawing, instead of pushing only what is in the way.
    pub cuts: bool,
}

impl Strategy {
    /// Returns every combination, the most usual first.
    pub fn all() -> impl Iterator<Item = Self> {
        let of = |bits: u8| Self {
            clears_successor: bits & 1 == 0,
            cuts: bits & 2 == 0,
            backwards: bits & 4 > 0,
            moves_rows: bits & 8 > 0,
        };
        (0..16).map(of)
    }
}

/// A block that needs room at a candidate position.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub block: &'a Block,
    /// One of the block's nodes, whose lane and scope the block has.
    pub member: usize,
    pub candidate: Candidate,
    pub strategy: Strategy,
    pub successor: Option<usize>,
    /// The width that the label of the incoming flow needs.
    pub entry_label: f64,
    /// The width that the label of the outgoing flow needs.
    pub exit_label: f64,
    /// Whether the block may end up outside its lane's present height, which then grows.
    pub may_overhang: bool,
}

impl<'a> Request<'a> {
    pub fn new(canvas: &Canvas, block: &'a Block, fragment: &Fragment, candidate: Candidate) -> Self {
        let (&Fragment { entry, exit, is_connected, .. }, member) = (fragment, fragment.members[0]);
        let [entry_label, exit_label] = [entry, exit].map(|end| {
            let label = end.and_then(|it| canvas.links[it.link].label.text);
            label.map_or(0.0, |size| candidate.heading.local_size(size).width + 20.0)
        });
        let successor = exit.filter(|_| !candidate.is_mirrored).and_then(|it| it.other.node());
        let is_anchored_inside = entry.map_or(!is_connected, |it| canvas.room(member).overlaps(it.rect));
        let may_overhang = is_anchored_inside && candidate.cost >= 0.0;
        Self {
            block,
            member,
            candidate,
            strategy: Strategy::default(),
            successor,
            entry_label,
            exit_label,
            may_overhang,
        }
    }
}

/// Makes room for the block, and returns where its origin goes.
pub(super) fn make_room(canvas: &mut Canvas, request: &Request<'_>) -> Point {
    let Request { block, member, candidate, strategy, .. } = *request;
    let room = canvas.room(member);
    let row = if request.may_overhang || (room.top + MARGIN..room.bottom - MARGIN).contains(&candidate.row) {
        candidate.row
    } else {
        row_in_room(canvas, request, room)
    };
    let (top, bottom) = if strategy.moves_rows {
        (-block.half_height, block.half_height)
    } else {
        (block.extent.top, block.extent.bottom)
    };
    let band = Rect { top: row + top - MARGIN, bottom: row + bottom + MARGIN, ..Rect::EVERYWHERE };
    // What lies beyond the lane is in nobody's way, since it moves off when the lane grows.
    let [top, bottom] =
        [band.top.min(room.bottom - 1.0).max(room.top), band.bottom.max(room.top + 1.0).min(room.bottom)];
    let band = Rect { top, bottom, ..band };
    let mut origin = Point::new(open_column(canvas, request, band), row);
    open_rows(canvas, request, &mut origin);
    origin
}

/// Returns the y of the nearest node in the block's own lane, or else of the lane's middle.
fn row_in_room(canvas: &Canvas, request: &Request<'_>, room: Rect) -> f64 {
    let wanted = Rect::at(Point::new(request.candidate.start, request.candidate.row));
    let inside =
        canvas.placed().filter(|(_, node)| node.host.is_none() && !node.role.is_frame() && room.holds(node.rect));
    let nearest = inside.map(|(_, node)| node.rect).min_by(|a, b| a.distance(wanted).total_cmp(&b.distance(wanted)));
    nearest.unwrap_or(room).center().y
}

/// Clears the block's width within `band`, and returns the x at which the block starts.
fn open_column(canvas: &mut Canvas, request: &Request<'_>, band: Rect) -> f64 {
    let Request { block, member, candidate, strategy, entry_label, exit_label, .. } = *request;
    let (room, scopes) = (canvas.room(member), canvas.scopes(member).collect::<Vec<_>>());
    let mut shapes: Vec<_> =
        canvas.obstacles(&scopes).map(|(_, node)| node.rect).filter(|r| r.overlaps(band)).collect();
    shapes.sort_by(|a, b| a.left.total_cmp(&b.left));
    // The header of a pool without lanes is part of its room.
    let mut start = candidate.start.max(room.left + if room.left > candidate.start { LEAST_GAP } else { 0.0 });
    start = start.min(room.right - MARGIN);
    let (first_start, mut limit) = (start, room.right);
    for shape in shapes {
        if shape.left > start + 1.0 {
            limit = limit.min(shape.left);
            break;
        }
        start = start.max(shape.right).min(room.right - MARGIN);
    }
    let verticals = flow_segments(canvas).filter(|line| line.height() > line.width() && line.overlaps(band));
    let successor = request.successor.filter(|_| strategy.clears_successor).map(|node| canvas.nodes[node].rect);
    let ahead = verticals.chain(successor).map(|rect| rect.left).filter(|&left| left > start + 1.0);
    limit = ahead.fold(limit, f64::min);

    let (free, width) = (limit - start, block.extent.width());
    if free >= width + exit_label.max(LEAST_GAP) + entry_label.max(LEAST_GAP) {
        // Where the frame has taken a part of the gap, the block still lines up with the row that the candidate follows.
        let gap = if start == first_start { (candidate.start + GAP - start).clamp(MARGIN, GAP) } else { GAP };
        return (start + gap.min((free - width) / 2.0).min(free - width - exit_label).max(entry_label)).round();
    }
    let gap = free.clamp(0.7 * GAP, GAP);
    if !strategy.cuts {
        let [before, after] = [entry_label, exit_label].map(|label| label.max(PUSHED_GAP));
        let missing = (before + width + after - free).ceil();
        let has_pushed = if strategy.backwards {
            canvas.turned(Heading::Left, |canvas| push(canvas, &[Rect { left: -start, ..band }], missing))
        } else {
            let rows = [band].into_iter().chain(successor.filter(|rect| rect.left >= limit));
            push(canvas, &Vec::from_iter(rows.map(|row| Rect { left: limit, ..row })), missing)
        };
        if has_pushed {
            return (start + before - if strategy.backwards { missing } else { 0.0 }).round();
        }
    }
    // At the open end of a pool only the border has to move, and the nodes of other pools can stay.
    let is_open_end = limit == room.right
        && matches!(scopes[..], [pool] if canvas.nodes[pool].role == Role::Pool
            && canvas.obstacles(&[]).all(|(at, node)| node.rect.left <= start || !canvas.is_in(at, pool)));
    let at = if is_open_end { limit - MARGIN / 2.0 } else { (start + limit) / 2.0 };
    let cut = Cut::new(at, gap.max(entry_label) + width + gap.max(exit_label) - free, strategy.backwards);
    cut.open(canvas);
    (start + cut.before + gap.max(entry_label)).round()
}

/// Clears the block's height below and above its first row, and grows its lane, pool or sub-process to hold it.
fn open_rows(canvas: &mut Canvas, request: &Request<'_>, origin: &mut Point) {
    let Request { block, member, strategy, .. } = *request;
    let scopes: Vec<_> = canvas.scopes(member).collect();
    for is_below in [true, false] {
        // The side above is mirrored, so that the same arithmetic serves both.
        let sign = if is_below { 1.0 } else { -1.0 };
        let flip = |rect: Rect| rect.mapped(|point| Point::new(point.x, sign * point.y));
        let area = block.extent.moved(origin.x, origin.y);
        let (row, needed) = (sign * origin.y, flip(area).bottom);
        let shapes = canvas.obstacles(&scopes).map(|(_, node)| node.rect);
        let others =
            shapes.chain(flow_segments(canvas)).filter(|r| strategy.moves_rows && r.overlaps(area.grown(MARGIN)));
        let tops = others.map(|rect| flip(rect).top).filter(|&top| top > row + MARGIN);
        let limit = tops.fold(flip(canvas.room(member)).bottom, f64::min);
        if limit < needed + MARGIN / 2.0 {
            let cut = Cut::new(sign * (limit - 7.0), needed + LEAST_GAP - limit, strategy.backwards && !is_below);
            cut.open_horizontal(canvas);
            origin.y += if is_below { cut.before } else { cut.after };
        }
    }
}

fn flow_segments(canvas: &Canvas) -> impl Iterator<Item = Rect> {
    let flows = canvas.routed().filter(|(_, link)| link.line != Line::Association);
    let all = flows.flat_map(|(_, link)| segments(&link.points)).map(|(a, b)| Rect::spanning(a, b));
    all.filter(|line| line.width().min(line.height()) < MARGIN)
}
