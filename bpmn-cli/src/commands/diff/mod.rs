//! `bpmn diff`: how diagrams differ from their earlier versions.

mod versions;

use std::path::{Path, PathBuf};

use bpmn::ir::Model;
use bpmn::project::{FileDiff, FileStatus};
use versions::{Compared, Pair};
pub(super) use versions::{of_folders, read_version};

use super::picture::{self, PictureOptions};
use crate::failure::Failure;
use crate::{files, parallel};

#[derive(clap::Args)]
#[command(
    override_usage = "bpmn diff [OPTIONS] <OLD> <NEW>\n       bpmn diff [OPTIONS] <REVISION> [REVISION] [-- <PATH>...]"
)]
pub(crate) struct Arguments {
    /// The earlier diagram, folder or git revision, or a range such as main...HEAD
    old: PathBuf,
    /// The later one [default after a revision: the files on disk]
    new: Option<PathBuf>,
    /// With revisions, only these files and folders
    #[arg(last = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the differences
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Also write a picture of the differences, as `.svg` or `.png`
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Also write a picture for each diagram that differs, into this folder
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    out_dir: Option<PathBuf>,
    /// In Markdown, the address at which that folder will be published [default: its path]
    #[arg(long, value_name = "URL", requires = "out_dir")]
    base_url: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One sentence a line
    Text,
    /// Every difference with its kind and ids
    Json,
    /// A section for each diagram, with its picture, for a pull request
    Markdown,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments { old, new, paths, format, output, .. } = arguments;
    if files::is_standard_stream(old) && new.as_deref().is_some_and(files::is_standard_stream) {
        return Err(Failure::input("only one of the two diagrams can come from standard input"));
    }
    output.as_deref().map(picture_format).transpose()?;
    let pairs = match versions::of(old, new.as_deref(), paths)? {
        Compared::One(pair) => {
            let (diff, markdown) =
                arguments.compare(&pair, Path::new(&pair.names[1]).file_name().unwrap_or_default().as_ref())?;
            return match format {
                _ if output.as_deref().is_some_and(files::is_standard_stream) => Ok(()),
                Format::Text => files::print(diff.diff().to_string()),
                Format::Json => files::print_json(diff.diff()),
                Format::Markdown => files::print(markdown),
            };
        }
        Compared::Many(pairs) if output.is_some() && pairs.len() > 1 => {
            return Err(Failure::input("-o takes the picture of one diagram; use --out-dir for several"));
        }
        Compared::Many(pairs) => pairs,
    };
    // One file that cannot be read does not hide the changes to the others.
    let (mut all, mut has_failed) = (Vec::new(), false);
    parallel::each(
        &pairs,
        |pair| arguments.compare(pair, pair.names[1].as_ref()),
        |pair, compared| {
            match compared {
                Ok(compared) => all.extend(is_news(pair, &compared.0).then_some(compared)),
                Err(failure) => (_, has_failed) = (failure.report(), true),
            }
            Ok(())
        },
    )?;
    let (diffs, sections): (Vec<_>, Vec<_>) = all.into_iter().unzip();
    match format {
        _ if output.as_deref().is_some_and(files::is_standard_stream) => {}
        Format::Json => files::print_json(&diffs)?,
        _ if diffs.is_empty() => files::print(if has_failed { "" } else { "no differences\n" })?,
        Format::Text => files::print(diffs.iter().map(FileDiff::to_string).collect::<String>())?,
        Format::Markdown => files::print(sections.join("\n"))?,
    }
    if has_failed { Err(Failure::reported(2)) } else { Ok(()) }
}

fn picture_format(path: &Path) -> Result<super::document::Format, Failure> {
    picture::format_of(path, "the differences are written as a picture; name a `.svg` or `.png` file")
}

/// Whether a file is worth listing among many.
pub(super) fn is_news(pair: &Pair, diff: &FileDiff) -> bool {
    !diff.diff().is_empty() || diff.status() != FileStatus::Changed || pair.names[0] != pair.names[1]
}

pub(super) fn compare(pair: &Pair) -> Result<(FileDiff, [Option<Model>; 2]), Failure> {
    let (old, new) = (pair.versions[0].read()?, pair.versions[1].read()?);
    Ok((FileDiff::of(&pair.names[1], old.as_ref(), new.as_ref()).with_old_file(&pair.names[0]), [old, new]))
}

impl Arguments {
    /// Compares a pair and writes its picture, which in a folder is named after `name`. Returns its Markdown too.
    fn compare(&self, pair: &Pair, name: &Path) -> Result<(FileDiff, String), Failure> {
        let (diff, models) = compare(pair)?;
        // Code hosts show a PNG in a comment, and not always an SVG.
        let name = format!("{}.png", files::name(name));
        let is_shown = !diff.diff().is_empty() || diff.status() != FileStatus::Changed;
        let path = self.output.clone().or(self.out_dir.as_ref().filter(|_| is_shown).map(|folder| folder.join(&name)));
        if let Some(path) = &path {
            let options = PictureOptions::default();
            let picture = match &models {
                [Some(old), Some(new)] => bpmn::diff_picture(old, new, diff.diff(), &options.renderer()),
                [old, new] => {
                    bpmn::picture(old.as_ref().or(new.as_ref()).unwrap_or(&Model::new()), &options.renderer())
                }
            };
            if self.out_dir.is_some() {
                files::create_folder_for(path)?;
            }
            options.write(&picture.map_err(|error| files::fault(path, error))?, picture_format(path)?, path)?;
        }
        let markdown = match &self.base_url {
            Some(url) => diff.markdown(&format!("{}/", url.trim_end_matches('/')), path.and(Some(name.as_str()))),
            None => diff.markdown("", path.as_deref().map(files::name).as_deref()),
        };
        Ok((diff, markdown))
    }
}
