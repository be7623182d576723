//! The examples in `docs/agentic-rules.md` are the tests of the rules, beside these.

use bpmn_ir::{Check, Severity};

use crate::*;

fn rules(model: &Model) -> Vec<String> {
    Agentic::new().check(model).iter().map(|problem| problem.rule().to_owned()).collect()
}

#[test]
fn each_rule_has_a_wrong_and_a_right_example_and_each_fix_clears_it() {
    let sections: Vec<_> = include_str!("../../../docs/agentic-rules.md").split("\n## ").skip(1).collect();
    let names: Vec<_> = sections.iter().map(|section| section.lines().next().unwrap()).collect();
    assert_eq!(names, Agentic::new().rules());
    for (section, name) in sections.iter().zip(names) {
        let blocks: Vec<_> = section.split("```").skip(1).step_by(2).collect();
        let model = |block: &str| {
            match block.split_once('\n').unwrap() {
            ("json", outline) => built(outline),
            (_, lane) => bpmn_xml::read_str(&format!(
                r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:agentic="{}"><process id="p"><task id="t">
                   <extensionElements>{lane}</extensionElements></task></process></definitions>"#,
                bpmn_agentic::NAMESPACE
            ))
            .unwrap(),
        }
        };
        assert_eq!([rules(&model(blocks[0])), rules(&model(blocks[1]))], [vec![name], vec![]]);
        let problem = editor(model(blocks[0])).check_with_fixes().remove(0);
        assert_eq!(problem.severity() == Severity::Error, section.contains("**Error.**"), "{name}");
        assert_eq!(!problem.fixes().is_empty(), section.contains("\nFix"), "{name}");
    }
}

#[test]
fn every_legal_pair_is_clean_and_every_other_is_refused() {
    for outline in [PARALLEL, INCLUSIVE, MESSAGES, POOLS] {
        for (&mode, &strategy) in Mode::ALL.iter().flat_map(|mode| Strategy::ALL.iter().map(move |it| (mode, it))) {
            let mut found = rules(&team(outline, mode, strategy));
            found.retain(|rule| rule != "agentic-low-trust");
            let is_legal = legal_pairs().any(|pair| pair == (mode, strategy));
            assert_eq!(found, if is_legal { vec![] } else { vec!["agentic-strategy"] }, "{mode} {strategy}");
        }
    }
    assert_eq!(legal_pairs().count(), 12);
}

#[test]
fn a_message_names_the_legal_values_and_only_a_spelling_is_fixed_unasked() {
    let mut editor =
        editor(triage(&[("leader-driven", "LeaderDriven"), (r#"trustScore="82""#, r#"trustScore="0.82""#)]));
    let problems: Vec<_> = editor.check_with_fixes().iter().map(ToString::to_string).collect();
    let trust = r#"error[agentic-trust]: lane "AgentCoder1" (coder1) has the illegal trustScore="0.82"; trustScore is a whole number from 0 to 100
  fix: write trustScore="82""#;
    assert_eq!(problems[0], trust);
    assert!(problems[1].contains("`leader-driven`, `composed`, `fastest` or `most-complete`"));
    editor.fix_all().unwrap();
    assert_eq!(rules(editor.model()), ["agentic-trust"]);
}

#[test]
fn one_cause_gives_one_finding() {
    for (old, new) in [
        (
            r#"gatewayRole="merging" collaborationMode="role" mergingStrategy="leader-driven""#,
            r#"gatewayRole="diverging""#,
        ),
        (r#"gatewayRole="diverging""#, r#"gatewayRole="merging""#),
    ] {
        let mut editor = editor(triage(&[(old, new)]));
        assert_eq!(rules(editor.model()), ["agentic-pair"]);
        editor.fix_all().unwrap();
        assert_eq!(rules(editor.model()), [""; 0]);
    }
}

#[test]
fn messages_pair_up_though_both_name_a_strategy() {
    let both = MESSAGES.replace(r#""collaboration": "MODE""#, r#""collaboration": "role", "strategy": "composed""#);
    assert_eq!(rules(&team(&both, Mode::Role, Strategy::LeaderDriven)), [""; 0]);
    let unanswered = MESSAGES.replace(r#", "agentic": {"strategy": "STRATEGY", "trust": 95}"#, "");
    assert_eq!(rules(&team(&unanswered, Mode::Role, Strategy::Composed)), ["agentic-pair"]);
}

#[test]
fn what_would_go_unread_is_reported() {
    for (new, hint) in [
        (r#"trustscore="82""#, "write `trustScore`"),
        (r#"trust="82""#, "write `trustScore`"),
        (r#"/><agentic:agentic trustScore="82""#, "put all attributes on one"),
    ] {
        let problems = Agentic::new().check(&triage(&[(r#"trustScore="82""#, new)]));
        assert_eq!(problems.iter().map(|problem| problem.hint()).collect::<Vec<_>>(), [Some(hint)]);
    }
}
