//! The ids that are made up, shown and suggested.

use bpmn_ir::outline::Outline;
use bpmn_ir::*;
use serde_json::json;

fn document(inside: &str) -> Model {
    let open = "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'>";
    bpmn_xml::read_str(&format!("{open}{inside}</definitions>")).unwrap()
}

fn shown(model: &Model) -> String {
    Brief::with_chosen_ids(model, &Extensions::new()).unwrap().to_string()
}

#[test]
fn different_edits_of_one_file_get_different_ids_and_the_same_edit_the_same() {
    let id_after = |kind, prepare: &dyn Fn(&mut Transaction<'_>, Handle)| {
        let mut model = document("<process id='p'><task id='Activity_0a1b2c3'/></process>");
        let process = model.find("p").unwrap().handle();
        let mut tx = model.transaction();
        prepare(&mut tx, process);
        let task = tx.add(process, kind).unwrap();
        tx.ensure_id(task).unwrap()
    };
    let ids = || {
        [
            id_after(Kind::Task, &|_, _| {}),
            id_after(Kind::UserTask, &|_, _| {}),
            id_after(Kind::Task, &|tx, _| tx.vary_ids("Check fraud")),
            id_after(Kind::Task, &|tx, _| tx.vary_ids("Send receipt")),
            id_after(Kind::Task, &|tx, process| tx.set_label(process, "One").unwrap()),
            id_after(Kind::Task, &|tx, process| tx.set_label(process, "Two").unwrap()),
        ]
    };
    assert_eq!(ids(), ids());
    assert!(ids().iter().all(|id| id.starts_with("Activity_0")), "{:?}", ids());
    assert_eq!(std::collections::BTreeSet::from(ids()).len(), 6);
}

#[test]
fn chosen_ids_are_shown_and_generated_ones_shortened() {
    let is_kept = |id| shown(&document(&format!("<process id='p'><task id='{id}'/></process>"))).contains(id);
    for id in ["PaymentRequestedStartEvent", "Task_Step2Review", "check_iso9001_certificate", "ServiceTask_12"] {
        assert!(is_kept(id), "{id}");
    }
    for id in [
        "Activity_0x4x2yv",
        "Activity_1qwerty",
        "sid-2DE79A5D-0B3F-4C8A-9F11-ABCDEFABCDEF",
        "_gPbLMKxyEeq4bcDefGhiJk",
        "Task_1589273645123",
    ] {
        assert!(!is_kept(id), "{id}");
    }
}

#[test]
fn the_id_of_a_process_is_shown_but_prompts_stay_as_they_were_recorded() {
    let model =
        document("<process id='billing' name='Billing'><startEvent id='PaymentRequestedStartEvent'/></process>");
    assert_eq!(shown(&model), "billing process \"Billing\"\nPaymentRequestedStartEvent startEvent\n");
    assert_eq!(Brief::of(&model, &Extensions::new()).unwrap().to_string(), "process \"Billing\"\nz4b6q startEvent\n");
    assert_eq!(shown(&document("<process id='Process_1'><task id='a'/></process>")), "Process_1 process\na task\n");
    let pool = "<collaboration><participant id='shop' processRef='Process_0x4x2yv'/></collaboration>";
    assert_eq!(
        shown(&document(&format!("{pool}<process id='Process_0x4x2yv'/>"))),
        "shop pool process Process_0x4x2yv\n"
    );
    assert_eq!(shown(&document("<process id='one'/><process id='two'/>")), "one process\ntwo process\n");
}

#[test]
fn every_misspelt_id_is_reported_and_the_first_ones_with_a_suggestion() {
    let steps = (0..60).map(|at| json!({"type": "task", "id": format!("task_{at}"), "next": format!("tsak_{at}")}));
    let error = Outline::decode(steps.collect(), &Extensions::new()).unwrap_err();
    assert_eq!(error.faults().len(), 60);
    assert_eq!(error.faults()[0].message(), "no element has the id `tsak_0`; did you mean `task_0`?");
    assert_eq!(error.faults()[59].message(), "no element has the id `tsak_59`");
}
