//! Human-agentic workflows after Ait et al. (SEAA 2025): lanes that are AI agents, tasks that reflect on their
//! result, and gateways and message flows at which agents vote, share roles, debate or compete.
//!
//! [`Agentic`] is an ordinary [`Extension`](bpmn_ir::Extension). Once it is registered, the key `agentic` works in
//! outlines, operations and the assistant, its validation rules run, and its markers are drawn.
//!
//! ```
//! use bpmn_agentic::{Agentic, AgenticElement, Reflection, Trust};
//! use bpmn_ir::{Extensions, outline::Outline};
//!
//! let extensions = Extensions::new().with(Agentic::new());
//! let outline = r#"{
//!     "lanes": [{"id": "writer", "label": "Writer", "agentic": {"trust": 80}}],
//!     "process": [
//!         {"type": "task", "id": "draft", "lane_id": "writer", "agentic": {"reflection": "self"}},
//!         {"type": "endEvent", "id": "done"}
//!     ]
//! }"#;
//! let model = Outline::parse(outline, &extensions)?.to_model(&extensions)?;
//!
//! let draft = model.find("draft")?;
//! assert_eq!(draft.profile().and_then(|profile| profile.reflection()), Some(Reflection::Own));
//! assert_eq!(Trust::of(&model).at(model.find("done")?), Some(88));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `compile` | `Compiler`: an agentic model becomes plain executable BPMN, drawn |
//! | `crew` | `Crew`: reflection, collaboration and compiled [`Job`]s, carried out over any `Provider` |

mod agent;
#[cfg(feature = "compile")]
mod compile;
#[cfg(feature = "crew")]
mod crew;
pub mod decide;
mod extension;
mod governance;
mod job;
mod notation;
mod paths;
mod policy;
mod profile;
mod rules;
mod team;
mod trust;
mod words;
mod xml;

pub use agent::{Agent, AgenticElement};
pub use bpmn_ir as ir;
#[cfg(feature = "crew")]
pub use bpmn_llm as llm;
#[cfg(feature = "compile")]
pub use compile::{CompileError, Compiled, Compiler, Target};
#[cfg(feature = "crew")]
pub use crew::{Call, Crew, Entry, Human, Member, Record, Review, ReviewRequest, Setback, Variables};
pub use extension::Agentic;
pub use governance::{Governance, GovernanceError};
pub use job::{Job, Panel, Reviewer, UnfitStrategy};
pub use profile::Profile;
pub use trust::Trust;
pub use words::{Mode, Reflection, Role, Strategy};

/// The XML namespace of the human-agentic BPMN extension, as defined by its authors (Ait et al.).
pub const NAMESPACE: &str = "https://www.besser-pearl.org/bpmn/agentic";

/// The XML Schema of the human-agentic extension elements in [`NAMESPACE`]. It covers both the attributes of the
/// original paper and those of its authors' later editor.
pub const XSD: &str = include_str!("../agentic.xsd");
