//! A new drawing in place of an old one.

use bpmn_ir::Model;
use bpmn_layout::AutoLayout;

use crate::sketch::{assert_sound, bounds, holds, row_mapped};
use crate::{draw, drawn, drawn_by, flow, read};

fn shape(id: &str, more: &str, [x, y, width, height]: [f64; 4]) -> String {
    format!(
        r#"<d:BPMNShape id="{id}_di" bpmnElement="{id}" {more}>
             <dc:Bounds x="{x}" y="{y}" width="{width}" height="{height}"/></d:BPMNShape>"#
    )
}

fn diagram(subject: &str, shapes: &[String]) -> String {
    format!(r#"<d:BPMNDiagram><d:BPMNPlane bpmnElement="{subject}">{}</d:BPMNPlane></d:BPMNDiagram>"#, shapes.concat())
}

fn plane_of<'m>(model: &'m Model, id: &str) -> Option<&'m str> {
    model.find(id).ok()?.shapes().next()?.diagram()?.subject()?.id()
}

const ANYWHERE: [f64; 4] = [0.0, 0.0, 100.0, 80.0];

#[test]
fn shapes_keep_their_ids_and_vendor_data() {
    let model = drawn(&row_mapped(|x, y| (y, x), false));
    assert_sound(&model);
    for shape in model.diagrams().flat_map(|diagram| diagram.shapes()) {
        assert_eq!(shape.id(), Some(&*format!("{}_di", shape.subject().unwrap().id().unwrap())));
        assert_eq!(shape.attribute_in("urn:vendor", "fill"), Some("red"));
        assert!(shape.is_horizontal());
    }
}

#[test]
fn sub_processes_stay_collapsed_or_expanded() {
    let shapes = [shape("inner", r#"v:fill="red""#, ANYWHERE), shape("shut", r#"isExpanded="false""#, ANYWHERE)];
    let model = draw(&format!(
        r#"<process id="p"><subProcess id="shut"><task id="inner"/></subProcess>
             <subProcess id="open"><task id="shown"/></subProcess></process>{}"#,
        diagram("p", &[&shapes[..], &[shape("open", r#"isExpanded="true""#, ANYWHERE)]].concat())
    ));
    assert_eq!([plane_of(&model, "inner"), plane_of(&model, "shown")], [Some("shut"), Some("p")]);
    assert_eq!(model.with_id("inner_di").next().unwrap().attribute_in("urn:vendor", "fill"), Some("red"));
    assert!(holds(bounds(&model, "open"), bounds(&model, "shown")));
}

#[test]
fn a_group_follows_what_it_enclosed() {
    let shapes = [
        shape("a", "", ANYWHERE),
        shape("b", "", [0.0, 500.0, 100.0, 80.0]),
        shape("g", "", [-9.0, 490.0, 200.0, 99.0]),
    ];
    let model = draw(&format!(
        r#"<process id="p"><task id="a"/><task id="b"/>{}<group id="g"/></process>{}"#,
        flow("a", "b"),
        diagram("p", &shapes)
    ));
    assert_eq!(["a", "b"].map(|id| holds(bounds(&model, "g"), bounds(&model, id))), [false, true]);
}

#[test]
fn absurd_and_dangling_shapes_are_mended() {
    let shapes = [shape("a", "", [1e300, f64::NAN, -5.0, 0.0]), shape("gone", "", ANYWHERE)];
    let model = read(&format!(r#"<process id="p"><task id="a"/></process>{}"#, diagram("nothing", &shapes)));
    let (model, notes) = drawn_by(&AutoLayout::new(), &model);
    assert_eq!((plane_of(&model, "a"), bounds(&model, "a").width), (Some("p"), 100.0));
    assert_eq!(model.with_id("gone_di").count(), 0);
    assert!(matches!(&notes[..], [note] if note.contains("gone_di")), "{notes:?}");
}

#[test]
fn a_choreography_keeps_its_drawing() {
    let before = read(&format!(
        r#"<choreography id="c"><choreographyTask id="t"/></choreography>{}"#,
        diagram("c", &[shape("t", "", ANYWHERE)])
    ));
    let (after, notes) = drawn_by(&AutoLayout::new(), &before);
    assert_eq!(bpmn_xml::write(&after), bpmn_xml::write(&before));
    assert!(matches!(&notes[..], [note] if note.contains("choreography")), "{notes:?}");
}
