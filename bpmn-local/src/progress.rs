//! Progress reports and cancellation for slow work.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::error::{Error, Result};

/// A progress event from a slow step of preparing the local language model, for showing to a user. In a step that has
/// `done` and `total`, the last event has `done == total`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// The language model's files are about to be downloaded from Hugging Face.
    #[non_exhaustive]
    WillDownload {
        /// The Hugging Face repository that is downloaded, as `OWNER/NAME`.
        repo: String,
        /// The total size of the files to download, in bytes.
        bytes: u64,
        /// The cache folder in which the downloaded files are stored.
        folder: PathBuf,
    },
    /// The language model's files are being downloaded.
    #[non_exhaustive]
    Downloading {
        /// The number of bytes downloaded so far.
        done: u64,
        /// The total number of bytes to download.
        total: u64,
    },
    /// The model's weights are being quantised. The result is cached, so this happens once for each model.
    #[non_exhaustive]
    Quantising {
        /// The number of model parameters quantised so far.
        done: u64,
        /// The total number of model parameters to quantise.
        total: u64,
    },
    /// Another process is downloading or quantising the same language model, and this process waits for it to finish.
    Waiting,
    /// The language model's quantised weights are being read into memory.
    Loading,
    /// The model is processing the start of the prompt that many requests share (the system prompt and any few-shot
    /// examples), to cache the result on disk.
    #[non_exhaustive]
    ComputingPrefix {
        /// How many tokens of the prompt prefix (the start of the prompt that many requests share) the language model
        /// has processed so far.
        done: u64,
        /// How many tokens of the prompt prefix (the start of the prompt that many requests share) the language model
        /// has to process in all, not counting those that were already cached.
        total: u64,
    },
    /// The language model's key-value cache for the prompt prefix (the start of the prompt that many requests share)
    /// could not be saved to disk, so the next process has to compute it again. The current request still goes on.
    #[non_exhaustive]
    PrefixNotKept {
        /// A message that names the cache folder and says why writing to it failed.
        cause: String,
    },
}

/// How often a thread that waits checks whether the call was cancelled.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(100);

pub(crate) type Listener = Arc<dyn Fn(Progress) + Send + Sync>;

/// The link from the worker thread to the caller, which receives progress events and may cancel the call.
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
