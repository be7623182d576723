//! Validates a JSON value against a schema. Unlike serde, this reports every fault and looks inside tagged unions.
//!
//! The validators on crates.io each build about 60 crates, which is more than all of reading and editing BPMN does.

use regex_lite::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value};

use super::bounds::{canonical, is_equal, violation};
use super::{JsonError, suggestion};

/// Validates `value` against a JSON Schema, such as one from [`schema_of`](super::schema_of), and returns all violations, which are
/// none if it is valid. A property that is `null` counts as absent.
pub fn check(value: &Value, schema: &Value) -> JsonError {
    let mut checker = Checker { root: schema, faults: JsonError::default(), patterns: FxHashMap::default() };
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
    /// The patterns that were needed so far. One that cannot be compiled is `None`.
    patterns: FxHashMap<&'s str, Option<Regex>>,
}

impl<'s> Checker<'s> {
    fn resolve(&self, schema: &'s Value) -> &'s Value {
        schema["$ref"].as_str().and_then(|pointer| self.root.pointer(pointer.strip_prefix('#')?)).unwrap_or(schema)
    }

    fn value(&mut self, value: &Value, schema: &'s Value, path: &str) {
        let schema = self.resolve(schema);
        if *schema == false {
            return self.faults.push(path, "is not allowed here");
        }
        if !has_type(value, schema) {
            return self.faults.push(path, format!("expected {}, found {}", expected(schema), found(value)));
        }
        for (keyword, argument) in schema.as_object().into_iter().flatten() {
            self.keyword(value, keyword, argument, path);
        }
        if let Some(condition) = schema.get("if") {
            let branch = if self.fits(value, condition) { "then" } else { "else" };
            self.value(value, &schema[branch], path);
        }
        match value {
            Value::Object(object) => self.object(object, schema, path),
            Value::Array(items) => self.array(items, schema, path),
            _ => {}
        }
    }

    /// Checks a keyword whose meaning does not depend on the keywords beside it.
    fn keyword(&mut self, value: &Value, keyword: &str, argument: &'s Value, path: &str) {
        match (keyword, argument, value) {
            ("enum", Value::Array(choices), _) => self.choice(value, choices.iter(), path),
            ("const", ..) => self.choice(value, std::iter::once(argument), path),
            ("pattern", Value::String(pattern), Value::String(text)) if self.matches(pattern, text) == Some(false) => {
                self.faults.push(path, format!("expected a match of `{pattern}`, found {}", found(value)));
            }
            ("allOf", Value::Array(parts), _) => parts.iter().for_each(|part| self.value(value, part, path)),
            ("anyOf", Value::Array(options), _) => self.union(value, options, path),
            ("oneOf", Value::Array(options), _) => match options.iter().filter(|it| self.fits(value, it)).count() {
                0 => self.union(value, options, path),
                1 => {}
                count => self.faults.push(path, format!("fits {count} alternatives, and must fit only one")),
            },
            ("not", ..) if self.fits(value, argument) => self.faults.push(path, format!("must not fit {argument}")),
            ("dependentRequired", Value::Object(needs), Value::Object(object)) => {
                for (_, keys) in needs.iter().filter(|(key, _)| has_key(object, key)) {
                    self.required(object, keys, path);
                }
            }
            ("dependentSchemas", Value::Object(needs), Value::Object(object)) => {
                for (_, schema) in needs.iter().filter(|(key, _)| has_key(object, key)) {
                    self.value(value, schema, path);
                }
            }
            ("propertyNames", _, Value::Object(object)) => {
                for key in object.keys() {
                    self.value(&key.as_str().into(), argument, &format!("{path}.{key}"));
                }
            }
            ("uniqueItems", Value::Bool(true), Value::Array(items)) => {
                let mut seen = FxHashSet::default();
                if let Some(twin) = items.iter().find(|item| !seen.insert(canonical(item))) {
                    self.faults.push(path, format!("expected different items, found {} twice", found(twin)));
                }
            }
            _ => {
                if let Some(message) = violation(value, keyword, argument) {
                    self.faults.push(path, message);
                }
            }
        }
    }

    /// Returns the faults of a value without recording them.
    fn trial(&mut self, value: &Value, schema: &'s Value, path: &str) -> JsonError {
        let known = std::mem::take(&mut self.faults);
        self.value(value, schema, path);
        std::mem::replace(&mut self.faults, known)
    }

    fn fits(&mut self, value: &Value, schema: &'s Value) -> bool {
        self.trial(value, schema, "").faults.is_empty()
    }

    fn matches(&mut self, pattern: &'s str, text: &str) -> Option<bool> {
        Some(self.patterns.entry(pattern).or_insert_with(|| Regex::new(pattern).ok()).as_ref()?.is_match(text))
    }

    fn choice(&mut self, value: &Value, choices: impl Iterator<Item = &'s Value> + Clone, path: &str) {
        if choices.clone().any(|choice| is_equal(value, choice)) {
            return;
        }
        let bare = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let nearest = value.as_str().map(|word| suggestion(word, choices.clone().filter_map(Value::as_str)));
        let mut all: Vec<_> = choices.map(bare).collect();
        all.dedup();
        let all = all.join(", ");
        self.faults.push(path, format!("`{}` is not one of {all}{}", bare(value), nearest.unwrap_or_default()));
    }

    /// Validates against an `anyOf`. The faults are those of the option that was meant, which shows in the JSON type, or
    /// else in a tag: a property that has a constant value in each option.
    fn union(&mut self, value: &Value, options: &'s [Value], path: &str) {
        let options: Vec<_> = options.iter().map(|option| self.resolve(option)).collect();
        let mut fitting: Vec<_> = options.iter().copied().filter(|option| has_type(value, option)).collect();
        let Some(first) = fitting.first() else {
            let mut kinds: Vec<_> = options.iter().map(|option| expected(option)).collect();
            kinds.dedup();
            return self.faults.push(path, format!("expected {}, found {}", kinds.join(" or "), found(value)));
        };
        let is_tag = |key: &&String| fitting.iter().all(|option| option["properties"][*key].get("const").is_some());
        if let Some(tag) = first["properties"].as_object().into_iter().flat_map(Map::keys).find(is_tag) {
            let constant = |option: &'s Value| &option["properties"][tag]["const"];
            let is_required = |option: &&Value| list(&option["required"]).iter().any(|key| key == tag);
            if value[tag].is_null() {
                if value.is_object() && fitting.iter().all(is_required) {
                    return self.faults.push(path, format!("`{tag}` is missing, or is not a string"));
                }
            } else if fitting.iter().any(|option| is_equal(&value[tag], constant(option))) {
                fitting.retain(|option| is_equal(&value[tag], constant(option)));
            } else if constant(first).is_string() && !value[tag].is_string() {
                return self.faults.push(path, format!("`{tag}` is missing, or is not a string"));
            } else {
                return self.choice(&value[tag], fitting.into_iter().map(constant), &format!("{path}.{tag}"));
            }
        }
        let mut first_faults = None;
        for option in fitting {
            let Err(faults) = self.trial(value, option, path).into_result() else { return };
            first_faults.get_or_insert(faults);
        }
        self.faults.faults.extend(first_faults.unwrap_or_default().faults);
    }

    fn array(&mut self, items: &[Value], schema: &'s Value, path: &str) {
        for (at, item) in items.iter().enumerate() {
            self.value(item, schema["prefixItems"].get(at).unwrap_or(&schema["items"]), &format!("{path}[{at}]"));
        }
        let Some(wanted) = schema.get("contains") else { return };
        let count = items.iter().filter(|item| self.fits(item, wanted)).count() as u64;
        let (least, most) =
            (schema["minContains"].as_u64().unwrap_or(1), schema["maxContains"].as_u64().unwrap_or(u64::MAX));
        if count < least {
            self.faults.push(path, format!("at least {least} of the items must fit {wanted}"));
        } else if count > most {
            self.faults.push(path, format!("at most {most} of the items may fit {wanted}"));
        }
    }

    fn required(&mut self, object: &Map<String, Value>, keys: &Value, path: &str) {
        for key in list(keys).iter().filter_map(Value::as_str).filter(|key| !has_key(object, key)) {
            self.faults.push(path, format!("`{key}` is missing"));
        }
    }

    fn object(&mut self, object: &Map<String, Value>, schema: &'s Value, path: &str) {
        self.required(object, &schema["required"], path);
        let known = || schema["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str());
        let others = &schema["additionalProperties"];
        for (key, value) in object {
            let path = format!("{path}.{key}");
            let mut schemas: Vec<_> = schema["properties"].get(key).into_iter().collect();
            for (pattern, inner) in schema["patternProperties"].as_object().into_iter().flatten() {
                // Matching is slow, and an empty schema adds nothing to a key that is known.
                let matters = schemas.is_empty() || inner.as_object().is_none_or(|keywords| !keywords.is_empty());
                if matters && self.matches(pattern, key) == Some(true) {
                    schemas.push(inner);
                }
            }
            if schemas.is_empty() && *others == false {
                let nearest = Some(suggestion(key, known())).filter(|nearest| !nearest.is_empty());
                let all = || format!("; expected one of {}", known().collect::<Vec<_>>().join(", "));
                self.faults.push(path, format!("unknown key{}", nearest.unwrap_or_else(all)));
            } else if !value.is_null() {
                for inner in if schemas.is_empty() { vec![others] } else { schemas } {
                    self.value(value, inner, &path);
                }
            }
        }
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn has_key(object: &Map<String, Value>, key: &str) -> bool {
    object.get(key).is_some_and(|value| !value.is_null())
}

/// The names under `type`, which is one name or a list of them.
fn types(schema: &Value) -> impl Iterator<Item = &str> {
    schema["type"].as_str().into_iter().chain(list(&schema["type"]).iter().filter_map(Value::as_str))
}

fn has_type(value: &Value, schema: &Value) -> bool {
    let is = |name| match name {
        "object" => value.is_object(),
        "array" => value.is_array(),
        "string" => value.is_string(),
        "boolean" => value.is_boolean(),
        "integer" => value.is_i64() || value.is_u64(),
        "number" => value.is_number(),
        "null" => value.is_null(),
        _ => true,
    };
    schema["type"].is_null() || types(schema).any(is)
}

fn expected(schema: &Value) -> String {
    let with_article = |name: &str| format!("{} {name}", if name.starts_with(['a', 'i', 'o']) { "an" } else { "a" });
    types(schema).map(with_article).collect::<Vec<_>>().join(" or ")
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
