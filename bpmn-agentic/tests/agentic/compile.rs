use bpmn_agentic::{AgenticElement, CompileError, Compiler, Reflection, Target};
use bpmn_ir::{Brief, Check, Element, FlowNode, Kind, SequenceFlow};
use bpmn_validate::{Rules, Soundness};

use crate::*;

pub(crate) fn all_models() -> Vec<Model> {
    let teams = [PARALLEL, INCLUSIVE, MESSAGES, POOLS]
        .map(|outline| legal_pairs().map(move |(mode, strategy)| team(outline, mode, strategy)));
    let reflections =
        Reflection::ALL.iter().map(|reflection| built(&REFLECTION.replace("REFLECTION", reflection.word())));
    teams.into_iter().flatten().chain(reflections).chain([triage(&[])]).collect()
}

fn compiled(model: &Model) -> Model {
    Compiler::new().compile(model).unwrap().into_model()
}

fn brief(model: &Model) -> String {
    Brief::of(model, &Extensions::new()).unwrap().to_string()
}

/// Sound, and drawn in full with nothing overlapping.
pub(crate) fn assert_runs(model: &Model) {
    let mut problems = [Rules::new().check(model), Soundness::new().check(model)].concat();
    problems.retain(|problem| !matches!(problem.rule(), "missing-default" | "label-required"));
    assert_eq!(problems.iter().map(ToString::to_string).collect::<Vec<_>>(), [""; 0], "{}", brief(model));
    assert!(model.all::<Element<'_>>().all(|element| element.profile().is_none()));
    assert!(model.processes().all(|process| process.is_executable()));
}

#[test]
fn every_mode_strategy_and_reflection_compiles_to_a_sound_plain_model() {
    for model in all_models() {
        for target in [Target::Plain, Target::Camunda8] {
            assert_runs(Compiler::new().with_target(target).compile(&model).unwrap().model());
        }
    }
}

#[test]
fn reflection_becomes_a_bounded_loop_through_the_reviewers_lane() {
    for (word, kind, lane) in
        [("self", Kind::ServiceTask, "ada"), ("cross", Kind::ServiceTask, "bo"), ("human", Kind::UserTask, "editor")]
    {
        let model = built(&REFLECTION.replace("REFLECTION", word));
        for (target, expected) in [
            (Target::Plain, "a_approved == False and a_round < 5"),
            (Target::Camunda8, "=a_approved = false and a_round < 5"),
        ] {
            let model = Compiler::new().with_target(target).with_rounds(5).compile(&model).unwrap().into_model();
            let review: FlowNode<'_> = model.find("a_review").unwrap().expect().unwrap();
            assert_eq!((review.kind(), review.lane().unwrap().id()), (kind, Some(lane)));
            let back = model
                .all::<SequenceFlow<'_>>()
                .find(|flow| flow.source().unwrap().id() == Some("a_verdict") && !flow.is_default())
                .unwrap();
            assert_eq!((back.target().unwrap().id(), back.condition().unwrap().as_ref()), (Some("a_again"), expected));
        }
    }
}

#[test]
fn a_race_is_a_sub_process_that_the_first_result_terminates() {
    for outline in [PARALLEL, MESSAGES] {
        let model = compiled(&team(outline, Mode::Competition, Strategy::Fastest));
        let race = model.find("split_race").unwrap();
        assert_eq!(["a", "b", "c"].map(|id| model.find(id).unwrap().parent()), [Some(race); 3]);
        assert_eq!(race.descendants().filter(|part| part.kind() == Kind::TerminateEventDefinition).count(), 3);
    }
}

#[test]
fn teams_nest_and_hold_reflection_choices_and_people() {
    let outline = r#"{"lanes": [{"id": "x", "label": "X", "agentic": {"role": "manager", "trust": 90}}, {"id": "desk", "label": "Desk"}],
      "process": [{"type": "startEvent", "lane_id": "x"},
        {"type": "parallelGateway", "id": "outer", "agentic": {"strategy": "OUTER"}, "branches": [
          [{"type": "parallelGateway", "id": "inner", "agentic": {"strategy": "INNER"}, "branches": [
             [{"type": "task", "id": "a.1", "agentic": {"reflection": "human"}}], [{"type": "task", "id": "b"}]]}],
          [{"type": "exclusiveGateway", "has_join": true, "branches": [[{"type": "task", "id": "c"}], [{"type": "task", "id": "d"}]]}],
          [{"type": "userTask", "id": "person", "lane_id": "desk"}]]},
        {"type": "endEvent"}]}"#;
    for (outer, inner) in
        [("fastest", "fastest"), ("fastest", "majority"), ("leader-driven", "fastest"), ("composed", "minority")]
    {
        let model = built(&outline.replace("OUTER", outer).replace("INNER", inner));
        let compiled = Compiler::new().compile(&model).unwrap();
        assert_runs(compiled.model());
        assert!(compiled.notes()[0].starts_with("user task (person) must set `outer_join_"), "{:?}", compiled.notes());
        let proposes =
            |id| json!(bpmn_agentic::Job::of(compiled.model().find(id).unwrap()).unwrap().unwrap())["proposes"].take();
        assert!(
            proposes("a.1") == "inner_join_1"
                && proposes("c") == proposes("d")
                && proposes("c").as_str().unwrap().starts_with("outer")
        );
    }
}

#[test]
fn a_task_that_asks_a_black_box_gets_events_to_do_so() {
    let model = compiled(&built(
        r#"[{"type": "pool", "id": "them", "label": "Agents", "message_flows": [{"source_ref": "them", "target_ref": "ask", "agentic": {"strategy": "leader-driven"}}]},
            {"type": "pool", "label": "Us", "message_flows": [{"source_ref": "ask", "target_ref": "them", "agentic": {"collaboration": "role"}}],
             "process": [{"type": "startEvent"}, {"type": "userTask", "id": "ask"}, {"type": "endEvent", "id": "end"}]}]"#,
    ));
    assert_runs(&model);
    let next = |node: &FlowNode<'_>| node.outgoing().first().map(|flow| flow.target().unwrap().handle());
    let chain = std::iter::successors(model.find("ask").unwrap().cast(), |node| model.get(next(node)?)?.cast());
    assert_eq!(
        chain.map(|node| node.id().unwrap()).collect::<Vec<_>>(),
        ["ask", "ask_throw", "ask_reply", "ask_reply_decide", "end"]
    );
}

#[test]
fn what_cannot_be_compiled_is_refused_with_its_cause() {
    let error = Compiler::new()
        .compile(&triage(&[(r#"role="manager""#, ""), (r#"trustScore="72""#, r#"trustScore="720""#)]))
        .unwrap_err();
    assert!(matches!(&error, CompileError::Problems(problems) if problems.len() == 2));
    assert!(error.to_string().contains("error[agentic-trust]") && error.to_string().contains("error[agentic-manager]"));

    let prose = team(&PARALLEL.replace("trust >= 30", "it looks good"), Mode::Voting, Strategy::Majority);
    let error = Compiler::new().with_target(Target::Camunda8).compile(&prose).unwrap_err();
    assert!(error.to_string().contains(r#"has the condition "it looks good", which cannot be put into FEEL"#));

    let back = r#"{"type": "exclusiveGateway", "branches": [{"path": [], "next": "split"}, {"path": []}]}, {"type": "task", "id": "c""#;
    let leaky = team(&PARALLEL.replace(r#"{"type": "task", "id": "c""#, back), Mode::Competition, Strategy::Fastest);
    assert!(Compiler::new().compile(&leaky).unwrap_err().to_string().contains("has a flow into or out of the race"));
}

fn in_ada_and_bo(process: &str) -> Model {
    let lanes = r#"[{"id": "ada", "label": "Ada", "agentic": {"trust": 80}}, {"id": "bo", "label": "Bo", "agentic": {"trust": 70}}]"#;
    built(&format!(
        r#"{{"lanes": {lanes}, "process": [{{"type": "startEvent", "lane_id": "ada"}}, {process}, {{"type": "endEvent"}}]}}"#
    ))
}

fn conditions(model: &Model) -> Vec<String> {
    model.all::<SequenceFlow<'_>>().filter_map(|flow| Some(flow.condition()?.into_owned())).collect()
}

#[test]
fn a_failed_agent_wins_no_race_however_its_branch_ends() {
    let (a, b) = (r#"{"type": "task", "id": "a"}"#, r#"{"type": "task", "id": "b"}"#);
    let either = |other: &str| {
        let first = format!(r#"{{"expression": "x", "path": [{a}]}}"#);
        format!(r#"{{"type": "exclusiveGateway", "has_join": true, "branches": [{first}, {{"path": [{other}]}}]}}"#)
    };
    let one = Some("race_join_1_result != None");
    for (branch, guard) in [
        (
            format!(r#"{{"type": "subProcess", "process": [{{"type": "startEvent"}}, {a}, {{"type": "endEvent"}}]}}"#),
            one,
        ),
        (either(b), one),
        (either(""), None),
        (
            format!(r#"{{"type": "parallelGateway", "branches": [[{a}], [{b}]]}}"#),
            Some("race_join_1_result != None or race_join_2_result != None"),
        ),
    ] {
        let model = compiled(&in_ada_and_bo(&format!(
            r#"{{"type": "parallelGateway", "id": "race", "agentic": {{"strategy": "fastest"}},
                "branches": [[{branch}], [{{"type": "task", "id": "c", "lane_id": "bo"}}]]}}"#
        )));
        let conditions = conditions(&model);
        assert_eq!(conditions.iter().find(|test| test.starts_with("race_join_1")).map(String::as_str), guard);
    }
}

#[test]
fn conditions_decide_where_there_are_any() {
    let model = compiled(&in_ada_and_bo(
        r#"{"type": "task", "id": "a"}, {"type": "exclusiveGateway", "id": "good", "has_join": true, "branches": [
             {"expression": "trust > 50", "path": []}, {"path": [{"type": "task", "id": "b"}]}]}"#,
    ));
    let gateway: FlowNode<'_> = model.find("good").unwrap().expect().unwrap();
    assert_eq!(gateway.default_flow().unwrap().target().unwrap().id(), Some("b"));
    assert_eq!((conditions(&model), model.find("good_choose").is_err()), (vec!["trust > 50".into()], true));
}

#[test]
fn a_legal_id_is_its_own_key_and_nothing_is_compiled_twice() {
    let tasks = ["a-b", "a_b", "_c"].map(|id| format!(r#"{{"type": "task", "id": "{id}"}}"#));
    let compiled = Compiler::new().compile(&in_ada_and_bo(&tasks.join(","))).unwrap();
    let key = |id| json!(bpmn_agentic::Job::of(compiled.model().find(id).unwrap()).unwrap().unwrap())["key"].take();
    assert_eq!(["a-b", "a_b", "_c"].map(key), ["a_b_2", "a_b", "_c"]);
    assert_eq!(compiled.notes(), ["the variables of task (a-b) start with `a_b_2`, since `a_b` is taken"]);
    assert!(Compiler::new().compile(compiled.model()).unwrap_err().to_string().contains("is compiled already"));
}

#[test]
fn a_merge_whose_runs_would_mix_on_an_engine_is_refused() {
    let each = r#"{"type": "subProcess", "id": "each", "process": [{"type": "startEvent"},
        {"type": "parallelGateway", "agentic": {"strategy": "composed"}, "branches": [[{"type": "task"}], [{"type": "task"}]]}]}"#;
    let text = bpmn_xml::write_string(&in_ada_and_bo(each));
    let repeated = text.replace("</bpmn:subProcess>", "<bpmn:multiInstanceLoopCharacteristics/></bpmn:subProcess>");
    let again = POOLS.replace(r#"[{"type": "endEvent", "id": "dropped", "label": "Dropped"}]"#, r#"[], "next": "ask""#);
    for (model, cause) in [
        (bpmn_xml::read_str(&repeated).unwrap(), "parallel instances would mix their proposals"),
        (team(&again, Mode::Competition, Strategy::Fastest), "a late reply would answer the next request"),
    ] {
        let error = Compiler::new().with_target(Target::Operaton).compile(&model).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
