//! What `edit` and `apply` share: the file to change, and where the result goes.

use std::path::{Path, PathBuf};

use bpmn::edit::{Editor, Operation};
use bpmn::engines::Engine;
use bpmn::ir::outline::Outline;
use clap::ArgGroup;

use super::document::{self, Format, Source};
use super::settings::SettingsOptions;
use crate::failure::Failure;
use crate::files;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("destination").required(true).multiple(true))]
pub(super) struct Edited {
    /// The diagram to change
    pub(super) file: PathBuf,
    /// Where to write the result
    #[arg(short, long, value_name = "OUT", group = "destination")]
    output: Option<PathBuf>,
    /// Overwrite the input
    #[arg(long, group = "destination", conflicts_with = "output")]
    in_place: bool,
    /// Say what would change, and write nothing
    #[arg(long, group = "destination")]
    dry_run: bool,
    /// Keep an edit even if it adds errors
    #[arg(long)]
    allow_problems: bool,
    #[command(flatten)]
    settings: SettingsOptions,
}

impl Edited {
    /// Opens the file, once it is clear that the result has somewhere to go.
    pub(super) fn open(&self) -> Result<(Editor, Source), Failure> {
        Format::named_by(self.destination())?;
        if let Some(output) = &self.output {
            files::require_apart(&self.file, output)?;
            files::require_folder(output)?;
        }
        let (model, source) = document::open(&self.file)?;
        let options = self.settings.for_file(&self.file)?.options.with_problems_allowed(self.allow_problems);
        Ok((options.editor(model), source))
    }

    pub(super) fn apply(&self, editor: &mut Editor, source: &Source, batch: &[Operation]) -> Result<String, Failure> {
        apply(editor, self.format(source)?, batch)
    }

    fn format(&self, source: &Source) -> Result<Format, Failure> {
        Ok(Format::named_by(self.destination())?.unwrap_or(source.format()))
    }

    /// Writes the result, and then prints `words`.
    pub(super) fn finish(&self, editor: &Editor, source: &mut Source, words: &str) -> Result<(), Failure> {
        let destination = self.destination();
        if self.dry_run {
            return files::print(words);
        }
        source.write(editor.model(), self.format(source)?, destination)?;
        files::print_beside(destination, words)
    }

    pub(super) fn overwrites_input(&self) -> bool {
        self.in_place && !files::is_standard_stream(&self.file)
    }

    pub(super) fn destination(&self) -> &Path {
        self.output.as_deref().unwrap_or(&self.file)
    }
}

/// Carries out a batch, unless the output is an outline that could not show what it does.
pub(super) fn apply(editor: &mut Editor, output: Format, batch: &[Operation]) -> Result<String, Failure> {
    let is_json = output == Format::Json;
    let outline = |editor: &Editor| {
        is_json.then(|| Outline::of(editor.model(), editor.extensions()).ok().map(|(outline, _)| outline))
    };
    let before = outline(editor);
    let outcome = editor.apply(batch)?;
    let is_raw = |operation: &Operation| {
        let namespace = match operation {
            Operation::SetVendorAttribute(operation) => &operation.namespace,
            Operation::SetVendorElement(operation) => &operation.namespace,
            _ => return false,
        };
        !Engine::of(editor.model()).is_some_and(|engine| engine.namespaces().contains(&namespace.as_str()))
    };
    if is_json && !outcome.changes().is_empty() && (batch.iter().any(is_raw) || outline(editor) == before) {
        return Err(Failure::refused(
            "an outline cannot hold this change, as it holds no vendor data but its engine's; write a `.bpmn` file",
        ));
    }
    Ok(outcome.report().to_string())
}
