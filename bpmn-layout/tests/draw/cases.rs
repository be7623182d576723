//! The files in `tests/cases`, each with a fault that layout tools commonly have.

use bpmn_ir::{Bounds, Diagram, Edge, Kind, Model, Shape, text};

use crate::drawn;
use crate::sketch::{assert_sound, bounds, holds, overlap, waypoints};

fn case(name: &str) -> Model {
    let bytes = std::fs::read(format!("{}/tests/cases/{name}.bpmn", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let model = drawn(&bpmn_xml::read(&bytes).unwrap());
    assert_sound(&model);
    model
}

fn diagram(model: &Model) -> Diagram<'_> {
    model.diagrams().next().unwrap()
}

fn counts(model: &Model) -> (usize, usize) {
    (diagram(model).shapes().count(), diagram(model).edges().count())
}

fn segments(edge: Edge<'_>) -> Vec<Bounds> {
    let points = edge.waypoints();
    let pairs = points.iter().zip(&points[1..]);
    pairs.map(|(a, b)| Bounds::new(a.x.min(b.x), a.y.min(b.y), (a.x - b.x).abs(), (a.y - b.y).abs())).collect()
}

#[test]
fn loops_go_around_a_straight_path() {
    let model = case("layout-loops");
    let path = ["start", "sand", "smooth", "oil", "good", "end"].map(|id| bounds(&model, id).center());
    assert!(path.windows(2).all(|pair| pair[0].x < pair[1].x && pair[0].y == pair[1].y));
    let (forward, back): (Vec<_>, Vec<_>) = diagram(&model).edges().map(segments).partition(|parts| parts.len() == 1);
    assert_eq!((forward.len(), back.len()), (5, 3));
    assert!(back.concat().iter().all(|part| part.height > 0.0 || (part.y - path[0].y).abs() > 40.0));
}

#[test]
fn boundary_events_sit_on_their_hosts() {
    let model = case("layout-boundary-events");
    let place = |id| diagram(&model).shapes().position(|shape| shape.subject().unwrap().id() == Some(id));
    for id in ["jam", "slow", "stop", "loose"] {
        let host = model.find(id).unwrap().attribute("attachedToRef").unwrap();
        assert_eq!(bounds(&model, id).center().y, bounds(&model, host).bottom());
        assert!(place(host) < place(id));
    }
}

#[test]
fn messages_join_pools_and_cross_no_node() {
    let model = case("layout-pools");
    assert_eq!(diagram(&model).subject().unwrap().id(), Some("collab"));
    for (pool, node) in [("buyer", "order"), ("buyer", "take"), ("nursery", "got"), ("nursery", "pot")] {
        assert!(holds(bounds(&model, pool), bounds(&model, node)));
    }
    let nodes = || diagram(&model).shapes().filter(|shape| shape.subject().unwrap().kind().is_flow_node());
    for id in ["m1", "m2", "m3"] {
        let (message, points) = (model.find(id).unwrap(), waypoints(&model, id));
        let (source, target) = message.ends().unwrap();
        for (end, (x, y)) in [(source, points[0]), (target, points[points.len() - 1])] {
            let (shape, spot) = (bounds(&model, end.id().unwrap()), Bounds::new(x, y, 0.0, 0.0));
            assert!(holds(shape, spot) && !overlap(shape, spot), "{id} at {end}");
        }
        let parts = segments(message.edges().next().unwrap());
        assert!(nodes().all(|node| parts.iter().all(|&part| !overlap(part, node.bounds().unwrap()))));
    }
}

#[test]
fn lanes_are_bands_in_document_order() {
    let model = case("layout-lanes");
    let lanes = ["desk", "spare", "bench"].map(|id| bounds(&model, id));
    assert!(lanes.windows(2).all(|it| (it[0].x, it[0].width, it[0].bottom()) == (it[1].x, it[1].width, it[1].y)));
    assert!(lanes.iter().any(|&lane| holds(lane, bounds(&model, "ride"))));
}

#[test]
fn long_labels_have_room() {
    let model = case("layout-long-and-cjk-labels");
    for id in ["long", "cjk"] {
        let (task, name) = (bounds(&model, id), model.find(id).unwrap().label().unwrap());
        assert!(text::wrap(name, 12.0, task.width - 10.0).len() as f64 * 12.0 * text::LINE_HEIGHT < task.height);
    }
    let (shapes, edges) = (|| diagram(&model).shapes(), || diagram(&model).edges());
    let labels: Vec<_> =
        shapes().filter_map(Shape::label_bounds).chain(edges().filter_map(Edge::label_bounds)).collect();
    let named = model.root().descendants().filter(|it| it.label().is_some() && it.scope().is_some());
    assert_eq!(labels.len(), named.filter(|it| !it.kind().is_task()).count());
    let all =
        [labels.clone(), shapes().filter_map(Shape::bounds).collect(), edges().flat_map(segments).collect()].concat();
    for label in labels {
        assert_eq!(all.iter().filter(|&&other| overlap(label, other)).count(), 1, "{label:?}");
    }
}

#[test]
fn a_partial_drawing_keeps_its_colour() {
    let model = case("layout-partial-di");
    assert_eq!(counts(&model), (4, 3));
    assert!(model.with_id("cut_di").next().unwrap().attributes().any(|attribute| attribute.value() == "#ffeecc"));
}

#[test]
fn waypoints_get_a_free_prefix() {
    let text = bpmn_xml::write_string(&case("read-unusual-prefixes"));
    assert_eq!(text.matches("xmlns:di=").count(), 1);
    let model = bpmn_xml::read_str(&text).unwrap();
    assert_eq!(counts(&model), (3, 2));
    assert!(diagram(&model).edges().all(|edge| edge.waypoints().len() == 2));
}

#[test]
fn flows_count_and_not_the_lists_of_them() {
    assert_eq!(counts(&case("read-incoming-outgoing-unreliable")), (4, 3));
}

#[test]
fn a_new_diagram_comes_before_a_relationship() {
    let kinds: Vec<_> = case("write-schema-order").root().children().map(|child| child.kind()).collect();
    assert!(kinds.ends_with(&[Kind::Diagram, Kind::Relationship]), "{kinds:?}");
}

#[test]
fn a_model_that_deadlocks_is_drawn() {
    let model = case("validate-deadlock");
    assert_eq!(bounds(&model, "which").y, bounds(&model, "both").y);
}
