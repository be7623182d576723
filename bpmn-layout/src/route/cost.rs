//! The cost model. The unit is one pixel of length in a new drawing. Routes and whole arrangements share the scale.

use std::ops::ControlFlow;

use bpmn_ir::Point;

use super::Job;
use super::ports::RECESS;
use crate::canvas::{Link, Role};
use crate::geometry::{Heading, Rect, SLANT, manhattan, segments, total_length};
use crate::index::Obstacle;

/// A flow through a node or out of its pool, or two shapes on top of each other.
pub(crate) const DEFECT: f64 = 100_000.0;
/// A flow that touches a node, or runs along the border of a pool, lane or sub-process.
pub(super) const TOUCHING: f64 = 10_000.0;
/// A flow that runs along an unrelated one.
const SHARED_RUN: f64 = 1500.0;
pub(crate) const OVER_ARTIFACT: f64 = 700.0;
/// A crossing of two flows in a new drawing. A route with less than this against it is not worth a search.
pub(crate) const CROSSING: f64 = 330.0;
/// In an edit, a named branch that leaves its split on the line of another, and the first pixels that they share cost 1 each.
/// Less of either is then left for its label.
const SHARED_BRANCH: f64 = 100.0;
pub(crate) const OVER_LABEL: f64 = 110.0;
pub(crate) const BEND: f64 = 70.0;
/// A flow that passes within [`NEAR_DISTANCE`] of something.
const NEAR: f64 = 45.0;

const NEAR_DISTANCE: f64 = 12.0;
const TOUCHING_DISTANCE: f64 = 5.0;

pub(super) fn of_distance(job: &Job<'_>, a: Point, b: Point) -> f64 {
    manhattan(a, b) * job.settings.pixel_cost
}

pub(super) fn of_length_and_bends(job: &Job<'_>, points: &[Point]) -> f64 {
    segments(points).map(|(a, b)| of_distance(job, a, b)).sum::<f64>() + BEND * points.len().saturating_sub(2) as f64
}

/// Returns the cost of the obstacles that a horizontal or vertical segment meets.
pub(super) fn of_obstacles(job: &Job<'_>, a: Point, b: Point) -> f64 {
    of_obstacles_up_to(job, a, b, f64::INFINITY)
}

/// Returns what [`of_obstacles`] does if that is at most `limit`, and otherwise any greater cost.
pub(super) fn of_obstacles_up_to(job: &Job<'_>, a: Point, b: Point, limit: f64) -> f64 {
    let segment = Rect::spanning(a, b);
    let mut cost = if job.room.holds(segment) { 0.0 } else { DEFECT };
    for part in job.trunks.unshared(job.link, segment).into_iter().flatten() {
        cost += of_part(job, part, limit - cost);
    }
    cost
}

fn of_part(job: &Job<'_>, segment: Rect, limit: f64) -> f64 {
    // Crossing a lane is free unless the flow docks on it, and a long segment can cross thousands.
    let docks_on_lane = (0..2).any(|side| job.node_at(side).is_some_and(|node| node.role == Role::Lane));
    let (mut cost, mut longest_shared) = (0.0, 0.0_f64);
    job.index.visit_along(segment, NEAR_DISTANCE, docks_on_lane, |rect, obstacle| {
        let contact = Contact::between(segment, rect);
        cost += match obstacle {
            Obstacle::Shape(node) => of_shape(job, node, contact),
            Obstacle::Border(frame) => of_border(job, frame, contact, segment),
            Obstacle::Segment(link) | Obstacle::Diagonal(link) if !job.canvas.is_flow(&job.canvas.links[link]) => 0.0,
            Obstacle::Segment(link) if is_shared_branch(job, &job.canvas.links[link], contact) => {
                longest_shared = longest_shared.max(contact.overlap);
                0.0
            }
            Obstacle::Segment(link) => of_flow(job, &job.canvas.links[link], contact),
            // Touching the very end of a diagonal is no crossing.
            Obstacle::Diagonal(link) if contact.distance < -SLANT => {
                f64::from(segment.is_cut_by(&job.canvas.links[link].points)) * job.settings.crossing_cost
            }
            Obstacle::Label if contact.enters() => OVER_LABEL,
            Obstacle::Diagonal(_) | Obstacle::Label => 0.0,
        };
        if cost > limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    // A shared line counts once, however many branches are on it.
    cost + if longest_shared > 0.0 { SHARED_BRANCH + longest_shared.min(200.0) } else { 0.0 }
}

fn is_shared_branch(job: &Job<'_>, other: &Link, contact: Contact) -> bool {
    let is_on_line = contact.is_parallel && contact.overlap > 0.0 && contact.distance < 1.0;
    let are_named = job.link.label.text.and(other.label.text).is_some();
    job.settings.is_compared
        && is_on_line
        && are_named
        && job.link.ends[0] == other.ends[0]
        && job.link.is_sibling_of(other)
}

/// How an obstacle lies relative to a segment.
#[derive(Clone, Copy)]
struct Contact {
    /// The distance at right angles to the segment. It is negative if the segment's line runs through the obstacle.
    distance: f64,
    /// The length of the segment that lies alongside the obstacle. It is negative if the segment ends before that.
    overlap: f64,
    /// Whether the obstacle is a line in the direction of the segment.
    is_parallel: bool,
    /// How far the obstacle begins after the segment's start, and before its end.
    offsets: [f64; 2],
}

impl Contact {
    fn between(segment: Rect, obstacle: Rect) -> Self {
        let is_horizontal = segment.top == segment.bottom;
        let turned = |rect: Rect| if is_horizontal { rect } else { Heading::Down.local_rect(rect) };
        let (segment, obstacle) = (turned(segment), turned(obstacle));
        Self {
            distance: (obstacle.top - segment.top).max(segment.top - obstacle.bottom),
            overlap: segment.right.min(obstacle.right) - segment.left.max(obstacle.left),
            is_parallel: obstacle.top == obstacle.bottom,
            offsets: [obstacle.left - segment.left, segment.right - obstacle.left],
        }
    }

    fn enters(self) -> bool {
        self.distance < 0.0 && self.overlap > 0.0
    }
}

fn of_shape(job: &Job<'_>, node: usize, contact: Contact) -> f64 {
    let is_docking = job.ends_at(node) && contact.distance < 0.0 && contact.overlap <= RECESS;
    if is_docking || job.scopes.contains(&node) {
        0.0
    } else if contact.distance >= TOUCHING_DISTANCE || contact.overlap <= -TOUCHING_DISTANCE {
        NEAR
    } else if job.canvas.nodes[node].role.is_artifact() {
        OVER_ARTIFACT
    } else if contact.enters() {
        DEFECT
    } else {
        TOUCHING
    }
}

fn of_border(job: &Job<'_>, frame: usize, contact: Contact, segment: Rect) -> f64 {
    let node = &job.canvas.nodes[frame];
    if contact.is_parallel {
        return match node.role {
            _ if contact.overlap <= 0.0 => 0.0,
            Role::Group => f64::from(contact.distance < 3.0) * NEAR,
            _ if contact.distance < TOUCHING_DISTANCE => TOUCHING,
            _ => NEAR,
        };
    }
    // A flow may pass through pools and lanes, but must not enter a sub-process or the frame that it docks on.
    let is_closed = if job.ends_at(frame) { node.rect.overlaps(segment) } else { node.role == Role::Expanded };
    let is_met = contact.distance <= 0.0 && contact.overlap >= 0.0;
    f64::from(is_closed && is_met && !job.scopes.contains(&frame)) * DEFECT
}

fn of_flow(job: &Job<'_>, other: &Link, contact: Contact) -> f64 {
    let is_sibling = job.link.is_sibling_of(other);
    let crossing = job.settings.crossing_cost;
    let Contact { distance, overlap, offsets: [after_start, before_end], .. } = contact;
    match contact.is_parallel {
        true if overlap <= 0.0 || is_sibling && distance < 1.0 => 0.0,
        true if distance < 1.0 && other.ends == job.link.ends => {
            // Two flows between the same nodes may have to share a port, but each needs a stretch of its own.
            SHARED_RUN * (0.3 + 4.0 * overlap / total_length(&other.points))
        }
        true if distance < TOUCHING_DISTANCE => SHARED_RUN,
        true => NEAR,
        false if is_sibling => f64::from(distance < 0.0 && after_start > 0.0 && before_end > 0.0) * crossing,
        // Where two segments meet on the other flow, only one of them pays for the crossing.
        false => f64::from(distance <= 0.0 && after_start > 0.0 && before_end >= 0.0) * crossing,
    }
}
