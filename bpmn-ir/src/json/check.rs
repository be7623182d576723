//! Validates a JSON value against a schema. Unlike serde, this reports every fault and looks inside tagged unions.

use serde_json::{Map, Value};

use super::{JsonError, suggestion};

/// Validates `value` against a JSON Schema from [`schema_of`](super::schema_of), and returns all violations, which are
/// none if it is valid. A property that is `null` counts as absent.
pub fn check(value: &Value, schema: &Value) -> JsonError {
    let mut checker = Checker { root: schema, faults: JsonError::default() };
    checker.value(value, schema, "");
    checker.faults
}

/// Validates as [`check`] does, and returns `value` without its invalid parts. An invalid array item becomes an empty
/// object, so that the other items keep their indices.
pub(crate) fn strip_invalid(mut value: Value, schema: &Value) -> (Value, JsonError) {
    let faults = check(&value, schema);
    for fault in faults.faults().iter().rev() {
        let pointer = format!("/{}", fault.path().replace(['.', '['], "/").replace(']', ""));
        let Some((parent, key)) = pointer.rsplit_once('/') else { continue };
        match value.pointer_mut(parent) {
            Some(Value::Object(object)) => drop(object.remove(key)),
            Some(Value::Array(items)) => {
                if let Some(item) = key.parse().ok().and_then(|at: usize| items.get_mut(at)) {
                    *item = Map::new().into();
                }
            }
            _ => {}
        }
    }
    (value, faults)
}

struct Checker<'s> {
    root: &'s Value,
    faults: JsonError,
}

impl<'s> Checker<'s> {
    fn resolve(&self, schema: &'s Value) -> &'s Value {
        schema["$ref"].as_str().and_then(|pointer| self.root.pointer(pointer.strip_prefix('#')?)).unwrap_or(schema)
    }

    fn value(&mut self, value: &Value, schema: &'s Value, path: &str) {
        let schema = self.resolve(schema);
        if let Some(options) = schema["anyOf"].as_array() {
            return self.union(value, options, path);
        }
        if !has_type(value, schema) {
            return self.faults.push(path, format!("expected {}, found {}", expected(schema), found(value)));
        }
        match value {
            Value::Object(object) => self.object(object, schema, path),
            Value::Array(items) => {
                for (at, item) in items.iter().enumerate() {
                    self.value(item, &schema["items"], &format!("{path}[{at}]"));
                }
            }
            Value::String(word) => self.word(word, schema["enum"].as_array().into_iter().flatten(), path),
            Value::Number(number) => {
                let (least, most) = (&schema["minimum"], &schema["maximum"]);
                if number.as_f64() < least.as_f64() {
                    self.faults.push(path, format!("expected at least {least}, found {number}"));
                } else if most.is_number() && number.as_f64() > most.as_f64() {
                    self.faults.push(path, format!("expected at most {most}, found {number}"));
                }
            }
            _ => {}
        }
    }

    fn word(&mut self, word: &str, choices: impl Iterator<Item = &'s Value>, path: &str) {
        let choices: Vec<_> = choices.filter_map(Value::as_str).collect();
        if !choices.is_empty() && !choices.contains(&word) {
            let nearest = suggestion(word, choices.iter().copied());
            self.faults.push(path, format!("`{word}` is not one of {}{nearest}", choices.join(", ")));
        }
    }

    /// Validates against an `anyOf`, whose options differ in their JSON type or else in a tag: a property with a
    /// constant value.
    fn union(&mut self, value: &Value, options: &'s [Value], path: &str) {
        let options: Vec<_> = options.iter().map(|option| self.resolve(option)).collect();
        let fitting: Vec<_> = options.iter().copied().filter(|option| has_type(value, option)).collect();
        let Some(first) = fitting.first() else {
            let mut kinds: Vec<_> = options.iter().map(|option| expected(option)).collect();
            kinds.dedup();
            return self.faults.push(path, format!("expected {}, found {}", kinds.join(" or "), found(value)));
        };
        let mut properties = first["properties"].as_object().into_iter().flatten();
        let Some((tag, _)) = properties.find(|(_, property)| property.get("const").is_some()) else {
            return self.value(value, first, path);
        };
        let constant = |option: &'s Value| &option["properties"][tag]["const"];
        match (fitting.iter().find(|option| *constant(option) == value[tag]), value[tag].as_str()) {
            (Some(option), _) => self.value(value, option, path),
            (None, Some(word)) => self.word(word, fitting.into_iter().map(constant), &format!("{path}.{tag}")),
            (None, None) => self.faults.push(path, format!("`{tag}` is missing, or is not a string")),
        }
    }

    fn object(&mut self, object: &Map<String, Value>, schema: &'s Value, path: &str) {
        let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        for key in required.filter(|key| object.get(*key).is_none_or(Value::is_null)) {
            self.faults.push(path, format!("`{key}` is missing"));
        }
        let known = || schema["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str());
        for (key, value) in object {
            let (property, others) = (&schema["properties"][key], &schema["additionalProperties"]);
            let path = format!("{path}.{key}");
            if property.is_null() && *others == false {
                if !(key.starts_with("x-") && schema.get("patternProperties").is_some()) {
                    let nearest = Some(suggestion(key, known())).filter(|nearest| !nearest.is_empty());
                    let all = || format!("; expected one of {}", known().collect::<Vec<_>>().join(", "));
                    self.faults.push(path, format!("unknown key{}", nearest.unwrap_or_else(all)));
                }
            } else if !value.is_null() {
                self.value(value, if property.is_null() { others } else { property }, &path);
            }
        }
    }
}

fn has_type(value: &Value, schema: &Value) -> bool {
    match schema["type"].as_str() {
        Some("object") => value.is_object(),
        Some("array") => value.is_array(),
        Some("string") => value.is_string(),
        Some("boolean") => value.is_boolean(),
        Some("integer") => value.is_i64() || value.is_u64(),
        Some("number") => value.is_number(),
        _ => true,
    }
}

fn expected(schema: &Value) -> String {
    let name = schema["type"].as_str().unwrap_or("value");
    format!("{} {name}", if name.starts_with(['a', 'i', 'o']) { "an" } else { "a" })
}

fn found(value: &Value) -> String {
    match value {
        Value::Object(_) => "an object".into(),
        Value::Array(_) => "an array".into(),
        Value::String(text) => {
            format!("the string {}", crate::text::quoted(&text.chars().take(40).collect::<String>()))
        }
        other => other.to_string(),
    }
}
