//! Policies: their language, their rules, and what they decide.

use bpmn_agentic::decide::{Decision, Reason};
use bpmn_agentic::{AgenticElement, Compiler, Crew, Entry, Governance, Job, Record, Target, Trust, Variables};
use bpmn_ir::{Brief, Check, Element, Kind};
use bpmn_llm::Scripted;
use pollster::block_on;

use crate::compile::assert_runs;
use crate::*;

const PEOPLE: &str = "Scopes: Tasks: merge
    Participants: Roles: worker Individuals: (Agent) Ada, (Agent) Bo, (Agent) Cy, (Agent) Boss, Editor, Owner";

/// A policy at the top level. After `PEOPLE` it is the third line.
fn policy(kind: &str, rest: &str) -> String {
    format!("{kind}Policy P {{ Scope: merge DecisionType as BooleanDecision Participant list: {rest} }}")
}

fn phase(kind: &str, name: &str, rest: &str) -> String {
    format!("{kind}Policy {name} {{ DecisionType as BooleanDecision Participant list: {rest} }}")
}

fn composed(order: &str, phases: [String; 2]) -> String {
    format!("ComposedPolicy P {{ Scope: merge Order: {order} Phases {{ {} }} }}", phases.join(" "))
}

/// Ada, Bo and Cy propose. Boss is their manager, and Editor and Owner are people.
fn under(text: &str) -> Model {
    let people = r#"{"lanes": [{"id": "editor", "label": "Editor"}, {"id": "owner", "label": "Owner"},"#;
    let mut editor = editor(team(&PARALLEL.replace(r#"{"lanes": ["#, people), Mode::Voting, Strategy::Majority));
    update(&mut editor, "merge", json!({"governance": text})).unwrap();
    editor.model().clone()
}

fn governed(policy: &str) -> Model {
    under(&format!("{PEOPLE}\n{policy}"))
}

/// The deciding step, with the three proposals made.
struct Merge {
    job: Job,
    crew: Crew,
    variables: Variables,
}

impl Merge {
    /// Each agent gives the choices in its text, one for each round. After those it fails.
    fn of(model: &Model, choices: [&str; 4]) -> Self {
        let compiled = Compiler::new().compile(model).unwrap().into_model();
        let script = |choices: &str| {
            let reply = |script: Scripted, choice| script.with_text(json!({"choice": choice}).to_string());
            choices.split_whitespace().fold(Scripted::new(), reply)
        };
        let agents = ["Ada", "Bo", "Cy", "Boss"].into_iter().zip(choices);
        let crew = agents.fold(Crew::new(Scripted::new()), |crew, (name, own)| crew.with_agent(name, script(own)));
        let proposals = [1, 2, 3].into_iter().zip(["a", "b", "c"]);
        let variables = proposals.map(|(at, text)| (format!("merge_{at}_result"), json!(text))).collect();
        Self { job: Job::of(compiled.find("merge_decide").unwrap()).unwrap().unwrap(), crew, variables }
    }

    fn visit(&mut self, given: Value) -> Record {
        self.variables.extend(given.as_object().cloned().unwrap());
        let (set, record) = block_on(self.crew.perform(&self.job, &self.variables));
        self.variables.extend(set);
        record
    }
}

fn outcome(record: &Record) -> Result<&str, Reason> {
    match record.entries().last() {
        Some(Entry::Ruled { decision: Decision::Undecided { reason, .. }, .. }) => Err(*reason),
        _ => Ok(record.result().unwrap()),
    }
}

#[test]
fn each_kind_of_policy_decides_as_the_manual_says() {
    let all = "Ada, Bo, Cy";
    let with = |more: &str| format!("{all} {more}");
    let (boss, vote) = (phase("LeaderDriven", "L", "Boss"), phase("Majority", "M", all));
    let both = || [vote.clone(), boss.clone()];
    let vetoed = with(&format!("Conditions: VetoRight: Ada Parameters: fallback: {boss}"));
    let cases = [
        (policy("Majority", all), ["2", "2", "3", ""], Ok("b")),
        (policy("Majority", "worker"), ["2", "", "", ""], Ok("b")),
        (policy("Majority", all), ["1", "2", "3", ""], Err(Reason::NoMajority)),
        (policy("Majority", all), ["1", "none", "none", ""], Err(Reason::NoMajority)),
        (policy("Majority", &with("Parameters: ratio: 0.7")), ["2", "2", "3", ""], Err(Reason::NoMajority)),
        (policy("AbsoluteMajority", all), ["2", "", "", ""], Err(Reason::NoMajority)),
        (policy("AbsoluteMajority", all), ["2", "2", "", ""], Ok("b")),
        (policy("Majority", &with("Conditions: MinParticipants: 2")), ["2", "", "", ""], Err(Reason::NoQuorum)),
        (policy("Majority", &with("Conditions: VetoRight: Cy")), ["2", "2", "3", ""], Err(Reason::Vetoed)),
        (policy("Majority", &with("Conditions: VetoRight: Cy")), ["2", "2", "", ""], Ok("b")),
        (policy("Majority", &with("Conditions: ParticipantExclusion: Ada, Bo")), ["2", "2", "3", ""], Ok("c")),
        (policy("LeaderDriven", "Boss"), ["1", "1", "1", "3"], Ok("c")),
        (policy("LeaderDriven", &format!("Boss Parameters: default: {vote}")), ["1", "1", "2", ""], Ok("a")),
        (
            policy("LeaderDriven", &format!("Boss Parameters: default: {vote}")),
            ["1", "1", "2", "none"],
            Err(Reason::Rejected),
        ),
        (policy("Consensus", all), ["3", "3", "3", ""], Ok("c")),
        (policy("Consensus", all), ["3", "3", "1", ""], Err(Reason::NoMajority)),
        (policy("Consensus", all), ["", "", "", ""], Err(Reason::NoVote)),
        (policy("Consensus", &with(&format!("Parameters: fallback: {boss}"))), ["3", "3", "1", "2"], Ok("b")),
        (policy("Consensus", &vetoed), ["none", "3", "3", "3"], Err(Reason::Vetoed)),
        (policy("Consensus", &vetoed), ["1", "3", "3", "3"], Err(Reason::Vetoed)),
        (policy("Consensus", &vetoed), ["1", "3", "3", "1"], Ok("a")),
        (policy("LeaderDriven", "Boss, Editor"), ["", "", "", "3"], Ok("c")),
        (policy("LazyConsensus", all), ["", "", "", ""], Ok("a")),
        (policy("LazyConsensus", all), ["", "none", "", ""], Err(Reason::Rejected)),
        // The second phase of a sequence sees only what the first chose.
        (composed("Execution: sequential RequireAll: true", both()), ["2", "2", "1", "1"], Ok("b")),
        (composed("Execution: sequential RequireAll: true", both()), ["2", "2", "1", "none"], Err(Reason::Rejected)),
        (composed("Execution: parallel RequireAll: true", both()), ["2", "2", "1", "1"], Err(Reason::Disagreement)),
        (composed("Execution: sequential RequireAll: false", both()), ["1", "2", "3", "3"], Ok("c")),
    ];
    for (policy, choices, expected) in cases {
        let record = Merge::of(&governed(&policy), choices).visit(json!({}));
        assert_eq!(outcome(&record), expected, "{policy} {choices:?}");
    }
}

#[test]
fn a_vote_counts_by_its_value_and_an_agents_merit() {
    let vote = policy("Majority", "Ada, Bo, Cy");
    for (ada, expected) in [("vote value: 3", "a"), ("vote value: 3, confidence: 0, autonomy level: 0", "b")] {
        let model = under(&format!("{}\n{vote}", PEOPLE.replace("Ada", &format!("Ada {{ {ada} }}"))));
        assert_eq!(Merge::of(&model, ["1", "2", "2", ""]).visit(json!({})).result(), Some(expected));
    }
}

#[test]
fn people_vote_in_user_tasks_with_a_deadline_and_agents_are_asked_once() {
    let model = governed(&policy("Majority", "Ada, Editor, Owner Conditions: Deadline: 2 weeks"));
    for target in [Target::Plain, Target::Camunda8, Target::Operaton] {
        let compiled = Compiler::new().with_target(target).compile(&model).unwrap().into_model();
        assert_runs(&compiled);
        let count = |kind| compiled.all::<Element<'_>>().filter(|it| it.kind() == kind).count();
        assert_eq!([Kind::UserTask, Kind::BoundaryEvent].map(count), [2, 2]);
        assert!(bpmn_xml::write_string(&compiled).contains("P14D"));
    }

    let mut merge = Merge::of(&model, ["1", "", "", ""]);
    assert!(matches!(merge.visit(json!({})).entries().last(), Some(Entry::Awaited { .. })));
    assert_eq!(merge.variables["merge_proposals"], json!(["a", "b", "c"]));
    merge.variables.insert("merge_vote_Editor".into(), json!(4));
    let fault = merge.job.fault_in(&merge.variables).unwrap();
    assert_eq!(fault, "the variable `merge_vote_Editor` is \"4\", and must be a number from 0 to 3");
    let record = merge.visit(json!({"merge_vote_Editor": "3", "merge_vote_Owner": 3}));
    assert_eq!((outcome(&record), record.calls().len()), (Ok("c"), 0));
    assert_eq!(["merge_awaits", "merge_vote_Owner"].map(|name| merge.variables[name].is_null()), [true; 2]);

    let mut past_the_deadline = Merge::of(&model, ["1", "", "", ""]);
    past_the_deadline.visit(json!({}));
    assert_eq!(outcome(&past_the_deadline.visit(json!({}))), Ok("a"));
}

#[test]
fn a_faulty_policy_is_kept_reported_with_its_line_and_not_compiled() {
    for (policy, cause) in [
        ("MajorityPolicy P { Scope: merge".to_owned(), "DecisionType as"),
        (policy("Majority", "Ada Parameters: ratio 0.5"), "a colon is missing after `ratio`"),
        (policy("Majority", "Ada, Di"), "`Di` is not declared under `Participants`"),
        (policy("Majority", "Ada Parameters: ratio: 1.5"), "the ratio"),
        (policy("Majority", "Ada, Bo Conditions: MinParticipants: 3"), "needs 3 to vote, and has only 2"),
        (policy("Majority", "Ada Conditions: VetoRight: Bo"), "`Bo` has a veto but no vote"),
        (policy("Majority", "Editor Conditions: Deadline: 30/02/2030"), "there is no date 30/2/2030"),
        (policy("Consensus", "Ada Parameters: fallback: P"), "would go round in a loop"),
    ] {
        let model = governed(&policy);
        let problems = Agentic::new().check(&model);
        let [problem] = &problems[..] else { panic!("{problems:?}") };
        assert!(problem.message().contains("line 3: ") && problem.message().contains(cause), "{problem}");
        assert!(Compiler::new().compile(&model).unwrap_err().to_string().contains(cause));
        assert!(bpmn_xml::write_string(&model).contains(&policy));
    }
    let misspelt = under(&format!("{PEOPLE}\n{}", policy("Majority", "Editor")).replace("Editor", "Editr"));
    let message = Agentic::new().check(&misspelt)[0].to_string();
    assert!(message.contains("line 3: `Editr` is no lane of the diagram; the nearest is `Editor`"), "{message}");
}

#[test]
fn what_belongs_to_code_hosting_is_named_and_the_rest_is_acted_on() {
    let model = governed(&policy("Majority", "Ada Conditions: CheckCiCd: true"));
    let compiled = Compiler::new().compile(&model).unwrap();
    let note =
        "in the policy of parallel gateway (merge), line 3: `CheckCiCd` is not acted on: it belongs to code hosting";
    assert_eq!(compiled.notes(), [note]);
}

#[test]
fn a_text_parses_however_it_was_typed_and_nesting_is_bounded() {
    let text = format!("{PEOPLE}\n{}", policy("Majority", "Ada, Bo"));
    for text in [format!("\u{feff}// A vote\n{text}"), text.replace('\n', "\r\n"), text.replace(' ', "\u{a0}")] {
        assert_eq!(Governance::parse(&text).unwrap().to_string(), "majority of Ada, Bo");
    }
    let deep = format!("{PEOPLE} ComposedPolicy P {{ Scope: merge {}", "Phases { ComposedPolicy Q { ".repeat(999));
    assert!(Governance::parse(&deep).unwrap_err().to_string().contains("nested more than 16 deep"));
}

#[test]
fn trust_and_the_brief_follow_the_policy() {
    let trust = |policy: String| {
        let model = governed(&policy);
        Trust::of(&model).at(model.find("accepted").unwrap()).unwrap()
    };
    // 0.8 · 0.7 · 0.6, and the chance that at least two of those are right.
    assert_eq!([policy("Consensus", "worker"), policy("Majority", "worker")].map(trust), [34, 79]);
    let brief = Brief::of(&governed(&policy("Consensus", "Ada, Editor")), &extensions()).unwrap().to_string();
    assert!(brief.contains("consensus of Ada, Editor"), "{brief}");
}

#[test]
fn a_policy_given_on_a_split_goes_to_its_merge_and_one_on_a_task_is_said_to_be_idle() {
    let text = format!("{PEOPLE}\n{}", policy("Consensus", "worker"));
    let mut editor = editor(team(PARALLEL, Mode::Voting, Strategy::Majority));
    update(&mut editor, "split", json!({"governance": text})).unwrap();
    let governance = |id| editor.model().find(id).unwrap().profile().unwrap().governance().map(str::to_owned);
    assert_eq!(["split", "merge"].map(governance), [None, Some(text.clone())]);

    update(&mut editor, "a", json!({"governance": text})).unwrap();
    let notes = Compiler::new().compile(editor.model()).unwrap().notes().join("");
    assert!(notes.starts_with(r#"the policy of task "Solve" (a) has no effect"#), "{notes}");
}

#[test]
fn the_manuals_policy_fits_the_bug_triage() {
    let text = include_str!("../../../docs/governance.md").split("```").nth(1).unwrap().strip_prefix("text").unwrap();
    let mut editor = editor(triage(&[]));
    update(&mut editor, "merge", json!({"governance": text})).unwrap();
    assert_eq!(Agentic::new().check(editor.model()), []);
    let compiled = Compiler::new().with_target(Target::Camunda8).compile(editor.model()).unwrap();
    assert_runs(compiled.model());
    let kept = compiled.model().find("merge").unwrap().descendants().find(|part| part.local_name() == "governance");
    assert_eq!(kept.unwrap().text().trim(), text.trim());
}
