//! Stacks the bands of a cluster, and wraps lanes, pools and sub-processes around them.

use bpmn_ir::Point;

use super::Cluster;
use super::graph::{Band, Graph};
use super::heights::Heights;
use super::rows::RowItem;
use crate::canvas::{Canvas, Line, Role, State};
use crate::draw::measure::Measures;
use crate::geometry::Rect;
use crate::sizes::{BLACK_BOX, HEADER, even, header_depth};

/// The room inside a frame, beyond what its contents keep around themselves.
const PADDING: f64 = 6.0;
const SIDE: f64 = 14.0;

const LEAST_POOL_WIDTH: f64 = 300.0;

/// Gives the frames and the nodes of a cluster their coordinates, relative to the cluster's top left corner.
pub(super) fn wrap(
    canvas: &mut Canvas,
    measures: &Measures,
    cluster: &Cluster,
    graph: &Graph,
    heights: &Heights,
    spacing: f64,
) {
    let (dx, right) = horizontal_extent(canvas, measures, cluster, graph, heights);
    let gap = gap_between_pools(canvas, measures, cluster).max(spacing);
    // The y of each band's main row.
    let mut main_rows = Vec::new();
    let mut y = 0.0;
    for bands in graph.bands.chunk_by(|a, b| a.frame == b.frame) {
        let (frame, top) = (bands[0].frame, y);
        for (at, band) in bands.iter().enumerate() {
            let (height, main_row) = band_height(canvas, measures, bands, at, heights.bands[main_rows.len()]);
            main_rows.push((y + main_row).round());
            for lane in lanes(canvas, band.lane).collect::<Vec<_>>() {
                let is_first = at == 0 || lanes(canvas, bands[at - 1].lane).all(|other| other != lane);
                let top = if is_first { y } else { canvas.nodes[lane].rect.top };
                let left = indent(canvas, frame, canvas.nodes[lane].lane);
                canvas.nodes[lane].rect = Rect { left, top, right, bottom: y + height };
            }
            y += height;
        }
        canvas.nodes[frame].rect = Rect { left: 0.0, top, right, bottom: y };
        y += gap;
    }
    for &(reservation, offset) in &heights.reservations {
        let y = main_rows[reservation.row.0] + offset;
        match reservation.item {
            RowItem::Vertex(vertex, x) => {
                let vertex = &graph.vertices[vertex];
                canvas.nodes[vertex.node].rect = Rect::around(Point::new((x + dx).round(), y), vertex.size);
            }
            RowItem::Track(link) => canvas.links[link].track = Some(y),
            RowItem::Clearance => {}
        }
    }
    for &node in &cluster.nodes {
        if let Some(host) = canvas.nodes[node].host.map(|host| canvas.nodes[host].rect) {
            let center = Point::new(host.right - measures.boundary_offsets[node], host.bottom);
            canvas.nodes[node].rect = Rect::around(center, measures.sizes[node]);
        }
    }
}

/// Returns a lane and the lanes around it, from the inside out.
fn lanes(canvas: &Canvas, lane: Option<usize>) -> impl Iterator<Item = usize> {
    std::iter::successors(lane, |&lane| canvas.nodes[lane].lane)
}

/// Returns the width of the headers of a frame, of `lane`, and of the lanes between the two.
fn indent(canvas: &Canvas, frame: usize, lane: Option<usize>) -> f64 {
    let has_header = canvas.nodes[frame].role == Role::Pool && canvas.nodes[frame].state != State::Virtual;
    HEADER * (lanes(canvas, lane).count() + usize::from(has_header)) as f64
}

/// Returns how far the contents move right to clear all headers, and the width of the frames.
fn horizontal_extent(
    canvas: &Canvas,
    measures: &Measures,
    cluster: &Cluster,
    graph: &Graph,
    heights: &Heights,
) -> (f64, f64) {
    let decorations =
        |frame: usize| (header_depth(&measures.node_decorations[frame], !measures.is_vertical) - HEADER).max(0.0);
    let header = |band: &Band| indent(canvas, band.frame, band.lane) + decorations(band.lane.unwrap_or(band.frame));
    let spans = || heights.reservations.iter().map(|(it, _)| it.span);
    let first = spans().map(|span| span.0).reduce(f64::min).unwrap_or(0.0);
    let frame = cluster.frames[0];
    // A sub-process has its title at the top of the page and its markers at the bottom, whichever way it runs.
    let is_turned = measures.is_vertical && canvas.nodes[frame].role == Role::Expanded;
    let (title, side) = if is_turned { (measures.titles[frame], SIDE + 10.0) } else { (0.0, SIDE) };
    let dx = (graph.bands.iter().map(header).fold(0.0, f64::max) + title + SIDE - first).round();
    let least = if canvas.nodes[frame].role == Role::Pool { LEAST_POOL_WIDTH } else { measures.sizes[frame].width };
    (dx, even(spans().map(|span| span.1 + dx + side).fold(least, f64::max)))
}

/// Returns the room that the labels and decorations of message flows need between two pools.
fn gap_between_pools(canvas: &Canvas, measures: &Measures, cluster: &Cluster) -> f64 {
    let room = |&link: &usize| {
        let label = canvas.links[link].label.text.map_or(0.0, |label| label.height + 12.0);
        measures.link_decorations[link].iter().map(|it| 2.0 * it.size().1 + 16.0).fold(label, f64::max)
    };
    cluster.links.iter().filter(|&&link| canvas.links[link].line == Line::Message).map(room).fold(0.0, f64::max)
}

/// Returns the height of one of a frame's bands, and how far below its top the main row lies. The contents reach
/// `up` and `down` from that row.
fn band_height(
    canvas: &Canvas,
    measures: &Measures,
    bands: &[Band],
    at: usize,
    (mut up, mut down): (f64, f64),
) -> (f64, f64) {
    let Band { frame, lane } = bands[at];
    let is_pool = canvas.nodes[frame].role == Role::Pool;
    if !is_pool && at == 0 && !measures.is_vertical {
        up += measures.titles[frame];
    }
    if !is_pool && at + 1 == bands.len() {
        down += if measures.overhangs[frame] > 0.0 { 16.0 } else { 10.0 };
    }
    // A name that is too long for its band takes two lines.
    let for_name = |band: usize| (0.6 * measures.titles[band] + 20.0).clamp(BLACK_BOX, 240.0);
    let for_frame = if is_pool { for_name(frame) } else { measures.sizes[frame].height };
    let least = lane.map_or(0.0, for_name).max(for_frame / bands.len() as f64);
    let height = even((up + down + 2.0 * PADDING).max(least));
    (height, (height + up - down) / 2.0)
}
