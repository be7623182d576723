//! `bpmn eval` as a user runs it, where no language model is needed.

use std::process::Command;

use serde_json::Value;

/// The exit status, standard output and standard error.
fn eval(arguments: &[&str]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bpmn"));
    command.arg("eval").args(arguments).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../evals")).env_clear();
    let output = command.output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn compare_gives_both_similarities() {
    let (status, out, _) = eval(&["compare", "repairs.json", "repairs.json"]);
    assert!(status == 0 && out.ends_with("structural similarity   1.000\nbehavioural similarity  1.000\n"), "{out}");
    let (_, out, _) = eval(&["compare", "repairs.json", "catering.json", "--format", "json"]);
    assert_eq!(serde_json::from_str::<Value>(&out).unwrap()["behavioural"], 0.0);
}

#[test]
fn a_suite_that_cannot_be_used_is_bad_input() {
    let (status, _, err) = eval(&["references", "."]);
    assert!(status == 2 && err.contains("description.txt"), "{err}");
}
