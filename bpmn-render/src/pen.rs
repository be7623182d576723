//! Writes the SVG for shapes and text. No other module does, so all text is escaped here.

use std::fmt::{self, Display, Write};

use bpmn_ir::{Bounds, Point, text};

use crate::Color;
use crate::geometry::{centered, union};
use crate::label_style::{Font, is_right_to_left};

/// The colours of one element: `ink` for its lines, `paper` for its fill, and `text` for its label.
#[derive(Clone, Copy)]
pub(crate) struct Colors {
    pub(crate) ink: Color,
    pub(crate) paper: Color,
    pub(crate) text: Color,
}

impl Colors {
    pub(crate) const PLAIN: Self = Self { ink: Color::INK, paper: Color::PAPER, text: Color::INK };
}

#[derive(Clone, Copy)]
enum Paint {
    /// An outline, filled with the element's fill colour.
    Hollow,
    Line,
    Solid,
    /// A line in the fill colour, for drawing on top of a solid shape.
    Reversed,
    /// An outline, filled with grey.
    Shaded,
    Glow(Color),
}

#[derive(Clone, Copy)]
pub(crate) struct Style {
    paint: Paint,
    width: f64,
    dashes: Option<&'static str>,
}

impl Style {
    pub(crate) const fn hollow(width: f64) -> Self {
        Self { paint: Paint::Hollow, width, dashes: None }
    }

    pub(crate) const fn line(width: f64) -> Self {
        Self { paint: Paint::Line, width, dashes: None }
    }

    pub(crate) const fn solid(width: f64) -> Self {
        Self { paint: Paint::Solid, width, dashes: None }
    }

    pub(crate) const fn reversed(width: f64) -> Self {
        Self { paint: Paint::Reversed, width, dashes: None }
    }

    pub(crate) const fn shaded(width: f64) -> Self {
        Self { paint: Paint::Shaded, width, dashes: None }
    }

    pub(crate) const fn dashed(self, dashes: &'static str) -> Self {
        Self { dashes: Some(dashes), ..self }
    }

    pub(crate) const fn glowing(self, color: Color) -> Self {
        Self { paint: Paint::Glow(color), ..self }
    }
}

/// An icon or marker: SVG paths relative to its own origin, from back to front.
pub(crate) type Glyph<'a> = &'a [(&'a str, Style)];

/// A label, broken into lines.
pub(crate) struct Text<'t> {
    lines: Vec<&'t str>,
    size: f64,
    font: Font,
    from_left: bool,
    is_right_to_left: bool,
}

impl<'t> Text<'t> {
    pub(crate) fn new(words: &'t str, size: f64, room: f64) -> Self {
        Self::styled(words, Font::default(), size, room)
    }

    pub(crate) fn styled(words: &'t str, font: Font, size: f64, room: f64) -> Self {
        let lines = text::wrap(words, font.measured_size(size), room.max(size));
        Self { lines, size, font, from_left: false, is_right_to_left: is_right_to_left(words) }
    }

    /// Wraps a text to fit a box, reducing the font size if necessary, by up to a quarter.
    pub(crate) fn fitted(words: &'t str, font: Font, width: f64, height: f64) -> Self {
        let wrapped = |twelfths: f64| Self::styled(words, font, font.size.unwrap_or(12.0) * twelfths / 12.0, width);
        [12.0, 11.0, 10.0].into_iter().map(wrapped).find(|text| text.height() <= height).unwrap_or_else(|| wrapped(9.0))
    }

    /// Wraps a text, or returns `None` if a word would have to be split.
    pub(crate) fn unbroken(words: &'t str, font: Font, size: f64, room: f64) -> Option<Self> {
        // Scripts that are written without spaces break anywhere.
        let mut pieces =
            words.split(|letter: char| letter.is_whitespace() || matches!(letter, '-' | '\u{ad}' | '\u{2e80}'..));
        pieces.all(|word| font.width(word, size) <= room).then(|| Self::styled(words, font, size, room))
    }

    pub(crate) fn flush_left(self) -> Self {
        Self { from_left: true, ..self }
    }

    pub(crate) fn width(&self) -> f64 {
        self.lines.iter().map(|line| self.font.width(line, self.size)).fold(0.0, f64::max)
    }

    pub(crate) fn height(&self) -> f64 {
        self.lines.len() as f64 * self.size * text::LINE_HEIGHT
    }
}

/// Collects SVG, and tracks the bounding box of what was drawn.
pub(crate) struct Pen {
    pub(crate) colors: Colors,
    pub(crate) svg: String,
    pub(crate) extent: Option<Bounds>,
}

impl Pen {
    pub(crate) fn new(colors: Colors) -> Self {
        Self { colors, svg: String::new(), extent: None }
    }

    pub(crate) fn cover(&mut self, bounds: Bounds) {
        self.extent = Some(self.extent.map_or(bounds, |extent| union(extent, bounds)));
    }

    pub(crate) fn rect(&mut self, bounds: Bounds, radius: f64, style: Style) {
        let [x, y, width, height, radius] = [bounds.x, bounds.y, bounds.width, bounds.height, radius].map(Number);
        self.cover(bounds);
        self.shape(format_args!(r#"rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}""#), style);
    }

    pub(crate) fn circle(&mut self, at: Point, radius: f64, style: Style) {
        self.cover(centered(at, 2.0 * radius, 2.0 * radius));
        let [x, y, radius] = [at.x, at.y, radius.max(0.0)].map(Number);
        self.shape(format_args!(r#"circle cx="{x}" cy="{y}" r="{radius}""#), style);
    }

    /// Draws a path. Path data is not measured, so the caller must call `cover` for its bounds.
    pub(crate) fn path(&mut self, data: &str, style: Style) {
        self.shape(format_args!(r#"path d="{}""#, Escaped(data)), style);
    }

    pub(crate) fn polyline(&mut self, corners: &[(f64, f64)], style: Style) {
        self.corners("polyline", corners, style);
    }

    pub(crate) fn polygon(&mut self, corners: &[(f64, f64)], style: Style) {
        self.corners("polygon", corners, style);
    }

    fn corners(&mut self, tag: &str, corners: &[(f64, f64)], style: Style) {
        corners.iter().for_each(|&(x, y)| self.cover(Bounds::new(x, y, 0.0, 0.0)));
        let points: Vec<_> = corners.iter().map(|&(x, y)| Pair(Point::new(x, y)).to_string()).collect();
        self.shape(format_args!(r#"{tag} points="{}""#, points.join(" ")), style);
    }

    /// Draws a glyph, with `name` as its `data-marker` so that applications can find it.
    pub(crate) fn glyph(&mut self, name: &str, glyph: Glyph<'_>, at: Point, scale: f64, degrees: f64) {
        self.write(format_args!(r#"<g data-marker="{}" transform="translate({})"#, Escaped(name), Pair(at)));
        if degrees != 0.0 {
            self.write(format_args!(" rotate({})", Number(degrees)));
        }
        if scale != 1.0 {
            self.write(format_args!(" scale({})", Number(scale)));
        }
        self.svg.push_str("\">");
        glyph.iter().for_each(|(data, style)| self.path(data, *style));
        self.svg.push_str("</g>");
    }

    /// Writes a label down from `top`, which is the middle of its top side, or the left end if it is flush left.
    pub(crate) fn text(&mut self, label: &Text<'_>, top: Point) {
        let left = if label.from_left { top.x } else { top.x - label.width() / 2.0 };
        self.cover(Bounds::new(left, top.y, label.width(), label.height()));
        self.lines(label, top);
    }

    /// Writes a label centred on a point, horizontally or rotated to read upwards.
    pub(crate) fn centered_text(&mut self, label: &Text<'_>, at: Point, upwards: bool) {
        let top = Point::new(at.x, at.y - label.height() / 2.0);
        if !upwards {
            return self.text(label, top);
        }
        self.cover(centered(at, label.height(), label.width()));
        self.write(format_args!(r#"<g transform="rotate(-90 {})">"#, Pair(at)));
        self.lines(label, top);
        self.svg.push_str("</g>");
    }

    fn lines(&mut self, label: &Text<'_>, top: Point) {
        const SOFT_HYPHEN: char = '\u{ad}';
        let (size, font, color) = (label.size, label.font, self.colors.text);
        for (row, line) in label.lines.iter().enumerate().filter(|(_, line)| !line.is_empty()) {
            let line = line.replace(SOFT_HYPHEN, "") + if line.ends_with(SOFT_HYPHEN) { "-" } else { "" };
            let baseline = Number(top.y + (row as f64 * text::LINE_HEIGHT + 0.93) * size);
            self.write(format_args!(
                r#"<text x="{}" y="{baseline}" font-size="{}" fill="{color}"{font}"#,
                Number(top.x),
                Number(size)
            ));
            if !label.from_left {
                self.svg.push_str(r#" text-anchor="middle""#);
            }
            // `textLength` makes any font take the width that Arial would. For other scripts, the estimated widths are
            // too rough for that.
            if line.chars().all(|letter| matches!(letter, ..'\u{530}' | '\u{2010}'..='\u{20ac}')) {
                let width = Number(font.width(&line, size));
                self.write(format_args!(r#" textLength="{width}" lengthAdjust="spacingAndGlyphs""#));
            }
            // Not every SVG renderer knows the attribute `direction`, but all follow Unicode's embedding.
            let [open, close] = if label.is_right_to_left { ["&#x202b;", "&#x202c;"] } else { ["", ""] };
            self.write(format_args!(">{open}{}{close}</text>", Escaped(&line)));
        }
    }

    fn shape(&mut self, opening: fmt::Arguments<'_>, style: Style) {
        let Colors { ink, paper, .. } = self.colors;
        let (stroke, fill) = match style.paint {
            Paint::Hollow => (ink, Some(paper)),
            Paint::Line => (ink, None),
            Paint::Solid => (ink, Some(ink)),
            Paint::Reversed => (paper, None),
            Paint::Shaded => (ink, Some(Color::rgb(0xd4, 0xd6, 0xda))),
            Paint::Glow(color) => (color, None),
        };
        self.write(format_args!(r#"<{opening} stroke="{stroke}" stroke-width="{}""#, style.width));
        if let Some(fill) = fill {
            self.write(format_args!(r#" fill="{fill}""#));
        }
        if let Some(dashes) = style.dashes {
            self.write(format_args!(r#" stroke-dasharray="{dashes}""#));
        }
        self.svg.push_str(if matches!(style.paint, Paint::Glow(_)) { r#" stroke-opacity="0.3"/>"# } else { "/>" });
    }

    fn write(&mut self, piece: fmt::Arguments<'_>) {
        // Writing to a string cannot fail.
        let _ = self.svg.write_fmt(piece);
    }
}

/// Displays a number to two decimals, with no trailing zeros.
pub(crate) struct Number(pub(crate) f64);

impl Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Adding zero turns -0 into 0.
        ((self.0 * 100.0).round() / 100.0 + 0.0).fmt(out)
    }
}

/// Displays a point as `x,y`.
pub(crate) struct Pair(pub(crate) Point);

impl Display for Pair {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{},{}", Number(self.0.x), Number(self.0.y))
    }
}

/// Displays a text escaped for use between tags or in double quotes.
pub(crate) struct Escaped<'t>(pub(crate) &'t str);

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '"' => out.write_str("&quot;"),
            // XML has no way to write most of these.
            ..' ' | '\u{fffe}' | '\u{ffff}' => out.write_char(' '),
            _ => out.write_char(character),
        })
    }
}
