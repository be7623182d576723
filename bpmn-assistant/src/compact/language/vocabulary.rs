//! The commands. The built-in model is trained on these sentences, so a change of wording needs a new training.

use bpmn_ir::{Extension, Kind};
use serde_json::json;

use super::template::parts;
use super::{Form, Language, NEWEST};
use crate::compact::names::Offered;

/// Where a step goes. Each replaces `PLACE` in a command.
const PLACES: [&str; 6] = [
    "after {after:nodes}",
    "before {before:nodes}",
    "between {between:pair}",
    "in parallel with {parallel_to:nodes}",
    "at the start of {on_branch:branch_of}",
    "at the end of {end_of_branch:branch_of}",
];

/// The steps of a new branch or handler, and where it leads. This replaces `PATH` in a command.
const PATH: &str = "[do {new:new_steps} and ]{then}";

const COMMANDS: [(&str, &str); 31] = [
    ("add", "Add {new:new_steps} PLACE."),
    ("add_branch", "Add a branch to {gateway}: on {when:text} PATH."),
    ("add_lane", "Add lane {lane:text}."),
    ("delete", "Delete {steps:elements}."),
    ("keep_branch", "Delete {gateway} but keep branch {branch}."),
    ("delete_branch", "Delete branch {branch} of {gateway}."),
    ("rename", "Rename {name:element} to {to:text}."),
    ("rename_branch", "Rename branch {branch} of {gateway} to {to:text}."),
    ("move", "Move {steps:nodes} PLACE."),
    ("swap", "Swap {step:node} and {with:node}."),
    ("set_type", "Make {steps:nodes} {type}."),
    (
        "optional",
        "Make {steps:nodes} optional, asking {question:text}: on {do_when:text} do it; on {skip_when:text} skip it\
         [ and do {otherwise:new_steps}].",
    ),
    ("set_default", "Make branch {branch} of {gateway} the default."),
    ("set_lane", "Assign {steps:nodes} to {lane}."),
    ("set_new_lane", "Assign {steps:nodes} to new lane {lane:text}."),
    ("replace", "Replace {step:activity} with {with:new_steps}."),
    ("merge", "Merge {steps:several} into {into:new_step}."),
    ("parallel", "Run {steps:several} in parallel."),
    ("sequence", "Run {steps:several} in sequence."),
    ("add_decision", "Decide {question:text} PLACE: {branches:ways}."),
    ("redirect", "Redirect branch {branch} of {gateway} to {to:node}."),
    ("jump", "Redirect the flow after {after:node} to {to:node}."),
    ("add_timer", "If {on:activity} takes {duration}, {cancels_step:manner}, then PATH."),
    ("add_error", "If {on:activity} fails, then PATH."),
    ("add_message_event", "If {on:activity} gets message {name:text}, {cancels_step:manner}, then PATH."),
    ("set_time", "Set timer {event:node} to {duration}."),
    ("set_condition", "Set the expression of branch {branch} of {gateway} to {expression:text}."),
    ("subprocess", "Wrap {steps:nodes} in sub-process {name:text}."),
    ("unwrap", "Unwrap {step:activity}."),
    ("message", "Send message {name:text} from {from:element} to {to:element}."),
    ("note", "Annotate {on:node} with {text}."),
];

const TASKS: [(&str, Kind); 9] = [
    ("a user task", Kind::UserTask),
    ("a service task", Kind::ServiceTask),
    ("a manual task", Kind::ManualTask),
    ("a send task", Kind::SendTask),
    ("a receive task", Kind::ReceiveTask),
    ("a script task", Kind::ScriptTask),
    ("a business rule task", Kind::BusinessRuleTask),
    ("a call activity", Kind::CallActivity),
    ("a plain task", Kind::Task),
];

const GATEWAYS: [(&str, Kind); 3] = [
    ("an exclusive gateway", Kind::ExclusiveGateway),
    ("a parallel gateway", Kind::ParallelGateway),
    ("an inclusive gateway", Kind::InclusiveGateway),
];

impl Language {
    pub(in crate::compact) fn of_edits(offered: Offered, extensions: &[&dyn Extension]) -> Self {
        let command = |action, template: &str| Form::Template { action: Some(action), parts: parts(template) };
        let mut commands = Vec::new();
        for (action, template) in COMMANDS {
            let template = template.replace("PATH", PATH);
            let places = if template.contains("PLACE") { &PLACES[..] } else { &[""] };
            commands.extend(places.iter().map(|place| command(action, &template.replace("PLACE", place))));
        }
        commands.push(command("start_over", "Start over."));

        let mut definitions: Vec<_> = definitions(offered).map(|(name, form)| (name.to_owned(), form)).collect();
        for (index, extension) in extensions.iter().enumerate() {
            let key = extension.key();
            commands.push(command("set", &format!("Set {key} of {{name:element}} to {{{key}:data{index}}}.")));
            definitions.push((format!("data{index}"), Form::Json(extension.schema())));
        }
        Self { commands, definitions }
    }
}

fn definitions(offered: Offered) -> impl Iterator<Item = (&'static str, Form)> {
    let object = |template: &str| Form::Template { action: None, parts: parts(template) };
    let list = |item, least| Form::List { item, separator: ", ", least, most: 6 };
    let or_newest = |names: Vec<String>| Form::Name(names.into_iter().chain([NEWEST.to_owned()]).collect());
    let kind = |(words, kind): (&'static str, Kind)| Form::Words(words, json!(kind.name()));
    let message_event = Form::Words("a message event", json!("messageEvent"));
    let new_step = if offered.lanes.is_empty() {
        object("{name:text}[ as {type:new_type}]")
    } else {
        object("{name:text}[ as {type:new_type}][ by {lane}]")
    };
    let then = vec![
        Form::Words("carry on", json!("continue")),
        object("go to {goto:node}"),
        object("end as {end_as:text}"),
        Form::Words("end", json!("end")),
    ];
    [
        ("text", Form::Text),
        ("duration", Form::Duration),
        ("node", or_newest(offered.nodes)),
        ("activity", or_newest(offered.activities)),
        ("element", or_newest(offered.elements)),
        ("gateway", Form::Name(offered.gateways)),
        ("branch", Form::Name(offered.branches)),
        ("lane", Form::Name(offered.lanes)),
        ("nodes", list("node", 1)),
        ("several", list("node", 2)),
        ("elements", list("element", 1)),
        ("pair", Form::List { item: "node", separator: " and ", least: 2, most: 2 }),
        ("branch_of", object("branch {branch} of {gateway}")),
        ("type", Form::OneOf(TASKS.into_iter().chain(GATEWAYS).map(kind).collect())),
        ("new_type", Form::OneOf(TASKS.map(kind).into_iter().chain([message_event]).collect())),
        ("new_step", Form::OneOf(vec![new_step, object("a wait of {wait:duration}")])),
        ("new_steps", list("new_step", 1)),
        ("then", Form::OneOf(then)),
        ("way", object(&format!("on {{when:text}} {PATH}"))),
        ("ways", Form::List { item: "way", separator: "; ", least: 2, most: 5 }),
        ("manner", Form::OneOf(vec![Form::Words("stop it", json!(true)), Form::Words("let it run", json!(false))])),
    ]
    .into_iter()
}
