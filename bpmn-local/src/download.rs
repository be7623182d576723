//! Fetching a model from Hugging Face.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::time::Duration;

use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use hf_hub::{HFClient, HFError, HFRepository, RepoTypeModel};
use serde::Deserialize;

use crate::config::Config;
use crate::error::{Error, Result};
use crate::progress::{Caller, Listener, Progress};
use crate::weights::{CONFIG, TOKENIZER};

const INDEX: &str = "model.safetensors.index.json";
const SINGLE: &str = "model.safetensors";

type Repo = HFRepository<RepoTypeModel>;

#[derive(Clone, Debug)]
pub(crate) struct Hub {
    /// Laid out as Hugging Face's own clients do, so that they can share it.
    pub(crate) folder: PathBuf,
    pub(crate) endpoint: Option<String>,
}

#[derive(Deserialize)]
struct Index {
    weight_map: BTreeMap<String, String>,
}

impl Hub {
    /// The folder with the repository's configuration, tokenizer and weights. Only what is missing is fetched.
    pub(crate) fn download(&self, owner: &str, name: &str, caller: &Caller) -> Result<PathBuf> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::other)?;
        runtime.block_on(async {
            let client = HFClient::builder().cache_dir(&self.folder).retry_max_attempts(2);
            let client = self.endpoint.iter().fold(client, |client, endpoint| client.endpoint(endpoint));
            let repo = client.build().map_err(|cause| self.explain(cause))?.model(owner, name);
            let mut work = pin!(self.fetch_all(&repo, caller));
            loop {
                match tokio::time::timeout(Duration::from_millis(100), &mut work).await {
                    Ok(result) => return result,
                    Err(_) => caller.still_waits()?,
                }
            }
        })
    }

    async fn fetch_all(&self, repo: &Repo, caller: &Caller<'_>) -> Result<PathBuf> {
        let read = |path: &Path| fs::read_to_string(path).map_err(Error::io(path));
        let config = fetch_small(repo, CONFIG, "main").await.map_err(|cause| match cause {
            HFError::EntryNotFound { .. } => Error::UnknownRepo(format!("no repository of that name has a {CONFIG}")),
            other => self.explain(other),
        })?;
        // Before gigabytes are spent on it.
        Config::parse(&read(&config)?)?;

        // The folder is named after the commit, which every other file must come from too.
        let snapshot = config.parent().unwrap_or(&self.folder);
        let commit = snapshot.file_name().unwrap_or_default().to_string_lossy();
        let mut files = BTreeSet::from([TOKENIZER.to_owned()]);
        if snapshot.join(SINGLE).exists() {
            files.insert(SINGLE.into());
        } else {
            match fetch_small(repo, INDEX, &commit).await {
                Ok(path) => {
                    let index: Index = serde_json::from_str(&read(&path)?).map_err(|e| Error::damaged(&path, e))?;
                    files.extend(index.weight_map.into_values());
                }
                Err(HFError::EntryNotFound { .. }) => files.extend([SINGLE.into()]),
                Err(cause) => return Err(self.explain(cause)),
            }
        }
        if let Some(file) = files.iter().find(|file| Path::new(file).file_name() != Some(file.as_ref())) {
            return Err(Error::Unsupported(format!("{INDEX} names {file}, which is not beside it")));
        }

        let mut missing = Vec::new();
        for file in files.into_iter().filter(|file| !snapshot.join(file).exists()) {
            let facts = repo.get_file_metadata().filepath(&file).revision(&commit).send().await;
            missing.push((file, facts.map_err(|cause| self.explain(cause))?.file_size));
        }
        let total = missing.iter().map(|(_, size)| size).sum();
        if !missing.is_empty() {
            caller.tell(Progress::WillDownload { repo: repo.repo_path(), bytes: total, folder: self.folder.clone() });
        }
        let mut before = 0;
        for (file, size) in missing {
            let meter = Meter { listener: caller.listener.clone(), before, total };
            let download = repo.download_file().filename(file).revision(&*commit).progress(meter);
            download.send().await.map_err(|cause| self.explain(cause))?;
            before += size;
            caller.tell(Progress::Downloading { done: before, total });
        }
        Ok(snapshot.to_owned())
    }

    fn explain(&self, cause: HFError) -> Error {
        match cause {
            HFError::Io(cause) => Error::io(&self.folder)(cause),
            HFError::EntryNotFound { path, .. } => Error::Unsupported(format!("the repository has no {path}")),
            // The hub answers for a missing repository as for a private one.
            HFError::RepoNotFound { .. } | HFError::AuthRequired { .. } | HFError::Forbidden { .. } => {
                Error::UnknownRepo("the repository does not exist, or is private".into())
            }
            other => Error::Offline(other.to_string()),
        }
    }
}

async fn fetch_small(repo: &Repo, file: &str, revision: &str) -> Result<PathBuf, HFError> {
    let fetch = |offline| repo.download_file().filename(file).revision(revision).local_files_only(offline).send();
    match fetch(true).await {
        Ok(path) => Ok(path),
        Err(_) => fetch(false).await,
    }
}

/// Reports one file's progress as part of the whole.
struct Meter {
    listener: Listener,
    before: u64,
    total: u64,
}

impl ProgressHandler for Meter {
    fn on_progress(&self, event: &ProgressEvent) {
        let bytes = match event {
            ProgressEvent::Download(DownloadEvent::Progress { files }) => files.iter().map(|f| f.bytes_completed).sum(),
            ProgressEvent::Download(DownloadEvent::AggregateProgress { bytes_completed, .. }) => *bytes_completed,
            _ => return,
        };
        // The end is reported once, when the last file is in place.
        if self.before + bytes < self.total {
            (self.listener)(Progress::Downloading { done: self.before + bytes, total: self.total });
        }
    }
}
