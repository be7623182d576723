//! The operations as tools, for a host that runs its own loop around a language model.

use bpmn_ir::Extensions;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::Operation;

/// One operation as a tool definition. [`Editor::call_tool`](crate::Editor::call_tool) carries out a call of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tool {
    name: &'static str,
    description: String,
    parameters: Value,
}

/// How a tool's schema describes elements inside elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SchemaStyle {
    /// To any depth, with `$ref`.
    Recursive,
    /// Without `$ref` or unions, for APIs that refuse those. An element may hold others, which hold none.
    Flat,
}

impl Tool {
    /// A tool for every operation.
    pub fn all(style: SchemaStyle, extensions: &Extensions) -> Vec<Self> {
        let schema = Operation::batch_schema(extensions);
        let options = schema["$defs"]["Operation"]["anyOf"].as_array().into_iter().flatten();
        let tool = |(&name, option): (_, &Value)| {
            let mut parameters = match style {
                SchemaStyle::Recursive => with_definitions(&option["properties"]["arguments"], &schema),
                SchemaStyle::Flat => flatten(&option["properties"]["arguments"], &schema, 0).unwrap_or_default(),
            };
            let description = parameters.as_object_mut().and_then(|parameters| parameters.remove("description"));
            strip_hints(&mut parameters);
            Self {
                name,
                description: description.as_ref().and_then(Value::as_str).unwrap_or_default().to_owned(),
                parameters,
            }
        };
        Operation::NAMES.iter().zip(options).map(tool).collect()
    }

    /// The name of the operation.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it does, in one line.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The JSON Schema of its arguments.
    pub fn parameters(&self) -> &Value {
        &self.parameters
    }
}

/// A part of `root`, with the definitions that it needs to stand alone.
fn with_definitions(part: &Value, root: &Value) -> Value {
    let (mut schema, mut needed, mut pending) = (part.clone(), Map::new(), vec![part]);
    while let Some(value) = pending.pop() {
        let name = value.get("$ref").and_then(Value::as_str).and_then(|pointer| pointer.strip_prefix("#/$defs/"));
        if let Some(name) = name.filter(|name| !needed.contains_key(*name)) {
            needed.insert(name.to_owned(), root["$defs"][name].clone());
            pending.push(&root["$defs"][name]);
        }
        pending
            .extend(value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(Map::values)));
    }
    if !needed.is_empty() {
        schema["$defs"] = needed.into();
    }
    schema
}

/// A schema with references written out and unions cut to their first option. `None` if it lies too deep.
fn flatten(schema: &Value, root: &Value, mut steps: usize) -> Option<Value> {
    let pointer = schema["$ref"].as_str();
    steps += usize::from(pointer == Some("#/$defs/Step"));
    let inner = pointer.and_then(|pointer| root.pointer(&pointer[1..])).or(schema["anyOf"].get(0));
    let is_own_part = pointer.is_some_and(|pointer| {
        root.pointer(&pointer[1..]).is_some_and(|part| part["properties"]["children"].is_object())
    });
    steps += usize::from(is_own_part);
    if steps > 2 || steps == 2 && pointer == Some("#/$defs/Branch") {
        return None;
    }
    let mut flat = inner.map_or(Some(schema.clone()), |inner| flatten(inner, root, steps))?;
    if let Some(items) = schema.get("items") {
        flat["items"] = flatten(items, root, steps)?;
    }
    if let Some(properties) = schema["properties"].as_object() {
        flat["properties"] = properties
            .iter()
            .filter_map(|(key, property)| Some((key.clone(), flatten(property, root, steps)?)))
            .collect();
    }
    // Inner elements have the same fields as the outer one, which describes them already.
    match (flat.as_object_mut(), schema.get("description")) {
        (Some(flat), _) if steps == 2 => drop(flat.remove("description")),
        (Some(flat), Some(description)) => drop(flat.insert("description".into(), description.clone())),
        _ => {}
    }
    Some(flat)
}

/// Removes the keywords that some APIs refuse and no model needs.
fn strip_hints(schema: &mut Value) {
    let Some(object) = schema.as_object_mut() else { return };
    object.retain(|key, _| !matches!(key.as_str(), "propertyOrdering" | "patternProperties"));
    object.values_mut().for_each(strip_hints);
}

pub(crate) fn call(name: &str, arguments: &Value) -> Value {
    json!([{"function": name, "arguments": arguments}])
}
