//! Keeps a file deployable through edits, as the engine's own modeler would.

use bpmn_ir::{Change, Changes, Element, FlowNode, Handle, Kind, Model, ModelError, SequenceFlow, Transaction};

use crate::check::owner;
use crate::engine::is_at_least;
use crate::syntax::juel;
use crate::{Engine, Item, Part, Settings};

type Done = Result<(), ModelError>;

/// The days of history that a new process keeps. Camunda 7 and Operaton refuse a process that does not say.
pub const TIME_TO_LIVE: &str = "180";

impl Engine {
    /// Drops the settings that a new or retyped element cannot have.
    pub(crate) fn drop_misfits(self, tx: &mut Transaction<'_>, element: Handle) -> Done {
        let view = tx.element(element)?;
        let own = view.attributes().filter(|it| it.namespace().is_some()).map(|attribute| attribute.name());
        let names = own.chain(view.vendor_elements().map(Element::local_name));
        // An element template is for one type of element.
        let is_misfit = |name: &&str| name.starts_with("modelerTemplate") || self.is_misplaced(view, name);
        let misfits: Vec<_> = names.filter(is_misfit).map(str::to_owned).collect();
        if misfits.is_empty() {
            return Ok(());
        }
        let is_dropped = |item: &Item| item.on == Part::Element && misfits.contains(&item.name);
        self.drop_items(tx, element, &format!("in {self}"), is_dropped)
    }

    /// Gives a new or retyped element what this engine's modeler would give it.
    pub(crate) fn add_defaults(self, tx: &mut Transaction<'_>, element: Handle) -> Done {
        let view = tx.element(element)?;
        let lacks = |key| self.text(view, key).is_none();
        let defaults = match (self, view.kind()) {
            // Camunda's modeler makes user tasks native from version 8.6.
            (Self::Camunda8, Kind::UserTask)
                if lacks("form_key") && is_at_least(view.model(), [8, 6]) != Some(false) =>
            {
                Settings::default().with_native_user_task(true)
            }
            (Self::Camunda8, Kind::CallActivity) if lacks("returns_all_variables") => {
                Settings::default().with_returns_all_variables(false)
            }
            (Self::Camunda7 | Self::Operaton, Kind::Process) if lacks("time_to_live") => {
                Settings::default().with_time_to_live(TIME_TO_LIVE)
            }
            _ => return Ok(()),
        };
        self.update(tx, element, &defaults)
    }

    /// Removes what an edit has made stale, where this engine would refuse it or go by it.
    pub(crate) fn follow(self, tx: &mut Transaction<'_>, changes: &Changes) -> Done {
        for change in changes {
            let Ok(element) = tx.element(change.handle()) else { continue };
            let (is_text, owner) = (matches!(change, Change::Added(_) | Change::Text(_)), owner(element).handle());
            match element.kind() {
                Kind::Process if change.attribute() == Some("id") => self.follow_process_id(tx, change.handle())?,
                Kind::Script if is_text && self.sets_only_text(changes, owner) => {
                    self.drop_items(tx, owner, "beside this script", |item| item.name == "resource")?;
                }
                Kind::ConditionExpression | Kind::Condition
                    if is_text && self.sets_only_text(changes, element.handle()) =>
                {
                    let is_plain =
                        juel::is_expression(&element.text()) && element.attribute("language") != Some("juel");
                    let is_stale = |item: &Item| item.name == "resource" || is_plain && item.name == "bpmn:language";
                    self.drop_items(tx, owner, "beside this condition", |it| {
                        it.on == Part::Expression && is_stale(it)
                    })?;
                }
                _ => {}
            }
            self.keep_default_bare(tx, change)?;
        }
        Ok(())
    }

    /// Lets the calls of a process follow its new id, where the engine keeps them in its own element.
    fn follow_process_id(self, tx: &mut Transaction<'_>, process: Handle) -> Done {
        let id_in = |model: &Model| model.get(process)?.id().map(str::to_owned);
        let (Some(old), Some(new)) = (tx.before(id_in), id_in(tx.model())) else { return Ok(()) };
        if self != Self::Camunda8 || tx.model().processes().any(|other| other.id() == Some(&old)) {
            return Ok(());
        }
        let calls = tx.model().root().descendants().filter(|call| self.text(*call, "called_process") == Some(&old));
        let (calls, update): (Vec<_>, _) =
            (calls.map(Element::handle).collect(), Settings::default().with_called_process(new));
        calls.into_iter().try_for_each(|call| self.update(tx, call, &update))
    }

    /// Returns whether a setting uses a message, signal or error by its name or code, and not by its id.
    pub(crate) fn uses_by_name(self, definition: Element<'_>) -> bool {
        let (attribute, value) = match definition.kind() {
            Kind::Message => ("messageName", definition.label()),
            Kind::Signal => ("signalName", definition.label()),
            _ => ("errorCode", definition.attribute("errorCode")),
        };
        let processes = definition.model().processes();
        let mut listeners = processes.flat_map(|process| self.extensions(process.element(), "eventListener"));
        value.is_some() && listeners.any(|listener| listener.attribute(attribute) == value)
    }

    /// Returns whether an edit left an element's attributes alone, so that they were not meant to go with its new text.
    fn sets_only_text(self, changes: &Changes, element: Handle) -> bool {
        let sets_attributes = |change: &Change| matches!(change, Change::Added(_) | Change::Attribute { .. });
        !changes.iter().any(|change| change.handle() == element && sets_attributes(change))
    }

    /// Of a flow's condition and its being the default, keeps the one that the edit set. Only Camunda 8 takes both.
    fn keep_default_bare(self, tx: &mut Transaction<'_>, change: &Change) -> Done {
        let Some(element) = tx.element(change.handle()).ok().filter(|_| self != Self::Camunda8) else { return Ok(()) };
        let is_conditional_default = |flow: &SequenceFlow<'_>| flow.is_default() && flow.condition().is_some();
        let new_default =
            element.cast().and_then(FlowNode::default_flow).filter(|_| change.attribute() == Some("default"));
        let new_condition =
            element.parent().filter(|_| element.kind() == Kind::ConditionExpression).and_then(Element::cast);
        if let Some(flow) = new_default.filter(is_conditional_default) {
            let (handle, condition) =
                (flow.handle(), bpmn_ir::text::quoted(flow.condition().unwrap_or_default().trim()));
            tx.note(format!("{flow} is the default now, so it cannot have the condition {condition}: dropped"));
            tx.set_condition(handle, "")?;
        } else if let Some(flow) = new_condition.filter(is_conditional_default) {
            let handle = flow.handle();
            tx.note(format!("{flow} has a condition now, so it is no longer the default"));
            tx.set_default(handle, false)?;
        }
        Ok(())
    }
}

/// Sets the direction of each gateway that an edit added or rewired, in a file for jBPM, which refuses one without.
pub(crate) fn direct_gateways(tx: &mut Transaction<'_>, changes: &Changes) -> Done {
    let touched = changes.iter().filter_map(|change| tx.model().get(change.handle()));
    let ends = touched.flat_map(|it| it.references().filter_map(|reference| reference.target()).chain([it]));
    let direction = |gateway: FlowNode<'_>| match (gateway.incoming().len() > 1, gateway.outgoing().len() > 1) {
        (true, true) => Some("Mixed"),
        (true, false) => Some("Converging"),
        (false, true) => Some("Diverging"),
        (false, false) => gateway.attribute("gatewayDirection").is_none().then_some("Diverging"),
    };
    let is_rewired = |gateway: &Element<'_>| gateway.kind().is_gateway() && !gateway.is_removed();
    let gateways = ends.chain(changes.released(tx.model())).filter(is_rewired);
    let directions: Vec<_> = gateways.filter_map(|it| Some((it.handle(), direction(it.cast()?)?))).collect();
    directions.into_iter().try_for_each(|(gateway, word)| tx.set_attribute(gateway, "gatewayDirection", Some(word)))
}
