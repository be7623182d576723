//! `bpmn merge`: the changes that two sides made to one diagram.

use std::path::{Path, PathBuf};

use bpmn::api::{Document, Options};
use bpmn::edit::{Choice, Choices, Merge};
use bpmn::ir::Model;

use super::document::{self, Format, Source};
use super::find::Style;
use super::picture::{self, PictureOptions};
use super::settings::SettingsOptions;
use crate::failure::Failure;
use crate::files;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The diagram that both sides started from
    base: PathBuf,
    /// Our version
    ours: PathBuf,
    /// Their version
    theirs: PathBuf,
    /// Where to write the result, which may be OURS
    #[arg(short, long, value_name = "OUT", required_unless_present = "dry_run")]
    output: Option<PathBuf>,
    /// Report the conflicts, and write no diagram
    #[arg(long)]
    dry_run: bool,
    /// The file's path in its repository, for its settings and in messages, as git's driver gives it
    #[arg(long, value_name = "PATH")]
    path: Option<PathBuf>,
    #[command(flatten)]
    merging: Merging,
}

/// What `merge` and `git resolve` share.
#[derive(clap::Args)]
pub(super) struct Merging {
    /// Resolve a conflict with ours, theirs or both; without a name, all that are not named
    #[arg(long, value_name = "[NAME=]SIDE", value_parser = choice)]
    take: Vec<(Option<String>, Choice)>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t = Style::Text)]
    format: Style,
    /// Also write base, ours and theirs with the conflicts marked, as `.svg` or `.png`
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingsOptions,
}

pub(super) fn choice(text: &str) -> Result<(Option<String>, Choice), bpmn::ir::ModelError> {
    let (name, side) = text.rsplit_once('=').map_or((None, text), |(name, side)| (Some(name.to_owned()), side));
    Ok((name, side.parse()?))
}

pub(super) fn choices(taken: &[(Option<String>, Choice)]) -> Choices {
    taken.iter().fold(Choices::new(), |all, (name, choice)| match name {
        Some(name) => all.with(name, *choice),
        None => all.with_others(*choice),
    })
}

/// The three versions of a diagram.
pub(super) struct Sides {
    base: Model,
    ours: Document,
    theirs: Model,
    /// Where ours came from.
    pub(super) source: Source,
}

impl Sides {
    pub(super) fn new(base: Model, (ours, source): (Model, Source), theirs: Model, options: Options) -> Self {
        Self { base, ours: Document::new(ours, options), theirs, source }
    }

    pub(super) fn merge(&self, choices: &Choices) -> Result<Merge, Failure> {
        Ok(self.ours.merge(&self.base, &self.theirs, choices)?)
    }
}

impl Merging {
    pub(super) fn options(&self, path: &Path) -> Result<Options, Failure> {
        Ok(self.settings.for_file(path)?.options)
    }

    /// Merges as the flags say, and writes the picture if one is asked for.
    pub(super) fn merge(&self, sides: &Sides) -> Result<Merge, Failure> {
        let merge = sides.merge(&choices(&self.take))?;
        if let Some(path) = &self.picture {
            let format =
                picture::format_of(path, "the conflicts are written as a picture; name a `.svg` or `.png` file")?;
            let (options, models) = (PictureOptions::default(), [&sides.base, sides.ours.model(), &sides.theirs]);
            let picture = bpmn::merge_picture(models, &merge, &options.renderer());
            options.write(&picture.map_err(|error| files::fault(path, error))?, format, path)?;
        }
        Ok(merge)
    }

    /// Prints the report, and fails if a conflict is open. `command` is how to go on.
    pub(super) fn report(&self, merge: &Merge, output: &Path, command: &str) -> Result<(), Failure> {
        let words = match self.format {
            Style::Json => serde_json::to_string_pretty(merge).map_err(Failure::input)? + "\n",
            Style::Text => format!("{merge}{}", advice(merge, command)),
        };
        if !words.is_empty() {
            files::print_beside(output, &words)?;
        }
        if merge.is_clean() { Ok(()) } else { Err(Failure::reported(1)) }
    }
}

fn advice(merge: &Merge, command: &str) -> String {
    let open: Vec<_> = merge.conflicts().iter().filter(|conflict| conflict.choice().is_none()).collect();
    let Some(first) = open.first() else { return String::new() };
    let sides = first.choices().iter().map(Choice::to_string).collect::<Vec<_>>().join(" or ");
    let count = if open.len() == 1 { "1 conflict".to_owned() } else { format!("{} conflicts", open.len()) };
    format!("{count}; all else is merged. To resolve, {command} --take {}=SIDE, with {sides} as SIDE.\n", first.name())
}

pub(crate) fn run(Arguments { base, ours, theirs, output, dry_run, path, merging }: &Arguments) -> Result<(), Failure> {
    if [base, ours, theirs].iter().filter(|side| files::is_standard_stream(side)).count() > 1 {
        return Err(Failure::input("only one of the three diagrams can come from standard input"));
    }
    let destination = output.as_deref().unwrap_or(ours);
    if !files::is_same(ours, destination) && [base, theirs].iter().any(|side| files::is_same(side, destination)) {
        return Err(files::fault(destination, "is the base or their version; only ours may be overwritten"));
    }
    let named = Format::named_by(destination)?;
    if named.is_some_and(Format::is_picture) {
        return Err(files::fault(destination, "-o takes the merged diagram; --picture draws the conflicts"));
    }
    // Git's copies have names that mean nothing to the user.
    let open = |side: &str, file: &Path| match path {
        Some(path) => {
            document::open(file).map_err(|failure| failure.in_file(format!("{} ({side})", path.display()).as_ref()))
        }
        None => document::open(file),
    };
    let (base, own, theirs) = (open("base", base)?.0, open("ours", ours)?, open("theirs", theirs)?.0);
    let mut sides = Sides::new(base, own, theirs, merging.options(path.as_ref().unwrap_or(ours))?);
    let merge = merging.merge(&sides)?;
    if !dry_run {
        let format = named.unwrap_or(sides.source.format());
        sides.source.write(merge.model(), format, destination)?;
    }
    let command = path
        .as_ref()
        .map_or("add".to_owned(), |path| format!("run: bpmn git resolve {}", super::git::quoted(&files::name(path))));
    merging.report(&merge, if *dry_run { "".as_ref() } else { destination }, &command)
}
