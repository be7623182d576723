//! Makes a new drawing: a canvas for each diagram, on which shapes are placed, links routed and labels placed.

mod groups;
mod measure;
mod place;
mod subjects;
mod survey;
mod write;

use bpmn_ir::{Decoration, Handle, ModelError, Transaction};

use crate::canvas::Canvas;
use crate::geometry::Rect;
use crate::index::{Index, Obstacle};
use crate::sizes::MARGIN;
use crate::{labels, route};
use measure::Measures;

pub(crate) fn draw(tx: &mut Transaction<'_>, spacing: f64, only: Option<Handle>) -> Result<(), ModelError> {
    let mut drawings = Vec::new();
    let mut plans = subjects::choose(tx);
    plans.retain(|plan| only.is_none_or(|diagram| plan.redraws(tx.model(), diagram)));
    for plan in plans {
        let (mut canvas, groups) = survey::survey(tx.model(), &plan);
        let measures = measure::measure(tx, &canvas);
        place::place(&mut canvas, &measures, spacing);
        groups::enclose(&mut canvas, &groups);
        route::route_all(&mut canvas);
        let index = index_with_decorations(&canvas, &measures);
        labels::place_avoiding(&mut canvas, index);
        drawings.push((plan, canvas));
    }
    write::write(tx, &drawings)
}

/// Indexes the whole canvas, and the places where a renderer will draw decorations, so that labels keep off those.
fn index_with_decorations(canvas: &Canvas, measures: &Measures) -> Index {
    let mut index = Index::new(canvas, canvas.extent(|_| true).unwrap_or_default().grown(MARGIN));
    for (node, decorations) in canvas.nodes.iter().zip(&measures.node_decorations) {
        let places = Decoration::on_shape(decorations, node.kind, node.rect.bounds(), true);
        places.into_iter().filter_map(Rect::of).for_each(|place| index.add(place, Obstacle::Label));
    }
    for (link, decorations) in canvas.links.iter().zip(&measures.link_decorations) {
        let clashes = |place| Rect::of(place).map_or(0, |rect| labels::clashes(canvas, &index, rect));
        let places = Decoration::on_line(decorations, &link.points, clashes);
        places.into_iter().filter_map(Rect::of).for_each(|place| index.add(place, Obstacle::Label));
    }
    index
}
