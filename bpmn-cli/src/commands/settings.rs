//! Which `bpmn.toml` holds for a diagram, and the editor that follows from it.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use bpmn::agentic::Agentic;
use bpmn::edit::Editor;
use bpmn::ir::{Check, Extension, Extensions, Model, Policy};
use bpmn::layout::AutoLayout;
use bpmn::validate::{Config, ConfigError, Rules, Soundness};

use super::document;
use crate::failure::Failure;
use crate::files;
use crate::limits::limits;

/// An error for each rule in the settings that no check of [`Settings::editor`] has.
fn unknown_rules(config: &Config) -> Vec<ConfigError> {
    let mut checks: Vec<Box<dyn Check>> = vec![Box::new(Rules::new()), Box::new(Soundness::new())];
    checks.extend(document::extensions().iter().flat_map(Extension::checks));
    config.unknown_rules(checks.iter().flat_map(|check| check.rules()))
}

fn extensions(config: &Config) -> Result<Extensions, String> {
    config.extensions().try_fold(document::extensions(), |extensions, (key, settings)| match key {
        "agentic" => match serde_json::from_value::<Agentic>(settings.clone().into()) {
            Ok(agentic) => Ok(extensions.with(agentic)),
            Err(error) => {
                Err(format!("[extensions.agentic]: {}", error.to_string().replace("unknown field", "unknown key")))
            }
        },
        _ => Err(format!("there is no extension `{key}`; the only one is `agentic`")),
    })
}

#[derive(Default, clap::Args)]
pub(super) struct SettingsOptions {
    /// The settings for checks [default: the nearest bpmn.toml in the diagram's folder or above]
    #[arg(long, env = "BPMN_CONFIG", value_name = "FILE")]
    config: Option<OsString>,
    /// Silence these rules for this run
    #[arg(long, value_name = "RULE,...", value_delimiter = ',')]
    ignore: Vec<String>,
}

/// What holds for one diagram.
pub(super) struct Settings {
    pub(super) config: Config,
    policy: Policy,
    extensions: Extensions,
}

impl Settings {
    pub(super) fn editor(&self, model: Model) -> Editor {
        let soundness = self.config.budget().into_iter().fold(Soundness::new(), Soundness::with_budget);
        Editor::new(model)
            .with_check(Rules::new())
            .with_check(soundness)
            .with_layout(AutoLayout::new())
            .with_max_operations(limits().max_operations)
            .with_extensions(self.extensions.clone())
            .with_policy(self.policy.clone())
    }
}

impl SettingsOptions {
    /// The settings for a diagram. For standard input, the search starts in the current folder.
    pub(super) fn for_file(&self, diagram: &Path) -> Result<Settings, Failure> {
        let folder = folder_of(diagram);
        let nearest = || folder.as_ref()?.ancestors().map(|up| up.join("bpmn.toml")).find(|path| path.is_file());
        // An empty variable is one that is not set.
        let path = self.config.as_ref().filter(|named| !named.is_empty()).map(PathBuf::from).or_else(nearest);
        let config =
            self.ignore.iter().fold(path.as_deref().map(read).transpose()?.unwrap_or_default(), Config::ignoring);
        if let Some(error) = unknown_rules(&config).first() {
            return Err(Failure::input(format_args!("--ignore: {error}")));
        }
        let name = diagram.file_name().filter(|_| !files::is_standard_stream(diagram));
        let policy = match (path.as_deref().and_then(folder_of), folder, name) {
            (Some(base), Some(folder), Some(name)) => config.policy_for(way(&base, &folder).join(name)),
            _ => config.policy(),
        };
        let extensions =
            extensions(&config).map_err(|cause| files::fault(path.as_deref().unwrap_or(diagram), cause))?;
        Ok(Settings { config, policy, extensions })
    }
}

fn read(path: &Path) -> Result<Config, Failure> {
    if files::is_standard_stream(path) {
        return Err(Failure::input("the settings cannot come from standard input; name a file"));
    }
    let config = Config::parse(&files::read_text(path)?).map_err(|error| files::fault(path, error))?;
    let unknown: Vec<_> = unknown_rules(&config).iter().map(ToString::to_string).collect();
    if unknown.is_empty() { Ok(config) } else { Err(files::fault(path, unknown.join("\n  "))) }
}

/// The folder with no links or `..` in its path, so that any spelling of a path gets the same settings.
fn folder_of(file: &Path) -> Option<PathBuf> {
    std::path::absolute(file).ok()?.parent()?.canonicalize().ok()
}

/// The relative path from one folder to another.
fn way(from: &Path, to: &Path) -> PathBuf {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    from.components().skip(shared).map(|_| Component::ParentDir).chain(to.components().skip(shared)).collect()
}
