//! What all runs share: the model, the choice of cases, and the results.

mod attempt;
mod direct;
mod journal;
mod record;
mod recorder;
mod selection;
mod summary;

use std::path::Path;
use std::sync::Arc;

pub(crate) use attempt::editor;
use bpmn_assistant::Style;
use bpmn_llm::Provider;
use journal::Journal;
pub(crate) use journal::is_file_name;
pub use record::Record;
use recorder::Recorder;
pub use selection::Selection;
pub use summary::{Row, Summary};

use crate::EvalError;

/// Runs suites against one provider, a case at a time and in the suite's order.
#[derive(Clone)]
pub struct Runner {
    provider: Arc<dyn Provider>,
    model: String,
    pub(crate) selection: Selection,
    style: Option<Style>,
    temperature: Option<f32>,
    max_output_tokens: Option<u32>,
    is_direct: bool,
    matcher: Option<(Arc<dyn Provider>, String)>,
}

impl Runner {
    /// A runner for a provider. `model` names it in the results, so that those of two models are never mixed.
    pub fn new(provider: impl Provider + 'static, model: impl Into<String>) -> Self {
        Self {
            provider: Arc::new(provider),
            model: model.into(),
            selection: Selection::default(),
            style: None,
            temperature: None,
            max_output_tokens: None,
            is_direct: false,
            matcher: None,
        }
    }

    /// Runs only some of the cases.
    pub fn with_selection(self, selection: Selection) -> Self {
        Self { selection, ..self }
    }

    /// Sets how the assistant speaks to the model.
    pub fn with_style(self, style: Style) -> Self {
        Self { style: Some(style), ..self }
    }

    /// Asks for a sampling temperature.
    pub fn with_temperature(self, temperature: f32) -> Self {
        Self { temperature: Some(temperature), ..self }
    }

    /// Caps the length of each reply.
    pub fn with_max_output_tokens(self, tokens: u32) -> Self {
        Self { max_output_tokens: Some(tokens), ..self }
    }

    /// Leaves the assistant out and asks for the whole XML file in one call, as a baseline.
    pub fn with_direct_xml(self, is_direct: bool) -> Self {
        Self { is_direct, ..self }
    }

    /// Has labels matched by a language model, named `model`, and not by their stems. Its calls are not counted.
    pub fn with_matcher(self, provider: impl Provider + 'static, model: impl Into<String>) -> Self {
        Self { matcher: Some((Arc::new(provider), model.into())), ..self }
    }

    /// The matcher, with the run's temperature and cap.
    pub(crate) fn matcher(&self) -> Option<impl Provider + use<>> {
        let (provider, _) = self.matcher.clone()?;
        Some(Recorder::new(provider, self.temperature, self.max_output_tokens))
    }

    fn recorder(&self) -> Recorder {
        Recorder::new(self.provider.clone(), self.temperature, self.max_output_tokens)
    }

    pub(crate) fn journal(&self, folder: &Path, suite: &str) -> Result<Journal, EvalError> {
        let method = match (self.is_direct, self.style) {
            (true, _) => "direct XML".to_owned(),
            (false, None) => "assistant".to_owned(),
            (false, Some(style)) => format!("assistant, {style:?} style").to_lowercase(),
        };
        let method =
            self.matcher.iter().fold(method, |method, (_, model)| format!("{method}, labels matched by {model}"));
        Journal::open(
            folder,
            journal::Origin {
                model: self.model.clone(),
                method,
                suite: suite.to_owned(),
                temperature: self.temperature,
                max_output_tokens: self.max_output_tokens,
            },
        )
    }
}

impl std::fmt::Debug for Runner {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Runner").field("model", &self.model).finish_non_exhaustive()
    }
}
