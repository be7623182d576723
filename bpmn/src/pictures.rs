//! Pictures of a model, of its problems, and of the differences between two models.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use crate::edit::{Diff, DifferenceKind, Merge};
use crate::ir::Shape;
use crate::ir::{Diagram, Element, Handle, Model, Problem, RunStep, Severity};
use crate::layout::AutoLayout;
use crate::render::{Color, Highlight, Picture, RenderError, Renderer};

/// Draws a picture of `model` with the settings of `renderer`. If the model has no shapes and edges (BPMN DI), a copy
/// is laid out automatically first.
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
/// If `renderer` is set to draw a diagram, or crop to elements, that `model` does not have.
pub fn picture(model: &Model, renderer: &Renderer) -> Result<Picture, RenderError> {
    renderer.render(&with_drawing(model, renderer))
}

/// Draws two versions of a model with `renderer`, `old` above `new`, with a legend, and marks the elements that `diff`
/// lists as added, removed or changed. Of several diagrams in a model, it draws those with a marked element in either
/// version, or else the first top-level diagram that has shapes. The models' own colours are left out.
///
/// # Errors
/// If `renderer` is set to draw a diagram, or crop to elements, that `old` or `new` does not have.
pub fn diff_picture(old: &Model, new: &Model, diff: &Diff, renderer: &Renderer) -> Result<Picture, RenderError> {
    let styles = [(Color::GREEN, '+', "Added"), (Color::RED, '−', "Removed"), (Color::AMBER, '~', "Changed")]
        .map(|(color, badge, meaning)| Highlight::tint(color).with_badge(badge).with_legend(meaning));
    let mut parts = Vec::new();
    let (old, new) = (with_drawing(old, renderer), with_drawing(new, renderer));
    // A diagram with a mark on one side is shown on the other too, so that the two can be compared.
    let mut compared = HashSet::new();
    for difference in diff.differences() {
        for (model, id) in [(&old, difference.old_id()), (&new, difference.new_id())] {
            let showing = id.into_iter().flat_map(|id| model.with_id(id).take(1)).flat_map(diagrams_showing);
            compared.extend(showing.filter_map(|diagram| model.get(diagram)?.cast::<Diagram<'_>>()?.subject()?.id()));
        }
    }
    for (caption, model, is_new) in [("Before", &old, false), ("After", &new, true)] {
        let mut marks = styles.clone().map(|style| (style, Vec::new()));
        for difference in diff.differences() {
            let style = match difference.kind() {
                DifferenceKind::Added => 0,
                DifferenceKind::Removed => 1,
                _ => 2,
            };
            marks[style].1.extend(if is_new { difference.new_id() } else { difference.old_id() });
        }
        parts.extend(marked_diagrams(model, caption, &marks, &compared, renderer)?);
    }
    Ok(Picture::stack(parts))
}

/// Draws the base, ours and theirs of a merge above each other, with the elements of each open conflict marked.
///
/// # Errors
/// If `renderer` is set to draw a diagram, or crop to elements, that one of the models does not have.
pub fn merge_picture(models: [&Model; 3], merge: &Merge, renderer: &Renderer) -> Result<Picture, RenderError> {
    let mut parts = Vec::new();
    for (side, (caption, model)) in ["Base", "Ours", "Theirs"].into_iter().zip(models).enumerate() {
        let model = &*with_drawing(model, renderer);
        let open = merge.conflicts().iter().filter(|conflict| conflict.choice().is_none());
        let ids = open.flat_map(|conflict| conflict.elements()[side]).map(String::as_str);
        let marks = [(Highlight::tint(Color::RED).with_badge('!').with_legend("Conflict"), ids.collect())];
        parts.extend(marked_diagrams(model, caption, &marks, &HashSet::new(), renderer)?);
    }
    Ok(Picture::stack(parts))
}

/// Draws `model` with `renderer` and a legend, and marks for each of the validation `problems` the element at fault,
/// the other elements involved and the execution path that leads to it. Of several diagrams in the model, it draws
/// those with a marked element, or else the first top-level diagram that has shapes. The model's own colours are left
/// out.
///
/// # Errors
/// If `renderer` is set to draw a diagram, or crop to elements, that `model` does not have.
pub fn problems_picture(model: &Model, problems: &[Problem], renderer: &Renderer) -> Result<Picture, RenderError> {
    let model = &*with_drawing(model, renderer);
    let culprits = |severity| {
        let graded = problems.iter().filter(|problem| problem.severity() == severity);
        graded.filter_map(|problem| shown_as(model.get(problem.culprit())?)?.id()).collect::<Vec<_>>()
    };
    let related = problems.iter().flat_map(Problem::elements).map(String::as_str);
    let run = problems.iter().flat_map(Problem::run).flat_map(RunStep::elements).map(String::as_str);
    let mut marks = vec![
        (Highlight::tint(Color::RED).with_badge('×').with_legend("Error"), culprits(Severity::Error)),
        (Highlight::tint(Color::AMBER).with_badge('!').with_legend("Warning"), culprits(Severity::Warning)),
        (Highlight::tint(Color::rgb(0x7b, 0x3f, 0xb5)).with_legend("Involved"), related.collect()),
        (Highlight::tint(Color::BLUE).with_legend("The run that shows it"), run.collect()),
    ];
    // An element takes only its most severe mark, and the legend explains only what can be seen.
    let mut taken = HashSet::new();
    marks.retain_mut(|(_, ids)| {
        ids.retain(|id| taken.insert(*id) && model.with_id(id).take(1).any(is_drawn));
        !ids.is_empty()
    });
    let caption = if problems.is_empty() { "No problems" } else { "Problems" };
    Ok(Picture::stack(marked_diagrams(model, caption, &marks, &HashSet::new(), renderer)?))
}

/// The element, or else the nearest thing around it that is drawn. A process is drawn as its pool.
pub(crate) fn shown_as(element: Element<'_>) -> Option<Element<'_>> {
    let pools = element.model().pools().filter(|pool| pool.process().is_some_and(|it| it.element() == element));
    let around = std::iter::once(element).chain(element.ancestors());
    around.chain(pools.map(|pool| pool.element())).find(|&element| is_drawn(element))
}

pub(crate) fn is_drawn(element: Element<'_>) -> bool {
    diagrams_showing(element).next().is_some()
}

/// A caption and a picture for each diagram that holds a marked id or shows one of `subjects`, or else the first
/// top-level diagram that has shapes.
pub(crate) fn marked_diagrams(
    model: &Model,
    caption: &str,
    marks: &[(Highlight, Vec<&str>)],
    subjects: &HashSet<&str>,
    renderer: &Renderer,
) -> Result<Vec<(String, Picture)>, RenderError> {
    // For each diagram, the ids to show in each style.
    let unmarked = vec![Vec::new(); marks.len()];
    let mut shown = HashMap::new();
    for (style, (_, ids)) in marks.iter().enumerate() {
        for &id in ids {
            for diagram in model.with_id(id).take(1).flat_map(diagrams_showing) {
                shown.entry(diagram).or_insert_with(|| unmarked.clone())[style].push(id);
            }
        }
    }
    for diagram in model.diagrams() {
        if diagram.subject().and_then(Element::id).is_some_and(|id| subjects.contains(id)) {
            shown.entry(diagram.handle()).or_insert_with(|| unmarked.clone());
        }
    }
    let marked = |ids: Vec<Vec<&str>>| {
        // An element that the file colours green or red would look marked.
        let plain = renderer.clone().with_model_colors(false);
        ids.into_iter().zip(marks).fold(plain, |it, (ids, (style, _))| it.with_highlight(ids, style.clone()))
    };
    if shown.is_empty() {
        return Ok(vec![(caption.to_owned(), marked(unmarked).render(model)?)]);
    }
    let (mut parts, has_several) = (Vec::new(), model.diagrams().nth(1).is_some());
    for (diagram, number) in model.diagrams().zip(1u32..) {
        let Some(ids) = shown.remove(&diagram.handle()) else { continue };
        let subject = diagram.subject().filter(|_| has_several);
        let caption = subject.map_or(caption.to_owned(), |subject| format!("{caption}: {subject}"));
        let key = diagram.id().filter(|id| model.with_id(id).nth(1).is_none());
        parts.push((caption, marked(ids).with_diagram(key.map_or(number.to_string(), str::to_owned)).render(model)?));
    }
    Ok(parts)
}

fn diagrams_showing(element: Element<'_>) -> impl Iterator<Item = Handle> {
    let diagrams = element.shapes().map(|shape| shape.diagram()).chain(element.edges().map(|edge| edge.diagram()));
    diagrams.flatten().map(|diagram| diagram.handle())
}

pub(crate) fn with_drawing<'m>(model: &'m Model, renderer: &Renderer) -> Cow<'m, Model> {
    let has_size =
        |shape: Shape<'_>| shape.subject().and(shape.bounds()).is_some_and(|it| it.width > 0.0 && it.height > 0.0);
    let shapes = || model.diagrams().flat_map(|diagram| diagram.shapes());
    let nodes = || shapes().filter(|shape| shape.subject().is_some_and(|it| it.kind().is_flow_node()));
    // Pools alone are worth showing only if no node was meant to be in them.
    if nodes().any(has_size) || nodes().next().is_none() && shapes().any(has_size) {
        return Cow::Borrowed(model);
    }
    let mut copy = model.clone();
    let mut tx = copy.transaction().with_extensions(renderer.extensions().clone());
    // If no drawing can be made, the renderer's note says that there is none.
    if AutoLayout::new().draw(&mut tx).is_err() {
        return Cow::Borrowed(model);
    }
    tx.commit();
    Cow::Owned(copy)
}
