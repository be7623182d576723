//! Colours. They are stored as numbers, so a colour attribute in a file cannot inject text into the SVG.

use std::fmt;
use std::str::FromStr;

use crate::RenderError;

/// An RGBA colour. `FromStr` accepts `#rgb`, `#rrggbb`, `#rrggbbaa`, `rgb(r, g, b)` and the basic CSS colour names, and
/// `Display` writes hexadecimal notation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Color([u8; 4]);

const NAMES: [(&str, u32); 18] = [
    ("aqua", 0x00ffff),
    ("black", 0x000000),
    ("blue", 0x0000ff),
    ("fuchsia", 0xff00ff),
    ("gray", 0x808080),
    ("green", 0x008000),
    ("grey", 0x808080),
    ("lime", 0x00ff00),
    ("maroon", 0x800000),
    ("navy", 0x000080),
    ("olive", 0x808000),
    ("orange", 0xffa500),
    ("purple", 0x800080),
    ("red", 0xff0000),
    ("silver", 0xc0c0c0),
    ("teal", 0x008080),
    ("white", 0xffffff),
    ("yellow", 0xffff00),
];

impl Color {
    /// A dark green for lines that make an element stand out on a white background.
    pub const GREEN: Self = Self::rgb(0x14, 0x80, 0x3c);
    /// A dark red for lines that make an element stand out on a white background.
    pub const RED: Self = Self::rgb(0xc6, 0x28, 0x28);
    /// A dark amber for lines that make an element stand out on a white background.
    pub const AMBER: Self = Self::rgb(0xb8, 0x6e, 0x00);
    /// A dark blue for lines that make an element stand out on a white background.
    pub const BLUE: Self = Self::rgb(0x15, 0x65, 0xc0);
    pub(crate) const INK: Self = Self::rgb(0x20, 0x24, 0x2c);
    pub(crate) const PAPER: Self = Self::rgb(0xff, 0xff, 0xff);

    /// Creates an opaque colour from its red, green and blue components.
    pub const fn rgb(red: u8, green: u8, blue: u8) -> Self {
        Self([red, green, blue, 0xff])
    }

    /// Returns a pale shade of this colour, on which dark text is readable.
    pub(crate) fn pale(self) -> Self {
        Self(self.0.map(|part| 0xff - (0xff - part) / 8))
    }

    fn parse(text: &str) -> Option<Self> {
        let from = |rgba: u32| Self(rgba.to_be_bytes());
        if let Some(digits) = text.strip_prefix('#').filter(|digits| digits.bytes().all(|b| b.is_ascii_hexdigit())) {
            let number = u32::from_str_radix(digits, 16).ok()?;
            let doubled = |shift: u32| (number >> shift & 0xf) as u8 * 0x11;
            return match digits.len() {
                3 => Some(Self::rgb(doubled(8), doubled(4), doubled(0))),
                6 => Some(from(number << 8 | 0xff)),
                8 => Some(from(number)),
                _ => None,
            };
        }
        if let Some(parts) = text.strip_prefix("rgb(").and_then(|rest| rest.strip_suffix(')')) {
            let parts: Vec<u8> = parts.split(',').map(|part| part.trim().parse().ok()).collect::<Option<_>>()?;
            return <[u8; 3]>::try_from(parts).ok().map(|[red, green, blue]| Self::rgb(red, green, blue));
        }
        if matches!(text, "none" | "transparent") {
            return Some(from(0xffffff00));
        }
        NAMES.iter().find(|(name, _)| *name == text).map(|(_, rgb)| from(rgb << 8 | 0xff))
    }
}

impl FromStr for Color {
    type Err = RenderError;

    fn from_str(text: &str) -> Result<Self, RenderError> {
        Self::parse(&text.trim().to_ascii_lowercase()).ok_or_else(|| RenderError::BadColor(text.to_owned()))
    }
}

impl fmt::Display for Color {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue, alpha] = self.0;
        write!(out, "#{red:02x}{green:02x}{blue:02x}")?;
        if alpha < 0xff { write!(out, "{alpha:02x}") } else { Ok(()) }
    }
}
