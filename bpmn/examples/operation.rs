//! An operation of one's own: a second person confirms a task. It is drawn, checked and undone like ours.

use bpmn::edit::{AddElement, Operation};
use bpmn::ir::outline::Step;
use bpmn::ir::{Kind, ModelError, Task, Transaction};

fn require_four_eyes(tx: &mut Transaction<'_>, id: &str) -> Result<(), ModelError> {
    let task: Task<'_> = tx.model().find(id)?.expect()?;
    let (handle, label) = (task.handle(), format!("Confirm: {}", task.label().unwrap_or(id)));
    tx.set_documentation(handle, "A second person confirms this.")?;
    Operation::from(AddElement::new(Step::new(Kind::UserTask).with_label(label)).after(id)).apply(tx)
}

fn report() -> Result<String, Box<dyn std::error::Error>> {
    let mut editor = bpmn::editor(bpmn::xml::read_str(include_str!("../../examples/order.bpmn"))?);
    Ok(editor.edit(|tx| require_four_eyes(tx, "check"))?.report().to_string())
}

#[allow(clippy::print_stdout, reason = "an example shows its result")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    print!("{}", report()?);
    Ok(())
}

#[test]
fn it_is_told_like_any_other() {
    let report = report().unwrap();
    assert!(
        report.starts_with(r#"added user task "Confirm: Check credit""#) && report.contains("documentation"),
        "{report}"
    );
}
