//! Compiles an agentic model to plain executable BPMN. The plan is made from the original model, and then a copy is
//! rewritten.

mod conditions;
mod keys;
mod merges;
mod messages;
mod plan;
mod port;
mod tasks;
mod translate;
mod votes;
mod wiring;
mod workers;

use bpmn_engines::{Engine, Engines};
use bpmn_ir::{
    Check, Element, Extensions, Handle, Kind, Model, ModelError, Problem, Severity, Transaction, VendorElement,
};
use bpmn_layout::AutoLayout;
use plan::Plan;

use crate::decide::Voting;
use crate::job::JOB_NAMESPACE;
use crate::rules::governance;
use crate::{Agentic, Job, xml};

/// Compiles a BPMN model with AI agents into standard executable BPMN with a new layout. Each task that agents perform
/// gets a [`Job`]: a description of their work, for the program that executes the task.
///
/// ```
/// use bpmn_agentic::{Agentic, Compiler, Job};
/// use bpmn_ir::{Extensions, Kind, outline::Outline};
///
/// let extensions = Extensions::new().with(Agentic::new());
/// let outline = r#"[{"type": "startEvent"}, {"type": "task", "id": "draft", "agentic": {"reflection": "self"}}]"#;
/// let model = Outline::parse(outline, &extensions)?.to_model(&extensions)?;
///
/// let compiled = Compiler::new().compile(&model)?;
/// assert_eq!(compiled.model().find("draft")?.kind(), Kind::ServiceTask);
/// assert_eq!(Job::of(compiled.model().find("draft_review")?)?.unwrap().kind(), "agent-review");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Compiler {
    target: Target,
    rounds: u32,
    voting: Voting,
}

/// The kind of workflow engine for which a BPMN model with AI agents is compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// Standard BPMN without engine-specific extensions. Generated conditions are written in Python, as SpiffWorkflow
    /// expects, and existing conditions are left unchanged.
    #[default]
    Plain,
    /// BPMN for Camunda 8, with Zeebe job types and task headers, and all conditions in FEEL.
    Camunda8,
    /// BPMN for Camunda 7, with external tasks, and all conditions as `${…}`.
    Camunda7,
    /// BPMN for Operaton, with external tasks, and all conditions as `${…}`.
    Operaton,
    /// BPMN for Flowable, with external worker tasks, and all conditions as `${…}`.
    Flowable,
}

impl Target {
    /// Returns the process engine that this compile target is for, or `None` for [`Target::Plain`].
    pub fn engine(self) -> Option<Engine> {
        match self {
            Self::Plain => None,
            Self::Camunda8 => Some(Engine::Camunda8),
            Self::Camunda7 => Some(Engine::Camunda7),
            Self::Operaton => Some(Engine::Operaton),
            Self::Flowable => Some(Engine::Flowable),
        }
    }
}

/// The output of [`Compiler::compile`]: the executable BPMN model, and remarks for the user on what it needs to run.
#[derive(Clone, Debug)]
pub struct Compiled {
    model: Model,
    notes: Vec<String>,
}

/// The error from [`Compiler::compile`] when a BPMN model with AI agents cannot be made executable.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CompileError {
    /// The BPMN model's settings for AI agents are invalid, so it is not compiled. The list holds the validation
    /// errors.
    #[error("the model has agentic errors:\n{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
    Problems(Vec<Problem>),
    /// The target engine would refuse the compiled BPMN model, or would not run it as it is drawn. The list says why.
    #[error("the result would not run:\n{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
    Undeployable(Vec<Problem>),
    /// An element cannot be compiled, for example because its condition cannot be translated to FEEL.
    #[error(transparent)]
    Model(#[from] ModelError),
}

impl Compiler {
    /// Creates a compiler that turns models with AI agents into engine-neutral BPMN ([`Target::Plain`]), with at most 3
    /// rounds in the agents' reviews and debates, and the default [`Voting`] settings.
    pub fn new() -> Self {
        Self { target: Target::Plain, rounds: 3, voting: Voting::new() }
    }

    /// Sets the workflow engine to compile for.
    pub fn with_target(self, target: Target) -> Self {
        Self { target, ..self }
    }

    /// Sets the most rounds that AI agents get in the compiled BPMN process, at least 1: attempts at a task whose
    /// result a reviewer rejects, or rounds of a debate among agents.
    pub fn with_rounds(self, rounds: u32) -> Self {
        Self { rounds: rounds.max(1), ..self }
    }

    /// Sets the quorum, tie-breaking and weighting for all votes among AI agents in the compiled BPMN process.
    pub fn with_voting(self, voting: Voting) -> Self {
        Self { voting, ..self }
    }

    /// Compiles a BPMN model with AI agents into a new model in standard BPMN, which a workflow engine can execute.
    ///
    /// # Errors
    /// [`CompileError::Problems`] if the model violates the agentic rules, or has a faulty policy. [`CompileError::Model`] if it is already
    /// compiled, an expression or setting cannot be translated for the target, or a review or a `fastest` merge cannot
    /// be expressed in standard BPMN. [`CompileError::Undeployable`] if the target engine would not run the result.
    pub fn compile(&self, model: &Model) -> Result<Compiled, CompileError> {
        let mut errors = Agentic::new().check(model);
        errors.retain(|problem| problem.severity() == Severity::Error || problem.rule() == governance::FAULTY);
        if !errors.is_empty() {
            return Err(CompileError::Problems(errors));
        }
        if let Some(step) = model.all::<Element<'_>>().find(|&element| crate::job::stored(element).is_some()) {
            let reason = "has a job, so this model is compiled already; compile the model that it was made of";
            return Err(ModelError::unsuitable(step, reason).into());
        }
        let (plan, mut compiled) = (Plan::of(model, self)?, model.clone());
        let engine = self.target.engine();
        let extensions = engine.map(|engine| Extensions::new().with(Engines::named(engine))).unwrap_or_default();
        let mut rewriter =
            Rewriter { tx: compiled.transaction().with_extensions(extensions), engine, exchanges: plan.exchanges() };
        for note in &plan.notes {
            rewriter.tx.note(note);
        }
        if let Some(engine) = engine {
            rewriter.port_settings(engine)?;
            engine.mark(&mut rewriter.tx)?;
            rewriter.translate_expressions(engine)?;
        }
        plan.defaults.iter().try_for_each(|&flow| rewriter.tx.set_default(flow, true))?;
        plan.choices.iter().try_for_each(|choice| rewriter.choice(choice))?;
        let receivers = plan.merges.iter().map(|merge| rewriter.receiver(merge)).collect::<Result<Vec<_>, _>>()?;
        plan.messages.iter().try_for_each(|&flow| rewriter.message(flow))?;
        plan.tasks.iter().try_for_each(|task| rewriter.task(task))?;
        plan.merges.iter().zip(receivers).try_for_each(|(merge, receiver)| rewriter.merge(merge, receiver))?;
        let mut notes = rewriter.finish()?;
        let found = engine.map(|engine| Engines::named(engine).check(&compiled)).unwrap_or_default();
        // A setting that the engine merely ignores does not change the flow.
        let is_ignored = |problem: &Problem| {
            problem.severity() == Severity::Warning
                && ["engine-misplaced-setting", "engine-invalid-setting"].contains(&problem.rule())
        };
        let (ignored, problems): (Vec<_>, Vec<_>) = found.into_iter().partition(is_ignored);
        notes.extend(ignored.iter().map(|problem| problem.message().to_owned()));
        if problems.is_empty() {
            Ok(Compiled { model: compiled, notes })
        } else {
            Err(CompileError::Undeployable(problems))
        }
    }
}

impl Default for Compiler {
    fn default() -> Self {
        Self::new()
    }
}

impl Compiled {
    /// Returns the executable BPMN model that the compiler produced.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Returns the executable BPMN model by value, discarding the compiler's remarks ([`Compiled::notes`]).
    pub fn into_model(self) -> Model {
        self.model
    }

    /// Returns the compiler's remarks for the user: what people or other systems must provide for the compiled BPMN
    /// process to run, and which settings for AI agents have no effect.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

struct Rewriter<'m> {
    tx: Transaction<'m>,
    engine: Option<Engine>,
    /// The result of `Plan::exchanges`.
    exchanges: rustc_hash::FxHashMap<Handle, &'static str>,
}

type Done<T = ()> = Result<T, ModelError>;

impl Rewriter<'_> {
    fn all(&self, fits: impl Fn(Element<'_>) -> bool) -> Vec<Handle> {
        self.tx.model().all::<Element<'_>>().filter(|&element| fits(element)).map(Element::handle).collect()
    }

    fn assign(&mut self, step: Handle, job: &Job) -> Done {
        let text = serde_json::to_string(job).map_err(bpmn_ir::json::JsonError::from)?;
        self.tx.add_vendor_element(step, &VendorElement::new(JOB_NAMESPACE, "job").with_text(&text))?;
        self.engine.map_or(Ok(()), |engine| self.assign_to_worker(engine, step, job, &text))
    }

    /// Returns the notes.
    fn finish(mut self) -> Done<Vec<String>> {
        let markers = self.tx.model().all::<Element<'_>>().filter_map(xml::marker).map(Element::handle);
        markers.collect::<Vec<_>>().into_iter().try_for_each(|marker| self.tx.remove_vendor_element(marker))?;
        for process in self.all(|it| it.kind() == Kind::Process && it.children().any(|node| node.kind().is_flow_node()))
        {
            self.tx.set_attribute(process, "isExecutable", Some("true"))?;
        }
        if let Some(engine) = self.engine {
            self.fit_engine(engine)?;
        }
        AutoLayout::new().draw(&mut self.tx)?;
        Ok(self.tx.commit().notes().to_vec())
    }
}
