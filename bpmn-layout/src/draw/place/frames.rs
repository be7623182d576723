//! Stacks the bands of a block, and wraps lanes, pools and sub-processes around them.

use bpmn_ir::Point;

use super::graph::{Band, Graph};
use super::heights::Heights;
use super::rows::What;
use super::{Block, Shapes};
use crate::draw::measure::{Sizes, even};
use crate::draw::sheet::{Line, Role, Sheet};
use crate::geometry::Rect;
use crate::sizes::{BLACK_BOX, HEADER, header_depth};

/// The room inside a frame, beyond what its contents keep around themselves.
const PADDING: f64 = 6.0;
const SIDE: f64 = 14.0;

const LEAST_POOL_WIDTH: f64 = 300.0;

pub(super) fn wrap(
    sheet: &Sheet,
    sizes: &Sizes,
    block: &Block,
    graph: &Graph,
    heights: &Heights,
    spacing: f64,
    shapes: &mut Shapes,
) {
    let is_pool = |frame: usize| sheet.nodes[frame].role == Role::Pool;
    let is_seen = |frame: usize| sheet.nodes[frame].element.is_some();
    let lanes = |lane: Option<usize>| std::iter::successors(lane, |&lane| sheet.nodes[lane].lane);
    let indent =
        |frame: usize, lane| HEADER * (lanes(lane).count() + usize::from(is_pool(frame) && is_seen(frame))) as f64;

    let spans = || heights.items.iter().map(|(item, _)| item.span);
    let first = spans().map(|span| span.0).reduce(f64::min).unwrap_or(0.0);
    let marked = |frame: usize| (header_depth(&sizes.node_marks[frame], true) - HEADER).max(0.0);
    let header = |band: &Band| indent(band.frame, band.lane) + marked(band.lane.unwrap_or(band.frame));
    let headers = graph.bands.iter().map(header).fold(0.0, f64::max);
    let dx = (headers + SIDE - first).round();
    let least = if is_pool(block.frames[0]) { LEAST_POOL_WIDTH } else { sizes.nodes[block.frames[0]].width };
    let right = even(spans().map(|span| span.1 + dx + SIDE).fold(least, f64::max));
    let messages = block.links.iter().filter(|&&link| sheet.links[link].line == Line::Message);
    let marked = |link: usize| sizes.link_marks[link].iter().map(|mark| 2.0 * mark.size().1 + 16.0).fold(0.0, f64::max);
    let room = |&link: &usize| sizes.link_labels[link].map_or(0.0, |label| label.height + 12.0).max(marked(link));
    let gap = messages.map(room).fold(spacing, f64::max);

    let (mut y, mut levels) = (0.0, Vec::new());
    for bands in graph.bands.chunk_by(|a, b| a.frame == b.frame) {
        let (frame, top) = (bands[0].frame, y);
        for (at, band) in bands.iter().enumerate() {
            let (mut up, mut down) = heights.bands[levels.len()];
            if !is_pool(frame) {
                up += if at == 0 { sizes.headings[frame] } else { 0.0 };
                down += if at + 1 == bands.len() { 10.0 + f64::from(sizes.skirts[frame] > 0.0) * 6.0 } else { 0.0 };
            }
            // A name that is too long for its band takes two lines.
            let name = |frame: usize| (0.6 * sizes.headings[frame] + 20.0).min(240.0);
            let own = if is_pool(frame) { name(frame).max(BLACK_BOX) } else { sizes.nodes[frame].height };
            let least = band.lane.map_or(0.0, |lane| name(lane).max(BLACK_BOX)).max(own / bands.len() as f64);
            let height = even((up + down + 2.0 * PADDING).max(least));
            levels.push((y + (height + up - down) / 2.0).round());
            for lane in lanes(band.lane) {
                let is_first = at == 0 || lanes(bands[at - 1].lane).all(|other| other != lane);
                let top = if is_first { y } else { shapes.rects[lane].top };
                shapes.rects[lane] =
                    Rect { left: indent(frame, sheet.nodes[lane].lane), top, right, bottom: y + height };
            }
            y += height;
        }
        shapes.rects[frame] = Rect { left: 0.0, top, right, bottom: y };
        y += gap;
    }
    for &(item, level) in &heights.items {
        let y = levels[item.row.0] + level;
        match item.what {
            What::Member(member, x) => {
                let member = &graph.members[member];
                shapes.rects[member.node] = Rect::around(Point::new((x + dx).round(), y), member.size);
            }
            What::Track(link) => shapes.tracks[link] = Some(y),
            What::Room => {}
        }
    }
    for (node, host) in block.nodes.iter().filter_map(|&node| Some((node, sheet.nodes[node].host?))) {
        let host = shapes.rects[host];
        shapes.rects[node] = Rect::around(Point::new(host.right - sizes.seats[node], host.bottom), sizes.nodes[node]);
    }
}
