//! What the schemas allow inside each element, and in which order.

use super::Kind::{self, *};

/// One position in the schema's sequence of children of an element.
#[derive(Clone, Copy)]
enum Slot {
    One(Kind),
    Any(fn(Kind) -> bool),
}
use Slot::{Any, One};

type Sequence = &'static [Slot];

const BASE: Sequence = &[One(Documentation), One(ExtensionElements)];
const FLOW_ELEMENT: Sequence = &[One(Auditing), One(Monitoring), One(CategoryValueRef)];
const FLOW_NODE: Sequence = &[One(Incoming), One(Outgoing)];
const ACTIVITY: Sequence = &[
    One(IoSpecification),
    One(Property),
    One(DataInputAssociation),
    One(DataOutputAssociation),
    Any(Kind::is_role),
    Any(Kind::is_loop),
];
const CATCH: Sequence = &[One(Property), One(DataOutput), One(DataOutputAssociation), One(OutputSet)];
const THROW: Sequence = &[One(Property), One(DataInput), One(DataInputAssociation), One(InputSet)];
const TRIGGERS: Sequence = &[Any(Kind::is_trigger), One(EventDefinitionRef)];
const SCOPE: Sequence = &[One(LaneSet), Any(Kind::is_flow_element), Any(Kind::is_artifact)];
const CALLABLE: Sequence = &[One(SupportedInterfaceRef), One(IoSpecification), One(IoBinding)];
const COLLABORATION: Sequence = &[
    One(Participant),
    One(MessageFlow),
    Any(Kind::is_artifact),
    Any(Kind::is_conversation_node),
    One(ConversationAssociation),
    One(ParticipantAssociation),
    One(MessageFlowAssociation),
    One(CorrelationKey),
    One(ChoreographyRef),
    One(ConversationLink),
];
const CHOREOGRAPHY_ACTIVITY: Sequence = &[One(ParticipantRef), One(CorrelationKey)];

/// Returns the child sequences of a kind's schema type and of its base types, the most general first.
#[rustfmt::skip]
fn sequences(kind: Kind) -> &'static [Sequence] {
    match kind {
        Definitions => &[&[One(Import), One(Extension), Any(Kind::is_root_element), One(Diagram), One(Relationship)]],
        Process => &[
            BASE, CALLABLE, &[One(Auditing), One(Monitoring), One(Property)], SCOPE,
            &[Any(Kind::is_role), One(CorrelationSubscription), One(Supports)],
        ],
        Collaboration => &[BASE, COLLABORATION],
        Choreography => &[BASE, COLLABORATION, &[Any(Kind::is_flow_element)]],
        Participant => &[BASE, &[One(InterfaceRef), One(EndPointRef), One(ParticipantMultiplicity)]],
        LaneSet | ChildLaneSet => &[BASE, &[One(Lane)]],
        Lane => &[BASE, &[One(PartitionElement), One(FlowNodeRef), One(ChildLaneSet)]],

        UserTask => &[BASE, FLOW_ELEMENT, FLOW_NODE, ACTIVITY, &[One(Rendering)]],
        ScriptTask => &[BASE, FLOW_ELEMENT, FLOW_NODE, ACTIVITY, &[One(Script)]],
        SubProcess | Transaction => &[BASE, FLOW_ELEMENT, FLOW_NODE, ACTIVITY, SCOPE],
        AdHocSubProcess => &[BASE, FLOW_ELEMENT, FLOW_NODE, ACTIVITY, SCOPE, &[One(CompletionCondition)]],
        _ if kind.is_activity() => &[BASE, FLOW_ELEMENT, FLOW_NODE, ACTIVITY],
        _ if kind.is_catch_event() => &[BASE, FLOW_ELEMENT, FLOW_NODE, CATCH, TRIGGERS],
        _ if kind.is_event() => &[BASE, FLOW_ELEMENT, FLOW_NODE, THROW, TRIGGERS],
        ComplexGateway => &[BASE, FLOW_ELEMENT, FLOW_NODE, &[One(ActivationCondition)]],
        _ if kind.is_gateway() => &[BASE, FLOW_ELEMENT, FLOW_NODE],
        ChoreographyTask => &[BASE, FLOW_ELEMENT, FLOW_NODE, CHOREOGRAPHY_ACTIVITY, &[One(MessageFlowRef)]],
        SubChoreography => &[BASE, FLOW_ELEMENT, FLOW_NODE, CHOREOGRAPHY_ACTIVITY, SCOPE],
        CallChoreography => &[BASE, FLOW_ELEMENT, FLOW_NODE, CHOREOGRAPHY_ACTIVITY, &[One(ParticipantAssociation)]],
        SequenceFlow => &[BASE, FLOW_ELEMENT, &[One(ConditionExpression)]],

        TimerEventDefinition => &[BASE, &[One(TimeDate), One(TimeDuration), One(TimeCycle)]],
        ConditionalEventDefinition => &[BASE, &[One(Condition)]],
        MessageEventDefinition => &[BASE, &[One(OperationRef)]],
        LinkEventDefinition => &[BASE, &[One(Source), One(Target)]],
        StandardLoopCharacteristics => &[BASE, &[One(LoopCondition)]],
        MultiInstanceLoopCharacteristics => &[BASE, &[
            One(LoopCardinality), One(LoopDataInputRef), One(LoopDataOutputRef), One(InputDataItem),
            One(OutputDataItem), One(ComplexBehaviorDefinition), One(CompletionCondition),
        ]],

        DataObject | DataObjectReference | DataStoreReference => &[BASE, FLOW_ELEMENT, &[One(DataState)]],
        DataStore | Property | DataInput | DataOutput | InputDataItem | OutputDataItem => &[BASE, &[One(DataState)]],
        IoSpecification => &[BASE, &[One(DataInput), One(DataOutput), One(InputSet), One(OutputSet)]],
        InputSet => &[
            BASE, &[One(DataInputRefs), One(OptionalInputRefs), One(WhileExecutingInputRefs), One(OutputSetRefs)],
        ],
        OutputSet => &[
            BASE, &[One(DataOutputRefs), One(OptionalOutputRefs), One(WhileExecutingOutputRefs), One(InputSetRefs)],
        ],
        DataInputAssociation | DataOutputAssociation => &[
            BASE, &[One(SourceRef), One(TargetRef), One(Transformation), One(Assignment)],
        ],
        Assignment => &[BASE, &[One(From), One(To)]],
        TextAnnotation => &[BASE, &[One(Text)]],
        Category => &[BASE, &[One(CategoryValue)]],
        Interface => &[BASE, &[One(Operation)]],
        Operation => &[BASE, &[One(InMessageRef), One(OutMessageRef), One(ErrorRef)]],
        Relationship => &[BASE, &[One(Source), One(Target)]],
        _ if kind.is_role() => &[
            BASE, &[One(ResourceRef), One(ResourceParameterBinding), One(ResourceAssignmentExpression)],
        ],
        ResourceAssignmentExpression | ResourceParameterBinding => &[BASE, &[One(Expression), One(FormalExpression)]],

        Diagram => &[&[One(Plane), One(LabelStyle)]],
        Plane => &[&[One(DrawingExtension), Any(Kind::is_drawn)]],
        Shape => &[&[One(DrawingExtension), One(Bounds), One(Label)]],
        Edge => &[&[One(DrawingExtension), One(Waypoint), One(Label)]],
        Label => &[&[One(DrawingExtension), One(Bounds)]],
        LabelStyle => &[&[One(Font)]],
        Import | Extension | ExtensionElements | Documentation | Script | Text | Foreign => &[],
        _ if kind.is_drawing() || crate::reference::is_text_reference(kind) => &[],
        _ => &[BASE],
    }
}

/// Returns the position of `child` in the schema's order of the children of `parent`, or `None` if it is not allowed
/// there.
pub(crate) fn rank(parent: Kind, child: Kind) -> Option<usize> {
    sequences(parent).iter().copied().flatten().position(|slot| match *slot {
        One(kind) => kind == child,
        Any(includes) => includes(child),
    })
}

/// Returns whether the schema allows an attribute on a kind of flow node. Unknown attributes are allowed.
pub(crate) fn holds_attribute(kind: Kind, name: &str) -> bool {
    match name {
        "default" => kind.is_activity() || matches!(kind, ExclusiveGateway | InclusiveGateway | ComplexGateway),
        "isForCompensation" | "startQuantity" | "completionQuantity" => kind.is_activity(),
        "implementation" => matches!(kind, UserTask | ServiceTask | SendTask | ReceiveTask | BusinessRuleTask),
        "operationRef" => matches!(kind, ServiceTask | SendTask | ReceiveTask),
        "messageRef" => matches!(kind, SendTask | ReceiveTask),
        "instantiate" => matches!(kind, ReceiveTask | EventBasedGateway),
        "scriptFormat" => kind == ScriptTask,
        "calledElement" => kind == CallActivity,
        "triggeredByEvent" => kind.is_sub_process(),
        "method" => kind == Transaction,
        "ordering" | "cancelRemainingInstances" => kind == AdHocSubProcess,
        "parallelMultiple" => kind.is_catch_event(),
        "isInterrupting" => kind == StartEvent,
        "attachedToRef" | "cancelActivity" => kind == BoundaryEvent,
        "gatewayDirection" => kind.is_gateway(),
        "eventGatewayType" => kind == EventBasedGateway,
        _ => true,
    }
}
