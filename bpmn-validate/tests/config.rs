//! The text of a `bpmn.toml`: what it means, and how its faults are told.
#![cfg(feature = "config")]

use bpmn_ir::{Policy, Severity};
use bpmn_validate::Config;

#[test]
fn every_key_has_its_effect() {
    let config = Config::parse(
        r#"
        deny-warnings = true
        [rules]
        a = "off"
        b = "warning"
        c = "error"
        [[ignore]]
        rules = ["b", "c"]
        elements = ["pack"]
        [[ignore]]
        elements = ["draft"]
        [[ignore]]
        rules = ["c"]
        files = ["old.bpmn"]
        [[ignore]]
        files = ["vendor"]
        [soundness]
        budget = 5_000
        "#,
    )
    .unwrap();
    let graded = Policy::new().ignoring("a").with_severity("b", Severity::Warning).with_severity("c", Severity::Error);
    let usual = graded.ignoring_at("b", "pack").ignoring_at("c", "pack").ignoring_all_at("draft");
    assert_eq!(config.policy(), usual);
    assert_eq!(config.policy_for("new.bpmn"), usual);
    assert_eq!(config.policy_for("old.bpmn"), usual.clone().ignoring("c"));
    assert_eq!(config.policy_for("vendor/x.bpmn"), usual.clone().ignoring_all());
    assert_eq!((config.budget(), config.denies_warnings()), (Some(5000), true));
    assert_eq!(config.ignoring("b").policy(), usual.ignoring("b"));
}

#[test]
fn an_empty_text_changes_nothing() {
    for text in ["", "\u{FEFF}# nothing\r\n[rules]\r\n[soundness]\r\n"] {
        let config = Config::parse(text).unwrap();
        assert_eq!((config.policy_for("a"), config.budget(), config.denies_warnings()), (Policy::new(), None, false));
    }
}

#[test]
fn a_pattern_starts_at_the_folder_of_the_file_and_covers_what_is_below_a_match() {
    for (pattern, path, is_covered) in [
        ("*.bpmn", "a.bpmn", true),
        ("*.bpmn", "./a.bpmn", true),
        ("*.bpmn", "old/a.bpmn", false),
        ("*.bpmn", "A.BPMN", false),
        ("**/*.bpmn", "a.bpmn", true),
        ("**/*.bpmn", "old/er/a.bpmn", true),
        ("./old/", "old/er/a.bpmn", true),
        ("old/**", "old/er/a.bpmn", true),
        ("old", "older/a.bpmn", false),
        ("old", "new/old/a.bpmn", false),
        ("../old/v[0-9]?.json", "../old/v1a.json", true),
        ("**", "", false),
    ] {
        let config = Config::parse(&format!("[[ignore]]\nfiles = ['{pattern}']")).unwrap();
        assert_eq!(config.policy_for(path) != Policy::new(), is_covered, "{pattern} and {path}");
    }
}

#[test]
fn a_fault_names_its_line_and_what_is_legal() {
    for (text, line, phrase) in [
        (
            "\n[rule]",
            2,
            "unknown key `rule`, expected one of `deny-warnings`, `engine`, `rules`, `ignore`, `soundness`",
        ),
        ("[rules]\na = 'off'\nb = 'warn'", 3, r#""off", "warning" or "error""#),
        ("[rules]\na = false", 2, r#""off", "warning" or "error""#),
        ("[rules]\na = 'off'\na = 'off'", 3, "duplicate key"),
        ("[[ignore]]\nfile = ['a']", 2, "`rules`, `files`, `elements`"),
        ("\n[[ignore]]", 2, "would silence everything"),
        ("[[ignore]]\nrules = []\nfiles = ['a']", 1, "`rules` of this `[[ignore]]` is empty"),
        ("[[ignore]]\nfiles = ['a[']", 2, "`a[` is not a pattern"),
        ("[[ignore]]\nfiles = ['*.{bpmn,json}']", 2, "only `*`"),
        ("[[ignore]]\nfiles = ['/old']", 2, "relative to the folder"),
        ("[[ignore]]\nfiles = 'old'", 2, "expected a list"),
        ("\n[ignore]\nfiles = ['old']", 2, "double brackets"),
        ("soundness = [9]", 1, "write `[soundness]`"),
        ("[soundness]\nbudget = 0", 2, "at least 1"),
        ("[soundness]\nbudget = '9'", 2, "a whole number"),
    ] {
        let error = Config::parse(text).unwrap_err();
        assert!(error.line() == Some(line) && error.cause().contains(phrase), "{text}: {error}");
    }
}

#[test]
fn rule_names_that_no_check_knows_are_told_with_the_nearest() {
    let text = "[rules]\ndeadlok = 'off'\nunsafe = 'off'\n[[ignore]]\nrules = [\n'xyz']";
    let errors = Config::parse(text).unwrap().ignoring("Unsafe").unknown_rules(["deadlock", "unsafe"]);
    let expected = [
        "line 2: there is no rule `deadlok`; did you mean `deadlock`?",
        "line 6: there is no rule `xyz`; the rules are deadlock, unsafe",
        "there is no rule `Unsafe`; did you mean `unsafe`?",
    ];
    assert_eq!(errors.iter().map(ToString::to_string).collect::<Vec<_>>(), expected);
}

#[test]
fn a_pattern_fits_a_name_however_its_accents_are_stored() {
    for (pattern, name) in [("café*", "cafe\u{301}.bpmn"), ("cafe\u{301}*", "café.bpmn")] {
        let config = Config::parse(&format!("[[ignore]]\nfiles = ['{pattern}']")).unwrap();
        assert_eq!(config.policy_for(name), Policy::new().ignoring_all());
    }
}
