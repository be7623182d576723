//! Renames a process, message, signal, error code or job type with all its users.

use super::links::{Link, Site, THROW, elements, job_types, links_of};
use super::{Plan, Project, Role, SymbolKind, refusal};
use crate::api::Error;
use crate::engines::Settings;
use crate::ir::text::quoted;
use crate::ir::{Element, Kind, ModelError, Transaction};

pub(super) fn plan(project: &Project, kind: SymbolKind, from: &str, to: &str) -> Result<Plan, Error> {
    if matches!(kind, SymbolKind::Decision | SymbolKind::Form | SymbolKind::Variable) {
        return Err(refusal(format_args!(
            "a {kind} cannot be renamed, only a process, message, signal, error code or job type"
        )));
    } else if to.trim().is_empty() {
        return Err(refusal("the new name is empty"));
    }
    project.require_all_read()?;
    let all =
        project.diagrams().flat_map(|(file, model)| links_of(model, kind).into_iter().map(move |link| (file, link)));
    let all: Vec<_> = all.collect();
    let index = project.index();
    // Two tasks may well share a worker, but two messages with one name become one.
    if let Some((file, link)) = all.iter().find(|(_, link)| link.name == to && link.role == Role::Defines && from != to)
    {
        return Err(refusal(format_args!("{file} has a {kind} {} already: {}", quoted(to), link.element)));
    } else if let [one, other, ..] = index.files(kind, from).collect::<Vec<_>>()[..]
        && kind == SymbolKind::Process
    {
        return Err(refusal(format_args!(
            "{one} and {other} both have a process {}; give one another id first",
            quoted(from)
        )));
    }
    // A prefixed call means this process only if the prefix stands for its file.
    let is_meant = |file: &str, link: &Link<'_>| {
        link.name == from && (link.namespace.is_none() || index.targets(file, link).next().is_some())
    };
    let meant: Vec<_> = all.iter().filter(|(file, link)| is_meant(file, link)).collect();
    if meant.is_empty() {
        let hint =
            index.nearest(kind, from).map(|name| format!("; did you mean {}?", quoted(name))).unwrap_or_default();
        return Err(refusal(format_args!("the project has no {kind} {}{hint}", quoted(from))));
    }

    let mut plan = Plan::default();
    for links in meant.chunk_by(|a, b| a.0 == b.0) {
        let rename_all = |tx: &mut Transaction<'_>| links.iter().try_for_each(|(_, link)| rename(tx, link, to));
        plan.files.extend(project.edited(links[0].0, |editor| editor.edit(rename_all))?);
    }
    for (file, link) in all.iter().filter(|(_, link)| link.is_computed() && !matches!(link.site, Site::Elsewhere)) {
        plan.notes.push(format!(
            "{file}: {} computes its {kind} as {}, which was left",
            link.element,
            quoted(&link.name)
        ));
    }
    for (file, model) in project.diagrams() {
        let model = plan.files.iter().find(|planned| planned.file == file).map_or(model, |planned| &planned.model);
        let left = elements(model).filter(|element| mentions(*element, from));
        plan.notes.extend(
            left.map(|element| {
                format!("{file}: {element} has {} in a script or setting, which was left", quoted(from))
            }),
        );
    }
    if !plan.files.is_empty() {
        plan.notes
            .push(format!("code and running instances that use the {kind} {} still have the old name", quoted(from)));
    }
    Ok(plan)
}

/// Whether an element's script or vendor data has a name, as a whole value or in quotes.
fn mentions(element: Element<'_>, name: &str) -> bool {
    let spellings = [format!("\"{name}\""), format!("'{name}'")];
    let is_in = |text: &str| text.trim() == name || spellings.iter().any(|spelling| text.contains(spelling));
    let mut parts = element.vendor_elements().chain(element.child(Kind::Script)).flat_map(Element::descendants);
    parts.any(|part| is_in(&part.text()) || part.attributes().any(|attribute| is_in(attribute.value())))
}

/// `link` is in the model of which the transaction's is a copy, so its handles hold.
fn rename(tx: &mut Transaction<'_>, link: &Link<'_>, to: &str) -> Result<(), ModelError> {
    let element = link.element.handle();
    match link.site {
        Site::Id => tx.rename_id(element, to),
        Site::Attribute(holder, attribute) => {
            let prefix = holder.attribute(attribute).and_then(|old| old.trim().strip_suffix(&*link.name));
            tx.set_attribute(holder.handle(), attribute, Some(&format!("{}{to}", prefix.unwrap_or_default())))
        }
        Site::Settings(engine) if link.kind == SymbolKind::Process => {
            engine.update(tx, element, &Settings::default().with_called_process(to))
        }
        Site::Settings(engine) => {
            let (old, mut new) = (engine.settings(tx.element(element)?), Settings::default());
            (new.job_type, new.execution_listeners, new.task_listeners) =
                (old.job_type, old.execution_listeners, old.task_listeners);
            job_types(&mut new).filter(|name| **name == link.name).for_each(|name| *name = to.to_owned());
            engine.update(tx, element, &new)
        }
        Site::ErrorExpression(header) => {
            let expression = tx.element(header.handle())?.attribute("value").unwrap_or_default();
            let (old, new) = (quoted(&link.name), quoted(to));
            let call = |(at, text): (usize, &str)| match at > 0 && text.trim_start().starts_with(&old) {
                true => text.replacen(&old, &new, 1),
                false => text.to_owned(),
            };
            let renamed = expression.split(THROW).enumerate().map(call).collect::<Vec<_>>().join(THROW);
            tx.set_attribute(header.handle(), "value", Some(&renamed))
        }
        Site::Elsewhere => Ok(()),
    }
}
