//! A rule of one's own, with a fix: no step may be done by hand.

use bpmn::edit::{Operation, UpdateElement};
use bpmn::ir::outline::Step;
use bpmn::ir::{Check, Fix, Kind, Model, Problem, Severity, Task};
use serde_json::json;

struct NoManualTasks;

impl Check for NoManualTasks {
    fn check(&self, model: &Model) -> Vec<Problem> {
        let manual = model.all::<Task<'_>>().filter(|task| task.kind() == Kind::ManualTask);
        let problem = |task: Task<'_>| {
            Problem::new("no-manual-task", Severity::Error, task.into(), format!("{task} leaves no trace"))
        };
        manual.map(problem).collect()
    }

    fn fixes(&self, model: &Model, problem: &Problem) -> Vec<Fix> {
        let Some(id) = model.get(problem.culprit()).and_then(|task| task.address()) else { return Vec::new() };
        let retype = UpdateElement::new(Step::new(Kind::UserTask).with_id(id));
        vec![Operation::fix("make it a user task", [retype])]
    }
}

fn refusal() -> Result<String, Box<dyn std::error::Error>> {
    let model = bpmn::xml::read_str(include_str!("../../examples/order.bpmn"))?;
    let mut editor = bpmn::editor(model).with_check(NoManualTasks);
    let edit = editor.call_tool("update_element", &json!({"new_element": {"id": "check", "type": "manualTask"}}));
    Ok(edit.err().ok_or("the edit went through")?.to_string())
}

#[allow(clippy::print_stdout, reason = "an example shows its result")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("{}", refusal()?);
    Ok(())
}

#[test]
fn it_blocks_an_edit_and_offers_its_fix() {
    assert!(refusal().unwrap().ends_with("\"Check credit\" (check) leaves no trace\n  fix: make it a user task"));
}
