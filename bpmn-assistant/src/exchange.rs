//! The loop around the model: ask, try the reply, and send back what is wrong with it.

use bpmn_edit::{EditError, Editor, Proposal};
use bpmn_ir::{Brief, Model, Problem, Severity};
use bpmn_llm::{Candidate, Message, Part, Request, Response, Role, StopReason, StreamEvent, ToolResult, Usage};
use serde_json::Value;

use crate::conversation::fingerprint;
use crate::dialect::{Constraint, Prompt, Reply, Situation, message, message_with_facts};
use crate::readings::{self, Tried};
use crate::reply::{Spoken, value_of};
use crate::{Answer, AnswerKind, AssistantError, Exchange, Progress, Rejection, Style, Turn, compact, facts};

/// How often a model may ask to see more of the diagram. These calls do not count as attempts.
const MOST_WIDENINGS: usize = 3;
/// Warnings that do not block an edit, but are seldom what was asked for.
const DOUBTS: [&str; 3] = ["unreachable", "unsafe", "dead-element"];

pub(crate) async fn exchange(mut turn: Turn<'_>) -> Result<Answer, AssistantError> {
    if turn.text.trim().is_empty() && turn.images.is_empty() {
        return Err(AssistantError::Empty);
    } else if !turn.images.is_empty() && !turn.assistant.provider.capabilities().images() {
        return Err(AssistantError::Blind);
    }
    let before = if turn.conversation.is_some() { state_of(turn.editor.model(), turn.editor) } else { String::new() };
    let earlier = turn.conversation.as_ref().map(|conversation| conversation.recall(&before)).unwrap_or_default();
    let answer = match turn.conversation.as_ref().and_then(|conversation| conversation.picked(&turn.text, &before)) {
        Some((request, reading)) if !turn.is_read_only => pick(&mut turn, &request, &reading)?,
        _ => converse(&mut turn, &earlier).await?,
    };
    if let Some(conversation) = turn.conversation {
        let result = answer.proposal().and_then(|proposal| turn.editor.preview(proposal).ok());
        let after = result.map_or_else(|| before.clone(), |model| state_of(&model, turn.editor));
        let differences = answer.proposal().into_iter().flat_map(|proposal| proposal.report().differences());
        let changes = differences.map(|difference| difference.headline().to_owned()).collect();
        conversation.push(Exchange {
            request: turn.text,
            kind: answer.kind,
            text: answer.text.clone(),
            changes,
            readings: answer.readings.iter().map(|reading| reading.text.clone()).collect(),
            before,
            after,
        });
    }
    Ok(answer)
}

/// A fingerprint of the diagram's brief, by which a later request detects changes.
fn state_of(model: &Model, editor: &Editor) -> String {
    Brief::of(model, editor.extensions()).map(|brief| fingerprint(&brief.to_string())).unwrap_or_default()
}

/// Proposes the reading of an earlier `request` that the user picked. That takes no call.
fn pick(turn: &mut Turn<'_>, request: &str, reading: &str) -> Result<Answer, AssistantError> {
    let situation = Situation { request, ..Stage::default().situation(turn) };
    let reply = match reading {
        readings::NO_CHANGE => Ok(Reply::words(AnswerKind::Answer, "The diagram stays as it is.")),
        _ => compact::read_sentences(situation, reading),
    };
    let (usage, calls) = (Usage::default(), 0);
    match reply.and_then(|reply| try_out(turn.editor, reply, false)) {
        Ok((reply, proposal)) => Ok(answer(reply, proposal, usage, calls)),
        Err(last) => Err(AssistantError::Unusable { calls, usage, last }),
    }
}

async fn converse(turn: &mut Turn<'_>, earlier: &str) -> Result<Answer, AssistantError> {
    let assistant = turn.assistant;
    let (style, budget) = (assistant.style, assistant.diagram_budget.unwrap_or(assistant.style.diagram_budget()));
    let (mut shown, is_excerpt) = style.diagram(turn.editor, &turn.text, &[&turn.text, earlier], budget)?;
    let images = std::mem::take(&mut turn.images).into_iter().map(Part::Image);
    // The built-in model is trained to edit on prompts without facts, so it gets them only when it cannot edit.
    let wants_facts = turn.is_read_only || style == Style::Full && facts::is_question(&turn.text);
    let facts = wants_facts.then(|| facts::about(turn.editor, &turn.text, style.diagram_budget() / 2)).flatten();
    let text = message_with_facts(&shown, facts.as_deref().unwrap_or_default(), earlier, &turn.text);
    let opening = Message::new(Role::User, images.chain([Part::Text(text)]).collect());
    let (mut messages, mut usage, mut calls, mut widenings) = (vec![opening], Usage::default(), 0, 0);
    let (mut stage, mut incomplete) = (Stage { is_excerpt, ..Stage::default() }, Value::Null);
    loop {
        let prompt = style.prompt(stage.situation(turn), &shown)?;
        let is_in_sentences = matches!(prompt.constraint, Constraint::Grammar(_));
        let response = call(turn, prompt, &messages, facts.clone()).await?;
        let arguments = response.message().tool_calls().map(|call| call.arguments().len());
        if response.text().len() + arguments.sum::<usize>() > assistant.max_reply_bytes {
            return Err(AssistantError::TooLarge { limit: assistant.max_reply_bytes });
        }
        usage += response.usage();
        calls += 1;
        if *response.stop() == StopReason::Refused {
            return Err(AssistantError::Declined(response.text()));
        }
        // A small model that repeats a reply will keep repeating it, and each call is slow. Candidates are its second
        // tries already.
        let has_candidates = is_in_sentences && !turn.is_read_only && !response.candidates().is_empty();
        let is_repeated =
            style == Style::Compact && messages.iter().any(|earlier| earlier.parts() == response.message().parts());
        // Another reply would meet the same limit on output tokens.
        let is_cut_off = *response.stop() == StopReason::Truncated;
        let attempts = calls - widenings - usize::from(stage.starts_over);
        let is_last = attempts >= assistant.attempts || is_repeated || is_cut_off || has_candidates;
        let result = if has_candidates {
            readings::choose(try_candidates(turn, stage, &response), assistant.least_confidence)
        } else {
            let reply = read(style, stage.situation(turn), &response, is_in_sentences, &mut incomplete);
            // A capable model that insists on a doubtful edit may have its reasons.
            reply.and_then(|reply| try_out(turn.editor, reply, is_last && style == Style::Full))
        };
        let result = match result {
            Ok((reply, _)) if !reply.show.is_empty() && widenings == MOST_WIDENINGS => {
                Err(Rejection::malformed("no more of the diagram can be shown; decide with what you have"))
            }
            Ok((reply, _)) if reply.starts_over && stage.starts_over => {
                Err(Rejection::malformed("it holds no process"))
            }
            other => other,
        };
        let feedback = match result {
            Ok((reply, _)) if reply.starts_over => {
                stage.starts_over = true;
                messages = vec![Message::user(message("", earlier, &turn.text))];
                continue;
            }
            Ok((reply, _)) if !reply.show.is_empty() => {
                widenings += 1;
                stage.is_widened = true;
                turn.report(Progress::Widening);
                let wanted: Vec<_> = reply.show.iter().map(String::as_str).collect();
                let (more, _) = style.diagram(turn.editor, &turn.text, &wanted, budget)?;
                shown += &more;
                message(&more, "", &turn.text)
            }
            Ok((reply, proposal)) => return Ok(answer(reply, proposal, usage, calls)),
            Err(last) if is_last => return Err(AssistantError::Unusable { calls, usage, last }),
            Err(fault) => {
                turn.report(Progress::Correcting(fault.to_string()));
                correction(&fault, style)
            }
        };
        let results = response.message().tool_calls().map(|call| Part::ToolResult(ToolResult::error(call, "not run")));
        let parts = results.chain([Part::Text(feedback)]).collect();
        messages.extend([response.message().clone(), Message::new(Role::User, parts)]);
    }
}

/// How far the exchange has come.
#[derive(Clone, Copy, Default)]
struct Stage {
    is_excerpt: bool,
    is_widened: bool,
    starts_over: bool,
}

impl Stage {
    fn situation<'s>(self, turn: &'s Turn<'_>) -> Situation<'s> {
        Situation {
            editor: turn.editor,
            request: &turn.text,
            is_read_only: turn.is_read_only,
            is_excerpt: self.is_excerpt,
            is_widened: self.is_widened,
            starts_over: self.starts_over,
            has_grammar: turn.assistant.provider.capabilities().grammar(),
        }
    }
}

async fn call(
    turn: &mut Turn<'_>,
    prompt: Prompt,
    messages: &[Message],
    facts: Option<String>,
) -> Result<Response, AssistantError> {
    let (assistant, fixed) = (turn.assistant, prompt.examples.len());
    let request = Request::new([&prompt.examples, messages].concat()).with_fixed_messages(fixed);
    let request = request.with_system(prompt.system).with_supplement(facts);
    let mut request = match prompt.constraint {
        Constraint::Schema(schema) => request.with_schema(schema),
        Constraint::Grammar(grammar) if turn.is_read_only => request.with_grammar(grammar),
        Constraint::Grammar(grammar) => request.with_grammar(grammar).with_candidates(readings::CANDIDATES),
    };
    if let Some(temperature) = assistant.temperature {
        request = request.with_temperature(temperature);
    }
    if let Some(effort) = assistant.effort {
        request = request.with_effort(effort);
    }
    if let Some(tokens) = assistant.max_output_tokens {
        request = request.with_max_output_tokens(tokens);
    }
    turn.report(Progress::Calling);
    let Some(listener) = &mut turn.listener else { return Ok(assistant.provider.complete(&request).await?) };
    let mut spoken = Spoken::default();
    let mut sink = |event| {
        if event == StreamEvent::Restart {
            spoken = Spoken::default();
            listener(Progress::Calling);
        }
        let words = if let StreamEvent::Text(text) = event { spoken.feed(&text) } else { String::new() };
        if !words.is_empty() {
            listener(Progress::Text(words));
        }
    };
    Ok(assistant.provider.stream(&request, &mut sink).await?)
}

/// Interprets a response. `incomplete` carries a reply that missed part of the request over to the next attempt.
fn read(
    style: Style,
    situation: Situation<'_>,
    response: &Response,
    is_in_sentences: bool,
    incomplete: &mut Value,
) -> Result<Reply, Rejection> {
    let said = match is_in_sentences && *response.stop() == StopReason::Done {
        true => compact::parse(situation, &response.text())?,
        false => value_of(response, situation.is_read_only)?,
    };
    let said = compact::completed(&std::mem::take(incomplete), &said).unwrap_or(said);
    let reply = style.read(situation, said.clone())?;
    if situation.is_read_only && (!reply.operations.is_empty() || reply.starts_over) {
        return Err(Rejection::malformed("this is a question, so answer it in words and change nothing"));
    } else if let Some(name) = reply.left_out.first() {
        *incomplete = said;
        return Err(Rejection::Incomplete(name.clone()));
    }
    Ok(reply)
}

fn try_candidates(turn: &mut Turn<'_>, stage: Stage, response: &Response) -> Vec<Tried> {
    let try_one = |candidate: &Candidate| {
        let reply = compact::read_sentences(stage.situation(turn), candidate.text());
        let result = reply.and_then(|reply| try_out(turn.editor, reply, false));
        Tried { text: candidate.text().to_owned(), probability: candidate.probability(), result }
    };
    response.candidates().iter().map(try_one).collect()
}

/// Tries a reply's operations on the editor. There is no proposal if they change nothing.
fn try_out(editor: &mut Editor, reply: Reply, allows_doubts: bool) -> Result<(Reply, Option<Proposal>), Rejection> {
    let proposal = (!reply.operations.is_empty()).then(|| editor.propose(reply.operations.clone())).transpose()?;
    let proposal = proposal.filter(|proposal| !proposal.report().differences().is_empty());
    let doubts = proposal.as_ref().map(doubts).unwrap_or_default();
    if doubts.is_empty() || allows_doubts { Ok((reply, proposal)) } else { Err(EditError::Problems(doubts).into()) }
}

fn doubts(proposal: &Proposal) -> Vec<Problem> {
    let is_doubt = |problem: &&Problem| problem.severity() == Severity::Error || DOUBTS.contains(&problem.rule());
    proposal.report().problems().iter().filter(is_doubt).cloned().collect()
}

fn answer(reply: Reply, proposal: Option<Proposal>, usage: Usage, calls: usize) -> Answer {
    let Reply { mut kind, mut text, readings, notes, .. } = reply;
    // The model's text may claim a change although its operations change nothing.
    if proposal.is_none() && matches!(kind, AnswerKind::Edit | AnswerKind::Creation) {
        (kind, text) = (AnswerKind::Answer, "The diagram is like that already.".to_owned());
    }
    Answer { kind, text, proposal, readings, notes, usage, calls }
}

fn correction(fault: &Rejection, style: Style) -> String {
    let problems = if let Rejection::Refused(EditError::Problems(problems)) = fault { &problems[..] } else { &[] };
    let fixes = problems.iter().flat_map(Problem::fixes).filter(|_| style == Style::Full);
    let fixes: String = fixes
        .map(|fix| format!("\nTo {}, append: {}", fix.title(), serde_json::Value::from(fix.operations())))
        .collect();
    let fault = fault.to_string().replace("</", "<\\/");
    format!("Nothing was changed.\n<problems>\n{fault}{fixes}\n</problems>\nGive the whole corrected reply.")
}
