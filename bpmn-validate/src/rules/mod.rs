//! A rule is one file here, one line in [`RULES`], a page under `docs/rules/` whose examples are tests, a row in
//! `docs/rules.md`, and a table of cases under `tests/fixtures/`.

mod ad_hoc_sub_process;
mod boundary_event;
mod compensation;
mod complex_gateway;
mod condition_on_default;
mod data_scope;
mod dead_end;
mod default_flow;
mod duplicate_flow;
mod duplicate_id;
mod empty_branch;
mod end_event_required;
mod event_based_gateway;
mod event_sub_process;
mod event_trigger;
mod flow_condition;
mod illegal_id;
mod implicit_join;
mod implicit_split;
mod incomplete_event;
mod label_required;
mod lane_member;
mod link_pair;
mod message_flow;
mod missing_condition;
mod missing_default;
mod mixed_gateway;
mod no_lane;
mod not_drawn;
mod overlapping_shapes;
mod schema_order;
mod sequence_flow;
mod single_plain_start;
mod single_trigger;
mod start_event_required;
mod superfluous_gateway;
mod superfluous_termination;
mod support;
mod timer_syntax;
mod unreachable;
mod unresolved_reference;
mod unused_definition;

use std::collections::BTreeSet;

use bpmn_ir::{Changes, Check, Element, Fix, Kind, Model, Problem, SequenceFlow, Severity};
use support::{Edit, Findings, Rule};

const RULES: &[Rule] = &[
    duplicate_id::RULE,
    illegal_id::RULE,
    unresolved_reference::RULE,
    event_trigger::RULE,
    sequence_flow::RULE,
    default_flow::RULE,
    flow_condition::RULE,
    event_based_gateway::RULE,
    boundary_event::RULE,
    event_sub_process::RULE,
    ad_hoc_sub_process::RULE,
    link_pair::RULE,
    timer_syntax::RULE,
    schema_order::RULE,
    compensation::RULE,
    message_flow::RULE,
    lane_member::RULE,
    data_scope::RULE,
    unreachable::RULE,
    dead_end::RULE,
    start_event_required::RULE,
    end_event_required::RULE,
    single_plain_start::RULE,
    incomplete_event::RULE,
    single_trigger::RULE,
    superfluous_termination::RULE,
    missing_default::RULE,
    missing_condition::RULE,
    condition_on_default::RULE,
    implicit_split::RULE,
    implicit_join::RULE,
    mixed_gateway::RULE,
    superfluous_gateway::RULE,
    complex_gateway::RULE,
    duplicate_flow::RULE,
    empty_branch::RULE,
    label_required::RULE,
    no_lane::RULE,
    unused_definition::RULE,
    not_drawn::RULE,
    overlapping_shapes::RULE,
];

/// A [`Check`] that applies the built-in lint rules. It reports errors for what cannot run or be opened, and warnings
/// for what is probably a mistake.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Rules {}

impl Rules {
    /// Creates a validator that applies all built-in BPMN lint rules, each with its default severity.
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns the names of the built-in BPMN lint rules, such as `duplicate-id`. Those that report errors come first.
    pub fn names() -> impl Iterator<Item = &'static str> {
        RULES.iter().map(|rule| rule.name)
    }
}

impl Check for Rules {
    fn check(&self, model: &Model) -> Vec<Problem> {
        model.resolve_references();
        let all: Vec<_> = model.root().descendants().filter(|element| element.kind() != Kind::Foreign).collect();
        let is_subject = |element: &Element<'_>| {
            (!element.kind().is_drawing() || element.kind() == Kind::Plane) && !is_in_choreography(*element)
        };
        let subjects: Vec<_> = all.iter().copied().filter(is_subject).collect();
        let findings = |rule: &Rule| run(rule, rule.check, if rule.covers_choreographies { &all } else { &subjects });
        RULES.iter().flat_map(findings).collect()
    }

    fn rules(&self) -> Vec<&str> {
        Self::names().collect()
    }

    fn check_changes(&self, model: &Model, changes: &Changes) -> Vec<Problem> {
        let edit = Edit::of(model, changes);
        let findings = |rule: &'static Rule| {
            let problems = run(rule, rule.check, &subjects(model, rule, (rule.suspects)(&edit))).into_iter();
            problems
                .map(|problem| if rule.only_blocks_edits { problem.with_severity(Severity::Error) } else { problem })
        };
        RULES.iter().flat_map(findings).collect()
    }

    fn recheck(&self, model: &Model, problems: &[Problem]) -> Vec<Problem> {
        let findings = |rule: &Rule| {
            let own = problems.iter().filter(|problem| problem.rule() == rule.name);
            let culprits =
                own.filter_map(|problem| model.get(problem.culprit())).filter(|culprit| !culprit.is_removed());
            run(rule, rule.recheck, &subjects(model, rule, culprits.flat_map(possible_reporters)))
        };
        RULES.iter().flat_map(findings).collect()
    }

    /// An edit of the flow has the connections of its scope followed by several rules, before and after.
    fn effort(&self, model: &Model) -> usize {
        let kinds = model.root().descendants().map(Element::kind);
        4 * kinds.filter(|&kind| kind.is_flow_node() || kind == Kind::SequenceFlow).count()
    }

    fn fixes(&self, model: &Model, problem: &Problem) -> Vec<Fix> {
        self.fixes_for_each(model, std::slice::from_ref(problem)).concat()
    }

    fn fixes_for_each(&self, model: &Model, problems: &[Problem]) -> Vec<Vec<Fix>> {
        let mut fixes = vec![Vec::new(); problems.len()];
        for rule in RULES {
            let own = problems.iter().enumerate().filter(|(_, problem)| problem.rule() == rule.name);
            let culprits = own.filter_map(|(at, problem)| Some((at, model.get(problem.culprit())?)));
            let (places, culprits): (Vec<_>, Vec<_>) = culprits.filter(|(_, culprit)| !culprit.is_removed()).unzip();
            for (at, candidates) in places.into_iter().zip(rule.fixes(&culprits)) {
                fixes[at] = candidates;
            }
        }
        fixes
    }
}

fn run(rule: &Rule, check: fn(Element<'_>, &mut Findings), elements: &[Element<'_>]) -> Vec<Problem> {
    let mut findings = Findings::of(rule);
    for &element in elements {
        check(element, &mut findings);
    }
    findings.problems
}

/// Returns the elements that a rule applies to, without duplicates.
fn subjects<'m>(model: &'m Model, rule: &Rule, elements: impl IntoIterator<Item = Element<'m>>) -> Vec<Element<'m>> {
    let handles: BTreeSet<_> = elements.into_iter().map(Element::handle).collect();
    let is_subject = |element: &Element<'_>| {
        !element.is_removed()
            && element.kind() != Kind::Foreign
            && (rule.covers_choreographies || !is_in_choreography(*element))
    };
    handles.into_iter().filter_map(|handle| model.get(handle)).filter(is_subject).collect()
}

/// Returns the elements whose check can report a problem at `culprit`.
fn possible_reporters(culprit: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    let source = culprit.cast().and_then(SequenceFlow::source).map(Element::from);
    let planes = culprit.shapes().filter_map(|shape| shape.parent());
    std::iter::once(culprit).chain(culprit.ancestors()).chain(source).chain(planes)
}

fn is_in_choreography(element: Element<'_>) -> bool {
    let mut around = std::iter::once(element).chain(element.ancestors());
    around.any(|outer| matches!(outer.kind(), Kind::Choreography | Kind::GlobalChoreographyTask))
}
