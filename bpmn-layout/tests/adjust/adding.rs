use bpmn_ir::{Bounds, Kind};
use serde_json::{Value, json};

use crate::sketch::*;

pub fn nested_block() -> Value {
    json!({"type": "exclusiveGateway", "id": "split", "label": "In stock?", "has_join": true, "branches": [
        {"condition": "yes", "path": [{"type": "parallelGateway", "id": "both", "branches": [[task("x")], [task("y")]]}]},
        {"condition": "no", "path": [task("z")]},
        {"condition": "never mind", "path": []},
    ]})
}

#[test]
fn an_insertion_opens_the_row_and_stretches_the_frames() {
    let model = add_after(row(), "b", task("new"));
    assert_sound(&model);
    assert_eq!(bounds(&model, "b"), bounds(&row(), "b"));
    assert_eq!(bounds(&model, "new"), Bounds::new(480.0, 40.0, 100.0, 80.0));
    assert_eq!(bounds(&model, "c"), Bounds::new(630.0, 40.0, 100.0, 80.0));
    assert_eq!(["pool", "upper", "lower"].map(|id| bounds(&model, id).right()), [950.0; 3]);
    assert_eq!(waypoints(&model, "from_b"), [(430.0, 80.0), (480.0, 80.0)]);
}

#[test]
fn nothing_moves_where_there_is_room() {
    let mut editor = bpmn_edit::Editor::new(row());
    let batch = json!([{"function": "delete_element", "arguments": {"element_id": "b"}}]).to_string();
    editor.apply(&bpmn_edit::Operation::parse_batch(&batch).unwrap()).unwrap();
    let model = add_after(editor.into_model(), "a", task("new"));
    assert_eq!(bounds(&model, "new"), bounds(&row(), "b"));
    assert_eq!(["c", "pool"].map(|id| bounds(&model, id)), ["c", "pool"].map(|id| bounds(&row(), id)));
}

#[test]
fn branches_get_rows_and_their_lane_grows() {
    let model = add_after(row(), "b", nested_block());
    assert_sound(&model);
    let [split, x, y, z, c] = ["split", "x", "y", "z", "c"].map(|id| bounds(&model, id).center().y);
    assert!(split == x && x == c && x < y && y < z);
    let [pool, upper, lower, other] = ["pool", "upper", "lower", "other"].map(|id| bounds(&model, id));
    assert_eq!((upper.bottom(), lower.bottom(), other.y - pool.bottom()), (lower.y, pool.bottom(), 50.0));
    let label = model.find("split").unwrap().shapes().next().unwrap().label_bounds().unwrap();
    assert!(["b", "split", "both"].iter().all(|id| !overlap(label, bounds(&model, id))));
}

#[test]
fn a_branch_may_loop_back_or_end() {
    let gateway = json!({"type": "exclusiveGateway", "id": "ok", "has_join": true, "branches": [
        {"condition": "yes", "path": [task("x")]},
        {"condition": "again", "path": [task("y")], "next": "a"},
        {"condition": "no", "path": [{"type": "endEvent", "id": "stop"}]},
    ]});
    let model = add_after(row(), "b", gateway);
    assert_sound(&model);
    assert_eq!(bounds(&model, "x").y, bounds(&model, "b").y);
}

#[test]
fn a_boundary_event_sits_on_its_host_with_its_handler_below() {
    let model = edit(row(), |tx| {
        let late = tx.add_with_id(handle(tx, "p"), Kind::BoundaryEvent, "late")?;
        let warn = tx.add_with_id(handle(tx, "p"), Kind::Task, "warn")?;
        tx.set_host(late, handle(tx, "b"))?;
        tx.set_lane(warn, Some(handle(tx, "upper")))?;
        tx.connect(late, warn).map(drop)
    });
    assert_sound(&model);
    assert_eq!(bounds(&model, "late").center().y, bounds(&model, "b").bottom());
    assert!(bounds(&model, "warn").y > bounds(&model, "b").bottom());
}

#[test]
fn a_sub_process_shows_its_contents_and_grows_with_them() {
    let sub = json!({"type": "subProcess", "id": "sub", "process": [task("first"), task("last")]});
    let model = add_after(row(), "a", sub);
    assert_sound(&model);
    assert!(model.find("sub").unwrap().shapes().all(|shape| shape.is_expanded()));
    assert_sound(&add_after(add_after(model, "first", nested_block()), "last", task("open_end")));
}

#[test]
fn notes_data_and_messages_are_drawn_beside_their_node() {
    let model = edit(row(), |tx| {
        let note = tx.add_with_id(handle(tx, "p"), Kind::TextAnnotation, "note")?;
        let link = tx.add_with_id(handle(tx, "p"), Kind::Association, "link")?;
        let message = tx.add_with_id(handle(tx, "all"), Kind::MessageFlow, "message")?;
        tx.add_with_id(handle(tx, "p"), Kind::DataObjectReference, "data")?;
        let output = tx.add_with_id(handle(tx, "a"), Kind::DataOutputAssociation, "output")?;
        let target = tx.add(output, Kind::TargetRef)?;
        tx.set_text(target, "data")?;
        let text = tx.add(note, Kind::Text)?;
        tx.set_text(text, "Twice a day")?;
        for (flow, source, target) in [(link, "b", "note"), (message, "c", "other")] {
            tx.set_attribute(flow, "sourceRef", Some(source))?;
            tx.set_attribute(flow, "targetRef", Some(target))?;
        }
        Ok(())
    });
    assert_sound(&model);
    for (artifact, node, link) in [("note", "b", "link"), ("data", "a", "output")] {
        let (artifact, node) = (bounds(&model, artifact), bounds(&model, node));
        assert!(!overlap(artifact, node) && (artifact.center().x - node.center().x).abs() < 150.0);
        assert_eq!(waypoints(&model, link).len(), 2);
    }
    let c = bounds(&model, "c");
    assert_eq!(waypoints(&model, "message"), [(c.center().x, c.bottom()), (c.center().x, bounds(&model, "other").y)]);
}
