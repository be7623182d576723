//! A loaded model, answering one request at a time.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bpmn_llm::{Request, Response, Usage};
use llguidance::ParserFactory;

use crate::adapter::{self, Adapter};
use crate::cache::{Cache, shared};
use crate::config::Config;
use crate::decode::{Constraint, Sampler, grammars};
use crate::error::Result;
use crate::network::Network;
use crate::prefixes::Prefixes;
use crate::progress::{Caller, Progress};
use crate::search::Search;
use crate::template::{Prompt, render};
use crate::vocabulary::Vocabulary;
use crate::weights::{CONFIG, TOKENIZER, Weights};

/// The fewest tokens that a prefix needs to be cached on disk. A shorter one is not worth evicting another for.
const SHORTEST_KEPT: usize = 128;

pub(crate) struct Engine {
    pub(crate) network: Network,
    pub(crate) adapter: Option<Adapter>,
    pub(crate) vocabulary: Arc<Vocabulary>,
    pub(crate) grammars: ParserFactory,
    cache: Cache,
    prefixes: Prefixes,
}

impl Engine {
    pub(crate) fn load(
        file: &Path,
        adapter: Option<&[u8]>,
        prefixes: PathBuf,
        context: usize,
        caller: &Caller,
    ) -> Result<Self> {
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
        let adapter = adapter.map(|file| Adapter::parse(file, network.identity(), network.layers.len()));
        let adapter = adapter.transpose()?.flatten();
        Ok(Self {
            network,
            adapter,
            vocabulary,
            grammars,
            cache,
            prefixes: Prefixes::new(prefixes, weights.fingerprint()),
        })
    }

    pub(crate) fn answer(&mut self, request: &Request, caller: &Caller, emit: impl Fn(String)) -> Result<Response> {
        let prompt = render(request, &self.vocabulary, self.network.config.thinks())?;
        self.cache.check_room(prompt.tokens.len())?;
        let constraint = match (request.grammar(), request.schema()) {
            (Some(grammar), _) => Constraint::grammar(grammar, &self.grammars)?,
            (None, Some(schema)) => Constraint::schema(schema, &self.grammars)?,
            (None, None) => Constraint::Free(self.vocabulary.free()),
        };
        let (cached, written) = self.recall(&prompt, caller)?;

        let adapter =
            self.adapter.as_ref().filter(|_| request.grammar().is_some_and(|it| it.name() == adapter::GRAMMAR));
        let plain = prompt.tokens.len() - 1;
        if adapter.is_some() {
            self.network.read(&prompt.tokens[self.cache.tokens.len()..plain], &mut self.cache, None, caller)?;
        }
        let mut search = Search {
            network: &self.network,
            adapter,
            vocabulary: &self.vocabulary,
            cache: &mut self.cache,
            caller,
            prompt: &prompt.tokens,
            cap: request.max_output_tokens().map_or(usize::MAX, |cap| cap as usize),
            forks: request.candidates().map(|_| Vec::new()),
            written: 0,
        };
        let found = search.first(constraint, Sampler::new(request.temperature()), emit).and_then(|reply| {
            let candidates = request.candidates().map(|count| search.candidates(&reply, count)).transpose()?;
            Ok((reply, candidates.unwrap_or_default()))
        });
        let usage = Usage::new(prompt.tokens.len() as u64, search.written as u64);
        if adapter.is_some() {
            // A later prompt that repeats this reply must be read without the adapter.
            self.cache.tokens.truncate(plain);
        }
        let (reply, candidates) = found?;
        let usage = usage.with_cached_tokens(cached as u64).with_cache_write_tokens(written as u64);
        Ok(Response::new(reply.text).with_stop(reply.stop).with_usage(usage).with_candidates(candidates))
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
            for batch in missing.chunks(self.network.batch()) {
                self.network.read(batch, &mut self.cache, None, caller)?;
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
