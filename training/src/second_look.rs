//! Asks the language model whether a reply is what was asked for.

use bpmn::llm::{Grammar, Message, Request, Response};

const SYSTEM: &str = "Someone asked for a change to a process diagram. Say whether the change does all that was asked, \
                      and nothing else.";

const EXAMPLES: [[&str; 3]; 6] = [
    ["We don't ride it any more.", r#"Delete "Test ride"."#, "yes"],
    ["Logging and inspection needn't wait for each other.", r#"Swap "Log repair" and "Inspect bike"."#, "no"],
    ["Avant le paiement, « Print invoice ».", r#"Add "Print invoice" after "Take payment"."#, "no"],
    ["Die Teile holt künftig der Empfang.", r#"Assign "Fetch parts" to "Desk"."#, "yes"],
    ["Drop the cleaning, and call the logging Open ticket.", r#"Delete "Clean frame"."#, "no"],
    [r#"If paying throws an error, "Send bill"."#, r#"If "Take payment" fails, then do "Send bill" and end."#, "yes"],
];

pub fn question(request: &str, reply: &str) -> Request {
    let asked = |request, reply| Message::user(format!("Request: {request}\nChange: {reply}\nIs this what was asked?"));
    let examples =
        EXAMPLES.iter().flat_map(|[request, reply, verdict]| [asked(*request, *reply), Message::assistant(*verdict)]);
    let question = Request::new(examples.chain([asked(request, reply)]).collect()).with_system(SYSTEM);
    let verdict = Grammar::new("verdict", r#"start: "yes" | "no""#);
    question.with_fixed_messages(2 * EXAMPLES.len()).with_grammar(verdict).with_candidates(1)
}

/// The probability of a yes.
pub fn weight(verdict: &Response) -> f64 {
    verdict
        .candidates()
        .first()
        .map_or(0.5, |it| if it.text() == "yes" { it.probability() } else { 1.0 - it.probability() })
}
