//! Runs the examples on each rule's page, and its table of further cases. `UPDATE_DOCS=1` rewrites the findings shown.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bpmn_ir::{Check, Model, Problem, Severity};
use bpmn_validate::Rules;

/// These have pages, but are not among [`Rules`].
const SOUNDNESS: [&str; 5] = ["deadlock", "unsafe", "livelock", "dead-element", "undecided"];

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

fn read(relative: &str) -> String {
    let text = std::fs::read_to_string(path(relative));
    text.unwrap_or_else(|error| panic!("{relative}: {error}")).replace("\r\n", "\n")
}

/// The model of a process's body or a document's. `[a b c]` stands for flows from `a` to `b` and from `b` to `c`.
fn model(body: &str) -> Model {
    let mut xml = String::new();
    for (at, piece) in body.split(['[', ']']).enumerate() {
        if at % 2 == 0 {
            xml += piece;
        } else if piece.contains(' ') {
            let ids: Vec<_> = piece.split(' ').collect();
            xml.extend(
                ids.windows(2).map(|ends| format!("<sequenceFlow sourceRef='{}' targetRef='{}'/>", ends[0], ends[1])),
            );
        } else {
            xml += &format!("[{piece}]");
        }
    }
    let is_whole = xml.contains("<process") || xml.contains("<choreography");
    let (open, close) = if is_whole { ("", "") } else { ("<process id='order'>", "</process>") };
    let root = "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL' \
        xmlns:bpmndi='http://www.omg.org/spec/BPMN/20100524/DI' xmlns:dc='http://www.omg.org/spec/DD/20100524/DC' \
        xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance'>";
    bpmn_xml::read_str(&format!("{root}{open}\n{xml}{close}</definitions>")).unwrap()
}

fn shown(rule: &str, body: &str) -> String {
    let is_shown = |problem: &Problem| problem.rule() == rule || problem.severity() == Severity::Error;
    Rules::new().check(&model(body)).into_iter().filter(is_shown).map(|problem| format!("{problem}\n")).collect()
}

#[test]
fn every_rule_has_a_file_a_page_cases_and_a_row() {
    let stems = |folder: &str| -> BTreeSet<_> {
        let files = path(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|file| file.is_file());
        let stems = files.map(|file| file.file_stem().unwrap().to_string_lossy().replace('_', "-"));
        stems.filter(|stem| stem != "mod" && !SOUNDNESS.contains(&stem.as_str())).collect()
    };
    for folder in ["src/rules", "../docs/rules", "tests/fixtures"] {
        assert_eq!(stems(folder), Rules::names().map(str::to_owned).collect(), "{folder}");
    }
    let index = read("../docs/rules.md");
    for rule in Rules::names().chain(SOUNDNESS) {
        assert!(index.contains(&format!("| [{rule}](rules/{rule}.md) |")), "{rule} has no row");
    }
}

#[test]
fn the_examples_on_the_pages_hold() {
    let index = read("../docs/rules.md");
    for rule in Rules::names() {
        let file = format!("../docs/rules/{rule}.md");
        let page = read(&file);
        let blocks: Vec<_> =
            page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap().1).collect();
        let [wrong, told, right] = blocks[..] else {
            panic!("{rule} needs a wrong example, its findings and a right one")
        };
        let found = shown(rule, wrong);
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(path(&file), page.replace(told, &found)).unwrap();
        } else {
            assert_eq!(found, told, "{rule}");
        }
        let severity = found.lines().find_map(|line| Some(line.split_once(&format!("[{rule}]"))?.0)).expect(rule);
        assert!(index.contains(&format!("({}) | {severity} |", &file["../docs/".len()..])), "{rule} is a {severity}");
        assert_eq!(shown(rule, right), "", "{rule}");
    }
}

/// Each line of a table is `valid`, or the ids of the rule's culprits, then ` | ` and a model.
#[test]
fn the_cases_in_the_tables_hold() {
    for rule in Rules::names() {
        let table = read(&format!("tests/fixtures/{rule}.txt"));
        let cases: Vec<_> = table.lines().map(|line| line.split_once(" | ").unwrap()).collect();
        assert!(cases.iter().any(|case| case.0 == "valid") && cases.iter().any(|case| case.0 != "valid"), "{rule}");
        for (expected, body) in cases {
            let model = model(body);
            let found: Vec<_> = Rules::new().check(&model).into_iter().filter(|found| found.rule() == rule).collect();
            let culprits: Vec<_> = found.iter().map(|problem| problem.elements()[0].as_str()).collect();
            assert_eq!(
                if culprits.is_empty() { "valid".into() } else { culprits.join(" ") },
                expected,
                "{rule}: {body}"
            );
            let again = Rules::new().recheck(&model, &found);
            assert!(found.iter().all(|old| again.iter().any(|new| new.is_same_as(old))), "{rule} rechecked: {body}");
        }
    }
}

#[test]
fn one_cause_gives_one_finding() {
    let nodes = "<startEvent id='start'/><task id='pack' name='Pack'/><endEvent id='end'/>";
    let lane = "<laneSet><lane><flowNodeRef>start</flowNodeRef><flowNodeRef>pakc</flowNodeRef>\
        <flowNodeRef>end</flowNodeRef></lane></laneSet>";
    let links = "<intermediateThrowEvent id='go'><linkEventDefinition name='a'/></intermediateThrowEvent>\
        <intermediateCatchEvent id='land'><linkEventDefinition name='b'/></intermediateCatchEvent>";
    let cases = [
        ("unreachable", "[start end]"),
        ("unreachable", "[start pack]"),
        ("unreachable", "[start end][pack pack]"),
        ("unresolved-reference", "[start nothing][pack end]"),
        ("unresolved-reference", "[start pack][nothing end]"),
        ("link-pair", &format!("{links}[start go][land pack end]")),
        ("sequence-flow", "[start pack end pack]"),
        ("duplicate-id", "<task id='pack' name='Wrap'/>[start pack end]"),
        ("duplicate-flow", "[start pack end][start pack]"),
    ];
    for (rule, rest) in cases {
        let found = Rules::new().check(&model(&format!("{nodes}{rest}")));
        assert_eq!(found.iter().map(Problem::rule).collect::<Vec<_>>(), [rule], "{rest}");
    }
    let found = Rules::new().check(&model(&format!("{lane}{nodes}[start pakc end]")));
    assert_eq!(found.iter().map(Problem::rule).collect::<Vec<_>>(), ["unresolved-reference"]);
}

#[test]
fn an_edit_is_checked_where_it_happened() {
    let mut model = model("<task id='a'/><task id='b'/><task id='c'/><complexGateway id='far'/>[a b]");
    let [a, c] = ["a", "c"].map(|id| model.find(id).unwrap().handle());
    let mut tx = model.transaction();
    tx.set_label(a, "Pack").unwrap();
    let changes = tx.commit();
    assert_eq!(Rules::new().check_changes(&model, &changes), []);

    let mut tx = model.transaction();
    tx.connect(a, c).unwrap();
    let changes = tx.commit();
    let found = Rules::new().check_changes(&model, &changes);
    assert!(found.iter().any(|problem| problem.rule() == "implicit-split"));
    assert!(found.iter().all(|problem| problem.rule() != "complex-gateway"));
}

#[test]
fn the_former_end_of_a_flow_is_checked_while_the_edit_is_open() {
    let mut model =
        model("<task id='a'/><exclusiveGateway id='x'/><task id='b'/><task id='c'/><task id='d'/>[a x b][x c]");
    let flow = model.all::<bpmn_ir::SequenceFlow>().last().unwrap().handle();
    let mut tx = model.transaction();
    tx.set_source(flow, tx.model().find("d").unwrap().handle()).unwrap();
    let found = Rules::new().check_changes(tx.model(), &tx.changes());
    assert!(found.iter().any(|problem| problem.rule() == "superfluous-gateway"));
}

#[test]
fn a_first_lane_entry_for_an_inner_node_has_the_process_checked() {
    let mut model =
        model("<laneSet><lane id='office'/></laneSet><subProcess id='part'><task id='inner'/></subProcess>");
    let [inner, office] = ["inner", "office"].map(|id| model.find(id).unwrap().handle());
    let mut tx = model.transaction();
    tx.set_lane(inner, Some(office)).unwrap();
    let found = Rules::new().check_changes(tx.model(), &tx.changes());
    assert!(found.iter().any(|problem| problem.rule() == "no-lane"), "{found:?}");
}
