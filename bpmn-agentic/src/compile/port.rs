//! Carries the settings of a model for one engine over to the engine that it is compiled for.

use bpmn_engines::{Engine, Engines, Settings};
use bpmn_ir::json::JsonError;
use bpmn_ir::{Extension, Handle, Kind, ModelError};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::translate::{Language, translate};
use super::{Done, Rewriter};

/// The settings of the whole file, which the target sets anew, and what has no plain name, which stays as it is.
const NOT_PORTED: [&str; 4] = ["platform", "platform_version", "namespace", "other"];
/// The settings that only tune how an engine works, and so may go if the target has nothing like them.
const TUNING: [&str; 7] =
    ["time_to_live", "async_before", "async_after", "exclusive", "retries", "retry_cycle", "native_user_task"];

impl Rewriter<'_> {
    pub(super) fn port_settings(&mut self, target: Engine) -> Done {
        let is_foreign = |source: &Engine| !target.namespaces().contains(&source.namespaces()[0]);
        let source = Engine::of(self.tx.model()).filter(|source| Engine::CHECKED.contains(source)).filter(is_foreign);
        let Some(source) = source else { return Ok(()) };
        let elements =
            self.all(|it| it.kind().is_flow_node() || matches!(it.kind(), Kind::Process | Kind::SequenceFlow));
        elements.into_iter().try_for_each(|element| self.port(source, target, element))
    }

    fn port(&mut self, source: Engine, target: Engine, element: Handle) -> Done {
        let Value::Object(mut settings) = json!(source.settings(self.tx.element(element)?)) else { return Ok(()) };
        let kept: Map<_, _> = NOT_PORTED.iter().filter_map(|key| settings.remove_entry(*key)).collect();
        if kept.contains_key("other") {
            self.tx.note(format!("{} has XML for {source} that {target} does not read", self.tx.element(element)?));
        }
        Engines::named(source).write(&mut self.tx, element, &kept.into())?;
        if settings.contains_key("decision") {
            self.tx
                .retype(element, if target == Engine::Flowable { Kind::ServiceTask } else { Kind::BusinessRuleTask })?;
        }
        for (key, value) in settings {
            let view = self.tx.element(element)?;
            let (name, what) = (view.to_string(), format!("`{key}` for {source}"));
            let value = in_language(value, Language::of(source), Language::of(target), key == "collection");
            let value = value
                .ok_or_else(|| ModelError::unsuitable(&name, format!("has {what}, which cannot be translated")))?;
            let setting = Settings::deserialize(&json!({&key: value})).map_err(JsonError::from)?;
            match target.update(&mut self.tx, element, &setting) {
                Ok(()) => {}
                Err(_) if TUNING.contains(&&*key) => {
                    self.tx.note(format!("{name} has {what}, which {target} lacks: dropped"))
                }
                Err(_) => {
                    return Err(ModelError::unsuitable(
                        name,
                        format!("has {what}, which {target} lacks; remove or replace it"),
                    ));
                }
            }
        }
        Ok(())
    }
}

/// Translates the expressions in a setting. `is_expression` says that even a bare text is one.
fn in_language(value: Value, from: Language, to: Language, is_expression: bool) -> Option<Value> {
    Some(match value {
        value if from == to => value,
        Value::String(text) if is_expression || from.is_expression(&text) => translate(&text, to)?.into(),
        Value::Array(list) => list.into_iter().map(|item| in_language(item, from, to, false)).collect::<Option<_>>()?,
        Value::Object(mut entry) => {
            // FEEL has no other way to copy a variable.
            if let Some(Value::String(variable)) = entry.remove("variable") {
                entry.insert("value".to_owned(), format!("${{{variable}}}").into());
            }
            entry.get("children").is_none().then_some(())?;
            let field = |(key, value)| Some((key, in_language(value, from, to, false)?));
            Value::Object(entry.into_iter().map(field).collect::<Option<_>>()?)
        }
        value => value,
    })
}
