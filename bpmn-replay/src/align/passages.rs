//! Follows the tokens of an alignment, to find the events between which each flow was passed.

use bpmn_ir::Handle;
use bpmn_tokens::MoveKind;
use bpmn_tokens::net::{Net, Place, Role};
use rustc_hash::FxHashMap;

use super::Move;

/// One token's way over a flow.
pub(crate) struct Passage {
    pub(crate) flow: Handle,
    /// The last event that led to it and the first that it led to, as places in the trace.
    pub(crate) between: Option<(u32, u32)>,
}

/// A token, with the moves that made and took it.
struct Token {
    place: Option<Place>,
    producer: usize,
    consumer: Option<usize>,
}

pub(crate) fn passages(net: &Net, moves: &[Move], is_flow: impl Fn(Handle) -> bool) -> Vec<Passage> {
    let tokens = follow(net, moves);
    let own = |at: usize| match &moves[at] {
        Move::Model { events, .. } => *events,
        Move::Log(_) => [None; 2],
    };
    let links = || tokens.iter().filter_map(|token| Some((token.producer, token.consumer?)));
    // Tokens are in the order of their producers, so each value is final before it is passed on.
    let mut since: Vec<_> = (0..moves.len()).map(|at| own(at)[1].or(own(at)[0])).collect();
    for (producer, consumer) in links() {
        since[consumer] = since[consumer].max(since[producer]);
    }
    let mut until: Vec<_> = (0..moves.len()).map(|at| own(at)[0].or(own(at)[1])).collect();
    for (producer, consumer) in links().rev() {
        until[producer] = until[producer].into_iter().chain(until[consumer]).min();
    }
    let passage = |token: &Token| {
        let flow = Some(net.places[token.place?].element).filter(|&element| is_flow(element))?;
        let between = since[token.producer].zip(token.consumer.and_then(|consumer| until[consumer]));
        Some(Passage { flow, between: between.map(|(from, to)| (from as u32, to as u32)) })
    };
    tokens.iter().filter_map(passage).collect()
}

fn follow(net: &Net, moves: &[Move]) -> Vec<Token> {
    let mut tokens = Vec::<Token>::new();
    let mut marked = Vec::<(Place, usize)>::new();
    // A branch that ends leaves no token, but the completion of its scope waits for it.
    let mut ended = FxHashMap::<Handle, Vec<usize>>::default();
    for (at, step) in moves.iter().enumerate() {
        let Move::Model { transition, outputs, .. } = step else { continue };
        let transition = &net.transitions[*transition];
        // An event-based gateway only looks at the message, and leaves it to its event.
        let is_kept = |place: &Place| {
            net.role(*place) == Role::Message && transition.inputs.contains(place) && outputs.contains(place)
        };
        for input in transition.inputs.iter().filter(|input| !is_kept(input)) {
            if let Some(oldest) = marked.iter().position(|(place, _)| place == input) {
                tokens[marked.remove(oldest).1].consumer = Some(at);
            }
        }
        marked.retain(|(place, _)| !transition.resets.contains(place));
        if matches!(net.kind_of(transition), MoveKind::Start | MoveKind::Complete) {
            for token in ended.remove(&transition.node).unwrap_or_default() {
                tokens[token].consumer = Some(at).filter(|_| net.kind_of(transition) == MoveKind::Complete);
            }
        }
        for &place in outputs.iter().filter(|place| !is_kept(place)) {
            marked.push((place, tokens.len()));
            tokens.push(Token { place: Some(place), producer: at, consumer: None });
        }
        let is_end = outputs.iter().all(|&place| net.role(place) != Role::Flow);
        if let Some(scope) = net.places[transition.inputs[0]].scope.filter(|_| is_end) {
            ended.entry(scope).or_default().push(tokens.len());
            tokens.push(Token { place: None, producer: at, consumer: None });
        }
    }
    tokens
}
