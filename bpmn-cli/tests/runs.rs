//! `step`, `order`, `paths` and `replay` on the example.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

fn desk() -> TempDir {
    let desk = TempDir::new().unwrap();
    fs::write(desk.path().join("order.bpmn"), include_str!("../../examples/order.bpmn")).unwrap();
    fs::write(desk.path().join("log.csv"), include_str!("../../examples/order-log.csv")).unwrap();
    desk
}

/// Returns what the command printed, to standard error if it failed on its input. `_` stands for a space in an argument.
fn run(desk: &TempDir, arguments: &str, status: i32) -> String {
    let arguments = arguments.split(' ').map(|argument| argument.replace('_', " "));
    let output = Command::new(env!("CARGO_BIN_EXE_bpmn")).args(arguments).current_dir(desk).output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(if status == 2 { output.stderr } else { output.stdout }).unwrap()
}

fn json(desk: &TempDir, arguments: &str) -> Value {
    serde_json::from_str(&run(desk, &format!("{arguments} --format json"), 0)).unwrap()
}

fn text(desk: &TempDir, name: &str) -> String {
    fs::read_to_string(desk.path().join(name)).unwrap()
}

#[test]
fn a_run_is_stepped_through_and_drawn() {
    let desk = desk();
    let printed = run(&desk, "step order.bpmn 1 check -o state.svg", 0);
    assert!(printed.contains("tokens: before \"Credit good?\"\n1. \"Credit good?\" takes"), "{printed}");
    assert!(text(&desk, "state.svg").contains(">Can act next<"));
    assert!(
        run(&desk, "step order.bpmn ship", 2).contains("`ship` is not possible now; these are: 1. \"Order received\"")
    );
}

#[test]
fn order_answers_about_one_step_or_two() {
    let desk = desk();
    assert_eq!(json(&desk, "order order.bpmn Check_credit")["next"], json!(["decline", "pack"]));
    let printed = run(&desk, "order order.bpmn ship check", 0);
    assert!(printed.contains("\"Ship goods\" cannot happen without \"Check credit\".\n"), "{printed}");
    assert!(run(&desk, "order order.bpmn shp", 2).contains("ship"));
}

#[test]
fn each_path_is_drawn_and_replays() {
    let desk = desk();
    let paths = json(&desk, "paths order.bpmn --out-dir paths")["paths"].take();
    let mut log = "case,activity\n".to_owned();
    for (path, number) in paths.as_array().unwrap().iter().zip(1..) {
        assert!(text(&desk, &format!("paths/path-{number}.svg")).contains("bpmn-highlighted"));
        log.extend(path["trace"].as_array().unwrap().iter().map(|id| format!("{number},{id}\n")));
    }
    fs::write(desk.path().join("paths.csv"), log).unwrap();
    assert!(run(&desk, "replay order.bpmn paths.csv --strict", 0).starts_with("3 of 3 cases fit"));
}

#[test]
fn a_log_is_counted_mapped_and_painted() {
    let desk = desk();
    let counts = |flags: &str| {
        let result = json(&desk, &format!("replay order.bpmn log.csv{flags}"));
        ["cases", "fitting_cases", "deviations"].map(|key| result[key].as_u64().unwrap())
    };
    assert_eq!(counts(" -o painted.svg"), [40, 34, 6]);
    assert!(text(&desk, "painted.svg").contains(">3 skipped<"));
    assert_eq!(counts(" --ignore Call_customer"), [40, 35, 5]);
    fs::write(desk.path().join("map.json"), r#"{"Call customer": null}"#).unwrap();
    assert_eq!(counts(" --mapping map.json"), [40, 35, 5]);
    assert_eq!(counts(" --budget 2"), [40, 0, 0]);
    run(&desk, "replay order.bpmn log.csv --strict", 1);
    assert!(
        run(&desk, "replay order.bpmn log.csv --map Call_customer=Chase_packr", 2)
            .contains("did you mean `Chase packer`")
    );
    assert!(
        run(&desk, "replay order.bpmn log.csv --time-column when", 2).contains("log.csv: there is no column `when`")
    );
}
