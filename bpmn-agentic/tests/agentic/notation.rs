use bpmn_ir::{Bounds, Decoration, Element, Kind};
use bpmn_layout::AutoLayout;
use bpmn_render::Renderer;

use crate::*;

fn drawn(mut model: Model) -> Model {
    let mut tx = model.transaction().with_extensions(extensions());
    AutoLayout::new().draw(&mut tx).unwrap();
    tx.commit();
    model
}

/// The texts of an element's markers in the picture, with `*` for each figure.
fn marks(model: &Model, id: &str) -> String {
    let svg = Renderer::new().with_extensions(extensions()).render(model).unwrap().svg();
    let group = svg.lines().find(|line| line.contains(&format!("data-element-id=\"{id}\""))).unwrap();
    let mark = |part: &str| {
        let text = part.split_once("</text>").map_or("", |(before, _)| before.rsplit('>').next().unwrap());
        format!("{}{text}", if part.contains("<path") { "*" } else { "" })
    };
    group.split("data-marker=\"agentic\"").skip(1).map(mark).collect::<Vec<_>>().join(" ")
}

#[test]
fn all_six_markers_have_their_letters() {
    let model = triage(&[]);
    assert_eq!(
        ["reviewer", "coder1", "user", "check", "label", "split", "merge"].map(|id| marks(&model, id)),
        ["93 *m", "82 *w", "", "* *s", "", "* *r", "* *r-l"]
    );
    let codes = |(mode, strategy)| {
        let model = drawn(team(MESSAGES, mode, strategy));
        format!("{} {}", marks(&model, "request"), marks(&model, "reply")).replace("* *", "").replace("* 95 *", "")
    };
    let expected = "v v-ma,v v-a,v v-mi,r r-l,r r-c,d v-ma,d v-a,d v-mi,d r-l,d r-c,c c-f,c c-mc";
    assert_eq!(legal_pairs().map(codes).collect::<Vec<_>>().join(","), expected);
}

fn assert_has_room(model: &Model) {
    let overlap = |a: Bounds, b: Bounds| a.x < b.right() && b.x < a.right() && a.y < b.bottom() && b.y < a.bottom();
    let shapes = || model.diagrams().flat_map(|diagram| diagram.shapes());
    for shape in shapes() {
        let (subject, horizontal) = (shape.subject().unwrap(), shape.is_horizontal());
        for mark in Decoration::on_shape(
            &extensions().decorations(subject),
            subject.kind(),
            shape.bounds().unwrap(),
            horizontal,
        ) {
            let is_solid = |other: Element<'_>| other != subject && other.kind().is_flow_node();
            let others = shapes().filter(|other| is_solid(other.subject().unwrap())).filter_map(|other| other.bounds());
            assert!(
                others.chain(shapes().filter_map(|other| other.label_bounds())).all(|other| !overlap(mark, other)),
                "{subject}"
            );
            let mut lanes =
                shapes().filter(|lane| lane.subject().unwrap().kind() == Kind::Lane).filter_map(|lane| lane.bounds());
            assert!(lanes.any(|lane| lane.y <= mark.y && mark.bottom() <= lane.bottom()), "{subject}");
        }
    }
}

#[test]
fn a_new_drawing_leaves_room() {
    assert_has_room(&triage(&[]));
    [PARALLEL, INCLUSIVE]
        .into_iter()
        .for_each(|outline| assert_has_room(&drawn(team(outline, Mode::Voting, Strategy::Majority))));
}

#[test]
fn a_lane_that_becomes_an_agent_gets_room() {
    let mut model = built(
        r#"{"lanes": [{"id": "desk", "label": "Desk"}], "process": [{"type": "task", "id": "a", "lane_id": "desk"}, {"type": "endEvent"}]}"#,
    );
    let mut tx = model.transaction();
    AutoLayout::new().draw(&mut tx).unwrap();
    tx.commit();
    let mut editor = editor(model);
    update(&mut editor, "desk", json!({"role": "planner", "trust": 100})).unwrap();
    assert_has_room(editor.model());
    assert_eq!(marks(editor.model(), "desk"), "100 *plann");
}

#[test]
fn the_markers_of_a_message_flow_keep_off_the_borders_of_pools() {
    let model = drawn(team(MESSAGES, Mode::Voting, Strategy::Majority));
    let pool = |id| model.find(id).unwrap().shapes().next().unwrap().bounds().unwrap();
    let svg = Renderer::new().with_extensions(extensions()).render(&model).unwrap().svg();
    let flows = svg.lines().filter(|line| line.contains("bpmn-messageFlow"));
    let places = flows.flat_map(|line| line.split("data-marker=\"agentic\" transform=\"translate(").skip(1));
    let tops: Vec<f64> = places.map(|rest| rest.split([',', ')']).nth(1).unwrap().parse().unwrap()).collect();
    let is_clear = |top: &f64| {
        [pool("office").bottom(), pool("agents").y].iter().all(|border| !(*top..top + 12.0).contains(border))
    };
    assert!(tops.len() == 5 && tops.iter().all(is_clear), "{tops:?}");
}
