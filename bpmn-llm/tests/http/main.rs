//! The HTTP providers, against servers that the tests start on the loopback interface.
//!
//! What all of them share, such as retries and transport, is tested through `compatible`.

mod conformance;
mod dialects;
mod errors;
mod formats;
mod mismatches;
mod mock;
mod replies;
mod requests;
mod retries;
mod sdk_types;
mod streams;
mod transport;
mod vendors;
