//! A whole diagram as an outline.

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use super::Step;
use super::plan::Plan;
use super::read::{Naming, Reader};
use crate::json::{self, JsonError};
use crate::{Extensions, Model, ModelError};

record! {
    /// A whole BPMN diagram as nested JSON, for people and language models to read and write: the elements of one
    /// process, or a list of pools.
    ///
    /// It carries no drawing, and only the vendor data that an [`Extension`](crate::Extension) reads, so edits act on
    /// a [`Model`].
    #[schemars(description = "A whole diagram: the elements of one process, or a list of pools.\n\n\
        It carries no drawing and no vendor data, so edits act on a [`Model`].")]
    Outline requires ["process"] {
        /// The id of the process, if there are no pools.
        process_id with_process_id "process_id": String,
        /// The name of the diagram's single process. It applies only to a diagram without pools.
        label with_label "label": String as "The name of that process.",
        /// The documentation text of the diagram's single process. It applies only to a diagram without pools.
        documentation with_documentation "documentation": String as "A longer description of it.",
        /// Whether the diagram's single process is meant to run on an engine (`isExecutable`). It applies only to a
        /// diagram without pools.
        executable with_executable "executable": bool as "Whether an engine may run it.",
        /// The lanes of the diagram's single process. It applies only to a diagram without pools.
        lanes with_lanes "lanes": Vec<Step> as "Its lanes.",
        /// The diagram's top-level entries: the elements of its single process in flow order or, for a collaboration,
        /// its pools.
        process with_process "process": Vec<Step> as "Its elements in the order of the flow, or the pools.",
        /// Message flows listed at the top level of the diagram's JSON form, instead of under the pool that sends them.
        message_flows with_message_flows "message_flows": Vec<Step> as "Message flows that no pool lists.",
    }
}

impl Outline {
    /// Creates an outline (a diagram as nested JSON) from its top-level entries, `process`: the elements of one process
    /// in flow order, or a list of pools.
    pub fn new(process: impl Into<Vec<Step>>) -> Self {
        Self::default().with_process(process)
    }

    /// Parses and validates an outline (a diagram as nested JSON) from `text`: an object `{"process": [...]}`, or just
    /// that array of elements. The keys for custom data that `extensions` define are accepted too.
    ///
    /// # Errors
    /// Lists all faults in the outline, each with its JSON path.
    pub fn parse(text: &str, extensions: &Extensions) -> Result<Self, JsonError> {
        Self::decode(json::parse(text)?, extensions)
    }

    /// Validates a parsed JSON value and converts it to an outline (a diagram as nested JSON). The keys for custom data
    /// that `extensions` define are accepted too.
    ///
    /// # Errors
    /// As for [`Outline::parse`].
    pub fn decode(value: Value, extensions: &Extensions) -> Result<Self, JsonError> {
        let value = match value {
            list @ Value::Array(_) => Value::Object([("process".to_owned(), list)].into_iter().collect()),
            other => other,
        };
        // Parts that violate the schema are left out, so that the faults of the rest can be reported in the same error.
        let (fitting, mut faults) = json::strip_invalid(value, &Self::schema(extensions));
        let outline = Self::deserialize(&fitting).unwrap_or_default();
        let mut plan = Plan::of(&outline);
        plan.check_names(None);
        faults.absorb(plan.faults);
        faults.into_result().map(|()| outline)
    }

    /// Returns the JSON Schema of an outline (a diagram as nested JSON), including the keys for custom data that
    /// `extensions` define.
    pub fn schema(extensions: &Extensions) -> Value {
        static SCHEMA: LazyLock<Value> = LazyLock::new(json::schema_of::<Outline>);
        let mut schema = SCHEMA.clone();
        extensions.extend_schema(&mut schema);
        extensions.extend_wide_schema(&mut schema);
        schema
    }

    /// Converts a model to an outline (the diagram as nested JSON), with the custom data that `extensions` can read.
    /// Also returns a message for each part that had to be left out or renamed, such as a flow without a target.
    ///
    /// # Errors
    /// [`ModelError::Unsuitable`] if sub-processes or lanes are nested more than about 50 levels deep, which JSON
    /// parsers could not read.
    pub fn of(model: &Model, extensions: &Extensions) -> Result<(Self, Vec<String>), ModelError> {
        let mut reader = Reader::new(model, extensions, Naming::Ids);
        Ok((reader.outline()?, reader.notes))
    }

    /// Builds a new BPMN model from this JSON form of a diagram, using `extensions` to write their custom data. The
    /// model has no shapes or edges (DI) yet.
    ///
    /// # Errors
    /// [`ModelError::Outline`], which lists all faults in the outline.
    pub fn to_model(&self, extensions: &Extensions) -> Result<Model, ModelError> {
        let mut model = Model::new();
        let mut tx = model.transaction().with_extensions(extensions.clone());
        tx.build_outline(self)?;
        tx.commit();
        Ok(model)
    }

    /// Finds the [`Step`] (the JSON description of one BPMN element) with this id, at any depth, for modification.
    pub fn step_mut(&mut self, id: &str) -> Option<&mut Step> {
        let mut lists: Vec<_> =
            [&mut self.process, &mut self.lanes, &mut self.message_flows].into_iter().flatten().collect();
        while let Some(list) = lists.pop() {
            for step in list {
                if step.id.as_deref() == Some(id) {
                    return Some(step);
                }
                lists.extend(step.lists_mut());
            }
        }
        None
    }

    /// Moves annotations, data and other elements outside the flow back to the positions that they had in an `earlier`
    /// outline. A model does not keep those positions, since they mean nothing to the process.
    #[doc(hidden)]
    pub fn order_like(&mut self, earlier: &Self) {
        order_like(self.process.get_or_insert_default(), earlier.process.as_deref().unwrap_or_default());
    }
}

fn order_like(list: &mut Vec<Step>, earlier: &[Step]) {
    let index_of = |list: &[Step], step: &Step| list.iter().position(|other| step.id.is_some() && other.id == step.id);
    for (at, step) in earlier.iter().enumerate().filter(|(_, step)| step.process.is_some() || step.is_outside_flow()) {
        let Some(now) = index_of(list, step) else { continue };
        if let (Some(inside), Some(before)) = (&mut list[now].process, &step.process) {
            order_like(inside, before);
        }
        if list[now].is_outside_flow() && list[now].process_id.is_none() {
            let moved = list.remove(now);
            let previous = earlier[..at].iter().rev().find_map(|previous| index_of(list, previous));
            list.insert(previous.map_or(0, |previous| previous + 1), moved);
        }
    }
}
