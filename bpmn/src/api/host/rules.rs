//! A host's own rules, as one check.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Line;
use crate::ir::{Check, Element, Fix, FlowNode, Handle, Kind, Model, ModelError, Problem, Severity, VendorElement};

/// A rule that the host checks itself.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CustomRule {
    /// The name under which its problems are reported, and a policy refers to it.
    name: String,
    /// It is `warning` if left out. An edit that adds an error is refused.
    severity: Option<Severity>,
    /// Any text by which the host finds the rule's code.
    callback: String,
}

/// An element as a rule sees it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Seen<'m> {
    id: String,
    r#type: &'m str,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<&'m str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    documentation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lane: Option<String>,
    incoming: Vec<String>,
    outgoing: Vec<String>,
    attributes: BTreeMap<String, &'m str>,
    vendor_elements: Vec<VendorElement>,
    parts: Vec<VendorElement>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Finding {
    /// The element's place in the list that the rule was given.
    element: usize,
    message: String,
    hint: Option<String>,
    #[serde(default)]
    fixes: Vec<OfferedFix>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OfferedFix {
    title: String,
    operations: Vec<Call>,
    #[serde(default)]
    needs_consent: bool,
}

#[derive(Deserialize)]
struct Call {
    function: String,
    arguments: Value,
}

/// The fixes that came with the latest report of each problem, by its rule, its element and its message.
type Offered = HashMap<(String, Handle, String), Vec<Fix>>;

#[derive(Debug)]
pub(crate) struct HostRules {
    line: Line,
    rules: Arc<[CustomRule]>,
    offered: Mutex<Offered>,
}

impl HostRules {
    pub(crate) fn new(line: Line, rules: Arc<[CustomRule]>) -> Self {
        Self { line, rules, offered: Mutex::default() }
    }

    fn problem(&self, rule: &CustomRule, culprit: Element<'_>, finding: Finding) -> Problem {
        let fix = |offered: OfferedFix| {
            let fix = Fix::new(offered.title).with_consent_needed(offered.needs_consent);
            offered.operations.into_iter().fold(fix, |fix, call| fix.with_operation(&call.function, call.arguments))
        };
        let key = (rule.name.clone(), culprit.handle(), finding.message.clone());
        let fixes = finding.fixes.into_iter().map(fix).collect();
        self.offered.lock().unwrap_or_else(PoisonError::into_inner).insert(key, fixes);
        let problem = Problem::new(&rule.name, rule.severity.unwrap_or(Severity::Warning), culprit, finding.message);
        finding.hint.into_iter().fold(problem, Problem::with_hint)
    }
}

impl Check for HostRules {
    fn check(&self, model: &Model) -> Vec<Problem> {
        if self.rules.is_empty() {
            return Vec::new();
        }
        let elements: Vec<_> = model.root().descendants().filter(|element| is_listed(*element)).collect();
        let request = json!({"check": {
            "callbacks": self.rules.iter().map(|rule| &rule.callback).collect::<Vec<_>>(),
            "elements": elements.iter().map(|element| seen(*element)).collect::<Vec<_>>(),
        }});
        let found: Vec<Vec<Finding>> = self.line.call("a custom rule", &request).unwrap_or_default();
        let mut problems = Vec::new();
        for (rule, findings) in self.rules.iter().zip(found) {
            for finding in findings {
                match elements.get(finding.element) {
                    Some(&culprit) => problems.push(self.problem(rule, culprit, finding)),
                    None => self.line.fail(format_args!("the rule `{}`", rule.name), "it names no element of the list"),
                }
            }
        }
        problems
    }

    fn rules(&self) -> Vec<&str> {
        self.rules.iter().map(|rule| rule.name.as_str()).collect()
    }

    fn fixes(&self, _: &Model, problem: &Problem) -> Vec<Fix> {
        let key = (problem.rule().to_owned(), problem.culprit(), problem.message().to_owned());
        self.offered.lock().unwrap_or_else(PoisonError::into_inner).get(&key).cloned().unwrap_or_default()
    }

    fn failure(&self) -> Option<ModelError> {
        self.line.failure().clone().map(ModelError::Arguments)
    }
}

/// Whether an element stands by itself, and is not just a part of another.
fn is_listed(element: Element<'_>) -> bool {
    use Kind::*;
    let kind = element.kind();
    let is_top_level = element.parent().is_some_and(|parent| parent.kind() == Definitions) && element.id().is_some();
    kind.is_flow_node()
        || kind.is_artifact()
        || kind.is_data_reference()
        || matches!(kind, SequenceFlow | MessageFlow | Participant | Lane | DataObject | Process)
        || is_top_level && !kind.is_drawing() && kind != Foreign
}

fn seen(element: Element<'_>) -> Seen<'_> {
    use Kind::*;
    let address = |element: Element<'_>| element.address().unwrap_or_default().into_owned();
    let node = element.cast::<FlowNode<'_>>();
    let flows = |flows: Option<Vec<_>>| flows.into_iter().flatten().map(Element::from).map(address).collect();
    let is_part = |child: &Element<'_>| {
        !is_listed(*child)
            && !matches!(child.kind(), ExtensionElements | Documentation | Incoming | Outgoing | LaneSet | ChildLaneSet)
    };
    let attribute = |attribute: crate::ir::Attribute<'_>| match attribute.namespace() {
        Some(namespace) => format!("{{{namespace}}}{}", attribute.name()),
        None => attribute.name().to_owned(),
    };
    Seen {
        id: address(element),
        r#type: element.local_name(),
        label: element.label(),
        documentation: element.documentation().map(Into::into),
        parent: element.ancestors().find(|ancestor| is_listed(*ancestor)).map(address),
        lane: node.and_then(FlowNode::lane).map(|lane| address(lane.into())),
        incoming: flows(node.map(FlowNode::incoming)),
        outgoing: flows(node.map(FlowNode::outgoing)),
        attributes: element.attributes().map(|it| (attribute(it), it.value())).collect(),
        vendor_elements: element.vendor_elements().flat_map(VendorElement::read).collect(),
        parts: element.children().filter(is_part).flat_map(VendorElement::read).collect(),
    }
}
