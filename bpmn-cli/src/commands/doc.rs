//! `bpmn doc`: static pages for business readers.

use std::path::{Path, PathBuf};

use super::project::Loaded;
use super::settings::SettingsOptions;
use crate::failure::Failure;
use crate::files::{self, Inputs};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The folder with the diagrams
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The folder for the pages, which is created if need be
    #[arg(short, long, value_name = "DIR", default_value = "bpmn-doc")]
    out_dir: PathBuf,
    #[command(flatten)]
    settings: SettingsOptions,
}

pub(crate) fn run(Arguments { folder, out_dir, settings }: &Arguments) -> Result<(), Failure> {
    let inputs = Inputs::of(std::slice::from_ref(folder), None)?;
    let root = if folder.is_dir() { folder } else { folder.parent().unwrap_or(folder) };
    // Files that were found under `./` are named without it.
    let root = root.strip_prefix(".").ok().filter(|_| folder.is_dir()).unwrap_or(root);
    let loaded = Loaded::of(&inputs, root, settings)?;
    files::print(write(&loaded, |page| Ok(out_dir.join(page)))?)?;
    loaded.finish()
}

/// Writes each page where `place` says, and returns a line that tells where to start.
pub(super) fn write(loaded: &Loaded, place: impl Fn(&Path) -> Result<PathBuf, Failure>) -> Result<String, Failure> {
    let pages = loaded.project.pages();
    for (page, html) in &pages {
        let path = place(page.as_ref())?;
        files::create_folder_for(&path)?;
        files::write(&path, html.as_bytes())?;
    }
    Ok(format!("wrote {} pages; open {}\n", pages.len(), place("index.html".as_ref())?.display()))
}
