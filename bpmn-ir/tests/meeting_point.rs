//! Where the branches of a split meet.

use std::collections::BTreeSet;

use bpmn_ir::paths::{arrivals, successors};
use bpmn_ir::{FlowNode, Model};

/// Builds a process from chains such as `s>a>j`. The id `a!` is a boundary event on `a`.
fn process(chains: &str) -> Model {
    let chains: Vec<Vec<_>> = chains.split_whitespace().map(|chain| chain.split('>').collect()).collect();
    let mut xml = r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><process id="p">"#.to_owned();
    for id in chains.iter().flatten().collect::<BTreeSet<_>>() {
        xml += &match id.strip_suffix('!') {
            Some(host) => format!(r#"<boundaryEvent id="{id}" attachedToRef="{host}"/>"#),
            None => format!(r#"<task id="{id}"/>"#),
        };
    }
    for pair in chains.iter().flat_map(|chain| chain.windows(2)) {
        xml += &format!(r#"<sequenceFlow sourceRef="{}" targetRef="{}"/>"#, pair[0], pair[1]);
    }
    bpmn_xml::read_str(&format!("{xml}</process></definitions>")).unwrap()
}

fn node<'m>(model: &'m Model, id: &str) -> FlowNode<'m> {
    model.find(id).unwrap().expect().unwrap()
}

/// Checks the meeting point of the split `s`.
#[track_caller]
fn check(chains: &str, expected: Option<&str>) {
    let model = process(chains);
    assert_eq!(node(&model, "s").meeting_point().and_then(|point| point.id()), expected);
}

#[test]
fn branches_meet_at_their_join() {
    check("s>a>j>end s>b>c>d>j", Some("j"));
    check("s>a>j>end s>j", Some("j"));
    check("s>j>end s>j", Some("j"));
}

#[test]
fn a_node_that_does_not_split_has_no_meeting_point() {
    check("a>s", None);
    check("s>a>b>j a>c>j", None);
}

#[test]
fn inner_joins_are_passed() {
    check("s>t>a>k>j t>b>k s>c>j", Some("j"));
    check("s>a>k>j s>b>k s>c>d>e>j", Some("j"));
}

#[test]
fn if_a_branch_ends_the_most_branches_decide() {
    check("s>a>end1 s>b>end2", None);
    check("s>end1 s>a>j>end2 s>b>j", Some("j"));
    check("s>end1 s>a>k>j>end2 s>b>k s>c>j", Some("j"));
}

#[test]
fn a_branch_stops_where_it_loops_back_to_the_split() {
    check("start>a>s>end s>b>a", None);
    check("s>s s>a>j s>b>j", Some("j"));
    check("start>m>s>a>j>t>end s>b>j t>m", Some("j"));
    check("s>a>t>j t>a s>b>j", Some("j"));
}

#[test]
fn boundary_events_belong_to_the_branch_of_their_host() {
    check("s>a>end1 a!>j s>b>j>end2", Some("j"));
    check("s>a>j>c>end s>b>j a!>d>end", Some("j"));
    check("s>a>j s!>b>j", Some("j"));
}

#[test]
fn arrivals_count_each_branch_once() {
    let model = process("s>a>j>end a>c>j s>b>j");
    let found = arrivals(successors(node(&model, "s")), successors);
    let found: Vec<_> = found.map(|(node, count)| (node.id().unwrap(), count)).collect();
    assert_eq!(found, [("a", 1), ("b", 1), ("j", 1), ("c", 1), ("j", 2), ("end", 1), ("end", 2)]);
}

#[test]
fn the_search_is_lazy_and_does_not_recurse() {
    let tail: String = (0..20_000).map(|number| format!(">n{number}")).collect();
    let model = process(&format!("s>a>j{tail} s>b>j t>j t>n19999"));
    assert_eq!(node(&model, "t").meeting_point(), Some(node(&model, "n19999")));

    let mut visited = 0;
    let counting = |node| {
        visited += 1;
        successors(node)
    };
    let join = arrivals(successors(node(&model, "s")), counting).find(|&(_, count)| count == 2);
    assert_eq!((join, visited), (Some((node(&model, "j"), 2)), 3));
}
