use bpmn_ir::{Bounds, Handle, Kind, Model, ModelError, Transaction};

use crate::sketch::*;

const NODES: [&str; 5] = ["start", "a", "b", "c", "end"];

/// Runs a test on horizontal and on vertical pools. It gets the bounds of both as if they were horizontal.
fn both_ways(test: impl Fn(Model, &dyn Fn(&Model, &str) -> Bounds)) {
    test(row(), &bounds);
    test(row_mapped(|x, y| (y, x), false), &|model, id| {
        let Bounds { x, y, width, height } = bounds(model, id);
        Bounds::new(y, x, height, width)
    });
}

fn add_band(
    tx: &mut Transaction<'_>,
    kind: Kind,
    id: &str,
    beside: &str,
    is_before: bool,
) -> Result<Handle, ModelError> {
    let (beside, holder) = (handle(tx, beside), tx.model().find(beside)?.parent().unwrap().handle());
    let band = tx.add_with_id(holder, kind, id)?;
    tx.relocate(band, holder, is_before.then_some(beside))?;
    Ok(band)
}

fn move_before(tx: &mut Transaction<'_>, id: &str, next: &str) -> Result<(), ModelError> {
    tx.relocate(handle(tx, id), tx.model().find(id)?.parent().unwrap().handle(), Some(handle(tx, next)))
}

fn list_all(tx: &mut Transaction<'_>, lane: Handle) -> Result<(), ModelError> {
    NODES.iter().try_for_each(|id| tx.set_lane(handle(tx, id), Some(lane)))
}

fn without_lanes(model: Model) -> Model {
    edit(model, |tx| tx.remove(tx.model().find("upper")?.parent().unwrap().handle()))
}

fn show(tx: &mut Transaction<'_>, subject: &str) -> Result<(), ModelError> {
    let plane = tx.model().diagrams().next().unwrap().child(Kind::Plane).unwrap().handle();
    tx.set_attribute(plane, "bpmnElement", Some(subject))
}

fn without_pools(model: Model) -> Model {
    edit(model, |tx| show(tx, "p").and_then(|()| tx.remove(handle(tx, "all"))))
}

fn assert_nodes_stayed(model: &Model, old: &Model) {
    assert_sound(model);
    assert_eq!(NODES.map(|id| bounds(model, id)), NODES.map(|id| bounds(old, id)));
}

#[test]
fn a_black_box_goes_where_the_document_has_it() {
    both_ways(|old, at| {
        for (beside, is_before, order) in [
            ("pool", true, ["new", "pool", "other"]),
            ("other", true, ["pool", "new", "other"]),
            ("other", false, ["pool", "other", "new"]),
        ] {
            let model = edit(old.clone(), |tx| add_band(tx, Kind::Participant, "new", beside, is_before).map(drop));
            assert_sound(&model);
            assert!(order.map(|id| at(&model, id).y).is_sorted());
            assert_eq!((at(&model, "new").width, at(&model, "new").height), (790.0, 60.0));
        }
    });
}

#[test]
fn a_full_pool_moves_no_node_of_the_pool_before_it() {
    both_ways(|old, at| {
        let model = edit(old.clone(), |tx| {
            let pool = add_band(tx, Kind::Participant, "new", "other", true)?;
            let process = tx.add_with_id(tx.model().root().handle(), Kind::Process, "q")?;
            tx.set_attribute(pool, "processRef", Some("q"))?;
            let set = tx.add(process, Kind::LaneSet)?;
            let lanes = [tx.add(set, Kind::Lane)?, tx.add(set, Kind::Lane)?];
            let mut last = None;
            for step in 0..9 {
                let node = tx.add_with_id(process, Kind::Task, &format!("n{step}"))?;
                tx.set_lane(node, Some(lanes[step / 7]))?;
                last.replace(node).map(|last| tx.connect(last, node)).transpose()?;
            }
            Ok(())
        });
        assert_nodes_stayed(&model, &old);
        assert!(at(&model, "n0").x < at(&model, "n6").x);
    });
}

#[test]
fn a_pool_goes_around_a_drawn_process() {
    both_ways(|old, at| {
        for old in [without_pools(old.clone()), without_pools(without_lanes(old))] {
            let model = edit(old.clone(), |tx| {
                let all = tx.add_with_id(tx.model().root().handle(), Kind::Collaboration, "both")?;
                let pool = tx.add_with_id(all, Kind::Participant, "new")?;
                tx.set_attribute(pool, "processRef", Some("p"))?;
                tx.add_with_id(all, Kind::Participant, "box")?;
                show(tx, "both")
            });
            assert_nodes_stayed(&model, &old);
            assert!(NODES.iter().all(|id| holds(at(&model, "new"), at(&model, id))));
            assert!(at(&model, "box").y > at(&model, "new").bottom());
            assert_eq!(model.diagrams().next().unwrap().shapes().next().unwrap().attribute("bpmnElement"), Some("new"));
        }
    });
}

#[test]
fn reordered_pools_and_lanes_take_their_nodes_along() {
    both_ways(|old, at| {
        let model = edit(old.clone(), |tx| move_before(tx, "other", "pool"));
        assert_sound(&model);
        assert_eq!(["other", "pool", "a"].map(|id| at(&model, id).y), [10.0, 120.0, 150.0]);
        let model = edit(old, |tx| tx.set_lane(handle(tx, "b"), Some(handle(tx, "lower"))));
        let model = edit(model, |tx| move_before(tx, "lower", "upper"));
        assert_sound(&model);
        assert_eq!(["lower", "upper", "a", "b"].map(|id| at(&model, id).y), [10.0, 150.0, 180.0, 40.0]);
    });
}

#[test]
fn a_lane_goes_where_the_document_has_it() {
    both_ways(|old, at| {
        for (beside, is_before, top) in [("upper", true, 10.0), ("lower", true, 160.0), ("lower", false, 300.0)] {
            let model = edit(old.clone(), |tx| {
                let lane = add_band(tx, Kind::Lane, "new", beside, is_before)?;
                tx.set_lane(handle(tx, "b"), Some(lane))
            });
            assert_sound(&model);
            assert_eq!(at(&model, "new"), Bounds::new(40.0, top, 760.0, 140.0));
        }
    });
}

#[test]
fn a_first_lane_goes_around_the_nodes() {
    both_ways(|old, _| {
        for old in [without_lanes(old.clone()), without_pools(without_lanes(old))] {
            let model = edit(old.clone(), |tx| {
                let set = tx.add(handle(tx, "p"), Kind::LaneSet)?;
                let first = tx.add(set, Kind::Lane)?;
                tx.add(set, Kind::Lane).and_then(|_| list_all(tx, first))
            });
            assert_nodes_stayed(&model, &old);
        }
    });
}

#[test]
fn a_nested_lane_keeps_its_name_clear_of_the_nodes() {
    both_ways(|old, at| {
        let model = edit(old, |tx| {
            let set = tx.add(handle(tx, "upper"), Kind::ChildLaneSet)?;
            let inner = tx.add_with_id(set, Kind::Lane, "inner")?;
            tx.add(set, Kind::Lane).and_then(|_| list_all(tx, inner))
        });
        assert_sound(&model);
        assert!(at(&model, "start").x > at(&model, "inner").x + 30.0);
    });
}

#[test]
fn the_lane_that_gets_the_nodes_of_a_removed_one_gets_its_room() {
    both_ways(|old, at| {
        let old = edit(old, |tx| add_band(tx, Kind::Lane, "top", "upper", true).map(drop));
        for heir in ["top", "lower"] {
            let model = edit(old.clone(), |tx| {
                list_all(tx, handle(tx, heir))?;
                tx.remove(handle(tx, "upper"))
            });
            assert_nodes_stayed(&model, &old);
            assert_eq!(at(&model, heir).height, 290.0);
        }
    });
}

#[test]
fn a_removed_pool_or_last_lane_moves_nothing() {
    assert_nodes_stayed(&edit(row(), |tx| tx.remove(handle(tx, "other"))), &row());
    let model = edit(row(), |tx| ["upper", "lower"].iter().try_for_each(|id| tx.remove(handle(tx, id))));
    assert_nodes_stayed(&model, &row());
    assert_eq!(bounds(&model, "pool"), bounds(&row(), "pool"));
}

#[test]
fn a_message_stays_docked_on_the_pool_above_a_new_one() {
    let old = edit(row(), |tx| {
        let message = tx.add_with_id(handle(tx, "all"), Kind::MessageFlow, "message")?;
        tx.set_attribute(message, "sourceRef", Some("pool"))?;
        tx.set_attribute(message, "targetRef", Some("other"))
    });
    let model = edit(old, |tx| add_band(tx, Kind::Participant, "new", "other", true).map(drop));
    let heights: Vec<_> = waypoints(&model, "message").iter().map(|point| point.1).collect();
    assert_eq!(heights, [bounds(&model, "pool").bottom(), bounds(&model, "other").y]);
}
