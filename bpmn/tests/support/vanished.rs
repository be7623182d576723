//! What an edit dropped without saying so. This reads the two models by itself and shares no code with the report.

use std::collections::BTreeMap;

use bpmn::edit::{Difference, FieldValue, Report};
use bpmn::ir::text::{one_line, quoted};
use bpmn::ir::{Element, Kind, Model};

/// An attribute or a text: the name of its XML element, its own name (empty for a text), and its value.
type Entry = (String, String, String);

/// Lists the attribute values and texts that an edit dropped, and that its report lacks in its data or its sentences.
/// `before` is a clone of the model from before the edit, so that it has the same handles as `after`.
pub fn unsaid(before: &Model, after: &Model, report: &Report) -> Vec<String> {
    let mut unsaid = Vec::new();
    for old in before.root().descendants().filter(|element| stands_alone(*element)) {
        let new = after.get(old.handle()).filter(|element| !element.is_removed());
        let kept = new.map(entries).unwrap_or_default();
        let differences: Vec<_> = report.differences().iter().filter(|it| it.old_id() == old.id()).collect();
        for (entry, count) in entries(old) {
            let (holder, name, value) = &entry;
            let is_gone = kept.get(&entry).is_none_or(|kept| *kept < count);
            let is_id = holder.is_empty() && name == "id";
            let is_said = differences.iter().any(|difference| is_id || names(difference, value));
            if is_gone && !is_said && (is_id || !follows_new_id(value, before, after)) {
                unsaid.push(format!("{old}: {holder} {name} = {value:?}"));
            }
        }
    }
    unsaid
}

/// Whether a reader thinks of an element as a thing of its own, and not as a setting of another.
pub fn stands_alone(element: Element<'_>) -> bool {
    use Kind::*;
    let kind = element.kind();
    let is_root = element.ancestors().nth(1).is_none() && kind != Foreign && !kind.is_drawing();
    let is_link =
        matches!(kind, SequenceFlow | MessageFlow | DataInputAssociation | DataOutputAssociation | ConversationLink);
    let is_other = matches!(kind, Participant | Lane | DataObject | Conversation | SubConversation | CallConversation);
    is_root || is_link || is_other || kind.is_flow_node() || kind.is_artifact() || kind.is_data_reference()
}

/// Counts the attributes and texts of an element and of its settings.
fn entries(owner: Element<'_>) -> BTreeMap<Entry, usize> {
    let (mut entries, mut open) = (BTreeMap::new(), vec![owner]);
    while let Some(element) = open.pop() {
        open.extend(element.children().filter(|child| !stands_alone(*child) && !child.kind().is_drawing()));
        // A change of type renames the element, and drops nothing by that.
        let holder = if element == owner { "" } else { element.local_name() };
        let text = element.text();
        let attributes = element.attributes().map(|it| (it.namespace(), it.name(), it.value()));
        for (namespace, name, value) in attributes.chain([(None, "", &*text)]) {
            let value = value.trim();
            if !value.is_empty()
                && element.kind() != Kind::FlowNodeRef
                && !says_nothing(element, namespace, name, value)
            {
                *entries.entry((holder.to_owned(), name.to_owned(), value.to_owned())).or_default() += 1;
            }
        }
    }
    entries
}

/// Whether an attribute, or a text if `name` is empty, is one that docs/diff.md lists as passed over in the model.
pub fn says_nothing(element: Element<'_>, namespace: Option<&str>, name: &str, value: &str) -> bool {
    use Kind::*;
    const PLACEHOLDER: Option<&str> = Some("__targetRef_placeholder");
    match (element.kind(), namespace) {
        (Foreign, _) => false,
        (Incoming | Outgoing | DataInputRefs | DataOutputRefs | InputSetRefs | OutputSetRefs, _) => true,
        (Property, _) if element.label() == PLACEHOLDER => true,
        (_, Some(namespace)) => namespace == "http://www.w3.org/2001/XMLSchema-instance",
        (SourceRef | TargetRef, _) if element.model().with_id(value).any(|it| it.label() == PLACEHOLDER) => true,
        (InputSet | OutputSet, _) if name == "name" => true,
        (Property, _) if name == "id" => element.label().is_some(),
        _ if name == "id" => !stands_alone(element),
        _ => name == "gatewayDirection" || value.trim().is_empty() || is_default(name, value.trim()),
    }
}

/// Whether a value is what BPMN's schema or text gives an attribute that is left out.
fn is_default(name: &str, value: &str) -> bool {
    let names = match value {
        "false" | "0" => {
            "isForCompensation triggeredByEvent instantiate parallelMultiple isSequential testBefore isCollection \
             isClosed isExecutable mustUnderstand minimum"
        }
        "true" | "1" => {
            "isInterrupting cancelActivity cancelRemainingInstances isUnlimited waitForCompletion startQuantity \
             completionQuantity maximum"
        }
        "None" => "processType associationDirection",
        "##WebService" | "##unspecified" => "implementation",
        "Exclusive" => "eventGatewayType",
        "All" => "behavior",
        "Information" => "itemKind",
        "##Compensate" => "method",
        "text/plain" => "textFormat",
        "http://www.w3.org/1999/XPath" => "expressionLanguage",
        "http://www.w3.org/2001/XMLSchema" => "typeLanguage",
        _ => "",
    };
    names.split_whitespace().any(|listed| listed == name)
}

/// Whether a value was a reference to an element that is still there under another id.
fn follows_new_id(value: &str, before: &Model, after: &Model) -> bool {
    let id = value.rsplit(':').next().unwrap_or(value);
    let mut targets = before.with_id(value).chain(before.with_id(id));
    targets.any(|old| after.get(old.handle()).is_some_and(|new| !new.is_removed() && new.id() != old.id()))
}

/// Whether a difference has `value` among its old values, and shows it in its sentence.
fn names(difference: &Difference, value: &str) -> bool {
    let sentence = difference.to_string();
    difference.fields().iter().any(|change| {
        change.old_values().iter().any(|old| match old {
            FieldValue::Text(text) | FieldValue::Vendor { text, .. } if text.trim() == value => {
                // Of a long text the sentence may show only some lines, but it must say which setting that is.
                let is_long = text.contains('\n') || quoted(text).chars().count() > 90;
                [quoted(text), one_line(text).to_string(), text.clone()].iter().any(|it| sentence.contains(it))
                    || is_long && sentence.contains(change.keyed_path())
            }
            FieldValue::Element { id: Some(id), short_name, .. } => {
                let start: String = short_name.chars().take(40).collect();
                (value == id || value.ends_with(&format!(":{id}"))) && sentence.contains(&start)
            }
            _ => false,
        })
    })
}
