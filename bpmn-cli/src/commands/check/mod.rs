//! `bpmn check`: the problems of diagrams, their fixes and their picture.

mod excerpt;
mod json;
mod report;
mod text;

use std::path::{Path, PathBuf};

use bpmn::edit::Editor;
use bpmn::ir::{Model, Problem};
use bpmn::validate::Config;
use report::{Report, Style};

use super::batch::{Batch, kept_name};
use super::document::{self, Format, Source};
use super::picture::{self, PictureOptions};
use super::settings::{Settings, SettingsOptions};
use crate::failure::Failure;
use crate::{files, parallel};

#[derive(clap::Args)]
#[command(
    mut_group("destination", |group| group.required(false)),
    mut_arg("output", |it| it.help("A picture of the problems, as `.svg` or `.png`; with --fix, the fixed diagram")),
    mut_arg("out_dir", |it| it.help("With --fix, the folder for the fixed diagrams")),
    mut_arg("in_place", |it| it.help("With --fix, overwrite each input that was fixed")),
)]
pub(crate) struct Arguments {
    #[command(flatten)]
    batch: Batch,
    /// How to print the problems
    #[arg(long, value_enum, default_value_t = Style::Text)]
    format: Style,
    /// Exit with 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Apply each fix that has no alternative, and list what remains
    #[arg(long)]
    fix: bool,
    #[command(flatten)]
    settings: SettingsOptions,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments { batch, format, deny_warnings, fix, settings } = arguments;
    // Bad usage and bad settings stop the run before anything is written.
    let picture = arguments.picture()?;
    let settings: Vec<_> = batch.files.iter().map(|file| settings.for_file(file)).collect::<Result<_, _>>()?;
    let is_output_taken = arguments.is_output_taken();
    if is_output_taken && *format == Style::Json {
        return Err(Failure::input("standard output cannot take both the JSON and a file; name a file with -o"));
    }
    let outputs: Vec<PathBuf> =
        if *fix { batch.jobs(output_name)?.into_iter().map(|(_, output)| output).collect() } else { Vec::new() };

    let jobs: Vec<_> = (batch.files.iter().zip(&settings).enumerate())
        .map(|(index, (input, settings))| Job { input, output: outputs.get(index).map(PathBuf::as_path), settings })
        .collect();

    let mut report = Report::new(*format, is_output_taken);
    parallel::each(&jobs, Job::check, |job, checked| {
        let Checked { model, fixes, problems } = match checked {
            Ok(checked) => checked,
            // A file that is not there is a mistake in the command, which no setting excuses.
            Err((file, Config::UNREADABLE, _)) if job.settings.ignores_unreadable && file.is_file() => {
                report.ignored();
                return Ok(());
            }
            Err((file, rule, failure)) => {
                report.failure(file, rule, &failure);
                return Ok(());
            }
        };
        report.fixed(job.input, &fixes)?;
        let denies_warnings = *deny_warnings || job.settings.denies_warnings;
        report.problems(job.output.unwrap_or(job.input), &model, &problems, denies_warnings)?;
        if let Some((path, format)) = picture
            && let Err(failure) = draw(&model, &problems, path, format)
        {
            report.failure(path, "unwritable", &failure);
        }
        Ok(())
    })?;
    report.finish()
}

struct Job<'j> {
    input: &'j Path,
    /// Where the fixed diagram goes, if it is to be fixed.
    output: Option<&'j Path>,
    settings: &'j Settings,
}

struct Checked {
    model: Model,
    /// The titles of those that were applied.
    fixes: Vec<String>,
    problems: Vec<Problem>,
}

impl<'j> Job<'j> {
    /// A failure comes with its file, and the rule that it is reported under.
    fn check(&self) -> Result<Checked, (&'j Path, &'static str, Failure)> {
        let (model, mut source) =
            document::open(self.input).map_err(|failure| (self.input, Config::UNREADABLE, failure))?;
        let (model, fixes) = match self.output {
            Some(output) => fixed(self.settings.options.editor(model), &mut source, self.input, output)
                .map_err(|failure| (output, "unwritable", failure))?,
            None => (model, Vec::new()),
        };
        let editor = self.settings.options.editor(model);
        let mut problems = editor.check_with_fixes();
        problems.sort_by_key(|problem| (problem.position(), problem.culprit()));
        Ok(Checked { model: editor.into_model(), fixes, problems })
    }
}

impl Arguments {
    /// The picture that is asked for, once it is clear that the flags go together.
    fn picture(&self) -> Result<Option<(&Path, Format)>, Failure> {
        let Batch { files: inputs, output, out_dir, in_place } = &self.batch;
        let (output, has_folder) = (output.as_deref(), out_dir.is_some() || *in_place);
        let named = output.map(Format::named_by).transpose()?.flatten();
        let usage = match output {
            _ if inputs.iter().filter(|input| files::is_standard_stream(input)).count() > 1 => {
                "only one diagram can come from standard input"
            }
            None if self.fix && !has_folder => {
                "--fix needs a place for the result: --in-place, -o OUT or --out-dir DIR"
            }
            _ if self.fix && named.is_some_and(Format::is_picture) => {
                "with --fix, -o takes the fixed diagram; name a `.bpmn` or `.json` file"
            }
            _ if self.fix => return Ok(None),
            None if has_folder => "--in-place and --out-dir are for fixed diagrams; add --fix",
            None => return Ok(None),
            Some(_) if inputs.len() > 1 => "-o takes the picture of one file; check them one at a time",
            Some(path) => {
                let usage = "the problems are written as a picture; name a `.svg` or `.png` file, or add --fix";
                return Ok(Some((path, picture::format_of(path, usage)?)));
            }
        };
        Err(Failure::input(usage))
    }

    /// Whether a diagram or a picture goes to standard output.
    fn is_output_taken(&self) -> bool {
        let overwritten = self.batch.files.iter().filter(|_| self.batch.in_place);
        self.batch.output.iter().chain(overwritten).any(|path| files::is_standard_stream(path))
    }
}

/// An outline stays one in a folder of results.
fn output_name(input: &Path) -> PathBuf {
    kept_name(
        input,
        Format::named_by(input).ok().flatten().filter(|format| !format.is_picture()).unwrap_or(Format::Bpmn),
    )
}

/// Fixes a diagram and writes it. Returns it as read back, so that positions are those in the output, and the titles.
fn fixed(
    mut editor: Editor,
    source: &mut Source,
    input: &Path,
    output: &Path,
) -> Result<(Model, Vec<String>), Failure> {
    let (fixes, _) = editor.fix_all().map_err(|error| files::fault(input, error))?;
    if fixes.is_empty() && input == output && !files::is_standard_stream(output) {
        return Ok((editor.into_model(), Vec::new()));
    }
    let bytes = source.encode(editor.model(), Format::named_by(output)?.unwrap_or(source.format()), output)?;
    let (model, _) = document::parse(output, bytes.clone())?;
    source.seen.write(output, &bytes)?;
    Ok((model, fixes.iter().map(|fix| fix.title().to_owned()).collect()))
}

fn draw(model: &Model, problems: &[Problem], path: &Path, format: Format) -> Result<(), Failure> {
    let options = PictureOptions::default();
    let picture = bpmn::problems_picture(model, problems, &options.renderer());
    options.write(&picture.map_err(|error| files::fault(path, error))?, format, path)
}

#[cfg(test)]
mod tests {
    use bpmn::ir::{Check, Fix, Severity};
    use serde_json::json;

    use super::*;

    struct NoDraft;

    impl Check for NoDraft {
        fn check(&self, model: &Model) -> Vec<Problem> {
            model.with_id("draft").map(|draft| Problem::new("draft", Severity::Error, draft, "it is a draft")).collect()
        }

        fn fixes(&self, _: &Model, _: &Problem) -> Vec<Fix> {
            vec![Fix::new("delete it").with_operation("delete_element", json!({"element_id": "draft"}))]
        }
    }

    #[test]
    fn what_remains_after_a_fix_has_its_place_in_the_output() {
        let folder = tempfile::TempDir::new().unwrap();
        let path = folder.path().join("a.bpmn");
        let xml = "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'><process id='p'>
            <task id='draft'/>
            <task id='kept'/>
        </process></definitions>";
        std::fs::write(&path, xml).unwrap();
        let (model, mut source) = document::open(&path).unwrap();
        let (model, titles) = fixed(Editor::new(model).with_check(NoDraft), &mut source, &path, &path).unwrap();
        assert_eq!(titles, ["delete it"]);
        assert_eq!(model.find("kept").unwrap().position().unwrap().line(), 2);
        assert_eq!(std::fs::read_to_string(&path).unwrap(), xml.replace("<task id='draft'/>\n            ", ""));
    }
}
