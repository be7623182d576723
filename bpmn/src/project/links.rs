//! The names by which a diagram is tied to other files and to code: what it defines, calls, throws and catches.

use std::borrow::Cow;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engines::{Engine, Settings};
use crate::ir::{Element, Event, Kind, Model};

/// A sort of name that diagrams share with each other or with code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SymbolKind {
    /// The id of a process, or of another element that can be called.
    Process,
    /// The id of a decision in a `.dmn` file.
    Decision,
    /// The id of a `.form` file.
    Form,
    /// The name of a message.
    Message,
    /// The name of a signal.
    Signal,
    /// The code of an error.
    ErrorCode,
    /// The job type or topic of a task or listener.
    JobType,
    /// The name of a process variable.
    Variable,
}

/// What an element does with a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "SymbolRole")]
#[non_exhaustive]
pub enum Role {
    /// It is the process, message, signal or error of that name.
    Defines,
    /// It calls the process, evaluates the decision, shows the form or creates the job.
    Uses,
    /// It throws or sends the message, signal or error.
    Throws,
    /// It waits for the message, signal or error.
    Catches,
    /// It has the variable in an expression or script.
    Reads,
    /// It sets the variable.
    Writes,
}

/// One use of a name.
pub(super) struct Link<'m> {
    pub(super) element: Element<'m>,
    pub(super) kind: SymbolKind,
    pub(super) name: Cow<'m, str>,
    pub(super) role: Role,
    /// The `targetNamespace` of the file that a prefixed reference means.
    pub(super) namespace: Option<&'m str>,
    pub(super) site: Site<'m>,
}

/// Where a name is written.
#[derive(Clone, Copy)]
pub(super) enum Site<'m> {
    Id,
    /// An attribute of the element, or of one of its parts.
    Attribute(Element<'m>, &'static str),
    /// The first argument of `bpmnError` in a header of a Camunda 8 connector.
    ErrorExpression(Element<'m>),
    /// The element's engine settings.
    Settings(Engine),
    /// A definition that the element refers to, which has a link of its own.
    Elsewhere,
}

impl Link<'_> {
    /// Whether the name is an expression, so that only the engine knows what it stands for.
    pub(super) fn is_computed(&self) -> bool {
        is_expression(&self.name)
    }
}

pub(super) fn is_expression(text: &str) -> bool {
    text.starts_with('=') || text.contains("${") || text.contains("#{")
}

/// The attributes under which engines name a message, signal or error without referring to its definition.
const BY_NAME: [(&str, SymbolKind); 3] =
    [("messageName", SymbolKind::Message), ("signalName", SymbolKind::Signal), ("errorCode", SymbolKind::ErrorCode)];

/// The elements that can have links: all but those inside another's settings, and the drawing.
pub(super) fn elements(model: &Model) -> impl Iterator<Item = Element<'_>> {
    let tops = model.root().children().filter(|top| top.kind() != Kind::Foreign && !top.kind().is_drawing());
    tops.flat_map(Element::descendants).filter(|element| {
        let kind = element.kind();
        kind.is_flow_node()
            || kind.is_artifact()
            || kind.is_data_reference()
            || matches!(kind, Kind::SequenceFlow | Kind::MessageFlow | Kind::Participant | Kind::Lane)
            || element.parent().is_some_and(|parent| parent.kind() == Kind::Definitions)
    })
}

/// The links of a model to processes, decisions, forms, messages, signals and errors.
pub(super) fn links(model: &Model) -> Vec<Link<'_>> {
    let (mut links, engine) = (Vec::new(), Engine::of(model));
    for element in elements(model).filter(|it| it.kind() != Kind::SequenceFlow && !it.kind().is_gateway()) {
        links.extend(call(element, engine));
        let mut add = |kind, name: Option<Cow<'_, str>>, role, site| {
            let name = name.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
            links.extend(name.map(|name| Link { element, kind, name: name.into(), role, namespace: None, site }));
        };
        if let Some((kind, attribute)) = naming(element.kind()) {
            let site = if attribute == "id" { Site::Id } else { Site::Attribute(element, attribute) };
            add(kind, element.attribute(attribute).map(Cow::from), Role::Defines, site);
        }
        let throws = matches!(element.kind(), Kind::SendTask | Kind::EndEvent | Kind::IntermediateThrowEvent);
        for definition in definitions(element) {
            if let Some((kind, attribute)) = naming(definition.kind()) {
                let role = if throws { Role::Throws } else { Role::Catches };
                let role = if element.kind() == Kind::MessageFlow { Role::Uses } else { role };
                add(kind, definition.attribute(attribute).map(Cow::from), role, Site::Elsewhere);
            }
        }
        let Some(engine) = engine else { continue };
        let settings: &[_] = match element.kind() {
            Kind::CallActivity if engine == Engine::Camunda8 => &[("called_process", SymbolKind::Process)],
            Kind::BusinessRuleTask | Kind::ServiceTask => &[("decision", SymbolKind::Decision)],
            Kind::UserTask | Kind::StartEvent => &[("form", SymbolKind::Form)],
            _ => &[],
        };
        for &(key, kind) in settings {
            add(kind, engine.text(element, key).map(Cow::from), Role::Uses, Site::Settings(engine));
        }
        let shows_form = matches!(element.kind(), Kind::UserTask | Kind::StartEvent);
        let key = shows_form.then(|| engine.text(element, "form_key")?.strip_prefix(DEPLOYED_FORM)).flatten();
        add(SymbolKind::Form, key.map(|path| file_name(path).into()), Role::Uses, Site::Elsewhere);
        for part in element.vendor_elements().filter(|_| engine == Engine::Camunda8).flat_map(Element::children) {
            let sends =
                || engine.text(element, "job_type").is_some_and(|job| job.starts_with("io.camunda:sendMessage"));
            if part.attribute("target") == Some("messageName") && sends() {
                add(
                    SymbolKind::Message,
                    part.attribute("source").map(Cow::from),
                    Role::Throws,
                    Site::Attribute(part, "source"),
                );
            }
            let expression = part.attribute("value").filter(|_| part.attribute("key") == Some("errorExpression"));
            for code in expression.into_iter().flat_map(thrown_codes) {
                add(SymbolKind::ErrorCode, Some(code.into()), Role::Throws, Site::ErrorExpression(part));
            }
        }
        for part in element.vendor_elements().filter(|part| engine.namespaces().contains(&part.namespace())) {
            if part.local_name() == "calledDecisionId" {
                add(SymbolKind::Decision, Some(part.text()), Role::Uses, Site::Elsewhere);
            }
            for (attribute, kind) in BY_NAME {
                add(kind, part.attribute(attribute).map(Cow::from), Role::Throws, Site::Attribute(part, attribute));
            }
        }
    }
    links
}

/// What a form key starts with if it names a file of the deployment.
const DEPLOYED_FORM: &str = "camunda-forms:deployment:";

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(super) const THROW: &str = "bpmnError(";

fn thrown_codes(expression: &str) -> impl Iterator<Item = &str> {
    expression.split(THROW).skip(1).filter_map(|arguments| arguments.trim_start().strip_prefix('"')?.split('"').next())
}

/// The sort of name that an element of this kind defines, and the attribute that has it.
fn naming(kind: Kind) -> Option<(SymbolKind, &'static str)> {
    match kind {
        Kind::Message => Some((SymbolKind::Message, "name")),
        Kind::Signal => Some((SymbolKind::Signal, "name")),
        Kind::Error => Some((SymbolKind::ErrorCode, "errorCode")),
        _ => (kind == Kind::Process || kind.name().starts_with("global")).then_some((SymbolKind::Process, "id")),
    }
}

/// The messages, signals and errors that an element refers to, itself or in its triggers and settings.
fn definitions(element: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    let triggers = element.cast::<Event<'_>>().into_iter().flat_map(Event::triggers).map(Element::from);
    let holders = std::iter::once(element).chain(triggers).chain(element.vendor_elements());
    let references = holders.flat_map(Element::references);
    let references = references.filter(|it| matches!(it.attribute(), Some("messageRef" | "signalRef" | "errorRef")));
    references.filter_map(|reference| reference.target())
}

/// BPMN's own reference to a process that may be in another file.
fn call(element: Element<'_>, engine: Option<Engine>) -> Option<Link<'_>> {
    let attribute = match element.kind() {
        Kind::CallActivity => "calledElement",
        Kind::Participant => "processRef",
        _ => return None,
    };
    let reference = element.references().find(|reference| reference.attribute() == Some(attribute))?;
    let namespace = reference.other_file();
    // Camunda 8 goes by its own setting, where there is one.
    let is_overridden = engine == Some(Engine::Camunda8) && Engine::Camunda8.text(element, "called_process").is_some();
    if is_overridden || attribute == "processRef" && namespace.is_none() {
        return None;
    }
    let is_declared = |prefix: &str| element.model().root().declared_namespaces().any(|(own, _)| own == prefix);
    let name = match reference.text().rsplit_once(':') {
        Some((prefix, name)) if namespace.is_some() || is_declared(prefix) => name,
        _ => reference.text(),
    };
    let site = Site::Attribute(element, attribute);
    Some(Link { element, kind: SymbolKind::Process, name: name.into(), role: Role::Uses, namespace, site })
}

/// The links of one sort. Job types and variables need all of each element's settings, which the others do not.
pub(super) fn links_of(model: &Model, kind: SymbolKind) -> Vec<Link<'_>> {
    let engine = Engine::of(model);
    let own = |element| -> Vec<(String, Role)> {
        let settings = engine.map(|engine| engine.settings(element)).unwrap_or_default();
        match kind {
            SymbolKind::JobType => job_types(&mut settings.clone()).map(|name| (name.clone(), Role::Uses)).collect(),
            _ => super::variables::of(element, &settings),
        }
    };
    if !matches!(kind, SymbolKind::JobType | SymbolKind::Variable) {
        return links(model).into_iter().filter(|link| link.kind == kind).collect();
    }
    // A pool shows the settings of its process.
    let holders = elements(model).filter(|element| element.kind() != Kind::Participant);
    let site = engine.map_or(Site::Elsewhere, Site::Settings);
    let link =
        |element, (name, role): (String, _)| Link { element, kind, name: name.into(), role, namespace: None, site };
    holders.flat_map(|element| own(element).into_iter().map(move |used| link(element, used))).collect()
}

/// The job types in an element's settings: its own, and those of its listeners.
pub(super) fn job_types(settings: &mut Settings) -> impl Iterator<Item = &mut String> {
    let listeners = settings.execution_listeners.iter_mut().chain(&mut settings.task_listeners).flatten();
    settings.job_type.iter_mut().chain(listeners.filter_map(|listener| listener.job_type.as_mut()))
}

impl fmt::Display for SymbolKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Process => "process",
            Self::Decision => "decision",
            Self::Form => "form",
            Self::Message => "message",
            Self::Signal => "signal",
            Self::ErrorCode => "error code",
            Self::JobType => "job type",
            Self::Variable => "variable",
        })
    }
}

impl fmt::Display for Role {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}
