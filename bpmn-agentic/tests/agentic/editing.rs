use bpmn_agentic::{AgenticElement, Profile, Reflection};
use bpmn_assistant::{Assistant, Style};
use bpmn_llm::Scripted;

use crate::*;

#[test]
fn an_update_keeps_the_other_keys_and_null_removes() {
    let mut editor = editor(triage(&[]));
    update(&mut editor, "check", json!({"trust": 60})).unwrap();
    let profile = |editor: &Editor| editor.model().find("check").unwrap().profile();
    assert_eq!(profile(&editor), Some(Profile::reflecting(Reflection::Own).with_trust(60)));
    update(&mut editor, "check", json!({"reflection": null})).unwrap();
    assert_eq!(profile(&editor), Some(Profile::default().with_trust(60)));
    update(&mut editor, "check", Value::Null).unwrap();
    assert_eq!(profile(&editor), None);
    (0..3).for_each(|_| _ = editor.undo());
    assert_eq!(bpmn_xml::write_string(editor.model()), TRIAGE);
}

#[test]
fn a_new_outline_drops_the_keys_that_it_leaves_out() {
    let mut model = triage(&[]);
    let (mut outline, _) = Outline::of(&model, &extensions()).unwrap();
    outline.step_mut("coder1").unwrap().extra.insert("agentic".into(), json!({"role": "coder"}));
    let mut tx = model.transaction().with_extensions(extensions());
    tx.replace_outline(&outline).unwrap();
    tx.commit();
    assert_eq!(new_lines(&triage(&[]), &model), [r#"<agentic:agentic role="coder" trustScore="0" />"#]);
}

#[test]
fn the_merge_follows_its_split() {
    let mut editor = editor(triage(&[]));
    update(&mut editor, "split", json!({"collaboration": "debate"})).unwrap();
    let merge =
        |editor: &Editor| editor.model().find("merge").unwrap().profile().map(|it| (it.collaboration(), it.strategy()));
    assert_eq!(merge(&editor), Some((Some(Mode::Debate), Some(Strategy::LeaderDriven))));
    update(&mut editor, "split", json!({"collaboration": "competition", "strategy": "fastest"})).unwrap();
    assert_eq!(merge(&editor), Some((Some(Mode::Competition), Some(Strategy::Fastest))));
    assert_eq!(editor.model().find("split").unwrap().profile().unwrap().strategy(), None);
}

#[test]
fn a_wrong_edit_is_refused_with_the_way_out() {
    let mut editor = editor(triage(&[]));
    for (id, profile, words) in [
        ("coder1", json!({"trust": "high"}), "trust: expected an integer"),
        ("coder1", json!({"trust": 101}), "expected at most 100"),
        ("split", json!({"collaboration": "vote"}), "is not one of voting, role, debate, competition"),
        ("merge", json!({"strategy": "fastest"}), "use `leader-driven` or `composed`"),
        ("reviewer", json!({"role": "worker"}), "error[agentic-manager]"),
        ("valid", json!({}), "error[agentic-host]"),
        ("repository", json!({}), "cannot be agentic"),
    ] {
        let error = update(&mut editor, id, profile).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
    assert_eq!(bpmn_xml::write_string(editor.model()), TRIAGE);
}

#[test]
fn the_assistant_edits_it_in_both_styles() {
    let full = r#"{"action": "edit", "operations": [{"function": "update_element", "arguments": {"new_element": {"id": "label", "agentic": {"reflection": "cross"}}}}]}"#;
    let compact = r#"{"edits": [{"op": "set", "name": "Label report", "agentic": {"reflection": "cross"}}]}"#;
    for (style, reply) in [(Style::Full, full), (Style::Compact, compact)] {
        let (script, mut editor) = (Scripted::new().with_text(reply), editor(triage(&[])));
        let assistant = Assistant::new(script.clone()).with_style(style);
        let answer =
            pollster::block_on(assistant.request(&mut editor, "Add cross reflection to labelling the report").send())
                .unwrap();
        editor.accept(answer.proposal().unwrap()).unwrap();
        assert_eq!(editor.model().find("label").unwrap().profile(), Some(Profile::reflecting(Reflection::Cross)));
        assert!(script.requests()[0].to_prompt().contains("most-complete"));
    }
}

#[test]
fn a_small_model_is_not_offered_it_for_other_requests() {
    let script = Scripted::new().with_text(r#"{"edits": [{"op": "delete", "steps": ["Label report"]}]}"#);
    let (assistant, mut editor) = (Assistant::new(script.clone()).with_style(Style::Compact), editor(triage(&[])));
    pollster::block_on(assistant.request(&mut editor, "Remove the labelling of the report").send()).unwrap();
    assert!(!script.requests()[0].to_prompt().contains("most-complete"));
}
