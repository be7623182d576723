//! New drawings.

mod again;
mod blemishes;
mod cases;
mod models;
#[allow(dead_code, reason = "most of it serves the tests of adjusting")]
#[path = "../adjust/sketch.rs"]
mod sketch;

use bpmn_ir::Model;
use bpmn_layout::AutoLayout;

/// The model with a new drawing, and the notes on it. Drawing is repeatable, and a second drawing changes nothing.
fn drawn_by(layout: &AutoLayout, model: &Model) -> (Model, Vec<String>) {
    let once = |mut model: Model| {
        let mut tx = model.transaction();
        layout.draw(&mut tx).unwrap();
        let notes = tx.commit().notes().to_vec();
        (model, notes)
    };
    let (first, notes) = once(model.clone());
    let text = bpmn_xml::write_string(&first);
    assert_eq!(bpmn_xml::write_string(&once(model.clone()).0), text, "another run differs");
    assert_eq!(bpmn_xml::write_string(&once(bpmn_xml::read_str(&text).unwrap()).0), text, "a second layout differs");
    (first, notes)
}

fn drawn(model: &Model) -> Model {
    drawn_by(&AutoLayout::new(), model).0
}

fn read(body: &str) -> Model {
    let xml = format!(
        r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:v="urn:vendor"
             xmlns:d="http://www.omg.org/spec/BPMN/20100524/DI"
             xmlns:dc="http://www.omg.org/spec/DD/20100524/DC">{body}</definitions>"#
    );
    bpmn_xml::read_str(&xml).unwrap()
}

fn draw(body: &str) -> Model {
    drawn(&read(body))
}

fn flow(from: &str, to: &str) -> String {
    format!(r#"<sequenceFlow id="{from}_{to}" sourceRef="{from}" targetRef="{to}"/>"#)
}
