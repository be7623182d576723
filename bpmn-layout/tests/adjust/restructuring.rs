use bpmn_ir::{Bounds, FlowNode, Kind, Model};
use serde_json::json;

use crate::sketch::*;

/// The gateways from left to right.
fn gateways(model: &Model) -> Vec<Bounds> {
    let all = model.all::<FlowNode<'_>>().filter(|node| node.kind().is_gateway());
    let mut all: Vec<_> = all.map(|gateway| bounds(model, gateway.id().unwrap())).collect();
    all.sort_by(|a, b| a.x.total_cmp(&b.x));
    all
}

fn assert_in_a_row(shapes: &[Bounds]) {
    assert!(shapes.iter().all(|shape| shape.center().y == shapes[0].center().y), "{shapes:?}");
    assert!(shapes.windows(2).all(|pair| pair[0].right() < pair[1].x), "{shapes:?}");
}

fn parallel() -> Model {
    apply(row(), "make_parallel", json!({"first_id": "a", "last_id": "b"}))
}

#[test]
fn the_gateways_of_an_option_or_a_loop_stand_on_either_side_of_its_steps() {
    for function in ["make_optional", "make_loop"] {
        let model = apply(row(), function, json!({"first_id": "a", "last_id": "b"}));
        assert_sound(&model);
        let ([start, a, b, c], gateways) = (["start", "a", "b", "c"].map(|id| bounds(&model, id)), gateways(&model));
        assert_in_a_row(&[start, gateways[0], a, b, gateways[1], c]);
    }
}

#[test]
fn parallel_steps_share_a_column() {
    let model = parallel();
    assert_sound(&model);
    let ([start, a, b, c], gateways) = (["start", "a", "b", "c"].map(|id| bounds(&model, id)), gateways(&model));
    assert_in_a_row(&[start, gateways[0], a, gateways[1], c]);
    assert_eq!(a.x, b.x);
}

#[test]
fn branches_that_become_a_sequence_share_a_row() {
    let model = parallel();
    let split = model.find("from_start").unwrap().ends().unwrap().1.id().unwrap().to_owned();
    let model = apply(model, "make_sequential", json!({"gateway_id": split}));
    assert_sound(&model);
    assert_in_a_row(&["start", "a", "b", "c"].map(|id| bounds(&model, id)));
}

#[test]
fn a_new_branch_gets_the_row_under_the_others() {
    let branches = json!([[task("x")], [task("y")]]);
    let model = add_after(row(), "a", json!({"type": "parallelGateway", "id": "fork", "branches": branches}));
    let model = apply(model, "add_branch", json!({"gateway_id": "fork", "branch": {"path": [task("z")]}}));
    assert_sound(&model);
    assert_eq!(bounds(&model, "z").x, bounds(&model, "y").x);
    assert!(bounds(&model, "z").y > bounds(&model, "y").bottom());
}

#[test]
fn a_note_follows_its_node() {
    let model = add_after(row(), "a", json!({"type": "textAnnotation", "id": "note", "label": "Why"}));
    let model = apply(model, "move_element", json!({"element_id": "a", "after_id": "c"}));
    assert!((bounds(&model, "note").center().x - bounds(&model, "a").center().x).abs() <= 120.0);
}

#[test]
fn an_event_whose_flow_goes_up_sits_on_the_upper_border() {
    let model = edit(row(), |tx| tx.set_lane(handle(tx, "b"), Some(handle(tx, "lower"))));
    let model = edit(model, |tx| {
        let late = tx.add_with_id(handle(tx, "p"), Kind::BoundaryEvent, "late")?;
        tx.set_host(late, handle(tx, "b"))?;
        tx.connect(late, handle(tx, "c")).map(drop)
    });
    assert_sound(&model);
    assert_eq!(bounds(&model, "late").center().y, bounds(&model, "b").y);
}

#[test]
fn the_name_of_a_branch_gets_room_behind_a_new_gateway() {
    let model = apply(row(), "make_optional", json!({"first_id": "b", "condition": "new customer"}));
    assert!(bounds(&model, "b").x - gateways(&model)[0].right() >= 80.0);
}

#[test]
fn a_handler_does_not_pull_the_join_out_of_its_row() {
    let model =
        apply(row(), "attach_event", json!({"host_id": "a", "event": {"eventDefinition": "errorEventDefinition"}}));
    let model = apply(model, "make_parallel", json!({"first_id": "a", "last_id": "b"}));
    assert_sound(&model);
    assert_in_a_row(&[gateways(&model)[0], gateways(&model)[1], bounds(&model, "c")]);
}

#[test]
fn a_new_flow_joins_the_bend_of_its_sibling() {
    let model = edit(row(), |tx| {
        let side = tx.add_with_id(handle(tx, "p"), Kind::Task, "side")?;
        tx.add_shape(diagram(tx), side, Bounds::new(480.0, 170.0, 100.0, 50.0))?;
        let flow = tx.connect(side, handle(tx, "end"))?;
        let bends = [(580.0, 195.0), (597.0, 195.0), (597.0, 80.0), (630.0, 80.0)];
        tx.add_edge(diagram(tx), flow, &bends.map(|(x, y)| bpmn_ir::Point::new(x, y)))?;
        let low = tx.add_with_id(handle(tx, "p"), Kind::Task, "low")?;
        tx.add_shape(diagram(tx), low, Bounds::new(440.0, 240.0, 100.0, 50.0))?;
        // The flow that leaves keeps the lower side of the event taken.
        let after = tx.add_with_id(handle(tx, "p"), Kind::Task, "after")?;
        tx.add_shape(diagram(tx), after, Bounds::new(610.0, 200.0, 76.0, 90.0))?;
        tx.retype(handle(tx, "end"), Kind::IntermediateThrowEvent)?;
        tx.connect(handle(tx, "end"), after).map(drop)
    });
    let model = edit(model, |tx| tx.connect(handle(tx, "low"), handle(tx, "end")).map(drop));
    assert_sound(&model);
    let flow =
        model.all::<bpmn_ir::SequenceFlow<'_>>().find(|flow| flow.source().unwrap().id() == Some("low")).unwrap();
    assert_eq!(waypoints(&model, flow.id().unwrap())[1..], [(597.0, 265.0), (597.0, 80.0), (630.0, 80.0)]);
}
