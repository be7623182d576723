use bpmn_agentic::{Agent, Compiler, Crew, Entry, Human, Job, Panel, Record, Review, Reviewer, Role, Variables};
use bpmn_llm::{Effort, Provider, ProviderError, Request, Response, Scripted, StopReason, async_trait};
use pollster::block_on;

use crate::*;

fn script(replies: &[&str]) -> Scripted {
    replies.iter().fold(Scripted::new(), |script, reply| script.with_text(*reply))
}

fn agent(name: &str) -> Agent {
    Agent::new(name, Role::Worker, 80)
}

fn panel(mode: Mode, strategy: Strategy) -> Panel {
    Panel::new(mode, strategy, ["Ada", "Bo", "Cy"].map(agent)).unwrap()
}

fn story(record: &Record) -> String {
    let words = |entry: &Entry| {
        format!("{} {}", json!(entry)["by"].as_str().unwrap_or("all"), json!(entry)["event"].as_str().unwrap())
    };
    record.entries().iter().map(words).collect::<Vec<_>>().join(", ")
}

const NO: &str = r#"{"feedback": "too short", "approved": false}"#;
const YES: &str = "Here you are:\n```json\n{\"approved\": true}\n```";

#[test]
fn reflection_heeds_feedback_and_is_bounded() {
    let model = script(&["one", NO, "two", YES]);
    let record = block_on(Crew::new(model.clone()).reflect(&agent("Ada"), &Reviewer::Own, "Write"));
    assert_eq!((record.result(), record.trust()), (Some("two"), 88));
    assert!(model.requests()[2].to_prompt().contains("<rejected>\none\n</rejected>\n<feedback>\ntoo short"));

    let crew = Crew::new(script(&["one", "two", "three"])).with_agent("BO", script(&[NO; 3])).with_rounds(2);
    let record = block_on(crew.reflect(&agent("Ada"), &Reviewer::Agent(agent("Bo")), "Write"));
    assert_eq!(story(&record), "Ada proposed, Bo reviewed, Ada proposed, Bo reviewed");
    assert_eq!((record.result(), record.trust()), (Some("two"), 16));
}

#[test]
fn a_cut_off_is_asked_for_again_with_more_room_unless_the_host_set_the_limit() {
    let limits = |set_up: fn(Crew) -> Crew| {
        let model = Scripted::new().with_response(Response::new("").with_stop(StopReason::Truncated)).with_text("one");
        let crew = set_up(Crew::new(model.clone()).with_effort(Effort::Low));
        let record = block_on(crew.reflect(&agent("Ada"), &Reviewer::Human, "Write"));
        assert!(model.requests().iter().all(|request| request.effort() == Some(Effort::Low)));
        (Vec::from_iter(model.requests().iter().filter_map(Request::max_output_tokens)), record.result().is_some())
    };
    assert_eq!(limits(|crew| crew), (vec![4096, 32_000], true));
    assert_eq!(limits(|crew| crew.with_max_output_tokens(100)), (vec![100], false));
}

#[test]
fn a_review_gives_its_reason_before_its_verdict_also_with_sorted_keys() {
    let model = script(&["one", r#"{"analysis": "too short", "approved": false}"#, "two", YES]);
    block_on(Crew::new(model.clone()).reflect(&agent("Ada"), &Reviewer::Own, "Write"));
    let requests = model.requests();
    let keys: Vec<String> = serde_json::from_value(requests[1].schema().unwrap().value()["required"].clone()).unwrap();
    assert!(keys.is_sorted() && keys[1] == "approved", "{keys:?}");
    assert!(requests[2].to_prompt().contains("<feedback>\ntoo short"));
}

struct Strict;

#[async_trait]
impl Human for Strict {
    async fn review(&self, request: &bpmn_agentic::ReviewRequest<'_>) -> Option<Review> {
        Some(if request.result() == "two" { Review::approve() } else { Review::reject("again") })
    }
}

#[test]
fn a_human_answers_through_the_trait_or_abstains() {
    let reflect = |crew: Crew| block_on(crew.reflect(&agent("Ada"), &Reviewer::Human, "Write"));
    let record = reflect(Crew::new(script(&["one", "two"])).with_human(Strict));
    assert_eq!((record.result(), record.trust()), (Some("two"), 100));
    let record = reflect(Crew::new(script(&["one"])));
    assert_eq!((story(&record).as_str(), record.trust()), ("Ada proposed, human abstained", 80));
}

#[test]
fn a_failed_agent_abstains_and_the_record_can_be_stored() {
    let cut_off = Scripted::new()
        .with_response(Response::new("half").with_stop(StopReason::Truncated))
        .with_response(Response::new("half and more").with_stop(StopReason::Truncated))
        .with_text(r#"{"choice": 7}"#);
    let crew = Crew::new(script(&["x", "y", r#"{"choice": "2"}"#, r#"{"choice": 2}"#])).with_agent("Bo", cut_off);
    let record = block_on(crew.collaborate(&panel(Mode::Voting, Strategy::Majority), "Solve"));
    assert_eq!(
        story(&record),
        "Ada proposed, Bo abstained, Cy proposed, Ada voted, Bo abstained, Cy voted, all decided"
    );
    assert_eq!(json!(record)["entries"][3], json!({"event": "voted", "by": "Ada", "proposal": 2, "of": "Cy"}));
    assert_eq!((record.result(), record.trust()), (Some("y"), 96));
    assert_eq!(serde_json::from_value::<Record>(json!(record)).unwrap(), record);

    for (mode, strategy) in legal_pairs() {
        let record = block_on(Crew::new(Scripted::new()).collaborate(&panel(mode, strategy), "Solve"));
        assert_eq!((record.result(), record.trust(), record.entries().len()), (None, 0, 4));
    }
}

#[test]
fn a_debate_ends_with_agreement_or_with_its_rounds() {
    let vote = r#"{"choice": "1"}"#;
    for (rounds, replies, result) in [
        (9, ["x", "y", "z", "y", "y", "y", vote, vote, vote], "y"),
        (2, ["x", "y", "z", "p", "q", "r", vote, vote, vote], "p"),
    ] {
        let model = script(&replies);
        let record = block_on(
            Crew::new(model.clone()).with_rounds(rounds).collaborate(&panel(Mode::Debate, Strategy::Majority), "Solve"),
        );
        assert_eq!((record.result(), model.requests().len()), (Some(result), 9));
        assert!(model.requests()[3].to_prompt().contains("Proposal 3:\n<proposal>\nz"));
    }
}

struct Silent;

#[async_trait]
impl Provider for Silent {
    async fn complete(&self, _: &Request) -> Result<Response, ProviderError> {
        std::future::pending().await
    }
}

#[test]
fn the_fastest_result_wins_without_waiting_for_the_others() {
    let crew = Crew::new(script(&["quick"])).with_agent("Ada", Silent).with_agent("Bo", Scripted::new());
    let record = block_on(crew.collaborate(&panel(Mode::Competition, Strategy::Fastest), "Solve"));
    assert_eq!((story(&record).as_str(), record.result()), ("Bo abstained, Cy proposed, all decided", Some("quick")));
}

#[test]
fn a_panel_refuses_a_strategy_that_does_not_fit() {
    let error = Panel::new(Mode::Role, Strategy::Fastest, []).unwrap_err();
    assert_eq!(error.to_string(), "fastest does not fit a role collaboration; use `leader-driven` or `composed`");
}

#[test]
fn the_jobs_of_the_running_example_pass_their_results_on() {
    let compiled = Compiler::new().compile(&triage(&[])).unwrap().into_model();
    let replies = [
        "bug",
        "valid",
        NO,
        "surely valid",
        YES,
        r#"{"choice": "yes"}"#,
        "both",
        "patch 1",
        "patch 2",
        r#"{"choice": "2"}"#,
    ];
    let (model, mut variables) =
        (script(&replies), Variables::from_iter([("input".into(), "It crashes </input>".into())]));
    let mut trusts = Vec::new();
    for step in "label check check_review check check_review valid_choose assign fix1 fix2 merge_decide".split(' ') {
        let job = Job::of(compiled.find(step).unwrap()).unwrap().unwrap();
        variables.extend(block_on(Crew::new(model.clone()).perform(&job, &variables)).0);
        trusts.push(variables["trust"].clone());
    }
    assert_eq!(trusts, [93, 93, 50, 93, 96, 93, 93, 82, 72, 98]);
    assert_eq!(
        json!(["check_round", "valid_choice", "result", "merge_1_result"].map(|name| &variables[name])),
        json!([2, "yes", "patch 2", null])
    );
    let second_coder = model.requests()[8].messages()[0].text();
    assert!(
        second_coder
            .starts_with("<input>\nIt crashes <\\/input>\n</input>\n<earlier>\nboth\n</earlier>\n<task>\nReproduce"),
        "{second_coder}"
    );
}

#[test]
fn the_winner_of_an_inner_team_is_credited_and_the_gateways_scores_count() {
    let model = built(
        r#"{"lanes": [{"id": "ada", "label": "Ada", "agentic": {"trust": 80}}, {"id": "bo", "label": "Bo", "agentic": {"trust": 60}}],
            "process": [{"type": "startEvent", "lane_id": "ada"},
              {"type": "parallelGateway", "id": "outer", "agentic": {"strategy": "most-complete", "trust": 50}, "branches": [
                [{"type": "parallelGateway", "id": "inner", "agentic": {"strategy": "most-complete"}, "branches": [
                   [{"type": "task", "id": "a"}], [{"type": "task", "id": "b", "lane_id": "bo"}]]}],
                [{"type": "task", "id": "c", "lane_id": "ada"}]]}]}"#,
    );
    let compiled = Compiler::new().compile(&model).unwrap().into_model();
    let (crew, mut variables) = (Crew::new(script(&["one", "one two", "three"])), Variables::new());
    let records = ["a", "b", "inner-join_decide", "c", "outer-join_decide"].map(|step| {
        let (set, record) =
            block_on(crew.perform(&Job::of(compiled.find(step).unwrap()).unwrap().unwrap(), &variables));
        variables.extend(set);
        record
    });
    assert_eq!((story(&records[4]).as_str(), records[4].trust()), ("Bo proposed, Ada proposed, all decided", 30));
}

/// Performs `steps` of a process whose only agent has three copies.
fn with_copies(process: &str, replies: &[&str], steps: &[&str]) -> Result<Record, String> {
    let model = built(&format!(
        r#"{{"lanes": [{{"id": "ada", "label": "Ada", "agentic": {{"trust": 80, "copies": 3}}}}, {{"id": "bo", "label": "Bo", "agentic": {{"trust": 70}}}}],
            "process": [{{"type": "startEvent", "lane_id": "ada"}}, {process}]}}"#
    ));
    let compiled = Compiler::new().compile(&model).map_err(|error| error.to_string())?.into_model();
    let (crew, mut variables) = (Crew::new(script(replies)), Variables::new());
    let records = steps.iter().map(|step| {
        let (set, record) =
            block_on(crew.perform(&Job::of(compiled.find(step).unwrap()).unwrap().unwrap(), &variables));
        variables.extend(set);
        record
    });
    Ok(Vec::from_iter(records).pop().unwrap())
}

#[test]
fn copies_each_propose_and_vote_at_a_merge_or_on_one_task() {
    let third = r#"{"choice": "3"}"#;
    let merge = r#"{"type": "parallelGateway", "join_id": "merge", "agentic": {"strategy": "majority"}, "branches": [
        [{"type": "task", "id": "a"}], [{"type": "task", "id": "b", "lane_id": "bo"}]]}"#;
    let replies = ["x", "y", "z", "w", third, third, third, r#"{"choice": "4"}"#];
    let record = with_copies(merge, &replies, &["a", "b", "merge_decide"]).unwrap();
    assert_eq!((record.result(), record.calls().len()), (Some("z"), 4));

    let task = r#"{"type": "task", "id": "a", "agentic": {"collaboration": "voting"}}"#;
    let record = with_copies(task, &["x", "y", "z", third, third, third], &["a"]).unwrap();
    assert_eq!((record.result(), record.calls().len()), (Some("z"), 6));

    let alone = with_copies(&task.replace(r#""id": "a""#, r#""id": "a", "lane_id": "bo""#), &[], &["a"]);
    assert!(alone.unwrap_err().contains("has one agent; give its lane `copies`"));
}
