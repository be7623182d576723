//! Adding, deleting, moving and updating elements, and redirecting branches.

mod support;

use bpmn_ir::FlowNode;
use serde_json::{Value, json};
use support::*;

const CHAIN: &str = "start>a>b>c>end";
const BLOCK: &str = "start>x1>yes:a>x2>c>end x1>no:b>x2";
const RETRY: &str = "start>a>x1>ok:c>end x1>again:b>a";

fn task(id: &str) -> Value {
    json!({"type": "task", "id": id})
}

#[test]
fn an_element_goes_on_the_one_flow_that_its_anchor_names() {
    let add = |before, anchors: Value, after| {
        let mut arguments = anchors;
        arguments["element"] = task("n");
        check(before, "add_element", arguments, after);
    };
    add(CHAIN, json!({"after_id": "a"}), "start>a>n>b>c>end");
    add(CHAIN, json!({"before_id": "a"}), "start>n>a>b>c>end");
    add(BLOCK, json!({"after_id": "x1-b"}), "start>x1>yes:a>x2>c>end x1>no:n>b>x2");
    add(RETRY, json!({"after_id": "start", "before_id": "a"}), "start>n>a>x1>ok:c>end x1>again:b>a");
    add("start>a", json!({"after_id": "a"}), "start>a>n");
    add("a>end", json!({"before_id": "a"}), "n>a>end");
    add("start>a>end a@late>end2", json!({"after_id": "late"}), "start>a>end a@late>n>end2");
    add("start>x1>a>x1-join>end x1>x1-join", json!({"after_id": "x1"}), "start>x1>a>x1-join>n>end x1>x1-join");
}

#[test]
fn an_unclear_anchor_is_refused_with_the_choices() {
    let add = |before, anchor: &str, id: &str, phrases| {
        refuses(before, "add_element", json!({"element": task("n"), anchor: id}), phrases)
    };
    add(BLOCK, "after_id", "x1", &["2 ways out", "(x1-a)", "(x1-b)", "(x2), to come after all"]);
    add(RETRY, "before_id", "a", &["2 ways in", "(start-a)", "(b-a)"]);
    add(CHAIN, "after_id", "end", &["use `before_id`"]);
    add(CHAIN, "before_id", "start", &["use `after_id`"]);
    refuses(CHAIN, "add_element", json!({"element": task("n")}), &["give `after_id` or `before_id`"]);
    refuses(CHAIN, "add_element", json!({"element": task("n"), "after_id": "a", "before_id": "c"}), &["only one"]);
}

#[test]
fn a_whole_gateway_is_added_with_its_branches() {
    let inner = json!({"type": "parallelGateway", "id": "p1", "branches": [[task("m")], [task("n")]]});
    let gateway = json!({"type": "exclusiveGateway", "id": "x1", "has_join": true, "branches": [
        {"condition": "both", "path": [inner]},
        {"condition": "skip", "path": []},
        {"condition": "back", "path": [task("o")], "next": "a"},
        {"condition": "stop", "path": [{"type": "endEvent", "id": "end2"}]},
    ]});
    let expected = "start>a>x1>both:p1>m>p1-join>x1-join>b>c>end p1>n>p1-join x1>skip:x1-join x1>back:o>a x1>stop:end2";
    check(CHAIN, "add_element", json!({"element": gateway, "after_id": "a"}), expected);
}

#[test]
fn all_faults_of_a_new_element_come_at_once() {
    let gateway = json!({"type": "exclusiveGateway", "id": "2nd", "branches": [
        {"path": [task("n"), task("b")], "next": "strat"},
        {"path": [{"type": "task", "id": "n", "timer": {"type": "date", "value": "x"}}]},
    ]});
    let phrases = [
        "element.id: `2nd` is not a legal id",
        "element.branches[0].path[1].id: the id `b` is taken",
        "element.branches[0].next: no element has the id `strat`; the nearest: start event (start)",
        "element.branches[1].path[0].id: the id `n` is used at element.branches[0].path[0] too",
        "element.branches[1].path[0].timer: has no meaning for the type `task`",
    ];
    refuses(CHAIN, "add_element", json!({"element": gateway, "after_id": "a"}), &phrases);
}

#[test]
fn a_delete_heals_the_flow() {
    let delete = |before, id: &str, after| check(before, "delete_element", json!({"element_id": id}), after);
    delete(CHAIN, "b", "start>a>c>end");
    delete(CHAIN, "end", "start>a>b>c");
    delete(RETRY, "a", "start>x1>ok:c>end x1>again:b>x1");
    delete("start>x1>end x1>again:a>x1", "a", "start>x1>end");
    delete("start>a>b>end a@late>h>b", "a", "start>b>end");
    delete("start>a>b>end a@late>h>end2", "late", "start>a>b>end");
}

#[test]
fn a_gateway_goes_with_its_branches() {
    let delete = |before, after| check(before, "delete_element", json!({"element_id": "x1"}), after);
    delete(BLOCK, "start>c>end");
    delete(RETRY, "start>a>c>end");
    delete("start>x1>a>c>end x1>c", "start>c>end");
    delete("start>x1>a>x2>x3>end x1>b>x2 x1>c>x3 x1>d>end2", "start>end");
    delete("start>x0>x1>a>x2>end x1>b>x2 x0>c>x2", "start>x0>x2>end x0>c>x2");
    refuses(
        "start>x1>a>end x1>b>end2",
        "delete_element",
        json!({"element_id": "x1"}),
        &["unclear", "(x1-a)", "(x1-b)"],
    );
    refuses("start>a>b>end a>c>end", "delete_element", json!({"element_id": "a"}), &["2 ways out"]);
}

#[test]
fn a_delete_takes_along_what_was_there_only_for_the_element() {
    let notes = "<textAnnotation id='own'/><textAnnotation id='shared'/><association sourceRef='b' targetRef='own'/>
        <association sourceRef='shared' targetRef='b'/><association sourceRef='shared' targetRef='c'/>";
    let pools = "<participant id='shop' processRef='proc'/><participant id='box'/><messageFlow id='m' sourceRef='b' targetRef='box'/>";
    let mut editor = document(&format!(
        "<collaboration>{pools}</collaboration><process id='proc'>{}{notes}</process>",
        elements(CHAIN)
    ));
    let report = call(&mut editor, "delete_element", json!({"element_id": "b"})).unwrap();
    assert_eq!(["own", "m", "shared"].map(|id| editor.model().find(id).is_ok()), [false, false, true]);
    assert!(report.contains("removed annotation (own)") && report.contains("removed message flow (m)"), "{report}");
    call(&mut editor, "delete_element", json!({"element_id": "shop"})).unwrap();
    assert_eq!(editor.model().processes().count(), 0);
}

#[test]
fn a_move_closes_one_gap_and_fills_another() {
    let after = |before, id: &str, anchor: &str, after| {
        check(before, "move_element", json!({"element_id": id, "after_id": anchor}), after)
    };
    after(CHAIN, "a", "c", "start>b>c>a>end");
    after(CHAIN, "c", "start", "start>c>a>b>end");
    after(CHAIN, "a", "b", "start>b>a>c>end");
    after(CHAIN, "b", "a", CHAIN);
    after(BLOCK, "c", "x1-b", "start>x1>yes:a>x2>end x1>no:c>b>x2");
    after(BLOCK, "x1", "c", "start>c>x1>yes:a>x2>end x1>no:b>x2");
    after("start>a>b>end a@late>end2", "a", "b", "start>b>a>end a@late>end2");
    after("start>x1>a>c>end x1>b>c", "c", "a", "start>x1>a>c>end x1>b>end");
    refuses(BLOCK, "move_element", json!({"element_id": "x1", "after_id": "a"}), &["moves with it"]);
}

#[test]
fn a_move_into_a_sub_process_takes_the_handlers_along_or_is_refused() {
    let inside = format!("<subProcess id='sub'>{}</subProcess>", elements("start2>i>end3"));
    let arguments = json!({"element_id": "a", "after_id": "i"});
    let mut editor = process(&(elements("start>a>end a@late>h>end2") + &inside));
    call(&mut editor, "move_element", arguments.clone()).unwrap();
    for id in ["a", "late", "h", "end2", "late-h", "a-end"] {
        assert_eq!(editor.model().find(id).unwrap().parent().unwrap().id(), Some("sub"), "{id}");
    }
    assert_eq!(graph(editor.model()), graph(sketch("start>end start2>i>a>end3 a@late>h>end2 sub").model()));
    let refusal =
        call(&mut process(&(elements("start>a>end a@late>end") + &inside)), "move_element", arguments).unwrap_err();
    assert!(refusal.contains("cannot leave") && refusal.contains("(late-end)"), "{refusal}");
}

#[test]
fn a_retype_keeps_what_the_new_type_can_hold_and_says_what_it_cannot() {
    let mut editor = process(
        "<scriptTask id='a' name='A' scriptFormat='js' v:x='1'><documentation>d</documentation>\
         <extensionElements><v:y/></extensionElements><script>run()</script></scriptTask>",
    );
    let report = call(&mut editor, "update_element", json!({"new_element": {"id": "a", "type": "userTask"}})).unwrap();
    let kept = "<userTask id='a' name='A' v:x='1'><documentation>d</documentation><extensionElements><v:y/></extensionElements></userTask>";
    assert!(text(&editor).contains(kept), "{}", text(&editor));
    assert!(report.contains("cannot hold scriptFormat=\"js\", script"), "{report}");
    let retype = |id: &str, kind: &str| json!({"new_element": {"id": id, "type": kind}});
    refuses(
        "start>a>end a@late>end",
        "update_element",
        retype("a", "exclusiveGateway"),
        &["first remove boundary event (late)"],
    );
    refuses(CHAIN, "update_element", retype("a", "endEvent"), &["(a-b)"]);
}

#[test]
fn a_nested_lane_is_listed_as_the_file_lists_its_others() {
    let entry = "<flowNodeRef>a</flowNodeRef>";
    for (outer, entries) in [(entry, 2), ("", 1)] {
        let lanes = format!(
            "<laneSet><lane id='o'>{outer}<childLaneSet><lane id='i'>{entry}</lane></childLaneSet></lane></laneSet>"
        );
        let mut editor = process(&(lanes + &elements(CHAIN)));
        call(&mut editor, "add_element", json!({"element": task("n"), "after_id": "a"})).unwrap();
        assert_eq!(editor.model().find("n").unwrap().cast().and_then(FlowNode::lane).unwrap().id(), Some("i"));
        assert_eq!(text(&editor).matches("<flowNodeRef>n<").count(), entries);
    }
}

#[test]
fn a_redirected_branch_keeps_its_steps() {
    let redirect = |before, branch: &str, next: &str, after| {
        check(before, "redirect_branch", json!({"branch_condition": branch, "next_id": next}), after);
    };
    redirect(BLOCK, "no", "end", "start>x1>yes:a>x2>c>end x1>no:b>end");
    redirect(RETRY, "AGAIN ", "c", "start>a>x1>ok:c>end x1>again:b>c");
    redirect("start>a>x1>ok:end x1>no:b>end2", "no", "a", "start>a>x1>ok:end x1>no:b>a");
    redirect("start>x1>ok:end x1>no:p1>a>p2>end p1>b>p2", "x1-p1", "x1", "start>x1>ok:end x1>no:p1>a>p2>x1 p1>b>p2");
    redirect(CHAIN, "a-b", "c", "start>a>c>end b>c");
    let arguments = |branch: &str| json!({"branch_condition": branch, "next_id": "end"});
    refuses(
        "start>x1>no:x2>no:a x1>end x2>end",
        "redirect_branch",
        arguments("no"),
        &["2 branches", "(x1-x2)", "(x2-a)"],
    );
    refuses(BLOCK, "redirect_branch", arguments("yess"), &["the nearest: sequence flow \"yes\""]);
}

#[test]
fn a_handler_moves_with_its_activity_and_is_no_place_to_move_it_to() {
    let arguments = |anchor: &str| json!({"element_id": "a", "after_id": anchor});
    check("start>a>b>end a@late>a", "move_element", arguments("b"), "start>b>a>end a@late>a");
    refuses("start>a>b>end a@late>h>b", "move_element", arguments("h-b"), &["moves with it"]);
}

#[test]
fn nothing_is_wired_to_what_stands_outside_the_flow() {
    let apart = "<intermediateThrowEvent id='out'><linkEventDefinition name='l'/></intermediateThrowEvent>
        <intermediateCatchEvent id='in'><linkEventDefinition name='l'/></intermediateCatchEvent>
        <subProcess id='handler' triggeredByEvent='true'/>";
    for (anchor, id) in [("after_id", "out"), ("before_id", "in"), ("after_id", "handler")] {
        let refusal = call(&mut process(apart), "add_element", json!({"element": task("n"), anchor: id})).unwrap_err();
        assert!(refusal.contains("can have no flow"), "{refusal}");
    }
}

#[test]
fn a_message_survives_a_retype_between_task_and_event() {
    let mut editor = document("<message id='m'/><process id='p'><receiveTask id='a' messageRef='m'/></process>");
    for kind in ["intermediateCatchEvent", "receiveTask"] {
        call(&mut editor, "update_element", json!({"new_element": {"id": "a", "type": kind}})).unwrap();
        assert_eq!(text(&editor).matches("messageRef='m'").count(), 1, "{}", text(&editor));
    }
}
