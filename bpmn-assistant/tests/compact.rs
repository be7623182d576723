//! The commands of small models, read the way that they are meant.

mod support;

use bpmn_assistant::{Answer, AnswerKind};
use bpmn_edit::Editor;
use bpmn_ir::Model;
use bpmn_llm::{Capabilities, Scripted};
use bpmn_validate::{Soundness, Verdict};
use fastrand::Rng;
use serde_json::{Value, json};
use support::{ask, checked, editor, flow, script};

fn small(reply: Value) -> Scripted {
    script([reply]).with_capabilities(Capabilities::default().with_schema(true).with_small_model(true))
}

fn chain() -> Editor {
    let task = |label| json!({"type": "task", "label": label});
    editor(
        json!([{"type": "startEvent"}, task("Pick"), task("Pack"), task("Weigh"), task("Ship"), {"type": "endEvent"}]),
    )
}

fn told(mut editor: Editor, request: &str, edits: Value) -> (String, Answer) {
    let answer = ask(&small(json!({"edits": edits})), &mut editor, request).unwrap();
    (flow(&editor).replace("startEvent start | ", "").replace(" | endEvent end", ""), answer)
}

fn after(edits: Value) -> String {
    told(chain(), "pick, pack, weigh, ship, end", edits).0
}

#[test]
fn a_later_command_names_what_an_earlier_one_made() {
    let edits = json!([
        {"op": "add", "new": ["Wrap", "Tape"], "after": "Pack"},
        {"op": "rename", "name": "Pick", "to": "Fetch"},
        {"op": "move", "step": "Fetch", "before": "Tape"},
    ]);
    assert_eq!(after(edits), "Pack | Wrap | Fetch | Tape | Weigh | Ship");
}

#[test]
fn steps_are_brought_together_before_they_run_in_parallel() {
    let flow = after(json!([{"op": "parallel", "steps": ["Ship", "Pack"]}]));
    assert_eq!(flow, "Pick | parallelGateway gateway | parallel: | Pack | parallel: | Ship | join gateway 2 | Weigh");
}

#[test]
fn a_decision_that_restates_what_follows_does_not_double_it() {
    let branches = json!([{"when": "yes", "new": ["Weigh"], "then": "continue"}, {"when": "no", "new": ["Guess"], "then": "continue"}]);
    let flow = after(json!([{"op": "add_decision", "after": "Pack", "question": "Scale?", "branches": branches}]));
    assert_eq!(flow, "Pick | Pack | exclusiveGateway Scale? | branch yes: | Weigh | branch no: | Guess | Ship");
}

#[test]
fn before_a_merge_means_on_every_way_in() {
    let back = json!([{"condition": "no", "next": "pack"}, {"condition": "yes"}]);
    let looping = editor(json!([
        {"type": "startEvent"}, {"type": "task", "id": "pack", "label": "Pack"},
        {"type": "exclusiveGateway", "label": "Shut?", "branches": back}, {"type": "endEvent"}
    ]));
    let (flow, _) = told(looping, "fold first", json!([{"op": "add", "new": ["Fold"], "before": "Pack"}]));
    assert!(flow.starts_with("Fold | Pack | exclusiveGateway Shut? | branch no: goto Fold"), "{flow}");
}

#[test]
fn a_reply_that_names_a_step_that_is_not_there_changes_nothing() {
    for (request, name) in [("Remove 'Send fax'", "Send fax"), ("we send no fax any more", "Missing: Send fax")] {
        let (flow, answer) = told(chain(), request, json!([{"action": "delete", "steps": ["Weigh", name]}]));
        assert_eq!((answer.kind(), answer.text()), (AnswerKind::Answer, "The diagram has no \"Send fax\"."));
        assert_eq!(flow, "Pick | Pack | Weigh | Ship");
    }
}

#[test]
fn a_step_that_is_picked_in_place_of_a_quoted_one_stays() {
    let script = small(json!({"edits": [{"op": "delete", "steps": ["Weigh"]}]})).with_text(r#"{"answer": "No."}"#);
    assert!(ask(&script, &mut chain(), "Remove 'Send fax'").unwrap().proposal().is_none());
    assert!(support::told(&script, 1).contains("leaves out the part of the request about \"Send fax\""));
}

#[test]
fn the_words_of_a_request_do_not_change_what_is_offered() {
    let schema = |request| {
        let script = small(json!({"answer": "Yes."}));
        ask(&script, &mut chain(), request).unwrap();
        script.requests()[0].schema().unwrap().to_string()
    };
    for request in ["Who packs?", "only pack if needed", "split it after the weighing", "Het wegen is na het inpakken"]
    {
        assert_eq!(schema(request), schema("x"), "{request}");
    }
}

#[test]
fn an_empty_reply_is_corrected() {
    for empty in [json!({"edits": []}), json!({"answer": " "}), json!({"ask": ""})] {
        let script = small(empty).with_text(r#"{"answer": "Yes."}"#);
        assert_eq!(ask(&script, &mut chain(), "?").unwrap().calls(), 2);
    }
}

#[test]
fn a_sketch_keeps_equal_waits_and_gets_their_lengths_right() {
    let wait = json!({"wait": "Teig ruht", "duration": "1.5 hours"});
    let bake = json!({"do": "Backen", "timeout": {"after": "zu lange", "duration": "none", "do": "Prüfen"}});
    let steps = json!([wait, {"do": "Kneten"}, wait, wait, {"do": "Kneten"}, bake, {"wait": "Kunde kommt", "duration": "none"}]);
    let mut editor = checked(Model::new());
    ask(&small(json!({"process": {"title": "T", "start": "S", "steps": steps, "end": "E"}})), &mut editor, "Brot")
        .unwrap();
    let expected = "startEvent S | intermediateCatchEvent Teig ruht timer PT1H30M | Kneten | \
        intermediateCatchEvent Teig ruht 2 timer PT1H30M | Kneten 2 | Backen | \
        intermediateCatchEvent Kunde kommt conditional | endEvent E";
    assert!(flow(&editor).ends_with(expected), "{}", flow(&editor));
}

#[test]
fn a_long_description_gets_no_time_that_it_does_not_state() {
    let wait = |label, duration| json!({"wait": label, "duration": duration});
    let steps = json!([wait("Ruhe", "1.5 hours"), wait("Drei Tage", "3 days"), wait("Zusage", "1 day")]);
    let (script, mut editor) =
        (small(json!({"process": {"title": "T", "start": "S", "steps": steps, "end": "E"}})), checked(Model::new()));
    ask(&script, &mut editor, &format!("Er ruht 1,5 Stunden, dann drei Tage. {}", "Und so weiter. ".repeat(15)))
        .unwrap();
    let flow = flow(&editor);
    assert!(
        ["Ruhe timer PT1H30M", "Drei Tage timer P3D", "Zusage conditional"].iter().all(|part| flow.contains(part)),
        "{flow}"
    );
}

#[test]
fn the_schema_offers_the_elements_that_exist_and_the_prompt_starts_the_same_for_all() {
    let request = |mut editor: Editor| {
        let script = small(json!({"answer": "Yes."}));
        ask(&script, &mut editor, "Add \"Seal\"").unwrap();
        script.requests().remove(0)
    };
    let (one, other) = (request(chain()), request(editor(json!([{"type": "task", "label": "Bake"}]))));
    assert_eq!(
        one.schema().unwrap().value()["$defs"]["activity"]["anyOf"][0]["enum"],
        json!(["Pack", "Pick", "Seal", "Ship", "Weigh", "The new step"])
    );
    let fixed = one.fixed_messages();
    assert!(fixed > 0 && (one.system(), &one.messages()[..fixed]) == (other.system(), &other.messages()[..fixed]));
}

fn random_parts(rng: &mut Rng, depth: u8, least: usize) -> Value {
    let part = |_| {
        let (label, who) = (format!("Step {}", rng.u8(..20)), ["Clerk", "clerk", "Bank"][rng.usize(..3)]);
        match rng.u8(..if depth == 0 { 5 } else { 9 }) {
            0 => json!({"do": label, "by": who}),
            1 => json!({"do": label, "by": who, "timeout": {"after": "2 days", "do": "Chase"}}),
            2 => json!({"wait": label}),
            3 => json!({"send": label, "to": who}),
            4 => json!({"receive": label, "from": who}),
            5 => json!({"parallel": [random_parts(rng, depth - 1, 1), random_parts(rng, depth - 1, 1)]}),
            6 => json!({"repeat": random_parts(rng, depth - 1, 1), "until": label}),
            _ => {
                let branch = |when| {
                    let then = if rng.bool() { "end" } else { "continue" };
                    json!({"when": when, "steps": random_parts(rng, depth - 1, 0), "then": then})
                };
                json!({"if": label, "branches": (["yes", "no"].map(branch))})
            }
        }
    };
    (0..least + usize::from(depth) + 1).map(part).collect()
}

#[test]
fn whatever_process_a_small_model_sketches_is_sound() {
    for seed in 0..40 {
        let steps = random_parts(&mut Rng::with_seed(seed), 2, 0);
        let reply = json!({"process": {"title": "T", "start": "S", "steps": steps, "end": "E"}});
        let mut editor = checked(Model::new());
        let answer = ask(&small(reply.clone()), &mut editor, "draw").unwrap_or_else(|error| panic!("{error}\n{reply}"));
        assert_eq!(
            (answer.kind(), Soundness::new().analyze(editor.model()).verdict()),
            (AnswerKind::Creation, Verdict::Sound)
        );
    }
}

#[test]
fn a_new_name_is_spelled_as_quoted_and_a_forgotten_one_is_asked_for() {
    let (added, _) =
        told(chain(), "add \"tape a box\" after packing", json!([{"op": "add", "new": ["Tape box"], "after": "Pack"}]));
    assert!(added.contains("Pack | tape a box"), "{added}");

    let (delete, add) =
        (json!({"op": "delete", "steps": ["Weigh"]}), json!({"op": "add", "new": ["Seal"], "after": "Pack"}));
    let script = small(json!({"edits": [delete]})).with_text(json!({"edits": [add]}).to_string());
    let mut editor = chain();
    assert_eq!(ask(&script, &mut editor, "drop the weighing and add \"Seal\"").unwrap().calls(), 2);
    assert!(flow(&editor).contains("Pack | Seal | Ship"));
}

#[test]
fn no_step_is_pulled_across_a_decision_to_run_in_parallel() {
    let mut editor = chain();
    let last = json!({"first_id": editor.model().all::<bpmn_ir::Task>().last().unwrap().id()});
    editor.call_tool("make_optional", &last).unwrap();
    let script =
        small(json!({"edits": [{"op": "parallel", "steps": ["Pick", "Ship"]}]})).with_text(r#"{"answer": "No."}"#);
    assert!(ask(&script, &mut editor, "pick and ship at once").unwrap().proposal().is_none());
    assert!(support::told(&script, 1).contains("a gateway lies between"));
}

#[test]
fn a_named_branch_narrows_the_place_and_an_emptied_decision_goes() {
    let decision = || {
        let branches =
            json!([{"condition": "heavy", "path": [{"type": "task", "label": "Weigh"}]}, {"condition": "light"}]);
        let gateway = json!({"type": "exclusiveGateway", "has_join": true, "branches": branches});
        editor(json!([{"type": "startEvent"}, gateway, {"type": "task", "label": "Ship"}, {"type": "endEvent"}]))
    };
    let (flow, _) = told(
        decision(),
        "stamp light ones before shipping",
        json!([{"op": "add", "new": ["Stamp"], "end_of_branch": {"gateway": "gateway", "branch": "light"}}]),
    );
    assert!(flow.contains("branch light: | Stamp | join"), "{flow}");
    assert_eq!(told(decision(), "no weighing", json!([{"op": "delete", "steps": ["Weigh"]}])).0, "Ship");
}

#[test]
fn a_long_description_must_be_drawn_and_a_long_question_need_not() {
    for (end, may_ask) in [(".", false), ("?", true)] {
        let script = bpmn_llm::Scripted::new().with_text(r#"{"ask": "What?"}"#);
        let assistant = bpmn_assistant::Assistant::new(script.clone()).with_style(bpmn_assistant::Style::Compact);
        let (mut editor, text) =
            (bpmn_edit::Editor::new(Default::default()), "* The clerk does one thing\n".repeat(8) + end);
        pollster::block_on(assistant.request(&mut editor, &text).send()).unwrap();
        let schema = script.requests()[0].schema().unwrap().to_string();
        assert_eq!((schema.contains(r#""ask""#), schema.contains(r#""minItems":8"#)), (may_ask, true));
    }
}
