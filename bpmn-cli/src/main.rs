//! The `bpmn` command.

fn main() -> std::process::ExitCode {
    bpmn_cli::run()
}
