//! Adapters from the `genai` and `rig` crates to [`bpmn_llm::Provider`], to copy into an application.
//!
//! They pass on text, which is all that the assistant needs, and claim neither tools nor images. Both libraries need a
//! Tokio runtime. Neither adapter retries, so wrap it: `adapter.wrap(Retry::new())`.

mod genai;
mod rig;
mod structured;

pub use self::genai::Genai;
pub use self::rig::Rig;
