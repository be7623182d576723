//! Branches, structure, events, pools and lanes, links, and whole outlines.

mod support;

use bpmn_edit::{Editor, Operation, SchemaStyle, Tool};
use bpmn_ir::outline::Outline;
use bpmn_ir::{Brief, Extensions, Kind, SequenceFlow};
use serde_json::{Value, json};
use support::*;

const CHAIN: &str = "start>a>b>c>end";
const BLOCK: &str = "start>x1>yes:a>x2>c>end x1>no:b>x2";
const FORK: &str = "start>p1>a>p2>end p1>b>c>p2";

/// As `check`, for operations that make up ids: new exclusive and parallel gateways, tasks and ends are given the
/// ids `x8`, `x9`, `p8`, `p9`, `n8`, `end8` and so on, in the order of their making.
#[track_caller]
fn makes(before: &str, function: &str, arguments: Value, after: &str) {
    let mut editor = sketch(before);
    call(&mut editor, function, arguments).unwrap();
    for (kind, prefix) in
        [(Kind::ExclusiveGateway, "x"), (Kind::ParallelGateway, "p"), (Kind::Task, "n"), (Kind::EndEvent, "end")]
    {
        let new = editor
            .model()
            .root()
            .descendants()
            .filter(|element| element.kind() == kind && element.position().is_none());
        let new: Vec<_> = new.map(|element| element.handle()).collect();
        editor
            .edit(|tx| {
                new.iter().zip(8..).try_for_each(|(&handle, number)| tx.rename_id(handle, &format!("{prefix}{number}")))
            })
            .unwrap();
    }
    assert_eq!(graph(editor.model()), graph(sketch(after).model()));
}

fn brief(editor: &Editor) -> String {
    Brief::of(editor.model(), editor.extensions()).unwrap().to_string()
}

#[test]
fn branches_are_added_filled_changed_and_removed() {
    let branch = json!({"gateway_id": "x1", "branch": {"condition": "maybe", "path": [{"type": "task"}]}});
    makes(BLOCK, "add_branch", branch.clone(), "start>x1>yes:a>x2>c>end x1>no:b>x2 x1>maybe:n8>x2");
    makes("start>x1>a>end x1>end2", "add_branch", branch, "start>x1>a>end x1>end2 x1>maybe:n8>end8");
    let fill = json!({"element": {"type": "task"}, "branch_condition": "skip"});
    makes("start>x1>a>x2>end x1>skip:x2", "add_element", fill, "start>x1>a>x2>end x1>skip:n8>x2");
    makes(BLOCK, "remove_branch", json!({"branch_condition": "no"}), "start>x1>yes:a>x2>c>end");
    makes(FORK, "remove_branch", json!({"branch_condition": "c"}), "start>p1>a>p2>end");

    let mut editor = sketch(BLOCK);
    call(&mut editor, "update_branch", json!({"branch_condition": "yes", "condition": "big", "expression": "n > 1"}))
        .unwrap();
    call(&mut editor, "update_branch", json!({"branch_condition": "no", "is_default": true})).unwrap();
    assert!(
        brief(&editor).contains("branch \"big\" if \"n > 1\":") && brief(&editor).contains("branch \"no\" default:")
    );
    refuses(
        FORK,
        "update_branch",
        json!({"branch_condition": "a", "expression": "x"}),
        &["cannot have an `expression`"],
    );
}

#[test]
fn a_run_becomes_optional_a_loop_or_parallel() {
    let named = json!({"first_id": "a", "last_id": "b", "condition": "yes", "else_condition": "no"});
    makes(CHAIN, "make_optional", named.clone(), "start>x8>yes:a>b>x9>c>end x8>no:x9");
    makes(CHAIN, "make_loop", named, "start>x8>a>b>x9>no:c>end x9>yes:x8");
    makes(CHAIN, "make_parallel", json!({"first_id": "b", "last_id": "a"}), "start>p8>a>p9>c>end p8>b>p9");
    makes(
        "start>a>b>end start2>a",
        "make_parallel",
        json!({"first_id": "a", "last_id": "b"}),
        "start>x8>p8>a>p9>end p8>b>p9 start2>x8",
    );
    makes(
        BLOCK,
        "make_parallel",
        json!({"first_id": "x1", "last_id": "c"}),
        "start>p8>x1>yes:a>x2>p9>end x1>no:b>x2 p8>c>p9",
    );
    refuses(BLOCK, "make_optional", json!({"first_id": "a", "last_id": "c"}), &["(b-x2)", "enters in the middle"]);
    refuses(BLOCK, "make_loop", json!({"first_id": "a", "last_id": "b"}), &["does not follow"]);
}

#[test]
fn steps_are_put_in_sequence_swapped_split_and_merged() {
    makes(FORK, "make_sequential", json!({"gateway_id": "p1"}), "start>a>b>c>end");
    makes(FORK, "make_sequential", json!({"gateway_id": "p1", "order": ["c"]}), "start>b>c>a>end");
    makes(CHAIN, "swap_elements", json!({"first_id": "b", "second_id": "a"}), "start>b>a>c>end");
    makes(CHAIN, "swap_elements", json!({"first_id": "a", "second_id": "c"}), "start>c>b>a>end");
    makes(BLOCK, "swap_elements", json!({"first_id": "a", "second_id": "b"}), "start>x1>yes:b>x2>c>end x1>no:a>x2");
    makes(CHAIN, "split_task", json!({"element_id": "b", "labels": ["1", "2", "3"]}), "start>a>b>n8>n9>c>end");
    makes(
        "start>a>b>end b@late>end2",
        "merge_tasks",
        json!({"element_ids": ["b", "a"], "label": "AB"}),
        "start>a>end a@late>end2",
    );
    makes(
        "start>p1>a>p2>end p1>b>p2 p1>c>p2",
        "merge_tasks",
        json!({"element_ids": ["a", "c"], "label": "AC"}),
        "start>p1>a>p2>end p1>b>p2",
    );
    refuses(BLOCK, "merge_tasks", json!({"element_ids": ["a", "b"], "label": "AB"}), &["move it there first"]);
}

#[test]
fn a_sub_process_is_extracted_and_inlined_again() {
    let mut editor = sketch(BLOCK);
    call(&mut editor, "extract_subprocess", json!({"first_id": "x1", "last_id": "c", "label": "All", "id": "sub"}))
        .unwrap();
    assert_eq!(editor.model().find("b").unwrap().parent().unwrap().id(), Some("sub"));
    assert_eq!(editor.model().processes().next().unwrap().nodes().count(), 3);
    call(&mut editor, "inline_subprocess", json!({"element_id": "sub"})).unwrap();
    assert_eq!(graph(editor.model()), graph(sketch(BLOCK).model()));
}

#[test]
fn boundary_events_are_attached_changed_moved_and_detached() {
    let timer =
        json!({"id": "late", "timer": {"type": "duration", "value": "P1D"}, "path": [{"type": "task", "id": "h"}]});
    makes(CHAIN, "attach_event", json!({"host_id": "a", "event": timer}), "start>a>b>c>end a@late>n8>end8");
    let mut editor = sketch(CHAIN);
    call(&mut editor, "attach_event", json!({"host_id": "a", "event": timer})).unwrap();
    call(&mut editor, "attach_event", json!({"host_id": "b", "event": {"id": "late"}})).unwrap();
    let signal = json!({"id": "late", "eventDefinition": "signalEventDefinition", "event_reference": {"name": "Stop"}, "cancel_activity": false});
    call(&mut editor, "update_element", json!({"new_element": signal})).unwrap();
    assert!(
        brief(&editor).contains("b task\n  on late boundaryEvent signal \"Stop\" non-interrupting\n"),
        "{}",
        brief(&editor)
    );
    call(&mut editor, "delete_element", json!({"element_id": "late"})).unwrap();
    assert_eq!(graph(editor.model()), graph(sketch(CHAIN).model()));
    refuses(
        CHAIN,
        "update_element",
        json!({"new_element": {"id": "end", "timer": timer["timer"]}}),
        &["cannot have a `timerEventDefinition`"],
    );
}

#[test]
fn pools_and_lanes_are_added_ordered_and_removed() {
    let mut editor = sketch("a>b");
    let steps = [
        ("add_element", json!({"element": {"type": "lane", "id": "one"}})),
        ("add_element", json!({"element": {"type": "lane", "id": "two", "label": "Two"}, "before_id": "one"})),
        ("move_to_lane", json!({"element_ids": ["b"], "lane_id": "two"})),
        ("add_element", json!({"element": {"type": "pool", "id": "own", "process_id": "proc"}})),
        ("add_element", json!({"element": {"type": "pool", "id": "bank"}})),
        ("move_element", json!({"element_id": "bank", "before_id": "own"})),
        ("connect", json!({"source_id": "b", "target_id": "bank", "label": "Pay"})),
    ];
    steps.into_iter().for_each(|(function, arguments)| drop(call(&mut editor, function, arguments).unwrap()));
    let expected =
        "bank pool black box\nown pool\n  two lane \"Two\"\n  one lane\n  a task in one\n  b task in \"Two\"\n";
    assert!(
        brief(&editor).starts_with(expected) && brief(&editor).ends_with("messageFlow \"Pay\" b -> bank\n"),
        "{}",
        brief(&editor)
    );
    call(&mut editor, "delete_element", json!({"element_id": "one"})).unwrap();
    call(&mut editor, "disconnect", json!({"source_id": "b", "target_id": "bank"})).unwrap();
    assert_eq!(
        brief(&editor),
        "bank pool black box\nown pool\n  two lane \"Two\"\n  a task in \"Two\"\n  b task in \"Two\"\n"
    );
    assert!(
        call(&mut editor, "connect", json!({"source_id": "a", "target_id": "own"}))
            .unwrap_err()
            .contains("between pools")
    );
}

#[test]
fn data_and_notes_are_linked_to_their_anchors() {
    let mut editor = sketch("a>b");
    call(
        &mut editor,
        "add_element",
        json!({"element": {"type": "dataObject", "id": "d"}, "after_id": "a", "before_id": "b"}),
    )
    .unwrap();
    call(
        &mut editor,
        "add_element",
        json!({"element": {"type": "textAnnotation", "id": "n", "text": "Hm"}, "after_id": "b"}),
    )
    .unwrap();
    assert!(
        brief(&editor).starts_with("a task writes d\nb task reads d\nd dataObject\nn textAnnotation \"Hm\"\n"),
        "{}",
        brief(&editor)
    );
    call(&mut editor, "disconnect", json!({"source_id": "d", "target_id": "b"})).unwrap();
    call(&mut editor, "disconnect", json!({"source_id": "n", "target_id": "b"})).unwrap();
    assert_eq!(brief(&editor), "a task writes d\nb task\nd dataObject\nn textAnnotation \"Hm\"\n");
}

#[test]
fn an_empty_scope_can_be_filled() {
    let mut editor = process("");
    call(&mut editor, "add_element", json!({"element": {"type": "subProcess", "id": "sub"}})).unwrap();
    call(&mut editor, "add_element", json!({"element": {"type": "task", "id": "a"}, "parent_id": "sub"})).unwrap();
    let contents = json!([{"type": "task", "id": "a"}, {"type": "task", "id": "b"}]);
    call(&mut editor, "update_element", json!({"new_element": {"id": "sub", "process": contents}})).unwrap();
    assert_eq!(brief(&editor), "sub subProcess\n  a task\n  b task\n");
}

#[test]
fn every_reference_follows_a_new_id() {
    let inside = "<laneSet><lane><flowNodeRef>old</flowNodeRef></lane></laneSet><task id='old'/><task id='b' v:elementRef='old' v:text='x'/>\
        <boundaryEvent attachedToRef='tns:old'/><sequenceFlow sourceRef='old' targetRef='b'/>";
    let mut editor = process(inside);
    call(&mut editor, "rename_id", json!({"element_id": "old", "new_id": "new"})).unwrap();
    assert_eq!(text(&editor), text(&process(&inside.replace("old", "new"))));

    let mut editor = process("<task id='t' name='A'/><task id='t' name='B'/>");
    let refusal = call(&mut editor, "rename_id", json!({"element_id": "t", "new_id": "u"})).unwrap_err();
    let short_name = refusal.rsplit('`').nth(1).unwrap();
    call(&mut editor, "rename_id", json!({"element_id": short_name, "new_id": "u"})).unwrap();
    assert_eq!(editor.model().find("u").unwrap().label(), Some("B"));
}

#[test]
fn a_new_outline_changes_only_what_differs() {
    let kept = "<task  id='a' name='A' v:x='1'><!-- c --><standardLoopCharacteristics v:y='2'/></task>";
    let rest = "<task id='b' name='B'><documentation>d</documentation></task><task id='c' name='C'/>\
        <sequenceFlow id='ab' sourceRef='a' targetRef='b' v:z='3'/><sequenceFlow id='bc' sourceRef='b' targetRef='c'/>";
    let mut editor = process(&format!("{kept}{rest}"));
    let steps = json!([{"type": "task", "label": "A", "loop": {"type": "standard"}}, {"type": "task", "id": "n"}, {"type": "userTask", "id": "b", "label": "B"}]);
    call(&mut editor, "replace_process", json!({"process": steps})).unwrap();
    let written = text(&editor);
    assert!(
        written.contains(kept)
            && written.contains("id='ab' sourceRef='a' targetRef='n' v:z='3'")
            && !written.contains("documentation"),
        "{written}"
    );
    assert_eq!(brief(&editor), "a task \"A\" loop\nn task\nb userTask \"B\"\n");
    assert_eq!(editor.model().all::<SequenceFlow>().count(), 2);

    let own = json!(Outline::of(editor.model(), &Extensions::new()).unwrap().0);
    assert_eq!(call(&mut editor, "replace_process", own).unwrap(), "nothing changed\n");
}

#[test]
fn every_operation_is_a_tool_in_both_styles() {
    let [recursive, flat] =
        [SchemaStyle::Recursive, SchemaStyle::Flat].map(|style| Tool::all(style, &Extensions::new()));
    for ((name, recursive), flat) in Operation::NAMES.iter().zip(&recursive).zip(&flat) {
        let example: Value = serde_json::from_str(Operation::example(name).unwrap()).unwrap();
        for tool in [recursive, flat] {
            assert!(tool.name() == *name && tool.description().ends_with('.') && !tool.description().contains('\n'));
            assert_eq!(bpmn_ir::json::check(&example, tool.parameters()).faults(), [], "{name}");
            assert!(!bpmn_ir::json::check(&json!({"other": 1}), tool.parameters()).faults().is_empty());
        }
        let schema = flat.parameters().to_string();
        assert!(["$ref", "$defs", "anyOf", "oneOf"].iter().all(|word| !schema.contains(word)), "{name}");
    }
    let nested = json!({"element": {"type": "parallelGateway", "branches": [{"path": [{"type": "tsak"}]}]}});
    assert!(
        [&recursive[0], &flat[0]]
            .iter()
            .all(|tool| bpmn_ir::json::check(&nested, tool.parameters()).faults().len() == 1)
    );
}

#[test]
fn new_contents_take_the_links_of_the_old_along() {
    let pools = "<participant id='own' processRef='proc'/><participant id='box'/><messageFlow id='m' sourceRef='a' targetRef='box'/>";
    let mut editor =
        document(&format!("<collaboration>{pools}</collaboration><process id='proc'>{}</process>", elements("a>b")));
    call(
        &mut editor,
        "update_element",
        json!({"new_element": {"id": "own", "process": [{"type": "task", "id": "b"}]}}),
    )
    .unwrap();
    assert_eq!(brief(&editor), "own pool\n  b task\nbox pool black box\n");
}

#[test]
fn regrouping_moves_no_bystander_and_a_merge_says_what_it_drops() {
    let report = call(&mut sketch(CHAIN), "extract_subprocess", json!({"first_id": "b", "label": "B"})).unwrap();
    assert!(!report.contains("moved task (c)"), "{report}");
    let mut editor = sketch(CHAIN);
    call(&mut editor, "update_element", json!({"new_element": {"id": "b", "loop": {"type": "parallel"}}})).unwrap();
    let report = call(&mut editor, "merge_tasks", json!({"element_ids": ["a", "b"], "label": "AB"})).unwrap();
    assert!(report.contains("removed task (b)") && report.matches("multi instance").count() == 1, "{report}");
    let call = json!({"element": {"type": "callActivity", "called_element": "Order handling"}, "after_id": "a"});
    refuses(CHAIN, "add_element", call, &["`Order handling` is not a legal one"]);
}

#[test]
fn an_ad_hoc_sub_process_gets_no_end_event() {
    let ad_hoc = |chains| process(&format!("<adHocSubProcess id='free'>{}</adHocSubProcess>", elements(chains)));
    let mut editor = ad_hoc("a>x1>b x1>c");
    let event = json!({"id": "late", "eventDefinition": "errorEventDefinition", "path": [{"type": "task", "id": "d"}]});
    call(&mut editor, "attach_event", json!({"host_id": "a", "event": event})).unwrap();
    let branch = json!({"condition": "more", "path": [{"type": "task", "id": "e"}]});
    call(&mut editor, "add_branch", json!({"gateway_id": "x1", "branch": branch})).unwrap();
    assert_eq!(graph(editor.model()), graph(ad_hoc("a>x1>b x1>c x1>more:e a@late>d").model()));

    let empty = json!({"gateway_id": "x1", "branch": {"condition": "else", "path": []}});
    let refusal = call(&mut editor, "add_branch", empty).unwrap_err();
    assert!(refusal.contains("an empty branch leads nowhere"), "{refusal}");
}
