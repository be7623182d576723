//! How slow work is watched and stopped.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::error::{Error, Result};

/// A step that takes long enough to tell a user about. One that counts ends with `done == total`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// Weights are about to be downloaded.
    #[non_exhaustive]
    WillDownload {
        /// The Hugging Face repository.
        repo: String,
        /// The size of what is missing.
        bytes: u64,
        /// Where it goes.
        folder: PathBuf,
    },
    /// Weights are arriving.
    #[non_exhaustive]
    Downloading {
        /// Bytes so far.
        done: u64,
        /// Bytes in all.
        total: u64,
    },
    /// Weights are being quantised, which happens once.
    #[non_exhaustive]
    Quantising {
        /// Parameters so far.
        done: u64,
        /// Parameters in all.
        total: u64,
    },
    /// Another process is downloading or quantising the same weights.
    Waiting,
    /// The quantised weights are being read into memory.
    Loading,
    /// The system text and the fixed messages are being computed, to be kept on disk.
    #[non_exhaustive]
    ComputingPrefix {
        /// Tokens so far.
        done: u64,
        /// Tokens that were not kept.
        total: u64,
    },
    /// They could not be kept, so the next process computes them again. The call goes on.
    #[non_exhaustive]
    PrefixNotKept {
        /// The folder, and what went wrong there.
        cause: String,
    },
}

/// How often a thread that waits checks whether the call was cancelled.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(100);

pub(crate) type Listener = Arc<dyn Fn(Progress) + Send + Sync>;

/// Whoever is waiting for the work.
pub(crate) struct Caller<'a> {
    pub(crate) listener: &'a Listener,
    pub(crate) is_gone: &'a (dyn Fn() -> bool + Sync),
}

impl Caller<'_> {
    pub(crate) fn report(&self, event: Progress) {
        (self.listener)(event);
    }

    pub(crate) fn check_cancelled(&self) -> Result<()> {
        if (self.is_gone)() { Err(Error::Cancelled) } else { Ok(()) }
    }
}
