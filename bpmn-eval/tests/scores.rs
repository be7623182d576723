//! The two similarities, and runs of descriptions that use them.

mod common;

use bpmn_eval::{Comparison, DescriptionSuite, EvalError, Runner, Selection, Similarity};
use bpmn_ir::outline::Outline;
use bpmn_ir::{Extensions, Model};
use bpmn_llm::{Response, StopReason};
use common::Script;
use pollster::block_on;
use serde_json::{Value, json};
use tempfile::TempDir;

fn model(outline: &Value) -> Model {
    Outline::parse(&outline.to_string(), &Extensions::new()).unwrap().to_model(&Extensions::new()).unwrap()
}

fn task(label: &str) -> Value {
    json!({"type": "task", "label": label})
}

fn chain(labels: &str) -> Value {
    labels.split(',').map(task).collect()
}

fn score(one: &Value, other: &Value) -> Similarity {
    Comparison::new(&model(one), &model(other)).score()
}

#[test]
fn unrelated_chains_are_alike_only_in_structure() {
    let similarity = score(&chain("b,c,d,e,f,g,h,i,j,k"), &chain("l,m,n,o,p,q,r,u,v,w"));
    assert_eq!((similarity.distance(), similarity.is_exact()), (10.0, true));
    assert_eq!((format!("{:.2}", similarity.structural()), similarity.behavioural()), ("0.74".into(), 0.0));
    assert_eq!(score(&json!([]), &chain("b,c")).structural(), 0.0);
}

#[test]
fn labels_match_by_stems_and_one_to_one() {
    assert_eq!(score(&chain("Check the order"), &chain("orders checked")).distance(), 0.0);
    assert_eq!(score(&chain("Check order"), &chain("Ship order")).distance(), 1.0);
    assert_eq!(score(&chain("Order approved"), &chain("Order not approved")).distance(), 1.0);
    assert_eq!(score(&chain("Send invoice,Send invoice copy"), &chain("Send invoices,Pay")).distance(), 1.0);
}

#[test]
fn a_provider_matches_what_stems_cannot() {
    let (one, other) = (model(&chain("Bill client,Pay")), model(&chain("Send invoice,Pay")));
    let script = Script::new([r#"Here: {"pairs": [{"a": 9, "b": 1}, {"a": 1, "b": 1}, {"a": 1, "b": 1}]}"#, "no idea"]);
    assert_eq!(block_on(Comparison::matched_by(&script, &one, &other)).unwrap().score().behavioural(), 1.0);
    assert!(matches!(block_on(Comparison::matched_by(&script, &one, &other)), Err(EvalError::Matching(_))));
}

#[test]
fn behaviour_is_blind_to_how_it_is_drawn() {
    let block =
        |kind| json!([task("b"), {"type": kind, "has_join": true, "branches": [[task("c")], [task("d")]]}, task("e")]);
    let implicit = json!([{"type": "task", "label": "b", "branches": [[task("c")], [task("d")]]}, task("e")]);
    let nested = json!([{"type": "subProcess", "label": "all", "process": block("parallelGateway")}]);
    for same in [implicit, nested] {
        let similarity = score(&block("parallelGateway"), &same);
        assert!(similarity.behavioural() == 1.0 && similarity.structural() < 1.0, "{similarity}");
    }
    for other in [block("exclusiveGateway"), chain("b,c,d,e")] {
        assert_eq!(score(&block("parallelGateway"), &other).behavioural(), 0.9);
    }
    let again = json!({"type": "exclusiveGateway", "branches": [{"path": [], "next": "b"}, {"path": []}]});
    let looped = json!([{"type": "task", "id": "b", "label": "b"}, again, task("c")]);
    assert_eq!(score(&looped, &chain("b,c")).behavioural(), 2.0 / 3.0);
    let pools = json!([
        {"type": "pool", "process": [{"type": "task", "id": "b", "label": "b"}], "message_flows": [{"source_ref": "b", "target_ref": "c"}]},
        {"type": "pool", "process": [{"type": "task", "id": "c", "label": "c"}]}
    ]);
    assert_eq!(score(&pools, &chain("b,c")).behavioural(), 1.0);
}

fn process(labels: &str) -> Value {
    let tasks = labels.split(',').map(task);
    [json!({"type": "startEvent"})].into_iter().chain(tasks).chain([json!({"type": "endEvent"})]).collect()
}

fn suite(cases: &[&str]) -> DescriptionSuite {
    let root = TempDir::new().unwrap();
    for folder in cases.iter().map(|case| root.path().join(case)) {
        std::fs::create_dir(&folder).unwrap();
        std::fs::write(folder.join("description.txt"), "We pack and then ship.").unwrap();
        std::fs::write(folder.join("1.bpmn"), bpmn_xml::write(&model(&process("Pack,Ship")))).unwrap();
        std::fs::write(folder.join("2.bpmn"), bpmn_xml::write(&model(&process("Pack,Post")))).unwrap();
    }
    DescriptionSuite::read(root.path()).unwrap()
}

#[test]
fn a_description_is_drawn_kept_and_scored() {
    let (suite, folder) = (suite(&["one"]), TempDir::new().unwrap());
    let batch = json!([{"function": "replace_process", "arguments": {"process": process("Pack,Ship")}}]);
    let runner = Runner::new(Script::new([batch.to_string()]), "script");
    let summary = block_on(runner.descriptions(&suite, folder.path(), |_| {})).unwrap();
    assert_eq!(summary.records()[0].failure(), None);
    let scores = summary.total().scores().unwrap();
    assert_eq!((scores.behavioural_best(), scores.behavioural_mean(), scores.structural_best()), (1.0, 0.75, 1.0));
    assert_eq!(summary.total().references().unwrap().behavioural_mean(), 0.5);
    assert_eq!(summary.total().references(), suite.agreement(&Selection::default()).unwrap().mean());
    assert!(bpmn_xml::read(&std::fs::read(folder.path().join("one.bpmn")).unwrap()).unwrap().has_drawing());
    let resumed = block_on(runner.descriptions(&suite, folder.path(), |record| panic!("{record}"))).unwrap();
    assert_eq!(resumed.to_string(), summary.to_string());
}

#[test]
fn direct_xml_fails_when_it_is_cut_off_unreadable_or_broken() {
    let xml = bpmn_xml::write_string(&model(&process("Pack,Ship")));
    let script = Script::of([
        Response::new(format!("Here it is:\n```xml\n{xml}\n```")),
        Response::new(&xml).with_stop(StopReason::Truncated),
        Response::new(&xml[..xml.len() / 2]),
        Response::new(xml.replacen("targetRef=\"", "targetRef=\"gone", 1)),
    ]);
    let runner = Runner::new(script, "script").with_direct_xml(true);
    let summary =
        block_on(runner.descriptions(&suite(&["a", "b", "c", "d"]), TempDir::new().unwrap().path(), |_| {})).unwrap();
    let failures: Vec<_> = summary.records().iter().map(|record| record.failure().unwrap_or("none")).collect();
    let expected = ["none", "cut off", "unreadable", "gone"];
    assert!(failures.iter().zip(expected).all(|(failure, words)| failure.contains(words)), "{failures:#?}");
}
