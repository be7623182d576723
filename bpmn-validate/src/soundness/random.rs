//! Seeded random models for tests of searches. `bpmn/tests/runs.rs` includes this file too.

use std::fmt::Write;

use fastrand::Rng;

/// Writes nested blocks whose joins mostly match their splits, and then adds some flows and messages at random.
struct Writer {
    rng: Rng,
    count: usize,
    senders: Vec<String>,
    receivers: Vec<String>,
}

/// The contents of one process or sub-process.
#[derive(Default)]
struct Scope {
    xml: String,
    targets: Vec<String>,
    sources: Vec<String>,
}

const GATEWAYS: [&str; 5] =
    ["exclusiveGateway", "parallelGateway", "exclusiveGateway", "parallelGateway", "inclusiveGateway"];

impl Writer {
    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    fn node(&mut self, scope: &mut Scope, tag: &str, attributes: &str, inside: &str) -> String {
        self.count += 1;
        let id = format!("n{}", self.count);
        writeln!(scope.xml, "<{tag} id='{id}' {attributes}>{inside}</{tag}>").unwrap();
        if !tag.ends_with("Event") && !attributes.contains("triggeredByEvent") {
            scope.targets.push(id.clone());
            scope.sources.push(id.clone());
        }
        if tag == "receiveTask" || inside == "<messageEventDefinition/>" && tag != "endEvent" {
            self.receivers.push(id.clone());
        } else if tag == "sendTask" {
            self.senders.push(id.clone());
        }
        id
    }

    fn flow(&mut self, scope: &mut Scope, from: &str, to: &str) {
        let condition = if self.rng.u8(..8) == 0 { "<conditionExpression>x</conditionExpression>" } else { "" };
        writeln!(scope.xml, "<sequenceFlow sourceRef='{from}' targetRef='{to}'>{condition}</sequenceFlow>").unwrap();
    }

    fn trigger(&mut self, names: &[&str]) -> String {
        Some(self.pick(names))
            .filter(|it| !it.is_empty())
            .map(|it| format!("<{it}EventDefinition/>"))
            .unwrap_or_default()
    }

    fn end(&mut self, scope: &mut Scope, from: &str) {
        let trigger = self.trigger(&["", "", "", "", "terminate", "error", "escalation"]);
        let end = self.node(scope, "endEvent", "", &trigger);
        self.flow(scope, from, &end);
    }

    /// Writes a block after `from`, and returns its last node.
    fn block(&mut self, scope: &mut Scope, from: &str, depth: u8) -> String {
        let shape = if depth == 0 { 0 } else { self.rng.u8(..8) };
        let (first, last) = match shape {
            1..=3 => {
                let kind = if shape == 3 { self.pick(&["eventBasedGateway", "task"]) } else { self.pick(&GATEWAYS) };
                let is_matched = shape != 3 && self.rng.u8(..8) > 0;
                let other = if is_matched { kind } else { self.pick(&GATEWAYS) };
                let (split, join) = (self.node(scope, kind, "", ""), self.node(scope, other, "", ""));
                for branch in 0..self.rng.u8(2..4) {
                    let last = self.block(scope, &split, depth - 1);
                    if branch > 0 && self.rng.u8(..6) == 0 {
                        self.end(scope, &last)
                    } else {
                        self.flow(scope, &last, &join)
                    }
                }
                (split, join)
            }
            4 => {
                let (head, tail) = (self.node(scope, GATEWAYS[0], "", ""), self.node(scope, GATEWAYS[0], "", ""));
                let last = self.block(scope, &head, depth - 1);
                self.flow(scope, &last, &tail);
                self.flow(scope, &tail, &head);
                // Now and then the path onward branches off before the loop, which then has no exit.
                if self.rng.u8(..10) > 0 {
                    (head, tail)
                } else {
                    let before = self.node(scope, GATEWAYS[0], "", "");
                    self.flow(scope, &before, &head);
                    (before.clone(), before)
                }
            }
            5 => {
                let middle = self.block(scope, from, depth - 1);
                return self.block(scope, &middle, depth - 1);
            }
            _ => {
                let inside = if shape == 6 { self.contents(depth - 1, "", "") } else { String::new() };
                let tag =
                    if shape == 6 { "subProcess" } else { self.pick(&["task", "task", "sendTask", "receiveTask"]) };
                let node = self.node(scope, tag, "", &inside);
                if self.rng.u8(..if shape == 6 { 2 } else { 8 }) == 0 {
                    let trigger = self.trigger(&["timer", "error", "message", "escalation"]);
                    let attributes = format!("attachedToRef='{node}' cancelActivity='{}'", self.rng.bool());
                    let event = self.node(scope, "boundaryEvent", &attributes, &trigger);
                    let last = self.block(scope, &event, 0);
                    self.end(scope, &last);
                }
                (node.clone(), node)
            }
        };
        self.flow(scope, from, &first);
        last
    }

    fn contents(&mut self, depth: u8, attributes: &str, trigger: &str) -> String {
        let mut scope = Scope::default();
        let start = self.node(&mut scope, "startEvent", attributes, trigger);
        let last = self.block(&mut scope, &start, depth);
        self.end(&mut scope, &last);
        if self.rng.u8(..4) == 0 {
            let (from, to) = (self.pick(&scope.sources), self.pick(&scope.targets));
            self.flow(&mut scope, &from, &to);
        }
        if depth > 0 && self.rng.u8(..8) == 0 {
            let trigger = self.trigger(&["timer", "error", "message", "escalation"]);
            let attributes = format!("isInterrupting='{}'", self.rng.bool());
            let inside = self.contents(0, &attributes, &trigger);
            self.node(&mut scope, "subProcess", "triggeredByEvent='true'", &inside);
        }
        scope.xml
    }
}

pub(super) fn random_model(seed: u64) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), count: 0, senders: Vec::new(), receivers: Vec::new() };
    let mut xml = String::from("<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'>\n");
    let pools = writer.rng.u8(1..3);
    for pool in 0..pools {
        let trigger = if pool > 0 { writer.trigger(&["", "message"]) } else { String::new() };
        writeln!(xml, "<process id='p{pool}'>\n{}</process>", writer.contents(4 - pools, "", &trigger)).unwrap();
    }
    xml += "<collaboration>";
    for receiver in writer.receivers.clone() {
        if !writer.senders.is_empty() && writer.rng.bool() {
            let sender = writer.pick(&writer.senders.clone());
            writeln!(xml, "<messageFlow sourceRef='{sender}' targetRef='{receiver}'/>").unwrap();
        }
    }
    xml + "</collaboration></definitions>"
}
