use bpmn_ir::Model;
use bpmn_layout::AutoLayout;

use crate::sketch::*;

fn drawn(mut model: Model) -> Model {
    let mut tx = model.transaction();
    AutoLayout::new().draw(&mut tx).unwrap();
    tx.commit();
    model
}

fn draw(body: &str) -> Model {
    let xml = format!(r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">{body}</definitions>"#);
    drawn(bpmn_xml::read_str(&xml).unwrap())
}

fn flow(from: &str, to: &str) -> String {
    format!(r#"<sequenceFlow id="{from}_{to}" sourceRef="{from}" targetRef="{to}"/>"#)
}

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
    assert!(["ask", "about", "writes"].iter().all(|id| course(&model, id).len() > 1));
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
    let model = draw(&format!(
        r#"<process id="p"><task id="twin"/><task id="twin"/><task id="a"/><task/>
             <boundaryEvent id="lost" attachedToRef="nothing"/>{}{}</process>"#,
        flow("a", "nowhere"),
        flow("a", "twin")
    ));
    let diagram = model.diagrams().next().unwrap();
    assert_eq!((diagram.shapes().count(), diagram.edges().count()), (3, 0));
}

#[test]
fn a_huge_model_is_drawn_whole() {
    let step = |at: usize| format!(r#"<task id="n{at}"/>{}"#, flow(&format!("n{}", at / 2), &format!("n{at}")));
    let model =
        draw(&format!(r#"<process id="p"><task id="n0"/>{}</process>"#, (1..3000).map(step).collect::<String>()));
    let diagram = model.diagrams().next().unwrap();
    assert_eq!((diagram.shapes().count(), diagram.edges().count()), (3000, 2999));
}
