//! Where the weights come from, and the one-time work of getting a quantised file.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use crate::download::Downloads;
use crate::error::{Error, Result};
use crate::files::{files_in, lock};
use crate::progress::Caller;
use crate::quantise::quantise;

/// Part of every cached file's name. Raise it when the same source would give a different file.
const VERSION: u32 = 1;

#[derive(Clone, Debug)]
pub(crate) enum Source {
    Repo(String),
    Path(PathBuf),
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Repo(repo) => repo.fmt(f),
            Self::Path(path) => path.display().fmt(f),
        }
    }
}

impl Source {
    /// Returns the path of the quantised file, and creates it in `folder` if there is none yet.
    pub(crate) fn quantised(&self, folder: &Path, downloads: &Downloads, caller: &Caller) -> Result<PathBuf> {
        match self {
            Self::Repo(repo) => {
                let plain = |part: &str| {
                    part.starts_with(|c: char| c.is_ascii_alphanumeric())
                        && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
                };
                if !repo.split_once('/').is_some_and(|(owner, name)| plain(owner) && plain(name)) {
                    return Err(Error::UnknownRepo("that is no repository's name".into()));
                }
                make_once(folder, &repo.replace('/', "--"), caller, || downloads.fetch(repo, caller))
            }
            Self::Path(path) if path.is_file() => Ok(path.clone()),
            Self::Path(path) if path.is_dir() => {
                let shards = files_in(path, "safetensors")?;
                if !shards.is_empty() {
                    let name = format!("folder-{:08x}", stamp(&[shards, files_in(path, "json")?].concat())?);
                    return make_once(folder, &name, caller, || Ok(path.clone()));
                }
                match <[_; 1]>::try_from(files_in(path, "gguf")?) {
                    Ok([file]) => Ok(file),
                    Err(_) => Err(Error::Unsupported("the folder has no safetensors, nor one quantised file".into())),
                }
            }
            Self::Path(_) => Err(Error::UnknownRepo("there is no such file or folder".into())),
        }
    }
}

/// Returns a hash of the files' paths, sizes and modification times.
fn stamp(files: &[PathBuf]) -> Result<u32> {
    let mut hasher = crc32fast::Hasher::new();
    for path in files {
        let facts = path.metadata().map_err(Error::io(path))?;
        hasher.update(format!("{:?}", (path.canonicalize().ok(), facts.len(), facts.modified().ok())).as_bytes());
    }
    Ok(hasher.finalize())
}

fn make_once(folder: &Path, name: &str, caller: &Caller, fetch: impl FnOnce() -> Result<PathBuf>) -> Result<PathBuf> {
    let target = folder.join(format!("{name}.v{VERSION}.gguf"));
    if target.exists() {
        return Ok(target);
    }
    fs::create_dir_all(folder).map_err(Error::io(folder))?;
    let _lock = lock(&target.with_extension("lock"), caller)?;
    if !target.exists() {
        // The lock makes a fixed name safe, and a fixed name overwrites what a killed process left behind.
        let partial = target.with_extension("partial");
        if let Err(error) = quantise(&fetch()?, &partial, caller) {
            let _ = fs::remove_file(&partial);
            return Err(error);
        }
        fs::rename(&partial, &target).map_err(Error::io(&target))?;
    }
    Ok(target)
}
