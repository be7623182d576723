//! Partitions the processes of a model into groups that have no effect on one another.

use bpmn_ir::{Element, Event, FlowNode, Kind, MessageFlow, Model, Process, SequenceFlow};
use disjoint::DisjointSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Connections;

/// Processes that exchange messages, in document order.
#[derive(Default)]
pub struct Group<'m> {
    pub processes: Vec<Process<'m>>,
    pub(crate) messages: Vec<MessageFlow<'m>>,
    /// Whether a sequence flow in any process of this group lacks its source or its target.
    pub has_broken_flow: bool,
}

/// Splits a model's processes into groups that exchange messages. Also returns the flows and boundary events of every
/// node, which are found in the same pass.
pub fn groups(model: &Model) -> (Vec<Group<'_>>, Connections<'_>) {
    let processes: Vec<_> = model.processes().collect();
    let mut partition = Partition {
        numbers: processes.iter().copied().zip(0..).collect(),
        sets: DisjointSet::with_len(processes.len()),
        broken: FxHashSet::default(),
        connections: Connections::default(),
    };
    let flows = model.root().children_of(Kind::Collaboration).flat_map(Element::children_as::<MessageFlow<'_>>);
    let messages: Vec<_> = flows.filter_map(|flow| Some((flow, partition.add_message_flow(flow)?))).collect();
    for (number, &process) in processes.iter().enumerate() {
        partition.add_process(number, process);
    }

    let (mut groups, mut positions) = (Vec::<Group<'_>>::new(), FxHashMap::default());
    for (number, &process) in processes.iter().enumerate() {
        let position = *positions.entry(partition.sets.root_of(number)).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Group::default);
        groups[position].processes.push(process);
        groups[position].has_broken_flow |= partition.broken.contains(&number);
    }
    for (flow, sender) in messages {
        groups[positions[&partition.sets.root_of(sender)]].messages.push(flow);
    }
    (groups, partition.connections)
}

/// Processes go by their number in document order.
struct Partition<'m> {
    numbers: FxHashMap<Process<'m>, usize>,
    sets: DisjointSet,
    broken: FxHashSet<usize>,
    connections: Connections<'m>,
}

impl<'m> Partition<'m> {
    fn process_of(&self, node: FlowNode<'m>) -> Option<usize> {
        self.numbers.get(&node.process()?).copied()
    }

    /// Returns the sending process, if the flow takes part in the game.
    fn add_message_flow(&mut self, flow: MessageFlow<'m>) -> Option<usize> {
        self.connections.entry(flow.target()?).received.push(flow);
        let (source, target) = modelled_ends(flow)?;
        let (sender, receiver) = (self.process_of(source)?, self.process_of(target)?);
        self.connections.entry(source).sent.push(flow);
        self.sets.join(sender, receiver);
        Some(sender)
    }

    fn add_process(&mut self, number: usize, process: Process<'m>) {
        let mut scopes = vec![process.element()];
        while let Some(scope) = scopes.pop() {
            for child in scope.children() {
                if let Some(flow) = child.cast::<SequenceFlow<'m>>() {
                    self.add_sequence_flow(number, scope, flow);
                } else if let Some(event) = child.cast::<Event<'m>>() {
                    if let Some(host) = event.host() {
                        self.connections.entry(host).boundary_events.push(event);
                    }
                } else if child.kind().is_scope() {
                    scopes.push(child);
                }
            }
        }
    }

    fn add_sequence_flow(&mut self, number: usize, scope: Element<'m>, flow: SequenceFlow<'m>) {
        let with_process = |node: FlowNode<'m>| {
            Some((node, if node.parent() == Some(scope) { number } else { self.process_of(node)? }))
        };
        let (source, target) = (flow.source().and_then(with_process), flow.target().and_then(with_process));
        let is_broken = source.is_none() || target.is_none();
        if is_broken {
            self.broken.insert(number);
        }
        // A broken flow must not affect another process, which can still be checked.
        let applies = |&(_, process): &(FlowNode<'m>, usize)| !is_broken || process == number;
        if let Some((node, process)) = source.filter(applies) {
            self.connections.entry(node).outgoing.push(flow);
            self.sets.join(number, process);
        }
        if let Some((node, process)) = target.filter(applies) {
            self.connections.entry(node).incoming.push(flow);
            self.sets.join(number, process);
        }
    }
}

/// Returns the sender and the receiver, if the game plays both. Any other message arrives whenever it is awaited.
fn modelled_ends(flow: MessageFlow<'_>) -> Option<(FlowNode<'_>, FlowNode<'_>)> {
    let is_played = |node: &FlowNode<'_>| {
        let mut around = std::iter::once(node.element()).chain(node.ancestors());
        node.ancestors().all(|scope| scope.kind() != Kind::AdHocSubProcess)
            && around.all(|element| element.flag("isForCompensation") != Some(true))
    };
    let [source, target] = [flow.source(), flow.target()].map(|end| end?.cast().filter(is_played));
    source.zip(target)
}
