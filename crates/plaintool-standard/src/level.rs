//! How far a tool can be trusted, and what the model is told about that.

use crate::text;

/// How far a tool can be trusted. Every level below stable carries its reason, in one sentence.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Level {
    /// A live test calls it, and it has no known fault.
    Stable,
    /// It works, but has a known fault or covers only part of its job.
    Beta(String),
    /// No live test has checked it.
    Experimental(String),
    /// It still works, but is on its way out. Holds the name of the tool that replaces it.
    Deprecated(String),
    /// Nothing implements it, so every call answers `not_supported`.
    Planned(String),
}

impl Level {
    /// The levels' names, from the most trusted to the least.
    pub const NAMES: [&str; 5] = ["stable", "beta", "experimental", "deprecated", "planned"];

    /// The level called `name`. `stable` ignores the reason.
    pub fn new(name: &str, reason: impl Into<String>) -> Option<Self> {
        Some(match name {
            "stable" => Self::Stable,
            "beta" => Self::Beta(reason.into()),
            "experimental" => Self::Experimental(reason.into()),
            "deprecated" => Self::Deprecated(reason.into()),
            "planned" => Self::Planned(reason.into()),
            _ => return None,
        })
    }

    /// The level's position in [`Level::NAMES`]: 0 is the most trusted.
    pub fn rank(&self) -> usize {
        match self {
            Self::Stable => 0,
            Self::Beta(_) => 1,
            Self::Experimental(_) => 2,
            Self::Deprecated(_) => 3,
            Self::Planned(_) => 4,
        }
    }

    /// The level's name in `#[tool(…)]` and in config files.
    pub fn name(&self) -> &'static str {
        Self::NAMES[self.rank()]
    }

    /// The tag that publishes the level, such as `level:beta`.
    pub fn tag(&self) -> String {
        format!("level:{}", self.name())
    }

    /// The reason, or the replacement of a deprecated tool.
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Stable => None,
            Self::Beta(reason)
            | Self::Experimental(reason)
            | Self::Deprecated(reason)
            | Self::Planned(reason) => Some(reason),
        }
    }

    /// The sentence that opens the description and is the `warning` of every successful result.
    pub fn warning(&self) -> Option<String> {
        let reason = text::as_sent(self.reason()?);
        let sentence = match self {
            Self::Beta(_) => format!("Beta: {reason}"),
            Self::Experimental(_) => format!("Experimental: {reason}"),
            Self::Deprecated(_) => match self.replacement() {
                Some(tool) => format!("Deprecated: use `{tool}`"),
                None => format!("Deprecated: {reason}"),
            },
            Self::Stable | Self::Planned(_) => return None,
        };
        let stop = if sentence.ends_with(['.', '!', '?']) {
            ""
        } else {
            "."
        };
        Some(sentence + stop)
    }

    /// What goes in front of the description: the warning and a space, or nothing.
    pub fn prefix(&self) -> String {
        self.warning()
            .map(|warning| warning + " ")
            .unwrap_or_default()
    }

    /// The tool that replaces a deprecated one, when the level holds just a name.
    pub fn replacement(&self) -> Option<&str> {
        match self {
            Self::Deprecated(name) if text::is_identifier(name) => Some(name),
            _ => None,
        }
    }

    /// Splits a description as it was sent into its level and the author's own text.
    ///
    /// The reason is empty when the text lacks the prefix that the level calls for.
    pub fn split_description<'a>(name: &str, sent: &'a str) -> Option<(Self, &'a str)> {
        if name == "planned" {
            // This reason travels in the tool's error, not in its description.
            return Some((Self::Planned("Nothing implements it.".into()), sent));
        }
        let label = format!("{}:", text::title_from_name(name));
        let Some(rest) = sent.strip_prefix(&label).filter(|_| name != "stable") else {
            return Some((Self::new(name, "")?, sent));
        };
        let rest = rest.trim_start();
        let end = text::sentence_starts(rest).nth(1).unwrap_or(rest.len());
        Some((Self::new(name, rest[..end].trim_end())?, &rest[end..]))
    }
}
