//! The operation `lay_out`.

use bpmn_edit::{Editor, LayOut};
use bpmn_ir::{Bounds, Kind, Model};
use bpmn_layout::{AutoLayout, Orientation};
use serde_json::json;

use crate::sketch::*;

/// Drags shapes as a person would who leaves the flows behind.
fn dragged(mut model: Model, moves: &[(&str, f64, f64)]) -> Model {
    let mut tx = model.transaction();
    for &(id, dx, dy) in moves {
        let old = bounds(tx.model(), id);
        tx.set_bounds(drawn(&tx, id), Bounds::new(old.x + dx, old.y + dy, old.width, old.height)).unwrap();
    }
    tx.commit();
    model
}

fn places(model: &Model, ids: &[&str]) -> Vec<Bounds> {
    ids.iter().map(|id| bounds(model, id)).collect()
}

#[test]
fn selected_steps_return_to_their_row_and_the_rest_stays() {
    let old = dragged(row(), &[("start", -20.0, 0.0), ("b", 170.0, 25.0), ("c", -160.0, -20.0)]);
    let model = apply(old.clone(), "lay_out", json!({"element_ids": ["b", "c"]}));
    assert_eq!(places(&model, &["b", "c"]), places(&row(), &["b", "c"]));
    let rest = ["start", "a", "end", "pool", "other"];
    assert_eq!(places(&model, &rest), places(&old, &rest));
    assert_eq!(waypoints(&model, "from_b"), waypoints(&row(), "from_b"));
    assert_eq!(waypoints(&model, "from_start"), waypoints(&old, "from_start"));
}

#[test]
fn a_pool_a_lane_and_a_sub_process_stand_for_their_contents() {
    let inside = json!({"type": "subProcess", "id": "sub", "process": [task("x"), task("y")]});
    let tidy = add_after(row(), "b", inside);
    for selected in ["pool", "upper", "sub"] {
        let old = dragged(tidy.clone(), &[("x", 120.0, 10.0)]);
        let model = apply(old, "lay_out", json!({"element_ids": [selected]}));
        assert_sound(&model);
        let [x, y] = ["x", "y"].map(|id| bounds(&model, id));
        assert_eq!((x.right() + 50.0, x.y), (y.x, y.y), "{selected}");
    }
}

#[test]
fn a_selected_flow_is_routed_and_moves_no_shape() {
    let old = dragged(row(), &[("end", 40.0, 0.0)]);
    let model = apply(old.clone(), "lay_out", json!({"element_ids": ["from_c"]}));
    assert_eq!(waypoints(&model, "from_c"), [(580.0, 80.0), (670.0, 80.0)]);
    assert_eq!(places(&model, &["c", "end"]), places(&old, &["c", "end"]));
}

#[test]
fn a_diagram_is_turned_and_one_undo_restores_its_bytes() {
    let mut editor = Editor::new(row()).with_layout(AutoLayout::new());
    editor.apply(&[LayOut::new().on("p").with_orientation(Orientation::Vertical).into()]).unwrap();
    assert_sound(editor.model());
    let [a, b] = ["a", "b"].map(|id| bounds(editor.model(), id));
    assert!(a.x == b.x && a.bottom() < b.y);
    editor.undo().unwrap();
    assert_eq!(drawing(editor.model()), drawing(&row()));
}

#[test]
fn what_cannot_be_laid_out_is_refused_with_the_cause() {
    let refusal = |editor: &mut Editor, operation: LayOut| editor.apply(&[operation.into()]).unwrap_err().to_string();
    let mut editor = Editor::new(row()).with_layout(AutoLayout::new());
    assert!(refusal(&mut editor, LayOut::new().on("nowhere")).contains("no diagram has or shows the id `nowhere`"));
    assert!(refusal(&mut editor, LayOut::new().of(["all".into()])).contains("give `diagram_id`"));
    assert!(refusal(&mut editor, LayOut::new().of(["a".into()]).on("main")).contains("either"));
    assert!(refusal(&mut Editor::new(row()), LayOut::new()).contains("has no layout"));
}

#[test]
fn a_tidy_selection_stays_and_says_so() {
    for selected in ["b", "upper", "pool"] {
        let mut editor = Editor::new(row()).with_layout(AutoLayout::new());
        let outcome = editor.apply(&[LayOut::new().of([selected.into()]).into()]).unwrap();
        assert_eq!(drawing(editor.model()), drawing(&row()));
        assert!(outcome.report().to_string().contains("stays as it is drawn"), "{}", outcome.report());
    }
}

#[test]
fn a_selection_may_name_what_its_batch_adds() {
    let batch = json!([
        {"function": "add_element", "arguments": {"element": {"type": "lane", "id": "third"}, "after_id": "lower"}},
        {"function": "move_to_lane", "arguments": {"element_ids": ["c"], "lane_id": "third"}},
        {"function": "extract_subprocess", "arguments": {"first_id": "a", "last_id": "b", "id": "sub", "label": "Both"}},
        {"function": "lay_out", "arguments": {"element_ids": ["third"]}},
        {"function": "lay_out", "arguments": {"diagram_id": "sub"}},
    ]);
    let mut editor = Editor::new(row()).with_layout(AutoLayout::new());
    editor.apply(&editor.parse_batch(&batch.to_string()).unwrap()).unwrap();
    assert_sound(editor.model());
}

#[test]
fn the_far_bounds_of_a_label_without_text_are_no_reason_to_rearrange() {
    let mut old = row_mapped(|x, y| (if x > 450.0 { x + 10.0 } else { x }, y), true);
    let mut tx = old.transaction();
    let edge = tx.model().find("from_b").unwrap().edges().next().unwrap().handle();
    tx.set_label_bounds(edge, Some(Bounds::new(700.0, 250.0, 6.0, 6.0))).unwrap();
    tx.commit();
    let mut editor = Editor::new(old.clone()).with_layout(AutoLayout::new());
    editor.call_tool("lay_out", &json!({"element_ids": ["b", "c"]})).unwrap();
    assert_eq!(bpmn_xml::write_string(editor.model()), bpmn_xml::write_string(&old));
}

#[test]
fn a_shape_that_must_cross_the_border_of_a_group_gets_a_note() {
    let old = edit(dragged(row(), &[("b", 0.0, 420.0)]), |tx| {
        let group = tx.add_with_id(handle(tx, "p"), Kind::Group, "group")?;
        tx.add_shape(diagram(tx), group, Bounds::new(170.0, 450.0, 420.0, 100.0)).map(drop)
    });
    let mut editor = Editor::new(old).with_layout(AutoLayout::new());
    let outcome = editor.call_tool("lay_out", &json!({"element_ids": ["b"]})).unwrap();
    assert_eq!(outcome.report().notes(), ["task (b) has crossed the border of group (group)"]);
}
