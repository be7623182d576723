//! Writes an element's settings.

use bpmn_ir::json::JsonError;
use bpmn_ir::text::quoted;
use bpmn_ir::{Element, Handle, Kind, ModelError, Transaction, is_legal_id};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::engine::set_platform_version;
use crate::patch::patched;
use crate::read::Values;
use crate::table::{Place, Row, is_decision_field};
use crate::xml::{STANDARD, items_of, sync};
use crate::{Engine, Item, Part, Settings};

/// The settings of the file as a whole.
pub(crate) const FILE_KEYS: [&str; 3] = ["platform", "platform_version", "namespace"];

/// Pairs of settings that serve a like purpose on different engines.
const AKIN: [[&str; 2]; 3] = [["retries", "retry_cycle"], ["headers", "properties"], ["form", "form_key"]];

type Done<T = ()> = Result<T, ModelError>;

impl Engine {
    /// Changes the settings of a BPMN element that are given in `update`, and keeps all others. An empty text or list
    /// removes a setting. What this engine would use instead of a new setting, such as a Java class beside a job type,
    /// is dropped with a note in the transaction.
    ///
    /// # Errors
    /// If this engine has no such setting on this kind of element, or the element lacks the loop, event definition or
    /// message that would hold it.
    pub fn update(self, tx: &mut Transaction<'_>, element: Handle, update: &Settings) -> Done {
        self.update_values(tx, element, json!(update).as_object().cloned().unwrap_or_default())
    }

    /// Applies an update in JSON, in which `null` removes a setting and an object changes entries of a list.
    pub(crate) fn update_values(self, tx: &mut Transaction<'_>, element: Handle, mut update: Values) -> Done {
        self.update_file(tx, element, &mut update)?;
        self.update_called_element(tx, element, &mut update)?;
        add_external_condition(tx, element, &update)?;
        let view = tx.element(element)?;
        let before = items_of(self, view);
        let old = self.values_in(view, before.clone());
        let mut changes = Values::new();
        for (key, value) in update {
            let value = self.new_value(view, &key, old.get(&key), value)?;
            if *old.get(&key).unwrap_or(&Value::Null) != value {
                changes.insert(key, value);
            }
        }
        if changes.is_empty() {
            return Ok(());
        }
        self.add_details(view, &old, &mut changes);
        let (items, mut notes) = self.rewritten(view, &before, &old, &changes)?;
        notes.extend(shared_change(view, &before, &items));
        notes.into_iter().for_each(|note| tx.note(note));
        sync(tx, self, element, &items)
    }

    fn update_file(self, tx: &mut Transaction<'_>, element: Handle, update: &mut Values) -> Done {
        let [platform, version, namespace] = FILE_KEYS.map(|key| update.remove(key));
        let view = tx.element(element)?;
        if platform.is_none() && version.is_none() && namespace.is_none() {
            return Ok(());
        } else if !matches!(view.kind(), Kind::Definitions | Kind::Process | Kind::Participant) {
            return Err(ModelError::unsuitable(
                view,
                "has no `platform`; give it for the whole diagram or its process",
            ));
        } else if platform.as_ref().is_some_and(|name| !name.is_null() && name != self.name()) {
            return Err(ModelError::Arguments(format!("the engine is set to {self}, so `platform` cannot be another")));
        }
        let (earlier, namespace) = (Self::of(tx.model()), namespace.as_ref().and_then(Value::as_str));
        // Operaton runs a Camunda 7 file as it is.
        let is_known = earlier == Some(self) || (earlier, self) == (Some(Self::Camunda7), Self::Operaton);
        if !is_known || namespace.is_some_and(|uri| uri != self.namespace_in(tx.model())) {
            let is_used = |engine: &Self| engine.namespaces().iter().any(|uri| tx.model().namespace_uses(uri) > 0);
            if let Some(earlier) = earlier.filter(|earlier| !is_known && is_used(earlier)) {
                tx.note(format!("the settings for {earlier} stay in the file, and {self} does not read them"));
            }
            self.record(tx, namespace)?;
        }
        version.map_or(Ok(()), |version| set_platform_version(tx, version.as_str().filter(|it| !it.is_empty())))
    }

    /// Writes the called process into BPMN's own attribute, which is where all engines but Camunda 8 read it.
    fn update_called_element(self, tx: &mut Transaction<'_>, element: Handle, update: &mut Values) -> Done {
        let view = tx.element(element)?;
        let Some(called) = update.get("called_process").filter(|_| view.kind() == Kind::CallActivity) else {
            return Ok(());
        };
        let called = called.as_str().filter(|called| !called.is_empty());
        if self.text(view, "called_process") != called {
            if self == Self::Camunda8 {
                // A stale one would mislead other tools.
                let kept = called.filter(|id| is_legal_id(id) && view.attribute("calledElement").is_some());
                tx.set_attribute(element, "calledElement", kept)?;
            } else if let Some(id) = called.filter(|id| !is_legal_id(id) && !crate::syntax::juel::is_expression(id)) {
                return Err(ModelError::IllegalName(id.to_owned()));
            } else {
                tx.set_attribute(element, "calledElement", called)?;
                let case = ["caseRef", "caseBinding", "caseVersion", "caseTenantId"];
                let is_case = |item: &Item| called.is_some() && case.contains(&item.name.as_str());
                self.drop_items(tx, element, "beside this called process", is_case)?;
            }
        }
        if self != Self::Camunda8 {
            update.remove("called_process");
        }
        Ok(())
    }

    /// Returns the whole value that an update asks for, or `null` if it removes the setting.
    fn new_value(self, element: Element<'_>, key: &str, old: Option<&Value>, value: Value) -> Done<Value> {
        let new_entry = |name: &str| match self.part_for(element, name).filter(|_| key == "other") {
            Some(part) if !part.is_element() => json!({"on": part, "name": name}),
            _ => json!({"name": name}),
        };
        let value = match value {
            Value::Object(patch) => patched(key, old, &patch, new_entry)?,
            value => value,
        };
        if value == "" || value == json!([]) {
            return Ok(Value::Null);
        } else if !value.is_null() && key != "other" {
            self.require_setting(element, key)?;
        }
        Ok(value)
    }

    /// Fails unless this engine has the setting with this plain name on this kind of element.
    #[doc(hidden)]
    pub fn require_setting(self, element: Element<'_>, key: &str) -> Done {
        let mut hosts: Vec<_> = self.rows().filter(|row| row.key == key).map(|row| row.hosts.words).collect();
        if key == "called_process" {
            hosts = vec!["a call activity"];
        }
        if self.row(element, key).is_some() || key == "called_process" && element.kind() == Kind::CallActivity {
            return Ok(());
        }
        hosts.dedup();
        let akin = AKIN.iter().filter(|pair| pair.contains(&key)).flatten().find(|it| self.row(element, it).is_some());
        let advice = match akin {
            Some(akin) => format!("the nearest setting is `{akin}`"),
            None if hosts.is_empty() => "no element has one".to_owned(),
            None => format!("only {} has one", hosts.join(" or ")),
        };
        Err(ModelError::unsuitable(element, format!("has no {} in {self}; {advice}", key.replace('_', " "))))
    }

    /// Adds what a changed setting cannot be deployed without, and removes what means nothing without it.
    fn add_details(self, element: Element<'_>, old: &Values, changes: &mut Values) {
        let is_set = |changes: &Values, key: &str| changes.get(key).is_some_and(|value| !value.is_null());
        let mut add = Vec::new();
        if is_set(changes, "form") && matches!(self, Self::Camunda7 | Self::Operaton) && !old.contains_key("binding") {
            add.push(("binding", json!("latest")));
        }
        if is_set(changes, "external_form") && element.kind() == Kind::UserTask {
            add.push(("native_user_task", json!(true)));
        }
        if changes.get("form") == Some(&Value::Null) {
            add.extend(["binding", "version", "version_tag"].map(|key| (key, Value::Null)));
        }
        for (key, value) in add {
            changes.entry(key).or_insert(value);
        }
    }

    /// Returns an element's items after some changes, and a note for each setting that made others go.
    fn rewritten(
        self,
        element: Element<'_>,
        before: &[Item],
        old: &Values,
        changes: &Values,
    ) -> Done<(Vec<Item>, Vec<String>)> {
        let rows: Vec<_> = self.named_rows(element).collect();
        let changed = || rows.iter().filter(|row| changes.contains_key(row.key));
        let mut items = before.to_vec();
        if let Some(other) = changes.get("other") {
            items = Option::deserialize(other).map_err(JsonError::from)?.unwrap_or_default();
            for row in rows.iter().filter(|row| !changes.contains_key(row.key)) {
                if row.place.take(&mut items.clone(), row.part(element)).is_none() {
                    put(row, element, &mut items, old.get(row.key))?;
                }
            }
        } else {
            changed().for_each(|row| _ = row.place.take(&mut items, row.part(element)));
        }
        let mut notes = Vec::new();
        for row in changed().filter(|row| !changes[row.key].is_null()) {
            let dropped = drop_replaced(row, row.part(element), before, &mut items);
            if !dropped.is_empty() {
                let setting = row.key.replace('_', " ");
                notes.push(format!("{element} cannot have {} beside this {setting}: dropped", dropped.join(", ")));
            }
        }
        changed().try_for_each(|row| put(row, element, &mut items, changes.get(row.key)))?;
        Ok((items, notes))
    }

    /// Removes the attributes and extension elements that `is_dropped` chooses, with a note that ends in `reason`.
    pub(crate) fn drop_items(
        self,
        tx: &mut Transaction<'_>,
        element: Handle,
        reason: &str,
        is_dropped: impl Fn(&Item) -> bool,
    ) -> Done {
        let (dropped, kept): (Vec<_>, Vec<_>) = items_of(self, tx.element(element)?).into_iter().partition(is_dropped);
        if dropped.is_empty() {
            return Ok(());
        }
        let mut dropped: Vec<_> = dropped.iter().map(in_words).collect();
        dropped.dedup();
        tx.note(format!("{} cannot have {} {reason}: dropped", tx.element(element)?, dropped.join(", ")));
        sync(tx, self, element, &kept)
    }
}

/// Gives a flow an empty condition if an update names a file for its script, since an outline shows no such condition.
fn add_external_condition(tx: &mut Transaction<'_>, flow: Handle, update: &Values) -> Done {
    let mut others = update.get("other").and_then(Value::as_array).into_iter().flatten();
    let view = tx.element(flow)?;
    if view.kind() == Kind::SequenceFlow
        && Part::Expression.of(view).is_none()
        && others.any(|item| item["on"] == json!(Part::Expression))
    {
        tx.set_condition(flow, "true")?;
        let condition = Part::Expression.of(tx.element(flow)?).ok_or(ModelError::Gone)?.handle();
        tx.set_text(condition, "")?;
    }
    Ok(())
}

/// Returns a note if an update replaces a setting on a message or error that other elements use too.
fn shared_change(element: Element<'_>, before: &[Item], after: &[Item]) -> Option<String> {
    before.iter().find(|item| item.on == Part::EventReference && !after.contains(item))?;
    let subject = Part::EventReference.of(element)?;
    let users = subject.referrers().map(|reference| reference.holder());
    let users = users.filter_map(|user| if user.kind().is_trigger() { user.parent() } else { Some(user) });
    let others: Vec<_> =
        users.filter(|it| *it != element && it.kind().is_flow_node()).map(|it| it.to_string()).collect();
    (!others.is_empty()).then(|| format!("the settings of {subject} change for {} too", others.join(" and ")))
}

fn put(row: &Row, element: Element<'_>, items: &mut Vec<Item>, value: Option<&Value>) -> Done {
    let Some(value) = value.filter(|value| !value.is_null()) else { return Ok(()) };
    let part = row.part(element);
    if part.of(element).is_none() {
        return Err(ModelError::unsuitable(element, format!("needs {} to have `{}`", part.lacked(), row.key)));
    }
    let fault = |error| ModelError::unsuitable(element, format!("has a fault in `{}`: {error}", row.key));
    row.place.put(items, part, value).map_err(fault)
}

/// Removes from `items` what a row replaces, if the element had it `before` the update, and lists that in words.
fn drop_replaced(row: &Row, part: Part, before: &[Item], items: &mut Vec<Item>) -> Vec<String> {
    let is_replaced = |item: &mut Item| item.on == part && row.replaces.contains(&&*item.name) && before.contains(item);
    let mut dropped: Vec<_> = items.extract_if(.., is_replaced).collect();
    if dropped.iter().any(|item| item.value.as_deref() == Some("dmn")) {
        dropped.extend(items.extract_if(.., |item| is_decision_field(item)));
    }
    if let Place::Topic(kind) = row.place {
        // These are only being written anew.
        let is_own =
            |item: &Item| item.name == "topic" || [Some(kind), Some("external")].contains(&item.value.as_deref());
        dropped.retain(|item| !is_own(item));
    }
    if let Place::Inside(name, _) = row.place {
        let was = before.iter().find(|item| item.name == name).map(|item| &item.attributes);
        for item in items.iter_mut().filter(|item| item.name == name) {
            let names = row.replaces.iter().filter(|name| was.is_some_and(|was| was.contains_key(**name)));
            dropped.extend(names.filter_map(|&name| Some(Item::attribute(name, item.attributes.remove(name)?))));
        }
    }
    dropped.iter().map(in_words).collect()
}

/// Names an item in a note, with its value where that is short enough to be an attribute.
fn in_words(item: &Item) -> String {
    let name = item.name.trim_start_matches(STANDARD);
    match &item.value {
        // A template's icon is a whole picture.
        Some(value) if !value.starts_with("data:") => format!("{name}={}", quoted(value)),
        _ => format!("its `{name}`"),
    }
}
