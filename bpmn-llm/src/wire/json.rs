//! JSON as text. A `Value` sorts its keys, which would spoil schemas and signed turns.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::ErrorKind;
use crate::failure::Failure;
pub use crate::value::{array, count, string};

pub type Json = Box<RawValue>;

pub fn to_json(value: &impl Serialize) -> Json {
    // Only a map whose keys are not strings can fail, and none is ever built.
    to_raw_value(value).unwrap_or_default()
}

/// Builds an object with its members in the order given, leaving out those that are `None`.
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::wire::json::members(&[$(($key, $crate::wire::json::to_json(&$value))),*])
    };
}
pub(crate) use object;

pub fn members(members: &[(&str, Json)]) -> Json {
    struct Members<'a>(&'a [(&'a str, Json)]);
    impl Serialize for Members<'_> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let present = self.0.iter().filter(|(_, value)| value.get() != "null");
            serializer.collect_map(present.map(|(key, value)| (key, value)))
        }
    }
    to_json(&Members(members))
}

/// Collects the items, or returns `None` if there are none.
pub fn some<T>(items: impl IntoIterator<Item = T>) -> Option<Vec<T>> {
    Some(Vec::from_iter(items)).filter(|items| !items.is_empty())
}

/// Returns the object, or `None` if it has no members.
pub fn filled(object: Json) -> Option<Json> {
    (object.get() != "{}").then_some(object)
}

/// A piece of received JSON, spelled as it came. As in a `Value`, what is missing is null.
#[derive(Clone, Copy, Serialize)]
pub struct Raw<'a>(&'a RawValue);

impl<'a> Raw<'a> {
    pub fn new(text: &'a str) -> Self {
        Self(serde_json::from_str(text).unwrap_or(RawValue::NULL))
    }

    pub fn get(self, key: &str) -> Self {
        let members: BTreeMap<String, &RawValue> = serde_json::from_str(self.text()).unwrap_or_default();
        Self(members.get(key).copied().unwrap_or(RawValue::NULL))
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        serde_json::from_str::<Vec<&RawValue>>(self.text()).unwrap_or_default().into_iter().map(Self)
    }

    pub fn first(self) -> Self {
        self.items().next().unwrap_or(Self(RawValue::NULL))
    }

    /// Returns this value if it is an object, and otherwise `{}`. Many formats accept only an object as a call's
    /// arguments.
    pub fn or_empty_object(self) -> Self {
        if self.text().starts_with('{') { self } else { Self::new("{}") }
    }

    pub fn is_null(self) -> bool {
        self.text() == "null"
    }

    pub fn text(self) -> &'a str {
        self.0.get()
    }
}

/// Parses the JSON of a server's reply or streamed event. Fails if it is not JSON or has an `error` member, which can
/// happen with any HTTP status.
pub fn parse(body: &str) -> Result<Value, Failure> {
    let reply: Value = serde_json::from_str(body).map_err(|_| malformed("it is not JSON", body))?;
    match &reply.get(0).unwrap_or(&reply)["error"] {
        Value::Null => Ok(reply),
        error => Err(Failure::from_error(error)),
    }
}

pub fn malformed(why: &str, body: &str) -> Failure {
    let detail = if body.trim().is_empty() { "it is empty".into() } else { format!("{why}: {body}") };
    Failure::new(ErrorKind::MalformedReply, detail)
}

pub fn non_empty(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}
