//! Fixes that more than one rule offers.

use std::collections::{HashMap, HashSet};

use bpmn_ir::{Element, Fix, is_legal_id};
use serde_json::json;

use super::list;

/// Returns for each element a fix that gives it the free and legal id that is closest to its own. No two get the same.
pub(crate) fn renaming(elements: &[Element<'_>]) -> Vec<Vec<Fix>> {
    let (mut numbers, mut given) = (HashMap::<String, usize>::new(), HashSet::new());
    let mut rename = |element: Element<'_>| {
        let id = element.id()?;
        let legal: String = id.chars().map(|c| if is_legal_id(&format!("_{c}")) { c } else { '_' }).collect();
        let stem = if is_legal_id(&legal) { legal } else { format!("_{legal}") };
        let number = numbers.entry(stem.clone()).or_default();
        let new = loop {
            *number += 1;
            let new = if *number == 1 { stem.clone() } else { format!("{stem}_{number}") };
            let model = element.model();
            let is_free = model.with_id(&new).next().is_none() && model.stale_references(&new).next().is_none();
            if is_free && given.insert(new.clone()) {
                break new;
            }
        };
        let arguments = json!({"element_id": element.address().unwrap_or(id.into()), "new_id": new});
        Some(Fix::new(format!("give {element} the id `{new}`")).with_operation("rename_id", arguments))
    };
    elements.iter().map(|&element| Vec::from_iter(rename(element))).collect()
}

/// Returns a fix that adds an end event after each of these nodes.
pub(crate) fn ending(nodes: &[Element<'_>]) -> Vec<Fix> {
    let add = |fix: Fix, node: &Element<'_>| {
        Some(fix.with_operation("add_element", json!({"element": {"type": "endEvent"}, "after_id": node.address()?})))
    };
    let fix = nodes.iter().try_fold(Fix::new(format!("add an end event after {}", list(nodes))), add);
    fix.filter(|_| !nodes.is_empty()).into_iter().collect()
}
