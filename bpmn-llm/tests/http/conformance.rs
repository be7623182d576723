//! The conformance suite on every provider.

use bpmn_llm::conformance::{Fault, Outcome, Suite};
use bpmn_llm::{Connection, Service};
use serde_json::json;

use crate::mock::{Server, complaint, reply};
use crate::vendors::{ALL, SIGNATURE, Said, Vendor};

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

fn staged(vendor: Vendor, fault: Fault) -> String {
    match fault {
        Fault::RateLimit => complaint(429, "Slow down"),
        Fault::Quota => complaint(429, "insufficient_quota"),
        Fault::Overloaded => complaint(503, "Busy"),
        Fault::BadKey => complaint(401, &format!("Wrong key {}", Fault::KEY)),
        Fault::UnknownModel => complaint(404, "No such model"),
        Fault::ContextFull => complaint(400, "The prompt is too long"),
        Fault::BrokenReply => {
            let mut cut = reply(200, vendor.whole(Said::Text("Pack")));
            cut.truncate(cut.len() - 5);
            cut
        }
        _ => reply(
            200,
            match vendor {
                Vendor::OpenAi => json!({"output": [{"type": "message", "content": [{"type": "refusal"}]}]}),
                Vendor::Anthropic => json!({"content": [], "stop_reason": "refusal"}),
                Vendor::Gemini => json!({"promptFeedback": {"blockReason": "SAFETY"}}),
                _ => json!({"choices": [{"finish_reason": "content_filter"}]}),
            },
        ),
    }
}

#[test]
fn every_provider_reports_every_fault() {
    for vendor in ALL {
        let service = Service::named(&format!("{vendor:?}").to_lowercase()).unwrap();
        // Ollama's format has no way to report a refusal.
        let applies = |name: &str| vendor != Vendor::Ollama || name != "refusal";
        let report = pollster::block_on(Suite::new().run_faults(|fault| {
            let url = Server::start([staged(vendor, fault)]).url;
            let connection = Connection::new("m").with_base_url(url).with_api_key(Fault::KEY).with_retries(0);
            service.connect(&connection).ok().filter(|_| applies(fault.name()))
        }));
        let passes = report.outcomes().all(|(name, outcome)| (*outcome == Outcome::Passed) == applies(name));
        assert!(passes && report.outcomes().count() == 8, "{vendor:?}\n{report}");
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
