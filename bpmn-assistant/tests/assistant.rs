//! The loop around a model, with scripted replies.

use bpmn_assistant::{Answer, Assistant, AssistantError, Rejection};
use bpmn_edit::Editor;
use bpmn_llm::{Response, Scripted, StopReason};

const DIAGRAM: &str = r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><process id="order">
    <startEvent id="start"/><task id="check" name="Check credit"/><endEvent id="end"/>
    <sequenceFlow id="f1" sourceRef="start" targetRef="check"/><sequenceFlow id="f2" sourceRef="check" targetRef="end"/>
</process></definitions>"#;

/// The outcome, and the last message of each request. Asking must never change the diagram. The last reply repeats.
fn ask(replies: impl IntoIterator<Item = Response>) -> (Result<Answer, AssistantError>, Vec<String>) {
    let replies: Vec<_> = replies.into_iter().collect();
    let replies = (0..3).map(|call| replies[call.min(replies.len() - 1)].clone());
    let script = replies.fold(Scripted::new(), Scripted::with_response);
    let mut editor = Editor::new(bpmn_xml::read_str(DIAGRAM).unwrap()).with_check(bpmn_validate::Rules::new());
    let outcome = pollster::block_on(Assistant::new(script.clone()).request(&mut editor, "drop the check").send());
    assert_eq!(bpmn_xml::write_string(editor.model()), DIAGRAM);
    (outcome, script.requests().iter().map(|request| request.messages().last().unwrap().text()).collect())
}

fn delete(id: &str) -> String {
    format!(r#"[{{"function": "delete_element", "arguments": {{"element_id": "{id}"}}}}]"#)
}

#[test]
fn a_good_reply_takes_one_call_however_it_is_wrapped() {
    let batch = delete("check");
    let wrappings = [
        batch.clone(),
        format!("draft {}</think>{batch}", delete("end")),
        format!("[Note] here it is:\n{batch}\n{{\"stop\": true}}"),
        format!(r#"{{"reasoning": "It can go.", "operations": {batch}}}"#),
        format!(r#"{{"operations": {batch}, "message": "Done."}}"#),
        format!("<think>\n{}\n</think>\nSure, {{here}}:\n```json\n{batch}\n```\nAnything else?", delete("end")),
    ];
    for reply in wrappings {
        let (answer, asked) = ask([Response::new(reply)]);
        assert!(answer.unwrap().proposal().unwrap().report().to_string().starts_with("removed task \"Check credit\""));
        assert!(asked.len() == 1 && asked[0].contains("Check credit") && asked[0].ends_with("drop the check"));
    }
}

#[test]
fn a_refused_batch_goes_back_with_its_exact_problem() {
    let (answer, asked) = ask([delete("chek"), delete("check")].map(Response::new));
    assert_eq!(answer.unwrap().calls(), 2);
    assert!(
        asked[1].contains("no element has the id `chek`; the nearest: task \"Check credit\" (check)"),
        "{}",
        asked[1]
    );
}

#[test]
fn there_are_three_attempts_in_all() {
    let (outcome, asked) = ask([Response::new(delete("chek"))]);
    assert!(matches!(outcome, Err(AssistantError::Unusable { calls: 3, last: Rejection::Refused(_), .. })));
    assert_eq!(asked.len(), 3);
}

#[test]
fn a_new_loose_end_goes_back_and_stands_if_the_model_insists() {
    let (answer, asked) = ask([Response::new(delete("f2"))]);
    assert!(asked[1].contains("end event (end) cannot be reached"), "{}", asked[1]);
    assert_eq!(answer.unwrap().proposal().unwrap().report().problems().len(), 1);
}

#[test]
fn a_cut_off_reply_is_never_completed_by_guesswork() {
    let whole = delete("check");
    for reply in [Response::new(&whole[..whole.len() - 1]), Response::new(&whole).with_stop(StopReason::Truncated)] {
        assert!(matches!(ask([reply]).0, Err(AssistantError::Unusable { last: Rejection::CutOff, .. })));
    }
}

#[test]
fn an_answer_without_operations_proposes_nothing() {
    let answer = ask([Response::new(r#"{"operations": [], "message": "There is no such step."}"#)]).0.unwrap();
    assert!(answer.proposal().is_none() && answer.text() == "There is no such step.");
}

#[test]
fn a_refusal_is_not_retried() {
    let (outcome, asked) = ask([Response::new("No.").with_stop(StopReason::Refused)]);
    assert!(matches!(outcome, Err(AssistantError::Declined(_))) && asked.len() == 1);
}

#[test]
fn a_part_of_a_reply_is_never_taken_for_the_whole() {
    let batch = delete("check");
    let replies = [
        format!("{batch}\n{}", delete("end")),
        format!("{batch}\n[{{\"function\": \"del"),
        format!("<think>\n{batch}\nno, wait"),
        format!("First: {batch}\nThen: {}", delete("end")),
        format!(r#"{{"action": "ask", "message": "Shall I?", "operations": {batch}}}"#),
        r#"[{"type": "task", "label": "All that is left"}]"#.to_owned(),
        r#"{"action": "edit", "outline": {"process": [{"type": "task", "label": "All that is left"}]}}"#.to_owned(),
        format!(r#"{{"message": "Deleted.", "ops": {batch}}}"#),
    ];
    for reply in replies {
        assert!(matches!(ask([Response::new(&reply)]).0, Err(AssistantError::Unusable { .. })), "{reply}");
    }
}
