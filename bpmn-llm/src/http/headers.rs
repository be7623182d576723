//! The headers of a request.

use reqwest::header::{CONTENT_LENGTH, HeaderMap, HeaderName, HeaderValue, TRANSFER_ENCODING};

use crate::ErrorKind;
use crate::failure::Failure;
use crate::secret::{SHORTEST_REAL_KEY, Secret};

/// Headers that the user added. Any of them may hold a key, so they have neither `Debug` nor `Display`.
#[derive(Clone, Default)]
pub(crate) struct ExtraHeaders(Vec<(String, String)>);

impl ExtraHeaders {
    pub fn push(&mut self, name: &str, value: &str) {
        self.0.push((name.trim().into(), value.trim().into()));
    }

    /// Puts these headers into `headers`, in place of any of the same name.
    pub fn insert_into(&self, headers: &mut HeaderMap) -> Result<(), Failure> {
        let unusable = |detail: String| Failure::new(ErrorKind::Setup, detail);
        for (name, value) in &self.0 {
            // A name that is not valid may be a misplaced key, so it is not quoted.
            let name = HeaderName::try_from(name).map_err(|_| unusable("a header's name is not valid".into()))?;
            if name == CONTENT_LENGTH || name == TRANSFER_ENCODING {
                return Err(unusable(format!("the header {name} follows from the body, and cannot be set")));
            }
            let value =
                sensitive(value).ok_or_else(|| unusable(format!("the header {name} holds a control character")))?;
            headers.insert(name, value);
        }
        Ok(())
    }

    /// Returns the words of the values that are long enough to be keys, since a server may quote a token without its
    /// `Bearer`.
    pub fn secrets(&self) -> impl Iterator<Item = Secret> {
        let words = self.0.iter().flat_map(|(_, value)| value.split_whitespace());
        words.filter(|word| word.len() >= SHORTEST_REAL_KEY).map(Secret::new)
    }
}

/// Returns the key after `prefix`, as a header value.
pub(crate) fn key_value(prefix: &str, key: &Secret) -> Result<HeaderValue, Failure> {
    sensitive(&format!("{prefix}{}", key.expose()))
        .ok_or_else(|| Failure::new(ErrorKind::Key, "it holds a control character, so it was not sent"))
}

/// Makes a header value that is kept out of logs.
fn sensitive(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_str(text).ok()?;
    value.set_sensitive(true);
    Some(value)
}
