//! What a limit is: a test, the clients that apply it, and how well that is known.

use std::fmt;

use serde::Serialize;

use super::{Client, Shape, Verdict};

/// One thing that some clients do to a tool list.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limit {
    /// What sets it off.
    pub test: Test,
    /// Who applies it.
    pub clients: &'static [Client],
    /// How bad it is.
    pub verdict: Verdict,
    /// What the client does, worded to follow its name.
    pub effect: &'static str,
    /// How well it is known.
    pub evidence: Evidence,
    /// The month of the source or, when that has none, the month in which it was read.
    pub date: &'static str,
    /// Where it is stated, or the version that it was tried on.
    pub source: &'static str,
}

impl Limit {
    /// Whether it is known to hold. Only such limits decide a verdict or change a view.
    pub fn is_confirmed(&self) -> bool {
        self.evidence != Evidence::Unconfirmed
    }

    /// Who does what, such as "Codex renames the tool (unconfirmed)".
    pub fn outcome(&self) -> String {
        let titles: Vec<&str> = self.clients.iter().map(|client| client.title()).collect();
        let who = if titles.len() > 2 {
            "a client".to_owned()
        } else {
            titles.join(" or ")
        };
        format!("{who} {}{}", self.effect, self.doubt())
    }

    /// What sets it off and what a client then does, for where the client is already named.
    pub fn summary(&self) -> String {
        format!("{}: {}{}", self.test, self.effect, self.doubt())
    }

    fn doubt(&self) -> &'static str {
        if self.is_confirmed() {
            ""
        } else {
            " (unconfirmed)"
        }
    }
}

/// How well a limit is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    /// A run of the program itself, whose version the source names.
    Tried,
    /// The vendor's own specification, source or documentation.
    Vendor,
    /// Users' bug reports.
    Report,
    /// It is disputed, or may no longer hold.
    Unconfirmed,
}

impl fmt::Display for Evidence {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Evidence::Tried => "tried",
            Evidence::Vendor => "vendor",
            Evidence::Report => "user reports",
            Evidence::Unconfirmed => "unconfirmed",
        })
    }
}

/// What sets a limit off. It displays as a noun phrase.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Test {
    /// The name has a character other than ASCII letters, digits and these.
    NameCharacters(&'static str),
    /// The name starts with neither a letter nor `_`.
    NameStart,
    /// The name becomes an earlier tool's when Claude Code replaces its odd characters.
    NameClash,
    /// The name has more characters than this.
    NameLength(usize),
    /// The server's name and the tool's together have more characters than this.
    NameWithServer(usize),
    /// The description has more characters than this.
    DescriptionLength(usize),
    /// The description is sent, and empty.
    EmptyDescription,
    /// The server's instructions have more characters than this.
    InstructionsLength(usize),
    /// The input schema, as Codex holds it, has more bytes than this.
    SchemaBytes(usize),
    /// There are more tools than this.
    ToolCount(usize),
    /// A schema is written in this way.
    Shape(Shape),
}

impl fmt::Display for Test {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Test::NameCharacters(others) => {
                write!(
                    out,
                    "a name with characters other than letters, digits and `{others}`"
                )
            }
            Test::NameStart => out.write_str("a name that starts with neither a letter nor `_`"),
            Test::NameClash => out.write_str("a name that is an earlier tool's once renamed"),
            Test::NameLength(most) => write!(out, "a name over {most} characters"),
            Test::NameWithServer(most) => {
                write!(out, "server and tool names over {most} characters together")
            }
            Test::DescriptionLength(most) => write!(out, "a description over {most} characters"),
            Test::EmptyDescription => out.write_str("an empty description"),
            Test::InstructionsLength(most) => write!(out, "instructions over {most} characters"),
            Test::SchemaBytes(most) => write!(out, "an input schema over {most} bytes"),
            Test::ToolCount(most) => write!(out, "more than {most} tools"),
            Test::Shape(shape) => out.write_str(shape.phrase()),
        }
    }
}

impl Verdict {
    /// The worst effect that these limits are confirmed to have on a client.
    pub fn of<'a>(client: Client, limits: impl IntoIterator<Item = &'a Limit>) -> Verdict {
        let limits = limits.into_iter();
        let binding =
            limits.filter(|limit| limit.is_confirmed() && limit.clients.contains(&client));
        binding
            .map(|limit| limit.verdict)
            .max()
            .unwrap_or(Verdict::Works)
    }
}
