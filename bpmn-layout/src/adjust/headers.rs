//! Makes room for the decorations that an edit puts beside the name of a pool or lane.

use std::collections::BTreeSet;

use bpmn_ir::{Change, Changes, Element, Handle, Kind, ModelError, Shape, Transaction};

use crate::canvas::Canvas;
use crate::geometry::{Heading, Rect};
use crate::sizes::header_depth;
use crate::space::Cut;

/// The least space between a decoration and the first node.
const CLEARANCE: f64 = 12.0;

pub(super) fn make_room(tx: &mut Transaction<'_>, changes: &Changes) -> Result<(), ModelError> {
    if tx.extensions().iter().next().is_none() {
        return Ok(());
    }
    let owner = |change: &Change| {
        let element = tx.model().get(change.handle()).filter(|element| !element.is_removed())?;
        let is_data = |part: &Element<'_>| matches!(part.kind(), Kind::Foreign | Kind::ExtensionElements);
        let owner = std::iter::once(element).chain(element.ancestors()).find(|part| !is_data(part))?;
        matches!(owner.kind(), Kind::Lane | Kind::Participant).then_some(owner.handle())
    };
    let bands: BTreeSet<_> = changes.iter().filter_map(owner).collect();
    bands.into_iter().try_for_each(|band| widen(tx, band))
}

fn widen(tx: &mut Transaction<'_>, band: Handle) -> Result<(), ModelError> {
    let extensions = tx.extensions().clone();
    let Some(shape) = tx.element(band)?.shapes().next() else { return Ok(()) };
    let (is_horizontal, diagram) = (Shape::is_horizontal(shape), shape.diagram().map(|diagram| diagram.handle()));
    let depth_in = |model: &bpmn_ir::Model| {
        let band = model.get(band).filter(|band| !band.is_removed());
        band.map_or(0.0, |band| header_depth(&extensions.decorations(band), is_horizontal))
    };
    let depth = depth_in(tx.model());
    let Some(diagram) = diagram.filter(|_| depth > tx.before(depth_in)) else { return Ok(()) };
    let mut canvas = Canvas::read(tx.view(diagram)?, &[], &[]);
    let Some(at) = canvas.nodes.iter().position(|node| node.element == band) else { return Ok(()) };
    canvas.turned(if is_horizontal { Heading::Right } else { Heading::Down }, |canvas| {
        let own = canvas.nodes[at].rect;
        let strip = Rect { left: own.left + 1.0, right: own.left + depth + CLEARANCE, ..own }.grown(-1.0);
        let shapes = canvas.placed().filter(|&(other, node)| node.role.is_solid() && !canvas.is_in(at, other));
        let in_the_way = shapes.map(|(_, node)| node.rect).chain(canvas.labels()).filter(|rect| rect.overlaps(strip));
        if let Some(first) = in_the_way.map(|rect| rect.left).filter(|&left| left > own.left).reduce(f64::min) {
            Cut::new(own.left + 1.0, own.left + depth + CLEARANCE - first, false).open(canvas);
        }
    });
    super::route_and_label(&mut canvas);
    canvas.write(tx, diagram)
}
