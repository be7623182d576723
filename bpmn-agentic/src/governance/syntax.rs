//! A governance text as a tree. Each name knows its line.

use crate::policy::{Rule, Time};

#[derive(Clone, Debug)]
pub(super) struct Name {
    pub(super) text: String,
    pub(super) line: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Declarations {
    pub(super) scopes: Vec<Scope>,
    pub(super) participants: Vec<Participant>,
    pub(super) profiles: Vec<Name>,
}

#[derive(Clone, Debug)]
pub(super) struct Scope {
    pub(super) name: Name,
    pub(super) is_in_project: bool,
    pub(super) is_pull_request: bool,
}

/// A role, a person or an agent.
#[derive(Clone, Debug)]
pub(super) struct Participant {
    pub(super) name: Name,
    pub(super) is_role: bool,
    pub(super) vote_value: f64,
    /// For an agent, what its confidence, autonomy and explainability make its vote worth.
    pub(super) merit: Option<f64>,
    pub(super) roles: Vec<Name>,
    pub(super) profile: Option<Name>,
}

#[derive(Clone, Debug)]
pub(super) struct Definition {
    pub(super) name: Name,
    /// Only a policy at the top level has one.
    pub(super) scope: Option<Name>,
    pub(super) body: Body,
}

#[derive(Clone, Debug)]
pub(super) enum Body {
    Single(Box<Single>),
    Composed(Composed),
}

#[derive(Clone, Debug)]
pub(super) struct Composed {
    pub(super) is_sequential: bool,
    pub(super) requires_all: bool,
    pub(super) carries_over: bool,
    pub(super) phases: Vec<Definition>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Single {
    pub(super) kind: Kind,
    /// The candidates of an `ElementList`.
    pub(super) elements: Vec<Name>,
    pub(super) participants: Vec<Listed>,
    pub(super) deadline: Option<(Time, usize)>,
    pub(super) least_time: Option<Time>,
    pub(super) excluded: Vec<Name>,
    /// The least number of participants, and its line.
    pub(super) least_voters: Option<(u32, usize)>,
    pub(super) vetoers: Vec<Name>,
    pub(super) appeal: Option<(Vec<Name>, Link)>,
    pub(super) ratio: Option<f64>,
    /// The default or the fallback.
    pub(super) otherwise: Option<Link>,
}

/// An entry of a participant list, perhaps with `as ROLE`.
#[derive(Clone, Debug)]
pub(super) struct Listed {
    pub(super) name: Name,
    pub(super) role: Option<Name>,
}

#[derive(Clone, Debug)]
pub(super) enum Link {
    Named(Name),
    Nested(Box<Definition>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    #[default]
    Majority,
    AbsoluteMajority,
    LeaderDriven,
    Consensus,
    LazyConsensus,
}

impl Kind {
    pub(super) const WORDS: [(&str, Self); 6] = [
        ("MajorityPolicy", Self::Majority),
        ("VotingPolicy", Self::Majority),
        ("AbsoluteMajorityPolicy", Self::AbsoluteMajority),
        ("LeaderDrivenPolicy", Self::LeaderDriven),
        ("ConsensusPolicy", Self::Consensus),
        ("LazyConsensusPolicy", Self::LazyConsensus),
    ];

    pub(super) fn rule(self) -> Rule {
        match self {
            Self::Majority => Rule::Majority,
            Self::AbsoluteMajority => Rule::AbsoluteMajority,
            Self::LeaderDriven => Rule::LeaderDriven,
            Self::Consensus => Rule::Consensus,
            Self::LazyConsensus => Rule::LazyConsensus,
        }
    }

    /// Returns the one parameter that this kind of policy takes.
    pub(super) fn parameter(self) -> &'static str {
        match self {
            Self::Majority | Self::AbsoluteMajority => "ratio",
            Self::LeaderDriven => "default",
            Self::Consensus | Self::LazyConsensus => "fallback",
        }
    }
}

impl Declarations {
    /// A later declaration of a name replaces an earlier one.
    pub(super) fn participant(&self, name: &str) -> Option<&Participant> {
        self.participants.iter().rfind(|participant| participant.name.text == name)
    }

    pub(super) fn scope(&self, name: &str) -> Option<&Scope> {
        self.scopes.iter().rfind(|scope| scope.name.text == name)
    }
}

impl Definition {
    fn links(&self) -> impl Iterator<Item = &Link> {
        let single = if let Body::Single(single) = &self.body { Some(single) } else { None };
        single.into_iter().flat_map(|single| single.otherwise.iter().chain(single.appeal.iter().map(|(_, link)| link)))
    }

    /// Returns this policy and all that are written inside it.
    pub(super) fn with_nested(&self) -> Vec<&Self> {
        let phases = if let Body::Composed(composed) = &self.body { &composed.phases[..] } else { &[] };
        let linked =
            self.links().filter_map(|link| if let Link::Nested(policy) = link { Some(&**policy) } else { None });
        std::iter::once(self).chain(phases.iter().chain(linked).flat_map(Self::with_nested)).collect()
    }

    /// Returns the names of other policies that this one refers to itself.
    pub(super) fn references(&self) -> impl Iterator<Item = &Name> {
        self.links().filter_map(|link| if let Link::Named(name) = link { Some(name) } else { None })
    }
}
