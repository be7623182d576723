//! Downloads a model into a cache with Hugging Face's layout, so that its own clients can share the files.
//!
//! In a repository's folder, `blobs/ETAG` holds a file's content, `snapshots/COMMIT/FILE` links to that, and
//! `refs/main` holds the commit.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use reqwest::{Method, StatusCode};
use ring::digest;
use serde::Deserialize;

use crate::config::Config;
use crate::error::{Error, Result};
use crate::files::{lock, read_text};
use crate::hub::{Hub, Metadata, retry};
use crate::progress::{Caller, Progress};
use crate::weights::{CONFIG, TOKENIZER};

/// Lists the files of a model whose weights are split into shards.
const INDEX: &str = "model.safetensors.index.json";
/// Holds the weights of a model that has no shards.
const SINGLE: &str = "model.safetensors";

/// Where downloads come from and where they go.
#[derive(Clone, Debug)]
pub(crate) struct Downloads {
    pub(crate) cache: PathBuf,
    pub(crate) endpoint: Option<String>,
}

#[derive(Deserialize)]
struct Index {
    weight_map: BTreeMap<String, String>,
}

impl Downloads {
    /// Returns the folder with the configuration, tokenizer and weights of `repo`. Only what is missing is fetched.
    pub(crate) fn fetch(&self, repo: &str, caller: &Caller) -> Result<PathBuf> {
        let name = format!("models--{}", repo.replace('/', "--"));
        let (folder, locks) = (self.cache.join(&name), self.cache.join(".locks").join(name));
        let download = Download { hub: Hub::new(self.endpoint.clone(), repo, caller)?, folder, locks, caller };
        let commit = download.commit()?;
        let snapshot = download.snapshot(&commit);
        // An unsupported model is refused before gigabytes are spent on it.
        Config::parse(&read_text(&snapshot.join(CONFIG))?)?;

        let mut missing = Vec::new();
        for file in download.files(&commit)?.into_iter().filter(|file| !snapshot.join(file).exists()) {
            let metadata = download.hub.metadata(&commit, &file)?;
            missing.push((metadata.ok_or(Error::Unsupported(format!("the repository has no {file}")))?, file));
        }
        let total = missing.iter().map(|(metadata, _)| metadata.size).sum();
        if !missing.is_empty() {
            caller.report(Progress::WillDownload { repo: repo.into(), bytes: total, folder: self.cache.clone() });
        }
        let mut before = 0;
        for (metadata, file) in missing {
            download.store(&commit, &file, &metadata, &|bytes| {
                // The end is reported once, when the last file is in place.
                if before + bytes < total {
                    caller.report(Progress::Downloading { done: before + bytes, total });
                }
            })?;
            before += metadata.size;
            caller.report(Progress::Downloading { done: before, total });
        }
        Ok(snapshot)
    }
}

/// The download of one repository.
struct Download<'a> {
    hub: Hub<'a>,
    folder: PathBuf,
    locks: PathBuf,
    caller: &'a Caller<'a>,
}

impl Download<'_> {
    fn snapshot(&self, commit: &str) -> PathBuf {
        self.folder.join("snapshots").join(commit)
    }

    /// Returns the commit that every file must come from, and makes sure that its configuration is in the cache.
    fn commit(&self) -> Result<String> {
        let refs = self.folder.join("refs");
        let cached = fs::read_to_string(refs.join("main")).map(|commit| commit.trim().to_owned());
        if let Some(commit) = cached.ok().filter(|commit| self.snapshot(commit).join(CONFIG).exists()) {
            return Ok(commit);
        }
        let config = self.hub.metadata("main", CONFIG)?;
        let config = config.ok_or(Error::UnknownRepo(format!("no repository of that name has a {CONFIG}")))?;
        self.store(&config.commit, CONFIG, &config, &|_| {})?;
        fs::create_dir_all(&refs)
            .and_then(|()| fs::write(refs.join("main"), &config.commit))
            .map_err(Error::io(&refs))?;
        Ok(config.commit)
    }

    /// Returns the names of the tokenizer and of the weights, and fetches the index of shards if there is one.
    fn files(&self, commit: &str) -> Result<BTreeSet<String>> {
        let (single, index) = (self.snapshot(commit).join(SINGLE), self.snapshot(commit).join(INDEX));
        if !single.exists()
            && !index.exists()
            && let Some(metadata) = self.hub.metadata(commit, INDEX)?
        {
            self.store(commit, INDEX, &metadata, &|_| {})?;
        }
        if single.exists() || !index.exists() {
            return Ok([SINGLE.into(), TOKENIZER.into()].into());
        }
        let shards: Index = serde_json::from_str(&read_text(&index)?).map_err(|cause| Error::damaged(&index, cause))?;
        if let Some(file) = shards.weight_map.values().find(|file| Path::new(file).file_name() != Some(file.as_ref())) {
            return Err(Error::Unsupported(format!("{INDEX} names {file}, which is not beside it")));
        }
        Ok(shards.weight_map.into_values().chain([TOKENIZER.into()]).collect())
    }

    /// Puts a file into the snapshot, and downloads its content unless the cache has that from another commit.
    fn store(&self, commit: &str, file: &str, metadata: &Metadata, report: &dyn Fn(u64)) -> Result<()> {
        let (blobs, snapshot) = (self.folder.join("blobs"), self.snapshot(commit));
        for folder in [&blobs, &snapshot, &self.locks] {
            fs::create_dir_all(folder).map_err(Error::io(folder))?;
        }
        let _lock = lock(&self.locks.join(format!("{}.lock", metadata.etag)), self.caller)?;
        let (blob, link) = (blobs.join(&metadata.etag), snapshot.join(file));
        if !blob.exists() {
            let partial = blob.with_extension("incomplete");
            let length = || partial.metadata().map_or(0, |partial| partial.len());
            loop {
                let before = length();
                match retry(|| self.resume(commit, file, metadata.size, &partial, report)) {
                    // A connection may break any number of times, as long as the download advances.
                    Err(Error::Download(_)) if (before + 1..metadata.size).contains(&length()) => {}
                    result => break result?,
                }
            }
            if let Some(expected) = &metadata.sha256
                && !self.sha256(&partial)?.eq_ignore_ascii_case(expected)
            {
                fs::remove_file(&partial).map_err(Error::io(&partial))?;
                return Err(Error::Download(format!("{file} fails its checksum")));
            }
            fs::rename(&partial, &blob).map_err(Error::io(&blob))?;
        }
        // A link may be left from a blob that was deleted.
        let _ = fs::remove_file(&link);
        #[cfg(unix)]
        let linked = std::os::unix::fs::symlink(Path::new("../../blobs").join(&metadata.etag), &link);
        // Windows allows symbolic links only with privileges.
        #[cfg(not(unix))]
        let linked = fs::hard_link(&blob, &link).or_else(|_| fs::copy(&blob, &link).map(drop));
        linked.map_err(Error::io(&link))
    }

    /// Makes one request for the bytes that `partial` lacks, and appends them. `report` gets the length so far.
    fn resume(&self, commit: &str, file: &str, size: u64, partial: &Path, report: &dyn Fn(u64)) -> Result<()> {
        let io = Error::io(partial);
        let mut out = File::options().create(true).append(true).open(partial).map_err(&io)?;
        // The range holds at least the last byte, since servers refuse an empty one.
        let start = out.metadata().map_err(&io)?.len().min(size.saturating_sub(1));
        let mut response = self.hub.send(Method::GET, commit, file, start)?;
        let mut length = match response.status() {
            StatusCode::PARTIAL_CONTENT => start,
            StatusCode::OK => 0,
            status => return Err(Error::Download(format!("the server answered {status} for {file}"))),
        };
        // Windows does not shorten a file through a handle that appends.
        File::options().write(true).open(partial).and_then(|file| file.set_len(length)).map_err(&io)?;
        let url = response.url().clone();
        while let Some(chunk) = self.hub.wait(&url, response.chunk())? {
            out.write_all(&chunk).map_err(&io)?;
            length += chunk.len() as u64;
            report(length);
        }
        if size > 0 && length != size {
            return Err(Error::Download(format!("{file} came with {length} bytes instead of {size}")));
        }
        out.sync_all().map_err(&io)
    }

    fn sha256(&self, path: &Path) -> Result<String> {
        let mut file = File::open(path).map_err(Error::io(path))?;
        let (mut digest, mut buffer) = (digest::Context::new(&digest::SHA256), vec![0; 1 << 20]);
        while let count @ 1.. = file.read(&mut buffer).map_err(Error::io(path))? {
            self.caller.check_cancelled()?;
            digest.update(&buffer[..count]);
        }
        Ok(digest.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect())
    }
}
