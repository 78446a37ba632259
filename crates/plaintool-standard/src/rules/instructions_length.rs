//! A server's instructions have at most 2,048 characters.

use super::{Check, Definition, Report, Rule};
use crate::Place;

/// `instructions-length`.
pub const RULE: Rule = Rule(&Definition {
    id: "instructions-length",
    reason: "They are paid for on every turn, and Claude Code cuts long ones without a word: at 2,048 characters by its documentation, at 4,096 in version 2.1.358.",
    bad: "(2,500 characters of instructions)",
    good: "Tools for the support tracker. Search before you open a ticket.",
    check: Check::Instructions(check),
});

const LONGEST: usize = 2048;

fn check(instructions: &str, report: &mut Report) {
    let length = instructions.chars().count();
    if length > LONGEST {
        report.add(
            Place::Instructions,
            format!(
                "the instructions have {length} characters, and a client may cut them at {LONGEST}"
            ),
            "keep what concerns the whole server, and move the rest into the tools' descriptions",
        );
    }
}
