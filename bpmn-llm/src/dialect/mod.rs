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
pub(crate) use self::notation::notation;
pub use self::nulls::NullFilter;
use self::rewrite::{Rules, rewrite};
use crate::{Response, Schema};

const BOUNDS: &[&str] = &["minItems", "maxItems", "minimum", "maximum"];

/// The subset of JSON Schema that a vendor's structured output enforces.
///
/// ```
/// use bpmn_llm::{Dialect, Response, Schema};
/// use serde_json::json;
///
/// let schema = Schema::new("step", json!({"type": "object", "properties": {"label": {"type": "string"}}}));
/// let adapted = Dialect::OpenAi.adapt(&schema).expect("it can be enforced");
/// assert_eq!(adapted.schema().value()["required"], json!(["label"]));
/// assert_eq!(adapted.restore(Response::new(r#"{"label":null}"#)).text(), "{}");
///
/// assert!(Dialect::Gemini.adapt(&Schema::new("open", json!({"type": "object"}))).is_none());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// OpenAI's strict mode, also on Azure: closed objects whose properties are all required, with `null` for one that
    /// is left out.
    OpenAi,
    /// Anthropic's structured output: closed objects, no recursion and few bounds.
    Anthropic,
    /// Gemini's `responseJsonSchema`: no `const`, and no object without a list of properties.
    Gemini,
}

impl Dialect {
    /// Rewrites `schema` in this vendor's subset of JSON Schema. Constraints that the vendor lacks are dropped, so
    /// validate the reply.
    ///
    /// Returns `None` if the vendor cannot express the schema's structure. Then send no schema, and use
    /// [`Request::system_describing_schema`](crate::Request::system_describing_schema).
    pub fn adapt(self, schema: &Schema) -> Option<AdaptedSchema> {
        let adapted = rewrite(schema, self.rules())?;
        self.is_within_limits(adapted.schema.value()).then_some(adapted)
    }

    fn rules(self) -> Rules {
        match self {
            Self::OpenAi => Rules { bounds: BOUNDS, closed: true, all_required: true, has_const: true },
            Self::Anthropic => Rules { bounds: &[], closed: true, all_required: false, has_const: true },
            Self::Gemini => Rules { bounds: BOUNDS, closed: false, all_required: false, has_const: false },
        }
    }

    fn is_within_limits(self, root: &serde_json::Value) -> bool {
        let Census { depth, properties, optional, unions, enum_values, chars } = Census::of(root);
        let is_object = root["type"] == "object";
        match self {
            Self::OpenAi => is_object && depth <= 10 && properties <= 5000 && enum_values <= 1000 && chars <= 120_000,
            Self::Anthropic => is_object && optional <= 24 && unions <= 16 && !lint::recurses(root, false),
            Self::Gemini => !lint::recurses(root, true),
        }
    }
}

/// A JSON Schema that [`Dialect::adapt`] has rewritten for a vendor, with the means to turn a reply back into one that
/// fits the original schema.
#[derive(Clone, Debug)]
pub struct AdaptedSchema {
    schema: Schema,
    /// The optional properties, if the model has to write `null` to leave one out.
    absent_as_null: BTreeSet<String>,
}

impl AdaptedSchema {
    /// Returns the rewritten JSON Schema, to send to the vendor.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Removes from the text of `response` the nulls that the model wrote in place of optional properties. Only
    /// [`Dialect::OpenAi`] causes such nulls.
    pub fn restore(&self, response: Response) -> Response {
        self.null_filter().apply(response)
    }

    /// Returns a filter that does to the pieces of one streamed reply what [`restore`](Self::restore) does to a whole
    /// reply.
    pub fn null_filter(&self) -> NullFilter {
        NullFilter::new(self.absent_as_null.clone())
    }
}

/// Takes a schema as it is, for a server that enforces all of JSON Schema.
impl From<Schema> for AdaptedSchema {
    fn from(schema: Schema) -> Self {
        Self { schema, absent_as_null: BTreeSet::new() }
    }
}

/// Returns whether OpenAI's strict mode takes `schema` without any rewriting.
pub(crate) fn is_strict(schema: &Schema) -> bool {
    lint::is_strict(schema.value()) && Dialect::OpenAi.adapt(schema).is_some()
}

/// The name of the definition that a reference points to.
fn definition_name(reference: &str) -> Option<&str> {
    reference.strip_prefix("#/$defs/").or_else(|| reference.strip_prefix("#/definitions/"))
}

fn is_required(schema: &serde_json::Value, name: &str) -> bool {
    schema["required"].as_array().is_some_and(|required| required.iter().any(|listed| listed == name))
}
