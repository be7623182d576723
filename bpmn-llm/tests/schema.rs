//! The order in which a schema is written.

use bpmn_llm::Schema;

#[track_caller]
fn check(given: &str, written: &str) {
    assert_eq!(Schema::new("s", serde_json::from_str(given).unwrap()).to_string(), written);
}

#[test]
fn discriminators_come_first_then_required_then_the_rest() {
    check(
        r#"{"required":["d","z","c"],"properties":{"b":{"enum":[1,2]},"a":{},"c":{},"d":{},"y":{"enum":[1]},"z":{"const":1}}}"#,
        r#"{"properties":{"z":{"const":1},"y":{"enum":[1]},"d":{},"c":{},"a":{},"b":{"enum":[1,2]}},"required":["d","z","c"]}"#,
    );
}

#[test]
fn an_explicit_order_wins_and_is_left_out() {
    check(
        r#"{"propertyOrdering":["c","absent","b"],"properties":{"a":{},"b":{},"c":{},"d":{"const":1}}}"#,
        r#"{"properties":{"c":{},"b":{},"d":{"const":1},"a":{}}}"#,
    );
}

#[test]
fn schemas_are_ordered_at_any_depth() {
    for outer in [r#"{"$defs":{"enum":@}}"#, r#"{"items":{"anyOf":[true,@]}}"#, r#"{"properties":{"default":@}}"#] {
        check(
            &outer.replace('@', r#"{"propertyOrdering":["b"],"properties":{"a":{},"b":{}}}"#),
            &outer.replace('@', r#"{"properties":{"b":{},"a":{}}}"#),
        );
    }
}

#[test]
fn names_and_data_are_not_taken_for_keywords() {
    for schema in [
        r#"{"properties":{"properties":{"a":1,"z":{"const":1}},"propertyOrdering":{}}}"#,
        r#"{"const":{"propertyOrdering":["a"]},"default":{"properties":{"a":{},"z":{"const":1}}}}"#,
    ] {
        check(schema, schema);
    }
}

#[test]
fn a_senseless_schema_is_passed_on_for_the_server_to_judge() {
    for schema in ["true", r#"{"properties":7}"#, r#"{"properties":{"a":null},"required":"a"}"#] {
        check(schema, schema);
    }
}
