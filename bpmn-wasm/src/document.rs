//! An open diagram.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use bpmn::agentic::{Compiler, Target, Trust};
use bpmn::edit::{Editor, Outcome};
use bpmn::ir::outline::Outline;
use bpmn::ir::{Brief, FlowNode, Model, json};
use bpmn::layout::AutoLayout;
use bpmn::render::Renderer;
use serde::Serialize;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::failure::Failure;
use crate::options::OpenOptions;
use crate::wire::{self, Changes, CompileOptions, TrustScore};
use crate::{extensions, markers};

pub(crate) type Json = Result<String, Failure>;

pub(crate) fn to_json(value: &impl Serialize) -> Json {
    Ok(serde_json::to_string(value)?)
}

fn renderer() -> Renderer {
    Renderer::new().with_extensions(extensions())
}

#[wasm_bindgen]
pub(crate) struct Document {
    editor: Editor,
    options: OpenOptions,
}

impl Document {
    fn of(model: Model, options: OpenOptions) -> Self {
        Self { editor: options.editor(model), options }
    }

    /// An editor on a copy, which refuses new errors whatever the host allows itself.
    pub(crate) fn trial(&self) -> Editor {
        self.options.editor(self.model().clone()).with_problems_allowed(false)
    }

    pub(crate) fn model(&self) -> &Model {
        self.editor.model()
    }

    fn edited(&self, outcome: &Outcome) -> Json {
        to_json(&wire::Outcome::of(outcome, self.model()))
    }

    fn stepped(&self, changes: Option<bpmn::ir::Changes>) -> Json {
        to_json(&changes.map(|changes| Changes::of(&changes, self.model())))
    }
}

#[wasm_bindgen]
impl Document {
    pub fn read(bytes: &[u8], options: &str) -> Result<Self, Failure> {
        let options = OpenOptions::parse(options)?;
        Ok(Self::of(options.reader().read(bytes)?, options))
    }

    pub fn parse(text: &str, options: &str) -> Result<Self, Failure> {
        let options = OpenOptions::parse(options)?;
        Ok(Self::of(options.reader().read_str(text)?, options))
    }

    pub fn build(outline: &str, options: &str) -> Result<Self, Failure> {
        let model = Outline::parse(outline, &extensions())?.to_model(&extensions())?;
        Ok(Self::of(bpmn::drawn(model, &extensions())?, OpenOptions::parse(options)?))
    }

    pub fn bytes(&self) -> Vec<u8> {
        bpmn::xml::write(self.model())
    }

    pub fn xml(&self) -> String {
        bpmn::xml::write_string(self.model())
    }

    pub fn fingerprint(&self) -> String {
        format!("{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(self.bytes()))
    }

    pub fn has_drawing(&self) -> bool {
        self.model().has_drawing()
    }

    pub fn outline(&self) -> Json {
        to_json(&Outline::of(self.model(), &extensions())?)
    }

    pub fn brief(&self) -> Result<String, Failure> {
        Ok(Brief::of(self.model(), &extensions())?.to_string())
    }

    pub fn apply(&mut self, batch: &str) -> Json {
        let outcome = self.editor.apply(&self.editor.parse_batch(batch)?)?;
        self.edited(&outcome)
    }

    pub fn undo(&mut self) -> Json {
        let changes = self.editor.undo();
        self.stepped(changes)
    }

    pub fn redo(&mut self) -> Json {
        let changes = self.editor.redo();
        self.stepped(changes)
    }

    pub fn check(&self, with_fixes: bool) -> Json {
        to_json(&if with_fixes { self.editor.check_with_fixes() } else { self.editor.check() })
    }

    pub fn fix_all(&mut self) -> Json {
        let (_, outcome) = self.editor.fix_all()?;
        self.edited(&outcome)
    }

    pub fn layout(&mut self) -> Json {
        let outcome = self.editor.edit(|tx| AutoLayout::new().draw(tx))?;
        self.edited(&outcome)
    }

    pub fn svg(&self) -> Result<String, Failure> {
        Ok(bpmn::picture(self.model(), &renderer())?.svg())
    }

    pub fn diff(&self, later: &Self) -> Json {
        to_json(&bpmn::edit::diff(self.model(), later.model()))
    }

    pub fn diff_svg(&self, later: &Self) -> Result<String, Failure> {
        let diff = bpmn::edit::diff(self.model(), later.model());
        Ok(bpmn::diff_picture(self.model(), later.model(), &diff, &renderer())?.svg())
    }

    pub fn markers(&self) -> Json {
        to_json(&markers::of(self.model()))
    }

    pub fn profile(&self, id: &str) -> Json {
        use bpmn::agentic::AgenticElement;
        to_json(&self.model().find(id)?.profile())
    }

    pub fn trust(&self) -> Json {
        let trust = Trust::of(self.model());
        let score = |node: FlowNode<'_>| {
            Some(TrustScore {
                id: node.id()?.to_owned(),
                trust: trust.at(*node)?,
                since_human: trust.since_human(*node)?,
            })
        };
        to_json(&self.model().all().filter_map(score).collect::<Vec<_>>())
    }

    /// The XML of the compiled model, and the notes.
    pub fn compile(&self, options: &str) -> Json {
        let options: CompileOptions = json::decode(&json::parse(options)?, &json::schema_of::<CompileOptions>())?;
        let target =
            if matches!(options.target, Some(wire::Target::Camunda8)) { Target::Camunda8 } else { Target::Plain };
        let compiler = options.rounds.into_iter().fold(Compiler::new().with_target(target), Compiler::with_rounds);
        let compiled = compiler.compile(self.model())?;
        to_json(&(bpmn::xml::write_string(compiled.model()), compiled.notes()))
    }
}
