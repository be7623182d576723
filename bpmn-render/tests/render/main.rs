//! Pictures as a host gets them, read back with an XML parser.

mod faults;
mod notation;
mod options;
#[cfg(feature = "png")]
mod png;
mod support;
