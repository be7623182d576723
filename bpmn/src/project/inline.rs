//! Replaces a call activity by a copy of the process that it calls: first as a sub-process, and then, where the runs stay
//! the same, as steps of the caller.

use std::collections::BTreeSet;

use super::extract::{contents, embedded_forms, needed};
use super::links::{Link, links_of};
use super::{Plan, Project, Role, SymbolKind, refusal};
use crate::api::Error;
use crate::edit::{InlineSubprocess, Operation};
use crate::engines::{Engine, Entry};
use crate::ir::text::quoted;
use crate::ir::{Element, Event, Handle, Kind, Model, ModelError, Transaction, VendorElement};

pub(super) fn plan(project: &Project, file: &str, id: &str) -> Result<Plan, Error> {
    let (model, _) = project.diagram(file)?;
    let call = model.find(id).map_err(|error| Error::from(error).in_file(file))?;
    let links = links_of(model, SymbolKind::Process);
    let link = links.iter().find(|link| link.element == call && call.kind() == Kind::CallActivity);
    let link = link.ok_or_else(|| refusal(format_args!("{call} calls no process")))?;
    let index = project.index();
    let name = quoted(&link.name);
    let source = match index.targets(file, link).collect::<Vec<_>>()[..] {
        [source] => source,
        [] => {
            return project
                .require_all_read()
                .and(Err(refusal(format_args!("{call} calls {name}, which is not in the project"))));
        }
        [one, other, ..] => return Err(refusal(format_args!("{one} and {other} both have a process {name}"))),
    };
    let called = project.diagram(source)?.0.processes().find(|process| process.id() == Some(&link.name));
    let called = called.ok_or_else(|| refusal(format_args!("{name} is a global task, and has no steps")))?.element();
    let mut notes = Vec::from_iter(require_same_meaning(call, called)?);

    if called.child(Kind::LaneSet).is_some() {
        notes.push(format!("the lanes of {name} are not copied, so its steps are in the lane of the call"));
    }

    let inlined = |flattens: bool| {
        project.edited(file, |editor| {
            editor.edit(|tx| {
                embed(tx, call.handle(), called)?;
                if flattens { flatten(tx, call.handle()) } else { Ok(()) }
            })
        })
    };
    let planned = inlined(true).or_else(|cause| {
        notes.push(format!("the steps are in a sub-process: {cause}"));
        inlined(false)
    })?;
    let is_other_call = |it: &Link<'_>| it.role == Role::Uses && it.name == link.name && it.element != call;
    if !project.diagrams().flat_map(|(_, model)| links_of(model, SymbolKind::Process)).any(|it| is_other_call(&it)) {
        notes.push(format!("nothing in the project calls {name} now; it is still in {source}"));
    }
    Ok(Plan { files: Vec::from_iter(planned), notes })
}

/// Refuses a call that does more than run the steps. Returns a note if they will share variables that they did not.
fn require_same_meaning(call: Element<'_>, called: Element<'_>) -> Result<Option<String>, Error> {
    let starts: Vec<_> = called.children_of(Kind::StartEvent).filter_map(Element::cast::<Event<'_>>).collect();
    if !matches!(starts[..], [start] if start.triggers().next().is_none()) {
        return Err(refusal(format_args!("{called} needs one plain start event, and no other, to be inlined")));
    } else if call.ancestors().any(|outer| outer == called) {
        return Err(refusal(format_args!("{call} calls its own process")));
    }
    let (Some(engine), other) = (Engine::of(call.model()), Engine::of(called.model())) else { return Ok(None) };
    if let Some(other) = other.filter(|other| !engine.namespaces().contains(&other.namespaces()[0])) {
        return Err(refusal(format_args!("{called} is for {other}, and its caller for {engine}")));
    } else if engine.settings(called).execution_listeners.is_some() {
        return Err(refusal(format_args!("{called} has listeners, which its steps could not keep; move them first")));
    }
    if starts[0].attributes().any(|it| it.name() == "initiator") {
        return Err(refusal(format_args!("{called} keeps who started it in a variable, which only a process can")));
    }
    let settings = engine.settings(call);
    let is_all = |entry: &Entry| entry.attributes.contains_key("variables");
    let is_renaming = |entry: &&Entry| entry.name.is_some() && entry.name != entry.variable;
    let mapping = settings.inputs.iter().chain(&settings.outputs).flatten().find(is_renaming);
    if let Some(name) = mapping.filter(|_| engine != Engine::Camunda8).and_then(|entry| entry.name.as_deref()) {
        return Err(refusal(format_args!(
            "{call} maps the variable {}, which steps of the caller cannot",
            quoted(name)
        )));
    }
    let returns_all = settings.returns_all_variables == Some(true) || settings.outputs.iter().flatten().any(is_all);
    Ok((!returns_all).then(|| "the steps now set the caller's variables, which the call kept apart".to_owned()))
}

/// Turns the call into a sub-process with a copy of the process's contents, and of the definitions that they need.
fn embed(tx: &mut Transaction<'_>, call: Handle, called: Element<'_>) -> Result<(), ModelError> {
    let (copy, missing) = fitted(tx.model(), called)?;
    let element = |handle| copy.get(handle).ok_or(ModelError::Gone);
    tx.retype(call, Kind::SubProcess)?;
    let process = tx.element(call)?.ancestors().find(|it| it.kind() == Kind::Process).ok_or(ModelError::Gone)?.handle();
    for form in embedded_forms(called) {
        let same_id = tx.element(process)?.vendor_elements().find(|own| own.id() == form.id());
        match same_id.map(|own| own.text() == form.text()) {
            None => _ = tx.add_vendor_element(process, &VendorElement::read(form)?)?,
            Some(true) => {}
            Some(false) => {
                return Err(ModelError::Arguments(format!(
                    "both processes have an embedded form, and it differs: {form}"
                )));
            }
        }
    }
    for definition in missing {
        tx.add_copy(tx.model().root().handle(), element(definition)?)?;
    }
    contents(element(called.handle())?).try_for_each(|step| tx.add_copy(call, step).map(drop))
}

/// Returns a copy of the called process's model whose ids are free in `caller`, and the definitions that the caller lacks. One
/// that the caller has gets the id that it has there.
fn fitted(caller: &Model, called: Element<'_>) -> Result<(Model, Vec<Handle>), ModelError> {
    let (source, mut copy) = (called.model(), called.model().clone());
    let definitions = needed(contents(called)).into_iter().filter_map(|handle| source.get(handle));
    let counterpart = |it: Element<'_>| caller.root().children().find(|own| said(*own) == said(it))?.id();
    let (known, missing): (Vec<_>, Vec<_>) = definitions.partition(|it| counterpart(*it).is_some());

    let mut tx = copy.transaction();
    let mut taken = BTreeSet::new();
    let mut free = |tx: &Transaction<'_>, id: &str| {
        let is_free = |id: &String| [caller, tx.model()].iter().all(|model| model.with_id(id).next().is_none());
        (2..)
            .map(|number| format!("{id}_{number}"))
            .filter(is_free)
            .find(|id| taken.insert(id.clone()))
            .unwrap_or_default()
    };
    for part in source.root().descendants().filter(|part| part.kind() != Kind::Foreign && !part.kind().is_drawing()) {
        if let Some(id) = part.id().filter(|id| caller.with_id(id).next().is_some()) {
            tx.rename_id(part.handle(), &free(&tx, id))?;
        }
    }
    for definition in known {
        let id = counterpart(definition).unwrap_or_default();
        // Two equal definitions become one.
        let twin = tx.model().with_id(id).next().map(Element::handle);
        if let Some(twin) = twin {
            tx.set_attribute(twin, "id", None)?;
        }
        tx.rename_id(definition.handle(), id)?;
    }
    tx.commit();
    Ok((copy, missing.into_iter().map(Element::handle).collect()))
}

/// All that a definition says, but its ids.
fn said(definition: Element<'_>) -> Vec<(&str, Vec<(&str, &str)>)> {
    let attributes =
        |part| Element::attributes(part).filter(|it| it.name() != "id").map(|it| (it.name(), it.value())).collect();
    definition.descendants().map(|part| (part.local_name(), attributes(part))).collect()
}

fn flatten(tx: &mut Transaction<'_>, sub_process: Handle) -> Result<(), ModelError> {
    let element = tx.element(sub_process)?;
    let has_more = |it: &Element<'_>| {
        it.vendor_elements().next().is_some()
            || it.attributes().any(|it| it.namespace().is_some())
            || it.documentation().is_some()
    };
    let bounds = element.children().filter(|it| matches!(it.kind(), Kind::StartEvent | Kind::EndEvent));
    if let Some(holder) = std::iter::once(element).chain(bounds).find(has_more) {
        return Err(ModelError::Arguments(format!("{holder} has settings or documentation of its own")));
    }
    Operation::from(InlineSubprocess::new(tx.ensure_id(sub_process)?)).apply(tx)
}
