//! The attributes and parts of an element, without what is only a matter of spelling.

use bpmn_ir::{Element, Kind};

use super::parts::{Part, below, hash_contents, joined};
use super::{Field, Key, Value, is_subject, key};

/// The attributes that identify an entry of a vendor's list, best first: a mapping is known by the variable that it
/// sets, and a listener by its event.
const KEYS: [&str; 7] = ["target", "key", "metaKey", "id", "name", "event", "eventType"];
/// The most bytes of a key, which is repeated in the path of all that is in its entry.
const LONGEST_KEY: usize = 80;

/// Collects the settings, vendor data and triggers of a subject, which is the first of the parts. `ends` are its source
/// and target, which are not repeated as settings.
pub(super) fn settings(subject: Element<'_>, ends: [Option<Element<'_>>; 2]) -> Vec<Part> {
    let mut parts = vec![Part::default()];
    let mut open = vec![(subject, 0, String::new())];
    while let Some((element, at, path)) = open.pop() {
        let values = &mut parts[at].values;
        add_own_values(element, element == subject, &path, &mut |key, value| {
            let values = values.entry(key).or_default();
            values.push(value);
            // The order of attributes has no meaning.
            values.sort_by(|a, b| a.namespace.cmp(&b.namespace));
        });
        for child in element.children().filter(|child| !is_subject(*child) && !child.kind().is_drawing()) {
            let Some(word) = path_word(child).filter(|_| !is_redundant(child, ends)) else { continue };
            let summary = match child.kind() {
                kind if kind.is_trigger() => Some(key(Field::Trigger)),
                Kind::StandardLoopCharacteristics
                | Kind::MultiInstanceLoopCharacteristics
                | Kind::ParticipantMultiplicity => Some((Field::Setting, "repetition".into())),
                _ => None,
            };
            if let Some(key) = summary {
                parts[0].values.entry(key).or_default().push(Value::plain(&word));
            }
            let path = below(&path, &word);
            // What a mere wrapper holds belongs to the part around it, as does the text of an annotation.
            if word.is_empty() || child.kind() == Kind::Text {
                open.push((child, at, path));
                continue;
            }
            let (place, is_vendor) = (parts.len(), child.kind() == Kind::Foreign);
            parts[at].children.push(place);
            parts.push(Part { word, path: path.clone(), key: entry_key(child), is_vendor, ..Part::default() });
            open.push((child, place, path));
        }
    }
    hash_contents(&mut parts);
    parts
}

/// The attribute that would distinguish a part from others of its name, and its value.
pub(crate) fn entry_key(part: Element<'_>) -> Option<(&'static str, String)> {
    let names: &[&'static str] = match part.kind() {
        Kind::Foreign => &KEYS,
        Kind::DataState | Kind::InputDataItem | Kind::OutputDataItem | Kind::LinkEventDefinition => &[],
        Kind::LaneSet | Kind::ChildLaneSet | Kind::InputSet | Kind::OutputSet => &[],
        Kind::Property => &["name", "id"],
        _ => &["name"],
    };
    let is_fit = |value: &&str| (1..=LONGEST_KEY).contains(&value.len()) && !value.contains(char::is_control);
    names.iter().find_map(|&name| Some((name, part.attribute(name).filter(is_fit)?.to_owned())))
}

/// Whether a part only repeats an end of a data association, or is the placeholder that bpmn-js writes as such an end.
fn is_redundant(part: Element<'_>, ends: [Option<Element<'_>>; 2]) -> bool {
    let is_placeholder = |part: Element<'_>| {
        part.kind() == Kind::Property && part.label() == Some("__targetRef_placeholder") && part.children().count() == 0
    };
    let target = match part.kind() {
        Kind::SourceRef | Kind::TargetRef => part.references().next().and_then(|reference| reference.target()),
        _ => None,
    };
    is_placeholder(part) || target.is_some_and(|target| ends.contains(&Some(target)) || is_placeholder(target))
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
            Some(namespace) if namespace.ends_with("XMLSchema-instance") && !is_vendor => {}
            Some(namespace) => add((Field::Vendor, joined(path, name)), Value::vendor(element, namespace, value)),
            None if is_subject && matches!(name, "name" | "sourceRef" | "targetRef" | "attachedToRef") => {}
            None if name == "name" && matches!(element.kind(), Kind::InputSet | Kind::OutputSet) => {}
            // jBPM names a variable by the id of its property.
            None if name == "id" && element.kind() == Kind::Property && element.label().is_none() => {
                add((Field::Setting, joined(path, name)), Value::plain(value));
            }
            None if name == "id" || is_implied(name, value.trim()) => {}
            // The path of a message trigger's `messageRef` is `message`, not `message messageRef`.
            None if name.strip_suffix("Ref") == Some(path) => {
                add((Field::Setting, path.to_owned()), standard(Some(name), value));
            }
            None => add((Field::Setting, joined(path, name)), standard(Some(name), value)),
        }
    }
    let text = element.text();
    let text = text.trim();
    let is_bare = || element.attributes().next().is_none() && element.children().next().is_none();
    if is_vendor && (!text.is_empty() || is_bare()) {
        add((Field::Vendor, path.to_owned()), Value::vendor(element, element.namespace(), text));
    } else if !text.is_empty() {
        add((Field::Setting, if path.is_empty() { "text" } else { path }.to_owned()), standard(None, text));
    }
}

/// The word that a part adds to a path. `None` for a part that is skipped, since it only repeats other facts.
fn path_word(part: Element<'_>) -> Option<String> {
    match part.kind() {
        Kind::Incoming | Kind::Outgoing | Kind::FlowNodeRef => None,
        Kind::DataInputRefs | Kind::DataOutputRefs | Kind::InputSetRefs | Kind::OutputSetRefs => None,
        Kind::ExtensionElements | Kind::IoSpecification => Some(String::new()),
        Kind::ConditionExpression => Some("condition".to_owned()),
        Kind::Foreign => Some(part.local_name().to_owned()),
        kind => Some(kind.to_string().replace(" event definition", "").replace(" characteristics", "")),
    }
}

/// Whether an attribute says only what holds without it: the schema's default, or what the flows show.
pub(crate) fn is_implied(name: &str, value: &str) -> bool {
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
