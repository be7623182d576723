//! The faults for which BPMN's XML schema refuses a file. Every engine validates against it first.

use bpmn_ir::{Element, Kind, Kind::*, is_legal_id};

use super::findings::{Findings, Rule};
use crate::Engine;

const FLAGS: &str = "isExecutable isClosed isSequential isForCompensation isInterrupting cancelActivity \
    triggeredByEvent waitForCompletion instantiate parallelMultiple testBefore isCollection isImmediate \
    cancelRemainingInstances isHorizontal isExpanded isMarkerVisible";
/// The other attributes of processes, flow nodes, flows and event definitions.
const ATTRIBUTES: &str = "id name default startQuantity completionQuantity implementation operationRef messageRef \
    scriptFormat calledElement method protocol ordering attachedToRef gatewayDirection eventGatewayType sourceRef \
    targetRef processType definitionalCollaborationRef signalRef errorRef escalationRef activityRef behavior \
    oneBehaviorEventRef noneBehaviorEventRef loopMaximum";
const QUALIFIED_NAMES: &str = "messageRef signalRef errorRef escalationRef activityRef attachedToRef processRef \
    operationRef bpmnElement calledElement itemSubjectRef structureRef itemRef dataStoreRef";

fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

pub(super) fn check<'m>(element: Element<'m>, findings: &mut Findings<'m>) {
    if element.kind() == Foreign {
        return;
    }
    let faults = [id_fault(element), missing(element), child_fault(element), reference_fault(element)];
    let attributes = element.attributes().filter(|attribute| attribute.namespace().is_none());
    let attributes = attributes.filter_map(|it| attribute_fault(findings.engine, element, it.name(), it.value()));
    for cause in faults.into_iter().flatten().chain(attributes).collect::<Vec<_>>() {
        findings.refuse(Rule::Schema, element, cause).hint("the file must be valid by BPMN's XML schema");
    }
}

/// Returns whether the content of this kind of element is known in full.
fn is_known(kind: Kind) -> bool {
    let is_process_part = kind.is_activity() || kind.is_event() || kind.is_gateway() || kind.is_trigger();
    is_process_part || matches!(kind, Process | SequenceFlow | MultiInstanceLoopCharacteristics)
}

fn id_fault(element: Element<'_>) -> Option<String> {
    let id = element.attribute("id")?.trim();
    if !is_legal_id(id) {
        return Some("its id is not a legal XML name".to_owned());
    }
    let first = element.model().with_id(id).next().filter(|first| *first != element)?;
    Some(format!("{} has the same id", first.located()))
}

fn missing(element: Element<'_>) -> Option<String> {
    let (attributes, children): (&[&str], &[Kind]) = match element.kind() {
        Definitions => (&["targetNamespace"], &[]),
        Import => (&["namespace", "location", "importType"], &[]),
        SequenceFlow | MessageFlow | Association => (&["sourceRef", "targetRef"], &[]),
        BoundaryEvent => (&["attachedToRef"], &[]),
        LinkEventDefinition | Interface | Operation | Resource => (&["name"], &[]),
        Bounds => (&["x", "y", "width", "height"], &[]),
        Waypoint => (&["x", "y"], &[]),
        ConditionalEventDefinition => (&[], &[Condition]),
        DataInputAssociation | DataOutputAssociation => (&[], &[TargetRef]),
        IoSpecification => (&[], &[InputSet, OutputSet]),
        Diagram => (&[], &[Plane]),
        Shape => (&[], &[Bounds]),
        Edge if element.children_of(Waypoint).nth(1).is_none() => {
            return Some("it has fewer than two waypoints".into());
        }
        _ => return None,
    };
    let attribute = attributes.iter().copied().find(|name| element.attribute(name).is_none());
    let child = children.iter().find(|&&kind| element.child(kind).is_none()).map(|kind| kind.name());
    attribute.or(child).map(|name| format!("it has no `{name}`"))
}

fn attribute_fault(engine: Engine, element: Element<'_>, name: &str, value: &str) -> Option<String> {
    let (kind, value) = (element.kind(), value.trim());
    let is_allowed =
        (lists(FLAGS, name) || lists(ATTRIBUTES, name)) && (!kind.is_flow_node() || kind.holds_attribute(name));
    if is_known(kind) && !is_allowed {
        return Some(format!("it cannot have the attribute `{name}`"));
    }
    let is_valid = match name {
        // These engines' copies of the schema take any text here.
        "calledElement" if engine != Engine::Camunda8 => true,
        "errorRef" | "signalRef" | "messageRef" if engine == Engine::Flowable => true,
        "gatewayDirection" => lists("Unspecified Converging Diverging Mixed", value),
        "associationDirection" => lists("None One Both", value),
        "processType" => lists("None Public Private", value),
        "x" | "y" | "width" | "height" => value.parse::<f64>().is_ok(),
        _ if lists(FLAGS, name) => element.flag(name).is_some(),
        _ if lists(QUALIFIED_NAMES, name) => value.splitn(2, ':').all(is_legal_id),
        _ => true,
    };
    (!is_valid).then(|| format!("its `{name}` cannot be {}", bpmn_ir::text::quoted(value)))
}

fn child_fault(element: Element<'_>) -> Option<String> {
    let kind = element.kind();
    let is_closed =
        is_known(kind) || matches!(kind, Definitions | Collaboration | LaneSet | Lane | Plane | Shape | Edge);
    if (is_closed || kind == ExtensionElements) && !element.text().trim().is_empty() {
        return Some("it has text between its child elements".to_owned());
    } else if kind == ExtensionElements {
        let own = element.children().find(|child| [element.namespace(), ""].contains(&child.namespace()));
        return own.map(|child| format!("`{}` is not in a vendor's namespace", child.local_name()));
    }
    let mut previous: Option<(usize, Kind)> = None;
    for child in element.children().filter(|_| is_closed) {
        let Some(rank) = kind.rank_of(child.kind()) else {
            return Some(format!("it cannot contain `{}`", child.local_name()));
        };
        let is_time = |kind| matches!(kind, TimeDate | TimeDuration | TimeCycle);
        match previous.replace((rank, child.kind())) {
            Some((earlier, before))
                if is_single(before) && earlier == rank || is_time(before) && is_time(child.kind()) =>
            {
                return Some(format!("it cannot have `{}` beside `{}`", child.local_name(), before.name()));
            }
            Some((earlier, before)) if earlier > rank => {
                return Some(format!("its `{}` must come before `{}`", child.local_name(), before.name()));
            }
            _ => {}
        }
    }
    None
}

fn is_single(kind: Kind) -> bool {
    matches!(
        kind,
        ExtensionElements
            | ConditionExpression
            | Condition
            | Script
            | IoSpecification
            | LoopCardinality
            | CompletionCondition
            | StandardLoopCharacteristics
            | MultiInstanceLoopCharacteristics
    )
}

/// Checks the references that the schema types as `IDREF`, which must name some id in the file.
fn reference_fault(element: Element<'_>) -> Option<String> {
    let text = element.text();
    let names: &[&str] =
        if element.kind() == SequenceFlow { &["sourceRef", "targetRef"] } else { &["default", "dataObjectRef"] };
    let is_text = matches!(element.kind(), FlowNodeRef | SourceRef | TargetRef | DataInputRefs | DataOutputRefs);
    let mut ids = names.iter().filter_map(|name| element.attribute(name)).chain(is_text.then_some(&*text));
    let stale = ids.find(|id| element.model().with_id(id.trim()).next().is_none())?;
    Some(format!("it refers to `{}`, and no element has that id", stale.trim()))
}
