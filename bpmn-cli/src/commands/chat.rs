//! `bpmn chat`: a conversation about one diagram, with undo.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bpmn::assistant::{Assistant, Conversation};
use bpmn::edit::Editor;
use bpmn::ir::{Brief, Model, Revision};
use bpmn::llm::Image;

use super::asking::{self, Asking, Heard};
use super::document::{self, Format, Source};
use super::settings::SettingsOptions;
use crate::failure::Failure;
use crate::files;

const HELP: &str =
    "Say what you want, or: /undo, /redo, /show, /check, /image FILE, /save [FILE], /quit. Ctrl-C cancels a request.";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The diagram to start from [default: an empty one]
    file: Option<PathBuf>,
    /// Where to write the diagram after every change
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Overwrite the input after every change
    #[arg(long, conflicts_with = "output", requires = "file")]
    in_place: bool,
    /// A file that keeps the conversation, to resume it later
    #[arg(long, value_name = "FILE.json")]
    conversation: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingsOptions,
    #[command(flatten)]
    asking: Asking,
}

struct Chat<'a> {
    arguments: &'a Arguments,
    assistant: Assistant,
    editor: Editor,
    source: Source,
    conversation: Conversation,
    /// For the next request.
    images: Vec<Image>,
    destination: Option<PathBuf>,
    saved: Revision,
    is_asking: Arc<AtomicBool>,
    interrupts: async_channel::Receiver<()>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let mut chat = Chat::open(arguments)?;
    let is_interactive = std::io::stdin().is_terminal();
    if is_interactive {
        files::tell(HELP);
    }
    let (mut lines, mut last_failure, mut is_warned) = (std::io::stdin().lines(), None, false);
    while let Some(line) = files::print(if is_interactive { "> " } else { "" }).map(|()| lines.next())? {
        let line = line.map_err(|error| files::fault(Path::new("standard input"), error))?;
        let is_leaving = matches!(line.trim(), "/quit" | "/exit");
        if is_leaving && (is_warned || !chat.has_unsaved_changes() || !is_interactive) {
            break;
        } else if is_leaving {
            files::tell("the changes are not saved: /save FILE, or /quit again to drop them");
        } else if let Err(failure) = chat.handle(line.trim()) {
            failure.report();
            last_failure = Some(failure);
        }
        is_warned = is_leaving;
    }
    if chat.has_unsaved_changes() {
        files::tell("note: the changes were not saved; give -o OUT or --in-place, or say /save FILE");
    }
    // A script must learn of a failure, which a person has seen already.
    last_failure
        .filter(|_| !is_interactive)
        .map_or(Ok(()), |failure| Err(failure.summed_up("a line of the input failed")))
}

impl<'a> Chat<'a> {
    fn open(arguments: &'a Arguments) -> Result<Self, Failure> {
        let Arguments { file, output, .. } = arguments;
        if [file, output, &arguments.conversation].into_iter().flatten().any(|path| files::is_standard_stream(path)) {
            return Err(Failure::input("standard input and output carry the conversation; name a file"));
        }
        if let (Some(file), Some(output)) = (file, output) {
            files::require_apart(file, output)?;
        }
        output.iter().chain(&arguments.conversation).try_for_each(|path| files::require_folder(path))?;
        let resumed = |path: &PathBuf| {
            let unreadable = |error| files::fault(path, format_args!("is not a saved conversation: {error}"));
            serde_json::from_str(&files::read_text(path)?).map_err(unreadable)
        };
        let conversation = arguments.conversation.as_ref().filter(|path| path.exists()).map(resumed).transpose()?;
        // A conversation that is resumed goes on from the diagram that it wrote.
        let is_readable = |path: &&PathBuf| {
            path.is_file() && !Format::named_by(path).is_ok_and(|it| it.is_some_and(Format::is_picture))
        };
        let written = output.as_ref().filter(is_readable).filter(|_| conversation.is_some());
        if let Some(path) = written {
            files::tell(format_args!("going on from {}", path.display()));
        }
        let (model, mut source) = written
            .or(file.as_ref())
            .map_or_else(|| Ok((Model::new(), Source::default())), |path| document::open(path))?;
        if let Some(output) = output {
            source.seen.watch(output);
        }
        let editor = arguments.settings.for_file(file.as_deref().unwrap_or(Path::new("-")))?.options.editor(model);

        let ((interrupt, interrupts), is_asking) = (async_channel::bounded(1), Arc::new(AtomicBool::new(false)));
        let is_busy = Arc::clone(&is_asking);
        let on_interrupt = move || match is_busy.load(Ordering::SeqCst) {
            true => _ = interrupt.try_send(()),
            false => std::process::exit(130),
        };
        ctrlc::set_handler(on_interrupt).map_err(Failure::input)?;
        Ok(Self {
            arguments,
            assistant: arguments.asking.assistant()?,
            saved: editor.model().revision(),
            editor,
            source,
            conversation: conversation.unwrap_or_default(),
            images: Vec::new(),
            destination: output.clone().or(file.clone().filter(|_| arguments.in_place)),
            is_asking,
            interrupts,
        })
    }

    fn has_unsaved_changes(&self) -> bool {
        self.editor.model().revision() != self.saved
    }

    fn handle(&mut self, line: &str) -> Result<(), Failure> {
        let (command, rest) = line.split_once(' ').map_or((line, ""), |(command, rest)| (command, rest.trim()));
        let said = match command {
            "" => return Ok(()),
            "/undo" => self.editor.undo().map_or("there is nothing to undo\n", |_| "undone\n").to_owned(),
            "/redo" => self.editor.redo().map_or("there is nothing to redo\n", |_| "redone\n").to_owned(),
            "/show" => Brief::with_chosen_ids(self.editor.model(), self.editor.extensions())
                .map_err(Failure::input)?
                .to_string(),
            "/check" => match &self.editor.check_with_fixes()[..] {
                [] => "no problems\n".to_owned(),
                problems => problems.iter().map(|problem| format!("{problem}\n")).collect(),
            },
            "/image" => {
                self.images.push(asking::image(Path::new(rest))?);
                "the image goes with your next request\n".to_owned()
            }
            "/save" => return self.save(Some(Path::new(rest)).filter(|_| !rest.is_empty())),
            _ if command.starts_with('/') => format!("{HELP}\n"),
            _ => self.request(line)?,
        };
        files::print(said)?;
        if self.destination.is_some() && self.has_unsaved_changes() { self.save(None) } else { Ok(()) }
    }

    fn request(&mut self, text: &str) -> Result<String, Failure> {
        let turn = self.assistant.request(&mut self.editor, text).with_conversation(&mut self.conversation);
        _ = self.interrupts.try_recv();
        self.is_asking.store(true, Ordering::SeqCst);
        let heard = asking::send(turn, std::mem::take(&mut self.images), async { _ = self.interrupts.recv().await });
        self.is_asking.store(false, Ordering::SeqCst);
        let Heard { answer, words } = heard?;
        if let Some(path) = &self.arguments.conversation {
            files::write(
                path,
                &serde_json::to_vec_pretty(&self.conversation).map_err(|error| files::fault(path, error))?,
            )?;
        }
        let outcome = answer.proposal().map(|proposal| self.editor.accept(proposal)).transpose()?;
        Ok(words + &outcome.map_or("nothing changed\n".to_owned(), |outcome| outcome.report().to_string()))
    }

    fn save(&mut self, path: Option<&Path>) -> Result<(), Failure> {
        let path = path.or(self.destination.as_deref()).ok_or_else(|| Failure::input("say where: /save FILE"))?;
        let format = Format::named_by(path)?.unwrap_or(self.source.format());
        if let Err(failure) = self.source.write(self.editor.model(), format, path) {
            if let Some(kept) = failure.kept() {
                self.saved = self.editor.model().revision();
                // Otherwise each further change would be refused too, and leave a file of its own.
                if self.destination.as_deref() == Some(path) {
                    files::tell(format_args!("from now on, changes are saved to {}", kept.display()));
                    self.destination = Some(kept.to_owned());
                }
            }
            return Err(failure);
        }
        files::tell(format_args!("saved {}", path.display()));
        if !format.is_picture() {
            self.saved = self.editor.model().revision();
        }
        Ok(())
    }
}
