//! From an agentic model to plain executable BPMN. All is planned on the model as it was given, and then a copy is
//! rewritten.

mod camunda;
mod conditions;
mod feel;
mod keys;
mod merges;
mod messages;
mod plan;
mod tasks;
mod wiring;

use bpmn_ir::{Check, Element, Handle, Kind, Model, ModelError, Problem, Severity, Transaction, VendorElement};
use bpmn_layout::AutoLayout;
use plan::Plan;

use crate::decide::Voting;
use crate::job::JOB_NAMESPACE;
use crate::{Agentic, Job, xml};

/// Makes plain executable BPMN of an agentic model, with a new drawing. Each step that agents do carries its [`Job`].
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

/// The engine that a model is compiled for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// No vendor's extensions. New conditions are Python, as SpiffWorkflow takes them, and old ones stay as written.
    #[default]
    Plain,
    /// Camunda 8: job types, task headers and FEEL.
    Camunda8,
}

/// A compiled model, and what its user should know.
#[derive(Clone, Debug)]
pub struct Compiled {
    model: Model,
    notes: Vec<String>,
}

/// Why a model cannot be compiled.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CompileError {
    /// It has these agentic errors.
    #[error("the model has agentic errors:\n{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
    Problems(Vec<Problem>),
    /// An element stands in the way.
    #[error(transparent)]
    Model(#[from] ModelError),
}

impl Compiler {
    /// For any engine, with at most 3 rounds and the usual rules of votes.
    pub fn new() -> Self {
        Self { target: Target::Plain, rounds: 3, voting: Voting::new() }
    }

    /// Sets the engine.
    pub fn with_target(self, target: Target) -> Self {
        Self { target, ..self }
    }

    /// Sets the most results that one agent gives in a reflection or a debate, at least 1.
    pub fn with_rounds(self, rounds: u32) -> Self {
        Self { rounds: rounds.max(1), ..self }
    }

    /// Sets the rules of votes.
    pub fn with_voting(self, voting: Voting) -> Self {
        Self { voting, ..self }
    }

    /// Compiles a model.
    ///
    /// # Errors
    /// If it is compiled already, or has agentic errors, a condition that cannot become FEEL, or a race or a review
    /// that no plain BPMN can say.
    pub fn compile(&self, model: &Model) -> Result<Compiled, CompileError> {
        let mut errors = Agentic::new().check(model);
        errors.retain(|problem| problem.severity() == Severity::Error);
        if !errors.is_empty() {
            return Err(CompileError::Problems(errors));
        }
        if let Some(step) = model.all::<Element<'_>>().find(|&element| crate::job::stored(element).is_some()) {
            let reason = "has a job, so this model is compiled already; compile the model that it was made of";
            return Err(ModelError::unsuitable(step, reason).into());
        }
        let (plan, mut compiled) = (Plan::of(model, self), model.clone());
        let mut rewriter = Rewriter { tx: compiled.transaction(), target: self.target };
        for note in &plan.notes {
            rewriter.tx.note(note);
        }
        rewriter.translate_conditions()?;
        plan.defaults.iter().try_for_each(|&flow| rewriter.tx.set_default(flow, true))?;
        plan.choices.iter().try_for_each(|choice| rewriter.choice(choice))?;
        let receivers = plan.merges.iter().map(|merge| rewriter.receiver(merge)).collect::<Result<Vec<_>, _>>()?;
        plan.messages.iter().try_for_each(|&flow| rewriter.message(flow))?;
        plan.tasks.iter().try_for_each(|task| rewriter.task(task))?;
        plan.merges.iter().zip(receivers).try_for_each(|(merge, receiver)| rewriter.merge(merge, receiver))?;
        let notes = rewriter.finish()?;
        Ok(Compiled { model: compiled, notes })
    }
}

impl Default for Compiler {
    fn default() -> Self {
        Self::new()
    }
}

impl Compiled {
    /// The executable model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The same, to keep.
    pub fn into_model(self) -> Model {
        self.model
    }

    /// What must be done by people or other systems for it to run, and what of the source it does not act on.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

struct Rewriter<'m> {
    tx: Transaction<'m>,
    target: Target,
}

type Done<T = ()> = Result<T, ModelError>;

impl Rewriter<'_> {
    fn all(&self, fits: impl Fn(Element<'_>) -> bool) -> Vec<Handle> {
        self.tx.model().all::<Element<'_>>().filter(|&element| fits(element)).map(Element::handle).collect()
    }

    fn assign(&mut self, step: Handle, job: &Job) -> Done {
        let text = serde_json::to_string(job).map_err(bpmn_ir::json::JsonError::from)?;
        self.tx.add_vendor_element(step, &VendorElement::new(JOB_NAMESPACE, "job").with_text(&text))?;
        if self.target == Target::Camunda8 { self.assign_to_worker(step, job, &text) } else { Ok(()) }
    }

    /// Returns the notes.
    fn finish(mut self) -> Done<Vec<String>> {
        let markers = self.tx.model().all::<Element<'_>>().filter_map(xml::marker).map(Element::handle);
        markers.collect::<Vec<_>>().into_iter().try_for_each(|marker| self.tx.remove_vendor_element(marker))?;
        for process in self.all(|it| it.kind() == Kind::Process && it.children().any(|node| node.kind().is_flow_node()))
        {
            self.tx.set_attribute(process, "isExecutable", Some("true"))?;
        }
        if self.target == Target::Camunda8 {
            self.fit_camunda()?;
        }
        AutoLayout::new().draw(&mut self.tx)?;
        Ok(self.tx.commit().notes().to_vec())
    }
}
