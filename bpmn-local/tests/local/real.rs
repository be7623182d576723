use bpmn_llm::{Message, Request, Schema, StopReason};
use bpmn_local::{Local, Progress};
use serde_json::json;

use crate::tiny::{ask, watched};

#[test]
#[ignore = "downloads 270 MB from Hugging Face"]
fn a_real_model_is_fetched_and_knows_a_capital() {
    let cache = tempfile::tempdir().unwrap();
    let (local, events) = watched(Local::new(cache.path()).with_repo("HuggingFaceTB/SmolLM2-135M-Instruct"));
    let request = Request::new(vec![Message::user("What is the capital of France?")]).with_max_output_tokens(16);
    let free = ask(&local, &request).text();
    assert!(free.contains("Paris"), "{free}");
    assert!(matches!(events.lock().unwrap()[0], Progress::WillDownload { bytes: 200_000_000..300_000_000, .. }));

    let schema = json!({
        "type": "object",
        "properties": {"capital": {"enum": ["Berlin", "Paris", "Rome"]}},
        "required": ["capital"],
        "additionalProperties": false,
    });
    let response = ask(&local, &request.with_schema(Schema::new("answer", schema)));
    assert_eq!((&*response.text(), response.stop()), (r#"{"capital":"Paris"}"#, &StopReason::Done));
}
