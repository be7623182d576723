//! Choosing a reply's tokens, and turning them into text.

use std::borrow::Cow;

use bpmn_llm::{Grammar, Schema};
use llguidance::api::TopLevelGrammar;
use llguidance::toktrie::TokEnv;
use llguidance::{Matcher, ParserFactory};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::vocabulary::Vocabulary;

/// What may come next in a reply.
pub(crate) enum Constraint {
    /// Free text, for which the same tokens are allowed at every position.
    Free(Vec<u32>),
    Matched(Box<Matcher>),
}

pub(crate) fn grammars(vocabulary: &TokEnv) -> Result<ParserFactory> {
    let mut factory = ParserFactory::new_simple(vocabulary).map_err(Error::other)?;
    // The defaults protect a shared server. Enums of hundreds of labels in dozens of alternatives need more.
    let limits = factory.quiet().limits_mut();
    limits.initial_lexer_fuel *= 20;
    limits.step_lexer_fuel *= 20;
    limits.max_items_in_row *= 10;
    limits.step_max_items *= 10;
    Ok(factory)
}

impl Constraint {
    pub(crate) fn schema(schema: &Schema, grammars: &ParserFactory) -> Result<Self> {
        // Only the schema's text has its properties in writing order.
        let mut json: Value = serde_json::from_str(&schema.to_string()).map_err(|e| Error::Schema(e.to_string()))?;
        if json == true {
            json = json!({});
        }
        if let Some(keywords) = json.as_object_mut() {
            keywords.insert("x-guidance".into(), json!({"whitespace_flexible": false, "coerce_one_of": true}));
        }
        Self::matched(TopLevelGrammar::from_json_schema(json), grammars)
    }

    pub(crate) fn grammar(grammar: &Grammar, grammars: &ParserFactory) -> Result<Self> {
        Self::matched(TopLevelGrammar::from_lark(grammar.lark().to_owned()), grammars)
    }

    fn matched(grammar: TopLevelGrammar, grammars: &ParserFactory) -> Result<Self> {
        let parser = grammars.create_parser(grammar).map_err(|cause| Error::Schema(cause.to_string()))?;
        Ok(Self::Matched(Box::new(Matcher::new(Ok(parser)))))
    }

    /// A copy that advances by itself.
    pub(crate) fn fork(&self) -> Self {
        match self {
            Self::Free(tokens) => Self::Free(tokens.clone()),
            Self::Matched(matcher) => Self::Matched(Box::new(matcher.deep_clone())),
        }
    }

    /// The candidates for the next token.
    ///
    /// Where the schema dictates text there is one: the tokenizer's own choice. The end of such text is left open if a
    /// longer token could span it, as `":"` does after a key.
    pub(crate) fn candidates(&mut self, vocabulary: &Vocabulary) -> Result<Cow<'_, [u32]>> {
        let matcher = match self {
            Self::Free(tokens) => return Ok(Cow::Borrowed(tokens)),
            Self::Matched(matcher) => matcher,
        };
        if !matcher.is_stopped()
            && let Some(&forced) = matcher.compute_ff_tokens().first()
        {
            return Ok(vec![forced].into());
        }
        let mut tokens = matcher.compute_mask_or_eos().map_err(|cause| Error::Schema(cause.to_string()))?.to_list();
        let open = if matcher.is_stopped() { Vec::new() } else { matcher.compute_ff_bytes() };
        // A model that wants a space takes `":` for `":"`, and then opens the string with a token such as `",`.
        let spans = |token: &u32| vocabulary.bytes(*token).starts_with(&open);
        if !open.is_empty() && open.iter().all(u8::is_ascii_punctuation) && tokens.iter().any(spans) {
            tokens.retain(spans);
        }
        Ok(tokens.into())
    }

    pub(crate) fn advance(&mut self, token: u32) -> Result<()> {
        match self {
            Self::Free(_) => Ok(()),
            Self::Matched(matcher) => matcher.consume_token(token).map_err(|cause| Error::Schema(cause.to_string())),
        }
    }
}

pub(crate) struct Sampler {
    temperature: Option<f32>,
    random: fastrand::Rng,
}

impl Sampler {
    /// The seed is fixed, so that the same request gives the same reply.
    pub(crate) fn new(temperature: Option<f32>) -> Self {
        Self { temperature: temperature.filter(|&t| t > 0.0), random: fastrand::Rng::with_seed(0) }
    }

    pub(crate) fn pick(&mut self, candidates: &[u32], mut logits: Vec<f32>) -> Result<u32> {
        if let Some(temperature) = self.temperature {
            // With Gumbel noise, the largest is a sample of the softmax.
            logits.iter_mut().for_each(|logit| *logit -= temperature * (-self.random.f64().ln()).ln() as f32);
        }
        let best = candidates.iter().zip(logits).max_by(|a, b| a.1.total_cmp(&b.1));
        best.map(|(&token, _)| token).ok_or_else(|| Error::Schema("no token can continue the reply".into()))
    }
}

/// Holds back a character until the token with its last byte has come.
#[derive(Default)]
pub(crate) struct Characters(Vec<u8>);

impl Characters {
    pub(crate) fn push(&mut self, bytes: &[u8]) -> String {
        self.0.extend(bytes);
        let tail = self.0.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        let unfinished = std::str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
        let whole = self.0.len() - if unfinished { tail.len() } else { 0 };
        String::from_utf8_lossy(self.0.drain(..whole).as_slice()).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn characters_come_whole_and_stray_bytes_are_replaced() {
        let mut characters = Characters::default();
        let pieces = [&b"a\xe2"[..], b"\x82", b"\xacb", b"\x80", b"\xc3", b"c"].map(|bytes| characters.push(bytes));
        assert_eq!(pieces, ["a", "", "€b", "\u{fffd}", "", "\u{fffd}c"]);
    }
}
