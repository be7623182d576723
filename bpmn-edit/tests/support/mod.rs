//! Processes sketched in one line, and edits of them.
#![allow(dead_code, reason = "each test binary uses a part")]

use std::collections::BTreeSet;

use bpmn_edit::Editor;
use bpmn_ir::{FlowNode, Model, SequenceFlow};
use serde_json::Value;

pub fn process(inside: &str) -> Editor {
    document(&format!("<process id='proc'>{inside}</process>"))
}

pub fn document(inside: &str) -> Editor {
    let open = r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:v="urn:vendor">"#;
    Editor::new(bpmn_xml::read_str(&format!("{open}{inside}</definitions>")).unwrap())
}

/// The XML of chains such as `start>a>x1 x1>yes:b>end b@late>c`.
///
/// An id's start gives its type: `start`, `end`, `x` (exclusive), `p` (parallel), or else a task. `yes:` names the
/// flow into a node, and `b@late` is a boundary event on `b`. The flow from `a` to `b` has the id `a-b`.
pub fn elements(chains: &str) -> String {
    let (mut nodes, mut flows) = (BTreeSet::new(), String::new());
    for chain in chains.split(' ') {
        let mut previous = None;
        for step in chain.split('>') {
            let (name, id) =
                step.split_once(':').map_or((String::new(), step), |(name, id)| (format!(" name='{name}'"), id));
            let types =
                [("start", "startEvent"), ("end", "endEvent"), ("x", "exclusiveGateway"), ("p", "parallelGateway")];
            let tag = types.iter().find(|(start, _)| id.starts_with(start)).map_or("task", |(_, tag)| tag);
            nodes.insert(match id.split_once('@') {
                Some((host, event)) => format!("<boundaryEvent id='{event}' attachedToRef='{host}'/>"),
                None => format!("<{tag} id='{id}'/>"),
            });
            let id = id.rsplit('@').next().unwrap();
            if let Some(source) = previous.replace(id) {
                flows += &format!("<sequenceFlow id='{source}-{id}'{name} sourceRef='{source}' targetRef='{id}'/>");
            }
        }
    }
    nodes.into_iter().collect::<String>() + &flows
}

pub fn sketch(chains: &str) -> Editor {
    process(&elements(chains))
}

/// The nodes and named flows of a model, in a form that two models with one graph share.
pub fn graph(model: &Model) -> Vec<String> {
    let id = |node: Option<FlowNode<'_>>| node.and_then(|node| node.id()).unwrap_or("?").to_owned();
    let flows = model
        .all::<SequenceFlow>()
        .map(|f| format!("{}>{}:{}", id(f.source()), f.label().unwrap_or_default(), id(f.target())));
    let mut lines: Vec<_> = flows.chain(model.all::<FlowNode>().map(|node| id(Some(node)))).collect();
    lines.sort();
    lines
}

/// Applies one operation, and returns the report or the refusal. A refusal must change nothing, and undo everything.
pub fn call(editor: &mut Editor, function: &str, arguments: Value) -> Result<String, String> {
    let before = bpmn_xml::write(editor.model());
    let outcome = editor.call_tool(function, &arguments);
    let has_changed = outcome.as_ref().is_ok_and(|outcome| !outcome.changes().is_empty());
    if has_changed {
        editor.undo().unwrap();
    }
    assert_eq!(bpmn_xml::write(editor.model()), before);
    if has_changed {
        editor.redo().unwrap();
    }
    outcome.map(|outcome| outcome.report().to_string()).map_err(|error| error.to_string())
}

#[track_caller]
pub fn check(before: &str, function: &str, arguments: Value, after: &str) {
    let mut editor = sketch(before);
    call(&mut editor, function, arguments).unwrap();
    assert_eq!(graph(editor.model()), graph(sketch(after).model()));
}

#[track_caller]
pub fn refuses(before: &str, function: &str, arguments: Value, phrases: &[&str]) {
    let refusal = call(&mut sketch(before), function, arguments).unwrap_err();
    assert!(phrases.iter().all(|phrase| refusal.contains(phrase)), "{refusal}");
}

pub fn text(editor: &Editor) -> String {
    bpmn_xml::write_string(editor.model())
}
