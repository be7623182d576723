//! What the evaluations of all suites share: the language model, the selection of cases, and the results.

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

/// Evaluates how well one language model creates or edits diagrams, by running a benchmark's test cases one at a time
/// and in order.
#[derive(Clone)]
#[must_use]
pub struct Runner {
    provider: Arc<dyn Provider>,
    model: String,
    pub(crate) selection: Selection,
    style: Option<Style>,
    least_confidence: Option<f64>,
    temperature: Option<f32>,
    max_output_tokens: Option<u32>,
    is_direct: bool,
    matcher: Option<(Arc<dyn Provider>, String)>,
}

impl Runner {
    /// Creates a runner that benchmarks the language model behind `provider`. The name `model` is stored with each
    /// result, so that the results of two models are never mixed.
    pub fn new(provider: impl Provider + 'static, model: impl Into<String>) -> Self {
        Self {
            provider: Arc::new(provider),
            model: model.into(),
            selection: Selection::default(),
            style: None,
            least_confidence: None,
            temperature: None,
            max_output_tokens: None,
            is_direct: false,
            matcher: None,
        }
    }

    /// Sets which of a benchmark's test cases are run. By default, all are.
    pub fn with_selection(self, selection: Selection) -> Self {
        Self { selection, ..self }
    }

    /// Sets whether the language model under test gets the prompt and reply format for capable models, or the one for
    /// small models.
    pub fn with_style(self, style: Style) -> Self {
        Self { style: Some(style), ..self }
    }

    /// Sets how sure of an edit the language model must be, as
    /// [`Assistant::with_least_confidence`](bpmn_assistant::Assistant::with_least_confidence) does. A question fails its
    /// case, and changes nothing.
    pub fn with_least_confidence(self, confidence: f64) -> Self {
        Self { least_confidence: Some(confidence), ..self }
    }

    /// Sets the sampling temperature of every request to the language model.
    pub fn with_temperature(self, temperature: f32) -> Self {
        Self { temperature: Some(temperature), ..self }
    }

    /// Sets the maximum number of tokens in each reply of the language model.
    pub fn with_max_output_tokens(self, tokens: u32) -> Self {
        Self { max_output_tokens: Some(tokens), ..self }
    }

    /// Sets whether the language model is asked to write the whole BPMN XML file in one call. This gives a baseline for
    /// the default method, in which the [`Assistant`](bpmn_assistant::Assistant) builds the diagram from JSON replies.
    pub fn with_direct_xml(self, is_direct: bool) -> Self {
        Self { is_direct, ..self }
    }

    /// Sets a language model, behind `provider`, that decides which labels of a generated and a reference diagram mean
    /// the same, instead of comparing word stems. `model` names it in the results, which do not count its calls or
    /// tokens.
    pub fn with_matcher(self, provider: impl Provider + 'static, model: impl Into<String>) -> Self {
        Self { matcher: Some((Arc::new(provider), model.into())), ..self }
    }

    /// Returns the provider that matches labels, with this runner's temperature and token limit.
    pub(crate) fn matcher(&self) -> Option<impl Provider + use<>> {
        let (provider, _) = self.matcher.clone()?;
        Some(Recorder::new(provider, self.temperature, self.max_output_tokens))
    }

    fn recorder(&self) -> Recorder {
        Recorder::new(self.provider.clone(), self.temperature, self.max_output_tokens)
    }

    pub(crate) fn journal(&self, folder: &Path, suite: &str) -> Result<Journal, EvalError> {
        let mut method = match (self.is_direct, self.style) {
            (true, _) => "direct XML".to_owned(),
            (false, None) => "assistant".to_owned(),
            (false, Some(style)) => format!("assistant, {style:?} style").to_lowercase(),
        };
        if let Some(confidence) = self.least_confidence {
            method += &format!(", least confidence {confidence}");
        }
        if let Some((_, model)) = &self.matcher {
            method += &format!(", labels matched by {model}");
        }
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
