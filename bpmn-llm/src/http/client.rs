//! The URL to call, and an HTTP client set up for it.

use std::error::Error;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use reqwest::{Client, Url, redirect};
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Appends `path` to `base`, keeping the query of each. An error never quotes `base`, which may hold a secret.
pub fn url(base: &str, path: &str) -> Result<Url, String> {
    let mut url = Url::parse(base).map_err(|error| format!("the base URL is not valid: {error}"))?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err("the base URL does not start with http:// or https://".into());
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err("the base URL holds a user name or a password".into());
    }
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    if let Some((name, value)) = query.split_once('=') {
        url.query_pairs_mut().append_pair(name, value);
    }
    let stem = url.path().trim_end_matches('/');
    url.set_path(&format!("{}{path}", stem.strip_suffix(path).unwrap_or(stem)));
    Ok(url)
}

pub fn build(url: &Url) -> Result<Client, Box<dyn Error>> {
    let builder = Client::builder()
        .tls_backend_preconfigured(tls(url)?)
        .user_agent(concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        // A prompt goes to the address that the user named and nowhere else.
        .redirect(redirect::Policy::none())
        // A pooled connection belongs to the runtime that opened it, and hangs once that one is no longer driven.
        .pool_max_idle_per_host(0);
    Ok(if is_loopback(url) { builder.no_proxy() } else { builder }.build()?)
}

// The crypto provider is passed in, since installing a process-wide one is the host's business.
fn tls(url: &Url) -> Result<ClientConfig, rustls::Error> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds far sooner than aws-lc")]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let builder = ClientConfig::builder_with_provider(crypto).with_safe_default_protocol_versions()?;
    // Plain HTTP has to work on a system that has no trust store.
    let builder = match url.scheme() {
        "https" => builder.with_platform_verifier()?,
        _ => builder.with_root_certificates(RootCertStore::empty()),
    };
    Ok(builder.with_no_client_auth())
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified())
}
