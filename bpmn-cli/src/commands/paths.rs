//! `bpmn paths`: runs that together take every flow.

use std::path::PathBuf;

use bpmn::render::Picture;
use bpmn::tokens::Explorer;

use super::document::Format;
use super::find::Style;
use super::step::{read_process, report, write_picture};
use crate::failure::Failure;
use crate::files;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The diagram to list the paths of
    file: PathBuf,
    /// How to print the paths
    #[arg(long, value_enum, default_value_t = Style::Text)]
    format: Style,
    /// Also draw all paths in one `.svg` or `.png`
    #[arg(short, long, value_name = "PICTURE")]
    output: Option<PathBuf>,
    /// Also draw each path as `path-NUMBER.svg` in this folder
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Draw those as PNG
    #[arg(long, requires = "out_dir")]
    png: bool,
    /// The most states to visit on the way to each flow
    #[arg(long, value_name = "STATES", default_value_t = Explorer::BUDGET)]
    budget: usize,
}

pub(crate) fn run(Arguments { file, format, output, out_dir, png, budget }: &Arguments) -> Result<(), Failure> {
    let model = read_process(file)?;
    let paths = Explorer::new(&model).with_budget(*budget).paths();
    let numbered = || paths.paths().iter().zip(1u32..);
    if let Some(folder) = out_dir {
        let extension = if *png { Format::Png } else { Format::Svg }.extension();
        for (path, number) in numbered() {
            let file = folder.join(format!("path-{number}.{extension}"));
            files::create_folder_for(&file)?;
            write_picture(&file, |renderer| bpmn::path_picture(&model, path, &format!("Path {number}"), renderer))?;
        }
    }
    report(&paths, *format, output.as_deref(), |renderer| {
        let parts = numbered()
            .map(|(path, number)| Ok(("", bpmn::path_picture(&model, path, &format!("Path {number}"), renderer)?)));
        Ok(Picture::stack(parts.collect::<Result<Vec<_>, _>>()?))
    })
}
