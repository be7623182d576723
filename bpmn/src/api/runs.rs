//! Stepping through a diagram by the names of its moves.

use super::{Document, Error};
use crate::tokens::{Simulation, State};

impl Document {
    /// Starts a run of this diagram, takes `moves` as [`Simulation::take_named`] does, and returns where the run stands.
    ///
    /// # Errors
    /// If one of the moves is not possible when its turn comes.
    pub fn step(&self, moves: &[String]) -> Result<State, Error> {
        let mut simulation = Simulation::new(self.model());
        moves.iter().try_for_each(|name| simulation.take_named(name))?;
        Ok(simulation.state())
    }
}
