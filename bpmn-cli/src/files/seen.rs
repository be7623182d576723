//! Keeps a command from overwriting what someone else saved while it worked.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::replace::{Expected, keep_beside, real_path, replace};
use super::{is_standard_stream, unwritable};
use crate::failure::Failure;

/// What some files held when they were last read or written.
#[derive(Default)]
pub(crate) struct Seen(HashMap<PathBuf, Expected>);

impl Seen {
    /// Notes what a file holds.
    pub(crate) fn note(&mut self, path: &Path, bytes: &[u8]) {
        self.0.extend(key(path).map(|key| (key, Expected::bytes(bytes))));
    }

    pub(crate) fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Notes that there is no such file.
    pub(crate) fn note_absent(&mut self, path: &Path) {
        self.0.extend(key(path).map(|key| (key, Expected::NoFile)));
    }

    /// Notes the present state of a file that will be written later, unless it is known.
    pub(crate) fn watch(&mut self, path: &Path) {
        if self.knows(path) || is_standard_stream(path) {
            return;
        }
        if !path.exists() {
            self.note_absent(path);
        } else if let Some(bytes) = path.is_file().then(|| super::read(path).ok()).flatten() {
            self.note(path, &bytes);
        }
    }

    pub(crate) fn knows(&self, path: &Path) -> bool {
        self.expected(path) != Expected::Anything
    }

    /// Whether a file that now holds these bytes was noted with others.
    pub(crate) fn has_changed(&self, path: &Path, bytes: &[u8]) -> bool {
        self.knows(path) && self.expected(path) != Expected::bytes(bytes)
    }

    /// Writes a file unless it has changed since it was noted, and returns whether it did.
    pub(crate) fn try_write(&mut self, path: &Path, bytes: &[u8]) -> Result<bool, Failure> {
        let is_written = match self.expected(path) {
            Expected::Anything => super::write(path, bytes).map(|()| true)?,
            expected => replace(path, bytes, expected).map_err(|error| unwritable(path, &error))?,
        };
        if is_written {
            self.note(path, bytes);
        }
        Ok(is_written)
    }

    /// Writes a file. If it has changed since it was noted, this fails, and the bytes are kept in a file beside it.
    pub(crate) fn write(&mut self, path: &Path, bytes: &[u8]) -> Result<(), Failure> {
        if self.try_write(path, bytes)? {
            return Ok(());
        }
        let kept = keep_beside(path, bytes).map_err(|error| unwritable(path, &error))?;
        self.note(&kept, bytes);
        Err(Failure::changed(kept).in_file(path))
    }

    fn expected(&self, path: &Path) -> Expected {
        key(path).and_then(|key| self.0.get(&key).copied()).unwrap_or(Expected::Anything)
    }
}

/// The same for every spelling of a path.
fn key(path: &Path) -> Option<PathBuf> {
    real_path(path).ok().filter(|_| !is_standard_stream(path))
}
