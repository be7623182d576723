//! Views, transactions and made-up ids.

use bpmn_ir::*;

fn document(inside: &str) -> Model {
    let open = r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:tns="urn:own">"#;
    bpmn_xml::read_str(&format!("{open}{inside}</definitions>")).unwrap()
}

fn process(inside: &str) -> Model {
    document(&format!("<process id='p'>{inside}</process>"))
}

fn view<'m, V: View<'m>>(model: &'m Model, id: &str) -> V {
    model.find(id).unwrap().expect().unwrap()
}

#[test]
fn views_follow_references_however_they_are_written() {
    let model = document(
        "<message id='m' name='Order'/><timerEventDefinition id='shared'><timeCycle>R/P1D</timeCycle></timerEventDefinition>
         <collaboration><participant id='shop' processRef='tns:p'/><participant id='box'/>
           <messageFlow id='sent' sourceRef='box' targetRef='tns:t' messageRef='m'/></collaboration>
         <process id='p'>
           <laneSet><lane id='outer'><flowNodeRef> t </flowNodeRef>
             <childLaneSet><lane id='inner'><flowNodeRef>t</flowNodeRef></lane></childLaneSet></lane></laneSet>
           <receiveTask id='t' messageRef='tns:m'>
             <dataOutputAssociation><targetRef>d</targetRef></dataOutputAssociation>
             <multiInstanceLoopCharacteristics isSequential='1'><loopCardinality>3</loopCardinality></multiInstanceLoopCharacteristics>
           </receiveTask>
           <boundaryEvent id='b' attachedToRef='tns:t' cancelActivity='false'><eventDefinitionRef>shared</eventDefinitionRef></boundaryEvent>
           <dataObjectReference id='d'><dataState name='new'/></dataObjectReference>
         </process>",
    );
    let (task, event): (Task, Event) = (view(&model, "t"), view(&model, "b"));
    assert_eq!(task.lane().unwrap().id(), Some("inner"));
    assert_eq!(task.lane().unwrap().outer_lane().unwrap().id(), Some("outer"));
    assert_eq!(task.process().unwrap().pool().unwrap().id(), Some("shop"));
    assert_eq!(task.message(), task.message_flows().next().unwrap().message());
    let repetition = task.repetition().unwrap();
    assert_eq!((repetition.loop_kind(), repetition.cardinality()), (LoopKind::Sequential, Some("3".into())));
    assert_eq!(
        task.data_associations().next().unwrap().data().unwrap().cast::<DataReference>().unwrap().state(),
        Some("new")
    );
    assert_eq!((event.host().unwrap().id(), event.is_interrupting()), (Some("t"), false));
    assert_eq!(event.triggers().next().unwrap().timer(), Some((TimerKind::Cycle, "R/P1D".into())));
    assert_eq!(view::<Pool>(&model, "box").process(), None);
    assert_eq!(task.element().expect::<Gateway>().unwrap_err().to_string(), "receive task (t) is not a gateway");
}

#[test]
fn an_unknown_id_names_the_nearest_by_id_or_label() {
    let model = process("<task id='check_credit'/><task id='x1' name='Ship goods'/><task id='a'/><task id='b'/>");
    for (wanted, nearest) in [("check_credt", "task (check_credit)"), ("ship_goods", "task \"Ship goods\" (x1)")] {
        let message = model.find(wanted).unwrap_err().to_string();
        assert!(message.starts_with(&format!("no element has the id `{wanted}`; the nearest: {nearest}")), "{message}");
    }
}

#[test]
fn made_up_ids_follow_the_file() {
    // In a pattern, `*` stands for any letter or digit.
    let styles = [
        (["Activity_0jv5yni", "Activity_1teqszr"], Kind::UserTask, "Activity_*******"),
        (["Activity_0jv5yni", "Activity_1teqszr"], Kind::ParallelGateway, "Gateway_*******"),
        (["sid-2DE79A5D-66B8-45A1-A2A2-906925F63E90"; 2], Kind::EndEvent, "sid-********-****-****-****-************"),
        (["_b467921a-ef7b-44c5-bf78-fd624c400d17"; 2], Kind::Task, "_********-****-****-****-************"),
        (["task9", "task2"], Kind::Task, "task10"),
        (["T007", "T001"], Kind::Task, "T008"),
        (["_3", "_12"], Kind::EndEvent, "_13"),
        (["checkOrder", "step2Review"], Kind::Task, "Activity_1"),
    ];
    for ([first, second], kind, pattern) in styles {
        let mut model = process(&format!("<task id='{first}'/><task id='{second}'/>"));
        let mut tx = model.transaction();
        let new = tx.add(tx.model().find("p").unwrap().handle(), kind).unwrap();
        let id = tx.element(new).unwrap().id().unwrap();
        let fits = id.len() == pattern.len()
            && id.chars().zip(pattern.chars()).all(|(c, p)| c == p || p == '*' && c.is_alphanumeric());
        assert!(fits && id != first, "{id} is not like {pattern}");
    }
}

#[test]
fn a_made_up_id_is_never_one_that_a_stale_reference_or_a_removed_element_had() -> Result<(), ModelError> {
    let mut model = process("<task id='t1'/><task id='t2'/><sequenceFlow sourceRef='t1' targetRef='t3'/>");
    let mut tx = model.transaction();
    tx.remove(tx.model().find("t2")?.handle())?;
    let new = tx.add(tx.model().find("p")?.handle(), Kind::Task)?;
    assert_eq!(tx.element(new)?.id(), Some("t4"));
    Ok(())
}

#[test]
fn changes_are_net_effects() -> Result<(), ModelError> {
    let mut model = process("<task id='a' name='A'/><task id='b' name='B'><documentation>x</documentation></task>");
    let [p, a, b] = ["p", "a", "b"].map(|id| model.find(id).unwrap().handle());
    let documentation = model.find("b")?.child(Kind::Documentation).unwrap().handle();
    let mut tx = model.transaction();
    let (passing, kept) = (tx.add(p, Kind::Task)?, tx.add(p, Kind::Task)?);
    tx.remove(passing)?;
    tx.set_label(a, "A2")?;
    tx.set_label(b, "B2")?;
    tx.remove(b)?;
    assert_eq!(tx.before(|old| old.find("b").unwrap().label().map(str::to_owned)).as_deref(), Some("B"));
    let changes = tx.commit();
    let renamed = changes.iter().next().unwrap();
    assert_eq!((renamed.handle(), renamed.attribute()), (a, Some("name")));
    let expected = [Change::Removed(b), Change::Removed(documentation), Change::Added(kept)];
    assert!(changes.iter().skip(1).eq(&expected), "{changes:?}");
    Ok(())
}

#[test]
fn only_the_last_changes_of_the_same_model_can_be_reverted() -> Result<(), ModelError> {
    let mut model = process("");
    let mut rename = |label| {
        let mut tx = model.transaction();
        tx.set_label(tx.model().root().handle(), label).map(|()| tx.commit())
    };
    let (first, second) = (rename("one")?, rename("two")?);
    assert_eq!(model.revert(&first).unwrap_err(), ModelError::Stale);
    assert_eq!(model.clone().revert(&second).unwrap_err(), ModelError::Stale);
    model.revert(&second)?;
    assert_eq!(model.root().label(), Some("one"));
    Ok(())
}

#[test]
fn a_reference_of_the_wrong_kind_goes_with_what_it_names() -> Result<(), ModelError> {
    let mut model = document(
        "<collaboration><messageFlow id='m'/></collaboration><process><task id='t'><outgoing>m</outgoing></task></process>",
    );
    let mut tx = model.transaction();
    tx.remove(tx.model().find("m")?.handle())?;
    assert_eq!(tx.model().find("t")?.children().count(), 0);
    Ok(())
}

#[test]
fn what_xml_cannot_hold_is_refused() {
    let mut model = process("<task id='t'/>");
    let [p, task] = ["p", "t"].map(|id| model.find(id).unwrap().handle());
    let mut tx = model.transaction();
    assert!(matches!(tx.set_label(task, "a\u{8}"), Err(ModelError::IllegalCharacter { character: '\u{8}', .. })));
    assert!(matches!(tx.set_attribute(task, "a b", Some("")), Err(ModelError::IllegalName(_))));
    assert!(matches!(tx.add_with_id(p, Kind::Task, "2nd"), Err(ModelError::IllegalName(_))));
    assert!(matches!(tx.add_with_id(p, Kind::Task, "t"), Err(ModelError::IdTaken { .. })));
    assert!(matches!(tx.add(task, Kind::Task), Err(ModelError::CannotHold { .. })));
}
