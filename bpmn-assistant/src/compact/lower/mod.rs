//! Turns commands into operations. Each is carried out on a copy at once, so that the next can name what it made.

mod flow;
mod lanes;
mod order;
mod places;
mod steps;
mod ways;

use std::collections::HashSet;

use bpmn_edit::{
    AddElement, Connect, DeleteElement, EditError, Editor, ExtractSubprocess, InlineSubprocess, MakeLoop, Operation,
    RedirectBranch, RemoveBranch, ReplaceProcess, SwapElements, UpdateBranch, UpdateElement,
};
use bpmn_ir::json::JsonError;
use bpmn_ir::outline::Step;
use bpmn_ir::{Change, Element, FlowNode, Handle, Kind, Model, ModelError, Transaction};

use super::command::{Command, New};
use super::language::NEWEST;
use super::names::Names;
use crate::Rejection;

/// Why commands cannot be carried out.
pub(super) enum Fault {
    /// The diagram has nothing of this name.
    Absent(String),
    Rejected(Rejection),
}

impl From<ModelError> for Fault {
    fn from(error: ModelError) -> Self {
        Self::Rejected(EditError::from(error).into())
    }
}

impl From<JsonError> for Fault {
    fn from(error: JsonError) -> Self {
        Self::Rejected(error.into())
    }
}

type Lowered<T = ()> = Result<T, Fault>;

/// Returns the operations, and a copy of the model on which they were carried out.
pub(super) fn lower(editor: &Editor, names: Names, commands: &[Command]) -> Lowered<(Vec<Operation>, Model)> {
    let mut copy = editor.model().clone();
    let operations = {
        let tx = copy.transaction().with_extensions(editor.extensions().clone());
        let mut lowering = Lowering { tx, names, added: HashSet::new(), shortened: Vec::new(), operations: Vec::new() };
        commands.iter().try_for_each(|command| lowering.command(command))?;
        std::mem::take(&mut lowering.shortened).into_iter().try_for_each(|node| lowering.delete_if_idle(node))?;
        lowering.delete_spent_gateways(editor.model())?;
        lowering.tx.commit();
        lowering.operations
    };
    Ok((operations, copy))
}

struct Lowering<'a> {
    tx: Transaction<'a>,
    names: Names,
    added: HashSet<Handle>,
    /// The nodes after which a step was deleted.
    shortened: Vec<Handle>,
    operations: Vec<Operation>,
}

impl Lowering<'_> {
    fn command(&mut self, command: &Command) -> Lowered {
        match command {
            Command::Add { new, place, kind, lane } => {
                let completed = |step: &New| New {
                    name: step.name.clone(),
                    kind: step.kind.or(*kind),
                    lane: step.lane.clone().or_else(|| lane.clone()),
                };
                self.add(&new.iter().map(completed).collect::<Vec<_>>(), place)
            }
            Command::Delete { steps } => self.delete(steps),
            Command::KeepBranch { gateway, branch } => {
                self.apply(DeleteElement::new(self.id(gateway)?).keeping(self.branch_id(gateway, branch)?))
            }
            Command::Rename { name, to } => self.rename(name, to),
            Command::Move { steps, place } => self.move_steps(steps.names(), place),
            Command::Swap { step, with } => self.apply(SwapElements::new(self.id(step)?, self.id(with)?)),
            Command::SetType { steps, kind } => steps.iter().try_for_each(|step| self.retype(step, *kind)),
            Command::SetLane { steps, lane } => self.set_lane(steps, lane),
            Command::SetNewLane { steps, lane } => self.set_new_lane(steps, lane),
            Command::SetTime { event, duration } => self.set_time(event, duration),
            Command::AddLane { lane } => self.lane(lane, None).map(drop),
            Command::Replace { step, with } => self.replace(step, with),
            Command::Merge { steps, into } => self.merge(steps, into),
            Command::Parallel { steps } => self.parallel(steps),
            Command::Sequence { steps } => self.sequence(steps),
            Command::Optional { steps, question, do_when, skip_when, otherwise } => {
                self.make_optional(steps, question, [do_when, skip_when], otherwise)
            }
            Command::Repeat { steps, question, again_when, done_when } => {
                let (first, last) = self.first_and_last(steps)?;
                let repeat = MakeLoop::new(first).until(last).with_label(question);
                self.apply(repeat.with_condition(again_when).with_else_condition(done_when))
            }
            Command::Jump { after, to } => self.jump(after, to),
            Command::AddDecision { question, place, branches } => self.add_decision(question, place, branches),
            Command::AddBranch { gateway, when, path } => self.add_branch(gateway, when, path),
            Command::DeleteBranch { gateway, branch } => {
                self.apply(RemoveBranch::new(self.branch_id(gateway, branch)?))
            }
            Command::RenameBranch { gateway, branch, to } => {
                self.apply(UpdateBranch::new(self.branch_id(gateway, branch)?).with_condition(to))
            }
            Command::SetCondition { gateway, branch, expression } => {
                self.apply(UpdateBranch::new(self.branch_id(gateway, branch)?).with_expression(expression))
            }
            Command::SetDefault { gateway, branch } => {
                self.apply(UpdateBranch::new(self.branch_id(gateway, branch)?).with_is_default(true))
            }
            Command::Redirect { gateway, branch, to } => {
                self.apply(RedirectBranch::new(self.branch_id(gateway, branch)?, self.target(to)?))
            }
            Command::AddTimer { on, duration, cancels_step, path } => {
                let event = Step::default().with_label(duration).with_timer(timer(duration)?);
                self.attach(on, event.with_cancel_activity(*cancels_step), path)
            }
            Command::AddError { on, path } => {
                self.attach(on, Step::default().with_event_definition(Kind::ErrorEventDefinition), path)
            }
            Command::AddMessageEvent { on, name, cancels_step, path } => {
                let event = Step::default().with_label(name).with_event_definition(Kind::MessageEventDefinition);
                self.attach(on, event.with_cancel_activity(*cancels_step), path)
            }
            Command::Subprocess { steps, name } => {
                let (first, last) = self.first_and_last(steps)?;
                self.apply(ExtractSubprocess::new(first, name).until(last))
            }
            Command::Unwrap { step } => self.apply(InlineSubprocess::new(self.id(step)?)),
            Command::Message { from, to, name } => {
                self.apply(Connect::new(self.id(from)?, self.id(to)?).with_label(name))
            }
            Command::Note { on, text } => {
                self.apply(AddElement::new(Step::new(Kind::TextAnnotation).with_text(text)).after(self.id(on)?))
            }
            Command::Set { name, keys } => {
                let mut update = Step::update(self.id(name)?);
                update.extra.extend(keys.clone());
                self.apply(UpdateElement::new(update))
            }
            Command::StartOver { process } => match process {
                Some(process) => self.apply(ReplaceProcess::from(process.outline("")?.0)),
                None => Err(refusal("starting over needs a process")),
            },
        }
    }

    fn apply(&mut self, operation: impl Into<Operation>) -> Lowered {
        self.apply_adding(operation).map(drop)
    }

    /// Carries out an operation, and returns the elements that it added.
    fn apply_adding(&mut self, operation: impl Into<Operation>) -> Lowered<Vec<Handle>> {
        let operation = operation.into();
        operation.apply(&mut self.tx)?;
        self.operations.push(operation);
        let mut added = Vec::new();
        for change in &self.tx.changes() {
            let Change::Added(handle) = *change else { continue };
            let Ok(element) = self.tx.element(handle) else { continue };
            if !self.added.insert(handle) {
                continue;
            }
            added.push(handle);
            if let Some(label) = element.label().filter(|_| element.kind().is_flow_node()) {
                self.names.add(label, handle);
            }
            if element.kind().is_activity() || element.kind() == Kind::IntermediateCatchEvent {
                self.names.add(NEWEST, handle);
            }
        }
        Ok(added)
    }

    fn model(&self) -> &Model {
        self.tx.model()
    }

    fn element(&self, name: &str) -> Lowered<Element<'_>> {
        self.names.find(self.model(), name).ok_or_else(|| Fault::Absent(name.to_owned()))
    }

    fn node(&self, name: &str) -> Lowered<FlowNode<'_>> {
        Ok(self.element(name)?.expect()?)
    }

    fn nodes(&self, names: &[String]) -> Lowered<Vec<FlowNode<'_>>> {
        let mut nodes = names.iter().map(|name| self.node(name)).collect::<Lowered<Vec<_>>>()?;
        let mut seen = HashSet::new();
        nodes.retain(|&node| seen.insert(node));
        if nodes.is_empty() { Err(refusal("a command names no step")) } else { Ok(nodes) }
    }

    fn id(&self, name: &str) -> Lowered<String> {
        self.element(name).map(address)
    }

    fn id_of(&self, element: Handle) -> Lowered<String> {
        Ok(address(self.tx.element(element)?))
    }

    /// The named steps, of which there is at least one, sorted by their distance from the start.
    fn in_flow_order(&self, names: &[String]) -> Lowered<Vec<FlowNode<'_>>> {
        let mut nodes = self.nodes(names)?;
        nodes.sort_by_cached_key(|&node| (flow::depth(node), node.handle()));
        Ok(nodes)
    }

    /// The ids that bound a sequence with all the named steps. Steps on all branches of a parallel block stand for the
    /// whole block.
    fn first_and_last(&self, names: &[String]) -> Lowered<(String, String)> {
        let nodes = self.in_flow_order(names)?;
        let (first, last) = (nodes[0], nodes[nodes.len() - 1]);
        let Some(split) = flow::parallel_split(&nodes) else { return Ok((address(first), address(last))) };
        if !flow::covers(split, &nodes) {
            return Err(refusal(format!("{first} and {last} are on some branches of {split}, and not on all")));
        }
        Ok((address(split), address(if flow::branch_of(split, last).is_some() { split } else { last })))
    }
}

fn address<'m>(element: impl Into<Element<'m>>) -> String {
    element.into().address().unwrap_or_default().into_owned()
}

fn addresses(nodes: Vec<FlowNode<'_>>) -> Vec<String> {
    nodes.into_iter().map(address).collect()
}

fn timer(duration: &str) -> Lowered<bpmn_ir::outline::Timer> {
    super::duration::timer(duration).ok_or_else(|| refusal(format!("\"{duration}\" is no length of time")))
}

fn refusal(cause: impl Into<String>) -> Fault {
    ModelError::Arguments(cause.into()).into()
}
