//! Trains and measures the built-in model's adapter. See `README.md`.
#![allow(clippy::print_stdout, clippy::print_stderr, reason = "this is a program")]

mod bank;
mod kinds;
mod measure;
mod second_look;

use std::path::PathBuf;
use std::process::ExitCode;

use bpmn_local::{Local, Training};
use clap::Parser;

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
enum Command {
    /// Print each diagram as the model sees it, and what each example's reply does
    Check { files: Vec<PathBuf> },
    /// Train an adapter on files of examples
    Train {
        files: Vec<PathBuf>,
        #[arg(long)]
        output: PathBuf,
        /// An adapter to train further [default: a new one]
        #[arg(long)]
        start: Option<PathBuf>,
        /// Keeps the model's states for the prompts, several gigabytes of them
        #[arg(long)]
        states_dir: PathBuf,
        #[arg(long, default_value_t = 2.0)]
        passes: f32,
        #[arg(long, default_value_t = 3e-4)]
        rate: f32,
    },
    /// Run a suite of requests
    Measure(measure::Arguments),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Check { files } => check(&files),
        Command::Train { files, output, start, states_dir, passes, rate } => {
            let log = |line: &str| eprintln!("{line}");
            train(&files, start, Training { groups: Vec::new(), passes, rate, folder: states_dir, output, log })
        }
        Command::Measure(arguments) => measure::run(arguments).map(|summary| print!("{summary}")),
    };
    result.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn check(files: &[PathBuf]) -> Fallible<()> {
    let mut faults = 0;
    for file in files {
        for diagram in bank::read(file)? {
            println!("@\n{}", diagram.brief()?);
            for example in &diagram.examples {
                let outcome = diagram.play(example).map(|(_, outcome)| outcome).unwrap_or_else(|fault| {
                    faults += 1;
                    format!("FAULT: {fault}\n")
                });
                println!("> {}\n< {}\n{outcome}", example.request, example.reply);
            }
        }
    }
    if faults == 0 { Ok(()) } else { Err(format!("{faults} replies cannot be carried out").into()) }
}

fn train(files: &[PathBuf], start: Option<PathBuf>, mut training: Training) -> Fallible<()> {
    for file in files {
        for diagram in bank::read(file)? {
            let pair = |example: &bank::Example| Ok((diagram.play(example)?.0, example.reply.clone()));
            training.groups.push(diagram.examples.iter().map(pair).collect::<Fallible<_>>()?);
        }
    }
    Ok(pollster::block_on(Local::from_env()?.with_adapter(start.map(std::fs::read).transpose()?).train(training))?)
}
