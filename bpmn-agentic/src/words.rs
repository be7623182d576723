//! The extension's vocabulary. Each word is the same in XML, in JSON and in messages.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident $word:literal $code:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            /// All variants of this enum, in the order of the paper that defines human-agentic BPMN (Ait et al.).
            pub const ALL: &[Self] = &[$(Self::$variant),*];
            pub(crate) const WORDS: &[&str] = &[$($word),*];

            /// Returns the keyword for this setting in XML and JSON, such as `debate` or `leader-driven`.
            pub fn word(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }

            /// Returns the abbreviation for this setting, such as `v` for voting. A rendered diagram shows it beside
            /// the icon that marks an element as involving AI agents.
            pub fn code(self) -> &'static str {
                match self { $(Self::$variant => $code,)* }
            }

            pub(crate) fn named(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|known| known.word() == word)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str(self.word())
            }
        }
    };
}

words! {
    /// The kind of review that the result of an agent's task gets.
    Reflection {
        /// Self-reflection: the agent reviews its own result.
        Own "self" "s",
        /// Cross-reflection: another agent reviews the result.
        Cross "cross" "c",
        /// Human reflection: a person reviews the result.
        Human "human" "h",
    }
}

words! {
    /// The way in which several AI agents collaborate on one task.
    Mode {
        /// Each agent proposes a result independently, and then all agents vote on the results.
        Voting "voting" "v",
        /// Each agent is asked to work on the shared task from the viewpoint of its own role, such as "coder", without
        /// a debate or a vote.
        Role "role" "r",
        /// Each agent sees the results that the others propose and revises its own, over several rounds.
        Debate "debate" "d",
        /// The agents work on the same task independently, and one result wins: the first to arrive or the most
        /// complete, as the [`Strategy`] says.
        Competition "competition" "c",
    }
}

words! {
    /// The method by which the results that several agents propose are merged into one, such as a majority vote. The
    /// module [`decide`](crate::decide) implements each method.
    Strategy {
        /// The agents vote on their candidate results, and the one with more than half of the votes cast wins.
        Majority "majority" "v-ma",
        /// The agents vote on their candidate results, and the one that more than half of all voters choose wins,
        /// counting voters that abstain.
        AbsoluteMajority "absolute-majority" "v-a",
        /// The agents vote on their candidate results, and the one with the most votes wins if its share exceeds a
        /// threshold, 40% by default.
        Minority "minority" "v-mi",
        /// The agent with the manager role picks the winner among the agents' candidate results.
        LeaderDriven "leader-driven" "r-l",
        /// The contributions of all agents are combined, each as one part of the result.
        Composed "composed" "r-c",
        /// The result of the agent that finishes first wins.
        Fastest "fastest" "c-f",
        /// The candidate result that the leading agent judges the most complete wins. Without such a judgement, the one
        /// with the most words wins.
        MostComplete "most-complete" "c-mc",
    }
}

impl Mode {
    /// Returns the ways of merging the agents' results that suit this way of collaborating, such as a majority for
    /// voting. The first is the default.
    pub fn strategies(self) -> &'static [Strategy] {
        match self {
            Self::Voting => &Strategy::ALL[..3],
            Self::Role => &Strategy::ALL[3..5],
            Self::Debate => &Strategy::ALL[..5],
            Self::Competition => &Strategy::ALL[5..],
        }
    }
}

impl Strategy {
    /// The mode that this strategy belongs to, other than debate.
    pub(crate) fn mode(self) -> Mode {
        Mode::ALL.iter().copied().find(|mode| mode.strategies().contains(&self)).unwrap_or(Mode::Voting)
    }
}

/// The role of an AI agent in a collaboration.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub enum Role {
    /// An agent that performs tasks. This is the default role.
    #[default]
    Worker,
    /// An agent that performs tasks, and also picks the winner among several agents' results under
    /// [`Strategy::LeaderDriven`].
    Manager,
    /// A user-defined role, such as "coder". An agent with it is treated as a worker.
    Custom(String),
}

/// Parses a role, ignoring case. `solution` is an alias of `worker`, and `supervision` of `manager`; any other name
/// becomes [`Role::Custom`].
impl From<&str> for Role {
    fn from(word: &str) -> Self {
        match word.trim().to_lowercase().as_str() {
            "" | "worker" | "solution" => Self::Worker,
            "manager" | "supervision" => Self::Manager,
            _ => Self::Custom(word.trim().to_owned()),
        }
    }
}

impl From<String> for Role {
    fn from(word: String) -> Self {
        word.as_str().into()
    }
}

impl From<Role> for String {
    fn from(role: Role) -> Self {
        role.to_string()
    }
}

impl fmt::Display for Role {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Worker => "worker",
            Self::Manager => "manager",
            Self::Custom(word) => word,
        })
    }
}

/// Formats a list of alternatives as "`a`, `b` or `c`".
pub(crate) fn either(words: impl IntoIterator<Item = impl fmt::Display>) -> String {
    let mut words: Vec<_> = words.into_iter().map(|word| format!("`{word}`")).collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} or {last}", words.join(", ")) }
}
