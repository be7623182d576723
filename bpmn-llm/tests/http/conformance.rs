//! The conformance suite on every provider.

use bpmn_llm::conformance::{Outcome, Suite};

use crate::mock::Server;
use crate::vendors::{ALL, SIGNATURE, Said};

/// A model that knows an answer only if what it depends on was in the request.
fn think(body: &str) -> Said<'static> {
    let has = |phrases: &[&str]| phrases.iter().all(|phrase| body.contains(phrase));
    let answers: [(&[&str], Said); 10] = [
        (&["pong"], Said::Text("pong")),
        (&["tulips"], Said::Text("Tulips")),
        (&["Biscuit", SIGNATURE], Said::Text("Biscuit")),
        (&["un café noir"], Said::Text("un café noir")),
        (&["Count from", ":16"], Said::CutOff("1, 2,")),
        (&[r#""properties":{"zone":"#], Said::Text(r#"{"zone":"north","amount":1}"#)),
        (&[r#""properties":{"amount":"#], Said::Text(r#"{"amount":1,"zone":"north"}"#)),
        (&["731", SIGNATURE], Said::Text("731")),
        (&["count_stock"], Said::Call),
        (&["iVBORw0KGgo"], Said::Text("Red")),
    ];
    answers.into_iter().find(|(phrases, _)| has(phrases)).map_or(Said::Text("OK"), |(_, said)| said)
}

#[test]
fn every_provider_passes_every_check_on_mock_replies() {
    for vendor in ALL {
        let server = Server::answering(move |_, request| vendor.answer(request, think(&request.body)));
        let report = pollster::block_on(Suite::new().with_repeatable(true).run(&vendor.provider(&server.url, "m")));
        assert!(report.outcomes().all(|(_, outcome)| *outcome == Outcome::Passed), "{vendor:?}\n{report}");
    }
}

#[test]
#[ignore = "needs a server: set BPMN_LIVE_URL, and BPMN_LIVE_MODEL to PROVIDER:NAME"]
#[allow(clippy::print_stdout, reason = "the report is what this is run for")]
fn live() {
    let variable = |name| std::env::var(name).expect(name);
    let model = variable("BPMN_LIVE_MODEL");
    let (provider, name) = model.split_once(':').unwrap();
    let vendor = ALL.into_iter().find(|vendor| format!("{vendor:?}").eq_ignore_ascii_case(provider)).unwrap();
    let provider = vendor.provider(&variable("BPMN_LIVE_URL"), name);
    let suite = Suite::new().with_max_output_tokens(64);
    // Named checks are reported one by one, so that a slow run can be stopped without losing them.
    let suites = match std::env::var("BPMN_LIVE_CHECKS") {
        Ok(names) => names.split(',').map(|name| suite.clone().with_only([name])).collect(),
        Err(_) => vec![suite],
    };
    let mut passed = true;
    for suite in suites {
        let report = pollster::block_on(suite.run(&provider));
        print!("{report}");
        passed &= report.passed();
    }
    assert!(passed);
}
