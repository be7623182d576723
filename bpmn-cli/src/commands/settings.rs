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

#[derive(Clone, Default, clap::Args)]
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
    /// Whether a `.bpmnlintrc` counts, as it does for a check and not for an edit.
    #[arg(skip)]
    is_for_check: bool,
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
    /// The options for a check that has no flags.
    pub(super) fn for_engine(engine: Option<Engine>) -> Self {
        Self { engine, ..Self::default() }.for_check()
    }

    pub(super) fn for_check(&self) -> Self {
        Self { is_for_check: true, ..self.clone() }
    }

    /// The settings for a diagram. For standard input, the search starts in the current folder.
    pub(super) fn for_file(&self, diagram: &Path) -> Result<Settings, Failure> {
        let folder = folder_of(diagram);
        let nearest = |name| folder.as_ref()?.ancestors().map(|up| up.join(name)).find(|path| path.is_file());
        // An empty variable is one that is not set.
        let path =
            self.config.as_ref().filter(|named| !named.is_empty()).map(PathBuf::from).or_else(|| nearest("bpmn.toml"));
        let mut config = path.as_deref().map(read).transpose()?.unwrap_or_default();
        if let Some(rc) = (self.is_for_check && config.reads_bpmnlintrc()).then(|| nearest(".bpmnlintrc")).flatten() {
            config = config.with_bpmnlintrc(&files::read_text(&rc)?).map_err(|error| files::fault(&rc, error))?;
        }
        let relative = path.as_deref().map(|path| path_from(path, diagram)).unwrap_or_default();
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

/// The path of a diagram from the folder of another file. It is empty for standard input.
pub(super) fn path_from(file: &Path, diagram: &Path) -> PathBuf {
    let name = diagram.file_name().filter(|_| !files::is_standard_stream(diagram));
    let (Some(from), Some(to), Some(name)) = (folder_of(file), folder_of(diagram), name) else { return PathBuf::new() };
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let folders = from.components().skip(shared).map(|_| Component::ParentDir).chain(to.components().skip(shared));
    folders.collect::<PathBuf>().join(name)
}
