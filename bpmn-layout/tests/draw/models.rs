//! Models without a drawing, from the usual to the broken.

use bpmn_ir::{Anchor, Decoration, Element, Extension, Extensions, Handle, ModelError, Transaction};
use bpmn_layout::AutoLayout;
use serde_json::Value;

use crate::sketch::{assert_sound, bounds, waypoints};
use crate::{draw, drawn_by, flow, read};

#[test]
fn every_kind_of_element_is_drawn() {
    let flows = [("s", "a"), ("a", "sub"), ("sub", "a"), ("late", "e")].map(|(from, to)| flow(from, to)).concat();
    let model = draw(&format!(
        r#"<collaboration id="all"><participant id="box"/><participant id="pool" processRef="p"/>
             <messageFlow id="ask" sourceRef="box" targetRef="s"/><textAnnotation id="note"/><group id="group"/>
             <association id="about" sourceRef="note" targetRef="ask"/></collaboration>
           <process id="p"><laneSet><lane id="outer"><childLaneSet><lane id="one"><flowNodeRef>a</flowNodeRef></lane>
               <lane id="empty"/></childLaneSet></lane><lane id="two"><flowNodeRef>sub</flowNodeRef></lane></laneSet>
             <startEvent id="s"/><endEvent id="e"/><dataObjectReference id="data"/><dataStoreReference id="store"/>
             <task id="a"><dataOutputAssociation id="writes"><targetRef>data</targetRef></dataOutputAssociation></task>
             <subProcess id="sub"><laneSet><lane id="left"/><lane id="right"><flowNodeRef>x</flowNodeRef></lane></laneSet>
               <task id="x"/></subProcess><boundaryEvent id="late" attachedToRef="sub"/>{flows}</process>"#
    ));
    assert_sound(&model);
    assert_eq!(model.diagrams().count(), 1);
    for id in ["note", "group", "data", "store"] {
        assert_eq!(model.find(id).unwrap().shapes().count(), 1, "{id}");
    }
    assert!(["ask", "about", "writes"].iter().all(|id| waypoints(&model, id).len() > 1));
}

#[test]
fn each_process_without_a_pool_gets_a_diagram() {
    let model = draw(r#"<process id="p"><task id="a"/></process><process id="q"><task id="b"/></process>"#);
    let subjects: Vec<_> =
        model.diagrams().map(|diagram| (diagram.subject().unwrap().id(), diagram.shapes().count())).collect();
    assert_eq!(subjects, [(Some("p"), 1), (Some("q"), 1)]);
}

#[test]
fn a_broken_model_is_drawn_as_far_as_it_can_be() {
    let model = read(&format!(
        r#"<process id="p"><task id="twin"/><task id="twin"/><task id="a"/><task/>
             <boundaryEvent id="lost" attachedToRef="nothing"/>{}{}</process>"#,
        flow("a", "nowhere"),
        flow("a", "twin")
    ));
    let (model, notes) = drawn_by(&AutoLayout::new(), &model);
    let diagram = model.diagrams().next().unwrap();
    assert_eq!((diagram.shapes().count(), diagram.edges().count()), (2, 0));
    let reported = |words: &str| notes.iter().filter(|note| note.contains(words)).count();
    assert_eq!(
        [reported("has the same id"), reported("a_nowhere"), reported("a_twin"), reported("no id")],
        [2, 1, 1, 1],
        "{notes:?}"
    );
}

#[test]
fn a_huge_model_is_drawn_whole() {
    let step = |at: usize| format!(r#"<task id="n{at}"/>{}"#, flow(&format!("n{}", at / 2), &format!("n{at}")));
    let model =
        draw(&format!(r#"<process id="p"><task id="n0"/>{}</process>"#, (1..3000).map(step).collect::<String>()));
    let diagram = model.diagrams().next().unwrap();
    assert_eq!((diagram.shapes().count(), diagram.edges().count()), (3000, 2999));
}

#[test]
fn deep_nesting_is_drawn_whole() {
    let opening: String = (0..200).map(|at| format!(r#"<subProcess id="s{at}">"#)).collect();
    let model = draw(&format!(r#"<process id="p">{opening}<task id="a"/>{}</process>"#, "</subProcess>".repeat(200)));
    assert!(crate::sketch::holds(bounds(&model, "s0"), bounds(&model, "a")));
    assert_eq!(model.diagrams().next().unwrap().shapes().count(), 201);
}

#[test]
fn tangles_are_drawn_soundly() {
    for seed in 0..60_u64 {
        let mut state = seed;
        let mut pick = |count: u64| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (state >> 33) % count
        };
        let (mut body, mut lanes) = (String::new(), [String::new(), String::new()]);
        for at in 0..12 {
            let kind = if at == 0 { 0 } else { pick(3) };
            let kind = ["task", "exclusiveGateway", "intermediateThrowEvent"][kind as usize];
            body += &format!(r#"<{kind} id="n{at}" name="Step {at}"/>"#);
            lanes[pick(2) as usize] += &format!("<flowNodeRef>n{at}</flowNodeRef>");
        }
        for at in 0..16 {
            body += &format!(r#"<sequenceFlow id="f{at}" sourceRef="n{}" targetRef="n{}"/>"#, pick(13), pick(12));
        }
        let [upper, lower] = lanes;
        assert_sound(&draw(&format!(
            r#"<process id="p"><laneSet><lane id="u">{upper}</lane><lane id="l">{lower}</lane></laneSet>
                 <boundaryEvent id="n12" attachedToRef="n0"/>{body}</process>"#
        )));
    }
}

#[test]
fn a_join_stands_on_the_row_of_its_split() {
    let flows = [("split", "a"), ("split", "b"), ("a", "join"), ("b", "join")].map(|(a, b)| flow(a, b)).concat();
    let model = draw(&format!(
        r#"<process id="p"><parallelGateway id="split"/><task id="a"/><task id="b"/><parallelGateway id="join"/>
             {flows}</process>"#
    ));
    assert_eq!(bounds(&model, "split").y, bounds(&model, "join").y);
    assert_eq!(bounds(&model, "a").x, bounds(&model, "b").x);
    assert_eq!(["split_a", "split_b", "b_join"].map(|id| waypoints(&model, id).len()), [2, 3, 3]);
}

#[test]
fn spacing_is_the_gap_between_nodes() {
    let model = read(&format!(r#"<process id="p"><task id="a"/><task id="b"/>{}</process>"#, flow("a", "b")));
    for (spacing, gap) in [(80, 80.0), (0, 30.0), (u32::MAX, 500.0)] {
        let (model, _) = drawn_by(&AutoLayout::new().with_spacing(spacing), &model);
        assert_eq!(bounds(&model, "b").x - bounds(&model, "a").right(), gap);
    }
}

struct Badge;

impl Extension for Badge {
    fn namespace(&self) -> &str {
        "urn:badge"
    }

    fn key(&self) -> &str {
        "badge"
    }

    fn schema(&self) -> Value {
        Value::Bool(true)
    }

    fn read(&self, _: Element<'_>) -> Option<Value> {
        None
    }

    fn write(&self, _: &mut Transaction<'_>, _: Handle, _: &Value) -> Result<(), ModelError> {
        Ok(())
    }

    fn decorations(&self, _: Element<'_>) -> Vec<Decoration> {
        vec![Decoration::new(Anchor::TopRight, 120.0, 40.0)]
    }
}

#[test]
fn a_task_has_room_for_its_decorations() {
    let mut model = read(r#"<process id="p"><task id="a" name="Review"/></process>"#);
    let mut tx = model.transaction().with_extensions(Extensions::new().with(Badge));
    AutoLayout::new().draw(&mut tx).unwrap();
    tx.commit();
    let task = bounds(&model, "a");
    assert!(task.width > 120.0 && task.height > 2.0 * 40.0 + 14.0, "{task:?}");
}

#[test]
fn the_branches_of_a_vast_split_share_one_line_on_each_side() {
    let branch =
        |at| format!(r#"<task id="t{at}"/>{}{}"#, flow("split", &format!("t{at}")), flow(&format!("t{at}"), "join"));
    let branches: String = (0..201).map(branch).collect();
    let model = draw(&format!(
        r#"<process id="p"><parallelGateway id="split"/><parallelGateway id="join"/>{branches}</process>"#
    ));
    assert_sound(&model);
    let (split, join) = (bounds(&model, "split").center(), bounds(&model, "join").center());
    let far: Vec<_> = (0..201).filter(|at| (bounds(&model, &format!("t{at}")).y - split.y).abs() > 8000.0).collect();
    assert!(!far.is_empty());
    for at in far {
        let y = bounds(&model, &format!("t{at}")).center().y;
        assert_eq!(waypoints(&model, &format!("split_t{at}"))[1], (split.x, y));
        assert_eq!(waypoints(&model, &format!("t{at}_join"))[1], (join.x, y));
    }
}
