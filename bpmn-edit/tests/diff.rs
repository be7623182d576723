//! The differences between two models, and the same words in an editor's report.

mod support;

use bpmn_edit::{Diff, DifferenceKind, diff};
use bpmn_ir::Model;
use serde_json::json;
use support::*;

const ORDER: &str = include_str!("../../examples/order.bpmn");

fn read(xml: &str) -> Model {
    bpmn_xml::read_str(xml).unwrap()
}

fn lines(diff: &Diff) -> Vec<String> {
    diff.differences().iter().map(ToString::to_string).collect()
}

fn between(old: &str, new: &str) -> Diff {
    diff(process(old).model(), process(new).model())
}

/// A chain of tasks with these labels, numbered as a tool that counts would.
fn counted(stem: &str, labels: &[&str]) -> String {
    let tasks = labels.iter().enumerate().map(|(n, label)| format!("<task id='{stem}{n}' name='{label}'/>"));
    let flows = (1..labels.len())
        .map(|n| format!("<sequenceFlow id='f{stem}{n}' sourceRef='{stem}{}' targetRef='{stem}{n}'/>", n - 1));
    tasks.chain(flows).collect()
}

fn ids_of(diff: &Diff, kind: DifferenceKind) -> Vec<&str> {
    diff.differences().iter().filter(|d| d.kind() == kind).filter_map(|d| d.id()).collect()
}

#[test]
fn each_change_to_a_file_is_one_sentence() {
    assert_eq!(diff(&read(ORDER), &read(ORDER)).to_string(), "no differences\n");
    for (was, now, told) in [
        ("Pack goods", "Pack", r#"renamed user task "Pack goods" (pack) to "Pack""#),
        ("bpmn:manualTask", "bpmn:task", r#"retyped manual task "Ship goods" (ship) to task"#),
        ("P2D", "P3D", r#"changed the timer time duration of boundary event "2 days" (late) from "P2D" to "P3D""#),
        (
            "credit-check",
            "scoring",
            r#"changed the vendor data `topic` of service task "Check credit" (check) from "credit-check" to "scoring""#,
        ),
        (
            r#"attachedToRef="pack""#,
            r#"attachedToRef="ship""#,
            r#"moved boundary event "2 days" (late) from "Pack goods" to "Ship goods""#,
        ),
    ] {
        assert_eq!(diff(&read(ORDER), &read(&ORDER.replace(was, now))).to_string(), format!("{told}\n"));
    }
}

#[test]
fn spelling_is_no_difference_but_the_end_of_a_long_text_is() {
    let spelt = "<task id='a' startQuantity='1' name=''><documentation/><extensionElements/></task>";
    assert!(between("<task id='a'/>", spelt).is_empty());
    let long = |end| format!("<task id='a'><documentation>{}{end}</documentation></task>", "word ".repeat(99));
    let told = &lines(&between(&long("yes"), &long("no")))[0];
    assert!(told.contains("word yes\" to …") && told.ends_with("word no\""), "{told}");
}

#[test]
fn new_ids_are_told_once() {
    let old = read(ORDER);
    // The id of the process has a meaning, which another test covers.
    let ids: Vec<_> = old.root().descendants().filter_map(|element| element.id()).filter(|id| *id != "order").collect();
    let renamed = ids.iter().rev().enumerate().fold(ORDER.to_owned(), |xml, (n, id)| {
        let xml = xml.replace(&format!(">{id}<"), &format!(">n{n}<"));
        let holders = [" id", "Ref", "default", "bpmnElement"];
        holders.iter().fold(xml, |xml, key| xml.replace(&format!("{key}=\"{id}\""), &format!("{key}=\"n{n}\"")))
    });
    let told = diff(&old, &read(&renamed)).to_string();
    assert!(told.starts_with("no differences in meaning\n") && told.contains("have other ids"), "{told}");
    assert_eq!(told.lines().count(), 2, "{told}");
}

#[test]
fn unnamed_and_equal_branches_match_by_their_neighbours() {
    let old = sketch("start>p1>a>b>p2>x1>c>end1 p1>d>e>p2 p1>f>p2 x1>g>h>end2");
    let new = sketch("start9>p2>h>a>p1>x7>b>end2 p2>c>g>p1 p2>d>p1 x7>f>e>end1");
    let renumbered =
        |xml: String| ('a'..='h').fold(xml, |xml, c| xml.replace(&format!("'{c}'"), &format!("'t{}'", c as u8)));
    let [old, new] = [old, new].map(|editor| read(&renumbered(text(&editor)).replace(" id='p1-", " id='q-")));
    assert_eq!(lines(&diff(&old, &new)), [""; 0]);
    let unsure = "<task name='A'/><task name='A'/><task id='d'/><userTask id='d'/>";
    assert!(between(unsure, unsure).is_empty());
}

#[test]
fn counters_that_pass_to_other_elements_do_not_mislead() {
    let diff = between(&counted("t", &["A", "B", "C", "B", "D"]), &counted("t", &["A", "New", "B", "C", "B", "D"]));
    let expected = [
        r#"added task "New" (t1)"#,
        r#"added sequence flow (ft2) from "New" to "B""#,
        r#"rewired sequence flow (ft1): it leads to "New" instead of "B""#,
    ];
    assert_eq!(lines(&diff), expected);
}

#[test]
fn a_new_label_with_a_new_id_is_found_by_its_place() {
    let diff = between(&counted("t", &["A", "B", "C"]), &counted("u", &["A", "Z", "C"]));
    let expected = json!([
        {
            "kind": "renamed", "id": "u1", "old_id": "t1", "new_id": "u1", "text": r#"renamed task "B" (t1) to "Z""#,
            "element": r#"task "B" (t1)"#, "fields": [{"field": "label", "old": ["B"], "new": ["Z"]}],
        },
    ]);
    assert_eq!(serde_json::to_value(&diff).unwrap()["differences"], expected);
}

#[test]
fn a_move_names_what_moved_in_a_report_and_in_a_diff() {
    for (chains, moving, after, moved) in [
        ("start>a>b>c>d>end", "a", "c", &["a"][..]),
        ("start>a>b>c>d>end", "d", "start", &["d"]),
        ("start>a>b>end", "a", "b", &["a", "b"]),
        ("start>x1>a>b>x2>end x1>c>x2", "a", "c", &["a"]),
        ("start>p1>a>p2>c>d>e>f>g>end p1>b>p2", "p1", "g", &["p1"]),
    ] {
        let mut editor = sketch(chains);
        let report = call(&mut editor, "move_element", json!({"element_id": moving, "after_id": after})).unwrap();
        let told: Vec<_> = report.lines().filter(|line| line.starts_with("moved")).collect();
        assert!(told.len() == moved.len() && told[0].contains(&format!("({moving})")), "{report}");
        assert_eq!(ids_of(&diff(sketch(chains).model(), editor.model()), DifferenceKind::Moved), moved);
    }
    for other in ["start>m>a>n>b>c>end", "start>b>end", "start>a>b>c>end a>c", "start>a>c>end b>c"] {
        let diff = diff(sketch("start>a>b>c>end").model(), sketch(other).model());
        assert_eq!(ids_of(&diff, DifferenceKind::Moved), [""; 0], "{other}");
    }
}

#[test]
fn reordered_lanes_and_pools_are_told() {
    let xml = "<collaboration><participant id='a'/><participant id='b'/></collaboration>\
        <process><laneSet><lane id='c'/><lane id='d'/><lane id='e'/></laneSet></process>";
    for (first, second, kind) in [("a", "b", "pool"), ("c", "d", "lane")] {
        let mut editor = document(xml);
        let outcome = editor.edit(|tx| {
            let (first, second) = (tx.model().find(first)?, tx.model().find(second)?);
            tx.relocate(second.handle(), first.parent().unwrap().handle(), Some(first.handle()))
        });
        let expected = format!(
            "moved {kind} ({first}) from place 1 to place 2\nmoved {kind} ({second}) from place 2 to place 1\n"
        );
        assert_eq!(outcome.unwrap().report().to_string(), expected);
        assert_eq!(diff(document(xml).model(), editor.model()).to_string(), expected);
    }
}

#[test]
fn the_drawing_is_told_apart() {
    let mut model = read(ORDER);
    let shape = model.find("ship").unwrap().shapes().next().unwrap();
    let (was, bounds, shape) = (shape.bounds().unwrap(), shape.children().next().unwrap().handle(), shape.handle());
    let point = model.find("Flow_1").unwrap().edges().next().unwrap().children().next().unwrap().handle();
    let mut tx = model.transaction();
    tx.set_attribute(bounds, "y", Some(&(was.y + 30.0).to_string())).unwrap();
    tx.set_attribute(bounds, "width", Some("120")).unwrap();
    tx.set_attribute(point, "x", Some("0")).unwrap();
    tx.set_attribute_in(shape, "http://bpmn.io/schema/bpmn/biocolor/1.0", "fill", Some("#f00")).unwrap();
    tx.commit();
    let expected = r##"no differences in meaning
in the drawing only:
  moved manual task "Ship goods" (ship) 30 down
  recoloured manual task "Ship goods" (ship): fill set to "#f00"
  rerouted sequence flow (Flow_1)
  resized manual task "Ship goods" (ship) from 100×80 to 120×80
"##;
    assert_eq!(diff(&read(ORDER), &model).to_string(), expected);
}

#[test]
fn a_report_tells_of_a_change_that_means_nothing() {
    let mut editor = sketch("start>a>end");
    let outcome = editor.edit(|tx| tx.set_attribute(tx.model().find("a")?.handle(), "startQuantity", Some("1")));
    assert_eq!(outcome.unwrap().report().to_string(), "changed how task (a) is written\n");
}

#[test]
fn a_long_chain_of_equal_tasks_is_matched() {
    let diff = between(&counted("t", &["Same"; 3000]), &counted("u", &["Same"; 3000]));
    assert_eq!((diff.differences().len(), diff.changed_ids().len()), (0, 5999));
}

#[test]
fn a_repeated_label_is_told_apart_by_its_scope() {
    let file = |id, kind| {
        ["A", "B"]
            .map(|name| format!("<subProcess name='{name}'><{kind} id='{id}{name}' name='X'/></subProcess>"))
            .concat()
    };
    let diff = between(&file("old", "task"), &file("new", "userTask"));
    assert_eq!((ids_of(&diff, DifferenceKind::Retyped), diff.differences().len()), (vec!["newA", "newB"], 2));
}

#[test]
fn a_pool_in_another_collaboration_has_moved() {
    let file = |[one, other]: [&str; 2]| {
        document(&format!(
            "<collaboration id='{one}'><participant id='bank' name='Bank'/></collaboration>\
             <collaboration id='{other}'><participant id='shop' name='Shop'/></collaboration>"
        ))
    };
    let between = |old, new| diff(file(old).model(), file(new).model());
    assert_eq!(ids_of(&between(["sale", "loan"], ["loan", "sale"]), DifferenceKind::Moved), ["bank", "shop"]);
    let renumbered = between(["_1", "_2"], ["_2", "_1"]);
    assert_eq!(Vec::from_iter(renumbered.changed_ids()), [(Some("_1"), Some("_2")), (Some("_2"), Some("_1"))]);
}

#[test]
fn two_numbered_flows_that_exchange_an_end_are_rewired() {
    for (common, exchanged) in [("sourceRef", "targetRef"), ("targetRef", "sourceRef")] {
        let file = |one: &str, other: &str| {
            format!(
                "<parallelGateway id='gate'/><task id='a' name='A'/><task id='b' name='B'/>\
                 <sequenceFlow id='f1' {common}='gate' {exchanged}='{one}'/>\
                 <sequenceFlow id='f2' {common}='gate' {exchanged}='{other}'/>"
            )
        };
        let found = between(&file("a", "b"), &file("b", "a"));
        assert_eq!((ids_of(&found, DifferenceKind::Rewired), found.changed_ids().len()), (vec!["f1", "f2"], 0));
    }
}

#[test]
fn a_label_without_a_position_does_not_move_with_the_whole_drawing() {
    let drawn_at = |x: i32| {
        let shape = |id: &str, y: i32| {
            format!(
                "<di:BPMNShape bpmnElement='{id}'><dc:Bounds x='{x}' y='{y}' width='36' height='36'/>\
                 <di:BPMNLabel><dc:Bounds x='0' y='0' width='40' height='14'/></di:BPMNLabel></di:BPMNShape>"
            )
        };
        read(&format!(
            "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL' \
             xmlns:di='http://www.omg.org/spec/BPMN/20100524/DI' xmlns:dc='http://www.omg.org/spec/DD/20100524/DC'>\
             <process id='p'><startEvent id='a' name='In'/><endEvent id='b' name='Out'/></process>\
             <di:BPMNDiagram><di:BPMNPlane bpmnElement='p'>{}{}</di:BPMNPlane></di:BPMNDiagram></definitions>",
            shape("a", 100),
            shape("b", 200)
        ))
    };
    let reported = diff(&drawn_at(100), &drawn_at(150)).to_string();
    assert_eq!(reported, "no differences in meaning\nin the drawing only:\n  shifted the whole drawing 50 right\n");
}
