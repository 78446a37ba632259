//! A tool has a description.

use super::{Check, Definition, Report, Rule};
use crate::{Draft, Effect, Place};

/// `missing-description`.
pub const RULE: Rule = Rule(&Definition {
    id: "missing-description",
    reason: "An agent chooses a tool before it has called anything, so a bare name is a guess.",
    bad: "(no description)",
    good: "Look up one ticket by its id. Use it when the user names a ticket. Read-only. Returns: its `title`, `status` and due date.",
    check: Check::Tool(check),
});

fn check(tool: &Draft, report: &mut Report) {
    if tool.description.trim().is_empty() {
        let effect = if tool.effect.is_none_or(|effect| effect == Effect::Reads) {
            "Read-only."
        } else {
            "Changes: <what>."
        };
        report.add(
            Place::Description(0..0),
            "the tool has no description",
            format!(
                "write: <What it does>. Use it to <when>. {effect} Returns: <the main fields>."
            ),
        );
    }
}
