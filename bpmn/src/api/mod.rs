//! What every host shares: one set of [`Options`], one [`Error`], and requests and responses as JSON.
//!
//! A host in Rust opens a [`Document`] and makes typed calls. A host in another language, or across a wire, passes
//! JSON to a [`Session`]. [`schema`] describes all of that JSON.
//!
//! ```
//! use bpmn::api::{Options, Session};
//!
//! let mut session = Session::new(Options::new());
//! session.call(r#"{"method": "create", "diagram": "order", "outline": [{"type": "task", "id": "pack"}]}"#);
//! let response = session.call(r#"{"method": "brief", "diagram": "order"}"#);
//! assert_eq!(response, r#"{"brief":{"text":"Process_1 process\npack task\n","notes":[]}}"#);
//! ```

mod advisory;
#[cfg(feature = "agentic")]
mod agentic;
#[cfg(feature = "assistant")]
mod assistant;
mod canvas;
mod document;
mod error;
mod host;
mod markers;
mod options;
#[cfg(feature = "project-requests")]
mod project;
#[cfg(feature = "replay")]
mod replay;
mod request;
mod response;
#[cfg(feature = "run-requests")]
mod runs;
mod session;

pub use document::Document;
pub use error::{Error, ErrorKind};
pub use host::Host;
pub use options::Options;
#[cfg(feature = "replay")]
pub use replay::ReplayOptions;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};
pub use session::Session;

use crate::edit::Operation;
use crate::ir::outline::Outline;
use crate::ir::{Extensions, json};

/// Returns the JSON Schema of all that [`Session::call`] takes and returns, as the definitions `Request` and
/// `Response`. It includes the JSON keys for custom element data that `extensions` add.
pub fn schema(extensions: &Extensions) -> Value {
    let responses = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let roots = [
        ("Outline", Outline::schema(extensions)),
        ("Steps", json!({"type": "array", "items": {"$ref": "#/$defs/Step"}})),
        ("Batch", Operation::batch_schema(extensions)),
        ("Response", responses.into_root_schema_for::<response::Response>().to_value()),
        ("Request", json::schema_of::<request::Request>()),
    ];
    let (mut dialect, mut definitions) = (None, Map::new());
    for (name, root) in roots {
        let Value::Object(mut root) = root else { continue };
        if let Some(Value::Object(own)) = root.remove("$defs") {
            definitions.extend(own);
        }
        dialect = root.remove("$schema");
        definitions.insert(name.to_owned(), root.into());
    }
    json!({"$schema": dialect, "anyOf": [{"$ref": "#/$defs/Request"}, {"$ref": "#/$defs/Response"}], "$defs": definitions})
}
