//! The token game of a BPMN model: which moves are enabled, and where firing one takes the tokens.
//!
//! A [`Simulation`] steps through a model by hand. An [`Explorer`] lists runs that take every flow, and says what can come
//! before, after or beside a step. Both rest on a [`Game`], which holds the rules for one model. A [`Marking`] is one state of
//! it, and a [`Move`] leads to the next.
//!
//! ```
//! use bpmn_tokens::{Game, Options};
//!
//! let model = bpmn_xml::read_str(
//!     r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><process id="drink">
//!          <startEvent id="start"/><exclusiveGateway id="which"/><task id="tea"/><task id="juice"/>
//!          <sequenceFlow id="thirsty" sourceRef="start" targetRef="which"/>
//!          <sequenceFlow id="hot" sourceRef="which" targetRef="tea"/>
//!          <sequenceFlow id="cold" sourceRef="which" targetRef="juice"/>
//!        </process></definitions>"#,
//! )?;
//! let id = |handle| model.get(handle).and_then(|element| element.id()).unwrap();
//! let game = Game::new(&model, Options::new());
//!
//! // The process starts, and then its start event happens.
//! let mut marking = game.initial_marking();
//! for _ in 0..2 {
//!     marking = game.enabled_moves(&marking)[0].fire();
//! }
//! assert_eq!(game.tokens(&marking).map(id).collect::<Vec<_>>(), ["thirsty"]);
//!
//! // The gateway has one move for each branch.
//! let moves = game.enabled_moves(&marking);
//! assert_eq!(moves.iter().flat_map(|step| step.produced()).map(id).collect::<Vec<_>>(), ["hot", "cold"]);
//! # Ok::<(), bpmn_xml::ReadError>(())
//! ```
//!
//! These are the semantics of the soundness check in `bpmn-validate`. The game is an analysis, not an engine:
//!
//! - Data and time are not evaluated, so every branch can be taken and every timer can fire.
//! - Signals, conditions, and messages that no node of the model sends arrive whenever they are awaited.
//! - A process, a sub-process or an activity with boundary events runs one instance at a time.
//! - A non-interrupting event happens at most once each time that its scope runs, or once for each message that the
//!   model sends to it.
//! - Activities with a loop or multi-instance marker run once, unless the [`Options`] let them repeat.
//! - Call activities and ad-hoc sub-processes count as tasks, and compensation handlers never run.
//! - Any model can be played. A token stays on a sequence flow that has no target, and none comes from one that has no
//!   source.

mod explore;
mod game;
mod simulation;
mod step;

// `bpmn-validate` and `bpmn-replay` search the Petri net itself. These modules may change in any release.
#[doc(hidden)]
pub mod firing;
#[doc(hidden)]
pub mod net;
#[doc(hidden)]
pub mod stubborn;
#[doc(hidden)]
pub mod translate;
#[doc(hidden)]
pub mod words;

pub use bpmn_ir as ir;
pub use explore::{Explorer, Finding, Neighbours, Path, Paths, Relation};
pub use game::{Game, Marking, Move, MoveKind, Options};
pub use simulation::{Simulation, State, Status};
pub use step::Step;
