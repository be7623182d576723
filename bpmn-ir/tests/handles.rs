//! A handle is valid only in its own model.

use bpmn_ir::*;

const XML: &str = "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'><process id='p'>
    <laneSet><lane id='lane'/></laneSet>
    <task id='a'/><task id='b'/><boundaryEvent id='late' attachedToRef='a'/><sequenceFlow id='f' sourceRef='a' targetRef='b'/>
</process></definitions>";

fn handles(model: &Model) -> [Handle; 6] {
    ["p", "lane", "a", "b", "late", "f"].map(|id| model.find(id).unwrap().handle())
}

#[test]
fn a_handle_from_another_model_is_refused_wherever_it_is_given() {
    let (mut model, other) = (bpmn_xml::read_str(XML).unwrap(), bpmn_xml::read_str(XML).unwrap());
    let [process, _, a, b, late, flow] = handles(&model);
    let [alien_process, alien_lane, alien_a, alien_b, _, alien_flow] = handles(&other);
    assert!(model.get(alien_a).is_none());
    let mut tx = model.transaction();
    let results = [
        tx.remove(alien_a),
        tx.set_label(alien_a, "x"),
        tx.set_text(alien_a, "x"),
        tx.set_documentation(alien_a, "x"),
        tx.set_attribute(alien_a, "name", Some("x")),
        tx.rename_id(alien_a, "x"),
        tx.retype(alien_a, Kind::UserTask),
        tx.add(alien_process, Kind::Task).map(drop),
        tx.connect(a, alien_b).map(drop),
        tx.connect(alien_a, b).map(drop),
        tx.add_association(a, alien_b).map(drop),
        tx.set_target(flow, alien_b),
        tx.set_source(flow, alien_a),
        tx.set_condition(alien_flow, "x"),
        tx.set_host(late, alien_b),
        tx.set_lane(a, Some(alien_lane)),
        tx.relocate(b, alien_process, None),
        tx.relocate(b, process, Some(alien_a)),
        tx.add_diagram(alien_process).map(drop),
    ];
    for (at, result) in results.into_iter().enumerate() {
        assert_eq!(result, Err(ModelError::Gone), "call {at}");
    }
}

#[test]
fn a_clone_shares_only_the_handles_that_it_was_made_with() {
    let mut model = bpmn_xml::read_str(XML).unwrap();
    let [process, _, a, ..] = handles(&model);
    let mut clone = model.clone();
    let [own, clones] = [&mut model, &mut clone].map(|model| {
        let mut tx = model.transaction();
        let task = tx.add(process, Kind::Task).unwrap();
        tx.commit();
        task
    });
    assert_eq!(clone.get(a).unwrap().id(), Some("a"));
    assert!(clone.get(own).is_none() && model.get(clones).is_none());
    assert!(model.clone().get(own).is_some());
}

#[test]
fn a_handle_survives_undo_and_redo_but_no_rollback() {
    let mut model = bpmn_xml::read_str(XML).unwrap();
    let [process, ..] = handles(&model);
    let dropped = model.transaction().add(process, Kind::Task).unwrap();
    let mut tx = model.transaction();
    let kept = tx.add(process, Kind::EndEvent).unwrap();
    assert_eq!(tx.remove(dropped), Err(ModelError::Gone));
    let changes = tx.commit();
    assert!(changes.iter().all(|change| model.get(change.handle()).is_some()));
    let undone = model.revert(&changes).unwrap();
    model.revert(&undone).unwrap();
    assert!(!model.get(kept).unwrap().is_removed());
}
