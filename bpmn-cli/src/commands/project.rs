//! Reads the files of a project.

use std::path::{Path, PathBuf};

use bpmn::project::{Exports, Project};

use super::document::{self, Format};
use super::settings::SettingsOptions;
use crate::failure::Failure;
use crate::files::{self, Inputs, Seen};
use crate::parallel;

/// A project, and what became of its files.
#[derive(Default)]
pub(super) struct Loaded {
    pub(super) project: Project,
    pub(super) seen: Seen,
    /// Why each diagram could not be read that the settings do not ignore.
    pub(super) failures: Vec<Failure>,
}

impl Loaded {
    /// Reads the diagrams, and names each by its path from `root`.
    pub(super) fn of(inputs: &Inputs, root: &Path, settings: &SettingsOptions) -> Result<Self, Failure> {
        let mut loaded = Self::default();
        let name = |path: &Path| files::name(path.strip_prefix(root).unwrap_or(path));
        let read = |input: &files::Input| (settings.for_file(&input.path), document::open(&input.path));
        parallel::each(&inputs.diagrams, read, |input, (settings, opened)| {
            match (settings?, opened) {
                (settings, Ok((model, source))) => {
                    loaded.seen.extend(source.seen);
                    loaded.project.add_diagram(name(&input.path), model, settings.options);
                }
                (settings, Err(_)) if settings.ignores_unreadable && input.path.is_file() => {}
                (_, Err(failure)) => {
                    loaded.project.add_unreadable(name(&input.path), failure.cause());
                    loaded.failures.push(failure);
                }
            }
            Ok(())
        })?;
        Ok(loaded)
    }

    /// Reports the files that could not be read, and fails if there are any.
    pub(super) fn finish(&self) -> Result<(), Failure> {
        self.failures.iter().for_each(|failure| _ = failure.report());
        if self.failures.is_empty() { Ok(()) } else { Err(Failure::reported(2)) }
    }

    /// The path and the bytes of each file of a plan. A new one is noted as absent, so that it overwrites nothing.
    pub(super) fn outputs(
        &mut self,
        plan: &bpmn::project::Plan,
        root: &Path,
    ) -> Result<Vec<(PathBuf, Vec<u8>)>, Failure> {
        let mut outputs = Vec::new();
        for planned in plan.files() {
            let path = root.join(planned.file());
            if Format::named_by(&path)? != Some(Format::Bpmn) {
                return Err(files::fault(&path, "only BPMN files can be changed together"));
            } else if planned.is_new() && path.exists() {
                return Err(files::fault(&path, "exists; name another file"));
            } else if planned.is_new() {
                self.seen.note_absent(&path);
            }
            outputs.push((path, bpmn::xml::write(planned.model())));
        }
        Ok(outputs)
    }
}

pub(super) fn resource(path: &Path) -> Result<Exports, Failure> {
    Exports::of_resource(&files::name(path), &files::read(path)?).map_err(|error| files::fault(path, error))
}
