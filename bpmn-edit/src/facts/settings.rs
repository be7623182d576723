//! The attributes and parts of an element, without what is only a matter of spelling.

use std::collections::BTreeMap;

use bpmn_ir::{Element, Kind};

use super::{Field, Key, Value, is_subject, key};

/// Collects the settings, vendor data and triggers of a subject, each under its path from the subject.
pub(super) fn settings(subject: Element<'_>) -> BTreeMap<Key, Vec<Value>> {
    let mut found = BTreeMap::<_, Vec<_>>::new();
    let mut add = |key, value| found.entry(key).or_default().push(value);
    let mut open = vec![(subject, String::new())];
    while let Some((element, path)) = open.pop() {
        add_own_values(element, element == subject, &path, &mut add);
        let first = open.len();
        for part in element.children().filter(|part| !is_subject(*part) && !part.kind().is_drawing()) {
            let Some(word) = path_word(part) else { continue };
            match part.kind() {
                kind if kind.is_trigger() => add(key(Field::Trigger), Value::plain(&word)),
                Kind::StandardLoopCharacteristics
                | Kind::MultiInstanceLoopCharacteristics
                | Kind::ParticipantMultiplicity => add((Field::Setting, "repetition".into()), Value::plain(&word)),
                _ => {}
            }
            open.push((part, below(&path, &word)));
        }
        // The stack must give the parts back in the order of the file.
        open[first..].reverse();
    }
    found
}

/// Adds the attributes and the text of the element at `path`, without those of its children.
fn add_own_values(element: Element<'_>, is_subject: bool, path: &str, add: &mut impl FnMut(Key, Value)) {
    let is_vendor = element.kind() == Kind::Foreign;
    let standard = |attribute: Option<&str>, text: &str| {
        let reference = element.references().find(|reference| reference.attribute() == attribute);
        reference.and_then(|reference| reference.target()).map_or_else(|| Value::plain(text), Value::reference)
    };
    for attribute in element.attributes() {
        let (name, value) = (attribute.name(), attribute.value());
        match attribute.namespace().or(is_vendor.then(|| element.namespace())) {
            Some(namespace) if namespace.ends_with("XMLSchema-instance") => {}
            Some(namespace) => add((Field::Vendor, below(path, name)), Value::vendor(element, namespace, value)),
            None if is_subject && matches!(name, "name" | "sourceRef" | "targetRef" | "attachedToRef") => {}
            None if name == "id" || is_implied(name, value.trim()) => {}
            // The path of a message trigger's `messageRef` is `message`, not `message messageRef`.
            None if name.strip_suffix("Ref") == Some(path) => {
                add((Field::Setting, path.to_owned()), standard(Some(name), value));
            }
            None => add((Field::Setting, below(path, name)), standard(Some(name), value)),
        }
    }
    let text = element.text();
    let text = text.trim();
    let is_bare = || element.attributes().next().is_none() && element.children().next().is_none();
    if is_vendor && (!text.is_empty() || is_bare()) {
        add((Field::Vendor, path.to_owned()), Value::vendor(element, element.namespace(), text));
    } else if !text.is_empty() {
        add((Field::Setting, path.to_owned()), standard(None, text));
    }
}

/// The word that a part adds to a path. `None` for a part that is skipped, since it only repeats other facts.
fn path_word(part: Element<'_>) -> Option<String> {
    match part.kind() {
        Kind::Incoming | Kind::Outgoing | Kind::FlowNodeRef | Kind::SourceRef | Kind::TargetRef => None,
        Kind::LaneSet | Kind::ChildLaneSet | Kind::InputSet | Kind::OutputSet => None,
        Kind::ExtensionElements | Kind::IoSpecification => Some(String::new()),
        Kind::ConditionExpression => Some("condition".to_owned()),
        Kind::Foreign => Some(part.local_name().to_owned()),
        kind => Some(kind.to_string().replace(" event definition", "").replace(" characteristics", "")),
    }
}

/// Appends a word to a path. Very deep parts share one path, so that paths take no more room than the file.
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
