//! Replaces a file in one step, by renaming a finished copy over it.

use std::fs::{self, File, TryLockError};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use same_file::Handle;
use tempfile::NamedTempFile;

use super::{access, tell_notes};

/// Our own processes hold a lock for one write. A longer one is another program's, such as `flock FILE bpmn ...`.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// As many symbolic links as Linux follows.
const MOST_LINKS: usize = 40;

/// What a file must hold if it is to be replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Expected {
    Anything,
    NoFile,
    /// The hash of its bytes.
    Content(u64),
}

impl Expected {
    pub(super) fn bytes(bytes: &[u8]) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(bytes);
        Self::Content(hasher.finish())
    }
}

/// Writes a file if it is as expected, and returns whether it was. Of several processes that expect the same, one wins.
pub(super) fn replace(path: &Path, bytes: &[u8], expected: Expected) -> io::Result<bool> {
    let existing = fs::metadata(path).ok();
    match &existing {
        // A device or a pipe cannot be renamed over.
        Some(existing) if !existing.is_file() => return fs::write(path, bytes).map(|()| true),
        Some(existing) if existing.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        _ => {}
    }
    let target = real_path(path)?;
    let (copy, losses) = copy_beside(&target, bytes)?;
    let is_written = match expected {
        Expected::Anything => copy.persist(&target).map(|_| true)?,
        Expected::NoFile => persist_as_new(copy, &target)?.is_none(),
        Expected::Content(_) => {
            let Some(mut locked) = lock(&target)? else { return Ok(false) };
            let mut present = Vec::new();
            locked.as_file_mut().read_to_end(&mut present)?;
            // The lock is held until after the rename.
            Expected::bytes(&present) == expected && copy.persist(&target).map(|_| true)?
        }
    };
    if is_written {
        tell_notes(path, losses.into_iter().chain(existing.as_ref().and_then(access::note_on_hard_links)));
    }
    Ok(is_written)
}

/// Writes what could not replace a file under a free name beside it, such as `order.unsaved.bpmn`, and returns that.
pub(super) fn keep_beside(path: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
    let (mut copy, _) = copy_beside(path, bytes)?;
    let mut number = 1;
    loop {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(if number == 1 { ".unsaved".to_owned() } else { format!(".unsaved-{number}") });
        if let Some(extension) = path.extension() {
            name.push(".");
            name.push(extension);
        }
        let kept = path.with_file_name(name);
        match persist_as_new(copy, &kept)? {
            Some(unused) => copy = unused,
            None => return Ok(kept),
        }
        number += 1;
    }
}

/// The path behind all symbolic links, so that a link stays one. The file itself need not exist.
pub(super) fn real_path(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(path) };
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return path.canonicalize().or_else(|_| Ok(folder.canonicalize()?.join(name))),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// A temporary file with these bytes and the access rights of `original`, and a note on each that could not be copied.
fn copy_beside(original: &Path, bytes: &[u8]) -> io::Result<(NamedTempFile, Vec<String>)> {
    let absolute = std::path::absolute(original)?;
    let folder = absolute.parent().unwrap_or(&absolute);
    let mut builder = tempfile::Builder::new();
    builder.prefix(".bpmn-");
    let Ok(metadata) = fs::metadata(original) else {
        // A new file gets the user's usual permissions.
        let mut copy = builder.make_in(folder, |path| File::create_new(path))?;
        return copy.write_all(bytes).map(|()| (copy, Vec::new()));
    };
    let mut copy = builder.make_in(folder, access::create_private)?;
    copy.write_all(bytes)?;
    let losses = access::copy(&real_path(original)?, &metadata, copy.as_file())?;
    copy.as_file().sync_all()?;
    Ok((copy, losses))
}

/// Gives a temporary file its name, or returns it if the name is taken.
fn persist_as_new(copy: NamedTempFile, path: &Path) -> io::Result<Option<NamedTempFile>> {
    match copy.persist_noclobber(path) {
        Ok(_) => Ok(None),
        Err(failed) if failed.error.kind() == io::ErrorKind::AlreadyExists => Ok(Some(failed.file)),
        Err(failed) => Err(failed.error),
    }
}

/// Opens a file and locks it, if it exists. Where no lock can be had, only the comparison of its content guards it.
fn lock(path: &Path) -> io::Result<Option<Handle>> {
    let deadline = Instant::now() + LONGEST_WAIT;
    loop {
        let file = match Handle::from_path(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => opened?,
        };
        let is_busy = matches!(file.as_file().try_lock(), Err(TryLockError::WouldBlock));
        // Whoever had the lock may have put another file in this one's place.
        if !is_busy && Handle::from_path(path)? == file || Instant::now() > deadline {
            return Ok(Some(file));
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}
