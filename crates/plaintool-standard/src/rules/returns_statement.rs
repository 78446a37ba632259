//! A description says what the tool returns.

use super::{Check, Definition, Report, Rule};
use crate::{Description, Draft, Part, Place};

/// `returns-statement`.
pub const RULE: Rule = Rule(&Definition {
    id: "returns-statement",
    reason: "Most clients never show the output schema to the model, which plans its next call from this sentence.",
    bad: "Read-only.",
    good: "Read-only. Returns: the ticket's `title` and `status`.",
    check: Check::Text(check),
});

fn check(_: &Draft, description: &Description, report: &mut Report) {
    if description
        .part(Part::Returns)
        .is_none_or(|returns| returns.split_whitespace().count() == 1)
    {
        report.add(
            Place::Description(description.range(Part::Returns).unwrap_or_else(|| description.gap_for(Part::Returns))),
            "the description does not say what the tool returns",
            "end it with a sentence such as \"Returns: its `id` and `status`.\"; an indented `Returns:` section is not sent",
        );
    }
}
