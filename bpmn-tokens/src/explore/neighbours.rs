//! What can come before, after and beside one step.
//!
//! The flows give the candidates, and a run must confirm each. One run usually confirms many.

use std::fmt;

use bpmn_ir::{Handle, Kind, ModelError};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::Explorer;
use super::search::{Goal, Run, Search, Undecided};
use crate::Game;
use crate::net::{Place, Role, reachable};
use crate::words::{address, name};

/// The activities and events around one step of a model, by their ids in document order. It displays as sentences.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(description = "The activities and events around one step.")]
pub struct Neighbours {
    element: String,
    /// Those that can lead to it through gateways alone.
    previous: Vec<String>,
    /// Those that it can lead to through gateways alone.
    next: Vec<String>,
    /// All that can lead to it.
    earlier: Vec<String>,
    /// All that it can lead to.
    later: Vec<String>,
    /// Those that can happen while it is under way.
    beside: Vec<String>,
    /// Those that may be missing from a list, since the search could not finish.
    undecided: Vec<String>,
    #[serde(skip)]
    text: String,
}

/// For each node, those that get its token or its message.
type Successors = FxHashMap<Handle, Vec<Handle>>;

impl Explorer<'_> {
    /// Finds the activities and events that can lead to a step, that it can lead to, and that can happen while it is
    /// under way. The step is given by its id or its label.
    ///
    /// # Errors
    /// If the name fits no flow node, or several.
    pub fn neighbours(&self, step: &str) -> Result<Neighbours, ModelError> {
        let node = self.node(step)?;
        let (game, own) = (self.game_around(&[node]), node.handle());
        let successors = self.successors(&game);
        let mut predecessors = Successors::default();
        for (&from, to) in &successors {
            for &to in to {
                predecessors.entry(to).or_default().push(from);
            }
        }
        let (mut search, mut undecided) = (Search::new(&game, self.budget), FxHashSet::default());
        let [(previous, earlier), (next, later)] =
            [(&predecessors, false), (&successors, true)].map(|(links, is_later)| {
                let of = |node: Handle| links.get(&node).into_iter().flatten().copied();
                let passed = |node: Handle| of(node).filter(move |_| self.element(node).kind().is_gateway());
                let candidates = reachable(of(own), of);
                let mut confirmed = FxHashSet::default();
                // The last of a list is often the farthest, and its run then confirms the others.
                let mut open = self.steps_among(&candidates);
                if is_later {
                    open.reverse();
                }
                for other in open {
                    if confirmed.contains(&other) {
                        continue;
                    }
                    match if is_later { search.in_order(own, other) } else { search.in_order(other, own) } {
                        Ok(Some(run)) => confirmed.extend(search.around(run, own, is_later).into_iter().chain([other])),
                        Ok(None) => {}
                        Err(Undecided) => drop(undecided.insert(other)),
                    }
                }
                (&reachable(of(own), passed) & &confirmed, &candidates & &confirmed)
            });
        let beside = self.beside(&mut search, own, &mut undecided);

        let lists = [previous, next, earlier, later, beside, undecided].map(|list| self.steps_among(&list));
        let titles =
            ["Directly before", "Directly after", "Any time before", "Any time after", "Beside", "Undecided for"];
        let mut text = String::new();
        for (title, list) in titles.iter().zip(&lists).filter(|(title, list)| !list.is_empty() || **title != titles[5])
        {
            let names: Vec<_> = list.iter().map(|&other| name(self.element(other))).collect();
            let names = if names.is_empty() { "nothing".to_owned() } else { names.join(", ") };
            text += &format!("{title} {}: {names}.\n", name(node.element()));
        }
        let [previous, next, earlier, later, beside, undecided] =
            lists.map(|list| list.into_iter().map(|other| address(self.element(other))).collect());
        Ok(Neighbours { element: address(node.element()), previous, next, earlier, later, beside, undecided, text })
    }

    /// Returns the activities and events of a set, in document order.
    fn steps_among(&self, nodes: &FxHashSet<Handle>) -> Vec<Handle> {
        let steps = self.model.root().descendants().filter(|it| it.kind().is_activity() || it.kind().is_event());
        steps.map(|step| step.handle()).filter(|step| nodes.contains(step)).collect()
    }

    /// A sub-process shares its predecessors with its first nodes, and its successors with its last ones.
    fn successors(&self, game: &Game) -> Successors {
        let (net, consumers) = (&game.net().net, &game.net().consumers);
        let takers = |place: Place| consumers[place].iter().map(|&index| net.transitions[index].node);
        let (mut outer, mut inner, mut handlers) = <(Successors, Successors, Successors)>::default();
        for transition in &net.transitions {
            let from = transition.catcher.unwrap_or(transition.node);
            outer.entry(transition.node).or_default().extend(transition.catcher);
            for place in transition.output_places() {
                for to in
                    takers(place).filter(|&to| to != from || self.element(net.places[place].element).ends().is_some())
                {
                    let links = match net.role(place) {
                        Role::Flow if self.encloses(from, to) => &mut inner,
                        Role::Flow | Role::Message => &mut outer,
                        _ if self.element(net.places[place].element).handle() == from => &mut handlers,
                        _ => continue,
                    };
                    links.entry(from).or_default().push(to);
                }
            }
        }
        let of = |links: &Successors, node: Handle| links.get(&node).cloned().unwrap_or_default();
        let successors = |node: Handle| {
            let element = self.element(node);
            let has_ended = |node: &Handle| {
                self.element(*node).cast().is_some_and(|it: bpmn_ir::FlowNode<'_>| it.outgoing().is_empty())
            };
            let mut direct = of(&outer, node);
            if has_ended(&node)
                && !direct.iter().any(|&to| self.element(to).kind() != Kind::Process && !self.is_elsewhere(node, to))
            {
                let mut scopes = element.ancestors().map(|scope| scope.handle());
                direct
                    .extend(scopes.find(|scope| !has_ended(scope)).map(|scope| of(&outer, scope)).unwrap_or_default());
            }
            direct.extend(of(&handlers, node));
            (node, reachable(direct, |to| of(&inner, to)).into_iter().collect())
        };
        outer.keys().copied().filter(|&node| self.element(node).kind() != Kind::Process).map(successors).collect()
    }

    /// Whether two nodes are in different processes.
    fn is_elsewhere(&self, one: Handle, other: Handle) -> bool {
        let process = |node: Handle| self.element(node).ancestors().find(|it| it.kind() == Kind::Process);
        process(one) != process(other)
    }

    fn beside(&self, search: &mut Search<'_>, own: Handle, undecided: &mut FxHashSet<Handle>) -> FxHashSet<Handle> {
        let (game, mut beside) = (search.game, FxHashSet::default());
        let nodes = |transitions: &mut dyn Iterator<Item = usize>| -> FxHashSet<_> {
            let transitions = transitions.map(|index| &game.net().net.transitions[index]);
            let nodes = transitions.flat_map(|transition| transition.catcher.into_iter().chain([transition.node]));
            nodes.filter(|&node| node != own && !self.encloses(own, node) && !self.encloses(node, own)).collect()
        };
        for place in game.waiting_places(own) {
            let Ok(ready) = search.all(&[Search::START], Goal::Marks(place), &|_, _| true) else {
                undecided.extend(nodes(&mut (0..game.net().net.transitions.len())));
                continue;
            };
            let tokens = || ready.iter().flat_map(|&run| search.marking(run)).copied();
            // With a second token there, one can go on while the other waits.
            let is_doubled = |&run: &Run| search.marking(run).iter().filter(|&&other| other == place).count() > 1;
            let held = (!ready.iter().any(is_doubled)).then_some(place);
            let candidates = nodes(&mut game.fireable_while_held(tokens(), held).into_iter());
            for other in self.steps_among(&candidates).into_iter().rev() {
                if beside.contains(&other) {
                    continue;
                }
                match search
                    .first(&ready, Goal::Fires(&game.occurrences(other)), &|_, marking| marking.contains(&place))
                {
                    Ok(Some(run)) => {
                        let since =
                            search.firings(run).take_while(|(before, ..)| search.marking(*before).contains(&place));
                        beside.extend(nodes(&mut since.map(|&(_, transition, _)| transition)));
                    }
                    Ok(None) => {}
                    Err(Undecided) => drop(undecided.insert(other)),
                }
            }
        }
        beside
    }
}

impl Search<'_> {
    /// Returns the nodes that happen in a run after a node's first time, or else before its last.
    fn around(&self, run: Run, own: Handle, is_later: bool) -> Vec<Handle> {
        let net = &self.game.net().net;
        let transitions = self.firings(run).map(|&(_, index, _)| &net.transitions[index]);
        let occurring = transitions.filter(|transition| net.kind_of(transition) != crate::MoveKind::Complete);
        let mut nodes: Vec<_> = occurring.flat_map(|it| it.catcher.into_iter().chain([it.node])).collect();
        if is_later {
            nodes.reverse();
        }
        nodes.into_iter().skip_while(|&node| node != own).skip(1).collect()
    }
}

impl Game {
    /// Overestimates what can fire from these tokens while the one in `held` stays, as if none were ever consumed.
    fn fireable_while_held(&self, tokens: impl Iterator<Item = Place>, held: Option<Place>) -> FxHashSet<usize> {
        let (indexed, mut available) = (self.net(), tokens.collect::<FxHashSet<_>>());
        let (mut open, mut fireable): (Vec<_>, _) = (available.iter().copied().collect(), FxHashSet::default());
        while let Some(place) = open.pop() {
            for &index in &indexed.consumers[place] {
                let transition = &indexed.net.transitions[index];
                let takes_it = held.is_some_and(|held| {
                    transition.inputs.contains(&held) && transition.output_places().all(|it| it != held)
                });
                let may_fire =
                    transition.is_inclusive_join || transition.inputs.iter().all(|it| available.contains(it));
                if may_fire && !takes_it && fireable.insert(index) {
                    open.extend(transition.output_places().filter(|&output| available.insert(output)));
                }
            }
        }
        fireable
    }
}

impl Neighbours {
    /// Returns the steps that can lead to this one through gateways alone.
    pub fn previous(&self) -> &[String] {
        &self.previous
    }

    /// Returns the steps that this one can lead to through gateways alone.
    pub fn next(&self) -> &[String] {
        &self.next
    }

    /// Returns all steps that can lead to this one, by flows or messages.
    pub fn earlier(&self) -> &[String] {
        &self.earlier
    }

    /// Returns all steps that this one can lead to, by flows or messages.
    pub fn later(&self) -> &[String] {
        &self.later
    }

    /// Returns the steps that can happen while this one is under way, other than those inside or around it.
    pub fn beside(&self) -> &[String] {
        &self.beside
    }

    /// Returns the steps that may be missing from a list, since the search could not finish.
    pub fn undecided(&self) -> &[String] {
        &self.undecided
    }
}

impl fmt::Display for Neighbours {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}
