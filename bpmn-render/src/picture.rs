//! A finished picture, and how it becomes an SVG document.

use std::collections::BTreeSet;

use bpmn_ir::{Bounds, Point};

use crate::pen::{Colors, Number, Pen, Style, Text};
use crate::{Highlight, Note};

pub(crate) const MARGIN: f64 = 20.0;
const CAPTION_HEIGHT: f64 = 32.0;
const LEGEND_HEIGHT: f64 = 44.0;

/// A rendered diagram, as returned by [`Renderer::render`](crate::Renderer::render). Export it with [`Picture::svg`],
/// or as a PNG with the feature `png`.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub(crate) body: String,
    pub(crate) view: Bounds,
    pub(crate) legend: Vec<Highlight>,
    pub(crate) ids: BTreeSet<String>,
    pub(crate) notes: Vec<Note>,
}

impl Picture {
    /// Stacks pictures vertically into one picture. Each part is a caption and the picture to show below it. Their
    /// legends are merged.
    pub fn stack(parts: impl IntoIterator<Item = (impl AsRef<str>, Self)>) -> Self {
        let mut whole = Self::empty();
        let mut top = 0.0;
        for (caption, part) in parts {
            let mut pen = Pen::new(Colors::PLAIN);
            let caption = Text::new(caption.as_ref(), 16.0, f64::INFINITY).flush_left();
            pen.text(&caption, Point::new(MARGIN, top + 14.0));
            top += CAPTION_HEIGHT.max(caption.height() + 12.0);
            whole.body += &pen.svg;
            whole.body += &part.window(top);
            top += part.view.height;
            let width = whole.view.width.max(part.view.width).max(caption.width().ceil() + 2.0 * MARGIN);
            whole.view = Bounds::new(0.0, 0.0, width, top.ceil());
            part.legend.iter().for_each(|highlight| whole.add_to_legend(highlight));
            whole.ids.extend(part.ids);
            whole.notes.extend(part.notes);
        }
        whole
    }

    /// Returns the picture as an SVG document, which can also be inlined in HTML: it has no scripts, styles, links or
    /// `id`s. Each BPMN element is a `g` with a `data-element-id` attribute, in the model's coordinates.
    pub fn svg(&self) -> String {
        let (width, height) = self.size();
        let legend = self.draw_legend();
        // The nested `svg` clips a cropped drawing, so that it does not run into the legend.
        let (Bounds { x, y, .. }, body) = if self.legend.is_empty() {
            (self.view, self.body.clone())
        } else {
            (Bounds::default(), self.window(0.0) + "<g class=\"bpmn-legend\">" + &legend.svg + "</g>\n")
        };
        let [x, y, width, height] = [x, y, width, height].map(Number);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"{x} {y} {width} {height}\" fill=\"none\" stroke-linecap=\"round\" stroke-linejoin=\"round\" \
             font-family=\"Arial, Helvetica, 'Liberation Sans', sans-serif\">\n\
             <rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" fill=\"#ffffff\"/>\n{body}</svg>\n"
        )
    }

    /// Returns the picture's width and height in pixels, including its legend.
    pub fn size(&self) -> (f64, f64) {
        let Bounds { width, height, .. } = self.view;
        let legend = self.draw_legend().extent;
        legend.map_or((width, height), |legend| (width.max(legend.right().ceil() + MARGIN), height + LEGEND_HEIGHT))
    }

    /// Returns whether the picture shows the element with this id.
    pub fn shows(&self, id: &str) -> bool {
        self.ids.contains(id)
    }

    /// Returns warnings about elements that were left out of the picture, or drawn differently from what the file
    /// specifies.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    pub(crate) fn empty() -> Self {
        let view = Bounds::new(0.0, 0.0, 2.0 * MARGIN, 2.0 * MARGIN);
        Self { body: String::new(), view, legend: Vec::new(), ids: BTreeSet::new(), notes: Vec::new() }
    }

    /// Adds a highlight to the legend, if it has a text for that and is not listed yet.
    pub(crate) fn add_to_legend(&mut self, highlight: &Highlight) {
        if highlight.legend.is_some() && !self.legend.contains(&highlight.sample()) {
            self.legend.push(highlight.sample());
        }
    }

    /// Wraps the drawing in a nested `svg` that clips it to its view, placed at the left edge and at `top`.
    fn window(&self, top: f64) -> String {
        let [top, x, y, width, height] = [top, self.view.x, self.view.y, self.view.width, self.view.height].map(Number);
        let size = format!("width=\"{width}\" height=\"{height}\"");
        format!("<svg y=\"{top}\" {size} viewBox=\"{x} {y} {width} {height}\">\n{}</svg>\n", self.body)
    }

    fn draw_legend(&self) -> Pen {
        let mut pen = Pen::new(Colors::PLAIN);
        let (mut left, top) = (MARGIN, self.view.height + 6.0);
        for highlight in &self.legend {
            let swatch = Bounds::new(left, top, 32.0, 20.0);
            pen.colors = highlight.recolor(Colors::PLAIN);
            pen.rect(swatch, 5.0, highlight.halo());
            pen.rect(swatch, 5.0, Style::hollow(1.5));
            highlight.draw_badge(&mut pen, swatch.center());
            let words = highlight.legend.as_deref().unwrap_or_default().replace('\n', " ");
            let meaning = Text::new(&words, 12.0, f64::INFINITY).flush_left();
            pen.text(&meaning, Point::new(swatch.right() + 10.0, top + 3.0));
            left = swatch.right() + meaning.width() + 34.0;
        }
        pen
    }
}
