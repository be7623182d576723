//! The manual's commands run, and its Rust is that of tests and examples.

use std::path::{Path, PathBuf};
use std::process::Command;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The blocks of one language, for each page.
fn blocks(language: &str) -> Vec<Vec<String>> {
    let pages = root().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.chain([root().join("README.md")]).filter(|page| page.extension().is_some_and(|it| it == "md"));
    let of_page = |page| {
        let text = std::fs::read_to_string(page).unwrap();
        let fenced = text.split("```").skip(1).step_by(2);
        fenced.filter_map(|block| Some(block.strip_prefix(language)?.to_owned())).collect()
    };
    pages.map(of_page).collect()
}

#[test]
fn each_snippet_of_rust_is_compiled() {
    let bare = |text: &str| text.split_whitespace().collect::<String>();
    let compiled = bare(concat!(include_str!("snippets.rs"), include_str!("../../bpmn-llm/examples/backend.rs")));
    let snippets = blocks("rust").concat();
    assert!(snippets.len() > 10);
    snippets.iter().for_each(|snippet| assert!(compiled.contains(&bare(snippet)), "{snippet}"));
}

#[test]
#[cfg(unix)]
fn each_command_that_needs_no_model_succeeds() {
    let needs_model = |line: &str| ["new", "edit", "ask", "chat", "eval"].contains(&line.split(' ').nth(1).unwrap());
    let set_up = r#"cp -R "$ROOT/examples" . && cp examples/notify-sales.json ops.json && mkdir models &&
        for name in order old new models/order; do cp examples/order.bpmn $name.bpmn; done"#;
    let mut count = 0;
    for page in blocks("sh") {
        let lines = page.iter().flat_map(|block| block.lines()).map(|it| it.replace("cargo run --release --", "bpmn"));
        let commands: Vec<_> = lines.filter(|line| line.starts_with("bpmn ") && !needs_model(line)).collect();
        count += commands.len();
        let script = format!("bpmn() {{ \"$BPMN\" \"$@\"; }}\n{set_up}\n{}", commands.join("\n"));
        let folder = tempfile::TempDir::new().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-ec", &script]).current_dir(&folder).env("ROOT", root()).env("BPMN", env!("CARGO_BIN_EXE_bpmn"));
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{commands:?}: {}", String::from_utf8_lossy(&output.stderr));
    }
    assert!(count > 20, "{count}");
}
