//! What can be wrong with a collaboration.

use bpmn_ir::{Element, Fix, FlowNode, MessageFlow, Model};
use serde_json::json;

use super::{Finding, error, guess, make_ordinary, update, warning};
use crate::agent::agent_lanes;
use crate::paths::{can_collaborate, join_of, splits_of};
use crate::team::{Team, is_request, message_flows, request_of, wait_for};
use crate::words::either;
use crate::{AgenticElement, Mode, Profile, Strategy, xml};

/// The splits without a merge, the merges without a split, and the same for messages.
pub(super) fn unpaired<'m>(model: &'m Model, hosts: &[Element<'m>], teams: &[Team<'m>]) -> Vec<Finding> {
    let is_paired = |host: Element<'m>| teams.iter().any(|team| team.opening == host || team.closing == host);
    let gateways = hosts.iter().filter(|host| can_collaborate(host.kind()) && !is_paired(**host));
    let flows = message_flows(model);
    let messages = flows.iter().filter_map(|&flow| unanswered(flow, &flows));
    gateways.filter_map(|host| lone_gateway(host.cast()?)).chain(messages).collect()
}

fn has_fault(element: Element<'_>, key: &str) -> bool {
    xml::faults(element).any(|(field, _)| field.key == key)
}

fn lone_gateway(gateway: FlowNode<'_>) -> Option<Finding> {
    let (element, profile) = (gateway.element(), gateway.profile()?);
    let (splits, joins) = (gateway.outgoing().len() > 1, gateway.incoming().len() > 1);
    let split = splits_of(gateway).next();
    let partner = if splits && !profile.merges() { gateway.meeting_point() } else { split };
    // If the matching gateway is agentic but of the wrong kind or direction, it gets the finding instead.
    let is_amiss = |partner: FlowNode<'_>| {
        partner.profile().is_some_and(|other| !can_collaborate(partner.kind()) || other.merges() == profile.merges())
    };
    match (profile.merges(), splits, joins) {
        _ if has_fault(element, "merges") => None,
        (true, true, false) | (false, false, true) => {
            let (is, does) = if splits { ("merging", "splits") } else { ("diverging", "joins") };
            let turn =
                guess(format!("turn {gateway} round"), element, json!({"merges": joins})).with_consent_needed(false);
            let message = format!("{gateway} is marked as {is}, but {does} the flow");
            Some((error("agentic-pair", element, message, format!("set `merges` to {joins}")), vec![turn]))
        }
        _ if partner.is_some_and(is_amiss) => None,
        (true, ..) => Some(merge_without_split(gateway, &profile, split)),
        (false, ..) => Some(split_without_merge(gateway, &profile)),
    }
}

fn merge_without_split(merge: FlowNode<'_>, profile: &Profile, split: Option<FlowNode<'_>>) -> Finding {
    let mode = profile.mode.or(profile.strategy.map(Strategy::mode)).unwrap_or(Mode::Voting);
    let open = split
        .map(|it| guess(format!("start {mode} collaboration at {it}"), it.element(), json!({"collaboration": mode})));
    let message = format!("{merge} merges the results of agents, but no agentic split leads to it");
    let problem = error("agentic-pair", merge.element(), message, "give the split a `collaboration`");
    (problem, open.into_iter().chain([make_ordinary(merge.element())]).collect())
}

fn split_without_merge(split: FlowNode<'_>, profile: &Profile) -> Finding {
    let strategies = profile.mode.unwrap_or(Mode::Voting).strategies();
    let mut fixes = Vec::new();
    let hint = if let Some(join) = join_of(split) {
        for strategy in strategies {
            let merge = json!({"merges": true, "strategy": strategy});
            fixes.push(guess(format!("merge by {strategy} at {join}"), join.element(), merge));
        }
        format!("give {join} a `strategy`: {}", either(strategies))
    } else {
        format!("join two or more branches in a gateway of its own kind, with a `strategy`: {}", either(strategies))
    };
    fixes.push(make_ordinary(split.element()));
    let message = format!("{split} starts a collaboration that nothing merges");
    (error("agentic-pair", split.element(), message, hint), fixes)
}

fn unanswered<'m>(flow: MessageFlow<'m>, flows: &[MessageFlow<'m>]) -> Option<Finding> {
    let (message, hint) = if is_request(flow, flows) {
        if flows.iter().any(|&reply| wait_for(flow, reply).is_some() && !is_request(reply, flows)) {
            return None;
        }
        (format!("{flow} starts a collaboration that nothing merges"), "give the message flow back a `strategy`")
    } else if request_of(flow, flows).is_none() {
        (
            format!("{flow} merges the results of agents that nothing asked"),
            "give the message flow to them a `collaboration`",
        )
    } else if flow.target().is_some_and(|target| !target.kind().is_flow_node()) {
        (format!("{flow} merges results at the border of a pool"), "let it end at a task or an event")
    } else {
        return None;
    };
    Some((error("agentic-pair", flow.element(), message, hint), vec![make_ordinary(flow.element())]))
}

pub(super) fn check(team: &Team<'_>) -> Vec<Finding> {
    if [team.opening, team.closing].iter().any(|&end| has_fault(end, "collaboration") || has_fault(end, "strategy")) {
        return Vec::new();
    }
    if let Some(finding) = unfit(team) {
        return vec![finding];
    }
    if team.governance.is_some() {
        return [two_modes(team), lone_agent(team)].into_iter().flatten().collect();
    }
    [leaderless(team), two_modes(team), lone_agent(team).or_else(|| tie(team))].into_iter().flatten().collect()
}

/// The fixes that give a team each other strategy of its mode.
fn other_strategies(team: &Team<'_>) -> impl Iterator<Item = Fix> {
    let others = team.mode.strategies().iter().filter(|&&other| other != team.strategy);
    others.map(|other| {
        let mut fix = guess(format!("merge by {other}"), team.closing, json!({"strategy": other}));
        for reply in team.replies.iter().skip(1) {
            fix = fix.with_operation("update_element", update(reply.element(), json!({"strategy": other})));
        }
        fix
    })
}

fn unfit(team: &Team<'_>) -> Option<Finding> {
    let Team { opening, closing, mode, strategy, .. } = *team;
    let dissenter =
        team.replies.iter().find(|reply| reply.profile().and_then(|it| it.strategy).is_some_and(|it| it != strategy));
    if let Some(other) = dissenter {
        let message = format!("{other} has another strategy than {closing}, whose results it is merged with");
        let fix = guess(format!("merge by {strategy}"), other.element(), json!({"strategy": strategy}));
        return Some((error("agentic-strategy", other.element(), message, "give them the same one"), vec![fix]));
    }
    let message =
        format!("{closing} merges by {strategy}, which does not fit the {mode} collaboration that {opening} starts");
    let problem =
        error("agentic-strategy", closing, message, format!("use {}", either(mode.strategies()))).with_related(opening);
    let other_mode = guess(
        format!("make it a {} collaboration", strategy.mode()),
        opening,
        json!({"collaboration": strategy.mode()}),
    );
    (!mode.strategies().contains(&strategy)).then(|| (problem, other_strategies(team).chain([other_mode]).collect()))
}

fn leaderless(team: &Team<'_>) -> Option<Finding> {
    if team.strategy != Strategy::LeaderDriven || team.leader.is_some() || team.is_hidden() {
        return None;
    }
    let process = team.parts.iter().find_map(|part| part.nodes.first()?.process());
    let promotions = process
        .into_iter()
        .flat_map(agent_lanes)
        .map(|lane| guess(format!("make {lane} the manager"), lane.element(), json!({"role": "manager"})));
    let message = format!("{} is leader-driven, but no agent there is a manager", team.closing);
    let problem = error("agentic-manager", team.closing, message, "give an agentic lane the role `manager`");
    Some((problem, promotions.chain(other_strategies(team)).collect()))
}

fn two_modes(team: &Team<'_>) -> Option<Finding> {
    // A message flow back is written before its partner is known, and then names the mode of its strategy.
    let is_implied = |mode| !team.replies.is_empty() && mode == team.strategy.mode();
    let repeated = team.closing.profile()?.mode.filter(|&mode| mode != team.mode && !is_implied(mode))?;
    let message = format!(
        "{} says {repeated}, but {} starts a {} collaboration, and that counts",
        team.closing, team.opening, team.mode
    );
    let fix = guess(format!("say {} at both", team.mode), team.closing, json!({"collaboration": team.mode}));
    Some((warning("agentic-mode", team.closing, message, "give both the same mode"), vec![fix]))
}

fn lone_agent(team: &Team<'_>) -> Option<Finding> {
    let message = format!("fewer than two results of agents come to {}, so there is little to merge", team.closing);
    let problem = warning("agentic-lone-agent", team.closing, message, "put an agent's task on each branch");
    (team.proposers() < 2 && !team.is_hidden()).then_some((problem, Vec::new()))
}

fn tie(team: &Team<'_>) -> Option<Finding> {
    let voters = team.proposers();
    let is_vote = Mode::Voting.strategies().contains(&team.strategy);
    let message = format!("{voters} agents vote at {}, so the vote can tie", team.closing);
    let problem =
        warning("agentic-tie", team.closing, message, "add an agent, or say how ties are broken when you compile");
    (is_vote && voters.is_multiple_of(2) && !team.is_hidden()).then_some((problem, Vec::new()))
}
