//! Text from a diagram cannot control a terminal.

use serde_json::{Value, json};

use crate::{Desk, ORDER};

const CONTROLS: [char; 4] = ['\u{9B}', '\u{7F}', '\u{202E}', '\u{2066}'];

#[test]
fn control_characters_are_escaped_in_words_and_json_and_kept_in_files() {
    let (desk, label) = (Desk::new(), String::from_iter(CONTROLS));
    let raw = ORDER
        .replace("Pack goods", &label)
        .replace("<bpmn:endEvent id=\"shipped\"", &format!("<bpmn:task id=\"{label}\"/><bpmn:endEvent id=\"shipped\""));
    desk.write("raw.bpmn", &raw);
    desk.write(
        "delete.json",
        &json!([{"function": "delete_element", "arguments": {"element_id": "pack"}}]).to_string(),
    );
    for command in [
        "show raw.bpmn",
        "diff order.bpmn raw.bpmn",
        "diff order.bpmn raw.bpmn --format json",
        "apply raw.bpmn --ops delete.json --dry-run",
        "apply raw.bpmn --ops delete.json -o out.bpmn",
        "check raw.bpmn",
        "check raw.bpmn --format json",
        "convert raw.bpmn -o raw.json",
    ] {
        let run = desk.run(command);
        let printed = run.out + &run.err;
        assert!(!printed.contains(CONTROLS) && printed.contains(['\\', '\u{FFFD}']), "{command}: {printed}");
    }
    assert!(desk.run("show raw.bpmn").out.contains(r#"pack userTask "\u009b\u007f\u202e\u2066""#));
    let findings: Value = serde_json::from_str(&desk.run("check raw.bpmn --format json").out).unwrap();
    assert!(findings.to_string().contains(&label));
    assert_eq!(desk.run("convert raw.bpmn -o -").out, raw);
}
