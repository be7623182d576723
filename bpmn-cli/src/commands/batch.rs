//! The inputs and outputs of a command that makes one file from each of several.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clap::ArgGroup;

use super::document::{Format, Source};
use crate::failure::Failure;
use crate::files::{self, Inputs};
use crate::parallel;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("destination").required(true))]
pub(super) struct Batch {
    /// The diagrams to read, or folders of them
    #[arg(required = true, value_name = "FILE")]
    pub(super) files: Vec<PathBuf>,
    /// Where to write a single result; its extension names the format
    #[arg(short, long, value_name = "OUT", group = "destination")]
    pub(super) output: Option<PathBuf>,
    /// The folder for the results, which get the tree of a folder that was read
    #[arg(long, value_name = "DIR", group = "destination")]
    pub(super) out_dir: Option<PathBuf>,
    /// Overwrite each input
    #[arg(long, group = "destination")]
    pub(super) in_place: bool,
}

impl Batch {
    /// Calls `work` with each input and its output. `name` gives that of a result in a folder.
    pub(super) fn run(
        &self,
        name: impl Fn(&Path) -> PathBuf,
        work: impl Fn(&Path, &Path) -> Result<(), Failure> + Sync,
    ) -> Result<(), Failure> {
        let inputs = self.inputs()?;
        let jobs = self.jobs(&inputs, name)?;
        if let [(input, output)] = &jobs[..] {
            return work(input, output);
        }
        // One bad file does not stop the others.
        let mut failed = 0;
        let count = |_: &_, result: Result<(), Failure>| {
            failed += usize::from(result.map_err(|failure| failure.report()).is_err());
            Ok(())
        };
        parallel::each(&jobs, |(input, output)| work(input, output), count)?;
        match failed {
            0 => Ok(()),
            failed => {
                Err(Failure::input(format_args!("{failed} of {} files failed; the others were written", jobs.len())))
            }
        }
    }

    /// The format of a result whose name says none.
    pub(super) fn unnamed_format(&self, source: &Source) -> Format {
        if self.in_place { source.format() } else { Format::Bpmn }
    }

    /// The files to read. Earlier results in a folder inside them are not among them.
    pub(super) fn inputs(&self) -> Result<Inputs, Failure> {
        Inputs::of(&self.files, self.out_dir.as_deref())
    }

    /// Each input with its output. No output is an input, or the output of another.
    pub(super) fn jobs<'i>(
        &self,
        inputs: &'i Inputs,
        name: impl Fn(&Path) -> PathBuf,
    ) -> Result<Vec<(&'i Path, PathBuf)>, Failure> {
        if self.output.is_some() && inputs.diagrams.len() > 1 {
            return Err(Failure::input("-o takes the result of one file; use --out-dir for several"));
        }
        let (mut jobs, mut sources) = (Vec::new(), HashMap::new());
        for files::Input { path: input, below } in &inputs.diagrams {
            let in_folder = self.out_dir.as_ref().map(|folder| folder.join(below).join(name(input)));
            let output = self.output.clone().or(in_folder).unwrap_or_else(|| input.clone());
            if !self.in_place {
                files::require_apart(input, &output)?;
            }
            if let Some(other) = sources.insert(output.clone(), input) {
                return Err(files::fault(
                    &output,
                    format_args!("would be the result of both {} and {}", other.display(), input.display()),
                ));
            }
            jobs.push((input.as_path(), output));
        }
        for folder in jobs.iter().filter_map(|(_, output)| output.parent()).filter(|_| self.out_dir.is_some()) {
            std::fs::create_dir_all(folder).map_err(|error| files::fault(folder, error))?;
        }
        Ok(jobs)
    }
}

/// The name of a result that is still the same file: the input's own, if that says this format.
pub(super) fn kept_name(input: &Path, format: Format) -> PathBuf {
    let fits = Format::named_by(input).is_ok_and(|named| named == Some(format));
    input.file_name().filter(|_| fits).map_or_else(|| converted_name(input, format), PathBuf::from)
}

/// The input's name with the extension of a format.
pub(super) fn converted_name(input: &Path, format: Format) -> PathBuf {
    let stem = Path::new(input.file_stem().filter(|_| !files::is_standard_stream(input)).unwrap_or("stdin".as_ref()));
    // `.bpmn20.xml` is one extension.
    let is_double = stem.extension().is_some_and(|inner| inner.eq_ignore_ascii_case("bpmn20"));
    let mut name = stem.file_stem().filter(|_| is_double).unwrap_or(stem.as_os_str()).to_owned();
    name.push(format!(".{}", format.extension()));
    name.into()
}
