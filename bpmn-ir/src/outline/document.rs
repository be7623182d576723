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
    /// A whole diagram: the elements of one process, or a list of pools.
    ///
    /// It carries no drawing and no vendor data, so edits act on a [`Model`].
    Outline requires ["process"] {
        /// The id of the process, if there are no pools.
        process_id with_process_id "process_id": String,
        /// The name of that process.
        label with_label "label": String,
        /// A longer description of it.
        documentation with_documentation "documentation": String,
        /// Whether an engine may run it.
        executable with_executable "executable": bool,
        /// Its lanes.
        lanes with_lanes "lanes": Vec<Step>,
        /// Its elements in the order of the flow, or the pools.
        process with_process "process": Vec<Step>,
        /// Message flows that no pool lists.
        message_flows with_message_flows "message_flows": Vec<Step>,
    }
}

impl Outline {
    /// The outline of these elements.
    pub fn new(process: impl Into<Vec<Step>>) -> Self {
        Self::default().with_process(process)
    }

    /// Reads `{"process": [...]}`, or the bare list.
    ///
    /// # Errors
    /// All that is wrong with it at once, each fault with its path.
    pub fn parse(text: &str, extensions: &Extensions) -> Result<Self, JsonError> {
        Self::decode(json::parse(text)?, extensions)
    }

    /// The same for JSON that is parsed already.
    ///
    /// # Errors
    /// The same.
    pub fn decode(value: Value, extensions: &Extensions) -> Result<Self, JsonError> {
        let value = match value {
            list @ Value::Array(_) => Value::Object([("process".to_owned(), list)].into_iter().collect()),
            other => other,
        };
        // What does not fit the schema is left out, so that the faults of the rest can be told in the same breath.
        let (fitting, mut faults) = json::sift(value, &Self::schema(extensions));
        let outline = Self::deserialize(&fitting).unwrap_or_default();
        let mut plan = Plan::of(&outline);
        plan.check_names(None);
        faults.absorb(plan.faults);
        faults.into_result().map(|()| outline)
    }

    /// Its JSON Schema, with the keys of these extensions.
    pub fn schema(extensions: &Extensions) -> Value {
        static SCHEMA: LazyLock<Value> = LazyLock::new(json::schema_of::<Outline>);
        let mut schema = SCHEMA.clone();
        extensions.extend_schema(&mut schema);
        schema
    }

    /// The outline of any model, with a note of each thing that a broken one cannot show.
    ///
    /// # Errors
    /// If sub-processes or lanes are nested deeper than JSON readers go, which is about 50 levels.
    pub fn of(model: &Model, extensions: &Extensions) -> Result<(Self, Vec<String>), ModelError> {
        let mut reader = Reader::new(model, extensions, Naming::Ids);
        Ok((reader.outline()?, reader.notes))
    }

    /// A new model that says what the outline says. It has no drawing.
    ///
    /// # Errors
    /// [`ModelError::Outline`] lists all that is wrong with the outline.
    pub fn to_model(&self, extensions: &Extensions) -> Result<Model, ModelError> {
        let mut model = Model::new();
        let mut tx = model.transaction().with_extensions(extensions.clone());
        tx.build_outline(self)?;
        tx.commit();
        Ok(model)
    }

    /// The element with this id, however deep.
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

    /// Puts notes, data and whatever else stands outside the flow back where an earlier outline listed them.
    /// A model does not keep their places, since they mean nothing to the process.
    #[doc(hidden)]
    pub fn order_like(&mut self, earlier: &Self) {
        order_like(self.process.get_or_insert_default(), earlier.process.as_deref().unwrap_or_default());
    }
}

fn order_like(list: &mut Vec<Step>, earlier: &[Step]) {
    let index_of = |list: &[Step], step: &Step| list.iter().position(|other| step.id.is_some() && other.id == step.id);
    for (at, step) in earlier.iter().enumerate().filter(|(_, step)| step.process.is_some() || step.stands_aside()) {
        let Some(now) = index_of(list, step) else { continue };
        if let (Some(inside), Some(before)) = (&mut list[now].process, &step.process) {
            order_like(inside, before);
        }
        if list[now].stands_aside() && list[now].process_id.is_none() {
            let moved = list.remove(now);
            let place = earlier[..at]
                .iter()
                .rev()
                .find_map(|previous| index_of(list, previous))
                .map_or(0, |previous| previous + 1);
            list.insert(place, moved);
        }
    }
}
