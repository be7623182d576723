//! Keeps an agent inside its folders, and from overwriting what it has not seen.

use std::path::{Component, Path, PathBuf};

use crate::failure::Failure;
use crate::files::{self, Seen};

const EXTENSIONS: [&str; 4] = ["bpmn", "bpmn2", "xml", "json"];

/// A listing stops here, and says so.
const MOST_LISTED: usize = 200;

pub(super) struct Folders {
    roots: Vec<PathBuf>,
    /// Each file as the agent last saw it.
    seen: Seen,
}

impl Folders {
    pub(super) fn new(folders: &[PathBuf]) -> Result<Self, Failure> {
        let root = |folder: &PathBuf| {
            folder
                .canonicalize()
                .ok()
                .filter(|root| root.is_dir())
                .ok_or_else(|| files::fault(folder, "is not a folder"))
        };
        Ok(Self { roots: folders.iter().map(root).collect::<Result<_, _>>()?, seen: Seen::default() })
    }

    /// The folder at which relative paths start.
    pub(super) fn first(&self) -> &Path {
        &self.roots[0]
    }

    /// The real path of a folder that exists.
    pub(super) fn folder(&self, given: &str) -> Result<PathBuf, Failure> {
        Some(self.inside(given)?)
            .filter(|real| real.is_dir())
            .ok_or_else(|| files::fault(given.as_ref(), "is not a folder"))
    }

    /// The real path of anything in the folders, which need not exist.
    pub(super) fn inside(&self, given: &str) -> Result<PathBuf, Failure> {
        let real = real_path(&self.roots[0].join(given));
        // One answer for both, so that it tells nothing about the rest of the disk.
        let Some(real) = real.filter(|real| self.roots.iter().any(|root| real.starts_with(root))) else {
            let roots: Vec<_> = self.roots.iter().map(|root| root.display().to_string()).collect();
            return Err(files::fault(given.as_ref(), format_args!("is not in a folder under {}", roots.join(" or "))));
        };
        Ok(real)
    }

    /// The real path of an event log that exists.
    pub(super) fn log(&self, given: &str) -> Result<PathBuf, Failure> {
        Some(self.inside(given)?)
            .filter(|real| real.is_file() && has_extension(real, &["xes", "csv", "tsv", "gz"]))
            .ok_or_else(|| files::fault(given.as_ref(), "is no event log; give a `.xes`, `.csv`, `.tsv` or `.gz` file"))
    }

    /// The real path of a diagram, which need not exist.
    pub(super) fn resolve(&self, given: &str) -> Result<PathBuf, Failure> {
        let real = self.inside(given)?;
        if !has_extension(&real, &EXTENSIONS) || real.exists() && !real.is_file() {
            return Err(files::fault(
                given.as_ref(),
                "is no diagram; give a `.bpmn`, `.bpmn2`, `.xml` or `.json` file",
            ));
        }
        Ok(real)
    }

    pub(super) fn note(&mut self, path: &Path, bytes: &[u8]) {
        self.seen.note(path, bytes);
    }

    /// Notes a file unless it is known. A glance at a changed file must not allow overwriting it.
    pub(super) fn note_if_new(&mut self, path: &Path, bytes: &[u8]) {
        if !self.seen.knows(path) {
            self.seen.note(path, bytes);
        }
    }

    /// Refuses a file that is no longer as the agent saw it.
    pub(super) fn require_unchanged(&self, path: &Path, bytes: &[u8]) -> Result<(), Failure> {
        if self.seen.has_changed(path, bytes) { Err(changed(path)) } else { Ok(()) }
    }

    /// Writes a file that is still as the agent saw it. A refused result is not kept, since the agent can make it again.
    pub(super) fn write(&mut self, path: &Path, bytes: &[u8]) -> Result<(), Failure> {
        if self.seen.try_write(path, bytes)? { Ok(()) } else { Err(changed(path)) }
    }

    /// Writes a file that does not exist.
    pub(super) fn create(&mut self, path: &Path, bytes: &[u8]) -> Result<(), Failure> {
        self.seen.note_absent(path);
        self.write(path, bytes)
    }

    /// The BPMN files in the folders, one a line. Links, and what is hidden or ignored, are left out.
    pub(super) fn list(&self) -> String {
        let mut paths = self
            .roots
            .iter()
            .flat_map(|root| files::walk(root))
            .filter(|path| files::has_ending(path, &files::DIAGRAMS));
        let line = |path: PathBuf| format!("{}\n", path.strip_prefix(&self.roots[0]).unwrap_or(&path).display());
        match paths.by_ref().take(MOST_LISTED).map(line).collect::<String>() {
            none if none.is_empty() => "There are no BPMN files yet.".into(),
            some if paths.next().is_some() => some + "and more",
            all => all,
        }
    }
}

fn changed(path: &Path) -> Failure {
    files::fault(path, "has changed on disk since it was read, and was not overwritten; read it again")
}

/// Follows the links in the part of a path that exists. The rest may only lead down.
fn real_path(path: &Path) -> Option<PathBuf> {
    // A link that leads nowhere exists, and has no real path.
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok())?;
    path.strip_prefix(existing).ok()?.components().try_fold(existing.canonicalize().ok()?, |real, part| match part {
        Component::Normal(name) => Some(real.join(name)),
        _ => None,
    })
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}
