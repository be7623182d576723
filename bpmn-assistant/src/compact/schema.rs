//! The form of a compact reply, narrowed to the elements that the model was shown.

use bpmn_ir::Kind;
use serde_json::{Map, Value, json};

use super::cues::Cues;
use super::names::Names;
use crate::dialect::Situation;
use crate::words::{plain, quoted, shares_word};

const TASKS: [&str; 8] =
    ["task", "userTask", "serviceTask", "manualTask", "sendTask", "receiveTask", "scriptTask", "businessRuleTask"];

/// A description seldom spends more words than these on one step or block.
const WORDS_A_STEP: usize = 22;

pub(super) fn reply(situation: Situation<'_>, names: &Names, diagram: &str) -> Value {
    let words = json!({"type": "string", "minLength": 1, "maxLength": 600});
    let mut options = vec![object([("answer", words.clone())]), object([("ask", words)])];
    options.extend(situation.is_excerpt.then(|| object([("show", label())])));
    let mut definitions = json!({"label": {"type": "string", "minLength": 1, "maxLength": 100}});
    if situation.is_blank() && !situation.is_read_only {
        // Faced with a long text, a small model likes to call it too hard.
        if situation.request.split_whitespace().count() >= 2 * WORDS_A_STEP
            && !situation.request.trim_end().ends_with('?')
        {
            options.clear();
        }
        options.push(object([("process", sketch(situation.request, &mut definitions))]));
    } else if !situation.is_read_only && !Cues::of(situation.request).is_question() {
        let commands = commands(situation, names, diagram, &mut definitions);
        options
            .push(object([("edits", list(json!({"anyOf": commands}), Cues::of(situation.request).least_edits(), 6))]));
    }
    json!({"anyOf": options, "$defs": definitions})
}

fn commands(situation: Situation<'_>, names: &Names, diagram: &str, definitions: &mut Value) -> Vec<Value> {
    let is_shown = |name: &&str| !situation.is_excerpt || diagram.contains(&json!(name).to_string());
    // What the user quotes may be named too: a step made earlier in the same reply, or one that is not there.
    let mut unknown = quoted(situation.request);
    unknown.dedup();
    unknown.retain(|text| names.elements.iter().all(|(name, ..)| plain(name) != plain(text)));
    let known = |fits: fn(Kind) -> bool| {
        names.elements.iter().filter(move |it| fits(it.2)).map(|it| it.0.as_str()).filter(is_shown)
    };
    let mut define = |name: &str, known: Vec<&str>| {
        let mut words: Vec<_> = known.iter().copied().chain(unknown.iter().map(String::as_str)).collect();
        words.sort_unstable();
        words.dedup();
        definitions[name] = if words.is_empty() { label() } else { json!({"enum": words}) };
        json!({"$ref": format!("#/$defs/{name}")})
    };
    let node = define("node", known(Kind::is_flow_node).collect());
    let activity = define("activity", known(Kind::is_activity).collect());
    let gateway = define("gateway", known(Kind::is_gateway).collect());
    let anything = define("anything", known(|_| true).collect());
    let branches = names.branches.iter().map(String::as_str).filter(is_shown);
    let branch = define("branch", branches.chain(known(Kind::is_flow_node)).collect());
    let mut lanes: Vec<_> =
        known(|kind| kind == Kind::Lane).filter(|lane| shares_word(situation.request, lane)).collect();
    lanes.extend(unknown.iter().map(String::as_str).filter(|_| situation.request.to_lowercase().contains("lane")));

    let cues = Cues::of(situation.request);
    let new = |least| list(label(), least, 5);
    let nodes = |least| list(node.clone(), least, 6);
    let then = json!({"anyOf": [{"enum": ["continue", "end"]}, object([("goto", node.clone())])]});
    // Where the request quotes names, the model is not to word its own.
    let quote = |is_bound: bool| if is_bound { json!({"enum": unknown}) } else { label() };
    let new_name = quote(!unknown.is_empty());
    let when = quote(unknown.len() > 1 && (situation.is_correction || cues.has("label|paths|outcomes")));
    let way = || [("when", when.clone()), ("new", new(0)), ("then", then.clone())];
    let of_gateway = || [("gateway", gateway.clone()), ("branch", branch.clone())];
    let types = |others: &[&str]| json!({"enum": ([&TASKS[..], others].concat())});
    let command =
        |name: &str, fields: Vec<(&str, Value)>| object([("op", json!({"const": name}))].into_iter().chain(fields));
    let places = [
        ("after", node.clone()),
        ("before", node.clone()),
        ("parallel_to", activity.clone()),
        ("on_branch", object(of_gateway())),
    ];
    let places = || places.iter().filter(|(name, _)| cues.allows(name));
    let add = |place: &(&str, Value)| {
        let add = command("add", vec![("new", new(1)), place.clone()]);
        let kinds = types(&["timerEvent", "messageEvent", "endEvent"]);
        let add = if cues.allows("type") { with_optional(add, "type", kinds) } else { add };
        if lanes.is_empty() { add } else { with_optional(add, "lane", json!({"enum": lanes})) }
    };
    let gateways = ["callActivity", "exclusiveGateway", "parallelGateway", "inclusiveGateway"];
    let duration = json!({"type": "string", "pattern": "^P([0-9]{1,3}[YMWD]|T[0-9]{1,4}[HMS])$"});
    let handler = || [("new", new(0)), ("then", then.clone())];

    let mut commands: Vec<_> = places().map(add).collect();
    commands.extend(places().map(|place| command("move", vec![("step", node.clone()), place.clone()])));
    commands.extend([
        command("delete", vec![("steps", list(anything.clone(), 1, 6))]),
        command("rename", vec![("name", anything.clone()), ("to", new_name.clone())]),
        command("swap", vec![("step", node.clone()), ("with", node.clone())]),
        command("set_type", vec![("steps", nodes(1)), ("type", types(&gateways))]),
        command("set_lane", vec![("steps", nodes(1)), ("lane", label())]),
        command("add_lane", vec![("lane", label())]),
        command("replace", vec![("step", activity.clone()), ("with", new(1))]),
        command("merge", vec![("steps", list(activity.clone(), 2, 6)), ("into", label())]),
        command("parallel", vec![("steps", nodes(2))]),
        command("sequence", vec![("steps", nodes(2))]),
        with_optional(
            command(
                "optional",
                vec![("steps", nodes(1)), ("question", label()), ("do_when", label()), ("skip_when", label())],
            ),
            "otherwise",
            new(1),
        ),
        command(
            "add_decision",
            vec![("after", node.clone()), ("question", label()), ("branches", list(object(way()), 2, 4))],
        ),
        command("add_error", [&[("on", activity.clone())][..], &handler()].concat()),
        command(
            "add_timer",
            [
                &[("on", activity.clone()), ("duration", duration), ("cancels_step", json!({"type": "boolean"}))][..],
                &handler(),
            ]
            .concat(),
        ),
        command(
            "repeat",
            vec![("steps", nodes(1)), ("question", label()), ("again_when", label()), ("done_when", label())],
        ),
        command("jump", vec![("after", node.clone()), ("to", node.clone())]),
        command("subprocess", vec![("steps", nodes(1)), ("name", label())]),
        command("note", vec![("on", node.clone()), ("text", label())]),
        command("start_over", vec![("process", sketch(situation.request, definitions))]),
    ]);
    let has = |fits: fn(Kind) -> bool| known(fits).next().is_some();
    if has(Kind::is_gateway) {
        commands.extend([
            command("add_branch", [&[("gateway", gateway.clone())][..], &way()].concat()),
            command("delete_branch", of_gateway().into()),
            command("rename_branch", [&of_gateway()[..], &[("to", new_name)]].concat()),
            command("redirect", [&of_gateway()[..], &[("to", node.clone())]].concat()),
        ]);
    }
    commands.extend(has(Kind::is_sub_process).then(|| command("unwrap", vec![("step", activity.clone())])));
    let message = || command("message", vec![("from", anything.clone()), ("to", anything.clone()), ("name", label())]);
    commands.extend(has(|kind| kind == Kind::Participant).then(message));
    for extension in super::extensions::called_for(situation) {
        commands.push(command("set", vec![("name", anything.clone()), (extension.key(), extension.schema())]));
    }
    commands.retain(|command| command["properties"]["op"]["const"].as_str().is_some_and(|name| cues.allows(name)));
    commands
}

/// Blocks nest two deep and lists are short, since a small model that is free to go on may never stop.
fn sketch(description: &str, definitions: &mut Value) -> Value {
    let timeout = object([("after", label()), ("do", label())]);
    let task = with_optional(object([("do", label()), ("by", label())]), "timeout", timeout);
    let simple = vec![
        task,
        object([("wait", label())]),
        object([("send", label()), ("to", label())]),
        object([("receive", label()), ("from", label())]),
    ];
    definitions["step0"] = json!({"anyOf": simple});
    for depth in 1..=2 {
        let inner = |least| list(json!({"$ref": format!("#/$defs/step{}", depth - 1)}), least, 4);
        let branch = object([("when", label()), ("steps", inner(0)), ("then", json!({"enum": ["continue", "end"]}))]);
        let blocks = vec![
            object([("if", label()), ("branches", list(branch, 2, 3))]),
            object([("parallel", list(inner(1), 2, 3))]),
            object([("repeat", inner(1)), ("until", label())]),
        ];
        definitions[format!("step{depth}")] = json!({"anyOf": ([simple.clone(), blocks].concat())});
    }
    // It also likes to stop after the first sentences, so the length of the text and its bullets set a least number of steps.
    let bullets =
        description.lines().filter(|line| ["* ", "- ", "• "].iter().any(|mark| line.starts_with(mark))).count();
    let least = (description.split_whitespace().count() / WORDS_A_STEP).max(bullets).clamp(1, 8);
    let steps = list(json!({"$ref": "#/$defs/step2"}), least, 14);
    object([("title", label()), ("start", label()), ("end", label()), ("steps", steps)])
}

fn label() -> Value {
    json!({"$ref": "#/$defs/label"})
}

fn list(items: Value, least: usize, most: usize) -> Value {
    json!({"type": "array", "items": items, "minItems": least, "maxItems": most})
}

/// All fields are required, and written in this order.
fn object<'k>(fields: impl IntoIterator<Item = (&'k str, Value)>) -> Value {
    let (keys, schemas): (Vec<_>, Vec<_>) = fields.into_iter().map(|(key, schema)| (key.to_owned(), schema)).unzip();
    let properties: Map<_, _> = keys.iter().cloned().zip(schemas).collect();
    json!({"type": "object", "properties": properties, "propertyOrdering": keys, "required": keys, "additionalProperties": false})
}

fn with_optional(mut object: Value, key: &str, schema: Value) -> Value {
    object["properties"][key] = schema;
    object["propertyOrdering"].as_array_mut().into_iter().for_each(|order| order.push(key.into()));
    object
}

/// A value as JSON, with the keys of an object in the order in which its schema has a model write them.
pub(super) fn in_order(value: &Value, schema: &Value) -> String {
    let Some(object) = value.as_object() else { return value.to_string() };
    let mut entries: Vec<_> = object.iter().collect();
    let order = schema["propertyOrdering"].as_array().map_or(&[][..], Vec::as_slice);
    entries.sort_by_key(|(key, _)| (order.iter().position(|known| known == *key).unwrap_or(usize::MAX), *key));
    let entries: Vec<_> = entries.into_iter().map(|(key, value)| format!("{}:{value}", json!(key))).collect();
    format!("{{{}}}", entries.join(","))
}
