//! Diagrams in files, in the format that a file's extension names.

use std::path::Path;

use bpmn::ir::Model;

use crate::failure::Failure;
use crate::files;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    /// BPMN 2.0 XML
    Bpmn,
}

impl Format {
    /// The format to write a file in.
    pub(super) fn of_output(path: &Path) -> Result<Self, Failure> {
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some(other @ ("json" | "svg" | "png" | "pdf" | "jpg" | "jpeg")) => {
                Err(files::fault(path, format_args!("cannot write `.{other}`; use `.bpmn`")))
            }
            _ => Ok(Self::Bpmn),
        }
    }

    pub(super) fn extension(self) -> &'static str {
        match self {
            Self::Bpmn => "bpmn",
        }
    }

    pub(super) fn write(self, model: &Model, path: &Path) -> Result<(), Failure> {
        match self {
            Self::Bpmn => files::write(path, &bpmn::xml::write(model)),
        }
    }
}

pub(super) fn read(path: &Path) -> Result<Model, Failure> {
    bpmn::xml::read(&files::read(path)?).map_err(|error| files::fault(path, error))
}
