//! The built-in model, and what the user sees while it gets ready.

use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use bpmn::llm::Provider;
use bpmn::local::{Local, Progress};
use indicatif::{DecimalBytes, ProgressBar, ProgressFinish, ProgressStyle};

use crate::failure::Failure;
use crate::files::tell;

/// The time between two lines of progress in a log.
const PAUSE: Duration = Duration::from_secs(15);

/// `name` is empty for the default model, or else a path or a Hugging Face repository.
pub(crate) fn provider(name: &str) -> Result<Box<dyn Provider>, Failure> {
    let local = Local::from_env()?.with_name(name);
    let meter = Mutex::new(Meter::default());
    Ok(Box::new(local.with_listener(move |event| {
        if let Ok(mut meter) = meter.lock() {
            meter.show(event);
        }
    })))
}

#[derive(Default)]
struct Meter {
    bar: Option<ProgressBar>,
    last_line: Option<Instant>,
}

impl Meter {
    fn show(&mut self, event: Progress) {
        match event {
            Progress::WillDownload { repo, bytes, folder, .. } => tell(format_args!(
                "Downloading the model {repo} ({}) from Hugging Face to {}. This happens once.",
                DecimalBytes(bytes),
                folder.display()
            )),
            Progress::Downloading { done, total, .. } => self.count("Downloading", done, total),
            Progress::Quantising { done, total, .. } => self.count("Quantising the model (once)", done, total),
            Progress::ComputingPrefix { done, total, .. } => self.count("Reading the instructions (once)", done, total),
            Progress::Waiting => tell("Waiting for another process that is preparing the same model."),
            Progress::Loading if io::stderr().is_terminal() => tell("Loading the model."),
            Progress::PrefixNotKept { cause, .. } => {
                tell(format_args!("warning: the next run has to read the instructions again: {cause}"));
            }
            _ => {}
        }
    }

    fn count(&mut self, step: &'static str, done: u64, total: u64) {
        if done >= total {
            *self = Self::default();
        } else if io::stderr().is_terminal() {
            let bar = self.bar.get_or_insert_with(|| {
                let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {eta} left");
                let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
                ProgressBar::new(total).with_style(style).with_message(step).with_finish(ProgressFinish::AndClear)
            });
            bar.set_position(done);
        } else if self.last_line.is_none_or(|time| time.elapsed() >= PAUSE) {
            tell(format_args!("{step}: {}%", done * 100 / total));
            self.last_line = Some(Instant::now());
        }
    }
}
