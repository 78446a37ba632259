//! What a tool does to the world, and the behaviour hints that follow from it.

use std::{fmt, str::FromStr};

/// What a tool does to the world.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Effect {
    /// Changes nothing.
    Reads,
    /// Creates something new on each call.
    Adds,
    /// Sets a value or a state; repeating the call changes nothing more.
    Sets,
    /// Writes over a file or a stored value.
    Overwrites,
    /// Deletes, undoes or runs code that might.
    Discards,
}

/// MCP's three behaviour hints about side effects.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hints {
    /// `readOnlyHint`.
    pub read_only: bool,
    /// `destructiveHint`.
    pub destructive: bool,
    /// `idempotentHint`.
    pub idempotent: bool,
}

impl Effect {
    /// Every effect, from the mildest to the most severe.
    pub const ALL: [Self; 5] = [
        Self::Reads,
        Self::Adds,
        Self::Sets,
        Self::Overwrites,
        Self::Discards,
    ];

    /// The effect's name in `#[tool(…)]` and in config files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Reads => "reads",
            Self::Adds => "adds",
            Self::Sets => "sets",
            Self::Overwrites => "overwrites",
            Self::Discards => "discards",
        }
    }

    /// The hints that a tool with this effect publishes.
    pub fn hints(self) -> Hints {
        Hints {
            read_only: self == Self::Reads,
            destructive: matches!(self, Self::Overwrites | Self::Discards),
            idempotent: matches!(self, Self::Reads | Self::Sets | Self::Overwrites),
        }
    }

    /// The effect that these hints describe, unless they contradict each other.
    pub fn from_hints(hints: Hints) -> Option<Self> {
        // MCP gives `idempotentHint` a meaning only for tools that write.
        let idempotent = hints.idempotent || hints.read_only;
        let hints = Hints {
            idempotent,
            ..hints
        };
        Self::ALL.into_iter().find(|effect| effect.hints() == hints)
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Effect {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL
            .into_iter()
            .find(|effect| effect.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| {
                format!("`{name}` is not an effect; use reads, adds, sets, overwrites or discards")
            })
    }
}
