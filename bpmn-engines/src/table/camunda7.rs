//! The settings of Camunda 7 and Operaton.

use super::hosts::*;
use super::place::{List, Place::*, TEXT};
use super::{Row, row, unnamed};
use crate::Part;

pub(super) const LISTENER: &[(&str, &str)] =
    &[("event", "event"), ("class", "class"), ("delegate", "delegateExpression"), ("expression", "expression")];
pub(super) const PASSED: &[(&str, &str)] = &[("name", "target"), ("variable", "source"), ("value", "sourceExpression")];
pub(super) const FIELD: &[(&str, &str)] = &[("name", "name"), ("value", "stringValue"), ("expression", "expression")];
const PARAMETER: &[(&str, &str)] = &[("name", "name"), ("value", TEXT)];

/// What says how a task is done. A task has only one of these, with its details.
macro_rules! implementations {
    ($($more:literal),*) => {
        &[
            "class", "delegateExpression", "expression", "type", "topic", "connector", "decisionRef",
            "decisionRefBinding", "decisionRefVersion", "decisionRefVersionTag", "decisionRefTenantId",
            "mapDecisionResult", $($more),*
        ]
    };
}
const IMPLEMENTATIONS: &[&str] = implementations!();
/// Only an expression or a decision has a result.
pub(super) const IMPLEMENTATIONS_AND_RESULT: &[&str] = implementations!("resultVariable", "resultVariableName");
/// On Flowable only a job has mappings.
pub(super) const IMPLEMENTATIONS_AND_JOB: &[&str] =
    implementations!("externalWorkerInParameter", "externalWorkerOutParameter");
pub(super) const IMPLEMENTATIONS_JOB_AND_RESULT: &[&str] =
    implementations!("externalWorkerInParameter", "externalWorkerOutParameter", "resultVariable", "resultVariableName");

/// The settings that Flowable shares, since both descend from Activiti.
pub(super) const SHARED: &[Row] = &[
    row("retry_cycle", NODE, Text("failedJobRetryTimeCycle")),
    row("collection", ACTIVITY, Attribute("collection")).on(Part::Loop).replacing(&["bpmn:loopDataInputRef"]),
    row("element_variable", ACTIVITY, Attribute("elementVariable")).on(Part::Loop).replacing(&["bpmn:inputDataItem"]),
    row("inputs", CALL, List::of("in", PASSED)),
    row("outputs", CALL, List::of("out", PASSED)),
    row("assignee", USER_TASK, Attribute("assignee")).replacing(&["bpmn:humanPerformer"]),
    row("candidate_groups", USER_TASK, Attribute("candidateGroups")),
    row("candidate_users", USER_TASK, Attribute("candidateUsers")),
    row("due_date", USER_TASK, Attribute("dueDate")),
    row("priority", USER_TASK, Attribute("priority")),
    row("execution_listeners", NODE_FLOW_OR_PROCESS, List::of("executionListener", LISTENER)),
    row("task_listeners", USER_TASK, List::of("taskListener", LISTENER)),
    row("exclusive", NODE, Attribute("exclusive")),
    row("language", CONDITION_HOST, Attribute("bpmn:language")).on(Part::Expression),
    unnamed("in", CALL_OR_EVENT),
    unnamed("out", CALL_OR_EVENT),
    unnamed("formProperty", FORM_HOST),
    unnamed("initiator", START),
];

pub(super) const ROWS: &[Row] = &[
    row("time_to_live", PROCESS, Attribute("historyTimeToLive")),
    row("version_tag", PROCESS, Attribute("versionTag")),
    row("job_type", JAVA_WORK, Topic("external")).on_work().replacing(IMPLEMENTATIONS_AND_RESULT),
    row("class", JAVA_WORK, Attribute("class")).on_work().replacing(IMPLEMENTATIONS_AND_RESULT),
    row("delegate", JAVA_WORK, Attribute("delegateExpression")).on_work().replacing(IMPLEMENTATIONS_AND_RESULT),
    row("expression", JAVA_WORK, Attribute("expression")).on_work().replacing(IMPLEMENTATIONS),
    row("fields", JAVA_WORK, List::of("field", FIELD)).on_work(),
    row("result_variable", JAVA_WORK_OR_SCRIPT, Attribute("resultVariable"))
        .on_work()
        .replacing(&["resultVariableName"]),
    row("script_resource", SCRIPT_TASK, Attribute("resource")),
    row("decision", RULE_TASK, Attribute("decisionRef")).replacing(&[
        "class",
        "delegateExpression",
        "expression",
        "type",
        "topic",
        "connector",
    ]),
    row("decision_result", RULE_TASK, Attribute("mapDecisionResult")),
    row("binding", RULE_TASK, Attribute("decisionRefBinding")),
    row("version", RULE_TASK, Attribute("decisionRefVersion")),
    row("version_tag", RULE_TASK, Attribute("decisionRefVersionTag")),
    row("binding", CALL, Attribute("calledElementBinding")),
    row("version", CALL, Attribute("calledElementVersion")),
    row("version_tag", CALL, Attribute("calledElementVersionTag")),
    row("inputs", MAPPED, List::within("inputOutput", "inputParameter", PARAMETER)),
    row("outputs", MAPPED, List::within("inputOutput", "outputParameter", PARAMETER)),
    row("properties", ANY, List::within("properties", "property", &[("name", "name"), ("value", "value")])),
    row("error_message", ERROR_EVENT, Attribute("errorMessage")).on(Part::EventReference),
    row("error_code_variable", ERROR_EVENT, Attribute("errorCodeVariable")).on(Part::EventDefinition),
    row("error_message_variable", ERROR_EVENT, Attribute("errorMessageVariable")).on(Part::EventDefinition),
    row("follow_up_date", USER_TASK, Attribute("followUpDate")),
    row("form", FORM_HOST, Attribute("formRef")).replacing(&["formKey"]),
    row("form_key", FORM_HOST, Attribute("formKey")).replacing(&["formRef", "formRefBinding", "formRefVersion"]),
    row("binding", FORM_HOST, Attribute("formRefBinding")),
    row("version", FORM_HOST, Attribute("formRefVersion")),
    row("async_before", NODE, Attribute("asyncBefore")).replacing(&["async"]),
    row("async_after", NODE, Attribute("asyncAfter")),
    unnamed("formData", FORM_HOST),
    unnamed("formHandlerClass", FORM_HOST),
    unnamed("connector", JAVA_WORK).on_work(),
    unnamed("taskPriority", JAVA_WORK).on_work(),
    unnamed("taskPriority", PROCESS),
    unnamed("errorEventDefinition", JAVA_TASK),
    unnamed("resultVariableName", JAVA_WORK_OR_SCRIPT).on_work(),
    unnamed("decisionRefTenantId", RULE_TASK),
    unnamed("calledElementTenantId", CALL),
    unnamed("caseRef", CALL),
    unnamed("caseBinding", CALL),
    unnamed("caseVersion", CALL),
    unnamed("caseTenantId", CALL),
    unnamed("variableMappingClass", CALL),
    unnamed("variableMappingDelegateExpression", CALL),
];
