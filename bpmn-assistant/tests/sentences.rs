//! Commands as sentences, and the choice among a language model's likeliest replies.

mod support;

use bpmn_assistant::{Answer, AnswerKind, Assistant, AssistantError, Conversation, Progress};
use bpmn_edit::Editor;
use bpmn_llm::{Candidate, Capabilities, Response, Scripted};
use serde_json::json;
use support::{ask, editor, flow};

fn small() -> Scripted {
    let capabilities = Capabilities::default().with_schema(true).with_grammar(true).with_small_model(true);
    Scripted::new().with_capabilities(capabilities)
}

fn shop() -> Editor {
    let task = |label| json!({"type": "task", "label": label});
    let refuse = json!([task("Refuse"), {"type": "endEvent", "label": "Refused"}]);
    editor(json!([
        {"type": "startEvent"}, task("Check"),
        {"type": "exclusiveGateway", "label": "Good?", "branches": [{"condition": "no", "path": refuse}, {"condition": "yes"}]},
        {"type": "parallelGateway", "branches": [[task("Pack")], [task("Bill")]]},
        task("Weigh"), task("Ship"), {"type": "endEvent", "label": "Done"}
    ]))
}

fn after(mut editor: Editor, sentences: &str) -> String {
    ask(&small().with_text(sentences), &mut editor, "x").unwrap_or_else(|error| panic!("{sentences}: {error}"));
    flow(&editor)
}

#[test]
fn each_sentence_does_what_it_says() {
    for (sentences, expected) in [
        (r#"Add "A" after "Pack", "Bill"."#, "join gateway 2 | A | Weigh"),
        (r#"Add "A" before "Pack", "Bill"."#, "A | parallelGateway"),
        (r#"Add "A" before "Refused", "Done"."#, "Refuse | A | endEvent Refused"),
        (r#"Add "A" between "Check" and "Refuse"."#, "branch no: | A | Refuse"),
        (r#"Add "A" as a user task at the end of branch "no" of "Good?"."#, "Refuse | userTask A | endEvent"),
        (r#"Add "A", "B" in parallel with "Pack", "Bill"."#, "Bill | parallel: | A | B | join gateway 2 | Weigh"),
        (r#"Add "A" in parallel with "Weigh", "Ship"."#, "parallel: | Weigh | Ship | parallel: | A | join"),
        (r#"Move "Weigh" in parallel with "Pack"."#, "Bill | parallel: | Weigh | join gateway 2 | Ship"),
        (r#"Add a wait of 1.5 hours before "Ship"."#, "Weigh | intermediateCatchEvent 1.5 hours timer PT1H30M | Ship"),
        (r#"Add a wait of 1 day before "Ship". Set timer "1 day" to 2 weeks."#, "2 weeks timer P14D | Ship"),
        (r#"Replace "Ship" with "A" as a manual task, "B"."#, "Weigh | manualTask A | B | endEvent"),
        (r#"Merge "Pack", "Bill" into "A"."#, "branch yes: | A | Weigh"),
        (r#"Run "Bill", "Pack" in sequence."#, "Bill | Pack | Weigh"),
        (r#"Run "Ship", "Weigh" in sequence."#, "join gateway 2 | Ship | Weigh | endEvent"),
        (r#"Run "Pack", "Bill", "Weigh" in parallel."#, "Bill | parallel: | Weigh | join gateway 2 | Ship"),
        (r#"Add "C" in parallel with "Pack". Run "Bill", "Pack" in sequence."#, "Bill | Pack | parallel: | C | join"),
        (r#"Wrap "Pack", "Bill" in sub-process "S"."#, "subProcess S | startEvent start 2 | parallelGateway"),
        (r#"Rename "Weigh" to "Ship". Rename "Ship" to "Post"."#, "Ship | Post"),
        (r#"Redirect branch "no" of "Good?" to "start"."#, "Refuse | goto Check"),
        (r#"Decide "Q?" after "Pack", "Bill": on "a" end as "Out"; on "b" carry on."#, "endEvent Out | branch b"),
        (
            r#"Make "Weigh" optional, asking "Q?": on "> 9" do it; on "<= 9" skip it and do "O". Rename branch "<= 9" of "Q?" to "few"."#,
            "branch > 9: | Weigh | branch few: | O",
        ),
        (
            r#"Make "Weigh" optional, asking "Q?": on "a" do it; on "b" skip it. Delete "Weigh". Add "N" at the start of branch "a" of "Q?"."#,
            "branch a: | N",
        ),
        (r#"Delete "Good?" but keep branch "yes"."#, "Check | parallelGateway"),
        (r#"Redirect branch "no" of "Good?" to "Check"."#, "Refuse | goto Check"),
        (
            r#"Add a branch to "Good?": on "odd" do "Cancel order" and end."#,
            "branch odd: | Cancel order | endEvent end",
        ),
        (r#"Add a branch to "Good?": on "odd" do "A" and go to "start"."#, "branch odd: | A | goto Check"),
        (r#"Add a branch to "Good?": on "odd" go to "Refused"."#, "branch odd: goto Refused"),
        (
            r#"Make "Weigh" optional, asking "Big?": on "big" do it; on "small" skip it and do "Guess"."#,
            "Big? | branch big: | Weigh | branch small: | Guess | join",
        ),
        (
            r#"Add "A" after "Weigh". Decide "Q?" after "The new step": on "a" go to "Weigh"; on "b" go to "Ship"."#,
            "Weigh | A | exclusiveGateway Q? | branch a: goto Weigh | branch b: goto Ship | Ship",
        ),
        (r#"If "Pack" fails, then end as "Lost"."#, "error | endEvent Lost terminate"),
        (r#"If "Ship" takes 3 days, let it run, then do "A" and carry on."#, "P3D non-interrupting | A | endEvent end"),
        (r#"Rename "Ship" to "Say \"go\"". Move "Say \"go\"" before "Weigh"."#, r"Say \go\ | Weigh"),
    ] {
        let flow = after(shop(), sentences);
        assert!(flow.contains(expected), "{sentences}: {flow}");
    }
}

#[test]
fn a_sentence_that_could_mean_several_changes_or_would_lose_a_part_is_refused() {
    for (sentences, cause) in [
        (r#"Delete branch "Ship" of "gateway"."#, "fits several branches"),
        (r#"Delete branch "no" of "gateway"."#, "has no branch"),
        (r#"Decide "Q?" after "start": on "a" do "Check", "Tell" and carry on; on "b" carry on."#, "can only go to it"),
        (r#"Decide "Q?" after "Weigh": on "a" do "Ship", "Tell" and end; on "b" carry on."#, "can only go to it"),
        (r#"Decide "Q?" after "Ship": on "bad" end; on "good" do "Bow" and end."#, "Done"),
        (r#"Add a branch to "Good?": on "odd" do "A" and carry on."#, "do not meet"),
        (r#"Add a wait of 0 days after "Ship"."#, "no length of time"),
    ] {
        let error = ask(&weighing(&[(sentences, 1.0)]), &mut shop(), "x").unwrap_err().to_string();
        assert!(error.contains(cause), "{sentences}: {error}");
    }
    assert_eq!(after(shop(), r#"Delete branch "no" of "Missing: Paid?"."#), flow(&shop()));
}

#[test]
fn a_new_step_is_in_the_lane_that_is_named_or_else_in_that_of_its_anchor() {
    let lanes = || {
        editor(json!({"lanes": [{"id": "a", "label": "Store"}, {"id": "b", "label": "Sales"}], "process": [
            {"type": "startEvent", "lane_id": "a"}, {"type": "task", "label": "Pack"},
            {"type": "task", "label": "Bill", "lane_id": "b"}, {"type": "endEvent"}
        ]}))
    };
    for (sentences, expected) in [
        (r#"Add "A" after "Pack"."#, "A in Store"),
        (r#"Add "A" before "Bill"."#, "A in Sales"),
        (r#"If "Pack" fails, then do "A" by "Sales" and end."#, "A in Sales"),
        (r#"Assign "Pack" to "Sales"."#, "Pack in Sales"),
        (r#"Assign "Pack" to new lane "Robot"."#, "Pack in Robot"),
    ] {
        let flow = after(lanes(), sentences);
        assert!(flow.contains(expected), "{sentences}: {flow}");
    }
}

fn weighing(candidates: &[(&str, f64)]) -> Scripted {
    let listed = candidates.iter().map(|&(text, probability)| Candidate::new(text, probability));
    small().with_response(Response::new(candidates[0].0).with_candidates(listed.collect()))
}

fn choice(request: &str, candidates: &[(&str, f64)]) -> (Answer, String) {
    let mut editor = shop();
    (ask(&weighing(candidates), &mut editor, request).unwrap(), flow(&editor))
}

const IMPOSSIBLE: &str = r#"Run "Check", "Ship" in parallel."#;
const UNSURE: [(&str, f64); 3] =
    [(r#"Delete "Weigh"."#, 0.4), (r#"Delete "Ship"."#, 0.35), (r#"Delete "Check"."#, 0.2)];

#[test]
fn a_reply_that_cannot_be_carried_out_gives_way_to_the_next() {
    let (answer, flow) = choice("x", &[(IMPOSSIBLE, 0.55), (r#"Delete "Weigh"."#, 0.45)]);
    assert_eq!((answer.kind(), answer.calls(), flow.contains("Weigh")), (AnswerKind::Edit, 1, false));
    let error = ask(&weighing(&[(IMPOSSIBLE, 1.0)]), &mut shop(), "x").unwrap_err();
    assert!(matches!(error, AssistantError::Unusable { calls: 1, .. }), "{error}");
}

#[test]
fn a_reply_that_leaves_out_a_quoted_name_gives_way_too() {
    let both = r#"Delete "Weigh". Add "Seal" after "Ship"."#;
    let (_, flow) = choice("no weighing, and \"Seal\" last", &[(r#"Delete "Weigh"."#, 0.55), (both, 0.45)]);
    assert!(flow.contains("Ship | Seal"), "{flow}");
}

#[test]
fn replies_that_come_to_the_same_diagram_count_together() {
    let same = [r#"Add "A" after "Weigh"."#, r#"Add "A" before "Ship"."#, r#"Add "A" between "Weigh" and "Ship"."#];
    let (answer, flow) = choice("x", &[(r#"Delete "Ship"."#, 0.26), (same[0], 0.25), (same[1], 0.25), (same[2], 0.24)]);
    assert!(answer.kind() == AnswerKind::Edit && flow.contains("Weigh | A | Ship"), "{flow}");
}

#[test]
fn replies_that_differ_in_a_detail_do_not() {
    for [one, other] in [
        [
            r#"Decide "Q?" after "Weigh": on "a" end; on "b" carry on."#,
            r#"Decide "Q?" after "Weigh": on "a" carry on; on "b" end."#,
        ],
        [r#"If "Ship" takes 2 days, stop it, then end."#, r#"If "Ship" takes 2 hours, stop it, then end."#],
        [r#"Annotate "Ship" with "a"."#, r#"Annotate "Weigh" with "a"."#],
        ["Start over.", r#"Delete "Ship"."#],
    ] {
        assert_eq!(choice("x", &[(one, 0.45), (other, 0.45)]).0.kind(), AnswerKind::Question, "{one}");
    }
}

#[test]
fn an_unsure_model_asks_and_a_host_picks() {
    let mut editor = shop();
    let answer = ask(&weighing(&UNSURE), &mut editor, "x").unwrap();
    assert_eq!(answer.text(), "Which do you mean?\n1. Delete \"Weigh\".\n2. Delete \"Ship\".");
    assert_eq!((answer.kind(), flow(&editor)), (AnswerKind::Question, flow(&shop())));
    assert!((answer.readings()[1].probability() - 0.35).abs() < 1e-6);
    editor.accept(answer.readings()[1].proposal().unwrap()).unwrap();
    assert!(flow(&editor).contains("Weigh | endEvent"));

    let bold = Assistant::new(weighing(&UNSURE)).with_least_confidence(0.0);
    assert_eq!(pollster::block_on(bold.request(&mut shop(), "x").send()).unwrap().kind(), AnswerKind::Edit);
}

#[test]
fn in_a_stored_conversation_a_number_picks_a_reading_without_a_call() {
    let (assistant, mut editor, mut conversation) = (Assistant::new(weighing(&UNSURE)), shop(), Conversation::new());
    pollster::block_on(assistant.request(&mut editor, "x").with_conversation(&mut conversation).send()).unwrap();
    let mut conversation = serde_json::from_value(json!(conversation)).unwrap();
    let answer = pollster::block_on(assistant.request(&mut editor, "2").with_conversation(&mut conversation).send());
    editor.accept(answer.unwrap().proposal().unwrap()).unwrap();
    assert!(flow(&editor).contains("Weigh | endEvent"));
}

#[test]
fn an_answer_is_streamed_and_a_command_is_not() {
    for (reply, expected) in [("Answer: The \"store\" does.", "The \"store\" does."), (r#"Delete "Weigh"."#, "")] {
        let (assistant, mut editor, mut heard) = (Assistant::new(small().with_text(reply)), shop(), String::new());
        let listener = |progress| heard.extend(if let Progress::Text(text) = progress { Some(text) } else { None });
        pollster::block_on(assistant.request(&mut editor, "x").with_listener(listener).send()).unwrap();
        assert_eq!(heard, expected);
    }
}

#[test]
fn starting_over_asks_for_a_new_process() {
    let sketch = r#"{"process": {"title": "T", "start": "S", "steps": [{"do": "Bake"}], "end": "E"}}"#;
    let (script, mut editor) = (small().with_text("Start over.").with_text(sketch), shop());
    assert_eq!(ask(&script, &mut editor, "a bakery instead").unwrap().kind(), AnswerKind::Creation);
    assert!(flow(&editor).ends_with("startEvent S | Bake | endEvent E"), "{}", flow(&editor));
    assert!(script.requests()[1].schema().is_some() && !support::told(&script, 1).contains("Weigh"));
}

#[test]
fn a_step_that_an_excerpt_lacks_is_looked_for_once() {
    let tasks = (0..400)
        .map(|at| json!({"type": "task", "label": if at == 350 { "Weigh".into() } else { format!("Step {at}") }}));
    let script = small().with_text(r#"Delete "Missing: Weigh"."#).with_text(r#"Delete "Missing: Weigh crate"."#);
    let answer = ask(&script, &mut editor(tasks.collect()), "nicht mehr wiegen").unwrap();
    assert!(!support::told(&script, 0).contains("Weigh") && support::told(&script, 1).contains("\"Weigh\""));
    assert_eq!(answer.text(), "The diagram has no \"Weigh crate\".");
}

#[test]
fn a_timer_that_repeats_goes_on_repeating() {
    let daily = || {
        editor(
            json!([{"type": "startEvent", "label": "Daily", "timer": {"type": "cycle", "value": "R/P1D"}}, {"type": "endEvent"}]),
        )
    };
    assert!(after(daily(), r#"Rename "Daily" to "Every 2 days"."#).contains("R/P1D"));
    assert!(after(daily(), r#"Set timer "Daily" to 2 days."#).contains("R/P2D"));
}

#[test]
fn a_step_that_the_reply_itself_deleted_is_not_called_missing() {
    let candidates = [(r#"Delete "Ship". Add "Post" after "Ship"."#, 0.6), (r#"Replace "Ship" with "Post"."#, 0.4)];
    assert!(choice(r#"Put "Post" in place of "Ship""#, &candidates).1.contains("Weigh | Post"));
}

#[test]
fn an_unlikely_absence_does_not_hide_why_the_likely_reply_failed() {
    let script = weighing(&[(r#"Add a wait of 0 days after "Ship"."#, 0.9), (r#"Delete "Missing: A"."#, 0.04)]);
    assert!(ask(&script, &mut shop(), "x").unwrap_err().to_string().contains("no length of time"));
}
