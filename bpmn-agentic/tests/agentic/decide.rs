use bpmn_agentic::decide::*;

fn proposals() -> Vec<Proposal> {
    vec![
        Proposal::new("Ada", 60, "a"),
        Proposal::new("Bo", 90, "b b"),
        Proposal::new("Cy", 70, "c c"),
        Proposal::abstention("Di"),
    ]
}

/// One ballot of trust 50 for each digit, and an abstention for each dash.
fn ballots(choices: &str) -> Vec<Ballot> {
    choices.chars().map(|choice| Ballot::new(50, choice.to_digit(10).map(|at| at as usize))).collect()
}

fn outcome(decision: Decision) -> String {
    match decision {
        Decision::Undecided { reason, .. } => format!("{reason:?}"),
        other => format!("{} {}", other.text().unwrap(), other.trust()),
    }
}

#[test]
fn the_three_votes_differ_in_what_they_need() {
    for (choices, expected) in [
        ("001", ["a 50"; 3]),
        ("001--", ["a 50", "NoMajority", "a 50"]),
        ("0012", ["NoMajority", "NoMajority", "a 38"]),
        ("00112", ["NoMajority", "NoMajority", "Tie"]),
        ("01", ["Tie"; 3]),
        ("012", ["NoMajority"; 3]),
        ("339-", ["NoVote"; 3]),
        ("", ["NoVote"; 3]),
    ] {
        let votes = [majority, absolute_majority, minority];
        assert_eq!(
            votes.map(|vote| outcome(vote(&proposals(), &ballots(choices), &Voting::new()))),
            expected,
            "{choices}"
        );
    }
}

#[test]
fn ties_quorum_and_weights_are_options() {
    let vote = |ballots: &[Ballot], voting: Voting| outcome(majority(&proposals(), ballots, &voting));
    assert_eq!(vote(&ballots("10"), Voting::new().with_ties(Ties::First)), "a 25");
    assert_eq!(vote(&ballots("01"), Voting::new().with_ties(Ties::MostTrusted)), "b b 25");
    assert_eq!(vote(&ballots("0-"), Voting::new().with_quorum(50)), "a 50");
    assert_eq!(vote(&ballots("0-"), Voting::new().with_quorum(51)), "NoQuorum");
    let expert = [Ballot::new(90, Some(1)), Ballot::new(30, Some(0)), Ballot::new(30, Some(0))];
    assert_eq!(vote(&expert, Voting::new()), "a 34");
    assert_eq!(vote(&expert, Voting::new().with_weighted(true)), "b b 54");
    assert_eq!(
        outcome(minority(&proposals(), &ballots("00112-"), &Voting::new().with_minority_threshold(41))),
        "NoMajority"
    );
}

#[test]
fn the_other_four() {
    assert_eq!(outcome(leader_driven(&proposals(), Ballot::new(50, Some(0)))), "a 80");
    assert_eq!(outcome(leader_driven(&proposals(), Ballot::new(50, Some(3)))), "NoVote");
    assert_eq!(outcome(composed(&proposals())), "Ada:\na\n\nBo:\nb b\n\nCy:\nc c 28");
    assert_eq!([outcome(fastest(&proposals())), outcome(most_complete(&proposals()))], ["a 60", "b b 90"]);
    let mut measured = proposals();
    measured[2] = measured[2].clone().with_finish(5).with_completeness(1);
    measured[3] = measured[3].clone().with_finish(1).with_completeness(9);
    assert_eq!([outcome(fastest(&measured)), outcome(most_complete(&measured))], ["c c 70"; 2]);
}

#[test]
fn without_proposals_nothing_is_decided() {
    let (none, all) = (&proposals()[3..], ballots("00"));
    let decisions = [
        majority(none, &all, &Voting::new()),
        leader_driven(none, all[0]),
        composed(none),
        fastest(&[]),
        most_complete(none),
    ];
    assert_eq!(decisions.map(outcome), ["NoProposal"; 5]);
}
