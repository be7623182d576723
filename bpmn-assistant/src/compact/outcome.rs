//! What a diagram comes to, by which two replies that say the same in other words are known as one.

use std::collections::BTreeSet;

use bpmn_ir::paths::walk;
use bpmn_ir::{Element, Event, FlowNode, Kind, Model};

use crate::words::{plain, quoted};

/// Facts about the steps and their order. Gateways only carry paths, and labels that the language model made up do not
/// count.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Outcome(BTreeSet<String>);

impl Outcome {
    pub(super) fn of(edited: &Model, original: &Model, request: &str) -> Self {
        let quotes: Vec<_> = quoted(request).iter().map(|quote| plain(quote)).collect();
        let name = |element: Element<'_>| {
            let label = plain(element.label().unwrap_or_default());
            match element.address().filter(|id| original.find(id).is_ok()) {
                Some(id) => format!("{id} {label}"),
                None => {
                    if quotes.contains(&label) {
                        label
                    } else {
                        String::new()
                    }
                }
            }
        };
        let mut facts = BTreeSet::new();
        for node in edited.all::<FlowNode<'_>>().filter(|node| !node.kind().is_gateway()) {
            let own = name(node.element());
            let lane = node.lane().filter(|_| node.kind().is_activity()).and_then(|lane| lane.label());
            let host = node.cast().and_then(|event: Event<'_>| {
                let triggers: Vec<_> = event.triggers().map(|trigger| trigger.kind()).collect();
                Some((name(event.host()?.into()), event.is_interrupting(), triggers))
            });
            facts.insert(format!("{own}: {:?} {lane:?} {host:?}", node.kind()));
            for passed in walk([node], |at| next(at).filter(|next| next.kind().is_gateway())) {
                if passed.kind() == Kind::ParallelGateway {
                    facts.insert(format!("{own} is before a parallel gateway"));
                }
                for flow in passed.outgoing() {
                    let target = flow.target().filter(|target| !target.kind().is_gateway());
                    facts.extend(target.map(|target| format!("{own} > {}", name(target.element()))));
                    let label = flow.label().map(|_| name(flow.element())).filter(|label| !label.is_empty());
                    facts.extend(label.map(|label| format!("{own} > [{label}]")));
                }
            }
        }
        let others = edited.root().descendants().filter(|it| it.label().is_some() && it.kind() != Kind::SequenceFlow);
        facts.extend(others.map(name));
        Self(facts)
    }
}

fn next(node: FlowNode<'_>) -> impl Iterator<Item = FlowNode<'_>> {
    node.outgoing().into_iter().filter_map(|flow| flow.target())
}
