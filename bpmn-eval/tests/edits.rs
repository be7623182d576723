//! Runs of the project's own edit suite, with scripted replies.

mod common;

use std::path::Path;

use bpmn_eval::{EditSuite, EvalError, Runner, Selection, Summary};
use common::Script;
use serde_json::{Value, json};
use tempfile::TempDir;

const SUITE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../evals/edits.jsonl");
const NOTHING: &str = r#"{"message": "Nothing to do.", "operations": []}"#;

fn references() -> Vec<String> {
    let reply = |line| match &serde_json::from_str::<Value>(line).unwrap()["operations"] {
        operations if *operations == json!([]) => NOTHING.to_owned(),
        operations => operations.to_string(),
    };
    std::fs::read_to_string(SUITE).unwrap().lines().map(reply).collect()
}

fn run(runner: Runner, folder: &Path) -> Result<Summary, EvalError> {
    pollster::block_on(runner.edits(&EditSuite::read(SUITE).unwrap(), folder, |_| {}))
}

fn failures(summary: &Summary) -> Vec<String> {
    summary.records().iter().filter(|record| record.failure().is_some()).map(ToString::to_string).collect()
}

#[test]
fn the_references_score_in_full() {
    let summary = run(Runner::new(Script::new(references()), "script"), TempDir::new().unwrap().path()).unwrap();
    assert_eq!(failures(&summary), [""; 0]);
    assert_eq!((summary.total().successes(), summary.total().wrongly_changed()), (48, 0));
    assert!(
        summary.to_string().contains("simple       24  24 (100%)           0 (0%)   1.00        100          10"),
        "{summary}"
    );
}

#[test]
fn doing_nothing_scores_only_where_nothing_is_asked() {
    let summary = run(Runner::new(Script::new([NOTHING; 48]), "script"), TempDir::new().unwrap().path()).unwrap();
    for (record, reference) in summary.records().iter().zip(references()) {
        assert_eq!(record.failure().is_none(), reference == NOTHING, "{record}");
    }
    assert_eq!((summary.total().successes(), summary.total().wrongly_changed()), (5, 0));
}

#[test]
fn an_edit_that_does_not_touch_the_request_is_always_wrong() {
    let note = json!([{"function": "add_element", "arguments": {"element": {"type": "dataObject", "label": "Notes"}}}]);
    let summary =
        run(Runner::new(Script::new(vec![note.to_string(); 144]), "script"), TempDir::new().unwrap().path()).unwrap();
    assert_eq!((summary.total().successes(), summary.total().wrongly_changed()), (0, 48), "{:#?}", failures(&summary));
}

#[test]
fn behaviour_counts_and_form_does_not() {
    let suite = EditSuite::read(SUITE).unwrap();
    let check = |id: &str, batch: &[(&str, Value)], expected: Option<&str>| {
        let batch: Vec<_> =
            batch.iter().map(|(name, arguments)| json!({"function": name, "arguments": arguments})).collect();
        let runner = Runner::new(Script::new([json!(batch).to_string()]), "script")
            .with_selection(Selection::default().with_only([id]));
        let summary = pollster::block_on(runner.edits(&suite, TempDir::new().unwrap().path(), |_| {})).unwrap();
        assert_eq!(summary.records()[0].failure(), expected, "{id}");
    };
    let add = |kind, after| {
        [("add_element", json!({"element": {"type": kind, "label": "certify Translation!"}, "after_id": after}))]
    };
    check("translation-add-before", &add("userTask", "t7"), None);
    let late = r#""certify translation" should be able to follow "format document""#;
    check("translation-add-before", &add("task", "t8"), Some(late));

    let decision = |kind| {
        let branches = json!([{"condition": "more", "path": [], "next": "sid-2B6D"}, {"condition": "no", "path": []}]);
        [(
            "add_element",
            json!({"element": {"type": kind, "label": "Another course", "branches": branches}, "after_id": "sid-2B6D"}),
        )]
    };
    check("catering-loop", &decision("exclusiveGateway"), None);

    let optional =
        |yes, no| [("make_optional", json!({"first_id": "Activity_1v8c", "condition": yes, "else_condition": no}))];
    check("repairs-optional", &optional("Details missing", "complete"), None);
    let swapped = r#""inspect flat" should be able to follow "log ticket""#;
    check("repairs-optional", &optional("complete", "Details missing"), Some(swapped));

    let timer = |interrupts| {
        let path =
            json!([{"type": "sendTask", "label": "Remind lab physician"}, {"type": "endEvent", "label": "Reminded"}]);
        let event = json!({"label": "2 h", "timer": {"type": "duration", "value": "PT2H"}, "cancel_activity": interrupts, "path": path});
        [("attach_event", json!({"host_id": "Task_validate", "event": event}))]
    };
    check("laboratory-reminder", &timer(false), None);
    let interrupted =
        r#"non-interrupting timer event on "validate results" should be able to follow "validate results""#;
    check("laboratory-reminder", &timer(true), Some(interrupted));
}

#[test]
fn a_run_resumes_after_a_failed_provider_and_a_cut_line() {
    let (folder, replies) = (TempDir::new().unwrap(), references());
    let runner = |model, cases: &[usize]| {
        Runner::new(Script::new(cases.iter().map(|&case| &replies[case])), model)
            .with_selection(Selection::default().with_every(16))
    };
    assert!(matches!(run(runner("one", &[0, 16]), folder.path()), Err(EvalError::Provider(_))));
    let path = folder.path().join("results.jsonl");
    let results = std::fs::read_to_string(&path).unwrap();
    assert_eq!(results.lines().count(), 2);
    std::fs::write(&path, &results[..results.len() - 20]).unwrap();

    let refusal = run(runner("other", &[16, 32]), folder.path()).unwrap_err().to_string();
    assert!(refusal.ends_with("holds the results of one (assistant); choose another folder"), "{refusal}");
    let summary = run(runner("one", &[16, 32]), folder.path()).unwrap();
    assert_eq!((summary.total().cases(), summary.total().successes()), (3, 3));
    assert_eq!(summary.records()[0].replies(), &replies[..1]);
    assert_eq!(run(runner("one", &[]), folder.path()).unwrap().to_string(), summary.to_string());
}

#[test]
fn a_faulty_suite_names_its_line() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("d.json"), r#"[{"type": "task", "id": "a"}]"#).unwrap();
    let case = |id, target| {
        let operations = json!([{"function": "delete_element", "arguments": {"element_id": target}}]);
        json!({"id": id, "level": "simple", "diagram": "d.json", "request": "drop it", "operations": operations})
    };
    for second in [case("one", "a"), case("../two", "a"), case("two", "gone"), json!({"id": "two"})] {
        let path = folder.path().join("suite.jsonl");
        std::fs::write(&path, format!("{}\n{second}\n", case("one", "a"))).unwrap();
        let error = EditSuite::read(path).unwrap_err().to_string();
        assert!(error.contains("suite.jsonl: line 2: "), "{error}");
    }
}
