//! One module for each command, and what they share.

pub(crate) mod apply;
pub(crate) mod convert;
mod document;
pub(crate) mod edit;
mod edited;
pub(crate) mod schema;
pub(crate) mod show;
