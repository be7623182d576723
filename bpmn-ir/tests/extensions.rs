//! What an extension is held to: a free key, and all of its schema.

use bpmn_ir::outline::Outline;
use bpmn_ir::*;
use serde_json::{Value, json};

struct Custom(&'static str, Value);

impl Extension for Custom {
    fn namespace(&self) -> &str {
        "urn:custom"
    }

    fn key(&self) -> &str {
        self.0
    }

    fn schema(&self) -> Value {
        self.1.clone()
    }

    fn read(&self, _: Element<'_>) -> Option<Value> {
        None
    }

    fn write(&self, _: &mut Transaction<'_>, _: Handle, _: &Value) -> Result<(), ModelError> {
        Ok(())
    }
}

#[test]
fn every_keyword_is_enforced() {
    let tagged = json!({"anyOf": [
        {"properties": {"is": {"const": 1}}, "required": ["is", "a"]},
        {"properties": {"is": {"const": 1}}, "required": ["is", "b"]},
    ]});
    let conditional = json!({"if": {"type": "string"}, "then": {"minLength": 2}, "else": {"minimum": 2}});
    // A schema, a value that fits it, one that does not, and the message about that.
    let cases = json!([
        [{"type": ["string", "integer"]}, 1, true, "expected a string or an integer, found true"],
        [{"enum": [1, 2]}, 2.0, 3, "`3` is not one of 1, 2"],
        [{"enum": ["low"]}, "low", 3, "`3` is not one of low"],
        [{"const": {"a": 1}}, {"a": 1.0}, {"a": 2}, "`{\"a\":2}` is not one of {\"a\":1}"],
        [{"exclusiveMinimum": 0}, 0.5, 0, "expected more than 0, found 0"],
        [{"exclusiveMaximum": 1}, 0.5, 1, "expected less than 1, found 1"],
        [{"multipleOf": 0.01}, 0.07, 0.075, "expected a multiple of 0.01, found 0.075"],
        [{"minLength": 1}, "a", "", "expected at least 1 character, found 0"],
        [{"maxLength": 2}, "äö", "abc", "expected at most 2 characters, found 3"],
        [{"pattern": "^[A-Z]{3}$"}, "EUR", "eur", "expected a match of `^[A-Z]{3}$`, found the string \"eur\""],
        [{"minItems": 1}, [1], [], "expected at least 1 item, found 0"],
        [{"maxItems": 1}, [1], [1, 2], "expected at most 1 item, found 2"],
        [{"uniqueItems": true}, [1, "1"], [1, 1.0], "expected different items, found 1.0 twice"],
        [{"prefixItems": [{"type": "string"}], "items": false}, ["a"], ["a", 1], "is not allowed here"],
        [{"contains": {"const": 1}}, [2, 1], [2], "at least 1 of the items must fit {\"const\":1}"],
        [{"contains": true, "maxContains": 1}, [1], [1, 2], "at most 1 of the items may fit true"],
        [{"minProperties": 1}, {"a": 1}, {}, "expected at least 1 key, found 0"],
        [{"maxProperties": 1}, {"a": 1}, {"a": 1, "b": 1}, "expected at most 1 key, found 2"],
        [{"propertyNames": {"maxLength": 1}}, {"a": 1}, {"ab": 1}, "expected at most 1 character, found 2"],
        [{"patternProperties": {"^n": {"minimum": 1}}, "additionalProperties": false}, {"no": 1}, {"no": 0}, "expected at least 1, found 0"],
        [{"dependentRequired": {"a": ["b"]}}, {"b": 1}, {"a": 1}, "`b` is missing"],
        [{"dependentSchemas": {"a": {"required": ["b"]}}}, {"b": 1}, {"a": 1}, "`b` is missing"],
        [{"allOf": [{"minimum": 1}, {"maximum": 2}]}, 2, 3, "expected at most 2, found 3"],
        [{"anyOf": [{"maximum": 1}, {"minimum": 5}]}, 6, 3, "expected at most 1, found 3"],
        [{"anyOf": [{"type": "integer"}], "minimum": 1}, 1, 0, "expected at least 1, found 0"],
        [tagged, {"is": 1, "b": 1}, {"is": 2}, "`2` is not one of 1"],
        [{"oneOf": [{"minimum": 1}, {"maximum": 5}]}, 6, 3, "fits 2 alternatives, and must fit only one"],
        [{"not": {"const": 1}}, 2, 1, "must not fit {\"const\":1}"],
        [conditional, "ab", 1, "expected at least 2, found 1"],
        [conditional, 2, "a", "expected at least 2 characters, found 1"],
    ]);
    for case in cases.as_array().unwrap() {
        let extensions = Extensions::new().try_with(Custom("x_own", case[0].clone())).unwrap();
        let decode = |data: &Value| Outline::decode(json!([{"type": "task", "x_own": data}]), &extensions);
        assert_eq!(decode(&case[1]).map(drop), Ok(()), "{case}");
        let error = decode(&case[2]).unwrap_err();
        let [fault] = error.faults() else { panic!("{case}: {error}") };
        assert!(fault.path().starts_with("process[0].x_own"), "{case}: {error}");
        assert_eq!(fault.message(), case[3], "{case}");
    }
}

#[test]
fn a_key_that_has_a_meaning_is_refused() {
    for key in ["label", "type", "is_default", "process", "x-cost"] {
        let refused = Extensions::new().try_with(Custom(key, json!(true)));
        assert!(matches!(refused, Err(ExtensionError::ReservedKey { .. })), "{key}");
    }
    let one = Extensions::new().try_with(Custom("cost", json!(true))).unwrap();
    let error = one.clone().try_with(Custom("cost", json!({}))).unwrap_err();
    assert_eq!(error.to_string(), "the key `cost` is taken by the extension for urn:custom; choose another");
    let replaced = one.with(Custom("cost", json!({})));
    assert_eq!(replaced.iter().map(Extension::schema).collect::<Vec<_>>(), [json!({})]);
}

#[test]
fn a_schema_that_would_not_be_enforced_is_refused() {
    let register = |schema| Extensions::new().try_with(Custom("cost", schema));
    for schema in [
        json!({"properties": {"a": {"$ref": "#/$defs/a"}}}),
        json!({"allOf": [{"unevaluatedProperties": false}]}),
        json!({"items": {"pattern": "(?=a)"}}),
        json!({"items": [{"type": "string"}]}),
    ] {
        assert!(matches!(register(schema.clone()), Err(ExtensionError::Schema { .. })), "{schema}");
    }
    assert!(register(json!({"properties": {"dependencies": true}, "default": {"$ref": 1}})).is_ok());
}
