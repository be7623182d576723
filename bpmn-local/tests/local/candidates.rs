//! Replies under a grammar, and the likeliest of them.

use bpmn_llm::{Grammar, Provider, Request, StopReason};

use crate::tiny::{Tiny, ask, question};

fn choosing(lark: &str) -> Request {
    question("Pick.").with_grammar(Grammar::new("pick", lark)).with_max_output_tokens(40)
}

#[test]
fn the_candidates_are_distinct_whole_replies_whose_probabilities_add_up() {
    let tiny = Tiny::new();
    let (local, request) = (tiny.local(), choosing(r#"start: "Take " /[ab]/ " and " /[cd]/ ".""#));
    let (alone, response) = (ask(&local, &request), ask(&local, &request.with_candidates(9)));
    assert_eq!((response.text(), response.stop(), alone.candidates()), (alone.text(), &StopReason::Done, &[][..]));

    let candidates = response.candidates();
    assert!(candidates.is_sorted_by(|one, other| one.probability() >= other.probability()));
    let mut texts: Vec<_> = candidates.iter().map(|candidate| candidate.text()).collect();
    texts.sort_unstable();
    texts.dedup();
    assert!(texts.len() > 1 && texts.len() == candidates.len() && texts.contains(&&*alone.text()), "{candidates:?}");
    assert!(texts.iter().all(|text| text.starts_with("Take ") && text.len() == 13));
    // At most three are left out, each for having under 3% of the best one's probability.
    let total: f64 = candidates.iter().map(|candidate| candidate.probability()).sum();
    assert!((0.91..1.001).contains(&total), "{candidates:?}");
}

#[test]
fn a_fork_goes_on_as_if_its_token_had_been_the_only_choice() {
    let tiny = Tiny::new();
    let local = tiny.local();
    let response = ask(&local, &choosing("start: /[a-h]/ /[0-9]{6}/").with_candidates(40));
    let firsts = response.candidates().iter().map(|candidate| &candidate.text()[..1]);
    let other = firsts.into_iter().find(|first| !response.text().starts_with(first)).unwrap();
    let forced = ask(&tiny.local(), &choosing(&format!("start: \"{other}\" /[0-9]{{6}}/"))).text();
    assert!(response.candidates().iter().any(|candidate| candidate.text() == forced), "{forced}: {response:?}");
}

#[test]
fn a_faulty_grammar_is_an_error_that_names_the_cause() {
    let error = pollster::block_on(Tiny::new().local().complete(&choosing("start: NOWHERE"))).unwrap_err();
    assert!(error.to_string().contains("NOWHERE"), "{error}");
}
