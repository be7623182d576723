//! Pictures of any model, with a drawing or without, and of the differences between two.

use std::borrow::Cow;

use crate::edit::{Diff, DifferenceKind};
use crate::ir::{Diagram, Element, Model};
use crate::render::{Color, Highlight, Picture, RenderError, Renderer};

/// A picture of a model. One that has no drawing is laid out in memory first, and stays as it is.
///
/// ```
/// let model = bpmn::xml::read_str(
///     r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">
///          <process id="order"><task id="check" name="Check credit"/></process>
///        </definitions>"#,
/// )?;
/// let picture = bpmn::picture(&model, &bpmn::render::Renderer::new())?;
/// assert!(picture.svg().contains(">Check credit</text>"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the renderer asks for a diagram or a selection that the model does not have.
pub fn picture(model: &Model, renderer: &Renderer) -> Result<Picture, RenderError> {
    renderer.render(&with_drawing(model))
}

/// The old model above the new one, with what `diff` says was added, removed and changed marked, and a legend.
/// Of a model with several diagrams it shows those with a mark on either side, or else the main one.
///
/// # Errors
/// If the renderer asks for a diagram or a selection that a model does not have.
pub fn diff_picture(old: &Model, new: &Model, diff: &Diff, renderer: &Renderer) -> Result<Picture, RenderError> {
    let styles = [(Color::GREEN, '+', "Added"), (Color::RED, '−', "Removed"), (Color::AMBER, '~', "Changed")]
        .map(|(color, badge, meaning)| Highlight::tint(color).with_badge(badge).with_legend(meaning));
    let mut parts = Vec::new();
    let (old, new) = (with_drawing(old), with_drawing(new));
    // A diagram with a mark on one side is shown on the other too, so that like stands above like.
    let mut compared = std::collections::HashSet::new();
    for difference in diff.differences() {
        for (model, id) in [(&old, difference.old_id()), (&new, difference.new_id())] {
            let showing = id.into_iter().flat_map(|id| model.with_id(id).take(1)).flat_map(diagrams_showing);
            compared.extend(showing.filter_map(|diagram| model.get(diagram)?.cast::<Diagram<'_>>()?.subject()?.id()));
        }
    }
    for (caption, model, is_new) in [("Before", &old, false), ("After", &new, true)] {
        // For each diagram, the ids to show in each style.
        let mut marks = std::collections::HashMap::<_, [Vec<&str>; 3]>::new();
        for difference in diff.differences() {
            let Some(id) = (if is_new { difference.new_id() } else { difference.old_id() }) else { continue };
            let style = match difference.kind() {
                DifferenceKind::Added => 0,
                DifferenceKind::Removed => 1,
                _ => 2,
            };
            for diagram in model.with_id(id).take(1).flat_map(diagrams_showing) {
                marks.entry(diagram).or_default()[style].push(id);
            }
        }
        for diagram in model
            .diagrams()
            .filter(|diagram| diagram.subject().and_then(Element::id).is_some_and(|id| compared.contains(id)))
        {
            marks.entry(diagram.handle()).or_default();
        }
        let marked = |ids: [Vec<&str>; 3]| {
            ids.into_iter()
                .zip(&styles)
                .fold(renderer.clone(), |it, (ids, style)| it.with_highlight(ids, style.clone()))
        };
        if marks.is_empty() {
            parts.push((caption.to_owned(), marked(Default::default()).render(model)?));
        }
        let has_several = model.diagrams().nth(1).is_some();
        for (diagram, number) in model.diagrams().zip(1u32..) {
            let Some(ids) = marks.remove(&diagram.handle()) else { continue };
            let subject = diagram.subject().filter(|_| has_several);
            let caption = subject.map_or(caption.to_owned(), |subject| format!("{caption}: {subject}"));
            let key = diagram.id().filter(|id| model.with_id(id).nth(1).is_none());
            parts.push((
                caption,
                marked(ids).with_diagram(key.map_or(number.to_string(), str::to_owned)).render(model)?,
            ));
        }
    }
    Ok(Picture::stack(parts))
}

fn diagrams_showing(element: Element<'_>) -> impl Iterator<Item = crate::ir::Handle> {
    let diagrams = element.shapes().map(|shape| shape.diagram()).chain(element.edges().map(|edge| edge.diagram()));
    diagrams.flatten().map(|diagram| diagram.handle())
}

fn with_drawing(model: &Model) -> Cow<'_, Model> {
    if model.has_drawing() {
        return Cow::Borrowed(model);
    }
    // If no drawing can be made, the renderer's notice says that there is none.
    crate::drawn(model.clone()).map_or(Cow::Borrowed(model), Cow::Owned)
}
