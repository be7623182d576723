//! The program `bpmn-worker`.

mod local;
mod log;
mod start;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bpmn_worker::agentic::Target;
use bpmn_worker::agentic::ir::text::with_controls_escaped;
use bpmn_worker::{Camunda7, Settings, Story};
use clap::{Parser, Subcommand};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Do the jobs of AI agents for Camunda 8, Camunda 7 or Operaton.
#[derive(Parser)]
#[command(name = "bpmn-worker", version)]
struct Arguments {
    /// The settings: the engine, and each agent's model
    #[arg(long, global = true, env = "BPMN_WORKER_SETTINGS", default_value = "bpmn-worker.toml", value_name = "FILE")]
    settings: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Take jobs until Ctrl-C or SIGTERM, and then finish or hand back those under way
    Run,
    /// Deploy a diagram, compiled first if it has agents, start an instance, and print its id
    Start(start::Arguments),
    /// Tell who proposed, voted and decided what in an instance
    Story {
        /// The id of the process instance
        instance: String,
        /// Read these logs of workers [default: ask Camunda 7 or Operaton, or else read the log of the settings]
        #[arg(long, value_name = "FILE")]
        log: Vec<PathBuf>,
        /// Print the records as JSON
        #[arg(long)]
        json: bool,
    },
}

#[tokio::main]
async fn main() -> ExitCode {
    let Arguments { settings, command } = Arguments::parse();
    let outcome = match command {
        Command::Run => run(&settings).await,
        Command::Start(arguments) => start::run(&settings, &arguments).await,
        Command::Story { instance, log, json } => story(&settings, &instance, log, json).await,
    };
    outcome.map_or_else(
        |error| {
            tell(format_args!("error: {error}"));
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}

async fn run(file: &Path) -> Outcome {
    let settings = read_settings(file)?;
    let log = log_of(&settings, file).map(|path| log::Log::open(&path)).transpose()?;
    let worker = settings.worker(local::provider).map_err(|error| format!("{}: {error}", file.display()))?;
    let worker = worker.with_listener(move |event| {
        tell(event);
        if let Some(Err(error)) = log.as_ref().map(|log| log.add(event)) {
            tell(format_args!("warning: the log cannot be written: {error}"));
        }
    });
    Ok(worker.run(stop_signal()?).await?)
}

/// Listens from now on, so that a signal during the first fetch is not missed.
#[cfg(unix)]
fn stop_signal() -> Outcome<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
        tell("stopping");
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Outcome<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}

async fn story(file: &Path, instance: &str, mut logs: Vec<PathBuf>, as_json: bool) -> Outcome {
    let mut records = Vec::new();
    if logs.is_empty() {
        let settings = read_settings(file)?;
        match settings.target() {
            Target::Camunda8 => {
                logs.push(log_of(&settings, file).ok_or("Camunda 8's gateway answers no queries; give --log FILE")?)
            }
            _ => records = Camunda7::new(&settings.address()?)?.records(instance).await?,
        }
    }
    for path in &logs {
        records.extend(log::records(path, instance)?);
    }
    let story = Story::of(records);
    if story.steps().is_empty() {
        return Err(format!("there is no record of an agent's step in the instance `{instance}`").into());
    }
    print(&if as_json { serde_json::to_string_pretty(story.steps())? + "\n" } else { story.to_string() })
}

fn read_settings(file: &Path) -> Outcome<Settings> {
    let text = std::fs::read_to_string(file)
        .map_err(|error| format!("{}: {error}; --settings names the file", file.display()))?;
    Ok(Settings::parse(&text).map_err(|error| format!("{}: {error}", file.display()))?)
}

/// A relative path starts at the folder of the settings.
fn log_of(settings: &Settings, file: &Path) -> Option<PathBuf> {
    Some(file.parent()?.join(settings.log()?))
}

/// Text from a case must not be able to control the terminal that shows it.
fn print(text: &str) -> Outcome {
    Ok(std::io::stdout().write_all(with_controls_escaped(text).as_bytes())?)
}

fn tell(line: impl std::fmt::Display) {
    // There is nowhere left to report a failure of this.
    _ = writeln!(std::io::stderr(), "{}", with_controls_escaped(&line.to_string()));
}
