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
            /// All of them, in the paper's order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
            pub(crate) const WORDS: &[&str] = &[$($word),*];

            /// Its word in XML and JSON.
            pub fn word(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }

            /// Its letters in the notation.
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
    /// Who looks over the result of an agentic task.
    Reflection {
        /// The agent itself: self-reflection.
        Own "self" "s",
        /// Another agent.
        Cross "cross" "c",
        /// A person.
        Human "human" "h",
    }
}

words! {
    /// How agents work together.
    Mode {
        /// Each proposes alone, and all vote.
        Voting "voting" "v",
        /// Each does what its role calls for.
        Role "role" "r",
        /// Each sees the proposals of the others, and revises its own.
        Debate "debate" "d",
        /// Each tries to beat the others.
        Competition "competition" "c",
    }
}

words! {
    /// How the results of several agents become one. The module [`decide`](crate::decide) defines each.
    Strategy {
        /// More than half of the votes that were cast.
        Majority "majority" "v-ma",
        /// More than half of all who may vote.
        AbsoluteMajority "absolute-majority" "v-a",
        /// The most votes, over a threshold that is less than half.
        Minority "minority" "v-mi",
        /// The manager picks.
        LeaderDriven "leader-driven" "r-l",
        /// Each result is a part of the whole.
        Composed "composed" "r-c",
        /// The first result wins.
        Fastest "fastest" "c-f",
        /// The fullest result wins.
        MostComplete "most-complete" "c-mc",
    }
}

impl Mode {
    /// The strategies that may end it. The first holds where none is given.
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
    /// The mode that it belongs to, leaving debate aside.
    pub(crate) fn mode(self) -> Mode {
        Mode::ALL.iter().copied().find(|mode| mode.strategies().contains(&self)).unwrap_or(Mode::Voting)
    }
}

/// What an agent is there for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub enum Role {
    /// It does tasks.
    #[default]
    Worker,
    /// It also picks the result of a leader-driven merge.
    Manager,
    /// A role of one's own, such as "coder". It counts as a worker.
    Custom(String),
}

/// Also takes the later dialect's `solution` and `supervision`.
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

/// "a, b or c".
pub(crate) fn either(words: impl IntoIterator<Item = impl fmt::Display>) -> String {
    let mut words: Vec<_> = words.into_iter().map(|word| format!("`{word}`")).collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} or {last}", words.join(", ")) }
}
