//! The elements that BPMN 2.0 defines, and the families that they form.

mod content;

use std::fmt;

pub(crate) use content::{holds_attribute, rank};

use crate::syntax::Namespace;

macro_rules! kinds {
    ($($namespace:ident { $($variant:ident $name:literal,)* })*) => {
        /// The type of an XML element in a BPMN file, with one variant for each element of the BPMN 2.0 schemas.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Kind {
            $($(#[doc = concat!("The XML element `", $name, "` of BPMN 2.0.")] $variant,)*)*
            /// An element that BPMN does not define, or any element inside vendor content such as `extensionElements`.
            Foreign,
        }

        impl Kind {
            /// Returns the XML name of this kind of element, such as `userTask`. For a flow node, this is also its
            /// `type` in an [outline](crate::outline) (the diagram as nested JSON).
            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$variant => $name,)*)*
                    Self::Foreign => "foreign",
                }
            }
        }

        #[doc(hidden)]
        impl Vocabulary {
            #[inline]
            pub fn kind(namespace: Namespace, local: &str) -> Kind {
                match namespace {
                    $(Namespace::$namespace => match local {
                        $($name => Kind::$variant,)*
                        _ => Kind::Foreign,
                    },)*
                    _ => Kind::Foreign,
                }
            }

            pub fn namespace(kind: Kind) -> Namespace {
                match kind {
                    $($(Kind::$variant)|* => Namespace::$namespace,)*
                    Kind::Foreign => Namespace::NONE,
                }
            }
        }
    };
}

/// Translates between kinds and XML names.
#[doc(hidden)]
pub struct Vocabulary;

impl Vocabulary {
    /// Returns whether the children of this kind of element are vendor data, whatever their namespace.
    #[inline]
    pub fn is_opaque(kind: Kind) -> bool {
        use Kind::*;
        matches!(kind, Foreign | ExtensionElements | Documentation | Script | Text | DrawingExtension)
    }
}

kinds! {
    MODEL {
        Definitions "definitions", Import "import", Extension "extension", Relationship "relationship",
        Documentation "documentation", ExtensionElements "extensionElements", Process "process",
        Collaboration "collaboration", Participant "participant", ParticipantMultiplicity "participantMultiplicity",
        MessageFlow "messageFlow", LaneSet "laneSet", ChildLaneSet "childLaneSet", Lane "lane",
        PartitionElement "partitionElement", Task "task", UserTask "userTask", ServiceTask "serviceTask",
        SendTask "sendTask", ReceiveTask "receiveTask", BusinessRuleTask "businessRuleTask", ManualTask "manualTask",
        ScriptTask "scriptTask", CallActivity "callActivity", SubProcess "subProcess", Transaction "transaction",
        AdHocSubProcess "adHocSubProcess", StartEvent "startEvent", EndEvent "endEvent",
        IntermediateCatchEvent "intermediateCatchEvent", IntermediateThrowEvent "intermediateThrowEvent",
        BoundaryEvent "boundaryEvent", ImplicitThrowEvent "implicitThrowEvent", Event "event",
        ExclusiveGateway "exclusiveGateway", ParallelGateway "parallelGateway", InclusiveGateway "inclusiveGateway",
        EventBasedGateway "eventBasedGateway", ComplexGateway "complexGateway", SequenceFlow "sequenceFlow",
        ConditionExpression "conditionExpression", ActivationCondition "activationCondition",
        MessageEventDefinition "messageEventDefinition", TimerEventDefinition "timerEventDefinition",
        SignalEventDefinition "signalEventDefinition", ConditionalEventDefinition "conditionalEventDefinition",
        ErrorEventDefinition "errorEventDefinition", EscalationEventDefinition "escalationEventDefinition",
        CompensateEventDefinition "compensateEventDefinition", CancelEventDefinition "cancelEventDefinition",
        LinkEventDefinition "linkEventDefinition", TerminateEventDefinition "terminateEventDefinition",
        TimeDate "timeDate", TimeDuration "timeDuration", TimeCycle "timeCycle", Condition "condition",
        StandardLoopCharacteristics "standardLoopCharacteristics",
        MultiInstanceLoopCharacteristics "multiInstanceLoopCharacteristics", LoopCondition "loopCondition",
        LoopCardinality "loopCardinality", CompletionCondition "completionCondition", InputDataItem "inputDataItem",
        OutputDataItem "outputDataItem", ComplexBehaviorDefinition "complexBehaviorDefinition",
        DataObject "dataObject", DataObjectReference "dataObjectReference", DataStore "dataStore",
        DataStoreReference "dataStoreReference", DataState "dataState", Property "property",
        IoSpecification "ioSpecification", IoBinding "ioBinding", DataInput "dataInput", DataOutput "dataOutput",
        InputSet "inputSet", OutputSet "outputSet", DataInputAssociation "dataInputAssociation",
        DataOutputAssociation "dataOutputAssociation", Transformation "transformation", Assignment "assignment",
        From "from", To "to", TextAnnotation "textAnnotation", Text "text", Association "association", Group "group",
        Category "category", CategoryValue "categoryValue", Message "message", Signal "signal", Error "error",
        Escalation "escalation", ItemDefinition "itemDefinition", Interface "interface", Operation "operation",
        EndPoint "endPoint", Resource "resource", ResourceParameter "resourceParameter",
        PartnerEntity "partnerEntity", PartnerRole "partnerRole", GlobalTask "globalTask",
        GlobalUserTask "globalUserTask", GlobalManualTask "globalManualTask", GlobalScriptTask "globalScriptTask",
        GlobalBusinessRuleTask "globalBusinessRuleTask", Script "script", Rendering "rendering", Auditing "auditing",
        Monitoring "monitoring", ResourceRole "resourceRole", Performer "performer", HumanPerformer "humanPerformer",
        PotentialOwner "potentialOwner", ResourceAssignmentExpression "resourceAssignmentExpression",
        ResourceParameterBinding "resourceParameterBinding", Expression "expression",
        FormalExpression "formalExpression", CorrelationKey "correlationKey",
        CorrelationProperty "correlationProperty", CorrelationPropertyBinding "correlationPropertyBinding",
        CorrelationPropertyRetrievalExpression "correlationPropertyRetrievalExpression",
        CorrelationSubscription "correlationSubscription", DataPath "dataPath", MessagePath "messagePath",
        Choreography "choreography", GlobalChoreographyTask "globalChoreographyTask",
        ChoreographyTask "choreographyTask", SubChoreography "subChoreography", CallChoreography "callChoreography",
        Conversation "conversation", SubConversation "subConversation", CallConversation "callConversation",
        GlobalConversation "globalConversation", ConversationLink "conversationLink",
        ConversationAssociation "conversationAssociation", ParticipantAssociation "participantAssociation",
        MessageFlowAssociation "messageFlowAssociation", Incoming "incoming", Outgoing "outgoing",
        FlowNodeRef "flowNodeRef", SourceRef "sourceRef", TargetRef "targetRef", Source "source", Target "target",
        EventDefinitionRef "eventDefinitionRef", CategoryValueRef "categoryValueRef", OperationRef "operationRef",
        DataInputRefs "dataInputRefs", DataOutputRefs "dataOutputRefs", OptionalInputRefs "optionalInputRefs",
        OptionalOutputRefs "optionalOutputRefs", WhileExecutingInputRefs "whileExecutingInputRefs",
        WhileExecutingOutputRefs "whileExecutingOutputRefs", InputSetRefs "inputSetRefs",
        OutputSetRefs "outputSetRefs", LoopDataInputRef "loopDataInputRef", LoopDataOutputRef "loopDataOutputRef",
        InMessageRef "inMessageRef", OutMessageRef "outMessageRef", ErrorRef "errorRef", ResourceRef "resourceRef",
        InterfaceRef "interfaceRef", EndPointRef "endPointRef", SupportedInterfaceRef "supportedInterfaceRef",
        Supports "supports", ParticipantRef "participantRef", InnerParticipantRef "innerParticipantRef",
        OuterParticipantRef "outerParticipantRef", MessageFlowRef "messageFlowRef", ChoreographyRef "choreographyRef",
        CorrelationPropertyRef "correlationPropertyRef",
    }
    BPMNDI {
        Diagram "BPMNDiagram", Plane "BPMNPlane", Shape "BPMNShape", Edge "BPMNEdge", Label "BPMNLabel",
        LabelStyle "BPMNLabelStyle",
    }
    DC { Bounds "Bounds", Font "Font", }
    DI { Waypoint "waypoint", DrawingExtension "extension", }
}

macro_rules! families {
    ($($(#[$doc:meta])* $visibility:vis $name:ident: $($variant:ident)|+ $(, $wider:ident)*;)*) => {
        impl Kind {
            $($(#[$doc])* $visibility fn $name(self) -> bool {
                matches!(self, $(Self::$variant)|+) $(|| self.$wider())*
            })*
        }
    };
}

families! {
    /// Returns whether this is a plain task or one of the seven typed tasks, such as a user task.
    pub is_task: Task | UserTask | ServiceTask | SendTask | ReceiveTask | BusinessRuleTask | ManualTask | ScriptTask;
    /// Returns whether this is a sub-process, a transaction or an ad-hoc sub-process.
    pub is_sub_process: SubProcess | Transaction | AdHocSubProcess;
    /// Returns whether this is an activity: a task, a sub-process or a call activity.
    pub is_activity: CallActivity, is_task, is_sub_process;
    /// Returns whether this is a catching event: a start, intermediate catch or boundary event.
    pub is_catch_event: StartEvent | IntermediateCatchEvent | BoundaryEvent;
    /// Returns whether this is a start, intermediate, boundary or end event.
    pub is_event: EndEvent | IntermediateThrowEvent, is_catch_event;
    /// Returns whether this is one of the five kinds of gateway.
    pub is_gateway: ExclusiveGateway | ParallelGateway | InclusiveGateway | EventBasedGateway | ComplexGateway;
    /// Returns whether this is a flow node: an activity, event, gateway or choreography activity.
    pub is_flow_node: ChoreographyTask | SubChoreography | CallChoreography, is_activity, is_event, is_gateway;
    /// Returns whether this kind contains flow nodes and sequence flows: a process, sub-process, choreography or
    /// sub-choreography.
    pub is_scope: Process | Choreography | SubChoreography, is_sub_process;
    /// Returns whether this is an event definition, such as `timerEventDefinition`. This crate calls those triggers.
    pub is_trigger: MessageEventDefinition | TimerEventDefinition | SignalEventDefinition | ConditionalEventDefinition
        | ErrorEventDefinition | EscalationEventDefinition | CompensateEventDefinition | CancelEventDefinition
        | LinkEventDefinition | TerminateEventDefinition;
    /// Returns whether this is a `dataObjectReference` or a `dataStoreReference`.
    pub is_data_reference: DataObjectReference | DataStoreReference;
    /// Returns whether this is an artifact: a text annotation, an association or a group.
    pub is_artifact: TextAnnotation | Association | Group;
    /// Returns whether this is a diagram interchange (DI) element, such as a shape, an edge or a waypoint.
    pub is_drawing: Diagram | Plane | Shape | Edge | Label | LabelStyle | Bounds | Font | Waypoint | DrawingExtension;
    pub(crate) is_flow_element: SequenceFlow | DataObject | ImplicitThrowEvent | Event, is_flow_node, is_data_reference;
    pub(crate) is_root_element: Process | Collaboration | Choreography | GlobalChoreographyTask | GlobalConversation
        | Category | CorrelationProperty | DataStore | EndPoint | Error | Escalation | Interface | ItemDefinition
        | Message | PartnerEntity | PartnerRole | Resource | Signal | GlobalTask | GlobalUserTask | GlobalManualTask
        | GlobalScriptTask | GlobalBusinessRuleTask, is_trigger;
    pub(crate) is_loop: StandardLoopCharacteristics | MultiInstanceLoopCharacteristics;
    pub(crate) is_role: ResourceRole | Performer | HumanPerformer | PotentialOwner;
    pub(crate) is_conversation_node: Conversation | SubConversation | CallConversation;
    /// Returns whether the schema gives this kind a `name` attribute.
    pub(crate) holds_name: Definitions | Process | Collaboration | Choreography | Participant | MessageFlow | LaneSet
        | ChildLaneSet | Lane | Property | DataInput | DataOutput | InputSet | OutputSet | DataState | DataStore | Message
        | Signal | Error | Escalation | Category | Interface | Operation | Resource | ResourceParameter | PartnerEntity
        | PartnerRole | GlobalTask | GlobalUserTask | GlobalManualTask | GlobalScriptTask | GlobalBusinessRuleTask
        | CorrelationKey | CorrelationProperty | ConversationLink | LinkEventDefinition | InputDataItem | OutputDataItem
        | Diagram | Foreign, is_flow_element, is_role, is_conversation_node;
    pub(crate) is_drawn: Shape | Edge;
    /// Returns whether a new element of this kind is given an id.
    pub(crate) gets_id: Participant | MessageFlow | LaneSet | ChildLaneSet | Lane | Property | DataInput | DataOutput
        | DataInputAssociation | DataOutputAssociation | CategoryValue | Diagram | Plane,
        is_flow_element, is_root_element, is_artifact;
}

impl Kind {
    /// Returns whether the BPMN schema allows `child` directly inside this kind of element.
    pub fn holds(self, child: Kind) -> bool {
        rank(self, child).is_some()
    }

    /// Returns the position of `child` in the schema's order of this kind's children, if it is allowed there.
    #[doc(hidden)]
    pub fn rank_of(self, child: Kind) -> Option<usize> {
        rank(self, child)
    }

    /// Returns whether the schema allows an attribute on this kind of flow node. Unknown attributes are allowed.
    #[doc(hidden)]
    pub fn holds_attribute(self, name: &str) -> bool {
        holds_attribute(self, name)
    }

    /// Returns whether BPMN allows this kind of event to have the event definition `trigger`. For a start event, this
    /// includes those that are allowed only in an event sub-process.
    pub fn takes_trigger(self, trigger: Kind) -> bool {
        use Kind::*;
        let throws = matches!(self, EndEvent | IntermediateThrowEvent);
        match trigger {
            MessageEventDefinition | SignalEventDefinition => self.is_event(),
            TimerEventDefinition | ConditionalEventDefinition => self.is_catch_event(),
            EscalationEventDefinition | CompensateEventDefinition => {
                throws || matches!(self, StartEvent | BoundaryEvent)
            }
            ErrorEventDefinition => matches!(self, StartEvent | BoundaryEvent | EndEvent),
            CancelEventDefinition => matches!(self, BoundaryEvent | EndEvent),
            LinkEventDefinition => matches!(self, IntermediateCatchEvent | IntermediateThrowEvent),
            TerminateEventDefinition => self == EndEvent,
            _ => false,
        }
    }

    /// Returns whether this kind of element can have a default sequence flow.
    pub fn holds_default(self) -> bool {
        holds_attribute(self, "default")
    }
}

/// Writes the kind in plain words, such as "user task".
impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = match self {
            Self::Participant => "pool",
            Self::SubProcess => "sub-process",
            Self::AdHocSubProcess => "ad-hoc sub-process",
            Self::EventBasedGateway => "event-based gateway",
            Self::TextAnnotation => "annotation",
            Self::DataObjectReference => "data object",
            Self::DataStoreReference => "data store",
            Self::DataObject => "data object definition",
            Self::DataStore => "data store definition",
            Self::Foreign => "vendor element",
            _ => self.name().trim_start_matches("BPMN"),
        };
        for (at, letter) in words.char_indices() {
            let gap = if at > 0 && letter.is_ascii_uppercase() { " " } else { "" };
            write!(out, "{gap}{}", letter.to_ascii_lowercase())?;
        }
        Ok(())
    }
}
