//! Work on many files: on all cores, with a progress bar on a terminal.

use std::sync::LazyLock;

use indicatif::{ProgressBar, ProgressDrawTarget};
use rayon::prelude::*;

use crate::failure::Failure;

/// Results wait in memory for those before them, so only this many for each core are made at a time.
const AHEAD: usize = 16;

static BAR: LazyLock<ProgressBar> = LazyLock::new(ProgressBar::hidden);

/// Does `work` on each job, and hands the results to `take` in the order of the jobs.
pub(crate) fn each<J: Sync, R: Send>(
    jobs: &[J],
    work: impl Fn(&J) -> R + Sync,
    mut take: impl FnMut(&J, R) -> Result<(), Failure>,
) -> Result<(), Failure> {
    if let [only] = jobs {
        return take(only, work(only));
    }
    BAR.set_length(jobs.len() as u64);
    BAR.set_draw_target(ProgressDrawTarget::stderr());
    let taken = jobs.chunks(AHEAD * rayon::current_num_threads()).try_for_each(|jobs| {
        let results: Vec<_> = jobs.par_iter().map(&work).inspect(|_| BAR.inc(1)).collect();
        jobs.iter().zip(results).try_for_each(|(job, result)| take(job, result))
    });
    BAR.finish_and_clear();
    taken
}

/// Takes the bar out of the way of other output.
pub(crate) fn aside<R>(print: impl FnOnce() -> R) -> R {
    BAR.suspend(print)
}
