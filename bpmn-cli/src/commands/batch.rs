//! The inputs and outputs of a command that makes one file from each of several.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clap::ArgGroup;

use super::document::Format;
use crate::failure::Failure;
use crate::{files, parallel};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("destination").required(true))]
pub(super) struct Batch {
    /// The diagrams to read
    #[arg(required = true, value_name = "FILE")]
    pub(super) files: Vec<PathBuf>,
    /// Where to write a single result; its extension names the format
    #[arg(short, long, value_name = "OUT", group = "destination")]
    pub(super) output: Option<PathBuf>,
    /// The folder for the results, which is created if need be
    #[arg(long, value_name = "DIR", group = "destination")]
    pub(super) out_dir: Option<PathBuf>,
    /// Overwrite each input
    #[arg(long, group = "destination")]
    pub(super) in_place: bool,
}

impl Batch {
    /// Calls `work` with each input and its output. Results in a folder get the extension of `format`.
    pub(super) fn run(
        &self,
        format: Format,
        work: impl Fn(&Path, &Path) -> Result<(), Failure> + Sync,
    ) -> Result<(), Failure> {
        let jobs = self.jobs(|_| format)?;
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

    /// Each input with its output. No output is an input, or the output of another.
    pub(super) fn jobs(&self, format: impl Fn(&Path) -> Format) -> Result<Vec<(&Path, PathBuf)>, Failure> {
        if self.output.is_some() && self.files.len() > 1 {
            return Err(Failure::input("-o takes the result of one file; use --out-dir for several"));
        }
        let (mut jobs, mut sources) = (Vec::new(), HashMap::new());
        for input in &self.files {
            let in_folder = self.out_dir.as_ref().map(|folder| folder.join(output_name(input, format(input))));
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
        self.out_dir
            .iter()
            .try_for_each(|folder| std::fs::create_dir_all(folder).map_err(|error| files::fault(folder, error)))?;
        Ok(jobs)
    }
}

fn output_name(input: &Path, format: Format) -> PathBuf {
    let stem = Path::new(input.file_stem().filter(|_| !files::is_standard_stream(input)).unwrap_or("stdin".as_ref()));
    // `.bpmn20.xml` is one extension.
    let is_double = stem.extension().is_some_and(|inner| inner.eq_ignore_ascii_case("bpmn20"));
    let mut name = stem.file_stem().filter(|_| is_double).unwrap_or(stem.as_os_str()).to_owned();
    name.push(format!(".{}", format.extension()));
    name.into()
}
