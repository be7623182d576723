use bpmn_ir::{Bounds, Kind};
use serde_json::json;

use crate::sketch::*;

#[test]
fn words_and_like_kinds_leave_the_drawing_alone() {
    let model = edit(row(), |tx| {
        tx.set_label(handle(tx, "a"), &"A very long name ".repeat(9))?;
        tx.set_documentation(handle(tx, "b"), "Why")?;
        tx.set_condition(handle(tx, "from_b"), "x > 1")?;
        tx.retype(handle(tx, "c"), Kind::UserTask)
    });
    assert_eq!(drawing(&model), drawing(&row()));
}

#[test]
fn a_redirected_flow_goes_around_nodes_and_takes_its_label_along() {
    let model = edit(row(), |tx| {
        tx.set_label(handle(tx, "from_c"), "again")?;
        tx.set_target(handle(tx, "from_c"), handle(tx, "a"))
    });
    assert_sound(&model);
    assert_eq!(waypoints(&model, "from_c").len(), 4);
    assert_eq!(model.find("from_c").unwrap().edges().next().unwrap().attribute("targetElement"), Some("a_di"));
    let label = model.find("from_c").unwrap().edges().next().unwrap().label_bounds().unwrap();
    assert!((label.center().y - waypoints(&model, "from_c")[1].1).abs() < 20.0);
    assert_eq!(["a", "b", "c"].map(|id| bounds(&model, id)), ["a", "b", "c"].map(|id| bounds(&row(), id)));
}

#[test]
fn a_moved_node_takes_its_boundary_event_and_its_colour_along() {
    let model = edit(row(), |tx| {
        let late = tx.add_with_id(handle(tx, "p"), Kind::BoundaryEvent, "late")?;
        tx.set_host(late, handle(tx, "a"))
    });
    let model = apply(model, "move_element", json!({"element_id": "a", "after_id": "c"}));
    assert_sound(&model);
    assert!(["b", "c", "a", "end"].map(|id| bounds(&model, id).x).is_sorted());
    assert_eq!(model.find("a").unwrap().shapes().next().unwrap().attribute_in("urn:vendor", "fill"), Some("red"));
}

#[test]
fn a_node_keeps_its_column_in_another_lane() {
    let model = edit(row(), |tx| tx.set_lane(handle(tx, "b"), Some(handle(tx, "lower"))));
    assert_sound(&model);
    assert_eq!(bounds(&model, "b"), Bounds::new(330.0, 190.0, 100.0, 80.0));
}

#[test]
fn a_retyped_node_gets_the_size_of_its_kind() {
    let model = edit(row(), |tx| tx.retype(handle(tx, "b"), Kind::ExclusiveGateway));
    assert_sound(&model);
    assert_eq!(bounds(&model, "b"), Bounds::new(355.0, 55.0, 50.0, 50.0));
    let model = edit(model, |tx| tx.retype(handle(tx, "b"), Kind::Task));
    assert_eq!(bounds(&model, "b"), bounds(&row(), "b"));
}

#[test]
fn a_task_that_becomes_a_sub_process_opens_for_its_contents() {
    let model = edit(row(), |tx| {
        let sub = handle(tx, "b");
        tx.retype(sub, Kind::SubProcess)?;
        let (start, step) = (tx.add(sub, Kind::StartEvent)?, tx.add(sub, Kind::Task)?);
        tx.connect(start, step).map(drop)
    });
    assert_sound(&model);
    assert!(model.find("b").unwrap().shapes().all(|shape| shape.is_expanded()));
}

#[test]
fn nodes_move_into_an_expanded_sub_process_and_out_again() {
    let model = add_after(row(), "b", json!({"type": "subProcess", "id": "sub", "process": [task("x"), task("y")]}));
    let model = apply(model, "move_element", json!({"element_id": "a", "after_id": "x"}));
    assert_sound(&model);
    let model = apply(model, "move_element", json!({"element_id": "sub", "after_id": "c"}));
    assert_sound(&model);
    assert_sound(&apply(model, "move_element", json!({"element_id": "a", "after_id": "start"})));
}

#[test]
fn a_flow_follows_its_new_source() {
    let model = edit(row(), |tx| tx.set_source(handle(tx, "from_c"), handle(tx, "a")));
    assert_sound(&model);
    assert_eq!(["a", "b", "c"].map(|id| bounds(&model, id)), ["a", "b", "c"].map(|id| bounds(&row(), id)));
}

#[test]
fn a_boundary_event_follows_its_new_host() {
    let model = edit(row(), |tx| {
        let late = tx.add_with_id(handle(tx, "p"), Kind::BoundaryEvent, "late")?;
        tx.set_host(late, handle(tx, "a"))?;
        tx.connect(late, handle(tx, "end")).map(drop)
    });
    let model = edit(model, |tx| tx.set_host(handle(tx, "late"), handle(tx, "c")));
    assert_sound(&model);
    assert!(overlap(bounds(&model, "late"), bounds(&model, "c")));
}

#[test]
fn another_id_leaves_the_drawing_alone() {
    for id in ["b", "from_b", "upper", "pool", "p"] {
        let model = edit(row(), |tx| {
            let element = tx.model().find(id)?;
            let references = element.referrers().map(|r| (r.holder().handle(), r.attribute().map(str::to_owned)));
            for (holder, attribute) in references.chain([(element.handle(), Some("id".into()))]).collect::<Vec<_>>() {
                match attribute {
                    Some(attribute) => tx.set_attribute(holder, &attribute, Some("renamed"))?,
                    None => tx.set_text(holder, "renamed")?,
                }
            }
            Ok(())
        });
        assert_eq!(drawing(&model).replace("renamed", id), drawing(&row()));
    }
}
