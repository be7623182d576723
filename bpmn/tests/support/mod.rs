//! What the tests of the whole product share.
#![allow(dead_code, reason = "each test binary uses a part")]

pub mod random;
pub mod vanished;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use bpmn::edit::{EditError, Editor, Outcome};
use bpmn::ir::{Element, Model, SequenceFlow};
use serde_json::Value;

pub fn bytes(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn case(name: &str) -> Editor {
    bpmn::editor(bpmn::xml::read(&bytes(&format!("tests/cases/{name}.bpmn"))).unwrap())
}

pub fn call(editor: &mut Editor, function: &str, arguments: Value) -> Result<Outcome, EditError> {
    editor.call_tool(function, &arguments)
}

pub fn text(editor: &Editor) -> String {
    bpmn::xml::write_string(editor.model())
}

/// Every sequence flow as `source>target`, sorted.
pub fn flows(model: &Model) -> String {
    let id = |end: Option<bpmn::ir::FlowNode<'_>>| end.and_then(|end| end.id()).unwrap_or("?").to_owned();
    let mut flows: Vec<_> =
        model.all::<SequenceFlow>().map(|f| format!("{}>{}", id(f.source()), id(f.target()))).collect();
    flows.sort();
    flows.join(" ")
}

pub fn ids<'m, V: Into<Element<'m>>>(views: impl IntoIterator<Item = V>) -> Vec<&'m str> {
    views.into_iter().filter_map(|view| view.into().id()).collect()
}

/// What `xmllint` has against a document, given the path of `BPMN20.xsd` in `BPMN_XSD`.
pub fn schema_errors(document: &[u8]) -> Option<String> {
    let schema = std::env::var("BPMN_XSD").expect("BPMN_XSD should name BPMN20.xsd");
    let mut lint = Command::new("xmllint");
    let mut lint =
        lint.args(["--noout", "--schema", &schema, "-"]).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    lint.stdin.take().unwrap().write_all(document).unwrap();
    let output = lint.wait_with_output().unwrap();
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

/// The BPMN files in a folder and below it, in the order of their names.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    let is_model = |path: &PathBuf| path.file_name().unwrap().to_string_lossy().contains(".bpmn");
    entries
        .into_iter()
        .flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] })
        .filter(is_model)
        .collect()
}
