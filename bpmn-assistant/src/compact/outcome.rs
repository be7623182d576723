//! What a diagram comes to, by which two replies that say the same in other words are known as one.

use std::collections::BTreeSet;

use bpmn_ir::paths::walk;
use bpmn_ir::{Element, Event, FlowNode, Kind, Model};

use super::command::Command;
use crate::words::{plain, quoted};

/// Facts about the steps and their order. Gateways only carry paths, and the names that the language model made up for
/// new nodes do not count.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Outcome(BTreeSet<String>);

impl Outcome {
    pub(super) fn of(commands: &[Command], edited: &Model, original: &Model, request: &str) -> Self {
        let quotes: Vec<_> = quoted(request).iter().map(|quote| plain(quote)).collect();
        let name = |element: Element<'_>| {
            let label = element.label().unwrap_or_default();
            match element.address().filter(|id| original.find(id).is_ok()) {
                Some(id) => format!("{id} {label}"),
                None if quotes.contains(&plain(label)) => label.to_owned(),
                None => String::new(),
            }
        };
        let mut facts: BTreeSet<_> = commands.iter().filter(|it| it.is_detail()).map(|it| format!("{it:?}")).collect();
        for node in edited.all::<FlowNode<'_>>().filter(|node| !node.kind().is_gateway()) {
            let own = name(node.element());
            let lane = node.lane().filter(|_| node.kind().is_activity()).and_then(|lane| lane.label());
            facts.insert(format!("{own}: {:?} {lane:?}", node.kind()));
            if let Some(event) = node.cast::<Event<'_>>() {
                let trigger = event.triggers().map(|it| (it.kind(), it.timer())).collect::<Vec<_>>();
                let host = event.host().map(|host| name(host.into()));
                facts.insert(format!("{own}: {trigger:?} {host:?} {}", event.is_interrupting()));
            }
            for passed in through_gateways(node) {
                if passed != node && passed.kind() != Kind::ExclusiveGateway {
                    facts.insert(format!("{own} > {:?}", passed.kind()));
                }
                for (flow, first) in passed.outgoing().into_iter().filter_map(|flow| Some((flow, flow.target()?))) {
                    let reached: Vec<_> = match first.kind().is_gateway() {
                        true => through_gateways(first).flat_map(next).filter(|it| !it.kind().is_gateway()).collect(),
                        false => vec![first],
                    };
                    let label = flow.label().unwrap_or_default();
                    for target in reached.into_iter().map(|target| name(target.element())) {
                        facts.extend([format!("{own} > [] {target}"), format!("{own} > [{label}] {target}")]);
                    }
                }
            }
        }
        let others = edited.root().descendants().filter(|it| it.label().is_some() && it.kind() != Kind::SequenceFlow);
        facts.extend(others.map(name));
        Self(facts)
    }
}

/// A node, and the gateways that follow it with no other node between.
fn through_gateways(node: FlowNode<'_>) -> impl Iterator<Item = FlowNode<'_>> {
    walk([node], |at| next(at).filter(|next| next.kind().is_gateway()))
}

fn next(node: FlowNode<'_>) -> impl Iterator<Item = FlowNode<'_>> {
    node.outgoing().into_iter().filter_map(|flow| flow.target())
}
