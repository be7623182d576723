//! Turns commands into operations. Each is carried out on a copy at once, so that the next can name what it made.

mod details;
mod flow;
mod steps;
mod ways;

use bpmn_edit::{EditError, Operation, ReplaceProcess};
use bpmn_ir::{Element, FlowNode, Handle, Kind, Model, ModelError, Transaction};
use serde_json::{Value, json};

use super::command::{Command, Place};
use super::names::Names;
use crate::Rejection;
use crate::dialect::Situation;

type Lowered<T = ()> = Result<T, Rejection>;

pub(super) fn operations(situation: Situation<'_>, names: Names, commands: &[Command]) -> Lowered<Vec<Operation>> {
    let mut copy = situation.editor.model().clone();
    let tx = copy.transaction().with_extensions(situation.editor.extensions().clone());
    let mut lowering = Lowering { tx, names, request: situation.request, operations: Vec::new() };
    commands.iter().try_for_each(|command| lowering.command(command))?;
    lowering.add_details()?;
    Ok(lowering.operations)
}

struct Lowering<'a> {
    tx: Transaction<'a>,
    names: Names,
    request: &'a str,
    operations: Vec<Operation>,
}

impl Lowering<'_> {
    fn command(&mut self, command: &Command) -> Lowered {
        match command {
            Command::Add { new, place, kind, lane } => self.add(new, place, kind.as_deref(), lane.as_deref()),
            Command::Delete { steps } => self.delete(steps),
            Command::Rename { name, to } => self.rename(name, to),
            Command::Move { step, place } => self.move_step(step, place),
            Command::Swap { step, with } => {
                self.call("swap_elements", json!({"first_id": self.id(step)?, "second_id": self.id(with)?}))
            }
            Command::SetType { steps, kind } => steps.iter().try_for_each(|step| self.retype(step, kind)),
            Command::SetLane { steps, lane } => self.set_lane(steps, lane),
            Command::AddLane { lane } => self.lane(lane, None).map(drop),
            Command::Replace { step, with } => match &with[..] {
                [only] => self.rename(step, only),
                _ => self.call("split_task", json!({"element_id": self.id(step)?, "labels": with})),
            },
            Command::Merge { steps, into } => {
                self.call("merge_tasks", json!({"element_ids": self.in_flow_order(steps)?, "label": into}))
            }
            Command::Parallel { steps } => self.parallel(steps),
            Command::Sequence { steps } => self.sequence(steps),
            Command::Optional { steps, question, do_when, skip_when, otherwise } => {
                let words = json!({"label": question, "condition": do_when, "else_condition": skip_when});
                self.call_on_sequence("make_optional", steps, words)?;
                let skipped = Place::OnBranch { gateway: question.clone(), branch: skip_when.clone() };
                self.add(otherwise, &skipped, None, None)
            }
            Command::Repeat { steps, question, again_when, done_when } => {
                let words = json!({"label": question, "condition": again_when, "else_condition": done_when});
                self.call_on_sequence("make_loop", steps, words)
            }
            Command::Jump { after, to } => self.jump(after, to),
            Command::AddDecision { after, question, branches } => self.add_decision(after, question, branches),
            Command::AddBranch { gateway, way } => self.add_branch(gateway, way),
            Command::DeleteBranch { gateway, branch } => self.delete_branch(gateway, branch),
            Command::RenameBranch { gateway, branch, to } => {
                self.call("update_branch", json!({"branch_condition": self.branch(gateway, branch)?, "condition": to}))
            }
            Command::Redirect { gateway, branch, to } => self.call(
                "redirect_branch",
                json!({"branch_condition": self.branch(gateway, branch)?, "next_id": self.id(to)?}),
            ),
            Command::AddTimer { on, duration, cancels_step, new, then } => {
                // A small model mixes up the units.
                let duration = super::create::duration(self.request)
                    .filter(|said| digits(said) == digits(duration))
                    .unwrap_or(duration.clone());
                let timer = json!({"timer": {"type": "duration", "value": duration}, "cancel_activity": cancels_step});
                self.attach(on, timer, new, then)
            }
            Command::AddError { on, new, then } => {
                self.attach(on, json!({"eventDefinition": "errorEventDefinition"}), new, then)
            }
            Command::Subprocess { steps, name } => {
                self.call_on_sequence("extract_subprocess", steps, json!({"label": name}))
            }
            Command::Unwrap { step } => self.call("inline_subprocess", json!({"element_id": self.id(step)?})),
            Command::Message { from, to, name } => {
                self.call("connect", json!({"source_id": self.id(from)?, "target_id": self.id(to)?, "label": name}))
            }
            Command::Note { on, text } => self.call(
                "add_element",
                json!({"element": {"type": "textAnnotation", "text": text}, "after_id": self.id(on)?}),
            ),
            Command::Set { name, keys } => {
                let mut fields = keys.clone();
                fields.insert("id".into(), self.id(name)?.into());
                self.update(fields.into())
            }
            Command::StartOver { process } => self.apply(ReplaceProcess::from(process.outline()?).into()),
        }
    }

    fn call(&mut self, function: &str, arguments: Value) -> Lowered {
        let batch =
            Operation::decode_batch(&json!({"function": function, "arguments": arguments}), self.tx.extensions())?;
        batch.into_iter().try_for_each(|operation| self.apply(operation))
    }

    fn update(&mut self, fields: Value) -> Lowered {
        self.call("update_element", json!({"new_element": fields}))
    }

    fn apply(&mut self, operation: Operation) -> Lowered {
        operation.apply(&mut self.tx).map_err(EditError::from)?;
        self.operations.push(operation);
        // Later commands may refer to new and renamed elements by their new labels.
        for change in &self.tx.changes() {
            let element = self.tx.model().get(change.handle()).filter(|element| !element.is_removed());
            let named = element.filter(|it| it.kind().is_flow_node() || it.kind() == Kind::Lane);
            if let Some((element, label)) = named.and_then(|element| Some((element, element.label()?))) {
                let entry = (label.to_owned(), element.handle(), element.kind());
                let is_known = |known: &(String, Handle, Kind)| known.1 == entry.1 && known.0.starts_with(label);
                if !self.names.elements.iter().any(is_known) {
                    self.names.elements.push(entry);
                }
            }
        }
        Ok(())
    }

    fn model(&self) -> &Model {
        self.tx.model()
    }

    fn element(&self, name: &str) -> Lowered<Element<'_>> {
        self.names.find(self.model(), name).ok_or_else(|| refusal(format!("the diagram has no \"{name}\"")))
    }

    fn node(&self, name: &str) -> Lowered<FlowNode<'_>> {
        Ok(self.element(name)?.expect().map_err(EditError::from)?)
    }

    fn id(&self, name: &str) -> Lowered<String> {
        self.element(name).map(address)
    }

    /// The ids of the named steps, without duplicates, sorted by their distance from the start.
    fn in_flow_order(&self, names: &[String]) -> Lowered<Vec<String>> {
        let mut nodes = names.iter().map(|name| self.node(name)).collect::<Lowered<Vec<_>>>()?;
        nodes.sort_by_cached_key(|&node| (flow::depth(node), node.handle()));
        nodes.dedup();
        Ok(nodes.into_iter().map(address).collect())
    }

    /// Calls an operation that takes the first and the last step of a sequence.
    fn call_on_sequence(&mut self, function: &str, steps: &[String], mut arguments: Value) -> Lowered {
        let ids = self.in_flow_order(steps)?;
        (arguments["first_id"], arguments["last_id"]) = (json!(ids.first()), json!(ids.last()));
        self.call(function, arguments)
    }
}

fn address<'m>(element: impl Into<Element<'m>>) -> String {
    element.into().address().unwrap_or_default().into_owned()
}

fn digits(text: &str) -> String {
    text.matches(char::is_numeric).collect()
}

fn refusal(cause: String) -> Rejection {
    EditError::from(ModelError::Arguments(cause)).into()
}
