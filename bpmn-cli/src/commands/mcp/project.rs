//! The tools that work on several files.

use std::path::Path;

use bpmn::ir::json;
use bpmn::project::{Change, Query};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::folders::Folders;
use super::tools::{Arguments, BUDGET};
use crate::commands::merge::{Sides, choice, choices};
use crate::commands::project::{Loaded, resource};
use crate::commands::settings::SettingsOptions;
use crate::commands::{diff, doc, document, refactor};
use crate::failure::Failure;
use crate::files::{self, Inputs};

/// Carries out a call that is about several files. Returns `None` for one that is not.
pub(super) fn call(folders: &mut Folders, tool: &str, arguments: &Arguments) -> Result<Option<String>, Failure> {
    let path = arguments.path.as_deref().unwrap_or(".");
    let text = match (tool, folders.folder(path)) {
        ("merge", _) => merge(folders, path, arguments)?,
        ("find", folder) => {
            let query: Query = decode(&arguments.query)?;
            let loaded = load(&folder.or_else(|_| folders.resolve(path))?, folders.first())?;
            within_budget(loaded.project.find(&query)?.iter().map(ToString::to_string), &loaded, "no element fits")
        }
        ("refactor", folder) => change(folders, &folder?, arguments)?,
        ("document", folder) => {
            let (folder, out) = (folder?, Path::new(arguments.output.as_deref().unwrap_or_default()));
            let loaded = load(&folder, &folder)?;
            let written = doc::write(&loaded, |page| folders.inside(&files::name(&out.join(page))))?;
            within_budget([written].into_iter(), &loaded, "")
        }
        ("check", Ok(folder)) => check(folders, &folder, arguments)?,
        ("diff", Ok(folder)) => {
            let earlier = folders.folder(arguments.earlier.as_deref().unwrap_or_default())?;
            let pairs = diff::of_folders([&earlier, &folder]);
            let lines = pairs.iter().filter_map(|pair| match diff::compare(pair) {
                Ok((diff, _)) => diff::is_news(pair, &diff).then(|| diff.to_string()),
                Err(failure) => Some(failure.to_string()),
            });
            within_budget(lines, &Loaded::default(), "no differences")
        }
        _ => return Ok(None),
    };
    Ok(Some(text))
}

pub(super) fn decode<T: DeserializeOwned + schemars::JsonSchema>(value: &Value) -> Result<T, Failure> {
    json::decode(value, &json::schema_of::<T>()).map_err(Failure::input)
}

fn load(path: &Path, root: &Path) -> Result<Loaded, Failure> {
    Loaded::of(&Inputs::of(&[path.to_owned()], None)?, root, &SettingsOptions::default())
}

/// The files that could not be read, and as many lines as fit.
fn within_budget(lines: impl Iterator<Item = String>, loaded: &Loaded, none: &str) -> String {
    let (mut text, mut lines) = (String::new(), loaded.failures.iter().map(Failure::to_string).chain(lines));
    while let Some(line) = lines.next() {
        if text.len() > BUDGET {
            return format!("{text}and {} more", lines.count() + 1);
        }
        text += &format!("{}\n", line.trim_end());
    }
    if text.is_empty() { none.to_owned() } else { text }
}

fn check(folders: &Folders, folder: &Path, arguments: &Arguments) -> Result<String, Failure> {
    let inputs = Inputs::of(&[folder.to_owned()], None)?;
    let mut loaded = Loaded::of(&inputs, folders.first(), &SettingsOptions::for_engine(arguments.engine))?;
    // The project reports its unreadable diagrams itself.
    loaded.failures.clear();
    for path in &inputs.resources {
        match resource(path) {
            Ok(exports) => loaded.project.add_resource(files::name(path), exports),
            Err(failure) => loaded.failures.push(failure),
        }
    }
    let findings = loaded.project.check();
    let lines = findings
        .iter()
        .map(|it| format!("{}: {}[{}]: {}", it.file(), it.severity(), it.rule(), it.text().replace('\n', "; ")));
    Ok(within_budget(lines, &loaded, "no problems"))
}

fn change(folders: &mut Folders, folder: &Path, arguments: &Arguments) -> Result<String, Failure> {
    let change: Change = decode(&arguments.change)?;
    let mut loaded = load(folder, folders.first())?;
    let plan = loaded.project.plan(&change).map_err(refactor::failure)?;
    for planned in plan.files() {
        let path = folders.resolve(planned.file())?;
        if !planned.is_new() {
            folders.require_unchanged(&path, &files::read(&path)?)?;
        }
    }
    let outputs = loaded.outputs(&plan, folders.first())?;
    let report = within_budget(plan.to_string().lines().map(str::to_owned), &Loaded::default(), "");
    if arguments.dry_run == Some(true) {
        return Ok(report + "Nothing was written.");
    }
    files::write_together(&mut loaded.seen, &outputs, |_| Ok(()))?;
    outputs.iter().for_each(|(path, bytes)| folders.note(path, bytes));
    Ok(report)
}

/// Overwrites ours only once no conflict is open, so that the call can be made again with choices.
fn merge(folders: &mut Folders, path: &str, arguments: &Arguments) -> Result<String, Failure> {
    let read = |name: &Option<String>| document::read(&folders.resolve(name.as_deref().unwrap_or_default())?);
    let (base, theirs, path) = (read(&arguments.base)?, read(&arguments.theirs)?, folders.resolve(path)?);
    let bytes = files::read(&path)?;
    folders.note_if_new(&path, &bytes);
    folders.require_unchanged(&path, &bytes)?;
    let options = SettingsOptions::default().for_file(&path)?.options;
    let sides = Sides::new(base, document::parse(&path, bytes)?, theirs, options);
    let taken: Result<Vec<_>, _> = arguments.take.iter().flatten().map(|text| choice(text)).collect();
    let merge = sides.merge(&choices(&taken.map_err(Failure::input)?))?;
    if !merge.is_clean() || arguments.dry_run == Some(true) {
        return Ok(format!(
            "{merge}Nothing was written.{}",
            if merge.is_clean() { "" } else { " Resolve each conflict in `take`." }
        ));
    }
    folders.write(&path, &sides.source.encode(merge.model(), sides.source.format(), &path)?)?;
    Ok(format!("{merge}merged"))
}
