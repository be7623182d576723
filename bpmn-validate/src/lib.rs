//! Finds problems in a BPMN model. [`Rules`] and [`Soundness`] are each a [`Check`](bpmn_ir::Check), so an editor can
//! run them after every edit.
//!
//! ```
//! use bpmn_ir::Check;
//!
//! let model = bpmn_xml::read_str(
//!     r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">
//!          <process id="order"><task id="1st"/></process>
//!        </definitions>"#,
//! )?;
//! let problems = bpmn_validate::Rules::new().check(&model);
//! assert_eq!(problems[0].rule(), "illegal-id");
//! # Ok::<(), bpmn_xml::ReadError>(())
//! ```

#[cfg(feature = "config")]
mod bpmnlint;
#[cfg(feature = "config")]
mod config;
mod rules;
mod soundness;

pub use bpmn_ir as ir;
#[cfg(feature = "config")]
pub use config::{Config, ConfigError};
pub use rules::Rules;
pub use soundness::{Analysis, Soundness, Verdict};
