//! The engines as an extension.

use bpmn_ir::outline::Step;
use bpmn_ir::{
    Changes, Check, Element, Extension, Extensions, Handle, Kind, Model, ModelError, Problem, Transaction, is_legal_id,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::read::Values;
use crate::settings::SCHEMA;
use crate::syntax::juel;
use crate::write::FILE_KEYS;
use crate::{Engine, upkeep};

pub(crate) const KEY: &str = "engine";
/// The settings that an outline shows in its built-in fields `called_element` and `script`.
const BUILT_IN: [&str; 2] = ["called_process", "script"];

/// The [`Extension`] for process engines. It shows an element's [`Settings`](crate::Settings) under the JSON key
/// `engine`, and keeps a file deployable through edits. It is also the [`Check`] for what the engine would refuse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Engines {
    pub(crate) named: Option<Engine>,
}

impl Engines {
    /// Creates the extension for whichever engine a file [shows](Engine::of). What that engine would refuse is reported
    /// as a warning, and only in a file that has an executable process.
    pub fn new() -> Self {
        Self::default()
    }

    /// Creates the extension for one engine, whatever a file shows. What that engine would refuse is an error.
    pub fn named(engine: Engine) -> Self {
        Self { named: Some(engine) }
    }

    pub(crate) fn engine(self, model: &Model) -> Option<Engine> {
        self.named.or_else(|| Engine::of(model))
    }

    fn shown(self, element: Element<'_>) -> Option<Values> {
        let mut values = self.engine(element.model())?.values(element);
        values.retain(|key, _| !BUILT_IN.contains(&key.as_str()));
        Some(values).filter(|values| !values.is_empty())
    }
}

impl Engine {
    /// Returns the engine for which a set of extensions has [`Engines::named`], if it has that.
    pub fn named_in(extensions: &Extensions) -> Option<Self> {
        let namespace = extensions.iter().find(|extension| extension.key() == KEY)?.namespace();
        Self::ALL.into_iter().find(|engine| engine.namespaces()[0] == namespace)
    }
}

impl Extension for Engines {
    fn namespace(&self) -> &str {
        self.named.map_or("", |engine| engine.namespaces()[0])
    }

    fn key(&self) -> &str {
        KEY
    }

    fn schema(&self) -> Value {
        SCHEMA.clone()
    }

    fn read(&self, element: Element<'_>) -> Option<Value> {
        self.shown(element).map(Value::Object)
    }

    fn write(&self, tx: &mut Transaction<'_>, element: Handle, value: &Value) -> Result<(), ModelError> {
        let mut update = value.as_object().cloned().unwrap_or_default();
        let old = self.shown(tx.element(element)?).unwrap_or_default();
        let wanted = update.get("platform").and_then(|name| Engine::deserialize(name).ok());
        let Some(engine) = self.named.or(wanted).or(Engine::of(tx.model())) else {
            let advice = "give the diagram or its process `\"engine\": {\"platform\": NAME}`";
            let cause = format!("the file does not show which engine it is for, so {advice}");
            let names = Engine::CHECKED.iter().map(|engine| engine.name().to_owned());
            return if update.is_empty() { Ok(()) } else { Err(ModelError::ambiguous(cause, names)) };
        };
        // The value is complete, so what it lacks is removed, and what it repeats is no change.
        let is_same_engine = self.engine(tx.model()) == Some(engine);
        for (key, was) in old {
            if update.get(&key) == Some(&was) {
                update.remove(&key);
            } else if is_same_engine && (key == "platform_version" || !FILE_KEYS.contains(&key.as_str())) {
                update.entry(key).or_insert(Value::Null);
            }
        }
        engine.update_values(tx, element, update)
    }

    fn brief(&self, element: Element<'_>) -> Option<String> {
        let words: Vec<_> =
            self.shown(element)?.iter().map(|(key, value)| format!("{key}={}", compact(value))).collect();
        Some(format!("[{}]", words.join(" ")))
    }

    fn checks(&self) -> Vec<Box<dyn Check>> {
        vec![Box::new(*self)]
    }

    fn keywords(&self) -> Vec<String> {
        let words = "engine camunda zeebe operaton flowable deploy job topic worker retr header class delegate mapping \
            input output variable collection correlat script dmn assign candidate due form listener async";
        words.split_whitespace().map(str::to_owned).collect()
    }

    fn covers_flows_and_file(&self) -> bool {
        true
    }

    fn keeps_unmentioned(&self) -> bool {
        true
    }

    fn is_shown_on_request(&self) -> bool {
        true
    }

    fn show_fields(&self, element: Element<'_>, step: &mut Step) {
        let is_concerned = matches!(element.kind(), Kind::CallActivity | Kind::ScriptTask);
        if is_concerned && self.engine(element.model()) == Some(Engine::Camunda8) {
            for (key, field) in BUILT_IN.into_iter().zip([&mut step.called_element, &mut step.script]) {
                *field = Engine::Camunda8.text(element, key).map(str::to_owned).or(field.take());
            }
        }
    }

    fn take_fields(&self, element: Element<'_>, step: &mut Step) {
        let is_concerned = step.called_element.is_some() || step.script.is_some();
        let Some(engine) = self.engine(element.model()).filter(|it| is_concerned && Engine::CHECKED.contains(it))
        else {
            return;
        };
        let is_camunda8 = engine == Engine::Camunda8;
        let called = step.called_element.take_if(|id| is_camunda8 || is_legal_id(id) || juel::is_expression(id));
        // Any other script is left to a worker, which reads BPMN's own element.
        let is_feel = step.script_format.as_deref().is_some_and(|format| format.eq_ignore_ascii_case("feel"))
            || engine.text(element, "script").is_some();
        let script = step.script.take_if(|script| is_camunda8 && (is_feel || script.starts_with('=')));
        let script = script
            .map(|script| if script.is_empty() || script.starts_with('=') { script } else { format!("={script}") });
        for (key, value) in BUILT_IN.into_iter().zip([called, script]) {
            if let Some(value) = value {
                let settings = step.extra.entry(KEY.to_owned()).or_insert_with(|| json!({}));
                settings.as_object_mut().map(|settings| settings.entry(key).or_insert(value.into()));
            }
        }
    }

    fn prepare(&self, tx: &mut Transaction<'_>, element: Handle) -> Result<(), ModelError> {
        let Some(engine) = self.engine(tx.model()).filter(|it| Engine::CHECKED.contains(it)) else { return Ok(()) };
        engine.drop_misfits(tx, element)?;
        engine.add_defaults(tx, element)
    }

    fn follow_edit(&self, tx: &mut Transaction<'_>, changes: &Changes) -> Result<(), ModelError> {
        match self.engine(tx.model()) {
            Some(Engine::Jbpm) => upkeep::direct_gateways(tx, changes),
            Some(Engine::Spiff) | None => Ok(()),
            Some(engine) => engine.follow(tx, changes),
        }
    }

    fn accepts(&self, culprit: Element<'_>, problem: &Problem) -> bool {
        match (problem.rule(), self.engine(culprit.model())) {
            // SpiffWorkflow evaluates a timer as Python, so a fixed time stands in quotes.
            ("timer-syntax", Some(Engine::Spiff)) => true,
            ("timer-syntax", Some(_)) => self.reports_time(culprit),
            ("unused-definition", Some(engine)) => engine.uses_by_name(culprit),
            // These engines take an `errorRef` that names nothing as the error's code.
            ("unresolved-reference", Some(Engine::Camunda7 | Engine::Operaton | Engine::Flowable)) => {
                culprit.kind() == Kind::ErrorEventDefinition
            }
            _ => false,
        }
    }
}

/// Writes a list of plain named values as an object, and anything else as it is.
fn compact(value: &Value) -> String {
    let pair = |entry: &Value| {
        let is_plain = entry.as_object()?.len() == 2;
        is_plain.then_some(format!("{}:{}", entry.get("name")?, entry.get("value")?))
    };
    let pairs = value.as_array().and_then(|list| list.iter().map(pair).collect::<Option<Vec<_>>>());
    pairs.map_or_else(|| value.to_string(), |pairs| format!("{{{}}}", pairs.join(",")))
}
