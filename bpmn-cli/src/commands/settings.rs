//! Which `bpmn.toml` holds for a diagram, and the options that follow from it.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use bpmn::api::Options;
use bpmn::engines::Engine;
use bpmn::validate::Config;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::failure::Failure;
use crate::files;
use crate::limits::options;

#[derive(Default, clap::Args)]
pub(super) struct SettingsOptions {
    /// The settings for checks [default: the nearest bpmn.toml in the diagram's folder or above]
    #[arg(long, env = "BPMN_CONFIG", value_name = "FILE")]
    config: Option<OsString>,
    /// Silence these rules for this run
    #[arg(long, value_name = "RULE,...", value_delimiter = ',')]
    ignore: Vec<String>,
    /// The engine that the diagram is for; what it would refuse is an error [default: `engine` in bpmn.toml]
    #[arg(long, value_name = "NAME", value_parser = engine_parser())]
    engine: Option<Engine>,
}

fn engine_parser() -> impl TypedValueParser<Value = Engine> {
    PossibleValuesParser::new(Engine::CHECKED.iter().map(|engine| engine.name())).try_map(|name| name.parse())
}

/// The settings that hold for one diagram.
pub(super) struct Settings {
    pub(super) options: Options,
    pub(super) denies_warnings: bool,
    pub(super) ignores_unreadable: bool,
}

impl SettingsOptions {
    /// The settings for a diagram. For standard input, the search starts in the current folder.
    pub(super) fn for_file(&self, diagram: &Path) -> Result<Settings, Failure> {
        let folder = folder_of(diagram);
        let nearest = || folder.as_ref()?.ancestors().map(|up| up.join("bpmn.toml")).find(|path| path.is_file());
        // An empty variable is one that is not set.
        let path = self.config.as_ref().filter(|named| !named.is_empty()).map(PathBuf::from).or_else(nearest);
        let config = path.as_deref().map(read).transpose()?.unwrap_or_default();
        let name = diagram.file_name().filter(|_| !files::is_standard_stream(diagram));
        let relative = match (path.as_deref().and_then(folder_of), folder, name) {
            (Some(base), Some(folder), Some(name)) => relative_path(&base, &folder).join(name),
            _ => PathBuf::new(),
        };
        let config = self.ignore.iter().fold(config, Config::ignoring);
        let options = options().with_config(&config, &relative);
        let options = options.map_err(|error| Failure::input(format_args!("--ignore: {error}")))?;
        let engine = self.engine.or(options.engine());
        Ok(Settings {
            options: options.with_engine(engine),
            denies_warnings: config.denies_warnings(),
            ignores_unreadable: config.ignores_unreadable(&relative),
        })
    }
}

/// Reads a `bpmn.toml` and tries it, so that its faults are reported under its name.
fn read(path: &Path) -> Result<Config, Failure> {
    if files::is_standard_stream(path) {
        return Err(Failure::input("the settings cannot come from standard input; name a file"));
    }
    let config = Config::parse(&files::read_text(path)?).map_err(|error| files::fault(path, error))?;
    _ = options().with_config(&config, Path::new("")).map_err(|error| files::fault(path, error))?;
    Ok(config)
}

/// The folder with no links or `..` in its path, so that any spelling of a path gets the same settings.
fn folder_of(file: &Path) -> Option<PathBuf> {
    std::path::absolute(file).ok()?.parent()?.canonicalize().ok()
}

/// The relative path from one folder to another.
fn relative_path(from: &Path, to: &Path) -> PathBuf {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    from.components().skip(shared).map(|_| Component::ParentDir).chain(to.components().skip(shared)).collect()
}
