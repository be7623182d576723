//! Edits a BPMN model with [`Operation`]s, compares two models with [`diff`], and merges them with [`Editor::merge`].
//! Operations are applied in batches. A batch succeeds or fails as a whole, is checked, and is undone in one step.
//!
//! ```
//! use bpmn_edit::{Editor, Operation};
//!
//! let xml = r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">
//!   <process id="order">
//!     <task id="check" name="Check credit"/>
//!     <task id="ship" name="Ship"/>
//!     <sequenceFlow id="f1" sourceRef="check" targetRef="ship"/>
//!   </process>
//! </definitions>"#;
//! let mut editor = Editor::new(bpmn_xml::read_str(xml)?);
//!
//! let batch = Operation::parse_batch(
//!     r#"[{"function": "add_element",
//!          "arguments": {"element": {"type": "task", "label": "Notify sales"}, "after_id": "check"}}]"#,
//! )?;
//! editor.apply(&batch)?;
//! assert!(bpmn_xml::write_string(editor.model()).contains(r#"name="Notify sales""#));
//!
//! editor.undo();
//! assert_eq!(bpmn_xml::write_string(editor.model()), xml);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! An [`Editor`] runs the checks and the layout that it is given, and has none of its own. To make an edit that no
//! operation covers, write a closure over a [`Transaction`](bpmn_ir::Transaction) and pass it to [`Editor::edit`], or
//! give it a name and a schema as a [`CustomOperation`](bpmn_ir::CustomOperation).

mod basis;
mod carry;
mod describe;
mod editor;
mod error;
mod facts;
mod fixes;
mod graph;
mod history;
mod matching;
mod merge;
mod operations;
mod pipeline;
mod report;
mod tools;
mod vendor;

pub use bpmn_ir as ir;
pub use describe::{Diff, Difference, DifferenceKind, diff};
pub use editor::Editor;
pub use error::EditError;
pub use facts::{Field, FieldChange, FieldValue};
pub use merge::{Choice, Choices, Conflict, ConflictKind, Merge};
pub use operations::*;
pub use report::{Outcome, Proposal, Report};
pub use tools::{SchemaStyle, Tool};
pub use vendor::{Dialect, Property};

#[cfg(not(target_arch = "wasm32"))]
const _: () = {
    const fn shareable<T: Send + Sync + 'static>() {}
    shareable::<Editor>();
    shareable::<EditError>();
};
