//! The engines, their XML namespaces, and which of them a file is for.

use std::fmt;
use std::str::FromStr;

use bpmn_ir::{Change, Changes, Element, Model, ModelError, Transaction};
use serde::{Deserialize, Serialize};

const ACTIVITI: &str = "http://activiti.org/bpmn";
const CAMUNDA: &str = "http://camunda.org/schema/1.0/bpmn";
const DROOLS: &str = "http://www.jboss.org/drools";
const FLOWABLE: &str = "http://flowable.org/bpmn";
const OPERATON: &str = "http://operaton.org/schema/1.0/bpmn";
const SPIFF: &str = "http://spiffworkflow.org/bpmn/schema/1.0/core";
const ZEEBE: &str = "http://camunda.org/schema/zeebe/1.0";
/// Camunda's modeler writes the platform and its version in this namespace.
const MODELER: &str = "http://camunda.org/schema/modeler/1.0";
/// Operaton's counterpart of that namespace.
const OPERATON_MODELER: &str = "http://operaton.org/schema/modeler/1.0";
/// The retry cycle was in these namespaces before Camunda 7 had its own.
const FOX: [&str; 2] = ["http://www.camunda.com/fox", "http://www.operaton.com/fox"];

/// A process engine: a program that runs BPMN files, and reads its settings from its own XML namespace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    /// Camunda 7.
    Camunda7,
    /// Camunda 8, whose engine is Zeebe.
    Camunda8,
    /// Operaton, the successor of Camunda 7. It reads Camunda's namespace as well as its own.
    Operaton,
    /// Flowable. It reads Activiti's namespace as well as its own.
    Flowable,
    /// SpiffWorkflow. Its settings have no plain names, and files are not checked for it.
    Spiff,
    /// jBPM. Its settings have no plain names, and files are not checked for it.
    Jbpm,
}

/// The error from parsing a name that is not that of a process engine for which files can be checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownEngine(String);

impl Engine {
    /// The engines whose settings have plain names, and for which files can be checked.
    pub const CHECKED: &[Self] = &[Self::Camunda7, Self::Camunda8, Self::Operaton, Self::Flowable];
    pub(crate) const ALL: [Self; 6] =
        [Self::Camunda7, Self::Camunda8, Self::Operaton, Self::Flowable, Self::Spiff, Self::Jbpm];

    /// Infers the engine that a model is for: from its `executionPlatform` attribute, or else from the engine
    /// namespace that it uses most, or else from the only one that it declares. Returns `None` if nothing shows it.
    pub fn of(model: &Model) -> Option<Self> {
        let candidates = Self::candidates(model);
        let most_used = candidates.iter().copied().rev().max_by_key(|engine| engine.uses(model))?;
        Some(most_used).filter(|engine| candidates.len() == 1 || engine.uses(model) > 0)
    }

    /// Lists the engines that a model may be for: the one that its `executionPlatform` attribute names, or else those
    /// whose namespaces it uses, or else those whose namespaces it declares.
    pub fn candidates(model: &Model) -> Vec<Self> {
        let is_used = |engine: &Self| engine.uses(model) > 0;
        let is_declared = |engine: &Self| engine.signs(model).any(|uri| is_declared(model, uri));
        let mut found: Vec<_> = match modeler_attribute(model, "executionPlatform") {
            Some("Operaton") => return vec![Self::Operaton],
            Some("Camunda Cloud") => return vec![Self::Camunda8],
            Some("Camunda Platform") => {
                let is_operaton = is_used(&Self::Operaton) || !is_used(&Self::Camunda7) && is_declared(&Self::Operaton);
                return vec![if is_operaton { Self::Operaton } else { Self::Camunda7 }];
            }
            _ => Self::ALL.into_iter().filter(is_used).collect(),
        };
        if found.is_empty() {
            found.extend(Self::ALL.into_iter().filter(is_declared));
        }
        // Operaton runs a file that mixes its namespace with Camunda's, and Camunda 7 does not.
        if found.contains(&Self::Operaton) {
            found.retain(|engine| *engine != Self::Camunda7);
        }
        found
    }

    /// Returns whether the engine that a model is inferred to be for may have been another before some changes.
    pub(crate) fn may_be_new(self, model: &Model, changes: &Changes) -> bool {
        let settings_in = |element: Element<'_>| {
            let namespaces = element.attributes().filter_map(|it| it.namespace()).chain([element.namespace()]);
            namespaces.filter(|uri| is_engine_namespace(uri)).count()
        };
        let changed = changes.iter().map(|change| match (change, model.get(change.handle())) {
            (Change::Added(_) | Change::Removed(_), Some(element)) => element.descendants().map(settings_in).sum(),
            (Change::Attribute { namespace, .. }, _) => {
                usize::from(namespace.as_deref().is_some_and(is_engine_namespace))
            }
            _ => 0,
        });
        let rival = Self::ALL.into_iter().filter(|other| *other != self).map(|other| other.uses(model)).max();
        let changed: usize = changed.sum();
        changed > 0 && self.uses(model) <= rival.unwrap_or(0) + changed
    }

    fn uses(self, model: &Model) -> usize {
        self.signs(model).map(|uri| model.namespace_uses(uri)).sum()
    }

    /// Returns the name of this engine in JSON, in `bpmn.toml` and on the command line, such as `camunda8`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Camunda7 => "camunda7",
            Self::Camunda8 => "camunda8",
            Self::Operaton => "operaton",
            Self::Flowable => "flowable",
            Self::Spiff => "spiff",
            Self::Jbpm => "jbpm",
        }
    }

    /// Returns the URIs of the XML namespaces from which this engine reads its settings, its own first.
    pub fn namespaces(self) -> &'static [&'static str] {
        match self {
            Self::Camunda7 => &[CAMUNDA, ACTIVITI],
            Self::Camunda8 => &[ZEEBE],
            Self::Operaton => &[OPERATON, CAMUNDA],
            Self::Flowable => &[FLOWABLE, ACTIVITI],
            Self::Spiff => &[SPIFF],
            Self::Jbpm => &[DROOLS],
        }
    }

    /// Iterates over the namespaces that show a model to be for this engine and no other.
    fn signs(self, model: &Model) -> impl Iterator<Item = &'static str> + use<> {
        // Early versions of Camunda 7 kept Activiti's namespace, under a prefix of their own.
        let is_early_camunda = model.root().declared_namespaces().any(|declared| declared == ("camunda", ACTIVITI));
        let has_activiti = self == if is_early_camunda { Self::Camunda7 } else { Self::Flowable };
        std::iter::once(self.namespaces()[0]).chain(has_activiti.then_some(ACTIVITI))
    }

    /// Returns the namespace in which to write a new setting: the one that the model uses already, if there is one.
    #[doc(hidden)]
    pub fn namespace_in(self, model: &Model) -> &'static str {
        let is_possible = |uri: &&str| self != Self::Camunda7 || self.signs(model).any(|sign| sign == *uri);
        let candidates = self.namespaces().iter().copied().filter(is_possible).rev();
        let standing = |uri: &&str| (model.namespace_uses(uri), is_declared(model, uri));
        candidates.max_by_key(standing).unwrap_or(self.namespaces()[0])
    }

    /// Marks a model as being for this engine, with its settings in `namespace` or else in the usual one.
    pub(crate) fn record(self, tx: &mut Transaction<'_>, namespace: Option<&str>) -> Result<(), ModelError> {
        let uri = namespace.unwrap_or(self.namespaces()[0]);
        if !self.namespaces().contains(&uri) {
            let known = self.namespaces().join("` and `");
            return Err(ModelError::Arguments(format!("{self} does not read `{uri}`, only `{known}`")));
        }
        let prefix = match (self, uri) {
            (Self::Camunda7, _) | (_, CAMUNDA) => "camunda",
            (_, ACTIVITI) => "activiti",
            (Self::Camunda8, _) => "zeebe",
            (Self::Spiff, _) => "spiffworkflow",
            (Self::Jbpm, _) => "drools",
            _ => self.name(),
        };
        tx.declare_namespace(prefix, uri)?;
        let platform = match self {
            Self::Operaton => Some("Operaton"),
            Self::Camunda7 => Some("Camunda Platform"),
            Self::Camunda8 => Some("Camunda Cloud"),
            _ => None,
        };
        if modeler_attribute(tx.model(), "executionPlatform") == platform {
            return Ok(());
        }
        let root = tx.model().root().handle();
        for modeler in [MODELER, OPERATON_MODELER] {
            let is_own = (modeler == OPERATON_MODELER) == (self == Self::Operaton);
            if is_own && platform.is_some() {
                tx.declare_namespace("modeler", modeler)?;
            }
            tx.set_attribute_in(root, modeler, "executionPlatform", platform.filter(|_| is_own))?;
            tx.set_attribute_in(root, modeler, "executionPlatformVersion", None)?;
        }
        Ok(())
    }

    /// Returns the version that a new file for this engine declares: one that has all that this crate writes.
    pub(crate) fn usual_version(self) -> Option<&'static str> {
        match self {
            Self::Camunda7 => Some("7.22.0"),
            Self::Camunda8 => Some("8.7.0"),
            _ => None,
        }
    }
}

/// Returns whether a namespace holds some engine's settings, as opposed to a modeler's or a user's data.
pub(crate) fn is_engine_namespace(uri: &str) -> bool {
    FOX.contains(&uri) || Engine::ALL.iter().any(|engine| engine.namespaces().contains(&uri))
}

fn is_declared(model: &Model, uri: &str) -> bool {
    model.root().declared_namespaces().any(|(_, declared)| declared == uri)
}

/// Returns the namespace in which a model names its platform, or would name it.
fn modeler_namespace(model: &Model) -> &'static str {
    if model.root().attribute_in(OPERATON_MODELER, "executionPlatform").is_some() { OPERATON_MODELER } else { MODELER }
}

fn modeler_attribute<'m>(model: &'m Model, name: &str) -> Option<&'m str> {
    model.root().attribute_in(modeler_namespace(model), name)
}

pub(crate) fn platform_version(model: &Model) -> Option<&str> {
    modeler_attribute(model, "executionPlatformVersion").filter(|version| !version.is_empty())
}

/// Returns whether a model's platform version is this one or later, or `None` if the model has no version.
pub(crate) fn is_at_least(model: &Model, version: [u32; 2]) -> Option<bool> {
    Some(platform_version(model)?.split('.').map_while(|number| number.parse::<u32>().ok()).ge(version))
}

pub(crate) fn set_platform_version(tx: &mut Transaction<'_>, version: Option<&str>) -> Result<(), ModelError> {
    tx.set_attribute_in(tx.model().root().handle(), modeler_namespace(tx.model()), "executionPlatformVersion", version)
}

/// Displays the engine's product name, such as "Camunda 8".
impl fmt::Display for Engine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Camunda7 => "Camunda 7",
            Self::Camunda8 => "Camunda 8",
            Self::Operaton => "Operaton",
            Self::Flowable => "Flowable",
            Self::Spiff => "SpiffWorkflow",
            Self::Jbpm => "jBPM",
        })
    }
}

/// Parses the [name](Engine::name) of one of the engines in [`Engine::CHECKED`].
impl FromStr for Engine {
    type Err = UnknownEngine;

    fn from_str(name: &str) -> Result<Self, UnknownEngine> {
        Self::CHECKED.iter().copied().find(|engine| engine.name() == name).ok_or_else(|| UnknownEngine(name.to_owned()))
    }
}

impl fmt::Display for UnknownEngine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = Engine::CHECKED.iter().map(|engine| engine.name()).collect();
        write!(out, "there is no engine `{}`; the engines are {}", self.0.escape_debug(), names.join(", "))
    }
}

impl std::error::Error for UnknownEngine {}
