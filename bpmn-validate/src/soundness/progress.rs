//! Whether a marking is sure to be left, and whether its tokens can ever be consumed.

use bpmn_tokens::firing::IndexedNet;
use bpmn_tokens::net::{Place, Priority, Role, Transition};

/// Returns whether none of the `enabled` transitions is sure to fire. Such a marking is final or a deadlock.
pub(super) fn is_quiescent(indexed: &IndexedNet, marking: &[Place], enabled: &[usize]) -> bool {
    let net = &indexed.net;
    let awaits_message = |place: &Place| {
        let mut consumers = indexed.consumers[*place].iter().map(|&index| &net.transitions[index]);
        consumers.any(|transition| {
            (net.role(*place) == Role::Flow || transition.is_silent && transition.inputs[0] == *place)
                && transition.inputs[1..].iter().any(|&input| net.role(input) == Role::Message)
        })
    };
    enabled.iter().all(|&index| match net.transitions[index].priority {
        Priority::Normal => false,
        Priority::Timeout => !marking.iter().any(awaits_message),
        Priority::Exceptional => true,
    })
}

/// Returns for each place whether a token in it has any path to being consumed for good. If a marking has a token
/// without one, no trace from that marking ends.
pub(super) fn drainable_places(indexed: &IndexedNet) -> Vec<bool> {
    let net = &indexed.net;
    let mut drainable: Vec<_> = net.places.iter().map(|place| place.role != Role::Flow).collect();
    for transition in &net.transitions {
        drainable[transition.resets.clone()].fill(true);
    }
    let mut open: Vec<_> = (0..net.transitions.len()).collect();
    while let Some(index) = open.pop() {
        let Transition { inputs, outputs, .. } = &net.transitions[index];
        if outputs.iter().all(|output| output.is_optional || drainable[output.place]) {
            let found = inputs.iter().filter(|&&input| !std::mem::replace(&mut drainable[input], true));
            open.extend(found.flat_map(|&input| &indexed.producers[input]));
        }
    }
    drainable
}
