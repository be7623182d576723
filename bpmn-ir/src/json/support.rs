//! Finds the parts of a JSON Schema that [`check`](super::check) would pass over.

use regex_lite::Regex;
use serde_json::Value;

/// Keywords that are not checked. The last three are from drafts before 2020-12.
const UNSUPPORTED: [&str; 7] = [
    "$ref",
    "$dynamicRef",
    "unevaluatedProperties",
    "unevaluatedItems",
    "$recursiveRef",
    "additionalItems",
    "dependencies",
];

/// Describes the first part of an extension's schema that cannot be enforced, if there is one.
pub(crate) fn unenforceable(schema: &Value) -> Option<String> {
    let Value::Object(keywords) = schema else {
        return (!schema.is_boolean()).then(|| format!("{schema} is no schema"));
    };
    let bad_pattern =
        |pattern: &str| Regex::new(pattern).err().map(|error| format!("the pattern `{pattern}`: {error}"));
    keywords.iter().find_map(|(keyword, argument)| match (keyword.as_str(), argument) {
        (keyword, _) if UNSUPPORTED.contains(&keyword) => Some(format!("`{keyword}` is not supported")),
        ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(_)) => Some(format!("`{keyword}` must be a number")),
        ("pattern", Value::String(pattern)) => bad_pattern(pattern),
        ("patternProperties", Value::Object(schemas)) => {
            schemas.iter().find_map(|(pattern, schema)| bad_pattern(pattern).or_else(|| unenforceable(schema)))
        }
        ("properties" | "dependentSchemas", Value::Object(schemas)) => schemas.values().find_map(unenforceable),
        ("allOf" | "anyOf" | "oneOf" | "prefixItems", Value::Array(schemas)) => schemas.iter().find_map(unenforceable),
        ("items" | "contains" | "additionalProperties" | "propertyNames" | "not" | "if" | "then" | "else", inner) => {
            unenforceable(inner)
        }
        _ => None,
    })
}
