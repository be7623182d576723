//! Parses `bpmn.toml`. Projects keep these files, so whatever is accepted here must stay accepted.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::Path;

use bpmn_engines::{Engine, UnknownEngine};
use bpmn_ir::text::composed;
use bpmn_ir::{Policy, Severity};
use glob::{MatchOptions, Pattern};
use serde::Deserialize;
use toml::{Spanned, Value};

/// The validation settings of a `bpmn.toml` file: the severity of each lint rule, which problems to ignore, and how
/// many states the search for deadlocks may visit.
///
/// ```
/// use bpmn_ir::{Policy, Severity};
///
/// let config = bpmn_validate::Config::parse(
///     r#"
///     [rules]
///     unreachable = "error"
///
///     [[ignore]]
///     rules = ["illegal-id"]
///     files = ["legacy/*.bpmn"]
///     "#,
/// )?;
/// let strict = Policy::new().with_severity("unreachable", Severity::Error);
/// assert_eq!(config.policy_for("order.bpmn"), strict);
/// assert_eq!(config.policy_for("legacy/order.bpmn"), strict.ignoring("illegal-id"));
/// # Ok::<(), bpmn_validate::ConfigError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Config {
    file: File,
    /// Each rule name with its line, in the order of the text.
    mentions: Vec<(Option<usize>, String)>,
}

/// An error in the settings of a `bpmn.toml`, with the line on which it occurs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{cause}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct ConfigError {
    line: Option<usize>,
    cause: String,
}

impl ConfigError {
    /// Returns the line of the `bpmn.toml` that has the error, counted from 1, if the error belongs to a line.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// Returns the error message without its line number.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

impl Config {
    /// The name by which a `bpmn.toml` ignores files that cannot be read, as if that were a lint rule.
    pub const UNREADABLE: &str = "unreadable";

    /// Parses the validation settings in the text of a `bpmn.toml`. Any name of a lint rule is accepted, since an
    /// application may have rules of its own; [`Config::unknown_rules`] finds misspelt ones.
    ///
    /// # Errors
    /// Fails if the text is not TOML, or has an unknown key or an invalid value.
    pub fn parse(text: &str) -> Result<Self, ConfigError> {
        let line = |at: usize| text.bytes().take(at).filter(|&byte| byte == b'\n').count() + 1;
        let fault = |error: toml::de::Error| ConfigError {
            line: error.span().map(|span| line(span.start)),
            cause: error.message().replacen("unknown field", "unknown key", 1).replace("a sequence", "a list in `[ ]`"),
        };
        for (key, value) in toml::from_str::<BTreeMap<Spanned<String>, Value>>(text).map_err(fault)? {
            if let Some(cause) = misshapen(key.get_ref(), &value) {
                return Err(ConfigError { line: Some(line(key.span().start)), cause: cause.into() });
            }
        }
        let file: File = toml::from_str(text).map_err(fault)?;
        for ignore in &file.ignore {
            if let Some(cause) = ignore.get_ref().fault() {
                return Err(ConfigError { line: Some(line(ignore.span().start)), cause });
            }
        }
        let ignored = file.ignore.iter().flat_map(|ignore| ignore.get_ref().rules.iter().flatten());
        let names = file.rules.keys().chain(ignored);
        let mut mentions: Vec<_> = names.map(|name| (Some(line(name.span().start)), name.get_ref().clone())).collect();
        mentions.sort();
        Ok(Self { file, mentions })
    }

    /// Turns off the lint rule with this name, such as `unreachable`, for all files, overriding any severity that the
    /// `bpmn.toml` gave it.
    #[must_use]
    pub fn ignoring(mut self, rule: impl Into<String>) -> Self {
        let rule = rule.into();
        self.file.rules.insert(Spanned::new(0..0, rule.clone()), Level(None));
        self.mentions.push((None, rule));
        self
    }

    /// Takes the severities from the text of a `.bpmnlintrc`, for the rules that bpmnlint shares with this crate and that the
    /// `bpmn.toml` does not set itself. Of the sets that the file extends, only bpmnlint's own are known.
    ///
    /// # Errors
    /// If the text is not JSON, or gives a shared rule a level that bpmnlint does not have.
    pub fn with_bpmnlintrc(mut self, text: &str) -> Result<Self, ConfigError> {
        for (rule, severity) in crate::bpmnlint::severities(text).map_err(|cause| ConfigError { line: None, cause })? {
            if self.level_of(rule).is_none() {
                self.file.rules.insert(Spanned::new(0..0, rule.to_owned()), Level(severity));
            }
        }
        Ok(self)
    }

    /// Returns whether a `.bpmnlintrc` is to be read, as it is unless the `bpmn.toml` sets `bpmnlintrc = false`.
    pub fn reads_bpmnlintrc(&self) -> bool {
        self.file.bpmnlintrc != Some(false)
    }

    /// Returns the names that `[external]` lists as living outside the project: those of processes, decisions, forms and
    /// messages, in that order. A name may end in `*`.
    pub fn external(&self) -> [&[String]; 4] {
        let External { processes, decisions, forms, messages } = &self.file.external;
        [processes, decisions, forms, messages]
    }

    /// Returns an error for each lint rule that the `bpmn.toml` names and that is not among the `known` names, since
    /// such a setting would silently do nothing.
    pub fn unknown_rules<'n>(&self, known: impl IntoIterator<Item = &'n str>) -> Vec<ConfigError> {
        let known: Vec<_> = known.into_iter().collect();
        let error = |(line, name): &(Option<usize>, String)| {
            let likeness = |rule: &str| strsim::sorensen_dice(&name.to_lowercase(), rule);
            let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            let hint = match nearest.filter(|rule| likeness(rule) >= 0.4) {
                Some(rule) => format!("did you mean `{rule}`?"),
                None => format!("the rules are {}", known.join(", ")),
            };
            ConfigError { line: *line, cause: format!("there is no rule `{name}`; {hint}") }
        };
        // An unreadable file can be ignored, but has no severity to set.
        let is_graded = |name: &str| self.level_of(name).is_some_and(|level| level.0.is_some());
        let is_known = |name: &str| known.contains(&name) || name == Self::UNREADABLE && !is_graded(name);
        self.mentions.iter().filter(|(_, name)| !is_known(name)).map(error).collect()
    }

    /// Returns whether it is no failure if the file at a path, which is relative to the folder of the `bpmn.toml`,
    /// cannot be read as a diagram. That is so if the settings ignore the whole file, or [`Config::UNREADABLE`] for it.
    pub fn ignores_unreadable(&self, relative_path: impl AsRef<Path>) -> bool {
        let path = relative_path.as_ref();
        let path = path.strip_prefix(".").unwrap_or(path);
        let applies = |ignore: &Ignore| {
            let names_it = |rules: &Vec<Spanned<String>>| rules.iter().any(|rule| rule.get_ref() == Self::UNREADABLE);
            ignore.covers(path) && ignore.elements.is_none() && ignore.rules.as_ref().is_none_or(names_it)
        };
        self.level_of(Self::UNREADABLE).is_some_and(|level| level.0.is_none())
            || self.file.ignore.iter().map(Spanned::get_ref).any(applies)
    }

    fn level_of(&self, rule: &str) -> Option<&Level> {
        self.file.rules.iter().find(|(name, _)| name.get_ref() == rule).map(|(_, level)| level)
    }

    /// Returns which validation problems to ignore and which get another severity, for a diagram that has no path, such
    /// as one from standard input. The `bpmn.toml`'s `[[ignore]]` entries with a `files` pattern are left out.
    pub fn policy(&self) -> Policy {
        self.policy_for("")
    }

    /// Returns which validation problems to ignore and which get another severity, for the diagram at a path, which is
    /// relative to the folder of the `bpmn.toml`.
    pub fn policy_for(&self, relative_path: impl AsRef<Path>) -> Policy {
        let path = relative_path.as_ref();
        let path = path.strip_prefix(".").unwrap_or(path);
        let graded = self.file.rules.iter().fold(Policy::new(), |policy, (rule, level)| match level.0 {
            Some(severity) => policy.with_severity(rule.get_ref(), severity),
            None => policy.ignoring(rule.get_ref()),
        });
        let ignores = self.file.ignore.iter().map(Spanned::get_ref);
        ignores.filter(|ignore| ignore.covers(path)).fold(graded, |policy, ignore| ignore.silence(policy))
    }

    /// Returns the maximum number of states that the search for deadlocks and similar faults may visit, if the
    /// `bpmn.toml` sets `[soundness] budget`.
    pub fn budget(&self) -> Option<usize> {
        self.file.soundness.budget.map(|budget| budget.0.get())
    }

    /// Returns the name and the contents of each `[extensions.NAME]` table of the `bpmn.toml`, which configures the
    /// plug-in of that name. The contents are left to the plug-in to validate.
    pub fn extensions(&self) -> impl Iterator<Item = (&str, &serde_json::Map<String, serde_json::Value>)> {
        self.file.extensions.iter().map(|(key, settings)| (key.as_str(), settings))
    }

    /// Returns the process engine that the `bpmn.toml` names under `engine`, if it names one.
    pub fn engine(&self) -> Option<Engine> {
        self.file.engine.map(|name| name.0)
    }

    /// Returns whether the `bpmn.toml` sets `deny-warnings`, which makes warnings fail validation as errors do.
    pub fn denies_warnings(&self) -> bool {
        self.file.deny_warnings
    }
}

/// Returns an error message if a section is not a table. Serde would also accept a list, which would make the order of
/// our fields part of the file format.
fn misshapen(key: &str, value: &Value) -> Option<&'static str> {
    match key {
        "soundness" if !value.is_table() => Some("write `[soundness]`, with `budget` below it"),
        "external" if !value.is_table() => {
            Some("write `[external]`, with `processes`, `decisions`, `forms` or `messages` below it")
        }
        "ignore" if !value.as_array().is_some_and(|all| all.iter().all(Value::is_table)) => {
            Some("write `[[ignore]]` in double brackets, with `rules`, `files` or `elements` below it")
        }
        _ => None,
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct File {
    deny_warnings: bool,
    engine: Option<EngineName>,
    rules: BTreeMap<Spanned<String>, Level>,
    ignore: Vec<Spanned<Ignore>>,
    soundness: Soundness,
    extensions: BTreeMap<String, serde_json::Map<String, serde_json::Value>>,
    external: External,
    bpmnlintrc: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct External {
    processes: Vec<String>,
    decisions: Vec<String>,
    forms: Vec<String>,
    messages: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Soundness {
    budget: Option<Budget>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
struct EngineName(Engine);

impl TryFrom<String> for EngineName {
    type Error = UnknownEngine;

    fn try_from(name: String) -> Result<Self, UnknownEngine> {
        name.parse().map(Self)
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Value")]
struct Budget(NonZeroUsize);

impl TryFrom<Value> for Budget {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        // Saturating, so that one file serves machines of any word size.
        let states = value.as_integer().filter(|&states| states > 0).map(|n| usize::try_from(n).unwrap_or(usize::MAX));
        states.and_then(NonZeroUsize::new).map(Self).ok_or("`budget` is a whole number of states, at least 1")
    }
}

/// The severity of a rule, or `None` if the rule is off.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
struct Level(Option<Severity>);

impl TryFrom<Value> for Level {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value.as_str() {
            Some("off") => Ok(Self(None)),
            Some("warning") => Ok(Self(Some(Severity::Warning))),
            Some("error") => Ok(Self(Some(Severity::Error))),
            _ => Err(r#"a rule is set to "off", "warning" or "error""#),
        }
    }
}

/// One `[[ignore]]` entry. A key that is left out matches everything.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Ignore {
    rules: Option<Vec<Spanned<String>>>,
    files: Option<Vec<Glob>>,
    elements: Option<Vec<String>>,
}

impl Ignore {
    fn fault(&self) -> Option<String> {
        let lengths = [
            ("rules", self.rules.as_ref().map(Vec::len)),
            ("files", self.files.as_ref().map(Vec::len)),
            ("elements", self.elements.as_ref().map(Vec::len)),
        ];
        if lengths.iter().all(|(_, length)| length.is_none()) {
            return Some("this `[[ignore]]` would silence everything; give it `rules`, `files` or `elements`".into());
        }
        let (key, _) = lengths.iter().find(|(_, length)| *length == Some(0))?;
        Some(format!("`{key}` of this `[[ignore]]` is empty; list some, or leave the key out to mean all"))
    }

    fn covers(&self, path: &Path) -> bool {
        self.files.as_ref().is_none_or(|globs| globs.iter().any(|glob| glob.covers(path)))
    }

    fn silence(&self, policy: Policy) -> Policy {
        let rules = self.rules.as_ref().map(|rules| rules.iter().map(Spanned::get_ref));
        match (rules, &self.elements) {
            (None, None) => policy.ignoring_all(),
            (None, Some(ids)) => ids.iter().fold(policy, Policy::ignoring_all_at),
            (Some(rules), None) => rules.fold(policy, Policy::ignoring),
            (Some(rules), Some(ids)) => {
                rules.fold(policy, |policy, rule| ids.iter().fold(policy, |policy, id| policy.ignoring_at(rule, id)))
            }
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
struct Glob(Pattern);

impl Glob {
    /// Returns whether the pattern matches the file, or a folder that the file is in.
    fn covers(&self, path: &Path) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let path = composed(&path.to_string_lossy());
        Path::new(&path).ancestors().any(|part| !part.as_os_str().is_empty() && self.0.matches_path_with(part, options))
    }
}

impl TryFrom<String> for Glob {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let bare = text.trim_start_matches("./").trim_end_matches('/');
        // These would silently match nothing, where other tools give them a meaning.
        let cause = if matches!(bare, "" | ".") || bare.starts_with('/') {
            "name files or folders relative to the folder of this file"
        } else if bare.contains(['{', '\\']) || bare.starts_with('!') {
            "only `*`, `**`, `?` and `[a-z]` are understood, with `/` between folders"
        } else {
            match Pattern::new(&composed(bare)) {
                Ok(pattern) => return Ok(Self(pattern)),
                Err(error) => error.msg,
            }
        };
        Err(format!("`{text}` is not a pattern for files: {cause}"))
    }
}
