//! What a BPMN file means on a process engine, and what that engine refuses to deploy.
//!
//! [`Settings`] are an element's engine settings under plain names, which are the same on Camunda 7, Camunda 8,
//! Operaton and Flowable wherever the meaning is. [`Engines`] is the [`Extension`](bpmn_ir::Extension) that puts them
//! into outlines, keeps edits deployable, and checks a file as its engine would.
//!
//! ```
//! use bpmn_engines::{Engine, Engines};
//! use bpmn_ir::outline::Outline;
//! use bpmn_ir::{Check, Extensions};
//!
//! let extensions = Extensions::new().with(Engines::new());
//! let outline = r#"{"executable": true, "engine": {"platform": "camunda8"}, "process": [
//!     {"type": "startEvent"},
//!     {"type": "serviceTask", "id": "charge", "engine": {"job_type": "charge-card"}},
//!     {"type": "serviceTask", "id": "ship"}
//! ]}"#;
//! let model = Outline::parse(outline, &extensions)?.to_model(&extensions)?;
//!
//! assert_eq!(Engine::of(&model), Some(Engine::Camunda8));
//! assert_eq!(Engine::Camunda8.settings(model.find("charge")?).job_type.as_deref(), Some("charge-card"));
//! assert_eq!(Engines::named(Engine::Camunda8).check(&model)[0].elements(), ["ship"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod engine;
mod extension;
mod patch;
mod placeholders;
mod read;
mod settings;
#[doc(hidden)]
pub mod syntax;
mod table;
mod upkeep;
mod write;
mod xml;

pub use bpmn_ir as ir;
pub use engine::{Engine, UnknownEngine};
pub use extension::Engines;
pub use settings::{Entry, Listener, Settings};
#[doc(hidden)]
pub use upkeep::TIME_TO_LIVE;
pub use xml::{Item, Part};
