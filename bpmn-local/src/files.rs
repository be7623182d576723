//! File operations whose errors name the path.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::progress::{Caller, POLL_INTERVAL, Progress};

pub(crate) fn read_text(path: &Path) -> Result<String> {
    fs::read_to_string(path).map_err(Error::io(path))
}

/// Returns the files of a folder that have this extension, sorted by name.
pub(crate) fn files_in(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder).map_err(Error::io(folder))?.flatten().map(|entry| entry.path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect();
    paths.sort();
    Ok(paths)
}

/// Locks `path` until the returned file is dropped. Waits while another process holds the lock.
pub(crate) fn lock(path: &Path, caller: &Caller) -> Result<File> {
    let file = File::create(path).map_err(Error::io(path))?;
    let mut reported = false;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(cause)) => return Err(Error::io(path)(cause)),
            Err(TryLockError::WouldBlock) => caller.check_cancelled()?,
        }
        if !std::mem::replace(&mut reported, true) {
            caller.report(Progress::Waiting);
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}
