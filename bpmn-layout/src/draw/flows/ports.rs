//! Where a flow may dock, and how much each place is liked.

use bpmn_ir::Point;

use super::cost::Job;
use crate::draw::index::Thing;
use crate::draw::sheet::{Line, Role};
use crate::geometry::{Heading, Rect};

/// The least length of a flow's first and last segments.
pub(super) const STUB: f64 = 15.0;

/// How far inside its bounds the outline of an event lies, 10 pixels off its middle.
pub(super) const RECESS: f64 = 3.0;

#[derive(Clone, Copy)]
pub(super) struct Port {
    pub point: Point,
    /// Away from the shape.
    pub heading: Heading,
    pub cost: f64,
}

pub(super) fn ahead(point: Point, heading: Heading, by: f64) -> Point {
    let local = heading.to_local(point);
    heading.to_page(Point::new(local.x + by, local.y))
}

/// The ports at the source (0) or the target (1). There is always one.
pub(super) fn of(job: &Job<'_>, side: usize) -> Vec<Port> {
    let (node, far) = (job.sheet.nodes[job.ends[side]], job.sheet.nodes[job.ends[1 - side]]);
    let (rect, other) = (job.shapes.rects[job.ends[side]], job.shapes.rects[job.ends[1 - side]]);
    let is_message = job.sheet.links[job.link].line == Line::Message;
    let facing = if other.center().y < rect.center().y { Heading::Up } else { Heading::Down };
    if node.role == Role::Pool {
        return on_pool(job, rect, other, far.role == Role::Pool, facing);
    }
    let onward = if side == 0 { Heading::Right } else { Heading::Left };
    let mut ports = Vec::new();
    for heading in Heading::ALL.into_iter().filter(|&heading| node.host.is_none() || heading == Heading::Down) {
        let cost = match (is_message, heading.is_vertical()) {
            (true, true) => 0.0,
            (true, false) => 60.0,
            (false, true) if node.role == Role::Gateway => 0.0,
            (false, true) => 30.0 - 5.0 * side as f64,
            (false, false) if heading == onward => 0.0,
            (false, false) => 140.0,
        };
        let (own, aim) = (heading.local_rect(rect), heading.local_rect(other).center().y);
        let middle = own.center().y;
        let mut add = |across: f64, extra: f64| {
            ports.push(Port { point: heading.to_page(Point::new(own.right, across)), heading, cost: cost + extra });
        };
        add(middle, 0.0);
        if is_message && node.role == Role::Event {
            // Beside a sequence flow, on the circle.
            let points = [-10.0, 10.0].map(|shift| heading.to_page(Point::new(own.right - RECESS, middle + shift)));
            ports.extend(points.map(|point| Port { point, heading, cost: cost + 250.0 }));
            continue;
        }
        if node.role.is_pointed() || node.role.is_artifact() {
            continue;
        }
        let extra = if is_message { 30.0 } else { 60.0 };
        let shifts: &[f64] = if heading.is_vertical() { &[-20.0, 20.0, -36.0, 36.0] } else { &[-20.0, 20.0] };
        shifts.iter().for_each(|shift| add(middle + shift, extra + shift.abs() / 2.0));
        if aim != middle && own.top + 10.0 <= aim && aim <= own.bottom - 10.0 {
            add(aim, extra);
        }
    }
    ports
}

fn on_pool(job: &Job<'_>, pool: Rect, other: Rect, is_between_pools: bool, heading: Heading) -> Vec<Port> {
    let (middle, half) = (other.center().x.round(), other.width() / 2.0);
    let mut shifts = vec![0.0];
    if is_between_pools {
        shifts.extend((1..8).map(|step| f64::from(step) * 100.0));
        shifts.extend([half - 15.0, 40.0]);
    } else {
        shifts.extend([10.0, 20.0, 36.0, half + 15.0, half + 25.0, half + 35.0, 75.0]);
    }
    let y = if heading == Heading::Up { pool.top } else { pool.bottom };
    let mut places: Vec<_> = shifts.iter().flat_map(|shift| [middle + shift, middle - shift]).skip(1).collect();
    // Beside whatever stands in the straight way.
    let way = Rect::spanning(Point::new(middle, y), other.center()).grown(1.0);
    job.index.visit(way, |_, thing| {
        if let Thing::Shape(node) | Thing::Wall(node) = thing
            && job.sheet.nodes[node].role.is_solid()
            && places.len() < 40
        {
            places.extend(
                [20.0, 34.0].map(|by| job.shapes.rects[node].grown(by)).into_iter().flat_map(|it| [it.left, it.right]),
            );
        }
    });
    let port = |x: f64| Port { point: Point::new(x.min(pool.right - 8.0).max(pool.left + 8.0), y), heading, cost: 0.0 };
    places.into_iter().map(port).collect()
}
