//! `bpmn check`: the problems of diagrams, their fixes and their picture.

mod excerpt;
mod known;
mod report;
mod text;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bpmn::edit::Editor;
use bpmn::ir::{Model, Problem};
use bpmn::project::{Exports, Index, ProjectRules};
use bpmn::validate::Config;
use known::{BaselineOptions, Known};
use report::{Report, Style};

use super::batch::{Batch, kept_name};
use super::document::{self, Format, Source};
use super::picture::{self, PictureOptions};
use super::settings::{Settings, SettingsOptions};
use crate::failure::Failure;
use crate::files::{self, Inputs};
use crate::parallel;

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
    baseline: BaselineOptions,
    #[command(flatten)]
    settings: SettingsOptions,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments { batch, format, deny_warnings, fix, baseline, settings } = arguments;
    // Bad usage and bad settings stop the run before anything is written.
    let (inputs, settings) = (batch.inputs()?, settings.for_check());
    let picture = arguments.picture(&inputs)?;
    let resources: Vec<_> = inputs.resources.iter().map(|path| (path, super::project::resource(path))).collect();
    let is_excused = |path: &Path| settings.for_file(path).is_ok_and(|settings| settings.ignores_unreadable);
    let settings: Vec<_> =
        inputs.diagrams.iter().map(|input| settings.for_file(&input.path)).collect::<Result<_, _>>()?;
    let is_output_taken = arguments.is_output_taken();
    if is_output_taken && *format != Style::Text {
        return Err(Failure::input("standard output cannot take both the JSON and a file; name a file with -o"));
    }
    let outputs: Vec<PathBuf> = if *fix {
        batch.jobs(&inputs, output_name)?.into_iter().map(|(_, output)| output).collect()
    } else {
        Vec::new()
    };

    let mut report = Report::new(*format, is_output_taken, Known::of(baseline)?);
    let mut exports = Vec::new();
    for (path, resource) in resources {
        match resource {
            Ok(resource) => exports.push((files::name(path), resource)),
            Err(_) if is_excused(path) => report.ignored(),
            Err(failure) => report.failure(path, Config::UNREADABLE, &failure),
        }
    }
    let index = inputs.has_folder.then(|| index(&inputs, exports)).transpose()?;
    let jobs: Vec<_> = (inputs.diagrams.iter().zip(&settings).enumerate())
        .map(|(at, (input, settings))| Job {
            input: &input.path,
            output: outputs.get(at).map(PathBuf::as_path),
            settings,
            index: index.as_ref(),
        })
        .collect();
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
        report.problems(job.output.unwrap_or(job.input), &model, problems.clone(), denies_warnings)?;
        if let Some((path, format)) = picture
            && let Err(failure) = draw(&model, &problems, path, format)
        {
            report.failure(path, "unwritable", &failure);
        }
        Ok(())
    })?;
    report.finish()
}

/// Reads the diagrams a first time, for what they offer each other. Keeping their models would take memory for all at once.
fn index(inputs: &Inputs, mut exports: Vec<(String, Exports)>) -> Result<Arc<Index>, Failure> {
    let read = |input: &files::Input| {
        input.path.is_file().then(|| Some(Exports::of(&document::read(&input.path).ok()?))).flatten()
    };
    parallel::each(&inputs.diagrams, read, |input, found| {
        exports.extend(found.map(|found| (files::name(&input.path), found)));
        Ok(())
    })?;
    Ok(Arc::new(exports.into_iter().collect()))
}

struct Job<'j> {
    input: &'j Path,
    /// Where the fixed diagram goes, if it is to be fixed.
    output: Option<&'j Path>,
    settings: &'j Settings,
    /// The project, if a folder is checked.
    index: Option<&'j Arc<Index>>,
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
        let rules =
            self.index.map(|index| ProjectRules::new(index.clone(), files::name(self.input), &self.settings.options));
        let editor = rules.into_iter().fold(self.settings.options.editor(model), Editor::with_check);
        let mut problems = editor.check_with_fixes();
        problems.sort_by_key(|problem| (problem.position(), problem.culprit()));
        Ok(Checked { model: editor.into_model(), fixes, problems })
    }
}

impl Arguments {
    /// The picture that is asked for, once it is clear that the flags go together.
    fn picture(&self, found: &Inputs) -> Result<Option<(&Path, Format)>, Failure> {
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
            Some(_) if found.diagrams.len() > 1 => "-o takes the picture of one file; check them one at a time",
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
