//! Parses the first two parts of a governance text: `Scopes` and `Participants`.

use super::Parsed;
use super::policies::starts_policy;
use super::syntax::{Declarations, Participant, Scope};
use super::tokens::Tokens;

pub(super) const HOSTING: &str = "it belongs to code hosting";

const HEADINGS: [&str; 7] =
    ["Projects :", "Activities :", "Tasks :", "Participants :", "Roles :", "Individuals :", "Profiles :"];
const TRAITS: [&str; 7] = ["gender :", "race :", "language :", "ethnicity :", "disability :", "religion :", "age :"];
const MOST_VOTE_VALUE: f64 = 1e6;

pub(super) fn parse(tokens: &mut Tokens<'_>) -> Parsed<Declarations> {
    let mut parser = Parser { tokens, found: Declarations::default() };
    parser.tokens.require("Scopes :")?;
    let mut heading = parser.tokens.one_of(&HEADINGS[..3])?;
    while heading != "Participants :" {
        parser.each(|parser| match heading {
            "Projects :" => parser.project(),
            "Activities :" => parser.activity(false),
            _ => parser.task(false),
        })?;
        heading = parser.tokens.one_of(&HEADINGS[..4])?;
    }
    let mut heading = Some(parser.tokens.one_of(&HEADINGS[4..])?);
    while let Some(part) = heading {
        parser.each(
            |parser| if part == "Profiles :" { parser.profile() } else { parser.participant(part == "Roles :") },
        )?;
        heading = parser.tokens.takes_any(&HEADINGS[4..]);
    }
    Ok(parser.found)
}

struct Parser<'p, 't> {
    tokens: &'p mut Tokens<'t>,
    found: Declarations,
}

impl Parser<'_, '_> {
    /// Reads one item or more, with or without commas, up to the next heading, policy or closing brace.
    fn each(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        loop {
            if self.is_at_heading() {
                return Err(self.tokens.expected("a name"));
            }
            item(self)?;
            let has_comma = self.tokens.takes(",");
            if !has_comma && (self.is_at_heading() || !self.tokens.sees_name() && !self.tokens.sees("(")) {
                return Ok(());
            }
        }
    }

    fn is_at_heading(&self) -> bool {
        HEADINGS.iter().any(|heading| self.tokens.sees(heading)) || starts_policy(self.tokens)
    }

    fn scope(&mut self, is_in_project: bool) -> Parsed<()> {
        self.found.scopes.push(Scope { name: self.tokens.name()?, is_in_project, is_pull_request: false });
        Ok(())
    }

    fn inner(&mut self, heading: &str, item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if !self.tokens.takes("{") {
            return Ok(());
        }
        self.tokens.require(heading)?;
        self.each(item)?;
        self.tokens.require("}")
    }

    fn project(&mut self) -> Parsed<()> {
        self.scope(true)?;
        if self.tokens.takes("from") {
            self.tokens.ignore(self.tokens.line(), "the repository", HOSTING);
            self.tokens.one_of(&["GitHub :", "GitLab :"])?;
            self.tokens.name()?;
        }
        self.inner("Activities :", |parser| parser.activity(true))
    }

    fn activity(&mut self, is_in_project: bool) -> Parsed<()> {
        self.scope(is_in_project)?;
        self.inner("Tasks :", |parser| parser.task(is_in_project))
    }

    fn task(&mut self, is_in_project: bool) -> Parsed<()> {
        self.scope(is_in_project)?;
        self.tokens.takes(":");
        let line = self.tokens.line();
        let Some(kind) = self.tokens.takes_any(&["Issue", "Pull request", "All", "MemberLifecycle"]) else {
            return Ok(());
        };
        self.tokens.ignore(line, &format!("`{kind}`"), HOSTING);
        if let Some(scope) = self.found.scopes.last_mut() {
            scope.is_pull_request = kind == "Pull request";
        }
        if !self.tokens.takes("{") {
            return Ok(());
        }
        let is_membership = kind == "MemberLifecycle";
        match self.tokens.one_of(if is_membership { &["Action :"] } else { &["Action :", "Status :"] })? {
            "Status :" => self.tokens.one_of(&["completed", "accepted", "partial"])?,
            _ if is_membership => self.tokens.one_of(&["onboard", "remove"])?,
            _ => self.tokens.one_of(&["merge", "review", "release"])?,
        };
        if !is_membership && self.tokens.takes("Labels :") {
            self.tokens.names()?;
        }
        self.tokens.require("}")
    }

    fn participant(&mut self, is_role: bool) -> Parsed<()> {
        let is_agent = !is_role && self.tokens.takes("( Agent )");
        let name = self.tokens.name()?;
        let mut participant =
            Participant { name, is_role, vote_value: 1.0, merit: None, roles: Vec::new(), profile: None };
        let keys: &[&str] = match (is_role, is_agent) {
            (true, _) => &["vote value :", "}"],
            (_, true) => &["vote value :", "confidence :", "autonomy level :", "explainability :", "role :", "}"],
            _ => &["vote value :", "profile :", "role :", "}"],
        };
        let (mut confidence, mut autonomy, mut explainability) = (1.0, 1.0, 1.0);
        let mut is_open = self.tokens.takes("{");
        while is_open {
            match self.tokens.one_of(keys)? {
                "vote value :" => {
                    participant.vote_value = self.tokens.number("the vote value", 0.0..=MOST_VOTE_VALUE)?
                }
                "confidence :" => confidence = self.tokens.number("the confidence", 0.0..=1.0)?,
                "autonomy level :" => autonomy = self.tokens.number("the autonomy level", 0.0..=1.0)?,
                "explainability :" => explainability = self.tokens.number("the explainability", 0.0..=1.0)?,
                "profile :" => participant.profile = Some(self.tokens.name()?),
                "role :" => participant.roles = self.tokens.names()?,
                _ => is_open = false,
            }
            if is_open {
                self.tokens.takes(",");
            }
        }
        // These are the weights of the authors' decision engine.
        participant.merit = is_agent.then_some(0.5 * confidence + 0.3 * autonomy + 0.2 * explainability);
        self.found.participants.push(participant);
        Ok(())
    }

    fn profile(&mut self) -> Parsed<()> {
        let name = self.tokens.name()?;
        self.tokens.ignore(name.line, &format!("the profile `{}`", name.text), "it changes no vote");
        self.found.profiles.push(name);
        self.tokens.require("{")?;
        let mut seen = Vec::new();
        while seen.is_empty() || !self.tokens.takes("}") {
            let key = self.tokens.one_of(&TRAITS)?;
            if seen.contains(&key) {
                return Err(self.tokens.fault(format!("the profile has `{}` twice", key.trim_end_matches(" :"))));
            }
            seen.push(key);
            if key == "age :" {
                self.tokens.whole_number("the age", 0, 120)?;
            } else {
                self.tokens.name()?;
            }
            self.tokens.takes(",");
        }
        Ok(())
    }
}
