//! Alignments with small models, whose right values can be counted.

#[path = "../../bpmn-tokens/tests/support/mod.rs"]
mod support;

use bpmn_ir::Model;
use bpmn_replay::{Conformance, Log, Replayer};
use support::model;

fn tasks(names: &str) -> String {
    names.split(' ').map(|name| format!("<task id='{name}' name='{name}'/>")).collect()
}

/// `A`, then `B` and `C` side by side, then `D`.
fn fork() -> Model {
    model(&(tasks("A B C D") + "<parallelGateway id='f'/><parallelGateway id='j'/>[A f B j D] [f C j]"))
}

/// Each case is a row of activities. `A@2` happens in the second hour.
fn log(cases: &[&str]) -> Log {
    let event = |word: &str| match word.split_once('@') {
        Some((activity, hour)) => (activity.to_owned(), Some(hour.parse::<i64>().unwrap() * 3_600_000)),
        None => (word.to_owned(), None),
    };
    Log::from_cases(cases.iter().zip(1..).map(|(case, id)| (format!("c{id}"), case.split_whitespace().map(event))))
}

fn replay(model: &Model, cases: &[&str]) -> Conformance {
    Replayer::new().replay(model, &log(cases)).unwrap()
}

fn deviations<const N: usize>(model: &Model, cases: [&str; N]) -> [usize; N] {
    cases.map(|case| {
        let result = replay(model, &[case]);
        assert_eq!(result.undecided_cases(), 0);
        result.deviations()
    })
}

#[test]
fn each_extra_event_and_skipped_task_is_one_deviation() {
    assert_eq!(
        deviations(&fork(), ["A B C D", "A C B D", "A B D", "A B B C D", "B A C D", "A X B C D", ""]),
        [0, 0, 1, 1, 2, 1, 4]
    );
}

#[test]
fn the_report_has_the_deviations_the_unknown_and_the_waits() {
    let result = replay(&fork(), &["A@0 B@1 C@5 D@6", "A@0 B@3 D@4", "A@0 B@2 D@3", "A@0 B@2 C@3 D@4 D@5 d@6"]);
    let expected = r#"1 of 4 cases fit; 4 deviations in 3 cases (16 events, 3 variants)

Deviations:
  "C" was skipped: 2 times, in 2 cases: c2, c3
  "D" happened where the model does not allow it: 1 time, in 1 case: c4
  "d" is not in the model: 1 time, in 1 case: c4

Activities that match no step, and can be mapped or ignored:
  "d", 1 event; nearest: "D"
"#;
    assert!(result.to_string().starts_with(expected), "{result}");
    assert_eq!(result.nodes().iter().find(|node| node.id() == "C").unwrap().count(), 2);
    assert_eq!(result.paint()[0].caption(), "2 skipped");
}

#[test]
fn a_flow_waits_from_the_event_that_caused_it() {
    let result = replay(&fork(), &["A@0 B@1 C@5 D@7"]);
    let hours = result.flows().iter().map(|flow| format!("{} {}", flow.id(), flow.waiting().unwrap()));
    assert_eq!(hours.collect::<Vec<_>>(), ["A-f 1 h", "f-B 1 h", "B-j 6 h", "j-D 2 h", "f-C 5 h", "C-j 2 h"]);

    let inner = "<task id='In'/><endEvent id='e'/>[In e]";
    let nested = model(&format!("{}<subProcess id='s'>{inner}</subProcess>[A s B]", tasks("A B")));
    let result = replay(&nested, &["A@0 In@1 B@4"]);
    let hours = result.flows().iter().map(|flow| format!("{} {}", flow.id(), flow.waiting().unwrap()));
    assert_eq!(hours.collect::<Vec<_>>(), ["In-e 3 h", "A-s 1 h", "s-B 3 h"]);
}

#[test]
fn events_gateways_and_unnamed_tasks_may_be_logged_or_not() {
    let model =
        model(&(tasks("A") + "<startEvent id='s' name='Begin'/><exclusiveGateway id='x'/><task id='t'/>[s A x t]"));
    assert_eq!(deviations(&model, ["A", "Begin A", "s A x t", "A s"]), [0, 0, 0, 1]);
    // Once the log knows the unnamed task, a case without it has skipped it.
    assert_eq!(replay(&model, &["A t", "A"]).deviations(), 1);
}

#[test]
fn loops_instances_timers_and_errors_are_followed() {
    let model = model(
        &(tasks("Late Mend")
            + "<task id='Each' name='Each'><multiInstanceLoopCharacteristics/></task>
               <subProcess id='s'><task id='Try' name='Try'/><endEvent id='fail'><errorEventDefinition/></endEvent>[Try fail]</subProcess>
               <boundaryEvent id='t' attachedToRef='Each'><timerEventDefinition/></boundaryEvent>
               <boundaryEvent id='e' attachedToRef='s'><errorEventDefinition/></boundaryEvent>[Each s] [t Late] [e Mend]"),
    );
    let cases =
        ["Each Each Each Try Mend", "Each Try fail e Mend", "Each Try e Mend", "Each t Late", "Late", "Each Mend"];
    assert_eq!(deviations(&model, cases), [0, 0, 0, 0, 0, 1]);
}

#[test]
fn a_case_plays_only_the_processes_that_it_is_about() {
    let model = model(&format!(
        "<collaboration><messageFlow sourceRef='Ask' targetRef='Get'/></collaboration><process id='p'>{}</process>
         <process id='q'><receiveTask id='Get' name='Get'/></process><process id='r'>{}<task id='twin' name='Ask'/>[Other twin]</process>",
        tasks("Ask"),
        tasks("Other")
    ));
    assert_eq!(deviations(&model, ["Get", "Ask Get", "Get Ask", "Other Ask", "Ask"]), [0, 0, 2, 0, 0]);
}

#[test]
fn compensation_is_left_out_with_a_note() {
    let model = model(&(tasks("Book") + "<task id='Undo' isForCompensation='true'/>"));
    let result = replay(&model, &["Book Undo"]);
    assert_eq!(result.fitting_cases(), 1);
    assert!(result.notes()[0].ends_with("left out: `Undo`"));
    assert!(bpmn_tokens::Explorer::new(&model).relation("Undo", "Book").is_err());
}

#[test]
fn a_mapping_renames_and_leaves_out() {
    let log = log(&["first noise B C D"]);
    let mapped = Replayer::new()
        .with_mapping("first", "A")
        .with_ignored("noise")
        .with_ignored("absent")
        .replay(&fork(), &log)
        .unwrap();
    assert_eq!((mapped.fitting_cases(), mapped.unmatched().len()), (1, 0));
    assert_eq!(mapped.notes(), ["`absent` is mapped or ignored, but the log has no such activity"]);
    let error = Replayer::new().with_mapping("first", "a").replay(&fork(), &log).unwrap_err();
    assert!(error.to_string().ends_with("no step's id or label; did you mean `A`?"), "{error}");
}

#[test]
fn a_case_without_an_alignment_is_undecided_and_never_fitting() {
    let starved = Replayer::new().with_budget(3).replay(&fork(), &log(&["A B C D"])).unwrap();
    let deadlock = model(&(tasks("A B") + "<exclusiveGateway id='x'/><parallelGateway id='j'/>[x A j] [x B j]"));
    for (result, cause) in [(starved, "budget"), (replay(&deadlock, &["A"]), "no run of their process can end")] {
        assert_eq!((result.fitting_cases(), result.undecided_cases(), result.deviations()), (0, 1, 0));
        assert!(result.notes()[0].contains(cause));
    }
}

#[test]
fn forty_parallel_branches_need_few_states() {
    let names: Vec<_> = (0..40).map(|number| format!("T{number}")).collect();
    let flows: String = names.iter().map(|name| format!("[f {name} j]")).collect();
    let model = model(&format!("{}<parallelGateway id='f'/><parallelGateway id='j'/>{flows}", tasks(&names.join(" "))));
    let half = names.iter().rev().step_by(2).cloned().collect::<Vec<_>>().join(" ");
    assert_eq!(Replayer::new().with_budget(2000).replay(&model, &log(&[&half])).unwrap().deviations(), 20);
}
