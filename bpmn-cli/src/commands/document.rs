//! Diagrams in files, in the format that a file's extension names.

use std::path::Path;

use bpmn::ir::Model;
use bpmn::ir::outline::Outline;

use super::picture::PictureOptions;
use crate::failure::Failure;
use crate::files::{self, Seen};
use crate::limits::options;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    /// BPMN 2.0 XML
    Bpmn,
    /// The outline
    Json,
    /// A picture that scales
    Svg,
    /// A picture in pixels
    Png,
}

impl Format {
    /// The format that a file's extension names, if it names one.
    pub(super) fn named_by(path: &Path) -> Result<Option<Self>, Failure> {
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("json") => Ok(Some(Self::Json)),
            Some("svg") => Ok(Some(Self::Svg)),
            Some("png") => Ok(Some(Self::Png)),
            Some(
                other @ ("pdf" | "jpg" | "jpeg" | "gif" | "webp" | "html" | "md" | "yaml" | "yml" | "dot" | "mmd"),
            ) => Err(files::fault(
                path,
                format_args!("`.{other}` is not supported; use `.bpmn`, `.json`, `.svg` or `.png`"),
            )),
            other => Ok(other.map(|_| Self::Bpmn)),
        }
    }

    pub(super) fn extension(self) -> &'static str {
        match self {
            Self::Bpmn => "bpmn",
            Self::Json => "json",
            Self::Svg => "svg",
            Self::Png => "png",
        }
    }

    pub(super) fn is_picture(self) -> bool {
        matches!(self, Self::Svg | Self::Png)
    }
}

/// Where a model came from, which decides how it is written.
#[derive(Default)]
pub(super) struct Source {
    outline: Option<Outline>,
    /// The input, and the outputs so far. None of them is overwritten once someone else has changed it.
    pub(super) seen: Seen,
}

impl Source {
    pub(super) fn format(&self) -> Format {
        if self.outline.is_some() { Format::Json } else { Format::Bpmn }
    }

    pub(super) fn write(&mut self, model: &Model, format: Format, path: &Path) -> Result<(), Failure> {
        self.write_with(model, format, path, &PictureOptions::default())
    }

    pub(super) fn write_with(
        &mut self,
        model: &Model,
        format: Format,
        path: &Path,
        flags: &PictureOptions,
    ) -> Result<(), Failure> {
        if format.is_picture() {
            let picture = bpmn::picture(model, &flags.renderer()).map_err(|error| files::fault(path, error))?;
            return flags.write(&picture, format, path);
        }
        if *flags != PictureOptions::default() {
            let usage = "--diagram, --highlight, --crop and --scale are for pictures; write `.svg` or `.png`";
            return Err(files::fault(path, usage));
        }
        let bytes = self.encode(model, format, path)?;
        self.seen.write(path, &bytes)
    }

    /// The bytes of an outline if `format` is that, and else of BPMN XML.
    pub(super) fn encode(&self, model: &Model, format: Format, path: &Path) -> Result<Vec<u8>, Failure> {
        let fault = |error: &dyn std::fmt::Display| files::fault(path, error);
        Ok(match (format, &self.outline) {
            (Format::Json, earlier) => {
                let (mut outline, notes) = Outline::of(model, options().extensions()).map_err(|error| fault(&error))?;
                files::tell_notes(path, notes);
                if let Some(earlier) = earlier {
                    outline.order_like(earlier);
                }
                (serde_json::to_string_pretty(&outline).map_err(|error| fault(&error))? + "\n").into_bytes()
            }
            (_, None) => bpmn::xml::write(model),
            (_, Some(_)) => {
                bpmn::xml::write(&bpmn::drawn(model.clone(), options().extensions()).map_err(|error| fault(&error))?)
            }
        })
    }
}

pub(super) fn read(path: &Path) -> Result<Model, Failure> {
    open(path).map(|(model, _)| model)
}

pub(super) fn open(path: &Path) -> Result<(Model, Source), Failure> {
    parse(path, files::read(path)?)
}

/// Reads XML or an outline. Standard input has no extension, so there its first character decides.
pub(super) fn parse(path: &Path, bytes: Vec<u8>) -> Result<(Model, Source), Failure> {
    let named = Format::named_by(path)?;
    if named.is_some_and(Format::is_picture) || bytes.starts_with(b"\x89PNG") || bytes.starts_with(b"<svg") {
        return Err(files::fault(path, "a picture cannot be read; give the `.bpmn` or `.json` file that it shows"));
    }
    let mut seen = Seen::default();
    seen.note(path, &bytes);
    let starts_as_json = || encoding_rs::UTF_8.decode(&bytes).0.trim_start().starts_with(['{', '[']);
    if named.map_or_else(starts_as_json, |format| format == Format::Json) {
        let outline = Outline::parse(&files::text(path, &bytes)?, options().extensions())
            .map_err(|error| files::fault(path, error))?;
        let model = outline.to_model(options().extensions()).map_err(|error| files::fault(path, error))?;
        return Ok((model, Source { outline: Some(outline), seen }));
    }
    let model =
        options().reader().read(&bytes).map_err(|error| files::fault(path, error.cause()).at(error.position()))?;
    Ok((model, Source { outline: None, seen }))
}
