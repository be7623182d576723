//! Reading the files of a suite.

use std::hash::Hasher;
use std::path::Path;

use bpmn_ir::outline::Outline;
use bpmn_ir::{Extensions, Model};
use fnv::FnvHasher;

use crate::EvalError;

/// Reads files and keeps their FNV-1a hash, which unlike the standard library's is the same in every release.
pub(crate) struct Reader(FnvHasher);

impl Reader {
    pub(crate) fn new() -> Self {
        Self(FnvHasher::default())
    }

    /// Returns the hash of the files read so far, which identifies this version of a suite.
    pub(crate) fn fingerprint(&self) -> String {
        format!("{:016x}", self.0.finish())
    }

    fn bytes(&mut self, path: &Path) -> Result<Vec<u8>, EvalError> {
        let bytes = std::fs::read(path).map_err(|error| EvalError::file(path, error))?;
        self.0.write(&bytes);
        Ok(bytes)
    }

    pub(crate) fn text(&mut self, path: &Path) -> Result<String, EvalError> {
        let text = String::from_utf8(self.bytes(path)?);
        let text = text.map_err(|error| EvalError::file(path, format_args!("save this file as UTF-8: {error}")))?;
        Ok(text.trim_start_matches('\u{feff}').to_owned())
    }

    /// Reads `.json` as an outline, and all else as BPMN XML.
    pub(crate) fn diagram(&mut self, path: &Path) -> Result<Model, EvalError> {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
            return bpmn_xml::read(&self.bytes(path)?).map_err(|error| EvalError::file(path, error));
        }
        let extensions = Extensions::new();
        let outline = Outline::parse(&self.text(path)?, &extensions).map_err(|error| EvalError::file(path, error))?;
        outline.to_model(&extensions).map_err(|error| EvalError::file(path, error))
    }
}
