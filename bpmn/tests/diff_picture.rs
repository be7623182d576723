//! The marks in the picture of a diff.
#![cfg(feature = "render")]

use bpmn::render::Renderer;

#[test]
fn marks_have_badges_and_the_models_own_colours_are_left_out() {
    let mut old = bpmn::xml::read_str(include_str!("../../examples/order.bpmn")).unwrap();
    let shape = old.find("ship").unwrap().shapes().next().unwrap().handle();
    let mut tx = old.transaction();
    tx.set_attribute_in(shape, "http://bpmn.io/schema/bpmn/biocolor/1.0", "fill", Some("#c8e6c9")).unwrap();
    tx.commit();
    let mut new = old.clone();
    let mut tx = new.transaction();
    tx.remove(tx.model().find("Flow_1").unwrap().handle()).unwrap();
    tx.commit();

    assert!(bpmn::picture(&old, &Renderer::new()).unwrap().svg().contains("#c8e6c9"));
    let svg = bpmn::diff_picture(&old, &new, &bpmn::edit::diff(&old, &new), &Renderer::new()).unwrap().svg();
    let flow = svg.lines().find(|line| line.contains(r#"data-element-id="Flow_1""#)).unwrap();
    assert!(flow.contains(">−<") && !svg.contains("#c8e6c9"), "{flow}");
}
