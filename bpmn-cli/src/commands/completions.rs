//! `bpmn completions`: the script with which a shell completes commands and flags.

use crate::failure::Failure;
use crate::files;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The shell that is to load the script
    shell: clap_complete::Shell,
}

pub(crate) fn run(Arguments { shell }: &Arguments, mut command: clap::Command) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(*shell, &mut command, "bpmn", &mut script);
    files::print(script)
}
