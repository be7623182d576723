//! A schema's shape in TypeScript's notation, which models read well and which is far shorter.

use serde_json::Value;

use super::is_required;
use crate::Schema;
use crate::schema::in_writing_order;
use crate::value::{array, string};

/// The root type, then a line for each definition that it uses.
pub(crate) fn notation(schema: &Schema) -> String {
    let mut writer = Writer { references: Vec::new() };
    let mut lines = vec![writer.write(schema.value())];
    while let Some(&reference) = writer.references.get(lines.len() - 1) {
        let definition = reference.strip_prefix('#').and_then(|pointer| schema.value().pointer(pointer));
        lines.push(format!("{}={}", name(reference), writer.write(definition.unwrap_or(&Value::Null))));
    }
    lines.join("\n")
}

struct Writer<'a> {
    references: Vec<&'a str>,
}

impl<'a> Writer<'a> {
    fn write(&mut self, schema: &'a Value) -> String {
        if let Some(values) = schema.get("const").map(std::slice::from_ref).or(schema.get("enum").map(array)) {
            return values.iter().map(Value::to_string).collect::<Vec<_>>().join("|");
        }
        let mut all = Vec::new();
        if let Some(reference) = schema["$ref"].as_str() {
            if !self.references.contains(&reference) {
                self.references.push(reference);
            }
            all.push(name(reference).to_owned());
        }
        for union in ["anyOf", "oneOf"].into_iter().filter_map(|keyword| schema.get(keyword)) {
            all.push(array(union).iter().map(|branch| self.write(branch)).collect::<Vec<_>>().join("|"));
        }
        all.extend(array(&schema["allOf"]).iter().map(|part| self.write(part)));
        if all.is_empty() || schema.get("properties").is_some() {
            let types = schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
            all.insert(0, types.iter().map(|name| self.typed(schema, string(name))).collect::<Vec<_>>().join("|"));
        }
        if all.len() == 1 { all.concat() } else { format!("({})", all.join(")&(")) }
    }

    fn typed(&mut self, schema: &'a Value, name: &str) -> String {
        match (name, schema.as_object().zip(schema["properties"].as_object())) {
            ("object" | "", Some((object, properties))) => {
                let members = in_writing_order(object, properties).into_iter().map(|(name, property)| {
                    format!("{name}{}:{}", if is_required(schema, name) { "" } else { "?" }, self.write(property))
                });
                format!("{{{}}}", members.collect::<Vec<_>>().join(","))
            }
            ("object", None) => format!("Record<string,{}>", self.write(&schema["additionalProperties"])),
            ("array", _) => match self.write(&schema["items"]) {
                items if items.contains(['|', '&']) => format!("({items})[]"),
                items => format!("{items}[]"),
            },
            ("", None) => "any".into(),
            _ => name.into(),
        }
    }
}

fn name(reference: &str) -> &str {
    reference.rsplit_once('/').map_or("Root", |(_, name)| name)
}
