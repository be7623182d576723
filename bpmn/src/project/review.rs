//! How the files of a project differ between two revisions, for a reviewer.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::edit::{Diff, diff};
use crate::ir::Model;

/// More lines than this are folded away in Markdown.
const MOST_SHOWN: usize = 25;

/// How one file differs between two revisions. It displays as its name, with the differences indented below.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct FileDiff {
    file: String,
    /// The name that the file had, if it was moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    old_file: Option<String>,
    status: FileStatus,
    #[serde(flatten)]
    diff: Diff,
}

/// Which of two revisions have a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FileStatus {
    /// Only the later one.
    Added,
    /// Only the earlier one.
    Deleted,
    /// Both.
    Changed,
}

impl FileDiff {
    /// Compares two versions of a file. One that is missing counts as an empty diagram.
    pub fn of(file: impl Into<String>, old: Option<&Model>, new: Option<&Model>) -> Self {
        let empty = |other: Option<&Model>| {
            // With the same root, only the contents count as added or removed.
            let mut empty = other.cloned().unwrap_or_default();
            let mut tx = empty.transaction();
            let children: Vec<_> = tx.model().root().children().map(|child| child.handle()).collect();
            // A child may have gone with an earlier one.
            children.into_iter().for_each(|child| _ = tx.remove(child));
            tx.commit();
            empty
        };
        let (status, diff) = match (old, new) {
            (Some(old), Some(new)) => (FileStatus::Changed, diff(old, new)),
            (Some(model), None) => (FileStatus::Deleted, diff(model, &empty(old))),
            (None, _) => (FileStatus::Added, diff(&empty(new), new.unwrap_or(&Model::new()))),
        };
        Self { file: file.into(), old_file: None, status, diff }
    }

    /// Records the name that the file had before it was moved.
    #[must_use]
    pub fn with_old_file(self, old_file: impl Into<String>) -> Self {
        Self { old_file: Some(old_file.into()).filter(|old| *old != self.file), ..self }
    }

    /// Returns whether the file was added, deleted or changed.
    pub fn status(&self) -> FileStatus {
        self.status
    }

    /// Returns the differences.
    pub fn diff(&self) -> &Diff {
        &self.diff
    }

    /// Returns a section of Markdown for a pull request. `picture` is the path of a picture, and `base_url` goes before it.
    /// Names and labels stand in code, so none of them is taken for markup or a mention.
    pub fn markdown(&self, base_url: &str, picture: Option<&str>) -> String {
        let text = self.diff.to_string();
        let longest = |text: &str| text.split(|letter| letter != '`').map(str::len).max().unwrap_or_default();
        let code = |name: &str| {
            let ticks = "`".repeat(longest(name) + 1);
            format!("{ticks} {} {ticks}", crate::ir::text::one_line(name))
        };
        let fence = "`".repeat(longest(&text).max(2) + 1);
        let (mut block, lines) = (format!("{fence}text\n{text}{fence}\n"), text.lines().count());
        if lines > MOST_SHOWN {
            block = format!("<details><summary>{lines} lines</summary>\n\n{block}\n</details>\n");
        }
        let picture = picture.map(|path| format!("![The diagram](<{base_url}{}>)\n\n", super::url_path(path)));
        format!("### {}\n\n{}{block}", self.title(code), picture.unwrap_or_default())
    }

    fn title(&self, name: impl Fn(&str) -> String) -> String {
        let file = name(&self.file);
        match (self.status, &self.old_file) {
            (FileStatus::Added, _) => format!("{file} (added)"),
            (FileStatus::Deleted, _) => format!("{file} (deleted)"),
            (_, Some(old)) => format!("{file} (was {})", name(old)),
            (_, None) => file,
        }
    }
}

impl fmt::Display for FileDiff {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}:", self.title(str::to_owned))?;
        self.diff.to_string().lines().try_for_each(|line| writeln!(out, "  {line}"))
    }
}
