//! The set-up of the HTTP client. `bpmn-local` shares it, so that a build has one HTTP and TLS stack.
//!
//! This module is not public API.

use std::error::Error;
use std::sync::Arc;

use reqwest::{Client, ClientBuilder, redirect};
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;

/// Returns a builder for a client that follows no redirects and keeps no idle connections.
///
/// Without `https` the client trusts no certificate, so that plain HTTP works on a system that has no trust store.
pub fn client_builder(https: bool) -> Result<ClientBuilder, rustls::Error> {
    // The crypto provider is passed in, since installing a process-wide one is the host's business.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds far sooner than aws-lc")]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let tls = ClientConfig::builder_with_provider(crypto).with_safe_default_protocol_versions()?;
    let tls = if https { tls.with_platform_verifier()? } else { tls.with_root_certificates(RootCertStore::empty()) };
    Ok(Client::builder()
        .tls_backend_preconfigured(tls.with_no_client_auth())
        // A prompt or a key goes to the address that the user named and nowhere else.
        .redirect(redirect::Policy::none())
        // A pooled connection belongs to the runtime that opened it, and hangs once that one is no longer driven.
        .pool_max_idle_per_host(0))
}

/// Returns the message of the innermost source of `error`, which is the one that names the cause.
pub fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
