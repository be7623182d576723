//! Rejects deep nesting and duplicate keys. Of duplicate keys, serde_json would silently keep the last.

use std::collections::HashSet;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

/// A visitor that accepts any JSON value whose objects have unique keys and whose nesting is within `limit`.
#[derive(Clone, Copy)]
pub(super) struct Strict {
    depth: usize,
    limit: usize,
}

impl Strict {
    pub(super) fn new(limit: usize) -> Self {
        Self { depth: 0, limit }
    }

    fn inside<E: Error>(self) -> Result<Self, E> {
        if self.depth == self.limit {
            return Err(E::custom(format!("it is nested deeper than the limit of {} levels", self.limit)));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }
}

impl<'de> DeserializeSeed<'de> for Strict {
    type Value = Self;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident $(: $type:ty)?,)*) => {
        $(fn $method<E>(self $(, _: $type)?) -> Result<Self, E> {
            Ok(self)
        })*
    };
}

impl<'de> Visitor<'de> for Strict {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("JSON")
    }

    scalars!(visit_unit, visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str,);

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        let inside = self.inside()?;
        while items.next_element_seed(inside)?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self, A::Error> {
        let (inside, mut keys) = (self.inside()?, HashSet::new());
        while let Some(key) = entries.next_key::<String>()? {
            if let Some(key) = keys.replace(key) {
                return Err(A::Error::custom(format!("the key `{key}` is given twice")));
            }
            entries.next_value_seed(inside)?;
        }
        Ok(self)
    }
}
