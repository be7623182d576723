//! A team's work in a real git repository.
#![cfg(unix)]

use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const ORDER: &str = include_str!("../../examples/order.bpmn");

struct Repository(TempDir);

impl Repository {
    fn new() -> Self {
        let repository = Self(TempDir::new().unwrap());
        repository.ok("git init -q -b main && git config user.name Test && git config user.email test@example.com && mkdir 'my models'");
        repository.write("my models/order.bpmn", ORDER);
        repository.ok("bpmn git setup && git add -A && git commit -qm base");
        repository
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// The status of a script, and all that it printed.
    fn run(&self, script: &str) -> (i32, String) {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &format!("exec 2>&1; F='my models/order.bpmn'; bpmn() {{ \"$BPMN\" \"$@\"; }}; {script}")])
            .current_dir(&self.0);
        shell.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("BPMN", env!("CARGO_BIN_EXE_bpmn"));
        let output = shell.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_EDITOR", "true").output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    }

    #[track_caller]
    fn ok(&self, script: &str) -> String {
        self.ends(script, 0, "")
    }

    #[track_caller]
    fn ends(&self, script: &str, status: i32, phrase: &str) -> String {
        let (found, text) = self.run(script);
        assert!(found == status && text.contains(phrase), "{script}: {found}\n{text}");
        text
    }

    /// Commits one operation on a new branch from main.
    fn branch(&self, name: &str, function: &str, arguments: Value) {
        self.write(".git/ops.json", &json!([{"function": function, "arguments": arguments}]).to_string());
        self.ok(&format!(
            "git checkout -qb {name} main && bpmn apply \"$F\" --ops .git/ops.json --in-place && git commit -qam {name}"
        ));
    }

    fn insert(&self, label: &str, after: &str) {
        self.branch(label, "add_element", json!({"element": {"type": "task", "label": label}, "after_id": after}));
    }

    fn call(&self, name: &str, process: &str, called: &str) {
        let steps = json!([{"type": "startEvent"}, {"type": "callActivity", "label": "Call", "engine": {"called_process": called}}, {"type": "endEvent"}]);
        self.write(
            ".git/new.json",
            &json!({"process_id": process, "engine": {"platform": "camunda7"}, "process": steps}).to_string(),
        );
        self.ok(&format!("bpmn convert .git/new.json -o {name}"));
    }
}

#[test]
fn branches_merge_and_rebase_through_the_driver() {
    let repository = Repository::new();
    repository.insert("Weigh", "pack");
    repository.insert("Notify", "check");
    repository.insert("Log", "decline");
    repository.ok("git checkout -q Weigh && git merge -q Notify && git checkout -q Log && git rebase -q Weigh");
    let text = repository.ok("bpmn check . && bpmn diff main...HEAD");
    assert!(["Weigh", "Notify", "Log"].iter().all(|label| text.contains(&format!("added task \"{label}\""))), "{text}");
    repository.ends("git diff HEAD~", 0, "my models/order.bpmn:\n  added task \"Log\"");
}

#[test]
fn a_conflict_leaves_a_diagram_and_is_resolved_by_a_flag() {
    let repository = Repository::new();
    for label in ["Wrap", "Box"] {
        repository.branch(label, "update_element", json!({"new_element": {"id": "pack", "label": label}}));
    }
    let report = repository.ends("git merge Wrap", 1, "bpmn git resolve 'my models/order.bpmn' --take pack/label=");
    assert!(report.contains("  base:   \"Pack goods\"\n  ours:   \"Box\"\n  theirs: \"Wrap\"\n"), "{report}");
    repository.ok("bpmn check \"$F\"");
    repository.ends("bpmn git resolve \"$F\" --picture .git/c.svg --format json", 1, r#""name": "pack/label""#);
    assert!(repository.read(".git/c.svg").contains("Conflict"));

    repository.ends("echo >> \"$F\"; bpmn git resolve \"$F\" --take theirs", 1, "--force overwrites it");
    repository.ok("git checkout -m \"$F\"; cd 'my models' && bpmn git resolve order.bpmn --take pack/label=theirs && git commit -qam both");
    assert_eq!(repository.read("my models/order.bpmn"), ORDER.replace("Pack goods", "Wrap"));
}

#[test]
fn a_side_that_cannot_be_read_leaves_ours_as_it_is() {
    let repository = Repository::new();
    repository.ok("git checkout -qb cut && head -c 900 \"$F\" > x && mv x \"$F\" && git commit -qam cut");
    repository.ends("git diff main", 0, "cut off");
    repository.insert("Weigh", "pack");
    let ours = repository.read("my models/order.bpmn");
    repository.ends("git merge cut", 1, "my models/order.bpmn (theirs): ");
    repository.ends(
        "git show cut:\"$F\" > .git/cut.bpmn; bpmn merge \"$F\" \"$F\" .git/cut.bpmn -o \"$F\"",
        2,
        "cut off",
    );
    assert_eq!(repository.read("my models/order.bpmn"), ours);
}

#[test]
fn a_review_has_added_deleted_and_moved_files_with_pictures() {
    let repository = Repository::new();
    repository.call("old.bpmn", "old", "order");
    repository.ok(
        "git add -A && git commit -qm old && git mv \"$F\" order.bpmn && git commit -qm moved && git rm -q old.bpmn",
    );
    repository.call("new.bpmn", "new", "order");
    let markdown = repository.ok("bpmn diff HEAD~ --format markdown --out-dir .git/p --base-url https://example.com/1");
    for part in [
        "` old.bpmn ` (deleted)",
        "` new.bpmn ` (added)",
        "(was ` my models/order.bpmn `)",
        "(<https://example.com/1/new.bpmn.png>)",
    ] {
        assert!(markdown.contains(part), "{markdown}");
    }
    repository.ok("test -s .git/p/new.bpmn.png");
    repository.ends("bpmn diff \"HEAD~:$F\" order.bpmn", 0, "no differences");
    repository.ends(
        "mkdir a b && cp order.bpmn a && cp new.bpmn b && bpmn diff a b --format json",
        0,
        r#""status": "deleted""#,
    );
    repository.ends("bpmn diff HEAD nothing.bpmn", 2, "no revision, file or folder");
}

#[test]
fn a_folder_is_one_project_without_what_git_ignores_and_keeps_its_tree() {
    let repository = Repository::new();
    repository.call("a.bpmn", "a", "ordr");
    repository.ok("bpmn check a.bpmn");
    repository.ends(
        "mkdir built && cp \"$F\" built && echo built > .gitignore && bpmn check .",
        1,
        "did you mean \"order\"?",
    );
    repository.ends("bpmn check . --format github", 1, "::error file=a.bpmn,line=");
    repository.write("bpmn.toml", "[external]\nprocesses = ['ord*']");
    repository.ends("bpmn check .", 0, " in 2 files");
    repository.ends(
        "bpmn layout . --out-dir out && bpmn convert . --out-dir out --to svg && find out -type f | sort | xargs",
        0,
        "out/a.bpmn out/a.svg out/my models/order.bpmn out/my models/order.svg\n",
    );

    repository.write("a.bpmn", &ORDER.replace(r#" name="Ship goods""#, ""));
    repository.ends("bpmn check a.bpmn", 0, "warning[label-required]");
    repository.write(".bpmnlintrc", r#"{"rules": {"label-required": "error"}}"#);
    repository.ends("bpmn check a.bpmn", 1, "error[label-required]");
    repository.ok("echo 'bpmnlintrc = false' > bpmn.toml && bpmn check a.bpmn");
}

#[test]
fn the_hook_fails_only_on_what_is_staged_and_new() {
    let repository = Repository::new();
    repository.call("a.bpmn", "a", "gone");
    repository.ends("bpmn git setup --hook && git add -A && git commit -qm a", 1, "unresolved-call");
    repository.ok("bpmn check . --write-baseline bpmn-baseline.json && git add -A && git commit -qm a");
    repository.ok("cd 'my models' && bpmn check .. --baseline ../bpmn-baseline.json");
    repository.call("b.bpmn", "b", "gone");
    repository.ok("echo >> a.bpmn && git commit -qam again");
    let text = repository.ends("git add -A && git commit -qm b", 1, "b.bpmn:");
    assert!(!text.contains("a.bpmn"), "{text}");
}

#[test]
fn a_change_of_many_files_is_all_or_nothing() {
    let repository = Repository::new();
    repository.call("a.bpmn", "a", "order");
    repository.call("z.bpmn", "z", "order");
    repository.ok("git add -A && git commit -qm calls");
    let rename = "bpmn refactor rename process order sale";
    repository.ends(&format!("{rename} --dry-run"), 0, "Nothing was written");
    repository.ends(&format!("chmod a-w z.bpmn; {rename}"), 2, "Every file is as it was");
    repository.ends(&format!("chmod u+w z.bpmn; echo '<' > cut.bpmn; {rename}"), 2, "cut.bpmn");
    repository.ends("bpmn find --process order", 2, "z.bpmn:");
    repository.ends("bpmn check .", 2, "in 3 files");
    repository.ok("rm cut.bpmn && git diff --quiet --no-ext-diff");

    repository.ends(rename, 0, "wrote a.bpmn\nwrote my models/order.bpmn\nwrote z.bpmn\n");
    repository.ends(
        "bpmn refactor extract \"./$F\" --first pack --last ship --process deliver && bpmn check .",
        0,
        "wrote my models/deliver.bpmn",
    );
    repository.ends("bpmn doc . --out-dir .git/site && cat '.git/site/my models/deliver.bpmn.html'", 0, "Called by");
}
