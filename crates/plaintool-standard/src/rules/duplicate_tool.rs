//! No two tools share a name.

use std::collections::HashSet;

use super::{Check, Definition, Report, Rule};
use crate::{Draft, Place};

/// `duplicate-tool`.
pub const RULE: Rule = Rule(&Definition {
    id: "duplicate-tool",
    reason: "A client keeps one of them, or refuses the server.",
    bad: "tools![tickets::find, users::find]",
    good: "tools![find_ticket, find_user]",
    check: Check::Server(check),
});

fn check(tools: &[Draft], report: &mut Report) {
    let mut seen = HashSet::new();
    for tool in tools.iter().filter(|tool| !seen.insert(&tool.name)) {
        report.on(tool).add(
            Place::Name,
            format!("two tools are called `{}`", tool.name),
            "rename one of them, or register it once",
        );
    }
}
