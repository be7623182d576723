//! Puts data and annotations between the rows, next to what they are linked to.

use super::columns::half_width;
use super::occupancy::{PITCH, Row};
use super::rows::{RowBuilder, cheapest};
use crate::canvas::Role;

pub(super) fn place(builder: &mut RowBuilder<'_>) {
    let vertices = &builder.graph.vertices;
    let mut artifacts: Vec<_> = (0..vertices.len()).filter(|&at| vertices[at].role.is_artifact()).collect();
    artifacts.sort_by_key(|&at| (vertices[at].role == Role::Annotation, vertices[at].anchors.len()));
    let mut unlinked = Vec::new();
    for vertex in artifacts {
        match beside_anchors(builder, vertex) {
            Some((x, row)) => put(builder, vertex, x, row),
            None => unlinked.push(vertex),
        }
    }
    let width = builder.reservations.iter().map(|it| it.span.1).fold(600.0, f64::max);
    let mut shelves = vec![None; builder.graph.bands.len()];
    for vertex in unlinked {
        let (band, half) = (vertices[vertex].band, half_width(&vertices[vertex]));
        let fits = |&(left, _): &(f64, i32)| left + 2.0 * half <= width;
        let (left, row) = shelves[band].filter(fits).unwrap_or((0.0, builder.occupancy.limits(band).1 + PITCH));
        let is_clear = |&left: &f64| {
            builder.occupancy.horizontal_cost((band, row), (left - 16.0, left + 2.0 * half + 16.0)) == 0.0
        };
        let left = (0..12).map(|step| left + 25.0 * f64::from(step)).find(is_clear).unwrap_or(left);
        put(builder, vertex, left + half, (band, row));
        shelves[band] = Some((left + 2.0 * half + 32.0, row));
    }
}

fn put(builder: &mut RowBuilder<'_>, vertex: usize, x: f64, row: Row) {
    builder.x[vertex] = x;
    builder.occupancy.take(row, builder.span(vertex));
    builder.add_vertex(vertex, row);
}

fn beside_anchors(builder: &RowBuilder<'_>, vertex: usize) -> Option<(f64, Row)> {
    let (graph, own) = (builder.graph, &builder.graph.vertices[vertex]);
    let placed =
        own.anchors.iter().filter_map(|&(other, offset)| Some((builder.x[other] + offset, builder.rows[other]?)));
    let mut anchors: Vec<_> = placed.take(16).collect();
    anchors.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (left, right) = (anchors.get(anchors.len().checked_sub(1)? / 2)?, anchors[anchors.len() / 2]);
    let middle = if right.0 - left.0 < 400.0 { ((left.0 + right.0) / 2.0).round() } else { left.0 };
    let is_in_own_frame = |row: &Row| graph.bands[row.0].frame == graph.bands[own.band].frame;
    let (band, row) = [left.1, right.1].into_iter().find(is_in_own_frame).unwrap_or((own.band, 0));
    let row = row / PITCH * PITCH;
    let half = (own.size.width / 2.0 + 15.0).max(half_width(own) + 3.0);

    let sides = [-1, 1].into_iter().filter(|side| side * row >= 0);
    let candidates = sides.flat_map(|side| [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 4.0].map(|shift| (side, shift)));
    let options = candidates.filter_map(|(side, shift): (i32, f64)| {
        let x = (middle + shift * half).max(half_width(own)).round();
        let span = (x - half, x + half);
        let slot = (1..PITCH).find(|slot| builder.occupancy.is_free((band, row + side * slot), span))?;
        let at = (band, row + side * slot);
        let lines: f64 = anchors.iter().map(|&(x, row)| builder.occupancy.vertical_cost(x, at, row)).sum();
        // A side that is in use costs no more height.
        let is_new = !builder.occupancy.is_used(at);
        let is_unusual = (side < 0) != (own.role == Role::Annotation);
        let rows = anchors.iter().filter(|anchor| anchor.1 != (band, row) && (anchor.1 < at) != (side > 0)).count();
        let preference = 0.3 * f64::from(is_unusual) + 1.5 * f64::from(is_new) + 1.2 * f64::from(slot) - rows as f64;
        Some((
            2.0 * builder.occupancy.horizontal_cost(at, span) + 0.3 * lines + (x - middle).abs() / 70.0 + preference,
            (x, at),
        ))
    });
    cheapest(options)
}
