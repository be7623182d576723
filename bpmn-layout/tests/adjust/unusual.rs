use bpmn_ir::{Bounds, Kind, Model};
use serde_json::json;

use crate::adding::nested_block;
use crate::sketch::*;

fn without_shapes(ids: &[&str]) -> Model {
    edit(row(), |tx| {
        let shapes: Vec<_> = ids.iter().flat_map(|id| tx.model().find(id).unwrap().shapes()).collect();
        let shapes: Vec<_> = shapes.iter().map(|shape| shape.handle()).collect();
        shapes.into_iter().try_for_each(|shape| tx.remove(shape))
    })
}

#[test]
fn a_vertical_pool_grows_downwards() {
    let model = add_after(row_mapped(|x, y| (y, x), false), "b", nested_block());
    assert_sound(&model);
    assert!(["b", "split", "x", "c"].map(|id| bounds(&model, id).y).is_sorted());
    assert_eq!(bounds(&model, "x").center().x, bounds(&model, "b").center().x);
}

#[test]
fn a_drawing_from_right_to_left_stays_so() {
    let model = add_after(row_mapped(|x, y| (2000.0 - x, y), true), "b", nested_block());
    assert_sound(&model);
    assert!(["c", "x", "split", "b"].map(|id| bounds(&model, id).x).is_sorted());
}

#[test]
fn a_file_without_a_drawing_stays_without() {
    let model = edit(row(), |tx| tx.remove(tx.model().root().child(Kind::Diagram).unwrap().handle()));
    assert!(!bpmn_xml::write_string(&add_after(model, "a", task("new"))).contains("BPMNShape"));
}

#[test]
fn a_node_is_drawn_only_beside_a_drawn_neighbour() {
    let model = add_after(without_shapes(&["a", "b"]), "a", task("new"));
    assert_eq!(model.find("new").unwrap().shapes().count(), 0);
    let model = add_after(without_shapes(&["a"]), "a", task("new"));
    let (new, b) = (bounds(&model, "new"), bounds(&model, "b"));
    assert!(!overlap(new, b) && (new.x - b.x).abs() + (new.y - b.y).abs() <= 150.0);
}

#[test]
fn a_collapsed_sub_process_is_drawn_on_its_own_plane() {
    let model = edit(row(), |tx| {
        let sub = handle(tx, "b");
        tx.retype(sub, Kind::SubProcess)?;
        let (inner, diagram) = (tx.add_with_id(sub, Kind::Task, "inner")?, tx.add_diagram(sub)?);
        tx.add_shape(diagram, inner, Bounds::new(500.0, 500.0, 100.0, 80.0)).map(drop)
    });
    let model = add_after(model, "inner", task("new"));
    assert_eq!(bounds(&model, "new"), Bounds::new(650.0, 500.0, 100.0, 80.0));
    let model = apply(model, "move_element", json!({"element_id": "c", "after_id": "inner"}));
    assert_sound(&model);
    assert_eq!(model.diagrams().last().unwrap().shapes().count(), 3);
    assert_eq!(bounds(&model, "b"), bounds(&row(), "b"));
}

#[test]
fn absurd_numbers_never_fail_an_edit() {
    let xml = bpmn_xml::write_string(&row());
    let numbers = [" x=\"", " y=\"", " width=\"", " height=\""];
    let places = numbers.iter().flat_map(|name| xml.match_indices(name)).map(|(at, name)| at + name.len());
    for (start, absurd) in places.zip(["1e308", "-9e7", "NaN", "0", "9e7", "-5", "1e-300"].iter().cycle()) {
        let mut broken = xml.clone();
        broken.replace_range(start..start + xml[start..].find('"').unwrap(), absurd);
        let model = add_after(bpmn_xml::read_str(&broken).unwrap(), "b", task("new"));
        let model = apply(model, "move_element", json!({"element_id": "a", "after_id": "c"}));
        assert_eq!(model.find("new").unwrap().shapes().count(), 1, "{absurd} at {start}");
    }
}

#[test]
fn a_long_chain_stays_in_its_row() {
    let model = edit(row(), |tx| {
        let mut last = handle(tx, "end");
        tx.retype(last, Kind::IntermediateThrowEvent)?;
        for at in 0..1000 {
            let next = tx.add_with_id(handle(tx, "p"), Kind::Task, &format!("n{at}"))?;
            tx.set_lane(next, Some(handle(tx, "upper")))?;
            tx.connect(std::mem::replace(&mut last, next), next)?;
        }
        Ok(())
    });
    assert_eq!(bounds(&model, "n999").y, 40.0);
    assert!(holds(bounds(&model, "upper"), bounds(&model, "n999")));
}

#[test]
fn the_same_edit_gives_the_same_bytes() {
    let [first, second] = [row(), row()].map(|model| bpmn_xml::write(&add_after(model, "a", nested_block())));
    assert_eq!(first, second);
}

#[test]
fn a_flow_whose_source_is_missing_stays_docked_at_its_target() {
    let xml = bpmn_xml::write_string(&row()).replace(r#"sourceRef="c""#, r#"sourceRef="gone""#);
    let model = add_after(bpmn_xml::read_str(&xml).unwrap(), "b", task("new"));
    assert!(bounds(&model, "end").x > bounds(&row(), "end").x);
    assert_eq!(waypoints(&model, "from_c").last(), Some(&(bounds(&model, "end").x, 80.0)));
}

#[test]
fn a_label_at_the_origin_has_no_position_and_does_not_move() {
    let unplaced = Some(Bounds::new(0.0, 0.0, 36.0, 36.0));
    let old = edit(row(), |tx| {
        tx.set_label(handle(tx, "end"), "Done")?;
        tx.set_label_bounds(drawn(tx, "end"), unplaced)
    });
    let model = add_after(old.clone(), "c", task("new"));
    assert!(bounds(&model, "end").x > bounds(&old, "end").x);
    let label = model.find("end").unwrap().shapes().next().unwrap().label_bounds();
    assert!(label == unplaced || label.is_some_and(|label| label.x > bounds(&model, "new").x), "{label:?}");
}

#[test]
fn an_expanded_call_activity_grows_with_the_process_that_it_shows() {
    let xml = bpmn_xml::write_string(&row());
    let shape = |id: &str, [x, y, width, height]: [u32; 4]| {
        format!(
            r#"<d:BPMNShape bpmnElement="{id}" isExpanded="true"><dc:Bounds x="{x}" y="{y}" width="{width}" height="{height}"/></d:BPMNShape>"#
        )
    };
    let called = r#"<callActivity id="call" calledElement="q"/></process><process id="q"><task id="x"/></process>"#;
    let shapes = shape("call", [180, 170, 160, 120]) + &shape("x", [210, 190, 100, 80]) + "</d:BPMNPlane>";
    let old = bpmn_xml::read_str(&xml.replace("</process>", called).replace("</d:BPMNPlane>", &shapes)).unwrap();
    let model = add_after(old, "x", task("y"));
    assert!(["x", "y"].iter().all(|id| holds(bounds(&model, "call"), bounds(&model, id))));
}
