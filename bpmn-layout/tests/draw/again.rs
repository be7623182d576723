//! A new drawing in place of an old one.

use bpmn_ir::Model;
use bpmn_layout::{AutoLayout, Orientation};

use crate::sketch::{assert_sound, bounds, holds, row_mapped, waypoints};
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

    let mut editor = bpmn_edit::Editor::new(before).with_layout(AutoLayout::new());
    let outcome = editor.apply(&[bpmn_edit::LayOut::new().of(["c".into(), "t".into()]).into()]).unwrap();
    assert!(outcome.changes().is_empty() && outcome.report().notes() == notes, "{}", outcome.report());
}

#[test]
fn vertical_pools_stay_vertical_unless_they_are_turned() {
    let vertical = row_mapped(|x, y| (y, x), false);
    let turned = drawn_by(&AutoLayout::new().with_orientation(Orientation::Horizontal), &vertical).0;
    let turned_back = drawn_by(&AutoLayout::new().with_orientation(Orientation::Vertical), &turned).0;
    for (model, is_horizontal) in [(drawn(&vertical), false), (turned, true), (turned_back, false)] {
        assert_sound(&model);
        let (a, b) = (bounds(&model, "a"), bounds(&model, "b"));
        assert_eq!((b.x - a.x, b.y - a.y), if is_horizontal { (150.0, 0.0) } else { (0.0, 130.0) });
        assert_eq!((a.width, a.height), (100.0, 80.0));
        for band in ["pool", "upper", "other"] {
            assert!(model.find(band).unwrap().shapes().all(|shape| shape.is_horizontal() == is_horizontal));
        }
    }
}

#[test]
fn a_groups_title_has_room_above_its_members() {
    let shapes = [shape("count", "", ANYWHERE), shape("group", "", [-20.0, -20.0, 140.0, 120.0])];
    let model = draw(&format!(
        r#"<category><categoryValue id="title" value="Steps that the outside auditor must witness and sign"/></category>
           <process id="p"><task id="count"/><group id="group" categoryValueRef="title"/></process>{}"#,
        diagram("p", &shapes)
    ));
    let title = model.find("group").unwrap().shapes().next().unwrap().label_bounds().unwrap();
    assert!(holds(bounds(&model, "group"), title) && title.height > 30.0 && title.bottom() < bounds(&model, "count").y);
}

#[test]
fn boundary_events_leave_a_marker_free() {
    let events = ["a", "b", "c"].map(|id| format!(r#"<boundaryEvent id="{id}" attachedToRef="call"/>"#)).concat();
    let model = draw(&format!(r#"<process id="p"><callActivity id="call"/>{events}</process>"#));
    let marker = bounds(&model, "call").center().x;
    assert!(["a", "b", "c"].iter().all(|id| (bounds(&model, id).center().x - marker).abs() >= 25.0));
}

#[test]
fn an_association_goes_around_a_node() {
    let tasks = ["a", "b", "c"].map(|id| format!(r#"<task id="{id}"/>"#)).concat();
    let association = r#"<association id="link" sourceRef="a" targetRef="c"/>"#;
    let model = draw(&format!(r#"<process id="p">{tasks}{}{}{association}</process>"#, flow("a", "b"), flow("b", "c")));
    let (points, middle) = (waypoints(&model, "link"), bounds(&model, "b"));
    assert!(points.len() == 4 && !(middle.y..=middle.bottom()).contains(&points[1].1), "{points:?}");
}
