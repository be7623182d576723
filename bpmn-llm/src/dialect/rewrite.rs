//! Builds a schema anew from the keywords that a vendor knows. Annotations and unused definitions are left behind.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::{AdaptedSchema, definition_name, is_required};
use crate::Schema;
use crate::schema::{ORDERING, in_writing_order};
use crate::value::array;

pub struct Rules {
    pub bounds: &'static [&'static str],
    /// Whether the server requires a JSON Schema to give every value a type, and every object a closed list of
    /// properties.
    pub closed: bool,
    pub all_required: bool,
    pub has_const: bool,
}

struct Rewriter<'a> {
    root: &'a Value,
    rules: Rules,
    definitions: Map<String, Value>,
    optional: BTreeSet<String>,
    /// Required properties that may be null.
    nullable: BTreeSet<String>,
}

pub fn rewrite(schema: &Schema, rules: Rules) -> Option<AdaptedSchema> {
    let root = schema.value();
    let (optional, nullable) = Default::default();
    let mut rewriter = Rewriter { root, rules, definitions: Map::new(), optional, nullable };
    let mut value = rewriter.schema(root)?;
    if !rewriter.definitions.is_empty() {
        value["$defs"] = rewriter.definitions.into();
    }
    // Nulls are taken out of the reply by name, so no name may need its null kept.
    let unambiguous = rewriter.optional.is_disjoint(&rewriter.nullable);
    unambiguous.then(|| AdaptedSchema { schema: Schema::new(schema.name(), value), absent_as_null: rewriter.optional })
}

impl Rewriter<'_> {
    fn schema(&mut self, schema: &Value) -> Option<Value> {
        let has = |keyword: &str| schema.get(keyword).is_some();
        let union = schema.get("anyOf").or(schema.get("oneOf"));
        let composed = usize::from(has("$ref")) + usize::from(has("allOf")) + usize::from(union.is_some());
        if composed + usize::from(has("properties")) > 1 || has("prefixItems") || *schema == false {
            return None;
        }
        if let Some(reference) = schema["$ref"].as_str() {
            return self.reference(reference);
        }
        if let Some(all) = schema.get("allOf") {
            let [only] = array(all) else { return None };
            return self.schema(only);
        }
        if let Some(union) = union {
            return self.union(array(union));
        }
        if let Some(values) = schema.get("const").map(std::slice::from_ref).or(schema.get("enum").map(array)) {
            return self.choice(values);
        }

        let kept = ["type"].iter().chain(self.rules.bounds);
        let mut new = Value::from_iter(kept.filter_map(|&keyword| Some((keyword, schema.get(keyword)?.clone()))));
        if has_type(schema, "object") || has("properties") {
            self.object(schema, &mut new)?;
        }
        if has_type(schema, "array") {
            new["items"] = self.schema(&schema["items"])?;
            // Every vendor supports `minItems: 1`.
            if !new["minItems"].is_u64() && schema["minItems"].as_u64() > Some(0) {
                new["minItems"] = 1.into();
            }
        }
        (!self.rules.closed || new.get("type").is_some()).then_some(new)
    }

    fn reference(&mut self, reference: &str) -> Option<Value> {
        if reference == "#" {
            return Some(json!({"$ref": "#"}));
        }
        let name = definition_name(reference).filter(|name| !name.contains(['/', '~', '%']))?;
        if !self.definitions.contains_key(name) {
            // Entered first, so that a recursion comes to an end.
            self.definitions.insert(name.into(), Value::Null);
            let definition = self.schema(self.root.pointer(&reference[1..])?)?;
            self.definitions.insert(name.into(), definition);
        }
        Some(json!({"$ref": format!("#/$defs/{name}")}))
    }

    fn union(&mut self, branches: &[Value]) -> Option<Value> {
        let constants: Option<Vec<_>> = branches.iter().map(|branch| branch.get("const").cloned()).collect();
        if let Some(choice) = constants.and_then(|constants| self.choice(&constants)) {
            return Some(choice);
        }
        let branches: Vec<_> = branches.iter().map(|branch| self.schema(branch)).collect::<Option<_>>()?;
        (!branches.is_empty()).then(|| json!({"anyOf": branches}))
    }

    fn choice(&self, values: &[Value]) -> Option<Value> {
        let types: BTreeSet<_> = values.iter().map(scalar_type).collect::<Option<_>>()?;
        let types = match Vec::from_iter(types).as_slice() {
            [] => return None,
            [only] => json!(only),
            several => json!(several),
        };
        Some(match values {
            [only] if self.rules.has_const => json!({"type": types, "const": only}),
            _ => json!({"type": types, "enum": values}),
        })
    }

    fn object(&mut self, schema: &Value, new: &mut Value) -> Option<()> {
        if new.get("type").is_none() {
            new["type"] = "object".into();
        }
        let additional = &schema["additionalProperties"];
        // A map cannot be expressed. `additionalProperties: false` would forbid all its entries, and Gemini, which
        // writes only listed properties, would leave it empty.
        let lists_none = schema["properties"].as_object().is_none_or(Map::is_empty);
        if lists_none && *additional != false || self.rules.closed && additional.is_object() {
            return None;
        }
        if additional.is_object() {
            new["additionalProperties"] = self.schema(additional)?;
        } else if self.rules.closed || *additional == false {
            new["additionalProperties"] = false.into();
        }

        let (none, mut properties, mut order) = (Map::new(), Map::new(), Vec::new());
        for (name, property) in in_writing_order(schema.as_object()?, schema["properties"].as_object().unwrap_or(&none))
        {
            let mut property = self.schema(property)?;
            if self.rules.all_required && !is_required(schema, name) {
                self.optional.insert(name.clone());
                property = or_null(property);
            } else if self.allows_null(&property) {
                self.nullable.insert(name.clone());
            }
            properties.insert(name.clone(), property);
            order.push(name.as_str());
        }
        new["required"] =
            order.iter().copied().filter(|name| self.rules.all_required || is_required(schema, name)).collect();
        new["properties"] = properties.into();
        new[ORDERING] = order.into();
        Some(())
    }

    fn allows_null(&self, schema: &Value) -> bool {
        let defined = schema["$ref"].as_str().and_then(definition_name).and_then(|name| self.definitions.get(name));
        is_nullable(defined.unwrap_or(schema))
    }
}

fn has_type(schema: &Value, name: &str) -> bool {
    schema["type"] == name || array(&schema["type"]).iter().any(|listed| listed == name)
}

fn is_nullable(schema: &Value) -> bool {
    has_type(schema, "null") || array(&schema["anyOf"]).iter().any(is_nullable)
}

fn or_null(mut schema: Value) -> Value {
    if is_nullable(&schema) {
        return schema;
    }
    if let Some(Value::Array(branches)) = schema.get_mut("anyOf") {
        branches.push(json!({"type": "null"}));
    } else if schema["type"].is_string() && schema.get("enum").or(schema.get("const")).is_none() {
        schema["type"] = json!([schema["type"], "null"]);
    } else {
        schema = json!({"anyOf": [schema, {"type": "null"}]});
    }
    schema
}

fn scalar_type(value: &Value) -> Option<&'static str> {
    match value {
        Value::Null => Some("null"),
        Value::Bool(_) => Some("boolean"),
        Value::Number(_) => Some("number"),
        Value::String(_) => Some("string"),
        Value::Array(_) | Value::Object(_) => None,
    }
}
