//! Soundness in the ready-made editor: what it refuses, what it lets pass, and the fixes that it offers.

mod support;

use bpmn::edit::{EditError, Editor};
use bpmn::ir::{Check, Gateway, Kind, Problem};
use bpmn::validate::{Soundness, Verdict};
use serde_json::{Value, json};
use support::{bytes, call, case, files, flows, text};

fn article() -> Editor {
    bpmn::editor(bpmn::xml::read(&bytes("../examples/article.bpmn")).unwrap())
}

fn retype(id: &str, kind: &str) -> Value {
    json!({"new_element": {"id": id, "type": kind}})
}

fn of_outline(process: Value) -> Editor {
    let outline = bpmn::ir::outline::Outline::parse(&json!({"process": process}).to_string(), &Default::default());
    bpmn::editor(bpmn::drawn(outline.unwrap().to_model(&Default::default()).unwrap(), &Default::default()).unwrap())
}

fn found(editor: &Editor, rule: &str) -> Vec<Problem> {
    editor.check_with_fixes().into_iter().filter(|problem| problem.rule() == rule).collect()
}

fn titles(problem: &Problem) -> Vec<&str> {
    problem.fixes().iter().map(|fix| fix.title()).collect()
}

fn verdict(editor: &Editor) -> Verdict {
    Soundness::new().analyze(editor.model()).verdict()
}

#[test]
fn an_edit_that_adds_a_deadlock_is_refused_with_its_run_and_fixes() {
    let mut editor = article();
    let before = text(&editor);
    let Err(EditError::Problems(problems)) = call(&mut editor, "update_element", retype("fork", "exclusiveGateway"))
    else {
        panic!("the edit was not refused")
    };
    assert_eq!(
        (problems.len(), problems[0].rule(), problems[0].elements()),
        (1, "deadlock", &["join", "fork"].map(String::from)[..])
    );
    assert!(problems[0].to_string().contains(r#""Good enough?" takes "accepted""#), "{}", problems[0]);
    assert_eq!(titles(&problems[0]).len(), 2);
    assert_eq!(text(&editor), before);
}

#[test]
fn a_decision_keeps_its_meaning_so_its_deadlock_has_one_fix() {
    let mut editor = case("validate-deadlock");
    let before = text(&editor);
    assert_eq!(titles(&found(&editor, "deadlock")[0]), ["make parallel gateway (both) exclusive"]);
    editor.fix_all().unwrap();
    assert_eq!(
        (editor.model().find("both").unwrap().kind(), verdict(&editor)),
        (Kind::ExclusiveGateway, Verdict::Sound)
    );
    editor.undo();
    assert_eq!(text(&editor), before);
}

#[test]
fn in_a_process_that_was_unsound_a_new_deadlock_is_told_but_not_refused() {
    let mut editor = case("validate-deadlock");
    let gateway = json!({"element": {"type": "parallelGateway", "id": "first"}, "before_id": "which"});
    call(&mut editor, "add_element", gateway).unwrap();
    let outcome = call(&mut editor, "connect", json!({"source_id": "tea", "target_id": "first"})).unwrap();
    assert!(outcome.report().problems().iter().any(|problem| problem.rule() == "deadlock"));
}

#[test]
fn one_fix_mends_a_deadlock_and_the_one_that_it_hid() {
    let decision = |id: &str| {
        let branch =
            |name: &str| json!({"condition": name, "path": [{"type": "task", "label": format!("{id} {name}")}]});
        json!({"type": "exclusiveGateway", "id": id, "label": "Which?", "has_join": true, "branches": [branch("a"), branch("b")]})
    };
    let mut editor =
        of_outline(json!([{"type": "startEvent"}, decision("one"), decision("two"), {"type": "endEvent"}]))
            .with_problems_allowed(true);
    for join in ["one-join", "two-join"] {
        call(&mut editor, "update_element", retype(join, "parallelGateway")).unwrap();
    }
    let (fixes, _) = editor.fix_all().unwrap();
    assert_eq!((fixes[0].operations().len(), verdict(&editor)), (2, Verdict::Sound));
}

#[test]
fn branches_that_run_into_a_task_get_a_join() {
    let mut editor = article();
    call(
        &mut editor,
        "add_element",
        json!({"element": {"type": "task", "id": "log", "label": "Log"}, "after_id": "join"}),
    )
    .unwrap();
    let batch = json!([
        {"function": "redirect_branch", "arguments": {"branch_condition": "Flow_8", "next_id": "log"}},
        {"function": "redirect_branch", "arguments": {"branch_condition": "Flow_9", "next_id": "log"}},
        {"function": "delete_element", "arguments": {"element_id": "join"}},
    ]);
    editor.apply(&editor.parse_batch(&batch.to_string()).unwrap()).unwrap();
    let problem = found(&editor, "unsafe").remove(0);
    editor.fix(&problem.fixes()[0]).unwrap();
    assert!(flows(editor.model()).contains("announce>fork-join fork-join>log"), "{}", flows(editor.model()));
    assert_eq!(verdict(&editor), Verdict::Sound);
}

#[test]
fn an_edit_that_cannot_alter_behaviour_is_not_searched() {
    let mut editor = case("validate-deadlock");
    let mut searched = |function: &str, arguments: Value| {
        let outcome = call(&mut editor, function, arguments).unwrap();
        !Soundness::new().check_changes(editor.model(), outcome.changes()).is_empty()
    };
    assert!(!searched(
        "update_element",
        json!({"new_element": {"id": "tea", "label": "Steep", "documentation": "Hot"}})
    ));
    assert!(!searched("update_branch", json!({"branch_condition": "Hot", "condition": "Warm", "expression": "cold"})));
    assert!(!searched(
        "add_element",
        json!({"element": {"type": "textAnnotation", "text": "Green"}, "after_id": "tea"})
    ));
    assert!(searched("delete_element", json!({"element_id": "tea"})));
}

#[test]
#[ignore = "needs BPMN_CORPUS to name a folder of BPMN files"]
#[allow(clippy::print_stdout, reason = "the counts are the result")]
fn flipped_gateways_on_a_corpus_get_a_fix() {
    let (mut deadlocks, mut mended) = (0, 0);
    for path in files(std::env::var("BPMN_CORPUS").unwrap().as_ref()) {
        let Ok(model) = bpmn::xml::read(&std::fs::read(&path).unwrap()) else { continue };
        // The largest files are generated, and would outweigh all others.
        let gateways: Vec<_> =
            model.all::<Gateway>().take(20).map(|gateway| (gateway.handle(), gateway.kind())).collect();
        let mut editor = bpmn::editor(model).with_problems_allowed(true);
        if verdict(&editor) != Verdict::Sound {
            continue;
        }
        for (gateway, kind) in gateways {
            let other = if kind == Kind::ParallelGateway { Kind::ExclusiveGateway } else { Kind::ParallelGateway };
            editor.edit(|tx| tx.retype(gateway, other).map(drop)).unwrap();
            let found = found(&editor, "deadlock");
            let mends = |fix| {
                let is_applied = editor.fix(fix).is_ok();
                let is_sound = verdict(&editor) == Verdict::Sound;
                is_applied && editor.undo().is_some() && is_sound
            };
            let is_mended = found.iter().flat_map(Problem::fixes).any(mends);
            if !found.is_empty() && !is_mended {
                println!("{}: {}", path.display(), found[0]);
            }
            (deadlocks, mended) = (deadlocks + usize::from(!found.is_empty()), mended + usize::from(is_mended));
            editor.undo();
        }
    }
    println!("{mended} of {deadlocks} deadlocks have a fix that restores soundness");
    assert!(deadlocks > 0 && mended * 5 >= deadlocks * 4);
}

/// Returns the severities of a rule's findings in two pools, where `reply` in the second sends to `wait` in the first.
fn severities_with_partner(rule: &str, runs: [bool; 2], ours: &str, theirs: &str) -> Vec<bpmn::ir::Severity> {
    let flows = |chains: &str| -> String {
        let pairs = chains.split(' ').filter_map(|pair| pair.split_once('>'));
        pairs.map(|(from, to)| format!("<sequenceFlow sourceRef='{from}' targetRef='{to}'/>")).collect()
    };
    let xml = format!(
        "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'>\
         <collaboration><messageFlow sourceRef='reply' targetRef='wait'/></collaboration>\
         <process id='us' isExecutable='{}'><startEvent id='s'/><receiveTask id='wait'/><eventBasedGateway id='race'/>\
         <intermediateCatchEvent id='later'><timerEventDefinition/></intermediateCatchEvent>{}</process>\
         <process id='them' isExecutable='{}'><startEvent id='s2'/><exclusiveGateway id='x'/><sendTask id='reply'/>\
         <parallelGateway id='both'/><endEvent id='e2'/>{}</process></definitions>",
        runs[0],
        flows(ours),
        runs[1],
        flows(theirs),
    );
    let problems = Soundness::new().check(&bpmn::xml::read_str(&xml).unwrap());
    problems.iter().filter(|problem| problem.rule() == rule).map(|problem| problem.severity()).collect()
}

#[test]
fn a_wait_for_a_sketched_partner_is_only_a_warning() {
    use bpmn::ir::Severity::{Error, Warning};
    let (loose, sometimes, polls) = ("s2>e2", "s2>x x>reply x>e2", "s>race race>wait race>later later>race");
    let cases = [
        ("deadlock", [true, false], "s>wait", loose, Warning),
        ("deadlock", [true, false], "s>wait", sometimes, Warning),
        ("deadlock", [false, true], "s>wait", sometimes, Warning),
        ("deadlock", [false, false], "s>wait", loose, Warning),
        ("livelock", [true, false], polls, loose, Warning),
        ("livelock", [true, true], polls, loose, Error),
        ("deadlock", [true, true], "s>wait", loose, Error),
        ("deadlock", [false, false], "s>wait", sometimes, Error),
        ("deadlock", [true, false], "s>wait", "s2>reply reply>x x>both x>both", Error),
    ];
    for (rule, runs, ours, theirs, severity) in cases {
        assert_eq!(severities_with_partner(rule, runs, ours, theirs), [severity], "{runs:?} {ours} {theirs}");
    }
}

#[test]
fn tokens_that_multiply_use_up_the_budget_in_few_states() {
    let loops = "<sequenceFlow sourceRef='t' targetRef='t'/>".repeat(100);
    let xml = format!(
        "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'><process><startEvent id='s'/><task id='t'/>\
         <sequenceFlow sourceRef='s' targetRef='t'/>{loops}</process></definitions>"
    );
    let analysis = Soundness::new().analyze(&bpmn::xml::read_str(&xml).unwrap());
    assert_eq!(analysis.verdict(), Verdict::Unsound);
    assert!(analysis.states() < 5_000, "{}", analysis.states());
}
