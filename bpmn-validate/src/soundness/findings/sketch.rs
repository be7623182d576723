//! Tells a fault of a process from a gap in a pool that only sketches a partner.

use bpmn_ir::paths::successors;
use bpmn_ir::{Element, FlowNode, Handle};
use rustc_hash::FxHashSet;

/// Returns whether a message flow has an end in a sketch, so that the model cannot say whether the message comes.
///
/// A process that is not executable is a sketch if it talks to one that is, or if its sender has no flows at all.
pub(super) fn is_sketched(flow: Element<'_>) -> bool {
    let Some((source, target)) = flow.ends() else { return false };
    let Some((sender, receiver)) = source.cast::<FlowNode<'_>>().zip(target.cast::<FlowNode<'_>>()) else {
        return false;
    };
    let runs = |node: FlowNode<'_>| node.process().is_some_and(|process| process.is_executable());
    let is_loose = sender.can_be_entered() && sender.incoming().is_empty() && sender.outgoing().is_empty();
    runs(sender) != runs(receiver) || !runs(sender) && is_loose
}

/// Returns whether a way out of a loop, from its member `node`, waits for a message of a sketch.
pub(super) fn awaits_sketch(node: FlowNode<'_>, members: &FxHashSet<Handle>) -> bool {
    let mut exits = successors(node).filter(|next| !members.contains(&next.handle()));
    exits.any(|exit| exit.message_flows().any(|flow| flow.target() == Some(*exit) && is_sketched(*flow)))
}
