//! The ports of a flow: the points where it may dock on a shape, each with a cost.

use bpmn_ir::Point;

use super::Job;
use crate::canvas::{Line, Node, Role};
use crate::geometry::{Heading, Rect, SLANT};
use crate::index::Obstacle;

/// The least length of a flow's first and last segments.
pub(super) const STUB: f64 = 15.0;

/// How far inside its bounds the circle of an event lies, 10 pixels off the middle of a side.
pub(super) const RECESS: f64 = 3.0;

/// How near to a corner, which is mostly rounded, a flow may dock.
const CORNER: f64 = 10.0;

/// Limits the ports on a pool, since each is tried with each port at the other end.
const MOST_POOL_PORTS: usize = 40;

#[derive(Clone, Copy)]
pub(super) struct Port {
    pub point: Point,
    /// Points away from the shape.
    pub heading: Heading,
    pub cost: f64,
}

impl Port {
    /// Returns the first point away from the shape at which a flow may bend.
    pub fn stub_end(&self) -> Point {
        let local = self.heading.to_local(self.point);
        self.heading.to_page(Point::new(local.x + STUB, local.y))
    }
}

/// Returns the ports at the source (`side` 0) or the target (1) of a flow. There is at least one.
pub(super) fn at_end(job: &Job<'_>, side: usize) -> Vec<Port> {
    let Some(node) = job.node_at(side) else {
        return Heading::ALL.map(|heading| Port { point: job.ends[side].center(), heading, cost: 0.0 }).into();
    };
    let mut ports = Vec::with_capacity(20);
    if node.role == Role::Pool {
        add_pool_ports(job, side, node, &mut ports);
        return ports;
    }
    // A boundary event is left on the sides that stand clear of its host, if it has any.
    let is_clear = |heading: &Heading| {
        let own = heading.local_rect(node.rect);
        let middle = Rect::at(Point::new(own.right, own.center().y));
        node.host.is_none_or(|host| heading.local_rect(job.canvas.nodes[host].rect).distance(middle) > STUB / 2.0)
    };
    let is_enclosed = !Heading::ALL.iter().any(is_clear);
    for heading in Heading::ALL.into_iter().filter(|heading| is_enclosed || is_clear(heading)) {
        add_side_ports(job, side, node, heading, &mut ports);
    }
    ports
}

/// Returns the cost of docking on the side of a node that faces `heading`.
fn side_cost(line: Line, side: usize, node: &Node, heading: Heading) -> f64 {
    let is_across = heading.is_vertical() != node.heading.is_vertical();
    let usual = if side == 0 { node.heading } else { node.heading.reversed() };
    match line {
        Line::Message if is_across => 0.0,
        Line::Message => 60.0,
        _ if heading == usual || node.host.is_some() || is_across && node.role == Role::Gateway => 0.0,
        _ if is_across => [30.0, 25.0][side],
        _ => 140.0,
    }
}

fn add_side_ports(job: &Job<'_>, side: usize, node: &Node, heading: Heading, ports: &mut Vec<Port>) {
    let (own, base) = (heading.local_rect(node.rect), side_cost(job.link.line, side, node, heading));
    let (middle, is_message) = (own.center().y, job.link.line == Line::Message);
    let port = |x: f64, y: f64, extra| Port { point: heading.to_page(Point::new(x, y)), heading, cost: base + extra };
    ports.push(port(own.right, middle, 0.0));
    if is_message && node.role == Role::Event {
        // These are for a side whose middle a sequence flow has taken.
        ports.extend([-10.0, 10.0].map(|shift| port(own.right - RECESS, middle + shift, 250.0)));
    }
    if node.role.is_event_or_gateway() || node.role.is_artifact() {
        return;
    }
    let off_center = if is_message { 30.0 } else { 60.0 };
    let shifted = [-20.0, 20.0, -36.0, 36.0_f64].map(|shift| (middle + shift, off_center + shift.abs() / 2.0));
    let aligned = (heading.to_local(job.ends[1 - side].center()).y, off_center);
    let old = old_port(job, side, heading).map(|y| (y, 3.0));
    let fits = |&(y, _): &(f64, f64)| y != middle && (own.top + CORNER..=own.bottom - CORNER).contains(&y);
    let others = shifted.into_iter().chain([aligned]).chain(old).filter(fits);
    ports.extend(others.map(|(y, extra)| port(own.right, y, extra)));
}

/// Returns where along the side that faces `heading` the flow docked before, if it docked on that side.
fn old_port(job: &Job<'_>, side: usize, heading: Heading) -> Option<f64> {
    let old = heading.to_local(*if side == 0 { job.link.points.first() } else { job.link.points.last() }?);
    ((old.x - heading.local_rect(job.ends[side]).right).abs() <= SLANT).then_some(old.y)
}

/// A pool has ports only on the side that faces the other end, and all cost the same.
fn add_pool_ports(job: &Job<'_>, side: usize, pool: &Node, ports: &mut Vec<Port>) {
    let heading = pool.heading.across(pool.rect, job.ends[1 - side]);
    let (own, other) = (heading.local_rect(pool.rect), heading.local_rect(job.ends[1 - side]));
    let (middle, half) = (other.center().y.round(), other.height() / 2.0);
    let shifts: &[f64] = if job.node_at(1 - side).is_some_and(|other| other.role == Role::Pool) {
        &[100.0, 200.0, 300.0, 400.0, 500.0, 600.0, 700.0, half - 15.0, 40.0]
    } else {
        &[10.0, 20.0, 36.0, half + 15.0, half + 25.0, half + 35.0, 75.0]
    };
    let mut offsets: Vec<_> = old_port(job, side, heading).into_iter().chain([middle]).collect();
    offsets.extend(shifts.iter().flat_map(|shift| [middle + shift, middle - shift]));
    // More ports lie beside each shape that blocks the straight line.
    let straight = heading.page_rect(Rect::spanning(Point::new(own.right, middle), other.center()));
    job.index.visit(straight.grown(1.0), |_, obstacle| {
        if let Obstacle::Shape(node) | Obstacle::Border(node) = obstacle
            && job.canvas.nodes[node].role.is_solid()
            && offsets.len() < MOST_POOL_PORTS
        {
            let Rect { top, bottom, .. } = heading.local_rect(job.canvas.nodes[node].rect);
            offsets.extend([top - 20.0, bottom + 20.0, top - 34.0, bottom + 34.0]);
        }
    });
    let point = |y: f64| heading.to_page(Point::new(own.right, y.min(own.bottom - 8.0).max(own.top + 8.0)));
    ports.extend(offsets.into_iter().map(|y| Port { point: point(y), heading, cost: 0.0 }));
}
