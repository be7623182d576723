//! Places the labels that an edit has disturbed, and lengthens a flow that is too short for its own.

use crate::canvas::{Canvas, Line};
use crate::geometry::{Heading, Rect};
use crate::labels::{self, Stretches};
use crate::push::push;
use crate::route;

/// The space on each side of a label that gets room of its own.
const MARGIN: f64 = 12.0;

/// Each try looks at the whole canvas, so a large batch leaves its further labels where they clash least.
const MOST_FLOWS: usize = 8;

/// `old` is the canvas before the edit.
pub(super) fn place(old: &Canvas, canvas: &mut Canvas) {
    labels::mark_disturbed(old, canvas);
    let stale =
        canvas.routed().filter(|(_, it)| it.line == Line::Sequence && it.label.is_stale && it.label.text.is_some());
    let stale: Vec<_> = stale.map(|(at, _)| at).take(MOST_FLOWS).collect();
    labels::place_stale(canvas);
    for link in stale {
        if labels::is_crowded(canvas, link) {
            let mut trials = Stretches::of(canvas, &canvas.links[link]).own.into_iter().filter_map(|stretch| {
                lengthened(canvas, link, Heading::between(stretch.0, stretch.1), Rect::at(stretch.0))
            });
            if let Some(better) = trials.find(|trial| !labels::is_crowded(trial, link)) {
                *canvas = better;
            }
        }
    }
}

/// Returns the canvas with room for a link's label beside the stretch that leaves `start` towards `heading`.
fn lengthened(canvas: &Canvas, link: usize, heading: Heading, start: Rect) -> Option<Canvas> {
    let (mut trial, size) = (canvas.clone(), heading.local_size(canvas.links[link].label.size()));
    trial.links[link].label.rect = None;
    let wall = heading.local_rect(start).grown(size.height + MARGIN).moved(size.height + MARGIN + 4.0, 0.0);
    if !trial.turned(heading, |trial| push(trial, &[wall], size.width + 2.0 * MARGIN)) {
        return None;
    }
    trial.links[link].label.is_stale = true;
    route::route_pending(&mut trial);
    labels::mark_disturbed(canvas, &mut trial);
    labels::place_stale(&mut trial);
    (canvas.is_off_page() || !trial.is_off_page()).then_some(trial)
}
