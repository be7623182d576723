//! What the arguments of `bpmn diff` stand for: two files, two folders, or revisions of a repository.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bpmn::ir::Model;

use crate::commands::document;
use crate::commands::git::repository::{self, list, object};
use crate::failure::Failure;
use crate::files;

/// Where one version of a diagram is.
#[derive(Clone)]
pub(crate) enum Version {
    Missing,
    File(PathBuf),
    /// A name such as `main:order.bpmn`.
    InGit(String),
}

/// The two versions of a file, and the names that it has in them.
pub(crate) struct Pair {
    pub(crate) names: [String; 2],
    pub(crate) versions: [Version; 2],
}

pub(super) enum Compared {
    One(Pair),
    Many(Vec<Pair>),
}

impl Version {
    pub(crate) fn read(&self) -> Result<Option<Model>, Failure> {
        match self {
            Self::Missing => Ok(None),
            Self::File(path) => read_version(path),
            Self::InGit(name) => Ok(Some(document::parse(name.as_ref(), repository::read(name)?)?.0)),
        }
    }
}

pub(crate) fn read_version(path: &Path) -> Result<Option<Model>, Failure> {
    if is_null(path) { Ok(None) } else { document::read(path).map(Some) }
}

/// A path that exists is taken as one, and anything else as a revision if git knows it.
pub(super) fn of(old: &Path, new: Option<&Path>, paths: &[PathBuf]) -> Result<Compared, Failure> {
    let in_git =
        |path: &Path| path.to_str().filter(|_| !path.exists() && !files::is_standard_stream(path)).map(str::to_owned);
    let revision = |path: &Path| object(&format!("{}^{{commit}}", in_git(path)?));
    if let Some(range) = in_git(old).and_then(|name| range(&name)) {
        return changed(&range.0, Some(&range.1), new.into_iter().chain(paths.iter().map(PathBuf::as_path)));
    } else if let Some(old) = revision(old) {
        let later = new.and_then(revision);
        let path = new.filter(|_| later.is_none());
        if let Some(path) =
            path.filter(|path| !path.exists() && object(&format!("{old}:./{}", files::name(path))).is_none())
        {
            return Err(files::fault(path, "is no revision, file or folder"));
        }
        return changed(&old, later.as_deref(), path.into_iter().chain(paths.iter().map(PathBuf::as_path)));
    }
    let Some(new) = new.filter(|_| paths.is_empty()) else {
        return Err(files::fault(old, "is no revision of a git repository; give two files, two folders or revisions"));
    };
    if old.is_dir() && new.is_dir() {
        return Ok(Compared::Many(of_folders([old, new])));
    }
    let version = |path: &Path| match in_git(path).filter(|name| name.contains(':') && object(name).is_some()) {
        Some(name) => Version::InGit(name),
        None => Version::File(path.to_owned()),
    };
    let name = files::name(if is_null(new) { old } else { new });
    Ok(Compared::One(Pair { names: [name.clone(), name], versions: [version(old), version(new)] }))
}

/// As for git, the null device stands for a diagram that does not exist.
fn is_null(path: &Path) -> bool {
    ["/dev/null", "nul", "NUL"].iter().any(|null| path == Path::new(null))
}

/// The ends of `a..b`, or of `a...b`, which starts where the two parted.
fn range(name: &str) -> Option<(String, String)> {
    let commit = |name: &str| object(&format!("{}^{{commit}}", if name.is_empty() { "HEAD" } else { name }));
    let (old, new) = name.split_once("..")?;
    let (old, later) = (commit(old)?, commit(new.strip_prefix('.').unwrap_or(new))?);
    Some((if new.starts_with('.') { repository::line(["merge-base", &old, &later]).ok()? } else { old }, later))
}

pub(crate) fn of_folders(folders: [&Path; 2]) -> Vec<Pair> {
    let mut pairs = BTreeMap::new();
    for (side, folder) in folders.into_iter().enumerate() {
        for path in files::walk(folder).filter(|path| !files::has_ending(path, &files::RESOURCES)) {
            let name = files::name(path.strip_prefix(folder).unwrap_or(&path));
            pairs.entry(name).or_insert([Version::Missing, Version::Missing])[side] = Version::File(path);
        }
    }
    pairs.into_iter().map(|(name, versions)| Pair { names: [name.clone(), name], versions }).collect()
}

/// The diagrams below the current folder that differ between two commits, or between one and the files on disk.
fn changed<'p>(old: &str, new: Option<&str>, paths: impl Iterator<Item = &'p Path>) -> Result<Compared, Failure> {
    let paths: Vec<_> = paths.map(files::name).collect();
    let paths = || ["--"].into_iter().chain(paths.iter().map(String::as_str));
    let stored = |commit: &str, name: &str| Version::InGit(format!("{commit}:./{name}"));
    let later = |name: &str| new.map_or_else(|| Version::File(name.into()), |new| stored(new, name));
    let arguments = ["diff", "--name-status", "--find-renames", "--relative", "-z", old].into_iter().chain(new);
    let (mut words, mut pairs) = (list(arguments.chain(paths()))?.into_iter(), Vec::new());
    while let Some((status, was)) = words.next().zip(words.next()) {
        let now = if status.starts_with(['R', 'C']) { words.next().unwrap_or_default() } else { was.clone() };
        let earlier = if status == "A" { Version::Missing } else { stored(old, &was) };
        pairs.push(Pair {
            versions: [earlier, if status == "D" { Version::Missing } else { later(&now) }],
            names: [was, now],
        });
    }
    if new.is_none() {
        let untracked = list(["ls-files", "--others", "--exclude-standard", "-z"].into_iter().chain(paths()))?;
        pairs.extend(
            untracked
                .into_iter()
                .map(|name| Pair { versions: [Version::Missing, later(&name)], names: [name.clone(), name] }),
        );
    }
    pairs.retain(|pair| files::has_ending(pair.names[1].as_ref(), &files::DIAGRAMS));
    Ok(Compared::Many(pairs))
}
