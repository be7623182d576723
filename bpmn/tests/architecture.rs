//! Holds the arrows between the crates, as `ARCHITECTURE.md` draws them.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

/// Each crate, and those of ours that it may use.
const ARROWS: &[(&str, &[&str])] = &[
    ("bpmn-ir", &[]),
    ("bpmn-xml", &["bpmn-ir"]),
    ("bpmn-engines", &["bpmn-ir"]),
    ("bpmn-edit", &["bpmn-ir", "bpmn-engines", "bpmn-tokens"]),
    ("bpmn-tokens", &["bpmn-ir"]),
    ("bpmn-validate", &["bpmn-ir", "bpmn-engines", "bpmn-tokens"]),
    ("bpmn-layout", &["bpmn-ir"]),
    ("bpmn-render", &["bpmn-ir"]),
    ("bpmn-llm", &[]),
    ("bpmn-local", &["bpmn-llm"]),
    ("bpmn-assistant", &["bpmn-ir", "bpmn-edit", "bpmn-tokens", "bpmn-llm"]),
    ("bpmn-replay", &["bpmn-ir", "bpmn-tokens"]),
    ("bpmn-agentic", &["bpmn-ir", "bpmn-engines", "bpmn-layout", "bpmn-llm"]),
    (
        "bpmn-eval",
        &[
            "bpmn-ir",
            "bpmn-xml",
            "bpmn-edit",
            "bpmn-tokens",
            "bpmn-validate",
            "bpmn-layout",
            "bpmn-llm",
            "bpmn-assistant",
        ],
    ),
    (
        "bpmn",
        &[
            "bpmn-ir",
            "bpmn-xml",
            "bpmn-edit",
            "bpmn-tokens",
            "bpmn-validate",
            "bpmn-layout",
            "bpmn-engines",
            "bpmn-render",
            "bpmn-replay",
            "bpmn-llm",
            "bpmn-local",
            "bpmn-assistant",
            "bpmn-agentic",
            "bpmn-eval",
        ],
    ),
    ("bpmn-worker", &["bpmn-xml", "bpmn-llm", "bpmn-local", "bpmn-agentic"]),
    ("bpmn-cli", &["bpmn"]),
    ("bpmn-wasm", &["bpmn"]),
    ("bpmn-python", &["bpmn"]),
    ("bpmn-modeler", &["bpmn", "bpmn-cli"]),
    ("bpmn-bindgen", &[]),
    ("bpmn-benches", &[]),
    ("bpmn-training", &["bpmn", "bpmn-local"]),
    ("bpmn-fuzz", &["bpmn"]),
];

fn cargo(arguments: &str) -> String {
    let output = Command::new(env!("CARGO")).args(arguments.split(' ')).arg("--offline").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn crates_use_each_other_only_as_drawn() {
    let metadata: Value = serde_json::from_str(&cargo("metadata --no-deps --format-version 1")).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    assert_eq!(packages.len(), ARROWS.len());
    for package in packages {
        let (name, allowed) = ARROWS.iter().find(|(name, _)| package["name"] == *name).expect("every crate is listed");
        let ours =
            package["dependencies"].as_array().unwrap().iter().filter(|d| d["path"].is_string() && d["kind"] != "dev");
        for used in ours.map(|dependency| dependency["name"].as_str().unwrap()) {
            assert!(allowed.contains(&used), "{name} may not use {used}");
        }
    }
}

#[test]
fn the_libraries_bring_no_runtime_no_http_client_and_no_ordered_maps() {
    let tree = cargo("tree -p bpmn -e normal --prefix none --format {p}|{f}");
    let crates: BTreeSet<_> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
    assert!(crates.contains("quick-xml") && crates.contains("bpmn-assistant"));
    assert!(!crates.contains("tokio") && !crates.contains("reqwest") && !tree.contains("preserve_order"), "{tree}");
}

#[test]
fn the_workspace_builds_without_python() {
    let tree = cargo("tree -p bpmn-python -e normal,build --prefix none");
    assert!(tree.contains("bpmn-edit") && !tree.contains("pyo3"), "{tree}");
}

#[test]
fn no_core_crate_knows_the_agentic_extension() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let may_know = [
        "bpmn",
        "bpmn-agentic",
        "bpmn-worker",
        "bpmn-cli",
        "bpmn-wasm",
        "bpmn-python",
        "bpmn-modeler",
        "bpmn-bindgen",
        "bpmn-benches",
        "bpmn-fuzz",
        "bpmn-training",
    ];
    let mut open: Vec<_> = ARROWS.iter().filter(|it| !may_know.contains(&it.0)).map(|it| root.join(it.0)).collect();
    while let Some(path) = open.pop() {
        if path.is_dir() {
            open.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else {
            let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).to_lowercase();
            assert!(!text.contains("agentic"), "{}", path.display());
        }
    }
}

#[test]
fn reading_and_editing_build_few_crates() {
    let tree = cargo("tree -p bpmn-xml -p bpmn-edit -e normal,build --prefix none");
    let crates: BTreeSet<_> =
        tree.lines().filter_map(|line| line.split(" (").next()).filter(|it| !it.is_empty()).collect();
    assert!((10..40).contains(&crates.len()) && !tree.contains("tokio") && !tree.contains("reqwest"), "{crates:?}");
}

/// One feature more in any crate would make the server build that crate again, and all that depend on it.
#[test]
fn the_modelers_server_reuses_the_commands_build() {
    for flags in ["", " --no-default-features"] {
        let built = |package| -> BTreeSet<String> {
            let tree = cargo(&format!("tree -p {package} -e normal,build --prefix none --format {{p}}|{{f}}{flags}"));
            tree.lines().map(|line| line.trim_end_matches(" (*)").to_owned()).collect()
        };
        let (command, server) = (built("bpmn-cli"), built("bpmn-modeler"));
        assert_eq!(command.iter().any(|line| line.starts_with("candle-core")), flags.is_empty());
        assert_eq!(command.difference(&server).collect::<Vec<_>>(), [""; 0]);
    }
}
