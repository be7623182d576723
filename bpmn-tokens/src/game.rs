//! The token game in terms of the diagram's elements, on top of the Petri net.

use bpmn_ir::{Handle, Model, Scope};

use crate::firing::{IndexedNet, is_marked};
use crate::net::{Place, Role, Transition};
use crate::translate::{self, Group};

/// A split with more optional flows than this has too many combinations to list.
const MAX_COMBINED_FLOWS: usize = 8;

/// Settings for how tokens move in a [`Game`], the token simulation of a BPMN model. The defaults are those with which
/// `bpmn-validate` searches for deadlocks.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) repeats_loops: bool,
}

impl Options {
    /// Returns the default settings for simulating tokens, under which a BPMN loop activity runs only once.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether, in the token simulation, an activity with BPMN's standard loop characteristics may start again,
    /// any number of times, before it completes.
    pub fn with_repeating_loops(self, repeats_loops: bool) -> Self {
        Self { repeats_loops }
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
pub struct Marking(Vec<Place>);

impl Game {
    /// Builds the token simulation of all processes in a model, with their sub-processes and the message flows between
    /// them. `options` says whether loop activities repeat.
    pub fn new(model: &Model, options: Options) -> Self {
        let (groups, connections) = translate::groups(model);
        let mut all = Group::default();
        for group in groups {
            all.processes.extend(group.processes);
            all.messages.extend(group.messages);
        }
        Self(IndexedNet::new(translate::group(&all, &connections, options)))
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
            let transition = &self.0.net.transitions[index];
            let choices = output_choices(transition).into_iter();
            moves.extend(choices.map(|outputs| Move { game: self, marking, transition, outputs }));
        }
        moves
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

/// Lists the sets of places that a transition may mark.
fn output_choices(transition: &Transition) -> Vec<Vec<Place>> {
    if transition.optional_outputs() <= MAX_COMBINED_FLOWS {
        return transition.choices().map(|choice| transition.chosen_places(choice).collect()).collect();
    }
    let with_only = |chosen: Place| {
        let outputs = transition.outputs.iter().filter(|output| !output.is_optional || output.place == chosen);
        outputs.map(|output| output.place).collect()
    };
    let optional = transition.outputs.iter().filter(|output| output.is_optional);
    optional.map(|output| with_only(output.place)).chain([transition.output_places().collect()]).collect()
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
        let is_own_running_place = |place: &Place| {
            let place = self.game.0.net.places[*place];
            place.role == Role::Running && place.element == self.transition.node
        };
        if self.transition.is_inclusive_join {
            MoveKind::Join
        } else if self.outputs.iter().any(is_own_running_place) {
            MoveKind::Start
        } else if self.transition.inputs.iter().any(is_own_running_place) {
            MoveKind::Complete
        } else {
            MoveKind::Execute
        }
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
