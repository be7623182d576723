//! One request to the model, timed and recorded.

use std::time::Instant;

use bpmn_assistant::{Assistant, AssistantError};
use bpmn_edit::Editor;
use bpmn_ir::Model;
use bpmn_llm::{ErrorKind, ProviderError};

use super::recorder::Recorder;
use super::{Record, Runner, direct};
use crate::EvalError;

/// Returns an editor with the usual checks and layout.
pub(crate) fn editor(model: Model) -> Editor {
    Editor::new(model)
        .with_check(bpmn_validate::Rules::new())
        .with_check(bpmn_validate::Soundness::new())
        .with_layout(bpmn_layout::AutoLayout::new())
}

/// Why an attempt has no result.
pub(super) enum Miss {
    /// The language model is at fault, so the case fails.
    Model(String),
    /// The provider is at fault, so the evaluation stops.
    Provider(ProviderError),
}

impl From<ProviderError> for Miss {
    fn from(error: ProviderError) -> Self {
        // A full context would stop every resumed run at the same case.
        if error.kind() == ErrorKind::ContextFull { Self::Model(error.to_string()) } else { Self::Provider(error) }
    }
}

impl Runner {
    /// Sends one request. Returns its record, still without a verdict, and the resulting diagram if there is one.
    pub(crate) async fn attempt(
        &self,
        id: &str,
        original: &Model,
        request: &str,
    ) -> Result<(Record, Option<Model>), EvalError> {
        let (recorder, mut record, began) = (self.recorder(), Record::new(id), Instant::now());
        let result = if self.is_direct {
            direct::ask(&recorder, original, request).await.map(Some)
        } else {
            self.assist(recorder.clone(), original, request, &mut record).await
        };
        record.seconds = began.elapsed().as_millis() as f64 / 1000.0;
        for response in recorder.take() {
            let calls = response.message().tool_calls().map(|call| format!("{}({})", call.name(), call.arguments()));
            record.replies.push([response.text()].into_iter().chain(calls).collect());
            record.usage += response.usage();
            record.calls += 1;
        }
        match result {
            Ok(result) => Ok((record, result)),
            Err(Miss::Model(failure)) => Ok((Record { failure: Some(failure), ..record }, None)),
            Err(Miss::Provider(error)) => Err(error.into()),
        }
    }

    async fn assist(
        &self,
        provider: Recorder,
        original: &Model,
        request: &str,
        record: &mut Record,
    ) -> Result<Option<Model>, Miss> {
        let mut assistant = Assistant::new(provider);
        if let Some(style) = self.style {
            assistant = assistant.with_style(style);
        }
        if let Some(confidence) = self.least_confidence {
            assistant = assistant.with_least_confidence(confidence);
        }
        let mut editor = editor(original.clone());
        let answer = assistant.request(&mut editor, request).send().await.map_err(|error| match error {
            AssistantError::Provider(error) => error.into(),
            other => Miss::Model(other.to_string()),
        })?;
        let Some(proposal) = answer.proposal() else {
            record.report = answer.text().lines().map(str::to_owned).collect();
            return Ok(None);
        };
        record.report = proposal.report().to_string().lines().map(str::to_owned).collect();
        editor.accept(proposal).map_err(|error| Miss::Model(error.to_string()))?;
        Ok(Some(editor.into_model()))
    }
}
