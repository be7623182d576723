//! The MCP server on the wire, with what a client library would not send.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

/// A folder with `chain.bpmn`, a sequence of tasks from `t0` on.
fn folder(tasks: usize) -> TempDir {
    let step = |at| {
        format!(
            "<task id='t{at}' name='Step {at}'/><sequenceFlow id='f{at}' sourceRef='t{at}' targetRef='t{}'/>",
            at + 1
        )
    };
    let steps: String = (0..tasks).map(step).collect();
    let open = "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'><process id='p'>";
    let folder = TempDir::new().unwrap();
    let xml = format!("{open}{steps}<endEvent id='t{tasks}'/></process></definitions>");
    std::fs::write(folder.path().join("chain.bpmn"), xml).unwrap();
    folder
}

/// Begins a session, sends all lines at once, ends the input, and returns the answers to the lines.
fn exchange(folder: &TempDir, lines: &[String]) -> Vec<Value> {
    let client =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let mut input = tempfile::NamedTempFile::new().unwrap();
    writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": client})).unwrap();
    writeln!(input, "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).unwrap();
    write!(input, "{}", lines.join("\n")).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_bpmn"));
    let output = command.arg("mcp").current_dir(folder).stdin(Stdio::from(input.reopen().unwrap())).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).filter(|it| it["id"] != 0).collect()
}

/// Calls run in their order, but two answers that are ready together may be written in either.
fn by_id(mut answers: Vec<Value>) -> Vec<Value> {
    answers.sort_by_key(|answer| answer["id"].as_u64());
    answers
}

fn call(id: usize, name: &str, arguments: Value) -> String {
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": name, "arguments": arguments}})
        .to_string()
}

fn text(answer: &Value) -> &str {
    answer["result"]["content"][0]["text"].as_str().unwrap()
}

#[test]
fn every_request_with_an_id_is_answered_under_it() {
    let deep = format!("{}{}", "[".repeat(300), "]".repeat(300));
    let long = "x".repeat(17 << 20);
    let cases = [
        (r#"{"jsonrpc":"2.0","id":1}"#.to_owned(), json!(1), -32600),
        (r#"{"id":2,"method":"ping"}"#.to_owned(), json!(2), -32600),
        (r#"{"jsonrpc":"2.0","id":"three","method":7}"#.to_owned(), json!("three"), -32600),
        (r#"{"jsonrpc":"2.0","id":4.5,"method":"ping"}"#.to_owned(), json!(4.5), -32600),
        (r#"{"jsonrpc":"2.0","id":5,"method":"tools/call","params":"#.to_owned(), json!(5), -32700),
        (r#"{"jsonrpc":"2.0","method":"ping","params":{"a":"\ud83d"},"id":6}"#.to_owned(), json!(6), -32700),
        (format!(r#"{{"jsonrpc":"2.0","method":"ping","params":{deep},"id":7}}"#), json!(7), -32700),
        (format!(r#"{{"jsonrpc":"2.0","id":8,"method":"ping","params":{{"a":"{long}"}}}}"#), json!(8), -32600),
        (r#"{"jsonrpc":"2.0","id":9,"method":"nothing"}"#.to_owned(), json!(9), -32601),
        (r#"{"jsonrpc":"2.0","id":10,"method":"tools/call","params":[]}"#.to_owned(), json!(10), -32600),
        ("words".to_owned(), json!(null), -32700),
    ];
    let mut lines: Vec<_> = cases.iter().map(|case| case.0.clone()).collect();
    let unanswered = [r#"{"jsonrpc":"2.0","id":1,"error":{}}"#, r#"{"method":"notifications/x"}"#, ""];
    lines.extend(unanswered.map(String::from));
    lines.extend([r#"[{"jsonrpc":"2.0","id":11,"method":"ping"}]"#.to_owned(), call(12, "read", json!({}))]);
    let answers = exchange(&folder(1), &lines);
    for (_, id, code) in &cases {
        let answer = answers.iter().find(|answer| answer.get("id") == Some(id));
        assert_eq!(answer.map(|answer| &answer["error"]["code"]), Some(&json!(code)), "{id}");
    }
    assert!(answers.iter().any(|batch| batch[0]["id"] == 11));
    assert_eq!(text(answers.iter().find(|answer| answer["id"] == 12).unwrap()), "chain.bpmn\n");
    assert_eq!(answers.len(), cases.len() + 2);
}

#[test]
fn a_ping_overtakes_long_work_and_calls_keep_their_order() {
    let rename = json!({"function": "update_element", "arguments": {"new_element": {"id": "t0", "label": "First"}}});
    let lines = [
        call(1, "edit", json!({"path": "chain.bpmn", "operations": [rename]})),
        call(2, "read", json!({"path": "chain.bpmn"})),
        json!({"jsonrpc": "2.0", "id": 3, "method": "ping"}).to_string(),
    ];
    let answers = exchange(&folder(3000), &lines);
    assert_eq!(answers.iter().map(|answer| &answer["id"]).collect::<Vec<_>>(), [3, 1, 2]);
    assert!(text(&answers[2]).contains("t0 task \"First\""));
}

#[test]
fn a_large_outline_comes_as_an_excerpt_that_cannot_pass_for_the_whole() {
    let lines = [
        call(1, "read", json!({"path": "chain.bpmn", "outline": true})),
        call(2, "read", json!({"path": "chain.bpmn", "outline": true, "around": ["t1999"]})),
    ];
    let answers = by_id(exchange(&folder(2000), &lines));
    assert!(text(&answers[0]).len() <= 40_000);
    let [top, named] = [0, 1].map(|at| serde_json::from_str::<Value>(text(&answers[at])).unwrap());
    assert_eq!((&top["total"], &top["elements"][0]["id"], top.get("process")), (&json!(2001), &json!("t0"), None));
    assert_eq!(named["elements"], json!([{"type": "task", "id": "t1999", "label": "Step 1999"}]));
}

#[test]
fn a_model_that_writes_only_listed_properties_can_edit_and_create() {
    fn lists_properties(schema: &Value) -> bool {
        let properties = Vec::from_iter(schema["properties"].as_object().into_iter().flat_map(|all| all.values()));
        (schema["type"] != "object" || !properties.is_empty())
            && properties.into_iter().chain(schema.get("items")).all(lists_properties)
    }
    let rename = |arguments: Value| json!({"path": "chain.bpmn", "operations": [{"function": "update_element", "arguments": arguments}]});
    let packed = json!({"new_element": {"id": "t0", "label": "Pack"}}).to_string();
    let outline = json!({"process": [{"type": "startEvent"}, {"type": "task", "label": "Boil"}, {"type": "endEvent"}]});
    let lines = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).to_string(),
        call(2, "edit", rename(json!({"as_json": packed}))),
        call(3, "create", json!({"path": "tea.bpmn", "outline": {"as_json": outline.to_string()}})),
        call(4, "edit", rename(json!({"as_json": "[]"}))),
        call(5, "edit", rename(json!({"as_json": packed, "new_element": {"id": "t0"}}))),
    ];
    let answers = by_id(exchange(&folder(1), &lines));
    assert!(
        answers[0]["result"]["tools"].as_array().unwrap().iter().all(|tool| lists_properties(&tool["inputSchema"]))
    );
    let phrases = ["to \"Pack\"", "task \"Boil\"", "must hold a JSON object", "another beside it"];
    for (answer, phrase) in answers[1..].iter().zip(phrases) {
        assert!(text(answer).contains(phrase), "{answer}");
    }
}

#[test]
fn an_agent_merges_searches_and_refactors_inside_its_folder() {
    let folder = folder(3);
    let base = std::fs::read_to_string(folder.path().join("chain.bpmn")).unwrap();
    for (name, label) in [("base.xml", "Step 1"), ("theirs.xml", "Box"), ("chain.bpmn", "Wrap")] {
        std::fs::write(folder.path().join(name), base.replace("Step 1", label)).unwrap();
    }
    let merge = |take: Value| json!({"path": "chain.bpmn", "base": "base.xml", "theirs": "theirs.xml", "take": take});
    let extract = |file: &str| json!({"change": {"extract": {"file": "chain.bpmn", "first_id": "t1", "process_id": "q", "new_file": file}}});
    let cases = [
        ("merge", merge(json!([])), "conflict t1/label"),
        ("merge", merge(json!(["t1=theirs"])), "merged"),
        ("refactor", extract("../q.bpmn"), "is not in a folder"),
        ("refactor", extract("sub/q.bpmn"), "sub/q.bpmn (new)"),
        ("find", json!({"query": {"label": "box"}}), "sub/q.bpmn:"),
        ("check", json!({"path": "."}), "chain.bpmn: warning"),
        ("diff", json!({"path": ".", "earlier": "sub"}), "chain.bpmn (added)"),
        ("document", json!({"output": "../site"}), "is not in a folder"),
        ("document", json!({"output": "site"}), "wrote 3 pages"),
    ];
    let lines: Vec<_> = cases.iter().zip(1..).map(|(case, id)| call(id, case.0, case.1.clone())).collect();
    let answers = by_id(exchange(&folder, &lines));
    assert_eq!(answers.len(), cases.len());
    answers.iter().zip(&cases).for_each(|(answer, case)| assert!(text(answer).contains(case.2), "{answer}"));
}
