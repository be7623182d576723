//! How a request's schema reaches the model.

use bpmn_llm::{AdaptedSchema, Dialect, NullFilter, Request, Response};
use serde_json::Value;

/// A request's schema, either for the server to enforce or described in the system prompt.
pub struct Structured {
    pub system: Option<String>,
    pub enforced: Option<Value>,
    adapted: Option<AdaptedSchema>,
}

impl Structured {
    /// Has the schema enforced if `dialect` can express it.
    pub fn of(request: &Request, dialect: Option<Dialect>) -> Self {
        let adapted = dialect.zip(request.schema()).and_then(|(dialect, schema)| dialect.adapt(schema));
        match adapted.as_ref().and_then(|adapted| adapted.schema().to_ordered_value()) {
            Some(value) => Self { system: request.system().map(str::to_owned), enforced: Some(value), adapted },
            None => Self { system: request.system_describing_schema(), enforced: None, adapted: None },
        }
    }

    /// Makes a whole reply fit the request's own schema.
    pub fn restore(&self, response: Response) -> Response {
        match &self.adapted {
            Some(adapted) => adapted.restore(response),
            None => response,
        }
    }

    /// Returns the filter that makes a streamed reply fit the request's own schema.
    pub fn null_filter(&self) -> NullFilter {
        self.adapted.as_ref().map(AdaptedSchema::null_filter).unwrap_or_default()
    }
}
