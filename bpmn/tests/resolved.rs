//! A check resolves all references at once. Every walk must then find what it finds through the index.

mod support;

use bpmn::ir::{Element, FlowNode, Model, Process};
use fastrand::Rng;
use support::random;

fn walks(model: &Model) -> Vec<String> {
    let walk = |element: Element<'_>| {
        let node = element.cast::<FlowNode<'_>>();
        let of_node = node.map(|it| (it.incoming(), it.outgoing(), it.lane(), Vec::from_iter(it.boundary_events())));
        let drawn =
            (Vec::from_iter(element.shapes()), Vec::from_iter(element.edges()), Vec::from_iter(element.diagrams()));
        let links = (element.ends(), Vec::from_iter(element.message_flows()), element.cast().and_then(Process::pool));
        format!("{element:?} {of_node:?} {drawn:?} {links:?} {:?}", element.target_of("bpmnElement"))
    };
    model.root().descendants().map(walk).collect()
}

#[test]
fn resolved_references_give_what_the_index_gives_after_any_edit() {
    let mut resolved = 0;
    for seed in 0..50 {
        let mut rng = Rng::with_seed(seed);
        let mut editor = bpmn::editor(random::model(&mut rng)).with_problems_allowed(true);
        for _ in 0..4 {
            let batch = random::batch(&mut rng, editor.model());
            if editor.apply(&batch).is_ok_and(|outcome| !outcome.changes().is_empty()) {
                assert!(!editor.model().is_resolved());
                let by_index = walks(editor.model());
                editor.check();
                resolved += usize::from(editor.model().is_resolved());
                assert_eq!(walks(editor.model()), by_index, "seed {seed}");
            }
        }
    }
    assert!(resolved > 20, "{resolved}");
}

#[test]
fn a_shared_id_or_a_dangling_reference_keeps_a_model_unresolved() {
    let order = String::from_utf8(support::bytes("../examples/order.bpmn")).unwrap();
    let is_resolved = |xml: &str| {
        let model = bpmn::xml::read_str(xml).unwrap();
        model.resolve_references();
        model.is_resolved()
    };
    assert!(is_resolved(&order));
    assert!(!is_resolved(&order.replace(r#"targetRef="pack""#, r#"targetRef="pakc""#)));
    assert!(!is_resolved(&order.replace("ship", "pack")));
}
