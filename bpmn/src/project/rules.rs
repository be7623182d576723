//! The rules that need the other files of a project.

use std::sync::Arc;

use super::links::{Link, links};
use super::{Index, Role, SymbolKind};
use crate::api::Options;
use crate::engines::Engine;
use crate::ir::text::quoted;
use crate::ir::{Check, Kind, Model, Problem, Severity};

/// A [`Check`] of one diagram against the [`Index`] of its project. Give it to the diagram's editor.
#[derive(Clone, Debug, Default)]
pub struct ProjectRules {
    index: Arc<Index>,
    file: String,
    external: Vec<(SymbolKind, String)>,
}

impl ProjectRules {
    /// Creates the check for the diagram that `index` knows as `file`. `options` name what
    /// [lives elsewhere](Options::with_external).
    pub fn new(index: Arc<Index>, file: impl Into<String>, options: &Options) -> Self {
        Self { index, file: file.into(), external: options.external.clone() }
    }

    fn is_external(&self, link: &Link<'_>) -> bool {
        let fits = |pattern: &str| {
            pattern.strip_suffix('*').map_or(link.name == pattern, |start| link.name.starts_with(start))
        };
        self.external.iter().any(|(kind, pattern)| *kind == link.kind && fits(pattern))
    }

    fn unresolved(&self, link: &Link<'_>) -> Option<Problem> {
        let (element, name) = (link.element, quoted(&link.name));
        let (rule, severity, key, message) = match (link.kind, link.role) {
            (SymbolKind::Process, Role::Uses) => {
                let place = link.namespace.map_or("the project".to_owned(), |it| format!("the namespace {it}"));
                (
                    "unresolved-call",
                    Severity::Error,
                    "processes",
                    format!("{element} calls {name}, which is no process in {place}"),
                )
            }
            (SymbolKind::Decision, Role::Uses) => (
                "unresolved-decision",
                Severity::Error,
                "decisions",
                format!("{element} evaluates {name}, which no `.dmn` file has"),
            ),
            // Flowable has one setting for a deployed form and for one that the application finds itself.
            (SymbolKind::Form, Role::Uses) if Engine::of(element.model()) != Some(Engine::Flowable) => (
                "unresolved-form",
                Severity::Error,
                "forms",
                format!("{element} shows {name}, which is the id or name of no `.form` file"),
            ),
            // A message flow shows that another party takes it.
            (SymbolKind::Message, Role::Throws) if !element.message_flows().any(|it| it.source() == Some(element)) => (
                "uncaught-message",
                Severity::Warning,
                "messages",
                format!("{element} sends {name}, which nothing in the project catches"),
            ),
            _ => return None,
        };
        if link.is_computed() || self.index.targets(&self.file, link).next().is_some() || self.is_external(link) {
            return None;
        }
        let elsewhere = format!("if it lives elsewhere, list it as `{key}` under `[external]` in bpmn.toml");
        let hint = match self.index.nearest(link.kind, &link.name) {
            Some(nearest) => format!("did you mean {}? Or, {elsewhere}", quoted(nearest)),
            None => elsewhere,
        };
        Some(Problem::new(rule, severity, element, message).with_hint(hint))
    }

    fn duplicate(&self, link: &Link<'_>) -> Option<Problem> {
        let providers = self.index.providers(link.kind, &link.name);
        let others = || providers.iter().filter(|it| it.file != self.file);
        let other = others().find(|it| it.is_executable).or(others().next())?;
        // Only on an engine does one replace the other.
        let are_deployed = other.is_executable && link.element.flag("isExecutable") == Some(true);
        let severity = if are_deployed { Severity::Error } else { Severity::Warning };
        let message = format!("{} has the id of a process in {}", link.element, other.file);
        let problem = Problem::new("duplicate-process", severity, link.element, message);
        Some(problem.with_hint("give one of them another id, since an engine takes them for versions of one process"))
    }
}

impl Check for ProjectRules {
    fn check(&self, model: &Model) -> Vec<Problem> {
        let problem = |link: &Link<'_>| match link.element.kind() {
            Kind::Process if link.role == Role::Defines => self.duplicate(link),
            _ => self.unresolved(link),
        };
        links(model).iter().filter_map(problem).collect()
    }

    fn rules(&self) -> Vec<&str> {
        vec!["unresolved-call", "unresolved-decision", "unresolved-form", "duplicate-process", "uncaught-message"]
    }
}
