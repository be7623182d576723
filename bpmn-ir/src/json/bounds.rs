//! The keywords of JSON Schema that limit a number or a size, and equality as JSON Schema defines it.

use serde_json::Value;

/// Describes how `value` breaks `keyword`, if that is such a limit and applies to values of this type.
pub(super) fn violation(value: &Value, keyword: &str, limit: &Value) -> Option<String> {
    let bound = limit.as_f64()?;
    let (size, unit) = match (keyword, value) {
        (_, Value::Number(number)) => {
            let (holds, relation) = compare(number.as_f64()?, keyword, bound)?;
            return (!holds).then(|| format!("expected {relation} {limit}, found {number}"));
        }
        ("minLength" | "maxLength", Value::String(text)) => (text.chars().count(), "character"),
        ("minItems" | "maxItems", Value::Array(items)) => (items.len(), "item"),
        ("minProperties" | "maxProperties", Value::Object(keys)) => {
            (keys.values().filter(|it| !it.is_null()).count(), "key")
        }
        _ => return None,
    };
    let (holds, relation) =
        compare(size as f64, if keyword.starts_with("min") { "minimum" } else { "maximum" }, bound)?;
    (!holds).then(|| format!("expected {relation} {limit} {unit}{}, found {size}", if bound == 1.0 { "" } else { "s" }))
}

/// Returns whether a number keeps to a keyword's bound, and the words for that relation.
fn compare(number: f64, keyword: &str, bound: f64) -> Option<(bool, &'static str)> {
    Some(match keyword {
        "minimum" => (number >= bound, "at least"),
        "maximum" => (number <= bound, "at most"),
        "exclusiveMinimum" => (number > bound, "more than"),
        "exclusiveMaximum" => (number < bound, "less than"),
        "multipleOf" => {
            // In binary, 0.07 / 0.01 is not exactly 7.
            let quotient = number / bound;
            ((quotient - quotient.round()).abs() <= 2.0 * f64::EPSILON * quotient.abs(), "a multiple of")
        }
        _ => return None,
    })
}

/// Returns a text that is the same for two values exactly if they are equal: `1.0` is `1`, and keys have no order.
pub(super) fn canonical(value: &Value) -> String {
    match value {
        Value::Number(number) if number.is_f64() => (number.as_f64().unwrap_or_default() + 0.0).to_string(),
        Value::Array(items) => format!("[{}]", items.iter().map(canonical).collect::<Vec<_>>().join(",")),
        Value::Object(keys) => {
            let mut entries: Vec<_> = keys.iter().map(|(key, value)| format!("{key:?}:{}", canonical(value))).collect();
            entries.sort();
            format!("{{{}}}", entries.join(","))
        }
        other => other.to_string(),
    }
}

pub(super) fn is_equal(one: &Value, other: &Value) -> bool {
    one == other || !one.is_string() && canonical(one) == canonical(other)
}
