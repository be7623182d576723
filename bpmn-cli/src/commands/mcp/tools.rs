//! What each tool does.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bpmn::api::{Document, Options};
use bpmn::edit::{Operation, ReplaceProcess};
use bpmn::engines::Engine;
use bpmn::ir::outline::Outline;
use bpmn::ir::{Problem, json};
use bpmn::llm::Image;
use bpmn::render::{Fonts, Picture};
use rmcp::model::{ContentBlock, Tool};
use serde::Deserialize;
use serde_json::Value;

use super::folders::Folders;
use super::open_object;
use crate::commands::document::{self, Format, Source};
use crate::commands::edited;
use crate::commands::settings::SettingsOptions;
use crate::failure::Failure;
use crate::files;

/// The most bytes of a brief, and of the problems: about 6,000 tokens.
pub(super) const BUDGET: usize = 20_000;

/// The longer side of a picture in pixels. Models scale larger ones down.
const PICTURE: f64 = 1568.0;

/// The arguments of all tools. Each tool's schema says which of them it takes.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Arguments {
    pub(super) path: Option<String>,
    pub(super) earlier: Option<String>,
    around: Option<Vec<String>>,
    highlight: Option<Vec<String>>,
    outline: Value,
    operations: Value,
    pub(super) dry_run: Option<bool>,
    allow_problems: Option<bool>,
    pub(super) engine: Option<Engine>,
    topic: Option<String>,
    pub(super) base: Option<String>,
    pub(super) theirs: Option<String>,
    pub(super) take: Option<Vec<String>>,
    pub(super) query: Value,
    pub(super) change: Value,
    pub(super) output: Option<String>,
    pub(super) moves: Option<Vec<String>>,
    pub(super) step: Option<String>,
    pub(super) other: Option<String>,
    pub(super) draw: Option<usize>,
    pub(super) log: Option<String>,
    pub(super) options: Value,
    pub(super) picture: Option<bool>,
}

pub(super) fn call(folders: &mut Folders, tool: &Tool, arguments: Value) -> Result<ContentBlock, Failure> {
    let mut arguments: Arguments = json::decode(&arguments, &tool.schema_as_json_value()).map_err(Failure::input)?;
    [&mut arguments.outline, &mut arguments.query, &mut arguments.change, &mut arguments.options]
        .into_iter()
        .try_for_each(open_object::unpack)?;
    let operations = arguments.operations.as_array_mut().into_iter().flatten();
    operations.filter_map(|operation| operation.get_mut("arguments")).try_for_each(open_object::unpack)?;
    if tool.name == "reference" {
        return Ok(ContentBlock::text(super::catalogue::reference(arguments.topic.as_deref())));
    }
    if let Some(text) = super::project::call(folders, &tool.name, &arguments)? {
        return Ok(ContentBlock::text(text));
    }
    let Some(path) = arguments.path.as_deref() else { return Ok(ContentBlock::text(folders.list())) };
    let path = folders.resolve(path)?;
    if tool.name == "create" {
        return with_folder_for(&path, || create(folders, &path, &arguments)).map(ContentBlock::text);
    }
    let mut file = Opened::at(path, &arguments)?;
    folders.note_if_new(&file.path, &file.bytes);
    let text = match &*tool.name {
        "read" => {
            let text = file.read(&arguments)?;
            folders.note(&file.path, &file.bytes);
            text
        }
        "check" => {
            let options = SettingsOptions::for_engine(arguments.engine).for_file(&file.path)?.options;
            problems(&options.editor(file.document.model().clone()).check_with_fixes())
        }
        "diff" => {
            let path = folders.resolve(arguments.earlier.as_deref().unwrap_or_default())?;
            let bytes = files::read(&path)?;
            folders.note_if_new(&path, &bytes);
            let (earlier, _) = document::parse(&path, bytes)?;
            bpmn::edit::diff(&earlier, file.document.model()).to_string()
        }
        "see" => return file.see(arguments),
        name @ ("step" | "order" | "paths" | "replay") => {
            return super::runs::call(folders, name, (&file.path, &file.document), &arguments);
        }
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

fn create(folders: &mut Folders, path: &Path, arguments: &Arguments) -> Result<String, Failure> {
    if path.exists() {
        return Err(files::fault(path, "exists; give another path, or use `edit` with `replace_process`"));
    }
    let options = options_for(path, arguments)?;
    let outline = Outline::parse(&arguments.outline.to_string(), options.extensions()).map_err(Failure::input)?;
    let mut document = Document::blank(options);
    document.editor().apply(&[ReplaceProcess::from(outline).into()])?;
    let (notes, found) = document.finish()?;
    let bytes = Source::default().encode(document.model(), Format::named_by(path)?.unwrap_or(Format::Bpmn), path)?;
    folders.create(path, &bytes)?;
    let (brief, _) = document.brief(&[], Some(BUDGET))?;
    let notes: String = notes.iter().map(|note| format!("note: {note}\n")).collect();
    Ok(brief + &notes + &problems(&found))
}

fn options_for(path: &Path, arguments: &Arguments) -> Result<Options, Failure> {
    let options = SettingsOptions::default().for_file(path)?.options;
    let engine = arguments.engine.or(options.engine());
    Ok(options.with_engine(engine).with_problems_allowed(arguments.allow_problems == Some(true)))
}

fn problems(problems: &[Problem]) -> String {
    let mut text = String::new();
    for (problem, listed) in problems.iter().zip(0..) {
        if text.len() > BUDGET {
            return format!("{text}and {} more", problems.len() - listed);
        }
        text += &format!("{}\n", problem.clone().with_fixes(Vec::new()));
        text.extend(
            problem.fixes().iter().map(|fix| format!("  fix, {}: {}\n", fix.title(), Value::from(fix.operations()))),
        );
    }
    if text.is_empty() { "no problems".into() } else { text }
}

/// The system's fonts are read once for all pictures. Without files, none can be bad.
static FONTS: LazyLock<Fonts> = LazyLock::new(|| Fonts::of(Vec::new()).unwrap_or_default());

pub(super) fn image(picture: &Picture) -> Result<ContentBlock, Failure> {
    let scale = (PICTURE / picture.size().0.max(picture.size().1)).min(2.0);
    let png = picture.png_with(scale, &FONTS).map_err(Failure::input)?;
    Ok(ContentBlock::image(Image::new("image/png", png.bytes()).to_base64(), "image/png"))
}

struct Opened {
    path: PathBuf,
    bytes: Vec<u8>,
    document: Document,
    source: Source,
}

impl Opened {
    fn at(path: PathBuf, arguments: &Arguments) -> Result<Self, Failure> {
        let bytes = files::read(&path)?;
        let (model, source) = document::parse(&path, bytes.clone())?;
        let document = Document::new(model, options_for(&path, arguments)?);
        Ok(Self { path, bytes, document, source })
    }

    fn read(&self, arguments: &Arguments) -> Result<String, Failure> {
        let around = arguments.around.as_deref().unwrap_or_default();
        if arguments.outline == true {
            return super::outline::within_budget(&self.document, around);
        }
        Ok(self.document.brief_with_settings(around, Some(if around.is_empty() { BUDGET } else { BUDGET / 8 }))?.0)
    }

    fn see(&self, Arguments { around, highlight, .. }: Arguments) -> Result<ContentBlock, Failure> {
        image(&self.document.picture(&around.unwrap_or_default(), &highlight.unwrap_or_default())?)
    }

    fn edit(&mut self, folders: &mut Folders, arguments: &Arguments) -> Result<String, Failure> {
        folders.require_unchanged(&self.path, &self.bytes)?;
        let editor = self.document.editor();
        let batch = Operation::decode_batch(&arguments.operations, editor.extensions()).map_err(Failure::input)?;
        let report = edited::apply(editor, self.source.format(), &batch)?;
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
        let report = self.document.lay_out().map_err(Failure::refused)?.report().to_string();
        self.save(folders).map(|()| report)
    }

    fn save(&self, folders: &mut Folders) -> Result<(), Failure> {
        let bytes = self.source.encode(self.document.model(), self.source.format(), &self.path)?;
        folders.write(&self.path, &bytes)
    }
}
