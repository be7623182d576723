//! Merges of the order process, one sort of change against another.

mod support;

use bpmn::edit::{Choice, Choices, ConflictKind, Merge};
use bpmn::ir::{Bounds, Model};
use bpmn::xml::{read_str, write_string};
use serde_json::{Value, json};
use support::flows;

const ORDER: &str = include_str!("../../examples/order.bpmn");

fn edited(base: &str, calls: &[(&str, Value)]) -> String {
    let mut editor = bpmn::editor(read_str(base).unwrap());
    for (function, arguments) in calls {
        editor.call_tool(function, arguments).unwrap();
    }
    write_string(editor.model())
}

fn add(label: &str, after: &str) -> (&'static str, Value) {
    ("add_element", json!({"element": {"type": "task", "id": label, "label": label}, "after_id": after}))
}

fn lane(id: &str) -> (&'static str, Value) {
    ("add_element", json!({"element": {"type": "lane", "id": id, "label": id}, "after_id": "warehouse"}))
}

fn update(fields: Value) -> (&'static str, Value) {
    ("update_element", json!({"new_element": fields}))
}

fn merged(base: &str, ours: &str, theirs: &str, choices: Choices) -> Merge {
    let [base, ours, theirs] = [base, ours, theirs].map(|text| read_str(text).unwrap());
    bpmn::editor(ours).merge(&base, &theirs, &choices).unwrap()
}

#[track_caller]
fn clean(base: &str, ours: &str, theirs: &str) -> Model {
    let merge = merged(base, ours, theirs, Choices::new());
    assert!(merge.conflicts().is_empty(), "{merge}");
    merge.into_model()
}

/// The name and kind of the only conflict, and the result for each of no choice, ours and theirs.
#[track_caller]
fn conflict(base: &str, ours: &str, theirs: &str) -> (String, ConflictKind, [Model; 3]) {
    let merge = merged(base, ours, theirs, Choices::new());
    let [only] = merge.conflicts() else { panic!("{merge}") };
    let taken = |choice| merged(base, ours, theirs, Choices::new().with(only.name(), choice)).into_model();
    (only.name().to_owned(), only.kind(), [merge.model().clone(), taken(Choice::Ours), taken(Choice::Theirs)])
}

fn replaced(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "{old}");
    text.replacen(old, new, 1)
}

fn drawing_problems(model: Model) -> Vec<String> {
    let problems = bpmn::editor(model).check().into_iter();
    problems
        .filter(|it| ["overlapping-shapes", "not-drawn", "no-lane"].contains(&it.rule()))
        .map(|it| it.to_string())
        .collect()
}

fn bounds(model: &Model, id: &str) -> Bounds {
    model.find(id).unwrap().shapes().next().unwrap().bounds().unwrap()
}

#[test]
fn changes_to_one_tag_and_one_list_come_through_with_their_bytes() {
    let score = r#"<camunda:outputParameter name="score">"#;
    let ours = |text: &str| {
        let text = replaced(text, r#"name="Check credit""#, "name='Check &#38; rate'");
        replaced(
            &text,
            score,
            &format!("<camunda:inputParameter name='a'>1</camunda:inputParameter><!-- ours -->\n{score}"),
        )
    };
    let theirs = |text: &str| {
        let text = replaced(text, r#"topic="credit-check""#, "topic=\"rating\"\n        camunda:asyncBefore=\"true\"");
        replaced(
            &text,
            "${result.score}</camunda:outputParameter>",
            "${x}</camunda:outputParameter> <camunda:outputParameter name='b'/>",
        )
    };
    assert_eq!(write_string(&clean(ORDER, &ours(ORDER), &theirs(ORDER))), ours(&theirs(ORDER)));
}

#[test]
fn a_list_that_one_side_emptied_keeps_what_the_other_added() {
    let outputs = |patch| edited(ORDER, &[update(json!({"id": "check", "engine": {"outputs": patch}}))]);
    let text = write_string(&clean(ORDER, &outputs(json!({"score": null})), &outputs(json!({"risk": "${r}"}))));
    assert!(text.contains(r#"name="risk""#) && !text.contains(r#"name="score""#), "{text}");
    let (name, kind, [open, ours, _]) =
        conflict(ORDER, &outputs(json!({"score": null})), &outputs(json!({"score": "${s}"})));
    assert_eq!((&*name, kind), ("check/inputOutput.outputParameter.score", ConflictKind::Removed));
    assert!(write_string(&open).contains("${s}") && !write_string(&ours).contains(r#"name="score""#));
}

#[test]
fn a_long_text_merges_by_its_lines() {
    let with = |base: &str, text: &str| edited(base, &[update(json!({"id": "ship", "documentation": text}))]);
    let base = &with(ORDER, "a\nb\nc\nd");
    let model = clean(base, &with(base, "A\nb\nc\nd"), &with(base, "a\nb\nd\ne"));
    assert_eq!(model.find("ship").unwrap().documentation().unwrap(), "A\nb\nd\ne");
    assert_eq!(conflict(base, &with(base, "a\nB\nc\nd"), &with(base, "a\nβ\nc\nd")).0, "ship/documentation");
    assert_eq!(conflict(base, &with(base, "a\nx\nb\nc\nd"), &with(base, "a\nx\nB\nc\nd")).0, "ship/documentation");
}

#[test]
fn two_sides_that_made_up_one_id_keep_both_steps_and_one_that_both_added_is_there_once() {
    let new = |label: &str, after: &str| {
        ("add_element", json!({"element": {"type": "task", "id": "new", "label": label}, "after_id": after}))
    };
    let model = clean(ORDER, &edited(ORDER, &[new("A", "check")]), &edited(ORDER, &[new("A", "ship")]));
    assert!(
        ["check>new ", "check>new_2 "].iter().any(|flow| flows(&model).contains(flow))
            && flows(&model).contains("new_2>")
    );
    assert_eq!(drawing_problems(model), [""; 0]);

    let picked = edited(ORDER, &[new("A", "check")]);
    let further = edited(&picked, &[add("B", "ship")]);
    assert_eq!(flows(&clean(ORDER, &picked, &further)), flows(&read_str(&further).unwrap()));
}

#[test]
fn a_new_flow_follows_an_id_that_the_other_side_changed() {
    let ours = edited(ORDER, &[("rename_id", json!({"element_id": "ship", "new_id": "send"}))]);
    assert!(flows(&clean(ORDER, &ours, &edited(ORDER, &[add("B", "pack")]))).contains("B>send"));
}

#[test]
fn two_insertions_in_one_gap_conflict_and_can_both_be_kept() {
    let (ours, theirs) = (edited(ORDER, &[add("A", "pack")]), edited(ORDER, &[add("B", "pack"), add("C", "B")]));
    let (_, kind, [open, own, other]) = conflict(ORDER, &ours, &theirs);
    assert_eq!(kind, ConflictKind::Gap);
    assert_eq!([flows(&own), flows(&other)], [&ours, &theirs].map(|text| flows(&read_str(text).unwrap())));
    assert!(flows(&open).starts_with("A>B B>C C>ship ") && flows(&open).contains("pack>A"), "{}", flows(&open));
    assert_eq!(drawing_problems(open), [""; 0]);
    let both = merged(ORDER, &ours, &theirs, Choices::new().with_others(Choice::Both));
    assert!(both.is_clean() && both.conflicts()[0].texts()[0] == r#""Pack goods" leads to "Ship goods""#, "{both}");
}

#[test]
fn a_change_to_what_the_other_side_removed_keeps_it_until_someone_decides() {
    let ours = edited(ORDER, &[update(json!({"id": "pack", "label": "Wrap"})), add("A", "decline")]);
    let theirs = edited(ORDER, &[("delete_element", json!({"element_id": "pack"}))]);
    let (name, kind, [open, own, other]) = conflict(ORDER, &ours, &theirs);
    assert_eq!((&*name, kind), ("pack", ConflictKind::Removed));
    assert_eq!([flows(&open), flows(&own)], [(); 2].map(|()| flows(&read_str(&ours).unwrap())));
    assert!(
        other.find("late").is_err() && flows(&other).contains("approved>ship") && flows(&other).contains("decline>A")
    );
    assert_eq!(drawing_problems(own), [""; 0]);
}

#[test]
fn two_lanes_two_types_or_two_triggers_for_one_node_conflict() {
    let base = &edited(ORDER, &[lane("finance")]);
    let lane = |lane| edited(base, &[("move_to_lane", json!({"element_ids": ["ship"], "lane_id": lane}))]);
    let (name, _, [_, _, theirs]) = conflict(base, &lane("office"), &lane("finance"));
    let ship = theirs.find("ship").unwrap().cast::<bpmn::ir::FlowNode<'_>>().unwrap();
    assert_eq!(
        (&*name, ship.lane().unwrap().id(), write_string(&theirs).matches("Ref>ship<").count()),
        ("ship/lane", Some("finance"), 1)
    );

    let with = |fields| edited(ORDER, &[update(fields)]);
    assert_eq!(
        conflict(ORDER, &with(json!({"id": "ship", "type": "task"})), &with(json!({"id": "ship", "type": "sendTask"})))
            .0,
        "ship/type"
    );
    let trigger = |kind| with(json!({"id": "shipped", "eventDefinition": kind}));
    let (_, _, models) = conflict(ORDER, &trigger("signalEventDefinition"), &trigger("terminateEventDefinition"));
    assert!(
        models.iter().all(|it| it.find("shipped").unwrap().children().filter(|it| it.kind().is_trigger()).count() == 1)
    );
}

#[test]
fn a_deadlock_that_neither_side_had_is_a_conflict() {
    let open = r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><process id="p"><startEvent id="s"/><endEvent id="e"/>"#;
    let flows = ["s split", "split a", "split b", "a join", "b join", "join e"].map(|it| it.split_once(' ').unwrap());
    let flows: String =
        flows.iter().map(|(a, b)| format!("<sequenceFlow id='{a}_{b}' sourceRef='{a}' targetRef='{b}'/>")).collect();
    let with = |split: &str, join: &str, name: &str| {
        format!(
            "{open}<{split}Gateway id='split'/><task id='a' name='{name}'/><task id='b'/><{join}Gateway id='join'/>{flows}</process></definitions>"
        )
    };
    let (base, ours, theirs) =
        (with("parallel", "inclusive", "A"), with("exclusive", "inclusive", "A"), with("parallel", "parallel", "A"));
    let (name, kind, [_, own, other]) = conflict(&base, &ours, &theirs);
    assert_eq!((&*name, kind), ("join/deadlock", ConflictKind::Error));
    assert_eq!([write_string(&own), write_string(&other)], [ours, theirs]);
}

#[test]
fn both_drawings_moves_are_kept_and_a_collision_is_mended() {
    let moved = |id: &str, to: &dyn Fn(Bounds) -> Bounds| {
        let mut model = read_str(ORDER).unwrap();
        let (shape, old) = (model.find(id).unwrap().shapes().next().unwrap().handle(), bounds(&model, id));
        let mut tx = model.transaction();
        tx.set_bounds(shape, to(old)).unwrap();
        tx.commit();
        write_string(&model)
    };
    let base = read_str(ORDER).unwrap();
    let model = clean(
        ORDER,
        &moved("ship", &|it| Bounds { x: it.x + 3.0, ..it }),
        &moved("ship", &|it| Bounds { y: it.y + 2.0, ..it }),
    );
    assert_eq!(
        (bounds(&model, "ship").x, bounds(&model, "ship").y),
        (bounds(&base, "ship").x + 3.0, bounds(&base, "ship").y + 2.0)
    );

    let free = Bounds { x: bounds(&base, "check").x, ..bounds(&base, "ship") };
    assert_eq!(drawing_problems(clean(ORDER, &moved("ship", &|_| free), &moved("chase", &|_| free))), [""; 0]);
}

#[test]
fn two_new_lanes_lie_next_to_each_other() {
    let model = clean(ORDER, &edited(ORDER, &[lane("a")]), &edited(ORDER, &[lane("b")]));
    let [a, b, pool] = ["a", "b", "shop"].map(|id| bounds(&model, id));
    assert!(
        (a.bottom() == b.y || b.bottom() == a.y) && a.bottom().max(b.bottom()) == pool.bottom(),
        "{a:?} {b:?} {pool:?}"
    );
}

#[test]
fn a_side_with_other_prefixes_still_takes_the_others_additions() {
    let ours = ORDER.replace("bpmn:", "semantic:").replace("xmlns:bpmn=", "xmlns:semantic=");
    let wait = json!({"type": "intermediateCatchEvent", "id": "wait", "timer": {"type": "duration", "value": "P1D"}});
    let text = write_string(&clean(
        ORDER,
        &ours,
        &edited(ORDER, &[("add_element", json!({"element": wait, "after_id": "ship"}))]),
    ));
    assert!(flows(&read_str(&text).unwrap()).contains("ship>wait") && text.contains("xmlns:bpmn="), "{text}");
}

#[test]
fn a_choice_that_resolves_nothing_is_refused() {
    let label = |label| read_str(&edited(ORDER, &[update(json!({"id": "pack", "label": label}))])).unwrap();
    let error = |name, choice| {
        bpmn::editor(label("A"))
            .merge(&read_str(ORDER).unwrap(), &label("B"), &Choices::new().with(name, choice))
            .unwrap_err()
    };
    assert!(error("ship", Choice::Ours).to_string().ends_with("the conflicts are `pack/label`"));
    assert!(error("pack", Choice::Both).to_string().contains("cannot keep both"));
}

#[test]
fn the_removals_of_two_neighbours_combine() {
    let base = &edited(ORDER, &[add("A", "ship"), add("B", "A")]);
    let without = |id| edited(base, &[("delete_element", json!({"element_id": id}))]);
    let model = clean(base, &without("A"), &without("B"));
    assert_eq!(flows(&model), flows(&read_str(ORDER).unwrap()));
    assert_eq!(drawing_problems(model), [""; 0]);
}

#[test]
fn settings_that_exclude_each_other_conflict() {
    let check = |base: &str, mut fields: Value| {
        fields["id"] = json!("check");
        edited(base, &[update(fields)])
    };
    let (ours, theirs) =
        (check(ORDER, json!({"engine": {"class": "Check"}})), check(ORDER, json!({"engine": {"delegate": "${c}"}})));
    let (name, _, models) = conflict(ORDER, &ours, &theirs);
    assert_eq!((&*name, models.map(|it| write_string(&it))), ("check/implementation", [ours.clone(), ours, theirs]));

    let base = &check(ORDER, json!({"type": "scriptTask"}));
    let (ours, theirs) = (check(base, json!({"type": "userTask"})), check(base, json!({"script": "1"})));
    let (name, _, models) = conflict(base, &ours, &theirs);
    assert_eq!((&*name, models.map(|it| write_string(&it))), ("check/type", [ours.clone(), ours, theirs]));

    let added = check(ORDER, json!({"engine": {"outputs": {"y": "${y}"}}}));
    assert_eq!(
        conflict(ORDER, &ORDER.replace(r#"name="score""#, r#"name="y""#), &added).0,
        "check/inputOutput.outputParameter.y"
    );
}

#[test]
fn what_the_files_engine_would_refuse_is_a_conflict() {
    let branch = |fields| read_str(&edited(ORDER, &[("update_branch", fields)])).unwrap();
    let base = branch(json!({"branch_condition": "no", "is_default": false}));
    let conditional = write_string(&base).replacen(
        r#"targetRef="decline" />"#,
        r#"targetRef="decline"><bpmn:conditionExpression>${a}</bpmn:conditionExpression></bpmn:sequenceFlow>"#,
        1,
    );
    let ours = bpmn::api::Document::new(read_str(ORDER).unwrap(), bpmn::api::Options::new());
    let merge = ours.merge(&base, &read_str(&conditional).unwrap(), &Choices::new()).unwrap();
    assert_eq!(merge.conflicts().iter().map(|it| it.kind()).collect::<Vec<_>>(), [ConflictKind::Error]);
}

#[test]
fn a_message_that_one_side_no_longer_needs_stays_for_the_others_new_user() {
    let message = ORDER.lines().find(|line| line.contains("<bpmn:message id")).unwrap();
    let ours = replaced(&replaced(ORDER, message, ""), r#" messageRef="order_placed""#, "");
    let receive = json!({"type": "receiveTask", "id": "again", "event_reference": {"id": "order_placed"}});
    let model =
        clean(ORDER, &ours, &edited(ORDER, &[("add_element", json!({"element": receive, "after_id": "ship"}))]));
    assert_eq!(
        model.find("again").unwrap().references().next().unwrap().target().unwrap().label(),
        Some("order-placed")
    );
}

#[test]
fn a_condition_follows_its_branch_when_a_step_takes_the_old_flow() {
    let inserted =
        edited(ORDER, &[("add_element", json!({"element": {"type": "task", "id": "A"}, "before_id": "pack"}))]);
    let ours = inserted.replace("Flow_3", "swap").replace("Flow_10", "Flow_3").replace("swap", "Flow_10");
    let theirs = edited(ORDER, &[("update_branch", json!({"branch_condition": "yes", "expression": "${fine}"}))]);
    let model = clean(ORDER, &ours, &theirs);
    let conditional: Vec<_> = model
        .all::<bpmn::ir::SequenceFlow<'_>>()
        .filter_map(|it| Some((it.source()?.id()?, it.condition()?)))
        .collect();
    assert_eq!(conditional, [("approved", "${fine}".into())]);
}

#[test]
fn a_letter_that_the_results_encoding_lacks_becomes_a_reference() {
    let model = clean(ORDER, &ORDER.replace("UTF-8", "ISO-8859-1"), &ORDER.replace("Pack goods", "5 €"));
    assert!(write_string(&model).contains("5 &#8364;"));
}

#[test]
fn branches_that_swapped_their_targets_are_not_lost_to_a_removal() {
    let named = ORDER.replace("Flow_3", "good").replace("Flow_4", "bad");
    let base =
        &edited(&named, &[("add_element", json!({"element": {"type": "task", "id": "A"}, "before_id": "pack"}))]);
    let [first, second] = [r#"targetRef="A""#, r#"targetRef="decline""#];
    let ours = base.replace(first, "swap").replace(second, first).replace("swap", second);
    let theirs = edited(base, &[("delete_element", json!({"element_id": "A"}))]);
    assert!(!merged(base, &ours, &theirs, Choices::new()).is_clean());
}

#[test]
fn an_edge_stays_where_its_side_left_it() {
    let pool = bounds(&read_str(ORDER).unwrap(), "customer");
    let wider = |x: f64, width: f64| format!(r#"x="{x}" y="{}" width="{width}""#, pool.y);
    let ours = replaced(ORDER, &wider(pool.x, pool.width), &wider(pool.x - 50.0, pool.width + 50.0));
    for label in ["A", "Z"] {
        let renamed = |text: &str| text.replace("Customer", label);
        assert_eq!(write_string(&clean(ORDER, &ours, &renamed(ORDER))), renamed(&ours));
    }
}

#[test]
fn a_label_without_a_position_gets_none_from_moves_of_its_shape() {
    let unplaced = r#"<dc:Bounds x="0" y="0" width="74" height="14" />"#;
    let base = replaced(ORDER, r#"<dc:Bounds x="693" y="265" width="74" height="14" />"#, unplaced);
    let [right, up] = [r#"x="752" y="222""#, r#"x="712" y="212""#].map(|to| replaced(&base, r#"x="712" y="222""#, to));
    let model = clean(&base, &right, &up);
    assert_eq!(bounds(&model, "declined"), Bounds::new(752.0, 212.0, 36.0, 36.0));
    let label = model.find("declined").unwrap().shapes().next().unwrap().label_bounds();
    assert_eq!(label, Some(Bounds::new(0.0, 0.0, 74.0, 14.0)));
}

#[test]
fn another_lane_for_a_step_in_a_sub_process_conflicts_with_its_removal() {
    let steps = json!([{"type": "task", "id": "wrap"}, {"type": "task", "id": "weigh"}]);
    let inside = json!({"element": {"type": "subProcess", "id": "sub", "process": steps}, "after_id": "ship"});
    let base = &edited(ORDER, &[("add_element", inside)]);
    let listed = "<bpmn:flowNodeRef>check</bpmn:flowNodeRef>";
    let ours = replaced(base, listed, &format!("{listed}<bpmn:flowNodeRef>wrap</bpmn:flowNodeRef>"));
    let theirs = edited(base, &[("delete_element", json!({"element_id": "wrap"}))]);
    let (name, kind, _) = conflict(base, &ours, &theirs);
    assert_eq!((&*name, kind), ("wrap", ConflictKind::Removed));
}
