//! `bpmn git`: the drivers and the hook through which git merges, compares and checks diagrams.

pub(crate) mod repository;
mod setup;

use std::path::{Path, PathBuf};
use std::process::Command;

use bpmn::edit::Choices;
use bpmn::project::FileDiff;
use repository::{git, list};

use super::document;
use super::merge::{Merging, Sides};
use crate::failure::Failure;
use crate::files;

/// The baseline that the hook uses, if the repository has one at its top.
const BASELINE: &str = "bpmn-baseline.json";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: Task,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Let git merge and compare this repository's diagrams by meaning
    Setup {
        /// Also check the diagrams before each commit
        #[arg(long)]
        hook: bool,
    },
    /// Show or resolve the conflicts of a diagram that git could not merge
    Resolve {
        /// The diagram
        file: PathBuf,
        /// Overwrite the file even if it was changed since the merge
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        merging: Merging,
    },
    /// Check the staged diagrams as one project, as the hook does
    PreCommit,
    /// Compare two versions of a diagram, with the arguments that git gives a driver
    #[command(hide = true)]
    Diff {
        #[arg(allow_hyphen_values = true, required = true)]
        arguments: Vec<PathBuf>,
    },
}

pub(crate) fn run(Arguments { command }: &Arguments) -> Result<(), Failure> {
    match command {
        Task::Setup { hook } => setup::run(*hook),
        Task::Resolve { file, force, merging } => resolve(file, *force, merging),
        Task::PreCommit => pre_commit(),
        Task::Diff { arguments } => diff(arguments),
    }
}

/// A word as a shell takes it.
pub(super) fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|letter| letter.is_alphanumeric() || "/._-".contains(letter));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// Merges again the three versions that git keeps of a file in conflict.
fn resolve(file: &Path, force: bool, merging: &Merging) -> Result<(), Failure> {
    let (spec, present) = (repository::spec(file)?, files::read(file)?);
    let stages = [1, 2, 3].map(|stage| repository::read(&format!(":{stage}:{spec}")).ok());
    let [Some(base), Some(ours), Some(theirs)] = stages else {
        let is_in_conflict = stages.iter().any(Option::is_some);
        let cause = if is_in_conflict {
            "was added or deleted on a side; keep the version that you want, and `git add` it"
        } else {
            "is not in conflict"
        };
        return Err(files::fault(file, cause));
    };
    let is_ours = present == ours;
    let [base, ours, theirs] = [base, ours, theirs].map(|bytes| document::parse(file, bytes));
    let mut sides = Sides::new(base?.0, ours?, theirs?.0, merging.options(file)?);
    let merge = merging.merge(&sides)?;
    let name = quoted(&files::name(file));
    if merge.is_clean() {
        // Git may have changed the line ends since the driver wrote the file.
        let bare = |bytes: &[u8]| bytes.iter().copied().filter(|&byte| byte != b'\r').collect::<Vec<_>>();
        let is_untouched =
            || Ok::<_, Failure>(bare(&bpmn::xml::write(sides.merge(&Choices::new())?.model())) == bare(&present));
        if !force && !is_ours && !is_untouched()? {
            return Err(Failure::refused(format_args!("{name} was changed since the merge; --force overwrites it")));
        }
        sides.source.seen.note(file, &present);
        sides.source.write(merge.model(), sides.source.format(), file)?;
        files::tell(format_args!("resolved; look at it, and run: git add {name}"));
    }
    merging.report(&merge, file, "run it again with all choices at once, such as")
}

/// Checks a copy of what is staged, since that is what the commit will have.
fn pre_commit() -> Result<(), Failure> {
    std::env::set_current_dir(repository::top()?).map_err(Failure::input)?;
    let is_diagram = |name: &String| files::has_ending(name.as_ref(), &files::DIAGRAMS);
    let matters = |name: &String| {
        let endings =
            [&files::RESOURCES[..], &["bpmn.toml", ".bpmnlintrc", ".gitignore", ".ignore", BASELINE]].concat();
        is_diagram(name) || files::has_ending(name.as_ref(), &endings)
    };
    let mut tracked = list(["ls-files", "-z"])?;
    tracked.retain(matters);
    if !list(["diff", "--cached", "--name-only", "--no-renames", "-z"])?.iter().any(matters)
        || !tracked.iter().any(is_diagram)
    {
        return Ok(());
    }
    let copy = tempfile::TempDir::new().map_err(Failure::input)?;
    let prefix = format!("--prefix={}/", copy.path().display());
    // A command line has a limit on its length.
    for names in tracked.chunks(100) {
        git(["checkout-index", &prefix, "--"].into_iter().chain(names.iter().map(String::as_str)))?;
    }
    let baseline = copy.path().join(BASELINE).is_file().then_some(["--baseline", BASELINE]);
    let mut check = Command::new(std::env::current_exe().map_err(Failure::input)?);
    let status = check.args(["check", "."]).args(baseline.into_iter().flatten()).current_dir(&copy).status();
    if status.map_err(Failure::input)?.success() { Ok(()) } else { Err(Failure::reported(1)) }
}

/// Git stops at a driver that fails, so a version that cannot be read is shown by its lines.
fn diff(arguments: &[PathBuf]) -> Result<(), Failure> {
    let [path, old, _, _, new, _, _, moved @ ..] = arguments else {
        return files::print(format!("{}: is in conflict; `bpmn git resolve` shows why\n", arguments[0].display()));
    };
    let name = files::name(moved.first().unwrap_or(path));
    match super::diff::read_version(old).and_then(|old| Ok((old, super::diff::read_version(new)?))) {
        Ok((old, new)) => {
            files::print(FileDiff::of(name, old.as_ref(), new.as_ref()).with_old_file(files::name(path)).to_string())
        }
        Err(failure) => {
            files::print(format!("{name}: {}\n", failure.cause()))?;
            let lines = Command::new("git")
                .args(["--no-pager", "diff", "--no-index", "--no-ext-diff", "--"])
                .args([old, new])
                .status();
            lines.map(drop).map_err(Failure::input)
        }
    }
}
