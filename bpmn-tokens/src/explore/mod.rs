//! Questions about all runs of a model.

mod neighbours;
mod paths;
mod relation;
mod search;

use bpmn_ir::{Element, FlowNode, Handle, Model, ModelError};
pub use neighbours::Neighbours;
pub use paths::{Path, Paths};
pub use relation::{Finding, Relation};

use crate::net::Place;
use crate::{Game, MoveKind, Options, translate};

/// Answers questions about what a model can do, by searching its runs with the semantics of the soundness check.
///
/// ```
/// let model = bpmn_xml::read_str(
///     r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><process id="order">
///          <exclusiveGateway id="big"/><task id="approve"/><task id="ship"/>
///          <sequenceFlow id="yes" sourceRef="big" targetRef="approve"/>
///          <sequenceFlow id="no" sourceRef="big" targetRef="ship"/>
///          <sequenceFlow id="approved" sourceRef="approve" targetRef="ship"/>
///        </process></definitions>"#,
/// )?;
/// let explorer = bpmn_tokens::Explorer::new(&model);
/// assert_eq!(explorer.neighbours("approve")?.next(), ["ship"]);
/// assert_eq!(explorer.relation("ship", "approve")?.first_without_second().is_possible(), Some(true));
/// assert_eq!(explorer.paths().paths().len(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Explorer<'m> {
    model: &'m Model,
    budget: usize,
}

impl<'m> Explorer<'m> {
    /// The most states that are visited for each part of a question, by default.
    pub const BUDGET: usize = 100_000;

    /// Creates an explorer of a model's runs.
    pub fn new(model: &'m Model) -> Self {
        Self { model, budget: Self::BUDGET }
    }

    /// Sets the most states that are visited for each part of a question. What needs more is reported as undecided.
    pub fn with_budget(self, states: usize) -> Self {
        Self { budget: states, ..self }
    }

    /// Returns the processes that exchange messages, in groups.
    fn groups(&self) -> Vec<Vec<Handle>> {
        let groups = translate::groups(self.model).0.into_iter();
        groups.map(|group| group.processes.iter().map(|process| process.handle()).collect()).collect()
    }

    /// Returns the game of these nodes' processes and of those that they exchange messages with.
    fn game_around(&self, nodes: &[FlowNode<'m>]) -> Game {
        let own: Vec<_> = nodes.iter().filter_map(|node| Some(node.process()?.handle())).collect();
        let played = self.groups().into_iter().filter(|group| group.iter().any(|it| own.contains(it))).flatten();
        let played: Vec<_> = played.collect();
        Game::of_processes(self.model, |process| played.contains(&process), Options::new())
    }

    /// Finds a flow node by its id, or else by its whole label.
    fn node(&self, name: &str) -> Result<FlowNode<'m>, ModelError> {
        let has_label =
            |node: &FlowNode<'m>| node.label().is_some_and(|label| bpmn_ir::text::one_line(label) == name.trim());
        let found = match self.model.find(name) {
            Err(unknown @ ModelError::UnknownId { .. }) => {
                match &self.model.all().filter(has_label).collect::<Vec<_>>()[..] {
                    [] => return Err(unknown),
                    [only] => only.element(),
                    several => {
                        let choices: Vec<_> = several.iter().map(|node| node.to_string()).collect();
                        return Err(ModelError::Arguments(format!(
                            "several steps have that label; give an id: {}",
                            choices.join("; ")
                        )));
                    }
                }
            }
            found => found?,
        };
        if translate::is_unplayed(found) {
            let cause = "is part of a compensation or an ad-hoc sub-process, and the order of those is not analysed";
            return Err(ModelError::unsuitable(found, cause));
        }
        found.cast().ok_or_else(|| ModelError::unsuitable(found, "is no step; give a task, an event or a gateway"))
    }

    fn element(&self, handle: Handle) -> Element<'m> {
        self.model.get(handle).unwrap_or(self.model.root())
    }
}

impl Game {
    /// Returns the transitions in which a node happens. An activity that takes time does so when it starts.
    fn occurrences(&self, node: Handle) -> Vec<usize> {
        let net = &self.net().net;
        let occurs = |index: &usize| {
            let transition = &net.transitions[*index];
            transition.catcher == Some(node) || transition.node == node && net.kind_of(transition) != MoveKind::Complete
        };
        (0..net.transitions.len()).filter(occurs).collect()
    }

    /// Returns the places that hold a token while a node is under way.
    fn waiting_places(&self, node: Handle) -> Vec<Place> {
        let net = &self.net().net;
        let own = net.transitions.iter().filter(|it| it.node == node && net.kind_of(it) != MoveKind::Start);
        let mut places: Vec<_> = own.map(|transition| transition.inputs[0]).collect();
        places.sort_unstable();
        places.dedup();
        places
    }
}
