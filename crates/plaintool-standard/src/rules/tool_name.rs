//! A tool's name is one that every model API accepts.

use super::{Check, Definition, Report, Rule};
use crate::{Draft, Place};

/// `tool-name`.
pub const RULE: Rule = Rule(&Definition {
    id: "tool-name",
    reason: "Model APIs refuse the whole request when one tool's name has a dot, a space or more than 64 characters.",
    bad: "shelf.list",
    good: "list_shelves",
    check: Check::Tool(check),
});

const MAX_LENGTH: usize = 64;

fn check(tool: &Draft, report: &mut Report) {
    let name = &tool.name;
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || !name.chars().all(allowed) {
        report.add(
            Place::Name,
            format!("model APIs refuse the tool name `{name}`"),
            "start with a letter, and use only A-Z, a-z, 0-9, `_` and `-`",
        );
    } else if name.len() > MAX_LENGTH {
        report.add(
            Place::Name,
            format!(
                "the name has {} characters, and model APIs refuse more than {MAX_LENGTH}",
                name.len()
            ),
            "shorten it well below that: clients put the server's name in front",
        );
    }
}
