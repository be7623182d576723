//! Runs the provider on a tiny model with random weights. Only the ignored test needs the network.

mod caching;
mod candidates;
mod download;
mod failures;
mod forward;
mod hub;
mod real;
mod replies;
mod tiny;
#[cfg(feature = "_training")]
mod training;
