//! A JSON Schema that keeps a deliberate property order on the wire.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

pub(crate) const ORDERING: &str = "propertyOrdering";

/// A named JSON Schema that serialises its properties in the order a language model should write them.
///
/// A model whose output is constrained to a schema writes keys in schema order. In a function call with keys sorted by
/// name, `arguments` would come before `function`, and the model would have to give the arguments before choosing the
/// function. So each `properties` map is written in this order:
///
/// 1. the names in a `"propertyOrdering"` array beside it, a keyword that is itself left out;
/// 2. discriminators, which are properties with a `const` or a one-value `enum`;
/// 3. the names in `required`, in that order;
/// 4. the rest, by name.
///
/// Serialise it straight to text, alone or as a field of a struct. `Display` gives the compact JSON. Going through
/// [`serde_json::Value`] or `json!` sorts the keys again, so for a client library that takes only a `Value`, use
/// [`to_ordered_value`](Self::to_ordered_value).
///
/// ```
/// use bpmn_llm::Schema;
/// use serde_json::json;
///
/// let schema = Schema::new("call", json!({"properties": {"arguments": {}, "function": {"const": "add"}}}));
/// assert_eq!(schema.to_string(), r#"{"properties":{"function":{"const":"add"},"arguments":{}}}"#);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schema {
    name: String,
    value: Value,
}

impl Schema {
    /// Creates a named schema from the JSON Schema `value`. Hosted servers accept names of up to 64 ASCII letters,
    /// digits, `_` and `-`.
    pub fn new(name: impl Into<String>, value: Value) -> Self {
        Self { name: name.into(), value }
    }

    /// Returns the name given to this JSON Schema, which some APIs require with a request for structured output.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the JSON Schema as a plain JSON value, for inspection. To send it to a model, serialise the `Schema`
    /// instead, which lists the properties in the order in which the model should write them.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// Returns the JSON Schema as a JSON value whose properties are in the order in which the model should write them,
    /// for a client library that takes a `Value`.
    ///
    /// Returns `None` if a `Value` would lose that order. It sorts its keys unless the application turns on the
    /// `preserve_order` feature of `serde_json`.
    pub fn to_ordered_value(&self) -> Option<Value> {
        let value = serde_json::to_value(self).ok()?;
        (serde_json::to_string(&value).ok()? == self.to_string()).then_some(value)
    }

    /// Returns the shape of the JSON Schema in a short notation like TypeScript's, such as `{label?:string}`, for use in
    /// a prompt. Descriptions and bounds are left out.
    pub fn notation(&self) -> String {
        crate::dialect::notation(self)
    }

    /// Returns whether OpenAI's strict mode accepts this JSON Schema as it is, so that a Chat Completions request may
    /// send it with `strict: true`.
    pub fn is_strict(&self) -> bool {
        crate::dialect::is_strict(self)
    }
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Ordered::Schema(&self.value).serialize(serializer)
    }
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

/// A value together with its place in a schema, so that a property named like a keyword is not taken for one.
enum Ordered<'a> {
    /// A schema, or an array of them.
    Schema(&'a Value),
    /// Schemas under names of the author's choosing, already in order.
    Named(Vec<(&'a String, &'a Value)>),
    /// An instance, such as a `const` or a `default`.
    Data(&'a Value),
}

impl Serialize for Ordered<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Schema(Value::Object(schema)) => {
                let keywords = by_name(schema).into_iter().filter(|(keyword, _)| *keyword != ORDERING);
                serializer.collect_map(keywords.map(|(keyword, value)| (keyword, place(schema, keyword, value))))
            }
            Self::Schema(Value::Array(schemas)) => serializer.collect_seq(schemas.iter().map(Self::Schema)),
            Self::Named(entries) => {
                serializer.collect_map(entries.iter().map(|(name, schema)| (name, Self::Schema(schema))))
            }
            Self::Schema(value) | Self::Data(value) => value.serialize(serializer),
        }
    }
}

fn place<'a>(schema: &Map<String, Value>, keyword: &str, value: &'a Value) -> Ordered<'a> {
    match (keyword, value) {
        ("properties", Value::Object(properties)) => Ordered::Named(in_writing_order(schema, properties)),
        ("$defs" | "definitions" | "patternProperties" | "dependentSchemas" | "dependencies", Value::Object(named)) => {
            Ordered::Named(by_name(named))
        }
        ("const" | "enum" | "default" | "examples" | "dependentRequired", _) => Ordered::Data(value),
        _ => Ordered::Schema(value),
    }
}

pub(crate) fn in_writing_order<'a>(
    schema: &Map<String, Value>,
    properties: &'a Map<String, Value>,
) -> Vec<(&'a String, &'a Value)> {
    let rank = |keyword: &str, name: &str| {
        let names = schema.get(keyword).and_then(Value::as_array);
        names.and_then(|names| names.iter().position(|listed| listed == name)).unwrap_or(usize::MAX)
    };
    let mut entries = by_name(properties);
    entries
        .sort_by_cached_key(|(name, value)| (rank(ORDERING, name), !is_discriminator(value), rank("required", name)));
    entries
}

fn is_discriminator(schema: &Value) -> bool {
    schema.get("const").is_some() || schema["enum"].as_array().is_some_and(|values| values.len() == 1)
}

// A host may turn on `serde_json/preserve_order`, and that must not change the order of properties.
fn by_name(map: &Map<String, Value>) -> Vec<(&String, &Value)> {
    let mut entries: Vec<_> = map.iter().collect();
    entries.sort_by_key(|(name, _)| *name);
    entries
}
