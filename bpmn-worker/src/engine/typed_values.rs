//! Variables as the REST API of Camunda 7 and Operaton spells them.

use bpmn_agentic::Variables;
use serde_json::{Value, json};

/// The engine's column for a string holds 4,000 characters, which some databases count in bytes.
const LONGEST_STRING: usize = 4000;

/// Lists, maps and long texts become JSON objects, so that expressions can use them. That needs the Spin plugin, which the
/// engines' distributions have.
pub(super) fn encode(variables: &Variables) -> Value {
    let object = |value: &Value, class: &str| {
        let info = json!({"objectTypeName": class, "serializationDataFormat": "application/json"});
        json!({"type": "Object", "value": value.to_string(), "valueInfo": info})
    };
    let typed = |value: &Value| match value {
        Value::Null => json!({"type": "Null", "value": null}),
        Value::Bool(_) => json!({"type": "Boolean", "value": value}),
        Value::Number(number) => json!({"type": if number.is_i64() { "Long" } else { "Double" }, "value": value}),
        Value::String(text) if text.len() <= LONGEST_STRING && !text.contains('\0') => {
            json!({"type": "String", "value": value})
        }
        Value::String(_) => object(value, "java.lang.String"),
        Value::Array(_) => object(value, "java.util.ArrayList"),
        Value::Object(_) => object(value, "java.util.LinkedHashMap"),
    };
    variables.iter().map(|(name, value)| (name.clone(), typed(value))).collect()
}

/// Returns `None` for a value that is no JSON, such as a file or a serialised Java object.
pub(super) fn decode(typed: &Value) -> Option<Value> {
    let value = &typed["value"];
    match typed["type"].as_str()? {
        _ if value.is_null() && typed["type"] != "File" => Some(Value::Null),
        "Object" if typed["valueInfo"]["serializationDataFormat"] != "application/json" => None,
        "Object" | "Json" => serde_json::from_str(value.as_str()?).ok(),
        "Bytes" | "File" => None,
        _ => Some(value.clone()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_value_comes_back_and_java_objects_do_not() {
        let values = json!({"a": null, "b": true, "c": 7, "d": 0.5, "e": "short", "f": "ä".repeat(2001), "g": [1], "h": {"i": 1}});
        let encoded = encode(values.as_object().unwrap());
        assert_eq!([&encoded["e"]["type"], &encoded["f"]["type"]], ["String", "Object"]);
        for (name, value) in values.as_object().unwrap() {
            assert_eq!(decode(&encoded[name]).as_ref(), Some(value));
        }
        let java = json!({"type": "Object", "value": "rO0", "valueInfo": {"serializationDataFormat": "application/x-java-serialized-object"}});
        assert_eq!(decode(&java), None);
    }
}
