//! The words, numbers and signs of a governance text, and a cursor over them.

use std::ops::RangeInclusive;

use super::syntax::Name;
use super::{GovernanceError, Parsed};
use crate::words::either;

/// Far more than a policy needs. It bounds the time that comparing all names with each other takes.
const MOST_TOKENS: usize = 20_000;

pub(super) struct Tokens<'t> {
    /// Each token with its line.
    tokens: Vec<(&'t str, usize)>,
    at: usize,
    /// What was read and has no effect at a merge.
    pub(super) ignored: Vec<GovernanceError>,
}

fn starts_name(letter: char) -> bool {
    letter.is_alphabetic() || letter == '_'
}

impl<'t> Tokens<'t> {
    /// `//` starts a comment, as the authors' editor writes them.
    pub(super) fn of(text: &'t str) -> Parsed<Self> {
        let mut tokens = Vec::new();
        for (mut rest, line) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
            loop {
                rest = rest.trim_start();
                let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("//")) else { break };
                let tail = &rest[first.len_utf8()..];
                let run = |fits: fn(char) -> bool| tail.find(|letter| !fits(letter)).unwrap_or(tail.len());
                let length = match first {
                    _ if starts_name(first) => run(|it| it.is_alphanumeric() || matches!(it, '_' | '/' | '-' | '.')),
                    '0'..='9' | '-' => run(|it| it.is_ascii_digit() || it == '.'),
                    ':' | ',' | '{' | '}' | '/' | '(' | ')' => 0,
                    _ => return Err(GovernanceError::at(line, format!("{first:?} has no meaning in a policy"))),
                };
                let token;
                (token, rest) = rest.split_at(first.len_utf8() + length);
                tokens.push((token, line));
                if tokens.len() > MOST_TOKENS {
                    return Err(GovernanceError::at(
                        line,
                        format!("the text has more than {MOST_TOKENS} words and signs"),
                    ));
                }
            }
        }
        Ok(Self { tokens, at: 0, ignored: Vec::new() })
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.at == self.tokens.len()
    }

    /// Returns the line of the next token, or else of the last.
    pub(super) fn line(&self) -> usize {
        self.tokens.get(self.at).or(self.tokens.last()).map_or(1, |&(_, line)| line)
    }

    fn peek(&self, ahead: usize) -> Option<&'t str> {
        self.tokens.get(self.at + ahead).map(|&(token, _)| token)
    }

    /// Returns whether the next tokens are those of `phrase`, which has a space between each two.
    pub(super) fn sees(&self, phrase: &str) -> bool {
        phrase.split(' ').enumerate().all(|(ahead, token)| self.peek(ahead) == Some(token))
    }

    pub(super) fn sees_name(&self) -> bool {
        self.peek(0).is_some_and(|token| token.starts_with(starts_name))
    }

    /// Returns whether `token` follows the next one.
    pub(super) fn sees_second(&self, token: &str) -> bool {
        self.peek(1) == Some(token)
    }

    /// Passes `phrase`, if that comes next.
    pub(super) fn takes(&mut self, phrase: &str) -> bool {
        let is_next = self.sees(phrase);
        self.at += if is_next { phrase.split(' ').count() } else { 0 };
        is_next
    }

    pub(super) fn takes_any<'p>(&mut self, phrases: &[&'p str]) -> Option<&'p str> {
        phrases.iter().copied().find(|phrase| self.takes(phrase))
    }

    pub(super) fn one_of<'p>(&mut self, phrases: &[&'p str]) -> Parsed<&'p str> {
        if let Some(phrase) = self.takes_any(phrases) {
            return Ok(phrase);
        } else if let Some(key) = phrases.iter().filter_map(|it| it.strip_suffix(" :")).find(|key| self.sees(key)) {
            return Err(self.fault(format!("a colon is missing after `{key}`")));
        }
        Err(self.expected(&either(phrases.iter().map(|it| it.replace(" :", ":")))))
    }

    pub(super) fn require(&mut self, phrase: &str) -> Parsed<()> {
        self.one_of(&[phrase]).map(drop)
    }

    pub(super) fn name(&mut self) -> Parsed<Name> {
        let text = self.peek(0).filter(|_| self.sees_name()).ok_or_else(|| self.expected("a name"))?;
        let name = Name { text: text.to_owned(), line: self.line() };
        self.at += 1;
        Ok(name)
    }

    /// Reads names with commas between them. A comma before the next `key:` belongs to the outer list.
    pub(super) fn names(&mut self) -> Parsed<Vec<Name>> {
        let mut names = vec![self.name()?];
        while self.sees(",") && self.peek(2) != Some(":") && !matches!(self.peek(1), Some("vote" | "autonomy")) {
            self.at += 1;
            names.push(self.name()?);
        }
        Ok(names)
    }

    pub(super) fn boolean(&mut self) -> Parsed<bool> {
        Ok(self.one_of(&["true", "false"])? == "true")
    }

    pub(super) fn number(&mut self, what: &str, range: RangeInclusive<f64>) -> Parsed<f64> {
        let number = self.peek(0).filter(|_| !self.sees_name()).and_then(|token| token.parse::<f64>().ok());
        let number = number.ok_or_else(|| self.expected("a number"))?;
        if !range.contains(&number) {
            return Err(self.fault(format!(
                "{what} is {number}, and must be from {} to {}",
                range.start(),
                range.end()
            )));
        }
        self.at += 1;
        Ok(number)
    }

    pub(super) fn whole_number(&mut self, what: &str, least: u32, most: u32) -> Parsed<u32> {
        if self.peek(0).is_some_and(|token| token.contains('.')) {
            return Err(self.expected("a whole number"));
        }
        Ok(self.number(what, least.into()..=most.into())? as u32)
    }

    pub(super) fn ignore(&mut self, line: usize, what: &str, reason: &str) {
        self.ignored.push(GovernanceError::at(line, format!("{what} is not acted on: {reason}")));
    }

    pub(super) fn fault(&self, cause: impl Into<String>) -> GovernanceError {
        GovernanceError::at(self.line(), cause)
    }

    pub(super) fn expected(&self, what: &str) -> GovernanceError {
        let found = self.peek(0).map_or("the text ends".to_owned(), |token| format!("found `{token}`"));
        self.fault(format!("expected {what}, but {found}"))
    }
}
