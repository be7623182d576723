use bpmn_agentic::Trust;
use bpmn_ir::Check;

use crate::*;

fn at(model: &Model, id: &str) -> (u8, u8) {
    let (trust, element) = (Trust::of(model), model.find(id).unwrap());
    (trust.at(element).unwrap(), trust.since_human(element).unwrap())
}

#[test]
fn the_running_example() {
    let model = triage(&[]);
    // 0.93, times 0.93 + 0.07 × 0.465 for the check; times 0.93; times 0.93 × 0.9496 + 0.07 × 0.77 at the merge.
    let expected = [("submit", 100), ("label", 93), ("invalid", 90), ("assign", 83), ("fix2", 60), ("merge", 78)];
    expected.into_iter().for_each(|(id, trust)| assert_eq!(at(&model, id), (trust, trust), "{id}"));
    assert_eq!(at(&model, "resolved"), (78, 100));
    let warned = Agentic::new().with_trust_threshold(95).check(&model);
    assert_eq!(warned.iter().map(|problem| &problem.elements()[0]).collect::<Vec<_>>(), ["invalid"]);
    assert!(
        Trust::of(&model)
            .to_string()
            .contains("   78            100  end event \"Bug resolved as resolved\" (resolved)\n")
    );
}

#[test]
fn each_strategy_has_its_formula_at_gateways_and_through_messages() {
    // For agents of 0.8, 0.7 and 0.6 under a manager of 0.9.
    for (&strategy, expected) in Strategy::ALL.iter().zip([79, 79, 70, 95, 34, 60, 70]) {
        let (mode, _) = legal_pairs().find(|pair| pair.1 == strategy).unwrap();
        assert_eq!(at(&team(PARALLEL, mode, strategy), "accepted").0, expected, "{strategy}");
        assert_eq!(at(&team(POOLS, mode, strategy), "accepted").0, expected, "{strategy}");
        assert_eq!(at(&team(INCLUSIVE, mode, strategy), "accepted").0, expected.min(60), "{strategy}");
    }
    assert_eq!(at(&team(MESSAGES, Mode::Voting, Strategy::Majority), "accepted").0, 75);
}

#[test]
fn reflection_raises_it() {
    let trust = |word| at(&built(&REFLECTION.replace("REFLECTION", word)), "accepted").0;
    assert_eq!(["self", "cross", "human"].map(trust), [88, 94, 100]);
}

#[test]
fn it_passes_through_loops_sub_processes_links_and_boundary_events() {
    let model = built(
        r#"[{"type": "startEvent"},
            {"type": "subProcess", "id": "sub", "process": [{"type": "startEvent"}, {"type": "task", "agentic": {"trust": 90}}],
             "boundary_events": [{"timer": {"type": "duration", "value": "P1D"}, "path": [{"type": "endEvent", "id": "late"}]}]},
            {"type": "intermediateThrowEvent", "link_name": "on"},
            {"type": "intermediateCatchEvent", "link_name": "on"},
            {"type": "task", "id": "draft", "agentic": {"trust": 80}},
            {"type": "exclusiveGateway", "branches": [{"path": [{"type": "task", "agentic": {"trust": 50}}], "next": "draft"}, {"path": []}]},
            {"type": "endEvent", "id": "done"}]"#,
    );
    // The worst run goes back once: 0.9 × 0.8 × 0.5 × 0.8.
    assert_eq!(["sub", "late", "done"].map(|id| at(&model, id).0), [90, 90, 29]);
}

#[test]
fn a_boundary_event_has_not_been_through_the_review_or_the_person() {
    let late = |id| {
        format!(
            r#"[{{"timer": {{"type": "duration", "value": "P1D"}}, "path": [{{"type": "endEvent", "id": "{id}"}}]}}]"#
        )
    };
    let model = built(&format!(
        r#"[{{"type": "startEvent"}},
            {{"type": "task", "agentic": {{"trust": 60, "reflection": "human"}}, "boundary_events": {}}},
            {{"type": "task", "agentic": {{"trust": 50}}}}, {{"type": "userTask", "boundary_events": {}}},
            {{"type": "endEvent", "id": "done"}}]"#,
        late("unreviewed"),
        late("unseen")
    ));
    assert_eq!(["unreviewed", "unseen", "done"].map(|id| at(&model, id)), [(60, 60), (50, 50), (50, 100)]);
}

#[test]
fn a_large_vote_keeps_its_exact_chance() {
    let voters = [r#"[{"type": "task", "agentic": {"trust": 52}}]"#; 401].join(",");
    let model = built(&format!(
        r#"[{{"type": "startEvent"}},
            {{"type": "parallelGateway", "agentic": {{"collaboration": "voting", "strategy": "majority"}},
              "branches": [{voters}]}},
            {{"type": "endEvent", "id": "accepted"}}]"#
    ));
    // The binomial distribution gives 0.7886 for at least 201 of 401.
    assert_eq!(at(&model, "accepted").0, 79);
}
