//! A tool declares its support level.

use super::{Check, Definition, Report, Rule};
use crate::{Draft, Place};

/// `missing-level`.
pub const RULE: Rule = Rule(&Definition {
    id: "missing-level",
    reason: "A model trusts an untested tool as much as a proven one unless it is told the difference.",
    bad: "#[tool(reads)]",
    good: "#[tool(reads, experimental = \"No live test has checked it.\")]",
    check: Check::Tool(check),
});

fn check(tool: &Draft, report: &mut Report) {
    if tool.level.is_none() {
        report.add(
            Place::Attributes,
            "the tool does not declare its support level",
            "add `stable` (a live test calls it), `beta = \"reason\"` (it has a known gap), \
             `experimental = \"reason\"` (no live test), `planned = \"reason\"` or `deprecated = \"replacement\"`",
        );
    }
}
