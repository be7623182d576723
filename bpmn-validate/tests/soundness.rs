//! One small model for each part of the token semantics.

use bpmn_ir::Model;
use bpmn_validate::{Soundness, Verdict};

/// Writes the contents of a scope. Chains such as `start>a>end` are parted by spaces, and an id gives its node's kind
/// by its first letters. `?` before a target makes the flow conditional. `more` is XML for the nodes that it has.
fn scope(chains: &str, more: &str) -> String {
    const KINDS: [(&str, &str, &str); 14] = [
        ("start", "startEvent", ""),
        ("called", "startEvent", "<messageEventDefinition/>"),
        ("end", "endEvent", ""),
        ("kill", "endEvent", "<terminateEventDefinition/>"),
        ("fail", "endEvent", "<errorEventDefinition/>"),
        ("alarm", "intermediateThrowEvent", "<escalationEventDefinition/>"),
        ("jump", "intermediateThrowEvent", "<linkEventDefinition name='on'/>"),
        ("land", "intermediateCatchEvent", "<linkEventDefinition name='on'/>"),
        ("timer", "intermediateCatchEvent", "<timerEventDefinition/>"),
        ("get", "receiveTask", ""),
        ("xor", "exclusiveGateway", ""),
        ("and", "parallelGateway", ""),
        ("or", "inclusiveGateway", ""),
        ("race", "eventBasedGateway", ""),
    ];
    let mut xml = more.to_owned();
    for chain in chains.split_whitespace() {
        let ids: Vec<_> = chain.split('>').map(|id| id.trim_start_matches('?')).collect();
        for id in &ids {
            let (_, tag, inside) = KINDS.into_iter().find(|kind| id.starts_with(kind.0)).unwrap_or(("", "task", ""));
            if !xml.contains(&format!("id='{id}'")) {
                xml += &format!("<{tag} id='{id}' name='{id}'>{inside}</{tag}>");
            }
        }
        for (pair, target) in ids.windows(2).zip(chain.split('>').skip(1)) {
            let condition = if target.starts_with('?') { "<conditionExpression>x</conditionExpression>" } else { "" };
            xml += &format!("<sequenceFlow sourceRef='{}' targetRef='{}'>{condition}</sequenceFlow>", pair[0], pair[1]);
        }
    }
    xml
}

fn model(processes: &[String], messages: &str) -> Model {
    let flow = |(from, to)| format!("<messageFlow sourceRef='{from}' targetRef='{to}'/>");
    let flows: String = messages.split_whitespace().filter_map(|pair| pair.split_once('>')).map(flow).collect();
    let processes: String =
        processes.iter().zip(1..).map(|(inside, at)| format!("<process id='p{at}'>{inside}</process>")).collect();
    let pools = format!("<collaboration><participant id='box'/>{flows}</collaboration>");
    let open = "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'>";
    bpmn_xml::read_str(&format!("{open}{pools}{processes}</definitions>")).unwrap()
}

fn findings(model: &Model) -> String {
    let analysis = Soundness::new().analyze(model);
    let line = |problem: &bpmn_ir::Problem| format!("{} {}", problem.rule(), problem.elements().join(" "));
    analysis.problems().iter().map(line).collect::<Vec<_>>().join("; ")
}

fn alone(chains: &str, more: &str) -> String {
    findings(&model(&[scope(chains, more)], ""))
}

fn together(one: &str, other: &str, messages: &str) -> String {
    findings(&model(&[scope(one, ""), scope(other, "")], messages))
}

fn boundary(id: &str, host: &str, trigger: &str, interrupts: bool) -> String {
    let open = format!("<boundaryEvent id='{id}' attachedToRef='{host}' cancelActivity='{interrupts}'>");
    format!("{open}<{trigger}EventDefinition/></boundaryEvent>")
}

fn sub(chains: &str) -> String {
    format!("<subProcess id='sub'>{}</subProcess>", scope(chains, ""))
}

#[test]
fn each_split_with_each_join() {
    let expected =
        [["", "deadlock and2 xor1", ""], ["unsafe xor2 and1", "", ""], ["unsafe xor2 or1", "deadlock and2 or1", ""]];
    for (split, row) in ["xor1", "and1", "or1"].into_iter().zip(expected) {
        for (join, expected) in ["xor2", "and2", "or2"].into_iter().zip(row) {
            assert_eq!(
                alone(&format!("start>{split}>a>{join}>c>end {split}>b>{join}"), ""),
                expected,
                "{split} {join}"
            );
        }
    }
}

#[test]
fn implicit_splits_and_merges() {
    assert_eq!(alone("start>a>b>and>end a>c>and", ""), "");
    assert_eq!(alone("start>a>b>d>end a>c>d", ""), "unsafe d a");
    assert_eq!(alone("start>a>b>end a>c>end", ""), "");
    assert_eq!(alone("start>a>?b>and>end a>?c>and", ""), "deadlock and a");
}

#[test]
fn start_events_are_alternatives_and_without_any_all_heads_start() {
    assert_eq!(alone("start1>xor>a>end start2>xor", ""), "");
    assert_eq!(alone("start1>and>a>end start2>and", ""), "deadlock and");
    assert_eq!(alone("a>and>c b>and", ""), "");
}

#[test]
fn loops() {
    assert_eq!(alone("start>xor1>a>xor2>end xor2>xor1", ""), "");
    assert_eq!(alone("start>and>a>xor>end xor>and", ""), "deadlock and");
    assert_eq!(alone("start>xor>a>b>xor", ""), "livelock xor a b");
    assert_eq!(alone("start>xor>and>a>xor and>b>end", ""), "unsafe xor and; livelock xor and a b end");
}

#[test]
fn an_inclusive_join_does_not_wait_for_the_next_round() {
    let branch = |n: u8| format!("and1>or{n}a>t{n}>or{n}b>and2 or{n}a>or{n}b late{n}>or{n}b");
    let events = boundary("late1", "t1", "timer", true) + &boundary("late2", "t2", "timer", true);
    assert_eq!(alone(&format!("start>xor1>and1 {} {} and2>xor2>end xor2>xor1", branch(1), branch(2)), &events), "");
}

#[test]
fn terminate_and_links() {
    assert_eq!(alone("start>and1>a>and2>end and1>xor>b>and2 xor>kill", ""), "");
    assert_eq!(alone("start>and1>a>and2>end and1>xor>b>and2 xor>end2", ""), "deadlock and2 xor");
    assert_eq!(alone("start>and1>a>and2>end and1>jump land>and2", ""), "");
    assert_eq!(alone("start>xor>a>and2>end xor>jump land>and2", ""), "deadlock and2 xor");
}

#[test]
fn boundary_events() {
    let late = |interrupts| boundary("late", "a", "timer", interrupts);
    assert_eq!(alone("start>a>xor>b>end late>xor", &late(true)), "");
    assert_eq!(alone("start>a>xor>b>end late>xor", &late(false)), "unsafe xor late");
    assert_eq!(alone("start>a>or>b>end late>or", &late(false)), "");
    assert_eq!(alone("start>and1>a>and2>end and1>and2 late>end2", &late(true)), "deadlock and2 late");
    // Reminders of two rounds may overlap, and are meant to.
    assert_eq!(alone("start>xor1>a>xor2>end xor2>xor1 late>and>b>end2 and>c>end3", &late(false)), "");
}

#[test]
fn sub_processes_and_what_they_throw() {
    assert_eq!(alone("start>sub>end", &sub("start2>and>end2 and>end3")), "");
    assert_eq!(alone("start>sub>end", &sub("start2>xor>a>and>end2 xor>and")), "deadlock and xor");
    let failing = sub("start2>xor>end2 xor>fail");
    assert_eq!(alone("start>and1>sub>and2>end and1>and2", &failing), "");
    let caught = failing + &boundary("caught", "sub", "error", true);
    assert_eq!(alone("start>and1>sub>and2>end and1>and2 caught>end3", &caught), "deadlock and2 fail");
    let heard = sub("start2>alarm>end2") + &boundary("heard", "sub", "escalation", false);
    assert_eq!(alone("start>sub>and>end heard>and", &heard), "");
}

#[test]
fn no_handler_hides_a_stuck_join_but_a_timer_ends_a_wait_for_a_message() {
    let start = "<startEvent id='oops'><errorEventDefinition/></startEvent>";
    let handler =
        format!("<subProcess id='handler' triggeredByEvent='true'>{}</subProcess>", scope("oops>end2", start));
    assert_eq!(alone("start>xor>a>and>end xor>and", &handler), "deadlock and xor");
    let timed = sub("start2>xor>a>and>b xor>and") + &boundary("late", "sub", "timer", true);
    assert_eq!(alone("start>sub>end late>end", &timed), "deadlock and xor");
    let waiting = scope("start>sub>end late>end", &(sub("start2>get>end2") + &boundary("late", "sub", "timer", true)));
    assert_eq!(findings(&model(&[waiting, scope("start3>xor>tell>end3 xor>end3", "")], "tell>get")), "");
}

#[test]
fn a_message_that_cancels_at_once_starts_no_second_instance() {
    let handler =
        format!("<subProcess id='handler' triggeredByEvent='true'>{}</subProcess>", scope("called2>end3", ""));
    let pools = [scope("start>order>xor>confirm>end xor>cancel>end", ""), scope("called1>get>end2", &handler)];
    assert_eq!(findings(&model(&pools, "order>called1 confirm>get cancel>called2")), "");
}

#[test]
fn a_flow_belongs_where_it_starts_wherever_it_is_written() {
    let inner = sub("start2>a b>end2") + "<sequenceFlow sourceRef='a' targetRef='b'/>";
    assert_eq!(alone("start>sub>end", &inner), "");
}

#[test]
fn messages() {
    assert_eq!(together("start1>ask>get1>end1", "called>tell>end2", "ask>called tell>get1"), "");
    assert_eq!(
        together("start1>ask>get1>end1", "called>xor>tell>end2 xor>end2", "ask>called tell>get1"),
        "deadlock get1 xor"
    );
    assert_eq!(together("start1>race>get1>end1 race>timer>end1", "start2>xor>tell>end2 xor>end2", "tell>get1"), "");
    assert_eq!(together("start1>get1>a>end1", "start2>get2>b>end2", "a>get2 b>get1"), "deadlock get1 get2");
    assert_eq!(together("start1>get1>get2>end1", "start2>end2", "box>get1"), "");
    // Two instances are not two tokens, and a sender that may go on for ever does not exhaust the budget.
    assert_eq!(together("start1>xor1>ask>xor2>end1 xor2>xor1", "called>b>end2", "ask>called"), "");
    let too_late = together("start1>race>get1>a>end1 race>timer>ask>end1", "called>tell>end2", "ask>called tell>get1");
    assert_eq!(too_late, "dead-element get1 a");
}

#[test]
fn a_run_is_short_and_told_in_labels() {
    let chain: String = (0..40).map(|at| format!("t{at}>")).collect();
    let model = model(&[scope(&format!("start>{chain}xor>a>and>end xor>b>and"), "")], "");
    let analysis = Soundness::new().analyze(&model);
    let told: Vec<_> = analysis.problems()[0].run().iter().map(|step| step.text()).collect();
    let expected = [
        r#""start""#,
        "(38 steps)",
        r#""t38""#,
        r#""t39""#,
        r#""xor" takes the flow to "a""#,
        r#""a""#,
        r#""and" waits"#,
    ];
    assert_eq!(told, expected);
}

#[test]
fn structure_and_independence_keep_the_states_few() {
    let branches = |inside: fn(usize) -> String| (0..17).map(inside).collect::<Vec<_>>().join(" ");
    let states = |chains: String| {
        let analysis = Soundness::new().analyze(&model(&[scope(&chains, "")], ""));
        assert_eq!(analysis.verdict(), Verdict::Sound);
        analysis.states()
    };
    assert!(states(format!("start>and1 and2>end {}", branches(|at| format!("and1>t{at}>and2")))) < 10);
    assert!(states(format!("start>or1 or2>end {}", branches(|at| format!("or1>t{at}>or2")))) < 10);
    assert!(states(format!("start>and {}", branches(|at| format!("and>t{at}>end{at}")))) < 30);
}

#[test]
fn past_the_budget_or_with_a_broken_flow_there_is_no_verdict() {
    let wide = model(&[scope("start>or>a>end1 or>b>end2 or>c>end3 or>d>end4", "")], "");
    assert_eq!(Soundness::new().analyze(&wide).verdict(), Verdict::Sound);
    let analysis = Soundness::new().with_budget(10).analyze(&wide);
    assert_eq!(
        (analysis.verdict(), analysis.states(), analysis.problems()[0].rule()),
        (Verdict::Undecided, 10, "undecided")
    );
    let broken = model(&[scope("start>and>end", "<sequenceFlow sourceRef='gone' targetRef='and'/>")], "");
    let analysis = Soundness::new().analyze(&broken);
    assert_eq!((analysis.verdict(), analysis.problems().len()), (Verdict::Undecided, 0));
}

#[test]
fn the_examples_on_each_page_hold() {
    for rule in Soundness::names() {
        let path = format!("{}/../docs/rules/{rule}.md", env!("CARGO_MANIFEST_DIR"));
        let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        let blocks: Vec<_> = page.split("```").skip(1).step_by(2).map(|it| it.split_once('\n').unwrap().1).collect();
        let soundness = if rule == "undecided" { Soundness::new().with_budget(8) } else { Soundness::new() };
        let told = |inside: &str| -> String {
            let analysis = soundness.analyze(&model(&[inside.to_owned()], ""));
            analysis.problems().iter().map(|problem| format!("{problem}\n")).collect()
        };
        assert!(blocks[1].contains(&format!("[{rule}]")));
        assert_eq!([told(blocks[0]), told(blocks[2])], [blocks[1], ""]);
    }
}
