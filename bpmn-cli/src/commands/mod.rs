//! One module for each command, and what they share.

pub(crate) mod apply;
pub(crate) mod ask;
mod asking;
mod batch;
pub(crate) mod chat;
pub(crate) mod check;
pub(crate) mod compile;
pub(crate) mod completions;
pub(crate) mod convert;
pub(crate) mod diff;
mod document;
pub(crate) mod edit;
mod edited;
pub(crate) mod eval;
pub(crate) mod layout;
pub(crate) mod mcp;
pub(crate) mod new;
pub(crate) mod perform;
mod picture;
pub(crate) mod schema;
mod settings;
pub(crate) mod show;
