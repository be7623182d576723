//! The baseline of a run: the problems that are not reported, or that are to be stored.

use std::path::{Path, PathBuf};

use bpmn::project::{Baseline, Finding};

use crate::commands::settings::path_from;
use crate::failure::Failure;
use crate::files;

#[derive(clap::Args)]
pub(super) struct BaselineOptions {
    /// Report only the problems that this baseline does not list
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// List all present problems in this baseline, and report none
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
}

#[derive(Default)]
pub(super) struct Known {
    /// The baseline's file. Those that it lists are named from its folder, so that any folder can be the current one.
    path: Option<PathBuf>,
    baseline: Baseline,
    is_written: bool,
    /// The files that were checked, and how many of their problems were known.
    checked: Vec<String>,
    pub(super) count: usize,
}

impl Known {
    pub(super) fn of(BaselineOptions { baseline, write_baseline }: &BaselineOptions) -> Result<Self, Failure> {
        let read = |path: &Path| Baseline::parse(&files::read_text(path)?).map_err(|error| files::fault(path, error));
        write_baseline.as_deref().map(files::require_folder).transpose()?;
        let (path, is_written) = (baseline.clone().or(write_baseline.clone()), write_baseline.is_some());
        Ok(Self {
            path,
            is_written,
            baseline: baseline.as_deref().map(read).transpose()?.unwrap_or_default(),
            ..Self::default()
        })
    }

    /// Keeps those of a file's problems that are new. `finding` makes the finding for one under a name for the file.
    pub(super) fn retain_new<P>(&mut self, file: &Path, problems: &mut Vec<P>, finding: impl Fn(&str, &P) -> Finding) {
        let Some(baseline) = &self.path else { return };
        let (name, before) = (files::name(&path_from(baseline, file)), problems.len());
        if self.is_written {
            problems.drain(..).for_each(|problem| self.baseline.add(&finding(&name, &problem)));
        } else {
            problems.retain(|problem| !self.baseline.take(&finding(&name, problem)));
            self.checked.push(name);
        }
        self.count += before - problems.len();
    }

    /// How many listed problems the checked files no longer have.
    pub(super) fn mended(&self) -> usize {
        self.checked.iter().map(|file| self.baseline.remaining(file)).sum()
    }

    pub(super) fn finish(&self) -> Result<(), Failure> {
        match self.path.as_ref().filter(|_| self.is_written) {
            Some(path) => files::write(path, self.baseline.to_string().as_bytes()),
            None => Ok(()),
        }
    }
}
