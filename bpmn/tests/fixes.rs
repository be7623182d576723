//! The fixes that rules offer, from the finding to the mended file and back.

mod support;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bpmn::edit::Editor;
use bpmn::ir::{Check, Fix, FlowNode, Kind, Model, Problem, Severity, Task};
use serde_json::json;
use support::{call, case, flows, ids, text};

const STEPS: &str = "<startEvent id='start'/><task id='pack' name='Pack'/><endEvent id='end'/>";

fn flow(id: &str, source: &str, target: &str) -> String {
    format!("<sequenceFlow id='{id}' sourceRef='{source}' targetRef='{target}'/>")
}

fn editor(parts: &[&str]) -> Editor {
    let root = "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'>";
    let xml = format!("{root}<process id='order'>{}</process></definitions>", parts.concat());
    bpmn::editor(bpmn::xml::read_str(&xml).unwrap())
}

fn order() -> String {
    String::from_utf8(support::bytes("../examples/order.bpmn")).unwrap()
}

/// Fixes all, which must leave no problem and be one step that undo takes back to the byte.
fn fixed(mut editor: Editor) -> (Editor, Vec<String>) {
    let before = text(&editor);
    let (fixes, _) = editor.fix_all().unwrap();
    assert_eq!(editor.check(), []);
    editor.undo().unwrap();
    assert_eq!(text(&editor), before);
    editor.redo().unwrap();
    (editor, fixes.iter().map(|fix| fix.title().to_owned()).collect())
}

/// The fixes for the only problem, none of which `fix_all` may choose.
fn left_to_the_user(mut editor: Editor) -> Vec<String> {
    assert!(editor.fix_all().unwrap().0.is_empty());
    let [problem] = &editor.check_with_fixes()[..] else { panic!("{:?}", editor.check()) };
    problem.fixes().iter().map(|fix| fix.title().to_owned()).collect()
}

#[test]
fn a_process_without_an_end_gets_one() {
    let (editor, titles) =
        fixed(editor(&["<startEvent id='start'/><task id='pack' name='Pack'/>", &flow("f1", "start", "pack")]));
    assert_eq!(titles, ["add an end event after task \"Pack\" (pack)"]);
    let last = editor.model().find("pack").unwrap().expect::<FlowNode>().unwrap().outgoing()[0].target().unwrap();
    assert_eq!(last.kind(), Kind::EndEvent);
}

#[test]
fn a_dead_end_gets_an_end_event_that_is_drawn() {
    let late = "<boundaryEvent id='late' attachedToRef='pack'><timerEventDefinition/></boundaryEvent>";
    let model = editor(&[STEPS, late, &flow("f1", "start", "pack"), &flow("f2", "pack", "end")]).into_model();
    let (editor, _) = fixed(bpmn::editor(bpmn::drawn(model, &Default::default()).unwrap()));
    assert!(editor.model().all::<FlowNode>().map(|node| node.shapes().count()).eq([1; 5]));
}

#[test]
fn a_gap_in_a_path_is_not_closed_by_guesswork() {
    assert_eq!(left_to_the_user(editor(&[STEPS, &flow("f1", "start", "pack")])), [""; 0]);
}

#[test]
fn duplicate_ids_of_parts_without_a_short_name_are_mended() {
    let wires = [flow("f1", "start", "pack"), flow("f2", "pack", "end")].concat();
    let (editor, _) = fixed(editor(&["<property id='p'/><property id='p'/>", STEPS, &wires]));
    assert!(text(&editor).contains("<property id='p'/><property id='p_2'/>"));
}

#[test]
fn a_dead_end_with_several_ways_on_is_left_to_the_user() {
    let mut editor = editor(&[STEPS, "<endEvent id='other'/>", &flow("f1", "start", "pack")]);
    assert!(editor.fix_all().unwrap().0.is_empty());
    let dead_end = editor.check_with_fixes().into_iter().find(|problem| problem.rule() == "dead-end").unwrap();
    editor.fix(&dead_end.fixes()[0]).unwrap();
    assert_eq!(flows(editor.model()), "pack>end start>pack");
}

fn decision(second: &str) -> Editor {
    let branch = |id, target, condition| {
        format!(
            "<sequenceFlow id='{id}' name='{id}' sourceRef='size' targetRef='{target}'>\
             <conditionExpression>{condition}</conditionExpression></sequenceFlow>"
        )
    };
    let gateway = "<exclusiveGateway id='size' name='Size?'/>";
    let (big, small) = (branch("big", "pack", "heavy"), branch("small", "end", second));
    editor(&[STEPS, gateway, &flow("f1", "start", "size"), &big, &small, &flow("f2", "pack", "end")])
}

#[test]
fn the_default_is_the_flow_without_a_condition_or_else_a_choice() {
    let (editor, _) = fixed(decision(""));
    assert_eq!(editor.model().find("size").unwrap().attribute("default"), Some("small"));
    assert_eq!(left_to_the_user(decision("light")).len(), 2);
}

#[test]
fn illegal_ids_become_legal_and_references_follow() {
    let (editor, _) = fixed(case("read-ids-not-ncname"));
    assert_eq!(flows(editor.model()), "_1>_7c1e-40aa _7c1e-40aa>seal_crate seal_crate>étiquette étiquette>end");
}

#[test]
fn the_id_of_a_shape_is_mended_too() {
    let xml = order().replacen("BPMNShape id=\"", "BPMNShape id=\"1 ", 1);
    assert_eq!(fixed(bpmn::editor(bpmn::xml::read_str(&xml).unwrap())).1.len(), 1);
}

#[test]
fn duplicate_ids_part_and_each_keeps_its_references() {
    let (mended, _) = fixed(case("read-duplicate-ids"));
    assert_eq!(flows(mended.model()), "count>end restock_2>count start>restock_2");

    let pack = "<task id='pack' name='Pack'><incoming>f</incoming><outgoing>f</outgoing></task>";
    let ends = "<startEvent id='start'/><endEvent id='end'/>";
    let (mended, _) = fixed(editor(&[ends, pack, &flow("f", "start", "pack"), &flow("f", "pack", "end")]));
    assert!(text(&mended).contains("<incoming>f</incoming><outgoing>f_2</outgoing>"));
}

#[test]
fn a_stale_entry_is_removed() {
    let (editor, titles) = fixed(case("read-incoming-outgoing-unreliable"));
    assert_eq!(titles, ["remove the references to `f_gone`"]);
    assert_eq!(flows(editor.model()), "fill>end start>wash wash>fill");
}

#[test]
fn an_id_changed_by_hand_is_one_problem_with_one_fix() {
    let model = bpmn::xml::read_str(&order()).unwrap();
    let flow = model.find("pack").unwrap().expect::<FlowNode>().unwrap().outgoing()[0].id().unwrap();
    for old in ["pack", flow] {
        let xml = order().replace(&format!(" id=\"{old}\""), " id=\"other\"");
        let editor = bpmn::editor(bpmn::xml::read_str(&xml).unwrap());
        assert_eq!(editor.check().len(), 1, "{:#?}", editor.check());
        let (editor, _) = fixed(editor);
        assert_eq!(flows(editor.model()).len(), flows(&model).replace(old, "other").len());
        assert_eq!(editor.model().root().descendants().count(), model.root().descendants().count());
    }
}

#[test]
fn a_mistyped_end_is_repointed_and_never_deleted() {
    let (mended, _) = fixed(editor(&[STEPS, &flow("f1", "start", "pakc"), &flow("f2", "pack", "end")]));
    assert_eq!(flows(mended.model()), "pack>end start>pack");

    // Repointing this one would add a warning, and deleting it would not.
    let (first, second) = (flow("f1", "start", "pack"), flow("f2", "pack", "end"));
    assert_eq!(left_to_the_user(editor(&[STEPS, &first, &second, &flow("f3", "start", "pakc")])), [""; 0]);
}

#[test]
fn an_error_event_is_never_made_to_catch_every_error() {
    let event = "<boundaryEvent id='b' attachedToRef='pack'><errorEventDefinition errorRef='E42'/></boundaryEvent>";
    let wires = [flow("f1", "start", "pack"), flow("f2", "pack", "end"), flow("f3", "b", "end")].concat();
    assert_eq!(left_to_the_user(editor(&[STEPS, event, &wires])), [""; 0]);
}

#[test]
fn repair_reference_refuses_what_is_not_stale_or_does_not_fit() {
    let mut editor = editor(&[STEPS, &flow("f1", "start", "gone"), &flow("f2", "pack", "end")]);
    let before = text(&editor);
    let refusals = [
        (json!({"stale_id": "pack"}), "exists"),
        (json!({"stale_id": "unheard"}), "no stale reference"),
        (json!({"stale_id": "gone", "new_id": "f2"}), "is not a task"),
        (json!({"stale_id": "gone", "new_id": "start"}), "no flow may enter"),
    ];
    for (arguments, cause) in refusals {
        let refusal = call(&mut editor, "repair_reference", arguments).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
        assert_eq!(text(&editor), before);
    }
    call(&mut editor, "repair_reference", json!({"stale_id": "gone"})).unwrap();
    assert_eq!(ids(editor.model().all::<bpmn::ir::SequenceFlow>()), ["f2"]);
}

#[test]
fn a_drawing_with_a_stale_subject_is_kept_and_what_would_drop_content_waits_for_consent() {
    let order = String::from_utf8(support::bytes("../examples/article.bpmn")).unwrap();
    let plane = order.lines().find(|line| line.contains("BPMNPlane ")).unwrap();
    let stale = order.replace(plane.trim(), r#"<bpmndi:BPMNPlane id="plane" bpmnElement="elsewhere">"#);
    let mut editor = bpmn::editor(bpmn::xml::read_str(&stale).unwrap());
    assert_eq!(editor.fix_all().unwrap().0.len(), 1);
    assert!(editor.model().has_drawing() && editor.model().stale_references("elsewhere").next().is_none());

    let related = "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'>\
        <relationship type='simulation'><source>gone</source><target>gone</target></relationship></definitions>";
    let mut editor = bpmn::editor(bpmn::xml::read_str(related).unwrap());
    assert!(editor.check_with_fixes()[0].fixes()[0].needs_consent());
    assert!(editor.fix_all().unwrap().1.changes().is_empty());
}

fn document(body: &str) -> Editor {
    let root = "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL' \
        xmlns:di='http://www.omg.org/spec/BPMN/20100524/DI'>";
    bpmn::editor(bpmn::xml::read_str(&format!("{root}{body}</definitions>")).unwrap())
}

fn severities(editor: &Editor, rule: &str) -> Vec<Severity> {
    editor.check().iter().filter(|problem| problem.rule() == rule).map(|problem| problem.severity()).collect()
}

#[test]
fn children_are_put_in_the_schemas_order_and_equals_keep_theirs() {
    let (first, second) = (flow("f1", "start", "pack"), flow("f2", "pack", "end"));
    let (note, other) = ("<textAnnotation id='note'/>", "<textAnnotation id='other'/>");
    let (vendor, one, two) = ("<extensionElements/>", "<documentation>1</documentation>", "<documentation/>");
    let (mended, _) = fixed(editor(&[note, vendor, STEPS, one, &first, other, two, &second]));
    assert_eq!(text(&mended), text(&editor(&[one, two, vendor, STEPS, &first, &second, note, other])));

    let (mended, _) = fixed(document("<process id='p'/><import/>"));
    assert_eq!(text(&mended), text(&document("<import/><process id='p'/>")));
}

#[test]
fn what_only_engines_refuse_is_an_error_only_where_one_is_to_run_it() {
    let body = "<task id='a'><outgoing>gone</outgoing></task><documentation/><task id='b'/>\
        <boundaryEvent id='c' attachedToRef='a'><compensateEventDefinition/></boundaryEvent>";
    for (runs, severity) in [(true, Severity::Error), (false, Severity::Warning)] {
        let editor =
            document(&format!("<process id='p' isExecutable='{runs}'>{body}{}</process>", flow("f", "c", "b")));
        for rule in ["schema-order", "compensation", "unresolved-reference"] {
            assert_eq!(severities(&editor, rule), [severity], "{rule}");
        }
    }
}

#[test]
fn a_stale_shape_is_a_warning_unless_a_flow_names_its_id_too() {
    let drawing = "<di:BPMNDiagram><di:BPMNPlane bpmnElement='p'><di:BPMNShape bpmnElement='gone'/></di:BPMNPlane>\
        </di:BPMNDiagram>";
    for (rest, severity) in [(String::new(), Severity::Warning), (flow("f", "a", "gone"), Severity::Error)] {
        let editor = document(&format!("<process id='p' isExecutable='true'><task id='a'/>{rest}</process>{drawing}"));
        assert_eq!(severities(&editor, "unresolved-reference"), [severity]);
    }
}

/// A decision with a branch to each of `count` tasks that lead nowhere, whose ids start with `stem`.
fn fan(stem: &str, count: usize) -> Editor {
    let branch = |at| {
        format!("<task id='{stem}{at}' name='T'/><sequenceFlow name='{at}' sourceRef='which' targetRef='{stem}{at}'/>")
    };
    let head = "<startEvent id='start'/><exclusiveGateway id='which'/><endEvent id='end'/>";
    editor(&[
        head,
        &flow("f1", "start", "which"),
        &flow("f2", "which", "end"),
        &(0..count).map(branch).collect::<String>(),
    ])
}

#[test]
fn each_rule_is_offered_fixes_before_the_budget_is_spent_and_all_are_repaired() {
    let editor = fan("1t", 60);
    let problems = editor.check_with_fixes();
    let offered: Vec<_> = problems.iter().filter(|it| !it.fixes().is_empty()).map(|it| it.rule()).collect();
    assert!(offered.contains(&"illegal-id") && offered.contains(&"dead-end") && offered.len() < 60, "{offered:?}");
    assert_eq!(fixed(editor).1.len(), 120);
}

#[test]
fn fixes_that_are_tried_together_do_not_choose_the_same_id() {
    let (editor, titles) = fixed(editor(&[&"<property id='p'/>".repeat(30)]));
    assert_eq!(titles.len(), 29);
    assert_eq!(editor.model().with_id("p_30").count(), 1);
}

/// Offers to label each task that has no label, but for the task `t7` with a label that does not help.
struct Labels(Arc<AtomicUsize>);

impl Check for Labels {
    fn check(&self, model: &Model) -> Vec<Problem> {
        self.0.fetch_add(1, Ordering::Relaxed);
        let bare = model.all::<Task>().filter(|task| task.label() != Some("Done"));
        bare.map(|task| Problem::new("bare", Severity::Warning, task.element(), "no label")).collect()
    }

    fn fixes(&self, _: &Model, problem: &Problem) -> Vec<Fix> {
        let id = &problem.elements()[0];
        let element = json!({"id": id, "label": if id == "t7" { "Other" } else { "Done" }});
        vec![Fix::new("label it").with_operation("update_element", json!({"new_element": element}))]
    }
}

#[test]
fn one_fix_that_fails_holds_up_no_other_and_many_fixes_take_few_passes() {
    let tasks: String = (0..500).map(|at| format!("<task id='t{at}'/>")).collect();
    let passes = Arc::new(AtomicUsize::new(0));
    let mut editor = Editor::new(editor(&[&tasks]).into_model()).with_check(Labels(passes.clone()));
    assert_eq!(editor.fix_all().unwrap().0.len(), 499);
    assert!(passes.load(Ordering::Relaxed) < 250, "{passes:?}");
    assert_eq!(editor.model().find("t7").unwrap().label(), None);
}
