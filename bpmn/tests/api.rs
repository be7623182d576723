//! The JSON API, as a host in any language uses it.

use std::collections::BTreeSet;

use bpmn::api::{Options, Session};
use bpmn::ir::{Extensions, Policy};
use serde_json::{Value, json};

const ORDER: &str = include_str!("../../examples/order.bpmn");
const NOTIFY: &str = include_str!("../../examples/notify-sales.json");

struct Host(Session);

impl Host {
    fn with(mut request: Value) -> Self {
        let mut host = Self(Session::new(Options::new()));
        request["method"] = if request["xml"].is_null() { "create" } else { "open" }.into();
        assert_eq!(host.call(request), json!({"done": {}}));
        host
    }

    /// Sends a request about the diagram `d`.
    fn call(&mut self, mut request: Value) -> Value {
        request["diagram"] = "d".into();
        self.send(request)
    }

    fn send(&mut self, request: Value) -> Value {
        serde_json::from_str(&self.0.call(&request.to_string())).unwrap()
    }

    fn rules(&mut self) -> Vec<String> {
        let problems = self.call(json!({"method": "check"}))["problems"].take();
        let name = |it: &Value| format!("{} {}", it["severity"].as_str().unwrap(), it["rule"].as_str().unwrap());
        problems.as_array().unwrap().iter().map(name).collect()
    }
}

fn notify() -> Value {
    serde_json::from_str(NOTIFY).unwrap()
}

fn choice() -> Value {
    let branches = json!([[{"type": "task", "id": "a"}], [{"type": "task", "id": "b"}]]);
    let gateway = json!({"type": "exclusiveGateway", "id": "which", "has_join": true, "branches": branches});
    json!([{"type": "startEvent"}, gateway, {"type": "endEvent"}])
}

fn deadlock() -> Value {
    let join = json!({"id": "which-join", "type": "parallelGateway"});
    json!({"method": "apply", "operations": [{"function": "update_element", "arguments": {"new_element": join}}]})
}

#[track_caller]
fn assert_fails(response: &Value, kind: &str, words: &str) {
    assert_eq!(response["error"]["kind"], kind, "{response}");
    assert!(response["error"]["message"].as_str().unwrap().contains(words), "{response}");
}

#[test]
fn an_edit_is_reported_and_undone() {
    let mut host = Host::with(json!({"xml": ORDER}));
    let outcome = host.call(json!({"method": "apply", "operations": notify()}))["outcome"].take();
    assert!(outcome["text"].as_str().unwrap().contains("\"Notify sales\""));
    assert_eq!(outcome["changes"]["added"].as_array().unwrap().len(), 2);
    assert_eq!(host.call(json!({"method": "undo"}))["changes"]["removed"], outcome["changes"]["added"]);
    assert_eq!(host.call(json!({"method": "xml"})), json!({"xml": ORDER}));
    assert_eq!(host.call(json!({"method": "undo"})), json!({"changes": null}));
}

#[test]
fn bytes_keep_their_encoding() {
    let text = ORDER.replace("UTF-8", "ISO-8859-1").replace("Check credit", "Prüfen");
    let latin: Vec<_> = text.chars().map(|c| c as u8).collect();
    let mut host = Host(Session::default());
    assert_eq!(host.0.open("d", &latin, "{}"), r#"{"done":{}}"#);
    assert!(host.call(json!({"method": "brief"}))["brief"]["text"].as_str().unwrap().contains("\"Prüfen\""));
    assert_eq!(bpmn::xml::write(host.0.document("d").unwrap().model()), latin);
}

#[test]
fn every_failure_has_one_shape_and_changes_nothing() {
    let mut host = Host::with(json!({"outline": choice()}));
    let before = host.call(json!({"method": "xml"}));
    assert_fails(&serde_json::from_str(&host.0.call("{")).unwrap(), "malformed", "cut off");
    assert_fails(&host.send(json!([])), "malformed", "expected an object");
    assert_fails(&host.call(json!({"method": "aply"})), "malformed", "did you mean `apply`");
    assert_fails(&host.call(json!({"method": "apply"})), "malformed", "`operations` is missing");
    assert_fails(&host.call(json!({"method": "apply", "operations": [{"function": "x"}]})), "malformed", "`x`");
    assert_fails(&host.call(json!({"method": "diff", "later": "e"})), "malformed", "under the name `e`");
    assert_fails(&host.call(json!({"method": "brief", "around": ["nobody"]})), "refused", "nobody");
    assert_fails(&host.call(json!({"method": "create", "outline": 1})), "malformed", "expected an object");

    let unreadable = host.call(json!({"method": "open", "xml": "\n<definitions"}));
    assert_fails(&unreadable, "unreadable", "cut off");
    assert_eq!(unreadable["error"]["position"]["line"], 2);
    let refused = host.call(deadlock());
    assert_fails(&refused, "refused", "would break");
    assert_eq!(refused["error"]["problems"][0]["rule"], "deadlock");
    assert_eq!(host.call(json!({"method": "xml"})), before);
}

#[test]
fn a_policy_grades_and_silences_rules() {
    let rules = |policy: Value| Host::with(json!({"outline": choice(), "options": {"policy": policy}})).rules();
    let count = |rules: Vec<String>, name: &str| rules.iter().filter(|rule| *rule == name).count();
    let unlabelled = count(rules(json!({})), "warning label-required");
    assert!(unlabelled >= 2);
    assert_eq!(count(rules(json!({"rules": {"label-required": "error"}})), "error label-required"), unlabelled);
    assert_eq!(count(rules(json!({"rules": {"label-required": "off"}})), "warning label-required"), 0);
    let ignore = json!({"ignore": [{"element": "a"}, {"element": "b", "rule": "label-required"}]});
    assert_eq!(count(rules(ignore), "warning label-required"), unlabelled - 2);

    let mut host = Host::with(json!({"outline": choice(), "options": {"policy": {"rules": {"deadlock": "warning"}}}}));
    assert_eq!(host.call(deadlock())["outcome"]["report"]["problems"][0]["severity"], "warning");
    let misspelt = json!({"method": "open", "xml": ORDER, "options": {"policy": {"rules": {"dedlock": "off"}}}});
    assert_fails(&host.call(misspelt), "malformed", "did you mean `deadlock`");
}

#[test]
fn options_set_limits_and_configure_extensions() {
    let mut host = Host::with(json!({"xml": ORDER, "options": {"maxOperations": 0, "budget": 1}}));
    assert_fails(&host.call(json!({"method": "apply", "operations": notify()})), "refused", "limit of 0");
    assert_eq!(host.rules(), ["warning undecided"]);
    let mut open = |options: Value| host.call(json!({"method": "open", "xml": ORDER, "options": options}));
    assert_fails(&open(json!({"maxBytes": 9})), "unreadable", "limit of 9 bytes");
    assert_fails(&open(json!({"extensions": {"other": {}}})), "malformed", "no extension `other`");
    assert_fails(&open(json!({"extensions": {"agentic": {"trust": 1}}})), "malformed", "unknown key `trust`");

    let lanes = json!([{"id": "bot", "label": "Bot", "agentic": {"role": "worker", "trust": 40}}]);
    let steps =
        json!([{"type": "startEvent", "lane_id": "bot"}, {"type": "task", "agentic": {}}, {"type": "endEvent"}]);
    let warns_under = |threshold: u8| {
        let options = json!({"extensions": {"agentic": {"trust-threshold": threshold}}});
        let rules = Host::with(json!({"outline": {"lanes": lanes, "process": steps}, "options": options})).rules();
        rules.iter().any(|rule| rule.contains("trust"))
    };
    assert!(warns_under(50) && !warns_under(30));
}

#[test]
fn a_session_passes_its_own_options_to_its_diagrams() {
    let options = Options::new().with_policy(Policy::new().ignoring_all()).with_extensions(Extensions::new());
    let mut host = Host(Session::new(options));
    host.call(json!({"method": "create", "outline": choice()}));
    assert_eq!(host.rules(), [""; 0]);
    let agent = json!({"method": "create", "outline": [{"type": "task", "agentic": {}}]});
    assert_fails(&host.call(agent), "malformed", "agentic: unknown key");
}

#[test]
fn a_proposal_holds_only_for_the_bytes_that_it_was_made_for() {
    let mut host = Host::with(json!({"xml": ORDER}));
    let proposal = host.call(json!({"method": "propose", "operations": notify()}))["proposal"].take();
    assert_eq!(host.call(json!({"method": "xml"}))["xml"], ORDER);
    let accept = json!({"method": "apply", "operations": proposal["operations"], "basis": proposal["basis"]});
    assert_eq!(host.call(accept.clone())["outcome"]["report"], proposal["report"]);
    assert_fails(&host.call(accept), "stale", "has changed");
}

#[test]
fn a_stored_proposal_is_accepted() {
    let mut host = Host::with(json!({"xml": include_str!("../../testdata/formats/1/order.bpmn")}));
    let proposal: Value = serde_json::from_str(include_str!("../../testdata/formats/1/proposal.json")).unwrap();
    let accept = json!({"method": "apply", "operations": proposal["operations"], "basis": proposal["basis"]});
    assert!(host.call(accept)["outcome"]["text"].as_str().unwrap().contains("\"Notify sales\""));
}

#[test]
fn the_host_drives_a_turn_of_the_assistant() {
    let mut host = Host::with(json!({"xml": ORDER}));
    let last = |response: Value| response["events"].as_array().unwrap().last().unwrap().clone();
    let asked = last(host.call(json!({"method": "ask", "turn": "t", "question": {"text": "notify sales"}})));
    assert!(asked["request"]["prompt"].as_str().unwrap().contains("Check credit"));

    let mut resume = |input: Value| host.send(json!({"method": "resume", "turn": "t", "input": input}));
    let corrected = resume(json!({"text": "no JSON"}));
    assert!(corrected["events"].as_array().unwrap().iter().any(|event| event["progress"]["type"] == "correcting"));
    let streamed = last(resume(r#"{"message": "Add"#.into()));
    assert_eq!(streamed, json!({"progress": {"type": "text", "text": "Add"}}));
    let reply = json!({"message": "Added.", "action": "edit", "operations": notify()}).to_string();
    let answer = last(resume(json!({"text": reply})))["done"]["answer"].take();
    assert_eq!((&answer["kind"], &answer["calls"]), (&json!("edit"), &json!(2)));
    assert_eq!(answer["proposal"]["operations"], notify());
    assert_fails(&resume("late".into()), "malformed", "no turn is waiting");
    assert_eq!(host.call(json!({"method": "xml"}))["xml"], ORDER);
}

/// `js/tests` compares Node with native code on that file, so a method that it lacks would go untested there.
#[test]
fn the_shared_requests_use_every_method() {
    let schema = bpmn::api::schema(Options::new().extensions());
    let requests = schema["$defs"]["Request"]["anyOf"].as_array().unwrap();
    let offered: BTreeSet<_> = requests.iter().map(|it| it["properties"]["method"]["const"].to_string()).collect();
    let method = |line| serde_json::from_str::<Value>(line).unwrap()["method"].to_string();
    assert_eq!(include_str!("../../testdata/api-requests.jsonl").lines().map(method).collect::<BTreeSet<_>>(), offered);
}

#[test]
fn a_session_can_move_between_threads() {
    let mut host = Host::with(json!({"xml": ORDER}));
    let response = std::thread::spawn(move || host.call(json!({"method": "hasDrawing"}))).join().unwrap();
    assert_eq!(response, json!({"hasDrawing": true}));
}
