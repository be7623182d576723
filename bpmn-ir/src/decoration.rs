//! The markers that extensions add to pictures, and their placement. Layout and rendering share these calculations.

use crate::{Bounds, Kind, Point};

const GAP: f64 = 4.0;

/// Where the name of a pool or lane ends, measured from its border.
const NAME_STRIP: f64 = 26.0;

/// A small icon or badge that an [`Extension`](crate::Extension) adds to a shape or an edge in rendered pictures. It
/// consists of SVG paths and an optional text, in a box of fixed size.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Decoration {
    anchor: Anchor,
    size: (f64, f64),
    paths: Vec<String>,
    text: Option<(String, Point)>,
}

/// The position of a [`Decoration`] (a small icon or badge) on its element. Decorations with the same anchor are placed
/// side by side.
///
/// Events and gateways have no room inside, so their decorations are placed outside the shape. On an edge, the top
/// anchors mean above or left of the line, and the others below or right of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Anchor {
    /// Places a [`Decoration`] (a small icon or badge) in the top left corner of its element's shape.
    TopLeft,
    /// Places a [`Decoration`] (a small icon or badge) in the top right corner of its element's shape.
    TopRight,
    /// Places a [`Decoration`] (a small icon or badge) in the bottom left corner of its element's shape.
    BottomLeft,
    /// Places a [`Decoration`] (a small icon or badge) in the middle of the bottom side of its element's shape.
    Bottom,
    /// Places a [`Decoration`] (a small icon or badge) in the bottom right corner of its element's shape.
    BottomRight,
    /// Places a [`Decoration`] (a small icon or badge) next to the name of a pool or lane.
    Header,
}

impl Anchor {
    /// Returns whether this anchor is one of the two top corners.
    #[doc(hidden)]
    pub fn is_upper(self) -> bool {
        matches!(self, Self::TopLeft | Self::TopRight)
    }
}

impl Decoration {
    /// Creates a decoration (a small icon or badge drawn on an element) with no paths or text yet. `anchor` says where
    /// on the element it goes, and `width` and `height` are in pixels.
    pub fn new(anchor: Anchor, width: f64, height: f64) -> Self {
        Self { anchor, size: (width, height), paths: Vec::new(), text: None }
    }

    /// Adds a stroked path to this icon or badge, as SVG path data relative to its top left corner.
    pub fn with_path(mut self, path: impl Into<String>) -> Self {
        self.paths.push(path.into());
        self
    }

    /// Sets the text shown in this icon or badge, centred in its box.
    pub fn with_text(self, text: impl Into<String>) -> Self {
        let middle = Point::new(self.size.0 / 2.0, self.size.1 / 2.0);
        self.with_text_at(text, middle)
    }

    /// Sets the text shown in this icon or badge, centred on the point `middle`, which is relative to its top left
    /// corner.
    pub fn with_text_at(mut self, text: impl Into<String>, middle: Point) -> Self {
        self.text = Some((text.into(), middle));
        self
    }

    /// Returns where on its element this icon or badge is drawn, such as the top left corner.
    pub fn anchor(&self) -> Anchor {
        self.anchor
    }

    /// Returns the width and height of this icon or badge in pixels.
    pub fn size(&self) -> (f64, f64) {
        self.size
    }

    /// Returns the SVG path data of each stroked path in this icon or badge, relative to its top left corner.
    pub fn paths(&self) -> &[String] {
        &self.paths
    }

    /// Returns the text shown in this icon or badge, if any, and the point on which it is centred, relative to the
    /// badge's top left corner.
    pub fn text(&self) -> Option<(&str, Point)> {
        self.text.as_ref().map(|(text, middle)| (text.as_str(), *middle))
    }

    /// Positions `decorations` (small icons or badges) on an element of this `kind` whose bounds are `shape`, and
    /// returns their bounds in the same order. `is_horizontal` is the orientation of a pool or lane, and is ignored for
    /// other kinds.
    pub fn on_shape(decorations: &[Self], kind: Kind, shape: Bounds, is_horizontal: bool) -> Vec<Bounds> {
        let is_outside = kind.is_event() || kind.is_gateway();
        let inset = match kind {
            _ if kind.is_gateway() => shape.width / 4.0 - 2.0,
            _ if kind.is_event() => shape.width / 8.0,
            _ => GAP,
        };
        let middle = shape.center();
        let (left, right, top, bottom) =
            (shape.x + inset, shape.right() - inset, shape.y + inset, shape.bottom() - inset);
        let row: f64 = decorations.iter().filter(|it| it.anchor == Anchor::Bottom).map(|it| it.size.0 + GAP).sum();
        let mut taken = [0.0; Anchor::Header as usize + 1];
        let place = |decoration: &Self| {
            let (anchor, (width, height)) = (decoration.anchor, decoration.size);
            let length = if anchor == Anchor::Header && !is_horizontal { height } else { width };
            let before = taken[anchor as usize];
            taken[anchor as usize] += length + if anchor == Anchor::Header { GAP / 2.0 } else { GAP };
            let (rightwards, leftwards) = (|from: f64| from + before, |from: f64| from - before - width);
            let y = match (anchor.is_upper(), is_outside) {
                (true, false) => top,
                (true, true) => top - height,
                (false, false) => bottom - height,
                (false, true) if anchor == Anchor::Bottom => shape.bottom() + GAP / 2.0,
                (false, true) => bottom,
            };
            let (x, y) = match anchor {
                Anchor::Header if is_horizontal => (rightwards(shape.x + NAME_STRIP), middle.y - height / 2.0),
                Anchor::Header => (middle.x - width / 2.0, shape.y + NAME_STRIP + before),
                Anchor::Bottom => (rightwards(middle.x - (row - GAP) / 2.0), y),
                Anchor::TopLeft | Anchor::BottomLeft => {
                    (if is_outside { leftwards(left) } else { rightwards(left) }, y)
                }
                _ => (if is_outside { rightwards(right) } else { leftwards(right) }, y),
            };
            Bounds::new(x, y, width, height)
        };
        decorations.iter().map(place).collect()
    }

    /// Positions `decorations` (small icons or badges) together beside an edge with the waypoints `line`, and returns
    /// their bounds in the same order.
    ///
    /// `clashes` counts the obstacles that a rectangle would overlap. The position with the fewest wins, and among
    /// equals the one nearest to the middle of the edge.
    pub fn on_line(decorations: &[Self], line: &[Point], clashes: impl Fn(Bounds) -> usize) -> Vec<Bounds> {
        if decorations.is_empty() {
            return Vec::new();
        }
        let length = |leg: &[Point]| (leg[1].x - leg[0].x).hypot(leg[1].y - leg[0].y);
        let half = line.windows(2).map(length).sum::<f64>() / 2.0;
        let (mut candidates, mut passed) = (Vec::new(), 0.0);
        for leg in line.windows(2) {
            let (dx, dy) = (leg[1].x - leg[0].x, leg[1].y - leg[0].y);
            // A position is tried about every 4 pixels, and more sparsely on a long leg.
            let steps = 2.0 * (length(leg) / 8.0).clamp(1.0, 32.0).round();
            for share in (1..steps as u32).map(|step| f64::from(step) / steps) {
                let point = Point::new(leg[0].x + dx * share, leg[0].y + dy * share);
                let places = Self::beside(decorations, point, dx.abs() < dy.abs());
                let obstacles: usize = places.iter().map(|&place| clashes(place)).sum();
                let from_middle = (passed + length(leg) * share - half).abs() as u64;
                candidates.push(((obstacles, from_middle), places));
            }
            passed += length(leg);
        }
        candidates.into_iter().min_by_key(|(cost, _)| *cost).map(|(_, places)| places).unwrap_or_default()
    }

    /// Stacks the decorations on both sides of a line, at `point`.
    fn beside(decorations: &[Self], point: Point, is_vertical: bool) -> Vec<Bounds> {
        let mut distances = [GAP; 2];
        let place = |decoration: &Self| {
            let ((width, height), is_upper) = (decoration.size, decoration.anchor.is_upper());
            let (distance, depth) = (&mut distances[usize::from(is_upper)], if is_vertical { width } else { height });
            let offset = if is_upper { -*distance - depth } else { *distance };
            *distance += depth + GAP / 2.0;
            match is_vertical {
                true => Bounds::new(point.x + offset, point.y - height / 2.0, width, height),
                false => Bounds::new(point.x - width / 2.0, point.y + offset, width, height),
            }
        };
        decorations.iter().map(place).collect()
    }
}
