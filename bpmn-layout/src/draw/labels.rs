//! Puts each label near its owner, at the first place that is clear of shapes, lines and other labels.

use bpmn_ir::{Bounds, Decoration, Kind, Point};

use super::flows::Routes;
use super::index::{Index, Thing};
use super::measure::Sizes;
use super::place::Shapes;
use super::sheet::{Line, Node, Role, Sheet};
use crate::geometry::{Heading, Rect, Size, length, segments};

/// The space between a label and its owner.
const OFFSET: f64 = 5.0;

/// How many of the first places count as near.
const NEAR: usize = 16;

pub(super) struct Labels {
    pub nodes: Vec<Option<Rect>>,
    pub links: Vec<Option<Rect>>,
}

pub(super) fn place(sheet: &Sheet, sizes: &Sizes, shapes: &Shapes, routes: &Routes) -> Labels {
    let mut page = Page { sheet, routes, added: Index::like(&routes.index) };
    for (at, _) in sheet.links.iter().enumerate().filter(|(_, link)| link.line == Line::Association) {
        // A long slanted line would fill the index, and is too faint to matter.
        if segments(&routes.lines[at]).all(|(a, b)| length(a, b) < 1000.0) {
            page.added.add_line(at, &routes.lines[at]);
        }
    }
    decorated(sheet, sizes, shapes).filter_map(Rect::of).for_each(|place| page.added.add(place, Thing::Label));
    for (marks, line) in sizes.link_marks.iter().zip(&routes.lines) {
        let places = Decoration::on_line(marks, line, |place| Rect::of(place).map_or(0, |rect| page.clashes(rect)));
        places.into_iter().filter_map(Rect::of).for_each(|place| page.added.add(place, Thing::Label));
    }
    let mut labels = Labels { nodes: vec![None; sheet.nodes.len()], links: vec![None; sheet.links.len()] };
    // The labels of gateways have the most places to choose from, and those of messages the longest lines.
    for (for_gateways, line) in [(false, Line::Sequence), (true, Line::Message)] {
        for (at, node) in sheet.nodes.iter().enumerate().filter(|(_, it)| (it.role == Role::Gateway) == for_gateways) {
            let Some(size) = sizes.node_labels[at] else { continue };
            let frame = node.parent.filter(|&frame| sheet.nodes[frame].element.is_some());
            let room = frame.map_or(Rect::EVERYWHERE, |frame| shapes.rects[frame]);
            labels.nodes[at] = page.settle(around(shapes.rects[at], size, for_gateways), room);
        }
        for (at, _) in sheet.links.iter().enumerate().filter(|(_, link)| link.line == line) {
            let Some(size) = sizes.link_labels[at] else { continue };
            let gap = sheet.links[at].nodes().filter(|_| line == Line::Message).map(|ends| {
                let [a, b] = ends.map(|end| shapes.rects[sheet.frames(end).last().unwrap_or(end)]);
                let depth = (a.distance(b) / 2.0).min(size.height / 2.0 + 18.0);
                if a.top < b.top { a.bottom + depth } else { a.top - depth }
            });
            labels.links[at] = page.settle(along(&routes.lines[at], size, gap).into_iter(), Rect::EVERYWHERE);
        }
    }
    labels
}

/// The boxes of the decorations that stand outside tasks.
fn decorated(sheet: &Sheet, sizes: &Sizes, shapes: &Shapes) -> impl Iterator<Item = Bounds> {
    let on_shape = |((node, marks), rect): ((&Node, &Vec<Decoration>), &Rect)| {
        let kind = match node.role {
            Role::Event => Kind::StartEvent,
            Role::Gateway => Kind::ParallelGateway,
            _ => Kind::Lane,
        };
        Decoration::on_shape(marks, kind, Bounds::new(rect.left, rect.top, rect.width(), rect.height()), true)
    };
    sheet.nodes.iter().zip(&sizes.node_marks).zip(&shapes.rects).flat_map(on_shape)
}

struct Page<'a> {
    sheet: &'a Sheet,
    routes: &'a Routes,
    /// The associations, and the labels so far.
    added: Index,
}

impl Page<'_> {
    fn settle(&mut self, places: impl Iterator<Item = Rect>, room: Rect) -> Option<Rect> {
        let mut best = (usize::MAX, None);
        for (rank, rect) in places.map(Rect::snapped).enumerate() {
            // A near place on a faint line is better than a clear one that seems to belong to something else.
            let far = usize::from(rank >= NEAR);
            let clashes = self.clashes(rect) + 8 * usize::from(!room.holds(rect)) + far;
            if clashes < best.0 {
                best = (clashes, Some(rect));
            }
            if best.0 <= far {
                break;
            }
        }
        self.added.add(best.1?, Thing::Label);
        best.1
    }

    fn clashes(&self, rect: Rect) -> usize {
        let mut sum = 0;
        let mut count = |_, thing| {
            sum += match thing {
                Thing::Shape(_) | Thing::Label => 12,
                Thing::Wall(frame) if self.sheet.nodes[frame].role == Role::Expanded => 8,
                Thing::Wall(_) => 1,
                Thing::Line(link) if self.sheet.links[link].line != Line::Association => 8,
                Thing::Line(link) => usize::from(rect.is_cut_by(&self.routes.lines[link])),
            };
        };
        self.routes.index.visit(rect.grown(1.0), &mut count);
        self.added.visit(rect.grown(1.0), &mut count);
        sum
    }
}

fn around(shape: Rect, size: Size, is_gateway: bool) -> impl Iterator<Item = Rect> {
    let (dx, dy) = ((shape.width() + size.width) / 2.0 + OFFSET, (shape.height() + size.height) / 2.0 + OFFSET);
    let (aside, over) = (size.width / 2.0 + OFFSET, size.height / 2.0 + OFFSET);
    let dy = if is_gateway { -dy } else { dy };
    let near = dy - 8.0 * dy.signum();
    let places = [(0.0, dy), (0.0, -dy), (dx, 0.0), (-dx, 0.0)].into_iter();
    let corners = [(aside + 10.0, near), (aside, dy), (dx, over * dy.signum()), (aside, dy + 14.0 * dy.signum())];
    let far = [(aside, dy + 28.0 * dy.signum()), (dx + 20.0, dy), (dx + 20.0, over * dy.signum())];
    let side = if is_gateway { -1.0 } else { 1.0 };
    let mirrored = move |(x, y): (f64, f64)| [(side * x, y), (-side * x, y), (side * x, -y), (-side * x, -y)];
    let center = shape.center();
    let places = places.chain(corners.into_iter().chain(far).flat_map(mirrored));
    places.map(move |(dx, dy)| Rect::around(Point::new(center.x + dx, center.y + dy), size))
}

/// A condition stands at the start of the first level segment, and the name of a message near `gap`: the height
/// at which it has left its pool.
fn along(points: &[Point], size: Size, gap: Option<f64>) -> Vec<Rect> {
    let mut parts: Vec<_> = segments(points).collect();
    parts.sort_by_key(|&(a, b)| match gap {
        Some(y) => !(a.y.min(b.y)..=a.y.max(b.y)).contains(&y),
        None => Heading::between(a, b).is_vertical(),
    });
    let mut places = Vec::new();
    for distance in [OFFSET - 1.0, 22.0, 42.0] {
        for &(a, b) in &parts {
            let heading = Heading::between(a, b);
            let (start, local, span) = (heading.to_local(a), heading.local_size(size), length(a, b));
            let near = (local.width / 2.0 + 8.0).min(span / 2.0);
            let aside = (local.height / 2.0 + distance) * if heading.is_vertical() { 1.0 } else { -1.0 };
            let count = (((span - 2.0 * near) / 10.0).ceil() as u32).clamp(1, 24);
            let mut steps: Vec<_> =
                (0..=count).map(|step| near + (span - 2.0 * near) * f64::from(step) / f64::from(count)).collect();
            if let Some(y) = gap {
                let best =
                    if heading.is_vertical() { heading.to_local(Point::new(a.x, y)).x - start.x } else { span / 2.0 };
                steps.push(best.max(near).min(span - near));
                steps.sort_by_key(|step| (step - best).abs() as u64);
            }
            for step in steps {
                let centers = [aside, -aside].map(|aside| heading.to_page(Point::new(start.x + step, start.y + aside)));
                places.extend(centers.map(|center| Rect::around(center, size)));
            }
        }
    }
    places
}
