//! An engine's XML on one BPMN element, as a flat list of owned items.

mod item;
mod part;
mod sync;

pub use item::Item;
pub(crate) use item::{STANDARD, items_of};
pub use part::Part;
pub(crate) use sync::sync;
