//! Rasterises pictures with resvg.

use std::collections::BTreeSet;

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg;

use crate::fonts::Resolver;
use crate::{Fonts, Note, Picture, RenderError};

/// The maximum width or height in pixels that common viewers accept.
const LONGEST_SIDE: f64 = 16_384.0;
/// The maximum number of pixels. At four bytes each, this bounds the memory that a file can demand.
const MOST_PIXELS: f64 = 32_000_000.0;

/// A [`Picture`] encoded as a PNG image, as returned by [`Picture::png`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Png {
    bytes: Vec<u8>,
    size: (u32, u32),
    notes: Vec<Note>,
}

impl Png {
    /// Returns the contents of the PNG file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Returns the image's width and height in pixels.
    pub fn size(&self) -> (u32, u32) {
        self.size
    }

    /// Returns warnings from rasterising: that the font lacks some characters, or that the image was scaled down. These
    /// are in addition to [`Picture::notes`].
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }
}

impl Picture {
    /// Rasterises the picture to a PNG with `scale` image pixels for each diagram pixel. The scale is reduced if the
    /// image would exceed 16,384 pixels a side or 32 million in all. The font is built in, so none need be installed.
    ///
    /// # Errors
    /// [`RenderError::BadScale`] if `scale` is not a positive number, and [`RenderError::Raster`] if the picture is too
    /// complex for the rasteriser.
    pub fn png(&self, scale: f64) -> Result<Png, RenderError> {
        self.png_with(scale, &Fonts::new())
    }

    /// Does what [`Picture::png`] does, and takes the characters that the built-in font lacks from `fonts`.
    ///
    /// # Errors
    /// As for [`Picture::png`].
    pub fn png_with(&self, scale: f64, fonts: &Fonts) -> Result<Png, RenderError> {
        if !(scale.is_finite() && scale > 0.0) {
            return Err(RenderError::BadScale(scale));
        }
        let mut notes = Vec::new();
        let (width, height) = self.size();
        let used = scale.min(LONGEST_SIDE / width.max(height)).min((MOST_PIXELS / (width * height)).sqrt());
        let size = [width, height].map(|side| ((side * used) as u32).max(1)).into();
        let (across, down) = size;
        if used < scale {
            let text = format!("the PNG is reduced to {across} by {down} pixels; crop it or use SVG for more detail");
            notes.push(Note::new(None, text));
        }

        let fault = |cause: &dyn std::fmt::Display| RenderError::Raster(cause.to_string());
        let (tree, missing) = shaped(&self.svg(), fonts).map_err(|error| fault(&error))?;
        let mut pixels = Pixmap::new(across, down).ok_or_else(|| fault(&"it is too large"))?;
        resvg::render(&tree, Transform::from_scale(used as f32, used as f32), &mut pixels.as_mut());

        if !missing.is_empty() {
            let some: String = missing.iter().take(8).collect();
            let text = format!(
                "no font has characters such as \"{some}\", which show as boxes; add a font that has them, or use SVG"
            );
            notes.push(Note::new(None, text));
        }
        Ok(Png { bytes: pixels.encode_png().map_err(|error| fault(&error))?, size, notes })
    }
}

/// Returns the picture with its texts as glyphs, and the characters that no font has.
fn shaped(svg: &str, fonts: &Fonts) -> Result<(usvg::Tree, BTreeSet<char>), usvg::Error> {
    let parse = |svg: &str| {
        let font = Resolver::of(fonts);
        let resolvers = usvg::Resolvers { font: &font, ..usvg::Resolvers::default() };
        usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers).map(|tree| (tree, font.missing()))
    };
    let (tree, missing) = parse(svg)?;
    if missing.is_empty() {
        return Ok((tree, missing));
    }
    // usvg looks for no further font on a line after a character that none has, so those are found singly and replaced.
    let characters: BTreeSet<_> = svg.chars().filter(|character| !character.is_ascii()).collect();
    let texts: String = characters.iter().map(|character| format!("<text>{character}</text>")).collect();
    let (_, missing) =
        parse(&format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{texts}</svg>"#))?;
    let (tree, _) = parse(&svg.replace(|character| missing.contains(&character), "\u{25a1}"))?;
    Ok((tree, missing))
}
