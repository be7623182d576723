//! The token game in terms of the diagram's elements, on top of the Petri net.

use bpmn_ir::{Element, FlowNode, Handle, Model, Scope};
use schemars::JsonSchema;
use serde::Serialize;

use crate::firing::{IndexedNet, is_marked};
use crate::net::{Place, Role, Transition};
use crate::translate::{self, Group};

/// Settings for how tokens move in a [`Game`], the token simulation of a BPMN model. The defaults are those with which
/// `bpmn-validate` searches for deadlocks.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) repeats_loops: bool,
    pub(crate) repeats_instances: bool,
}

impl Options {
    /// Returns the default settings for simulating tokens, under which a BPMN loop activity runs only once.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether, in the token simulation, an activity with BPMN's standard loop characteristics may start again,
    /// any number of times, before it completes.
    pub fn with_repeating_loops(self, repeats_loops: bool) -> Self {
        Self { repeats_loops, ..self }
    }

    /// Sets whether, in the token simulation, a multi-instance activity may run any number of instances, one after the
    /// other, before it completes.
    pub fn with_repeating_instances(self, repeats_instances: bool) -> Self {
        Self { repeats_instances, ..self }
    }
}

/// A token simulation of a BPMN model: the rules by which tokens move through its processes. Later edits to the model
/// do not affect it.
///
/// A game has no state: its methods take a [`Marking`]. They may panic on a marking that came from another game.
#[derive(Debug)]
pub struct Game(IndexedNet);

/// One state of a [`Game`], the token simulation of a BPMN model: where the tokens are, what is running, and which
/// events can still happen.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Marking(pub(crate) Vec<Place>);

impl Game {
    /// Builds the token simulation of all processes in a model, with their sub-processes and the message flows between
    /// them. `options` says whether loop activities repeat.
    pub fn new(model: &Model, options: Options) -> Self {
        Self::of_processes(model, |_| true, options)
    }

    /// Builds the game of some processes. Messages from the others arrive whenever they are awaited.
    #[doc(hidden)]
    pub fn of_processes(model: &Model, is_played: impl Fn(Handle) -> bool, options: Options) -> Self {
        let (groups, connections) = translate::groups(model);
        let is_in_play = |end: Option<Element<'_>>| {
            end.and_then(|end| end.cast::<FlowNode<'_>>()?.process()).is_some_and(|process| is_played(process.handle()))
        };
        let mut all = Group::default();
        for group in groups {
            all.processes.extend(group.processes.into_iter().filter(|process| is_played(process.handle())));
            all.messages
                .extend(group.messages.into_iter().filter(|it| is_in_play(it.source()) && is_in_play(it.target())));
        }
        Self(IndexedNet::new(translate::group(&all, &connections, options)))
    }

    #[doc(hidden)]
    pub fn net(&self) -> &IndexedNet {
        &self.0
    }

    /// Builds the token simulation of the nodes that lie directly in `scope`, a process or sub-process. `options` says
    /// whether loop activities repeat.
    ///
    /// Its sub-processes count as tasks, its event sub-processes never start, and every message arrives whenever it is
    /// awaited. An error, or anything else that is thrown to an interrupting event, ends the scope.
    pub fn of_scope(scope: Scope<'_>, options: Options) -> Self {
        Self(IndexedNet::new(translate::scope(scope, options)))
    }

    /// Returns the first state of the token simulation, in which no process has started yet.
    pub fn initial_marking(&self) -> Marking {
        Marking(self.0.initial_marking())
    }

    /// Returns what can happen next in a state of the token simulation, such as a task running, always in the same
    /// order.
    ///
    /// A node has one move for each choice of its outgoing flows. Of a split that can take any combination of more
    /// than eight flows, only the moves that take one of them or all of them are listed.
    pub fn enabled_moves<'g>(&'g self, marking: &'g Marking) -> Vec<Move<'g>> {
        let mut moves = Vec::new();
        for index in self.0.enabled(&marking.0) {
            let choices = self.0.net.transitions[index].listed_choices().into_iter();
            moves.extend(choices.map(|outputs| self.move_of(marking, index, outputs)));
        }
        moves
    }

    pub(crate) fn move_of<'g>(&'g self, marking: &'g Marking, transition: usize, outputs: Vec<Place>) -> Move<'g> {
        Move { game: self, marking, transition: &self.0.net.transitions[transition], outputs }
    }

    /// Returns whether the token simulation has ended in this state: no process is running and none can still start by
    /// itself. Messages that were sent and not received may remain.
    pub fn is_final(&self, marking: &Marking) -> bool {
        self.0.is_final(&marking.0)
    }

    /// Returns the element that each token is on in a state of the simulation: a sequence flow, a message flow, or a
    /// node that the token reached without a flow, such as a start event. An element with two tokens is listed twice.
    pub fn tokens(&self, marking: &Marking) -> impl Iterator<Item = Handle> {
        self.token_elements(marking.0.iter())
    }

    /// Returns the processes and activities that have started and not yet completed in a state of the token simulation.
    pub fn running(&self, marking: &Marking) -> impl Iterator<Item = Handle> {
        let places = marking.0.iter().map(|&place| self.0.net.places[place]);
        places.filter(|place| place.role == Role::Running).map(|place| place.element)
    }

    fn token_elements<'p>(&self, places: impl Iterator<Item = &'p Place>) -> impl Iterator<Item = Handle> {
        let places = places.map(|&place| self.0.net.places[place]);
        places.filter(|place| matches!(place.role, Role::Flow | Role::Message)).map(|place| place.element)
    }
}

/// One step that can happen in a given state ([`Marking`]) of a BPMN token simulation ([`Game`]), such as a task
/// running or a gateway taking a branch.
#[derive(Clone, Debug)]
pub struct Move<'g> {
    game: &'g Game,
    marking: &'g Marking,
    transition: &'g Transition,
    outputs: Vec<Place>,
}

/// What a [`Move`], one step of a token simulation, does to its flow node or process, such as starting or completing
/// it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(description = "What a step does to its node or process.")]
#[non_exhaustive]
pub enum MoveKind {
    /// A task, event or gateway runs from start to end in a single step of the token simulation.
    Execute,
    /// A process starts, or an activity during which other things can happen: a sub-process with contents, an activity
    /// with boundary events, or a repeating loop, which starts once for each iteration.
    Start,
    /// A process or an activity that started earlier in the token simulation completes.
    Complete,
    /// An inclusive gateway merges its incoming tokens into one. It chooses its outgoing flows in a later [`Move`].
    Join,
}

impl Move<'_> {
    /// Carries out this step of the token simulation and returns the state after it. The state before it is unchanged.
    #[must_use]
    pub fn fire(&self) -> Marking {
        Marking(self.transition.fire(&self.marking.0, self.outputs.iter().copied()))
    }

    /// Returns the flow node or process that acts in this step of the token simulation.
    pub fn element(&self) -> Handle {
        self.transition.node
    }

    /// Returns whether this step of the token simulation starts its node or process, completes it, runs it from start
    /// to end, or joins tokens at it.
    pub fn kind(&self) -> MoveKind {
        self.game.0.net.kind_of(self.transition)
    }

    /// Returns the boundary event or event sub-process that catches the error, escalation or cancellation thrown in
    /// this step of the token simulation, if there is one. Catching is part of the same step.
    pub fn catcher(&self) -> Option<Handle> {
        self.transition.catcher
    }

    /// Returns the flows and nodes from which this step of the simulation takes a token. Tokens that it discards by
    /// interrupting or terminating a process or sub-process are not listed.
    pub fn consumed(&self) -> impl Iterator<Item = Handle> {
        self.game.token_elements(self.transition.inputs.iter().filter(|&&place| is_marked(&self.marking.0, place)))
    }

    /// Returns the flows and nodes on which this step of the simulation puts a token.
    pub fn produced(&self) -> impl Iterator<Item = Handle> {
        self.game.token_elements(self.outputs.iter())
    }
}
