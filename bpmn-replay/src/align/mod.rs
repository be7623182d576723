//! Optimal alignments: the run of a model that explains a trace with the fewest deviations.

mod estimate;
mod markings;
mod passages;
mod search;

use bpmn_ir::{Handle, Model};
use bpmn_tokens::net::{Net, Place, Role, Transition};
use bpmn_tokens::{Game, MoveKind, Options};
use estimate::Estimator;
pub(crate) use passages::{Passage, passages};
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use search::{Aligner, Undecided};

use crate::matching::is_task;

/// One step of an alignment. Events are places in the trace.
#[derive(Clone, Debug)]
pub(crate) enum Move {
    /// The model cannot follow this event.
    Log(usize),
    /// A transition fires. Its node, and what catches its throw, may each go with an event.
    Model { transition: usize, outputs: Vec<Place>, events: [Option<usize>; 2] },
}

/// The net of some processes, with what the log can say about each transition.
pub(crate) struct LabelledNet<'a> {
    game: Game,
    /// The nodes of each activity of the log.
    nodes: &'a [Vec<Handle>],
    pub(crate) labels: Vec<Label>,
    /// For each activity of the log, the transitions that it can go with.
    transitions: Vec<Vec<usize>>,
    estimator: Estimator,
}

/// The nodes that are done when a transition fires.
#[derive(Clone, Copy)]
pub(crate) struct Label {
    /// Its own node, and the event that catches what that throws.
    pub(crate) done: [Option<Handle>; 2],
    /// Whether it is a deviation if it fires without an event.
    pub(crate) is_expected: bool,
}

impl<'a> LabelledNet<'a> {
    pub(crate) fn new(model: &Model, processes: &[Handle], nodes: &'a [Vec<Handle>]) -> Self {
        let options = Options::new().with_repeating_loops(true).with_repeating_instances(true);
        let game = Game::of_processes(model, |process| processes.contains(&process), options);
        let (net, matched) = (&game.net().net, nodes.iter().flatten().copied().collect::<FxHashSet<_>>());
        let labels: Vec<_> = net.transitions.iter().map(|transition| label(model, net, transition, &matched)).collect();
        let mut by_node = FxHashMap::<_, Vec<_>>::default();
        for (index, label) in labels.iter().enumerate() {
            for node in label.done.into_iter().flatten() {
                by_node.entry(node).or_default().push(index);
            }
        }
        let of = |nodes: &Vec<Handle>| nodes.iter().filter_map(|node| by_node.get(node)).flatten().copied().collect();
        let transitions: Vec<_> = nodes.iter().map(of).collect();
        let estimator = Estimator::new(game.net(), &labels, &transitions);
        Self { game, nodes, labels, transitions, estimator }
    }

    pub(crate) fn net(&self) -> &Net {
        &self.game.net().net
    }

    fn fits(&self, activity: u32, node: Option<Handle>) -> bool {
        node.is_some_and(|node| self.nodes[activity as usize].contains(&node))
    }
}

fn label(model: &Model, net: &Net, transition: &Transition, matched: &FxHashSet<Handle>) -> Label {
    let is_own = |&place: &Place| net.role(place) == Role::Running && net.places[place].element == transition.node;
    let is_done = match net.kind_of(transition) {
        MoveKind::Execute | MoveKind::Complete => true,
        // A loop that starts again has completed an iteration.
        MoveKind::Start => transition.inputs.iter().any(is_own),
        _ => transition.outputs.is_empty(),
    };
    let own = model.get(transition.node).filter(|node| is_done && node.kind().is_flow_node());
    // An event sub-process only starts when it catches, and its start event has a transition of its own.
    let catcher = transition.catcher.filter(|&it| model.get(it).is_some_and(|it| it.kind().is_event()));
    Label {
        done: [own.map(|node| node.handle()), catcher],
        // A task without a label is a placeholder, unless the log knows it by its id.
        is_expected: own
            .is_some_and(|node| is_task(node) && (node.label().is_some() || matched.contains(&node.handle()))),
    }
}
