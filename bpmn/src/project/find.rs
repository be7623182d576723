//! Searching the diagrams of a project.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::links::{elements, links_of};
use super::{Project, Role, SymbolKind};
use crate::api::{Error, ErrorKind};
use crate::engines::{Engine, Engines};
use crate::ir::syntax::{Namespace, Vocabulary};
use crate::ir::text::{folded, one_line};
use crate::ir::{Element, Extension, FlowNode, Kind, Lane, Model, Position, json};

/// Which elements to find. An element must fit all that is set.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct Query {
    /// A BPMN type such as `userTask`, or `task`, `activity`, `event`, `gateway` or `pool` for all of that sort.
    #[serde(rename = "type")]
    kind: Option<String>,
    /// A part of the label, in any case.
    label: Option<String>,
    /// The label or id of a lane that the element is in.
    lane: Option<String>,
    /// An engine setting that the element has, as `KEY` or `KEY=VALUE`.
    setting: Option<String>,
    /// A name that the element defines or uses.
    symbol: Option<Symbol>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
struct Symbol {
    kind: SymbolKind,
    name: String,
}

/// An element that fits a [`Query`]. It displays as a line that starts with its file and position.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Found {
    file: String,
    /// What operations know the element by: its id, or a short name if that is missing or not unique.
    id: Option<String>,
    #[serde(rename = "type")]
    kind: &'static str,
    label: Option<String>,
    lane: Option<String>,
    /// What the element does with the name that was asked for.
    roles: Vec<Role>,
    #[serde(flatten)]
    position: Option<Position>,
    #[serde(skip)]
    name: String,
}

impl Query {
    /// Creates a query that every element fits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks for a BPMN type such as `userTask`, or for each `task`, `activity`, `event`, `gateway` or `pool`.
    pub fn with_type(self, name: impl Into<String>) -> Self {
        Self { kind: Some(name.into()), ..self }
    }

    /// Asks for a label that contains this text, whatever its case and spacing.
    pub fn with_label(self, part: impl Into<String>) -> Self {
        Self { label: Some(part.into()), ..self }
    }

    /// Asks for the nodes in the lane with this label or id, including those in its inner lanes and sub-processes.
    pub fn with_lane(self, lane: impl Into<String>) -> Self {
        Self { lane: Some(lane.into()), ..self }
    }

    /// Asks for an engine setting by its plain name, as `assignee` or `assignee=maria`. In a list, any text may be the value.
    pub fn with_setting(self, setting: impl Into<String>) -> Self {
        Self { setting: Some(setting.into()), ..self }
    }

    /// Asks for the elements that define or use a name.
    pub fn with_symbol(self, kind: SymbolKind, name: impl Into<String>) -> Self {
        Self { symbol: Some(Symbol { kind, name: name.into() }), ..self }
    }

    /// Returns the elements of one diagram that fit, in the order of the file.
    ///
    /// # Errors
    /// If the query names a type or a setting that does not exist.
    pub fn find(&self, file: &str, model: &Model) -> Result<Vec<Found>, Error> {
        let is_type = self.type_test()?;
        let setting =
            self.setting.as_deref().map(|it| it.split_once('=').map_or((it, None), |(key, value)| (key, Some(value))));
        if let Some((key, _)) = setting {
            let keys: Vec<_> = Engines::new().schema()["properties"]
                .as_object()
                .into_iter()
                .flatten()
                .map(|it| it.0.clone())
                .collect();
            json::decode::<String>(&key.into(), &json!({"enum": keys}))?;
        }
        let engine = Engine::of(model);
        let has_setting = |element, (key, value): (&str, Option<&str>)| {
            engine.is_some_and(|engine| {
                json!(engine.settings(element)).get(key).is_some_and(|it| value.is_none_or(|value| holds(it, value)))
            })
        };
        let is_lane =
            |lane: Lane<'_>, name: &str| lane.id() == Some(name) || lane.label().map(folded) == Some(folded(name));
        let mut links = self.symbol.as_ref().map(|symbol| links_of(model, symbol.kind)).unwrap_or_default();
        links.retain(|link| self.symbol.as_ref().is_some_and(|symbol| link.name == symbol.name));

        let mut found = Vec::new();
        for element in elements(model).filter(|element| is_type(element.kind())) {
            let mut roles: Vec<_> = links.iter().filter(|link| link.element == element).map(|link| link.role).collect();
            roles.dedup();
            if (self.symbol.is_none() || !roles.is_empty())
                && self
                    .label
                    .as_ref()
                    .is_none_or(|part| element.label().is_some_and(|it| folded(it).contains(&folded(part))))
                && self.lane.as_ref().is_none_or(|name| lanes(element).any(|lane| is_lane(lane, name)))
                && setting.is_none_or(|setting| has_setting(element, setting))
            {
                found.push(Found {
                    file: file.to_owned(),
                    id: element.address().map(Into::into),
                    kind: element.kind().name(),
                    label: element.label().map(str::to_owned),
                    lane: lanes(element).find_map(|lane| lane.label()).map(one_line),
                    roles,
                    position: element.position(),
                    name: element.to_string(),
                });
            }
        }
        Ok(found)
    }

    fn type_test(&self) -> Result<Box<dyn Fn(Kind) -> bool>, Error> {
        Ok(match self.kind.as_deref() {
            None => Box::new(|_| true),
            Some("task") => Box::new(Kind::is_task),
            Some("activity") => Box::new(Kind::is_activity),
            Some("event") => Box::new(Kind::is_event),
            Some("gateway") => Box::new(Kind::is_gateway),
            Some("pool") => Box::new(|kind| kind == Kind::Participant),
            Some(name) => match Vocabulary::kind(Namespace::MODEL, name) {
                Kind::Foreign => {
                    let cause = format!(
                        "`{name}` is no type; give one such as `userTask`, or `task`, `activity`, `event`, `gateway` or `pool`"
                    );
                    return Err(Error::new(ErrorKind::Malformed, cause));
                }
                wanted => Box::new(move |kind| kind == wanted),
            },
        })
    }
}

/// The lanes around an element, from the inside out.
pub(super) fn lanes(element: Element<'_>) -> impl Iterator<Item = Lane<'_>> {
    let nodes = std::iter::once(element).chain(element.ancestors()).filter_map(Element::cast::<FlowNode<'_>>);
    nodes.flat_map(|node| std::iter::successors(node.lane(), |lane| lane.outer_lane()))
}

fn holds(setting: &Value, wanted: &str) -> bool {
    match setting {
        Value::Array(items) => items.iter().any(|item| holds(item, wanted)),
        Value::Object(fields) => fields.values().any(|field| holds(field, wanted)),
        Value::String(text) => text == wanted,
        other => wanted.parse::<Value>().is_ok_and(|wanted| wanted == *other),
    }
}

impl Project {
    /// Returns the elements that fit a query, in the order of the files.
    ///
    /// # Errors
    /// As for [`Query::find`].
    pub fn find(&self, query: &Query) -> Result<Vec<Found>, Error> {
        let found = self.diagrams().map(|(file, model)| query.find(file, model));
        Ok(found.collect::<Result<Vec<_>, _>>()?.concat())
    }
}

impl Found {
    /// Returns the name of the element's file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Returns what operations know the element by: its id, or a short name if that is missing or not unique.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// Returns what the element does with the name that the query asked for.
    pub fn roles(&self) -> &[Role] {
        &self.roles
    }
}

impl fmt::Display for Found {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let position = self.position.map(|at| format!(":{}:{}", at.line(), at.column())).unwrap_or_default();
        write!(out, "{}{position}: {}", self.file, self.name)?;
        if let Some(lane) = &self.lane {
            write!(out, " in lane \"{lane}\"")?;
        }
        match self.roles.iter().map(Role::to_string).collect::<Vec<_>>().join(" and ") {
            roles if roles.is_empty() => Ok(()),
            roles => write!(out, " {roles} it"),
        }
    }
}
