//! The problems that a project is known to have.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Finding;
use crate::api::{Error, ErrorKind};
use crate::ir::json;

const VERSION: u32 = 1;

/// Known problems, so that a check can fail only on new ones. A problem is known by its file, rule and element, and not by
/// its line or wording. It displays as the JSON to store.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Baseline {
    version: u32,
    /// For each file and rule, the element of each problem. One without an id is an empty text.
    files: BTreeMap<String, BTreeMap<String, Vec<String>>>,
}

impl Baseline {
    /// Creates a baseline with no problems.
    pub fn new() -> Self {
        Self { version: VERSION, files: BTreeMap::new() }
    }

    /// Reads a stored baseline.
    ///
    /// # Errors
    /// If the text is not a baseline, or one of a later version.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let value = json::parse(text)?;
        if let Some(version) = value["version"].as_u64().filter(|&version| version > VERSION.into()) {
            return Err(Error::new(
                ErrorKind::Malformed,
                format_args!("this baseline has version {version}, and needs a newer release"),
            ));
        }
        Self::deserialize(&value)
            .map_err(|error| Error::new(ErrorKind::Malformed, format_args!("this is no baseline: {error}")))
    }

    /// Adds a finding to the known ones.
    pub fn add(&mut self, finding: &Finding) {
        let elements = self.files.entry(finding.file.clone()).or_default().entry(finding.rule.clone()).or_default();
        let element = element(finding);
        elements.insert(elements.partition_point(|other| other.as_str() <= element), element.to_owned());
    }

    /// Returns whether a finding is known, and if so crosses it off, so that a second one like it counts as new.
    pub fn take(&mut self, finding: &Finding) -> bool {
        let elements = self.files.get_mut(&finding.file).and_then(|rules| rules.get_mut(&finding.rule));
        let Some(elements) = elements else { return false };
        elements.iter().position(|known| known == element(finding)).map(|at| elements.remove(at)).is_some()
    }

    /// Counts the problems that are listed for a file and not crossed off.
    pub fn remaining(&self, file: &str) -> usize {
        self.files.get(file).into_iter().flat_map(BTreeMap::values).map(Vec::len).sum()
    }
}

fn element(finding: &Finding) -> &str {
    finding.elements.first().map_or("", String::as_str)
}

impl Default for Baseline {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Display for Baseline {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", serde_json::to_string_pretty(self).map_err(|_| fmt::Error)?)
    }
}
