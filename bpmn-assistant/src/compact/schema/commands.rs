//! The schemas of the edit commands that a request may need.

use bpmn_ir::Kind;
use serde_json::{Value, json};

use super::{label, list, object, reference, sketch, with_optional};
use crate::compact::cues::Cues;
use crate::compact::extensions;
use crate::compact::names::Names;
use crate::dialect::Situation;
use crate::words::{plain, quoted, shares_word};

const TASKS: [&str; 8] =
    ["task", "userTask", "serviceTask", "manualTask", "sendTask", "receiveTask", "scriptTask", "businessRuleTask"];

/// Returns one schema for each command on offer, and adds what they refer to to `definitions`.
pub(super) fn commands(situation: Situation<'_>, names: &Names, diagram: &str, definitions: &mut Value) -> Vec<Value> {
    let mut unknown = quoted(situation.request);
    unknown.dedup();
    unknown.retain(|text| names.elements.iter().all(|(name, ..)| plain(name) != plain(text)));
    let offer = Offer { situation, names, diagram, cues: Cues::of(situation.request), unknown };
    offer.define_names(definitions);

    let mut commands = [offer.placing_steps(), offer.changing_steps(), offer.changing_the_flow()].concat();
    commands.push(command("start_over", [("process", sketch(situation.request, definitions))]));
    commands.extend(offer.for_elements_present());
    for extension in extensions::called_for(situation) {
        commands.push(command("set", [("name", anything()), (extension.key(), extension.schema())]));
    }
    commands.retain(|command| command["properties"]["op"]["const"].as_str().is_some_and(|op| offer.cues.allows(op)));
    commands
}

/// What decides which commands and names the language model may choose from.
struct Offer<'a> {
    situation: Situation<'a>,
    names: &'a Names,
    diagram: &'a str,
    cues: Cues,
    /// The names that the request quotes and the diagram lacks. They may be used too: for a step that is added earlier
    /// in the same reply, or so that a missing element can be reported.
    unknown: Vec<String>,
}

impl Offer<'_> {
    fn is_shown(&self, name: &str) -> bool {
        !self.situation.is_excerpt || self.diagram.contains(&json!(name).to_string())
    }

    fn shown(&self, fits: fn(Kind) -> bool) -> Vec<&str> {
        let elements = self.names.elements.iter().filter(|(name, _, kind)| fits(*kind) && self.is_shown(name));
        elements.map(|(name, ..)| name.as_str()).collect()
    }

    fn define_names(&self, definitions: &mut Value) {
        let branches = self.names.branches.iter().map(String::as_str).filter(|name| self.is_shown(name));
        for (definition, mut names) in [
            ("node", self.shown(Kind::is_flow_node)),
            ("activity", self.shown(Kind::is_activity)),
            ("gateway", self.shown(Kind::is_gateway)),
            ("anything", self.shown(|_| true)),
            ("branch", branches.chain(self.shown(Kind::is_flow_node)).collect()),
        ] {
            names.extend(self.unknown.iter().map(String::as_str));
            names.sort_unstable();
            names.dedup();
            definitions[definition] = if names.is_empty() { label() } else { json!({"enum": names}) };
        }
    }

    /// `add` and `move`, once for each kind of place.
    fn placing_steps(&self) -> Vec<Value> {
        let on_branch = object([gateway(), branch()]);
        let mut places =
            vec![("after", node()), ("before", node()), ("parallel_to", activity()), ("on_branch", on_branch)];
        places.retain(|(name, _)| self.cues.allows(name));
        let adds = places.iter().map(|place| self.add(place.clone()));
        adds.chain(places.iter().map(|place| command("move", [("step", node()), place.clone()]))).collect()
    }

    fn add(&self, place: (&str, Value)) -> Value {
        let mut add = command("add", [("new", labels(1)), place]);
        if self.cues.allows("type") {
            add = with_optional(add, "type", tasks_or(&["timerEvent", "messageEvent", "endEvent"]));
        }
        let mut lanes = self.shown(|kind| kind == Kind::Lane);
        lanes.retain(|lane| shares_word(self.situation.request, lane));
        if self.situation.request.to_lowercase().contains("lane") {
            lanes.extend(self.unknown.iter().map(String::as_str));
        }
        if lanes.is_empty() { add } else { with_optional(add, "lane", json!({"enum": lanes})) }
    }

    fn changing_steps(&self) -> Vec<Value> {
        let types = tasks_or(&["callActivity", "exclusiveGateway", "parallelGateway", "inclusiveGateway"]);
        vec![
            command("delete", [("steps", list(anything(), 1, 6))]),
            command("rename", [("name", anything()), ("to", self.new_name())]),
            command("swap", [("step", node()), ("with", node())]),
            command("set_type", [steps(1), ("type", types)]),
            command("set_lane", [steps(1), ("lane", label())]),
            command("add_lane", [("lane", label())]),
            command("replace", [("step", activity()), ("with", labels(1))]),
            command("merge", [("steps", list(activity(), 2, 6)), ("into", label())]),
        ]
    }

    fn changing_the_flow(&self) -> Vec<Value> {
        let optional = [steps(1), ("question", label()), ("do_when", label()), ("skip_when", label())];
        let branches = list(object([self.when(), ("new", labels(0)), then()]), 2, 4);
        let duration = ("duration", json!({"type": "string", "pattern": "^P([0-9]{1,3}[YMWD]|T[0-9]{1,4}[HMS])$"}));
        let cancels_step = ("cancels_step", json!({"type": "boolean"}));
        vec![
            command("parallel", [steps(2)]),
            command("sequence", [steps(2)]),
            with_optional(command("optional", optional), "otherwise", labels(1)),
            command("add_decision", [("after", node()), ("question", label()), ("branches", branches)]),
            command("add_error", [("on", activity()), ("new", labels(0)), then()]),
            command("add_timer", [("on", activity()), duration, cancels_step, ("new", labels(0)), then()]),
            command("repeat", [steps(1), ("question", label()), ("again_when", label()), ("done_when", label())]),
            command("jump", [("after", node()), ("to", node())]),
            command("subprocess", [steps(1), ("name", label())]),
            command("note", [("on", node()), ("text", label())]),
        ]
    }

    /// The commands that need a gateway, a sub-process or a pool in the diagram.
    fn for_elements_present(&self) -> Vec<Value> {
        let mut commands = Vec::new();
        if !self.shown(Kind::is_gateway).is_empty() {
            commands.extend([
                command("add_branch", [gateway(), self.when(), ("new", labels(0)), then()]),
                command("delete_branch", [gateway(), branch()]),
                command("rename_branch", [gateway(), branch(), ("to", self.new_name())]),
                command("redirect", [gateway(), branch(), ("to", node())]),
            ]);
        }
        if !self.shown(Kind::is_sub_process).is_empty() {
            commands.push(command("unwrap", [("step", activity())]));
        }
        if !self.shown(|kind| kind == Kind::Participant).is_empty() {
            commands.push(command("message", [("from", anything()), ("to", anything()), ("name", label())]));
        }
        commands
    }

    /// Where the request quotes new names, the language model must use one of them.
    fn new_name(&self) -> Value {
        if self.unknown.is_empty() { label() } else { json!({"enum": self.unknown}) }
    }

    /// The label of a new branch.
    fn when(&self) -> (&str, Value) {
        let is_quoted = self.situation.is_correction || self.cues.has("label|paths|outcomes");
        ("when", if is_quoted && self.unknown.len() > 1 { self.new_name() } else { label() })
    }
}

fn command<'k>(name: &str, fields: impl IntoIterator<Item = (&'k str, Value)>) -> Value {
    object([("op", json!({"const": name}))].into_iter().chain(fields))
}

fn node() -> Value {
    reference("node")
}

fn activity() -> Value {
    reference("activity")
}

fn anything() -> Value {
    reference("anything")
}

fn labels(least: usize) -> Value {
    list(label(), least, 5)
}

fn tasks_or(other_types: &[&str]) -> Value {
    json!({"enum": ([&TASKS[..], other_types].concat())})
}

fn gateway() -> (&'static str, Value) {
    ("gateway", reference("gateway"))
}

fn branch() -> (&'static str, Value) {
    ("branch", reference("branch"))
}

fn steps(least: usize) -> (&'static str, Value) {
    ("steps", list(node(), least, 6))
}

fn then() -> (&'static str, Value) {
    ("then", json!({"anyOf": [{"enum": ["continue", "end"]}, object([("goto", node())])]}))
}
