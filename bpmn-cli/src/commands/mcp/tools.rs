//! What each tool does.

use std::fs;
use std::path::{Path, PathBuf};

use bpmn::edit::{Editor, Operation, ReplaceProcess};
use bpmn::ir::outline::Outline;
use bpmn::ir::{Brief, Model, Problem, json};
use bpmn::layout::AutoLayout;
use bpmn::llm::Image;
use bpmn::render::{Color, Highlight, Renderer};
use rmcp::model::{ContentBlock, Tool};
use serde::Deserialize;
use serde_json::Value;

use super::folders::Folders;
use crate::commands::document::{self, Format, Source, extensions};
use crate::commands::edited;
use crate::commands::settings::SettingsOptions;
use crate::failure::Failure;
use crate::files;

/// The most bytes of a brief, and of the problems: about 6,000 tokens.
const BUDGET: usize = 20_000;

/// The longer side of a picture in pixels. Models scale larger ones down.
const PICTURE: f64 = 1568.0;

/// Those of all tools. Each tool's schema says which it takes.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    path: Option<String>,
    earlier: Option<String>,
    around: Option<Vec<String>>,
    highlight: Option<Vec<String>>,
    outline: Value,
    operations: Value,
    dry_run: Option<bool>,
    allow_problems: Option<bool>,
}

pub(super) fn call(folders: &mut Folders, tool: &Tool, arguments: Value) -> Result<ContentBlock, Failure> {
    let arguments: Arguments = json::decode(&arguments, &tool.schema_as_json_value()).map_err(Failure::input)?;
    let Some(path) = arguments.path.as_deref() else { return Ok(ContentBlock::text(folders.list())) };
    let path = folders.resolve(path)?;
    if tool.name == "create" {
        return with_folder_for(&path, || create(folders, &path, &arguments.outline)).map(ContentBlock::text);
    }
    let mut file = Opened::at(path)?;
    folders.note_if_new(&file.path, &file.bytes);
    let text = match &*tool.name {
        "read" => {
            let text = file.read(&arguments)?;
            folders.note(&file.path, &file.bytes);
            text
        }
        "check" => problems(&file.editor.check_with_fixes()),
        "diff" => {
            let path = folders.resolve(arguments.earlier.as_deref().unwrap_or_default())?;
            let bytes = files::read(&path)?;
            folders.note_if_new(&path, &bytes);
            let (earlier, _) = document::parse(&path, bytes)?;
            bpmn::edit::diff(&earlier, file.editor.model()).to_string()
        }
        "see" => return file.see(arguments),
        "layout" => file.lay_out(folders)?,
        _ => file.edit(folders, &arguments)?,
    };
    Ok(ContentBlock::text(text))
}

/// Makes the missing folders first, since settings are looked up from there, and takes them away if `write` fails.
fn with_folder_for(path: &Path, write: impl FnOnce() -> Result<String, Failure>) -> Result<String, Failure> {
    let missing: Vec<_> = path.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
    let made = missing.iter().rev().try_for_each(fs::create_dir);
    let written =
        made.map_err(|error| files::fault(path, format_args!("cannot be written: {error}"))).and_then(|()| write());
    if written.is_err() {
        for folder in missing {
            _ = fs::remove_dir(folder);
        }
    }
    written
}

fn create(folders: &mut Folders, path: &Path, outline: &Value) -> Result<String, Failure> {
    if path.exists() {
        return Err(files::fault(path, "exists; give another path, or use `edit` with `replace_process`"));
    }
    let outline = Outline::parse(&outline.to_string(), &extensions()).map_err(Failure::input)?;
    let mut editor = SettingsOptions::default().for_file(path)?.editor(Model::new());
    let outcome = editor.apply(&[ReplaceProcess::from(outline).into()])?;
    let bytes = Source::default().encode(editor.model(), Format::named_by(path)?.unwrap_or(Format::Bpmn), path)?;
    files::write(path, &bytes)?;
    folders.note(path, &bytes);
    let brief = Brief::of(editor.model(), editor.extensions()).map_err(Failure::input)?;
    Ok(brief.excerpt(&[], BUDGET) + &problems(outcome.report().problems()))
}

fn problems(problems: &[Problem]) -> String {
    let mut text = String::new();
    for (problem, told) in problems.iter().zip(0..) {
        if text.len() > BUDGET {
            return format!("{text}and {} more", problems.len() - told);
        }
        text += &format!("{}\n", problem.clone().with_fixes(Vec::new()));
        text.extend(
            problem.fixes().iter().map(|fix| format!("  fix, {}: {}\n", fix.title(), Value::from(fix.operations()))),
        );
    }
    if text.is_empty() { "no problems".into() } else { text }
}

struct Opened {
    path: PathBuf,
    bytes: Vec<u8>,
    editor: Editor,
    source: Source,
}

impl Opened {
    fn at(path: PathBuf) -> Result<Self, Failure> {
        let bytes = files::read(&path)?;
        let (model, source) = document::parse(&path, bytes.clone())?;
        Ok(Self { editor: SettingsOptions::default().for_file(&path)?.editor(model), path, bytes, source })
    }

    fn find(&self, ids: &Option<Vec<String>>) -> Result<Vec<bpmn::ir::Element<'_>>, Failure> {
        ids.iter().flatten().map(|id| self.editor.model().find(id).map_err(Failure::input)).collect()
    }

    fn read(&self, arguments: &Arguments) -> Result<String, Failure> {
        let model = self.editor.model();
        if arguments.outline == true {
            let (outline, _) = Outline::of(model, &extensions()).map_err(Failure::input)?;
            return serde_json::to_string(&outline).map_err(Failure::input);
        }
        let around: Vec<_> = self.find(&arguments.around)?.iter().map(|element| element.handle()).collect();
        let brief = Brief::of(model, &extensions()).map_err(Failure::input)?;
        Ok(brief.excerpt(&around, if around.is_empty() { BUDGET } else { BUDGET / 8 }))
    }

    fn see(&self, arguments: Arguments) -> Result<ContentBlock, Failure> {
        let ids = |given| Ok::<Vec<_>, Failure>(self.find(given)?.iter().filter_map(|element| element.id()).collect());
        let renderer = Renderer::new().with_extensions(extensions()).with_crop(ids(&arguments.around)?);
        let renderer = renderer.with_highlight(ids(&arguments.highlight)?, Highlight::tint(Color::BLUE));
        let picture = bpmn::picture(self.editor.model(), &renderer).map_err(Failure::input)?;
        let png = picture.png((PICTURE / picture.size().0.max(picture.size().1)).min(2.0)).map_err(Failure::input)?;
        Ok(ContentBlock::image(Image::new("image/png", png.bytes()).to_base64(), "image/png"))
    }

    fn edit(mut self, folders: &mut Folders, arguments: &Arguments) -> Result<String, Failure> {
        folders.require_unchanged(&self.path, &self.bytes)?;
        let batch = Operation::decode_batch(&arguments.operations, &extensions()).map_err(Failure::input)?;
        self.editor = self.editor.with_problems_allowed(arguments.allow_problems == Some(true));
        let report = edited::apply(&mut self.editor, self.source.format(), &batch)?;
        if arguments.dry_run == Some(true) {
            Ok(report + "Nothing was written.")
        } else {
            self.save(folders).map(|()| report)
        }
    }

    fn lay_out(&mut self, folders: &mut Folders) -> Result<String, Failure> {
        folders.require_unchanged(&self.path, &self.bytes)?;
        if self.source.format() == Format::Json {
            return Err(files::fault(&self.path, "is an outline, which holds no drawing"));
        }
        let report = self.editor.edit(|tx| AutoLayout::new().draw(tx))?.report().to_string();
        self.save(folders).map(|()| report)
    }

    fn save(&self, folders: &mut Folders) -> Result<(), Failure> {
        let bytes = self.source.encode(self.editor.model(), self.source.format(), &self.path)?;
        // A long edit leaves others time to write.
        folders.require_unchanged(&self.path, &files::read(&self.path)?)?;
        files::write(&self.path, &bytes)?;
        folders.note(&self.path, &bytes);
        Ok(())
    }
}
