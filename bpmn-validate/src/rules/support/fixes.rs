//! Fixes that more than one rule offers.

use bpmn_ir::{Element, Fix, is_legal_id};
use serde_json::json;

use super::list;

/// Returns a fix that gives an element the free and legal id that is closest to its own.
pub(crate) fn renaming(element: Element<'_>) -> Vec<Fix> {
    let Some(id) = element.id() else { return Vec::new() };
    let address = element.address().unwrap_or(id.into());
    let legal: String = id.chars().map(|c| if is_legal_id(&format!("_{c}")) { c } else { '_' }).collect();
    let new = element.model().unused_id(&if is_legal_id(&legal) { legal } else { format!("_{legal}") });
    let arguments = json!({"element_id": address, "new_id": new});
    vec![Fix::new(format!("give {element} the id `{new}`")).with_operation("rename_id", arguments)]
}

/// Returns a fix that adds an end event after each of these nodes.
pub(crate) fn ending(nodes: &[Element<'_>]) -> Vec<Fix> {
    let add = |fix: Fix, node: &Element<'_>| {
        Some(fix.with_operation("add_element", json!({"element": {"type": "endEvent"}, "after_id": node.address()?})))
    };
    let fix = nodes.iter().try_fold(Fix::new(format!("add an end event after {}", list(nodes))), add);
    fix.filter(|_| !nodes.is_empty()).into_iter().collect()
}
