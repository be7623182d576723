//! The `compatible` provider, against servers that the tests start on the loopback interface.

mod errors;
mod mock;
mod replies;
mod requests;
mod retries;
mod transport;
