//! A data object exists only while its process or sub-process runs, so nothing outside can read or write it.

use bpmn_ir::{Change, DataAssociation, DataReference, Element, Kind};

use super::support::{Edit, Findings, Rule};

pub(super) const RULE: Rule = Rule::warning("data-scope", check, suspects);

/// Returns the data associations that changed or moved, and those whose data did.
fn suspects<'m>(edit: &Edit<'m>) -> Vec<Element<'m>> {
    let mut suspects = Vec::new();
    for &(element, change) in edit.changes.iter().filter(|(element, _)| !element.kind().is_drawing()) {
        match change {
            Change::Moved(_) => suspects.extend(element.descendants()),
            _ => suspects.extend([element].into_iter().chain(element.parent())),
        }
    }
    // From a data object to its references, and from those to their associations.
    for kind in [Kind::DataObject, Kind::DataObjectReference] {
        let data = suspects.iter().filter(|element| element.kind() == kind);
        let holders: Vec<_> = data.flat_map(|data| data.referrers()).map(|reference| reference.holder()).collect();
        suspects.extend(holders.into_iter().flat_map(|holder| [holder].into_iter().chain(holder.parent())));
    }
    suspects.retain(|element| element.cast::<DataAssociation<'_>>().is_some());
    suspects
}

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(link) = element.cast::<DataAssociation<'_>>() else { return };
    let Some((node, data)) = link.node().zip(link.data()) else { return };
    // A reference only shows a data object, which is what has a lifetime.
    let object = data.cast().and_then(DataReference::definition).unwrap_or(data);
    if matches!(object.kind(), Kind::DataObject | Kind::DataObjectReference)
        && let Some(scope) = object.scope()
        && !element.ancestors().any(|outer| outer == scope)
    {
        let verb = if link.is_input() { "reads" } else { "writes" };
        let cause = format!("{node} {verb} {data}, which exists only inside {scope}");
        let hint = "move the data object to a scope around both, or use a data store or a message";
        findings.report(element, &[*node, data], cause, hint);
    }
}
