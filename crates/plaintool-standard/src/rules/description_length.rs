//! A description has 120 to 1,200 characters, as sent.

use super::{Check, Definition, Report, Rule};
use crate::{Description, Draft, Place};

/// `description-length`.
pub const RULE: Rule = Rule(&Definition {
    id: "description-length",
    reason: "Under 120 characters there is no room to tell tools apart; every character is paid for on every turn, and clients cut long texts silently.",
    bad: "Find it. Use it to search. Read-only. Returns: hits.",
    good: "Search tickets by the words in their titles. Use it when the user describes a ticket but has no id. Read-only. Returns: `items`, newest first.",
    check: Check::Text(check),
});

const SHORTEST: usize = 120;
const LONGEST: usize = 1200;

fn check(tool: &Draft, description: &Description, report: &mut Report) {
    let length = tool.sent_description().chars().count();
    let (limit, help) = match length {
        ..SHORTEST => (
            format!("at least {SHORTEST}"),
            "say more about when to use it, and when to use another tool",
        ),
        SHORTEST..=LONGEST => return,
        _ => (
            format!("at most {LONGEST}"),
            "cut what does not help to choose or call it, and move details to the parameters",
        ),
    };
    report.add(
        Place::Description(description.first_sentence()),
        format!("the description has {length} characters as sent, and must have {limit}"),
        help,
    );
}
