//! Edits a file with `bpmn-xml` and `bpmn-edit` alone, which bring no checks and no layout.
//!
//! `cargo run -p bpmn --example edit_file -- examples/order.bpmn check "Check the credit" out.bpmn`

use std::error::Error;

use bpmn_edit::{Editor, UpdateElement};
use bpmn_ir::outline::Step;

fn renamed(file: &[u8], id: &str, label: &str) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut editor = Editor::new(bpmn_xml::read(file)?);
    editor.apply(&[UpdateElement::new(Step::update(id).with_label(label)).into()])?;
    Ok(bpmn_xml::write(editor.model()))
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, input, id, label, output] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give FILE ID LABEL OUT".into());
    };
    Ok(std::fs::write(output, renamed(&std::fs::read(input)?, id, label)?)?)
}

#[test]
fn only_the_label_changes() {
    let file = include_str!("../../examples/order.bpmn");
    assert_eq!(
        renamed(file.as_bytes(), "check", "Vet & score").unwrap(),
        file.replace("Check credit", "Vet &amp; score").as_bytes()
    );
}
