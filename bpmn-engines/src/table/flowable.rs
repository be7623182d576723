//! The settings that Flowable does not share with Camunda 7.

use super::camunda7::{
    FIELD, IMPLEMENTATIONS_AND_JOB, IMPLEMENTATIONS_AND_RESULT, IMPLEMENTATIONS_JOB_AND_RESULT, PASSED,
};
use super::hosts::*;
use super::place::{List, Place::*};
use super::{Row, row, unnamed};
use crate::Part;

pub(super) const ROWS: &[Row] = &[
    row("job_type", SERVICE_TASK, Topic("external-worker")).replacing(IMPLEMENTATIONS_AND_RESULT),
    row("class", JAVA_TASK, Attribute("class")).replacing(IMPLEMENTATIONS_JOB_AND_RESULT),
    row("delegate", SERVICE_TASK, Attribute("delegateExpression")).replacing(IMPLEMENTATIONS_JOB_AND_RESULT),
    row("expression", SERVICE_TASK, Attribute("expression")).replacing(IMPLEMENTATIONS_AND_JOB),
    // It comes before `fields`, which would otherwise show the field that holds the decision.
    row("decision", SERVICE_TASK, DecisionField).replacing(IMPLEMENTATIONS_JOB_AND_RESULT),
    row("fields", JAVA_TASK, List::of("field", FIELD)),
    row("result_variable", SERVICE_TASK, Attribute("resultVariableName")).replacing(&["resultVariable"]),
    row("result_variable", SCRIPT_TASK, Attribute("resultVariable")),
    row("inputs", SERVICE_TASK, List::of("externalWorkerInParameter", PASSED)),
    row("outputs", SERVICE_TASK, List::of("externalWorkerOutParameter", PASSED)),
    row("error_code_variable", ERROR_EVENT, Attribute("errorVariableName")).on(Part::EventDefinition),
    row("form", FORM_HOST, Attribute("formKey")),
    row("async_before", NODE, Attribute("async")),
    row("async_after", NODE, Attribute("asyncLeave")),
    unnamed("type", JAVA_TASK),
    unnamed("formKey", SERVICE_TASK),
    unnamed("in", JAVA_WORK_OR_SCRIPT),
    unnamed("out", JAVA_WORK_OR_SCRIPT),
    unnamed("resultVariable", JAVA_TASK),
    unnamed("mapException", JAVA_TASK),
    unnamed("mapException", CALL),
    unnamed("triggerable", SERVICE_TASK),
    unnamed("autoStoreVariables", SCRIPT_TASK),
    unnamed("owner", USER_TASK),
    unnamed("formFieldValidation", FORM_HOST),
    unnamed("inheritVariables", CALL),
    unnamed("calledElementType", CALL),
];
