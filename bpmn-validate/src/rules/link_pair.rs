//! A link that is thrown is caught exactly once, in the same process or sub-process.

use std::collections::HashMap;

use bpmn_ir::{Element, Scope};

use super::support::{Findings, Links, Rule, scopes};

pub(super) const RULE: Rule = Rule::error("link-pair", check, scopes);

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(scope) = element.cast::<Scope<'_>>() else { return };
    let (links, mut caught) = (Links::of(scope), HashMap::new());
    for node in scope.nodes() {
        if links.is_stray_throw(node) {
            let name = Links::throw(node).and_then(|link| link.label());
            let link = name.map_or("a link without a name".to_owned(), |name| format!("the link \"{name}\""));
            let cause = format!("{node} throws {link}, which nothing in {scope} catches");
            findings.report(*node, &[], cause, "add a link catch event of that name, or correct the name");
        } else if let Some(name) = Links::catch(node).and_then(|link| link.label().or(node.label())) {
            let first = *caught.entry(name.trim()).or_insert(node);
            if first != node {
                let cause = format!("{node} catches the link \"{name}\", and so does {first}");
                findings.report(*node, &[*first], cause, "keep one of them, or give each link its own name");
            }
        }
    }
}
