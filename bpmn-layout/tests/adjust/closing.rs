use bpmn_ir::{Bounds, Model};
use serde_json::json;

use crate::sketch::*;

fn delete(model: Model, id: &str) -> Model {
    apply(model, "delete_element", json!({"element_id": id}))
}

fn assert_same(model: &Model, old: &Model, ids: &[&str]) {
    ids.iter().for_each(|id| assert_eq!(bounds(model, id), bounds(old, id), "{id}"));
}

#[test]
fn the_successor_takes_the_place_of_a_deleted_node_in_any_direction() {
    for old in [row(), row_mapped(|x, y| (y, x), false), row_mapped(|x, y| (840.0 - x, y), true)] {
        let model = delete(old.clone(), "b");
        assert_sound(&model);
        assert_eq!(bounds(&model, "c"), bounds(&old, "b"));
        assert_same(&model, &old, &["start", "a"]);
        let length = |model: &Model| bounds(model, "pool").width.max(bounds(model, "pool").height);
        assert_eq!(length(&model), length(&old) - 150.0);
    }
}

#[test]
fn with_a_shape_in_the_strip_only_the_rest_of_the_branch_slides_back() {
    let old = with_note_under_b();
    let model = delete(old.clone(), "b");
    assert_sound(&model);
    assert_same(&model, &old, &["a", "note", "pool", "upper", "other"]);
    assert_eq!((bounds(&model, "c"), bounds(&model, "end").x), (bounds(&old, "b"), 480.0));
    assert_eq!(waypoints(&model, "from_a"), [(280.0, 80.0), (330.0, 80.0)]);
}

#[test]
fn a_branch_that_is_tied_to_another_pool_stays() {
    let old = apply(with_note_under_b(), "connect", json!({"source_id": "c", "target_id": "other"}));
    let model = delete(old.clone(), "b");
    assert_same(&model, &old, &["a", "c", "end", "note", "pool", "upper", "other"]);
    assert_eq!(waypoints(&model, "from_a"), [(280.0, 80.0), (480.0, 80.0)]);
}

fn with_note_under_b() -> Model {
    edit(row(), |tx| {
        let note = tx.add_with_id(handle(tx, "p"), bpmn_ir::Kind::TextAnnotation, "note")?;
        tx.add_shape(diagram(tx), note, Bounds::new(400.0, 200.0, 100.0, 30.0)).map(drop)
    })
}

#[test]
fn a_label_in_the_strip_keeps_the_pool_as_long_as_it_was() {
    let old = edit(row(), |tx| {
        tx.set_label(handle(tx, "from_c"), "far off")?;
        tx.set_label_bounds(drawn(tx, "from_c"), Some(Bounds::new(360.0, 130.0, 40.0, 14.0)))
    });
    assert_same(&delete(old.clone(), "b"), &old, &["a", "pool", "other"]);
}

#[test]
fn a_deleted_block_gives_back_its_columns_and_rows() {
    let branches = json!([[task("x")], [task("y")], [task("z")]]);
    let wide = add_after(row(), "a", json!({"type": "parallelGateway", "id": "fork", "branches": branches}));
    let model = delete(wide.clone(), "fork");
    assert_sound(&model);
    assert_same(&model, &row(), &["a", "b", "c", "end"]);
    assert!(bounds(&model, "upper").height <= bounds(&row(), "upper").height + 20.0);
    assert!(bounds(&wide, "upper").height > 300.0);
}

#[test]
fn a_sub_process_shrinks_with_its_contents() {
    let inside = json!([task("x"), task("y"), task("z")]);
    let old = add_after(row(), "b", json!({"type": "subProcess", "id": "sub", "process": inside}));
    let model = delete(old.clone(), "y");
    assert_sound(&model);
    assert_eq!(bounds(&model, "sub").width, bounds(&old, "sub").width - 150.0);
}

#[test]
fn the_next_pool_takes_the_place_of_a_deleted_one() {
    for start in [row(), row_mapped(|x, y| (y, x), false)] {
        let old = add_after(start, "other", json!({"type": "pool", "id": "last", "label": "Last"}));
        let model = delete(old.clone(), "other");
        assert_eq!(bounds(&model, "last"), bounds(&old, "other"));
        assert_same(&model, &old, &["pool", "a"]);
    }
}

#[test]
fn a_moved_node_leaves_no_gap() {
    let model = apply(row(), "move_element", json!({"element_id": "a", "after_id": "c"}));
    assert_eq!(["b", "c", "a"].map(|id| bounds(&model, id)), ["a", "b", "c"].map(|id| bounds(&row(), id)));
}
