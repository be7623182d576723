//! Many diagrams that call and message each other, with the decisions and forms beside them.
//!
//! A [`Project`] checks, searches, changes and documents them together. It knows a file only by the name that it is given,
//! and reads and writes none.
//!
//! ```
//! use bpmn::api::Options;
//! use bpmn::project::{Change, Project, SymbolKind};
//!
//! let read = |process: &str| {
//!     let open = r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">"#;
//!     bpmn::xml::read_str(&format!("{open}{process}</definitions>"))
//! };
//! let mut project = Project::new();
//! project.add_diagram("order.bpmn", read("<process id='order'><callActivity calledElement='ship'/></process>")?, Options::new());
//! project.add_diagram("ship.bpmn", read("<process id='ship'/>")?, Options::new());
//!
//! let plan = project.plan(&Change::rename(SymbolKind::Process, "ship", "deliver"))?;
//! assert!(bpmn::xml::write_string(plan.files()[0].model()).contains("calledElement='deliver'"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod baseline;
mod change;
mod extract;
mod find;
mod findings;
mod index;
mod inline;
mod links;
#[cfg(feature = "render")]
mod pages;
mod rename;
mod review;
mod rules;
mod variables;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use baseline::Baseline;
pub use change::{Change, Plan, PlannedFile};
pub use find::{Found, Query};
pub use findings::{Finding, github_annotations, sarif};
pub use index::{Exports, Index};
pub use links::{Role, SymbolKind};
pub use review::{FileDiff, FileStatus};
pub use rules::ProjectRules;

use crate::api::{Error, ErrorKind, Options};
use crate::ir::Model;

/// Diagrams, decisions and forms under their file names, with `/` between folders.
#[derive(Clone, Debug, Default)]
pub struct Project {
    diagrams: BTreeMap<String, (Model, Options)>,
    resources: BTreeMap<String, Exports>,
    /// Why each file that belongs to the project could not be read.
    unreadable: BTreeMap<String, String>,
}

impl Project {
    /// Creates a project with no files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a diagram, in place of any with that name. `options` say how it is checked, edited and drawn.
    pub fn add_diagram(&mut self, file: impl Into<String>, model: Model, options: Options) {
        self.diagrams.insert(file.into(), (model, options));
    }

    /// Adds a `.dmn` or `.form` file by what it defines. See [`Exports::of_resource`].
    pub fn add_resource(&mut self, file: impl Into<String>, exports: Exports) {
        self.resources.insert(file.into(), exports);
    }

    /// Records that a diagram of the project could not be read. Checks and searches go on without it, and a change that
    /// might miss it is refused.
    pub fn add_unreadable(&mut self, file: impl Into<String>, cause: impl Into<String>) {
        self.unreadable.insert(file.into(), cause.into());
    }

    /// Iterates over the diagrams in the order of their names.
    pub fn diagrams(&self) -> impl Iterator<Item = (&str, &Model)> {
        self.diagrams.iter().map(|(file, (model, _))| (file.as_str(), model))
    }

    /// Returns the index of what the files define and catch.
    pub fn index(&self) -> Index {
        let diagrams = self.diagrams().map(|(file, model)| (file.to_owned(), Exports::of(model)));
        diagrams.chain(self.resources.clone()).collect()
    }

    /// Returns the problems of each diagram, by itself and as a part of the project. They have no fixes attached.
    pub fn check(&self) -> Vec<Finding> {
        let index = Arc::new(self.index());
        let mut findings = Vec::new();
        for (file, (model, options)) in &self.diagrams {
            let editor = options.editor(model.clone()).with_check(ProjectRules::new(index.clone(), file, options));
            findings.extend(editor.check().iter().map(|problem| Finding::of_problem(file, problem)));
        }
        findings
            .extend(self.unreadable.iter().map(|(file, cause)| Finding::of_failure(file, "unreadable", cause, None)));
        findings
    }

    fn diagram(&self, file: &str) -> Result<&(Model, Options), Error> {
        self.diagrams.get(file).ok_or_else(|| match self.unreadable.get(file) {
            Some(cause) => Error::new(ErrorKind::Unreadable, format_args!("{file}: {cause}")),
            None => Error::new(ErrorKind::Malformed, format_args!("{file} is no diagram of the project")),
        })
    }
}

fn refusal(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Refused, cause)
}

/// Percent-encodes a path for a URL.
fn url_path(path: &str) -> String {
    let encoded = |byte: u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    path.bytes().map(encoded).collect()
}
