//! Asks git about the repository in the current folder.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::failure::Failure;

/// Runs git, and returns what it printed.
pub(crate) fn git(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<u8>, Failure> {
    let output = Command::new("git").args(arguments).stdin(Stdio::null()).output();
    let output = output.map_err(|error| Failure::input(format_args!("git cannot be run: {error}")))?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr);
        return Err(Failure::input(format_args!("git: {}", cause.trim().trim_start_matches("fatal: "))));
    }
    Ok(output.stdout)
}

/// Runs git for a name or a path.
pub(crate) fn line<const N: usize>(arguments: [&str; N]) -> Result<String, Failure> {
    Ok(String::from_utf8_lossy(&git(arguments)?).trim_end_matches(['\r', '\n']).to_owned())
}

/// Runs git for a list, which `arguments` must ask for with `-z`.
pub(crate) fn list(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<String>, Failure> {
    Ok(String::from_utf8_lossy(&git(arguments)?).split_terminator('\0').map(str::to_owned).collect())
}

/// The object that a name such as `main~2` or `HEAD:order.bpmn` stands for, if git knows one.
pub(crate) fn object(name: &str) -> Option<String> {
    line(["rev-parse", "--verify", "--quiet", "--end-of-options", name]).ok()
}

/// A file of a revision, with the line ends that a checkout would give it.
pub(crate) fn read(name: &str) -> Result<Vec<u8>, Failure> {
    git(["cat-file", "--filters", "--end-of-options", name])
}

pub(crate) fn top() -> Result<PathBuf, Failure> {
    line(["rev-parse", "--show-toplevel"]).map(PathBuf::from)
}

/// A path as git wants it after a revision and a colon.
pub(crate) fn spec(path: &Path) -> Result<String, Failure> {
    let top = top()?.canonicalize().map_err(Failure::input)?;
    let real = path.canonicalize().map_err(|error| crate::files::fault(path, error))?;
    let inside = real.strip_prefix(top).map_err(|_| crate::files::fault(path, "is not in this repository"))?;
    Ok(crate::files::name(inside))
}
