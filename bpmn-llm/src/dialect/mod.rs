//! A schema in the subset of JSON Schema that each vendor enforces.
//!
//! A constraint that a vendor does not support is dropped, since callers validate the reply. If the vendor cannot
//! express the schema's structure, the result is `None`.

mod lint;
mod notation;
mod nulls;
mod rewrite;

use std::collections::BTreeSet;

use self::lint::Census;
pub(crate) use self::notation::{described, notation};
pub(crate) use self::nulls::NullFilter;
use self::rewrite::{Rules, rewrite};
use crate::Schema;

/// A schema that a vendor takes.
pub(crate) struct Derived {
    schema: Schema,
    /// The optional properties, if the model has to write `null` to leave one out.
    absent_as_null: BTreeSet<String>,
}

impl Derived {
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    pub fn null_filter(&self) -> NullFilter {
        NullFilter::new(self.absent_as_null.clone())
    }
}

impl From<Schema> for Derived {
    fn from(schema: Schema) -> Self {
        Self { schema, absent_as_null: BTreeSet::new() }
    }
}

const BOUNDS: &[&str] = &["minItems", "maxItems", "minimum", "maximum"];

pub(crate) fn openai(schema: &Schema) -> Option<Derived> {
    let derived = rewrite(schema, Rules { bounds: BOUNDS, closed: true, all_required: true, has_const: true })?;
    let census = Census::of(derived.schema.value());
    let fits = census.depth <= 10 && census.properties <= 5000 && census.enum_values <= 1000 && census.chars <= 120_000;
    (fits && derived.schema.value()["type"] == "object").then_some(derived)
}

pub(crate) fn anthropic(schema: &Schema) -> Option<Derived> {
    let derived = rewrite(schema, Rules { bounds: &[], closed: true, all_required: false, has_const: true })?;
    let root = derived.schema.value();
    let census = Census::of(root);
    (census.optional <= 24 && census.unions <= 16 && root["type"] == "object" && !lint::recurses(root, false))
        .then_some(derived)
}

pub(crate) fn gemini(schema: &Schema) -> Option<Derived> {
    let derived = rewrite(schema, Rules { bounds: BOUNDS, closed: false, all_required: false, has_const: false })?;
    (!lint::recurses(derived.schema.value(), true)).then_some(derived)
}

/// The name of the definition that a reference points to.
fn definition_name(reference: &str) -> Option<&str> {
    reference.strip_prefix("#/$defs/").or_else(|| reference.strip_prefix("#/definitions/"))
}

fn is_required(schema: &serde_json::Value, name: &str) -> bool {
    schema["required"].as_array().is_some_and(|required| required.iter().any(|listed| listed == name))
}
