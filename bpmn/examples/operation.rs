//! An operation of one's own: a second person confirms a task. It is drawn, checked and undone like ours, and works in
//! batches, tools, fixes and the assistant.

use bpmn::api::Options;
use bpmn::edit::{AddElement, Operation, SchemaStyle, Tool};
use bpmn::ir::outline::Step;
use bpmn::ir::{CustomOperation, Kind, ModelError, Task, Transaction};
use serde_json::{Value, json};

struct RequireFourEyes;

impl CustomOperation for RequireFourEyes {
    fn name(&self) -> &'static str {
        "x_require_four_eyes"
    }

    fn description(&self) -> &str {
        "Has a second person confirm a task."
    }

    fn schema(&self) -> Value {
        let properties = json!({"task_id": {"type": "string"}});
        json!({"type": "object", "properties": properties, "required": ["task_id"], "additionalProperties": false})
    }

    fn apply(&self, tx: &mut Transaction<'_>, arguments: &Value) -> Result<(), ModelError> {
        let id = arguments["task_id"].as_str().unwrap_or_default();
        let task: Task<'_> = tx.model().find(id)?.expect()?;
        let (handle, label) = (task.handle(), format!("Confirm: {}", task.label().unwrap_or(id)));
        tx.set_documentation(handle, "A second person confirms this.")?;
        Operation::from(AddElement::new(Step::new(Kind::UserTask).with_label(label)).after(id)).apply(tx)
    }
}

fn report() -> Result<String, Box<dyn std::error::Error>> {
    let extensions = Options::new().extensions().clone().try_with_operation(RequireFourEyes)?;
    let tool = Tool::all(SchemaStyle::Flat, &extensions).pop().ok_or("there is no tool")?;
    let model = bpmn::xml::read_str(include_str!("../../examples/order.bpmn"))?;
    let mut editor = Options::new().with_extensions(extensions).editor(model);
    Ok(editor.call_tool(tool.name(), &json!({"task_id": "check"}))?.report().to_string())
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
