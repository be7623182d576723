//! Sets up the drivers and the hook for a repository.

use std::path::PathBuf;

use super::quoted;
use super::repository::{git, line, top};
use crate::failure::Failure;
use crate::files;

pub(super) fn run(with_hook: bool) -> Result<(), Failure> {
    let attributes = top()?.join(".gitattributes");
    // A program with a graphical interface may run git with another PATH.
    let program = quoted(&files::name(&std::env::current_exe().map_err(Failure::input)?));
    for (key, value) in [
        ("merge.bpmn.name", "BPMN by meaning".to_owned()),
        ("merge.bpmn.driver", format!("{program} merge %O %A %B -o %A --path=%P")),
        ("diff.bpmn.command", format!("{program} git diff --")),
    ] {
        git(["config", "--local", key, &value])?;
    }
    let mut bytes = if attributes.exists() { files::read(&attributes)? } else { Vec::new() };
    let text = String::from_utf8_lossy(&bytes).into_owned();
    let wanted = files::DIAGRAMS.map(|ending| format!("*{ending} merge=bpmn diff=bpmn"));
    let missing: Vec<_> = wanted.iter().filter(|wanted| !text.lines().any(|line| line.trim() == *wanted)).collect();
    files::print("git merges and compares diagrams by meaning now; each clone needs `bpmn git setup` once\n")?;
    if !missing.is_empty() {
        bytes.extend((!text.is_empty() && !text.ends_with('\n')).then_some(b'\n'));
        bytes.extend(missing.iter().flat_map(|line| line.bytes().chain([b'\n'])));
        files::write(&attributes, &bytes)?;
        files::print("added the diagrams to .gitattributes; commit it\n")?;
    }
    if with_hook { install_hook(&program) } else { Ok(()) }
}

fn install_hook(program: &str) -> Result<(), Failure> {
    const HEAD: &str = "#!/bin/sh\n# Written by `bpmn git setup --hook`.\n";
    let (hook, call) =
        (PathBuf::from(line(["rev-parse", "--git-path", "hooks/pre-commit"])?), format!("{program} git pre-commit"));
    let is_ours = |text: &str| text.starts_with(HEAD) && text.lines().count() == 3;
    if hook.exists() && !is_ours(&String::from_utf8_lossy(&files::read(&hook)?)) {
        return Err(files::fault(
            &hook,
            format_args!("exists, and was left as it is; add this line to it: {call} || exit"),
        ));
    }
    files::create_folder_for(&hook)?;
    files::write(&hook, format!("{HEAD}exec {call}\n").as_bytes())?;
    #[cfg(unix)]
    std::fs::set_permissions(&hook, std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .map_err(|error| files::fault(&hook, error))?;
    files::print("each commit that touches a diagram is checked first\n")
}
