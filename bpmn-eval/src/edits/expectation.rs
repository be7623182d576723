//! What an edited diagram must have in common with the reference result.

use std::collections::{BTreeMap, BTreeSet};

use bpmn_ir::{
    Activity, Element, Event, FlowNode, Gateway, Kind, Lane, LoopKind, MessageFlow, Model, Scope, SequenceFlow,
};

use super::labelled::{LabelledGame, Names};
use super::traces::difference;
use crate::words::{label, plain};

pub(super) struct Expectation<'m> {
    reference: &'m Model,
    /// The labels of the plain tasks that the reference adds. Any type of task will do for them.
    untyped: BTreeSet<String>,
    /// The labels of the reference's events. Others were made up where the request left it open.
    events: BTreeSet<String>,
    /// The labels of the reference's branches that the request quotes.
    branches: BTreeSet<String>,
    /// The labels of the reference's gateways that the request quotes.
    questions: BTreeSet<String>,
}

impl<'m> Expectation<'m> {
    pub(super) fn new(original: &Model, reference: &'m Model, request: &str) -> Self {
        let quoted = request.split(['"', '“', '”', '„', '«', '»']).skip(1).step_by(2).map(plain);
        let quoted: BTreeSet<_> = quoted.filter(|text| !text.is_empty()).collect();
        let earlier: BTreeSet<_> = original.all::<Activity>().map(label).collect();
        let tasks = reference.all::<Activity>().filter(|task| task.kind() == Kind::Task).map(label);
        Self {
            reference,
            untyped: tasks.filter(|label| !earlier.contains(label)).collect(),
            events: reference.all::<Event>().map(label).collect(),
            branches: reference.all::<SequenceFlow>().map(label).filter(|label| quoted.contains(label)).collect(),
            questions: reference.all::<Gateway>().map(label).filter(|label| quoted.contains(label)).collect(),
        }
    }

    /// Describes the first difference between `result` and the reference that counts, if there is one.
    pub(super) fn fault(&self, result: &Model) -> Option<String> {
        let (wanted, found) = (self.facts(self.reference), self.facts(result));
        let missing = wanted.difference(&found).next().map(|fact| format!("missing: {fact}"));
        let extra = found.difference(&wanted).next().map(|fact| format!("not asked for: {fact}"));
        let faults: Vec<_> = missing.into_iter().chain(extra).collect();
        if !faults.is_empty() {
            return Some(faults.join("; "));
        }
        let (wanted, found) = (self.games(self.reference), self.games(result));
        if !wanted.keys().eq(found.keys()) {
            return Some("its processes and sub-processes are not those of the reference".into());
        }
        wanted.values().zip(found.values()).find_map(|(wanted, found)| difference(wanted, found))
    }

    /// Lists in words what must match and does not show in traces.
    fn facts(&self, model: &Model) -> BTreeSet<String> {
        let mut facts = BTreeSet::new();
        for activity in model.all::<Activity>() {
            let name = label(activity);
            let is_untyped = activity.kind().is_task() && self.untyped.contains(&name);
            let kind = if is_untyped { Kind::Task } else { activity.kind() };
            let lane = activity.enclosing_lane().map(|lane| format!(" in lane \"{}\"", label(lane)));
            facts.insert(format!("{} \"{name}\"{}", kind.name(), lane.unwrap_or_default()));
            if activity.repetition().is_some_and(|repetition| repetition.loop_kind() != LoopKind::Standard) {
                facts.insert(format!("several instances of \"{name}\""));
            }
        }
        // The token game never compensates.
        let compensates = |event: &Event| event.host().and(event.trigger(Kind::CompensateEventDefinition)).is_some();
        facts.extend(model.all::<Event>().filter(compensates).filter_map(|event| self.node(*event)));
        facts.extend(model.pools().map(|pool| format!("pool \"{}\"", label(pool))));
        facts.extend(model.all::<Lane>().map(|lane| format!("lane \"{}\"", label(lane))));
        let messages = model.all::<MessageFlow>().filter_map(|flow| flow.source().zip(flow.target()));
        facts.extend(messages.map(|(from, to)| format!("message from \"{}\" to \"{}\"", label(from), label(to))));
        let questions = model.all::<Gateway>().map(label).filter(|label| self.questions.contains(label));
        facts.extend(questions.map(|label| format!("gateway \"{label}\"")));
        facts
    }

    /// Returns a game for each process and sub-process. Its key is the labels of the scope and of those around it, and
    /// its position among the scopes that have the same labels.
    fn games(&self, model: &Model) -> BTreeMap<(Vec<String>, usize), LabelledGame> {
        let name = |scope: Element<'_>| match scope.cast::<bpmn_ir::Process>() {
            Some(process) => process.pool().map(label).unwrap_or_default(),
            None => label(scope),
        };
        let mut games = BTreeMap::<(Vec<String>, usize), LabelledGame>::new();
        for scope in model.all::<Scope>().filter(|scope| scope.nodes().next().is_some()) {
            let around = scope.ancestors().filter(|outer| outer.kind().is_scope());
            let path: Vec<_> = [scope.element()].into_iter().chain(around).map(name).collect();
            let rank = games.keys().filter(|(other, _)| *other == path).count();
            games.insert((path, rank), LabelledGame::of(scope, self));
        }
        games
    }
}

impl Names for Expectation<'_> {
    fn node(&self, node: FlowNode<'_>) -> Option<String> {
        let Some(event) = node.cast::<Event>() else {
            return (!node.kind().is_gateway()).then(|| format!("\"{}\"", label(node)));
        };
        let triggers = event.triggers().map(|trigger| trigger.kind().name().trim_end_matches("EventDefinition"));
        let trigger = triggers.collect::<BTreeSet<_>>().into_iter().map(|name| format!("{name} ")).collect::<String>();
        if let Some(host) = event.host() {
            let manner = if event.is_interrupting() { "interrupting" } else { "non-interrupting" };
            return Some(format!("{manner} {trigger}event on \"{}\"", label(host)));
        }
        let name = Some(label(event)).filter(|name| self.events.contains(name)).unwrap_or_default();
        let is_silent = event.trigger(Kind::LinkEventDefinition).is_some() || trigger.is_empty() && name.is_empty();
        (!is_silent).then(|| format!("{trigger}event \"{name}\""))
    }

    fn flow(&self, flow: SequenceFlow<'_>) -> Option<String> {
        self.branches.get(&label(flow)).map(|name| format!("branch \"{name}\""))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Judges one body of a process against another, for a request that quotes the branch "rush".
    fn fault(reference: &str, result: &str) -> Option<String> {
        let [reference, result] = [reference, result].map(|body| {
            let root = "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'>";
            bpmn_xml::read_str(&format!("{root}<process>{body}</process></definitions>")).unwrap()
        });
        Expectation::new(&reference, &reference, "\"rush\"").fault(&result)
    }

    #[test]
    fn an_inclusive_join_waits_for_a_token_on_a_quoted_branch() {
        let parallel = "<parallelGateway id='split'/><task id='a' name='A'/><parallelGateway id='join'/>
            <task id='b' name='B'/><sequenceFlow name='rush' sourceRef='split' targetRef='a'/>
            <sequenceFlow sourceRef='a' targetRef='join'/><sequenceFlow sourceRef='split' targetRef='join'/>
            <sequenceFlow sourceRef='join' targetRef='b'/>";
        let joined_by = |kind: &str| parallel.replace("parallelGateway id='join'", &format!("{kind} id='join'"));
        assert_eq!(fault(parallel, &joined_by("inclusiveGateway")), None);
        let too_early = r#""b" should not be able to follow the start"#;
        assert_eq!(fault(parallel, &joined_by("exclusiveGateway")).as_deref(), Some(too_early));
    }

    #[test]
    fn a_compensation_event_counts_although_it_never_fires() {
        let task = "<task id='a' name='A'/>";
        let compensated =
            format!("{task}<boundaryEvent attachedToRef='a'><compensateEventDefinition/></boundaryEvent>");
        let missing = r#"missing: interrupting compensate event on "a""#;
        assert_eq!(fault(&compensated, task).as_deref(), Some(missing));
    }
}
