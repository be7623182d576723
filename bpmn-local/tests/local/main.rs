//! Runs the provider on a tiny model with random weights. Only the ignored test needs the network.

mod caching;
mod download;
mod failures;
mod forward;
mod hub;
mod real;
mod replies;
mod tiny;
