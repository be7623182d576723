//! Small captions on top of a diagram, such as counts and times.

use bpmn_ir::{Bounds, Point};

use crate::Color;
use crate::draw::Obstacles;
use crate::geometry::{centered, grown};
use crate::pen::{Colors, Escaped, Pen, Style, Text};
use crate::scene::{Item, Place};

const FONT_SIZE: f64 = 9.0;
/// Keeps a caption off the arrowhead and the bends of its line.
const CLEARANCE: f64 = 6.0;

/// Draws a caption on an element's line or at the edge of its shape, wherever it hides the least.
pub(crate) fn draw(item: &Item<'_>, words: &str, color: Color, obstacles: &mut Obstacles<'_, '_>) -> Pen {
    let text = Text::new(words, FONT_SIZE, f64::INFINITY);
    let (width, height) = (text.width() + 6.0, text.height() + 3.0);
    let centers = match &item.place {
        Place::Shape(bounds) => [bounds.bottom() + height / 2.0 - 5.0, bounds.y - height / 2.0 + 5.0]
            .map(|y| Point::new(bounds.center().x, y))
            .to_vec(),
        Place::Line(points) => along(points, width, height),
    };
    let boxes = centers.into_iter().map(|center| centered(center, width, height));
    let place = boxes.min_by_key(|&place| obstacles.clashes(grown(place, 1.0))).unwrap_or(Bounds::default());
    obstacles.add(place);

    let mut pen = Pen::new(Colors { ink: color, paper: Color::PAPER, text: color });
    pen.rect(place, 3.0, Style::hollow(0.75));
    pen.centered_text(&text, place.center(), false);
    pen.svg = format!("<g data-caption-for=\"{}\">{}</g>\n", Escaped(item.element.id().unwrap_or_default()), pen.svg);
    pen
}

/// Returns places on a line, those on its longest legs first, and then places that touch it from the side.
fn along(points: &[Point], width: f64, height: f64) -> Vec<Point> {
    let length = |leg: &[Point]| (leg[1].x - leg[0].x).hypot(leg[1].y - leg[0].y);
    let mut legs: Vec<_> = points.windows(2).collect();
    legs.sort_by(|one, other| length(other).total_cmp(&length(one)));
    let (mut places, mut beside) = (Vec::new(), Vec::new());
    for leg in legs {
        let (across, down) = (leg[1].x - leg[0].x, leg[1].y - leg[0].y);
        let at = |share: f64| Point::new(leg[0].x + across * share, leg[0].y + down * share);
        let (needed, aside) =
            if across.abs() > down.abs() { (width, (0.0, height / 2.0)) } else { (height, (width / 2.0, 0.0)) };
        let fits = |share: &f64| length(leg) * share.min(1.0 - share) >= needed / 2.0 + CLEARANCE;
        places.extend([0.5, 0.35, 0.65, 0.2, 0.8].into_iter().filter(fits).map(at));
        beside.extend([-1.0, 1.0].map(|side| Point::new(at(0.5).x + side * aside.0, at(0.5).y + side * aside.1)));
    }
    [places, beside].concat()
}
