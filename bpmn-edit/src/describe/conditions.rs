//! Which exclusive gateways test their conditions in another order. Engines go by the order of the sequence flows in
//! the file, and take the first whose condition holds.

use std::collections::{BTreeMap, HashMap};

use bpmn_ir::{Element, Handle, Kind, Model, SequenceFlow};

use super::{Difference, DifferenceKind};
use crate::facts::{Field, FieldChange, Forward, Value};

/// For each exclusive gateway, its id and the flows that it tests, in order.
pub(super) type Tests = BTreeMap<Handle, (Option<String>, Vec<Handle>)>;

/// Finds the tested flows among `elements`, which must be in the order of the file.
pub(super) fn tests<'m>(elements: impl Iterator<Item = Element<'m>>) -> Tests {
    let mut tests = Tests::new();
    for flow in elements.filter_map(Element::cast::<SequenceFlow<'_>>) {
        let Some(gateway) = flow.source().filter(|source| source.kind() == Kind::ExclusiveGateway) else { continue };
        if gateway.default_flow() != Some(flow) {
            let (_, flows) =
                tests.entry(gateway.handle()).or_insert_with(|| (gateway.id().map(str::to_owned), Vec::new()));
            flows.push(flow.handle());
        }
    }
    tests
}

/// Compares the order of the flows that a gateway tests in both states. `model` is the new one.
pub(super) fn reordered(old: &Tests, new: &Tests, model: &Model, forward: Forward<'_>) -> Vec<Difference> {
    let compare = |(&gateway, (old_id, was)): (&Handle, &(Option<String>, Vec<Handle>))| {
        let gateway = model.get(forward(gateway)?)?;
        let (_, now) = new.get(&gateway.handle())?;
        let places: HashMap<_, _> = now.iter().enumerate().map(|(place, &flow)| (flow, place)).collect();
        let before: Vec<_> = was.iter().filter_map(|&flow| places.get(&forward(flow)?).copied()).collect();
        let flow = |&place: &usize| model.get(now[place]);
        // Without any condition the gateway is a sketch, and the order says nothing.
        if before.is_sorted() || !before.iter().filter_map(flow).any(has_condition) {
            return None;
        }
        let mut after = before.clone();
        after.sort_unstable();
        let [was, now] = [&before, &after]
            .map(|order| order.iter().filter_map(flow).map(|flow| Value::reference(flow).to_field_value()));
        let fields = vec![FieldChange::new(Field::ConditionOrder, was, now)];
        let ids = [old_id.as_deref(), gateway.id()];
        Some(Difference::new(DifferenceKind::Changed, Some(gateway.to_string()), ids, fields))
    };
    old.iter().filter_map(compare).collect()
}

pub(super) fn has_condition(flow: Element<'_>) -> bool {
    flow.child(Kind::ConditionExpression).is_some_and(|condition| {
        // Camunda 7 can keep the script of a condition in a resource.
        !condition.text().trim().is_empty() || condition.attributes().any(|attribute| attribute.name() == "resource")
    })
}
