//! A host's own checks in an editor: policies, excuses and fixes.

mod support;

use bpmn_edit::{EditError, Editor};
use bpmn_ir::{Check, Fix, Model, Policy, Problem, Severity, Task};
use serde_json::json;
use support::*;

/// Finds tasks with one label. For each it offers the labels that its `next` attribute lists.
struct Bans(&'static str, Severity);

impl Check for Bans {
    fn check(&self, model: &Model) -> Vec<Problem> {
        let banned = model.all::<Task>().filter(|task| task.label() == Some(self.0));
        banned.map(|task| Problem::new(self.0, self.1, task.element(), format!("{task} is banned"))).collect()
    }

    fn fixes(&self, model: &Model, problem: &Problem) -> Vec<Fix> {
        let task = model.get(problem.culprit()).unwrap();
        let id = task.id().unwrap();
        let fix = |label: &str| match label {
            "malformed" => Fix::new(label).with_operation("no_such_function", json!({})),
            "failing" => Fix::new(label).with_operation("delete_element", json!({"element_id": "nowhere"})),
            _ => Fix::new(format!("{id}: {label}")).with_operation("update_element", relabel(id, label)),
        };
        task.attribute("next").into_iter().flat_map(str::split_whitespace).map(fix).collect()
    }
}

fn relabel(id: &str, label: &str) -> serde_json::Value {
    json!({"new_element": {"id": id, "label": label}})
}

fn editor(tasks: &str) -> Editor {
    let boxed: Box<dyn Check> = Box::new(Bans("bad", Severity::Error));
    process(tasks).with_check(boxed).with_check(Bans("poor", Severity::Warning))
}

fn titles(fixes: &[Fix]) -> Vec<&str> {
    fixes.iter().map(Fix::title).collect()
}

#[test]
fn a_policy_grades_and_silences_by_rule_and_by_element() {
    let tasks =
        "<task id='a' name='bad'/><subProcess id='s'><task id='b' name='bad'/><task id='c' name='poor'/></subProcess>";
    for (policy, expected) in [
        (Policy::new(), "a:error b:error c:warning"),
        (Policy::new().with_severity("bad", Severity::Warning), "a:warning b:warning c:warning"),
        (Policy::new().ignoring("bad"), "c:warning"),
        (Policy::new().ignoring_at("bad", "a"), "b:error c:warning"),
        (Policy::new().ignoring_at("bad", "s"), "a:error c:warning"),
        (Policy::new().ignoring_all_at("s"), "a:error"),
        (Policy::new().ignoring_all().with_severity("bad", Severity::Error), ""),
    ] {
        let problems = editor(tasks).with_policy(policy).check();
        let found: Vec<_> = problems.iter().map(|it| format!("{}:{}", it.elements()[0], it.severity())).collect();
        assert_eq!(found.join(" "), expected);
    }
}

#[test]
fn a_policy_decides_what_blocks_an_edit() {
    let policy = Policy::new().ignoring("bad").with_severity("poor", Severity::Error);
    let mut editor = editor("<task id='a'/>").with_policy(policy);
    assert!(editor.call_tool("update_element", &relabel("a", "bad")).unwrap().report().problems().is_empty());
    assert!(matches!(editor.call_tool("update_element", &relabel("a", "poor")), Err(EditError::Problems(_))));
}

#[test]
fn a_fix_that_fails_does_not_help_or_adds_a_problem_is_not_offered() {
    let editor = editor("<task id='a' name='bad' next='malformed failing bad poor good fine'/>");
    let before = text(&editor);
    assert_eq!(titles(editor.check_with_fixes()[0].fixes()), ["a: good", "a: fine"]);
    assert_eq!(text(&editor), before);
    assert!(editor.check()[0].fixes().is_empty());

    let lenient = editor.with_policy(Policy::new().ignoring("poor"));
    assert_eq!(titles(lenient.check_with_fixes()[0].fixes()), ["a: poor", "a: good", "a: fine"]);
}

#[test]
fn a_chosen_fix_is_one_step() {
    let mut editor = editor("<task id='a' name='bad' next='good fine'/>");
    let before = text(&editor);
    let problems = editor.check_with_fixes();
    editor.fix(&problems[0].fixes()[1]).unwrap();
    assert_eq!(text(&editor), before.replace("'bad'", "'fine'"));
    editor.undo().unwrap();
    assert_eq!(text(&editor), before);
}

#[test]
fn fix_all_takes_the_fixes_with_no_alternative_as_one_step() {
    let mut editor = editor(
        "<task id='a' name='bad' next='poor good'/><task id='b' name='bad' next='good fine'/>
         <task id='c' name='poor' next='good'/><task id='d' name='bad'/>",
    );
    let before = text(&editor);
    assert_eq!(titles(&editor.fix_all().unwrap().0), ["a: good", "c: good"]);
    assert_eq!(editor.check().iter().map(|problem| &problem.elements()[0]).collect::<Vec<_>>(), ["b", "d"]);

    let (fixes, outcome) = editor.fix_all().unwrap();
    assert!(fixes.is_empty() && outcome.changes().is_empty());
    editor.undo().unwrap();
    assert_eq!(text(&editor), before);
    assert!(editor.undo().is_none());
}

#[test]
fn a_refusal_offers_fixes_too() {
    let refusal = editor("<task id='a' next='good'/>").call_tool("update_element", &relabel("a", "bad"));
    let Err(EditError::Problems(problems)) = refusal else { panic!("a new error should block") };
    assert_eq!(titles(problems[0].fixes()), ["a: good"]);
}

#[test]
fn an_excused_error_is_reported_and_does_not_block() {
    /// Blocks only in a model that had no fault.
    struct Forgiving(Bans);

    impl Check for Forgiving {
        fn check(&self, model: &Model) -> Vec<Problem> {
            self.0.check(model)
        }

        fn excuses(&self, before: &Model, _: &Problem) -> bool {
            !self.check(before).is_empty()
        }
    }

    let spoil = |other: &str| {
        let tasks = format!("<task id='a'/><task id='b' name='{other}'/>");
        let mut editor = process(&tasks).with_check(Forgiving(Bans("bad", Severity::Error)));
        editor.call_tool("update_element", &relabel("a", "bad"))
    };
    assert!(matches!(spoil("good"), Err(EditError::Problems(_))));
    assert_eq!(spoil("bad").unwrap().report().problems()[0].elements(), ["a"]);
}

#[test]
fn a_batch_past_the_limit_is_refused_and_fixing_all_is_not() {
    let mut editor =
        editor(&(0..102).map(|at| format!("<task id='t{at}' name='bad' next='good'/>")).collect::<String>());
    editor = editor.with_max_operations(1);
    let call = json!({"function": "update_element", "arguments": relabel("t0", "x")});
    let error = editor.apply(&editor.parse_batch(&json!([call, call]).to_string()).unwrap()).unwrap_err();
    assert_eq!(error.to_string(), "the batch has 2 operations, more than the limit of 1; split it");
    assert_eq!(editor.check_with_fixes().iter().filter(|problem| !problem.fixes().is_empty()).count(), 100);
    assert_eq!(editor.fix_all().unwrap().0.len(), 102);
}

#[test]
fn a_proposal_fits_no_other_model() {
    let [mut one, mut other] = ["a", "b"].map(|label| editor(&format!("<task id='t' name='{label}'/>")));
    let call = json!({"function": "update_element", "arguments": relabel("t", "x")});
    let proposal = one.propose(one.parse_batch(&call.to_string()).unwrap()).unwrap();
    assert_eq!(other.accept(&proposal).unwrap_err(), EditError::Stale);
    assert!(Editor::new(one.model().clone()).accept(&proposal).is_ok());
}

#[test]
fn a_hosts_own_error_comes_back_to_it() {
    use bpmn_ir::ModelError;
    let failed = editor("").edit(|_| Err(ModelError::host(std::fmt::Error)));
    let Err(EditError::Model(ModelError::Host(error))) = failed else { panic!("{failed:?}") };
    assert_eq!(error.downcast_ref(), Some(&std::fmt::Error));
}
