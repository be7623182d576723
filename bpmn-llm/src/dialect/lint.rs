//! Measures a rewritten schema for the vendors' documented limits.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{BOUNDS, is_required};
use crate::schema::ORDERING;
use crate::value::{array, count, string};

#[derive(Default)]
pub struct Census {
    /// How many levels deep the JSON Schema nests objects, without following `$ref`.
    pub depth: usize,
    pub properties: usize,
    pub optional: usize,
    /// The number of properties in the JSON Schema that have `anyOf` or a list of types.
    pub unions: usize,
    pub enum_values: usize,
    /// The total length in bytes of the JSON Schema's property names, definition names, and `enum` and `const` strings.
    pub chars: usize,
}

impl Census {
    pub fn of(root: &Value) -> Self {
        let mut census = Self::default();
        census.add(root, 0);
        for (name, definition) in entries(&root["$defs"]) {
            census.chars += name.len();
            census.add(definition, 0);
        }
        census
    }

    fn add(&mut self, schema: &Value, depth: usize) {
        let depth = depth + usize::from(schema.get("properties").is_some());
        self.depth = self.depth.max(depth);
        for (name, property) in entries(&schema["properties"]) {
            self.properties += 1;
            self.optional += usize::from(!is_required(schema, name));
            self.unions += usize::from(property["anyOf"].is_array() || property["type"].is_array());
            self.chars += name.len();
        }
        let values = array(&schema["enum"]);
        self.enum_values += values.len();
        self.chars += values.iter().chain([&schema["const"]]).map(|value| string(value).len()).sum::<usize>();
        children(schema, false).for_each(|child| self.add(child, depth));
    }
}

/// Returns whether the JSON Schema `root`, or one of its definitions, refers back to itself. With `forced`, only
/// references through required properties and non-empty arrays count.
pub fn recurses(root: &Value, forced: bool) -> bool {
    let definitions = entries(&root["$defs"]).map(|(name, definition)| (format!("#/$defs/{name}"), definition));
    definitions.chain([("#".into(), root)]).any(|(own, start)| {
        let (mut pending, mut seen) = (vec![start], BTreeSet::new());
        while let Some(schema) = pending.pop() {
            let unseen = schema["$ref"].as_str().filter(|reference| seen.insert(*reference));
            pending.extend(unseen.and_then(|reference| root.pointer(&reference[1..])));
            pending.extend(children(schema, forced));
        }
        seen.contains(own.as_str())
    })
}

/// Returns whether a JSON Schema has only the keywords of OpenAI's strict mode, a type for every value, and objects that
/// are closed and require all their properties.
pub fn is_strict(schema: &Value) -> bool {
    const STRUCTURE: &[&str] = &["type", "properties", "required", "additionalProperties", "items", "anyOf", "$defs"];
    const OTHERS: &[&str] = &["$ref", "enum", "const", "title", "description", ORDERING];
    let has = |keyword: &str| schema.get(keyword).is_some();
    let is_known = |keyword: &str| [STRUCTURE, OTHERS, BOUNDS].iter().any(|known| known.contains(&keyword));
    let is_typed = has("type") || has("anyOf") || has("$ref") && entries(schema).count() == 1;
    let is_closed = schema["additionalProperties"] == false
        && entries(&schema["properties"]).all(|(name, _)| is_required(schema, name));
    let definitions = entries(&schema["$defs"]).map(|(_, definition)| definition);
    is_typed
        && entries(schema).all(|(keyword, _)| is_known(keyword))
        && (is_closed || !has("properties"))
        && children(schema, false).filter(|child| **child != false).chain(definitions).all(is_strict)
}

fn children(schema: &Value, forced: bool) -> impl Iterator<Item = &Value> {
    let properties = entries(&schema["properties"]).filter(move |(name, _)| !forced || is_required(schema, name));
    let items = schema.get("items").filter(|_| !forced || count(&schema["minItems"]) > 0);
    let additional = schema.get("additionalProperties").filter(|_| !forced);
    properties.map(|(_, property)| property).chain(items).chain(additional).chain(array(&schema["anyOf"]))
}

fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}
