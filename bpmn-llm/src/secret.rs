//! A key that cannot be printed by accident.

/// Anything shorter is a placeholder such as `x`, which also occurs inside ordinary words.
pub(crate) const SHORTEST_REAL_KEY: usize = 8;

/// A key. It has neither `Debug` nor `Display`.
#[derive(Clone)]
pub(crate) struct Secret(String);

impl Secret {
    /// Trims the key, since one read from a file often ends with a line break.
    pub fn new(key: &str) -> Self {
        Self(key.trim().into())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[cfg(all(feature = "_http", not(target_arch = "wasm32")))]
    pub fn expose(&self) -> &str {
        &self.0
    }

    /// Removes the key from a server's message, which may quote it.
    pub fn redact(&self, text: &str) -> String {
        if self.is_empty() {
            return text.into();
        }
        let (mut redacted, mut copied) = (String::new(), 0);
        for (start, key) in text.match_indices(&self.0) {
            let end = start + key.len();
            let in_word =
                text[..start].ends_with(char::is_alphanumeric) || text[end..].starts_with(char::is_alphanumeric);
            if key.len() >= SHORTEST_REAL_KEY || !in_word {
                redacted.extend([&text[copied..start], "[redacted]"]);
                copied = end;
            }
        }
        redacted + &text[copied..]
    }
}
