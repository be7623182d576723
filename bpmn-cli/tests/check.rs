//! `bpmn check` and `bpmn.toml` as a user meets them.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const ORDER: &str = include_str!("../../examples/order.bpmn");

/// A sound process but for one illegal id, whose task is at line 4, column 3.
const FAULTY: &str = r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" targetNamespace="urn:t">
<process id="p">
  <startEvent id="start" name="Start"/>
  <task id="1st" name="Café > thé"/>
  <endEvent id="end" name="End"/>
  <sequenceFlow id="f1" sourceRef="start" targetRef="1st"/>
  <sequenceFlow id="f2" sourceRef="1st" targetRef="end"/>
</process>
</definitions>"#;

const LENIENT: &str = "[rules]\nillegal-id = 'warning'";

struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.write("order.bpmn", ORDER);
        desk.write("faulty.bpmn", FAULTY);
        desk
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// Standard output and error, with `faulty.bpmn` on standard input. Leading `NAME=VALUE`s are the environment.
    #[track_caller]
    fn run(&self, line: &str, status: i32) -> (String, String) {
        let output = Command::new(env!("CARGO_BIN_EXE_bpmn"))
            .env_clear()
            .envs(line.split(' ').map_while(|word| word.split_once('=')))
            .args(line.split(' ').skip_while(|word| word.contains('=')))
            .current_dir(&self.0)
            .stdin(fs::File::open(self.0.path().join("faulty.bpmn")).unwrap())
            .output()
            .unwrap();
        let (out, err) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
        assert_eq!(output.status.code(), Some(status), "{line}\n{out}{err}");
        (out, err)
    }

    #[track_caller]
    fn findings(&self, line: &str, status: i32) -> Vec<Value> {
        serde_json::from_str(&self.run(&format!("{line} --format json"), status).0).unwrap()
    }
}

#[test]
fn an_engine_is_named_by_the_flag_or_the_settings() {
    let desk = Desk::new();
    let outline = json!({"executable": true, "engine": {"platform": "camunda8"}, "process": [
        {"type": "startEvent", "label": "Due"},
        {"type": "serviceTask", "id": "pay", "label": "Pay"},
        {"type": "endEvent", "label": "Paid"},
    ]});
    desk.write("pay.json", outline.to_string());
    desk.run("convert pay.json -o pay.bpmn", 0);
    has(&desk.run("check pay.bpmn", 0).0, "warning[engine-missing-setting]: Camunda 8 refuses");
    has(&desk.run("check pay.bpmn --engine flowable", 1).0, "error[engine-missing-setting]: Flowable refuses");
    desk.write("bpmn.toml", "engine = 'camunda8'");
    desk.write("ops.json", desk.findings("check pay.bpmn", 1)[0]["fixes"][0]["operations"].to_string());
    desk.run("apply pay.bpmn --ops ops.json --in-place", 0);
    desk.run("check pay.bpmn --deny-warnings", 0);
    has(&desk.run("show pay.bpmn --settings", 0).0, r#"[job_type="pay"]"#);
    desk.write("bpmn.toml", "engine = 'zeebe'");
    has(&desk.run("check pay.bpmn", 2).1, "camunda8");
}

#[track_caller]
fn has(text: &str, phrase: &str) {
    assert!(text.contains(phrase), "no `{phrase}` in:\n{text}");
}

#[test]
fn a_clean_file_gives_a_summary_or_an_empty_array() {
    let desk = Desk::new();
    assert_eq!(desk.run("check order.bpmn", 0), ("no problems in 1 file\n".to_owned(), String::new()));
    assert_eq!(desk.run("check order.bpmn --format json", 0).0, "[]\n");
}

#[test]
fn a_message_shows_the_place_in_any_encoding_and_with_any_line_ends() {
    let desk = Desk::new();
    let latin = format!("<?xml version='1.0' encoding='windows-1252'?>{FAULTY}");
    for bytes in [
        FAULTY.into(),
        format!("\u{FEFF}{}", FAULTY.replace('\n', "\r\n")).into_bytes(),
        FAULTY.replace('\n', "\r").into_bytes(),
        format!("\u{FEFF}{FAULTY}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        latin.chars().map(|c| u8::try_from(c).unwrap()).collect(),
    ] {
        desk.write("a.bpmn", bytes);
        let (out, _) = desk.run("check a.bpmn", 1);
        let tag = r#"<task id="1st" name="Café > thé"/>"#;
        has(&out, "error[illegal-id]: ");
        has(&out, &format!(" --> a.bpmn:4:3\n  |\n4 |   {tag}\n  |   {}\n", "^".repeat(tag.chars().count())));
        has(&out, "= help: ");
        has(&out, "\n1 error");
    }
}

#[test]
fn a_long_line_is_cut_and_keeps_its_column() {
    let desk = Desk::new();
    let padding = format!("<!--{}-->", "é".repeat(250_000));
    let text = FAULTY.replace('\n', "").replace("<task", &format!("{padding}<task")) + &padding;
    desk.write("a.bpmn", &text);
    let (out, _) = desk.run("check a.bpmn", 1);
    let place = format!("a.bpmn:1:{}\n", text.split("<task").next().unwrap().chars().count() + 1);
    has(&out, &place);
    has(&desk.run("CLICOLOR_FORCE=1 check a.bpmn", 1).0, &place);
    has(&out, "é--><task id=\"1st\"");
    assert!(out.len() < 4000);
}

#[test]
fn nothing_in_a_file_drives_the_terminal() {
    let desk = Desk::new();
    desk.write("a.bpmn", FAULTY.replace("Café", "\u{9B}31m\u{202E}"));
    desk.write("b.json", r#"{"process": [], "\u001b[31m": 1}"#);
    let (out, err) = desk.run("check a.bpmn b.json", 2);
    has(&out, "31m");
    assert!(!(out + &err).contains(['\u{1B}', '\u{9B}', '\u{202E}']));
    has(&desk.run("CLICOLOR_FORCE=1 check a.bpmn", 1).0, "\u{1B}[");
}

#[test]
fn findings_are_in_the_order_of_the_file() {
    let desk = Desk::new();
    desk.write("a.bpmn", FAULTY.replace("id=\"f2\"", "id=\"f1\""));
    let lines: Vec<_> = desk.findings("check a.bpmn", 1).iter().filter_map(|it| it["line"].as_u64()).collect();
    assert!(lines.is_sorted() && lines.contains(&4) && lines.contains(&7), "{lines:?}");
}

#[test]
fn an_unreadable_file_is_a_finding_and_the_others_are_checked() {
    let desk = Desk::new();
    desk.write("cut.bpmn", &FAULTY[..FAULTY.find("<task").unwrap()]);
    let line = "check cut.bpmn gone/missing.bpmn - order.bpmn";
    let findings = desk.findings(line, 2);
    let facts = |it: &Value| json!([it["file"], it["rule"], it["severity"], it["elements"], it["line"], it["column"]]);
    let facts: Vec<_> = findings.iter().map(facts).collect();
    assert_eq!(facts[0], json!(["cut.bpmn", "unreadable", "error", [], 4, 3]));
    assert_eq!(facts[1], json!(["gone/missing.bpmn", "unreadable", "error", [], null, null]));
    assert!(facts.contains(&json!(["-", "illegal-id", "error", ["1st"], 4, 3])), "{facts:?}");
    assert!(findings.iter().all(|it| it.as_object().unwrap().len() == 10 && it["fixes"].is_array()));

    let (out, err) = desk.run(line, 2);
    has(&err, "error: cut.bpmn: line 4, column 3: the file is cut off");
    has(&out, "in 2 files");
    has(&out, "2 files could not be read");
}

#[test]
fn an_outline_is_checked_without_positions() {
    let desk = Desk::new();
    let steps =
        [("startEvent", "s"), ("endEvent", "e"), ("task", "lost")].map(|(it, id)| json!({"type": it, "id": id}));
    desk.write("a.json", json!({"process": steps}).to_string());
    desk.write("bpmn.toml", "rules.unreachable = 'error'");
    let findings = desk.findings("check a.json", 1);
    assert!(findings.iter().any(|it| it["rule"] == "unreachable" && it["line"].is_null()), "{findings:?}");
    has(&desk.run("check a.json", 1).0, "--> a.json\n");
}

#[test]
fn warnings_fail_only_when_denied() {
    let desk = Desk::new();
    desk.write("bpmn.toml", LENIENT);
    has(&desk.run("check faulty.bpmn", 0).0, "warning[illegal-id]");
    has(&desk.run("check faulty.bpmn --deny-warnings", 1).0, "warnings are denied");
    desk.write("bpmn.toml", format!("deny-warnings = true\n{LENIENT}"));
    desk.run("check faulty.bpmn", 1);
}

#[test]
fn the_nearest_settings_hold_unless_others_are_named() {
    let desk = Desk::new();
    for name in ["a/old/x.bpmn", "a/new/x.bpmn", "a/old/own/x.bpmn"] {
        desk.write(name, FAULTY);
    }
    desk.write("a/bpmn.toml", "[[ignore]]\nfiles = ['old', '../faulty.bpmn']");
    desk.write("a/old/own/bpmn.toml", "");
    desk.run("check a/old/x.bpmn a/new/../old/x.bpmn", 0);
    desk.run("check a/new/x.bpmn", 1);
    desk.run("check a/old/own/x.bpmn", 1);
    desk.run("check a/old/own/x.bpmn --config a/bpmn.toml", 0);
    desk.run("BPMN_CONFIG=a/bpmn.toml check faulty.bpmn", 0);
    desk.run("check faulty.bpmn --ignore illegal-id", 0);
    desk.write("bpmn.toml", LENIENT);
    desk.run("BPMN_CONFIG= check -", 0);
}

#[test]
fn faulty_settings_stop_the_run() {
    let desk = Desk::new();
    has(&desk.run("check order.bpmn --ignore ilegal-id", 2).1, "--ignore: there is no rule `ilegal-id`; did you mean");
    has(&desk.run("check order.bpmn --config none.toml", 2).1, "none.toml: ");
    desk.write("bpmn.toml", "[rules]\nunreachble = 'off'");
    let (out, err) = desk.run("check order.bpmn", 2);
    has(&err, "bpmn.toml: line 2: there is no rule `unreachble`; did you mean `unreachable`?");
    assert_eq!(out, "");
}

#[test]
fn apply_goes_by_the_settings() {
    let desk = Desk::new();
    desk.write("ops.json", r#"[{"function": "disconnect", "arguments": {"source_id": "start", "target_id": "1st"}}]"#);
    desk.write("bpmn.toml", "rules.unreachable = 'error'");
    has(&desk.run("apply faulty.bpmn --ops ops.json --dry-run", 1).1, "error[unreachable]");
    desk.write("bpmn.toml", "[[ignore]]\nelements = ['p']");
    desk.run("apply faulty.bpmn --ops ops.json --dry-run", 0);
}

#[test]
fn the_picture_marks_the_culprit_of_a_file_with_no_drawing() {
    let desk = Desk::new();
    has(&desk.run("check faulty.bpmn -o p.svg", 1).0, "illegal-id");
    has(&desk.read("p.svg"), "bpmn-highlighted\" data-element-id=\"1st\"");
    let (out, err) = desk.run("check faulty.bpmn -o -", 1);
    assert_eq!(out, desk.read("p.svg"));
    has(&err, "illegal-id");
    let findings = desk.findings("check faulty.bpmn -o gone/p.svg", 2);
    assert_eq!(findings.last().unwrap()["rule"], "unwritable");
}

#[test]
fn flags_that_do_not_go_together_are_refused() {
    let desk = Desk::new();
    for (flags, phrase) in [
        ("--fix", "--in-place, -o OUT or --out-dir DIR"),
        ("--fix -o faulty.bpmn", "is the input too"),
        ("--fix -o p.svg", "name a `.bpmn` or `.json` file"),
        ("--fix -o - --format json", "cannot take both"),
        ("--in-place", "add --fix"),
        ("-o out.bpmn", "or add --fix"),
        ("order.bpmn -o p.svg", "one file"),
        ("- -", "only one diagram"),
    ] {
        has(&desk.run(&format!("check faulty.bpmn {flags}"), 2).1, phrase);
    }
    assert_eq!((desk.0.path().read_dir().unwrap().count(), desk.read("faulty.bpmn").as_str()), (2, FAULTY));
}

#[test]
fn with_nothing_to_fix_a_file_is_copied_and_never_rewritten() {
    let desk = Desk::new();
    desk.run("convert order.bpmn -o outline.json", 0);
    assert!(desk.findings("check order.bpmn outline.json --fix --out-dir out", 0).is_empty());
    assert_eq!((desk.read("out/order.bpmn"), desk.read("out/outline.json")), (ORDER.into(), desk.read("outline.json")));
    assert_eq!(desk.run("check order.bpmn --fix -o -", 0).0, ORDER);

    let modified = || fs::metadata(desk.0.path().join("order.bpmn")).unwrap().modified().unwrap();
    let before = modified();
    desk.run("check order.bpmn --fix --in-place", 0);
    assert_eq!(modified(), before);
}
