//! Adds what Camunda 8 needs beyond plain BPMN. Settings that the model already has are kept.

use bpmn_ir::{Element, Handle, Kind, MessageFlow, SubProcess, VendorElement};

use super::messages::{handles_messages, message_of};
use super::{Done, Rewriter};
use crate::Job;

const ZEEBE: &str = "http://camunda.org/schema/zeebe/1.0";
const MODELER: &str = "http://camunda.org/schema/modeler/1.0";
/// The Zeebe elements that say how a task is carried out.
const IMPLEMENTATIONS: [&str; 7] = [
    "taskDefinition",
    "userTask",
    "formDefinition",
    "assignmentDefinition",
    "taskSchedule",
    "script",
    "calledDecision",
];

fn zeebe(name: &str, attributes: &[(&str, &str)]) -> VendorElement {
    attributes
        .iter()
        .fold(VendorElement::new(ZEEBE, name), |element, (name, value)| element.with_attribute(*name, *value))
}

/// An element's Zeebe extension elements that have one of these names.
fn zeebe_parts<'m>(element: Element<'m>, names: &[&str]) -> Vec<Element<'m>> {
    element.vendor_elements().filter(|part| part.namespace() == ZEEBE && names.contains(&part.local_name())).collect()
}

fn has(element: Element<'_>, names: &[&str]) -> bool {
    !zeebe_parts(element, names).is_empty()
}

impl Rewriter<'_> {
    /// Adds a vendor element, unless one with its name is there.
    fn provide(&mut self, host: Handle, part: VendorElement) -> Done {
        if !has(self.tx.element(host)?, &[part.name()]) {
            self.tx.add_vendor_element(host, &part)?;
        }
        Ok(())
    }

    pub(super) fn assign_to_worker(&mut self, step: Handle, job: &Job, text: &str) -> Done {
        if job.needs_human() {
            // No worker sees a user task, so the engine works out the trust from what the form sets.
            let key = &job.key;
            let trust = format!("=if {key}_approved then 100 else 0");
            let as_given = ["approved", "feedback"].map(|name| (format!("={key}_{name}"), format!("{key}_{name}")));
            let scores = ["trust".to_owned()]
                .into_iter()
                .chain([key].into_iter().chain(&job.proposes).map(|key| format!("{key}_trust")));
            let outputs = as_given.into_iter().chain(scores.map(|target| (trust.clone(), target)));
            let outputs = outputs.map(|(source, target)| zeebe("output", &[("source", &source), ("target", &target)]));
            return self.provide(step, outputs.fold(zeebe("ioMapping", &[]), VendorElement::with_child));
        }
        // The step is an agent's now, whatever did it before.
        let stale = zeebe_parts(self.tx.element(step)?, &IMPLEMENTATIONS).into_iter();
        for (part, name) in stale.map(|part| (part.handle(), part.local_name().to_owned())).collect::<Vec<_>>() {
            self.tx.note(format!("{} is done by an agent, so its zeebe:{name} is dropped", self.tx.element(step)?));
            self.tx.remove_vendor_element(part)?;
        }
        self.provide(step, zeebe("taskDefinition", &[("type", job.kind())]))?;
        self.add_header(step, "job", text)
    }

    fn add_header(&mut self, step: Handle, key: &str, value: &str) -> Done {
        self.provide(step, zeebe("taskHeaders", &[]))?;
        let Some(&headers) = zeebe_parts(self.tx.element(step)?, &["taskHeaders"]).first() else { return Ok(()) };
        self.tx.add_vendor_element(headers.handle(), &zeebe("header", &[("key", key), ("value", value)])).map(drop)
    }

    pub(super) fn fit_camunda(&mut self) -> Done {
        let root = self.tx.model().root().handle();
        if self.tx.element(root)?.attribute_in(MODELER, "executionPlatform") != Some("Camunda Cloud") {
            self.tx.set_vendor_attribute(root, MODELER, "executionPlatform", Some("Camunda Cloud"))?;
            self.tx.set_vendor_attribute(root, MODELER, "executionPlatformVersion", Some("8.7.0"))?;
        }
        let is_unpaired = |flow: MessageFlow<'_>| {
            flow.ends().is_some_and(|ends| {
                [ends.0, ends.1].iter().any(|&end| handles_messages(end) && message_of(end).is_none())
            })
        };
        self.all(|element| element.cast().is_some_and(is_unpaired)).into_iter().try_for_each(|flow| self.pair(flow))?;
        self.all(handles_messages).into_iter().try_for_each(|node| self.fit_message(node))?;
        self.all(|element| element.kind().is_activity()).into_iter().try_for_each(|node| self.fit_activity(node))
    }

    fn fit_message(&mut self, node: Handle) -> Done {
        let known = message_of(self.tx.element(node)?).map(Element::handle);
        let message = known.map_or_else(|| self.new_message(node), Ok)?;
        self.carry(node, message)?;
        let view = self.tx.element(node)?;
        if view.kind() == Kind::ReceiveTask || view.kind().is_catch_event() {
            let is_subscribed =
                view.kind() != Kind::StartEvent || view.parent().and_then(Element::cast::<SubProcess<'_>>).is_some();
            let subscription = zeebe("subscription", &[("correlationKey", "=correlation_key")]);
            return if is_subscribed { self.provide(message, subscription) } else { Ok(()) };
        } else if has(view, &["taskDefinition"]) {
            return Ok(());
        }
        let name = self.tx.element(message)?.label().unwrap_or_default().to_owned();
        self.provide(node, zeebe("taskDefinition", &[("type", "send-message")]))?;
        self.add_header(node, "message", &name)
    }

    fn fit_activity(&mut self, node: Handle) -> Done {
        let id = self.tx.ensure_id(node)?;
        let view = self.tx.element(node)?;
        match view.kind() {
            Kind::UserTask => {
                self.provide(node, zeebe("userTask", &[]))?;
                self.provide(node, zeebe("formDefinition", &[("externalReference", &id)]))
            }
            Kind::CallActivity => {
                let called = view.attribute("calledElement").unwrap_or(&id).to_owned();
                self.provide(
                    node,
                    zeebe("calledElement", &[("processId", &called), ("propagateAllChildVariables", "false")]),
                )
            }
            Kind::ServiceTask | Kind::ScriptTask | Kind::BusinessRuleTask
                if !has(view, &["taskDefinition", "script", "calledDecision"]) =>
            {
                self.tx.note(format!("{view} needs a worker for the job type `{id}`"));
                self.provide(node, zeebe("taskDefinition", &[("type", &id)]))
            }
            _ => Ok(()),
        }
    }
}
