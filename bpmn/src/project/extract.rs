//! Moves steps into a called process in a new file. They are first wrapped in a sub-process, which sees to it that the runs
//! stay the same.

use std::collections::BTreeSet;

use super::links::links_of;
use super::{Plan, PlannedFile, Project, Role, SymbolKind, refusal};
use crate::api::Error;
use crate::edit::{ExtractSubprocess, Operation};
use crate::engines::{Engine, Entry, Settings};
use crate::ir::{Element, Extensions, FlowNode, Handle, Kind, Lane, Model, ModelError, Transaction, VendorElement};
use crate::layout::AutoLayout;

type Done = Result<(), ModelError>;

/// The process to make.
pub(super) struct Target<'t> {
    pub(super) file: &'t str,
    pub(super) process_id: &'t str,
    pub(super) label: Option<&'t str>,
}

pub(super) fn plan(
    project: &Project,
    file: &str,
    first: &str,
    last: Option<&str>,
    target: &Target<'_>,
) -> Result<Plan, Error> {
    let (_, options) = project.diagram(file)?;
    if project.diagrams.contains_key(target.file) || project.unreadable.contains_key(target.file) {
        return Err(refusal(format_args!("{} exists; name another file", target.file)));
    } else if let Some(other) = project.index().files(SymbolKind::Process, target.process_id).next() {
        return Err(refusal(format_args!("{other} has a process `{}` already", target.process_id)));
    }
    let mut called = Model::new();
    let caller = project.edited(file, |editor| {
        editor.edit(|tx| {
            // A sub-process takes its steps out of their lanes.
            let lanes =
                tx.model().all::<FlowNode<'_>>().filter_map(|node| Some((node.handle(), node.lane()?.handle())));
            let lanes: Vec<_> = lanes.collect();
            let call = wrap(tx, first, last, target)?;
            require_self_contained(tx.element(call)?)?;
            called = called_model(tx.model().clone(), options.extensions(), call, &lanes, target)?;
            turn_into_call(tx, call, &called, target)
        })
    })?;
    let steps = called.all::<FlowNode<'_>>().map(|node| format!("has {node}\n")).collect();
    let new = PlannedFile {
        file: target.file.to_owned(),
        is_new: true,
        report: steps,
        model: called,
        options: options.clone(),
    };
    Ok(Plan { files: [new].into_iter().chain(caller).collect(), notes: Vec::new() })
}

/// Returns the sub-process that has the steps: a new one, or `first` itself if that is one and stands alone.
fn wrap(tx: &mut Transaction<'_>, first: &str, last: Option<&str>, target: &Target<'_>) -> Result<Handle, ModelError> {
    let step = tx.model().find(first)?;
    let has_start = step.child(Kind::StartEvent).is_some() && !step.is_event_sub_process();
    if last.is_none_or(|last| last == first) && step.kind() == Kind::SubProcess && has_start {
        let handle = step.handle();
        return target.label.map_or(Ok(()), |label| tx.set_label(handle, label)).map(|()| handle);
    }
    let id = tx.model().unused_id(&format!("Call_{}", target.process_id));
    let wrapping = ExtractSubprocess::new(first, target.label.unwrap_or(target.process_id)).with_id(&id);
    Operation::from(wrapping.until(last.unwrap_or(first))).apply(tx)?;
    Ok(tx.model().find(&id)?.handle())
}

/// The children of a process or sub-process that make up its flow.
pub(super) fn contents(scope: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    scope.children().filter(|child| {
        let kind = child.kind();
        kind.is_flow_node()
            || kind.is_artifact()
            || kind.is_data_reference()
            || matches!(kind, Kind::SequenceFlow | Kind::DataObject)
    })
}

fn handles<'m>(elements: impl Iterator<Item = Element<'m>>) -> Vec<Handle> {
    elements.map(Element::handle).collect()
}

fn is_inside(element: Element<'_>, outer: Element<'_>) -> bool {
    element.ancestors().any(|ancestor| ancestor == outer)
}

/// The definition at the top of a file, such as a message, that an element is or is a part of.
fn definition(element: Element<'_>) -> Option<Element<'_>> {
    let top = std::iter::once(element).chain(element.ancestors()).find(|it| it.parent() == Some(it.model().root()))?;
    Some(top).filter(|top| !matches!(top.kind(), Kind::Process | Kind::Collaboration) && !top.kind().is_drawing())
}

/// The definitions that some elements need, directly or through each other.
pub(super) fn needed<'m>(elements: impl Iterator<Item = Element<'m>>) -> BTreeSet<Handle> {
    let (mut open, mut needed) = (Vec::from_iter(elements), BTreeSet::new());
    while let Some(element) = open.pop() {
        let targets = element.descendants().flat_map(Element::references).filter_map(|reference| reference.target());
        open.extend(targets.filter_map(definition).filter(|definition| needed.insert(definition.handle())));
    }
    needed
}

/// The forms that Camunda 8 keeps on a process, and that the steps in a process or sub-process show.
pub(super) fn embedded_forms(scope: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    let process = std::iter::once(scope).chain(scope.ancestors()).find(|it| it.kind() == Kind::Process);
    let forms = process.into_iter().flat_map(Element::vendor_elements).filter(|it| it.local_name() == "userTaskForm");
    let keys =
        move || scope.descendants().filter_map(|it| it.attribute("formKey")?.strip_prefix("camunda-forms:bpmn:"));
    forms.filter(move |form| keys().any(|key| form.id() == Some(key)))
}

/// Refuses steps that are tied to the rest of their process by more than the flow.
fn require_self_contained(sub_process: Element<'_>) -> Done {
    for part in contents(sub_process).flat_map(Element::descendants) {
        let step = std::iter::once(part).chain(part.ancestors()).find(|it| it.kind().is_flow_node()).unwrap_or(part);
        let is_outside =
            |it: &Element<'_>| !is_inside(*it, sub_process) && definition(*it).is_none() && it.kind() != Kind::Process;
        let outside = part.references().filter_map(|reference| reference.target()).find(is_outside);
        let reason = match outside {
            Some(outside) if part.kind() != Kind::Association => {
                format!("uses {outside}, which a called process could not reach")
            }
            _ if part.kind() == Kind::CompensateEventDefinition => {
                "is about compensation, which does not cross a call".to_owned()
            }
            _ => continue,
        };
        return Err(ModelError::Arguments(format!("{step} {reason}")));
    }
    Ok(())
}

/// Cuts a copy of the model down to the contents of the sub-process, so that they keep their spelling, ids and colours.
fn called_model(
    mut model: Model,
    extensions: &Extensions,
    sub_process: Handle,
    lanes: &[(Handle, Handle)],
    target: &Target<'_>,
) -> Result<Model, ModelError> {
    let mut tx = model.transaction().with_extensions(extensions.clone());
    let (engine, root, wrapper) = (Engine::of(tx.model()), tx.model().root().handle(), tx.element(sub_process)?);
    let old = wrapper.ancestors().find(|it| it.kind() == Kind::Process).ok_or(ModelError::Gone)?;
    let (steps, lane_sets) = (handles(contents(wrapper)), handles(old.children_of(Kind::LaneSet)));
    let diagram = contents(wrapper).flat_map(Element::shapes).find_map(|shape| shape.parent()).map(Element::handle);
    let (label, executable) = (wrapper.label().map(str::to_owned), old.attribute("isExecutable").map(str::to_owned));
    let time_to_live = engine.and_then(|engine| engine.settings(old).time_to_live);

    let forms = embedded_forms(wrapper).map(VendorElement::read).collect::<Result<Vec<_>, _>>()?;

    let process = tx.add_with_id(root, Kind::Process, target.process_id)?;
    forms.iter().try_for_each(|form| tx.add_vendor_element(process, form).map(drop))?;
    tx.set_label(process, &label.unwrap_or_default())?;
    tx.set_attribute(process, "isExecutable", executable.as_deref())?;
    if let Some((engine, days)) = engine.zip(time_to_live) {
        engine.update(&mut tx, process, &Settings::default().with_time_to_live(days))?;
    }
    lane_sets.into_iter().chain(steps).try_for_each(|step| tx.relocate(step, process, None))?;
    if let Some(plane) = diagram {
        tx.set_attribute(plane, "bpmnElement", Some(target.process_id))?;
    }
    let needed = needed(std::iter::once(tx.element(process)?));
    let stays = |it: &Element<'_>| {
        it.handle() == process || needed.contains(&it.handle()) || matches!(it.kind(), Kind::Import | Kind::Diagram)
    };
    for other in handles(tx.model().root().children().filter(|it| !stays(it))) {
        if tx.element(other).is_ok() {
            tx.remove(other)?;
        }
    }
    for &(node, lane) in lanes {
        if tx.element(node).is_ok() && tx.element(lane).is_ok() {
            tx.set_lane(node, Some(lane))?;
        }
    }
    fit_lanes(&mut tx, process)?;
    let id = tx.model().unused_id(&format!("Definitions_{}", target.process_id));
    tx.rename_id(root, &id)?;
    tx.set_label(root, "")?;
    AutoLayout::new().draw(&mut tx)?;
    tx.commit();
    Ok(model)
}

/// Drops the lanes that are empty now, and puts the new start and end into those of their neighbours.
fn fit_lanes(tx: &mut Transaction<'_>, process: Handle) -> Done {
    let is_empty = |it: &Element<'_>| {
        matches!(it.kind(), Kind::Lane | Kind::LaneSet | Kind::ChildLaneSet)
            && it.descendants().all(|it| it.kind() != Kind::FlowNodeRef)
    };
    for lane in handles(tx.element(process)?.descendants().filter(is_empty)).into_iter().rev() {
        tx.remove(lane)?;
    }
    let lane_beside = |node: FlowNode<'_>| {
        let ends = node.incoming().into_iter().chain(node.outgoing()).flat_map(|flow| [flow.source(), flow.target()]);
        Some((node.handle(), ends.flatten().find_map(FlowNode::lane).map(|lane: Lane<'_>| lane.handle())?))
    };
    let unlisted = tx.element(process)?.children_as::<FlowNode<'_>>().filter(|node| node.lane().is_none());
    let lanes: Vec<_> = unlisted.filter_map(lane_beside).collect();
    if lanes.is_empty() && tx.element(process)?.child(Kind::LaneSet).is_none() {
        return Ok(());
    }
    lanes.into_iter().try_for_each(|(node, lane)| tx.set_lane(node, Some(lane)))?;
    // Lanes are drawn inside a pool.
    tx.ensure_pool(process).map(drop)
}

fn turn_into_call(tx: &mut Transaction<'_>, call: Handle, called: &Model, target: &Target<'_>) -> Done {
    let wrapper = tx.element(call)?;
    // Message flows and notes outside now end at the call.
    let links = contents(wrapper).flat_map(Element::descendants).flat_map(Element::referrers).map(|it| it.holder());
    let end = |end: Element<'_>| if is_inside(end, wrapper) { call } else { end.handle() };
    let links =
        links.filter(|link| matches!(link.kind(), Kind::MessageFlow | Kind::Association) && !is_inside(*link, wrapper));
    let links: BTreeSet<_> =
        links.filter_map(|link| link.ends().map(|ends| (link.handle(), end(ends.0), end(ends.1)))).collect();
    let (definitions, is_concurrent) = (needed(contents(wrapper)), runs_beside_others(wrapper));
    let (forms, process) =
        (handles(embedded_forms(wrapper)), wrapper.ancestors().find(|it| it.kind() == Kind::Process));
    let process = process.ok_or(ModelError::Gone)?.handle();
    let gone = handles(contents(wrapper).chain(wrapper.diagrams().map(Element::from)));

    for (link, source, target) in links.into_iter().filter(|(_, source, target)| source != target) {
        tx.set_ends(link, source, target)?;
    }
    for part in gone {
        if tx.element(part).is_ok() {
            tx.remove(part)?;
        }
    }
    for definition in definitions {
        if tx.element(definition)?.descendants().all(|part| part.referrers().next().is_none()) {
            tx.remove(definition)?;
        }
    }
    let still_shown = handles(embedded_forms(tx.element(process)?));
    forms.into_iter().filter(|form| !still_shown.contains(form)).try_for_each(|form| tx.remove_vendor_element(form))?;
    tx.retype(call, Kind::CallActivity)?;
    let engine = Engine::of(tx.model());
    if engine != Some(Engine::Camunda8) {
        tx.set_attribute(call, "calledElement", Some(target.process_id))?;
    }
    if is_concurrent && engine.is_some() {
        tx.note("the call copies its variables back at its end, also over what a parallel path has set meanwhile");
    }
    engine.map_or(Ok(()), |engine| share_variables(tx, engine, call, called, target))
}

fn runs_beside_others(step: Element<'_>) -> bool {
    let splits = |node: Element<'_>| matches!(node.kind(), Kind::ParallelGateway | Kind::InclusiveGateway);
    step.ancestors().flat_map(Element::children).any(splits)
}

/// Lets the called process see and set the caller's variables, as the steps did.
fn share_variables(
    tx: &mut Transaction<'_>,
    engine: Engine,
    call: Handle,
    called: &Model,
    target: &Target<'_>,
) -> Done {
    let namespace = engine.namespace_in(tx.model());
    match engine {
        Engine::Camunda8 => engine.update(
            tx,
            call,
            &Settings::default().with_called_process(target.process_id).with_returns_all_variables(true),
        ),
        Engine::Camunda7 | Engine::Operaton => {
            let passed = [
                ("in", "businessKey", "#{execution.processBusinessKey}"),
                ("in", "variables", "all"),
                ("out", "variables", "all"),
            ];
            passed.into_iter().try_for_each(|(name, attribute, value)| {
                tx.add_vendor_element(call, &VendorElement::new(namespace, name).with_attribute(attribute, value))
                    .map(drop)
            })
        }
        Engine::Flowable => {
            tx.set_vendor_attribute(call, namespace, "inheritVariables", Some("true"))?;
            tx.set_vendor_attribute(call, namespace, "inheritBusinessKey", Some("true"))?;
            tx.note("Flowable returns only the variables that are listed; add those that scripts, forms or code set");
            let written = links_of(called, SymbolKind::Variable).into_iter().filter(|link| link.role == Role::Writes);
            let names: BTreeSet<_> = written.map(|link| link.name.into_owned()).collect();
            let output = |name: String| {
                let mut entry = Entry::default();
                (entry.name, entry.variable) = (Some(name.clone()), Some(name));
                entry
            };
            engine.update(tx, call, &Settings::default().with_outputs(Vec::from_iter(names.into_iter().map(output))))
        }
        _ => Ok(()),
    }
}
