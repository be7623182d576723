//! Makes a new drawing: a canvas for each diagram, on which shapes are placed, links routed and labels placed.

mod attempts;
mod groups;
mod leaves;
mod measure;
mod place;
mod subjects;
mod survey;
mod write;

use bpmn_ir::{Decoration, Element, Handle, Model, ModelError, Point, Transaction, text};

use crate::canvas::{Canvas, Role};
use crate::geometry::{Heading, Rect, Size};
use crate::index::{Index, Obstacle};
use crate::sizes::{INNER_FONT, MARGIN};
use crate::{AutoLayout, Orientation, labels, route};
use measure::Measures;

/// What viewers draw halfway along a message flow that names its message.
const ENVELOPE: Size = Size::new(24.0, 18.0);

/// The space that viewers leave above the title of an expanded sub-process.
const ABOVE_TITLE: f64 = 7.0;

pub(crate) fn draw(tx: &mut Transaction<'_>, layout: &AutoLayout, only: Option<Handle>) -> Result<(), ModelError> {
    let mut drawings = Vec::new();
    let mut plans = subjects::choose(tx);
    plans.retain(|plan| only.is_none_or(|diagram| plan.redraws(tx.model(), diagram)));
    for plan in plans {
        let (mut canvas, groups) = survey::survey(tx.model(), &plan);
        let is_vertical =
            layout.orientation.map_or_else(|| plan.was_vertical(tx.model()), |it| it == Orientation::Vertical);
        let heading = if is_vertical { Heading::Down } else { Heading::Right };
        // A vertical drawing is a horizontal one with its axes swapped. Only texts do not turn.
        let measures = canvas.turned(heading, |canvas| {
            let measures = measure::measure(tx, canvas, &groups, heading);
            *canvas = attempts::best(std::mem::take(canvas), |mut canvas, nudges| {
                place::place(&mut canvas, &measures, layout.spacing, nudges);
                canvas.turned(heading, |canvas| groups::enclose(tx.model(), canvas, &groups));
                let strangers = groups::strangers(&canvas, &groups).into_iter();
                let strangers = strangers.map(|(_, node)| canvas.nodes[node].rect.center()).collect();
                attempts::Attempt { route_cost: route::route_all(&mut canvas), strangers, canvas }
            });
            leaves::bring_near(canvas, &groups);
            route::route_all(canvas);
            measures
        });
        for (group, node) in groups::strangers(&canvas, &groups) {
            let [group, node] = [group, node].map(|at| tx.element(canvas.nodes[at].element));
            tx.note(format!("{} has come to lie in {}, between the nodes that it held", node?, group?));
        }
        canvas.nodes.iter_mut().for_each(|node| node.heading = heading);
        let index = index_with_decorations(tx.model(), &canvas, &measures);
        labels::place_avoiding(&mut canvas, index);
        drawings.push((plan, canvas));
    }
    write::write(tx, &drawings)
}

/// Indexes the whole canvas, and the places where a renderer will draw decorations, titles and envelopes, so that labels keep off those.
fn index_with_decorations(model: &Model, canvas: &Canvas, measures: &Measures) -> Index {
    let mut index = Index::new(canvas, canvas.extent(|_| true).unwrap_or_default().grown(MARGIN));
    for (node, decorations) in canvas.nodes.iter().zip(&measures.node_decorations) {
        let places = Decoration::on_shape(decorations, node.kind, node.rect.bounds(), !node.heading.is_vertical());
        places.into_iter().filter_map(Rect::of).for_each(|place| index.add(place, Obstacle::Label));
    }
    for (at, node) in canvas.placed().filter(|(_, node)| node.role == Role::Expanded) {
        let Some(name) = model.get(node.element).and_then(Element::label) else { continue };
        let title = Size::new(text::width(name, INNER_FONT).min(node.rect.width()), measures.titles[at]);
        let middle = Point::new(node.rect.center().x, node.rect.top + ABOVE_TITLE + title.height / 2.0);
        index.add(Rect::around(middle, title), Obstacle::Label);
    }
    for (link, decorations) in canvas.links.iter().zip(&measures.link_decorations) {
        if model.get(link.element).is_some_and(|flow| flow.attribute("messageRef").is_some()) {
            index.add(Rect::around(Point::halfway(&link.points).0, ENVELOPE), Obstacle::Label);
        }
        let clashes = |place| Rect::of(place).map_or(0, |rect| labels::clashes(canvas, &index, rect));
        let places = Decoration::on_line(decorations, &link.points, clashes);
        places.into_iter().filter_map(Rect::of).for_each(|place| index.add(place, Obstacle::Label));
    }
    index
}
