//! Trains the adapter on prompts with their right replies. Only the repository's training program uses this.

mod adam;
mod attention;
mod backward;
mod lesson;
mod states;

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use bpmn_llm::Request;
use rayon::prelude::*;

use crate::cache::Cache;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::progress::Caller;
use adam::Adam;
use backward::{Gradient, Trainee};
use lesson::Lesson;

/// Examples in one step.
const BATCH: usize = 4;
/// The steps over which the learning rate rises, before it falls to a tenth.
const WARM_UP: f32 = 12.0;

/// A training run.
pub struct Training {
    /// Requests with their right replies. The prompts of a group share a long start, which is read only once.
    pub groups: Vec<Vec<(Request, String)>>,
    /// How often each example is used.
    pub passes: f32,
    /// The highest learning rate.
    pub rate: f32,
    /// Where the model's states for the prompts are kept between passes and runs: 74 MB for 1,000 tokens.
    pub folder: PathBuf,
    /// The adapter's file, which is written after every few steps.
    pub output: PathBuf,
    /// Gets a line of progress after every few steps.
    pub log: fn(&str),
}

impl Training {
    pub(crate) fn run(&self, engine: &Engine, caller: &Caller) -> Result<()> {
        std::fs::create_dir_all(&self.folder).map_err(Error::io(&self.folder))?;
        let lessons = lesson::prepare(&self.groups, engine, self.log)?;
        let network = &engine.network;
        let trainee = Trainee::new(network)?;
        let mut random = fastrand::Rng::with_seed(0);
        let mut adam = Adam::new(engine.adapter.clone().unwrap_or_else(|| trainee.fresh_adapter(&mut random)));

        let mut order = Vec::new();
        for _ in 0..self.passes.ceil() as usize {
            let start = order.len();
            order.extend(&lessons);
            random.shuffle(&mut order[start..]);
        }
        order.truncate((lessons.len() as f32 * self.passes) as usize);

        // Each thread takes whole examples, with a cache of its own.
        let context = lessons.iter().map(|lesson| lesson.tokens.len()).max().unwrap_or_default();
        let caches = || Mutex::new([(); 2].map(|()| Cache::new(&network.config, context)));
        let caches: Vec<_> = (0..rayon::current_num_threads()).map(|_| caches()).collect();
        let (steps, mut recent) = (order.len().div_ceil(BATCH), Vec::new());
        for (step, batch) in order.chunks(BATCH).enumerate() {
            let learn = |lesson: &&Lesson| -> Result<Gradient> {
                let own = &caches[rayon::current_thread_index().unwrap_or_default()];
                let [cache, mirror] = &mut *own.lock().unwrap_or_else(PoisonError::into_inner);
                states::recall(lesson, network, cache, &self.folder, caller)?;
                trainee.gradient(lesson, &adam.adapter, cache, mirror, caller)
            };
            let gradients = batch.par_iter().with_max_len(1).map(learn).collect::<Result<Vec<_>>>()?;
            recent.extend(gradients.iter().map(|gradient| (gradient.loss, gradient.is_right)));
            let rate = ((step + 1) as f32 / WARM_UP).min(1.0 - 0.9 * step as f32 / steps as f32);
            adam.step(gradients.into_iter().map(|gradient| gradient.adapter).collect(), self.rate * rate);
            if (step + 1) % 20 == 0 || step + 1 == steps {
                let loss = recent.iter().map(|(loss, _)| loss).sum::<f32>() / recent.len() as f32;
                let right = recent.iter().filter(|(_, is_right)| *is_right).count();
                (self.log)(&format!("step {} of {steps}: loss {loss:.2}, {right} of {} right", step + 1, recent.len()));
                recent.clear();
                adam.save(&self.output, network.identity())?;
            }
        }
        Ok(())
    }
}
