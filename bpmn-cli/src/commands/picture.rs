//! The flags that shape a picture, and writing one.

use std::path::{Path, PathBuf};

use bpmn::render::{Color, Fonts, Highlight, Note, Picture, RenderError, Renderer};

use super::document::Format;
use crate::failure::Failure;
use crate::files;
use crate::limits::options;

/// Sharp on a dense screen and in print.
const DEFAULT_SCALE: f64 = 2.0;

#[derive(Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Pictures")]
pub(super) struct PictureOptions {
    /// The diagram to show: its id, name or number, or the id of its process or sub-process
    #[arg(long, value_name = "WHICH")]
    diagram: Option<String>,
    /// Make elements stand out; repeat it for other colours
    #[arg(long, value_name = "ID,...[=COLOUR]", value_parser = highlight)]
    highlight: Vec<(Vec<String>, Color)>,
    /// Show only the area around these elements
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    crop: Vec<String>,
    /// The pixels of a PNG for each one of the drawing [default: 2]
    #[arg(long, value_name = "NUMBER")]
    scale: Option<f64>,
    /// A font for the characters of a PNG that the built-in one lacks, before the system's; repeat it for more
    #[arg(long, value_name = "FILE")]
    font: Vec<PathBuf>,
}

fn highlight(text: &str) -> Result<(Vec<String>, Color), RenderError> {
    let (ids, color) = match text.split_once('=') {
        Some((ids, color)) => (ids, color.parse()?),
        None => (text, Color::BLUE),
    };
    Ok((ids.split(',').map(str::to_owned).collect(), color))
}

impl PictureOptions {
    pub(super) fn renderer(&self) -> Renderer {
        let mut renderer = options().renderer().with_crop(&self.crop);
        if let Some(diagram) = &self.diagram {
            renderer = renderer.with_diagram(diagram);
        }
        for (ids, color) in &self.highlight {
            renderer = renderer.with_highlight(ids, Highlight::tint(*color));
        }
        renderer
    }

    /// Writes a picture, and reports what it leaves out.
    pub(super) fn write(&self, picture: &Picture, format: Format, path: &Path) -> Result<(), Failure> {
        tell(picture.notes(), path);
        if format != Format::Png {
            return files::write(path, picture.svg().as_bytes());
        }
        let read = |font: &PathBuf| std::fs::read(font).map_err(|error| files::fault(font, error));
        let fonts = Fonts::of(self.font.iter().map(read).collect::<Result<_, _>>()?).map_err(|error| match error {
            RenderError::BadFont(at) => files::fault(&self.font[at], "this is no TrueType or OpenType font"),
            error => files::fault(path, error),
        })?;
        let png = picture.png_with(self.scale.unwrap_or(DEFAULT_SCALE), &fonts);
        let png = png.map_err(|error| files::fault(path, error))?;
        tell(png.notes(), path);
        files::write(path, png.bytes())
    }
}

/// The format of an output that must be a picture. Standard output takes SVG.
pub(super) fn format_of(path: &Path, usage: &str) -> Result<Format, Failure> {
    if files::is_standard_stream(path) {
        return Ok(Format::Svg);
    }
    Format::named_by(path)?.filter(|format| format.is_picture()).ok_or_else(|| files::fault(path, usage))
}

fn tell(notes: &[Note], path: &Path) {
    const MOST: usize = 10;
    let more = (notes.len() > MOST).then(|| format!("and {} more", notes.len() - MOST));
    files::tell_notes(path, notes.iter().take(MOST).map(Note::to_string).chain(more));
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        options: PictureOptions,
    }

    #[test]
    fn flags_reach_the_picture() {
        let model = bpmn::xml::read_str(include_str!("../../../examples/order.bpmn")).unwrap();
        let flags = "bpmn --diagram 1 --crop pack --highlight pack,ship=#123456";
        let picture = Command::parse_from(flags.split(' ')).options.renderer().render(&model).unwrap();
        assert!(picture.shows("pack") && picture.size().0 < 200.0 && picture.svg().contains("#123456"));
        assert!(Command::try_parse_from(["bpmn", "--highlight", "pack=gren"]).is_err());
    }
}
