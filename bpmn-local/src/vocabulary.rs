//! Text to tokens and back. No text ever becomes a control token, however it is spelt.

use std::collections::HashMap;

use llguidance::toktrie::{TokRxInfo, TokTrie, TokenizerEnv};
use serde::Deserialize;
use serde_json::Value;
use tokenizers::Tokenizer;

use crate::error::{Error, Result};

pub(crate) const END_OF_TURN: &str = "<|im_end|>";

pub(crate) struct Vocabulary {
    /// The tokenizer without its control tokens, so that no text is encoded as one.
    plain: Tokenizer,
    controls: HashMap<String, u32>,
    trie: TokTrie,
}

impl Vocabulary {
    /// Reads a `tokenizer.json`, for a model with embeddings for `size` tokens.
    pub(crate) fn parse(text: &str, size: usize) -> Result<Self> {
        let unsupported = |cause: &dyn std::fmt::Display| Error::Unsupported(format!("tokenizer.json: {cause}"));
        let mut json: Value = serde_json::from_str(text).map_err(|cause| unsupported(&cause))?;
        let mut controls = HashMap::new();
        for token in json.get_mut("added_tokens").and_then(Value::as_array_mut).into_iter().flatten() {
            if let (Some(name), Ok(id)) = (token["content"].as_str(), u32::deserialize(&token["id"])) {
                controls.insert(name.to_owned(), id);
                // Some, such as `<think>`, are not marked, and a grammar would take them for text.
                token["special"] = true.into();
            }
        }
        let end = *controls.get(END_OF_TURN).ok_or_else(|| unsupported(&format_args!("{END_OF_TURN} is missing")))?;
        let bytes = llguidance::token_bytes_from_tokenizer_json(&json).map_err(|cause| unsupported(&cause))?;
        if bytes.len() > size {
            return Err(unsupported(&"it has more tokens than the model"));
        }
        let trie = TokTrie::from(&TokRxInfo::new(bytes.len() as u32, end), &bytes);

        json["added_tokens"] = Value::Array(Vec::new());
        json["truncation"] = Value::Null;
        json["padding"] = Value::Null;
        let plain = Tokenizer::deserialize(json).map_err(|cause| unsupported(&cause))?;
        Ok(Self { plain, controls, trie })
    }

    pub(crate) fn encode(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self.plain.encode_fast(text, false).map_err(Error::other)?.get_ids().to_vec())
    }

    pub(crate) fn control(&self, name: &str) -> Result<u32> {
        self.controls.get(name).copied().ok_or_else(|| Error::Unsupported(format!("tokenizer.json has no {name}")))
    }

    pub(crate) fn end(&self) -> u32 {
        self.trie.eos_token()
    }

    pub(crate) fn bytes(&self, token: u32) -> &[u8] {
        self.trie.token(token)
    }

    /// Every token that free text may have next.
    pub(crate) fn free(&self) -> Vec<u32> {
        let is_text = |token| !self.trie.is_special_token(token) && !self.bytes(token).is_empty();
        (0..self.trie.vocab_size() as u32).filter(|&token| is_text(token) || token == self.end()).collect()
    }
}

impl TokenizerEnv for Vocabulary {
    fn tok_trie(&self) -> &TokTrie {
        &self.trie
    }

    // The real tokenizer, so that forced text is split as the model saw it in training.
    fn tokenize_bytes(&self, bytes: &[u8]) -> Vec<u32> {
        let encode = |text: &str| self.encode(text).unwrap_or_else(|_| self.trie.greedy_tokenize(text.as_bytes()));
        self.trie.tokenize_with_greedy_fallback(bytes, encode)
    }
}
