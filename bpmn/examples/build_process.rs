//! Builds a process in code, checked and drawn, and prints its BPMN.

use bpmn::edit::{EditError, ReplaceProcess};
use bpmn::ir::outline::{Branch, Outline, Step};
use bpmn::ir::{Kind, Model};

fn expenses() -> Result<Model, EditError> {
    let step = |kind, label| Step::new(kind).with_label(label);
    let outline = Outline::new([
        step(Kind::StartEvent, "Claim filed"),
        step(Kind::ExclusiveGateway, "Over 500 €?").with_has_join(true).with_branches([
            Branch::new([step(Kind::UserTask, "Approve claim")]).with_condition("yes").with_expression("amount > 500"),
            Branch::new([]).with_condition("no").with_is_default(true),
        ]),
        step(Kind::ServiceTask, "Pay claim"),
        step(Kind::EndEvent, "Claim paid"),
    ]);
    let mut editor = bpmn::editor(Model::new());
    editor.apply(&[ReplaceProcess::from(outline).into()])?;
    Ok(editor.into_model())
}

#[allow(clippy::print_stdout, reason = "an example shows its result")]
fn main() -> Result<(), EditError> {
    print!("{}", bpmn::xml::write_string(&expenses()?));
    Ok(())
}

#[test]
fn it_is_drawn_and_has_no_problems() {
    let model = expenses().unwrap();
    assert_eq!(model.all::<bpmn::ir::Shape<'_>>().count(), 6);
    assert_eq!(bpmn::editor(model).check(), []);
}
