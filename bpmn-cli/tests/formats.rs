//! What users have stored opens whole. The files under `testdata/formats` never change.

use bpmn::agentic::{Agentic, AgenticElement, Governance, Job};
use bpmn::assistant::Conversation;
use bpmn::edit::Operation;
use bpmn::ir::outline::Outline;
use bpmn::ir::{Check, Element, Extensions, Policy, Severity};
use bpmn::llm::{Cassette, ErrorKind, Message, Provider, Replay, Request};
use bpmn::validate::Config;
use serde_json::{Value, json};

fn stored(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../testdata/formats/1/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn stored_json(name: &str) -> Value {
    serde_json::from_str(&stored(name)).unwrap()
}

/// All that `old` says stands in `new`, which may say more.
#[track_caller]
fn assert_holds(new: &Value, old: &Value) {
    match old {
        Value::Object(keys) => keys.iter().for_each(|(key, old)| assert_holds(&new[key], old)),
        Value::Array(items) => items.iter().enumerate().for_each(|(at, old)| assert_holds(&new[at], old)),
        _ => assert_eq!(new, old),
    }
}

#[test]
fn an_outline() {
    let extensions = Extensions::new();
    let outline = Outline::parse(&stored("outline.json"), &extensions).unwrap();
    let (mut again, notes) = Outline::of(&outline.to_model(&extensions).unwrap(), &extensions).unwrap();
    again.order_like(&outline);
    assert_holds(&json!(again), &stored_json("outline.json"));
    assert_eq!(notes, [""; 0]);
}

#[test]
fn operations() {
    let batch = Operation::parse_batch(&stored("operations.json")).unwrap();
    for (operation, old) in batch.iter().zip(stored_json("operations.json").as_array().unwrap()) {
        assert_eq!(operation.name(), old["function"]);
        let mut editor = bpmn::editor(bpmn::xml::read_str(&stored("order.bpmn")).unwrap());
        // The last ones need what no sound file has.
        if !["inline_subprocess", "make_sequential", "repair_reference"].contains(&operation.name()) {
            assert!(!editor.apply(std::slice::from_ref(operation)).unwrap().changes().is_empty(), "{old}");
        }
    }
    assert_eq!(batch.len(), 27);
}

#[test]
fn a_conversation() {
    let conversation: Conversation = serde_json::from_str(&stored("conversation.json")).unwrap();
    assert_holds(&json!(conversation), &stored_json("conversation.json"));
    let later = serde_json::from_value::<Conversation>(json!({"version": 2, "exchanges": []}));
    assert!(later.unwrap_err().to_string().contains("version 2"));
}

#[test]
fn a_cassette() {
    let replay = Replay::new(serde_json::from_str::<Cassette>(&stored("cassette.json")).unwrap());
    let ask = |text| pollster::block_on(replay.complete(&Request::new(vec![Message::user(text)])));
    assert_eq!(ask("Name a task.").unwrap().text(), "Pack");
    let error = ask("Again.").unwrap_err();
    assert_eq!((error.kind(), error.retry_after().unwrap().as_secs()), (ErrorKind::RateLimit, 2));
}

#[test]
fn settings() {
    let config = Config::parse(&stored("bpmn.toml")).unwrap();
    let usual = Policy::new().with_severity("unreachable", Severity::Error);
    assert_eq!(config.policy_for("legacy/a.bpmn"), usual.clone().ignoring("illegal-id"));
    assert_eq!(config.policy_for("order.bpmn"), usual.ignoring_at("unreachable", "manual_fallback"));
    assert_eq!((config.budget(), config.denies_warnings()), (Some(500_000), true));
    let agentic = config.extensions().next().unwrap().1.clone();
    assert_eq!(serde_json::from_value::<Agentic>(agentic.into()).unwrap(), Agentic::new().with_trust_threshold(85));
}

#[test]
fn agentic_xml() {
    let (text, extensions) = (stored("agentic.bpmn"), Extensions::new().with(Agentic::new()));
    let model = bpmn::xml::read_str(&text).unwrap();
    assert_holds(&json!(Outline::of(&model, &extensions).unwrap().0), &stored_json("agentic.json"));
    let profiles = model.all::<Element<'_>>().filter(|element| element.profile().is_some()).count();
    assert_eq!((profiles, Agentic::new().check(&model)), (text.matches("<agentic:agentic ").count(), vec![]));
}

#[test]
fn the_jobs_of_a_compiled_model() {
    for file in ["compiled.bpmn", "../2/compiled.bpmn"] {
        let model = bpmn::xml::read_str(&stored(file)).unwrap();
        let mut kinds = std::collections::BTreeSet::new();
        for part in model.all::<Element<'_>>().filter(|part| part.local_name() == "job") {
            let job = Job::of(part.ancestors().nth(1).unwrap()).unwrap().unwrap();
            assert_holds(&json!(job), &serde_json::from_str(&part.text()).unwrap());
            kinds.insert(job.kind());
        }
        assert_eq!(kinds.len(), 4);
    }
}

#[test]
fn an_outline_with_engine_settings() {
    let extensions = bpmn::api::Options::new().extensions().clone();
    let outline = Outline::parse(&stored("../2/outline.json"), &extensions).unwrap();
    let (mut again, _) = Outline::of(&outline.to_model(&extensions).unwrap(), &extensions).unwrap();
    again.order_like(&outline);
    let settings =
        |outline: &Value| Vec::from_iter(outline["process"].as_array().unwrap().iter().map(|it| it["engine"].clone()));
    assert_eq!(settings(&json!(again)), settings(&stored_json("../2/outline.json")));
}

#[test]
fn later_operations() {
    let mut editor = bpmn::editor(bpmn::xml::read_str(&stored("order.bpmn")).unwrap());
    let batch = editor.parse_batch(&stored("../2/operations.json")).unwrap();
    assert_eq!(json!(batch), stored_json("../2/operations.json"));
    editor.apply(&batch).unwrap();
    let xml = bpmn::xml::write_string(editor.model());
    assert!(xml.contains(r#"isHorizontal="false""#) && xml.contains(r#"assignee="packer""#));
}

#[test]
fn a_projects_settings() {
    let config = Config::parse(&stored("../2/bpmn.toml")).unwrap();
    assert_eq!((config.engine(), config.reads_bpmnlintrc()), (Some(bpmn::engines::Engine::Camunda8), false));
    assert_eq!(
        config.external().map(|names| names.join("")),
        ["billing-*", "credit-score", "review", "Invoice requested"]
    );
}

#[test]
fn a_governance_policy() {
    let policy = Governance::parse(&stored("../2/governance.txt")).unwrap();
    assert_eq!(policy.to_string(), "(consensus of worker, else Vote) and (lazy consensus of editors, Ada)");
}

#[test]
fn a_baseline_and_a_mapping() {
    let desk = tempfile::TempDir::new().unwrap();
    let write = |name: &str, text: &str| std::fs::write(desk.path().join(name), text).unwrap();
    let run = |arguments: &str| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_bpmn"));
        let output = command.args(arguments.split(' ')).current_dir(&desk).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    write("order.bpmn", &stored("order.bpmn"));
    write("mapping.json", &stored("../2/mapping.json"));
    write("log.csv", "case,activity\n1,Check credit\n1,Call customer\n1,Pack goods\n1,Dispatch\n");
    run("replay order.bpmn log.csv --mapping mapping.json --strict");

    write("order.bpmn", &stored("order.bpmn").replace(r#"targetRef="pack""#, r#"targetRef="pakc""#));
    write("cut.bpmn", "<x");
    write("baseline.json", &stored("../2/baseline.json"));
    assert!(run("check . --baseline baseline.json").contains("3 in the baseline"));
}
