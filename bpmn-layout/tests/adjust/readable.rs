//! What keeps a drawing readable through many edits.

use bpmn_ir::{Bounds, Kind, Model};
use serde_json::json;

use crate::sketch::*;

fn label(model: &Model, id: &str) -> Bounds {
    let element = model.find(id).unwrap();
    element.shapes().find_map(|it| it.label_bounds()).or(element.edges().find_map(|it| it.label_bounds())).unwrap()
}

fn renamed(model: Model, id: &str, name: &str) -> Model {
    edit(model, |tx| tx.set_label(handle(tx, id), name))
}

#[test]
fn a_renamed_label_gets_a_box_that_fits_and_a_free_place() {
    let short = renamed(renamed(row(), "end", "Done"), "from_a", "ok");
    let long = renamed(renamed(short.clone(), "end", "Finished"), "from_a", "amount is approved");
    assert!(label(&long, "end").width >= bpmn_ir::text::width("Finished", 11.0));
    assert_eq!(label(&long, "end").y, label(&short, "end").y);
    assert!(["a", "b"].iter().all(|id| !overlap(label(&long, "from_a"), bounds(&long, id))));
    assert_eq!(drawing(&renamed(long.clone(), "end", "Done")), drawing(&long));
}

#[test]
fn each_named_branch_has_its_label_nearest_to_its_own_line() {
    let branch = |id: &str| json!({"condition": id, "path": [task(id)]});
    let gateway =
        json!({"type": "exclusiveGateway", "id": "which", "has_join": true, "branches": [branch("v"), branch("w")]});
    let mut model = add_after(row(), "a", gateway);
    for id in ["x", "y", "z"] {
        model = apply(model, "add_branch", json!({"gateway_id": "which", "branch": branch(id)}));
    }
    assert_sound(&model);
    let gateway = model.find("which").unwrap().cast::<bpmn_ir::FlowNode<'_>>().unwrap();
    let flows: Vec<_> = gateway.outgoing().iter().map(|flow| flow.id().unwrap()).collect();
    for own in &flows {
        let at = label(&model, own).center();
        let gap = |at: f64, a: f64, b: f64| at - at.clamp(a.min(b), a.max(b));
        let distance = |flow: &str| {
            let to = |it: &[(f64, f64)]| gap(at.x, it[0].0, it[1].0).hypot(gap(at.y, it[0].1, it[1].1));
            waypoints(&model, flow).windows(2).map(to).fold(f64::INFINITY, f64::min)
        };
        assert!(flows.iter().all(|other| other == own || distance(own) < distance(other)), "{own}");
    }
}

#[test]
fn wide_gaps_are_used_before_all_that_follows_moves() {
    let wide = edit(row(), |tx| {
        tx.set_bounds(drawn(tx, "c"), Bounds::new(570.0, 40.0, 100.0, 80.0))?;
        tx.set_bounds(drawn(tx, "end"), Bounds::new(720.0, 62.0, 36.0, 36.0))?;
        for (flow, [from, to]) in [("from_b", [430.0, 570.0]), ("from_c", [670.0, 720.0])] {
            tx.set_waypoints(drawn(tx, flow), &[from, to].map(|x| bpmn_ir::Point::new(x, 80.0)))?;
        }
        Ok(())
    });
    let model = add_after(wide.clone(), "a", task("new"));
    assert_sound(&model);
    assert_eq!(
        ["start", "a", "end", "pool"].map(|id| bounds(&model, id)),
        ["start", "a", "end", "pool"].map(|id| bounds(&wide, id))
    );
    assert_eq!(bounds(&model, "new").y, bounds(&wide, "a").y);
}

#[test]
fn a_handler_moves_with_its_host() {
    let event = json!({"eventDefinition": "errorEventDefinition", "path": [task("mend"), {"type": "endEvent"}]});
    let model = apply(row(), "attach_event", json!({"host_id": "a", "event": event}));
    let model = apply(model, "move_element", json!({"element_id": "a", "after_id": "c"}));
    assert_sound(&model);
    assert!((0.0..250.0).contains(&(bounds(&model, "mend").x - bounds(&model, "a").x)));
}

#[test]
fn a_group_grows_with_its_member() {
    let model = edit(row(), |tx| tx.retype(handle(tx, "b"), Kind::ExclusiveGateway));
    let model = edit(model, |tx| {
        let group = tx.add_with_id(handle(tx, "p"), Kind::Group, "group")?;
        tx.add_shape(diagram(tx), group, Bounds::new(345.0, 45.0, 70.0, 70.0)).map(drop)
    });
    let model = edit(model, |tx| tx.retype(handle(tx, "b"), Kind::Task));
    assert!(holds(bounds(&model, "group"), bounds(&model, "b")));
}

#[test]
fn a_new_step_in_an_ad_hoc_sub_process_takes_a_free_slot() {
    let add = |model, id: &str| edit(model, |tx| tx.add_with_id(handle(tx, "sub"), Kind::Task, id).map(drop));
    let row_of_two = json!({"type": "adHocSubProcess", "id": "sub", "process": [task("x"), task("y")]});
    let three = add(add_after(row(), "a", row_of_two), "z");
    let four = add(three.clone(), "w");
    assert_sound(&four);
    assert_eq!((bounds(&four, "sub"), bounds(&four, "w").y), (bounds(&three, "sub"), bounds(&three, "z").y));
}

#[test]
fn swapping_two_steps_takes_no_room_where_a_cut_could_not_be_given_back() {
    let old = edit(row(), |tx| {
        let note = tx.add_with_id(handle(tx, "p"), Kind::TextAnnotation, "note")?;
        tx.add_shape(diagram(tx), note, Bounds::new(200.0, 200.0, 400.0, 30.0)).map(drop)
    });
    let model = apply(old.clone(), "move_element", json!({"element_id": "a", "after_id": "b"}));
    assert_sound(&model);
    assert_eq!(
        ["pool", "end", "note"].map(|id| bounds(&model, id)),
        ["pool", "end", "note"].map(|id| bounds(&old, id))
    );
}

#[test]
fn a_flow_gives_way_to_a_boundary_event_that_has_no_other_place() {
    const EVENTS: [&str; 6] = ["one", "two", "three", "four", "five", "six"];
    let mut model = apply(row(), "connect", json!({"source_id": "b", "target_id": "other"}));
    for id in EVENTS {
        model = edit(model, |tx| {
            let event = tx.add_with_id(handle(tx, "p"), Kind::BoundaryEvent, id)?;
            tx.set_attribute(event, "attachedToRef", Some("b"))
        });
    }
    let message = model.all::<bpmn_ir::MessageFlow<'_>>().next().unwrap();
    assert_clear(&model, message.id().unwrap(), &EVENTS);
}

#[test]
fn shapes_that_hem_in_a_host_make_room_for_the_flow_of_its_new_event() {
    let old = edit(row(), |tx| {
        for (id, y) in [("over", 120.0), ("host", 215.0), ("under", 310.0)] {
            let task = tx.add_with_id(handle(tx, "p"), Kind::Task, id)?;
            tx.add_shape(diagram(tx), task, Bounds::new(900.0, y, 100.0, 70.0))?;
        }
        ["pool", "upper", "lower", "other"].into_iter().try_for_each(|band| tx.remove(drawn(tx, band)))
    });
    let model = edit(old, |tx| {
        let event = tx.add_with_id(handle(tx, "p"), Kind::BoundaryEvent, "late")?;
        tx.set_attribute(event, "attachedToRef", Some("host"))?;
        tx.connect(event, handle(tx, "end")).map(drop)
    });
    let flow = model.find("late").unwrap().cast::<bpmn_ir::FlowNode<'_>>().unwrap().outgoing()[0];
    assert_clear(&model, flow.id().unwrap(), &["over", "host", "under"]);
    let late = bounds(&model, "late");
    assert!(late.y - bounds(&model, "over").bottom() >= 30.0 && bounds(&model, "under").y - late.bottom() >= 30.0);
}

fn assert_clear(model: &Model, flow: &str, shapes: &[&str]) {
    for leg in waypoints(model, flow).windows(2) {
        let ((x, y), (u, v)) = (leg[0], leg[1]);
        let segment = Bounds::new(x.min(u), y.min(v), (x - u).abs(), (y - v).abs());
        assert!(shapes.iter().all(|id| !overlap(segment, bounds(model, id))), "{leg:?}");
    }
}

#[test]
fn a_renamed_label_keeps_off_one_that_has_no_bounds() {
    let mut old = row_mapped(|x, y| (3.0 * x, y), true);
    let mut tx = old.transaction();
    tx.set_label(handle(&tx, "end"), "Done").unwrap();
    let edge = tx.model().find("from_c").unwrap().edges().next().unwrap().handle();
    tx.set_label_bounds(edge, Some(Bounds::new(1890.0, 105.0, 60.0, 14.0))).unwrap();
    tx.commit();
    let model = renamed(old, "from_c", "all is well");
    let end = bounds(&model, "end");
    let under_end = Bounds::new(end.center().x - 15.0, end.bottom() + 7.0, 30.0, 13.0);
    assert!(!overlap(label(&model, "from_c"), under_end));
    assert_eq!(model.find("end").unwrap().shapes().next().unwrap().label_bounds(), None);
}
