//! What a host chooses, and the one place where an editor is put together.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::advisory::Advisory;
use super::host::{CustomExtension, CustomRule, HostExtension, HostRules, Line};
use super::{Error, ErrorKind};
use crate::edit::Editor;
use crate::engines::{Engine, Engines};
use crate::ir::{Check, Extension, Extensions, Model, Policy, Severity, json};
use crate::layout::AutoLayout;
use crate::project::{ProjectRules, SymbolKind};
use crate::validate::{Rules, Soundness};
use crate::xml::Reader;

/// The settings with which diagrams are read, edited, validated and drawn: size limits, the severity of each validation
/// rule, and extensions (support for custom data on elements).
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    reader: Reader,
    max_operations: usize,
    max_history: Option<usize>,
    budget: Option<usize>,
    policy: Policy,
    allows_problems: bool,
    extensions: Extensions,
    pub(crate) external: Vec<(SymbolKind, String)>,
    pub(super) host: Option<Line>,
    custom_rules: Arc<[CustomRule]>,
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

impl Options {
    /// Creates options with the default size limits and the default severity of each validation rule. They support
    /// the settings of process engines. With the `agentic` feature, they also support annotations for AI agents on BPMN elements.
    pub fn new() -> Self {
        let extensions = Extensions::new();
        #[cfg(feature = "agentic")]
        let extensions = extensions.with(crate::agentic::Agentic::new());
        let extensions = extensions.with(Engines::new());
        let (reader, max_operations) = (Reader::new(), Editor::MAX_OPERATIONS);
        let (policy, allows_problems, budget, max_history, external, host, custom_rules) = Default::default();
        Self {
            reader,
            max_operations,
            budget,
            max_history,
            policy,
            allows_problems,
            extensions,
            external,
            host,
            custom_rules,
        }
    }

    /// Sets the reader that parses BPMN files, and with it the limits on a file's size and XML nesting depth.
    pub fn with_reader(self, reader: Reader) -> Self {
        Self { reader, ..self }
    }

    /// Sets the most edit operations, such as adding or deleting an element, that may be applied in one call. The
    /// default is [`Editor::MAX_OPERATIONS`].
    pub fn with_max_operations(self, max_operations: usize) -> Self {
        Self { max_operations, ..self }
    }

    /// Sets the most steps that can be undone, as [`Editor::with_max_history`] does. By default every step is kept.
    pub fn with_max_history(self, steps: usize) -> Self {
        Self { max_history: Some(steps), ..self }
    }

    /// Sets the most states that the soundness check (the search for deadlocks and similar faults) explores in a
    /// process before it gives up and reports that it could not decide whether the process is sound.
    pub fn with_budget(self, states: usize) -> Self {
        Self { budget: Some(states), ..self }
    }

    /// Sets the [`Policy`] that says which validation rules are silenced or reported with another severity.
    pub fn with_policy(self, policy: Policy) -> Self {
        Self { policy, ..self }
    }

    /// Sets whether an edit that adds validation errors to the diagram is applied, with the errors reported. By default
    /// it is refused.
    pub fn with_problems_allowed(self, allows_problems: bool) -> Self {
        Self { allows_problems, ..self }
    }

    /// Replaces the extensions, each of which supports one kind of custom data on BPMN elements. To add one to the
    /// defaults, start from [`Options::extensions`].
    pub fn with_extensions(self, extensions: Extensions) -> Self {
        Self { extensions, ..self }
    }

    /// Names the process engine that diagrams are for, or with `None` leaves it to be inferred from each file. What a
    /// named engine would refuse is an error. Whatever else a check of the whole diagram finds is then a warning,
    /// although an edit that adds such a fault, a deadlock for example, is still refused.
    pub fn with_engine(self, engine: Option<Engine>) -> Self {
        Self { extensions: self.extensions.with(engine.map_or_else(Engines::new, Engines::named)), ..self }
    }

    /// Names a process, decision, form or message that lives outside the project, so that [`ProjectRules`] do not miss it.
    /// A name that ends in `*` stands for all that start like it.
    pub fn with_external(mut self, kind: SymbolKind, name: impl Into<String>) -> Self {
        self.external.push((kind, name.into()));
        self
    }

    /// Returns the process engine that these options name, if they name one.
    pub fn engine(&self) -> Option<Engine> {
        Engine::named_in(&self.extensions)
    }

    /// Applies `config`, a parsed `bpmn.toml`: the engine, the severities of validation rules, the most states that the soundness
    /// check explores, and the settings for custom element data. `config` can set severities per file, and `path` says
    /// which apply: it is the BPMN file's path relative to the folder of `bpmn.toml`, or empty for a diagram that has
    /// no file.
    ///
    /// # Errors
    /// If the settings name a rule or an extension that does not exist, or give an extension a wrong value.
    #[cfg(feature = "config")]
    pub fn with_config(self, config: &crate::validate::Config, path: &std::path::Path) -> Result<Self, Error> {
        let checks = self.checks();
        let unknown = config.unknown_rules(checks.iter().flat_map(|check| check.rules()));
        if !unknown.is_empty() {
            let causes: Vec<_> = unknown.iter().map(ToString::to_string).collect();
            return Err(Error::new(ErrorKind::Malformed, causes.join("\n  ")));
        }
        let mut options = Self { policy: config.policy_for(path), budget: config.budget().or(self.budget), ..self };
        let kinds = [SymbolKind::Process, SymbolKind::Decision, SymbolKind::Form, SymbolKind::Message];
        for (kind, names) in kinds.into_iter().zip(config.external()) {
            options.external.extend(names.iter().map(|name| (kind, name.clone())));
        }
        let options = if config.engine().is_some() { options.with_engine(config.engine()) } else { options };
        config.extensions().try_fold(options, |options, (key, settings)| options.with_settings(key, settings))
    }

    /// Returns the extensions in use. Each supports one kind of custom data on BPMN elements, so that the data is
    /// exported, validated and drawn.
    pub fn extensions(&self) -> &Extensions {
        &self.extensions
    }

    /// Returns the reader that parses BPMN files, which holds the limits on a file's size and XML nesting depth.
    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    /// Creates an editor for `model` that follows these options. It validates each edit, including for soundness, and
    /// lays out the changes automatically.
    pub fn editor(&self, model: Model) -> Editor {
        self.editor_with(model, self.engine().is_some())
    }

    /// With `is_advisory`, only what the engine refuses is an error in a check of the whole diagram.
    pub(super) fn editor_with(&self, model: Model, is_advisory: bool) -> Editor {
        let soundness = self.budget.map_or_else(Soundness::new, |states| Soundness::new().with_budget(states));
        let editor = match is_advisory {
            true => Editor::new(model).with_check(Advisory(Rules::new())).with_check(Advisory(soundness)),
            false => Editor::new(model).with_check(Rules::new()).with_check(soundness),
        };
        let editor = self.max_history.into_iter().fold(editor, Editor::with_max_history);
        self.host_rules()
            .into_iter()
            .fold(editor, Editor::with_check)
            .with_layout(AutoLayout::new())
            .with_extensions(self.extensions.clone())
            .with_policy(self.policy.clone())
            .with_max_operations(self.max_operations)
            .with_problems_allowed(self.allows_problems)
    }

    /// Creates a renderer for pictures of diagrams, which also draws the icons and text for the custom element data
    /// that these options support, such as annotations for AI agents.
    #[cfg(feature = "render")]
    pub fn renderer(&self) -> crate::render::Renderer {
        crate::render::Renderer::new().with_extensions(self.extensions.clone())
    }

    /// Overrides the options that a request gives.
    pub(super) fn with_given(mut self, given: OpenOptions) -> Result<Self, Error> {
        if let Some(bytes) = given.max_bytes {
            self.reader = self.reader.with_max_bytes(bytes);
        }
        if let Some(levels) = given.max_depth {
            self.reader = self.reader.with_max_depth(levels);
        }
        self = self.with_custom(given.custom_rules, given.custom_extensions.unwrap_or_default())?;
        if let Some(text) = &given.config {
            self = self.with_config_text(text, given.path.as_deref().unwrap_or_default())?;
        }
        if let Some(name) = given.engine {
            self = self.with_engine(Some(name.into()));
        }
        if let Some(policy) = given.policy {
            self.policy = policy.to_policy(&self.checks())?;
        }
        for (kind, names) in given.external.into_iter().flatten() {
            self.external.extend(names.into_iter().map(|name| (kind, name)));
        }
        self.max_operations = given.max_operations.unwrap_or(self.max_operations);
        self.max_history = given.max_history.or(self.max_history);
        self.budget = given.budget.or(self.budget);
        self.allows_problems = given.allow_problems.unwrap_or(self.allows_problems);
        given
            .extensions
            .iter()
            .flatten()
            .try_fold(self, |options, (key, settings)| options.with_settings(key, settings))
    }

    fn with_custom(mut self, rules: Option<Vec<CustomRule>>, extensions: Vec<CustomExtension>) -> Result<Self, Error> {
        if rules.is_none() && extensions.is_empty() {
            return Ok(self);
        }
        let malformed = |cause: &dyn std::fmt::Display| Error::new(ErrorKind::Malformed, cause);
        let host = self.host.clone().ok_or_else(|| malformed(&"this session has no host to run custom code"))?;
        for custom in extensions {
            let extension = HostExtension::new(host.clone(), custom);
            self.extensions = self.extensions.try_with(extension).map_err(|error| malformed(&error))?;
        }
        self.custom_rules = rules.unwrap_or_default().into();
        let checks = self.checks();
        let mut names = std::collections::HashSet::new();
        let Some(own) = self.host_rules() else { return Ok(self) };
        let repeated = checks.iter().flat_map(|check| check.rules()).filter(|&name| !names.insert(name));
        match repeated.into_iter().find(|name| own.rules().contains(name)) {
            Some(name) => Err(malformed(&format_args!("there is a rule `{name}` already; give yours another name"))),
            None => Ok(self),
        }
    }

    /// With a host this is there even without rules, since it also refuses an edit in which an extension has failed.
    fn host_rules(&self) -> Option<HostRules> {
        Some(HostRules::new(self.host.clone()?, self.custom_rules.clone()))
    }

    #[cfg(feature = "config")]
    fn with_config_text(self, text: &str, path: &str) -> Result<Self, Error> {
        let config = crate::validate::Config::parse(text).map_err(|error| Error::new(ErrorKind::Malformed, error));
        config.and_then(|config| self.with_config(&config, path.as_ref())).map_err(|error| error.in_file("bpmn.toml"))
    }

    #[cfg(not(feature = "config"))]
    fn with_config_text(self, _: &str, _: &str) -> Result<Self, Error> {
        let cause = "this small build reads no `bpmn.toml`; give `policy` and `engine`, or use a full one";
        Err(Error::new(ErrorKind::Malformed, cause))
    }

    /// Configures the built-in extension with this key.
    fn with_settings(self, key: &str, settings: &Map<String, Value>) -> Result<Self, Error> {
        #[cfg(feature = "agentic")]
        if key == "agentic" {
            return Ok(Self { extensions: self.extensions.with(super::agentic::configured(settings)?), ..self });
        }
        let _ = settings;
        let known = if cfg!(feature = "agentic") { "; the only one is `agentic`" } else { "" };
        Err(Error::new(ErrorKind::Malformed, format_args!("there is no extension `{key}`{known}")))
    }

    fn checks(&self) -> Vec<Box<dyn Check>> {
        let mut checks: Vec<Box<dyn Check>> =
            vec![Box::new(Rules::new()), Box::new(Soundness::new()), Box::new(ProjectRules::default())];
        checks.extend(self.extensions.iter().flat_map(Extension::checks));
        checks.extend(self.host_rules().map(|rules| Box::new(rules) as _));
        checks
    }
}

/// How a diagram is read, edited and checked.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct OpenOptions {
    /// Keep an edit even if it adds errors. They are then only reported.
    allow_problems: Option<bool>,
    /// The most bytes that the file may have. It is 64 MiB if left out.
    max_bytes: Option<usize>,
    /// The most levels of XML elements. It is 256 if left out.
    max_depth: Option<usize>,
    /// The most operations in a batch. It is 10,000 if left out.
    max_operations: Option<usize>,
    /// The most steps that can be undone. With a limit, memory stays bounded. Every step is kept if it is left out.
    max_history: Option<usize>,
    /// The most states that a soundness search visits before it says "undecided". It is 100,000 if left out.
    budget: Option<usize>,
    engine: Option<EngineName>,
    policy: Option<RulePolicy>,
    /// The processes, decisions, forms and messages that live outside the project. A name may end in `*`.
    external: Option<BTreeMap<SymbolKind, Vec<String>>>,
    /// The settings of each extension under its key, as in the `[extensions]` table of a `bpmn.toml`.
    extensions: Option<BTreeMap<String, Map<String, Value>>>,
    /// The text of a `bpmn.toml`. The other options override what it sets.
    config: Option<String>,
    /// The file's path from the folder of `config`, for settings that apply to some files only.
    path: Option<String>,
    custom_rules: Option<Vec<CustomRule>>,
    custom_extensions: Option<Vec<CustomExtension>>,
}

/// The process engine that the diagram is for. What it would refuse is then an error.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum EngineName {
    Camunda7,
    Camunda8,
    Operaton,
    Flowable,
}

impl From<EngineName> for Engine {
    fn from(name: EngineName) -> Self {
        match name {
            EngineName::Camunda7 => Self::Camunda7,
            EngineName::Camunda8 => Self::Camunda8,
            EngineName::Operaton => Self::Operaton,
            EngineName::Flowable => Self::Flowable,
        }
    }
}

/// Which rules are silenced or get another severity.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RulePolicy {
    /// The level of each rule that should not have its default, under the rule's name.
    rules: Option<BTreeMap<String, RuleLevel>>,
    /// The elements at which a rule, or every rule, is silent.
    ignore: Option<Vec<IgnoredElement>>,
}

/// Whether a rule is silent, warns, or reports errors.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum RuleLevel {
    Off,
    Warning,
    Error,
}

/// An element whose problems are not reported, nor those of the elements inside it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct IgnoredElement {
    /// The element's id.
    element: String,
    /// The one rule to silence there. All rules are silenced if it is left out.
    rule: Option<String>,
}

impl RulePolicy {
    /// Refuses a rule that none of `checks` has, since its setting would silently do nothing.
    fn to_policy(&self, checks: &[Box<dyn Check>]) -> Result<Policy, Error> {
        let known = json!({"enum": checks.iter().flat_map(|check| check.rules()).collect::<Vec<_>>()});
        let known = |rule: &str| json::decode::<String>(&rule.into(), &known);
        let mut policy = Policy::new();
        for (rule, level) in self.rules.iter().flatten() {
            policy = match level {
                RuleLevel::Off => policy.ignoring(known(rule)?),
                RuleLevel::Warning => policy.with_severity(known(rule)?, Severity::Warning),
                RuleLevel::Error => policy.with_severity(known(rule)?, Severity::Error),
            };
        }
        for IgnoredElement { element, rule } in self.ignore.iter().flatten() {
            policy = match rule {
                Some(rule) => policy.ignoring_at(known(rule)?, element),
                None => policy.ignoring_all_at(element),
            };
        }
        Ok(policy)
    }
}
