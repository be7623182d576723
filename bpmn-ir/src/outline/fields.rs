//! Writes the fields of a step that describe one element alone.

use std::collections::BTreeMap;

use serde_json::Value;

use super::read::host_keys;
use super::{Branch, Direction, EventReference, Loop, Step, StepType, Timer};
use crate::{Element, Event, Handle, Kind, LoopKind, ModelError, Pool, SequenceFlow, TimerKind, Transaction, json};

/// The namespace and name of the attribute that stores an application's `x-` keys as JSON.
pub(super) const HOST_KEYS: (&str, &str) = ("urn:bpmn-rs:outline", "keys");

/// The triggers that name something shared: its kind, and the attributes for the reference and for its code.
pub(super) const SUBJECTS: [(Kind, Kind, &str, &str); 4] = [
    (Kind::MessageEventDefinition, Kind::Message, "messageRef", ""),
    (Kind::SignalEventDefinition, Kind::Signal, "signalRef", ""),
    (Kind::ErrorEventDefinition, Kind::Error, "errorRef", "errorCode"),
    (Kind::EscalationEventDefinition, Kind::Escalation, "escalationRef", "escalationCode"),
];

impl Transaction<'_> {
    /// Updates an element from the fields that are set in `step`, and leaves its other properties as they are. The
    /// step's type, id and lane are ignored, and so are its branches, contents and boundary events.
    ///
    /// # Errors
    /// If a field does not apply to this kind of element, or has a value that BPMN forbids there.
    pub fn set_fields(&mut self, element: Handle, step: &Step) -> Result<(), ModelError> {
        self.write_fields(element, step)?;
        let view = self.element(element)?;
        if let Some(called) = step.called_element.as_ref().filter(|id| !id.is_empty() && !crate::is_legal_id(id)) {
            return Err(ModelError::unsuitable(
                view,
                format!("needs the id of a process as its `called_element`, and `{called}` is not a legal one"),
            ));
        }
        let event =
            view.cast::<Event<'_>>().filter(|_| step.event_definition.is_some() || step.cancel_activity.is_some());
        if event.is_some_and(|event| !event.is_interrupting() && event.trigger(Kind::ErrorEventDefinition).is_some()) {
            return Err(ModelError::unsuitable(
                view,
                "catches an error, which always interrupts; set `cancel_activity` to true",
            ));
        }
        let sets_triggers = step.implied_triggers().is_some_and(|triggers| !triggers.0.is_empty());
        let mut triggers = view.cast::<Event<'_>>().filter(|_| sets_triggers).into_iter().flat_map(Event::triggers);
        if let Some(trigger) = triggers.find(|trigger| !view.kind().takes_trigger(trigger.kind())) {
            return Err(ModelError::unsuitable(view, format!("cannot have a `{}`", trigger.kind().name())));
        }
        match view
            .ends()
            .filter(|_| view.kind() == Kind::MessageFlow && (step.source_ref.is_some() || step.target_ref.is_some()))
        {
            Some((source, target)) => self.require_message_ends(source.handle(), target.handle()).map(drop),
            None => Ok(()),
        }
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
        branch.condition.iter().try_for_each(|label| self.set_label(flow, label))?;
        branch.expression.iter().try_for_each(|expression| self.set_condition(flow, expression))?;
        branch.is_default.iter().try_for_each(|&is_default| self.set_default(flow, is_default))?;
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
                let present = crate::extension::sifted(extension, self.element(element)?).and_then(|(value, _)| value);
                extension.write(self, element, &updated(present, value))?;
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
        if let Some(key) = keys.keys().find(|key| !key.starts_with("x-")) {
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
        step.text.iter().try_for_each(|text| self.set_label(element, text))?;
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
            id.iter().try_for_each(|id| self.set_reference(element, attribute, self.model().find(id)?.handle()))?;
        }
        let direction =
            step.direction.map(|direction| if direction == Direction::None { "" } else { direction.word() }.to_owned());
        self.set_optional(element, "associationDirection", &direction)?;
        let Some(executable) = step.executable else { return Ok(()) };
        let view = self.element(element)?;
        let process = view.cast().map_or(Some(view), |pool: Pool<'_>| pool.process().map(Element::from));
        let process =
            process.ok_or_else(|| ModelError::unsuitable(view, "is a black box, and has no process to run"))?;
        self.set_flag(process.handle(), "isExecutable", executable, false)
    }

    /// Writes a step's fields as [`Transaction::set_fields`] does, without checking that BPMN allows their values.
    pub(super) fn write_fields(&mut self, element: Handle, step: &Step) -> Result<(), ModelError> {
        let view = self.element(element)?;
        let kind = view.kind();
        if let Some(key) = step.misfits(kind).next() {
            let way_out = if kind == Kind::SequenceFlow { "; use `update_branch`" } else { "" };
            return Err(ModelError::unsuitable(
                view,
                format!("takes no `{key}`, since its type is `{}`{way_out}", StepType(kind).word()),
            ));
        }
        self.set_extra(element, &step.extra)?;
        self.set_other_fields(element, step)?;
        step.label.iter().try_for_each(|label| self.set_label(element, label))?;
        step.documentation.iter().try_for_each(|text| self.set_documentation(element, text))?;
        step.repetition.iter().try_for_each(|repetition| self.set_repetition(element, repetition))?;
        self.set_optional(element, "calledElement", &step.called_element)?;
        self.set_optional(element, "scriptFormat", &step.script_format)?;
        step.script.iter().try_for_each(|script| self.set_part_text(element, Kind::Script, script).map(drop))?;
        step.for_compensation.iter().try_for_each(|&is| self.set_flag(element, "isForCompensation", is, false))?;
        step.triggered_by_event.iter().try_for_each(|&is| self.set_flag(element, "triggeredByEvent", is, false))?;
        if kind.is_event() {
            return self.set_event_fields(element, step);
        }
        step.condition.iter().try_for_each(|text| self.set_expression(element, Kind::ActivationCondition, text))?;
        step.event_reference.iter().try_for_each(|message| self.set_subject(element, SUBJECTS[0], message))
    }

    fn set_event_fields(&mut self, event: Handle, step: &Step) -> Result<(), ModelError> {
        if let Some(triggers) = &step.event_definition {
            self.set_triggers(event, &triggers.0)?;
        }
        let interrupts =
            if self.element(event)?.kind() == Kind::BoundaryEvent { "cancelActivity" } else { "isInterrupting" };
        step.cancel_activity.iter().try_for_each(|&is| self.set_flag(event, interrupts, is, true))?;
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
            step.wait_for_completion
                .iter()
                .try_for_each(|&is| self.set_flag(trigger, "waitForCompletion", is, true))?;
            match step.activity_ref.as_deref() {
                Some("") => self.set_attribute(trigger, "activityRef", None)?,
                Some(id) => self.set_reference(trigger, "activityRef", self.model().find(id)?.handle())?,
                None => {}
            }
        }
        let Some(subject) = &step.event_reference else { return Ok(()) };
        let view: Event<'_> = self.view(event)?;
        let fitting = view.triggers().find_map(|t| Some((t.handle(), SUBJECTS.into_iter().find(|s| s.0 == t.kind())?)));
        let reason =
            "needs a message, signal, error or escalation as its `eventDefinition` to have an `event_reference`";
        let (trigger, sort) = fitting.ok_or_else(|| ModelError::unsuitable(view, reason))?;
        self.set_subject(trigger, sort, subject)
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
            None => Err(ModelError::unsuitable(
                view,
                format!("needs `{}` as its `eventDefinition` to have a `{key}`", kind.name()),
            )),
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

    fn set_subject(
        &mut self,
        holder: Handle,
        sort: (Kind, Kind, &'static str, &str),
        wanted: &EventReference,
    ) -> Result<(), ModelError> {
        let (_, kind, reference, code) = sort;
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
            (None, None) => self.add(root.handle(), kind)?,
        };
        wanted.name.iter().try_for_each(|name| self.set_label(subject, name))?;
        if code.is_empty() && wanted.code.is_some() {
            return Err(ModelError::unsuitable(
                self.element(subject)?,
                "has no `code`; only errors and escalations do",
            ));
        }
        self.set_optional(subject, code, &wanted.code)?;
        self.set_extra(subject, &wanted.extra)?;
        self.set_reference(holder, reference, subject)
    }

    fn set_repetition(&mut self, activity: Handle, wanted: &Loop) -> Result<(), ModelError> {
        let kind = match wanted.kind {
            None | Some(LoopKind::None) => None,
            Some(LoopKind::Standard) => Some(Kind::StandardLoopCharacteristics),
            Some(_) => Some(Kind::MultiInstanceLoopCharacteristics),
        };
        if let Some(key) = wanted.misfit() {
            return Err(ModelError::unsuitable(
                self.element(activity)?,
                format!("cannot have `{key}` in a loop of this type"),
            ));
        }
        self.remove_parts(activity, |part| part.kind().is_loop() && Some(part.kind()) != kind)?;
        let Some(kind) = kind else { return Ok(()) };
        let part = self.part(activity, kind)?;
        self.set_flag(part, "isSequential", wanted.kind == Some(LoopKind::Sequential), false)?;
        wanted.test_before.iter().try_for_each(|&is| self.set_flag(part, "testBefore", is, false))?;
        self.set_optional(
            part,
            "loopMaximum",
            &wanted.maximum.map(|most| if most == 0 { String::new() } else { most.to_string() }),
        )?;
        self.set_extra(part, &wanted.extra)?;
        let expressions = [
            (Kind::LoopCondition, &wanted.condition),
            (Kind::LoopCardinality, &wanted.cardinality),
            (Kind::CompletionCondition, &wanted.completion_condition),
        ];
        expressions
            .into_iter()
            .try_for_each(|(kind, text)| text.iter().try_for_each(|text| self.set_expression(part, kind, text)))
    }

    /// Sets an attribute if a value is given. An empty one removes it.
    fn set_optional(&mut self, element: Handle, name: &str, value: &Option<String>) -> Result<(), ModelError> {
        value
            .iter()
            .try_for_each(|value| self.set_attribute(element, name, Some(value.as_str()).filter(|v| !v.is_empty())))
    }
}

/// Applies an update to an extension's data. An object keeps the keys that the update leaves out.
fn updated(present: Option<Value>, update: &Value) -> Value {
    let Value::Object(update) = update else { return update.clone() };
    let mut whole = if let Some(Value::Object(present)) = present { present } else { Default::default() };
    whole.extend(update.clone());
    whole.retain(|_, value| !value.is_null());
    Value::Object(whole)
}
