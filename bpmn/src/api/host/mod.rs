//! Rules and extensions that are written in the host's own language, and called through JSON.

mod extension;
mod rules;

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(super) use extension::{CustomExtension, HostExtension};
pub(super) use rules::{CustomRule, HostRules};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::ir::MaybeSend;

/// Runs the rules and extensions that an application has written in another language. A request names them in its
/// options, under `customRules` and `customExtensions`. `docs/api.md` describes the calls.
pub trait Host: MaybeSend {
    /// Carries out one call, which is JSON, and returns its result as JSON.
    ///
    /// # Errors
    /// The cause, in words. The request that led to the call then fails, and changes nothing.
    fn call(&self, request: &str) -> Result<String, String>;
}

/// A session's line to its host.
#[derive(Clone)]
pub(super) struct Line {
    host: Arc<dyn Host>,
    /// The first failure in the present request. Checking and reading cannot return one.
    failure: Arc<Mutex<Option<String>>>,
}

impl Line {
    pub(super) fn new(host: impl Host + 'static) -> Self {
        Self { host: Arc::new(host), failure: Arc::default() }
    }

    fn call<T: DeserializeOwned>(&self, who: impl fmt::Display, request: &Value) -> Option<T> {
        if self.failure().is_some() {
            return None;
        }
        let result = self.host.call(&request.to_string());
        let result =
            result.and_then(|json| serde_json::from_str(&json).map_err(|error| format!("its result: {error}")));
        result.map_err(|cause| self.fail(who, cause)).ok()
    }

    fn fail(&self, who: impl fmt::Display, cause: impl fmt::Display) {
        self.failure().get_or_insert_with(|| format!("{who} failed: {cause}"));
    }

    pub(super) fn failure(&self) -> MutexGuard<'_, Option<String>> {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Line {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Host").finish_non_exhaustive()
    }
}
