//! The URL to call, and an HTTP client set up for it.

use std::error::Error;
use std::net::IpAddr;
use std::time::Duration;

use reqwest::{Client, Url};

use crate::transport::client_builder;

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
    let builder = client_builder(url.scheme() == "https")?
        .user_agent(concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT);
    Ok(if is_loopback(url) { builder.no_proxy() } else { builder }.build()?)
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified())
}
