//! Requests to Hugging Face or a mirror of it, and the environment variables that its own clients read.

use std::path::PathBuf;
use std::pin::pin;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use bpmn_llm::transport::{client_builder, root_cause};
use reqwest::header::{LOCATION, RANGE};
use reqwest::{Client, Method, Response, Url};
use tokio::runtime::{self, Runtime};

use crate::error::{Error, Result};
use crate::progress::{Caller, POLL_INTERVAL};

const DEFAULT_TIMEOUT_SECONDS: f64 = 30.0;
const MAX_REDIRECTS: usize = 10;
const RETRY_PAUSES: [Duration; 2] = [Duration::from_millis(200), Duration::from_millis(400)];

/// Returns an environment variable, unless it is empty.
fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn home() -> PathBuf {
    let caches = variable("XDG_CACHE_HOME").map(PathBuf::from);
    let caches = caches.unwrap_or_else(|| env::home_dir().unwrap_or_else(env::temp_dir).join(".cache"));
    variable("HF_HOME").map_or(caches.join("huggingface"), PathBuf::from)
}

/// Returns the folder where Hugging Face's clients keep their downloads.
pub(crate) fn shared_cache() -> PathBuf {
    variable("HF_HUB_CACHE").or_else(|| variable("HUGGINGFACE_HUB_CACHE")).map_or(home().join("hub"), PathBuf::from)
}

fn token() -> Option<String> {
    let files = variable("HF_TOKEN_PATH").map(PathBuf::from).into_iter().chain([home().join("token")]);
    let tokens = variable("HF_TOKEN").into_iter().chain(files.flat_map(fs::read_to_string));
    let allowed = variable("HF_HUB_DISABLE_IMPLICIT_TOKEN").is_none();
    tokens.map(|token| token.trim().to_owned()).find(|token| allowed && !token.is_empty())
}

/// What the hub says about a file before it is downloaded.
pub(crate) struct Metadata {
    pub(crate) commit: String,
    /// Identifies the file's content.
    pub(crate) etag: String,
    /// Known for large files only.
    pub(crate) sha256: Option<String>,
    /// In bytes, or 0 if the server does not say.
    pub(crate) size: u64,
}

/// A blocking client for one repository. It stops waiting when the caller is gone or the server stalls.
pub(crate) struct Hub<'a> {
    /// The repository's `resolve` URL, to which a revision and a file name are appended.
    base: Url,
    token: Option<String>,
    timeout_seconds: f64,
    client: Client,
    runtime: Runtime,
    caller: &'a Caller<'a>,
}

impl<'a> Hub<'a> {
    pub(crate) fn new(endpoint: Option<String>, repo: &str, caller: &'a Caller<'a>) -> Result<Self> {
        let endpoint = endpoint.or_else(|| variable("HF_ENDPOINT")).unwrap_or("https://huggingface.co".into());
        let base = Url::parse(&format!("{}/{repo}/resolve", endpoint.trim_end_matches('/')));
        let origin = variable("HF_HUB_USER_AGENT_ORIGIN").map(|origin| format!("; {origin}")).unwrap_or_default();
        let agent = format!("bpmn-local/{}{origin}", env!("CARGO_PKG_VERSION"));
        let timeout = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse().ok());
        Ok(Self {
            base: base.map_err(|cause| Error::Download(format!("the endpoint is not valid: {cause}")))?,
            token: token(),
            timeout_seconds: timeout.filter(|&seconds| seconds > 0.0).unwrap_or(DEFAULT_TIMEOUT_SECONDS),
            client: client_builder(true).map_err(failed)?.user_agent(agent).build().map_err(failed)?,
            runtime: runtime::Builder::new_current_thread().enable_all().build().map_err(Error::other)?,
            caller,
        })
    }

    /// Asks about a file. Returns `None` if the repository does not have it.
    pub(crate) fn metadata(&self, revision: &str, file: &str) -> Result<Option<Metadata>> {
        if variable("HF_HUB_OFFLINE").is_some_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase()))
        {
            return Err(Error::Download(format!("HF_HUB_OFFLINE is set, and {file} is not in the cache")));
        }
        let response = retry(|| self.send(Method::HEAD, revision, file, 0))?;
        match response.status().as_u16() {
            404 => return Ok(None),
            // The hub answers for a missing repository as for a private one.
            401 | 403 => return Err(Error::UnknownRepo("the repository does not exist, or is private".into())),
            _ => {}
        }
        let header = |name: &str| response.headers().get(name)?.to_str().ok();
        // These values become file names, so quotes, dots and slashes are dropped.
        let identifier = |name: &str| {
            let value = header(name).unwrap_or_default().trim_start_matches("W/");
            let value = value.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "");
            if value.is_empty() {
                Err(Error::Download(format!("the server gave no {name} for {file}")))
            } else {
                Ok(value)
            }
        };
        let size = header("x-linked-size").or(header("content-length"));
        Ok(Some(Metadata {
            commit: identifier("x-repo-commit")?,
            etag: identifier("x-linked-etag").or(identifier("etag"))?,
            sha256: identifier("x-linked-etag").ok().filter(|etag| etag.len() == 64),
            size: size.and_then(|size| size.parse().ok()).unwrap_or(0),
        }))
    }

    /// Requests a file from byte `start` on, and follows redirects. Of the error statuses, only those for a file that
    /// is missing or private are returned as a response.
    pub(crate) fn send(&self, method: Method, revision: &str, file: &str, start: u64) -> Result<Response> {
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.extend([revision, file]);
        }
        for _ in 0..=MAX_REDIRECTS {
            let mut request = self.client.request(method.clone(), url.clone());
            // Large files come from another host, which must not see the token.
            if let Some(token) = self.token.as_ref().filter(|_| url.origin() == self.base.origin()) {
                request = request.bearer_auth(token);
            }
            if start > 0 {
                request = request.header(RANGE, format!("bytes={start}-"));
            }
            let response = self.wait(&url, async { request.send().await })?;
            let (status, headers) = (response.status(), response.headers());
            // The redirect for a large file carries its metadata, which the other host does not repeat.
            let has_metadata = method == Method::HEAD && headers.contains_key("x-linked-size");
            let is_gated = headers.get("x-error-code").is_some_and(|code| code == "GatedRepo");
            match (status.as_u16(), headers.get(LOCATION).and_then(|location| url.join(location.to_str().ok()?).ok())) {
                (300..=399, _) if has_metadata => return Ok(response),
                (300..=399, Some(location)) => url = location,
                (401 | 403, _) if is_gated => return Err(Error::Gated),
                (200..=299 | 401 | 403 | 404, _) => return Ok(response),
                _ => return Err(Error::Download(format!("the server answered {status} for {file}"))),
            }
        }
        Err(Error::Download(format!("{file} is redirected more than {MAX_REDIRECTS} times")))
    }

    /// Blocks until a step of a request to `url` is done. An error names only the origin, since a URL may hold secrets.
    pub(crate) fn wait<T>(&self, url: &Url, step: impl Future<Output = reqwest::Result<T>>) -> Result<T> {
        let fail = |cause| Error::Download(format!("{}: {cause}", url.origin().ascii_serialization()));
        let (mut step, start) = (pin!(step), Instant::now());
        while start.elapsed().as_secs_f64() < self.timeout_seconds {
            self.caller.check_cancelled()?;
            if let Ok(result) = self.runtime.block_on(async { tokio::time::timeout(POLL_INTERVAL, &mut step).await }) {
                return result.map_err(|cause| fail(root_cause(&cause.without_url())));
            }
        }
        Err(fail(format!("nothing arrived for {} s (HF_HUB_DOWNLOAD_TIMEOUT)", self.timeout_seconds)))
    }
}

/// Runs `attempt`, and again after each of [`RETRY_PAUSES`] while the network or the server fails.
pub(crate) fn retry<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    for pause in RETRY_PAUSES {
        match attempt() {
            Err(Error::Download(_)) => thread::sleep(pause),
            result => return result,
        }
    }
    attempt()
}

fn failed(cause: impl std::error::Error) -> Error {
    Error::Download(root_cause(&cause))
}
