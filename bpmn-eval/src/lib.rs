//! Scores diagrams against each other, and language models on suites of requests.
//!
//! ```
//! use bpmn_eval::Comparison;
//! use bpmn_ir::{Extensions, outline::Outline};
//!
//! let diagram = |json| Outline::parse(json, &Extensions::new()).unwrap().to_model(&Extensions::new()).unwrap();
//! let one = diagram(r#"[{"type": "task", "label": "Pack goods"}, {"type": "task", "label": "Send invoice"}]"#);
//! let other = diagram(r#"[{"type": "userTask", "label": "packing the goods"}, {"type": "task", "label": "Send invoices"}]"#);
//!
//! let similarity = Comparison::new(&one, &other).score();
//! assert_eq!((similarity.distance(), similarity.is_exact()), (0.5, true));
//! assert_eq!(similarity.behavioural(), 1.0);
//! ```
//!
//! A [`Runner`] evaluates the language model of any provider on an [`EditSuite`] or a [`DescriptionSuite`]. An
//! evaluation can be stopped and resumed.

mod descriptions;
mod edits;
mod error;
mod files;
mod run;
mod score;
mod words;

pub use bpmn_assistant as assistant;
pub use bpmn_ir as ir;
pub use bpmn_llm as llm;
pub use descriptions::{Agreement, DescriptionSuite};
pub use edits::EditSuite;
pub use error::EvalError;
pub use run::{Record, Row, Runner, Selection, Summary};
pub use score::{Comparison, Scores, Similarity};
