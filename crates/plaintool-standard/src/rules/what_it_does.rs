//! A description opens with what the tool does.

use super::{Check, Definition, Report, Rule};
use crate::{Description, Draft, Part, Place};

/// `what-it-does`.
pub const RULE: Rule = Rule(&Definition {
    id: "what-it-does",
    reason: "The first sentence is what a model compares between tools, and all that some tool searches show.",
    bad: "Use it when the user names a ticket.",
    good: "Look up one ticket by its id. Use it when the user names a ticket.",
    check: Check::Text(check),
});

fn check(_: &Draft, description: &Description, report: &mut Report) {
    if description.range(Part::Summary).is_none() {
        report.add(
            Place::Description(description.first_sentence()),
            "the description does not open with what the tool does",
            "put a sentence in front that starts with a verb, such as \"Look up one ticket by its id.\"",
        );
    }
}
