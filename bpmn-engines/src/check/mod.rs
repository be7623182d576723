//! What an engine would refuse to deploy, and what it would deploy and then ignore or fail on.

mod camunda7;
mod camunda8;
mod events;
mod findings;
mod flowable;
mod juel_engines;
mod schema;
mod support;

use std::collections::BTreeSet;

use bpmn_ir::{Changes, Check, Element, Fix, FlowNode, Handle, Kind, Model, Problem, Severity};
pub(crate) use findings::{Finding, Remedy};
use findings::{Findings, Rule};

use crate::{Engine, Engines, Part};

impl Engines {
    /// Returns the engine to check a model for. An inferred one counts only if it would deploy a process.
    fn checked_engine(self, model: &Model) -> Option<Engine> {
        let inferred = || {
            Engine::of(model).filter(|&engine| model.processes().any(|it| support::is_deployed(engine, it.element())))
        };
        self.named.or_else(inferred).filter(|engine| Engine::CHECKED.contains(engine))
    }

    fn findings<'m>(self, model: &'m Model, subjects: impl IntoIterator<Item = Element<'m>>) -> Vec<Finding<'m>> {
        let Some(engine) = self.checked_engine(model) else { return Vec::new() };
        let mut findings = Findings::new(engine);
        for subject in subjects {
            // Without a named engine, the general rules report these faults as errors already.
            if self.named.is_some() {
                schema::check(subject, &mut findings);
            } else if subject.references().any(|reference| reference.target().is_none()) {
                continue;
            }
            check_element(subject, &mut findings);
        }
        findings.into_list()
    }

    fn problems<'m>(self, model: &'m Model, subjects: impl IntoIterator<Item = Element<'m>>) -> Vec<Problem> {
        let refusal = if self.named.is_some() { Severity::Error } else { Severity::Warning };
        let findings = self.findings(model, subjects);
        let own = findings.iter().filter(|finding| !finding.is_general || self.takes_over(finding));
        own.map(|finding| finding.to_problem(refusal)).collect()
    }

    /// Returns whether a finding stands in for that of a general rule. Only a named engine's refusal says more.
    fn takes_over(self, finding: &Finding<'_>) -> bool {
        finding.is_general && finding.is_refused && self.named.is_some()
    }

    /// Returns whether this check reports a timer's unreadable `time`, so that the general rule need not.
    pub(crate) fn reports_time(self, time: Element<'_>) -> bool {
        self.findings(time.model(), [owner(time)]).iter().any(|finding| self.takes_over(finding))
    }
}

/// Returns what `engine` refuses in a model, and the settings that it needs to run it.
pub(crate) fn obstacles(engine: Engine, model: &Model) -> Vec<Finding<'_>> {
    let mut findings = Engines::named(engine).findings(model, model.root().descendants());
    findings.retain(|finding| finding.is_refused || finding.rule == Rule::MissingSetting);
    findings
}

impl Check for Engines {
    fn check(&self, model: &Model) -> Vec<Problem> {
        self.problems(model, model.root().descendants())
    }

    fn rules(&self) -> Vec<&str> {
        Rule::ALL.iter().map(|rule| rule.name()).collect()
    }

    fn check_changes(&self, model: &Model, changes: &Changes) -> Vec<Problem> {
        let Some(engine) = self.checked_engine(model) else { return Vec::new() };
        if self.named.is_none() && engine.may_be_new(model, changes) {
            return self.check(model);
        }
        let changed = changes.iter().filter_map(|change| Some((change, model.get(change.handle())?)));
        let mut suspects = BTreeSet::new();
        for (change, element) in changed.filter(|(_, element)| !element.kind().is_drawing()) {
            let owner = owner(element);
            match owner.kind() {
                // These decide whether and for which engine everything else is checked.
                Kind::Definitions if owner == element => return self.check(model),
                Kind::Process if change.attribute() == Some("isExecutable") => return self.check(model),
                _ if change.attribute() == Some("name") && owner.kind().is_flow_node() => {
                    _ = suspects.insert(element.handle())
                }
                _ => suspects.extend(neighbours(owner).chain([element]).map(Element::handle)),
            }
        }
        suspects.extend(changes.released(model).into_iter().map(Element::handle));
        self.problems(model, present(model, suspects))
    }

    fn recheck(&self, model: &Model, problems: &[Problem]) -> Vec<Problem> {
        let culprits = problems.iter().filter_map(|problem| model.get(problem.culprit()));
        self.problems(model, present(model, culprits.flat_map(reporters).map(Element::handle).collect()))
    }

    fn fixes(&self, model: &Model, problem: &Problem) -> Vec<Fix> {
        let Some(culprit) = model.get(problem.culprit()).filter(|culprit| !culprit.is_removed()) else {
            return Vec::new();
        };
        let mut findings = self.findings(model, reporters(culprit));
        findings.retain(|finding| finding.culprit == culprit && finding.rule.name() == problem.rule());
        findings::fix_for(&findings).into_iter().collect()
    }
}

fn present(model: &Model, handles: BTreeSet<Handle>) -> impl Iterator<Item = Element<'_>> {
    handles.into_iter().filter_map(|handle| model.get(handle)).filter(|element| !element.is_removed())
}

/// Returns the flow node, flow or root element that an element is, or is a part of.
pub(crate) fn owner(element: Element<'_>) -> Element<'_> {
    let is_owner = |it: &Element<'_>| {
        let is_top = it.parent().is_none_or(|parent| parent.kind() == Kind::Definitions);
        is_top || it.kind().is_flow_node() || matches!(it.kind(), Kind::SequenceFlow | Kind::Association)
    };
    std::iter::once(element).chain(element.ancestors()).find(is_owner).unwrap_or(element)
}

/// Iterates over the elements whose check can report a problem at `culprit`.
fn reporters(culprit: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    std::iter::once(culprit).chain(culprit.ancestors())
}

/// Iterates over the elements whose problems can depend on `element`, itself included.
fn neighbours(element: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    let named = element.references().filter_map(|reference| reference.target());
    let naming = element.referrers().map(|reference| owner(reference.holder()));
    let near: Vec<_> = named.chain(naming).chain([element]).collect();
    let flows = near.iter().filter_map(|it| it.cast()).flat_map(FlowNode::outgoing).map(Element::from);
    let ends = near.iter().filter_map(|it| it.ends()).flat_map(<[_; 2]>::from);
    let flows_and_ends: Vec<_> = flows.chain(ends).collect();
    near.into_iter().chain(flows_and_ends).chain(element.parent())
}

fn check_element<'m>(element: Element<'m>, findings: &mut Findings<'m>) {
    let (engine, kind) = (findings.engine, element.kind());
    let is_checked = kind.is_flow_node()
        || kind.is_drawing()
        || matches!(
            kind,
            Kind::Definitions | Kind::Process | Kind::SequenceFlow | Kind::Association | Kind::DataObject
        );
    if !is_checked || !support::is_deployed(engine, element) {
        return;
    }
    if kind == Kind::Process && element.id().is_none() {
        findings.refuse(Rule::MissingSetting, element, "it has no id");
    }
    events::check(element, findings);
    match engine {
        Engine::Camunda8 => camunda8::check(element, findings),
        Engine::Flowable => flowable::check(element, findings),
        _ => camunda7::check(element, findings),
    }
    if kind.is_flow_node() {
        check_misplaced(element, findings);
        check_overridden(element, findings);
    }
}

/// Reports settings that the engine passes over because of another setting.
fn check_overridden<'m>(node: Element<'m>, findings: &mut Findings<'m>) {
    let engine = findings.engine;
    let has = |key: &&str| engine.text(node, key).is_some();
    let ways: Vec<_> = ["job_type", "class", "delegate", "expression"].into_iter().filter(has).collect();
    if ways.len() > 1 {
        findings.warn(Rule::InvalidSetting, node, format!("only one of its `{}` is used", ways.join("` and `")));
    }
    for (key, binding) in [("version", "version"), ("version_tag", "versionTag")] {
        if has(&key) && engine.text(node, "binding") != Some(binding) {
            let cause = format!("its `{key}` counts only with the binding `{binding}`");
            let finding = findings.report(engine == Engine::Camunda8, Rule::InvalidSetting, node, cause);
            finding.set(serde_json::json!({"engine": {"binding": binding}}));
        }
    }
}

/// Reports settings that the engine reads only from other kinds of element.
fn check_misplaced<'m>(node: Element<'m>, findings: &mut Findings<'m>) {
    let engine = findings.engine;
    let is_own = |namespace: &str| engine.namespaces().contains(&namespace);
    let attributes = node.attributes().filter(|it| it.namespace().is_some_and(is_own)).map(|it| it.name());
    let elements = node.vendor_elements().filter(|it| is_own(it.namespace())).map(Element::local_name);
    let misplaced: Vec<_> = attributes.chain(elements).filter(|name| engine.is_misplaced(node, name)).collect();
    let Some(&first) = misplaced.first() else { return };
    let removal: serde_json::Value = misplaced.iter().map(|&name| (name, ())).collect();
    let place = match engine.part_for(node, first) {
        Some(Part::Loop) => "belongs on its loop",
        Some(Part::EventDefinition) => "belongs on its event definition",
        Some(Part::EventReference) => "belongs on its message or error",
        _ => "is not read from this type of element",
    };
    let finding = findings.warn(Rule::MisplacedSetting, node, format!("its `{first}` {place}"));
    finding.set(serde_json::json!({"engine": {"other": removal}}));
}
