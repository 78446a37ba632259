//! A tool declares its effect.

use super::{Check, Definition, Report, Rule};
use crate::{Draft, Place};

/// `missing-effect`.
pub const RULE: Rule = Rule(&Definition {
    id: "missing-effect",
    reason: "Without hints a client must assume that the tool destroys data, and asks the user before every call.",
    bad: "#[tool(stable)]",
    good: "#[tool(reads, stable)]",
    check: Check::Tool(check),
});

fn check(tool: &Draft, report: &mut Report) {
    if tool.effect.is_none() {
        report.add(
            Place::Attributes,
            "the tool does not declare its effect",
            "add one of `reads` (changes nothing), `adds` (creates something), `sets` (sets a value), \
             `overwrites` (replaces stored data) or `discards` (deletes or undoes)",
        );
    }
}
