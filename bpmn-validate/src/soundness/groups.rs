//! Which processes must be searched together, and which of them an edit can have altered.

use bpmn_ir::{Change, Changes, Element, Event, FlowNode, Handle, Kind, MessageFlow, Model, Process, SequenceFlow};
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::wiring::Wiring;

/// Processes that exchange messages, in document order.
#[derive(Default)]
pub(super) struct Group<'m> {
    pub(super) processes: Vec<Process<'m>>,
    pub(super) messages: Vec<MessageFlow<'m>>,
    /// Without both ends of each flow there is no game to play.
    pub(super) has_broken_flow: bool,
}

impl Group<'_> {
    pub(super) fn has_any(&self, processes: &FxHashSet<Handle>) -> bool {
        self.processes.iter().any(|process| processes.contains(&process.handle()))
    }
}

pub(super) fn groups(model: &Model) -> (Vec<Group<'_>>, Wiring<'_>) {
    let mut wiring = Wiring::default();
    let processes: Vec<_> = model.processes().collect();
    let numbers: FxHashMap<_, _> = processes.iter().copied().zip(0usize..).collect();
    let number = |node: FlowNode<'_>| numbers.get(&node.process()?).copied();
    let (mut sets, mut broken) = (UnionFind::new(processes.len()), FxHashSet::default());
    let mut messages = Vec::new();
    for flow in model.root().children_of(Kind::Collaboration).flat_map(Element::children_as::<MessageFlow<'_>>) {
        flow.target().into_iter().for_each(|target| wiring.entry(target).received.push(flow));
        let Some((source, target)) = modelled_ends(flow) else { continue };
        let Some((from, to)) = number(source).zip(number(target)) else { continue };
        wiring.entry(source).sent.push(flow);
        sets.union(from, to);
        messages.push((flow, from));
    }
    for (at, process) in processes.iter().enumerate() {
        let mut scopes = vec![process.element()];
        while let Some(scope) = scopes.pop() {
            for child in scope.children() {
                if let Some(flow) = child.cast::<SequenceFlow<'_>>() {
                    let ends = flow.source().zip(flow.target());
                    let number =
                        |node: FlowNode<'_>| if node.parent() == Some(scope) { Some(at) } else { number(node) };
                    let Some(((source, target), (from, to))) =
                        ends.zip(ends.and_then(|(source, target)| number(source).zip(number(target))))
                    else {
                        broken.insert(at);
                        continue;
                    };
                    wiring.entry(source).outgoing.push(flow);
                    wiring.entry(target).incoming.push(flow);
                    [from, to].into_iter().for_each(|other| _ = sets.union(at, other));
                } else if let Some(event) = child.cast::<Event<'_>>() {
                    event.host().into_iter().for_each(|host| wiring.entry(host).boundary_events.push(event));
                } else if child.kind().is_scope() {
                    scopes.push(child);
                }
            }
        }
    }
    let (mut groups, mut positions) = (Vec::<Group<'_>>::new(), FxHashMap::default());
    for (at, &process) in processes.iter().enumerate() {
        let position = *positions.entry(sets.find(at)).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Group::default);
        groups[position].processes.push(process);
        groups[position].has_broken_flow |= broken.contains(&at);
    }
    messages.into_iter().for_each(|(flow, from)| groups[positions[&sets.find(from)]].messages.push(flow));
    (groups, wiring)
}

/// The nodes that send and receive, if the order of both is modelled. Any other message comes whenever it is awaited.
fn modelled_ends(flow: MessageFlow<'_>) -> Option<(FlowNode<'_>, FlowNode<'_>)> {
    let is_ordered = |node: &FlowNode<'_>| {
        let mut around = std::iter::once(node.element()).chain(node.ancestors());
        node.ancestors().all(|scope| scope.kind() != Kind::AdHocSubProcess)
            && around.all(|element| element.flag("isForCompensation") != Some(true))
    };
    let [source, target] = [flow.source(), flow.target()].map(|end| end?.cast().filter(is_ordered));
    source.zip(target)
}

pub(super) fn process_of(element: Element<'_>) -> Option<Handle> {
    std::iter::once(element).chain(element.ancestors()).find(|e| e.kind() == Kind::Process).map(Element::handle)
}

/// The processes whose behaviour the changes can have altered. Labels, lanes, data, vendor data and drawing cannot.
pub(super) fn altered(model: &Model, changes: &Changes) -> FxHashSet<Handle> {
    let mut processes = FxHashSet::default();
    for change in changes {
        let Some(element) = model.get(change.handle()).filter(|&element| matters(element, change)) else { continue };
        match process_of(element) {
            Some(process) => _ = processes.insert(process),
            // A message flow, or an error that several processes may name. Its former ends are not known.
            None => return model.processes().map(|process| process.handle()).collect(),
        }
        // A process that lost a sender or a node to another is altered too, and is no longer in its group.
        if matches!(change, Change::Moved(_)) && element.kind().is_flow_node() {
            return model.processes().map(|process| process.handle()).collect();
        }
    }
    processes
}

fn matters(element: Element<'_>, change: &Change) -> bool {
    const ATTRIBUTES: [&str; 14] = [
        "id",
        "sourceRef",
        "targetRef",
        "attachedToRef",
        "default",
        "cancelActivity",
        "isInterrupting",
        "instantiate",
        "triggeredByEvent",
        "isForCompensation",
        "errorRef",
        "escalationRef",
        "errorCode",
        "escalationCode",
    ];
    let kind = element.kind();
    let leaves_activity =
        || element.parent().and_then(Element::ends).is_some_and(|(from, _)| from.kind().is_activity());
    let plays = match kind {
        Kind::ConditionExpression => leaves_activity(),
        Kind::SequenceFlow | Kind::MessageFlow | Kind::Error | Kind::Escalation | Kind::EventDefinitionRef => true,
        Kind::StandardLoopCharacteristics | Kind::MultiInstanceLoopCharacteristics | Kind::Source | Kind::Target => {
            true
        }
        _ => kind.is_flow_node() || kind.is_trigger(),
    };
    plays
        && match change {
            Change::Attribute { name, .. } => kind == Kind::LinkEventDefinition || ATTRIBUTES.contains(&name.as_str()),
            Change::Text(_) => kind != Kind::ConditionExpression,
            _ => true,
        }
}
