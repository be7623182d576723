//! Batches, checks, history and the wire form.

mod support;

use bpmn_edit::{AddElement, DeleteElement, EditError, Operation, UpdateElement};
use bpmn_ir::outline::Step;
use bpmn_ir::{Check, Kind, Model, Problem, Severity, Task};
use support::*;

struct NeedsLabel(Severity);

impl Check for NeedsLabel {
    fn check(&self, model: &Model) -> Vec<Problem> {
        let unnamed = model.all::<Task>().filter(|task| task.label().is_none());
        unnamed
            .map(|task| Problem::new("needs-label", self.0, task.element(), format!("{task} has no label")))
            .collect()
    }
}

fn add(id: &str) -> Operation {
    AddElement::new(Step::new(Kind::Task).with_id(id)).after("a").into()
}

fn rename(id: &str, label: &str) -> Operation {
    UpdateElement::new(Step::update(id).with_label(label)).into()
}

#[test]
fn a_batch_is_all_or_nothing() {
    let mut editor = sketch("start>a>end");
    let before = text(&editor);
    let error = editor.apply(&[add("n"), DeleteElement::new("nowhere").into()]).unwrap_err();
    assert!(error.to_string().starts_with("operation 2 (delete_element): no element has the id `nowhere`"), "{error}");
    assert_eq!(text(&editor), before);
    assert!(editor.undo().is_none());
}

#[test]
fn only_new_errors_of_the_end_state_are_refused() {
    let mut editor = sketch("start>a>end").with_check(NeedsLabel(Severity::Error));
    let Err(EditError::Problems(problems)) = editor.apply(&[add("n")]) else { panic!("a new error should block") };
    assert_eq!(problems.iter().map(Problem::message).collect::<Vec<_>>(), ["task (n) has no label"]);
    assert!(editor.apply(&[add("n"), rename("n", "Named")]).unwrap().report().problems().is_empty());

    let old_culprit = editor.model().find("a").unwrap().handle();
    editor
        .edit(|tx| tx.set_attribute(old_culprit, "id", Some("other")))
        .expect("the same node under another id is no new error");
}

#[test]
fn warnings_and_allowed_errors_are_reported_and_kept() {
    for (severity, allowed) in [(Severity::Warning, false), (Severity::Error, true)] {
        let mut editor = sketch("start>a>end").with_check(NeedsLabel(severity)).with_problems_allowed(allowed);
        assert_eq!(editor.apply(&[add("n")]).unwrap().report().problems().len(), 1);
        assert!(editor.model().find("n").is_ok());
    }
}

#[test]
fn one_batch_is_one_step_and_a_new_edit_ends_redo() {
    let mut editor = sketch("start>a>end");
    let before = text(&editor);
    editor.apply(&[add("m"), add("n")]).unwrap();
    editor.apply(&[rename("a", "there"), rename("a", "")]).unwrap();
    editor.undo().unwrap();
    assert_eq!(text(&editor), before);
    editor.apply(&[rename("a", "A")]).unwrap();
    assert!(editor.redo().is_none());
}

#[test]
fn a_proposal_changes_nothing_and_goes_stale() {
    let mut editor = sketch("start>a>end");
    let before = text(&editor);
    let proposal = editor.propose(vec![add("n")]).unwrap();
    assert_eq!(text(&editor), before);
    editor.apply(&[rename("a", "A")]).unwrap();
    assert_eq!(editor.accept(&proposal).unwrap_err(), EditError::Stale);
    editor.undo();
    assert_eq!(editor.accept(&proposal).unwrap().report(), proposal.report());
}

#[test]
fn a_report_tells_each_difference() {
    let mut editor =
        process("<task id='a' name='A'/><task id='b' name='B'/><sequenceFlow id='f1' sourceRef='a' targetRef='b'/>");
    let retype = UpdateElement::new(Step::update("b").with_kind(Kind::UserTask).with_documentation("Slowly"));
    let outcome = editor.apply(&[add("n"), rename("n", "N"), rename("a", "A2"), retype.into()]).unwrap();
    let expected = r#"added task "N" (n)
added sequence flow (f2) from "N" to "B"
renamed task "A" (a) to "A2"
retyped task "B" (b) to user task
rewired sequence flow (f1): it leads to "N" instead of "B"
changed the documentation of user task "B" (b) from none to "Slowly"
"#;
    assert_eq!(outcome.report().to_string(), expected);
}

#[test]
fn faults_in_json_come_together_with_path_and_nearest_key() {
    let batch = r#"[
        {"function": "add_element", "arguments": {"element": {"type": "usertask", "lable": "x", "has_join": "yes"}, "after": "a"}},
        {"function": "delete", "arguments": {}},
        {"function": "delete_element", "arguments": {}}
    ]"#;
    let message = Operation::parse_batch(batch).unwrap_err().to_string();
    let expected = [
        "[0].arguments.after: unknown key; did you mean `after_id`?",
        "[0].arguments.element.has_join: expected a boolean, found the string \"yes\"",
        "[0].arguments.element.lable: unknown key; did you mean `label`?",
        "did you mean `userTask`?",
        "[1].function: `delete` is not one of add_element,",
        "[2].arguments: `element_id` is missing",
    ];
    assert!(
        expected.iter().all(|fault| message.contains(fault)) && message.lines().count() == expected.len(),
        "{message}"
    );
    assert!(Operation::parse_batch("[{").unwrap_err().to_string().contains("cut off"));
}
