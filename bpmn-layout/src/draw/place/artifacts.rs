//! Puts data and annotations between the rows, next to what they are linked to.

use super::columns::reach;
use super::occupancy::{PITCH, Row};
use super::rows::{Deal, cheapest};
use crate::canvas::Role;

pub(super) fn lay(deal: &mut Deal<'_>) {
    let members = &deal.graph.members;
    let mut due: Vec<_> = (0..members.len()).filter(|&at| members[at].role.is_artifact()).collect();
    due.sort_by_key(|&at| (members[at].role == Role::Annotation, members[at].anchors.len()));
    let mut unlinked = Vec::new();
    for member in due {
        match beside_anchors(deal, member) {
            Some((x, row)) => put(deal, member, x, row),
            None => unlinked.push(member),
        }
    }
    let width = deal.items.iter().map(|item| item.span.1).fold(600.0, f64::max);
    let mut shelves = vec![None; deal.graph.bands.len()];
    for member in unlinked {
        let (band, half) = (members[member].band, reach(&members[member]));
        let fits = |&(left, _): &(f64, i32)| left + 2.0 * half <= width;
        let (left, row) = shelves[band].filter(fits).unwrap_or((0.0, deal.occupancy.limits(band).1 + PITCH));
        let is_clear =
            |&left: &f64| deal.occupancy.level_cost((band, row), (left - 16.0, left + 2.0 * half + 16.0)) == 0.0;
        let left = (0..12).map(|step| left + 25.0 * f64::from(step)).find(is_clear).unwrap_or(left);
        put(deal, member, left + half, (band, row));
        shelves[band] = Some((left + 2.0 * half + 32.0, row));
    }
}

fn put(deal: &mut Deal<'_>, member: usize, x: f64, row: Row) {
    deal.x[member] = x;
    deal.occupancy.take(row, deal.span(member));
    deal.add_member(member, row);
}

fn beside_anchors(deal: &Deal<'_>, member: usize) -> Option<(f64, Row)> {
    let (graph, own) = (deal.graph, &deal.graph.members[member]);
    let placed = own.anchors.iter().filter_map(|&(other, offset)| Some((deal.x[other] + offset, deal.rows[other]?)));
    let mut anchors: Vec<_> = placed.take(16).collect();
    anchors.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (left, right) = (anchors.get(anchors.len().checked_sub(1)? / 2)?, anchors[anchors.len() / 2]);
    let middle = if right.0 - left.0 < 400.0 { ((left.0 + right.0) / 2.0).round() } else { left.0 };
    let is_home = |row: &Row| graph.bands[row.0].frame == graph.bands[own.band].frame;
    let (band, row) = [left.1, right.1].into_iter().find(is_home).unwrap_or((own.band, 0));
    let row = row / PITCH * PITCH;
    let half = (own.size.width / 2.0 + 15.0).max(reach(own) + 3.0);

    let sides = [-1, 1].into_iter().filter(|side| side * row >= 0);
    let spots = sides.flat_map(|side| [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 4.0].map(|shift| (side, shift)));
    let options = spots.filter_map(|(side, shift): (i32, f64)| {
        let x = (middle + shift * half).max(reach(own)).round();
        let span = (x - half, x + half);
        let slot = (1..PITCH).find(|slot| deal.occupancy.is_free((band, row + side * slot), span))?;
        let at = (band, row + side * slot);
        let lines: f64 = anchors.iter().map(|&(x, row)| deal.occupancy.upright_cost(x, at, row)).sum();
        // A side that is in use costs no more height.
        let is_new = !deal.occupancy.is_used(at);
        let is_unusual = (side < 0) != (own.role == Role::Annotation);
        let rows = anchors.iter().filter(|anchor| anchor.1 != (band, row) && (anchor.1 < at) != (side > 0)).count();
        let taste = 0.3 * f64::from(is_unusual) + 1.5 * f64::from(is_new) + 1.2 * f64::from(slot) - rows as f64;
        Some((2.0 * deal.occupancy.level_cost(at, span) + 0.3 * lines + (x - middle).abs() / 70.0 + taste, (x, at)))
    });
    cheapest(options)
}
