//! Computed prompt prefixes, kept on disk.
//!
//! A file holds the number of tokens, the tokens, their part of the cache, and a checksum of the last two.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::cache::{Cache, shared};
use crate::error::{Error, Result};
use crate::files::files_in;

/// How many files are kept, for all models together.
const KEPT: usize = 6;

/// Part of every file's name. Raise it when the cache's layout or the forward pass changes.
const VERSION: u32 = 2;

pub(crate) struct Prefixes {
    folder: PathBuf,
    /// What the names of this model's files start with.
    stem: String,
}

impl Prefixes {
    pub(crate) fn new(folder: PathBuf, weights: u32) -> Self {
        Self { folder, stem: format!("v{VERSION}-{weights:08x}-") }
    }

    /// Fills the cache from the file that shares most with `prefix`, if that is more than the cache holds.
    pub(crate) fn restore(&self, prefix: &[u32], cache: &mut Cache) {
        let ours = |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&self.stem));
        let mut found = Vec::new();
        for path in self.newest_first().into_iter().filter(ours) {
            match open(&path) {
                Ok((tokens, file)) if tokens.len() <= cache.context => found.push((tokens, file, path)),
                Ok(_) => {}
                Err(_) => discard(&path),
            }
        }
        found.sort_by_key(|(tokens, ..)| (Reverse(shared(tokens, prefix)), tokens.len()));
        for (tokens, file, path) in found {
            let useful = shared(&tokens, prefix);
            if useful <= cache.tokens.len() {
                return;
            }
            cache.tokens.clear();
            match fill(file, &tokens, cache) {
                Ok(()) => cache.tokens.extend(&tokens[..useful]),
                Err(_) => discard(&path),
            }
        }
    }

    /// Makes sure that there is a file for `prefix`, which the cache starts with. Says whether it had to be written.
    pub(crate) fn keep(&self, prefix: &[u32], cache: &mut Cache) -> Result<bool> {
        let path = self.folder.join(format!("{}{:08x}.kv", self.stem, crc32fast::hash(bytemuck::cast_slice(prefix))));
        if open(&path).is_ok_and(|(tokens, _)| tokens == prefix) {
            // The modification time only decides which file is evicted first, so failing to set it does no harm.
            let _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
            return Ok(false);
        }
        for old in self.newest_first().iter().skip(KEPT - 1) {
            discard(old);
        }
        self.write(&path, prefix, cache).map_err(Error::io(&self.folder))?;
        Ok(true)
    }

    fn write(&self, path: &Path, tokens: &[u32], cache: &mut Cache) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = BufWriter::new(tempfile::Builder::new().suffix(".kv").tempfile_in(&self.folder)?);
        let mut checksum = crc32fast::Hasher::new();
        file.write_all(&(tokens.len() as u32).to_le_bytes())?;
        for span in [bytemuck::cast_slice(tokens)].into_iter().chain(cache.spans(tokens.len()).map(|span| &*span)) {
            checksum.update(span);
            file.write_all(span)?;
        }
        file.write_all(&checksum.finalize().to_le_bytes())?;
        file.into_inner()?.persist(path)?;
        Ok(())
    }

    /// Lists the prefix files. Those that a killed process left half written are included, so that they get evicted
    /// too.
    fn newest_first(&self) -> Vec<PathBuf> {
        let mut paths = files_in(&self.folder, "kv").unwrap_or_default();
        paths.sort_by_cached_key(|path| Reverse(path.metadata().and_then(|facts| facts.modified()).ok()));
        paths
    }
}

fn open(path: &Path) -> io::Result<(Vec<u32>, BufReader<File>)> {
    let mut file = BufReader::new(File::open(path)?);
    let tokens = (0..number(&mut file)?).map(|_| number(&mut file)).collect::<io::Result<_>>()?;
    Ok((tokens, file))
}

fn fill(mut file: impl Read, tokens: &[u32], cache: &mut Cache) -> io::Result<()> {
    let mut checksum = crc32fast::Hasher::new();
    checksum.update(bytemuck::cast_slice(tokens));
    for span in cache.spans(tokens.len()) {
        file.read_exact(span)?;
        checksum.update(span);
    }
    if number(&mut file)? == checksum.finalize() { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
}

fn number(file: &mut impl Read) -> io::Result<u32> {
    let mut bytes = [0; 4];
    file.read_exact(&mut bytes)?;
    Ok(u32::from_le_bytes(bytes))
}

fn discard(path: &Path) {
    // Another process may have been quicker.
    let _ = fs::remove_file(path);
}
