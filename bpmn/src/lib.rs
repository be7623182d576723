//! Take any BPMN 2.0 file, say what should change, and get the same file back with only that changed.
//!
//! This crate re-exports the others, each of which also works alone, and puts them together. [`api`] offers the same
//! as JSON requests and responses, and [`project`] works on many files together.
//!
//! ```
//! use bpmn::edit::AddElement;
//! use bpmn::ir::Kind;
//! use bpmn::ir::outline::Step;
//!
//! let model = bpmn::xml::read_str(
//!     r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">
//!          <process id="order"><task id="check" name="Check credit"/></process>
//!        </definitions>"#,
//! )?;
//! let mut editor = bpmn::editor(model);
//! let notify = Step::new(Kind::SendTask).with_label("Notify sales");
//! let outcome = editor.apply(&[AddElement::new(notify).after("check").into()])?;
//!
//! assert!(outcome.report().to_string().starts_with(r#"added send task "Notify sales""#));
//! let bytes = bpmn::xml::write(editor.model());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `agentic` (default) | `agentic`: an extension for workflows of people and AI agents |
//! | `assistant` (default) | `assistant` and `llm`: editing by a request in plain words, through any provider |
//! | `compatible` | a provider for any Chat Completions server, with an HTTP client |
//! | `openai`, `anthropic`, `gemini`, `fireworks`, `ollama` | the provider of that name, with an HTTP client |
//! | `config` | `validate::Config`: reading the text of a `bpmn.toml` |
//! | `eval` | `eval`: similarity scores, and runs of suites against a provider |
//! | `project-requests` (default) | the JSON requests that merge diagrams or work on a project |
//! | `render` (default) | `render`, `picture` and the functions that end in `_picture`: pictures as SVG, and a project's pages |
//! | `run-requests` (default) | the JSON requests that step through a diagram, list its paths and compare its steps |
//! | `replay`, `parallel-replay` | `replay`: holding an event log against a diagram, on one core or on all |
//! | `local` | a provider that runs a small model in the process; turns on `serde_json/preserve_order` |
//! | `png` | pictures as PNG too, with a font built in |
//! | `fonts` | further fonts for PNG, such as those of the system |

pub mod api;
#[cfg(feature = "render")]
mod pictures;
pub mod project;
#[cfg(feature = "render")]
mod run_pictures;

#[cfg(feature = "agentic")]
pub use bpmn_agentic as agentic;
#[cfg(feature = "eval")]
pub use bpmn_eval as eval;
#[cfg(feature = "local")]
pub use bpmn_local as local;
#[cfg(feature = "render")]
pub use bpmn_render as render;
#[cfg(feature = "replay")]
pub use bpmn_replay as replay;
#[cfg(feature = "render")]
pub use pictures::{diff_picture, merge_picture, picture, problems_picture};
#[cfg(all(feature = "render", feature = "replay"))]
pub use run_pictures::replay_picture;
#[cfg(feature = "render")]
pub use run_pictures::{path_picture, state_picture};
#[cfg(feature = "assistant")]
pub use {bpmn_assistant as assistant, bpmn_llm as llm};
pub use {
    bpmn_edit as edit, bpmn_engines as engines, bpmn_ir as ir, bpmn_layout as layout, bpmn_tokens as tokens,
    bpmn_validate as validate, bpmn_xml as xml,
};

/// Creates an editor for `model` that validates each edit with the default rules, including for soundness, and lays out
/// the changes automatically. Its only extension is [`engines::Engines`], for the settings of process engines.
///
/// [`api::Options::editor`] creates one with other extensions, other size limits or other rule severities.
pub fn editor(model: ir::Model) -> edit::Editor {
    api::Options::new().with_extensions(ir::Extensions::new().with(engines::Engines::new())).editor(model)
}

/// Returns `model` laid out automatically if it has no shapes and edges (BPMN DI), and unchanged otherwise. The layout
/// leaves room for the icons and text that `extensions` draw for custom data on elements.
///
/// # Errors
/// If `model` has reached its size limit and cannot hold the new shapes and edges.
pub fn drawn(mut model: ir::Model, extensions: &ir::Extensions) -> Result<ir::Model, ir::ModelError> {
    if model.has_drawing() {
        return Ok(model);
    }
    let mut tx = model.transaction().with_extensions(extensions.clone());
    layout::AutoLayout::new().draw(&mut tx)?;
    tx.commit();
    Ok(model)
}
