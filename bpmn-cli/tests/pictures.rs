//! Pictures as the command writes them.

use std::fs;
use std::process::{Command, Output};

use tempfile::TempDir;

fn desk() -> TempDir {
    let desk = TempDir::new().unwrap();
    let small = r#"{"process": [{"type": "task", "id": "a", "label": "Undrawn"}]}"#;
    for (name, text) in [
        ("order.bpmn", include_str!("../../examples/order.bpmn")),
        ("ops.json", include_str!("../../examples/notify-sales.json")),
        ("small.json", small),
    ] {
        fs::write(desk.path().join(name), text).unwrap();
    }
    desk
}

fn run(desk: &TempDir, arguments: &str, status: i32) -> Output {
    let output =
        Command::new(env!("CARGO_BIN_EXE_bpmn")).args(arguments.split(' ')).current_dir(desk).output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
    output
}

fn text(desk: &TempDir, name: &str) -> String {
    fs::read_to_string(desk.path().join(name)).unwrap()
}

#[test]
fn pictures_are_written_even_with_no_drawing_but_never_read() {
    let desk = desk();
    run(&desk, "convert small.json -o small.svg", 0);
    assert!(text(&desk, "small.svg").contains(">Undrawn</text>"));
    assert!(run(&desk, "convert small.json -o - --to png", 0).stdout.starts_with(b"\x89PNG"));
    run(&desk, "apply order.bpmn --ops ops.json -o after.svg", 0);
    assert!(text(&desk, "after.svg").contains(">Notify sales</text>"));
    assert!(String::from_utf8_lossy(&run(&desk, "show small.svg", 2).stderr).contains("a picture cannot be read"));
}

#[test]
fn a_diff_marks_what_was_added_and_removed() {
    let desk = desk();
    run(&desk, "apply order.bpmn --ops ops.json -o after.bpmn", 0);
    let step = |svg: &str| svg.lines().find(|line| line.contains(">Notify sales<")).unwrap().to_owned();

    assert!(run(&desk, "diff order.bpmn after.bpmn -o diff.svg", 0).stdout.starts_with(b"added"));
    let svg = text(&desk, "diff.svg");
    assert!(["Before", "After", "Added", "Removed", "Changed"].iter().all(|word| svg.contains(&format!(">{word}<"))));
    assert!(step(&svg).contains(">+<"));
    assert!(step(&String::from_utf8_lossy(&run(&desk, "diff after.bpmn order.bpmn -o -", 0).stdout)).contains(">−<"));

    run(&desk, "diff order.bpmn after.bpmn -o order.bpmn", 2);
    assert!(text(&desk, "order.bpmn").contains("definitions"));
}
