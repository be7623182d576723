//! A loaded model, answering one request at a time.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bpmn_llm::{Request, Response, StopReason, Usage};
use llguidance::ParserFactory;

use crate::cache::{Cache, shared};
use crate::config::Config;
use crate::decode::{Characters, Constraint, Sampler, grammars};
use crate::error::{Error, Result};
use crate::network::{BATCH, Network};
use crate::prefixes::Prefixes;
use crate::progress::{Caller, Progress};
use crate::template::{Prompt, render};
use crate::vocabulary::Vocabulary;
use crate::weights::{CONFIG, TOKENIZER, Weights};

/// The fewest tokens that a prefix needs to be cached on disk. A shorter one is not worth evicting another for.
const SHORTEST_KEPT: usize = 128;

pub(crate) struct Engine {
    network: Network,
    vocabulary: Arc<Vocabulary>,
    grammars: ParserFactory,
    cache: Cache,
    prefixes: Prefixes,
}

impl Engine {
    pub(crate) fn load(file: &Path, prefixes: PathBuf, context: usize, caller: &Caller) -> Result<Self> {
        caller.report(Progress::Loading);
        let weights = Weights::open(file)?;
        let config = Config::parse(weights.text(CONFIG)?)?;
        let size = config.vocab_size;
        let (language, network) = rayon::join(
            || -> Result<_> {
                let vocabulary = Arc::new(Vocabulary::parse(weights.text(TOKENIZER)?, size)?);
                Ok((grammars(&(vocabulary.clone() as _))?, vocabulary))
            },
            || Network::load(&weights, config, caller),
        );
        let ((grammars, vocabulary), network) = (language?, network?);
        let cache = Cache::new(&network.config, context.min(network.config.max_position_embeddings));
        Ok(Self { network, vocabulary, grammars, cache, prefixes: Prefixes::new(prefixes, weights.fingerprint()) })
    }

    pub(crate) fn answer(&mut self, request: &Request, caller: &Caller, emit: impl Fn(String)) -> Result<Response> {
        let prompt = render(request, &self.vocabulary, self.network.config.thinks())?;
        self.check_room(prompt.tokens.len())?;
        let mut constraint = match request.schema() {
            Some(schema) => Constraint::schema(schema, &self.grammars)?,
            None => Constraint::Free(self.vocabulary.free()),
        };
        let (cached, written) = self.recall(&prompt, caller)?;

        let cap = request.max_output_tokens().map_or(usize::MAX, |cap| cap as usize);
        let mut sampler = Sampler::new(request.temperature());
        let (mut text, mut characters) = (String::new(), Characters::default());
        let mut tokens = prompt.tokens.clone();
        let stop = loop {
            caller.check_cancelled()?;
            let at_cap = tokens.len() - prompt.tokens.len() >= cap;
            let token = match *constraint.candidates(&self.vocabulary)? {
                // The network is not run until there is a choice, and so reads forced tokens in one batch.
                [only] if only == self.vocabulary.end() || !at_cap => only,
                _ if at_cap => break StopReason::Truncated,
                ref candidates => {
                    self.check_room(tokens.len())?;
                    let state = self.network.read(&tokens[self.cache.tokens.len()..], &mut self.cache, caller)?;
                    sampler.pick(candidates, self.network.logits(&state, candidates)?)?
                }
            };
            if token == self.vocabulary.end() {
                break StopReason::Done;
            }
            self.check_room(tokens.len())?;
            constraint.advance(token)?;
            tokens.push(token);
            let piece = characters.push(self.vocabulary.bytes(token));
            if !piece.is_empty() {
                text.push_str(&piece);
                emit(piece);
            }
        };
        let usage = Usage::new(prompt.tokens.len() as u64, (tokens.len() - prompt.tokens.len()) as u64);
        let usage = usage.with_cached_tokens(cached as u64).with_cache_write_tokens(written as u64);
        Ok(Response::new(text).with_stop(stop).with_usage(usage))
    }

    fn check_room(&self, tokens: usize) -> Result<()> {
        let context = self.cache.context;
        if tokens < context { Ok(()) } else { Err(Error::ContextFull { tokens, context }) }
    }

    /// Fills the KV cache with a prefix of the prompt. Returns how many tokens were reused, and how many were newly
    /// cached on disk.
    fn recall(&mut self, prompt: &Prompt, caller: &Caller) -> Result<(usize, usize)> {
        // The last token is always read again, because its output state predicts the reply's first token.
        self.cache.tokens.truncate(shared(&self.cache.tokens, &prompt.tokens).min(prompt.tokens.len() - 1));
        if prompt.fixed < SHORTEST_KEPT {
            return Ok((self.cache.tokens.len(), 0));
        }
        let prefix = &prompt.tokens[..prompt.fixed];
        if self.cache.tokens.len() < prefix.len() {
            self.prefixes.restore(prefix, &mut self.cache);
        }
        let cached = self.cache.tokens.len();
        let missing = prefix.get(cached..).unwrap_or_default();
        if !missing.is_empty() {
            let total = missing.len() as u64;
            caller.report(Progress::ComputingPrefix { done: 0, total });
            for batch in missing.chunks(BATCH) {
                self.network.read(batch, &mut self.cache, caller)?;
                caller.report(Progress::ComputingPrefix { done: (self.cache.tokens.len() - cached) as u64, total });
            }
        }
        let written = self.prefixes.keep(prefix, &mut self.cache).unwrap_or_else(|cause| {
            caller.report(Progress::PrefixNotKept { cause: cause.to_string() });
            false
        });
        Ok((cached, if written { missing.len() } else { 0 }))
    }
}
