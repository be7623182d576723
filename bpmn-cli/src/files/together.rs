//! Writes several files, so that all change or none does.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Seen, fault, name};
use crate::failure::Failure;

/// Writes each file that is still as `seen` has it, and calls `written` after each. If one fails, or `written` does, those
/// before it are put back. Each file is replaced in one step, so even a kill leaves none half written.
pub(crate) fn write_together(
    seen: &mut Seen,
    files: &[(PathBuf, Vec<u8>)],
    mut written: impl FnMut(&Path) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mut done = Vec::new();
    let outcome = files.iter().try_for_each(|(path, bytes)| {
        let old = path.exists().then(|| super::read(path)).transpose()?;
        super::create_folder_for(path)?;
        if !seen.try_write(path, bytes)? {
            return Err(fault(path, "has changed on disk since it was read"));
        }
        done.push((path, old));
        written(path)
    });
    let Err(failure) = outcome else { return Ok(()) };
    let mut restore = |path: &Path, old: Option<Vec<u8>>| match old {
        Some(bytes) => seen.try_write(path, &bytes).unwrap_or(false),
        None => fs::remove_file(path).is_ok(),
    };
    let stuck: Vec<_> = done.into_iter().filter_map(|(path, old)| (!restore(path, old)).then(|| name(path))).collect();
    Err(Failure::input(match &stuck[..] {
        [] => format!("{failure}\nEvery file is as it was before."),
        _ => format!("{failure}\nThese files were changed, and could not be put back: {}", stuck.join(", ")),
    }))
}
