//! Binds a governance text to a diagram: picks the policy of a merge, and finds the lane of each participant.

use bpmn_ir::{Element, Handle, Lane};

use super::names::HOSTING_NAMES;
use super::syntax::{Body, Definition, Link, Name, Participant, Single};
use super::{Governance, GovernanceError, Parsed};
use crate::policy::{Phases, Policy, Round, Voter};
use crate::{Agent, AgenticElement, Role};

/// The most votes that one decision may take, counting each default, fallback and phase.
const MOST_ROUNDS: usize = 32;

/// A policy that a merge can run.
pub(crate) struct Bound {
    pub(crate) policy: Policy,
    /// The lane of each person who votes, by the person's name.
    #[cfg_attr(not(feature = "compile"), expect(dead_code, reason = "only the compiler gives people tasks"))]
    pub(crate) people: Vec<(String, Handle)>,
    /// What the text says and the merge does not act on, in the order of the lines.
    pub(crate) ignored: Vec<GovernanceError>,
}

pub(crate) fn bind(text: &str, merge: Element<'_>) -> Parsed<Bound> {
    let governance = Governance::parse(text)?;
    let ignored = governance.ignored().to_vec();
    let mut binder =
        Binder { governance: &governance, lanes: named_lanes(merge), rounds: 0, people: Vec::new(), ignored };
    let policy = binder.policy(deciding(&governance, merge)?)?;
    binder.ignored.sort_by_key(GovernanceError::line);
    binder.ignored.dedup();
    Ok(Bound { policy, people: binder.people, ignored: binder.ignored })
}

/// Spells a label as the authors' editor does in a policy.
fn identifier(label: &str) -> String {
    let name = label.trim().replace(|letter: char| !letter.is_ascii_alphanumeric() && !"_/-".contains(letter), "_");
    if name.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_') {
        name
    } else {
        format!("_{name}")
    }
}

/// Returns the names that a policy may use for an element.
fn names_of(element: Element<'_>) -> Vec<String> {
    let spellings = |label: &str| [identifier(label), label.split_whitespace().collect::<Vec<_>>().join("_")];
    element.label().into_iter().flat_map(spellings).chain(element.id().map(str::to_owned)).collect()
}

/// Of lanes with the same label, the second is also `NAME_2`, and so on.
fn named_lanes(merge: Element<'_>) -> Vec<(Lane<'_>, Vec<String>)> {
    let mut lanes: Vec<(Lane<'_>, Vec<String>)> = Vec::new();
    for lane in merge.model().all::<Lane<'_>>() {
        let mut names = names_of(lane.element());
        let twins =
            lanes.iter().filter(|(other, _)| other.label().map(identifier) == lane.label().map(identifier)).count();
        match lane.label() {
            Some(label) if twins > 0 => names.push(format!("{}_{}", identifier(label), twins + 1)),
            None => names
                .extend(lane.id().map(|id| identifier(&format!("Agent_{}", id.chars().take(8).collect::<String>())))),
            Some(_) => {}
        }
        lanes.push((lane, names));
    }
    lanes
}

/// Returns the only policy that no other refers to, or else the one whose scope is named after the merge.
fn deciding<'g>(governance: &'g Governance, merge: Element<'_>) -> Parsed<&'g Definition> {
    let (mut roots, names): (Vec<_>, _) = (governance.roots().collect(), names_of(merge));
    let line = roots.get(1).map_or(1, |policy| policy.name.line);
    if roots.len() > 1 {
        roots.retain(|policy| policy.scope.as_ref().is_some_and(|scope| names.contains(&scope.text)));
    }
    match roots[..] {
        [only] => Ok(only),
        _ => {
            let scope = names.first().map_or("the merge's label".to_owned(), |name| format!("`{name}`"));
            Err(GovernanceError::at(
                line,
                format!("it is not clear which policy decides; give just one the scope {scope}"),
            ))
        }
    }
}

struct Binder<'g, 'm> {
    governance: &'g Governance,
    lanes: Vec<(Lane<'m>, Vec<String>)>,
    rounds: usize,
    people: Vec<(String, Handle)>,
    ignored: Vec<GovernanceError>,
}

impl<'g, 'm> Binder<'g, 'm> {
    fn policy(&mut self, definition: &Definition) -> Parsed<Policy> {
        self.rounds += 1;
        if self.rounds > MOST_ROUNDS {
            return Err(GovernanceError::at(
                definition.name.line,
                format!("the decision has more than {MOST_ROUNDS} policies"),
            ));
        }
        let name = definition.name.text.clone();
        Ok(match &definition.body {
            Body::Single(single) => Policy::Round(Box::new(self.round(&definition.name, single)?)),
            Body::Composed(composed) => Policy::Phases(Phases {
                name,
                is_sequential: composed.is_sequential,
                requires_all: composed.requires_all,
                carries_over: composed.carries_over && composed.is_sequential,
                phases: composed.phases.iter().map(|phase| self.policy(phase)).collect::<Parsed<_>>()?,
            }),
        })
    }

    fn round(&mut self, name: &Name, single: &Single) -> Parsed<Round> {
        let mut round = Round::new(&name.text, single.kind.rule(), self.voters(single)?);
        round.number = self.rounds as u32;
        round.ratio = single.ratio.map_or(round.ratio, |ratio| (ratio * 1000.0).round() as u32);
        round.least_time = single.least_time.clone();
        let (least, line) = single.least_voters.unwrap_or((1, name.line));
        if least as usize > round.voters.len() {
            let cause = format!("`{}` needs {least} to vote, and has only {} who can", name.text, round.voters.len());
            return Err(GovernanceError::at(line, cause));
        } else if round.voters.iter().all(|voter| voter.weight == 0) {
            return Err(GovernanceError::at(name.line, format!("no vote in `{}` has any value", name.text)));
        }
        round.least_voters = single.least_voters.map_or(0, |(least, _)| least);
        match &single.deadline {
            Some((time, _)) if round.people().next().is_some() => round.deadline = Some(time.clone()),
            Some((_, line)) => {
                self.ignore(*line, "`Deadline` is not acted on: only agents vote here, and they do so at once")
            }
            None => {}
        }
        let otherwise = single.otherwise.as_ref().and_then(|link| match link {
            Link::Named(name) => self.governance.policy(&name.text),
            Link::Nested(policy) => Some(&**policy),
        });
        round.otherwise = otherwise.map(|policy| self.policy(policy)).transpose()?;
        Ok(round)
    }

    fn ignore(&mut self, line: usize, cause: &str) {
        self.ignored.push(GovernanceError::at(line, cause));
    }

    fn voters(&mut self, single: &Single) -> Parsed<Vec<Voter>> {
        // Each lane in the order of the list, with the highest value that the list gives it, and its merit.
        let mut listed = Vec::<(Lane<'m>, f64, f64)>::new();
        for name in single.participants.iter().map(|it| &it.name) {
            let value = self.declared(name).map_or(1.0, |it| it.vote_value);
            for lane in self.lanes_of(name)? {
                match listed.iter_mut().find(|(known, ..)| *known == lane) {
                    Some((_, highest, _)) => *highest = highest.max(value),
                    None => listed.push((lane, value, self.merit(lane))),
                }
            }
        }
        for name in &single.excluded {
            if HOSTING_NAMES.contains(&name.text.as_str()) {
                self.ignore(name.line, &format!("`{}` is not acted on: {}", name.text, super::declarations::HOSTING));
            } else {
                let excluded = self.lanes_of(name)?;
                listed.retain(|(lane, ..)| !excluded.contains(lane));
            }
        }
        let mut vetoers = Vec::new();
        for name in &single.vetoers {
            let lanes = self.lanes_of(name)?;
            if !listed.iter().any(|(lane, ..)| lanes.contains(lane)) {
                return Err(GovernanceError::at(
                    name.line,
                    format!("`{}` has a veto but no vote; add it to the participant list", name.text),
                ));
            }
            vetoers.extend(lanes);
        }
        let mut voters = Vec::new();
        for (lane, value, merit) in listed {
            let (weight, has_veto) = ((value * merit * 1000.0).round() as u64, vetoers.contains(&lane));
            let is_person = lane.agent().is_none();
            let members = if is_person { vec![self.person(lane)] } else { Agent::copies_of_lane(lane) };
            voters.extend(members.into_iter().map(|agent| Voter { agent, is_person, weight, has_veto }));
        }
        Ok(voters)
    }

    /// Two people whose lanes have one label get different names.
    fn person(&mut self, lane: Lane<'m>) -> Agent {
        let label = crate::agent::name(lane.element());
        let is_taken = self.people.iter().any(|(name, other)| *name == label && *other != lane.handle());
        let name = if is_taken { format!("{label} ({})", lane.id().unwrap_or_default()) } else { label };
        self.people.push((name.clone(), lane.handle()));
        Agent::new(name, Role::Worker, 100)
    }

    fn declared(&self, name: &Name) -> Option<&'g Participant> {
        self.governance.declarations.participant(&name.text)
    }

    fn lane(&self, name: &str) -> Option<Lane<'m>> {
        self.lanes.iter().find(|(_, names)| names.iter().any(|own| own == name)).map(|(lane, _)| *lane)
    }

    fn merit(&self, lane: Lane<'m>) -> f64 {
        let mut declared = self.governance.declarations.participants.iter().rev();
        declared.find(|it| !it.is_role && self.lane(&it.name.text) == Some(lane)).and_then(|it| it.merit).unwrap_or(1.0)
    }

    /// A role stands for the individuals that have it, the agents with that role in the diagram, and a lane of its name.
    fn lanes_of(&self, name: &Name) -> Parsed<Vec<Lane<'m>>> {
        let own = |name: &Name| self.lane(&name.text).ok_or_else(|| self.no_lane(name));
        if !self.declared(name).is_some_and(|it| it.is_role) {
            return Ok(vec![own(name)?]);
        }
        let members = self
            .governance
            .declarations
            .participants
            .iter()
            .filter(|it| it.roles.iter().any(|role| role.text == name.text));
        let mut lanes = members.map(|member| own(&member.name)).collect::<Parsed<Vec<_>>>()?;
        let has_role = |lane: &Lane<'m>| {
            lane.agent().is_some_and(|agent| agent.role().to_string().eq_ignore_ascii_case(&name.text))
        };
        lanes.extend(self.lanes.iter().map(|(lane, _)| *lane).filter(has_role).chain(self.lane(&name.text)));
        if lanes.is_empty() { Err(self.no_lane(name)) } else { Ok(lanes) }
    }

    fn no_lane(&self, name: &Name) -> GovernanceError {
        let names = self.lanes.iter().filter_map(|(_, names)| names.first());
        let nearest = names.min_by_key(|known| strsim::levenshtein(&known.to_lowercase(), &name.text.to_lowercase()));
        let nearest = nearest.map(|known| format!("; the nearest is `{known}`")).unwrap_or_default();
        GovernanceError::at(name.line, format!("`{}` is no lane of the diagram{nearest}", name.text))
    }
}
