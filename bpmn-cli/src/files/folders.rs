//! The diagrams, decisions and forms in folders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::fault;
use crate::failure::Failure;

/// The endings of the files that a folder is searched for.
pub(crate) const DIAGRAMS: [&str; 3] = [".bpmn", ".bpmn2", ".bpmn20.xml"];
pub(crate) const RESOURCES: [&str; 3] = [".dmn", ".dmn11.xml", ".form"];

/// The files that some arguments stand for.
#[derive(Default)]
pub(crate) struct Inputs {
    pub(crate) diagrams: Vec<Input>,
    pub(crate) resources: Vec<PathBuf>,
    pub(crate) has_folder: bool,
}

pub(crate) struct Input {
    pub(crate) path: PathBuf,
    /// The folders between the one that was named and the file.
    pub(crate) below: PathBuf,
}

impl Inputs {
    /// A file stands for itself, and a folder for what [`walk`] finds in it, but for what is in `skipped`.
    pub(crate) fn of(paths: &[PathBuf], skipped: Option<&Path>) -> Result<Self, Failure> {
        let skipped = skipped.and_then(|folder| folder.canonicalize().ok());
        let mut inputs = Self { has_folder: paths.iter().any(|path| path.is_dir()), ..Self::default() };
        for given in paths {
            if !given.is_dir() {
                inputs.diagrams.push(Input { path: given.clone(), below: PathBuf::new() });
                continue;
            }
            let skipped = skipped.as_ref().filter(|it| given.canonicalize().is_ok_and(|given| !given.starts_with(it)));
            for found in walk(given) {
                if skipped.is_some_and(|skipped| found.canonicalize().is_ok_and(|real| real.starts_with(skipped))) {
                    continue;
                }
                let below =
                    found.parent().and_then(|folder| folder.strip_prefix(given).ok()).unwrap_or("".as_ref()).to_owned();
                let path = found.strip_prefix(".").unwrap_or(&found).to_owned();
                if has_ending(&path, &RESOURCES) {
                    inputs.resources.push(path);
                } else {
                    inputs.diagrams.push(Input { path, below });
                }
            }
        }
        // Folders may overlap, and a process must not be taken for its own duplicate.
        if inputs.has_folder && paths.len() > 1 {
            let mut seen = HashSet::new();
            inputs.diagrams.retain(|input| seen.insert(input.path.canonicalize().unwrap_or(input.path.clone())));
        }
        match paths.first() {
            Some(folder) if inputs.diagrams.is_empty() => {
                Err(fault(folder, "has no BPMN files that are not hidden or ignored"))
            }
            _ => Ok(inputs),
        }
    }
}

pub(crate) fn has_ending(path: &Path, endings: &[&str]) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}

/// The name of a file in a project and in reports for programs.
pub(crate) fn name(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The diagrams and resources in a folder and below, in the order of their names. It leaves out links, and what is hidden, in a
/// `.gitignore`, or built. A folder that cannot be listed is among them, so that reading it reports why.
pub(crate) fn walk(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_source = |entry: &ignore::DirEntry| !matches!(entry.file_name().to_str(), Some("node_modules" | "target"));
    let mut builder = ignore::WalkBuilder::new(folder);
    builder.require_git(false).sort_by_file_name(Ord::cmp).filter_entry(is_source);
    builder.build().filter_map(|entry| match entry {
        Ok(entry) => {
            let is_wanted = has_ending(entry.path(), &DIAGRAMS) || has_ending(entry.path(), &RESOURCES);
            (is_wanted && entry.file_type()?.is_file()).then(|| entry.into_path())
        }
        Err(ignore::Error::WithPath { path, .. }) => Some(path).filter(|path| path.is_dir()),
        Err(_) => None,
    })
}
