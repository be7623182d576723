//! Chooses among the likeliest replies of a language model, or asks the user to.

use bpmn_edit::Proposal;

use crate::dialect::Reply;
use crate::{AnswerKind, Reading, Rejection};

/// How many replies the language model is asked for.
pub(crate) const CANDIDATES: usize = 5;

/// The text of a reading that is no edit.
pub(crate) const NO_CHANGE: &str = "Change nothing.";

/// What is left of a reply's probability for each quoted name that it leaves out, or if its edits change nothing. People
/// seldom quote a name for no purpose, or ask for what is so already.
const UNLIKELY: f64 = 0.1;
/// The share of a failed reply's probability that counts against the others. The request may really ask for something
/// that cannot be done.
const FAILED: f64 = 0.3;
/// A second reading with more than this share of the best one's probability is as good a guess.
const TOSS_UP: f64 = 0.9;

/// One of the likeliest replies, read and tried.
pub(crate) struct Tried {
    pub(crate) text: String,
    pub(crate) probability: f64,
    pub(crate) result: Result<(Reply, Option<Proposal>), Rejection>,
}

struct Choice {
    text: String,
    weight: f64,
    reply: Reply,
    proposal: Option<Proposal>,
}

/// Returns the likeliest reply that works if the language model is at least `least_confidence` sure of it, and otherwise
/// a question. Replies that come to the same diagram count together.
pub(crate) fn choose(tried: Vec<Tried>, least_confidence: f64) -> Result<(Reply, Option<Proposal>), Rejection> {
    let (mut choices, mut first_fault) = (Vec::<Choice>::new(), None);
    let mut against = (1.0 - tried.iter().map(|it| it.probability).sum::<f64>()).max(0.0);
    for Tried { text, probability, result } in tried {
        match result {
            Ok((reply, proposal)) => {
                let is_idle = reply.kind == AnswerKind::Edit && proposal.is_none();
                let weight = probability * UNLIKELY.powi(reply.left_out.len() as i32 + i32::from(is_idle));
                against += (probability - weight) * FAILED;
                let is_same = |it: &&mut Choice| {
                    (it.reply.kind, &it.reply.outcome, it.proposal.is_some())
                        == (reply.kind, &reply.outcome, proposal.is_some())
                };
                match choices.iter_mut().find(is_same) {
                    Some(choice) => choice.weight += weight,
                    None => choices.push(Choice { text, weight, reply, proposal }),
                }
            }
            Err(fault) => {
                against += probability * FAILED;
                first_fault.get_or_insert((probability, fault));
            }
        }
    }
    choices.sort_by(|one, other| other.weight.total_cmp(&one.weight));
    let total = (against + choices.iter().map(|choice| choice.weight).sum::<f64>()).max(f64::MIN_POSITIVE);
    let Some(best) = choices.first() else {
        return Err(first_fault.map_or_else(|| Rejection::malformed("it is empty"), |(_, fault)| fault));
    };
    let is_toss_up = choices.get(1).is_some_and(|next| next.weight > TOSS_UP * best.weight);
    let is_sure = least_confidence <= 0.0 || (best.weight / total >= least_confidence && !is_toss_up);
    if !is_sure {
        // A new process takes another call, so it cannot be offered to pick.
        choices.retain(|choice| !choice.reply.starts_over);
    }
    if choices.is_empty() {
        return Ok((Reply::words(AnswerKind::Question, "Do you want a new process in place of this diagram?"), None));
    }
    // Changing nothing does no harm, so there is nothing to ask unless a change is among the readings.
    if is_sure || choices.iter().take(2).all(|choice| choice.proposal.is_none()) {
        let best = choices.swap_remove(0);
        // Why a likelier reply failed is the better answer than an unlikely "there is nothing to do".
        let likelier = first_fault.filter(|(probability, _)| !is_sure && *probability > best.weight);
        return likelier.map_or(Ok((best.reply, best.proposal)), |(_, fault)| Err(fault));
    }
    let reading = |Choice { text, weight, proposal, .. }: Choice| Reading {
        text: if proposal.is_some() { text } else { NO_CHANGE.to_owned() },
        probability: weight / total,
        proposal,
    };
    let mut readings: Vec<_> = choices.into_iter().take(2).map(reading).collect();
    if let [only] = &readings[..] {
        readings.push(Reading { text: NO_CHANGE.to_owned(), probability: 1.0 - only.probability, proposal: None });
    }
    let listed: String = readings.iter().zip(1..).map(|(it, number)| format!("\n{number}. {}", it.text)).collect();
    Ok((Reply { readings, ..Reply::words(AnswerKind::Question, format!("Which do you mean?{listed}")) }, None))
}
