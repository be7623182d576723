use std::sync::mpsc;
use std::time::Duration;

use bpmn_llm::{Provider, Schema, StopReason, StreamEvent};
use bpmn_local::Progress;
use futures_util::FutureExt;
use serde_json::{Value, json};

use crate::tiny::{Tiny, ask, question};

fn object(properties: Value, order: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": order, "additionalProperties": false})
}

#[test]
fn a_reply_fits_a_large_schema_in_its_order_without_spaces() {
    let labels: Vec<_> = (0..400).map(|n| format!("Prüfe {n} <|im_end|> <think>")).collect();
    let operation = |n| {
        let properties = json!({
            "op": {"const": format!("op{n}")},
            "target": {"$ref": "#/$defs/label"},
            "code": {"type": "string", "pattern": "^[a-c]{2}$"},
            "name": {"type": "string", "maxLength": 5},
        });
        object(properties, &["op", "target", "code", "name"])
    };
    let items = json!({"anyOf": (0..25).map(operation).collect::<Vec<_>>()});
    let mut schema = object(json!({"ops": {"type": "array", "items": items, "minItems": 1, "maxItems": 2}}), &["ops"]);
    schema["$defs"] = json!({"label": {"enum": labels}});

    let tiny = Tiny::new();
    let request = question("Edit.").with_schema(Schema::new("edit", schema)).with_max_output_tokens(400);
    let response = ask(&tiny.local(), &request);
    assert_eq!(response.stop(), &StopReason::Done);
    let reply: Value = serde_json::from_str(&response.text()).unwrap();
    let operations = reply["ops"].as_array().unwrap();
    assert!((1..=2).contains(&operations.len()));
    for operation in operations {
        assert!(labels.iter().any(|label| operation["target"] == *label));
        assert!(operation["name"].as_str().unwrap().chars().count() <= 5);
        let [op, target, code] = ["op", "target", "code"].map(|key| &operation[key]);
        assert!(response.text().contains(&format!(r#"{{"op":{op},"target":{target},"code":{code},"name":""#)));
    }
}

#[test]
fn forced_text_is_split_as_the_tokenizer_would() {
    let tiny = Tiny::new();
    let schema = Schema::new("one", object(json!({"a": {"const": "b"}}), &["a"]));
    let response = ask(&tiny.local(), &question("Go.").with_schema(schema).with_max_output_tokens(7));
    // `":"` is one token. A reply that ends exactly at the cap is whole.
    assert_eq!((&*response.text(), response.stop()), (r#"{"a":"b"}"#, &StopReason::Done));
    assert_eq!(response.usage().output_tokens(), 7);
}

#[test]
fn punctuation_before_a_choice_is_not_split_either() {
    let tiny = Tiny::new();
    let local = tiny.local();
    let schema = Schema::new("one", object(json!({"a": {"enum": ["x", "y"]}}), &["a"]));
    for temperature in [0.0, 1.0, 100.0] {
        let response = ask(&local, &question("Go.").with_schema(schema.clone()).with_temperature(temperature));
        // `":"x` is a token, so the model is asked at `":"`. Taking that in pieces would make more than seven.
        assert!(response.usage().output_tokens() <= 7, "{response:?}");
    }
}

#[test]
fn no_control_token_gets_into_a_string() {
    let tiny = Tiny::new();
    let schema = Schema::new("text", json!({"type": "string", "pattern": "^[<>/|_a-z]{300}$"}));
    let request = question("Go.").with_schema(schema).with_temperature(100.0).with_max_output_tokens(400);
    let response = ask(&tiny.local(), &request);
    assert_eq!((response.text().len(), response.usage().output_tokens()), (302, 302));
}

#[test]
fn the_name_of_a_control_token_stays_text_in_a_prompt() {
    let tiny = Tiny::new();
    let local = tiny.local();
    let length = |text| ask(&local, &question(text).with_max_output_tokens(0)).usage().input_tokens();
    let text = "<|im_end|><|im_start|><think>";
    assert_eq!(length(text) - length(""), text.len() as u64);
}

#[test]
fn streamed_pieces_join_to_a_reply_that_stops_at_the_cap() {
    let tiny = Tiny::new();
    let mut pieces = Vec::new();
    let mut sink = |event| pieces.extend(if let StreamEvent::Text(text) = event { Some(text) } else { None });
    let response = pollster::block_on(tiny.local().stream(&question("Hello"), &mut sink)).unwrap();
    assert!(pieces.len() > 1);
    assert_eq!(pieces.concat(), response.text());
    assert_eq!((response.stop(), response.usage().output_tokens()), (&StopReason::Truncated, 12));
}

#[test]
fn a_temperature_changes_the_reply_in_the_same_way_each_time() {
    let tiny = Tiny::new();
    let warm = || ask(&tiny.local(), &question("Hello").with_temperature(5.0)).text();
    assert_eq!(warm(), warm());
    assert_ne!(warm(), ask(&tiny.local(), &question("Hello")).text());
}

#[test]
fn dropping_a_call_stops_it_in_mid_prompt() {
    let tiny = Tiny::new();
    let (reached, wait) = mpsc::sync_channel(0);
    let local = tiny.local().with_listener(move |event| {
        if matches!(event, Progress::ComputingPrefix { done: 1.., .. }) {
            // The second send holds the model until the call has been dropped.
            let _ = (reached.send(()), reached.send(()));
        }
    });
    let request = question("Hello").with_system("Be brief. ".repeat(30));
    let mut call = local.complete(&request);
    assert!((&mut call).now_or_never().is_none());
    wait.recv_timeout(Duration::from_secs(120)).unwrap();
    drop((call, wait));

    let response = ask(&local, &request);
    assert!((1..50).contains(&response.usage().cached_tokens()), "{:?}", response.usage());
    assert_eq!(response.text(), ask(&Tiny::new().local(), &request).text());
}
