//! Writes the fields of a step that describe one element alone.

use std::collections::BTreeMap;

use serde_json::Value;

use super::read::host_keys;
use super::{Branch, Direction, EventReference, Loop, Step, StepType, Timer, is_host_key};
use crate::{
    Element, Event, Handle, Kind, LoopKind, ModelError, Pool, SequenceFlow, TimerKind, Transaction, VendorElement, json,
};

/// The namespace and name of the attribute that stores an application's `x-` keys as JSON.
pub(super) const HOST_KEYS: (&str, &str) = ("urn:bpmn-rs:outline", "keys");

/// A kind of root element that event definitions refer to: a message, signal, error or escalation.
#[derive(Clone, Copy)]
pub(super) struct Referent {
    /// The event definition that refers to it.
    pub(super) trigger: Kind,
    pub(super) kind: Kind,
    /// The attribute that holds the reference.
    pub(super) attribute: &'static str,
    /// The attribute that holds its code, or an empty string if it has none.
    pub(super) code: &'static str,
}

impl Referent {
    pub(super) const MESSAGE: Self = Self::new(Kind::MessageEventDefinition, Kind::Message, "messageRef", "");
    pub(super) const ALL: [Self; 4] = [
        Self::MESSAGE,
        Self::new(Kind::SignalEventDefinition, Kind::Signal, "signalRef", ""),
        Self::new(Kind::ErrorEventDefinition, Kind::Error, "errorRef", "errorCode"),
        Self::new(Kind::EscalationEventDefinition, Kind::Escalation, "escalationRef", "escalationCode"),
    ];

    const fn new(trigger: Kind, kind: Kind, attribute: &'static str, code: &'static str) -> Self {
        Self { trigger, kind, attribute, code }
    }

    /// Returns an event's first definition that can refer to a root element, and what it can refer to.
    pub(super) fn of(event: Event<'_>) -> Option<(Element<'_>, Self)> {
        let referent = |kind| Self::ALL.into_iter().find(|referent| referent.trigger == kind);
        event.triggers().find_map(|trigger| Some((trigger.element(), referent(trigger.kind())?)))
    }
}

impl Transaction<'_> {
    /// Updates `element` from the fields that are set in `step` (a JSON description of an element), and leaves its
    /// other properties as they are. The type, id, lane, branches, contents and boundary events in `step` are ignored.
    ///
    /// # Errors
    /// If a field does not apply to this kind of element, or has a value that BPMN forbids there.
    pub fn set_fields(&mut self, element: Handle, step: &Step) -> Result<(), ModelError> {
        self.write_fields(element, step)?;
        let view = self.element(element)?;
        let called = self.as_stored(view, step).called_element;
        if let Some(called) = called.filter(|id| !id.is_empty() && !crate::is_legal_id(id)) {
            let reason =
                format!("needs the id of a process as its `called_element`, and `{called}` is not a legal one");
            return Err(ModelError::unsuitable(view, reason));
        }
        if let Some(event) = view.cast() {
            check_event(event, step)?;
        }
        if view.kind() == Kind::MessageFlow
            && (step.source_ref.is_some() || step.target_ref.is_some())
            && let Some((source, target)) = view.ends()
        {
            self.require_message_ends(source.handle(), target.handle())?;
        }
        Ok(())
    }

    /// Updates a sequence flow's name, condition expression and default status from the fields that are set in
    /// `branch`.
    ///
    /// # Errors
    /// If the branch has an expression or is the default, and the flow's source allows neither, as with a parallel
    /// gateway.
    #[doc(hidden)]
    pub fn describe_flow(&mut self, flow: Handle, branch: &Branch) -> Result<(), ModelError> {
        let source = self.view::<SequenceFlow<'_>>(flow)?.source().filter(|source| !source.kind().holds_default());
        match source.filter(|_| branch.expression.as_ref().is_some_and(|expression| !expression.is_empty())) {
            Some(source) => Err(ModelError::unsuitable(source, "cannot have an `expression` on its ways out")),
            None => self.write_branch(flow, branch),
        }
    }

    pub(super) fn write_branch(&mut self, flow: Handle, branch: &Branch) -> Result<(), ModelError> {
        if let Some(label) = &branch.condition {
            self.set_label(flow, label)?;
        }
        if let Some(expression) = &branch.expression {
            self.set_condition(flow, expression)?;
        }
        if let Some(is_default) = branch.is_default {
            self.set_default(flow, is_default)?;
        }
        self.set_extra(flow, &branch.extra)
    }

    /// Writes an application's `x-` keys and the keys of extensions. `null` removes a key, also inside an extension's
    /// object.
    pub(super) fn set_extra(&mut self, element: Handle, extra: &BTreeMap<String, Value>) -> Result<(), ModelError> {
        let (mut own, extensions) = (host_keys(self.element(element)?), self.extensions().clone());
        for (key, value) in extra {
            if let Some(extension) = extensions.iter().find(|extension| extension.key() == key) {
                if !value.is_null() {
                    json::check(value, &extension.schema()).into_result()?;
                }
                let present =
                    crate::extension::read_valid(extension, self.element(element)?).and_then(|(value, _)| value);
                let whole = updated(present, value);
                if !whole.is_null() {
                    json::check(&whole, &extension.schema()).into_result()?;
                }
                extension.write(self, element, &whole)?;
            } else if value.is_null() {
                own.remove(key);
            } else {
                own.insert(key.clone(), value.clone());
            }
        }
        self.replace_host_keys(element, &own)
    }

    pub(super) fn replace_host_keys(
        &mut self,
        element: Handle,
        keys: &BTreeMap<String, Value>,
    ) -> Result<(), ModelError> {
        if let Some(key) = keys.keys().find(|key| !is_host_key(key)) {
            let nearest = json::suggestion(key, Step::KEYS.iter().copied());
            return Err(ModelError::Arguments(format!("the key `{key}` is unknown, and no extension's{nearest}")));
        }
        if host_keys(self.element(element)?) == *keys {
            return Ok(());
        }
        let json = Value::Object(keys.clone().into_iter().collect()).to_string();
        self.set_attribute_in(element, HOST_KEYS.0, HOST_KEYS.1, Some(json.as_str()).filter(|_| !keys.is_empty()))
    }

    /// Writes the fields of data elements, annotations, message flows, associations and processes.
    fn set_other_fields(&mut self, element: Handle, step: &Step) -> Result<(), ModelError> {
        if let Some(text) = &step.text {
            self.set_label(element, text)?;
        }
        match step.state.as_deref() {
            Some("") => self.remove_parts(element, |part| part.kind() == Kind::DataState)?,
            Some(state) => self.part(element, Kind::DataState).and_then(|part| self.set_label(part, state))?,
            None => {}
        }
        for (reads, ids) in [(true, &step.reads), (false, &step.writes)] {
            let Some(ids) = ids else { continue };
            let data: Result<Vec<_>, _> = ids.iter().map(|id| self.model().find(id).map(Element::handle)).collect();
            self.set_data(element, reads, &data?)?;
        }
        for (attribute, id) in [("sourceRef", &step.source_ref), ("targetRef", &step.target_ref)] {
            if let Some(id) = id {
                self.set_reference(element, attribute, self.model().find(id)?.handle())?;
            }
        }
        let direction =
            step.direction.map(|direction| if direction == Direction::None { "" } else { direction.word() });
        self.set_optional(element, "associationDirection", direction)?;
        let Some(executable) = step.executable else { return Ok(()) };
        let view = self.element(element)?;
        let process = view.cast().map_or(Some(view), |pool: Pool<'_>| pool.process().map(Element::from));
        let process =
            process.ok_or_else(|| ModelError::unsuitable(view, "is a black box, and has no process to run"))?;
        self.set_flag(process.handle(), "isExecutable", Some(executable), false)
    }

    /// Writes a step's fields as [`Transaction::set_fields`] does, without checking that BPMN allows their values.
    pub(super) fn write_fields(&mut self, element: Handle, step: &Step) -> Result<(), ModelError> {
        let view = self.element(element)?;
        let kind = view.kind();
        if let Some(key) = step.inapplicable_keys(kind).next() {
            let hint = if kind == Kind::SequenceFlow { "; use `update_branch`" } else { "" };
            let reason = format!("takes no `{key}`, since its type is `{}`{hint}", StepType(kind).word());
            return Err(ModelError::unsuitable(view, reason));
        }
        let step = self.as_stored(view, step);
        self.write_built_in_fields(element, kind, &step)?;
        // Extensions come last, since their data may belong on a loop or an event definition that is new.
        self.set_extra(element, &step.extra)
    }

    /// Returns a step's own fields, with those that an extension stores moved under that extension's key.
    fn as_stored(&self, element: Element<'_>, step: &Step) -> Step {
        let mut step = step.own_fields();
        self.extensions().iter().for_each(|extension| extension.take_fields(element, &mut step));
        step
    }

    fn write_built_in_fields(&mut self, element: Handle, kind: Kind, step: &Step) -> Result<(), ModelError> {
        self.set_other_fields(element, step)?;
        if let Some(label) = &step.label {
            self.set_label(element, label)?;
        }
        if let Some(text) = &step.documentation {
            self.set_documentation(element, text)?;
        }
        if let Some(repetition) = &step.repetition {
            self.set_repetition(element, repetition)?;
        }
        self.set_optional(element, "calledElement", step.called_element.as_deref())?;
        self.set_optional(element, "scriptFormat", step.script_format.as_deref())?;
        if let Some(script) = &step.script {
            self.set_part_text(element, Kind::Script, script)?;
        }
        self.set_flag(element, "isForCompensation", step.for_compensation, false)?;
        self.set_flag(element, "triggeredByEvent", step.triggered_by_event, false)?;
        if kind.is_event() {
            return self.set_event_fields(element, step);
        }
        if let Some(text) = &step.condition {
            self.set_expression(element, Kind::ActivationCondition, text)?;
        }
        if let Some(message) = &step.event_reference {
            self.set_event_reference(element, Referent::MESSAGE, message)?;
        }
        Ok(())
    }

    fn set_event_fields(&mut self, event: Handle, step: &Step) -> Result<(), ModelError> {
        if let Some(triggers) = &step.event_definition {
            self.set_triggers(event, &triggers.0)?;
        }
        let interrupts =
            if self.element(event)?.kind() == Kind::BoundaryEvent { "cancelActivity" } else { "isInterrupting" };
        self.set_flag(event, interrupts, step.cancel_activity, true)?;
        if let Some(timer) = &step.timer {
            let trigger = self.trigger_for(event, Kind::TimerEventDefinition, "timer")?;
            self.set_timer(trigger, timer)?;
            self.set_extra(trigger, &timer.extra)?;
        }
        if let Some(condition) = &step.condition {
            let trigger = self.trigger_for(event, Kind::ConditionalEventDefinition, "condition")?;
            let part = self.part(trigger, Kind::Condition)?;
            self.set_text(part, condition)?;
        }
        if let Some(name) = &step.link_name {
            let trigger = self.trigger_for(event, Kind::LinkEventDefinition, "link_name")?;
            self.set_attribute(trigger, "name", Some(name))?;
        }
        if step.activity_ref.is_some() || step.wait_for_completion.is_some() {
            let trigger = self.trigger_for(event, Kind::CompensateEventDefinition, "activity_ref")?;
            self.set_flag(trigger, "waitForCompletion", step.wait_for_completion, true)?;
            match step.activity_ref.as_deref() {
                Some("") => self.set_attribute(trigger, "activityRef", None)?,
                Some(id) => self.set_reference(trigger, "activityRef", self.model().find(id)?.handle())?,
                None => {}
            }
        }
        let Some(subject) = &step.event_reference else { return Ok(()) };
        let view: Event<'_> = self.view(event)?;
        let reason =
            "needs a message, signal, error or escalation as its `eventDefinition` to have an `event_reference`";
        let (trigger, referent) = Referent::of(view).ok_or_else(|| ModelError::unsuitable(view, reason))?;
        self.set_event_reference(trigger.handle(), referent, subject)
    }

    /// Gives an event exactly these event definitions. Those that it has already are kept as they are.
    fn set_triggers(&mut self, event: Handle, kinds: &[Kind]) -> Result<(), ModelError> {
        let (mut missing, mut spare) = (kinds.to_vec(), Vec::new());
        for part in self.element(event)?.children() {
            let trigger = if part.kind() == Kind::EventDefinitionRef { part.text_target() } else { Some(part) };
            let Some(kind) = trigger.map(Element::kind).filter(|kind| kind.is_trigger()) else { continue };
            match missing.iter().position(|&wanted| wanted == kind) {
                Some(at) => drop(missing.remove(at)),
                None => spare.push(part.handle()),
            }
        }
        spare.into_iter().try_for_each(|part| self.remove(part))?;
        missing.into_iter().try_for_each(|kind| self.add_trigger(event, kind).map(drop))
    }

    /// Adds an event definition with the parts that the schema requires.
    fn add_trigger(&mut self, event: Handle, kind: Kind) -> Result<Handle, ModelError> {
        let trigger = self.add(event, kind)?;
        if kind == Kind::ConditionalEventDefinition {
            let condition = self.add_part(trigger, Kind::Condition)?;
            self.mark_formal(condition)?;
        } else if kind == Kind::LinkEventDefinition {
            let name = self.element(event)?.label().unwrap_or_default().to_owned();
            self.set_attribute(trigger, "name", Some(&name))?;
        }
        Ok(trigger)
    }

    /// Returns the event definition that the field `key` belongs to. An event without any definition is given it, since
    /// the field implies it.
    fn trigger_for(&mut self, event: Handle, kind: Kind, key: &str) -> Result<Handle, ModelError> {
        let view: Event<'_> = self.view(event)?;
        match view.trigger(kind) {
            Some(trigger) => Ok(trigger.handle()),
            None if view.triggers().count() == 0 => self.add_trigger(event, kind),
            None => {
                let reason = format!("needs `{}` as its `eventDefinition` to have a `{key}`", kind.name());
                Err(ModelError::unsuitable(view, reason))
            }
        }
    }

    fn set_timer(&mut self, trigger: Handle, timer: &Timer) -> Result<(), ModelError> {
        let wanted = timer.kind.unwrap_or(TimerKind::Duration);
        let value = timer.value.as_deref().unwrap_or_default();
        for (kind, part) in TimerKind::PARTS {
            if kind != wanted {
                self.remove_parts(trigger, |child| child.kind() == part)?;
            }
            self.set_expression(trigger, part, if kind == wanted { value } else { "" })?;
        }
        Ok(())
    }

    /// Points `holder` at the message, signal, error or escalation that `wanted` describes, adding that if necessary.
    fn set_event_reference(
        &mut self,
        holder: Handle,
        referent: Referent,
        wanted: &EventReference,
    ) -> Result<(), ModelError> {
        let Referent { kind, attribute: reference, code, .. } = referent;
        if wanted.given().next().is_none() {
            return self.set_attribute(holder, reference, None);
        }
        let root = self.model().root();
        let same = |known: &Element<'_>| match &wanted.id {
            Some(id) => known.id() == Some(id),
            None => {
                known.label() == wanted.name.as_deref()
                    && (wanted.code.is_none() || known.attribute(code) == wanted.code.as_deref())
            }
        };
        let known = root.children_of(kind).find(same).map(Element::handle);
        let subject = match (known, &wanted.id) {
            (Some(known), _) => known,
            (None, Some(id)) => self.add_with_id(root.handle(), kind, id)?,
            (None, None) => self.own_subject(holder, referent)?,
        };
        if let Some(name) = &wanted.name {
            self.set_label(subject, name)?;
        }
        if code.is_empty() && wanted.code.is_some() {
            let reason = "has no `code`; only errors and escalations do";
            return Err(ModelError::unsuitable(self.element(subject)?, reason));
        }
        self.set_optional(subject, code, wanted.code.as_deref())?;
        self.set_extra(subject, &wanted.extra)?;
        self.set_reference(holder, reference, subject)
    }

    /// Returns a message, signal, error or escalation that only `holder` will use, with all that its present one has.
    fn own_subject(&mut self, holder: Handle, referent: Referent) -> Result<Handle, ModelError> {
        let root = self.model().root().handle();
        let old = self.element(holder)?.target_of(referent.attribute).filter(|old| old.kind() == referent.kind);
        let Some(old) = old else { return self.add(root, referent.kind) };
        if old.referrers().all(|reference| reference.holder().handle() == holder) {
            return Ok(old.handle());
        }
        let copied = old.attributes().filter(|it| it.namespace().is_some() || it.name() != "id");
        let attributes: Vec<_> =
            copied.map(|it| [it.namespace().unwrap_or_default(), it.name(), it.value()].map(str::to_owned)).collect();
        let elements = old.vendor_elements().map(VendorElement::read).collect::<Result<Vec<_>, _>>()?;
        let new = self.add(root, referent.kind)?;
        for [namespace, name, value] in &attributes {
            self.set_attribute_in(new, namespace, name, Some(value))?;
        }
        elements.iter().try_for_each(|element| self.add_vendor_element(new, element).map(drop)).map(|()| new)
    }

    fn set_repetition(&mut self, activity: Handle, wanted: &Loop) -> Result<(), ModelError> {
        let kind = match wanted.kind {
            None | Some(LoopKind::None) => None,
            Some(LoopKind::Standard) => Some(Kind::StandardLoopCharacteristics),
            Some(_) => Some(Kind::MultiInstanceLoopCharacteristics),
        };
        if let Some(key) = wanted.inapplicable_key() {
            let reason = format!("cannot have `{key}` in a loop of this type");
            return Err(ModelError::unsuitable(self.element(activity)?, reason));
        }
        self.remove_parts(activity, |part| part.kind().is_loop() && Some(part.kind()) != kind)?;
        let Some(kind) = kind else { return Ok(()) };
        let part = self.part(activity, kind)?;
        self.set_flag(part, "isSequential", Some(wanted.kind == Some(LoopKind::Sequential)), false)?;
        self.set_flag(part, "testBefore", wanted.test_before, false)?;
        let maximum = wanted.maximum.map(|most| if most == 0 { String::new() } else { most.to_string() });
        self.set_optional(part, "loopMaximum", maximum.as_deref())?;
        self.set_extra(part, &wanted.extra)?;
        let expressions = [
            (Kind::LoopCondition, &wanted.condition),
            (Kind::LoopCardinality, &wanted.cardinality),
            (Kind::CompletionCondition, &wanted.completion_condition),
        ];
        for (kind, text) in expressions {
            if let Some(text) = text {
                self.set_expression(part, kind, text)?;
            }
        }
        Ok(())
    }

    /// Sets an attribute if a value is given. An empty one removes it.
    fn set_optional(&mut self, element: Handle, name: &str, value: Option<&str>) -> Result<(), ModelError> {
        let Some(value) = value else { return Ok(()) };
        self.set_attribute(element, name, Some(value).filter(|value| !value.is_empty()))
    }
}

/// Checks that BPMN allows the event definitions and the interruption that `step` has set on an event.
fn check_event(event: Event<'_>, step: &Step) -> Result<(), ModelError> {
    let is_affected = step.event_definition.is_some() || step.cancel_activity.is_some();
    if is_affected && !event.is_interrupting() && event.trigger(Kind::ErrorEventDefinition).is_some() {
        let reason = "catches an error, which always interrupts; set `cancel_activity` to true";
        return Err(ModelError::unsuitable(event, reason));
    }
    if step.implied_triggers().is_some_and(|triggers| !triggers.0.is_empty())
        && let Some(trigger) = event.triggers().find(|trigger| !event.kind().takes_trigger(trigger.kind()))
    {
        return Err(ModelError::unsuitable(event, format!("cannot have a `{}`", trigger.kind().name())));
    }
    Ok(())
}

/// Applies an update to an extension's data. An object keeps the keys that the update leaves out.
fn updated(present: Option<Value>, update: &Value) -> Value {
    let Value::Object(update) = update else { return update.clone() };
    let mut whole = if let Some(Value::Object(present)) = present { present } else { Default::default() };
    whole.extend(update.clone());
    whole.retain(|_, value| !value.is_null());
    Value::Object(whole)
}
