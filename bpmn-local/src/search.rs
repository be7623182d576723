//! Writes a reply token by token, and finds the next likeliest replies.
//!
//! Writing notes each choice at which another token had a fair chance. The likeliest of those forks are then written to
//! their ends. So a model that is sure takes no longer than for one reply.

use bpmn_llm::{Candidate, StopReason};

use crate::adapter::Adapter;
use crate::cache::{Cache, shared};
use crate::decode::{Characters, Constraint, Sampler};
use crate::error::Result;
use crate::math::exponentiate;
use crate::network::Network;
use crate::progress::Caller;
use crate::vocabulary::Vocabulary;

/// With more candidates for a token than this, the model is writing free text. Other wordings are no other replies, so
/// there the likeliest token counts as certain.
pub(crate) const MOST_CHOICES: usize = 2000;
/// A fork is followed only if it has at least this share of the likeliest reply's probability.
const LEAST_SHARE: f64 = 0.03;

pub(crate) struct Search<'a> {
    pub(crate) network: &'a Network,
    pub(crate) adapter: Option<&'a Adapter>,
    pub(crate) vocabulary: &'a Vocabulary,
    pub(crate) cache: &'a mut Cache,
    pub(crate) caller: &'a Caller<'a>,
    pub(crate) prompt: &'a [u32],
    /// The most tokens in a reply.
    pub(crate) cap: usize,
    /// `None` if only one reply is wanted.
    pub(crate) forks: Option<Vec<Draft>>,
    /// The tokens written so far, in all replies.
    pub(crate) written: usize,
}

/// The start of a reply.
pub(crate) struct Draft {
    tokens: Vec<u32>,
    /// The token that was chosen to come next, if one was.
    next: Option<u32>,
    constraint: Constraint,
    probability: f64,
}

pub(crate) struct Reply {
    pub(crate) text: String,
    pub(crate) stop: StopReason,
    probability: f64,
}

impl Search<'_> {
    pub(crate) fn first(&mut self, constraint: Constraint, sampler: Sampler, emit: impl Fn(String)) -> Result<Reply> {
        self.complete(Draft { tokens: Vec::new(), next: None, constraint, probability: 1.0 }, sampler, emit)
    }

    /// Up to `count` whole replies, the likeliest first.
    pub(crate) fn candidates(&mut self, first: &Reply, count: usize) -> Result<Vec<Candidate>> {
        let mut found =
            Vec::from_iter((first.stop == StopReason::Done).then(|| (first.text.clone(), first.probability)));
        for _ in 1..count {
            let least = found.iter().map(|(_, probability)| probability * LEAST_SHARE).fold(0.0, f64::max);
            let Some(forks) = &mut self.forks else { break };
            forks.sort_by(|one, other| one.probability.total_cmp(&other.probability));
            let Some(fork) = forks.pop_if(|fork| fork.probability >= least) else { break };
            let reply = self.complete(fork, Sampler::new(None), drop)?;
            // Different tokens can spell the same text.
            match found.iter_mut().find(|(text, _)| *text == reply.text) {
                Some((_, probability)) => *probability += reply.probability,
                None if reply.stop == StopReason::Done => found.push((reply.text, reply.probability)),
                None => {}
            }
        }
        found.sort_by(|one, other| other.1.total_cmp(&one.1));
        Ok(found.into_iter().map(|(text, probability)| Candidate::new(text, probability)).collect())
    }

    fn complete(&mut self, mut draft: Draft, mut sampler: Sampler, emit: impl Fn(String)) -> Result<Reply> {
        let mut characters = Characters::default();
        let mut text: String = draft.tokens.iter().map(|&it| characters.push(self.vocabulary.bytes(it))).collect();
        let stop = loop {
            self.caller.check_cancelled()?;
            let chosen = match draft.next.take() {
                Some(token) => Some(token),
                None => self.choose(&mut draft, &mut sampler)?,
            };
            let Some(token) = chosen else { break StopReason::Truncated };
            if token == self.vocabulary.end() {
                break StopReason::Done;
            }
            self.check_room(&draft)?;
            draft.constraint.advance(token)?;
            draft.tokens.push(token);
            self.written += 1;
            let piece = characters.push(self.vocabulary.bytes(token));
            if !piece.is_empty() {
                text.push_str(&piece);
                emit(piece);
            }
        };
        Ok(Reply { text, stop, probability: draft.probability })
    }

    /// The next token, or `None` if the reply may not get longer.
    fn choose(&mut self, draft: &mut Draft, sampler: &mut Sampler) -> Result<Option<u32>> {
        let at_cap = draft.tokens.len() >= self.cap;
        let candidates = draft.constraint.candidates(self.vocabulary)?.into_owned();
        match *candidates {
            // The network is not run until there is a choice, and so reads forced tokens in one batch.
            [only] if only == self.vocabulary.end() || !at_cap => return Ok(Some(only)),
            _ if at_cap => return Ok(None),
            _ => self.check_room(draft)?,
        }
        let tokens = [self.prompt, &draft.tokens].concat();
        self.cache.tokens.truncate(shared(&self.cache.tokens, &tokens).min(tokens.len() - 1));
        let state = self.network.read(&tokens[self.cache.tokens.len()..], self.cache, self.adapter, self.caller)?;
        let mut logits = self.network.logits(&state, &candidates)?;
        let token = sampler.pick(&candidates, logits.clone())?;
        if let Some(forks) = self.forks.as_mut().filter(|_| candidates.len() <= MOST_CHOICES) {
            let (total, before) = (exponentiate(&mut logits), draft.probability);
            for (&other, weight) in candidates.iter().zip(logits) {
                let share = f64::from(weight / total);
                if other == token {
                    draft.probability *= share;
                } else if share >= LEAST_SHARE / 10.0 {
                    let (tokens, constraint) = (draft.tokens.clone(), draft.constraint.fork());
                    forks.push(Draft { tokens, next: Some(other), constraint, probability: before * share });
                }
            }
        }
        Ok(Some(token))
    }

    fn check_room(&self, draft: &Draft) -> Result<()> {
        self.cache.check_room(self.prompt.len() + draft.tokens.len())
    }
}
