//! Extracts the message for the user from a reply while it is being streamed.

use crate::compact::ANSWER;

/// The keys of a reply that hold a message for the user.
const KEYS: [&str; 3] = ["message", "answer", "ask"];
/// The length of a surrogate pair of `\u` escapes. A longer sequence that does not decode is invalid.
const LONGEST_ESCAPE: usize = 12;

#[derive(Default)]
pub(crate) struct Spoken {
    /// The first letters of the reply. After [`ANSWER`], all of it is the message.
    start: String,
    depth: usize,
    /// The JSON string being read, with its escapes not yet decoded.
    string: Option<String>,
    is_escaped: bool,
    last_string: String,
    is_wanted: bool,
}

impl Spoken {
    /// Consumes the next piece of the reply, and returns the message text in it.
    pub(crate) fn feed(&mut self, piece: &str) -> String {
        let mut words = String::new();
        for letter in piece.chars() {
            if self.start == ANSWER {
                words.push(letter);
                continue;
            } else if self.start.len() < ANSWER.len() {
                self.start.push(letter);
            }
            match (&mut self.string, letter) {
                (Some(string), '"') if !self.is_escaped => {
                    (self.last_string, self.string, self.is_wanted) = (std::mem::take(string), None, false);
                }
                (Some(string), _) => {
                    string.push(letter);
                    if self.is_wanted && letter < ' ' {
                        // Models often leave line breaks unescaped.
                        words.extend(string.pop());
                        continue;
                    }
                    self.is_escaped = letter == '\\' && !self.is_escaped;
                    // An escape, or a pair of them, is held back until it is whole.
                    let decode = || serde_json::from_str::<String>(&format!("\"{string}\"")).ok();
                    if let Some(text) = self.is_wanted.then(decode).flatten() {
                        words += &text;
                        string.clear();
                    } else if self.is_wanted && string.len() >= LONGEST_ESCAPE {
                        words += &std::mem::take(string);
                    }
                }
                (None, '"') if self.depth > 0 => self.string = Some(String::new()),
                (None, ':') => self.is_wanted = self.depth == 1 && KEYS.contains(&self.last_string.as_str()),
                (None, '{' | '[') => (self.depth, self.is_wanted) = (self.depth + 1, false),
                (None, '}' | ']') => self.depth = self.depth.saturating_sub(1),
                (None, ',') => self.is_wanted = false,
                _ => {}
            }
        }
        words
    }
}
