//! The parts of a description come in one order.

use super::{Check, Definition, Report, Rule};
use crate::{Description, Draft, Part, Place};

/// `part-order`.
pub const RULE: Rule = Rule(&Definition {
    id: "part-order",
    reason: "With one order in every tool, a model or a reviewer finds the same fact in the same place.",
    bad: "Returns: its `id`. Changes: adds a ticket.",
    good: "Changes: adds a ticket. Returns: its `id`.",
    check: Check::Text(check),
});

fn check(_: &Draft, description: &Description, report: &mut Report) {
    // Other rules look after where these two stand.
    let ordered = |part: Part| part != Part::Unavailable && part != Part::Summary;
    let parts: Vec<_> = description
        .parts()
        .iter()
        .filter(|(part, _)| ordered(*part))
        .collect();
    let rank = |part: Part| {
        if part == Part::Changes {
            Part::ReadOnly
        } else {
            part
        }
    };
    if let Some([(before, _), (after, range)]) = parts
        .windows(2)
        .find(|pair| rank(pair[1].0) < rank(pair[0].0))
    {
        report.add(
            Place::Description(range.clone()),
            format!("{} comes after {}", after.label(), before.label()),
            "keep this order: what it does, \"Use it …\", \"Needs:\", \"Read-only.\" or \"Changes:\", \"Returns:\"",
        );
    }
}
