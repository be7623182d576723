//! The code of the `bpmn` command. It is a library only so that the modeler's server shares its build and its choice
//! of language models, and is not a public API.
#![doc(hidden)]

mod commands;
mod failure;
mod files;
mod limits;
#[cfg(feature = "local")]
mod local;
mod parallel;
mod prompting;
mod provider;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use commands::{apply, convert, edit, schema, show};
pub use prompting::Prompting;
pub use provider::ModelSettings;

/// Edit BPMN 2.0 files and get the same file back with only that changed.
#[derive(Parser)]
#[command(name = "bpmn", version, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    limits: limits::Limits,
}

const AFTER_HELP: &str = "A file named `-` is standard input or output.\n\
    Exit status: 0 done, 1 problems, conflicts or refused edit, 2 bad usage or unreadable input, 3 failed provider.";

#[derive(Subcommand)]
enum Command {
    /// Print a diagram as compact text
    Show(show::Arguments),
    /// Draw a process that a text or an image describes, through a language model
    New(commands::new::Arguments),
    /// Change a diagram as a sentence says, through a language model
    Edit(edit::Arguments),
    /// Ask a language model a question about a diagram
    Ask(commands::ask::Arguments),
    /// Create, change and discuss a diagram in a conversation
    Chat(commands::chat::Arguments),
    /// Change a diagram as a JSON batch of operations says
    Apply(apply::Arguments),
    /// Find the problems of diagrams, and fix them
    Check(commands::check::Arguments),
    /// Step through a process: take moves, and see where the tokens are and what is possible next
    Step(commands::step::Arguments),
    /// Say what can come before, after or beside a step, or how two steps stand to each other
    Order(commands::step::OrderArguments),
    /// List runs that together take every flow
    Paths(commands::paths::Arguments),
    /// Hold an event log against a diagram: the cases that fit, the deviations, and the waiting
    Replay(commands::replay::Arguments),
    /// Print the JSON Schema of an outline, a batch or the tools
    Schema(schema::Arguments),
    /// Convert diagrams between BPMN XML and the JSON outline
    Convert(convert::Arguments),
    /// Give diagrams a new drawing, and change nothing else
    Layout(commands::layout::Arguments),
    /// Say how diagrams differ between two files, folders or git revisions
    Diff(commands::diff::Arguments),
    /// Combine what two sides changed in one diagram
    Merge(commands::merge::Arguments),
    /// Let git merge, compare and check diagrams by meaning
    Git(commands::git::Arguments),
    /// List the elements that fit a query, or the users of a process, message, job type or variable
    Find(commands::find::Arguments),
    /// Change many diagrams together: rename, apply a batch, extract or inline a process
    Refactor(commands::refactor::Arguments),
    /// Write pages about a folder of diagrams for business readers
    Doc(commands::doc::Arguments),
    /// Turn a diagram with AI agents into plain BPMN that an engine can run
    Compile(commands::compile::Arguments),
    /// Let the agents do one step of a compiled diagram, and print its new variables
    Perform(commands::perform::Arguments),
    /// Serve diagrams to an AI agent, over MCP on standard input and output
    Mcp(commands::mcp::Arguments),
    /// Score diagrams against each other, or a language model on a suite
    Eval(commands::eval::Arguments),
    /// Print the script with which a shell completes commands and flags
    Completions(commands::completions::Arguments),
}

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    let Arguments { command, limits } = Arguments::parse();
    limits.choose();
    let outcome = match command {
        Command::Completions(arguments) => commands::completions::run(&arguments, Arguments::command()),
        Command::Show(arguments) => show::run(&arguments),
        Command::Schema(arguments) => schema::run(&arguments),
        Command::Edit(arguments) => edit::run(&arguments),
        Command::New(arguments) => commands::new::run(&arguments),
        Command::Ask(arguments) => commands::ask::run(&arguments),
        Command::Chat(arguments) => commands::chat::run(&arguments),
        Command::Apply(arguments) => apply::run(&arguments),
        Command::Check(arguments) => commands::check::run(&arguments),
        Command::Step(arguments) => commands::step::run(&arguments),
        Command::Order(arguments) => commands::step::order(&arguments),
        Command::Paths(arguments) => commands::paths::run(&arguments),
        Command::Replay(arguments) => commands::replay::run(&arguments),
        Command::Convert(arguments) => convert::run(&arguments),
        Command::Layout(arguments) => commands::layout::run(&arguments),
        Command::Diff(arguments) => commands::diff::run(&arguments),
        Command::Merge(arguments) => commands::merge::run(&arguments),
        Command::Git(arguments) => commands::git::run(&arguments),
        Command::Find(arguments) => commands::find::run(&arguments),
        Command::Refactor(arguments) => commands::refactor::run(&arguments),
        Command::Doc(arguments) => commands::doc::run(&arguments),
        Command::Compile(arguments) => commands::compile::run(&arguments),
        Command::Perform(arguments) => commands::perform::run(&arguments),
        Command::Mcp(arguments) => commands::mcp::run(&arguments),
        Command::Eval(arguments) => commands::eval::run(&arguments),
    };
    outcome.map_or_else(|failure| failure.report(), |()| ExitCode::SUCCESS)
}
