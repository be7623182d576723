use bpmn_ir::{Bounds, Kind, Model};

use crate::sketch::*;

/// Puts `b` and `c` in the new sub-process `sub`, between `first` and `last`.
fn extract(model: Model) -> Model {
    edit(model, |tx| {
        let sub = tx.add_with_id(handle(tx, "p"), Kind::SubProcess, "sub")?;
        tx.set_lane(sub, Some(handle(tx, "upper")))?;
        tx.set_target(handle(tx, "from_a"), sub)?;
        tx.set_source(handle(tx, "from_c"), sub)?;
        ["b", "c"].iter().try_for_each(|id| tx.set_lane(handle(tx, id), None))?;
        ["b", "c", "from_b"].iter().try_for_each(|id| tx.relocate(handle(tx, id), sub, None))?;
        let (first, last) =
            (tx.add_with_id(sub, Kind::StartEvent, "first")?, tx.add_with_id(sub, Kind::EndEvent, "last")?);
        tx.connect(first, handle(tx, "b"))?;
        tx.connect(handle(tx, "c"), last).map(drop)
    })
}

fn inline(model: Model) -> Model {
    edit(model, |tx| {
        ["b", "c", "from_b"].iter().try_for_each(|id| tx.relocate(handle(tx, id), handle(tx, "p"), None))?;
        ["b", "c"].iter().try_for_each(|id| tx.set_lane(handle(tx, id), Some(handle(tx, "upper"))))?;
        tx.set_target(handle(tx, "from_a"), handle(tx, "b"))?;
        tx.set_source(handle(tx, "from_c"), handle(tx, "c"))?;
        tx.remove(handle(tx, "sub"))
    })
}

#[test]
fn a_run_goes_into_a_new_sub_process_and_closes_up_when_that_goes() {
    for old in [row(), row_mapped(|x, y| (y, x), false)] {
        let nested = extract(old);
        assert_sound(&nested);
        assert!(drawing(&nested).find("\"sub\"") < drawing(&nested).find("\"b\""), "the frame hides its contents");
        let model = inline(nested.clone());
        assert_sound(&model);
        let step = |model: &Model, from: &str, to: &str| {
            let (from, to) = (bounds(model, from), bounds(model, to));
            (to.x - from.x) + (to.y - from.y)
        };
        assert_eq!(bounds(&model, "a"), bounds(&nested, "a"));
        assert_eq!(step(&model, "b", "c"), step(&nested, "b", "c"));
        assert_eq!(step(&model, "a", "b"), step(&nested, "a", "b") - 86.0);
    }
}

#[test]
fn the_contents_of_a_plane_that_goes_are_drawn_anew_at_any_depth() {
    let nested = edit(extract(row()), |tx| {
        tx.retype(handle(tx, "c"), Kind::SubProcess)?;
        tx.add_with_id(handle(tx, "c"), Kind::Task, "deep").map(drop)
    });
    let collapsed = edit(nested, |tx| {
        let diagram = tx.add_diagram(handle(tx, "sub"))?;
        let plane = tx.element(diagram)?.child(Kind::Plane).unwrap().handle();
        let inside = tx.model().find("sub")?.descendants().skip(1);
        let drawn = inside.flat_map(|part| part.shapes().map(|s| s.handle()).chain(part.edges().map(|e| e.handle())));
        drawn.collect::<Vec<_>>().into_iter().try_for_each(|drawn| tx.relocate(drawn, plane, None))?;
        let shape = tx.model().find("sub")?.shapes().next().unwrap().handle();
        tx.set_expanded(shape, false)?;
        tx.set_bounds(shape, Bounds::new(330.0, 40.0, 100.0, 80.0))
    });
    let model = inline(collapsed);
    assert_sound(&model);
    assert_eq!(model.diagrams().count(), 1);
    assert!(["a", "b", "deep", "end"].map(|id| bounds(&model, id).x).is_sorted());
}
