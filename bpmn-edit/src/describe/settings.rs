//! The attributes and parts of an element, without what is only a matter of spelling.

use std::collections::BTreeMap;

use bpmn_ir::{Element, Kind};

use super::facts::{Aspect, is_subject};
use super::value::Value;

/// Each setting under its path from the subject.
pub(super) fn settings(subject: Element<'_>) -> BTreeMap<Aspect, Vec<Value>> {
    let mut found = BTreeMap::<_, Vec<_>>::new();
    let mut say = |aspect, value| found.entry(aspect).or_default().push(value);
    let mut open = vec![(subject, String::new())];
    while let Some((element, path)) = open.pop() {
        let (kind, text) = (element.kind(), element.text());
        let is_vendor = kind == Kind::Foreign;
        let reference = |name| {
            let reference = element.references().find(|reference| reference.attribute() == name)?;
            reference.target().map(Value::reference)
        };
        for attribute in element.attributes() {
            let (name, value) = (attribute.name(), attribute.value());
            match attribute.namespace().or(is_vendor.then(|| element.namespace())) {
                Some(namespace) if namespace.ends_with("XMLSchema-instance") => {}
                Some(namespace) => say(Aspect::Vendor(below(&path, name)), Value::vendor(element, namespace, value)),
                None if element == subject && matches!(name, "name" | "sourceRef" | "targetRef" | "attachedToRef") => {}
                None if name == "id" || is_implied(name, value.trim()) => {}
                // The `messageRef` of a message trigger is just its message.
                None if name.strip_suffix("Ref") == Some(&path) => {
                    say(Aspect::Setting(path.clone()), reference(Some(name)).unwrap_or_else(|| Value::plain(value)))
                }
                None => say(
                    Aspect::Setting(below(&path, name)),
                    reference(Some(name)).unwrap_or_else(|| Value::plain(value)),
                ),
            }
        }
        let text = text.trim();
        let is_bare = || element.attributes().next().is_none() && element.children().next().is_none();
        if is_vendor && (!text.is_empty() || is_bare()) {
            say(Aspect::Vendor(path.clone()), Value::vendor(element, element.namespace(), text));
        } else if !text.is_empty() {
            say(Aspect::Setting(path.clone()), reference(None).unwrap_or_else(|| Value::plain(text)));
        }
        let first = open.len();
        for part in element.children().filter(|part| !is_subject(*part) && !part.kind().is_drawing()) {
            let word = match part.kind() {
                Kind::Incoming | Kind::Outgoing | Kind::FlowNodeRef | Kind::SourceRef | Kind::TargetRef => continue,
                Kind::LaneSet | Kind::ChildLaneSet => continue,
                // These only list the inputs and outputs again.
                Kind::InputSet | Kind::OutputSet => continue,
                Kind::ExtensionElements | Kind::IoSpecification => String::new(),
                Kind::ConditionExpression => "condition".to_owned(),
                Kind::Foreign => part.local_name().to_owned(),
                kind => kind.to_string().replace(" event definition", "").replace(" characteristics", ""),
            };
            match part.kind() {
                kind if kind.is_trigger() => say(Aspect::Trigger, Value::plain(&word)),
                Kind::StandardLoopCharacteristics
                | Kind::MultiInstanceLoopCharacteristics
                | Kind::ParticipantMultiplicity => {
                    say(Aspect::Setting("repetition".into()), Value::plain(&word));
                }
                _ => {}
            }
            open.push((part, below(&path, &word)));
        }
        open[first..].reverse();
    }
    found
}

/// A path one step longer. Very deep parts share one, so that paths take no more room than the file.
fn below(path: &str, word: &str) -> String {
    if path.len() > 200 { path.to_owned() } else { format!("{path} {word}").trim().to_owned() }
}

/// Whether an attribute says only what holds without it: the schema's default, or what the flows show.
fn is_implied(name: &str, value: &str) -> bool {
    let defaults: &[&str] = match name {
        _ if value.is_empty() => return true,
        "gatewayDirection" => return true,
        "isForCompensation" | "triggeredByEvent" | "instantiate" | "parallelMultiple" | "isSequential"
        | "testBefore" | "isCollection" | "isClosed" | "isExecutable" | "mustUnderstand" => &["false", "0"],
        "isInterrupting" | "cancelActivity" | "cancelRemainingInstances" | "isUnlimited" | "waitForCompletion" => {
            &["true", "1"]
        }
        "startQuantity" | "completionQuantity" | "maximum" => &["1"],
        "minimum" => &["0"],
        "processType" | "associationDirection" => &["None"],
        "implementation" => &["##WebService", "##unspecified"],
        "eventGatewayType" => &["Exclusive"],
        "behavior" => &["All"],
        "itemKind" => &["Information"],
        "method" => &["##Compensate"],
        "textFormat" => &["text/plain"],
        "expressionLanguage" => &["http://www.w3.org/1999/XPath"],
        "typeLanguage" => &["http://www.w3.org/2001/XMLSchema"],
        _ => &[],
    };
    defaults.contains(&value)
}
