//! The requests about human-agentic workflows.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Document, Error, ErrorKind};
use crate::agentic::{self, Agentic, CompileError, Compiler, Trust};
use crate::ir::{FlowNode, Model, Problem, Severity};

impl Document {
    /// Uses `compiler` to make a copy of this diagram in which the annotations for AI agents are turned into plain
    /// executable BPMN. Returns the copy and its validation errors, which may keep a process engine from running it.
    ///
    /// # Errors
    /// As for [`Compiler::compile`].
    pub fn compile(&self, compiler: &Compiler) -> Result<(agentic::Compiled, Vec<Problem>), Error> {
        let compiled = compiler.compile(self.model())?;
        let mut errors = crate::editor(compiled.model().clone()).check();
        errors.retain(|problem| problem.severity() == Severity::Error);
        Ok((compiled, errors))
    }
}

impl From<CompileError> for Error {
    fn from(error: CompileError) -> Self {
        let problems = match &error {
            CompileError::Problems(problems) | CompileError::Undeployable(problems) => &problems[..],
            _ => &[],
        };
        Self::new(ErrorKind::Refused, &error).with_problems(problems)
    }
}

pub(super) fn configured(settings: &Map<String, Value>) -> Result<Agentic, Error> {
    serde_json::from_value(settings.clone().into()).map_err(|error| {
        let cause = error.to_string().replace("unknown field", "unknown key");
        Error::new(ErrorKind::Malformed, format_args!("[extensions.agentic]: {cause}"))
    })
}

/// How far the work of agents can be trusted once a node is done, from 0 to 100.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct TrustScore {
    id: String,
    trust: u8,
    /// The score that counts only what agents did since a human last took part.
    since_human: u8,
}

pub(super) fn trust(model: &Model) -> Vec<TrustScore> {
    let trust = Trust::of(model);
    let score = |node: FlowNode<'_>| {
        Some(TrustScore { id: node.id()?.to_owned(), trust: trust.at(*node)?, since_human: trust.since_human(*node)? })
    };
    model.all().filter_map(score).collect()
}

/// How an agentic model is compiled.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CompileOptions {
    target: Option<Target>,
    /// The most results that one agent gives in a reflection or a debate.
    rounds: Option<u32>,
}

/// The engine to compile for.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Target {
    Plain,
    Camunda8,
    Camunda7,
    Operaton,
    Flowable,
}

/// An agentic diagram as plain executable BPMN.
#[derive(Serialize, JsonSchema)]
pub(super) struct Compiled {
    xml: String,
    /// What its user should know.
    notes: Vec<String>,
    /// The errors that the checks find in it, which may keep it from running.
    problems: Vec<Problem>,
}

impl CompileOptions {
    pub(super) fn compile(&self, document: &Document) -> Result<Compiled, Error> {
        let mut compiler = Compiler::new().with_target(match self.target {
            Some(Target::Camunda8) => agentic::Target::Camunda8,
            Some(Target::Camunda7) => agentic::Target::Camunda7,
            Some(Target::Operaton) => agentic::Target::Operaton,
            Some(Target::Flowable) => agentic::Target::Flowable,
            Some(Target::Plain) | None => agentic::Target::Plain,
        });
        if let Some(rounds) = self.rounds {
            compiler = compiler.with_rounds(rounds);
        }
        let (compiled, problems) = document.compile(&compiler)?;
        Ok(Compiled { xml: crate::xml::write_string(compiled.model()), notes: compiled.notes().to_vec(), problems })
    }
}
