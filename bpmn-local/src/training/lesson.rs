//! An example as tokens, with the choices that the model meets on the way to the right reply.

use bpmn_llm::Request;

use crate::cache::shared;
use crate::decode::Constraint;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::search::MOST_CHOICES;
use crate::template::render;

pub(super) struct Lesson {
    /// The prompt and the reply, up to the last choice.
    pub(super) tokens: Vec<u32>,
    /// Where the parts of the prompt end: that of all examples, that of the group, and this one's own. The adapter acts
    /// from the last of these on.
    pub(super) ends: [usize; 3],
    pub(super) choices: Vec<Choice>,
}

pub(super) struct Choice {
    /// The position of the token before the choice.
    pub(super) position: usize,
    /// `None` in free text.
    pub(super) candidates: Option<Vec<u32>>,
    pub(super) right: u32,
}

/// An example whose reply the grammar does not allow is logged and left out.
pub(super) fn prepare(groups: &[Vec<(Request, String)>], engine: &Engine, log: fn(&str)) -> Result<Vec<Lesson>> {
    let mut lessons = Vec::new();
    for group in groups {
        let start = lessons.len();
        for (request, reply) in group {
            match lesson(request, reply, engine)? {
                Some(lesson) => lessons.push(lesson),
                None => log(&format!("the grammar does not allow: {reply}")),
            }
        }
        let Some(first) = lessons.get(start) else { continue };
        let common = lessons[start..].iter().map(|it| shared(&it.tokens[..it.ends[2]], &first.tokens)).min();
        for lesson in &mut lessons[start..] {
            lesson.ends[1] = common.unwrap_or_default().max(lesson.ends[0]);
        }
    }
    let count = |tokens: fn(&Lesson) -> usize| lessons.iter().map(tokens).sum::<usize>() / lessons.len().max(1);
    log(&format!(
        "{} examples, with on average {} fixed tokens, {} of the group, {} of their own and {} in the reply",
        lessons.len(),
        count(|it| it.ends[0]),
        count(|it| it.ends[1] - it.ends[0]),
        count(|it| it.ends[2] - it.ends[1]),
        count(|it| it.tokens.len() - it.ends[2]),
    ));
    Ok(lessons)
}

fn lesson(request: &Request, reply: &str, engine: &Engine) -> Result<Option<Lesson>> {
    let vocabulary = &*engine.vocabulary;
    let prompt = render(request, vocabulary, engine.network.config.thinks())?;
    let grammar = request.grammar().ok_or_else(|| Error::other("an example has no grammar"))?;
    let mut constraint = Constraint::grammar(grammar, &engine.grammars)?;
    let ends = [prompt.fixed, prompt.fixed, prompt.tokens.len() - 1];
    let (mut tokens, mut choices) = (prompt.tokens, Vec::new());
    for right in vocabulary.encode(reply)?.into_iter().chain([vocabulary.end()]) {
        let mut rest = vocabulary.bytes(right);
        // Where the grammar does not offer the tokenizer's own token, its text is taken in the longest pieces that fit.
        while !rest.is_empty() {
            let candidates = constraint.candidates(vocabulary)?.into_owned();
            let fitting = candidates.iter().copied().filter(|&token| rest.starts_with(vocabulary.bytes(token)));
            let Some(right) = fitting.max_by_key(|&token| vocabulary.bytes(token).len()) else { return Ok(None) };
            if candidates.len() > 1 {
                let candidates = (candidates.len() <= MOST_CHOICES).then_some(candidates);
                choices.push(Choice { position: tokens.len() - 1, candidates, right });
            }
            rest = &rest[vocabulary.bytes(right).len()..];
            if right != vocabulary.end() {
                constraint.advance(right)?;
                tokens.push(right);
            }
        }
    }
    tokens.truncate(choices.last().map_or(0, |choice| choice.position + 1));
    Ok((!choices.is_empty()).then_some(Lesson { tokens, ends, choices }))
}
