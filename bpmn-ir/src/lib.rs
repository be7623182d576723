//! A BPMN 2.0 document as a lossless tree, with typed views to read it and transactions to change it.
//!
//! ```
//! use bpmn_ir::{Kind, Model, Task};
//!
//! let mut model = Model::new();
//! let mut tx = model.transaction();
//! let process = tx.add(tx.model().root().handle(), Kind::Process)?;
//! let start = tx.add(process, Kind::StartEvent)?;
//! let pack = tx.add(process, Kind::UserTask)?;
//! tx.set_label(pack, "Pack order")?;
//! tx.connect(start, pack)?;
//! let changes = tx.commit();
//!
//! let task = model.all::<Task>().next().unwrap();
//! assert_eq!((task.label(), task.incoming().len()), (Some("Pack order"), 1));
//!
//! model.revert(&changes)?;
//! assert_eq!(model.all::<Task>().count(), 0);
//! # Ok::<(), bpmn_ir::ModelError>(())
//! ```
//!
//! Vendor elements, comments and the diagram interchange (DI, here called the drawing) are ordinary nodes of the tree,
//! so nothing is lost between reading and writing. Nodes are keyed by [`Handle`], since real files have duplicate and
//! missing ids. `bpmn-xml` turns bytes into a [`Model`] and back.

mod brief;
mod changes;
mod custom_operation;
mod decoration;
mod element;
mod error;
mod extension;
mod fix;
mod geometry;
mod handle;
mod ids;
mod index;
pub mod json;
mod layout_request;
mod lines;
mod model;
pub mod outline;
mod pointers;
mod policy;
mod problem;
mod reclaim;
mod reference;
mod resolved;
mod short_names;
#[doc(hidden)]
pub mod syntax;
#[doc(hidden)]
pub mod text;
mod traits;
mod transaction;
mod vendor;
mod views;
mod vocabulary;

pub use brief::Brief;
pub use changes::{Change, Changes};
pub use custom_operation::CustomOperation;
pub use decoration::{Anchor, Decoration};
pub use element::{Attribute, Element};
pub use error::{HostError, ModelError};
pub use extension::{Example, Extension, ExtensionError, Extensions};
pub use fix::Fix;
pub use geometry::{Bounds, Point};
pub use handle::Handle;
pub use ids::is_legal_id;
pub use layout_request::{LayoutRequest, Orientation};
pub use model::{Model, Position, Revision};
pub use policy::Policy;
pub use problem::{Problem, RunStep, Severity};
pub use reference::Reference;
/// The version of `serde_json` whose `Value` appears in this crate's API.
pub use serde_json;
pub use traits::{Check, Layout, MaybeSend};
pub use transaction::Transaction;
pub use vendor::VendorElement;
pub use views::*;
pub use vocabulary::Kind;

const _: () = {
    const fn shareable<T: Send + Sync + Clone + 'static>() {}
    shareable::<Model>();
    shareable::<Changes>();
    shareable::<Problem>();
};
