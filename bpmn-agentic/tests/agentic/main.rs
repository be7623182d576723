//! The extension from outside, through the other crates.

mod compile;
mod crew;
mod decide;
mod editing;
mod governance;
mod notation;
mod rules;
mod trust;
mod xml;

use bpmn_agentic::{Agentic, Mode, Strategy};
use bpmn_edit::Editor;
use bpmn_ir::outline::Outline;
use bpmn_ir::{Extensions, Model};
use serde_json::{Value, json};

const TRIAGE: &str = include_str!("../../../examples/agentic/bug-triage.bpmn");
const PARALLEL: &str = include_str!("../models/parallel.json");
const INCLUSIVE: &str = include_str!("../models/inclusive.json");
const MESSAGES: &str = include_str!("../models/messages.json");
const POOLS: &str = include_str!("../models/pools.json");
const REFLECTION: &str = include_str!("../models/reflection.json");

fn extensions() -> Extensions {
    Extensions::new().with(Agentic::new())
}

fn built(outline: &str) -> Model {
    Outline::parse(outline, &extensions()).unwrap().to_model(&extensions()).unwrap()
}

fn team(outline: &str, mode: Mode, strategy: Strategy) -> Model {
    built(&outline.replace("MODE", mode.word()).replace("STRATEGY", strategy.word()))
}

fn legal_pairs() -> impl Iterator<Item = (Mode, Strategy)> {
    Mode::ALL.iter().flat_map(|&mode| mode.strategies().iter().map(move |&strategy| (mode, strategy)))
}

/// The running example with pieces of its text replaced.
fn triage(replacements: &[(&str, &str)]) -> Model {
    let replace = |text: String, (old, new): &(&str, &str)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    };
    bpmn_xml::read_str(&replacements.iter().fold(TRIAGE.to_owned(), replace)).unwrap()
}

fn editor(model: Model) -> Editor {
    Editor::new(model).with_layout(bpmn_layout::AutoLayout::new()).with_extensions(extensions())
}

fn update(editor: &mut Editor, id: &str, profile: Value) -> Result<(), String> {
    let arguments = json!({"new_element": {"id": id, "agentic": profile}});
    editor.call_tool("update_element", &arguments).map(drop).map_err(|error| error.to_string())
}

/// The lines of `after` that `before` lacks, without their indentation.
fn new_lines(before: &Model, after: &Model) -> Vec<String> {
    let [before, after] = [before, after].map(bpmn_xml::write_string);
    after.lines().filter(|line| !before.lines().any(|old| old == *line)).map(|line| line.trim().to_owned()).collect()
}
