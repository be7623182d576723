use bpmn_ir::{Bounds, Kind, Model, ModelError, Transaction};
use bpmn_layout::AutoLayout;

use crate::sketch::*;

/// Completes the drawing, and checks that each line of the file is still there. Returns the notes too.
fn complete(mut model: Model) -> (Model, Vec<String>) {
    let old = bpmn_xml::write_string(&model);
    let mut tx = model.transaction();
    AutoLayout::new().complete(&mut tx).unwrap();
    let notes = tx.commit().notes().to_vec();
    let new = bpmn_xml::write_string(&model);
    let mut tags = new.split('<').map(str::trim);
    assert!(old.split('<').all(|tag| tags.any(|other| other == tag.trim())), "something changed:\n{new}");
    (model, notes)
}

/// An edit that no layout follows.
fn blindly(mut model: Model, change: impl FnOnce(&mut Transaction<'_>) -> Result<(), ModelError>) -> Model {
    let mut tx = model.transaction();
    change(&mut tx).unwrap();
    tx.commit();
    model
}

fn undraw(model: Model, ids: &[&str]) -> Model {
    blindly(model, |tx| ids.iter().try_for_each(|id| tx.remove(drawn(tx, id))))
}

#[test]
fn only_what_is_missing_is_added() {
    let (model, notes) = complete(bpmn_xml::read_str(include_str!("layout-partial-di.bpmn")).unwrap());
    assert_sound(&model);
    let diagram = model.diagrams().next().unwrap();
    assert_eq!((diagram.shapes().count(), diagram.edges().count(), notes.len()), (4, 3, 0));
    assert_eq!(bounds(&model, "sew"), Bounds::new(435.0, 280.0, 120.0, 80.0));
    assert_eq!(["f2", "f3"].map(|id| waypoints(&model, id).len()), [2, 2]);
}

#[test]
fn a_whole_drawing_keeps_its_bytes() {
    assert_eq!(drawing(&complete(row()).0), drawing(&row()));
}

#[test]
fn a_model_without_shapes_gets_a_first_drawing() {
    let mut model = blindly(row(), |tx| tx.remove(diagram(tx)));
    let mut tx = model.transaction();
    AutoLayout::new().complete(&mut tx).unwrap();
    tx.commit();
    assert_sound(&model);
}

#[test]
fn nodes_lanes_and_pools_come_back_where_they_were() {
    let cases: [&[&str]; 5] =
        [&["b"], &["a", "b", "from_start", "from_a", "from_b"], &["upper"], &["lower"], &["pool"]];
    for old in [row(), row_mapped(|x, y| (y, x), false)] {
        for ids in cases {
            let (model, notes) = complete(undraw(old.clone(), ids));
            assert_sound(&model);
            assert_eq!((bounds(&model, ids[0]), notes), (bounds(&old, ids[0]), vec![]), "{ids:?}");
        }
    }
}

#[test]
fn an_undrawn_pool_goes_under_the_rest_with_all_that_it_holds() {
    let ids = ["pool", "upper", "lower", "start", "a", "b", "c", "end", "from_start", "from_a", "from_b", "from_c"];
    let (model, notes) = complete(undraw(row(), &ids));
    assert_sound(&model);
    assert!(bounds(&model, "pool").y > bounds(&model, "other").bottom() && notes.is_empty());
}

#[test]
fn the_contents_of_a_collapsed_sub_process_get_a_diagram() {
    let (model, _) = complete(blindly(row(), |tx| {
        tx.retype(handle(tx, "b"), Kind::SubProcess)?;
        tx.add_with_id(handle(tx, "b"), Kind::Task, "inner").map(drop)
    }));
    assert_sound(&model);
    assert_eq!(model.find("b").unwrap().diagrams().count(), 1);
}

#[test]
fn data_is_drawn_clear_of_the_nodes_with_its_association() {
    let (model, notes) = complete(blindly(row(), |tx| {
        let store = tx.add_with_id(handle(tx, "p"), Kind::DataStoreReference, "store")?;
        tx.add_data_association(handle(tx, "b"), store).map(drop)
    }));
    assert!(bounds(&model, "store").y > bounds(&model, "b").bottom() && notes.is_empty());
    assert_eq!(model.diagrams().next().unwrap().edges().count(), 5);
}

#[test]
fn a_full_lane_is_reported() {
    let (model, notes) = complete(blindly(row(), |tx| {
        for id in ["x", "y", "z"] {
            let task = tx.add_with_id(handle(tx, "p"), Kind::Task, id)?;
            tx.set_lane(task, Some(handle(tx, "upper")))?;
            tx.connect(handle(tx, "a"), task)?;
        }
        Ok(())
    }));
    assert!(notes.iter().any(|note| note.starts_with("found no free place for")), "{notes:?}");
    assert_eq!(model.diagrams().next().unwrap().shapes().count(), 12);
}

#[test]
fn many_loose_tasks_fill_rows_below_the_drawing_or_the_free_room_of_their_lane() {
    let tasks: String = (0..200).map(|at| format!("<task id='t{at}'/>")).collect();
    let old = bpmn_xml::write_string(&row());
    let in_pool = old.replace("<startEvent", &format!("{tasks}<startEvent"));
    // The second lane and its pool are made tall enough for all, and the other pool moves out of their way.
    let entries: String = (0..200).map(|at| format!("<flowNodeRef>t{at}</flowNodeRef>")).collect();
    let in_lane = in_pool
        .replace(r#"<lane id="lower"/>"#, &format!("<lane id='lower'>{entries}</lane>"))
        .replace(r#"height="290""#, r#"height="8150""#)
        .replace(r#"height="140""#, r#"height="8000""#)
        .replace(r#"y="350""#, r#"y="9000""#);
    let outside = format!(
        "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL' \
         xmlns:d='http://www.omg.org/spec/BPMN/20100524/DI' \
         xmlns:dc='http://www.omg.org/spec/DD/20100524/DC'><process id='p'><task id='a'/>{tasks}</process>\
         <d:BPMNDiagram><d:BPMNPlane bpmnElement='p'><d:BPMNShape bpmnElement='a'>\
         <dc:Bounds x='50' y='50' width='100' height='80'/></d:BPMNShape></d:BPMNPlane></d:BPMNDiagram></definitions>"
    );
    for xml in [in_lane, outside] {
        let (model, notes) = complete(bpmn_xml::read_str(&xml).unwrap());
        assert_sound(&model);
        assert_eq!(notes, [""; 0]);
        assert_eq!(bounds(&model, "t0").y, bounds(&model, "t1").y);
    }
}
