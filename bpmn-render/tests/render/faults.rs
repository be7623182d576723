//! Faulty files are drawn as far as they can be.

use crate::support::*;

#[test]
fn labels_ids_and_colours_stay_data() {
    let elements = "<task id='a&quot;&gt;' name='&lt;b&gt;&amp;]]&gt;'/>";
    let picture = render(&process(elements, &shape("a&quot;&gt;", 0, "bioc:fill='url(#x)&quot; onload=&quot;x'")));
    assert_eq!(lines(&picture, "a\">"), ["<b>&]]>"]);
    assert!(!picture.svg().contains("onload") && notes(&picture)[0].contains("is not a colour"));
}

#[test]
fn characters_that_xml_lacks_become_spaces() {
    let part = render(&process("<task id='t'/>", &shape("t", 0, "")));
    let svg = bpmn_render::Picture::stack([("a\0b\u{ffff}c", part)]).svg();
    assert!(roxmltree::Document::parse(&svg).is_ok() && svg.contains(">a b c<"));
}

#[test]
fn what_cannot_be_drawn_is_told_and_takes_no_room() {
    let elements = "<task id='a'/><task id='far'/><task id='nan'/><task id='bare'/>";
    let drawing = shape("a", 0, "") + &shape("far", 9e5, "") + &shape("nan", "NaN", "") + &shape("gone", 0, "");
    let picture = render(&process(elements, &drawing));
    assert_eq!(picture.size(), (140.0, 120.0));
    assert_eq!(
        notes(&picture),
        [
            "task (far) is left out: it reaches far outside the drawing",
            "task (nan) is left out: its place or size is not a number",
            "shape is left out: `gone` is nothing that it could show",
            "task (bare) is left out: this diagram has no place for it",
        ]
    );
}

#[test]
fn an_absurd_course_becomes_a_straight_line() {
    let elements = "<task id='a'/><task id='b'/><sequenceFlow id='f' sourceRef='a' targetRef='b'/>";
    let picture = render(&process(elements, &(shape("a", 0, "") + &shape("b", 200, "") + &edge("f", 100.0, 1e300))));
    assert_eq!(values(&picture, "f", "d")[0], "M100,40L200,40");
    assert_eq!(picture.notes()[0].id(), Some("f"));
}

#[test]
fn elements_with_one_id_take_its_shapes_in_turn() {
    let elements = "<task id='a' name='One'/><task id='a' name='Two'/>";
    let picture = render(&process(elements, &(shape("a", 0, "") + &shape("a", 200, ""))));
    assert_eq!(lines(&picture, "a"), ["One", "Two"]);
    assert!(matches!(&notes(&picture)[..], [only] if only.contains("shares its id")));
}

#[test]
fn no_drawing_is_an_empty_picture() {
    let picture = render(&file("<process><task id='a'/></process>"));
    assert_eq!(notes(&picture), ["the picture is empty: there is no drawing to show"]);
    assert!(roxmltree::Document::parse(&picture.svg()).is_ok());
}
