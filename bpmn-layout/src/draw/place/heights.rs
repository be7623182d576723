//! Gives rows their y: outwards from the main row of each band, each as near as what lies between allows.

use super::graph::Graph;
use super::occupancy::PITCH;
use super::rows::Reservation;

/// The width of one cell of a skyline.
const RESOLUTION: f64 = 5.0;

/// The least distance between two rows of flow nodes, so that a flow between them can bend.
const LEAST_ROW_DISTANCE: f64 = 60.0;

pub(super) struct Heights {
    /// Each reservation with its offset from the main row of its band.
    pub reservations: Vec<(Reservation, f64)>,
    /// How far each band reaches above and below its main row.
    pub bands: Vec<(f64, f64)>,
}

pub(super) fn stack(graph: &Graph, mut reservations: Vec<Reservation>) -> Heights {
    reservations.sort_by_key(|it| (it.row.0, it.row.1.abs(), it.row.1));
    let mut heights = Heights { reservations: Vec::new(), bands: vec![(0.0, 0.0); graph.bands.len()] };
    for band in reservations.chunk_by(|a, b| a.row.0 == b.row.0) {
        let [up, down] = [-1, 1].map(|side| stack_side(band, side, &mut heights.reservations));
        heights.bands[band[0].row.0] = (up, down);
    }
    heights
}

/// Stacks the rows above (`side` -1) or below (1) a band's main row against a skyline. Adds each reservation to
/// `stacked` with its offset, and returns how far they reach.
fn stack_side(band: &[Reservation], side: i32, stacked: &mut Vec<(Reservation, f64)>) -> f64 {
    let left = band.iter().map(|it| it.span.0).fold(f64::INFINITY, f64::min);
    let right = band.iter().map(|it| it.span.1).fold(left, f64::max);
    let resolution = RESOLUTION.max((right - left) / 50_000.0);
    let cells = |it: &Reservation| {
        let first = ((it.span.0 - left) / resolution) as usize;
        first..first.max(((it.span.1 - left) / resolution).ceil() as usize)
    };
    let inner_and_outer = |it: &Reservation| if side < 0 { (it.down, it.up) } else { (it.up, it.down) };
    // Unlike `f64::max`, this need not look out for NaN, which makes a pass over a wide skyline several times as fast.
    let higher = |one: f64, other: f64| if other > one { other } else { one };
    let mut skyline = vec![0.0_f64; ((right - left) / resolution) as usize + 2];
    let (mut floor, mut extent) = (0.0, 0.0_f64);
    for row in band.chunk_by(|a, b| a.row == b.row).filter(|row| row[0].row.1 * side >= 0) {
        let number = row[0].row.1;
        let least = |it: &Reservation| skyline[cells(it)].iter().copied().fold(floor, higher) + inner_and_outer(it).0;
        let mut offsets: Vec<_> = row.iter().map(|it| least(it).max(floor + 30.0).ceil()).collect();
        // The flow nodes of a row share one offset, while each track and artifact finds its own.
        if number % PITCH == 0 {
            floor = if number == 0 { 0.0 } else { offsets.iter().copied().fold(floor + LEAST_ROW_DISTANCE, f64::max) };
            offsets.fill(floor);
        }
        for (reservation, offset) in row.iter().zip(offsets) {
            let outer = offset + inner_and_outer(reservation).1;
            skyline[cells(reservation)].iter_mut().for_each(|height| *height = higher(*height, outer));
            extent = extent.max(outer.ceil());
            stacked.extend((number != 0 || side > 0).then_some((*reservation, offset * f64::from(side))));
        }
    }
    extent
}
