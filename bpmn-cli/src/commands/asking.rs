//! What the commands that ask a language model share: its options, and one request with its progress.

use std::future::Future;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use bpmn::assistant::{Answer, Assistant, Progress, Turn};
use bpmn::llm::Image;

use crate::failure::Failure;
use crate::prompting::Prompting;
use crate::{files, provider};

#[derive(clap::Args)]
#[command(next_help_heading = "Language model")]
pub(super) struct Asking {
    #[command(flatten)]
    pub(super) model: provider::Choice,
    #[command(flatten)]
    pub(super) prompting: Prompting,
}

impl Asking {
    pub(super) fn assistant(&self) -> Result<Assistant, Failure> {
        Ok(self.prompting.configure(self.model.assistant()?))
    }
}

#[derive(clap::Args)]
pub(super) struct Images {
    /// A picture for the model to look at: PNG, JPEG, GIF or WebP
    #[arg(long = "image", value_name = "FILE")]
    images: Vec<PathBuf>,
}

impl Images {
    pub(super) fn read(&self) -> Result<Vec<Image>, Failure> {
        self.images.iter().map(|path| image(path)).collect()
    }
}

pub(super) fn image(path: &Path) -> Result<Image, Failure> {
    let kind = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "jpg" | "jpeg" => "jpeg".to_owned(),
        other @ ("png" | "gif" | "webp") => other.to_owned(),
        _ => return Err(files::fault(path, "an image must be a `.png`, `.jpg`, `.gif` or `.webp` file")),
    };
    Ok(Image::new(format!("image/{kind}"), files::read(path)?))
}

/// An answer, and those of its words that the user has yet to see.
pub(super) struct Heard {
    pub(super) answer: Answer,
    pub(super) words: String,
}

/// Sends a request and tells what it cost. On a terminal the model's words appear as they come.
pub(super) fn send(
    turn: Turn<'_>,
    images: Vec<Image>,
    signal: impl Future<Output = ()> + Send + Sync,
) -> Result<Heard, Failure> {
    let mut shown = String::new();
    let listener = |progress| match progress {
        Progress::Calling if !shown.is_empty() => {
            shown.clear();
            _ = files::print("\n");
        }
        Progress::Text(words) => {
            shown += &words;
            _ = files::print(files::harmless_lines(&words));
        }
        Progress::Correcting(_) => files::tell("that did not work; asking again…"),
        Progress::Widening => files::tell("showing the model more of the diagram…"),
        _ => {}
    };
    let turn = images.into_iter().fold(turn, Turn::with_image).with_cancellation(signal);
    files::tell("asking the model…");
    let answer =
        pollster::block_on(if std::io::stdout().is_terminal() { turn.with_listener(listener) } else { turn }.send());
    if !shown.is_empty() {
        files::print("\n")?;
    }
    let answer = answer?;
    let (calls, usage) = (answer.calls(), answer.usage());
    files::tell(format_args!(
        "calls: {calls}, tokens in: {}, tokens out: {}",
        usage.input_tokens(),
        usage.output_tokens()
    ));
    answer.notes().iter().for_each(|note| files::tell(format_args!("note: {}", files::harmless_lines(note))));
    let words = if shown == answer.text() { String::new() } else { files::harmless_lines(answer.text()) + "\n" };
    Ok(Heard { answer, words })
}
