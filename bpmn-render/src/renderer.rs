//! The rendering options, and the steps from a model to a picture.

use bpmn_ir::text::folded;
use bpmn_ir::{Bounds, Diagram, Element, Extensions, Model};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::geometry::{grown, union};
use crate::pen::Colors;
use crate::picture::MARGIN;
use crate::{Highlight, Note, Picture, RenderError, caption, draw, scene};

/// Renders BPMN diagrams to [`Picture`]s. A renderer holds only options, so it can be reused for any number of models.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Renderer {
    diagram: Option<String>,
    highlights: Vec<(Vec<String>, Highlight)>,
    crop: Vec<String>,
    extensions: Extensions,
    is_uncolored: bool,
}

impl Renderer {
    /// Creates a renderer that draws the whole of a BPMN model's main diagram: the first `BPMNDiagram` that has shapes
    /// and does not show the inside of a sub-process.
    pub fn new() -> Self {
        Self::default()
    }

    /// Selects which of a model's diagrams to render. The argument is tried in this order: as the diagram's id, as the
    /// id of the process, collaboration or sub-process that it shows, as its name, and as its number counted from 1.
    pub fn with_diagram(mut self, diagram: impl Into<String>) -> Self {
        self.diagram = Some(diagram.into());
        self
    }

    /// Makes the elements with these ids stand out in the picture, with the glow or tint that `highlight` describes.
    /// Call it again to emphasise other elements differently.
    pub fn with_highlight(mut self, ids: impl IntoIterator<Item = impl Into<String>>, highlight: Highlight) -> Self {
        self.highlights.push((ids.into_iter().map(Into::into).collect(), highlight));
        self
    }

    /// Sets whether elements are drawn in the colours that the BPMN file gives them, which is the default. Without
    /// those, the only colours in the picture are the ones of [`Renderer::with_highlight`].
    pub fn with_model_colors(mut self, are_shown: bool) -> Self {
        self.is_uncolored = !are_shown;
        self
    }

    /// Crops the picture to the area around the elements with these ids; an empty list means no cropping. Unless
    /// [`Renderer::with_diagram`] selects a diagram, the first that shows one of the elements is rendered.
    pub fn with_crop(mut self, ids: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.crop = ids.into_iter().map(Into::into).collect();
        self
    }

    /// Sets the plug-ins for custom data on BPMN elements, such as AI agents, so that their icons
    /// ([`Decoration`](bpmn_ir::Decoration)s) are drawn on the elements.
    pub fn with_extensions(mut self, extensions: Extensions) -> Self {
        self.extensions = extensions;
        self
    }

    /// Returns the plug-ins whose icons are drawn on BPMN elements, as set with [`Renderer::with_extensions`].
    pub fn extensions(&self) -> &Extensions {
        &self.extensions
    }

    /// Renders one diagram of a model. Elements that cannot be drawn are left out and reported in [`Picture::notes`]. A
    /// model without shapes gives an empty picture.
    ///
    /// # Errors
    /// [`RenderError::UnknownDiagram`] if the selected diagram does not exist, and [`RenderError::NothingSelected`] if
    /// it shows none of the elements to crop to.
    pub fn render(&self, model: &Model) -> Result<Picture, RenderError> {
        let mut picture = Picture::empty();
        let selection: FxHashSet<_> = self.crop.iter().map(String::as_str).collect();
        let diagram = self.pick(model, &selection, &mut picture.notes)?;
        let items = diagram.map(|diagram| scene::items(diagram, &mut picture.notes)).unwrap_or_default();
        if items.is_empty() {
            picture.notes.push(Note::new(None, "the picture is empty: there is no drawing to show"));
        }

        let mut highlights = FxHashMap::<_, Vec<_>>::default();
        for (ids, highlight) in &self.highlights {
            picture.add_to_legend(highlight);
            for id in ids {
                let own = highlights.entry(id.as_str()).or_default();
                if !own.contains(&highlight) {
                    own.push(highlight);
                }
            }
        }
        let (mut parts, mut obstacles) = (Vec::new(), draw::Obstacles::new(&items));
        for item in &items {
            let id = item.element.id().unwrap_or_default();
            let highlights = highlights.get(id).map_or(&[][..], Vec::as_slice);
            let colors = if self.is_uncolored { Colors::PLAIN } else { draw::colors(item, &mut picture.notes) };
            let drawn = draw::item(item, colors, highlights, &self.extensions, &mut obstacles, &mut picture.notes);
            parts.push((id, drawn));
        }

        // Captions come last, so that they see all else and lie on top of it.
        let mut captions = String::new();
        for (item, (id, part)) in items.iter().zip(&mut parts) {
            for highlight in highlights.get(id).into_iter().flatten() {
                let Some(words) = &highlight.caption else { continue };
                let pen = caption::draw(item, words, highlight.color, &mut obstacles);
                part.extent = part.extent.into_iter().chain(pen.extent).reduce(union);
                captions += &pen.svg;
            }
        }

        let framed = parts.iter().filter(|(id, _)| selection.is_empty() || selection.contains(id));
        match framed.filter_map(|(_, part)| part.extent).reduce(union) {
            Some(extent) => picture.view = whole_pixels(grown(extent, MARGIN)),
            None if selection.is_empty() => {}
            None => return Err(RenderError::NothingSelected(self.crop.clone())),
        }
        let drawn: FxHashSet<_> = parts.iter().map(|(id, _)| *id).collect();
        for id in self.highlights.iter().flat_map(|(ids, _)| ids).chain(&self.crop) {
            if !drawn.contains(id.as_str()) {
                picture.notes.push(Note::new(Some(id), format!("`{id}` was asked for, but is not in this diagram")));
            }
        }
        parts.retain(|(_, part)| part.extent.is_some_and(|extent| extent.touches(picture.view)));
        picture.body.extend(parts.iter().map(|(_, part)| part.body.as_str()));
        picture.body.extend(parts.iter().map(|(_, part)| part.label.as_str()));
        picture.body += &captions;
        picture.ids.extend(parts.iter().map(|(id, _)| (*id).to_owned()));
        Ok(picture)
    }

    fn pick<'m>(
        &self,
        model: &'m Model,
        selection: &FxHashSet<&str>,
        notes: &mut Vec<Note>,
    ) -> Result<Option<Diagram<'m>>, RenderError> {
        let all: Vec<_> = model.diagrams().collect();
        let first = |fits: &dyn Fn(Diagram<'m>) -> bool| all.iter().copied().find(|&diagram| fits(diagram));
        if let Some(wanted) = self.diagram.as_deref() {
            let found = first(&|diagram| diagram.id() == Some(wanted))
                .or_else(|| first(&|diagram| diagram.subject().is_some_and(|subject| subject.id() == Some(wanted))))
                .or_else(|| first(&|diagram| diagram.label() == Some(wanted)))
                .or_else(|| first(&|diagram| diagram.label().is_some_and(|label| folded(label) == folded(wanted))))
                .or_else(|| all.get(wanted.parse::<usize>().ok()?.checked_sub(1)?).copied());
            let choices = || all.iter().zip(1..).map(|(&diagram, n)| format!("{n} for {}", title(diagram))).collect();
            return found
                .map(Some)
                .ok_or_else(|| RenderError::UnknownDiagram { wanted: wanted.into(), choices: choices() });
        }
        let is_selected = |drawn: Element<'_>| drawn.attribute("bpmnElement").is_some_and(|id| selection.contains(id));
        let has_selected = |diagram: Diagram<'m>| diagram.children().flat_map(Element::children).any(is_selected);
        if let Some(found) = first(&has_selected) {
            return Ok(Some(found));
        }
        let has_shapes = |diagram: Diagram<'m>| diagram.shapes().next().is_some();
        let is_inner = |diagram: Diagram<'m>| diagram.subject().is_some_and(|subject| subject.kind().is_flow_node());
        let main = first(&|diagram| has_shapes(diagram) && !is_inner(diagram)).or_else(|| first(&has_shapes));
        let count = all.iter().filter(|&&diagram| has_shapes(diagram)).count();
        if let Some(main) = main.filter(|_| count > 1) {
            notes.push(Note::new(None, format!("of {count} diagrams, only that of {} is shown", title(main))));
        }
        Ok(main)
    }
}

fn title(diagram: Diagram<'_>) -> String {
    diagram.subject().unwrap_or(diagram.element()).to_string()
}

fn whole_pixels(bounds: Bounds) -> Bounds {
    let (x, y) = (bounds.x.floor(), bounds.y.floor());
    Bounds::new(x, y, bounds.right().ceil() - x, bounds.bottom().ceil() - y)
}
