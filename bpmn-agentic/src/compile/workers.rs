//! Adds what an engine needs beyond plain BPMN: a worker or a person for each step, and a message for each exchange.
//! Settings that the model already has are kept.

use bpmn_engines::{Engine, Entry, Listener, Settings, TIME_TO_LIVE};
use bpmn_ir::outline::{Step, Triggers};
use bpmn_ir::{Element, FlowNode, Handle, Kind, MessageFlow, ModelError, SubProcess};

use super::messages::{handles_messages, message_of};
use super::{Done, Rewriter};
use crate::Job;

/// The script languages that Camunda 7, Operaton and Flowable can be expected to run.
const SCRIPT_FORMATS: [&str; 5] = ["juel", "groovy", "javascript", "ecmascript", "feel"];

/// Returns whether settings say how a task is carried out.
fn is_implemented(settings: &Settings) -> bool {
    let Settings { job_type, script, decision, class, delegate, expression, other, .. } = settings;
    let is_built_in = other.iter().flatten().any(|item| matches!(&*item.name, "type" | "connector"));
    is_built_in || [job_type, script, decision, class, delegate, expression].iter().any(|setting| setting.is_some())
}

impl Rewriter<'_> {
    fn settings(&self, engine: Engine, element: Handle) -> Done<Settings> {
        Ok(engine.settings(self.tx.element(element)?))
    }

    pub(super) fn assign_to_worker(&mut self, engine: Engine, step: Handle, job: &Job, text: &str) -> Done {
        if job.needs_human() {
            return engine.update(&mut self.tx, step, &human_review(engine, job));
        }
        // The step is an agent's now, whatever did it before.
        let old = self.settings(engine, step)?;
        let mut settings = Settings::default();
        if let Some(earlier) = old.job_type {
            self.tx.note(format!(
                "{} is done by an agent, so its job type `{earlier}` is dropped",
                self.tx.element(step)?
            ));
        }
        if old.outputs.is_some() {
            let reason = "its output mappings, which would hide the agent's variables, are dropped";
            self.tx.note(format!("{} is done by an agent, so {reason}", self.tx.element(step)?));
            settings = settings.with_outputs([]);
        }
        // Camunda 8 gives a job three tries, which a provider's rate limit soon uses up.
        if engine == Engine::Camunda8 && old.retries.is_none() {
            settings = settings.with_retries("10").with_job_type(job.kind());
        }
        engine.update(&mut self.tx, step, &settings)?;
        self.give_job(engine, step, job.kind(), vec![Entry::new("job", text)])
    }

    /// Sets a job type, and values that workers get with the job. Flowable has no place for that.
    fn give_job(&mut self, engine: Engine, step: Handle, job_type: &str, headers: Vec<Entry>) -> Done {
        let (old, new) = (self.settings(engine, step)?, Settings::default().with_job_type(job_type));
        let with_header = |list: Option<Vec<Entry>>| [list.unwrap_or_default(), headers].concat();
        let new = match engine {
            Engine::Camunda8 => new.with_headers(with_header(old.headers)),
            Engine::Flowable => new,
            _ => new.with_properties(with_header(old.properties)),
        };
        engine.update(&mut self.tx, step, &new)
    }

    pub(super) fn fit_engine(&mut self, engine: Engine) -> Done {
        let is_unpaired = |flow: MessageFlow<'_>| {
            flow.ends().is_some_and(|ends| {
                [ends.0, ends.1].iter().any(|&end| handles_messages(end) && message_of(end).is_none())
            })
        };
        self.all(|element| element.cast().is_some_and(is_unpaired)).into_iter().try_for_each(|flow| self.pair(flow))?;
        // Only Camunda 8 delivers one message to several processes.
        if engine != Engine::Camunda8 {
            self.all(handles_messages).into_iter().try_for_each(|node| self.send_one_by_one(node))?;
        }
        self.all(handles_messages).into_iter().try_for_each(|node| self.fit_message(engine, node))?;
        let steps = self.all(|element| element.kind().is_activity() || element.kind() == Kind::Process);
        steps.into_iter().try_for_each(|step| self.fit_activity(engine, step))?;
        // Camunda 8 evaluates conditions only at gateways.
        let decides =
            |node: FlowNode<'_>| !node.kind().is_gateway() && node.outgoing().iter().any(|it| it.condition().is_some());
        let deciding = self.all(|element| engine == Engine::Camunda8 && element.cast().is_some_and(decides));
        deciding.into_iter().try_for_each(|node| self.only_exit(node).map(drop))
    }

    fn fit_message(&mut self, engine: Engine, node: Handle) -> Done {
        let known = message_of(self.tx.element(node)?).map(Element::handle);
        let message = known.map_or_else(|| self.new_message(node), Ok)?;
        self.carry(node, message)?;
        let (view, settings) = (self.tx.element(node)?, self.settings(engine, node)?);
        if view.kind() == Kind::ReceiveTask || view.kind().is_catch_event() {
            return self.fit_receiver(engine, node, message);
        } else if is_implemented(&settings) {
            return Ok(());
        }
        let name = self.tx.element(message)?.label().unwrap_or_default().to_owned();
        if engine != Engine::Flowable {
            let sent = view.message_flows().filter(|flow| flow.source() == Some(view));
            let part =
                sent.filter_map(|flow| self.exchanges.get(&flow.handle())).next().map(|&it| Entry::new("part", it));
            return self.give_job(
                engine,
                node,
                "send-message",
                [Entry::new("message", name)].into_iter().chain(part).collect(),
            );
        }
        // On Flowable only a service task can be a job, and only the job type can tell which message to send.
        let kind = view.kind();
        if kind.is_event() {
            self.tx.set_fields(node, &Step::default().with_event_definition(Triggers(Vec::new())))?;
        }
        self.tx.set_attribute(node, "messageRef", None)?;
        let sender = if kind == Kind::EndEvent {
            self.before(node, Kind::ServiceTask, "send", &format!("Send {name}"))?
        } else {
            self.tx.retype(node, Kind::ServiceTask).map(|()| node)?
        };
        engine.update(&mut self.tx, sender, &Settings::default().with_job_type(format!("send-message:{name}")))
    }

    fn fit_receiver(&mut self, engine: Engine, node: Handle, message: Handle) -> Done {
        let view = self.node(node)?;
        let is_subscribed =
            view.kind() != Kind::StartEvent || view.parent().and_then(Element::cast::<SubProcess<'_>>).is_some();
        if engine == Engine::Camunda8 && is_subscribed && self.settings(engine, node)?.correlation_key.is_none() {
            return engine.update(&mut self.tx, node, &Settings::default().with_correlation_key("=correlation_key"));
        } else if engine != Engine::Flowable || view.kind() != Kind::ReceiveTask {
            return Ok(());
        } else if view.boundary_events().next().is_some() {
            self.tx.note(format!("{view} gets no message on Flowable; trigger its execution instead"));
            return Ok(());
        }
        self.tx.set_attribute(node, "messageRef", None)?;
        self.tx.retype(node, Kind::IntermediateCatchEvent)?;
        self.wait_for(node, Some(message))
    }

    fn fit_activity(&mut self, engine: Engine, node: Handle) -> Done {
        let id = self.tx.ensure_id(node)?;
        let (view, old, new) = (self.tx.element(node)?, self.settings(engine, node)?, Settings::default());
        let is_camunda8 = engine == Engine::Camunda8;
        let format = view.attribute("scriptFormat").map(str::to_lowercase);
        let new = match view.kind() {
            Kind::Process if matches!(engine, Engine::Camunda7 | Engine::Operaton) && old.time_to_live.is_none() => {
                new.with_time_to_live(TIME_TO_LIVE)
            }
            // A form key is for a user task that is a job.
            Kind::UserTask if !is_camunda8 || old.form_key.is_some() => new,
            Kind::UserTask if old.form.is_some() || old.external_form.is_some() => new.with_native_user_task(true),
            Kind::UserTask => new.with_native_user_task(true).with_external_form(id),
            Kind::CallActivity if is_camunda8 && old.called_process.is_none() => {
                let called = view.attribute("calledElement").unwrap_or_default();
                new.with_called_process(called).with_returns_all_variables(false)
            }
            Kind::ScriptTask if !is_camunda8 && view.child(Kind::Script).is_some() => match format {
                Some(format) if !SCRIPT_FORMATS.contains(&&*format) => {
                    return Err(ModelError::unsuitable(
                        view,
                        format!("has a script in {format}, which {engine} cannot run"),
                    ));
                }
                _ => new,
            },
            Kind::ServiceTask | Kind::ScriptTask | Kind::BusinessRuleTask
                if !is_implemented(&old) && old.script_resource.is_none() =>
            {
                let is_job = is_camunda8 || view.kind() == Kind::BusinessRuleTask && engine != Engine::Flowable;
                self.tx.note(format!("{view} needs a worker for the job type `{id}`"));
                if !is_job {
                    self.tx.retype(node, Kind::ServiceTask)?;
                }
                new.with_job_type(id)
            }
            _ => new,
        };
        engine.update(&mut self.tx, node, &new)
    }
}

/// No worker sees a user task, so the engine works out the trust from what the form sets.
fn human_review(engine: Engine, job: &Job) -> Settings {
    let key = &job.key;
    let scores = ["trust".to_owned()].into_iter();
    let scores = scores.chain([key].into_iter().chain(&job.proposes).map(|key| format!("{key}_trust")));
    if engine == Engine::Camunda8 {
        let as_given =
            ["approved", "feedback"].map(|name| Entry::new(format!("{key}_{name}"), format!("={key}_{name}")));
        let scores = scores.map(|name| Entry::new(name, format!("=if {key}_approved then 100 else 0")));
        return Settings::default().with_outputs(as_given.into_iter().chain(scores).collect::<Vec<_>>());
    }
    let listener = |name| {
        let mut listener = Listener::new("end");
        listener.expression = Some(format!("${{execution.setVariable('{name}', {key}_approved ? 100 : 0)}}"));
        listener
    };
    Settings::default().with_execution_listeners(scores.map(listener).collect::<Vec<_>>())
}
