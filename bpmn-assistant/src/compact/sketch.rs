//! A new process as a small model sketches it: nested blocks and no jumps, so that whatever it writes is sound.

use bpmn_ir::json::{JsonError, decode};
use bpmn_ir::outline::{Outline, Timer};
use serde::Deserialize;
use serde_json::{Value, json};

use super::command::Then;
use super::{create, duration};
use crate::words::plain;

#[derive(Debug, Deserialize)]
pub(super) struct Sketch {
    title: String,
    start: String,
    steps: Vec<Part>,
    end: String,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(untagged)]
enum Part {
    Task { r#do: String, by: Option<String>, timeout: Option<Timeout> },
    Wait { wait: String, duration: Option<String> },
    Send { send: String, to: String },
    Receive { receive: String, from: String },
    Decision { r#if: String, branches: Vec<Branch> },
    Parallel { parallel: Vec<Vec<Part>> },
    Loop { repeat: Vec<Part>, until: String },
}

#[derive(Debug, PartialEq, Deserialize)]
struct Timeout {
    after: String,
    duration: Option<String>,
    r#do: String,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Branch {
    when: String,
    steps: Vec<Part>,
    then: Then,
}

#[derive(Default)]
struct Builder {
    description: String,
    notes: Vec<String>,
    count: usize,
    roles: Vec<String>,
    /// The task, the other party, and whether the task sends.
    messages: Vec<(String, String, bool)>,
}

impl Sketch {
    /// The process, and a note on each time that was left out.
    pub(super) fn outline(&self, description: &str) -> Result<(Outline, Vec<String>), JsonError> {
        let mut builder = Builder { description: description.to_owned(), ..Builder::default() };
        let mut process = vec![json!({"type": "startEvent", "id": "start", "label": self.start})];
        process.extend(builder.parts(&self.steps, false));
        process.push(json!({"type": "endEvent", "id": "end", "label": self.end}));

        let Builder { roles, mut messages, notes, .. } = builder;
        let mut main = json!({"label": self.title, "process": process});
        if roles.len() > 1 {
            main["process"][0]["lane_id"] = json!("lane_1");
            main["lanes"] =
                roles.iter().zip(1..).map(|(role, at)| json!({"id": format!("lane_{at}"), "label": role})).collect();
        } else {
            without_lanes(&mut main);
        }
        // A party that has a lane is inside the process, so it gets no message flows.
        messages.retain(|(_, party, _)| position(&roles, party).is_none());
        let outline = if messages.is_empty() { main } else { with_parties(main, messages) };
        Ok((decode(&outline, &Outline::schema(&Default::default()))?, notes))
    }
}

/// Makes a pool of the main process, and adds a black box pool for each party that it exchanges messages with.
fn with_parties(mut main: Value, messages: Vec<(String, String, bool)>) -> Value {
    let (mut parties, mut flows) = (Vec::new(), Vec::new());
    for (task, party, sends) in messages {
        let pool = format!("party_{}", number(&mut parties, &party));
        let (source, target) = if sends { (task, pool) } else { (pool, task) };
        flows.push(json!({"source_ref": source, "target_ref": target}));
    }
    main["type"] = json!("pool");
    let pool = |(party, at)| json!({"type": "pool", "id": format!("party_{at}"), "label": party});
    let pools: Vec<_> = std::iter::once(main).chain(parties.iter().zip(1..).map(pool)).collect();
    json!({"process": pools, "message_flows": flows})
}

impl Builder {
    /// On a parallel branch, an end event must terminate the whole process, or the join would wait for ever.
    fn parts(&mut self, parts: &[Part], is_parallel: bool) -> Vec<Value> {
        // A small model may get stuck and repeat itself. A wait, or a step after a wait, may well come again.
        let mut fresh: Vec<&Part> = Vec::new();
        let is_wait = |part: &Part| matches!(part, Part::Wait { .. });
        for (at, part) in parts.iter().enumerate() {
            let previous = parts[..at].last();
            let may_repeat = is_wait(part) || previous.is_some_and(is_wait);
            if previous != Some(part) && (may_repeat || !fresh.contains(&part)) {
                fresh.push(part);
            }
        }
        fresh.into_iter().flat_map(|part| self.part(part, is_parallel)).collect()
    }

    fn part(&mut self, part: &Part, is_parallel: bool) -> Vec<Value> {
        let end = || json!({"type": "endEvent", "eventDefinition": is_parallel.then_some("terminateEventDefinition")});
        let element = match part {
            Part::Task { r#do: label, by, timeout } => {
                let lane = by.as_ref().map(|role| format!("lane_{}", number(&mut self.roles, role)));
                // A small model invents deadlines that name no time.
                let events = timeout.iter().filter_map(|Timeout { after, duration, r#do: handler }| {
                    let timer = self.timer(after, duration.as_deref())?;
                    let path = json!([{"type": "task", "label": handler}, end()]);
                    Some(json!({"label": after, "timer": timer, "path": path}))
                });
                json!({"type": "task", "label": label, "lane_id": lane, "boundary_events": events.collect::<Vec<_>>()})
            }
            Part::Wait { wait, duration } => match self.timer(wait, duration.as_deref()) {
                Some(timer) => json!({"type": "intermediateCatchEvent", "label": wait, "timer": timer}),
                None => json!({"type": "intermediateCatchEvent", "label": wait, "condition": wait}),
            },
            Part::Send { send: label, to: party } | Part::Receive { receive: label, from: party } => {
                let (id, sends) = (self.id("task"), matches!(part, Part::Send { .. }));
                self.messages.push((id.clone(), party.clone(), sends));
                json!({"type": if sends { "sendTask" } else { "receiveTask" }, "id": id, "label": label})
            }
            Part::Decision { r#if: question, branches } => {
                // If every branch ends, they all do so at the end that follows anyway.
                let may_end = branches.iter().any(|branch| branch.then != Then::End);
                let ends = |branch: &Branch| may_end && branch.then == Then::End;
                let has_join = branches.iter().filter(|branch| !ends(branch)).count() > 1;
                let branch = |branch: &Branch| {
                    let mut path = self.parts(&branch.steps, is_parallel);
                    path.extend(ends(branch).then(end));
                    json!({"condition": branch.when, "path": path})
                };
                let branches: Vec<_> = branches.iter().map(branch).collect();
                json!({"type": "exclusiveGateway", "label": question, "has_join": has_join, "branches": branches})
            }
            Part::Parallel { parallel } => {
                let branches: Vec<_> = parallel.iter().map(|parts| self.parts(parts, true)).collect();
                json!({"type": "parallelGateway", "branches": branches})
            }
            Part::Loop { repeat, until } => {
                let id = self.id("again");
                let branches = json!([{"condition": "yes", "path": []}, {"condition": "no", "path": [], "next": id}]);
                let exit = json!({"type": "exclusiveGateway", "label": until, "branches": branches});
                let body = self.parts(repeat, is_parallel);
                return [json!({"type": "exclusiveGateway", "id": id})].into_iter().chain(body).chain([exit]).collect();
            }
        };
        vec![element]
    }

    /// Made to write many steps for a long description, a small model invents times. There a time counts only if the
    /// description has its number, or the words of its label.
    fn timer(&mut self, label: &str, time: Option<&str>) -> Option<Timer> {
        let time = time.unwrap_or(label);
        let (timer, text) = (duration::timer(time)?, &self.description);
        let number = time.split(' ').next().unwrap_or_default();
        let mut numbers = text.split(|letter: char| !letter.is_ascii_digit() && !".,".contains(letter));
        let has_number = numbers.any(|found| found.trim_matches(['.', ',']).replace(',', ".") == number);
        if !create::is_long(text) || has_number || plain(text).contains(&plain(label)) {
            return Some(timer);
        }
        self.notes
            .push(format!("\"{label}\" got no timer for {time}, since the description does not have that number"));
        None
    }

    fn id(&mut self, stem: &str) -> String {
        self.count += 1;
        format!("{stem}_{}", self.count)
    }
}

fn position(names: &[String], name: &str) -> Option<usize> {
    names.iter().position(|known| plain(known) == plain(name))
}

/// The 1-based position of a name in `names`. A name that is not there is appended.
fn number(names: &mut Vec<String>, name: &str) -> usize {
    let at = position(names, name).unwrap_or(names.len());
    if at == names.len() {
        names.push(name.to_owned());
    }
    at + 1
}

fn without_lanes(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(without_lanes),
        Value::Object(object) => {
            object.remove("lane_id");
            object.values_mut().for_each(without_lanes);
        }
        _ => {}
    }
}
