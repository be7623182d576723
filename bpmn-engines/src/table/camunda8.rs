//! The settings of Camunda 8.

use super::hosts::*;
use super::place::{List, Place::*};
use super::{Row, row, unnamed};
use crate::Part;

const NAME_AND_VALUE: &[(&str, &str)] = &[("name", "name"), ("value", "value")];
const MAPPING: &[(&str, &str)] = &[("name", "target"), ("value", "source")];
const LISTENER: &[(&str, &str)] = &[("event", "eventType"), ("job_type", "type"), ("retries", "retries")];

pub(super) const ROWS: &[Row] = &[
    row("job_type", JOB, Inside("taskDefinition", "type")).replacing(&["calledDecision", "script"]),
    row("retries", JOB, Inside("taskDefinition", "retries")),
    // Listeners' jobs get the headers of their element, so most elements can have some.
    row("headers", NODE_OR_PROCESS, List::within("taskHeaders", "header", &[("name", "key"), ("value", "value")])),
    row("properties", ANY, List::within("properties", "property", NAME_AND_VALUE)),
    row("script", SCRIPT_TASK, Inside("script", "expression")).replacing(&["taskDefinition"]),
    row("result_variable", SCRIPT_TASK, Inside("script", "resultVariable")),
    row("decision", RULE_TASK, Inside("calledDecision", "decisionId")).replacing(&["taskDefinition"]),
    row("result_variable", RULE_TASK, Inside("calledDecision", "resultVariable")),
    row("binding", RULE_TASK, Inside("calledDecision", "bindingType")),
    row("version_tag", RULE_TASK, Inside("calledDecision", "versionTag")),
    row("inputs", ACTIVITY_OR_EVENT, List::within("ioMapping", "input", MAPPING)),
    row("outputs", ACTIVITY_OR_EVENT, List::within("ioMapping", "output", MAPPING)),
    row("collection", ACTIVITY, Inside("loopCharacteristics", "inputCollection")).on(Part::Loop),
    row("element_variable", ACTIVITY, Inside("loopCharacteristics", "inputElement")).on(Part::Loop),
    row("output_collection", ACTIVITY, Inside("loopCharacteristics", "outputCollection")).on(Part::Loop),
    row("output_element", ACTIVITY, Inside("loopCharacteristics", "outputElement")).on(Part::Loop),
    row("correlation_key", RECEIVER, Inside("subscription", "correlationKey")).on(Part::EventReference),
    row("called_process", CALL, Inside("calledElement", "processId")),
    row("returns_all_variables", CALL, Inside("calledElement", "propagateAllChildVariables")),
    row("binding", CALL, Inside("calledElement", "bindingType")),
    row("version_tag", CALL, Inside("calledElement", "versionTag")),
    row("native_user_task", USER_TASK, Marker("userTask")),
    row("assignee", USER_TASK, Inside("assignmentDefinition", "assignee")),
    row("candidate_groups", USER_TASK, Inside("assignmentDefinition", "candidateGroups")),
    row("candidate_users", USER_TASK, Inside("assignmentDefinition", "candidateUsers")),
    row("due_date", USER_TASK, Inside("taskSchedule", "dueDate")),
    row("follow_up_date", USER_TASK, Inside("taskSchedule", "followUpDate")),
    row("priority", USER_TASK, Inside("priorityDefinition", "priority")),
    row("form", FORM_HOST, Inside("formDefinition", "formId")).replacing(&["formKey", "externalReference"]),
    row("form_key", FORM_HOST, Inside("formDefinition", "formKey")).replacing(&[
        "formId",
        "externalReference",
        "bindingType",
        "versionTag",
        "userTask",
    ]),
    row("external_form", FORM_HOST, Inside("formDefinition", "externalReference")).replacing(&[
        "formId",
        "formKey",
        "bindingType",
        "versionTag",
    ]),
    row("binding", FORM_HOST, Inside("formDefinition", "bindingType")),
    row("version_tag", FORM_HOST, Inside("formDefinition", "versionTag")),
    row("version_tag", PROCESS, Inside("versionTag", "value")),
    row("execution_listeners", NODE_OR_PROCESS, List::within("executionListeners", "executionListener", LISTENER)),
    row("task_listeners", USER_TASK, List::within("taskListeners", "taskListener", LISTENER)),
    unnamed("adHoc", AD_HOC),
    unnamed("userTaskForm", PROCESS),
];
