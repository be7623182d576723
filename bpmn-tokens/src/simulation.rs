//! Stepping through a model by hand.

use std::fmt;

use bpmn_ir::text::one_line;
use bpmn_ir::{Handle, Kind, Model, ModelError};
use schemars::JsonSchema;
use serde::Serialize;

use crate::step::summary;
use crate::words::{address, name};
use crate::{Game, Marking, Move, MoveKind, Options, Step};

/// A run of a model that is taken one move at a time, with the semantics of the soundness check.
///
/// ```
/// let model = bpmn_xml::read_str(
///     r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><process id="drink">
///          <exclusiveGateway id="which" name="Which?"/><task id="tea"/><task id="juice"/>
///          <sequenceFlow id="hot" name="Hot" sourceRef="which" targetRef="tea"/>
///          <sequenceFlow id="cold" name="Cold" sourceRef="which" targetRef="juice"/>
///        </process></definitions>"#,
/// )?;
/// let mut simulation = bpmn_tokens::Simulation::new(&model);
/// assert_eq!(simulation.moves()[1].text(), r#""Which?" takes "Cold""#);
/// simulation.take(1)?;
/// assert_eq!(simulation.state().tokens(), ["cold"]);
/// simulation.take_back();
/// assert_eq!(simulation.moves().len(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Simulation<'m> {
    model: &'m Model,
    game: Game,
    marking: Marking,
    /// Each move so far, with the marking before it.
    taken: Vec<(Step, Marking)>,
}

/// How a run of a process stands, or how it ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "RunStatus")]
#[non_exhaustive]
pub enum Status {
    /// A further move is possible.
    Running,
    /// All processes have ended.
    Finished,
    /// Tokens are left, and the run cannot reach an end.
    Stuck,
}

/// Where a [`Simulation`] stands. It displays as text for a person.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "RunState", description = "Where a run that is taken step by step stands.")]
pub struct State {
    status: Status,
    /// The moves so far.
    taken: Vec<Step>,
    /// The flow or node that each token is on.
    tokens: Vec<String>,
    /// The processes and activities that have started and not completed.
    running: Vec<String>,
    /// The moves that are possible now.
    moves: Vec<Step>,
    #[serde(skip)]
    places: Vec<String>,
}

impl<'m> Simulation<'m> {
    /// Starts a run of all processes in a model.
    pub fn new(model: &'m Model) -> Self {
        let game = Game::new(model, Options::new());
        let mut simulation = Self { model, marking: game.initial_marking(), game, taken: Vec::new() };
        simulation.settle();
        simulation
    }

    /// Returns the moves that are possible now, always in the same order.
    pub fn moves(&self) -> Vec<Step> {
        self.game.enabled_moves(&self.marking).iter().map(|possible| Step::of(self.model, possible)).collect()
    }

    /// Takes the move at this place in [`Simulation::moves`], counted from 0. A process that then has only one way to
    /// start or to end does so at once.
    ///
    /// # Errors
    /// If there is no such move.
    pub fn take(&mut self, place: usize) -> Result<(), ModelError> {
        let moves = self.game.enabled_moves(&self.marking);
        let chosen = moves.get(place).ok_or_else(|| self.refusal("there is no such move"))?;
        let (step, next) = (Step::of(self.model, chosen), chosen.fire());
        self.taken.push((step, std::mem::replace(&mut self.marking, next)));
        self.settle();
        Ok(())
    }

    /// Takes the move that `name` stands for: its number in [`Simulation::moves`], counted from 1, or the id or label of the
    /// element that acts or of a flow that is taken. Of several that take a flow, the one that takes only it is meant.
    ///
    /// # Errors
    /// If no possible move fits, or several do. The message lists the possible ones.
    pub fn take_named(&mut self, name: &str) -> Result<(), ModelError> {
        let moves = self.moves();
        let places = |fits: &dyn Fn(&Step) -> bool| (0..moves.len()).filter(|&at| fits(&moves[at])).collect::<Vec<_>>();
        let number = name.parse::<usize>().ok().filter(|number| (1..=moves.len()).contains(number));
        let has_label =
            |id: &str| self.model.find(id).is_ok_and(|it| it.label().is_some_and(|label| one_line(label) == name));
        let candidates = [
            number.map(|number| number - 1).into_iter().collect(),
            places(&|step| step.element() == name),
            places(&|step| step.produced() == [name]),
            places(&|step| step.produced().iter().any(|id| id == name)),
            places(&|step| has_label(step.element())),
            places(&|step| matches!(step.produced(), [only] if has_label(only))),
        ];
        match candidates.iter().find(|places| !places.is_empty()).map(Vec::as_slice) {
            Some(&[only]) => self.take(only),
            Some(_) => Err(self.refusal(&format!("`{name}` fits several moves"))),
            None => Err(self.refusal(&format!("`{name}` is not possible now"))),
        }
    }

    /// Takes back the last move, and returns it. `None` if there was none.
    pub fn take_back(&mut self) -> Option<Step> {
        let (step, marking) = self.taken.pop()?;
        self.marking = marking;
        Some(step)
    }

    /// Returns the moves so far, where the tokens are, and what is possible next.
    pub fn state(&self) -> State {
        let elements = |handles: &mut dyn Iterator<Item = Handle>| -> Vec<_> {
            handles.filter_map(|handle| self.model.get(handle)).collect()
        };
        let (tokens, running) =
            (elements(&mut self.game.tokens(&self.marking)), elements(&mut self.game.running(&self.marking)));
        let places = tokens.iter().map(|&token| match token.ends() {
            Some((_, target)) => format!("before {}", name(target)),
            None => format!("at {}", name(token)),
        });
        let activities = running.iter().filter(|it| it.kind() != Kind::Process).map(|&it| format!("in {}", name(it)));
        let moves = self.moves();
        let status = match moves.is_empty() {
            false => Status::Running,
            true if self.game.is_final(&self.marking) => Status::Finished,
            true => Status::Stuck,
        };
        State {
            status,
            taken: self.taken.iter().map(|(step, _)| step.clone()).collect(),
            places: places.chain(activities).collect(),
            tokens: tokens.into_iter().map(address).collect(),
            running: running.into_iter().map(address).collect(),
            moves,
        }
    }

    /// Makes the moves that are mere bookkeeping: those of a process that has no alternative to them.
    fn settle(&mut self) {
        // A process that another starts again and again would keep this going.
        for _ in 0..2 * self.model.processes().count() {
            let moves = self.game.enabled_moves(&self.marking);
            let process = |one: &Move<'_>| {
                let element = self.model.get(one.element())?;
                std::iter::once(element).chain(element.ancestors()).find(|it| it.kind() == Kind::Process)
            };
            let is_forced = |one: &&Move<'_>| {
                matches!(one.kind(), MoveKind::Start | MoveKind::Complete)
                    && process(one).is_some_and(|process| process.handle() == one.element())
                    && moves.iter().filter(|other| process(other) == process(one)).count() == 1
            };
            let Some(next) = moves.iter().find(is_forced).map(Move::fire) else { return };
            self.marking = next;
        }
    }

    fn refusal(&self, cause: &str) -> ModelError {
        let moves: Vec<_> =
            self.moves().iter().zip(1..).map(|(step, number)| format!("{number}. {}", step.text())).collect();
        let choices = if moves.is_empty() { "none is".to_owned() } else { format!("these are: {}", moves.join("; ")) };
        ModelError::Arguments(format!("after {} moves, {cause}; {choices}", self.taken.len()))
    }
}

impl State {
    /// Returns whether the run can go on, has ended, or is stuck.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Returns the moves that were taken so far.
    pub fn taken(&self) -> &[Step] {
        &self.taken
    }

    /// Returns the id of the flow or node that each token is on.
    pub fn tokens(&self) -> &[String] {
        &self.tokens
    }

    /// Returns the ids of the processes and activities that have started and not completed.
    pub fn running(&self) -> &[String] {
        &self.running
    }

    /// Returns the moves that are possible now.
    pub fn moves(&self) -> &[Step] {
        &self.moves
    }
}

impl fmt::Display for State {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.taken.iter().any(|step| step.is_notable) {
            writeln!(out, "so far: {}", summary(&self.taken))?;
        }
        if !self.places.is_empty() {
            writeln!(out, "tokens: {}", self.places.join(", "))?;
        }
        for (step, number) in self.moves.iter().zip(1..) {
            writeln!(out, "{number}. {}", step.text())?;
        }
        match self.status {
            Status::Running => Ok(()),
            Status::Finished => writeln!(out, "The run has ended."),
            Status::Stuck => writeln!(out, "The run is stuck: no token can move."),
        }
    }
}
