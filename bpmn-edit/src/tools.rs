//! The operations as tools, for a host that runs its own loop around a language model.

use bpmn_ir::Extensions;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::Operation;

/// The definition of one edit operation as a tool that a language model can call.
/// [`Editor::call_tool`](crate::Editor::call_tool) applies such a call.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tool {
    name: &'static str,
    description: String,
    parameters: Value,
}

/// How the JSON Schema of a [`Tool`] describes nested BPMN elements, such as the tasks on a gateway's branches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SchemaStyle {
    /// The tool's JSON Schema refers to itself with `$ref`, so BPMN elements can be nested to any depth.
    Recursive,
    /// The schema has no `$ref` and no unions, for LLM APIs that refuse them. Elements can be nested only one level
    /// deep.
    Flat,
}

impl Tool {
    /// Returns one LLM tool definition for each edit operation. `style` says whether the JSON Schemas may use `$ref`,
    /// and `extensions` (plug-ins) add the keys of their custom data on BPMN elements. Those that are not
    /// [shown](Extensions::shown), such as the engines' settings, are left out, although a call may use them. The
    /// application's own operations in `extensions` come last.
    pub fn all(style: SchemaStyle, extensions: &Extensions) -> Vec<Self> {
        let schema = Operation::batch_schema(&extensions.shown());
        let tool = |name: &'static str| {
            let mut options = schema["$defs"]["Operation"]["anyOf"].as_array().into_iter().flatten();
            let option = options.find(|option| option["properties"]["function"]["const"] == name)?;
            let mut parameters = match style {
                SchemaStyle::Recursive => with_definitions(&option["properties"]["arguments"], &schema),
                SchemaStyle::Flat => flatten(&option["properties"]["arguments"], &schema, 0).unwrap_or_default(),
            };
            let description = parameters.as_object_mut().and_then(|parameters| parameters.remove("description"));
            strip_hints(&mut parameters);
            let description = description.as_ref().and_then(Value::as_str).unwrap_or_default().to_owned();
            Some(Self { name, description, parameters })
        };
        let custom = extensions.operations().map(|operation| operation.name());
        Operation::NAMES.iter().copied().chain(custom).filter_map(tool).collect()
    }

    /// Returns the tool's name, which is that of its operation, such as `add_element`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Returns a one-line description of the tool, written for a language model.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// Returns the JSON Schema of the tool's arguments.
    pub fn parameters(&self) -> &Value {
        &self.parameters
    }
}

/// Copies a part of the schema `root`, together with the `$defs` that it refers to.
fn with_definitions(part: &Value, root: &Value) -> Value {
    let (mut schema, mut needed, mut pending) = (part.clone(), Map::new(), vec![part]);
    while let Some(value) = pending.pop() {
        let name = value.get("$ref").and_then(Value::as_str).and_then(|pointer| pointer.strip_prefix("#/$defs/"));
        if let Some(name) = name.filter(|name| !needed.contains_key(*name)) {
            needed.insert(name.to_owned(), root["$defs"][name].clone());
            pending.push(&root["$defs"][name]);
        }
        pending.extend(json_children(value));
    }
    if !needed.is_empty() {
        schema["$defs"] = needed.into();
    }
    schema
}

/// Inlines a schema's references and cuts its unions to their first option. `depth` counts the elements around it,
/// and the result is `None` for what would nest deeper than an element inside an element.
fn flatten(schema: &Value, root: &Value, mut depth: usize) -> Option<Value> {
    let pointer = schema["$ref"].as_str();
    let target = pointer.and_then(|pointer| root.pointer(&pointer[1..]));
    let is_vendor_element = target.is_some_and(|target| target["properties"]["children"].is_object());
    depth += usize::from(pointer == Some("#/$defs/Step")) + usize::from(is_vendor_element);
    if depth > 2 || depth == 2 && pointer == Some("#/$defs/Branch") {
        return None;
    }
    let inner = target.or(schema["anyOf"].get(0));
    let mut flat = inner.map_or(Some(schema.clone()), |inner| flatten(inner, root, depth))?;
    if let Some(items) = schema.get("items") {
        flat["items"] = flatten(items, root, depth)?;
    }
    if let Some(properties) = schema["properties"].as_object() {
        flat["properties"] = properties
            .iter()
            .filter_map(|(key, property)| Some((key.clone(), flatten(property, root, depth)?)))
            .collect();
    }
    // Inner elements have the same fields as the outer one, which describes them already.
    match (flat.as_object_mut(), schema.get("description")) {
        (Some(flat), _) if depth == 2 => drop(flat.remove("description")),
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

/// The items of a JSON array, or the values of an object.
pub(crate) fn json_children(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(Map::values))
}
