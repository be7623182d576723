//! Every node should be on some path from a start. This is advice, since people build a step at a time.

use bpmn_ir::Element;

use super::support::{Findings, Rule, Wiring, scopes};

pub(super) const RULE: Rule = Rule::warning("unreachable", check, scopes);

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(wiring) = Wiring::of(element) else { return };
    let cut_off = wiring.cut_off();
    let tail = wiring.gap(&cut_off).map(|(tail, _)| tail);
    let way_out = tail.map_or("lead a flow to it, or delete it".to_owned(), |tail| {
        format!("lead a flow to it from {tail}, where a path stops short")
    });
    for part in cut_off {
        let part: Vec<_> = part.into_iter().map(Element::from).collect();
        let Some((&head, behind)) = part.split_first() else { continue };
        let others = match behind {
            [] => String::new(),
            [only] => format!(", nor can {only} after it"),
            _ => format!(", nor can the {} elements after it", behind.len()),
        };
        let cause = format!("{head} cannot be reached from a start{others}");
        findings.report(head, &[behind, tail.as_slice()].concat(), cause, &way_out);
    }
}
