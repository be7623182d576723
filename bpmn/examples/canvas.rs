//! Mirrors each edit, and each undo, into a host's own canvas, at a cost that follows the size of the edit.

use std::collections::BTreeMap;

use bpmn::ir::{Bounds, Changes, Element, Handle, Model, Point};

#[derive(Debug, PartialEq)]
enum Figure {
    Box(Bounds, String),
    Line(Vec<Point>),
}

/// Handles outlive a change of id or type, so they make good keys.
#[derive(Debug, Default, PartialEq)]
struct Canvas(BTreeMap<Handle, Figure>);

impl Canvas {
    fn of(model: &Model) -> Self {
        let mut canvas = Self::default();
        model.all().for_each(|element| canvas.redraw(element));
        canvas
    }

    fn follow(&mut self, changes: &Changes, model: &Model) {
        changes.subjects(model).into_iter().for_each(|element| self.redraw(element));
    }

    fn redraw(&mut self, element: Element<'_>) {
        let label = element.label().unwrap_or_default().to_owned();
        let shape = element.shapes().find_map(|shape| shape.bounds()).map(|bounds| Figure::Box(bounds, label));
        let figure = shape.or_else(|| element.edges().next().map(|edge| Figure::Line(edge.waypoints())));
        match figure.filter(|_| !element.is_removed()) {
            Some(figure) => self.0.insert(element.handle(), figure),
            None => self.0.remove(&element.handle()),
        };
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut editor = bpmn::editor(bpmn::xml::read_str(include_str!("../../examples/order.bpmn"))?);
    let mut canvas = Canvas::of(editor.model());

    let outcome = editor.apply(&editor.parse_batch(include_str!("../../examples/notify-sales.json"))?)?;
    canvas.follow(outcome.changes(), editor.model());
    assert_eq!(canvas, Canvas::of(editor.model()));

    let undone = editor.undo().ok_or("nothing to undo")?;
    canvas.follow(&undone, editor.model());
    assert_eq!(canvas, Canvas::of(editor.model()));
    Ok(())
}

#[test]
fn the_canvas_stays_in_step() {
    main().unwrap();
}
