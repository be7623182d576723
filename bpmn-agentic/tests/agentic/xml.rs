use std::process::Command;

use bpmn_agentic::{AgenticElement, Compiler, NAMESPACE, Role, Target, XSD};
use bpmn_ir::{Brief, Check};

use crate::*;

const DIALECT_C: [(&str, &str); 4] = [
    (r#"role="manager""#, r#"role="supervision""#),
    (r#"role="worker" trustScore="82""#, r#"role="solution" trustScore="82" multiplicity="3" agentDiagramRef="d-1""#),
    (r#"gatewayRole="diverging" collaborationMode="role""#, r#"gatewayRole="diverging""#),
    (
        r#"collaborationMode="role" mergingStrategy="leader-driven" trustScore="0" />"#,
        r#"trustScore="0" /><agentic:governance><![CDATA[ratio > 0.5 && quorum]]></agentic:governance>"#,
    ),
];

fn dialect_c() -> Model {
    triage(&DIALECT_C)
}

#[test]
fn new_elements_take_dialect_b() {
    let markers: Vec<_> = TRIAGE.lines().filter_map(|line| line.trim().strip_prefix("<agentic:agentic ")).collect();
    let expected = [
        r#"role="manager" trustScore="93" />"#,
        r#"role="worker" trustScore="82" />"#,
        r#"role="worker" trustScore="72" />"#,
        r#"reflectionMode="self" trustScore="0" />"#,
        r#"gatewayRole="diverging" collaborationMode="role" trustScore="0" />"#,
        r#"gatewayRole="merging" collaborationMode="role" mergingStrategy="leader-driven" trustScore="0" />"#,
    ];
    assert_eq!(markers, expected);
    assert!(TRIAGE.contains(&format!(r#"xmlns:agentic="{NAMESPACE}""#)));
}

#[test]
fn dialect_c_is_read_and_stays_as_written() {
    let model = dialect_c();
    let profile = |id| model.find(id).unwrap().profile().unwrap();
    assert_eq!([profile("reviewer").role(), profile("coder1").role()], [Some(&Role::Manager), Some(&Role::Worker)]);
    assert_eq!((profile("coder1").copies(), profile("coder1").agent_diagram()), (3, Some("d-1")));
    assert_eq!((profile("merge").merges(), profile("merge").governance()), (true, Some("ratio > 0.5 && quorum")));

    let mut editor = editor(model.clone());
    update(&mut editor, "coder1", json!({"role": "manager"})).unwrap();
    update(&mut editor, "merge", json!({"trust": 95})).unwrap();
    let expected = [
        r#"<agentic:agentic role="supervision" trustScore="82" multiplicity="3" agentDiagramRef="d-1" />"#,
        r#"<agentic:agentic gatewayRole="merging" trustScore="95" /><agentic:governance><![CDATA[ratio > 0.5 && quorum]]></agentic:governance>"#,
    ];
    assert_eq!(new_lines(&model, editor.model()), expected);
}

#[test]
fn both_dialects_come_back_through_an_outline() {
    for model in [triage(&[]), dialect_c(), team(MESSAGES, Mode::Debate, Strategy::Composed)] {
        let (outline, notes) = Outline::of(&model, &extensions()).unwrap();
        assert_eq!(notes, [""; 0]);
        let mut copy = model.clone();
        let mut tx = copy.transaction().with_extensions(extensions());
        tx.replace_outline(&outline).unwrap();
        assert!(tx.commit().is_empty());
        let rebuilt = built(&json!(outline).to_string());
        for id in ["reviewer", "coder1", "check", "reply"].into_iter().filter(|id| model.find(id).is_ok()) {
            assert_eq!(rebuilt.find(id).unwrap().profile(), model.find(id).unwrap().profile(), "{id}");
        }
    }
}

#[test]
fn an_illegal_value_is_kept_shown_and_left_out_of_the_outline_with_a_note() {
    let model = triage(&[(r#"trustScore="82""#, r#"trustScore="high" own="1""#)]);
    assert!(Brief::of(&model, &extensions()).unwrap().to_string().contains("agentic(role=worker trust=high)"));
    let (outline, notes) = Outline::of(&model, &extensions()).unwrap();
    assert!(notes[0].ends_with(r#"is left out: trust: expected an integer, found the string "high""#), "{notes:?}");
    built(&json!(outline).to_string());

    let mut editor = editor(model.clone());
    update(&mut editor, "coder1", json!({"role": "tester"})).unwrap();
    assert_eq!(new_lines(&model, editor.model()), [r#"<agentic:agentic role="tester" trustScore="high" own="1" />"#]);
    update(&mut editor, "coder1", json!({"trust": 0})).unwrap();
    assert_eq!(new_lines(&model, editor.model()), [r#"<agentic:agentic role="tester" trustScore="0" own="1" />"#]);
}

/// A wrong value for each enumerated or numeric attribute, and the rule that reports it.
const WRONG: [(&str, &str, &str); 9] = [
    (r#"trustScore="82""#, r#"trustScore="101""#, "agentic-trust"),
    (r#"trustScore="82""#, r#"trustScore="-1""#, "agentic-trust"),
    (r#"trustScore="82""#, r#"trustScore="high""#, "agentic-trust"),
    (r#"trustScore="82""#, r#"trustScore="82" multiplicity="0""#, "agentic-value"),
    (r#"trustScore="82""#, r#"trustScore="82" multiplicity="two""#, "agentic-value"),
    (r#"reflectionMode="self""#, r#"reflectionMode="peer""#, "agentic-value"),
    (r#"gatewayRole="merging""#, r#"gatewayRole="join""#, "agentic-value"),
    (r#""diverging" collaborationMode="role""#, r#""diverging" collaborationMode="auction""#, "agentic-value"),
    (r#"mergingStrategy="leader-driven""#, r#"mergingStrategy="dice""#, "agentic-value"),
];

#[test]
fn the_rules_reject_a_wrong_value_in_each_attribute_once() {
    for (right, wrong, rule) in WRONG {
        let problems = Agentic::new().check(&triage(&[(right, wrong)]));
        assert_eq!(problems.iter().map(|problem| problem.rule()).collect::<Vec<_>>(), [rule], "{wrong}");
    }
}

#[test]
#[ignore = "needs xmllint, and BPMN_XSD set to the OMG's BPMN20.xsd"]
fn right_files_pass_the_schemas_and_wrong_values_do_not() {
    let folder = tempfile::tempdir().unwrap();
    let both = format!(
        r#"<schema xmlns="http://www.w3.org/2001/XMLSchema"><import namespace="{NAMESPACE}" schemaLocation="agentic.xsd"/>
           <import namespace="http://www.omg.org/spec/BPMN/20100524/MODEL" schemaLocation="{}"/></schema>"#,
        std::env::var("BPMN_XSD").unwrap()
    );
    std::fs::write(folder.path().join("agentic.xsd"), XSD).unwrap();
    std::fs::write(folder.path().join("both.xsd"), both).unwrap();
    let faults = |model: &Model| {
        std::fs::write(folder.path().join("model.bpmn"), bpmn_xml::write(model)).unwrap();
        let mut xmllint = Command::new("xmllint");
        let output =
            xmllint.args(["--noout", "--schema", "both.xsd", "model.bpmn"]).current_dir(&folder).output().unwrap();
        (!output.status.success()).then(|| String::from_utf8(output.stderr).unwrap())
    };
    assert_eq!(faults(&dialect_c()), None);
    let policy = "Scopes: Tasks: merge Participants: Individuals: Maintainer ConsensusPolicy P { Scope: merge
        DecisionType as BooleanDecision Participant list: Maintainer Conditions: Deadline: 1 days }";
    let mut governed = editor(dialect_c());
    update(&mut governed, "merge", json!({"governance": policy})).unwrap();
    for model in crate::compile::all_models().into_iter().chain([governed.into_model()]) {
        assert_eq!(faults(&model), None);
        for target in [Target::Plain, Target::Camunda8] {
            assert_eq!(faults(Compiler::new().with_target(target).compile(&model).unwrap().model()), None);
        }
    }
    for (right, wrong, _) in WRONG {
        assert!(faults(&triage(&[(right, wrong)])).is_some_and(|fault| fault.contains("attribute")), "{wrong}");
    }
}
