//! The Rust side of the Python package in `bpmn_native`, which is its only caller.
//!
//! It passes JSON to a `bpmn::api::Session`. Every call releases the GIL, and turns a panic into an ordinary exception.
#![cfg(feature = "extension")]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

#[pyclass(frozen, module = "bpmn_native._rust")]
#[derive(Default)]
struct Session(Mutex<bpmn::api::Session>);

#[pymethods]
impl Session {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn call(&self, python: Python<'_>, request: &str) -> PyResult<String> {
        self.guarded(python, |session| session.call(request))
    }

    fn open(&self, python: Python<'_>, diagram: &str, bytes: &[u8], options: &str) -> PyResult<String> {
        self.guarded(python, |session| session.open(diagram, bytes, options))
    }

    fn replay(&self, python: Python<'_>, diagram: &str, log: &[u8], options: &str, picture: bool) -> PyResult<String> {
        self.guarded(python, |session| session.replay(diagram, log, options, picture))
    }

    fn write(&self, python: Python<'_>, diagram: &str) -> PyResult<Vec<u8>> {
        let written =
            self.guarded(python, |session| session.document(diagram).map(|it| bpmn::xml::write(it.model())))?;
        written.map_err(|error| PyRuntimeError::new_err(error.to_string()))
    }

    /// Panics halfway through an edit, for the test of the guard. No input is known to cause a panic.
    #[cfg(debug_assertions)]
    fn panic_in_edit(&self, python: Python<'_>, diagram: &str) -> PyResult<bool> {
        let edit = |tx: &mut bpmn::ir::Transaction<'_>| {
            tx.set_label(tx.model().root().handle(), "half done")?;
            panic!("as the test asked");
        };
        self.guarded(python, |session| session.document(diagram).is_ok_and(|it| it.editor().edit(edit).is_ok()))
    }
}

impl Session {
    /// The GIL is released before the lock is taken, so a thread that waits for the lock holds up no other.
    fn guarded<T: Send>(
        &self,
        python: Python<'_>,
        work: impl FnOnce(&mut bpmn::api::Session) -> T + Send,
    ) -> PyResult<T> {
        let result = python.detach(|| {
            let mut session = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            // Unwinding drops any open transaction, which rolls it back, so the session stays usable.
            catch_unwind(AssertUnwindSafe(|| work(&mut session)))
        });
        result.map_err(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            PyRuntimeError::new_err(message.unwrap_or("a panic without a message").to_owned())
        })
    }
}

#[pymodule]
fn _rust(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Session>()
}
