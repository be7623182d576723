//! The style that a file gives a label, and the direction in which a label's script runs.

use std::fmt;

use bpmn_ir::{Element, Kind, text};

use crate::scene::{flag, target};

/// A size outside this range is taken for damage in the file.
const SIZES: std::ops::RangeInclusive<f64> = 6.0..=72.0;

/// Bold letters are about this much wider.
const BOLD_WIDTH: f64 = 1.08;

/// The `Font` of a `BPMNLabelStyle`, without its name. It displays as attributes of SVG's `text`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Font {
    pub(crate) size: Option<f64>,
    is_bold: bool,
    is_italic: bool,
    is_underlined: bool,
    is_struck_through: bool,
}

impl Font {
    /// Returns the font of a shape's or an edge's label.
    pub(crate) fn of(drawn: Element<'_>) -> Self {
        let style = drawn.child(Kind::Label).and_then(|label| target(label, "labelStyle"));
        let font = style.and_then(|style| style.children().find(|part| part.local_name() == "Font"));
        font.map_or_else(Self::default, |font| Self {
            size: font.attribute("size").and_then(|size| size.trim().parse().ok()).filter(|size| SIZES.contains(size)),
            is_bold: flag(font, "isBold"),
            is_italic: flag(font, "isItalic"),
            is_underlined: flag(font, "isUnderline"),
            is_struck_through: flag(font, "isStrikeThrough"),
        })
    }

    /// Returns the size at which plain text would be as wide as this font is at `size`.
    pub(crate) fn measured_size(self, size: f64) -> f64 {
        if self.is_bold { size * BOLD_WIDTH } else { size }
    }

    pub(crate) fn width(self, line: &str, size: f64) -> f64 {
        text::width(line, self.measured_size(size))
    }
}

impl fmt::Display for Font {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if self.is_bold { r#" font-weight="bold""# } else { "" })?;
        out.write_str(if self.is_italic { r#" font-style="italic""# } else { "" })?;
        out.write_str(match (self.is_underlined, self.is_struck_through) {
            (true, true) => r#" text-decoration="underline line-through""#,
            (true, false) => r#" text-decoration="underline""#,
            (false, true) => r#" text-decoration="line-through""#,
            (false, false) => "",
        })
    }
}

/// Whether the first letter of a text belongs to a script that runs from right to left, such as Hebrew or Arabic.
pub(crate) fn is_right_to_left(words: &str) -> bool {
    words.chars().find(|letter| letter.is_alphabetic()).is_some_and(|letter| {
        matches!(u32::from(letter), 0x590..=0x8ff | 0xfb1d..=0xfdff | 0xfe70..=0xfeff | 0x10800..=0x10fff | 0x1e800..=0x1efff)
    })
}
