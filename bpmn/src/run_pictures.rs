//! Pictures of what a process does: where a run stands, one path, and what an event log shows.

use std::collections::HashSet;

use crate::ir::{Element, Model};
use crate::pictures::{is_drawn, marked_diagrams, shown_as, with_drawing};
use crate::render::{Color, Highlight, Picture, RenderError, Renderer};
use crate::tokens::{Path, State, Step};

type Marks<'a> = Vec<(Highlight, Vec<&'a str>)>;

/// Draws where a run stands: the way so far, the tokens, and the nodes that can act next.
///
/// # Errors
/// If `renderer` is set to draw a diagram, or crop to elements, that `model` does not have.
pub fn state_picture(model: &Model, state: &State, renderer: &Renderer) -> Result<Picture, RenderError> {
    let (tokens, running) = (state.tokens().iter().map(String::as_str), state.running().iter().map(String::as_str));
    let marks = vec![
        (Highlight::tint(Color::GREEN).with_badge('●').with_legend("Token"), tokens.chain(running).collect()),
        (Highlight::tint(Color::AMBER).with_legend("Can act next"), state.moves().iter().map(Step::element).collect()),
        (Highlight::tint(Color::BLUE).with_legend("So far"), passed(state.taken())),
    ];
    draw(&with_drawing(model, renderer), &format!("After {} of the run's moves", state.taken().len()), marks, renderer)
}

/// Draws the nodes and flows that a path takes, under the caption `title`.
///
/// # Errors
/// If `renderer` is set to draw a diagram, or crop to elements, that `model` does not have.
pub fn path_picture(model: &Model, path: &Path, title: &str, renderer: &Renderer) -> Result<Picture, RenderError> {
    draw(&with_drawing(model, renderer), title, vec![(Highlight::tint(Color::BLUE), passed(path.steps()))], renderer)
}

/// Paints what an event log shows: each flow as wide as it is common, with its count and its median waiting time, and each
/// step with its deviations.
///
/// # Errors
/// If `renderer` is set to draw a diagram, or crop to elements, that `model` does not have.
#[cfg(feature = "replay")]
pub fn replay_picture(
    model: &Model,
    conformance: &crate::replay::Conformance,
    renderer: &Renderer,
) -> Result<Picture, RenderError> {
    let model = &*with_drawing(model, renderer);
    let taken = || Highlight::glow(Color::BLUE).with_legend("Times taken, and median wait");
    let deviating = || Highlight::tint(Color::RED).with_legend("Deviations");
    let mut marks = Vec::new();
    for paint in conformance.paint() {
        let style = match paint.share() {
            Some(share) => taken().with_glow_width((4.0 + 10.0 * share).round() as u8),
            None => deviating(),
        };
        marks.push((style.with_caption(paint.caption()), vec![paint.id()]));
    }
    draw(model, &conformance.headline(), marks, renderer)
}

fn passed(steps: &[Step]) -> Vec<&str> {
    let of = |step| {
        [Step::element(step)].into_iter().chain(step.catcher()).chain(step.produced().iter().map(String::as_str))
    };
    steps.iter().flat_map(of).collect()
}

/// An element takes only its first mark. A step inside a sub-process that is not drawn lends it to that.
fn draw<'m>(
    model: &'m Model,
    caption: &str,
    mut marks: Marks<'m>,
    renderer: &Renderer,
) -> Result<Picture, RenderError> {
    let shown = |name: &str| {
        let element = model.find(name).ok()?;
        let stand_in = || shown_as(element).filter(|it| element.kind().is_flow_node() && it.kind().is_flow_node());
        Some(element).filter(|&it| is_drawn(it)).or_else(stand_in).and_then(Element::id)
    };
    let mut taken = HashSet::new();
    marks.retain_mut(|(_, ids)| {
        *ids = ids.iter().filter_map(|name| shown(name)).filter(|id| taken.insert(*id)).collect();
        !ids.is_empty()
    });
    Ok(Picture::stack(marked_diagrams(model, caption, &marks, &HashSet::new(), renderer)?))
}
