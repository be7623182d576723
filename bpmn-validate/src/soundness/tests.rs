//! Compares the reduced search with a plain one of every state, on seeded random models.

use std::collections::BTreeSet;

use bpmn_ir::{Handle, Model};
use bpmn_tokens::net::Net;
use bpmn_tokens::{Options, translate};

use super::findings::Findings;
use super::random::random_model;
use super::reduce::Reduced;
use super::search::{Interleavings, Search};

#[derive(Debug, PartialEq)]
struct Answer {
    rules: BTreeSet<String>,
    live: BTreeSet<Handle>,
}

fn answer(model: &Model, net: &Net, reduced: &Reduced, search: &Search) -> Answer {
    let findings = Findings::new(model, net, reduced, search);
    let rules = findings.faults().iter().map(|problem| problem.rule().to_owned()).collect();
    Answer { rules, live: findings.live_nodes().into_iter().collect() }
}

#[test]
fn the_reduced_search_agrees_with_the_plain_one() {
    const BUDGET: usize = 10_000;
    let seeds = std::env::var("BPMN_SEEDS").map_or(400, |count| count.parse().unwrap());
    let (mut seen, mut plain_states, mut reduced_states) = (BTreeSet::new(), 0, 0);
    for seed in 0..seeds {
        let xml = random_model(seed);
        let model = bpmn_xml::read_str(&xml).unwrap();
        let (groups, connections) = translate::groups(&model);
        for net in groups.iter().map(|group| translate::group(group, &connections, Options::new())) {
            let (whole, reduced) = (Reduced::unchanged(&net), Reduced::of(&net));
            let plain = Search::of(&whole.indexed, BUDGET, Interleavings::All);
            if plain.is_out_of_budget {
                continue;
            }
            let quick = Search::of(&reduced.indexed, 100 * BUDGET, Interleavings::Persistent);
            let (expected, found) = (answer(&model, &net, &whole, &plain), answer(&model, &net, &reduced, &quick));
            let is_unsafe = expected.rules.contains("unsafe");
            assert_eq!(found.rules.contains("unsafe"), is_unsafe, "seed {seed}:\n{xml}");
            // The two stated approximations: an unbounded place is cut off at a point that depends on the order of
            // firings, and a reduced inclusive block never joins the tokens of two passes through it.
            let has_inclusive_join = net.transitions.iter().any(|transition| transition.is_inclusive_join);
            if !(plain.is_unbounded || is_unsafe && has_inclusive_join) {
                assert_eq!(found, expected, "seed {seed}:\n{xml}");
                seen.insert(expected.rules);
                (plain_states, reduced_states) = (plain_states + plain.states(), reduced_states + quick.states());
            }
        }
    }
    for rules in [&[][..], &["deadlock"], &["unsafe"], &["livelock"], &["deadlock", "unsafe"]] {
        assert!(seen.iter().any(|set| set.iter().eq(rules)), "no model had just {rules:?}");
    }
    assert!(reduced_states * 4 < plain_states, "{reduced_states} of {plain_states} states");
}
