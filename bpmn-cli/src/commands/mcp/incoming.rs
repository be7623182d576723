//! Tells a message from a malformed line, and finds the id under which such a line is answered.

use std::fmt;

use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage};
use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde_json::{Value, json};

/// The most bytes in a message.
pub(super) const LONGEST_LINE: usize = 16 * 1024 * 1024;

pub(super) enum Incoming {
    Message(Box<ClientJsonRpcMessage>),
    /// The answer to a malformed request.
    Refused(Value),
    /// A blank line, a malformed notification, or a response, since this server asks nothing.
    Ignored,
}

impl Incoming {
    pub(super) fn of(line: &[u8]) -> Self {
        let is_too_long = line.len() > LONGEST_LINE;
        let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line).trim_ascii();
        let Envelope { id, has_method, has_outcome } = Envelope::of(line);
        if line.is_empty() || has_outcome && !has_method {
            return Self::Ignored;
        }
        let error = match serde_json::from_slice::<Value>(line) {
            _ if is_too_long => invalid(format!("the message is longer than the limit of {LONGEST_LINE} bytes")),
            Err(error) => ErrorData::parse_error(format!("this JSON cannot be read: {error}"), None),
            Ok(Value::Array(batch)) => return Self::refused_batch(&batch),
            Ok(value) => match (serde_json::from_value(value), &id) {
                (Ok(message @ JsonRpcMessage::Request(_)), _)
                | (Ok(message @ JsonRpcMessage::Notification(_)), None) => {
                    return Self::Message(Box::new(message));
                }
                (_, None) if has_method => return Self::Ignored,
                _ => invalid(
                    "a request has `jsonrpc`: \"2.0\", a string or integer `id`, a `method`, and an object as `params`",
                ),
            },
        };
        Self::Refused(answer(id.as_ref(), &error))
    }

    fn refused_batch(batch: &[Value]) -> Self {
        let error = invalid("MCP has no batches; send each request on a line of its own");
        // An answer that is echoed back must not be answered.
        let requests = batch.iter().filter(|it| it.get("error").or(it.get("result")).is_none());
        let answers: Vec<_> = requests.filter_map(|it| it.get("id")).map(|id| answer(Some(id), &error)).collect();
        Self::Refused(if answers.is_empty() { answer(None, &error) } else { answers.into() })
    }
}

fn invalid(cause: impl Into<String>) -> ErrorData {
    ErrorData::invalid_request(cause.into(), None)
}

fn answer(id: Option<&Value>, error: &ErrorData) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": error})
}

/// The top-level keys of a message, as far as it can be read.
#[derive(Default)]
struct Envelope {
    id: Option<Value>,
    has_method: bool,
    /// Whether it has a `result` or an `error`.
    has_outcome: bool,
}

impl Envelope {
    fn of(line: &[u8]) -> Self {
        let mut envelope = Self::default();
        // What was read before a fault still counts.
        _ = serde_json::Deserializer::from_slice(line).deserialize_map(&mut envelope);
        envelope
    }
}

impl<'de> Visitor<'de> for &mut Envelope {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some(key) = entries.next_key::<String>()? {
            self.has_method |= key == "method";
            self.has_outcome |= key == "result" || key == "error";
            if key == "id" {
                self.id = Some(entries.next_value()?);
            } else {
                // Skipping a value has no limit on its depth, so an id after it is still found.
                entries.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
