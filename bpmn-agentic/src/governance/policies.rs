//! Parses the policies of a governance text.

use super::Parsed;
use super::declarations::HOSTING;
use super::syntax::{Body, Composed, Definition, Kind, Link, Listed, Single};
use super::tokens::Tokens;
use crate::policy::Time;

const COMPOSED: &str = "ComposedPolicy";
/// How deep policies may be written inside each other.
const MOST_LEVELS: usize = 16;
const CONDITIONS: [&str; 9] = [
    "Deadline",
    "MinDecisionTime",
    "ParticipantExclusion",
    "MinParticipants",
    "VetoRight",
    "AppealRight",
    "CheckCiCd",
    "MinTime",
    "LabelCondition",
];

pub(super) fn starts_policy(tokens: &Tokens<'_>) -> bool {
    tokens.sees(COMPOSED) || Kind::WORDS.iter().any(|(word, _)| tokens.sees(word))
}

pub(super) fn parse(tokens: &mut Tokens<'_>) -> Parsed<Vec<Definition>> {
    let mut policies = vec![policy(tokens, 0)?];
    while !tokens.is_at_end() {
        policies.push(policy(tokens, 0)?);
    }
    Ok(policies)
}

fn policy(tokens: &mut Tokens<'_>, level: usize) -> Parsed<Definition> {
    if level > MOST_LEVELS {
        return Err(tokens.fault(format!("policies are nested more than {MOST_LEVELS} deep")));
    }
    let word = tokens.one_of(&Kind::WORDS.iter().map(|(word, _)| *word).chain([COMPOSED]).collect::<Vec<_>>())?;
    let name = tokens.name()?;
    tokens.require("{")?;
    let scope = (level == 0).then(|| tokens.require("Scope :").and_then(|()| tokens.name())).transpose()?;
    let body = match Kind::WORDS.iter().find(|(known, _)| *known == word) {
        Some(&(_, kind)) => Body::Single(Box::new(single(tokens, kind, level)?)),
        None => Body::Composed(composed(tokens, level)?),
    };
    tokens.require("}")?;
    Ok(Definition { name, scope, body })
}

fn composed(tokens: &mut Tokens<'_>, level: usize) -> Parsed<Composed> {
    let mut composed = Composed { is_sequential: true, requires_all: true, carries_over: false, phases: Vec::new() };
    if tokens.takes("Order :") {
        tokens.require("Execution :")?;
        composed.is_sequential = tokens.one_of(&["sequential", "parallel"])? == "sequential";
        tokens.require("RequireAll :")?;
        composed.requires_all = tokens.boolean()?;
        composed.carries_over = tokens.takes("CarryOver :") && tokens.boolean()?;
    }
    tokens.require("Phases {")?;
    while composed.phases.is_empty() || !tokens.takes("}") {
        composed.phases.push(policy(tokens, level + 1)?);
    }
    Ok(composed)
}

fn single(tokens: &mut Tokens<'_>, kind: Kind, level: usize) -> Parsed<Single> {
    let (mut single, line) = (Single { kind, ..Single::default() }, tokens.line());
    tokens.require("DecisionType as")?;
    let decision = tokens.one_of(&["BooleanDecision", "StringList :", "ElementList :"])?;
    if decision != "BooleanDecision" {
        let candidates = tokens.names()?;
        single.elements = if decision == "ElementList :" { candidates } else { Vec::new() };
        tokens.ignore(line, "the list of candidates", "a merge decides between the results of its branches");
    }
    tokens.require("Participant list :")?;
    while single.participants.is_empty() || tokens.takes(",") {
        let name = tokens.name()?;
        single.participants.push(Listed { name, role: tokens.takes("as").then(|| tokens.name()).transpose()? });
    }
    if tokens.takes("CommunicationChannel :") {
        let line = tokens.name()?.line;
        tokens.ignore(line, "`CommunicationChannel`", "people are asked through the engine's user tasks");
    }
    if tokens.takes("Conditions :") {
        let mut seen = Vec::new();
        while let Some(key) = CONDITIONS.into_iter().find(|key| tokens.sees(key)) {
            if seen.contains(&key) && key != "LabelCondition" {
                return Err(tokens.fault(format!("the policy has `{key}` twice")));
            }
            seen.push(key);
            condition(tokens, key, &mut single, level)?;
        }
    }
    if tokens.takes("Parameters :") {
        tokens.require(&format!("{} :", kind.parameter()))?;
        match kind.parameter() {
            "ratio" => single.ratio = Some(tokens.number("the ratio", 0.0..=1.0)?),
            _ => single.otherwise = Some(link(tokens, level)?),
        }
    }
    Ok(single)
}

fn condition(tokens: &mut Tokens<'_>, key: &str, single: &mut Single, level: usize) -> Parsed<()> {
    let line = tokens.line();
    tokens.require(key)?;
    match key {
        "Deadline" => single.deadline = Some((time(tokens)?, line)),
        "MinDecisionTime" => single.least_time = Some(time(tokens)?),
        "ParticipantExclusion" => single.excluded = tokens.require(":").and_then(|()| tokens.names())?,
        "VetoRight" => single.vetoers = tokens.require(":").and_then(|()| tokens.names())?,
        "MinParticipants" => {
            tokens.require(":")?;
            single.least_voters = Some((tokens.whole_number("`MinParticipants`", 1, 1_000_000)?, line));
        }
        "AppealRight" => {
            tokens.ignore(line, "`AppealRight`", "draw an appeal as a step after the merge");
            [":", "{", "Appealers :"].into_iter().try_for_each(|phrase| tokens.require(phrase))?;
            let appealers = tokens.names()?;
            tokens.takes(",");
            tokens.require("Policy :")?;
            single.appeal = Some((appealers, link(tokens, level)?));
            tokens.require("}")?;
        }
        _ => {
            tokens.ignore(line, &format!("`{key}`"), HOSTING);
            hosting_condition(tokens, key)?;
        }
    }
    Ok(())
}

fn hosting_condition(tokens: &mut Tokens<'_>, key: &str) -> Parsed<()> {
    tokens.takes_any(&["pre", "post", "concurrent"]);
    match key {
        "CheckCiCd" => tokens.require(":").and_then(|()| tokens.boolean()).map(drop),
        "MinTime" => tokens.one_of(&["of Activity :", "of InActivity :"]).and_then(|_| offset(tokens)).map(drop),
        _ => {
            tokens.takes_any(&["include", "not"]);
            tokens.require(":").and_then(|()| tokens.names()).map(drop)
        }
    }
}

fn link(tokens: &mut Tokens<'_>, level: usize) -> Parsed<Link> {
    if starts_policy(tokens) {
        Ok(Link::Nested(Box::new(policy(tokens, level + 1)?)))
    } else {
        tokens.name().map(Link::Named)
    }
}

/// Reads an optional name, and then an offset, a date or both. Of both, the date counts.
fn time(tokens: &mut Tokens<'_>) -> Parsed<Time> {
    if !tokens.takes(":") {
        tokens.name()?;
        tokens.require(":")?;
    }
    if tokens.sees_second("/") {
        return date(tokens);
    }
    let offset = offset(tokens)?;
    if tokens.takes(",") { date(tokens) } else { Ok(offset) }
}

fn offset(tokens: &mut Tokens<'_>) -> Parsed<Time> {
    let count = tokens.whole_number("the time", 0, 10_000)?;
    let unit = tokens.one_of(&["days", "weeks", "months", "years", "day", "week", "month", "year"])?;
    Ok(Time::Duration(match unit.trim_end_matches('s') {
        "day" => format!("P{count}D"),
        "week" => format!("P{}D", 7 * count),
        "month" => format!("P{count}M"),
        _ => format!("P{count}Y"),
    }))
}

/// Reads DD/MM/YYYY, as the start of that day in UTC.
fn date(tokens: &mut Tokens<'_>) -> Parsed<Time> {
    let line = tokens.line();
    let day = tokens.whole_number("the day", 1, 31)?;
    let month = tokens.require("/").and_then(|()| tokens.whole_number("the month", 1, 12))?;
    let year = tokens.require("/").and_then(|()| tokens.whole_number("the year", 1970, 9999))?;
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let days = [31, 28 + u32::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month as usize - 1];
    if day > days {
        return Err(super::GovernanceError::at(line, format!("there is no date {day}/{month}/{year}")));
    }
    Ok(Time::Date(format!("{year}-{month:02}-{day:02}T00:00:00Z")))
}
