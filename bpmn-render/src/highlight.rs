//! Styles that make elements stand out.

use bpmn_ir::{Bounds, Point};

use crate::Color;
use crate::geometry::grown;
use crate::pen::{Colors, Pen, Style, Text};

const GLOW_WIDTH: u8 = 8;

/// A coloured emphasis, such as a glow, that makes chosen elements stand out in a rendered diagram. Apply it with
/// [`Renderer::with_highlight`](crate::Renderer::with_highlight).
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Highlight {
    pub(crate) color: Color,
    glow_width: u8,
    pub(crate) caption: Option<String>,
    tints: bool,
    badge: Option<char>,
    pub(crate) legend: Option<String>,
}

impl Highlight {
    /// Creates an emphasis for diagram elements: a glow in `color` around each, which leaves its own colours unchanged.
    pub fn glow(color: Color) -> Self {
        Self { color, glow_width: GLOW_WIDTH, caption: None, tints: false, badge: None, legend: None }
    }

    /// Creates an emphasis for diagram elements that draws a glow around each and also recolours it: its lines in
    /// `color`, and its fill in a pale shade of `color`.
    pub fn tint(color: Color) -> Self {
        Self { tints: true, ..Self::glow(color) }
    }

    /// Adds a round badge with this character to each shape and edge that gets this coloured emphasis, for readers who cannot
    /// distinguish the colours.
    pub fn with_badge(mut self, badge: char) -> Self {
        self.badge = Some(badge);
        self
    }

    /// Sets the text that says what this coloured emphasis means, such as "added", in a legend below the picture.
    pub fn with_legend(mut self, meaning: impl Into<String>) -> Self {
        self.legend = Some(meaning.into());
        self
    }

    /// Sets how many pixels wide the glow is, 8 by default.
    pub fn with_glow_width(mut self, pixels: u8) -> Self {
        self.glow_width = pixels;
        self
    }

    /// Adds a small caption of a line or two, such as a count, to each shape and edge that gets this coloured emphasis.
    pub fn with_caption(mut self, caption: impl Into<String>) -> Self {
        self.caption = Some(caption.into());
        self
    }

    /// Returns the form in which the legend shows it, which is the same for all widths and captions.
    pub(crate) fn sample(&self) -> Self {
        Self { glow_width: GLOW_WIDTH, caption: None, ..self.clone() }
    }

    pub(crate) fn recolor(&self, own: Colors) -> Colors {
        if self.tints { Colors { ink: self.color, paper: self.color.pale(), text: Color::INK } } else { own }
    }

    pub(crate) fn halo(&self) -> Style {
        Style::line(self.glow_width.into()).glowing(self.color)
    }

    pub(crate) fn draw_badge(&self, pen: &mut Pen, at: Point) {
        let Some(badge) = self.badge else { return };
        let own = std::mem::replace(&mut pen.colors, Colors { ink: self.color, paper: self.color, text: Color::PAPER });
        pen.circle(at, 7.5, Style::solid(0.0));
        pen.text(&Text::new(&badge.to_string(), 13.0, 20.0), Point::new(at.x, at.y - 7.8));
        pen.cover(grown(Bounds::new(at.x, at.y, 0.0, 0.0), 8.0));
        pen.colors = own;
    }
}
