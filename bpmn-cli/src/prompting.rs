//! The flags for how the assistant speaks to a language model.

use bpmn::assistant::{Assistant, Style};

#[derive(clap::Args)]
pub struct Prompting {
    /// How the model is spoken to [default: compact for the built-in model, else full]
    #[arg(long, env = "BPMN_STYLE", value_enum)]
    style: Option<StyleName>,
    /// How sure the built-in model must be of an edit, from 0 to 1. Below that, it asks what you mean [default: 0.45]
    #[arg(long, env = "BPMN_LEAST_CONFIDENCE", value_name = "NUMBER", value_parser = probability)]
    pub(crate) least_confidence: Option<f64>,
}

fn probability(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..=1.0).contains(number)).ok_or("give a number from 0 to 1, such as 0.7")
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum StyleName {
    /// All operations, for capable models
    Full,
    /// Simple commands and examples, for models of a few billion parameters
    Compact,
}

impl Prompting {
    pub fn configure(&self, mut assistant: Assistant) -> Assistant {
        if let Some(confidence) = self.least_confidence {
            assistant = assistant.with_least_confidence(confidence);
        }
        if let Some(style) = self.style() { assistant.with_style(style) } else { assistant }
    }

    pub(crate) fn style(&self) -> Option<Style> {
        self.style.map(|name| match name {
            StyleName::Full => Style::Full,
            StyleName::Compact => Style::Compact,
        })
    }
}
