//! `bpmn refactor`: a change across the files of a project, all or nothing.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use bpmn::api::{Error, ErrorKind};
use bpmn::ir::json;
use bpmn::project::{Change, SymbolKind};

use super::find::QueryOptions;
use super::project::Loaded;
use super::settings::SettingsOptions;
use crate::failure::Failure;
use crate::files::{self, Inputs};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    change: Refactoring,
}

#[derive(clap::Subcommand)]
enum Refactoring {
    /// Rename a process, message, signal, error code or job type, with all its users
    Rename {
        /// What to rename
        #[arg(value_enum)]
        kind: Renamed,
        /// Its present id, name or code
        from: String,
        /// The new one
        to: String,
        #[command(flatten)]
        scope: Scope,
    },
    /// Apply one batch for each element that a query finds
    Apply {
        /// The batch, in which "$id" stands for the element
        #[arg(long, value_name = "OPS.json")]
        ops: PathBuf,
        #[command(flatten)]
        scope: Scope,
        #[command(flatten)]
        query: Box<QueryOptions>,
    },
    /// Move steps into a new process in a new file, and call that
    Extract {
        /// The diagram that has the steps
        file: PathBuf,
        /// The id of the first step, or of a sub-process
        #[arg(long, value_name = "ID")]
        first: String,
        /// The id of the last step, if there are several
        #[arg(long, value_name = "ID")]
        last: Option<String>,
        /// The id of the new process
        #[arg(long, value_name = "ID")]
        process: String,
        /// The label of the call and the process [default: the id]
        #[arg(long, value_name = "TEXT")]
        label: Option<String>,
        /// The new file [default: the process's id with .bpmn, beside the diagram]
        #[arg(short, long, value_name = "OUT")]
        output: Option<PathBuf>,
        #[command(flatten)]
        scope: Scope,
    },
    /// Replace a call activity by the steps of the process that it calls
    Inline {
        /// The diagram that has the call
        file: PathBuf,
        /// The id of the call activity
        #[arg(value_name = "ID")]
        call: String,
        #[command(flatten)]
        scope: Scope,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Renamed {
    Process,
    Message,
    Signal,
    ErrorCode,
    JobType,
}

#[derive(clap::Args)]
struct Scope {
    /// The folders and diagrams of the project
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Say what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    settings: SettingsOptions,
}

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub(crate) fn run(Arguments { change }: &Arguments) -> Result<(), Failure> {
    let (Refactoring::Rename { scope, .. }
    | Refactoring::Apply { scope, .. }
    | Refactoring::Extract { scope, .. }
    | Refactoring::Inline { scope, .. }) = change;
    let mut inputs = Inputs::of(&scope.paths, None)?;
    let change = change.in_project(&mut inputs)?;
    let mut loaded = Loaded::of(&inputs, "".as_ref(), &scope.settings)?;
    let plan = loaded.project.plan(&change).map_err(failure)?;
    let outputs = loaded.outputs(&plan, "".as_ref())?;
    files::print(plan.to_string())?;
    if scope.dry_run {
        return files::print("Nothing was written.\n");
    }
    // Without a handler, Ctrl+C leaves the files written so far, as a kill does.
    _ = ctrlc::set_handler(|| IS_INTERRUPTED.store(true, Ordering::Relaxed));
    files::write_together(&mut loaded.seen, &outputs, |path| {
        files::print(format!("wrote {}\n", path.display()))?;
        if IS_INTERRUPTED.load(Ordering::Relaxed) { Err(Failure::input("interrupted")) } else { Ok(()) }
    })
}

pub(super) fn failure(error: Error) -> Failure {
    match error.kind() {
        ErrorKind::Refused => Failure::refused(error),
        _ => Failure::input(format_args!("{error}\nNothing was written.")),
    }
}

impl Refactoring {
    fn in_project(&self, inputs: &mut Inputs) -> Result<Change, Failure> {
        Ok(match self {
            Self::Rename { kind, from, to, .. } => {
                let kind = match kind {
                    Renamed::Process => SymbolKind::Process,
                    Renamed::Message => SymbolKind::Message,
                    Renamed::Signal => SymbolKind::Signal,
                    Renamed::ErrorCode => SymbolKind::ErrorCode,
                    Renamed::JobType => SymbolKind::JobType,
                };
                Change::rename(kind, from, to)
            }
            Self::Apply { ops, query, .. } => {
                let operations = json::parse(&files::read_text(ops)?).map_err(|error| files::fault(ops, error))?;
                Change::apply(query.query()?, operations)
            }
            Self::Extract { file, first, last, process, label, output, .. } => {
                let change = Change::extract(member(inputs, file), first, last.as_deref(), process);
                let change = label.iter().fold(change, Change::with_label);
                output.as_deref().map(files::name).into_iter().fold(change, Change::with_new_file)
            }
            Self::Inline { file, call, .. } => Change::inline(member(inputs, file), call),
        })
    }
}

/// The name that a file has in the project, which gets it if it lacks it.
fn member(inputs: &mut Inputs, file: &Path) -> String {
    if let Some(known) = inputs.diagrams.iter().find(|input| files::is_same(&input.path, file)) {
        return files::name(&known.path);
    }
    inputs.diagrams.push(files::Input { path: file.to_owned(), below: PathBuf::new() });
    files::name(file)
}
