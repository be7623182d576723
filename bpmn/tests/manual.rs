//! Generates `docs/operations.md` from the operations' definitions, running each example on the way.
//! `UPDATE_DOCS=1` writes the page; otherwise it must be current.

mod support;

use std::fmt::Write;

use bpmn::edit::{DifferenceKind, Editor, Operation};
use bpmn::ir::outline::Outline;
use bpmn::ir::{Extensions, Problem, Severity};
use serde_json::Value;
use support::bytes;

const INTRODUCTION: &str = r#"<!-- Generated from the operations' definitions: UPDATE_DOCS=1 cargo test -p bpmn --test manual -->

# Operations

A batch is a JSON array of `{"function": NAME, "arguments": {...}}`. It succeeds or fails as a whole, and is one undo
step. `bpmn schema operations` prints its JSON Schema. Elements and branches are written as in an [outline](outline.md).

- **Ids.** Wherever an id is asked for, a short name from the [brief](brief.md) is accepted too.
- **Anchors.** The arguments `after_id` and `before_id`, called anchors, name one gap in the flow. If the node has
  several incoming or outgoing flows, the operation is refused and lists the choices: give a flow's id, or both anchors,
  or `branch_condition`. A gateway whose join has the id `<gateway>-join` counts as one block, so "after the gateway"
  means after its join. The flow that was in the gap leads to the new element, so a flow that leaves a gateway keeps its
  name and condition, and stays the default if it was.
- **Sequences.** `first_id` and `last_id` name a sequence of consecutive steps, which the descriptions below call a
  "run of steps". The sequence must have a single entry, and something must follow it. A gateway in it counts together
  with its branches.
- **Fixes** may also use `sort_children`, which puts the XML inside `element_id`, or in the whole file, in the schema's
  order. It is not offered as a tool.
- **Laying out anew.** `lay_out` redraws [a selection or one diagram](layout.md#laying-out-a-part-anew). MCP offers it.
  `Tool::all` does not, since a brief shows no drawing.
- **Borders.** Extracting and inlining keep the runs, or are refused with the run, the compensation or the data object
  that would differ. An inlined end event that throws leads on, and inlined paths that end together get a join. A move
  into another scope takes the data objects that it uses along, and notes each handler, loop and end that acts differently.
- **After a batch.** A flow out of a compensation event becomes an association to a marked handler. A renamed link takes
  its partners along. A parallel branch that a move emptied is dropped, with its gateways if they have no more to do.
- **Parallel branches.** The path of a new interrupting event on a step in one rejoins it, through a merge before the
  join, unless the path has an end event or another `next`. So does the path of an existing event that is redirected to
  the join, or made interrupting while it has no labelled or typed end. `"branch_condition": "empty"` names a parallel branch with no steps.

## As tools

For an application that runs its own loop around a language model, `Tool::all` returns each operation as a tool
definition, and `Editor::call_tool` applies a call and returns the report or the error. With `SchemaStyle::Flat` the
schemas have no `$ref` and no unions, for APIs that refuse them. `bpmn schema tools [--flat]` prints the same definitions.
They leave out the [engine settings](engines.md), which would triple their size, unless you pass `--settings` or
`Extensions::showing_all`.
"#;

/// Our diagrams have no broken reference, so this replacement makes one for the example of `repair_reference`.
const MISTYPED: [&str; 2] = [r#"targetRef="pack""#, r#"targetRef="pakc""#];

/// The errors, and the elements that are unreachable or not drawn. A short example need not follow all advice on style.
fn faults(editor: &Editor) -> Vec<Problem> {
    let matters = |problem: &Problem| {
        problem.severity() == Severity::Error || matches!(problem.rule(), "unreachable" | "not-drawn")
    };
    editor.check().into_iter().filter(matters).collect()
}

fn text(description: &Value) -> &str {
    description.as_str().unwrap_or_default()
}

/// The first of our example files that the operation changes, and what it reports.
fn run(name: &str, arguments: &Value) -> (&'static str, String) {
    let files = if name == "replace_process" { &["article"][..] } else { &["order", "article", "leave"] };
    let attempt = |&file: &&'static str| {
        let mut xml = String::from_utf8(bytes(&format!("../examples/{file}.bpmn"))).unwrap();
        if name == "repair_reference" {
            xml = xml.replace(MISTYPED[0], MISTYPED[1]);
        }
        let mut editor = bpmn::editor(bpmn::xml::read_str(&xml).unwrap());
        let outcome = editor.call_tool(name, arguments).ok().filter(|outcome| !outcome.changes().is_empty())?;
        assert_eq!(faults(&editor), [], "{name}");
        let in_meaning = outcome.report().differences().iter().filter(|d| d.kind() != DifferenceKind::Drawing);
        Some((file, in_meaning.map(ToString::to_string).collect::<Vec<_>>().join("\n")))
    };
    files.iter().find_map(attempt).unwrap_or_else(|| panic!("the example of {name} changes none of our diagrams"))
}

#[test]
fn the_page_of_operations_is_current() {
    let schema = schemars::schema_for!(Operation).to_value();
    let (mut index, mut entries) =
        ("\n## The vocabulary\n\n| Function | Does |\n| --- | --- |\n".to_owned(), String::new());
    for (name, option) in Operation::NAMES.iter().zip(schema["oneOf"].as_array().unwrap()) {
        let arguments = &option["properties"]["arguments"];
        let description = text(&arguments["description"]);
        let summary = description.split("\n\n").next().unwrap().replace('\n', " ");
        writeln!(index, "| [`{name}`](#{name}) | {summary} |").unwrap();
        writeln!(entries, "\n## {name}\n\n{description}\n\n| Argument | Meaning |\n| --- | --- |").unwrap();
        for key in arguments["propertyOrdering"].as_array().unwrap() {
            let optional = if arguments["required"].as_array().unwrap().contains(key) { "" } else { " (optional)" };
            let meaning = text(&arguments["properties"][text(key)]["description"]).replace('\n', " ");
            writeln!(entries, "| `{}`{optional} | {meaning} |", text(key)).unwrap();
        }
        let example = Operation::example(name).unwrap();
        let (file, report) = run(name, &serde_json::from_str(example).unwrap());
        let fault = if *name == "repair_reference" { format!(", with `{}`", MISTYPED[1]) } else { String::new() };
        writeln!(entries, "\nOn `examples/{file}.bpmn`{fault}:\n\n```json\n{example}\n```\n\n```text\n{report}\n```")
            .unwrap();
    }
    let (page, path) =
        (format!("{INTRODUCTION}{index}{entries}"), concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/operations.md"));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap().replace("\r\n", "\n") == page, "run with UPDATE_DOCS=1");
}

#[test]
fn the_page_on_outlines_names_every_key_and_its_examples_load() {
    let page = String::from_utf8(bytes("../docs/outline.md")).unwrap();
    let schema = Outline::schema(&Extensions::new());
    for record in schema["$defs"].as_object().unwrap().values().chain([&schema]) {
        for key in record["properties"].as_object().into_iter().flatten().map(|(key, _)| key) {
            assert!(page.contains(&format!("`{key}`")), "`{key}` is not described");
        }
    }
    let examples: Vec<_> = page.split("```json").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let model = Outline::parse(example, &Extensions::new()).unwrap().to_model(&Extensions::new()).unwrap();
        assert_eq!(faults(&bpmn::editor(model)), []);
    }
}
