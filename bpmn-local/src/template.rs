//! The chat template, with thinking off. SmolLM3's own template holds the date, which would invalidate the cached
//! prefixes every day.

use bpmn_llm::{Part, Request, Role};

use crate::error::{Error, Result};
use crate::vocabulary::Vocabulary;

const NO_THINKING: &str = "## Metadata\n\nReasoning Mode: /no_think\n\n## Custom Instructions\n\n";

pub(crate) struct Prompt {
    pub(crate) tokens: Vec<u32>,
    /// How many leading tokens belong to the system prompt and the fixed messages. At least one token follows them.
    pub(crate) fixed: usize,
}

pub(crate) fn check(request: &Request) -> Result<()> {
    let mut parts = request.messages().iter().flat_map(|message| message.parts());
    if request.tools().is_empty() && parts.all(|part| matches!(part, Part::Text(_))) {
        Ok(())
    } else {
        Err(Error::NotText)
    }
}

pub(crate) fn render(request: &Request, vocabulary: &Vocabulary, thinks: bool) -> Result<Prompt> {
    let mut writer = Writer { vocabulary, thinks, tokens: Vec::new() };
    let system = request.system().unwrap_or("You are a helpful assistant.");
    writer.open("system", &if thinks { format!("{NO_THINKING}{system}\n\n") } else { system.to_owned() })?;
    writer.close()?;

    let mut fixed = writer.tokens.len();
    for (index, message) in request.messages().iter().enumerate() {
        writer.open(if message.role() == Role::Assistant { "assistant" } else { "user" }, &message.text())?;
        writer.close()?;
        if index < request.fixed_messages() {
            fixed = writer.tokens.len();
        }
    }
    writer.open("assistant", "")?;
    Ok(Prompt { tokens: writer.tokens, fixed })
}

struct Writer<'a> {
    vocabulary: &'a Vocabulary,
    thinks: bool,
    tokens: Vec<u32>,
}

impl Writer<'_> {
    fn open(&mut self, role: &str, text: &str) -> Result<()> {
        if self.thinks && role == "assistant" {
            self.push("<|im_start|>", "assistant\n")?;
            self.push("<think>", "\n\n")?;
            self.push("</think>", &format!("\n{text}"))
        } else {
            self.push("<|im_start|>", &format!("{role}\n{text}"))
        }
    }

    fn close(&mut self) -> Result<()> {
        self.push(crate::vocabulary::END_OF_TURN, "\n")
    }

    fn push(&mut self, control: &str, text: &str) -> Result<()> {
        self.tokens.push(self.vocabulary.control(control)?);
        self.tokens.extend(self.vocabulary.encode(text)?);
        Ok(())
    }
}
