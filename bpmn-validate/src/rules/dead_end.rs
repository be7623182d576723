//! Where some paths stop at an end event, all should.

use std::collections::HashMap;

use bpmn_ir::{Element, Fix, Kind};
use serde_json::json;

use super::support::{Findings, Rule, Wiring, ending, scopes};

pub(super) const RULE: Rule = Rule::warning("dead-end", check, scopes).with_fixes_for_each(fixes);

/// How many nodes without an incoming flow are offered as the next step.
const MOST_HEADS: usize = 3;

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(wiring) = Wiring::of(element).filter(|wiring| wiring.has(Kind::EndEvent)) else { return };
    let cut_off = if wiring.tails().next().is_some() { wiring.cut_off() } else { return };
    // A missing flow is reported once, by `unreachable`.
    if wiring.gap(&cut_off).is_some() {
        return;
    }
    for node in wiring.dead_ends(&cut_off) {
        findings.report(node, &[], format!("no flow leaves {node}"), "lead it on, or add an end event after it");
    }
}

/// Connecting to a node that has no incoming flow is as likely to be right as adding an end event.
fn fixes(nodes: &[Element<'_>]) -> Vec<Vec<Fix>> {
    let (mut heads_by_scope, mut fixes) = (HashMap::new(), Vec::new());
    for &node in nodes {
        // One more than is offered, since the node itself may be among them.
        let heads: &Vec<_> = heads_by_scope.entry(node.parent()).or_insert_with(|| {
            let heads = node.parent().and_then(Wiring::of).into_iter().flat_map(Wiring::heads);
            heads.map(Element::from).take(MOST_HEADS + 1).collect()
        });
        let onward = heads.iter().filter(|&&head| head != node).take(MOST_HEADS);
        fixes.push(onward.filter_map(|&head| connecting(node, head)).chain(ending(&[node])).collect());
    }
    fixes
}

fn connecting(source: Element<'_>, target: Element<'_>) -> Option<Fix> {
    let arguments = json!({"source_id": source.address()?, "target_id": target.address()?});
    Some(Fix::new(format!("lead {source} on to {target}")).with_operation("connect", arguments))
}
