//! Finds the branch that a label, a condition or an id refers to.

use bpmn_ir::text::folded;
use bpmn_ir::{FlowNode, Kind, Model, ModelError, SequenceFlow};

use super::{choice, is_empty_parallel_branch};

/// Finds the flow with this id, label or condition, or the branch that the element with this id lies on. `gateway_id`
/// limits the search to the outgoing flows of one node. An exact match wins over a loose one.
pub(crate) fn find_branch<'m>(
    model: &'m Model,
    gateway_id: Option<&str>,
    wanted: &str,
) -> Result<SequenceFlow<'m>, ModelError> {
    let gateway = gateway_id.map(|id| model.find(id)?.expect::<FlowNode<'m>>()).transpose()?;
    let mut flows = gateway.map_or_else(|| model.all().collect(), FlowNode::outgoing);
    let named = match model.find(wanted) {
        Err(ambiguous @ ModelError::Ambiguous { .. }) => return Err(ambiguous),
        other => other.ok(),
    };
    let texts = |flow: SequenceFlow<'m>| flow.label().map(Into::into).into_iter().chain(flow.condition());
    let leading = named.and_then(|named| named.cast()).map(|node| flows_leading_to(node, gateway)).unwrap_or_default();
    let tests: [&dyn Fn(SequenceFlow<'m>) -> bool; 5] = [
        &|flow| Some(flow.element()) == named,
        &|flow| texts(flow).any(|text| text.trim() == wanted.trim()),
        &|flow| leading.contains(&flow),
        &|flow| texts(flow).any(|text| folded(&text) == folded(wanted)),
        // An empty parallel branch has no name and no element to go by.
        &|flow| ["", "empty"].contains(&wanted.trim()) && is_empty_parallel_branch(flow),
    ];
    let mut matches = tests.iter().map(|test| flows.iter().copied().filter(|&flow| test(flow)).collect::<Vec<_>>());
    match matches.find(|found| !found.is_empty()).unwrap_or_default()[..] {
        [branch] => Ok(branch),
        [] => {
            flows.retain(|&flow| texts(flow).next().is_some() || flow.source().is_some_and(splits));
            let distance = |text: std::borrow::Cow<'_, str>| strsim::levenshtein(&folded(&text), &folded(wanted));
            flows.sort_by_cached_key(|&flow| texts(flow).chain(flow.id().map(Into::into)).map(distance).min());
            let nearest: Vec<_> = flows.into_iter().take(3).map(choice).collect();
            let nearest = if nearest.is_empty() {
                "there are none".to_owned()
            } else {
                format!("the nearest: {}", nearest.join("; "))
            };
            Err(ModelError::Arguments(format!("no branch has the condition or id `{wanted}`; {nearest}")))
        }
        ref several => {
            let cause = format!("{} branches fit `{wanted}`; give the id of one instead", several.len());
            Err(ModelError::ambiguous(cause, several.iter().copied().map(choice)))
        }
    }
}

fn splits(node: FlowNode<'_>) -> bool {
    node.outgoing().len() > 1 || node.kind() == Kind::BoundaryEvent
}

/// The outgoing flows of a split, or of `gateway` if that is given, from which an unbranched sequence leads to `node`.
fn flows_leading_to<'m>(node: FlowNode<'m>, gateway: Option<FlowNode<'m>>) -> Vec<SequenceFlow<'m>> {
    let is_branch = |flow: &SequenceFlow<'m>| {
        flow.source().is_some_and(|source| gateway.map_or_else(|| splits(source), |own| own == source))
    };
    if node.kind() == Kind::BoundaryEvent {
        return node.outgoing();
    }
    let mut flows = node.incoming();
    while let [only] = flows[..]
        && let Some(previous) =
            only.source().filter(|&previous| previous != node && !is_branch(&only) && previous.incoming().len() == 1)
        && previous.incoming() != [only]
        && previous.outgoing().len() == 1
    {
        flows = previous.incoming();
    }
    flows.retain(is_branch);
    flows
}
