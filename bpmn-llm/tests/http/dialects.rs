//! What becomes of a schema.

use bpmn_llm::{Request, Schema};
use serde_json::{Value, json};

use crate::mock::{Server, complaint, hello, reply};
use crate::vendors::Vendor::{self, Anthropic, Fireworks, Gemini, OpenAi};
use crate::vendors::{ALL, Said};

fn asking(schema: Value) -> Request {
    hello().with_schema(Schema::new("s", schema))
}

fn object(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

/// Recursive, with a union, constants, optional properties and annotations.
pub fn steps() -> Value {
    let list = json!({"type": "array", "items": {"$ref": "#/$defs/Step"}, "description": "In order"});
    json!({
        "type": "object", "properties": {"steps": list}, "required": ["steps"],
        "$defs": {"Unused": {}, "Step": {"oneOf": [
            {"type": "object", "properties": {"label": {"type": "string", "minLength": 1}, "type": {"const": "task"}}, "required": ["type"]},
            {"type": "object", "properties": {"body": list, "type": {"const": "loop"}}, "required": ["body", "type"]},
        ]}},
    })
}

fn is_enforced(vendor: Vendor, schema: &Value) -> bool {
    !vendor.sent(&asking(schema.clone())).body.contains("Reply with nothing but JSON")
}

#[test]
fn openai_and_gemini_get_their_dialects_in_order() {
    let openai = r#"{"additionalProperties":false,"properties":{"type":{"const":"task","type":"string"},"label":{"type":["string","null"]}},"required":["type","label"],"type":"object"}"#;
    let gemini = r#"{"properties":{"type":{"enum":["task"],"type":"string"},"label":{"type":"string"}},"required":["type"],"type":"object"}"#;
    for (vendor, task) in [(OpenAi, openai), (Gemini, gemini)] {
        let body = vendor.sent(&asking(steps())).body;
        assert!(body.contains(&format!(r#"{{"$defs":{{"Step":{{"anyOf":[{task},"#)), "{body}");
        assert!(!["Unused", "In order", "propertyOrdering"].iter().any(|word| body.contains(word)), "{body}");
    }
}

#[test]
fn a_recursive_schema_is_stated_briefly_to_anthropic_and_also_to_fireworks() {
    let stated = "\n{steps:Step[]}\nStep={type:\"task\",label?:string}|{type:\"loop\",body:Step[]}";
    let anthropic = Anthropic.sent(&asking(steps())).json();
    assert!(anthropic["system"][0]["text"].as_str().unwrap().ends_with(stated), "{anthropic}");
    assert_eq!(anthropic.get("output_config"), None);
    let fireworks = Fireworks.sent(&asking(steps())).json();
    assert!(fireworks["messages"][0]["content"].as_str().unwrap().ends_with(stated));
    assert!(fireworks["response_format"].is_object());
}

#[test]
fn each_documented_restriction_decides_whether_a_schema_is_enforced() {
    let many = |count, property: Value| object((0..count).map(|n: u32| (format!("p{n}"), property.clone())).collect());
    let nested = |levels| (0..levels).fold(json!({"type": "string"}), |inner, _: u32| object(json!({"a": inner})));
    let endless = json!({"type": "object", "properties": {"next": {"$ref": "#"}}, "required": ["next"]});
    for (schema, expected) in [
        (many(24, json!({"type": "string"})), [true, true, true]),
        (many(25, json!({"type": "string"})), [true, false, true]),
        (many(17, json!({"type": ["string", "null"]})), [true, false, true]),
        (many(2, json!({"enum": Vec::from_iter(0..501)})), [false, true, true]),
        (nested(10), [true, true, true]),
        (nested(11), [false, true, true]),
        (object(json!({"next": {"$ref": "#"}})), [true, false, true]),
        (endless, [true, false, false]),
        (json!({"anyOf": [nested(1), nested(2)]}), [false, false, true]),
        (object(json!({"any": true})), [false, false, true]),
        (object(json!({"map": {"type": "object", "additionalProperties": {"type": "string"}}})), [false; 3]),
        (object(json!({"a": {"$ref": "#/$defs/Missing"}})), [false; 3]),
        (object(json!({"a": {"allOf": [nested(1), nested(2)]}})), [false; 3]),
    ] {
        assert_eq!([OpenAi, Anthropic, Gemini].map(|vendor| is_enforced(vendor, &schema)), expected, "{schema}");
    }
}

#[test]
fn every_provider_states_a_schema_that_its_server_rejects() {
    for vendor in ALL {
        let server =
            Server::start([complaint(400, "The schema is too complex"), reply(200, vendor.whole(Said::Text("{}")))]);
        vendor.complete(&server, &asking(object(json!({"a": {"type": "string"}})))).unwrap();
        let [first, second] = [0, 1].map(|index| server.received()[index].body.clone());
        assert!(first.contains("properties") && !second.contains("properties") && second.contains("{a?:string}"));
    }
}

#[test]
fn the_nulls_that_openai_needs_do_not_reach_the_caller() {
    for (said, expected) in [
        (
            r#"{"steps":[{"type":"task","label":null},{"label": null, "type":"task"}]}"#,
            r#"{"steps":[{"type":"task"},{"type":"task"}]}"#,
        ),
        (r#"{"a":{"label":null},"b":{},"c":[null,1],"d":null}"#, r#"{"a":{},"b":{},"c":[null,1],"d":null}"#),
        (r#"{"label":"\"label\": null, é\\","label":null}"#, r#"{"label":"\"label\": null, é\\"}"#),
        (r#"No: {"label": null}"#, r#"No: {"label": null}"#),
    ] {
        let (pieces, response) = OpenAi.stream(&OpenAi.saying(Said::Text(said)), &asking(steps()));
        let response = response.unwrap();
        assert_eq!([pieces.concat(), response.text()], [expected; 2]);
        assert!(response.message().raw("openai:m").unwrap().contains(&json!(said).to_string()));
    }
}
